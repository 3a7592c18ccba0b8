#include "recorder/intercept/registry.h"

#include <dlfcn.h>

#include <span>

#include "absl/container/flat_hash_map.h"
#include "base/bytes.h"
#include "base/status_macros.h"
#include "formats/storage/chunk.h"
#include "recorder/intercept/loaded_libraries.h"

namespace omprr {

absl::StatusOr<std::shared_ptr<ProgramModule>> ProgramModule::Read(
    const omp::BinaryDescriptor& descriptor) {
  auto module = std::make_shared<ProgramModule>();
  module->path = LibraryPath(&descriptor);
  ASSIGN_OR_RETURN(
      module->table,
      WithContext(module->path, omp::ReadEntryTable({descriptor.entries_begin,
                                                     descriptor.entries_end})));
  for (const omp::DeviceImage& image :
       std::span(descriptor.images, descriptor.image_count)) {
    const std::string_view bytes(image.start, image.end);
    module->images.push_back(
        {bytes, DescribeImage(bytes), Hash64(bytes), ReadImageLayout(bytes)});
  }
  return module;
}

LoadedImage::LoadedImage(std::shared_ptr<const ProgramModule> module, int image)
    : module_(std::move(module)), image_(image) {
  if (this->image().description.backend == "host" &&
      !this->image().is_bitcode()) {
    base_in_process_ = FindLoadedCopy(this->image().bytes);
  }
}

const ImageState& LoadedImage::State(const OffloadRuntime& runtime,
                                     int device) {
  if (state_.has_value()) return *state_;
  ImageState& state = state_.emplace();
  const absl::StatusOr<ImageLayout>& layout = image().layout;
  if (!layout.ok()) {
    state.hidden.emplace_back("any variables, since its code cannot be read");
    return state;
  }
  state.uses_allocator = layout->uses_allocator;
  if (layout->has_thread_locals) {
    state.hidden.emplace_back("thread-local variables");
  }

  absl::flat_hash_map<std::string_view, uint64_t> host_addresses;
  state.base = base_in_process_;
  std::vector<omp::Entry> entries = image().added_entries;
  entries.insert(entries.end(), module_->table.entries.begin(),
                 module_->table.entries.end());
  for (const omp::Entry& entry : entries) {
    if (entry.kind != omp::Entry::Kind::kVariable) continue;
    host_addresses[entry.name] = entry.address;
    // One variable gives away the base of an image that is in one piece.
    const ImageSymbol* symbol = layout->Find(entry.name);
    if (!state.base.has_value() && layout->span > 0 && symbol != nullptr) {
      const uint64_t address = runtime.MappedAddress(device, entry.address);
      if (address != 0 && address != entry.address) {
        state.base = address - symbol->value;
      }
    }
  }
  if (state.base.has_value()) state.span = layout->span;

  for (const auto& [key, symbol] : layout->symbols) {
    if (!symbol.is_variable && !symbol.is_constant) continue;
    const auto entry = host_addresses.find(symbol.name);
    const uint64_t host = entry == host_addresses.end() ? 0 : entry->second;
    const uint64_t address = state.base.has_value()
                                 ? *state.base + symbol.value
                                 : runtime.MappedAddress(device, host);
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

  if (base_in_process_.has_value()) {
    void* program = dlopen(nullptr, RTLD_LAZY);
    void* own = dlopen(LibraryPath(PointerTo(*base_in_process_)).c_str(),
                       RTLD_LAZY | RTLD_NOLOAD);
    for (const std::string& name : layout->imports) {
      void* address = dlsym(program, name.c_str());
      if (address == nullptr && own != nullptr) {
        address = dlsym(own, name.c_str());
      }
      if (address != nullptr) state.imports.Insert(AddressOf(address), 0, name);
    }
    if (own != nullptr) dlclose(own);
    dlerror();  // The program must not find our failed look-ups there.
  }
  return state;
}

}  // namespace omprr
