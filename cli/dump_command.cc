#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "replayer/report/dump_summary.h"
#include "replayer/tools/dump.h"

namespace omprr::cli {

int Dump(const DumpArguments& arguments) {
  absl::StatusOr<Policy> policy =
      arguments.policy.empty() ? Policy() : Policy::Load(arguments.policy);
  if (!policy.ok()) return Fail(policy.status(), kExitBadInput);
  if (IsSameFile(arguments.output, arguments.policy)) {
    PrintMessage(absl::StrCat(
        arguments.output,
        ": the array would replace the policy; choose another name"));
    return kExitBadInput;
  }
  const auto opened = CaptureReader::Open(arguments.capture);
  if (!opened.ok()) return Fail(opened.status(), kExitBadInput);
  CaptureReader& capture = **opened;
  const absl::StatusOr<NpyArray> array =
      DumpVariable(capture, {.launch = arguments.launch,
                             .variable = arguments.variable,
                             .before = arguments.before,
                             .policy = &*policy,
                             .path = arguments.output});
  if (!array.ok()) return Fail(array.status(), kExitBadInput);

  const pb::Launch& launch = capture.FindLaunch(arguments.launch)->launch;
  PrintDumped(Printer::Standard(),
              {.path = arguments.output,
               .variable = arguments.variable,
               .launch = arguments.launch,
               .before = arguments.before,
               .device = capture.devices()[launch.device_id()]},
              *array);
  return ReportDamage(capture, kExitSuccess);
}

}  // namespace omprr::cli
