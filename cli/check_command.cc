#include "cli/commands.h"
#include "cli/output.h"
#include "replayer/report/capture_summary.h"

namespace omprr::cli {

int Check(const std::string& path) {
  const auto opened = CaptureReader::Open(path);
  if (!opened.ok()) return Fail(opened.status(), kExitBadInput);
  CaptureReader& capture = **opened;
  const absl::Status status = capture.Verify();
  if (!capture.damage().ok()) {
    PrintLosses(Printer::Standard(), capture);
    return kExitBadInput;
  }
  if (!status.ok()) return Fail(status, kExitBadInput);
  PrintIntact(Printer::Standard(), capture);
  return kExitSuccess;
}

}  // namespace omprr::cli
