#include "cli/commands.h"
#include "cli/output.h"
#include "formats/recordings/import.h"
#include "replayer/report/capture_summary.h"

namespace omprr::cli {

int Import(const ImportArguments& arguments) {
  const absl::Status status = ImportRecording(
      arguments.recording, arguments.output,
      {.program = arguments.program, .arguments = arguments.arguments});
  if (!status.ok()) return Fail(status, kExitBadInput);
  const auto capture = CaptureReader::Open(arguments.output);
  if (!capture.ok()) return Fail(capture.status(), kExitBadInput);
  const HistoryEntry* entry = (*capture)->FindLaunch(0);
  if (entry == nullptr) return Fail((*capture)->CheckEnded(), kExitBadInput);
  PrintImported(Printer::Standard(), **capture, *entry);
  return kExitSuccess;
}

}  // namespace omprr::cli
