#ifndef OMPRR_SIM_HSA_ISA_DISASSEMBLER_H_
#define OMPRR_SIM_HSA_ISA_DISASSEMBLER_H_

#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include "absl/status/statusor.h"

namespace omprr::sim::hsa {

// LLVM's disassembler for one processor. Not thread-safe.
class Disassembler {
 public:
  struct Line {
    std::string text;
    size_t size = 0;
  };

  static absl::StatusOr<Disassembler> Create(const std::string& processor);

  // Decodes the instruction at the start of `code`.
  absl::StatusOr<Line> Decode(std::span<const std::byte> code) const;

 private:
  explicit Disassembler(void* context);

  std::unique_ptr<void, void (*)(void*)> context_;
};

}  // namespace omprr::sim::hsa

#endif  // OMPRR_SIM_HSA_ISA_DISASSEMBLER_H_
