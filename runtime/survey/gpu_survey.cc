#include "runtime/survey/gpu_survey.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "base/bytes.h"
#include "base/file.h"
#include "base/status_macros.h"
#include "runtime/backends.h"
#include "runtime/plugin_loader.h"

namespace omprr {
namespace {

static_assert(survey::kChunkBytes == kChunkSize);

// Below this, a copy costs about what a launch does.
constexpr uint64_t kSmallestByDefault = 1 << 20;
constexpr uint64_t kSmallest = 4 << 10;

// Enough warps to fill the largest card.
constexpr uint64_t kChunksInBatch = 16 << 10;
constexpr uint64_t kPiecesInBatch = 1 << 10;
constexpr uint64_t kPiecesOffset = sizeof(survey::Filter);
constexpr uint64_t kFactsOffset =
    kPiecesOffset + kPiecesInBatch * sizeof(survey::Piece);
constexpr uint64_t kNumbersOffset =
    kFactsOffset + kChunksInBatch * sizeof(survey::ChunkFacts);
constexpr uint64_t kScratchSize =
    kNumbersOffset + kChunksInBatch * 2 * sizeof(survey::Numbers);

// The driver compiles PTX for whichever NVIDIA card it has.
std::string KernelFile(const pb::Device& device) {
  if (TraitsOf(device.backend()).toolchain == BackendTraits::Toolchain::kCuda)
    return "nvidia.ptx";
  return device.architecture().substr(0, device.architecture().find(':')) +
         ".co";
}

template <typename T>
absl::StatusOr<std::vector<T>> ReadArray(Device& device, uint64_t address,
                                         uint64_t count) {
  std::vector<T> array(count);
  RETURN_IF_ERROR(device.Read(
      address, {reinterpret_cast<char*>(array.data()), count * sizeof(T)}));
  return array;
}

// A last chunk that is too short for the kernels is left to the host.
uint64_t SizeWithoutTail(MemoryRange range) {
  const uint64_t rest = range.size % kChunkSize;
  return rest < survey::kShortestChunk ? range.size - rest : range.size;
}

VectorLoops::Summary Widened(const survey::Numbers& numbers) {
  return {numbers.nans,     numbers.infinities,        numbers.least,
          numbers.greatest, numbers.sum_of_magnitudes, numbers.scrambled_sum};
}

constexpr uint64_t kSamplePointer = 0x7f12'3456'7890;

// A whole chunk of ordinary numbers, and an uneven one with every other kind.
std::string SampleMemory() {
  constexpr uint64_t kOddWords[] = {
      kSamplePointer, 0x7ff0'0000'7f80'0000, 0xfff8'0000'0000'0001,
      0x8000'0000'0000'0000, 0x8000'0001'8000'0001};
  std::string bytes;
  while (bytes.size() < kChunkSize + 1285) {
    const uint64_t noise = Hash64(AsBytes(bytes.size()));
    bytes += AsBytes((noise & 0x80ff'ffff'ffff'ffff) | 0x3f00'0000'0000'0000);
  }
  AsBytes(kOddWords).copy(&bytes[kChunkSize + 64], sizeof(kOddWords));
  bytes.resize(kChunkSize + 1285);
  return bytes;
}

}  // namespace

// The work of one launch.
struct GpuSurveyor::Batch {
  std::vector<survey::Piece> pieces;
  // Where each piece's answers go.
  std::vector<Survey*> surveys;
  uint32_t chunks = 0;
};

GpuSurveyor::GpuSurveyor(Options options)
    : options_(std::move(options)),
      is_off_(options_.hashing == DeviceHashing::kOff ||
              (options_.hashing == DeviceHashing::kAuto &&
               options_.device.simulated()) ||
              !IsVendorGpu(PathTo(options_.device).backend)) {}

bool GpuSurveyor::Takes(MemoryRange range) const {
  return !is_off_ && range.address % kWordSize == 0 &&
         range.size >= (options_.hashing == DeviceHashing::kOn
                            ? kSmallest
                            : kSmallestByDefault);
}

bool GpuSurveyor::Begin(MemoryRange range) {
  return Takes(range) && (is_running() || Succeeded(Start()));
}

bool GpuSurveyor::Succeeded(const absl::Status& status) {
  if (status.ok()) return true;
  is_off_ = true;
  scratch_ = nullptr;
  options_.warn(
      absl::StrCat(DeviceLabel(options_.device),
                   " cannot hash its own memory: ", status.message(),
                   ". Its memory is copied to the host instead, which is "
                   "slower and gives the same results. "
                   "Set OMPRR_DEVICE_HASHING=off to skip the attempt."));
  return false;
}

absl::Status GpuSurveyor::Start() {
  ASSIGN_OR_RETURN(const std::string image,
                   ReadFile(absl::StrCat(options_.directory, "/survey/",
                                         KernelFile(options_.device))));
  ASSIGN_OR_RETURN(device_, options_.open());
  ASSIGN_OR_RETURN(module_, device_->Load(image));
  ASSIGN_OR_RETURN(scratch_, device_->Allocate(kScratchSize, kWordSize));
  return CheckAgainstHost();
}

absl::Status GpuSurveyor::CheckAgainstHost() {
  std::string bytes = SampleMemory();
  ASSIGN_OR_RETURN(const auto buffer,
                   device_->Allocate(bytes.size(), kWordSize));
  RETURN_IF_ERROR(device_->Write(buffer->address(), bytes));
  constexpr uint64_t kFilled = 268;
  RETURN_IF_ERROR(FillAll({buffer->address(), kFilled}, 0x2f2f'2f2f));
  bytes.replace(0, kFilled, kFilled, '\x2f');
  AddressFilter filter;
  filter.Add(kSamplePointer, kSamplePointer);
  for (const bool summarises : {false, true}) {
    Survey actual;
    const MemoryRange range = {buffer->address(), bytes.size()};
    RETURN_IF_ERROR(
        SurveyAll({&range, 1}, {&filter, summarises}, {&actual, 1}));
    const std::string_view pieces[] = {bytes};
    const Survey expected = SurveyOnHost(pieces, {&filter, summarises})[0];
    if (actual.chunks != expected.chunks ||
        !std::ranges::equal(actual.summaries, expected.summaries, {},
                            AsBytes<ChunkSummary>, AsBytes<ChunkSummary>)) {
      return absl::InternalError("in a trial, its answers were not the host's");
    }
  }
  return absl::OkStatus();
}

absl::Status GpuSurveyor::Launch(const char* kernel, uint64_t chunks,
                                 std::vector<uint64_t> arguments) {
  constexpr uint64_t kChunksInBlock = survey::kThreadsInBlock / survey::kLanes;
  KernelLaunch launch = {.symbol = kernel, .arguments = std::move(arguments)};
  launch.blocks[0] = RoundUp(chunks, kChunksInBlock) / kChunksInBlock;
  launch.threads[0] = survey::kThreadsInBlock;
  return module_->Launch(launch).status();
}

absl::Status GpuSurveyor::Send(std::string_view bytes, uint64_t offset,
                               std::string& sent) {
  if (sent == bytes) return absl::OkStatus();
  sent = bytes;
  return device_->Write(scratch_->address() + offset, bytes);
}

absl::Status GpuSurveyor::SurveyBatch(const Batch& batch,
                                      const SurveyRequest& request) {
  const uint64_t scratch = scratch_->address();
  RETURN_IF_ERROR(Send({reinterpret_cast<const char*>(batch.pieces.data()),
                        batch.pieces.size() * sizeof(survey::Piece)},
                       kPiecesOffset, sent_pieces_));
  std::vector<uint64_t> arguments = {
      scratch + kPiecesOffset, batch.pieces.size(),
      request.filter == nullptr ? 0 : scratch, scratch + kFactsOffset};
  if (request.summarises) arguments.push_back(scratch + kNumbersOffset);
  RETURN_IF_ERROR(Launch(request.summarises ? "omprr_summarise" : "omprr_hash",
                         batch.chunks, arguments));
  ASSIGN_OR_RETURN(const auto facts,
                   ReadArray<survey::ChunkFacts>(
                       *device_, scratch + kFactsOffset, batch.chunks));
  std::vector<survey::Numbers> numbers;
  if (request.summarises) {
    ASSIGN_OR_RETURN(
        numbers, ReadArray<survey::Numbers>(*device_, scratch + kNumbersOffset,
                                            2 * facts.size()));
  }
  for (size_t chunk = 0, piece = 0; chunk < batch.chunks; ++chunk) {
    if (piece + 1 < batch.pieces.size() &&
        batch.pieces[piece + 1].first_chunk == chunk)
      ++piece;
    Survey& survey = *batch.surveys[piece];
    const auto& [id, passing_words] = facts[chunk];
    survey.chunks.push_back(
        {{id[0], id[1]}, request.filter != nullptr && passing_words == 0});
    if (request.summarises)
      survey.summaries
          .emplace_back(Widened(numbers[2 * chunk]),
                        Widened(numbers[2 * chunk + 1]))
          .Normalise();
  }
  return absl::OkStatus();
}

absl::Status GpuSurveyor::SurveyTail(MemoryRange tail,
                                     const SurveyRequest& request,
                                     Survey& survey) {
  std::string bytes(tail.size, '\0');
  RETURN_IF_ERROR(device_->Read(tail.address, bytes));
  const std::string_view pieces[] = {bytes};
  const Survey last = SurveyOnHost(pieces, request)[0];
  survey.chunks.push_back(last.chunks[0]);
  if (request.summarises) survey.summaries.push_back(last.summaries[0]);
  return absl::OkStatus();
}

absl::Status GpuSurveyor::SurveyAll(std::span<const MemoryRange> ranges,
                                    const SurveyRequest& request,
                                    std::span<Survey> surveys) {
  if (request.filter != nullptr)
    RETURN_IF_ERROR(Send(AsBytes(request.filter->bits()), 0, sent_filter_));
  Batch batch;
  for (size_t i = 0; i < ranges.size(); ++i) {
    const uint64_t size = SizeWithoutTail(ranges[i]);
    for (uint64_t at = 0; at < size;) {
      if (batch.chunks == kChunksInBatch ||
          batch.pieces.size() == kPiecesInBatch)
        RETURN_IF_ERROR(SurveyBatch(std::exchange(batch, {}), request));
      const uint32_t part =
          std::min(size - at, (kChunksInBatch - batch.chunks) * kChunkSize);
      batch.pieces.push_back({ranges[i].address + at, part, batch.chunks});
      batch.surveys.push_back(&surveys[i]);
      batch.chunks += ChunkCount(part);
      at += part;
    }
  }
  RETURN_IF_ERROR(SurveyBatch(batch, request));
  for (size_t i = 0; i < ranges.size(); ++i) {
    const auto [address, size] = ranges[i];
    if (const uint64_t done = SizeWithoutTail(ranges[i]); done < size)
      RETURN_IF_ERROR(
          SurveyTail({address + done, size - done}, request, surveys[i]));
  }
  return absl::OkStatus();
}

absl::Status GpuSurveyor::FillAll(MemoryRange range, uint32_t word) {
  const uint64_t pair = uint64_t{word} << 32 | word;
  const uint64_t size = RoundDown(range.size, kWordSize);
  RETURN_IF_ERROR(
      Launch("omprr_fill", ChunkCount(size), {range.address, size, pair}));
  if (size == range.size) return absl::OkStatus();
  return device_->Write(range.address + size,
                        AsBytes(pair).substr(0, range.size - size));
}

std::optional<Survey> GpuSurveyor::Run(MemoryRange range,
                                       const SurveyRequest& request) {
  Survey survey;
  if (!Begin(range) ||
      !Succeeded(SurveyAll({&range, 1}, request, {&survey, 1})))
    return std::nullopt;
  return survey;
}

std::optional<std::vector<Survey>> GpuSurveyor::RunAll(
    std::span<const MemoryRange> ranges, const SurveyRequest& request) {
  std::vector<Survey> surveys(ranges.size());
  if (!Begin(ranges[0]) || !Succeeded(SurveyAll(ranges, request, surveys)))
    return std::nullopt;
  return surveys;
}

bool GpuSurveyor::Fill(MemoryRange range, uint32_t word) {
  return Begin(range) && Succeeded(FillAll(range, word));
}

}  // namespace omprr
