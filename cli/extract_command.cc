#include "cli/commands.h"
#include "cli/output.h"
#include "replayer/report/extract_summary.h"
#include "replayer/tools/extract.h"

namespace omprr::cli {

int Extract(const ExtractArguments& arguments) {
  const auto opened = CaptureReader::Open(arguments.capture);
  if (!opened.ok()) return Fail(opened.status(), kExitBadInput);
  CaptureReader& capture = **opened;
  const auto extract =
      ExtractLaunch(capture, arguments.launch, arguments.output);
  if (!extract.ok()) return Fail(extract.status(), kExitBadInput);
  PrintExtracted(Printer::Standard(), capture, *extract, arguments.output);
  return ReportDamage(capture, kExitSuccess);
}

}  // namespace omprr::cli
