#include "replayer/explain/plugin/units.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>
#include <zstd.h>

#include <algorithm>
#include <vector>

#include "replayer/explain/plugin/program_code.h"
#include "replayer/explain/trace/protocol.h"

namespace omprr::plugin {
namespace {

using Unit = std::unique_ptr<llvm::Module>;

constexpr char kLevelFlag[] = "omprr.opt_level";
constexpr int kCompressionLevel = 6;
constexpr uint64_t kLargestUnit = uint64_t{2} << 30;

std::string BitcodeOf(const llvm::Module& module) {
  std::string bytes;
  llvm::raw_string_ostream stream(bytes);
  llvm::WriteBitcodeToFile(module, stream);
  return bytes;
}

// The rest of the debug information about variables is too large to keep.
void NameLocals(llvm::Function& function) {
  llvm::LLVMContext& context = function.getContext();
  for (llvm::Instruction& local : llvm::instructions(function)) {
    if (!llvm::isa<llvm::AllocaInst>(local)) continue;
    for (const auto* declaration : llvm::findDVRDeclares(&local)) {
      local.setMetadata(
          kNameMetadata,
          llvm::MDNode::get(
              context, llvm::MDString::get(
                           context, declaration->getVariable()->getName())));
    }
  }
}

// LLVM's own stripping forgets which lines of a function are in another file.
void KeepOnlyLines(llvm::Module& module) {
  std::vector<std::pair<llvm::Instruction*, llvm::DIFile*>> elsewhere;
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      const llvm::DILocation* location = instruction.getDebugLoc().get();
      if (location != nullptr && !instruction.isDebugOrPseudoInst() &&
          location->getFile() !=
              location->getScope()->getSubprogram()->getFile())
        elsewhere.emplace_back(&instruction, location->getFile());
    }
  }
  llvm::stripNonLineTableDebugInfo(module);
  llvm::LLVMContext& context = module.getContext();
  for (const auto& [instruction, file] : elsewhere) {
    const llvm::DILocation& location = *instruction->getDebugLoc();
    instruction->setDebugLoc(llvm::DILocation::get(
        context, location.getLine(), location.getColumn(),
        llvm::DILexicalBlockFile::get(context, location.getScope(), file, 0),
        location.getInlinedAt()));
  }
}

llvm::Expected<Unit> ReadUnit(const std::string& stored,
                              llvm::LLVMContext& context) {
  const uint64_t size = ZSTD_getFrameContentSize(stored.data(), stored.size());
  auto bytes = size > kLargestUnit
                   ? nullptr
                   : llvm::WritableMemoryBuffer::getNewUninitMemBuffer(size);
  if (bytes == nullptr || ZSTD_decompress(bytes->getBufferStart(), size,
                                          stored.data(), stored.size()) != size)
    return llvm::createStringError("the stored bitcode is damaged");
  return llvm::getOwningLazyBitcodeModule(std::move(bytes), context);
}

bool Defines(const llvm::Module& unit, llvm::StringRef name) {
  const llvm::GlobalValue* value = unit.getNamedValue(name);
  return value != nullptr && !value->isDeclaration() &&
         !value->hasLocalLinkage();
}

bool Needs(llvm::Module& module, const llvm::Module& unit,
           const std::string& kernel) {
  return HasIndirectCall(ProgramFunctions(*module.getFunction(kernel))) ||
         llvm::any_of(module.global_values(),
                      [&](const llvm::GlobalValue& value) {
                        return value.isDeclaration() && !value.use_empty() &&
                               Defines(unit, value.getName());
                      });
}

// Compiling them would only take time.
void DropOtherKernels(llvm::Module& module, llvm::StringRef kernel) {
  // Memory may hold a pointer that another kernel stored.
  std::vector<llvm::GlobalValue*> targets;
  std::vector<llvm::Function*> others;
  for (llvm::Function& function : module) {
    const llvm::StringRef name = function.getName();
    if (function.hasFnAttribute("kernel") ||
        (name.starts_with("__omp_offloading_") &&
         !function.hasLocalLinkage())) {
      if (name != kernel && name.starts_with("__omp_offloading_"))
        others.push_back(&function);
    } else if (IsPointerTarget(function)) {
      targets.push_back(&function);
    }
  }
  llvm::appendToCompilerUsed(module, targets);
  llvm::removeFromUsedLists(module, [&](llvm::Constant* used) {
    return llvm::is_contained(others, used->stripPointerCasts());
  });
  for (llvm::Function* other : others) {
    other->replaceAllUsesWith(llvm::Constant::getNullValue(other->getType()));
    other->eraseFromParent();
  }
  if (llvm::NamedMDNode* annotations =
          module.getNamedMetadata("nvvm.annotations")) {
    const auto all = llvm::to_vector(annotations->operands());
    annotations->clearOperands();
    for (llvm::MDNode* annotation : all) {
      if (llvm::mdconst::dyn_extract_or_null<llvm::GlobalValue>(
              annotation->getOperand(0)))
        annotations->addOperand(annotation);
    }
  }
}

