#include "replayer/explain/plugin/sites.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/xxhash.h>

#include <map>
#include <optional>
#include <set>

#include "replayer/explain/plugin/program_code.h"
#include "replayer/explain/trace/protocol.h"

namespace omprr::plugin {
namespace {

using Results = Operation::Results;

constexpr int kLongestChain = 16;

constexpr llvm::StringRef kGeometryQueries[] = {
    "omp_get_max_teams",    "omp_get_max_threads", "omp_get_num_procs",
    "omp_get_num_teams",    "omp_get_num_threads", "omp_get_team_num",
    "omp_get_thread_limit", "omp_get_thread_num",  "ompx_block_dim",
    "ompx_block_id",        "ompx_grid_dim",       "ompx_thread_id"};

// Parts of the names of intrinsics, and of inline assembly.
constexpr llvm::StringRef kWarpWords[] = {
    "ballot",        "shfl",          "vote",       "warpsize",
    "wavefrontsize", "laneid",        "activemask", "mbcnt",
    "readlane",      "readfirstlane", "permute",    "warp_size"};

TraceType TypeOf(const llvm::Type* type) {
  if (type->isFloatTy()) return kTypeFloat;
  if (type->isDoubleTy()) return kTypeDouble;
  return type->isIntegerTy() && type->getIntegerBitWidth() <= 64 ? kTypeInteger
                                                                 : kTypeNone;
}

bool IsMultiplyAdd(const llvm::Value* value) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(value);
  return call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::fmuladd;
}

// Finds the additions to a function's private copies of reduction variables.
class Reductions {
 public:
  struct Addition {
    unsigned accumulator;  // An operand's index.
    unsigned precision;
  };

  explicit Reductions(const llvm::Function& function) {
    std::set<const llvm::Value*> lists;
    for (const llvm::Instruction& call : llvm::instructions(function)) {
      if (!IsReduceCall(call)) continue;
      if (call.getDebugLoc()) directives_.insert(call.getDebugLoc().getLine());
      for (const llvm::Value* argument : call.operands()) {
        if (llvm::isa<llvm::AllocaInst>(ObjectOf(argument)))
          lists.insert(ObjectOf(argument));
      }
    }
    ForEachStoreTo(function, lists, [&](const llvm::Value* pointer) {
      copies_.insert(ObjectOf(pointer));
    });
    ForEachStoreTo(function, copies_, [&](const llvm::Value* sum) {
      if (!sum->getType()->isFloatingPointTy() ||
          LeadsToCopy(sum, sum->getType()->getFPMantissaWidth(), kLongestChain))
        return;
      // A minimum or a maximum is the same in any order.
      has_other_update_ |= ComputesFromCopy(sum, /*is_computed=*/false, 6);
    });
  }

  const Addition* Find(const llvm::Instruction& instruction) const {
    const auto found = additions_.find(&instruction);
    return found == additions_.end() ? nullptr : &found->second;
  }

  // It updates a copy in another way that rounds, such as by a product.
  bool has_other_update() const { return has_other_update_; }

  bool IsOnDirective(const llvm::Instruction& instruction) const {
    return directives_.contains(instruction.getDebugLoc().getLine());
  }

 private:
  static const llvm::Value* ObjectOf(const llvm::Value* pointer) {
    return llvm::getUnderlyingObject(pointer, kLongestChain);
  }

  static void ForEachStoreTo(
      const llvm::Function& function,
      const std::set<const llvm::Value*>& objects,
      llvm::function_ref<void(const llvm::Value*)> visit) {
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
      if (store != nullptr &&
          objects.contains(ObjectOf(store->getPointerOperand())))
        visit(store->getValueOperand());
    }
  }

