#ifndef OMPRR_RECORDER_SNAPSHOT_FAKE_DEVICE_H_
#define OMPRR_RECORDER_SNAPSHOT_FAKE_DEVICE_H_

#include <sys/mman.h>

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "base/file.h"
#include "base/status_matchers.h"
#include "recorder/snapshot/snapshot.h"

namespace omprr {

// A GPU whose memory is strings, in a process with made-up mappings.
class FakeDevice final : public MemoryAccess {
 public:
  static constexpr uint64_t kHostHeap = 0x5555'0000'0000;
  // As in a non-PIE program.
  static constexpr uint64_t kLowCode = 0x40'0000;
  static constexpr uint64_t kLowData = 0x50'0000;

  // What one launch put in the capture.
  struct Taken {
    pb::Launch launch;
    pb::Completion completion;
    pb::Inputs inputs;
    pb::Outputs outputs;
  };

  explicit FakeDevice(uint64_t base = 0x7000'0000'0000) : next_(base) {
    host.Insert(kHostHeap, 1 << 20, {.is_writable = true});
    host.Insert(kLowCode, kPageSize, {});
    host.Insert(kLowData, kPageSize, {.is_writable = true});
  }

  // Memory that is in no allocation, such as an image.
  uint64_t Reserve(uint64_t size) {
    memory_.Insert(next_, size, std::string(size, '\0'));
    return std::exchange(next_, next_ + RoundUp(size + 1, 256));
  }
  uint64_t Allocate(uint64_t size, AllocationTable::Details details = {}) {
    const uint64_t address = Reserve(size);
    table.Allocated(address, size, std::move(details));
    return address;
  }
  uint64_t AddGlobal(const std::string& name, uint64_t size) {
    return image.variables
        .emplace_back(ImageState::Variable{name, name, Reserve(size), size})
        .address;
  }

  // As a kernel does.
  void Store(uint64_t address, uint64_t word) {
    auto& block = *memory_.Containing(address);
    omprr::Store(&block.value[address - block.begin], word);
  }
  // As omp_target_memcpy does.
  void CopyIn(uint64_t address, uint64_t word) {
    Store(address, word);
    if (!table.Copied(address, kHostHeap, /*by_construct=*/false)) {
      copied_to.Add({address, kWordSize});
    }
  }
  // As a construct does, for two allocations that have host ranges.
  void Attach(uint64_t slot, uint64_t pointee, int64_t bias = 0) {
    Store(slot, pointee + bias);
    table.Copied(slot, 0, /*by_construct=*/true);
    table.NoteAttachment(
        {OnHost(slot), OnHost(pointee) + bias, OnHost(pointee)});
  }

  void Pass(const std::string& name, uint64_t value,
            LaunchParameter::Meaning meaning = {}) {
    parameters.push_back(
        {pb::Parameter::LITERAL, name, value, kWordSize, meaning});
  }

  Taken Capture(const std::function<void()>& kernel = [] {}) {
    return Launch(NewStoredSnapshot, kernel);
  }
  Taken Hash(const std::function<void()>& kernel = [] {}) {
    return Launch(NewHashedSnapshot, kernel);
  }
  std::string Stored(const pb::Contents& contents) {
    std::string bytes;
    for (uint64_t i = 0; i < ChunkCount(contents.size()); ++i) {
      bytes += writer_.ReadChunk(ChunkIdAt(contents, i)).value();
    }
    return bytes;
  }

  absl::Status Read(uint64_t address, std::span<char> bytes) const override {
    if (source.is_cpu) {
      std::memcpy(bytes.data(), PointerTo(address), bytes.size());
      return absl::OkStatus();
    }
    const auto* block = memory_.Containing(address);
    if (block == nullptr || address + bytes.size() > block->end()) {
      return absl::OutOfRangeError("no such device memory");
    }
    bytes_read += bytes.size();
    block->value.copy(bytes.data(), bytes.size(), address - block->begin);
    return absl::OkStatus();
  }
  uint64_t MappedAddress(uint64_t host_address) const override {
    for (const auto& [begin, allocation] : source.table.allocations()) {
      for (const Extent& range : allocation.value.host_ranges) {
        if (host_address - range.begin < range.size) {
          return begin + host_address - range.begin;
        }
      }
    }
    return 0;
  }
  bool GpuSurveys(Extent, bool) const override { return surveys_itself; }
  std::vector<Survey> SurveyOnGpu(std::span<const Extent> pieces,
                                  const SurveyRequest& request) const override {
    std::vector<std::string_view> bytes;
    for (const Extent& piece : pieces) {
      const auto* block = memory_.Containing(piece.begin);
      bytes.push_back(std::string_view(block->value)
                          .substr(piece.begin - block->begin, piece.size));
    }
    return SurveyOnHost(bytes, request);
  }
  std::optional<OutsideObject> DriverAllocationAt(
      uint64_t address) const override {
    const auto* found = driver.Containing(address);
    if (found == nullptr) return std::nullopt;
    return OutsideObject{{found->begin, found->size}};
  }
  std::optional<OutsideObject> HostObjectAt(uint64_t address,
                                            Search search) const override {
    for (const OutsideObject& object : host_objects) {
      if (address - object.extent.begin < object.extent.size &&
          search >= (object.is_guess ? Search::kFrames : Search::kObjects))
        return object;
    }
    return std::nullopt;
  }
  std::optional<OutsideObject> NewObjectAt(uint64_t) const override {
    return std::nullopt;
  }
  std::optional<HostCode> HostCodeAt(uint64_t) const override {
    return std::nullopt;
  }
  HostMappings ReadHostMappings() const override { return host; }
  HostMappings ReadReservations() const override { return driver; }
  bool IsUnmapped(uint64_t address) const override {
    return host.Containing(address) == nullptr &&
           driver.Containing(address) == nullptr;
  }

  bool surveys_itself = false;
  mutable uint64_t bytes_read = 0;
  ChunkCache copied_chunks;
  HostMappings host;
  // The allocations that the driver would tell of.
  HostMappings driver;
  // They lie in the real memory of this process.
  std::vector<OutsideObject> host_objects;
  AllocationTable table;
  ImageState image;
  ExtentSet copied_to;
  std::vector<LaunchParameter> parameters;
  SnapshotSource source = {.memory = *this,
                           .table = table,
                           .copied_chunks = copied_chunks,
                           .images = {{&image, &copied_to}},
                           .module_id = [](int) { return 0; },
                           .first_serial = UINT64_MAX};

 private:
  uint64_t OnHost(uint64_t address) {
    const auto& allocation = *table.allocations().Containing(address);
    return allocation.value.host_ranges[0].begin + address - allocation.begin;
  }

  Taken Launch(decltype(NewStoredSnapshot) new_snapshot,
               const std::function<void()>& kernel) {
    source.parameters = parameters;
    Taken taken;
    const std::unique_ptr<Snapshot> snapshot = new_snapshot(source);
    EXPECT_EQ(snapshot->TakeBefore(writer_, taken.launch), absl::OkStatus());
    kernel();
    EXPECT_EQ(snapshot->TakeAfter(writer_, taken.completion), absl::OkStatus());
    table.ForgetBorrowed();
    if (snapshot->inputs() != nullptr) {
      taken.inputs = *snapshot->inputs();
      taken.outputs = *snapshot->outputs();
    }
    return taken;
  }

  uint64_t next_;
  RangeMap<std::string> memory_;
  CaptureWriter writer_{Descriptor(memfd_create("capture", 0)), pb::Process()};
};

}  // namespace omprr

#endif  // OMPRR_RECORDER_SNAPSHOT_FAKE_DEVICE_H_
