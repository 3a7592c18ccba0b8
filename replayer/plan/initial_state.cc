#include "replayer/plan/initial_state.h"

#include "absl/strings/str_cat.h"
#include "base/bytes.h"
#include "formats/capture/history.h"
#include "formats/storage/chunk.h"

namespace omprr {
namespace {

// Each build numbers its string literals anew, or gives them no names.
uint64_t StringTarget(std::string_view bytes) {
  return Hash64(bytes.substr(0, bytes.find('\0')));
}

}  // namespace

PointerTargets::PointerTargets(const ModuleCode::Image& image,
                               std::optional<uint64_t> base)
    : image_(image), elf_(ElfFile::Parse(image.bytes)), base_(base) {
  if (!base.has_value()) return;
  for (const auto& [key, symbol] : image.layout.symbols)
    Add(key, *base + symbol.value, symbol.size);
}

void PointerTargets::Add(const std::string& key, uint64_t address,
                         uint64_t size) {
  symbols_.Insert(address, size, key);
}

std::string_view PointerTargets::BytesAt(uint64_t value) const {
  if (!elf_.ok()) return {};
  for (const ElfFile::Section& section : elf_->sections()) {
    const uint64_t offset = value - section.header.sh_addr;
    if ((section.header.sh_flags & (SHF_ALLOC | SHF_WRITE)) == SHF_ALLOC &&
        offset < section.bytes.size()) {
      return section.bytes.substr(offset);
    }
  }
  return {};
}

std::optional<uint64_t> PointerTargets::TargetOf(uint64_t word) const {
  if (word < kLowestDistinctAddress) return std::nullopt;
  const bool is_inside =
      base_.has_value() && word - *base_ < image_.layout.span;
  const std::string_view constant = is_inside ? BytesAt(word - *base_) : "";
  // A string may begin where a named constant ends.
  const auto* named = constant.empty() ? symbols_.ContainingOrEndingAt(word)
                                       : symbols_.Containing(word);
  if (named == nullptr) {
    return is_inside ? std::optional(StringTarget(constant)) : std::nullopt;
  }
  const uint64_t offset = word - named->begin;
  const ImageSymbol* symbol = image_.layout.Find(named->value);
  if (symbol != nullptr && named->value.starts_with(".str") &&
      offset <= symbol->bytes.size()) {
    return StringTarget(symbol->bytes.substr(offset));
  }
  return Hash64(absl::StrCat(named->value, "+", offset));
}

PortableValue PointerTargets::Portable(std::string bytes) const {
  PortableValue value;
  bytes.resize(RoundUp(bytes.size(), kWordSize));
  ForEachWord(0, bytes, [&](size_t at, uint64_t word) {
    if (const std::optional<uint64_t> target = TargetOf(word)) {
      Store(&bytes[at], *target);
      value.pointers.insert(at);
    }
  });
  bytes.resize(WithoutFinalZeros(bytes).size());
  value.bytes = std::move(bytes);
  return value;
}

InitialValues ValuesAsLoaded(const ModuleCode::Image& image,
                             const pb::InitialState& state) {
  PointerTargets targets(
      image, state.has_base() ? std::optional(state.base()) : std::nullopt);
  for (const pb::Import& symbol : state.symbols())
    targets.Add(symbol.symbol(), symbol.address(), symbol.size());
  InitialValues values;
  for (const pb::InitialState::Variable& variable : state.variables())
    values[variable.key()] = targets.Portable(variable.bytes());
  return values;
}

InitialValues ValuesAsStored(const ModuleCode::Image& image) {
  InitialValues values;
  if (image.layout.has_constructors) return values;
  for (const auto& [key, symbol] : image.layout.symbols) {
    if (symbol.is_variable && symbol.initial.has_value())
      values[key].bytes = *symbol.initial;
  }
  return values;
}

}  // namespace omprr
