#include "recorder/intercept/edited_descriptor.h"

#include <dlfcn.h>

#include <algorithm>
#include <set>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "base/bytes.h"
#include "formats/image/elf_file.h"
#include "runtime/backends.h"

namespace omprr {
namespace {

// The names of the variables whose bytes in a cubin are still what they hold
// once it is loaded. The loader fills in addresses, and runs constructors.
absl::flat_hash_set<std::string_view> VariablesThatLoadUnchanged(
    std::string_view image) {
  const absl::StatusOr<ElfFile> elf = ElfFile::Parse(image);
  if (!elf.ok()) return {};
  // Each is a section's index, and an offset in that section.
  std::set<std::pair<uint32_t, uint64_t>> relocated;
  for (const ElfFile::Section& section : elf->sections()) {
    const uint32_t type = section.header.sh_type;
    if (type != SHT_RELA && type != SHT_REL) continue;
    const size_t stride =
        type == SHT_RELA ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel);
    for (size_t at = 0; at + stride <= section.bytes.size(); at += stride) {
      relocated.emplace(section.header.sh_info,
                        Load<Elf64_Rel>(&section.bytes[at]).r_offset);
    }
  }
  absl::flat_hash_set<std::string_view> names;
  for (const ElfFile::Symbol& symbol : elf->Symbols(SHT_SYMTAB)) {
    if (symbol.name.starts_with("__init_array_")) return {};
    const Elf64_Sym& entry = symbol.entry;
    if (relocated.lower_bound({entry.st_shndx, entry.st_value}) ==
        relocated.lower_bound(
            {entry.st_shndx, entry.st_value + entry.st_size})) {
      names.insert(symbol.name);
    }
  }
  return names;
}

// In an image that is in one piece, one address gives all. These variables are
// always zero when it is loaded. Bare kernels have only the second.
bool IsAnchor(std::string_view key) {
  return key.ends_with("_dynamic_environment") ||
         key == "__omp_rtl_device_memory_pool_tracker";
}

}  // namespace

EditedDescriptor::EditedDescriptor(omp::BinaryDescriptor& original,
                                   std::shared_ptr<ProgramModule> module,
                                   const std::optional<DeviceSelector>& devices)
    : module_(std::move(module)),
      own_entries_(original.entries_begin, original.entries_end),
      descriptor_(&original),
      edited_(original) {
  std::vector<ProgramModule::Image*> kept;
  for (ProgramModule::Image& image : module_->images) {
    const std::string& backend = image.description.backend;
    if (devices.has_value() && !backend.empty() && !devices->Allows(backend))
      continue;
    kept.push_back(&image);
    AddEntries(image);
  }
  if (host_copies_.empty() && kept.size() == module_->images.size()) return;

  for (const ProgramModule::Image* image : kept) {
    const std::string& table = tables_[image] =
        TableFor(image, /*with_fragile=*/false);
    const std::string_view bytes = image->registered_bytes();
    images_.push_back({bytes.begin(), bytes.end(), table.data(),
                       table.data() + table.size()});
  }
  const std::string& table = tables_[nullptr] =
      TableFor(nullptr, /*with_fragile=*/true);
  edited_ = {static_cast<int32_t>(images_.size()), images_.data(), table.data(),
             table.data() + table.size()};
  descriptor_ = &edited_;
}

// An image's table must line up with the host's, so what it leaves out is
// blank.
std::string EditedDescriptor::TableFor(const ProgramModule::Image* image,
                                       bool with_fragile) const {
  std::string table(own_entries_);
  for (const ProgramModule::Image& owner : module_->images) {
    for (const auto& [entry, is_fragile] : owner.added_entries) {
      const bool is_shown = (image == nullptr || image == &owner) &&
                            (with_fragile || !is_fragile);
      table += omp::EncodeEntry(own_entries_,
                                is_shown ? entry : omp::Entry{.name = ""});
    }
  }
  return table;
}

void EditedDescriptor::ShowFragileEntries(const ProgramModule::Image& image,
                                          bool shown) {
  if (!has_fragile_entries_) return;
  // In place, because libomptarget has the table's address.
  std::ranges::copy(TableFor(&image, shown), tables_.at(&image).begin());
}

void EditedDescriptor::AddEntries(ProgramModule::Image& image) {
  if (!image.layout.ok()) return;
  std::string exported;
  if (image.is_bitcode()) {
    exported = WithVariablesExported(image.bytes).value_or("");
    if (exported.empty()) return;
  } else if (IsCpu(image.description.backend)) {
    return;
  } else {
    exported = WithStaticsExported(image.bytes, *image.layout);
  }
  absl::flat_hash_set<std::string_view> listed;
  for (const omp::Entry& entry : module_->table.entries)
    listed.insert(entry.name);
  const bool is_one_piece = image.layout->span > 0;
  std::optional<absl::flat_hash_set<std::string_view>> unchanged;
  for (const auto& [key, symbol] : image.layout->symbols) {
    const bool is_wanted = is_one_piece
                               ? IsAnchor(key) && image.added_entries.empty()
                               : symbol.is_variable || symbol.is_constant;
    // The driver cannot tell two statics of one name apart.
    if (!is_wanted || symbol.size == 0 || key.find('@') != std::string::npos ||
        listed.contains(symbol.name))
      continue;
    std::string& host = host_copies_.emplace_back(symbol.bytes);
    host.resize(symbol.size);
    if (!is_one_piece && !unchanged.has_value())
      unchanged = VariablesThatLoadUnchanged(image.bytes);
    const bool is_fragile = !is_one_piece && !unchanged->contains(symbol.name);
    has_fragile_entries_ |= is_fragile;
    image.added_entries.push_back({{omp::Entry::Kind::kVariable, symbol.name,
                                    AddressOf(host.data()), symbol.size},
                                   is_fragile});
  }
  if (!image.added_entries.empty()) image.exported = std::move(exported);
}

void StartJitBackEnds(const ProgramModule& module, void* library) {
  for (const ProgramModule::Image& image : module.images) {
    const std::string_view target =
        TraitsOf(image.description.backend).llvm_target;
    if (!image.is_bitcode() || target.empty()) continue;
    // Calling these again is harmless.
    for (const char* part :
         {"TargetInfo", "Target", "TargetMC", "AsmPrinter"}) {
      const std::string name = absl::StrCat("LLVMInitialize", target, part);
      if (void* start = dlsym(library, name.c_str())) {
        reinterpret_cast<void (*)()>(start)();
      }
    }
    dlerror();  // The program must not find our failed look-ups there.
  }
}

}  // namespace omprr
