#ifndef OMPRR_FORMATS_CONTAINERS_BITCODE_TYPES_H_
#define OMPRR_FORMATS_CONTAINERS_BITCODE_TYPES_H_

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "formats/containers/bitstream.h"

namespace omprr {

// The types of a bitcode module, as far as their sizes go.
class BitcodeTypes {
 public:
  // Takes each record of the type block, in order.
  void Add(const bitstream::Record& record);

  // By type id: the bytes that a variable takes under LLVM's data layout
  // string. Absent for a type that has no size, or an absurd one.
  std::vector<std::optional<uint64_t>> Sizes(
      std::string_view data_layout) const;

  struct Definition {
    uint64_t code;
    std::vector<uint64_t> operands;
  };

 private:
  std::vector<Definition> types_;
};

}  // namespace omprr

#endif  // OMPRR_FORMATS_CONTAINERS_BITCODE_TYPES_H_
