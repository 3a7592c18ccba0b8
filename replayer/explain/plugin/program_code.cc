#include "replayer/explain/plugin/program_code.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace omprr::plugin {
namespace {

constexpr int kInliningDepth = 12;
constexpr unsigned kMostInstructions = 100'000;

constexpr llvm::StringRef kInexactFunctions[] = {
    "acos", "acosh", "asin",   "asinh", "atan",    "atan2", "atanh",
    "cabs", "carg",  "cbrt",   "ccos",  "cexp",    "clog",  "cos",
    "cosh", "cospi", "cpow",   "csin",  "csqrt",   "erf",   "erfc",
    "exp",  "exp10", "exp2",   "expm1", "fdivide", "hypot", "j0",
    "j1",   "jn",    "lgamma", "log",   "log10",   "log1p", "log2",
    "pow",  "rcbrt", "rsqrt",  "sin",   "sincos",  "sinh",  "sinpi",
    "tan",  "tanh",  "tgamma", "y0",    "y1",      "yn",    "complex /"};

// These can still differ over zeros, NaNs and results that are out of range.
constexpr llvm::StringRef kExactFunctions[] = {
    "ceil",  "fdim",   "floor",   "fma",   "fmax",   "fmin",      "fmod",
    "ldexp", "llrint", "llround", "lrint", "lround", "nearbyint", "remainder",
    "rint",  "round",  "scalbn",  "sqrt",  "trunc",  "complex *"};

constexpr std::pair<llvm::StringRef, llvm::StringRef> kOtherNames[] = {
    {"__divdc3", "complex /"}, {"__divsc3", "complex /"},
    {"__muldc3", "complex *"}, {"__mulsc3", "complex *"},
    {"maxnum", "fmax"},        {"minnum", "fmin"},
    {"powi", "pow"},           {"fsqrt_rn", "sqrt"}};

// Without its mangling, its namespace std, or what a vendor or LLVM adds.
llvm::StringRef PlainName(llvm::StringRef name) {
  unsigned length = 0;
  if (name.consume_front("_ZL") || name.consume_front("_ZSt") ||
      name.consume_front("_ZNSt3__1") || name.consume_front("_Z")) {
    name.consume_front("L");
    if (name.consumeInteger(10, length)) return "";
    name = name.take_front(length);
  }
  for (const char* prefix : {"llvm.", "__nv_fast_", "__nv_", "__ocml_native_",
                             "__ocml_", "__omprr_"})
    name.consume_front(prefix);
  name = name.take_until([](char c) { return c == '$' || c == '.'; });
  for (const char* suffix : {"_f32", "_f64"}) name.consume_back(suffix);
  return name;
}

bool IsNumber(const llvm::Type* type) {
  return type->isFloatingPointTy() || type->isIntegerTy();
}

bool IsOutlined(llvm::StringRef name) {
  return name.contains("omp_outlined") || name.contains("omp_task") ||
         name.contains("reduction_func") || name.starts_with("_omp_") ||
         name.starts_with("__omp_") || name.starts_with(".");
}

// The earliest line of the expression that gives `value`.
const llvm::DILocation* StartOf(const llvm::Value* value, int depth) {
  const auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
  if (instruction == nullptr || depth == 0 ||
      llvm::isa<llvm::AllocaInst>(instruction))
    return nullptr;
  const llvm::DILocation* start = LocationOf(*instruction);
  if (start != nullptr && IsSystemFile(start->getFile())) start = nullptr;
  if (instruction->getNumOperands() == 0) return start;
  const llvm::DILocation* earlier =
      StartOf(instruction->getOperand(0), depth - 1);
  // The address of a variable may have been computed far earlier.
  return start == nullptr ||
                 (earlier != nullptr && earlier->getLine() < start->getLine() &&
                  !llvm::isa<llvm::LoadInst>(instruction))
             ? earlier
             : start;
}

void RepairLocation(llvm::CallBase& call) {
  const llvm::DILocation* location =
      call.arg_empty() ? nullptr : StartOf(call.getArgOperand(0), 8);
  for (const llvm::Instruction* next = call.getNextNode();
       location == nullptr && next != nullptr; next = next->getNextNode()) {
    location = StartOf(next, 1);
  }
  if (location != nullptr) call.setDebugLoc(location);
}

bool InlineCalls(llvm::Function& function) {
  const bool reduces = llvm::any_of(llvm::instructions(function), IsReduceCall);
  std::vector<llvm::CallBase*> calls;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    const llvm::Function* callee =
        call == nullptr ? nullptr : call->getCalledFunction();
    if (callee == nullptr || callee == &function || callee->isDeclaration() ||
        callee->isInterposable() || callee->getSubprogram() == nullptr ||
        IsOutlined(callee->getName()) || !MathsName(*call).empty()) {
      continue;
    }
    if (reduces || IsSystemFile(callee->getSubprogram()->getFile()))
      calls.push_back(call);
  }
  unsigned size = function.getInstructionCount();
  bool changed = false;
  for (llvm::CallBase* call : calls) {
    size += call->getCalledFunction()->getInstructionCount();
    llvm::InlineFunctionInfo info;
    if (size < kMostInstructions)
      changed |= llvm::InlineFunction(*call, info).isSuccess();
  }
  return changed;
}

}  // namespace

