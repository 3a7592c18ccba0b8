#include "formats/recordings/conversion.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "base/bytes.h"
#include "base/file.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "formats/capture/capture_writer.h"
#include "formats/capture/cuda_heap.h"
#include "formats/capture/history.h"
#include "formats/image/code_image.h"
#include "formats/image/image_layout.h"
#include "formats/image/kernel_name.h"

namespace omprr {
namespace {

constexpr char kArenaName[] = "arena";
constexpr uint64_t kLargestProgram = uint64_t{16} << 30;
constexpr uint64_t kHighestAddress = uint64_t{1} << 48;

// A recording does not say where its globals were, but every region needs an
// address. No pointer has one of these, and as doubles they are signalling
// NaNs.
constexpr uint64_t kStandInAddresses = 0x7ff4'a5a5'0000'0000;

void AddCaveat(pb::Caveat::Kind kind, std::string subject, auto& message) {
  pb::Caveat& caveat = *message.add_caveats();
  caveat.set_kind(kind);
  caveat.set_subject(std::move(subject));
}

absl::StatusOr<ImageLayout> CheckedLayout(const Recording& recording,
                                          std::string_view image) {
  absl::StatusOr<ImageLayout> layout = ReadImageLayout(image);
  if (image.starts_with("BC\xc0\xde")) {
    return recording.image.Error(
        "it is bitcode, not the code that ran; record a program built without "
        "-fopenmp-target-jit");
  }
  if (!layout.ok()) {
    return recording.image.Error(
        absl::StrCat("too short or damaged: ", layout.status().message(),
                     "; copy the recording again, or record it again"));
  }
  if (!IsGpuImage(image))
    return recording.image.Error("it is not code for an NVIDIA or an AMD GPU");
  if (std::ranges::count(layout->kernels, recording.kernel) == 0) {
    return recording.image.Error(
        absl::StrCat("it has no kernel ", recording.kernel,
                     ", so it is damaged or from another recording"));
  }
  return layout;
}

class Conversion {
 public:
  Conversion(const Recording& recording, const ImageLayout& layout,
             CaptureWriter& writer)
      : recording_(recording), layout_(layout), writer_(writer) {}

  // The recording's image is images[own].
  absl::Status Write(const std::string& module_path,
                     const std::vector<std::string_view>& images, size_t own) {
    AddCode(module_path, images, own);
    AddGeometry();
    AddParameters();
    RETURN_IF_ERROR(AddArena());
    RETURN_IF_ERROR(AddGlobals());
    AddDoubts();
    RETURN_IF_ERROR(writer_.BeginLaunch(launch_, &inputs_));
    RETURN_IF_ERROR(writer_.FinishLaunch(
        completion_, &inputs_,
        recording_.arena_after.ok() ? &outputs_ : nullptr));
    return writer_.End();
  }

 private:
  void AddCode(const std::string& module_path,
               const std::vector<std::string_view>& images, size_t own) {
    pb::Module module;
    module.set_path(module_path);
    for (const std::string_view image : images)
      *module.add_images() = writer_.AddImage(image);
    pb::LoadedImage& loaded = *inputs_.add_images();
    loaded.set_module_id(writer_.AddModule(module));
    loaded.set_image(own);

    pb::Kernel kernel;
    kernel.set_module_id(loaded.module_id());
    kernel.set_symbol(recording_.kernel);
    kernel.set_abi_version(recording_.abi_version);

    const pb::Image& image = module.images(own);
    pb::Device device;
    device.set_backend(image.backend());
    device.set_architecture(image.architecture());
    device.set_index(recording_.device_index);
    device.set_imported(true);

    launch_.set_index(0);
    launch_.set_ordinal(1);
    launch_.set_origin(pb::Launch::IMPORTED);
    launch_.set_kernel_id(writer_.AddKernel(kernel));
    launch_.set_device_id(writer_.AddDevice(device));
    launch_.set_image_hash(image.hash());
    completion_.set_index(0);
  }

  void AddGeometry() {
    pb::Geometry& geometry = *launch_.mutable_geometry();
    geometry.set_blocks(recording_.blocks);
    geometry.set_threads(recording_.threads);
    geometry.set_dynamic_shared_bytes(recording_.dynamic_shared_bytes);

    pb::Clauses& clauses = *launch_.mutable_clauses();
    // One block may be a region without teams, which must not be given more.
    clauses.set_teams(recording_.blocks == 1 && recording_.trip_count == 0
                          ? -1
                          : static_cast<int32_t>(recording_.blocks));
    clauses.set_threads(recording_.threads);
    clauses.set_threads_as_launched(true);
    clauses.set_dynamic_shared_bytes(recording_.dynamic_shared_bytes);
    if (recording_.trip_count > 0)
      clauses.set_trip_count(recording_.trip_count);
  }

