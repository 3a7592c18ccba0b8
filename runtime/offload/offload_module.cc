#include "runtime/offload/offload_module.h"

#include <unistd.h>

#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/bytes.h"
#include "base/status_macros.h"
#include "formats/image/abi_version.h"
#include "formats/image/argument_sizes.h"
#include "formats/image/elf_file.h"
#include "formats/image/image_layout.h"
#include "runtime/cleanup_stack.h"
#include "runtime/omp/geometry.h"

namespace omprr::offload {
namespace {

// A block's 65,536 registers hold this many threads of any CUDA kernel.
constexpr int32_t kThreadsThatAlwaysFit = 256;

omp::Settings SettingsOfThisProcess() {
  std::vector<std::string> environment;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    environment.emplace_back(*variable);
  }
  return omp::Settings::Read(environment);
}

class OffloadModule : public Module {
 public:
  OffloadModule(const Gpu& gpu, std::string_view image)
      : gpu_(gpu), library_(gpu.library), image_(image) {}

  absl::Status Load() {
    ASSIGN_OR_RETURN(const ElfFile elf, ElfFile::Parse(image_));
    bool is_valid = false;
    RETURN_IF_ERROR(OFFLOAD_CALL(library_, olIsValidBinary, gpu_.Use(),
                                 image_.data(), image_.size(), &is_valid));
    if (!is_valid) {
      return absl::InvalidArgumentError(
          absl::StrCat("liboffload does not take this image for ",
                       gpu_.description.architecture(), "; try --device ",
                       gpu_.description.backend()));
    }
    ASSIGN_OR_RETURN(layout_, ReadImageLayout(image_));
    // It reads each kernel's environment, whose size changed in 23.
    const bool is_from_23 = layout_.abi_version >= kAbiOfLlvm23;
    if (layout_.abi_version != 0 && is_from_23 != (library_.version() >= 23)) {
      return absl::InvalidArgumentError(absl::StrCat(
          "liboffload ", library_.version(), " cannot run code from ",
          is_from_23 ? "LLVM 23" : "before LLVM 23", "; try --device ",
          gpu_.description.backend()));
    }
    ASSIGN_OR_RETURN(argument_sizes_, ReadArgumentSizes(elf));
    RETURN_IF_ERROR(OFFLOAD_CALL(library_, olCreateProgram, gpu_.Use(),
                                 image_.data(), image_.size(), &program_));
    cleanup_.Add([this] { library_.olDestroyProgram(program_); });
    return layout_.span > 0 ? FindBase(elf) : absl::OkStatus();
  }

  absl::StatusOr<uint64_t> FindSymbol(const std::string& name) override {
    ASSIGN_OR_RETURN(ol_symbol_handle_t symbol,
                     Find(name, OL_SYMBOL_KIND_GLOBAL_VARIABLE));
    uint64_t address = 0;
    RETURN_IF_ERROR(OFFLOAD_CALL(library_, olGetSymbolInfo, symbol,
                                 OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS,
                                 sizeof(address), &address));
    return address;
  }

  std::optional<uint64_t> base() const override { return base_; }

  bool has_run_constructors() const override { return true; }

  // liboffload cuts a block to this without a word, and has no call for it.
  uint32_t MaxThreads(const std::string& kernel) override {
    const int32_t declared =
        omp::KernelEnvironment::Of(layout_, kernel).max_threads;
    if (gpu_.vendor.platform != OL_PLATFORM_BACKEND_CUDA ||
        (declared > 0 && declared <= kThreadsThatAlwaysFit)) {
      return UINT32_MAX;
    }
    if (vendor_module_ == nullptr) vendor_status_ = LoadWithVendor();
    return vendor_status_.ok() ? vendor_module_->MaxThreads(kernel)
                               : UINT32_MAX;
  }