  bool ComputesFromCopy(const llvm::Value* value, bool is_computed,
                        int depth) const {
    const auto* step = llvm::dyn_cast<llvm::Instruction>(value);
    if (step == nullptr || depth == 0) return false;
    if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(step))
      return is_computed &&
             copies_.contains(ObjectOf(load->getPointerOperand()));
    is_computed |= IsMultiplyAdd(step) || llvm::isa<llvm::BinaryOperator>(step);
    return llvm::any_of(step->operands(), [&](const llvm::Value* operand) {
      return ComputesFromCopy(operand, is_computed, depth - 1);
    });
  }

  // Whether `value` is a private copy's old value, plus some terms.
  bool LeadsToCopy(const llvm::Value* value, unsigned precision, int depth) {
    const auto* step = llvm::dyn_cast<llvm::Instruction>(value);
    if (step == nullptr || depth == 0) return false;
    if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(step))
      return copies_.contains(ObjectOf(load->getPointerOperand()));
    if (llvm::isa<llvm::FPExtInst, llvm::FPTruncInst>(step))
      return LeadsToCopy(step->getOperand(0), precision, depth - 1);
    std::vector<unsigned> addends;
    if (step->getOpcode() == llvm::Instruction::FAdd) addends = {0, 1};
    if (step->getOpcode() == llvm::Instruction::FSub) addends = {0};
    if (IsMultiplyAdd(step)) addends = {2};
    for (const unsigned addend : addends) {
      if (!LeadsToCopy(step->getOperand(addend), precision, depth - 1))
        continue;
      additions_[step] = {addend, precision};
      return true;
    }
    return false;
  }

  bool has_other_update_ = false;
  std::set<unsigned> directives_;
  std::set<const llvm::Value*> copies_;
  std::map<const llvm::Instruction*, Addition> additions_;
};

struct Sort {
  pb::Site::Kind kind;
  std::string name;
  TraceOperation operation = kOperationOther;
  Results results = Results::kNone;
  unsigned operands = 0;
};

bool IsPair(const llvm::Type* type) {
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type))
    return vector->getNumElements() == 2;
  return type->isStructTy() && type->getStructNumElements() == 2;
}

Sort SortMathsCall(const llvm::CallBase& call, const std::string& name) {
  const unsigned operands = call.arg_size();
  if (name == "sincos" && operands == 3)
    return {pb::Site::MATHS_CALL, name, kOperationCall, Results::kPointedAt, 1};
  const Results results =
      IsPair(call.getType()) ? Results::kPair : Results::kValue;
  if (name == "sqrt") {
    const bool is_float = call.getType()->isFloatTy();
    return {is_float ? pb::Site::APPROXIMABLE : pb::Site::ARITHMETIC, name,
            call.getArgOperand(0)->getType() == call.getType()
                ? kOperationSquareRoot
                : kOperationOther,
            results, 1};
  }
  if (IsExactFunction(name))
    return {pb::Site::ARITHMETIC, name, kOperationOther, results, operands};
  return {pb::Site::MATHS_CALL, name, kOperationCall, results, operands};
}

std::optional<Sort> SortCall(const llvm::CallBase& call) {
  if (IsMultiplyAdd(&call))
    return Sort{pb::Site::MULTIPLY_ADD, "a*b+c", kOperationMultiplyAdd,
                Results::kValue, 3};
  if (const std::string name = MathsName(call); !name.empty())
    return SortMathsCall(call, name);
  if (IsReduceCall(call)) return Sort{pb::Site::REDUCTION, "reduction"};
  const auto* assembly =
      llvm::dyn_cast<llvm::InlineAsm>(call.getCalledOperand());
  const llvm::StringRef name = assembly != nullptr
                                   ? llvm::StringRef(assembly->getAsmString())
                                   : call.getCalledOperand()->getName();
  if (name.starts_with("__kmpc_critical"))
    return Sort{pb::Site::ATOMIC, "critical"};
  for (const llvm::StringRef query : kGeometryQueries) {
    if (name.starts_with(query))
      return Sort{pb::Site::GEOMETRY, name.str(), kOperationOther,
                  Results::kValue};
  }
  if (assembly == nullptr && !name.starts_with("llvm.") &&
      !name.starts_with("ompx_"))
    return std::nullopt;
  for (const llvm::StringRef word : kWarpWords) {
    if (name.contains(word)) return Sort{pb::Site::WARP, word.str()};
  }
  return std::nullopt;
}

