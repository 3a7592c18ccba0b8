#include "formats/image/elf_file.h"

#include <gelf.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/bytes.h"
#include "base/status_macros.h"

namespace omprr {
namespace {

constexpr uint64_t kMostSections = 1 << 20;
constexpr uint64_t kMostSegments = 1 << 10;
// Sections may overlap and names be shared, up to this many times the file.
constexpr uint64_t kMostSharing = 16;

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
  // Drivers take an image's length from these, and libelf lets them overrun.
  const auto stated = Load<Elf64_Ehdr>(bytes);
  if (!Fits(stated.e_shoff, uint64_t{stated.e_shnum} * stated.e_shentsize,
            bytes.size()) ||
      !Fits(stated.e_phoff, uint64_t{stated.e_phnum} * stated.e_phentsize,
            bytes.size())) {
    return Malformed("it is cut short");
  }
  // Where there are many sections, the first holds their number.
  if (stated.e_shnum == 0 && stated.e_shoff != 0 &&
      Fits(stated.e_shoff, sizeof(Elf64_Shdr), bytes.size()) &&
      Load<Elf64_Shdr>(&bytes[stated.e_shoff]).sh_size > kMostSections) {
    return Malformed(
        absl::StrCat("it has more sections than the limit of ", kMostSections));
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
  if (segment_count > kMostSegments) {
    return Malformed(
        absl::StrCat("it has more segments than the limit of ", kMostSegments));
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
    if (header.sh_type == SHT_NOBITS || header.sh_type == SHT_NULL) continue;
    if (Fits(header.sh_offset, header.sh_size, bytes.size())) {
      section.bytes = bytes.substr(header.sh_offset, header.sh_size);
    } else if (header.sh_type < SHT_LOPROC) {  // Cubins have their own .bss.
      return Malformed(absl::StrCat("section ", i, " is cut short"));
    }
  }
  RETURN_IF_ERROR(file.NameSections(names, bytes.size()));
  return file;
}

absl::Status ElfFile::NameSections(uint64_t table, uint64_t file_size) {
  uint64_t total = 0;
  const auto count = [&](uint64_t size) {
    if ((total += size) <= kMostSharing * file_size) return absl::OkStatus();
    return Malformed(
        absl::StrCat("its sections and names are past the limit of ",
                     kMostSharing, " times its size"));
  };
  for (Section& section : sections_) {
    section.name = StringAt(table, section.header.sh_name);
    RETURN_IF_ERROR(count(section.name.size() + section.bytes.size()));
    if (section.header.sh_type != SHT_SYMTAB &&
        section.header.sh_type != SHT_DYNSYM) {
      continue;
    }
    uint64_t file_name = 0;
    for (size_t at = 0; Fits(at, sizeof(Elf64_Sym), section.bytes.size());
         at += sizeof(Elf64_Sym)) {
      const Symbol symbol = {.entry = Load<Elf64_Sym>(&section.bytes[at])};
      const uint64_t name = LinkedString(section, symbol.entry.st_name).size();
      if (symbol.type() == STT_FILE) file_name = name;
      RETURN_IF_ERROR(count(name + (symbol.is_local() ? file_name : 0)));
    }
  }
  return absl::OkStatus();
}

// elf_strptr would expand a compressed table, however large.
std::string_view ElfFile::StringAt(uint64_t table, uint64_t offset) const {
  if (table >= sections_.size()) return "";
  const std::string_view strings = sections_[table].bytes;
  if (offset >= strings.size() || strings.back() != '\0') return "";
  return &strings[offset];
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
  return StringAt(section.header.sh_link, offset);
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