  absl::StatusOr<std::chrono::nanoseconds> Launch(
      const KernelLaunch& launch) override {
    ASSIGN_OR_RETURN(ol_symbol_handle_t kernel,
                     Find(launch.symbol, OL_SYMBOL_KIND_KERNEL));
    RETURN_IF_ERROR(CheckArguments(launch.symbol,
                                   argument_sizes_[launch.symbol],
                                   launch.arguments.size()));
    ASSIGN_OR_RETURN(const uint32_t threads, ThreadsToAskFor(launch));
    const ol_kernel_launch_size_args_t geometry = {
        .Dimensions = 3,
        .NumGroups = {launch.blocks[0], launch.blocks[1], launch.blocks[2]},
        .GroupSize = {threads, launch.threads[1], launch.threads[2]},
        .DynSharedMemory = launch.dynamic_shared_bytes};
    // Its events hold no time. Without a queue, the call waits for the kernel.
    const auto start = std::chrono::steady_clock::now();
    RETURN_IF_ERROR(WithContext(
        "the kernel failed",
        library_.Launch(gpu_.Use(), kernel, geometry, launch.arguments)));
    return std::chrono::steady_clock::now() - start;
  }

 private:
  absl::StatusOr<ol_symbol_handle_t> Find(const std::string& name,
                                          ol_symbol_kind_t kind) {
    ol_symbol_handle_t symbol = nullptr;
    RETURN_IF_ERROR(
        WithContext(name, OFFLOAD_CALL(library_, olGetSymbol, program_,
                                       name.c_str(), kind, &symbol)));
    return symbol;
  }

  // From any exported variable. A kernel's descriptor does not count as one.
  absl::Status FindBase(const ElfFile& elf) {
    for (const ElfFile::Symbol& symbol : elf.Symbols(SHT_DYNSYM)) {
      if (symbol.type() != STT_OBJECT || !symbol.is_defined() ||
          symbol.entry.st_shndx == SHN_ABS || symbol.name.ends_with(".kd")) {
        continue;
      }
      ASSIGN_OR_RETURN(const uint64_t address,
                       FindSymbol(std::string(symbol.name)));
      base_ = address - symbol.entry.st_value;
      break;
    }
    return absl::OkStatus();
  }

  absl::Status LoadWithVendor() {
    ASSIGN_OR_RETURN(vendor_device_,
                     gpu_.vendor.plugin->Open(gpu_.description.index()));
    ASSIGN_OR_RETURN(vendor_module_, vendor_device_->Load(image_));
    return absl::OkStatus();
  }

  // liboffload 22 takes an OpenMP kernel's geometry for clauses, and applies
  // libomptarget's rules to them once more: it adds a warp in generic mode, and
  // cuts both numbers to their limits. This finds what to ask for so that the
  // wanted geometry comes out.
  absl::StatusOr<uint32_t> ThreadsToAskFor(const KernelLaunch& launch) {
    if (library_.version() >= 23) return launch.threads[0];
    const auto kernel = omp::KernelEnvironment::Of(layout_, launch.symbol);
    const uint32_t max_threads = MaxThreads(launch.symbol);
    RETURN_IF_ERROR(vendor_status_);
    const uint32_t wanted = launch.threads[0];
    const uint32_t warp = gpu_.description.limits().warp_size();
    pb::Clauses clauses;
    clauses.set_teams(launch.blocks[0]);
    clauses.set_dynamic_shared_bytes(launch.dynamic_shared_bytes);
    for (const uint32_t threads : {wanted, wanted > warp ? wanted - warp : 1}) {
      clauses.set_threads(threads);
      const pb::Geometry given = omp::ChooseGeometry(
          kernel, clauses, gpu_.description, settings_, max_threads);
      if (given.blocks() == launch.blocks[0] && given.threads() == wanted &&
          given.dynamic_shared_bytes() == launch.dynamic_shared_bytes) {
        return threads;
      }
    }
    return absl::InvalidArgumentError(
        absl::StrCat("liboffload would not launch this kernel with ",
                     launch.blocks[0], " blocks of ", wanted,
                     " threads; try --device ", gpu_.description.backend()));
  }

  const Gpu& gpu_;
  const Library& library_;
  const std::string image_;
  const omp::Settings settings_ = SettingsOfThisProcess();
  ImageLayout layout_;
  std::map<std::string, uint64_t> argument_sizes_;
  ol_program_handle_t program_ = nullptr;
  std::optional<uint64_t> base_;
  // A second copy of the image, only for MaxThreads.
  std::unique_ptr<Device> vendor_device_;
  std::unique_ptr<Module> vendor_module_;
  absl::Status vendor_status_;
  CleanupStack cleanup_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Module>> LoadModule(const Gpu& gpu,
                                                   std::string_view image) {
  auto module = std::make_unique<OffloadModule>(gpu, image);
  RETURN_IF_ERROR(module->Load());
  return module;
}

}  // namespace omprr::offload
