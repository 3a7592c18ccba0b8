#ifndef OMPRR_FORMATS_IMAGE_KERNEL_NAME_H_
#define OMPRR_FORMATS_IMAGE_KERNEL_NAME_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace omprr {

// The parts of
// __omp_offloading_<device>_<inode>_<function>_l<line>[_<ordinal>].
struct KernelName {
  // Tells the source files of one build apart, and changes between checkouts.
  std::string file_id;
  std::string function;  // Mangled.
  uint32_t line = 0;
  // Numbers the kernels that a macro puts on one line, from 0.
  uint32_t ordinal = 0;

  static std::optional<KernelName> Parse(std::string_view symbol);

  // A symbol of another shape is taken as the function's name.
  static KernelName Of(std::string_view symbol);

  // "saxpy_l14": what the command line and JSON call the kernel.
  std::string Id() const;

  // The id, with a C++ function demangled and without its parameter list.
  std::string Readable() const;
};

// Whether the name ends as a Fortran source's does.
bool IsFortranFile(std::string_view path);

// Demangled, and without its parameter list.
std::string ReadableFunction(const std::string& symbol);

// Returns `symbol` itself if it is not a mangled C++ or Flang name, or is past
// a limit.
std::string Demangle(const std::string& symbol);

}  // namespace omprr

#endif  // OMPRR_FORMATS_IMAGE_KERNEL_NAME_H_
