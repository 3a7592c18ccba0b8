#include "replayer/explain/plugin/hooks.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <map>

#include "replayer/explain/plugin/program_code.h"
#include "replayer/explain/trace/protocol.h"

namespace omprr::plugin {
namespace {

using Results = Operation::Results;
using Values = llvm::SmallVector<llvm::Value*, 8>;

class Hooker {
 public:
  Hooker(llvm::Function& kernel, unsigned sites)
      : module_(*kernel.getParent()),
        builder_(kernel.getContext()),
        hook_(*module_.getFunction(OMPRR_HOOK_SYMBOL)),
        sites_(sites) {
    hook_.setLinkage(llvm::GlobalValue::InternalLinkage);
    auto* type = llvm::ArrayType::get(builder_.getInt8Ty(), sites + 1);
    modes_ = new llvm::GlobalVariable(
        module_, type, /*isConstant=*/false, llvm::GlobalValue::ExternalLinkage,
        llvm::Constant::getNullValue(type), OMPRR_MODES_SYMBOL);
    // LLVM 19 assumes as much for NVPTX, without saying so in the PTX.
    modes_->setAlignment(llvm::Align(16));
    modes_->setVisibility(llvm::GlobalValue::ProtectedVisibility);
    llvm::appendToCompilerUsed(module_, {modes_});
  }

  void Insert(Operation operation) {
    // No function that is a site throws.
    if (auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(operation.instruction))
      operation.instruction = llvm::changeToCall(invoke);
    llvm::Instruction* instruction = operation.instruction;
    const auto uses =
        llvm::to_vector(llvm::make_pointer_range(instruction->uses()));
    const Values operands(instruction->op_begin(),
                          instruction->op_begin() + operation.operands);
    builder_.SetInsertPoint(operation.results == Results::kTerm
                                ? instruction
                                : instruction->getNextNode());
    builder_.SetCurrentDebugLocation(instruction->getDebugLoc());
    llvm::Value* result = instruction;
    switch (operation.results) {
      case Results::kNone:
        Hook(operation, 0, {}, builder_.getInt64(0));
        break;
      case Results::kValue:
        result = Hook(operation, 0, operands, instruction);
        break;
      case Results::kPair:
        for (const unsigned part : {0, 1})
          result = HookPart(operation, part, operands, result);
        break;
      case Results::kPointedAt:
        for (const unsigned part : {0, 1}) {
          llvm::Value* address = instruction->getOperand(1 + part);
          builder_.CreateStore(
              Hook(operation, part, operands,
                   builder_.CreateLoad(ResultType(operation), address)),
              address);
        }
        break;
      case Results::kTerm:
        HookTerm(operation);
        break;
    }
    for (llvm::Use* use : uses) use->set(result);
  }

  // A GPU runs a distributed loop in chunks, each with partial sums of its
  // own, even on one thread. The byte after the sites' asks for one chunk.
  void LetLoopRunWhole(llvm::CallBase& call) {
    constexpr uint64_t kDistributeInChunks = 91;
    enum { kSchedule = 2, kLower = 4, kUpper = 5, kChunk = 8 };
    const llvm::StringRef name = call.getCalledOperand()->getName();
    if (!name.starts_with("__kmpc_") || !name.contains("_static_init_") ||
        call.arg_size() != kChunk + 1)
      return;
    const auto* schedule =
        llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(kSchedule));
    if (schedule == nullptr || !schedule->equalsInt(kDistributeInChunks))
      return;
    builder_.SetInsertPoint(&call);
    llvm::Value* chunk = call.getArgOperand(kChunk);
    llvm::Type* type = chunk->getType();
    llvm::Value* lower = builder_.CreateLoad(type, call.getArgOperand(kLower));
    llvm::Value* upper = builder_.CreateLoad(type, call.getArgOperand(kUpper));
    llvm::Value* all = builder_.CreateAdd(builder_.CreateSub(upper, lower),
                                          llvm::ConstantInt::get(type, 1));
    call.setArgOperand(
        kChunk, builder_.CreateSelect(
                    builder_.CreateIsNotNull(LoadMode(sites_)), all, chunk));
  }

  // On the CPU, a clause in the code would overrule the launch's one thread.
  void LetClauseGiveWay(llvm::CallBase& call) {
    if (!call.getCalledOperand()->getName().starts_with("__kmpc_push_num_t"))
      return;
    builder_.SetInsertPoint(&call);
    for (llvm::Use& count : llvm::drop_begin(call.args(), 2)) {
      if (!count->getType()->isIntegerTy()) continue;
      count.set(builder_.CreateSelect(
          builder_.CreateIsNotNull(LoadMode(sites_)),
          llvm::ConstantInt::get(count->getType(), 1), count));
    }
  }

 private:
  llvm::Value* LoadMode(unsigned index) {
    llvm::LoadInst* mode = builder_.CreateLoad(
        builder_.getInt8Ty(),
        builder_.CreateConstGEP1_32(builder_.getInt8Ty(), modes_, index));
    mode->setMetadata(llvm::LLVMContext::MD_invariant_load,
                      llvm::MDNode::get(module_.getContext(), {}));
    return mode;
  }