std::optional<Sort> SortAtomic(const llvm::AtomicRMWInst& atomic) {
  using Atomic = llvm::AtomicRMWInst;
  const Atomic::BinOp operation = atomic.getOperation();
  const std::string name =
      "atomic " + Atomic::getOperationName(operation).str();
  if (operation == Atomic::FAdd || operation == Atomic::FSub)
    return Sort{pb::Site::ATOMIC, name, kOperationTerm, Results::kTerm};
  // The others leave the same value in any order.
  if (operation == Atomic::Xchg || !atomic.use_empty())
    return Sort{pb::Site::ATOMIC, name};
  return std::nullopt;
}

// A loop's own comparisons depend on the geometry, and say nothing.
bool DependsOnSite(const llvm::Value* value, int depth) {
  const auto* step = llvm::dyn_cast<llvm::Instruction>(value);
  if (step == nullptr || depth == 0) return false;
  if (llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(step)) return true;
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(step)) {
    const std::optional<Sort> sort = SortCall(*call);
    return sort.has_value() && sort->results == Results::kValue;
  }
  return llvm::isa<llvm::BinaryOperator, llvm::CastInst>(step) &&
         llvm::any_of(step->operands(), [&](const llvm::Value* operand) {
           return DependsOnSite(operand, depth - 1);
         });
}

std::optional<Sort> SortComparison(const llvm::CmpInst& comparison) {
  if (comparison.isIntPredicate() &&
      !DependsOnSite(comparison.getOperand(0), 4) &&
      !DependsOnSite(comparison.getOperand(1), 4)) {
    return std::nullopt;
  }
  static const std::map<llvm::StringRef, const char*> kSigns = {
      {"eq", "a == b"}, {"ne", "a != b"}, {"lt", "a < b"},
      {"le", "a <= b"}, {"gt", "a > b"},  {"ge", "a >= b"}};
  const auto sign = kSigns.find(
      llvm::CmpInst::getPredicateName(comparison.getPredicate()).take_back(2));
  if (sign == kSigns.end()) return std::nullopt;
  return Sort{pb::Site::COMPARISON, sign->second, kOperationCompare,
              Results::kValue, 2};
}

std::optional<Sort> SortOf(const llvm::Instruction& instruction) {
  const auto value = [](pb::Site::Kind kind, const char* name,
                        TraceOperation operation, unsigned operands) {
    return Sort{kind, name, operation, Results::kValue, operands};
  };
  switch (instruction.getOpcode()) {
    case llvm::Instruction::FAdd:
      return value(pb::Site::ARITHMETIC, "a+b", kOperationAdd, 2);
    case llvm::Instruction::FSub:
      return value(pb::Site::ARITHMETIC, "a-b", kOperationSubtract, 2);
    case llvm::Instruction::FMul:
      return value(pb::Site::ARITHMETIC, "a*b", kOperationMultiply, 2);
    case llvm::Instruction::FDiv:
      return value(instruction.getType()->isFloatTy() ? pb::Site::APPROXIMABLE
                                                      : pb::Site::ARITHMETIC,
                   "a/b", kOperationDivide, 2);
    case llvm::Instruction::FRem:
      return value(pb::Site::ARITHMETIC, "fmod", kOperationOther, 2);
    case llvm::Instruction::FPTrunc:
      return value(pb::Site::ARITHMETIC, "to float", kOperationNarrow, 1);
    case llvm::Instruction::FPToSI:
      return value(pb::Site::CONVERSION, "to int", kOperationToSigned, 1);
    case llvm::Instruction::FPToUI:
      return value(pb::Site::CONVERSION, "to uint", kOperationToUnsigned, 1);
    case llvm::Instruction::FCmp:
    case llvm::Instruction::ICmp:
      return SortComparison(llvm::cast<llvm::CmpInst>(instruction));
    case llvm::Instruction::Call:
    case llvm::Instruction::Invoke:
      return SortCall(llvm::cast<llvm::CallBase>(instruction));
    case llvm::Instruction::AtomicRMW:
      return SortAtomic(llvm::cast<llvm::AtomicRMWInst>(instruction));
    case llvm::Instruction::AtomicCmpXchg:
      return Sort{pb::Site::ATOMIC, "atomic update"};
    default:
      return std::nullopt;
  }
}

