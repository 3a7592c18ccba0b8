#ifndef OMPRR_RECORDER_INTERCEPT_LOADED_LIBRARIES_H_
#define OMPRR_RECORDER_INTERCEPT_LOADED_LIBRARIES_H_

// What the dynamic loader knows about this process.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace omprr {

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

}  // namespace omprr

#endif  // OMPRR_RECORDER_INTERCEPT_LOADED_LIBRARIES_H_
