#ifndef OMPRR_FORMATS_CONTAINERS_BITCODE_H_
#define OMPRR_FORMATS_CONTAINERS_BITCODE_H_

// What can be learnt of LLVM bitcode without LLVM: its target and its symbols.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "formats/containers/bitstream.h"

namespace omprr {

// Its names point into the bytes, which must outlive it.
class Bitcode {
 public:
  struct Function {
    std::string_view name;
    bool is_defined = false;
    bool is_local = false;
  };

  struct Variable {
    std::string_view name;  // May be empty.
    std::optional<uint64_t> size;
    uint64_t address_space = 0;
    bool is_constant = false;
    bool is_thread_local = false;
    bitstream::Operand linkage;
    std::optional<bitstream::Operand> visibility;
  };

  static bool HasMagic(std::string_view bytes) {
    return bytes.starts_with("BC\xc0\xde");
  }
  static absl::StatusOr<Bitcode> Parse(std::string_view bytes);

  // Of the LLVM that wrote it, such as 19. 0 if it does not say.
  int llvm_version() const { return llvm_version_; }
  const std::string& triple() const { return triple_; }
  // It is "amdgcn", which LLVM 23 also calls "amdgpu".
  bool is_for_amd() const { return triple_.starts_with("amdg"); }
  // "gfx90a", and {"+xnack", ...}. Empty if no function names them.
  const std::string& processor() const { return processor_; }
  const std::vector<std::string>& features() const { return features_; }
  const std::vector<Function>& functions() const { return functions_; }
  // Those that it defines.
  const std::vector<Variable>& variables() const { return variables_; }

  // A copy in which the chosen variables are exported. A driver can then find
  // them by name, and no optimiser drops, splits or narrows them.
  absl::StatusOr<std::string> Export(
      absl::FunctionRef<bool(const Variable&)> is_chosen) const;

  // What a variable is called once exported: PTX allows few characters.
  std::string ExportedName(std::string_view name) const;

 private:
  class Reader;

  Bitcode() = default;

  std::string_view bytes_;
  int llvm_version_ = 0;
  std::string triple_;
  std::string processor_;
  std::vector<std::string> features_;
  std::vector<Function> functions_;
  std::vector<Variable> variables_;
};

}  // namespace omprr

#endif  // OMPRR_FORMATS_CONTAINERS_BITCODE_H_
