#include "sim/hsa/code_object.h"

#include <gelf.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "sim/hsa/errors.h"

namespace omprr::sim::hsa {
namespace {

using Bytes = std::span<const std::byte>;

constexpr int kOsAbiHsa = 64;
constexpr uint32_t kMachineGfx90a = 0x3f;
constexpr uint32_t kMachineGfx942 = 0x4c;
constexpr uint32_t kMetadataNote = 32;

enum RelocationType : uint32_t {
  kNone = 0,
  kAbsolute32Low = 1,
  kAbsolute32High = 2,
  kAbsolute64 = 3,
  kAbsolute32 = 6,
  kRelative64 = 13,
};

absl::Status Invalid(std::string_view problem) {
  return Error(HSA_STATUS_ERROR_INVALID_CODE_OBJECT,
               absl::StrCat("not a valid code object: ", problem));
}

bool Fits(uint64_t offset, uint64_t size, uint64_t total) {
  return offset <= total && size <= total - offset;
}

absl::Status ReadHeader(Elf* elf, CodeObject& object) {
  GElf_Ehdr header;
  if (gelf_getehdr(elf, &header) == nullptr) return Invalid("it is not ELF");
  if (header.e_machine != EM_AMDGPU || header.e_ident[EI_OSABI] != kOsAbiHsa ||
      header.e_type != ET_DYN) {
    return Invalid("it is not a linked AMDGPU image for HSA");
  }
  object.version = header.e_ident[EI_ABIVERSION] + 2;
  if ((header.e_flags & 0xff) == kMachineGfx90a) object.processor = "gfx90a";
  if ((header.e_flags & 0xff) == kMachineGfx942) object.processor = "gfx942";
  object.xnack = static_cast<CodeObject::Feature>(header.e_flags >> 8 & 3);
  object.sramecc = static_cast<CodeObject::Feature>(header.e_flags >> 10 & 3);
  return absl::OkStatus();
}

absl::Status ReadSegments(Elf* elf, Bytes file, CodeObject& object) {
  GElf_Phdr header;
  for (int i = 0; gelf_getphdr(elf, i, &header) != nullptr; ++i) {
    if (header.p_type != PT_LOAD) continue;
    if (!Fits(header.p_offset, header.p_filesz, file.size()) ||
        header.p_filesz > header.p_memsz ||
        !Fits(header.p_vaddr, header.p_memsz, UINT64_MAX)) {
      return Invalid("a segment is out of bounds");
    }
    object.segments.push_back({header.p_vaddr,
                               file.subspan(header.p_offset, header.p_filesz),
                               (header.p_flags & PF_X) != 0});
    object.memory_size =
        std::max(object.memory_size, header.p_vaddr + header.p_memsz);
  }
  return object.memory_size > 0 ? absl::OkStatus()
                                : Invalid("it loads nothing");
}

std::string NameOf(Elf* elf, const GElf_Shdr& table, const GElf_Sym& symbol) {
  const char* name = elf_strptr(elf, table.sh_link, symbol.st_name);
  return name == nullptr ? "" : name;
}

// The dynamic table gives the exported symbols, and the full one the rest.
absl::Status ReadSymbols(Elf* elf, const GElf_Shdr& table, Elf_Data* data,
                         CodeObject& object) {
  const bool exported = table.sh_type == SHT_DYNSYM;
  GElf_Sym symbol;
  for (int i = 0; gelf_getsym(data, i, &symbol) != nullptr; ++i) {
    const int type = GELF_ST_TYPE(symbol.st_info);
    if ((type != STT_OBJECT && type != STT_FUNC) ||
        symbol.st_shndx == SHN_UNDEF || symbol.st_shndx >= SHN_LORESERVE ||
        exported == (GELF_ST_BIND(symbol.st_info) == STB_LOCAL)) {
      continue;
    }
    if (!Fits(symbol.st_value, symbol.st_size, object.memory_size)) {
      return Invalid("a symbol is out of bounds");
    }
    object.symbols.push_back({NameOf(elf, table, symbol), symbol.st_value,
                              symbol.st_size, type == STT_FUNC, exported});
  }
  return absl::OkStatus();
}

absl::StatusOr<uint64_t> SymbolOffset(Elf* elf, size_t table_index, int index) {
  Elf_Scn* section = elf_getscn(elf, table_index);
  GElf_Shdr table;
  GElf_Sym symbol;
  if (gelf_getshdr(section, &table) == nullptr ||
      gelf_getsym(elf_getdata(section, nullptr), index, &symbol) == nullptr) {
    return Invalid("a relocation has no symbol");
  }
  if (symbol.st_shndx != SHN_UNDEF) return symbol.st_value;
  return Error(HSA_STATUS_ERROR_VARIABLE_UNDEFINED,
               absl::StrCat(NameOf(elf, table, symbol), " is undefined"));
}

absl::Status ReadRelocations(Elf* elf, const GElf_Shdr& table, Elf_Data* data,
                             CodeObject& object) {
  GElf_Rela entry;
  for (int i = 0; gelf_getrela(data, i, &entry) != nullptr; ++i) {
    const uint32_t type = GELF_R_TYPE(entry.r_info);
    if (type == kNone) continue;
    CodeObject::Relocation relocation{entry.r_offset,
                                      static_cast<uint64_t>(entry.r_addend)};
    if (type == kAbsolute32 || type == kAbsolute32Low ||
        type == kAbsolute32High) {
      relocation.size = 4;
      relocation.shift = type == kAbsolute32High ? 32 : 0;
    } else if (type != kAbsolute64 && type != kRelative64) {
      return Invalid(absl::StrCat("relocation type ", type, " is unknown"));
    }
    if (type != kRelative64) {
      ASSIGN_OR_RETURN(
          const uint64_t symbol,
          SymbolOffset(elf, table.sh_link, GELF_R_SYM(entry.r_info)));
      relocation.target += symbol;
    }
    if (!Fits(relocation.offset, relocation.size, object.memory_size)) {
      return Invalid("a relocation is out of bounds");
    }
    object.relocations.push_back(relocation);
  }
  return absl::OkStatus();
}

absl::Status ReadNotes(Elf_Data* data, CodeObject& object) {
  GElf_Nhdr note;
  size_t name = 0;
  size_t contents = 0;
  for (size_t at = 0;
       (at = gelf_getnote(data, at, &note, &name, &contents)) > 0;) {
    if (note.n_type != kMetadataNote) continue;
    absl::StatusOr<KernelMetadataMap> kernels = ParseKernelMetadata(
        {static_cast<const std::byte*>(data->d_buf) + contents, note.n_descsz});
    if (!kernels.ok()) return Invalid(kernels.status().message());
    object.kernels.merge(*kernels);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<CodeObject> CodeObject::Parse(Bytes file) {
  // libelf may write to the memory that it is given.
  std::string copy(reinterpret_cast<const char*>(file.data()), file.size());
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, int (*)(Elf*)> owner(
      elf_memory(copy.data(), copy.size()), elf_end);
  Elf* elf = owner.get();

  CodeObject object;
  RETURN_IF_ERROR(ReadHeader(elf, object));
  RETURN_IF_ERROR(ReadSegments(elf, file, object));
  if (elf_nextscn(elf, nullptr) == nullptr)
    return Invalid("it has no sections");
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section));) {
    GElf_Shdr header;
    Elf_Data* data = elf_getdata(section, nullptr);
    if (gelf_getshdr(section, &header) == nullptr || data == nullptr) {
      return Invalid("a section is damaged");
    }
    if (header.sh_type == SHT_DYNSYM || header.sh_type == SHT_SYMTAB) {
      RETURN_IF_ERROR(ReadSymbols(elf, header, data, object));
    } else if (header.sh_type == SHT_RELA && (header.sh_flags & SHF_ALLOC)) {
      RETURN_IF_ERROR(ReadRelocations(elf, header, data, object));
    } else if (header.sh_type == SHT_NOTE) {
      RETURN_IF_ERROR(ReadNotes(data, object));
    }
  }
  return object;
}

void CodeObject::Place(uint64_t address, std::byte* memory) const {
  std::memset(memory, 0, memory_size);
  for (const Segment& segment : segments) {
    std::ranges::copy(segment.bytes, memory + segment.offset);
  }
  for (const Relocation& relocation : relocations) {
    const uint64_t value = (address + relocation.target) >> relocation.shift;
    std::memcpy(memory + relocation.offset, &value, relocation.size);
  }
}

}  // namespace omprr::sim::hsa
