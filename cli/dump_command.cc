#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/output.h"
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
  const bool is_typed = !array->type_name.empty();
  PrintLine(absl::StrCat(
      "wrote ", arguments.output, ": ", arguments.variable,
      arguments.before ? " before" : " after", " launch ", arguments.launch,
      " on ", DeviceLabel(capture.devices()[launch.device_id()]), ": ",
      is_typed ? array->type_name : "untyped bytes", ", shape ",
      array->ShapeText(), ", ", ByteSize(array->size)));
  if (array->first_index != 0) {
    PrintLine(absl::StrCat("  note: it starts at ",
                           is_typed ? "element " : "byte ", array->first_index,
                           " of ", arguments.variable));
  }
  for (const std::string& note : array->notes)
    PrintLine(absl::StrCat("  note: ", note));
  return ReportDamage(capture, kExitSuccess);
}

}  // namespace omprr::cli
