#ifndef OMPRR_RECORDER_INTERCEPT_LOADED_LIBRARIES_H_
#define OMPRR_RECORDER_INTERCEPT_LOADED_LIBRARIES_H_

// What the dynamic loader and the kernel know about this process.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/range_map.h"

namespace omprr {

// The path of the executable or library that holds `address`.
std::string LibraryPath(const void* address);

bool InSameLibrary(const void* a, const void* b);

// The load base of the newest library that was made from `image`. The CPU
// device loads its images as libraries.
std::optional<uint64_t> FindLoadedCopy(std::string_view image);

// Makes the library that holds `address` call `function` for `symbol`.
void RedirectImport(const void* address, std::string_view symbol,
                    void* function);

// The readable mappings of the process, and whether each is private and has no
// file behind it.
RangeMap<bool> ReadHostMappings();

// A quick test for one address. False may also mean that it cannot tell.
bool IsUnmapped(uint64_t address);

}  // namespace omprr

#endif  // OMPRR_RECORDER_INTERCEPT_LOADED_LIBRARIES_H_
