// The Interceptor's handling of what happens to devices and their memory.

#include "formats/capture/history.h"
#include "recorder/intercept/device_description.h"
#include "recorder/intercept/interceptor.h"

namespace omprr {

void Interceptor::SettleCopies() {
  if (!watches_mappings_) return;
  const std::lock_guard lock(mutex_);
  for (const auto& [number, device] : devices_) device->mappings.Settle();
}

void Interceptor::BeginData(const omp::SourceIdent* location, int64_t device,
                            const omp::MapList& maps) {
  const Construct construct(
      location, runtime_.has_value() ? DeviceNumber(device) : -1, maps);
  NoteAttachments(construct.device(), maps);
  guest_.real->data_begin(location, device, maps.count, maps.bases, maps.begins,
                          maps.sizes, maps.types, maps.names, maps.mappers);
}

void Interceptor::NoteAttachments(int device, const omp::MapList& maps) {
  for (int i = 0; i < maps.count; ++i) {
    const MapEntry entry = MapEntry::At(maps, i);
    if (!entry.Attaches()) continue;
    const std::lock_guard lock(mutex_);
    if (DeviceState* state = FindDevice(device)) {
      state->memory.NoteAttachment(entry.Attachment());
    }
  }
}

void Interceptor::AddMapperEntry(const MapEntry& entry) {
  Construct* construct = Construct::Current();
  if (construct == nullptr) return;
  construct->AddMapperEntry(entry);
  const std::lock_guard lock(mutex_);
  DeviceState* state = FindDevice(construct->device());
  if (state != nullptr && entry.Attaches())
    state->memory.NoteAttachment(entry.Attachment());
}

void Interceptor::Associated(int device, uint64_t address, uint64_t size,
                             uint64_t host) {
  const std::lock_guard lock(mutex_);
  if (DeviceState* state = FindDevice(device)) {
    state->memory.Associated(address, size, host);
  }
}

void Interceptor::Disassociated(int device, uint64_t host) {
  const std::lock_guard lock(mutex_);
  if (DeviceState* state = FindDevice(device))
    state->memory.Disassociated(host);
}

void Interceptor::DeviceStarted(int device, std::string_view type) {
  const std::lock_guard lock(mutex_);
  DeviceState& state = device_storage_.emplace_back();
  state.outline = DescribeDevice(type);
  state.outline.set_index(0);
  for (const auto& [number, other] : devices_) {
    if (number >= device || other->outline.backend() != state.outline.backend())
      continue;
    state.outline.set_index(state.outline.index() + 1);
    state.earlier_of_its_architecture +=
        other->outline.architecture() == state.outline.architecture();
  }
  devices_[device] = &state;
}

void Interceptor::DeviceStopped(int device) {
  const std::lock_guard lock(mutex_);
  devices_.erase(device);
}

void Interceptor::ImageLoaded(int device, const char* image) {
  const std::lock_guard lock(mutex_);
  DeviceState* state = FindDevice(device);
  if (state == nullptr) return;
  for (auto& [descriptor, edited] : descriptors_) {
    const auto& images = edited.module()->images;
    for (size_t i = 0; i < images.size(); ++i) {
      if (images[i].registered_bytes().data() == image) {
        edited.ShowFragileEntries(
            images[i],
            !may_use_unified_memory_ && !may_use_zero_copy_.value_or(true));
        state->images.push_back(
            std::make_shared<LoadedImage>(edited.module(), i));
        for (const omp::Entry& entry : edited.module()->table.entries) {
          if (const auto initial = initial_values_.find(entry.address);
              initial != initial_values_.end())
            state->mappings.AddGlobal(entry.address, initial->second);
        }
      }
    }
  }
}

void Interceptor::OperationBegins() {
  if (operation_depth_++ == 0) gate_->Enter();
}

void Interceptor::OperationEnded() {
  if (--operation_depth_ != 0) return;
  SettleCopies();
  gate_->Leave();
}

void Interceptor::FillNewMemory(int device, Extent memory, uint32_t word) {
  std::unique_lock lock(mutex_);
  DeviceState* state = FindDevice(device);
  lock.unlock();
  if (state != nullptr) {
    Describe(*state);
    if (state->driver->Fill(memory, word)) return;
  }
  runtime_->Fill(device, memory.begin, memory.size, word)
      .IgnoreError();  // At worst hashes differ, or a read is missed.
}

void Interceptor::Allocated(int device, uint64_t address, uint64_t size,
                            uint64_t host_address) {
  // Nobody else has the memory yet.
  const bool poisons = new_memory_ == pb::Process::POISONED;
  if (new_memory_.has_value() && address != 0)
    FillNewMemory(device, {address, size}, poisons ? kPoisonWord : 0);
  AllocationTable::Details details =
      Construct::Describe(size, host_address, /*every_clause=*/poisons);
  details.uncaptured_launches = uncaptured_launches_;
  if (new_memory_ == pb::Process::CLEARED && details.map_type != nullptr) {
    WarnOnce(
        "--hashes fills new device memory with zeros, so a kernel that reads "
        "it before it is written gives no sign of that. Add --sanitize to fill "
        "it with NaNs.");
  }
  const std::lock_guard lock(mutex_);
  DeviceState* state = FindDevice(device);
  if (state == nullptr) return;
  if (watches_mappings_ && address != 0 && !details.host_ranges.empty()) {
    const Extent host = details.host_ranges[0];
    state->mappings.Mapped(address, address + size - host.size, host);
  }
  state->memory.Allocated(address, size, std::move(details));
}

void Interceptor::Freed(int device, uint64_t address) {
  const std::lock_guard lock(mutex_);
  DeviceState* state = FindDevice(device);
  if (state == nullptr) return;
  state->memory.Freed(address);
  if (watches_mappings_) state->mappings.Freed(address, uncaptured_launches_);
}

void Interceptor::Copied(int device, uint64_t to, uint64_t size,
                         uint64_t from) {
  const bool by_construct = Construct::Current() != nullptr;
  const std::lock_guard lock(mutex_);
  if (watches_mappings_) {
    for (const auto& [number, state] : devices_)
      state->mappings.Copied(to, from, size);
  }
  DeviceState* named = FindDevice(device);
  if (named == nullptr || named->memory.Copied(to, from, by_construct)) return;
  // No two devices of one process share an address.
  for (const auto& [number, state] : devices_) {
    if (state->memory.Copied(to, from, by_construct)) return;
  }
  for (const auto& [number, state] : devices_) {
    for (const auto& image : state->images) image->NoteCopy({to, size});
  }
}

void Interceptor::EventsEnded(std::string_view cause) {
  // A signal handler that calls exit may have interrupted the lock's holder.
  if (operation_depth_ > 0) return;
  const std::lock_guard lock(mutex_);
  if (silenced_by_.empty()) silenced_by_ = cause;
}

}  // namespace omprr
