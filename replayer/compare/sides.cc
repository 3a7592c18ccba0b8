#include "replayer/compare/sides.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "runtime/plugin_loader.h"

namespace omprr {
namespace {

ComparedSide SideOf(ComparedFile& file) {
  const CaptureReader& reader = *file.reader;
  ComparedSide side = {.files = {&file},
                       .is_extract = reader.process().is_extract()};
  side.column.add_files(reader.path());
  for (const HistoryEntry& entry : reader.launches()) {
    if (entry.launch.has_device_id() &&
        (entry.captured() || reader.process().is_result())) {
      side.launches.emplace(entry.launch.index(),
                            Located{&file, entry.launch.index()});
    }
  }
  if (!reader.devices().empty())
    *side.column.mutable_device() = reader.devices()[0];
  if (!side.launches.empty())
    *side.column.mutable_device() = side.launches.begin()->second.device();
  const pb::Device& device = side.column.device();
  if (reader.process().is_result()) {
    // The last module is that of --image, if there was one.
    side.origin = absl::StrCat(
        reader.process().session(), "/", reader.process().pid(), "/",
        device.backend(), "/", device.architecture(), "/", device.simulated());
    for (const pb::Image& image : reader.modules().empty()
                                      ? pb::Module::default_instance().images()
                                      : reader.modules().back().images()) {
      absl::StrAppend(&side.origin, "/", image.hash());
    }
  }
  return side;
}

}  // namespace

absl::Status AddFile(const std::string& path, std::deque<ComparedFile>& files,
                     pb::Report& report, Tally& tally) {
  ASSIGN_OR_RETURN(auto opened, CaptureReader::Open(path));
  CaptureReader& reader = *files.emplace_back(std::move(opened)).reader;
  // Equal ids would pass for equal outputs even if the bytes were lost.
  if (const absl::Status whole = reader.Verify(); !whole.ok()) {
    report.add_problems(std::string(whole.message()));
    if (!reader.damage().ok()) tally.AddDamage();
  }
  return absl::OkStatus();
}

std::vector<ComparedSide> Arrange(std::deque<ComparedFile>& files) {
  std::vector<ComparedSide> sides;
  for (ComparedFile& file : files) {
    ComparedSide side = SideOf(file);
    const auto same =
        std::ranges::find_if(sides, [&](const ComparedSide& other) {
          return !side.origin.empty() && side.origin == other.origin &&
                 std::ranges::none_of(side.launches, [&](const auto& launch) {
                   return other.launches.contains(launch.first);
                 });
        });
    if (same == sides.end()) {
      sides.push_back(std::move(side));
    } else {
      same->launches.merge(side.launches);
      same->files.push_back(&file);
      same->column.add_files(side.column.files(0));
    }
  }
  const auto capture = std::ranges::find(sides, "", &ComparedSide::origin);
  if (capture != sides.end()) std::rotate(sides.begin(), capture, capture + 1);
  std::map<std::string, int> uses;
  for (ComparedSide& side : sides) {
    const std::string label = DeviceLabel(side.column.device());
    const int use = &side == sides.data() ? 1 : ++uses[label];
    side.column.set_title(use == 1 ? label : absl::StrCat(label, " #", use));
  }
  return sides;
}

}  // namespace omprr
