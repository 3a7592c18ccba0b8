#include "recorder/intercept/host_objects.h"

#include <unwind.h>

#include <algorithm>
#include <string>

#include "base/bytes.h"
#include "recorder/intercept/construct.h"
#include "runtime/host/heap_watch.h"
#include "runtime/omp/entries.h"

namespace omprr {
namespace {

using Search = MemoryAccess::Search;

OutsideObject Guess(uint64_t begin, uint64_t end) {
  return {.extent = {begin, end - begin},
          .place = pb::Region::HOST_PIECE,
          .may_vanish = true,
          .is_guess = true};
}

bool IsVtable(const HostSymbols::Symbol& symbol) {
  return symbol.name.starts_with("_ZTV") || symbol.name.starts_with("_ZTC");
}

uint64_t WordAt(uint64_t address) {
  char word[kWordSize];
  return ReadHostMemory(address, word).ok() ? Load<uint64_t>(word) : 0;
}

OutsideObject Held(const HeapObject& object) {
  heap_watch::Hold(object.address);
  return {.extent = {object.address, object.size},
          .place = object.kind == HeapObject::Kind::kFromKernel
                       ? pb::Region::DEVICE_HEAP
                       : pb::Region::HOST_OBJECT,
          .may_vanish = object.kind == HeapObject::Kind::kMapping};
}

// An allocator may reserve far more than it has made readable.
void ClipToReadable(uint64_t address, Extent& extent) {
  const HostMappings reserved = ReadReservations();
  while (const auto* gap = reserved.Overlapping(extent.begin, extent.size)) {
    const uint64_t begin =
        gap->begin < address ? std::min(gap->end(), address) : extent.begin;
    const uint64_t end = gap->begin < address ? extent.end() : gap->begin;
    if (extent == Extent{begin, end - begin}) break;
    extent = {begin, end - begin};
  }
}

// Where nobody watched malloc, glibc's own header may still give the size of an
// object that starts at the address.
std::optional<OutsideObject> ChunkAt(uint64_t address) {
  constexpr uint64_t kAlignment = 16;
  constexpr uint64_t kPreviousInUse = 1;
  constexpr uint64_t kHasOwnMapping = 2;
  constexpr uint64_t kLargestInArena = 64 << 20;
  const uint64_t header = WordAt(address - kWordSize);
  const uint64_t chunk = address - kAlignment;
  const uint64_t size = RoundDown(header, kWordSize);
  if (address % kAlignment != 0 || size % kAlignment != 0 ||
      size < 2 * kAlignment)
    return std::nullopt;
  if ((header & kHasOwnMapping) != 0) {
    if ((chunk | size) % kPageSize != 0 || WordAt(chunk) != 0 ||
        !Fits(chunk, size, INT64_MAX) || IsUnmapped(chunk + size - 1))
      return std::nullopt;
    return Guess(address, chunk + size);
  }
  if (size > kLargestInArena ||
      (WordAt(chunk + size + kWordSize) & kPreviousInUse) == 0)
    return std::nullopt;
  return Guess(address, chunk + size + kWordSize);
}

}  // namespace

HostObjects::HostObjects(HostSymbols& symbols, const ImageLayout* layout,
                         const omp::MapList& maps, const void* lowest_frame)
    : symbols_(symbols),
      layout_(layout),
      maps_(maps),
      lowest_frame_(AddressOf(lowest_frame)) {
  symbols.Refresh();
  heap_watch::BeginLaunch();
}

HostObjects::~HostObjects() { heap_watch::EndLaunch(); }

std::optional<OutsideObject> HostObjects::At(uint64_t address, Search search) {
  if (const std::optional<HeapObject> object = heap_watch::Find(address)) {
    if (search == Search::kDeviceHeap &&
        object->kind != HeapObject::Kind::kFromKernel)
      return std::nullopt;
    OutsideObject found = Held(*object);
    if (found.may_vanish) ClipToReadable(address, found.extent);
    return found;
  }
  if (search < Search::kObjects) return std::nullopt;
  if (std::optional<OutsideObject> found = StaticAt(address)) return found;
  if (const auto* variable = variables().Containing(address))
    return variable->value;
  if (search < Search::kFrames) return std::nullopt;
  if (std::optional<OutsideObject> found = FrameAt(address)) return found;
  return search < Search::kUnwatchedHeap ? std::nullopt : ChunkAt(address);
}

std::optional<OutsideObject> HostObjects::NewObjectAt(uint64_t address) {
  const std::optional<HeapObject> object = heap_watch::Find(address);
  if (!object.has_value() || !object->is_new ||
      object->kind != HeapObject::Kind::kFromKernel)
    return std::nullopt;
  return Held(*object);
}

std::optional<HostCode> HostObjects::CodeAt(uint64_t address) {
  using enum HostSymbols::Symbol::Kind;
  const auto* symbol = symbols_.At(address);
  if (symbol == nullptr || symbol->value.kind == kVariable ||
      layout_ == nullptr || layout_->Find(symbol->value.name) == nullptr)
    return std::nullopt;
  if (symbol->value.kind == kClassData)
    return HostCode{symbol->value.name, {symbol->begin, symbol->size}};
  if (address != symbol->begin) return std::nullopt;
  return HostCode{symbol->value.name, {address, 0}};
}

std::optional<OutsideObject> HostObjects::StaticAt(uint64_t address) {
  using enum HostSymbols::Symbol::Kind;
  const auto* symbol = symbols_.At(address);
  // A vtable that the image lacks still holds the offsets of virtual bases. If
  // it holds no more, an object points at its end.
  const auto* before = symbols_.At(address - 1);
  if (before != nullptr && IsVtable(before->value) &&
      (symbol == nullptr || symbol->value.kind != kVariable))
    symbol = before;
  if (symbol != nullptr) {
    if (symbol->value.kind != kVariable && !IsVtable(symbol->value))
      return std::nullopt;
    return OutsideObject{.extent = {symbol->begin, symbol->size},
                         .place = symbol->value.kind == kVariable
                                      ? pb::Region::HOST_OBJECT
                                      : pb::Region::HOST_PIECE,
                         .name = VariableName(symbol->value.name)};
  }
  if (!symbols_.IsConstant(address)) return std::nullopt;
  // A constant without a name is most likely a string literal.
  std::string text(kPageSize, '\0');
  if (!ReadHostMemory(address, text).ok()) return std::nullopt;
  return OutsideObject{
      .extent = {address, std::min(text.find('\0'), text.size() - 1) + 1},
      .place = pb::Region::HOST_PIECE,
      .may_vanish = true};
}

std::optional<OutsideObject> HostObjects::FrameAt(uint64_t address) {
  if (address < lowest_frame_) return std::nullopt;
  if (!frames_.has_value()) {
    _Unwind_Backtrace(
        [](_Unwind_Context* context, void* frames) {
          static_cast<std::vector<uint64_t>*>(frames)->push_back(
              _Unwind_GetCFA(context));
          return _URC_NO_REASON;
        },
        &frames_.emplace());
    std::erase_if(*frames_,
                  [&](uint64_t frame) { return frame < lowest_frame_; });
    // A coroutine or a signal handler may be on another stack than its callers.
    frames_->erase(std::ranges::is_sorted_until(*frames_), frames_->end());
  }
  constexpr uint64_t kLargestFrame = 1 << 30;
  const auto above = std::ranges::upper_bound(*frames_, address);
  if (above == frames_->begin() || above == frames_->end() ||
      *above - above[-1] > kLargestFrame)
    return std::nullopt;
  uint64_t begin = above[-1];
  uint64_t end = *above;
  while (const auto* variable = variables().Overlapping(begin, end - begin)) {
    if (variable->begin > address) {
      end = variable->begin;
    } else {
      begin = variable->end();
    }
  }
  return Guess(begin, end);
}

const RangeMap<OutsideObject>& HostObjects::variables() {
  if (variables_.has_value()) return *variables_;
  variables_.emplace();
  for (int i = 0; i < maps_.count; ++i) {
    const MapEntry entry = MapEntry::At(maps_, i);
    if (entry.size <= 0 || entry.begin == 0 ||
        ((entry.type &
          (omp::kMapLiteral | omp::kMapPrivate | omp::kMapAttach)) != 0 &&
         !omp::IsLambdaCapture(entry.type))) {
      continue;
    }
    const std::string_view expression = omp::MapName::Of(entry.name).expression;
    const bool is_whole =
        !expression.empty() &&
        expression.find_first_of("[.>*(%") == std::string_view::npos;
    OutsideObject object = {
        .extent = {entry.begin, static_cast<uint64_t>(entry.size)},
        .place = is_whole ? pb::Region::HOST_OBJECT : pb::Region::HOST_PIECE,
        .name = VariableOf(maps_, i)};
    while (const auto* other = variables_->Overlapping(object.extent.begin,
                                                       object.extent.size)) {
      const uint64_t begin = std::min(object.extent.begin, other->begin);
      const uint64_t end = std::max(object.extent.end(), other->end());
      if (other->size >= object.extent.size) object = other->value;
      object.extent = {begin, end - begin};
      variables_->Erase(other->begin);
    }
    variables_->Insert(object.extent.begin, object.extent.size, object);
  }
  return *variables_;
}

}  // namespace omprr
