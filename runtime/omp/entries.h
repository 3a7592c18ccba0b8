#ifndef OMPRR_RUNTIME_OMP_ENTRIES_H_
#define OMPRR_RUNTIME_OMP_ENTRIES_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace omprr::omp {

// Something that a module shares with its device images.
struct Entry {
  enum class Kind { kKernel, kVariable, kIndirectFunction };

  Kind kind;
  std::string_view name;
  // On the host. For a kernel it is only an identifier.
  uint64_t address;
  uint64_t size;
};

struct EntryTable {
  std::vector<Entry> entries;
  bool requires_unified_memory = false;
};

// Reads the table that a module registers, in LLVM 19's layout or the later
// one.
absl::StatusOr<EntryTable> ReadEntryTable(std::string_view bytes);

// A variable's entry, in the layout of `table`. Its name must end in a NUL.
// With no address and no size, libomptarget passes over it.
std::string EncodeEntry(std::string_view table, const Entry& entry);

// The first field of a source location or a map name, or "" if it is unknown.
std::string_view FirstField(const char* text);

// "s.p[0:n]" becomes "s.p". A subscript that is no section stays.
std::string_view WithoutSections(std::string_view expression);

// The name of a map entry. Clang writes ";EXPRESSION;FILE;LINE;COLUMN;;", and
// Flang swaps the first two. What is unknown is empty.
struct MapName {
  static MapName Of(const char* text);

  // The expression without its array sections.
  std::string_view variable;
  std::string_view expression;
  std::string_view file;
  bool is_fortran = false;
};

}  // namespace omprr::omp

#endif  // OMPRR_RUNTIME_OMP_ENTRIES_H_
