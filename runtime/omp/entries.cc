#include "runtime/omp/entries.h"

#include <cstring>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/bytes.h"

namespace omprr::omp {
namespace {

struct OldEntry {
  uint64_t address;
  const char* name;
  uint64_t size;
  uint32_t flags;
  uint32_t data;
};

struct NewEntry {
  uint64_t zero;
  uint16_t version;
  uint16_t language;
  uint32_t flags;
  uint64_t address;
  const char* name;
  uint64_t size;
  uint64_t data;
  uint64_t auxiliary;
};

constexpr uint16_t kOpenMp = 1;
constexpr uint32_t kIndirect = 0x8;
constexpr uint32_t kRequires = 0x10;
constexpr uint32_t kIndirectVtable = 0x20;
constexpr uint64_t kRequiresUnifiedMemory = 0x8;

// An old `requires` entry also starts with zero, but has the address of its
// name where a new one has small numbers.
bool HasNewLayout(std::string_view bytes) {
  if (bytes.size() < sizeof(NewEntry)) return false;
  const auto entry = Load<NewEntry>(bytes);
  if (entry.zero != 0) return false;
  const auto old = Load<OldEntry>(bytes);
  return old.size != 0 || old.flags != kRequires;
}

template <typename Stored>
void Add(const Stored& stored, EntryTable& table) {
  if (stored.flags & kRequires) {
    table.requires_unified_memory |=
        (stored.data & kRequiresUnifiedMemory) != 0;
  } else if (stored.address != 0 && !(stored.flags & kIndirectVtable)) {
    Entry::Kind kind = Entry::Kind::kVariable;
    if (stored.size == 0) kind = Entry::Kind::kKernel;
    if (stored.flags & kIndirect) kind = Entry::Kind::kIndirectFunction;
    table.entries.push_back({kind, stored.name, stored.address, stored.size});
  }
}

}  // namespace

absl::StatusOr<EntryTable> ReadEntryTable(std::string_view bytes) {
  const bool is_new = HasNewLayout(bytes);
  const size_t stride = is_new ? sizeof(NewEntry) : sizeof(OldEntry);
  if (bytes.size() % stride != 0) {
    return absl::UnimplementedError("its offload entries have an unknown size");
  }
  EntryTable table;
  for (size_t at = 0; at < bytes.size(); at += stride) {
    if (!is_new) {
      Add(Load<OldEntry>(&bytes[at]), table);
      continue;
    }
    const auto entry = Load<NewEntry>(&bytes[at]);
    if (entry.version != 1) {
      return absl::UnimplementedError(
          absl::StrCat("its offload entries have version ", entry.version));
    }
    if (entry.language == kOpenMp) Add(entry, table);
  }
  return table;
}

std::string EncodeEntry(std::string_view table, const Entry& entry) {
  if (!HasNewLayout(table)) {
    return std::string(
        AsBytes(OldEntry{entry.address, entry.name.data(), entry.size}));
  }
  return std::string(AsBytes(NewEntry{.version = 1,
                                      .language = kOpenMp,
                                      .address = entry.address,
                                      .name = entry.name.data(),
                                      .size = entry.size}));
}

std::string_view FirstField(const char* text) {
  if (text == nullptr) return "";
  std::string_view field = absl::StripPrefix(text, ";");
  field = field.substr(0, field.find(';'));
  return field == "unknown" ? "" : field;
}

MapName MapName::Of(const char* text) {
  if (text == nullptr) return {};
  const std::string_view first = FirstField(text);
  const char* rest = std::strchr(text + (*text == ';'), ';');
  const std::string_view second = FirstField(rest);
  // A file's name has one of these, and nothing that Fortran maps does.
  constexpr std::string_view kInFiles = "./<";
  if (first.find_first_of(kInFiles) != std::string_view::npos &&
      rest != nullptr &&
      second.find_first_of(kInFiles) == std::string_view::npos) {
    // "grid%u(1:n)" is a section, but "grids(2)" is a variable.
    const size_t open = second.rfind('(');
    const bool is_section = second.ends_with(')') &&
                            open != std::string_view::npos &&
                            second.find(':', open) != std::string_view::npos;
    return {is_section ? second.substr(0, open) : second, second, first, true};
  }
  return {WithoutSections(first), first, second};
}

std::string_view WithoutSections(std::string_view expression) {
  while (expression.ends_with(']')) {
    bool is_section = false;
    size_t open = expression.size() - 1;
    for (int depth = 1; depth > 0 && open > 0;) {
      const char c = expression[--open];
      depth += (c == ']') - (c == '[');
      is_section |= depth == 1 && c == ':';
    }
    if (!is_section) break;
    expression = expression.substr(0, open);
  }
  return expression;
}

}  // namespace omprr::omp