  void AddParameters() {
    launch_.set_parameter_count(recording_.argument_count);
    if (!recording_.arguments.has_value()) {
      AddCaveat(pb::Caveat::MISSING_INPUT,
                "the kernel's arguments; import it with --arguments", launch_);
      return;
    }
    for (const uint64_t value : *recording_.arguments) {
      pb::Parameter& parameter = *inputs_.add_parameters();
      parameter.set_kind(pb::Parameter::LITERAL);
      parameter.set_value(value);
      if (MayLeadElsewhere(value)) {
        NoteStrayInput(absl::StrCat("parameter ", inputs_.parameters_size()));
      }
    }
  }

  bool IsInArena(uint64_t word) const {
    return word - recording_.arena_address <= recording_.arena_before.size();
  }

  bool MayLeadElsewhere(uint64_t word) const {
    const bool may_be_in_heap = layout_.uses_allocator &&
                                word >= kCudaHeapBegin &&
                                word < kUsualCudaHeapEnd;
    return (may_be_in_heap || word >= kLowestDistinctAddress) &&
           word < kHighestAddress && !IsInArena(word);
  }

  void NoteStrayInput(const std::string& holder) {
    if (!stray_input_.has_value()) stray_input_ = holder;
  }

  static absl::Status ReadChunk(const RecordingFile& file, uint64_t index,
                                std::string& chunk) {
    chunk.resize(ChunkLength(file.size(), index));
    return file.Read(index * kChunkSize, chunk);
  }

  // `after` may be null.
  absl::Status StoreRegion(const RecordingFile& before,
                           const RecordingFile* after, pb::Region region) {
    if (before.size() > Recording::kLargestArena) {
      return before.Error(absl::StrCat("larger than the limit of ",
                                       ByteSize(Recording::kLargestArena)));
    }
    uint64_t address_like_words = 0;
    pb::Contents changed;
    std::string old_bytes;
    std::string new_bytes;
    for (uint64_t i = 0; i < ChunkCount(before.size()); ++i) {
      RETURN_IF_ERROR(writer_.status());
      RETURN_IF_ERROR(ReadChunk(before, i, old_bytes));
      ChunkId id = writer_.AddChunk(old_bytes);
      AppendChunkId(id, old_bytes.size(), *region.mutable_contents());
      ForEachWord(region.address(), old_bytes, [&](size_t, uint64_t word) {
        address_like_words += IsInArena(word);
        if (MayLeadElsewhere(word)) NoteStrayInput(region.name());
      });
      if (after == nullptr) continue;
      RETURN_IF_ERROR(ReadChunk(*after, i, new_bytes));
      if (new_bytes != old_bytes) {
        id = writer_.AddChunk(new_bytes, id);
        ForEachWord(region.address(), new_bytes, [&](size_t at, uint64_t word) {
          has_stray_output_ |=
              MayLeadElsewhere(word) && word != Load<uint64_t>(&old_bytes[at]);
        });
      }
      AppendChunkId(id, new_bytes.size(), changed);
    }
    if (after != nullptr &&
        changed.chunk_ids() != region.contents().chunk_ids()) {
      pb::Outputs::Change& change = *outputs_.add_changes();
      change.set_region(inputs_.regions_size());
      *change.mutable_contents() = std::move(changed);
    }
    region.set_address_like_words(address_like_words);
    *inputs_.add_regions() = std::move(region);
    return absl::OkStatus();
  }

  absl::Status AddArena() {
    const absl::StatusOr<RecordingFile>& after = recording_.arena_after;
    if (!after.ok()) {
      AddCaveat(pb::Caveat::MISSING_OUTPUT,
                absl::StrCat("its output: ", after.status().message()),
                completion_);
    }
    if (recording_.arena_before.size() == 0) return absl::OkStatus();
    pb::Region region;
    region.set_kind(pb::Region::ALLOCATION);
    region.set_name(kArenaName);
    region.set_address(recording_.arena_address);
    region.set_is_arena(true);
    return StoreRegion(recording_.arena_before, after.ok() ? &*after : nullptr,
                       std::move(region));
  }

