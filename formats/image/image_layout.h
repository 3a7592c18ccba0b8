#ifndef OMPRR_FORMATS_IMAGE_IMAGE_LAYOUT_H_
#define OMPRR_FORMATS_IMAGE_IMAGE_LAYOUT_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace omprr {

// A function, constant or variable of a device image.
struct ImageSymbol {
  std::string name;
  uint64_t value = 0;
  uint64_t size = 0;
  bool is_function = false;
  // Its bytes in the image. Empty if they are zeros that the file leaves out.
  std::string_view bytes;
  // A string, a vtable or the like, in an image that is not in one piece.
  bool is_constant = false;
  // The program's own writable data, as opposed to the toolchain's.
  bool is_variable = false;
  // What a variable holds at load, before any zeros that end it. It points into
  // the image. Absent if the loader puts an address there.
  std::optional<std::string_view> initial;
  // In a cubin: the loader puts a function's address there.
  bool holds_function = false;
};

// What an image holds, as far as capturing and restoring its state goes.
struct ImageLayout {
  // Writable bytes next to the variables, which no kernel has reason to change.
  struct Margin {
    uint64_t value;
    uint64_t size;
    // Nothing at all lies there.
    bool is_vacant;
  };

  // By key: the name, with the source file added where two statics share one.
  // In a stripped image, unnamed data has keys such as ".bss+16".
  std::map<std::string, ImageSymbol, std::less<>> symbols;
  std::vector<std::string> kernels;
  std::vector<std::string> imports;
  // The bytes that it covers when loaded. 0 if it is not loaded in one piece.
  uint64_t span = 0;
  // Only of an image that is loaded in one piece.
  std::vector<Margin> margins;
  // In a cubin: the program's code takes the address of one of its functions.
  bool takes_function_addresses = false;
  bool has_constructors = false;
  // Its static variables have no names.
  bool is_stripped = false;
  bool uses_allocator = false;
  bool has_thread_locals = false;
  // The version of KernelArgs that its kernels expect. 0 if it does not show.
  uint32_t abi_version = 0;
  bool is_from_amdclang = false;
  // The static shared memory of each kernel that has some.
  std::map<std::string, uint64_t, std::less<>> shared_bytes;

  // From LLVM 22, malloc on an AMD GPU takes its memory from the image itself.
  // Neither this arena nor its cursor is a variable of the program's.
  static constexpr std::string_view kArena = "_ZL6Memory";
  static constexpr std::string_view kArenaCursor = "BumpAllocator";
  bool has_arena = false;

  // The parts of the span that are not that arena, each as an offset and a
  // size. Not even their ends lie in it.
  std::vector<std::pair<uint64_t, uint64_t>> PartsBesideArena() const;

  const ImageSymbol* Find(std::string_view key) const {
    const auto found = symbols.find(key);
    return found == symbols.end() ? nullptr : &found->second;
  }
};

// Of PTX it gives only the kernels. Of bitcode it gives no values or bytes, and
// the variables have the names that they take in WithVariablesExported. One of
// size 0 there cannot be exported.
absl::StatusOr<ImageLayout> ReadImageLayout(std::string_view image);

// Bitcode whose variables and constants a driver can find by name, in whatever
// machine code is made of it.
absl::StatusOr<std::string> WithVariablesExported(std::string_view bitcode);

// A cubin whose static variables and constants are global symbols, since a
// driver may find no others. Empty for any other image, and if there are none.
std::string WithStaticsExported(std::string_view image,
                                const ImageLayout& layout);

// The variable that holds an indirect function's device address, given its name
// in this build or another. Null if there is not exactly one.
const ImageSymbol* FindIndirectFunction(const ImageLayout& layout,
                                        std::string_view symbol);

std::string_view WithoutFinalZeros(std::string_view bytes);

// What a report calls the variable with this symbol.
std::string VariableName(const std::string& symbol);

}  // namespace omprr

#endif  // OMPRR_FORMATS_IMAGE_IMAGE_LAYOUT_H_
