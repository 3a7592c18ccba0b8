// Holds the CUDA simulator's arithmetic to a card's.
// Usage: ptx_forms record|check PREFIX/lib/omprr FOLDER [--simulate]
//
// `record` runs every form on the GPU, and writes three files into FOLDER:
//   results.bin      all results, for whoever looks into a disagreement;
//   exact.txt        a digest of each exact form's results, and its name;
//   approximate.bin  the other forms' results.
// `check` runs the forms on the simulator, and compares with the last two.

#include <algorithm>
#include <bit>
#include <cmath>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "base/bytes.h"
#include "base/file.h"
#include "base/status_macros.h"
#include "ci/probes/ptx/operands.h"
#include "ci/probes/ptx/results.h"
#include "runtime/plugin_loader.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace omprr::ptx_probe {
namespace {

using Words = std::span<const uint64_t>;

std::string_view BytesOf(Words words) {
  return {reinterpret_cast<const char*>(words.data()), words.size_bytes()};
}

std::string DigestLine(const Form& form, Words results) {
  return absl::StrFormat("%016x %s\n",
                         XXH3_64bits(results.data(), results.size_bytes()),
                         form.name);
}

absl::Status Record(Device& device, const std::string& folder) {
  const std::vector<Form> forms = AllForms();
  ASSIGN_OR_RETURN(const auto results, RunForms(device, forms));
  std::string exact;
  std::string approximate;
  for (size_t i = 0; i < forms.size(); ++i) {
    const Words own = Words(results).subspan(i * kCases, kCases);
    if (forms[i].is_approximate()) {
      approximate += BytesOf(own);
    } else {
      exact += DigestLine(forms[i], own);
    }
  }
  RETURN_IF_ERROR(WriteWholeFile(folder + "/results.bin", BytesOf(results)));
  RETURN_IF_ERROR(WriteWholeFile(folder + "/exact.txt", exact));
  return WriteWholeFile(folder + "/approximate.bin", approximate);
}

// Each check returns how many forms disagree.

absl::StatusOr<int> CheckExact(Device& device, std::span<const Form> forms,
                               const std::string& path) {
  ASSIGN_OR_RETURN(const std::string digests, ReadFile(path));
  ASSIGN_OR_RETURN(const auto results, RunForms(device, forms));
  int wrong = 0;
  for (size_t i = 0; i < forms.size(); ++i) {
    if (absl::StrContains(
            digests,
            DigestLine(forms[i], Words(results).subspan(i * kCases, kCases))))
      continue;
    absl::PrintF("%s gives other bits on the simulator\n", forms[i].name);
    ++wrong;
  }
  absl::PrintF("%d of %d exact forms agree in all %d cases\n",
               forms.size() - wrong, forms.size(), kCases);
  return wrong;
}

bool IsBetween(const Form& form, uint64_t bits, uint64_t one, uint64_t other) {
  const auto value = [&](uint64_t word) -> double {
    if (form.result_type == "f64") return std::bit_cast<double>(word);
    return std::bit_cast<float>(static_cast<uint32_t>(word));
  };
  return bits == one || bits == other ||
         (value(bits) >= std::min(value(one), value(other)) &&
          value(bits) <= std::max(value(one), value(other)));
}

absl::StatusOr<int> CheckApproximate(Device& device,
                                     std::span<const Form> forms,
                                     const std::string& path) {
  ASSIGN_OR_RETURN(const std::string card, ReadFile(path));
  RETURN_IF_ERROR(device.VaryArithmetic({"*", /*away_from_zero=*/false}));
  ASSIGN_OR_RETURN(const auto inner, RunForms(device, forms));
  RETURN_IF_ERROR(device.VaryArithmetic({"*", /*away_from_zero=*/true}));
  ASSIGN_OR_RETURN(const auto outer, RunForms(device, forms));
  if (card.size() != BytesOf(inner).size())
    return absl::InvalidArgumentError(path +
                                      " is of other forms; record it again");
  int wrong = 0;
  for (size_t i = 0; i < forms.size(); ++i) {
    for (int index = 0; index < kCases; ++index) {
      const size_t at = i * kCases + index;
      const auto bits =
          Load<uint64_t>(std::string_view(card).substr(at * kWordSize));
      if (IsBetween(forms[i], bits, inner[at], outer[at])) continue;
      absl::PrintF("%s gives %#x in case %d, and the simulator %#x to %#x\n",
                   forms[i].name, bits, index, inner[at], outer[at]);
      ++wrong;
      break;
    }
  }
  absl::PrintF(
      "%d of %d approximate forms stay within the simulator's bounds\n",
      forms.size() - wrong, forms.size());
  return wrong;
}

absl::Status Check(Device& device, const std::string& folder) {
  std::vector<Form> exact;
  std::vector<Form> approximate;
  for (const Form& form : AllForms())
    (form.is_approximate() ? approximate : exact).push_back(form);
  ASSIGN_OR_RETURN(const int unequal,
                   CheckExact(device, exact, folder + "/exact.txt"));
  ASSIGN_OR_RETURN(
      const int outside,
      CheckApproximate(device, approximate, folder + "/approximate.bin"));
  return unequal + outside == 0
             ? absl::OkStatus()
             : absl::InternalError("the simulator disagrees with the card");
}

absl::Status Run(const std::vector<std::string>& words) {
  if (words.size() < 3 || (words[0] != "record" && words[0] != "check")) {
    return absl::InvalidArgumentError(
        "usage: ptx_forms record|check PREFIX/lib/omprr FOLDER [--simulate]");
  }
  const bool checks = words[0] == "check";
  ASSIGN_OR_RETURN(const auto backend,
                   LoadBackend("cuda", {words[1], checks || words.size() > 3}));
  ASSIGN_OR_RETURN(const auto device, backend->Open(0));
  return checks ? Check(*device, words[2]) : Record(*device, words[2]);
}

}  // namespace
}  // namespace omprr::ptx_probe

int main(int argc, char** argv) {
  const absl::Status status = omprr::ptx_probe::Run({argv + 1, argv + argc});
  if (!status.ok()) absl::FPrintF(stderr, "ptx_forms: %s\n", status.message());
  return status.ok() ? 0 : 1;
}
