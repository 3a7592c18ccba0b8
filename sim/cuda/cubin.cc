#include "sim/cuda/cubin.h"

#include <gelf.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <string_view>

#include "sim/cuda/errors.h"

namespace omprr::sim::cuda {
namespace {

constexpr int kKernelFlag = 0x10;  // In st_other.
constexpr int kCuda13Abi = 8;
// Since CUDA 13, variables have a symbol type of their own.
constexpr int kCudaObject = STT_LOPROC;

// One record of the .nv.info section.
struct InfoHeader {
  static constexpr uint8_t kHasPayload = 4;
  static constexpr uint8_t kRegisterCount = 0x2f;

  uint8_t format;
  uint8_t attribute;
  uint16_t size;
};

std::string_view ContentsOf(Elf_Scn* section) {
  const Elf_Data* data = elf_rawdata(section, nullptr);
  if (data == nullptr || data->d_buf == nullptr) return {};
  return {static_cast<const char*>(data->d_buf), data->d_size};
}

// Maps the index of a function's symbol to the registers it uses.
std::map<uint32_t, int> ReadRegisterCounts(std::string_view info) {
  std::map<uint32_t, int> counts;
  for (InfoHeader header; info.size() >= sizeof(header);) {
    std::memcpy(&header, info.data(), sizeof(header));
    info.remove_prefix(sizeof(header));
    if (header.format != InfoHeader::kHasPayload) continue;
    const std::string_view payload = info.substr(0, header.size);
    info.remove_prefix(payload.size());
    uint32_t symbol_and_count[2];
    if (header.attribute == InfoHeader::kRegisterCount &&
        payload.size() == sizeof(symbol_and_count)) {
      std::memcpy(symbol_and_count, payload.data(), payload.size());
      counts[symbol_and_count[0]] = symbol_and_count[1];
    }
  }
  return counts;
}

void ReadSymbols(Elf* elf, Elf_Scn* table, std::map<uint32_t, int> registers,
                 Cubin& cubin) {
  GElf_Shdr description = {};
  gelf_getshdr(table, &description);
  const size_t names = description.sh_link;
  Elf_Data* data = elf_getdata(table, nullptr);
  GElf_Sym symbol;
  for (int i = 0; gelf_getsym(data, i, &symbol) != nullptr; ++i) {
    const char* name = elf_strptr(elf, names, symbol.st_name);
    if (name == nullptr || symbol.st_shndx == SHN_UNDEF) continue;
    const int type = GELF_ST_TYPE(symbol.st_info);
    if (type == STT_OBJECT || type == kCudaObject) {
      if (GELF_ST_BIND(symbol.st_info) != STB_LOCAL) {
        cubin.sizes_by_variable.erase(name);
        cubin.global_variables.emplace(name);
      }
      cubin.sizes_by_variable.emplace(name, symbol.st_size);
    } else if (type == STT_FUNC && (symbol.st_other & kKernelFlag) != 0) {
      cubin.registers_by_kernel[name] = registers[i];
    }
  }
}

}  // namespace

absl::StatusOr<Cubin> Cubin::Read(const void* image) {
  Elf64_Ehdr header;
  std::memcpy(&header, image, sizeof(header));
  if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != EM_CUDA) {
    return Error(CUDA_ERROR_INVALID_IMAGE, "the ELF image is not a cubin");
  }
  // NVIDIA's tools put the header tables last.
  const size_t size =
      std::max(header.e_shoff + size_t{header.e_shnum} * header.e_shentsize,
               header.e_phoff + size_t{header.e_phnum} * header.e_phentsize);
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(
      elf_memory(static_cast<char*>(const_cast<void*>(image)), size), elf_end);

  Cubin cubin = {.size = size};
  const int shift = header.e_ident[EI_ABIVERSION] >= kCuda13Abi ? 8 : 0;
  cubin.architecture = header.e_flags >> shift & 0xff;
  Elf_Scn* symbol_table = nullptr;
  std::string_view info;
  for (Elf_Scn* section = nullptr;
       (section = elf_nextscn(elf.get(), section)) != nullptr;) {
    // A copy, since the table need not be aligned.
    GElf_Shdr copy;
    const GElf_Shdr* description = gelf_getshdr(section, &copy);
    const char* name =
        description == nullptr
            ? nullptr
            : elf_strptr(elf.get(), header.e_shstrndx, description->sh_name);
    if (name == nullptr) continue;
    if (description->sh_type == SHT_SYMTAB) {
      symbol_table = section;
    } else if (std::string_view(name) == ".nv.info") {
      info = ContentsOf(section);
    } else if (std::string_view(name).starts_with(".nv_debug_ptx_txt")) {
      cubin.ptx_sections.emplace_back(name);
      std::ranges::replace(cubin.ptx.emplace_back(ContentsOf(section)), '\0',
                           '\n');
    }
  }
  if (symbol_table == nullptr) {
    return Error(CUDA_ERROR_INVALID_IMAGE, "the cubin has no symbol table");
  }
  ReadSymbols(elf.get(), symbol_table, ReadRegisterCounts(info), cubin);
  return cubin;
}

}  // namespace omprr::sim::cuda
