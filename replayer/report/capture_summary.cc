#include "replayer/report/capture_summary.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "replayer/report/names.h"

namespace omprr {
namespace {

constexpr size_t kMostPlacesShown = 20;

}  // namespace

std::string DescribeHistory(const HistoryReader& capture) {
  const pb::Index::Totals& totals = capture.totals();
  std::string text =
      absl::StrCat(Counted(totals.launches(), "launch", "launches"), " of ",
                   Counted(totals.kernels(), "kernel"), ", ",
                   Grouped(totals.captured()), " captured");
  if (totals.hashed() > 0)
    absl::StrAppend(&text, ", ", Grouped(totals.hashed()), " hashed");
  if (totals.host_fallbacks() > 0) {
    absl::StrAppend(&text, ", ", Grouped(totals.host_fallbacks()),
                    " fell back to the host");
  }
  if (std::ranges::any_of(capture.devices(), &pb::Device::simulated)) {
    absl::StrAppend(&text, ", simulated");
  }
  return text;
}

void PrintRecorded(const Printer& out, const HistoryReader& capture,
                   std::string_view name) {
  out.Message(absl::StrCat("wrote ", name, ": ", DescribeHistory(capture), ", ",
                           ByteSize(capture.file_size())));
  for (const uint64_t index : capture.index().index.unfinished()) {
    const HistoryEntry* entry = capture.PeekLaunch(index);
    if (entry == nullptr) continue;
    out.Message(absl::StrCat(
        "launch ", index, " did not finish",
        entry->captured()
            ? "; its inputs are captured"
            : absl::StrCat("; to capture it, record again with --launches ",
                           entry->launch.ordinal())));
  }
  // The recorder has given any other cause.
  const pb::Index::Totals& totals = capture.totals();
  if (totals.captured() + totals.hashed() + totals.host_fallbacks() > 0) return;
  const HistoryEntry* first = capture.PeekLaunch(0);
  if (first != nullptr && first->launch.has_image_hash()) {
    out.Message(
        "no launch was selected by --kernel and --launches, so there is "
        "nothing to replay");
  }
}

void PrintIntact(const Printer& out, const CaptureReader& capture) {
  out.Line(absl::StrCat(capture.path(), ": intact: ", DescribeHistory(capture),
                        ", ", ByteSize(capture.file_size())));
}

void PrintLosses(const Printer& out, const CaptureReader& capture) {
  const Losses& losses = capture.losses();
  const std::vector<std::string>& places = losses.damage();
  for (size_t i = 0; i < std::min(places.size(), kMostPlacesShown); ++i) {
    out.Message(absl::StrCat(capture.path(), ": ", places[i]));
  }
  uint64_t intact = 0;
  for (const HistoryEntry& entry : capture.launches()) {
    intact += !losses.HasLaunch(entry.launch.index());
  }
  const std::string lost = losses.DescribeLaunches();
  out.Line(absl::StrCat(
      capture.path(), ": damaged",
      places.size() > kMostPlacesShown ? " in more places than are shown" : "",
      ": ", Counted(intact, "launch is", "launches are"), " intact",
      lost.empty() ? "" : ", and ", lost,
      capture.end().has_value() ? "" : "; later ones may be missing"));
}

void PrintImported(const Printer& out, const CaptureReader& capture,
                   const HistoryEntry& entry) {
  out.Line(absl::StrCat("wrote ", capture.path(), ": 1 launch of ",
                        KernelTitle(capture.kernels()[0]), " for ",
                        capture.devices()[0].architecture(), ", ",
                        ByteSize(capture.file_size())));
  for (const pb::Caveat& caveat : entry.caveats()) {
    out.Message(DescribeCaveat(caveat));
  }
}

}  // namespace omprr
