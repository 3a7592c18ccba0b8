#include "recorder/registration.h"

#include "absl/container/flat_hash_set.h"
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
    images_.push_back({image->bytes.begin(), image->bytes.end(), table.data(),
                       table.data() + table.size()});
  }
  const std::string& table = table_for(nullptr);
  edited_ = {static_cast<int32_t>(images_.size()), images_.data(), table.data(),
             table.data() + table.size()};
  descriptor_ = &edited_;
}

void Registration::AddEntries(ProgramModule::Image& image) {
  if (!image.layout.ok() || image.description.backend == "host") return;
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
    if (!is_wanted || key.find('@') != std::string::npos ||
        listed.contains(symbol.name))
      continue;
    const std::string& host = storage_.emplace_back(symbol.size, '\0');
    image.added_entries.push_back({omp::Entry::Kind::kVariable, symbol.name,
                                   AddressOf(host.data()), symbol.size});
  }
}

}  // namespace omprr