  absl::Status AddGlobals() {
    uint64_t address = kStandInAddresses;
    for (const auto& [name, before] : recording_.globals) {
      // The list covers the program's other images too, and constants.
      const ImageSymbol* symbol = layout_.Find(name);
      if (symbol == nullptr) continue;
      if (KernelName::Parse(name).has_value()) {
        Hide(absl::StrCat("the host address of the indirect function ",
                          KernelName::Of(name).Readable()));
      }
      if (!symbol->is_variable) continue;
      if (!stored_globals_.insert(name).second) {
        Hide(absl::StrCat(VariableName(name), ", which is recorded twice"));
        continue;
      }
      if (symbol->size != before.size()) {
        return before.Error(absl::StrCat(
            VariableName(name), " has ", Counted(before.size(), "byte"),
            " here and ", Grouped(symbol->size), " in ",
            recording_.image.name(), "; record again in an empty folder"));
      }
      pb::Region region;
      region.set_kind(pb::Region::GLOBAL);
      region.set_name(VariableName(name));
      region.set_symbol(name);
      region.set_image(0);
      region.set_address(address);
      region.set_lacks_output(true);
      RETURN_IF_ERROR(StoreRegion(before, nullptr, std::move(region)));
      address += RoundUp(before.size() + 1, kPageSize);
    }
    return absl::OkStatus();
  }

  void Hide(std::string what) {
    AddCaveat(pb::Caveat::HIDDEN_STATE, std::move(what), launch_);
  }

  void AddDoubts() {
    for (const std::string& what : recording_.hidden_state) Hide(what);
    for (const auto& [key, symbol] : layout_.symbols) {
      if (!symbol.is_variable || stored_globals_.contains(key)) continue;
      Hide(VariableName(symbol.name));
      break;
    }
    if (!stored_globals_.empty()) {
      AddCaveat(pb::Caveat::MISSING_OUTPUT,
                absl::StrCat("the values of globals, such as ",
                             VariableName(*stored_globals_.begin()),
                             ", after the launch"),
                completion_);
    }
    const bool has_vtables = std::ranges::any_of(
        layout_.symbols,
        [](const auto& symbol) { return symbol.first.starts_with("_ZTV"); });
    if ((has_vtables || !stored_globals_.empty()) &&
        (stray_input_.has_value() || has_stray_output_)) {
      Hide(absl::StrCat("the addresses of its ",
                        has_vtables ? "vtables" : "globals", ", at which ",
                        stray_input_.value_or(kArenaName), " may point"));
    }
    if (!layout_.uses_allocator) return;
    if (stray_input_.has_value())
      AddCaveat(pb::Caveat::DEVICE_HEAP, *stray_input_, launch_);
    if (has_stray_output_)
      AddCaveat(pb::Caveat::DEVICE_HEAP, kArenaName, completion_);
  }

  const Recording& recording_;
  const ImageLayout& layout_;
  CaptureWriter& writer_;
  pb::Launch launch_;
  pb::Inputs inputs_;
  pb::Outputs outputs_;
  pb::Completion completion_;
  std::set<std::string> stored_globals_;
  // The first input with a word that looks like an address outside the arena.
  std::optional<std::string> stray_input_;
  // Whether the kernel stored such a word.
  bool has_stray_output_ = false;
};

}  // namespace

absl::Status WriteAsCapture(const Recording& recording,
                            const std::string& source,
                            const std::optional<RecordingFile>& program,
                            const std::string& capture_path) {
  ASSIGN_OR_RETURN(const std::string image,
                   recording.image.ReadAll(Recording::kLargestImage));
  ASSIGN_OR_RETURN(const ImageLayout layout, CheckedLayout(recording, image));
  std::string program_bytes;
  std::vector<std::string_view> images = {image};
  if (program.has_value()) {
    ASSIGN_OR_RETURN(program_bytes, program->ReadAll(kLargestProgram));
    ASSIGN_OR_RETURN(images,
                     WithContext(program->name(), FindImages(program_bytes)));
  }
  const auto own = std::ranges::find(images, image);
  if (own == images.end()) {
    return program->Error(absl::StrCat(
        "it does not hold the code in ", recording.image.name(),
        "; give the very executable or library that was recorded"));
  }

  pb::Process process;
  process.add_command(source);
  ASSIGN_OR_RETURN(PendingFile file, PendingFile::Create(capture_path));
  CaptureWriter writer(file.TakeDescriptor(), process);
  const absl::Status status =
      Conversion(recording, layout, writer)
          .Write(program.value_or(recording.image).name(), images,
                 own - images.begin());
  RETURN_IF_ERROR(WithContext(capture_path, writer.status()));
  RETURN_IF_ERROR(status);
  return file.Commit();
}

}  // namespace omprr
