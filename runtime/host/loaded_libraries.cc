#include "runtime/host/loaded_libraries.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstring>
#include <functional>
#include <span>

#include "base/bytes.h"
#include "base/file.h"

namespace omprr {
namespace {

using Segments = std::span<const Elf64_Phdr>;
using LibraryVisitor =
    std::function<void(const char* path, uint64_t base, Segments segments)>;

void ForEachLibrary(LibraryVisitor visit) {
  dl_iterate_phdr(
      [](dl_phdr_info* library, size_t, void* data) {
        (*static_cast<LibraryVisitor*>(data))(
            library->dlpi_name, library->dlpi_addr,
            {library->dlpi_phdr, library->dlpi_phnum});
        return 0;
      },
      &visit);
}

const link_map* LibraryAt(const void* address) {
  Dl_info info;
  void* library = nullptr;
  dladdr1(address, &info, &library, RTLD_DL_LINKMAP);
  return static_cast<const link_map*>(library);
}

bool IsCopyOf(std::string_view image, uint64_t base, Segments segments) {
  const auto header = Load<Elf64_Ehdr>(image);
  if (header.e_phnum != segments.size() ||
      !Fits(header.e_phoff, segments.size_bytes(), image.size()) ||
      std::memcmp(&image[header.e_phoff], segments.data(),
                  segments.size_bytes()) != 0) {
    return false;
  }
  // Not the code, where a debugger may have put breakpoints. The rest includes
  // the symbols and the build id.
  for (const Elf64_Phdr& segment : segments) {
    if (segment.p_type == PT_LOAD && segment.p_flags == PF_R &&
        std::memcmp(&image[segment.p_offset], PointerTo(base + segment.p_vaddr),
                    segment.p_filesz) != 0) {
      return false;
    }
  }
  return true;
}

bool IsReadOnlyAfterRelocation(uint64_t page) {
  bool found = false;
  ForEachLibrary([&](const char*, uint64_t base, Segments segments) {
    for (const Elf64_Phdr& segment : segments) {
      const uint64_t start = base + segment.p_vaddr;
      found |= segment.p_type == PT_GNU_RELRO &&
               page >= RoundDown(start, kPageSize) &&
               page < RoundDown(start + segment.p_memsz, kPageSize);
    }
  });
  return found;
}

void OverwriteSlot(uint64_t slot, void* function) {
  const uint64_t page = RoundDown(slot, kPageSize);
  if (mprotect(PointerTo(page), kPageSize, PROT_READ | PROT_WRITE) != 0) return;
  *static_cast<void**>(PointerTo(slot)) = function;
  if (IsReadOnlyAfterRelocation(page)) {
    mprotect(PointerTo(page), kPageSize, PROT_READ);
  }
}

// Calls `visit(name, symbol, relocation's type, slot)`.
template <typename Visitor>
void ForEachSymbolicRelocation(const void* address, Visitor visit) {
  const link_map* library = LibraryAt(address);
  if (library == nullptr) return;
  // glibc has already added the load base to the addresses among these.
  const auto value_of = [&](int64_t tag) -> uint64_t {
    for (const Elf64_Dyn* entry = library->l_ld; entry->d_tag != DT_NULL;
         ++entry) {
      if (entry->d_tag == tag) return entry->d_un.d_val;
    }
    return 0;
  };
  const auto* names = static_cast<const char*>(PointerTo(value_of(DT_STRTAB)));
  const auto* symbols =
      static_cast<const Elf64_Sym*>(PointerTo(value_of(DT_SYMTAB)));
  for (const auto& [table, size] :
       {std::pair(DT_JMPREL, DT_PLTRELSZ), std::pair(DT_RELA, DT_RELASZ)}) {
    for (const Elf64_Rela& relocation :
         std::span(static_cast<const Elf64_Rela*>(PointerTo(value_of(table))),
                   value_of(size) / sizeof(Elf64_Rela))) {
      const uint64_t index = ELF64_R_SYM(relocation.r_info);
      if (index == 0) continue;
      visit(std::string_view(names + symbols[index].st_name), symbols[index],
            ELF64_R_TYPE(relocation.r_info),
            library->l_addr + relocation.r_offset);
    }
  }
}

bool IsRuntime(std::string_view path) {
  constexpr std::string_view kPrefixes[] = {
      "ld-",     "linux-vdso",  "libc.so", "libc-",   "libpthread", "libomp",
      "libLLVM", "libclang_rt", "libasan", "libtsan", "libcuda.",   "libhsa"};
  return std::ranges::any_of(kPrefixes, [&](std::string_view prefix) {
    return Basename(path).starts_with(prefix);
  });
}

}  // namespace

std::vector<LoadedLibrary> ProgramLibraries() {
  std::vector<LoadedLibrary> libraries;
  ForEachLibrary([&](const char* path, uint64_t base, Segments segments) {
    if (IsRuntime(path)) return;
    LoadedLibrary& library = libraries.emplace_back(path, base, UINT64_MAX, 0);
    for (const Elf64_Phdr& segment : segments) {
      if (segment.p_type != PT_LOAD) continue;
      library.begin = std::min(library.begin, base + segment.p_vaddr);
      library.end =
          std::max(library.end, base + segment.p_vaddr + segment.p_memsz);
    }
  });
  return libraries;
}

bool IsInExecutable(const void* address) {
  const link_map* library = LibraryAt(address);
  return library == nullptr || *library->l_name == '\0';
}

std::string LibraryPath(const void* address) {
  if (!IsInExecutable(address)) return LibraryAt(address)->l_name;
  char path[PATH_MAX] = {};
  return readlink("/proc/self/exe", path, sizeof(path) - 1) < 0 ? "" : path;
}

bool InSameLibrary(const void* a, const void* b) {
  return LibraryAt(a) == LibraryAt(b);
}

std::optional<uint64_t> FindLoadedCopy(std::string_view image) {
  std::optional<uint64_t> newest;
  if (image.size() < sizeof(Elf64_Ehdr)) return newest;
  ForEachLibrary([&](const char*, uint64_t base, Segments segments) {
    if (IsCopyOf(image, base, segments)) newest = base;
  });
  return newest;
}

void RedirectImport(const void* address, std::string_view symbol,
                    void* function) {
  ForEachSymbolicRelocation(
      address,
      [&](std::string_view name, const Elf64_Sym&, uint32_t, uint64_t slot) {
        if (name == symbol) OverwriteSlot(slot, function);
      });
}

void RedirectImports(
    const void* address,
    absl::FunctionRef<void*(std::string_view name, void* current)> choose) {
  ForEachSymbolicRelocation(
      address, [&](std::string_view name, const Elf64_Sym& symbol,
                   uint32_t type, uint64_t slot) {
        // If a non-PIE program takes a function's address, the symbol has a
        // value, and other libraries may call the function through this very
        // slot.
        if (symbol.st_value != 0 ||
            (type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT))
          return;
        void* current = *static_cast<void**>(PointerTo(slot));
        void* function = choose(name, current);
        if (function != nullptr && function != current)
          OverwriteSlot(slot, function);
      });
}

}  // namespace omprr
