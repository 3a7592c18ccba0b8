#ifndef OMPRR_FORMATS_IMAGE_ELF_FILE_H_
#define OMPRR_FORMATS_IMAGE_ELF_FILE_H_

#include <elf.h>

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

struct Elf;

namespace omprr {

// A 64-bit little-endian ELF file in memory. The bytes must outlive it, and
// everything that it returns.
class ElfFile {
 public:
  struct Section {
    std::string_view name;
    Elf64_Shdr header;
    std::string_view bytes;  // Empty for .bss.
  };

  struct Symbol {
    std::string_view name;
    std::string_view file;  // The source file of a local symbol.
    Elf64_Sym entry;

    int type() const { return ELF64_ST_TYPE(entry.st_info); }
    bool is_local() const { return ELF64_ST_BIND(entry.st_info) == STB_LOCAL; }
    bool is_defined() const { return entry.st_shndx != SHN_UNDEF; }
  };

  static bool HasMagic(std::string_view bytes) {
    return bytes.starts_with(ELFMAG);
  }
  // What it accepts takes time and memory in proportion to its size.
  static absl::StatusOr<ElfFile> Parse(std::string_view bytes);

  const Elf64_Ehdr& header() const { return header_; }
  const std::vector<Elf64_Phdr>& segments() const { return segments_; }
  // By section index.
  const std::vector<Section>& sections() const { return sections_; }
  const Section* FindSection(std::string_view name) const;
  const Section* FindSectionOfType(uint32_t type) const;

  // From the table of this type: SHT_SYMTAB or SHT_DYNSYM.
  std::vector<Symbol> Symbols(uint32_t table_type) const;

  // A string from the table that `section` links to. Empty if out of range.
  std::string_view LinkedString(const Section& section, uint64_t offset) const;

  // The addresses that the loader writes to, in order.
  std::vector<uint64_t> RelocatedAddresses() const;

  Elf* handle() const { return handle_.get(); }

 private:
  struct Close {
    void operator()(Elf* elf) const;
  };

  ElfFile() = default;

  std::string_view StringAt(uint64_t table, uint64_t offset) const;
  // Also fails if sections or names share their bytes past the limit.
  absl::Status NameSections(uint64_t table, uint64_t file_size);

  std::unique_ptr<Elf, Close> handle_;
  Elf64_Ehdr header_ = {};
  std::vector<Elf64_Phdr> segments_;
  std::vector<Section> sections_;
};

}  // namespace omprr

#endif  // OMPRR_FORMATS_IMAGE_ELF_FILE_H_
