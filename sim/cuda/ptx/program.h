#ifndef OMPRR_SIM_CUDA_PTX_PROGRAM_H_
#define OMPRR_SIM_CUDA_PTX_PROGRAM_H_

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "formats/checks/checks.h"
#include "sim/core/device_memory.h"
#include "sim/cuda/ptx/code.h"
#include "sim/cuda/ptx/symbols.h"
#include "sim/cuda/ptx/syntax.h"

namespace omprr::sim::ptx {

// PTX translation units, linked, decoded and loaded on one device. Each global
// variable is its own region of device memory, so overrunning one faults.
class Program {
 public:
  // `memory` must outlive the result. Fails with kInvalidArgument for bad PTX
  // and kResourceExhausted for lack of memory.
  static absl::StatusOr<std::unique_ptr<Program>> Load(
      std::vector<std::string> sources, DeviceMemory& memory, int device);

  ~Program();
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  DeviceMemory& memory() const { return memory_; }
  int device() const { return device_; }
  size_t function_count() const { return functions_.size(); }

  // The highest sm_NN that any unit targets.
  int target() const;

  // Null if there is none.
  const Function* FindKernel(std::string_view name) const;
  const Function* FunctionAt(uint64_t address) const;

  // A variable in global or constant memory. Among several of one name, an
  // external one comes first, then those internal to each unit in order.
  const Symbol* FindVariable(std::string_view name) const;
  const std::vector<const Symbol*>& variables() const { return variables_; }

  // All the shared variables have a place in every block, and dynamic shared
  // memory follows them.
  uint64_t shared_bytes() const { return shared_bytes_; }
  // The part of that which `kernel` can reach, as hardware would count it.
  uint64_t SharedBytesUsedBy(const Function& kernel) const;

  // From a unit and a line of its PTX to a line of the program.
  using Locator = std::function<checks::Place(size_t, uint32_t)>;
  void set_locator(Locator locator) { locator_ = std::move(locator); }
  checks::Place PlaceOf(const Instruction& instruction) const {
    return instruction.source == nullptr ? checks::Place()
                                         : PlaceOf(*instruction.source);
  }
  // The places that its result first goes to.
  std::vector<checks::Place> UsesOf(const Instruction& instruction) const;

 private:
  Program(DeviceMemory& memory, int device)
      : memory_(memory), device_(device) {}

  checks::Place PlaceOf(const Statement& statement) const;
  UnitSymbols SymbolsOf(size_t unit) const;
  const Definition* Find(std::string_view name) const;
  absl::Status Define(size_t unit, std::string_view name,
                      const Definition& definition);
  absl::Status DefineSymbols(size_t unit);
  absl::Status DefineAliases(size_t unit);
  void DefineBuiltins();
  std::vector<const VariableSyntax*> VariablesOf(size_t unit) const;
  absl::StatusOr<uint64_t> Allocate(uint64_t size, uint64_t alignment);
  absl::Status PlaceFunctions();
  absl::Status PlaceVariables();
  void Initialise(const VariableSyntax& variable, size_t unit);

  DeviceMemory& memory_;
  int device_;
  std::vector<std::string> sources_;
  std::vector<Unit> units_;
  Locator locator_;
  // Of each source that has been asked about.
  mutable std::map<size_t, std::vector<size_t>> line_ends_;
  std::deque<Function> functions_;
  std::vector<size_t> unit_of_function_;
  std::vector<Definitions> internal_;  // By unit.
  Definitions external_;
  Addresses addresses_;
  std::vector<const Symbol*> variables_;
  std::vector<uint64_t> allocations_;
  uint64_t code_address_ = 0;
  uint64_t shared_bytes_ = 0;
};

}  // namespace omprr::sim::ptx

#endif  // OMPRR_SIM_CUDA_PTX_PROGRAM_H_
