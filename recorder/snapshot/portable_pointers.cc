#include "recorder/snapshot/portable_pointers.h"

#include <algorithm>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "formats/capture/history.h"
#include "formats/storage/chunk.h"

namespace omprr {
namespace {

constexpr uint64_t kPointer = 0x504f'494e'0000'0000;
constexpr uint64_t kLongestText = 4096;

template <typename... Parts>
uint64_t NameHash(const Parts&... parts) {
  return Hash64(absl::StrCat(parts...));
}

// The compiler names these differently for each target, or not at all.
bool IsStringLiteral(std::string_view key) {
  constexpr std::string_view kPrefixes[] = {
      ".", "$", "str.", "__func__.", "__FUNCTION__.", "__PRETTY_FUNCTION__."};
  return key == "str" || std::ranges::any_of(kPrefixes, [&](auto prefix) {
           return key.starts_with(prefix);
         });
}

// So a string is known by its characters. Absent if `bytes` start with none.
std::optional<uint64_t> TextHash(std::string_view bytes) {
  bytes = bytes.substr(0, kLongestText);
  const std::string_view text = bytes.substr(0, bytes.find('\0'));
  if (std::ranges::any_of(text, [](unsigned char c) {
        return absl::ascii_iscntrl(c) && !absl::ascii_isspace(c) && c != '\x1b';
      })) {
    return std::nullopt;
  }
  return NameHash("text ", text);
}

}  // namespace

PortablePointers::PortablePointers(const SnapshotSource& source,
                                   AddressSpace& space,
                                   const ReachableMemory& reach,
                                   const pb::Inputs& inputs)
    : source_(source), space_(space), reach_(reach), inputs_(inputs) {
  // Regions that share a name are told apart by their order. A parameter's name
  // replaces that of the map clause, but says less about which memory it is.
  absl::flat_hash_map<std::string_view, uint64_t> uses;
  for (const ReachableMemory::Region& region : reach.regions()) {
    const std::string& name = inputs.regions(names_.size()).name();
    names_.push_back(
        NameHash("variable ", name, " ", uses[name]++, " ",
                 region.allocation == nullptr ? "" : region.allocation->name));
  }
}

uint64_t PortablePointers::InRegion(uint32_t region, uint64_t address) const {
  const pb::Region& record = inputs_.regions(region);
  return names_[region] + address - record.address() - record.origin();
}

PortablePointer PortablePointers::Of(const pb::Target& target) const {
  const uint64_t offset = target.offset();
  return {offset,
          InRegion(target.region(),
                   inputs_.regions(target.region()).address() + offset)};
}

std::optional<PortablePointer> PortablePointers::Of(uint64_t word) {
  if (word < kLowestDistinctAddress || !space_.MayBeAddress(word)) {
    return std::nullopt;
  }
  if (const auto* allocation = source_.table.WithOriginAt(word)) {
    const std::optional<uint32_t> region =
        reach_.RegionAtOrEndingAt(allocation->begin);
    return PortablePointer{
        kPointer, region.has_value()
                      ? InRegion(*region, word)
                      : NameHash("allocation ", allocation->value.name)};
  }
  const std::optional<uint32_t> region = reach_.RegionAtOrEndingAt(word);
  if (!region.has_value()) return OutsideRegions(word);
  const uint64_t target = InRegion(*region, word);
  return PortablePointer{kPointer + target - names_[*region], target};
}

std::optional<PortablePointer> PortablePointers::OutsideRegions(uint64_t word) {
  if (const auto known = in_code_.find(word); known != in_code_.end()) {
    return known->second;
  }
  const auto in_code = [&](uint64_t target) {
    return in_code_[word] = {~kPointer, target};
  };
  if (const auto* allocation =
          source_.table.allocations().ContainingOrEndingAt(word)) {
    return PortablePointer{
        ~kPointer, NameHash("allocation ", allocation->value.name) + word -
                       allocation->begin - allocation->value.origin};
  }
  if (const std::optional<int> image = space_.ImageAt(word)) {
    return in_code(InImage(*source_.images[*image].state, word));
  }
  if (const auto* import =
          source_.own_image().imports.ContainingOrEndingAt(word)) {
    return in_code(InImport(*import, word));
  }
  if (space_.HostMappingAt(word) == nullptr) return std::nullopt;
  if (const std::optional<int> image = space_.ImageOfIndirectFunction(word)) {
    return in_code(
        NameHash("indirect ",
                 source_.images[*image].state->indirect_functions.at(word)));
  }
  return PortablePointer{~kPointer, 0, /*is_foreign=*/true};
}

uint64_t PortablePointers::InImage(const ImageState& image,
                                   uint64_t address) const {
  const auto* symbol = image.symbols.Containing(address);
  if (symbol == nullptr || IsStringLiteral(symbol->value)) {
    if (const auto* segment = image.constants.Containing(address)) {
      if (const auto text =
              TextHash(segment->value.substr(address - segment->begin))) {
        return *text;
      }
    }
  }
  // The vtable of a class whose only virtual part is a base has no slots.
  if (symbol == nullptr) symbol = image.symbols.ContainingOrEndingAt(address);
  if (symbol != nullptr) {
    return NameHash("symbol ", symbol->value) + address - symbol->begin;
  }
  for (const ImageState::Variable& variable : image.variables) {
    if (address - variable.address <= variable.size) {
      return NameHash("symbol ", variable.key) + address - variable.address;
    }
  }
  // In a stripped image, a false difference is better than a false match.
  return NameHash("image") + address - image.base.value_or(0);
}

uint64_t PortablePointers::InImport(const RangeMap<std::string>::Entry& import,
                                    uint64_t address) const {
  if (IsStringLiteral(import.value) && address < import.end()) {
    std::string bytes(std::min(kLongestText, import.end() - address), '\0');
    if (source_.memory.Read(address, bytes).ok()) {
      if (const auto text = TextHash(bytes)) return *text;
    }
  }
  return NameHash("symbol ", import.value) + address - import.begin;
}

}  // namespace omprr
