#ifndef OMPRR_FORMATS_IMAGE_FORTRAN_DESCRIPTOR_H_
#define OMPRR_FORMATS_IMAGE_FORTRAN_DESCRIPTOR_H_

// Flang's descriptor of an allocatable, a pointer or an assumed-shape array,
// which is the standard's CFI_cdesc_t.

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "formats/image/type.h"

namespace omprr {

struct FortranDescriptor {
  static constexpr uint64_t kLargest = 24 + 15 * 24;

  // Absent unless `bytes` start with one.
  static std::optional<FortranDescriptor> Read(std::string_view bytes);

  // Null for a derived type, and for numbers that omprr cannot read.
  const Type* IntrinsicType() const;

  uint64_t address = 0;
  uint64_t element_size = 0;
  uint8_t type_code = 0;
  std::vector<Type::Dimension> dimensions;
  bool is_contiguous = true;
  // Its own, with the derived type's address that may follow it.
  uint64_t size = 0;
};

}  // namespace omprr

#endif  // OMPRR_FORMATS_IMAGE_FORTRAN_DESCRIPTOR_H_
