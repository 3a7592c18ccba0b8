#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/output.h"

namespace omprr::cli {
namespace {

constexpr size_t kMostPlacesShown = 20;

void PrintLosses(const CaptureReader& capture) {
  const Losses& losses = capture.losses();
  const std::vector<std::string>& places = losses.damage();
  for (size_t i = 0; i < std::min(places.size(), kMostPlacesShown); ++i) {
    PrintMessage(absl::StrCat(capture.path(), ": ", places[i]));
  }
  uint64_t intact = 0;
  for (const HistoryEntry& entry : capture.launches()) {
    intact += !losses.HasLaunch(entry.launch.index());
  }
  const std::string lost = losses.DescribeLaunches();
  PrintLine(absl::StrCat(
      capture.path(), ": damaged",
      places.size() > kMostPlacesShown ? " in more places than are shown" : "",
      ": ", Counted(intact, "launch is", "launches are"), " intact",
      lost.empty() ? "" : ", and ", lost,
      capture.end().has_value() ? "" : "; later ones may be missing"));
}

}  // namespace

int Check(const std::string& path) {
  const auto opened = CaptureReader::Open(path);
  if (!opened.ok()) return Fail(opened.status(), kExitBadInput);
  CaptureReader& capture = **opened;
  const absl::Status status = capture.Verify();
  if (!capture.damage().ok()) {
    PrintLosses(capture);
    return kExitBadInput;
  }
  if (!status.ok()) return Fail(status, kExitBadInput);
  PrintLine(absl::StrCat(path, ": intact: ", DescribeHistory(capture), ", ",
                         ByteSize(capture.file_size())));
  return kExitSuccess;
}

}  // namespace omprr::cli
