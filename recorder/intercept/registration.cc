#include "recorder/intercept/registration.h"

#include <dlfcn.h>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "base/bytes.h"

namespace omprr {

Registration::Registration(omp::BinaryDescriptor& original,
                           std::shared_ptr<ProgramModule> module,
                           const std::optional<DeviceSelector>& devices)
    : module_(std::move(module)), descriptor_(&original), edited_(original) {
  std::vector<ProgramModule::Image*> kept;
  bool has_added = false;
  for (ProgramModule::Image& image : module_->images) {
    const std::string& backend = image.description.backend;
    if (devices.has_value() && !backend.empty() && !devices->Allows(backend))
      continue;
    kept.push_back(&image);
    // Under unified memory, libomptarget overwrites each entry's device copy.
    if (!module_->table.requires_unified_memory) AddEntries(image);
    has_added |= !image.added_entries.empty();
  }
  if (!has_added && kept.size() == module_->images.size()) return;

  // An image's table must line up with the host's, so other images' entries are
  // blank there.
  const std::string_view own(original.entries_begin, original.entries_end);
  const auto table_for =
      [&](const ProgramModule::Image* only) -> const std::string& {
    std::string& table = storage_.emplace_back(own);
    for (const ProgramModule::Image* image : kept) {
      for (const omp::Entry& entry : image->added_entries) {
        table += omp::EncodeEntry(own, only == nullptr || only == image
                                           ? entry
                                           : omp::Entry{.name = ""});
      }
    }
    return table;
  };
  for (const ProgramModule::Image* image : kept) {
    const std::string& table = table_for(image);
    const std::string_view bytes = image->registered_bytes();
    images_.push_back({bytes.begin(), bytes.end(), table.data(),
                       table.data() + table.size()});
  }
  const std::string& table = table_for(nullptr);
  edited_ = {static_cast<int32_t>(images_.size()), images_.data(), table.data(),
             table.data() + table.size()};
  descriptor_ = &edited_;
}

void Registration::AddEntries(ProgramModule::Image& image) {
  if (!image.layout.ok()) return;
  std::string exported;
  if (image.is_bitcode()) {
    exported = WithVariablesExported(image.bytes).value_or("");
    if (exported.empty()) return;
  } else if (image.description.backend == "host") {
    return;
  }
  absl::flat_hash_set<std::string_view> listed;
  for (const omp::Entry& entry : module_->table.entries)
    listed.insert(entry.name);
  for (const auto& [key, symbol] : image.layout->symbols) {
    // In an image that is in one piece, one address gives all. This variable is
    // always zero, so it does no harm if libomptarget copies ours over it.
    const bool is_wanted = image.layout->span > 0
                               ? key.ends_with("_dynamic_environment") &&
                                     image.added_entries.empty()
                               : symbol.is_variable || symbol.is_constant;
    // The driver cannot tell two statics of one name apart.
    if (!is_wanted || symbol.size == 0 || key.find('@') != std::string::npos ||
        listed.contains(symbol.name))
      continue;
    const std::string& host = storage_.emplace_back(symbol.size, '\0');
    image.added_entries.push_back({omp::Entry::Kind::kVariable, symbol.name,
                                   AddressOf(host.data()), symbol.size});
  }
  if (!image.added_entries.empty())
    image.exported_bitcode = std::move(exported);
}

void StartJitBackEnds(const ProgramModule& module, void* library) {
  for (const ProgramModule::Image& image : module.images) {
    const std::string& backend = image.description.backend;
    if (!image.is_bitcode() || (backend != "cuda" && backend != "hsa"))
      continue;
    // Calling these again is harmless.
    for (const char* part :
         {"TargetInfo", "Target", "TargetMC", "AsmPrinter"}) {
      const std::string name = absl::StrCat(
          "LLVMInitialize", backend == "cuda" ? "NVPTX" : "AMDGPU", part);
      if (void* start = dlsym(library, name.c_str())) {
        reinterpret_cast<void (*)()>(start)();
      }
    }
    dlerror();  // The program must not find our failed look-ups there.
  }
}

}  // namespace omprr
