#include "recorder/snapshot/mapping_watch.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cstring>

#include "base/bytes.h"

namespace omprr {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::SizeIs;

class OwnMemory final : public MemoryAccess {
 public:
  bool GpuSurveys(Extent, bool) const override { return false; }
  std::vector<Survey> SurveyOnGpu(std::span<const Extent>,
                                  const SurveyRequest&) const override {
    return {};
  }
  std::optional<OutsideObject> DriverAllocationAt(uint64_t) const override {
    return {};
  }
  std::optional<OutsideObject> HostObjectAt(uint64_t, Search) const override {
    return {};
  }
  std::optional<OutsideObject> NewObjectAt(uint64_t) const override {
    return {};
  }
  std::optional<HostCode> HostCodeAt(uint64_t) const override { return {}; }
  HostMappings ReadReservations() const override { return {}; }
  absl::Status Read(uint64_t address, std::span<char> bytes) const override {
    std::memcpy(bytes.data(), PointerTo(address), bytes.size());
    return absl::OkStatus();
  }
  uint64_t MappedAddress(uint64_t) const override { return 0; }
  HostMappings ReadHostMappings() const override { return {}; }
  bool IsUnmapped(uint64_t) const override { return false; }
};

class MappingWatchTest : public testing::Test {
 protected:
  MappingWatchTest() {
    watch_.Mapped(Device(0), Device(0), {Host(0), sizeof(host_)});
    inputs_.add_regions()->set_address(Device(0));
  }

  uint64_t Host(int index) { return AddressOf(&host_[index]); }
  uint64_t Device(int index) { return AddressOf(&device_[index]); }

  void Copy(uint64_t to, uint64_t from, size_t count) {
    watch_.Copied(to, from, count * sizeof(double));
    std::memcpy(PointerTo(to), PointerTo(from), count * sizeof(double));
    watch_.Settle();
  }

  std::vector<double> StaleValues() {
    pb::Inputs inputs = inputs_;
    ChunkCache chunks;
    watch_.AddStaleValues(
        {.memory = memory_, .table = table_, .copied_chunks = chunks}, inputs);
    std::vector<double> values;
    for (const pb::Region::Stale& stale : inputs.regions(0).stale()) {
      for (size_t at = 0; at < stale.host_bytes().size(); at += sizeof(double))
        values.push_back(Load<double>(&stale.host_bytes()[at]));
    }
    return values;
  }

  void Launch(uint64_t index, bool changes) {
    pb::Outputs outputs;
    if (changes) outputs.add_changes()->set_region(0);
    watch_.Launched(index, inputs_, outputs, 0);
  }

  std::vector<pb::DroppedWrite> Free(uint64_t uncaptured_launches = 0) {
    watch_.Freed(Device(0), uncaptured_launches);
    return watch_.TakeDroppedWrites();
  }

  std::array<double, 4> host_ = {1, 2, 3, 4};
  std::array<double, 4> device_ = {};
  OwnMemory memory_;
  AllocationTable table_;
  pb::Inputs inputs_;
  MappingWatch watch_;
};

TEST_F(MappingWatchTest, AValueIsStaleOnlyIfTheHostAloneChangedIt) {
  Copy(Device(0), Host(0), 3);
  host_ = {10, 20, 3, 40};
  device_[0] = 5;
  EXPECT_THAT(StaleValues(), ElementsAre(20));
  Copy(Device(1), Host(1), 1);
  EXPECT_THAT(StaleValues(), IsEmpty());
}

TEST_F(MappingWatchTest, ACopyBackIsNoChangeOfTheHosts) {
  Copy(Device(0), Host(0), 4);
  device_[2] = 7;
  Copy(Host(0), Device(0), 4);
  device_[2] = 3;
  EXPECT_THAT(StaleValues(), IsEmpty());
}

TEST_F(MappingWatchTest, TellsWhatWasCopiedBackBeforeAWriteWasDropped) {
  Copy(Device(0), Host(0), 4);
  Launch(3, /*changes=*/true);
  Copy(Host(1), Device(1), 2);
  const std::vector<pb::DroppedWrite> dropped = Free();
  ASSERT_THAT(dropped, SizeIs(1));
  EXPECT_EQ(dropped[0].launch(), 3);
  EXPECT_EQ(dropped[0].copied_back(0).offset(), 8);
  EXPECT_EQ(dropped[0].copied_back(0).size(), 16);
}

TEST_F(MappingWatchTest, OnlyTheLastLaunchCanTellWhetherAWriteWasRead) {
  Copy(Device(0), Host(0), 4);
  Launch(0, /*changes=*/true);
  Launch(1, /*changes=*/false);
  const std::vector<pb::DroppedWrite> dropped = Free();
  ASSERT_THAT(dropped, SizeIs(1));
  EXPECT_EQ(dropped[0].launch(), 1);
}

TEST_F(MappingWatchTest, AnUncapturedLaunchMayHaveReadAWrite) {
  Copy(Device(0), Host(0), 4);
  Launch(0, /*changes=*/true);
  EXPECT_THAT(Free(/*uncaptured_launches=*/1), IsEmpty());
}

TEST_F(MappingWatchTest, ScratchMemoryNeedsNoCopyBack) {
  Launch(0, /*changes=*/true);
  EXPECT_THAT(Free(), IsEmpty());
}

}  // namespace
}  // namespace omprr
