#ifndef OMPRR_REPLAYER_EXPLAIN_PLUGIN_SITES_H_
#define OMPRR_REPLAYER_EXPLAIN_PLUGIN_SITES_H_

#include <llvm/IR/Function.h>
#include <llvm/IR/Instruction.h>

#include <cstdint>
#include <vector>

#include "replayer/explain/trace/job.pb.h"

namespace omprr::plugin {

// An instruction that a hook can follow.
struct Operation {
  // Where the results are that the hook may replace.
  enum class Results : uint8_t {
    kNone,
    kValue,
    // The two parts of a complex number.
    kPair,
    // What the last two arguments point at, as for sincos.
    kPointedAt,
    // The operand of an atomic addition.
    kTerm,
  };

  llvm::Instruction* instruction;
  Results results;
  // How many of the instruction's first operands the result depends on.
  unsigned operands = 0;
  // As protocol.h describes it.
  uint64_t description = 0;
  // An index into the listing's sites.
  uint32_t site = 0;
};

// Fills in the listing's sites too. Local variables have been promoted.
std::vector<Operation> FindOperations(
    const std::vector<llvm::Function*>& functions, pb::Listing& listing);

// That of one result.
llvm::Type* ResultType(const Operation& operation);

}  // namespace omprr::plugin

#endif  // OMPRR_REPLAYER_EXPLAIN_PLUGIN_SITES_H_
