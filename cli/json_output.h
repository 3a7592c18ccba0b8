#ifndef OMPRR_CLI_JSON_OUTPUT_H_
#define OMPRR_CLI_JSON_OUTPUT_H_

// The --json forms, which docs/commands.md describes. Keys are added, and never
// removed or renamed.

#include <functional>

#include "absl/status/status.h"
#include "formats/capture/capture_reader.h"
#include "replayer/compare/comparison.h"
#include "replayer/compare/runs.h"
#include "replayer/replay.h"
#include "replayer/run/devices.h"
#include "replayer/tools/tune.h"

namespace omprr::cli {

// Calls its argument with each launch that is to be shown.
using LaunchWalk =
    std::function<void(const std::function<void(const HistoryEntry&)>&)>;

// Prints everything that it can read, and returns any damage that it met.
absl::Status PrintHistoryJson(const CaptureReader& capture,
                              const LaunchWalk& for_each_launch);

// `error` is why the replay could not be done, if it could not.
void PrintReplayJson(const CaptureReader& capture, const ReplayReport& report,
                     const absl::Status& error);

void PrintTuneJson(const CaptureReader& capture, const TuneReport& report,
                   const absl::Status& error);

void PrintComparisonJson(const Comparison& comparison);

// `command` records the launch at which the runs part.
void PrintRunsJson(const RunComparison& runs, uint64_t total,
                   const std::string& command);

void PrintDevicesJson(DeviceList& devices);

}  // namespace omprr::cli

#endif  // OMPRR_CLI_JSON_OUTPUT_H_
