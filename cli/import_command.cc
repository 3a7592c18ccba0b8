#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "formats/image/kernel_name.h"
#include "formats/recordings/import.h"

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
  PrintLine(
      absl::StrCat("wrote ", arguments.output, ": 1 launch of ",
                   KernelName::Of((*capture)->kernels()[0].symbol()).Readable(),
                   " for ", (*capture)->devices()[0].architecture(), ", ",
                   ByteSize((*capture)->file_size())));
  for (const pb::Caveat& caveat : entry->caveats())
    PrintMessage(DescribeCaveat(caveat));
  return kExitSuccess;
}

}  // namespace omprr::cli
