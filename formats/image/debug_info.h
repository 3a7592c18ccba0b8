#ifndef OMPRR_FORMATS_IMAGE_DEBUG_INFO_H_
#define OMPRR_FORMATS_IMAGE_DEBUG_INFO_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/image/type.h"
#include "formats/image/type.pb.h"

namespace omprr {

struct KernelParameter {
  std::string name;
  const Type* type;
  // For a Fortran kernel's.
  const pb::FortranSignature::Parameter* declaration = nullptr;
};

// The DWARF of a device image, or of the host code around it, and the
// signatures that stand in for it in Fortran. Without any, or past a limit,
// every query comes back empty. The image must outlive it. Not thread-safe.
class DebugInfo {
 public:
  explicit DebugInfo(std::string_view image);
  ~DebugInfo();

  // Without the launch environment. Needs -g.
  std::optional<std::vector<KernelParameter>> Parameters(
      std::string_view kernel_symbol);

  // The kernel's source file, or "". Line tables are enough.
  std::string SourceFile(std::string_view kernel_symbol);

  // The type of the variable whose symbol has this value, or null.
  const Type* VariableType(uint64_t value);

  // The type of a Fortran variable, or null.
  const Type* FortranVariableType(std::string_view symbol);

  // Whether -gsplit-dwarf put the types in other files, which are not read.
  bool is_split() const;

 private:
  class Reader;
  std::unique_ptr<Reader> reader_;
};

}  // namespace omprr

#endif  // OMPRR_FORMATS_IMAGE_DEBUG_INFO_H_