std::vector<llvm::Function*> ProgramFunctions(llvm::Function& kernel) {
  llvm::SetVector<llvm::Function*> found;
  found.insert(&kernel);
  const auto add = [&](llvm::Function* function) {
    if (function != nullptr && !function->isDeclaration() &&
        (function->getSubprogram() != nullptr ||
         IsOutlined(function->getName())))
      found.insert(function);
  };
  bool has_pointer_targets = false;
  // NOLINTNEXTLINE(modernize-loop-convert): it grows.
  for (size_t i = 0; i < found.size(); ++i) {
    for (llvm::Instruction& instruction : llvm::instructions(*found[i])) {
      const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      if (call != nullptr && !MathsName(*call).empty()) continue;
      for (llvm::Value* operand : instruction.operands())
        add(llvm::dyn_cast<llvm::Function>(
            operand->stripPointerCastsAndAliases()));
      if (call == nullptr || !call->isIndirectCall() ||
          std::exchange(has_pointer_targets, true))
        continue;
      for (llvm::Function& function : *kernel.getParent()) {
        if (IsPointerTarget(function)) add(&function);
      }
    }
  }
  return {found.begin(), found.end()};
}

bool HasIndirectCall(const std::vector<llvm::Function*>& functions) {
  return llvm::any_of(functions, [](const llvm::Function* function) {
    return llvm::any_of(llvm::instructions(*function),
                        [](const llvm::Instruction& instruction) {
                          const auto* call =
                              llvm::dyn_cast<llvm::CallBase>(&instruction);
                          return call != nullptr && call->isIndirectCall();
                        });
  });
}

bool IsPointerTarget(const llvm::Function& function) {
  return function.getSubprogram() != nullptr && !function.isDeclaration() &&
         !IsOutlined(function.getName()) && function.hasAddressTaken();
}

std::string MathsName(const llvm::CallBase& call) {
  const llvm::Function* callee = call.getCalledFunction();
  if (callee == nullptr ||
      (callee->getSubprogram() != nullptr &&
       !IsSystemFile(callee->getSubprogram()->getFile()))) {
    return "";
  }
  llvm::StringRef name = PlainName(callee->getName());
  for (const auto& [other, usual] : kOtherNames) {
    if (name == other) name = usual;
  }
  const auto is_known = [&] {
    return llvm::is_contained(kInexactFunctions, name) || IsExactFunction(name);
  };
  if (!is_known() && !(name.consume_back("f") && is_known())) return "";
  // The overloads for std::complex and std::valarray are made of other calls.
  const bool takes_numbers =
      name == "sincos" ||
      llvm::all_of(call.args(), [](const llvm::Use& argument) {
        return IsNumber(argument->getType());
      });
  const bool is_overload = callee->getName().starts_with("_Z") &&
                           !IsNumber(call.getType()) && name != "sincos";
  return takes_numbers && !is_overload && !call.arg_empty() ? name.str() : "";
}

bool IsExactFunction(llvm::StringRef maths_name) {
  return llvm::is_contained(kExactFunctions, maths_name);
}

