#include <bit>
#include <random>
#include <string>
#include <vector>

#include "base/status_matchers.h"
#include "runtime/plugin_loader.h"
#include "runtime/survey/chunk_window.h"
#include "runtime/survey/gpu_survey.h"

namespace omprr {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Pair;

constexpr char kDirectory[] = "prefix/lib/omprr";
constexpr uint64_t kPointer = 0x7000'1234'5678;

class GpuSurveyorTest : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    backend_ = LoadBackend(GetParam(), {kDirectory, /*simulate=*/true}).value();
    device_ = backend_->Open(0).value();
    buffer_ = device_->Allocate(6 * kChunkSize, kWordSize).value();
    filter_.Add(kPointer, kPointer + 64);
  }

  GpuSurveyor::Options Options(DeviceHashing hashing = DeviceHashing::kOn) {
    return {hashing, backend_->devices()[0], kDirectory,
            [this] { return device_.get(); },
            [this](const std::string& text) { warnings_.push_back(text); }};
  }

  void ExpectAsOnHost(GpuSurveyor& surveyor, std::string_view bytes) {
    ASSERT_EQ(device_->Write(buffer_->address(), bytes), absl::OkStatus());
    for (const bool summarises : {false, true}) {
      const Survey expected =
          SurveyOnHost({&bytes, 1}, {&filter_, summarises})[0];
      const Survey actual =
          surveyor
              .Run({buffer_->address(), bytes.size()}, {&filter_, summarises})
              .value_or(Survey());
      EXPECT_THAT(warnings_, IsEmpty());
      EXPECT_TRUE(actual.chunks == expected.chunks) << bytes.size();
      EXPECT_TRUE(std::ranges::equal(actual.summaries, expected.summaries, {},
                                     AsBytes<ChunkSummary>,
                                     AsBytes<ChunkSummary>))
          << bytes.size();
    }
  }

  std::unique_ptr<Backend> backend_;
  std::unique_ptr<Device> device_;
  std::unique_ptr<Buffer> buffer_;
  AddressFilter filter_;
  std::vector<std::string> warnings_;
};

INSTANTIATE_TEST_SUITE_P(Simulated, GpuSurveyorTest,
                         testing::Values("cuda", "hsa"));

TEST_P(GpuSurveyorTest, AgreesWithTheHostAtEveryKindOfLength) {
  GpuSurveyor surveyor(Options());
  std::mt19937_64 random(1);
  for (const uint64_t size : std::initializer_list<uint64_t>{
           4096, 4097, 4100, 4159, 4160, 4161, 5119, kChunkSize - 1, kChunkSize,
           kChunkSize + 1, kChunkSize + 240, kChunkSize + 241,
           kChunkSize + 1024, 5 * kChunkSize + 1028}) {
    std::string bytes(size, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random());
    ExpectAsOnHost(surveyor, bytes);
  }
}

