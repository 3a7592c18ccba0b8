#ifndef OMPRR_BASE_TOOLCHAIN_H_
#define OMPRR_BASE_TOOLCHAIN_H_

// Finds the compilers and libraries that are installed. Each function returns
// "" if there is none.

#include <string>
#include <string_view>
#include <vector>

namespace omprr {

std::string EnvironmentVariable(const char* name);

// `suffix` under the variable's value.
std::string UnderVariable(const char* name, std::string_view suffix);

// `suffix` in the toolchain that ./bazelw installs.
std::string InSdk(std::string_view suffix);

// The first folder that holds `file`.
std::string FirstWith(const std::vector<std::string>& folders,
                      std::string_view file);

std::string FindOnPath(std::string_view program);

// The lib folder of the LLVM that this Clang belongs to.
std::string LibrariesOf(const std::string& clang);

// $OMPRR_CLANG, or else the Clang of this version, or else the default one.
std::string FindClang(int llvm_version);

std::string FindPtxas();

}  // namespace omprr

#endif  // OMPRR_BASE_TOOLCHAIN_H_
