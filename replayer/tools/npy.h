#ifndef OMPRR_REPLAYER_TOOLS_NPY_H_
#define OMPRR_REPLAYER_TOOLS_NPY_H_

// Describes a variable's bytes as a NumPy array.

#include <cstdint>
#include <string>
#include <vector>

#include "formats/image/type.h"

namespace omprr {

struct NpyArray {
  // A Python literal for the dtype.
  std::string descr;
  std::vector<uint64_t> shape;
  // The first index varies fastest.
  bool is_in_fortran_order = false;
  // The source's name for an element's type. Empty for plain bytes.
  std::string type_name;
  // The bytes of the region that it covers.
  uint64_t offset = 0;
  uint64_t size = 0;
  // The variable's index of the first element, counting through all dimensions.
  int64_t first_index = 0;
  // What a reader might not expect.
  std::vector<std::string> notes;

  // "(3, 20)"
  std::string ShapeText() const;
  // What comes before the data in a .npy file.
  std::string Header() const;
};

// Element 0 of an array of `type` is at offset `origin` of a region of `size`
// bytes. With `is_object`, a single element is no array. Gives plain bytes if
// the type is null, or beyond NumPy.
NpyArray DescribeAsNpy(const Type* type, int64_t origin, uint64_t size,
                       bool is_object);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_TOOLS_NPY_H_
