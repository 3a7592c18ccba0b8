// Seeded random layouts of memory, placed on a device that refuses at random.

#include "replayer/run/placement.h"

#include <map>
#include <random>
#include <vector>

#include "base/bytes.h"
#include "base/status_matchers.h"
#include "replayer/run/address_map.h"

namespace omprr {
namespace {

// It hands out addresses among the recorded ones, and faults as a GPU would.
class CrowdedDevice : public Device {
 public:
  CrowdedDevice(std::mt19937_64& random, uint64_t granule)
      : random_(random), granule_(granule) {}

  absl::StatusOr<std::unique_ptr<Module>> Load(std::string_view) override {
    return absl::UnimplementedError("it runs nothing");
  }

  absl::StatusOr<std::unique_ptr<Buffer>> Allocate(uint64_t size,
                                                   uint64_t) override {
    uint64_t address = kPageSize * (1 + random_() % 512);
    while (memory_.Overlapping(address, size)) address += kPageSize;
    return Take(address, size);
  }

  absl::StatusOr<std::unique_ptr<Buffer>> AllocateAt(uint64_t address,
                                                     uint64_t size) override {
    EXPECT_EQ((address | size) % granule_, 0);
    if (random_() % 3 == 0 || memory_.Overlapping(address, size)) {
      return absl::UnavailableError("taken");
    }
    return Take(address, size);
  }

  uint64_t granule() const override { return granule_; }

  absl::Status Write(uint64_t address, std::string_view bytes) override {
    ASSIGN_OR_RETURN(char* memory, At(address, bytes.size()));
    std::ranges::copy(bytes, memory);
    return absl::OkStatus();
  }

  absl::Status Read(uint64_t address, std::span<char> bytes) override {
    ASSIGN_OR_RETURN(const char* memory, At(address, bytes.size()));
    std::copy_n(memory, bytes.size(), bytes.begin());
    return absl::OkStatus();
  }

 private:
  struct FixedBuffer : Buffer {
    explicit FixedBuffer(uint64_t at) : start(at) {}
    uint64_t address() const override { return start; }
    uint64_t start;
  };

  std::unique_ptr<Buffer> Take(uint64_t address, uint64_t size) {
    memory_.Insert(address, size, std::string(size, '\0'));
    return std::make_unique<FixedBuffer>(address);
  }

  absl::StatusOr<char*> At(uint64_t address, uint64_t size) {
    auto* buffer = memory_.Containing(address);
    if (buffer == nullptr || address + size > buffer->end()) {
      return absl::InternalError("out of bounds");
    }
    return &buffer->value[address - buffer->begin];
  }

  std::mt19937_64& random_;
  uint64_t granule_;
  RangeMap<std::string> memory_;
};

char Dots(size_t) { return '.'; }

class PlacementTest : public testing::TestWithParam<int> {};

TEST_P(PlacementTest, KeepsVariablesApartAndPointersTranslatable) {
  std::mt19937_64 random(GetParam());
  const bool relocate = GetParam() % 2 == 1;
  std::vector<Placement::Range> recorded;
  RangeMap<bool> recorded_map;
  for (uint64_t address = 16 * kPageSize, left = 1 + random() % 30;
       left-- > 0;) {
    address += random() % 3 == 0 ? 0 : random() % (20 * kPageSize);
    recorded.push_back({address, 1 + random() % (random() % 2 ? 50 : 9000)});
    recorded_map.Insert(address, recorded.back().size, true);
    address += recorded.back().size;
  }
  std::ranges::shuffle(recorded, random);
  CrowdedDevice device(random, kPageSize << random() % 5);
  ASSERT_OK_AND_ASSIGN(Placement placement,
                       Placement::Create(device, recorded, relocate));
  Transfers transfers(device, /*is_cpu=*/false, nullptr);
  ASSERT_OK(placement.FillGaps(transfers, Dots));

  AddressMap map;
  RangeMap<bool> placed;
  for (size_t i = 0; i < recorded.size(); ++i) {
    const auto [old, size] = recorded[i];
    const uint64_t address = placement.address(i);
    EXPECT_EQ(address % kPageSize, old % kPageSize);
    EXPECT_FALSE(placed.Overlapping(address, size));
    // A stale pointer must not land in a moved variable.
    if (relocate || address != old) {
      EXPECT_FALSE(recorded_map.Overlapping(address, size));
    }
    placed.Insert(address, size, true);
    map.AddRange(old, size, address, static_cast<int>(i));
    ASSERT_OK(device.Write(address, std::string(size, 'v')));
  }
  EXPECT_EQ(*placement.FindWriteInGaps(transfers, Dots), std::nullopt);

  for (size_t i = 0; i < recorded.size(); ++i) {
    const auto [old, size] = recorded[i];
    const uint64_t offset = random() % size;
    const uint64_t moved = placement.address(i) + offset;
    EXPECT_EQ(map.Forward(old + offset)->address, moved);
    EXPECT_EQ(map.Forward(old + offset)->region, i);
    EXPECT_EQ(map.Backward(moved), old + offset);
    EXPECT_TRUE(map.Match(old + size, placement.address(i) + size));
    EXPECT_EQ(map.Forward(old + size)->address, placement.address(i) + size);
    // Another element, or another variable, is a difference.
    EXPECT_FALSE(map.Match(old + offset, moved + 1));
    const size_t other = random() % recorded.size();
    if (other != i)
      EXPECT_FALSE(map.Match(old + offset, placement.address(other)));
  }

  // One byte past a variable faults, or is found.
  const uint64_t past = placement.address(0) + recorded[0].size;
  if (!placed.Containing(past) && device.Write(past, "x").ok()) {
    EXPECT_EQ(*placement.FindWriteInGaps(transfers, Dots), past);
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, PlacementTest, testing::Range(0, 200));

}  // namespace
}  // namespace omprr
