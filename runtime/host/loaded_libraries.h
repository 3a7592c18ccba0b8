#ifndef OMPRR_RUNTIME_HOST_LOADED_LIBRARIES_H_
#define OMPRR_RUNTIME_HOST_LOADED_LIBRARIES_H_

// What the dynamic loader knows about this process.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"

namespace omprr {

struct LoadedLibrary {
  // Empty for the executable.
  std::string path;
  uint64_t base;
  // The addresses of its segments.
  uint64_t begin;
  uint64_t end;
};

// The executable and the libraries of the program's own, without the C and
// OpenMP runtimes, the GPU drivers and omprr.
std::vector<LoadedLibrary> ProgramLibraries();

// The path of the executable or library that holds `address`.
std::string LibraryPath(const void* address);

bool IsInExecutable(const void* address);
bool InSameLibrary(const void* a, const void* b);

// The load base of the newest library that was made from `image`. The CPU
// device loads its images as libraries.
std::optional<uint64_t> FindLoadedCopy(std::string_view image);

// Makes the library that holds `address` call `function` for `symbol`.
void RedirectImport(const void* address, std::string_view symbol,
                    void* function);

// The same for each function that it imports. `choose` gets a name and what the
// library now calls for it, and returns null to leave that.
void RedirectImports(
    const void* address,
    absl::FunctionRef<void*(std::string_view name, void* current)> choose);

}  // namespace omprr

#endif  // OMPRR_RUNTIME_HOST_LOADED_LIBRARIES_H_
