#include "recorder/intercept/loaded_image.h"

#include <dlfcn.h>

#include <utility>

#include "absl/container/flat_hash_map.h"
#include "base/bytes.h"
#include "formats/image/elf_file.h"
#include "formats/image/kernel_name.h"
#include "runtime/backends.h"
#include "runtime/host/heap_watch.h"
#include "runtime/host/loaded_libraries.h"

namespace omprr {

LoadedImage::LoadedImage(std::shared_ptr<const ProgramModule> module, int image)
    : module_(std::move(module)), image_(image) {
  if (IsCpu(this->image().description.backend) && !this->image().is_bitcode()) {
    base_in_process_ = FindLoadedCopy(this->image().bytes);
    if (base_in_process_.has_value())
      heap_watch::WatchKernels(PointerTo(*base_in_process_));
  }
}

SnapshotSource::Image LoadedImage::Locate(const MemoryAccess& memory,
                                          bool for_hashing) {
  if (state_.has_value()) return {&*state_, &copied_to_};
  ImageState& state = state_.emplace();
  state.index = image_;
  for (const omp::Entry& entry : module_->table.entries) {
    if (entry.kind != omp::Entry::Kind::kIndirectFunction) continue;
    state.indirect_functions[entry.address] =
        KernelName::Of(entry.name).function;
  }
  const absl::StatusOr<ImageLayout>& layout = image().layout;
  if (!layout.ok()) {
    state.hidden.emplace_back("any variables, since its code cannot be read");
    return {&state, &copied_to_};
  }
  state.uses_allocator = layout->uses_allocator;
  const BackendTraits* backend = FindBackend(image().description.backend);
  state.uses_cuda_heap = state.uses_allocator && backend != nullptr &&
                         backend->toolchain == BackendTraits::Toolchain::kCuda;
  if (layout->has_thread_locals) {
    state.hidden.emplace_back("thread-local variables");
  }
  LocateVariables(memory, state);
  if (base_in_process_.has_value()) LocateImports(state);
  if (for_hashing && state.base.has_value()) LocateCode(state);
  return {&state, &copied_to_};
}

void LoadedImage::LocateVariables(const MemoryAccess& memory,
                                  ImageState& state) const {
  const ImageLayout& layout = *image().layout;
  absl::flat_hash_map<std::string_view, uint64_t> host_addresses;
  state.base = base_in_process_;
  const auto add_entry = [&](const omp::Entry& entry) {
    if (entry.kind != omp::Entry::Kind::kVariable) return;
    host_addresses[entry.name] = entry.address;
    // One variable gives away the base of an image that is in one piece.
    const ImageSymbol* symbol = layout.Find(entry.name);
    if (!state.base.has_value() && layout.span > 0 && symbol != nullptr) {
      const uint64_t address = memory.MappedAddress(entry.address);
      if (address != 0 && address != entry.address) {
        state.base = address - symbol->value;
      }
    }
  };
  for (const auto& added : image().added_entries) add_entry(added.entry);
  for (const omp::Entry& entry : module_->table.entries) add_entry(entry);
  if (state.base.has_value()) {
    for (const auto& [offset, size] : layout.PartsBesideArena())
      state.parts.push_back({*state.base + offset, size});
    if (layout.has_arena)
      state.arena = {*state.base + layout.Find(ImageLayout::kArena)->value,
                     layout.Find(ImageLayout::kArena)->size};
    if (const ImageSymbol* cursor = layout.Find("__omp_rtl_device_memory_pool"))
      state.heap_cursor = *state.base + cursor->value;
  }

  for (const auto& [key, symbol] : layout.symbols) {
    if (!symbol.is_variable && !symbol.is_constant) continue;
    const auto entry = host_addresses.find(symbol.name);
    const uint64_t host = entry == host_addresses.end() ? 0 : entry->second;
    const uint64_t address = state.base.has_value()
                                 ? *state.base + symbol.value
                                 : memory.MappedAddress(host);
    std::string name = VariableName(image().is_bitcode() ? key : symbol.name);
    const bool is_located = address != 0 && address != host;
    if (symbol.is_constant) {
      if (is_located) state.imports.Insert(address, symbol.size, key);
    } else if (!is_located) {
      state.hidden.push_back(std::move(name));
    } else {
      state.variables.push_back(
          {key, std::move(name), address, symbol.size, host});
    }
  }
}

void LoadedImage::LocateImports(ImageState& state) const {
  void* program = dlopen(nullptr, RTLD_LAZY);
  void* own = dlopen(LibraryPath(PointerTo(*state.base)).c_str(),
                     RTLD_LAZY | RTLD_NOLOAD);
  for (const std::string& name : image().layout->imports) {
    void* address = dlsym(program, name.c_str());
    if (address == nullptr && own != nullptr) {
      address = dlsym(own, name.c_str());
    }
    if (address != nullptr) state.imports.Insert(AddressOf(address), 0, name);
  }
  if (own != nullptr) dlclose(own);
  dlerror();  // The program must not find our failed look-ups there.
}

void LoadedImage::LocateCode(ImageState& state) const {
  for (const auto& [key, symbol] : image().layout->symbols) {
    state.symbols.Insert(*state.base + symbol.value, symbol.size, key);
  }
  const std::string_view bytes = image().bytes;
  const absl::StatusOr<ElfFile> elf = ElfFile::Parse(bytes);
  if (!elf.ok()) return;
  for (const Elf64_Phdr& segment : elf->segments()) {
    if (segment.p_type == PT_LOAD && segment.p_flags == PF_R &&
        Fits(segment.p_offset, segment.p_filesz, bytes.size())) {
      state.constants.Insert(*state.base + segment.p_vaddr, segment.p_filesz,
                             bytes.substr(segment.p_offset, segment.p_filesz));
    }
  }
}

}  // namespace omprr