// OpenMPOpt adds calls of these, after the device runtime has been linked in.
void KeepRuntimeFunctions(llvm::Module& module) {
  llvm::LLVMContext& context = module.getContext();
  llvm::Type* number = llvm::Type::getInt32Ty(context);
  const auto keep = [&](const char* name, llvm::FunctionType* type) {
    llvm::appendToCompilerUsed(
        module, {llvm::cast<llvm::Function>(
                    module.getOrInsertFunction(name, type).getCallee())});
  };
  for (const char* name :
       {"__kmpc_get_hardware_thread_id_in_block",
        "__kmpc_get_hardware_num_threads_in_block", "__kmpc_get_warp_size"})
    keep(name, llvm::FunctionType::get(number, false));
  for (const char* name :
       {"__kmpc_barrier_simple_spmd", "__kmpc_barrier_simple_generic"})
    keep(name, llvm::FunctionType::get(
                   llvm::Type::getVoidTy(context),
                   {llvm::PointerType::get(context, 0), number}, false));
}

Unit CopyOfHook(const llvm::Module& hook, const llvm::Function& kernel) {
  Unit copy = llvm::CloneModule(hook);
  // They would clash with the program's.
  if (llvm::NamedMDNode* flags = copy->getModuleFlagsMetadata())
    flags->eraseFromParent();
  for (llvm::Function& function : *copy) {
    if (!function.isDeclaration()) CopyTarget(kernel, function);
  }
  return copy;
}

}  // namespace

void EmbedUnit(llvm::Module& module, unsigned opt_level) {
  // A build that saves its temporary files compiles the bitcode again.
  if (llvm::any_of(module.globals(), [](const llvm::GlobalVariable& variable) {
        return variable.getName().starts_with(OMPRR_BITCODE_PREFIX);
      })) {
    return;
  }
  const Unit copy = llvm::CloneModule(module);
  for (llvm::Function& function : *copy) NameLocals(function);
  KeepOnlyLines(*copy);
  copy->addModuleFlag(llvm::Module::Max, kLevelFlag, opt_level);
  const std::string bitcode = BitcodeOf(*copy);
  std::string stored(ZSTD_compressBound(bitcode.size()), '\0');
  stored.resize(ZSTD_compress(stored.data(), stored.size(), bitcode.data(),
                              bitcode.size(), kCompressionLevel));

  llvm::Constant* bytes = llvm::ConstantDataArray::getString(
      module.getContext(), stored, /*AddNull=*/false);
  auto* constant = new llvm::GlobalVariable(
      module, bytes->getType(), /*isConstant=*/true,
      llvm::GlobalValue::WeakODRLinkage, bytes,
      OMPRR_BITCODE_PREFIX + llvm::Twine(LLVM_VERSION_MAJOR) + "_" +
          llvm::utohexstr(
              llvm::xxh3_64bits(llvm::arrayRefFromStringRef(stored))));
  constant->setVisibility(llvm::GlobalValue::ProtectedVisibility);
  llvm::appendToCompilerUsed(module, {constant});
}

llvm::Expected<Unit> LinkUnits(const pb::TraceJob& job,
                               const llvm::Module& hook, pb::Listing& listing) {
  Unit module;
  std::vector<Unit> others;
  for (const std::string& stored : job.units()) {
    llvm::Expected<Unit> unit = ReadUnit(stored, hook.getContext());
    if (!unit) return unit.takeError();
    (module == nullptr && Defines(**unit, job.kernel())
         ? module
         : others.emplace_back()) = std::move(*unit);
  }
  if (module == nullptr)
    return llvm::createStringError(
        "the kernel's source file was compiled without `omprr flags "
        "--explain`");
  if (llvm::Error error = module->materializeAll()) return error;
  const llvm::Function* kernel = module->getFunction(job.kernel());
  if (kernel == nullptr || module->debug_compile_units().empty())
    return llvm::createStringError(
        "the kernel has no debug information; build it with -g");
  if (const auto* level = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(
          module->getModuleFlag(kLevelFlag)))
    listing.set_opt_level(level->getZExtValue());
  DropOtherKernels(*module, job.kernel());
  if (module->getFunction("__kmpc_target_init") != nullptr)
    KeepRuntimeFunctions(*module);

  bool failed = llvm::Linker::linkModules(*module, CopyOfHook(hook, *kernel));
  while (!failed) {
    const auto needed = std::ranges::find_if(others, [&](const Unit& unit) {
      return Needs(*module, *unit, job.kernel());
    });
    if (needed == others.end()) return module;
    if (llvm::Error error = (*needed)->materializeAll()) return error;
    DropOtherKernels(**needed, "");
    failed = llvm::Linker::linkModules(*module, std::move(*needed));
    others.erase(needed);
  }
  return llvm::createStringError("the stored bitcode does not link");
}

llvm::Expected<std::string> Finish(llvm::Module& module) {
  llvm::StripDebugInfo(module);
  std::string problems;
  llvm::raw_string_ostream stream(problems);
  if (llvm::verifyModule(module, &stream))
    return llvm::createStringError("the traced code is malformed: " +
                                   problems.substr(0, 400));
  return BitcodeOf(module);
}

}  // namespace omprr::plugin
