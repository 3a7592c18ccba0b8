#include "replayer/explain/plugin/lines.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MD5.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/xxhash.h>

#include <map>
#include <set>

#include "replayer/explain/plugin/program_code.h"
#include "replayer/explain/plugin/units.h"

namespace omprr::plugin {
namespace {

using Place = std::pair<std::string, unsigned>;

constexpr uint64_t kLargestSource = 16 << 20;

uint64_t Hash(const llvm::Twine& text) {
  return llvm::xxh3_64bits(llvm::arrayRefFromStringRef(text.str()));
}

// What one line computes. Contraction and fast maths change the instructions
// that Clang emits, but neither of these.
class Fingerprint {
 public:
  void Add(const llvm::Instruction& instruction) {
    if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
      AddCall(*call);
    } else if (const auto* load =
                   llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
      AddVariable(load->getPointerOperand());
    } else if (const auto* store =
                   llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
      // Optimised builds keep such numbers to tell which way a scope is left.
      const llvm::Value* target =
          store->getPointerOperand()->stripPointerCasts();
      if (llvm::isa<llvm::AllocaInst>(target) && NameOf(target).empty() &&
          !store->getValueOperand()->getType()->isFloatingPointTy())
        return;
      AddVariable(target);
      AddOperation("store", instruction);
    } else if (const auto* comparison =
                   llvm::dyn_cast<llvm::CmpInst>(&instruction)) {
      AddOperation(llvm::CmpInst::getPredicateName(comparison->getPredicate()),
                   instruction);
    } else if (instruction.getOpcode() == llvm::Instruction::FSub) {
      operations_ += Hash("fneg");
      AddOperation("fadd", instruction);
    } else if (llvm::isa<llvm::BinaryOperator, llvm::UnaryOperator,
                         llvm::GetElementPtrInst, llvm::SelectInst,
                         llvm::AtomicRMWInst, llvm::FPTruncInst,
                         llvm::FPExtInst, llvm::FPToSIInst, llvm::FPToUIInst,
                         llvm::SIToFPInst, llvm::UIToFPInst, llvm::ReturnInst,
                         llvm::PHINode>(instruction)) {
      AddOperation(instruction.getOpcodeName(), instruction);
    }
  }

  uint64_t value() const { return operations_ + variables_; }
  // It is a directive, whose code is OpenMP's.
  bool calls_runtime() const { return calls_runtime_; }

 private:
  static llvm::StringRef NameOf(const llvm::Value* address) {
    if (llvm::isa<llvm::GlobalVariable>(address)) return address->getName();
    const auto* local = llvm::dyn_cast<llvm::AllocaInst>(address);
    const llvm::MDNode* name =
        local == nullptr ? nullptr : local->getMetadata(kNameMetadata);
    return name == nullptr
               ? ""
               : llvm::cast<llvm::MDString>(name->getOperand(0))->getString();
  }

  void AddVariable(const llvm::Value* address) {
    const llvm::StringRef name = NameOf(address->stripPointerCasts());
    if (!name.empty() && !name.starts_with("."))
      variables_ = Hash(llvm::Twine(variables_) + name);
  }

  void AddCall(const llvm::CallBase& call) {
    const llvm::Function* callee = call.getCalledFunction();
    const llvm::StringRef name = callee == nullptr ? "" : callee->getName();
    const std::string maths = MathsName(call);
    calls_runtime_ |= name.starts_with("__kmpc_") && !name.ends_with("_shared");
    if (call.getIntrinsicID() == llvm::Intrinsic::fmuladd) {
      operations_ += Hash("fmul");
      AddOperation("fadd", call);
    } else if (!maths.empty()) {
      AddOperation(maths, call);
    } else if (!call.isLifetimeStartOrEnd() && !name.starts_with("__omp_") &&
               !name.starts_with("__kmpc_")) {
      AddOperation(name, call);
    }
  }

  void AddOperation(llvm::StringRef name,
                    const llvm::Instruction& instruction) {
    operations_ += Hash(name);
    for (const llvm::Value* operand : instruction.operands())
      AddConstant(operand->stripPointerCasts());
  }