// Fills in the site's types and the description. False if a hook cannot take
// one of the types, such as a vector or a long double.
bool Describe(const Sort& sort, Operation& operation, pb::Site& site) {
  constexpr char kLetters[] = "-fdi";
  const llvm::Instruction& instruction = *operation.instruction;
  const TraceType result = sort.results == Results::kNone
                               ? kTypeNone
                               : TypeOf(ResultType(operation));
  if ((sort.results != Results::kNone && result == kTypeNone) ||
      sort.operands > kTraceOperands)
    return false;
  uint64_t& description = operation.description;
  description = sort.operation << kFieldOperation | result << kFieldResultType;
  std::string types;
  for (unsigned i = 0; i < sort.operands; ++i) {
    TraceType type = TypeOf(instruction.getOperand(i)->getType());
    if (type == kTypeNone) return false;
    // One target has pow(double, int) where another converts the integer.
    if (type == kTypeInteger && llvm::isa<llvm::CallBase>(instruction))
      type = kTypeDouble;
    types += kLetters[type];
  }
  if (sort.results == Results::kTerm) types += kLetters[result];
  for (size_t i = 0; i < types.size(); ++i)
    description |= llvm::StringRef(kLetters).find(types[i])
                   << (kFieldOperandTypes + 2 * i);
  site.set_types(types + (sort.operation == kOperationToUnsigned
                              ? 'u'
                              : kLetters[result]));
  site.set_operation(sort.name);
  if (sort.kind == pb::Site::CONVERSION) {
    const unsigned bits = instruction.getType()->getIntegerBitWidth();
    description |= uint64_t{bits} << kFieldIntegerBits;
    site.set_operation(sort.name + std::to_string(bits));
  }
  description |= llvm::xxh3_64bits(llvm::arrayRefFromStringRef(
                     site.operation() + site.types()))
                 << kFieldName;
  return true;
}

}  // namespace

llvm::Type* ResultType(const Operation& operation) {
  llvm::Type* type = operation.instruction->getType();
  if (operation.results == Results::kPointedAt)
    return operation.instruction->getOperand(0)->getType();
  if (operation.results != Results::kPair) return type;
  return type->isStructTy() ? type->getStructElementType(0)
                            : type->getScalarType();
}

std::vector<Operation> FindOperations(
    const std::vector<llvm::Function*>& functions, pb::Listing& listing) {
  std::vector<Operation> operations;
  std::map<std::string, uint32_t> indexes;
  for (llvm::Function* function : functions) {
    const Reductions reductions(*function);
    for (llvm::Instruction& instruction : llvm::instructions(*function)) {
      const llvm::DILocation* location = LocationOf(instruction);
      const std::optional<Sort> sort =
          location == nullptr ? std::nullopt : SortOf(instruction);
      // The CPU combines a reduction's parts with atomics of its own.
      if (!sort.has_value() || (sort->kind == pb::Site::ATOMIC &&
                                reductions.IsOnDirective(instruction)))
        continue;
      if (sort->kind == pb::Site::REDUCTION && !reductions.has_other_update())
        continue;
      Operation operation = {&instruction, sort->results, sort->operands};
      pb::Site site;
      if (!Describe(*sort, operation, site)) continue;
      site.set_kind(sort->kind);
      if (sort->kind == pb::Site::MATHS_CALL && CallsFastForm(instruction))
        site.set_is_fast_form(true);
      site.mutable_place()->set_file(PathOf(*location->getFile()));
      site.mutable_place()->set_line(location->getLine());
      if (const Reductions::Addition* addition = reductions.Find(instruction)) {
        operation.description |= (addition->accumulator + 1)
                                 << kFieldAccumulator;
        site.set_sum_precision(addition->precision);
      } else if (sort->results == Results::kTerm) {
        site.set_sum_precision(instruction.getType()->getFPMantissaWidth());
      }
      const auto [index, is_new] =
          indexes.try_emplace(site.SerializeAsString(), indexes.size());
      site.set_function(FunctionNameAt(*location));
      if (is_new) *listing.add_sites() = std::move(site);
      operation.site = index->second;
      operations.push_back(operation);
    }
  }
  return operations;
}

}  // namespace omprr::plugin
