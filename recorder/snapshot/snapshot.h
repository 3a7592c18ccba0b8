#ifndef OMPRR_RECORDER_SNAPSHOT_SNAPSHOT_H_
#define OMPRR_RECORDER_SNAPSHOT_SNAPSHOT_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "formats/capture/capture_writer.h"
#include "recorder/intercept/registry.h"
#include "recorder/intercept/split_launch.h"
#include "recorder/snapshot/chunk_survey.h"
#include "recorder/snapshot/device_memory.h"
#include "recorder/snapshot/foreign_pointers.h"

namespace omprr {

// Finds and stores the memory that one launch can reach: its parameters, its
// image's variables, and whatever any word in those points at. The calling
// thread must have the device to itself.
class Snapshot {
 public:
  struct Source {
    const OffloadRuntime& runtime;
    int device;
    DeviceMemory& memory;
    // The kernel's own comes first.
    std::vector<std::shared_ptr<LoadedImage>> images;
    // Allocations from this serial number on were made for the launch.
    uint64_t first_serial;
    bool all_memory;
    // Find the memory, but store none of it.
    bool only_hashes;
  };
  using Caveats = google::protobuf::RepeatedPtrField<pb::Caveat>;
  using ModuleIds =
      std::function<uint32_t(const std::shared_ptr<const ProgramModule>&)>;

  explicit Snapshot(Source source);

  absl::Status TakeBefore(const SplitLaunch& launch, CaptureWriter& writer,
                          const ModuleIds& module_id, Caveats& caveats);
  absl::Status TakeAfter(CaptureWriter& writer, Caveats& caveats);

  // After TakeBefore, and in place of TakeAfter.
  absl::Status Hash(
      bool is_input,
      google::protobuf::RepeatedPtrField<pb::VariableHash>& hashes);

  pb::Inputs& inputs() { return inputs_; }
  const pb::Outputs& outputs() const { return outputs_; }

 private:
  using Imports = google::protobuf::RepeatedPtrField<pb::Import>;

  // A pointer that the runtime wrote, and where its target's memory starts.
  struct Attachment {
    uint64_t value;
    uint64_t pointee;
  };
  // What a region has beyond its record.
  struct Pending {
    uint64_t size;
    std::vector<std::pair<uint64_t, uint64_t>> host_ranges;
    bool written;
  };

  const ImageState& StateOf(int image) const;
  bool IsOnCpu() const {
    return source_.images[0]->image().description.backend == "host";
  }
  void AddParameter(const SplitLaunch::Parameter& parameter, int position);
  void AddImage(int image);
  uint32_t AddAllocation(const DeviceMemory::Allocation& allocation,
                         const std::string& holder);
  uint32_t AddRegion(uint64_t address, pb::Region::Kind kind, Pending pending);

  // Adds what `word` points at. False if that is no part of the device.
  bool Follow(uint64_t word, const std::string& holder);
  bool AddImport(uint64_t word, Imports& list);
  std::optional<pb::Target> TargetOf(uint64_t value, uint64_t pointee,
                                     const std::string& holder);
  uint64_t WithoutAddress(uint64_t word) const;
  bool IsDeviceAddress(uint64_t word) const;
  void NoteForeign(uint64_t word, const std::string& holder, bool is_certain);

  std::map<uint64_t, Attachment> AttachmentsOf(uint32_t index) const;
  absl::Status StoreRegion(uint32_t index, CaptureWriter& writer);
  absl::Status FindNewPointers(uint32_t index, uint64_t offset,
                               std::string_view chunk, const ChunkId& id,
                               CaptureWriter& writer);
  // Empty unless the region is large, and on the CPU.
  std::vector<SurveyedChunk> Survey(uint32_t index, bool with_filter);
  // `chunk` may become a copy of itself. `surveyed` may be null.
  ChunkId StoreChunk(std::string_view& chunk, const SurveyedChunk* surveyed,
                     const std::optional<ChunkId>& earlier,
                     CaptureWriter& writer);
  std::string* LastChunkIds(const pb::Region& region);
  absl::Status ForEachChunk(
      uint32_t index,
      const std::function<absl::Status(uint64_t, std::string_view)>& visit);
  void ResetForeign(ForeignPointers::List& list, Caveats& caveats);
  void AddCaveat(pb::Caveat::Kind kind, const std::string& subject);

  template <typename T>
  void AddToFilter(const RangeMap<T>& ranges) {
    for (const auto& [begin, range] : ranges) filter_.Add(begin, range.end());
  }
  void AddHostToFilter();
  bool MayBeAddress(uint64_t word) const;
  // As ForEachWord, for those that may be addresses. False if none may be.
  template <typename Visitor>
  bool ForEachAddress(uint64_t address, std::string_view bytes, Visitor visit);
  template <typename Visitor>
  void ScanChunk(uint64_t address, std::string_view chunk,
                 const std::optional<ChunkId>& id, Visitor visit);

  Source source_;
  pb::Inputs inputs_;
  pb::Outputs outputs_;
  std::vector<Pending> pending_;
  RangeMap<uint32_t> regions_;
  RangeMap<int> image_ranges_;
  absl::flat_hash_map<uint64_t, int> indirect_functions_;
  // From an index into source_.images to one into inputs_.images.
  std::map<int, int> added_images_;
  absl::flat_hash_set<uint64_t> added_imports_;
  std::map<uint64_t, uint64_t> redirections_;
  std::optional<ForeignPointers> foreign_;
  Caveats* caveats_ = nullptr;
  bool adding_unreachable_ = false;
  AddressFilter filter_;
  bool filter_has_host_ = false;
  std::optional<ChunkId> last_plain_chunk_;
  std::string buffer_;
};

template <typename Visitor>
bool Snapshot::ForEachAddress(uint64_t address, std::string_view bytes,
                              Visitor visit) {
  // For so few words, the process's mappings are read only if one needs them.
  constexpr size_t kMostBytesWithoutFilter = 2048;
  if (bytes.size() > kMostBytesWithoutFilter) AddHostToFilter();
  if (filter_has_host_) return filter_.ForEachPassing(address, bytes, visit);
  ForEachWord(address, bytes, [&](size_t at, uint64_t word) {
    if (MayBeAddress(word)) visit(at, word);
  });
  return true;
}

}  // namespace omprr

#endif  // OMPRR_RECORDER_SNAPSHOT_SNAPSHOT_H_
