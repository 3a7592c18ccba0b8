#include "replayer/report/extract_summary.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/text.h"
#include "replayer/report/names.h"
#include "runtime/plugin_loader.h"

namespace omprr {
namespace {

constexpr size_t kMostNamesShown = 12;

// Of the regions that pass the test, as in "x, y (1.5 MiB)". Empty if none do.
std::string DescribeMemory(const pb::Inputs& inputs,
                           bool (*test)(const pb::Region&)) {
  std::set<std::string> names;
  uint64_t bytes = 0;
  for (const pb::Region& region : inputs.regions()) {
    if (!test(region)) continue;
    names.insert(region.name());
    bytes += region.contents().size();
  }
  if (names.empty()) return "";
  const size_t shown = std::min(names.size(), kMostNamesShown);
  return absl::StrCat(
      absl::StrJoin(names.begin(), std::next(names.begin(), shown), ", "),
      shown < names.size()
          ? absl::StrCat(" and ", Grouped(names.size() - shown), " more")
          : "",
      " (", ByteSize(bytes), ")");
}

void PrintContents(const Printer& out, const Extract& extract) {
  const auto print = [&](std::string_view what, const std::string& text) {
    if (!text.empty()) out.Line(absl::StrCat("  ", what, ": ", text));
  };
  for (const pb::Module& module : extract.modules) {
    std::vector<std::string_view> targets;
    for (const pb::Image& image : module.images())
      targets.push_back(image.architecture());
    print("code", absl::StrCat("every kernel of ", module.path(), " for ",
                               absl::StrJoin(targets, ", "),
                               ", with any debug information and its paths"));
  }
  print("memory", DescribeMemory(extract.inputs, [](const pb::Region& region) {
          return !region.unreachable();
        }));
  print("memory that only --all-memory captured",
        DescribeMemory(extract.inputs, [](const pb::Region& region) {
          return region.unreachable();
        }));
  print("uninitialised, so it may hold leftovers of other data",
        DescribeMemory(extract.inputs, [](const pb::Region& region) {
          return region.uninitialised();
        }));
  print("environment", absl::StrJoin(extract.process.environment(), " "));
}

}  // namespace

void PrintExtracted(const Printer& out, const CaptureReader& capture,
                    const Extract& extract, const std::string& path) {
  const pb::Launch& launch = extract.entry->launch;
  out.Line(absl::StrCat(
      "wrote ", path, ": ",
      NameLaunch(launch.index(), capture.kernels()[launch.kernel_id()]),
      " from ", DeviceLabel(capture.devices()[launch.device_id()]), ", ",
      ByteSize(extract.file_size)));
  PrintContents(out, extract);
}

}  // namespace omprr
