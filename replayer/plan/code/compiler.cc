#include "replayer/plan/code/compiler.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/file.h"
#include "base/status_macros.h"
#include "base/toolchain.h"
#include "formats/containers/bitcode.h"
#include "formats/containers/ptx.h"
#include "formats/image/code_image.h"
#include "formats/image/image_layout.h"
#include "replayer/plan/code/workshop.h"
#include "runtime/backends.h"

namespace omprr {
namespace {

using Words = std::vector<std::string>;

// Runs `command INPUT -o OUTPUT`, and returns what it wrote.
absl::StatusOr<std::string> Translate(Words command, std::string_view name,
                                      std::string_view input) {
  ASSIGN_OR_RETURN(const Workshop workshop, Workshop::Create());
  ASSIGN_OR_RETURN(const std::string path, workshop.Write(name, input));
  const std::string output = workshop.PathOf("output");
  // Libraries must come after it.
  command.insert(command.begin() + 1, path);
  command.insert(command.end(), {"-o", output});
  RETURN_IF_ERROR(workshop.Run(std::move(command)));
  return ReadFile(output);
}

absl::StatusOr<CompiledImage> Assemble(std::string_view ptx,
                                       std::string_view architecture,
                                       int opt_level) {
  const std::optional<PtxHeader> header = PtxHeader::Parse(ptx);
  if (!header.has_value()) return absl::InvalidArgumentError("it is not PTX");
  const std::string ptxas = FindPtxas();
  if (ptxas.empty()) {
    return absl::NotFoundError(
        "no ptxas is installed; put CUDA's on PATH, or set CUDA_HOME");
  }
  // ptxas refuses to optimise code that has debug information.
  const std::string level =
      absl::StrCat("-O", header->has_debug_info ? 0 : opt_level);
  absl::StatusOr<std::string> cubin =
      Translate({ptxas, absl::StrCat("--gpu-name=", architecture), level,
                 header->has_debug_info ? "-g" : "-lineinfo"},
                "input.ptx", ptx);
  if (absl::StrContains(cubin.status().message(), "extern function '__kmpc_")) {
    return absl::NotFoundError(absl::StrCat(
        "it lacks OpenMP's device runtime; make it with -Xclang "
        "-mlink-builtin-bitcode -Xclang LLVM/lib/libomptarget-nvptx-",
        header->target, ".bc"));
  }
  RETURN_IF_ERROR(cubin.status());
  return CompiledImage{*std::move(cubin),
                       absl::StrCat("PTX compiled by ", ptxas, " at ", level)};
}

// A program's bitcode has the device runtime in it. One source file's does not.
absl::Status AddDeviceRuntime(const Bitcode& bitcode,
                              const BackendTraits& backend, Words& command) {
  if (std::ranges::none_of(bitcode.functions(), [](const auto& function) {
        return !function.is_defined && (function.name.starts_with("__kmpc_") ||
                                        function.name.starts_with("omp_"));
      })) {
    return absl::OkStatus();
  }
  const std::string libraries = LibrariesOf(command[0]);
  const std::string name =
      absl::StrCat("libomptarget-", backend.device_runtime);
  // Until LLVM 19 each processor has its own.
  std::string file = absl::StrCat(backend.triple, "/", name, ".bc");
  if (FirstWith({libraries}, file).empty())
    file = absl::StrCat(name, "-", bitcode.processor(), ".bc");
  if (FirstWith({libraries}, file).empty()) {
    return absl::NotFoundError(absl::StrCat(
        "it needs OpenMP's device runtime, and ", libraries, " has no ", file,
        "; link the program with -fopenmp-target-jit, and give that"));
  }
  command.insert(command.end(), {"-Xclang", "-mlink-builtin-bitcode", "-Xclang",
                                 absl::StrCat(libraries, "/", file)});
  return absl::OkStatus();
}

// Gives the variables the names that they have in any other cubin.
std::string WithUsualNames(std::string_view ptx, const ImageLayout& layout) {
  std::vector<std::pair<std::string_view, std::string>> names;
  for (const auto& [key, symbol] : layout.symbols) {
    if (symbol.size > 0 && key != symbol.name) {
      names.emplace_back(symbol.name, absl::StrReplaceAll(key, {{".", "_$_"}}));
    }
  }
  return absl::StrReplaceAll(ptx, names);
}

absl::StatusOr<std::string> CompileThroughPtx(
    const Bitcode& bitcode, const BackendTraits& backend,
    std::string_view exported, const ImageLayout& layout, Words command,
    std::string_view architecture, int opt_level) {
  command.insert(command.end(),
                 {absl::StrCat("--target=", backend.triple),
                  "-march=" + bitcode.processor(), "-nogpulib", "-S"});
  for (const std::string& feature : bitcode.features()) {
    if (feature.starts_with("+ptx")) {
      command.push_back("--cuda-feature=" + feature);
    }
  }
  RETURN_IF_ERROR(AddDeviceRuntime(bitcode, backend, command));
  ASSIGN_OR_RETURN(const std::string ptx,
                   Translate(std::move(command), "input.bc", exported));
  ASSIGN_OR_RETURN(CompiledImage cubin, Assemble(WithUsualNames(ptx, layout),
                                                 architecture, opt_level));
  return std::move(cubin.bytes);
}

}  // namespace

absl::StatusOr<CompiledImage> Compile(std::string_view source,
                                      std::string_view architecture,
                                      int opt_level) {
  if (!Bitcode::HasMagic(source)) {
    return Assemble(source, architecture, opt_level);
  }
  ASSIGN_OR_RETURN(const Bitcode bitcode, Bitcode::Parse(source));
  const std::string clang = FindClang(bitcode.llvm_version());
  if (clang.empty()) {
    return absl::NotFoundError(absl::StrCat(
        "no Clang is installed; put clang-", bitcode.llvm_version(),
        " on PATH, or name one in OMPRR_CLANG"));
  }
  // As while recording, so that every level leaves the same variables.
  ASSIGN_OR_RETURN(const std::string exported, WithVariablesExported(source));
  const std::string level = absl::StrCat("-O", opt_level);
  Words command = {clang, level, "-fno-crash-diagnostics", "-w"};
  CompiledImage image = {
      .summary = absl::StrCat("bitcode compiled by ", clang, " at ", level)};
  const BackendTraits& backend = TraitsOf(DescribeImage(source).backend);
  switch (backend.toolchain) {
    case BackendTraits::Toolchain::kCuda: {
      ASSIGN_OR_RETURN(const ImageLayout layout, ReadImageLayout(source));
      ASSIGN_OR_RETURN(image.bytes,
                       CompileThroughPtx(bitcode, backend, exported, layout,
                                         command, architecture, opt_level));
      return image;
    }
    case BackendTraits::Toolchain::kRocm:
      command.insert(command.end(),
                     {absl::StrCat("--target=", backend.triple), "-nogpulib",
                      absl::StrCat("-mcpu=", architecture)});
      RETURN_IF_ERROR(AddDeviceRuntime(bitcode, backend, command));
      break;
    case BackendTraits::Toolchain::kNative:
      // By its file name, libomp links without its development package.
      command.insert(command.end(),
                     {"-shared", "-fPIC", "-Wl,-Bsymbolic", "-Wl,--as-needed",
                      "-L" + LibrariesOf(clang), "-l:libomp.so.5",
                      "-l:libstdc++.so.6", "-lm"});
      break;
  }
  ASSIGN_OR_RETURN(image.bytes,
                   Translate(std::move(command), "input.bc", exported));
  return image;
}

}  // namespace omprr