TEST_P(GpuSurveyorTest, KeepsTheRangesOfOneLaunchApart) {
  GpuSurveyor surveyor(Options());
  std::mt19937_64 random(3);
  std::string bytes(6 * kChunkSize, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  ASSERT_EQ(device_->Write(buffer_->address(), bytes), absl::OkStatus());
  constexpr uint64_t kSizes[] = {4096, 2 * kChunkSize + 17, kChunkSize, 5000,
                                 kChunkSize + 300};
  // The last count needs a second launch.
  for (const size_t count : {1, 2, 3, 4, 5, 7, 1027}) {
    std::vector<MemoryRange> ranges;
    std::vector<std::string_view> pieces;
    for (size_t i = 0; i < count; ++i) {
      pieces.push_back(
          std::string_view(bytes).substr(8 * i, i < 7 ? kSizes[i % 5] : 4096));
      ranges.push_back({buffer_->address() + 8 * i, pieces.back().size()});
    }
    const SurveyRequest request = {&filter_, /*summarises=*/count < 10};
    const std::vector<Survey> expected = SurveyOnHost(pieces, request);
    const auto actual =
        surveyor.RunAll(ranges, request).value_or(std::vector<Survey>(count));
    for (size_t i = 0; i < count; ++i) {
      EXPECT_TRUE(actual[i].chunks == expected[i].chunks)
          << i << " of " << count;
      EXPECT_TRUE(std::ranges::equal(actual[i].summaries, expected[i].summaries,
                                     {}, AsBytes<ChunkSummary>,
                                     AsBytes<ChunkSummary>));
    }
  }
}

TEST_P(GpuSurveyorTest, AgreesOnNumbersAtTheEdgesOfTheRange) {
  GpuSurveyor surveyor(Options());
  std::mt19937_64 random(2);
  // Subnormals, sums that cancel to subnormals, sums that overflow, zeros and
  // NaNs.
  for (const uint64_t exponent : {0, 1, 2, 0x3ff, 0x7fe, 0x7ff}) {
    for (const uint64_t kept : {0x800f'ffff'ffff'ffff, 0x8000'0000'8000'0000}) {
      std::string bytes;
      while (bytes.size() < 8192)
        bytes += AsBytes((random() & kept) | exponent << 52);
      ExpectAsOnHost(surveyor, bytes);
    }
  }
}

TEST_P(GpuSurveyorTest, FindsOnePointerInAnyLane) {
  GpuSurveyor surveyor(Options());
  for (uint64_t at = 0; at < 4200;
       at += 33 * kWordSize - (at > 3900 ? 256 : 0)) {
    std::string bytes(4200, '\0');
    Store(&bytes[at], kPointer + 64);
    ASSERT_EQ(device_->Write(buffer_->address(), bytes), absl::OkStatus());
    const auto survey =
        surveyor.Run({buffer_->address(), bytes.size()}, {&filter_});
    EXPECT_THAT(survey.value_or(Survey()).chunks,
                ElementsAre(SurveyedChunk{HashChunk(bytes), false}));
  }
}

TEST_P(GpuSurveyorTest, FillsExactlyItsRange) {
  GpuSurveyor surveyor(Options());
  std::string bytes(kChunkSize + 64, 'a');
  ASSERT_EQ(device_->Write(buffer_->address(), bytes), absl::OkStatus());
  ASSERT_TRUE(
      surveyor.Fill({buffer_->address() + 8, kChunkSize + 13}, 0x6262'6262));
  ASSERT_EQ(device_->Read(buffer_->address(), bytes), absl::OkStatus());
  EXPECT_EQ(bytes, std::string(8, 'a') + std::string(kChunkSize + 13, 'b') +
                       std::string(43, 'a'));
}

TEST_P(GpuSurveyorTest, LeavesASimulatorAloneUnlessAsked) {
  const MemoryRange range = {buffer_->address(), 1 << 30};
  EXPECT_FALSE(GpuSurveyor(Options(DeviceHashing::kAuto)).Takes(range));
  GpuSurveyor::Options card = Options(DeviceHashing::kAuto);
  card.device.set_simulated(false);
  EXPECT_TRUE(GpuSurveyor(card).Takes(range));
  EXPECT_FALSE(GpuSurveyor(card).Takes({range.address + 4, range.size}));
  card.hashing = DeviceHashing::kOff;
  EXPECT_FALSE(GpuSurveyor(card).Takes(range));
}

// Spoils one bit of whatever is read from a device.
class FaultyDevice : public Device {
 public:
  explicit FaultyDevice(Device& real) : real_(real) {}
  absl::StatusOr<std::unique_ptr<Module>> Load(
      std::string_view image) override {
    return real_.Load(image);
  }
  absl::StatusOr<std::unique_ptr<Buffer>> Allocate(
      uint64_t size, uint64_t alignment) override {
    return real_.Allocate(size, alignment);
  }
  absl::StatusOr<std::unique_ptr<Buffer>> AllocateAt(uint64_t address,
                                                     uint64_t size) override {
    return real_.AllocateAt(address, size);
  }
  uint64_t granule() const override { return real_.granule(); }
  absl::Status Write(uint64_t address, std::string_view bytes) override {
    return real_.Write(address, bytes);
  }
  absl::Status Read(uint64_t address, std::span<char> bytes) override {
    RETURN_IF_ERROR(real_.Read(address, bytes));
    bytes[0] ^= 1;
    return absl::OkStatus();
  }

 private:
  Device& real_;
};

TEST_P(GpuSurveyorTest, GivesUpOnceIfItsAnswersAreWrong) {
  FaultyDevice faulty(*device_);
  GpuSurveyor::Options options = Options();
  options.open = [&] { return &faulty; };
  GpuSurveyor surveyor(options);
  EXPECT_FALSE(surveyor.Run({buffer_->address(), kChunkSize}, {}).has_value());
  EXPECT_FALSE(surveyor.Fill({buffer_->address(), kChunkSize}, 0));
  EXPECT_THAT(warnings_,
              ElementsAre(HasSubstr("its answers were not the host's")));
}

TEST(ChunkWindowTest, CopiesEachRunOfWantedChunksOnce) {
  const auto is_wanted = [](uint64_t index) { return index != 2; };
  std::vector<std::pair<uint64_t, uint64_t>> copies;
  ChunkWindow window;
  window.Open(69 * kChunkSize + 5, /*is_on_host=*/false);
  for (uint64_t i = 0; i < 70; ++i) {
    if (!is_wanted(i)) continue;
    const auto chunk =
        window.Get(i, is_wanted, [&](uint64_t offset, std::span<char> bytes) {
          copies.emplace_back(offset / kChunkSize, bytes.size());
          for (uint64_t at = 0; at < bytes.size(); at += kChunkSize)
            bytes[at] = static_cast<char>((offset + at) / kChunkSize);
          return absl::OkStatus();
        });
    EXPECT_EQ(chunk->front(), i);
    EXPECT_EQ(chunk->size(), i == 69 ? 5 : kChunkSize);
  }
  EXPECT_THAT(copies,
              ElementsAre(Pair(0, 2 * kChunkSize), Pair(3, 64 * kChunkSize),
                          Pair(67, 2 * kChunkSize + 5)));
}

}  // namespace
}  // namespace omprr
