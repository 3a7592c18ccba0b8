#ifndef OMPRR_FORMATS_CONTAINERS_BITSTREAM_H_
#define OMPRR_FORMATS_CONTAINERS_BITSTREAM_H_

// The encoding of LLVM bitcode: nested blocks of records.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace omprr::bitstream {

struct Operand {
  uint64_t value = 0;
  // Where its lowest bits lie in the file. The width is 0 unless they are all
  // that it has.
  uint64_t first_bit = 0;
  uint32_t width = 0;
};

struct Record {
  uint64_t block = 0;
  uint64_t code = 0;
  std::vector<Operand> operands;
  std::string_view blob;

  // The operands, as characters.
  std::string Text() const;
};

// Visits the records of the blocks with these ids, and skips other blocks
// whole. They must not be blocks that take abbreviations from BLOCKINFO, as
// functions and constants do.
absl::Status ForEachRecord(
    std::string_view file, std::span<const uint64_t> blocks,
    absl::FunctionRef<absl::Status(const Record&)> visit);

// Changes an operand in place. False if the value does not fit there.
bool Overwrite(const Operand& operand, uint64_t value, std::string& file);

absl::Status Malformed(std::string_view cause);

}  // namespace omprr::bitstream

#endif  // OMPRR_FORMATS_CONTAINERS_BITSTREAM_H_