  // The hook also gets the sum so far, to tell how the addition will round.
  void HookTerm(const Operation& operation) {
    auto& atomic = llvm::cast<llvm::AtomicRMWInst>(*operation.instruction);
    llvm::Value* term = atomic.getValOperand();
    llvm::Value* sum = builder_.CreateLoad(
        term->getType(), atomic.getPointerOperand(), /*isVolatile=*/true);
    if (atomic.getOperation() == llvm::AtomicRMWInst::FSub)
      sum = builder_.CreateFNeg(sum);
    atomic.setOperand(1, Hook(operation, 0, {term, sum}, term));
  }

  llvm::Value* HookPart(const Operation& operation, unsigned part,
                        const Values& operands, llvm::Value* pair) {
    if (pair->getType()->isStructTy())
      return builder_.CreateInsertValue(
          pair,
          Hook(operation, part, operands,
               builder_.CreateExtractValue(pair, part)),
          part);
    return builder_.CreateInsertElement(
        pair,
        Hook(operation, part, operands,
             builder_.CreateExtractElement(pair, part)),
        part);
  }

  // Returns the value to go on with.
  llvm::Value* Hook(const Operation& operation, uint64_t part,
                    const Values& operands, llvm::Value* own) {
    llvm::Value* mode = LoadMode(operation.site);
    llvm::BasicBlock* before = builder_.GetInsertBlock();
    llvm::Instruction* rest = &*builder_.GetInsertPoint();
    llvm::Instruction* end = llvm::SplitBlockAndInsertIfThen(
        builder_.CreateIsNotNull(mode), rest->getIterator(),
        /*Unreachable=*/false);
    builder_.SetInsertPoint(end);
    Values arguments = {builder_.getInt32(operation.site),
                        builder_.CreateZExt(mode, builder_.getInt32Ty())};
    for (llvm::Value* operand : operands) {
      if (operand->getType()->isIntegerTy() &&
          llvm::isa<llvm::CallBase>(operation.instruction))
        operand = builder_.CreateSIToFP(operand, builder_.getDoubleTy());
      arguments.push_back(Bits(operand, /*is_signed=*/true));
    }
    arguments.resize(2 + kTraceOperands, builder_.getInt64(0));
    arguments.push_back(Bits(own, (operation.description >> kFieldOperation &
                                   15) == kOperationToSigned));
    llvm::Value* taken = builder_.CreateBitCast(
        builder_.CreateTrunc(builder_.CreateCall(HookFor(operation.description +
                                                         (part << kFieldName)),
                                                 arguments),
                             IntegerLike(own)),
        own->getType());
    builder_.SetInsertPoint(rest);
    llvm::PHINode* result = builder_.CreatePHI(own->getType(), 2);
    result->addIncoming(own, before);
    result->addIncoming(taken, end->getParent());
    return result;
  }

  llvm::Type* IntegerLike(const llvm::Value* value) {
    return builder_.getIntNTy(value->getType()->getScalarSizeInBits());
  }

  llvm::Value* Bits(llvm::Value* value, bool is_signed) {
    return builder_.CreateIntCast(
        builder_.CreateBitCast(value, IntegerLike(value)),
        builder_.getInt64Ty(), is_signed && value->getType()->isIntegerTy());
  }

  // With its description as a constant, little of the hook is left.
  llvm::Function* HookFor(uint64_t description) {
    llvm::Function*& copy = copies_[description];
    if (copy != nullptr) return copy;
    copy = llvm::Function::Create(
        llvm::FunctionType::get(hook_.getReturnType(),
                                hook_.getFunctionType()->params().drop_front(),
                                false),
        llvm::GlobalValue::InternalLinkage,
        OMPRR_HOOK_SYMBOL "_" + llvm::Twine(copies_.size()), module_);
    CopyTarget(hook_, *copy);
    copy->addFnAttr(llvm::Attribute::NoInline);
    copy->setDoesNotThrow();
    // Otherwise OpenMPOpt would give the kernel another mode, and so another
    // geometry.
    copy->addFnAttr("llvm.assume", "omp_no_openmp,ompx_spmd_amenable");
    llvm::IRBuilder<> body(
        llvm::BasicBlock::Create(module_.getContext(), "", copy));
    Values arguments = {body.getInt64(description)};
    for (llvm::Argument& argument : copy->args())
      arguments.push_back(&argument);
    body.CreateRet(body.CreateCall(&hook_, arguments));
    return copy;
  }

  llvm::Module& module_;
  llvm::IRBuilder<> builder_;
  llvm::Function& hook_;
  unsigned sites_;
  llvm::GlobalVariable* modes_;
  std::map<uint64_t, llvm::Function*> copies_;
};

}  // namespace

void InsertHooks(llvm::Function& kernel,
                 const std::vector<Operation>& operations,
                 const pb::TraceJob& job, unsigned sites) {
  Hooker hooker(kernel, sites);
  for (llvm::Function* function : ProgramFunctions(kernel)) {
    for (llvm::Instruction& instruction : llvm::instructions(*function)) {
      auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      if (call == nullptr) continue;
      hooker.LetLoopRunWhole(*call);
      hooker.LetClauseGiveWay(*call);
    }
  }
  for (const Operation& operation : operations) {
    if (job.hooks_all() || llvm::is_contained(job.hooked(), operation.site))
      hooker.Insert(operation);
  }
}

}  // namespace omprr::plugin
