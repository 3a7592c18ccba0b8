#include "sim/cuda/cubin_lines.h"

#include <gelf.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <string_view>

namespace omprr::sim::cuda {
namespace {

constexpr std::string_view kSourceLines = ".debug_line";
constexpr std::string_view kPtxLines = ".nv_debug_line_sass";

struct Section {
  // Where its header and its name lie in the file.
  size_t header_offset;
  GElf_Shdr header;
};

template <typename T>
void Put(std::string& bytes, uint64_t offset, T value) {
  if (offset < bytes.size() && sizeof(value) <= bytes.size() - offset)
    std::memcpy(&bytes[offset], &value, sizeof(value));
}

// Every function starts at 0, so this gives each addresses of its own.
void Relocate(const GElf_Shdr& relocations, const GElf_Shdr& table,
              std::string& cubin) {
  const size_t size =
      relocations.sh_type == SHT_RELA ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel);
  const std::string entries = cubin.substr(
      std::min(relocations.sh_offset, cubin.size()), relocations.sh_size);
  for (size_t at = 0; at + size <= entries.size(); at += size) {
    Elf64_Rela entry = {};
    std::memcpy(&entry, &entries[at], size);
    Put<uint64_t>(cubin, table.sh_offset + entry.r_offset,
                  (ELF64_R_SYM(entry.r_info) << 32) + entry.r_addend);
  }
}

std::map<std::string, Section, std::less<>> SectionsOf(std::string& cubin) {
  std::map<std::string, Section, std::less<>> sections;
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(
      elf_memory(cubin.data(), cubin.size()), elf_end);
  GElf_Ehdr file;
  if (gelf_getehdr(elf.get(), &file) == nullptr) return sections;
  for (Elf_Scn* section = nullptr;
       (section = elf_nextscn(elf.get(), section)) != nullptr;) {
    Section found = {file.e_shoff + elf_ndxscn(section) * file.e_shentsize};
    if (gelf_getshdr(section, &found.header) == nullptr) continue;
    if (const char* name =
            elf_strptr(elf.get(), file.e_shstrndx, found.header.sh_name))
      sections[name] = found;
  }
  return sections;
}

}  // namespace

void CubinLines::Read() {
  auto sections = SectionsOf(cubin_);
  const Section source = sections[std::string(kSourceLines)];
  const Section ptx = sections[std::string(kPtxLines)];
  for (const auto& [name, section] : sections) {
    if (!name.starts_with(".rel")) continue;
    if (name.ends_with(kSourceLines))
      Relocate(section.header, source.header, cubin_);
    if (name.ends_with(kPtxLines)) Relocate(section.header, ptx.header, cubin_);
  }
  source_lines_ = LineTable::Read(cubin_);
  if (source.header_offset == 0 || ptx.header_offset == 0) return;

  // libdw reads only the section with the usual name.
  Put(cubin_, source.header_offset, ptx.header.sh_name);
  Put(cubin_, ptx.header_offset, source.header.sh_name);
  const LineTable ptx_lines = LineTable::Read(std::move(cubin_));
  for (const LineTable::Row& row : ptx_lines.rows()) {
    const auto unit =
        std::ranges::find_if(sections_, [&](const std::string& name) {
          return ptx_lines.files()[row.file].ends_with(name);
        });
    if (!row.ends_sequence)
      addresses_.try_emplace({unit - sections_.begin(), row.line}, row.address);
  }
}

checks::Place CubinLines::PlaceOf(size_t unit, uint32_t ptx_line) {
  // An instruction that ptxas merged with another has no machine code.
  constexpr uint32_t kFarthest = 16;
  if (!source_lines_.has_value()) Read();
  const auto found = addresses_.lower_bound({unit, ptx_line});
  if (found == addresses_.end() || found->first.first != unit ||
      found->first.second > ptx_line + kFarthest)
    return {};
  checks::Place place = source_lines_->PlaceAt(found->second);
  place.is_near |= found->first.second != ptx_line;
  return place;
}

}  // namespace omprr::sim::cuda
