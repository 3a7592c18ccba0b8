#include <set>

#include "cli/commands.h"
#include "cli/output.h"
#include "replayer/plan/launch_selection.h"
#include "replayer/report/json.h"
#include "replayer/report/listing.h"

namespace omprr::cli {

int List(const ListArguments& arguments) {
  const auto opened = CaptureReader::Open(arguments.capture);
  if (!opened.ok()) return Fail(opened.status(), kExitBadInput);
  const CaptureReader& capture = **opened;
  std::vector<const HistoryEntry*> chosen;
  for (const uint64_t index :
       std::set(arguments.launches.begin(), arguments.launches.end())) {
    const absl::StatusOr<const HistoryEntry*> entry =
        FindLaunch(capture, index);
    if (!entry.ok()) return Fail(entry.status(), kExitBadInput);
    chosen.push_back(*entry);
  }
  const LaunchWalk for_each_launch = [&](const auto& visit) {
    for (const HistoryEntry* entry : chosen) visit(*entry);
    if (!chosen.empty()) return;
    for (const HistoryEntry& entry : capture.launches()) visit(entry);
  };
  const Printer out = Printer::Standard();
  const absl::Status damage =
      arguments.json
          ? PrintHistoryJson(out, capture, for_each_launch)
          : PrintHistory(out, capture, for_each_launch, !chosen.empty());
  if (!damage.ok()) return Fail(damage, kExitBadInput);
  const absl::Status ended = capture.CheckEnded();
  if (!ended.ok()) out.Message(ended.message());
  return kExitSuccess;
}

}  // namespace omprr::cli
