#include "recorder/intercept/host_symbols.h"

#include <sys/mman.h>

#include "absl/cleanup/cleanup.h"
#include "base/file.h"
#include "formats/image/elf_file.h"

namespace omprr {

HostSymbols::Contents HostSymbols::Read(const LoadedLibrary& library) {
  Contents contents;
  const absl::StatusOr<Descriptor> file =
      OpenRegularFile(library.path.empty() ? "/proc/self/exe" : library.path);
  if (!file.ok()) return contents;
  // Most of a large program is debug information, which is then never read.
  const uint64_t size = FileSize(file->get());
  void* bytes = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file->get(), 0);
  if (bytes == MAP_FAILED) return contents;
  const absl::Cleanup unmap = [&] { munmap(bytes, size); };
  const absl::StatusOr<ElfFile> elf =
      ElfFile::Parse({static_cast<const char*>(bytes), size});
  if (!elf.ok()) return contents;

  for (const Elf64_Phdr& segment : elf->segments()) {
    if (segment.p_type == PT_LOAD && segment.p_flags == PF_R)
      contents.constants.Insert(library.base + segment.p_vaddr, segment.p_memsz,
                                true);
  }
  const bool is_stripped = elf->FindSectionOfType(SHT_SYMTAB) == nullptr;
  for (const ElfFile::Symbol& symbol :
       elf->Symbols(is_stripped ? SHT_DYNSYM : SHT_SYMTAB)) {
    const uint64_t address = library.base + symbol.entry.st_value;
    // Names with a dot are the compiler's, and lead to its tables and images.
    if (symbol.name.starts_with('.') || !symbol.is_defined() ||
        symbol.entry.st_size == 0 ||
        (symbol.type() != STT_FUNC && symbol.type() != STT_OBJECT) ||
        contents.symbols.Overlapping(address, symbol.entry.st_size)) {
      continue;
    }
    using enum Symbol::Kind;
    contents.symbols.Insert(address, symbol.entry.st_size,
                            {std::string(symbol.name),
                             symbol.type() == STT_FUNC        ? kFunction
                             : symbol.name.starts_with("_ZT") ? kClassData
                                                              : kVariable});
  }
  return contents;
}

const HostSymbols::Contents* HostSymbols::ContentsAt(uint64_t address) {
  if (!std::exchange(are_listed_, true)) {
    libraries_ = {};
    for (const LoadedLibrary& library : ProgramLibraries())
      libraries_.Insert(library.begin, library.end - library.begin, library);
  }
  const auto* library = libraries_.ContainingOrEndingAt(address);
  if (library == nullptr) return nullptr;
  const auto [found, is_new] =
      contents_.try_emplace({library->value.path, library->value.base});
  if (is_new) found->second = Read(library->value);
  return &found->second;
}

const RangeMap<HostSymbols::Symbol>::Entry* HostSymbols::At(uint64_t address) {
  const Contents* contents = ContentsAt(address);
  return contents == nullptr ? nullptr : contents->symbols.Containing(address);
}

bool HostSymbols::IsConstant(uint64_t address) {
  const Contents* contents = ContentsAt(address);
  return contents != nullptr &&
         contents->constants.Containing(address) != nullptr;
}

}  // namespace omprr