  void AddConstant(const llvm::Value* value) {
    if (const auto* number = llvm::dyn_cast<llvm::ConstantFP>(value)) {
      // To contract a*b-1, Clang adds -1.
      if (number->isNegative()) operations_ += Hash("fneg");
      operations_ += Hash(
          llvm::toString(abs(number->getValue()).bitcastToAPInt(), 16, false));
    } else if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(value)) {
      operations_ += Hash(llvm::toString(integer->getValue(), 10, true));
    } else if (const auto* table = llvm::dyn_cast<llvm::GlobalVariable>(value);
               table != nullptr && table->isConstant() &&
               table->hasInitializer()) {
      if (const auto* data = llvm::dyn_cast<llvm::ConstantDataSequential>(
              table->getInitializer()))
        operations_ += Hash(data->getRawDataValues());
    }
  }

  // A sum, which ignores order.
  uint64_t operations_ = 0;
  // In order, so that a-b is not b-a.
  uint64_t variables_ = 0;
  bool calls_runtime_ = false;
};

void AddSource(const llvm::DIFile& file, pb::Listing::Source& source) {
  source.set_file(PathOf(file));
  const auto checksum = file.getChecksum();
  source.set_is_checked(checksum.has_value() &&
                        checksum->Kind == llvm::DIFile::CSK_MD5);
  // The folder that it was compiled in may be gone, as under Bazel.
  for (const std::string& path : {source.file(), file.getFilename().str()}) {
    uint64_t size = 0;
    if (!llvm::sys::fs::is_regular_file(path) ||
        llvm::sys::fs::file_size(path, size) || size > kLargestSource)
      continue;
    const auto text = llvm::MemoryBuffer::getFile(path);
    if (text &&
        (!source.is_checked() ||
         llvm::MD5::hash(llvm::arrayRefFromStringRef((*text)->getBuffer()))
                 .digest() == checksum->Value)) {
      return source.set_text((*text)->getBuffer().str());
    }
  }
}

}  // namespace

void ListLines(const std::vector<llvm::Function*>& functions,
               pb::Listing& listing) {
  struct Line {
    pb::Listing::Line message;
    Fingerprint fingerprint;
  };
  std::map<Place, Line> lines;
  std::map<std::string, const llvm::DIFile*> files;
  for (const llvm::Function* function : functions) {
    for (const llvm::Instruction& instruction : llvm::instructions(*function)) {
      const llvm::DILocation* location = LocationOf(instruction);
      if (location == nullptr) continue;
      const std::string path = PathOf(*location->getFile());
      Line& line = lines[{path, location->getLine()}];
      if (!IsSystemFile(location->getFile())) files[path] = location->getFile();
      if (!line.message.has_function())
        line.message.set_function(FunctionNameAt(*location));
      line.fingerprint.Add(instruction);
      if (!llvm::isa<llvm::FPMathOperator>(instruction)) continue;
      llvm::FastMathFlags flags = instruction.getFastMathFlags();
      if (flags.allowContract()) line.message.set_may_contract(true);
      flags.setAllowContract(false);
      if (flags.any()) line.message.set_has_fast_math(true);
    }
  }
  for (auto& [place, line] : lines) {
    if (!files.contains(place.first)) continue;
    line.message.mutable_place()->set_file(place.first);
    line.message.mutable_place()->set_line(place.second);
    if (!line.fingerprint.calls_runtime())
      line.message.set_fingerprint(line.fingerprint.value());
    *listing.add_lines() = std::move(line.message);
  }
  for (const auto& [path, file] : files)
    AddSource(*file, *listing.add_sources());
}

void MakeStrict(const std::vector<llvm::Function*>& functions,
                const pb::TraceJob& job) {
  std::set<Place> relaxed;
  for (const pb::SourceLine& place : job.relaxed())
    relaxed.emplace(place.file(), place.line());
  for (llvm::Function* function : functions) {
    // These would overrule the instructions' own flags.
    for (const char* name :
         {"unsafe-fp-math", "approx-func-fp-math", "no-infs-fp-math",
          "no-nans-fp-math", "no-signed-zeros-fp-math"})
      function->removeFnAttr(name);
    for (llvm::Instruction& instruction : llvm::instructions(*function)) {
      if (!llvm::isa<llvm::FPMathOperator>(instruction)) continue;
      const llvm::DILocation* location = LocationOf(instruction);
      if (location == nullptr ||
          !relaxed.contains(
              {PathOf(*location->getFile()), location->getLine()}))
        instruction.copyFastMathFlags(llvm::FastMathFlags());
    }
  }
}

}  // namespace omprr::plugin
