#include "ci/probes/ptx/results.h"

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "ci/probes/ptx/operands.h"

namespace omprr::ptx_probe {

absl::StatusOr<std::vector<uint64_t>> RunForms(Device& device,
                                               std::span<const Form> forms) {
  constexpr uint64_t kBytes = kCases * sizeof(uint64_t);
  std::string text = "//\n.version 7.8\n.target sm_90\n.address_size 64\n";
  for (size_t i = 0; i < forms.size(); ++i)
    text += KernelOf(forms[i], absl::StrCat("form", i));
  ASSIGN_OR_RETURN(const auto module, device.Load(text));
  ASSIGN_OR_RETURN(const auto buffer, device.Allocate(4 * kBytes, 8));
  KernelLaunch launch = {.blocks = {kCases / 256, 1, 1},
                         .threads = {256, 1, 1}};
  for (int i = 0; i < 4; ++i)
    launch.arguments.push_back(buffer->address() + i * kBytes);

  std::vector<uint64_t> results(forms.size() * kCases);
  std::vector<uint64_t> words(4 * kCases);
  for (size_t i = 0; i < forms.size(); ++i) {
    for (int position = 0; position < std::ssize(forms[i].operand_types);
         ++position) {
      for (int index = 0; index < kCases; ++index) {
        words[(position + 1) * kCases + index] =
            OperandOf(forms[i].operand_types[position], position, index);
      }
    }
    RETURN_IF_ERROR(device.Write(
        buffer->address(),
        {reinterpret_cast<const char*>(words.data()), 4 * kBytes}));
    launch.symbol = absl::StrCat("form", i);
    RETURN_IF_ERROR(
        WithContext(forms[i].name, module->Launch(launch).status()));
    RETURN_IF_ERROR(
        device.Read(buffer->address(),
                    {reinterpret_cast<char*>(&results[i * kCases]), kBytes}));
  }
  return results;
}

}  // namespace omprr::ptx_probe