bool CallsFastForm(const llvm::Instruction& instruction, int depth) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  const llvm::Function* callee =
      call == nullptr ? nullptr : call->getCalledFunction();
  if (callee == nullptr || depth == 0) return false;
  const llvm::StringRef name = callee->getName();
  if (name.starts_with("__nv_") || name.starts_with("__ocml_"))
    return name.contains("_fast_") || name.contains("_native_");
  return llvm::any_of(llvm::instructions(*callee),
                      [&](const llvm::Instruction& inner) {
                        return CallsFastForm(inner, depth - 1);
                      });
}

bool IsReduceCall(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (call == nullptr || call->getCalledFunction() == nullptr) return false;
  const llvm::StringRef name = call->getCalledFunction()->getName();
  return name.starts_with("__kmpc_reduce") ||
         (name.starts_with("__kmpc_nvptx_") && name.contains("_reduce_"));
}

bool IsSystemFile(const llvm::DIFile* file) {
  const std::string whole = file == nullptr ? "" : PathOf(*file);
  const llvm::StringRef path = whole;
  return path.contains("/usr/include/") || path.contains("/include/c++/") ||
         path.contains("/lib/clang/");
}

const llvm::DILocation* LocationOf(const llvm::Instruction& instruction) {
  const llvm::DILocation* innermost = instruction.getDebugLoc().get();
  for (const llvm::DILocation* at = innermost; at != nullptr;
       at = at->getInlinedAt()) {
    if (at->getLine() != 0 && at->getFile() != nullptr &&
        !IsSystemFile(at->getFile()))
      return at;
  }
  return innermost != nullptr && innermost->getLine() != 0 &&
                 innermost->getFile() != nullptr
             ? innermost
             : nullptr;
}

std::string PathOf(const llvm::DIFile& file) {
  llvm::SmallString<256> path;
  if (!llvm::sys::path::is_absolute(file.getFilename()))
    path = file.getDirectory();
  llvm::sys::path::append(path, file.getFilename());
  llvm::sys::path::remove_dots(path, /*remove_dot_dot=*/true);
  return path.str().str();
}

std::string FunctionNameAt(const llvm::DILocation& location) {
  const llvm::DISubprogram& function = *location.getScope()->getSubprogram();
  const llvm::StringRef name = function.getName().empty()
                                   ? function.getLinkageName()
                                   : function.getName();
  static const llvm::Regex kRegions[] = {
      llvm::Regex("^__omp_offloading_[0-9a-f]+_[0-9a-f]+_(.*)_l[0-9]+"),
      llvm::Regex("^([^.]+)[._]omp_outlined")};
  llvm::SmallVector<llvm::StringRef, 2> groups;
  for (const llvm::Regex& region : kRegions) {
    if (region.match(name, &groups)) return groups[1].str();
  }
  return name.str();
}

void RepairLocations(const std::vector<llvm::Function*>& functions) {
  for (llvm::Function* function : functions) {
    const llvm::DISubprogram* subprogram = function->getSubprogram();
    if (subprogram == nullptr || IsSystemFile(subprogram->getFile())) continue;
    for (llvm::Instruction& instruction : llvm::instructions(*function)) {
      auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      const llvm::DILocation* location = LocationOf(instruction);
      if (call != nullptr && location != nullptr &&
          IsSystemFile(location->getFile()))
        RepairLocation(*call);
    }
  }
}

void InlineHelpers(llvm::Function& kernel) {
  for (llvm::Function* function : ProgramFunctions(kernel)) {
    const llvm::DISubprogram* subprogram = function->getSubprogram();
    if (subprogram == nullptr || (IsSystemFile(subprogram->getFile()) &&
                                  !IsOutlined(function->getName())))
      continue;
    for (int depth = 0; depth < kInliningDepth && InlineCalls(*function);)
      ++depth;
  }
}

void CopyTarget(const llvm::Function& from, llvm::Function& to) {
  for (const char* name : {"target-cpu", "target-features"}) {
    to.removeFnAttr(name);
    if (from.hasFnAttribute(name)) to.addFnAttr(from.getFnAttribute(name));
  }
}

}  // namespace omprr::plugin
