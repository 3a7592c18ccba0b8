#include "formats/elf_file.h"

#include <gelf.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/bytes.h"

namespace omprr {
namespace {

absl::Status Malformed(std::string_view cause) {
  return absl::InvalidArgumentError(
      absl::StrCat("malformed ELF file: ", cause));
}

}  // namespace

void ElfFile::Close::operator()(Elf* elf) const { elf_end(elf); }

absl::StatusOr<ElfFile> ElfFile::Parse(std::string_view bytes) {
  if (!HasMagic(bytes)) return absl::InvalidArgumentError("not an ELF file");
  if (bytes.size() < sizeof(Elf64_Ehdr) || bytes[EI_CLASS] != ELFCLASS64 ||
      bytes[EI_DATA] != ELFDATA2LSB) {
    return Malformed("it has no 64-bit little-endian header");
  }
  elf_version(EV_CURRENT);
  ElfFile file;
  // libelf takes a mutable pointer, but reading never writes through it.
  file.handle_.reset(elf_memory(const_cast<char*>(bytes.data()), bytes.size()));
  Elf* elf = file.handle();
  size_t names = 0;
  size_t section_count = 0;
  size_t segment_count = 0;
  if (elf == nullptr || gelf_getehdr(elf, &file.header_) == nullptr ||
      elf_getshdrnum(elf, &section_count) != 0 ||
      elf_getshdrstrndx(elf, &names) != 0 ||
      elf_getphdrnum(elf, &segment_count) != 0) {
    return Malformed(elf_errmsg(-1));
  }
  if (section_count == 0 && file.header_.e_shoff != 0) {
    return Malformed("it is cut short");
  }
  for (size_t i = 0; i < segment_count; ++i) {
    if (gelf_getphdr(elf, i, &file.segments_.emplace_back()) == nullptr) {
      return Malformed(elf_errmsg(-1));
    }
  }
  for (size_t i = 0; i < section_count; ++i) {
    Section& section = file.sections_.emplace_back();
    Elf64_Shdr& header = section.header;
    if (gelf_getshdr(elf_getscn(elf, i), &header) == nullptr) {
      return Malformed(elf_errmsg(-1));
    }
    if (const char* name = elf_strptr(elf, names, header.sh_name)) {
      section.name = name;
    }
    if (header.sh_type == SHT_NOBITS || header.sh_type == SHT_NULL) continue;
    if (Fits(header.sh_offset, header.sh_size, bytes.size())) {
      section.bytes = bytes.substr(header.sh_offset, header.sh_size);
    } else if (header.sh_type < SHT_LOPROC) {  // Cubins have their own .bss.
      return Malformed(absl::StrCat("section ", section.name, " is cut short"));
    }
  }
  return file;
}

const ElfFile::Section* ElfFile::FindSection(std::string_view name) const {
  for (const Section& section : sections_) {
    if (section.name == name) return &section;
  }
  return nullptr;
}

const ElfFile::Section* ElfFile::FindSectionOfType(uint32_t type) const {
  for (const Section& section : sections_) {
    if (section.header.sh_type == type) return &section;
  }
  return nullptr;
}

std::string_view ElfFile::LinkedString(const Section& section,
                                       uint64_t offset) const {
  const char* text = elf_strptr(handle(), section.header.sh_link, offset);
  return text == nullptr ? "" : text;
}

std::vector<ElfFile::Symbol> ElfFile::Symbols(uint32_t table_type) const {
  std::vector<Symbol> symbols;
  const Section* table = FindSectionOfType(table_type);
  if (table == nullptr) return symbols;
  std::string_view file;
  for (size_t at = 0; at + sizeof(Elf64_Sym) <= table->bytes.size();
       at += sizeof(Elf64_Sym)) {
    Symbol symbol = {.entry = Load<Elf64_Sym>(&table->bytes[at])};
    symbol.name = LinkedString(*table, symbol.entry.st_name);
    if (symbol.type() == STT_FILE) {
      file = symbol.name;
    } else if (!symbol.name.empty()) {
      if (symbol.is_local()) symbol.file = file;
      symbols.push_back(symbol);
    }
  }
  return symbols;
}

std::vector<uint64_t> ElfFile::RelocatedAddresses() const {
  std::vector<uint64_t> addresses;
  for (const Section& section : sections_) {
    if (section.header.sh_type != SHT_RELA ||
        (section.header.sh_flags & SHF_ALLOC) == 0) {
      continue;
    }
    for (size_t at = 0; at + sizeof(Elf64_Rela) <= section.bytes.size();
         at += sizeof(Elf64_Rela)) {
      addresses.push_back(Load<Elf64_Rela>(&section.bytes[at]).r_offset);
    }
  }
  std::sort(addresses.begin(), addresses.end());
  return addresses;
}

}  // namespace omprr
