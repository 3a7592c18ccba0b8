#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "formats/capture/history.h"
#include "recorder/snapshot/caveats.h"
#include "recorder/snapshot/fake_device.h"

namespace omprr {
namespace {

using Meaning = LaunchParameter::Meaning;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr uint64_t kHostHeap = FakeDevice::kHostHeap;

// The names of the regions, or of those for which `flag` is true.
std::vector<std::string> Names(const pb::Inputs& inputs,
                               bool (pb::Region::*flag)() const = nullptr) {
  std::vector<std::string> names;
  for (const pb::Region& region : inputs.regions()) {
    if (flag == nullptr || (region.*flag)()) names.push_back(region.name());
  }
  return names;
}

std::vector<std::string> Describe(const Caveats& caveats) {
  std::vector<std::string> lines;
  for (const pb::Caveat& caveat : caveats) {
    lines.push_back(absl::StrCat(std::string(CaveatName(caveat.kind())),
                                 caveat.is_parameter() ? " parameter " : " in ",
                                 caveat.subject()));
  }
  return lines;
}

TEST(ReachTest, FollowsPointersAndLeavesTheRest) {
  FakeDevice device;
  const uint64_t head = device.Allocate(16);
  const uint64_t second = device.Allocate(16);
  const uint64_t third = device.Allocate(16);
  device.Allocate(16, {.name = "elsewhere"});
  device.CopyIn(head, second + 16);  // One past the end.
  device.CopyIn(second + 8, third);
  device.CopyIn(third, head);
  device.Pass("list", head);
  EXPECT_THAT(
      Names(device.Capture().inputs),
      ElementsAre("list", "the memory behind list", "the memory behind list"));
  device.source.all_memory = true;
  EXPECT_THAT(Names(device.Capture().inputs, &pb::Region::unreachable),
              ElementsAre("elsewhere"));
}

TEST(ReachTest, ANameThatReadsLikeADescriptionIsStillAName) {
  FakeDevice device;
  device.CopyIn(device.AddGlobal("the table", 8), device.Allocate(8));
  EXPECT_THAT(Names(device.Capture().inputs),
              ElementsAre("the table", "the memory behind the table"));
}

TEST(ReachTest, AnAttachedPointerMayLieInANeighbour) {
  FakeDevice device;
  const uint64_t holder = device.Allocate(8, {.host_ranges = {{kHostHeap, 8}}});
  const uint64_t neighbour = device.Allocate(64, {.name = "neighbour"});
  const uint64_t section = device.Allocate(
      64, {.name = "section", .host_ranges = {{kHostHeap + 4096, 64}}});
  device.Attach(holder, section, neighbour - section);
  device.Pass("holder", holder);
  const pb::Inputs inputs = device.Capture().inputs;
  EXPECT_THAT(Names(inputs), ElementsAre("holder", "section"));
  EXPECT_EQ(inputs.regions(0).attachments(0).target().offset(), -256);

  device.Store(holder, 0);
  EXPECT_THAT(Names(device.Capture().inputs), ElementsAre("holder"));
}

TEST(ReachTest, ALiteralPointerOfSizeZeroIsFollowed) {
  FakeDevice device;
  device.Pass("p", device.Allocate(8), Meaning::kPointer);
  device.parameters[0].size = 0;
  const pb::Inputs inputs = device.Capture().inputs;
  EXPECT_THAT(Names(inputs), ElementsAre("p"));
  EXPECT_EQ(inputs.parameters(0).size(), 8);
}

TEST(ReachTest, APointerJustBelowAnAllocationNamesIt) {
  FakeDevice device;
  const uint64_t array = device.Allocate(512);
  device.Pass("p", array - 8);
  const FakeDevice::Taken taken = device.Capture();
  ASSERT_EQ(taken.inputs.foreign_pointers_size(), 1);
  EXPECT_EQ(taken.inputs.foreign_pointers(0).nearby_begin(), array);
  EXPECT_EQ(taken.inputs.foreign_pointers(0).nearby_end(), array + 512);
  EXPECT_THAT(Describe(taken.launch.caveats()),
              ElementsAre("device_heap in p"));
  device.Pass("array", array);
  EXPECT_FALSE(device.Capture().inputs.regions(0).never_written());
}

TEST(StoreTest, KeepsWhatTheKernelChanged) {
  FakeDevice device;
  const uint64_t size = 9 * kChunkSize + 8;
  device.Pass("same", device.Allocate(8));
  const uint64_t large = device.Allocate(size);
  device.Pass("large", large);
  const FakeDevice::Taken taken =
      device.Capture([&] { device.Store(large + size - 8, 'x'); });
  std::string bytes(size, '\0');
  EXPECT_TRUE(device.Stored(taken.inputs.regions(1).contents()) == bytes);
  ASSERT_EQ(taken.outputs.changes_size(), 1);
  bytes[size - 8] = 'x';
  EXPECT_TRUE(device.Stored(ContentsAfter(taken.inputs, taken.outputs, 1)) ==
              bytes);
}

TEST(StoreTest, GuardPagesAreStoredAsZeros) {
  std::string memory(20 * kChunkSize, 'x');
  const uint64_t begin = AddressOf(memory.data());
  // One gap spans two copies, and the other is at the end.
  const uint64_t gap = 8 * kChunkSize - 100;
  FakeDevice device;
  device.source.is_cpu = true;
  device.host.Insert(begin - 64, gap + 64, {});
  device.host.Insert(begin + gap + 4096, memory.size() - gap - 4096 - 50, {});
  device.table.Allocated(begin, memory.size(), {});
  device.Pass("pool", begin);
  const pb::Contents contents = device.Capture().inputs.regions(0).contents();
  std::string expected = memory;
  expected.replace(gap, 4096, 4096, '\0');
  expected.replace(expected.size() - 50, 50, 50, '\0');
  EXPECT_TRUE(device.Stored(contents) == expected);

  device.host = {};  // As without /proc.
  EXPECT_TRUE(device.Stored(device.Capture().inputs.regions(0).contents()) ==
              memory);
}

TEST(WritesTest, AGlobalListsOnlyItsOwnCopies) {
  FakeDevice device;
  const uint64_t settings = device.AddGlobal("settings", 64);
  device.AddGlobal("other", 8);
  for (const int offset : {40, 8, 16}) device.CopyIn(settings + offset, 1);
  const pb::Inputs inputs = device.Capture().inputs;
  std::vector<Extent> extents;
  for (const auto& extent : inputs.regions(0).copied_to()) {
    extents.push_back({extent.offset(), extent.size()});
  }
  EXPECT_THAT(extents, ElementsAre(Extent{8, 16}, Extent{40, 8}));
  EXPECT_EQ(inputs.regions(1).copied_to_size(), 0);
}

TEST(WritesTest, NeverWrittenEndsWithACopyOrALaunchThatCouldWrite) {
  FakeDevice device;
  const uint64_t holder =
      device.Allocate(16, {.host_ranges = {{kHostHeap, 16}}});
  device.Attach(holder,
                device.Allocate(8, {.name = "pointee",
                                    .host_ranges = {{kHostHeap + 64, 8}}}));
  const uint64_t copied = device.Allocate(8);
  device.CopyIn(copied, 0);
  const uint64_t later = device.Allocate(8);
  const uint64_t last = device.Allocate(8);
  const auto never_written = [&] {
    return Names(device.Capture().inputs, &pb::Region::never_written);
  };
  device.Pass("holder", holder);
  device.Pass("copied", copied);
  EXPECT_THAT(never_written(), ElementsAre("holder", "pointee"));
  // That launch changed nothing, but may have written what was there.
  device.Pass("later", later);
  EXPECT_THAT(never_written(), ElementsAre("later"));
  ++device.source.uncaptured_launches;
  device.Pass("last", last);
  EXPECT_THAT(never_written(), IsEmpty());
}

// Hashing a launch gives it the same caveats as storing it.
class CaveatTest : public testing::TestWithParam<bool> {
 protected:
  FakeDevice::Taken Launch(const std::function<void()>& kernel = [] {}) {
    return GetParam() ? device_.Hash(kernel) : device_.Capture(kernel);
  }
  uint64_t PassHolder(const std::string& name, uint64_t word) {
    const uint64_t holder = device_.Allocate(16);
    device_.CopyIn(holder, word);
    device_.Pass(name, holder);
    return holder;
  }

  FakeDevice device_;
};

INSTANTIATE_TEST_SUITE_P(StoredAndHashed, CaveatTest, testing::Bool());

TEST_P(CaveatTest, HostPointers) {
  device_.Pass("direct", kHostHeap);
  device_.Pass("cast", kHostHeap, Meaning::kNumber);
  PassHolder("holder", kHostHeap + 8);
  const FakeDevice::Taken taken = Launch();
  EXPECT_THAT(
      Describe(taken.launch.caveats()),
      ElementsAre("host_pointer parameter direct",
                  "host_pointer parameter cast", "host_pointer in holder"));
  EXPECT_TRUE(taken.launch.caveats(2).has_is_parameter());
  EXPECT_THAT(taken.completion.caveats(), IsEmpty());
}

TEST_P(CaveatTest, LowAddressesCountUnlessTheyAreLikelyNumbers) {
  device_.Pass("pointer", FakeDevice::kLowCode, Meaning::kPointer);
  device_.Pass("either", FakeDevice::kLowData);
  device_.Pass("number", FakeDevice::kLowData, Meaning::kNumber);
  device_.Pass("power_of_two", FakeDevice::kLowCode);
  PassHolder("holder", FakeDevice::kLowData);
  PassHolder("sizes", FakeDevice::kLowCode);
  EXPECT_THAT(
      Describe(Launch().launch.caveats()),
      ElementsAre("host_pointer parameter pointer",
                  "host_pointer parameter either", "host_pointer in holder"));
}

TEST_P(CaveatTest, AddressesThatTheKernelStores) {
  device_.image.uses_allocator = true;
  device_.image.indirect_functions[kHostHeap + 64] = "f";
  const uint64_t to_host = PassHolder("to_host", 0);
  const uint64_t to_heap = PassHolder("to_heap", 0);
  const uint64_t to_function = PassHolder("to_function", 0);
  const uint64_t kept = PassHolder("kept", kHostHeap);
  const FakeDevice::Taken taken = Launch([&] {
    device_.Store(to_host, kHostHeap);
    device_.Store(to_heap, to_heap + (1 << 30));
    device_.Store(to_function, kHostHeap + 64);
    device_.Store(kept + 8, to_host);
  });
  EXPECT_THAT(Describe(taken.completion.caveats()),
              ElementsAre("host_pointer in to_host", "device_heap in to_heap"));
}

// The addresses are an H100's, with heaps of 8 MiB and 6 GiB.
TEST_P(CaveatTest, CudasHeapLiesFarFromItsOtherMemory) {
  device_.image.uses_allocator = device_.image.uses_cuda_heap = true;
  device_.driver.Insert(0x2'04c0'0000, 0x4'7740'0000 - 0x2'04c0'0000, {});
  device_.driver.Insert(0x10'0000'0000, 1 << 30, {});
  PassHolder("usual", 0x2'05bf'f920);
  PassHolder("large", 0x4'771f'ffd0);
  PassHolder("beyond", 0x10'0000'0100);
  PassHolder("eight_and_two", 0x2'0000'0008);
  PassHolder("eight_and_three", 0x3'0000'0008);
  EXPECT_THAT(Describe(Launch().launch.caveats()),
              ElementsAre("device_heap in usual", "device_heap in large"));
}

TEST_P(CaveatTest, LeftoversGetNone) {
  const uint64_t fresh = device_.Allocate(8);
  device_.Store(fresh, kHostHeap);
  device_.Pass("fresh", fresh);
  EXPECT_THAT(Launch().launch.caveats(), IsEmpty());
  device_.source.allocations_are_cleared = true;
  EXPECT_THAT(Describe(Launch().launch.caveats()),
              ElementsAre("host_pointer in fresh"));
}

TEST_P(CaveatTest, TheLastOfManyStandsForTheRest) {
  for (int i = 0; i < 9; ++i) PassHolder(absl::StrCat("holder", i), kHostHeap);
  device_.Pass("direct", kHostHeap);
  const std::vector<std::string> lines = Describe(Launch().launch.caveats());
  ASSERT_EQ(lines.size(), 6);
  EXPECT_EQ(lines.back(), "host_pointer in another variable");
}

TEST_P(CaveatTest, UnreportedMemoryIsNotCalledTheHosts) {
  device_.source.table_is_complete = false;
  device_.Pass("mapped", kHostHeap);
  EXPECT_THAT(Launch().launch.caveats(), IsEmpty());
}

class HostMemoryTest : public testing::Test {
 protected:
  using enum SnapshotSource::HostReach;

  uint64_t AddObject(uint64_t words, uint64_t first_word,
                     bool is_guess = false) {
    std::vector<uint64_t>& storage = storage_.emplace_back(words + 1);
    storage[0] = first_word;
    const Extent extent = {AddressOf(storage.data()), words * kWordSize};
    device_.host.Insert(extent.begin, extent.size, {.is_writable = true});
    device_.host_objects.push_back({.extent = extent,
                                    .place = pb::Region::HOST_OBJECT,
                                    .is_guess = is_guess});
    return extent.begin;
  }
  void Pass(uint64_t pointer) {
    device_.Pass("p", pointer, LaunchParameter::Meaning::kPointer);
  }
  int RegionsWith(SnapshotSource::HostReach reach) {
    device_.source.host_reach = reach;
    return device_.Capture().inputs.regions_size();
  }

  FakeDevice device_;
  std::vector<std::vector<uint64_t>> storage_;
};

TEST_F(HostMemoryTest, APointerInDeviceMemoryIsFollowedOnlyIfAllAre) {
  const uint64_t mapped = device_.Allocate(8);
  device_.CopyIn(mapped, AddObject(2, 0));
  Pass(mapped);
  Pass(AddObject(2, AddObject(2, 0) + kWordSize));
  AddObject(2, 0);
  EXPECT_EQ(RegionsWith(kNone), 1);
  EXPECT_EQ(RegionsWith(kFromParameters), 3);
  EXPECT_EQ(RegionsWith(kAll), 4);
}

TEST_F(HostMemoryTest, AGuessLeadsToNothingLarge) {
  const uint64_t large = AddObject(3 << 20, 0);
  Pass(AddObject(2, AddObject(2, large), /*is_guess=*/true));
  EXPECT_EQ(RegionsWith(kAll), 2);
  Pass(large);
  EXPECT_EQ(RegionsWith(kAll), 3);
}

TEST_F(HostMemoryTest, AGuessIsNotHashed) {
  Pass(AddObject(2, 0, /*is_guess=*/true));
  device_.source.host_reach = kAll;
  device_.source.is_for_hashing = true;
  EXPECT_EQ(device_.Hash().completion.hashes_size(), 0);
}

TEST(DriverMemoryTest, IsNotTheHeapOfAnAmdGpu) {
  FakeDevice device;
  const uint64_t heap = device.Reserve(4096);
  device.driver.Insert(heap, 4096, {});
  device.image.heap_cursor = device.Reserve(8);
  device.Store(device.image.heap_cursor, heap + 64);
  device.Pass("node", heap + 16);
  EXPECT_EQ(device.Capture().inputs.regions_size(), 0);
}

TEST(DriverMemoryTest, IsFollowedFromParametersAndFromMemoryForOneLaunch) {
  FakeDevice device;
  const uint64_t pool = device.Reserve(4096);
  const uint64_t node = device.Reserve(64);
  const uint64_t unrelated = device.Reserve(64);
  device.driver.Insert(pool, 4096, {});
  device.driver.Insert(node, 64, {});
  device.driver.Insert(unrelated, 64, {});
  device.Store(pool + 8, node + 16);
  device.Pass("piece", pool + 1024);
  const FakeDevice::Taken taken =
      device.Capture([&] { device.Store(node, 1); });
  ASSERT_EQ(taken.inputs.regions_size(), 2);
  EXPECT_EQ(taken.inputs.regions(0).contents().size(), 4096);
  EXPECT_EQ(taken.inputs.regions(0).origin(), 1024);
  EXPECT_EQ(taken.inputs.regions(1).name(), "the memory behind piece");
  EXPECT_EQ(taken.outputs.changes_size(), 1);
  EXPECT_TRUE(device.table.allocations().empty());
}

TEST(DriverMemoryTest, IsNotWhatTheRuntimeHasFreedOrRoundedUp) {
  FakeDevice device;
  const uint64_t freed = device.Allocate(64);
  const uint64_t live = device.Allocate(40);
  device.driver.Insert(freed, 64, {});
  device.driver.Insert(live, 64, {});
  device.table.Freed(freed);
  device.Pass("stale", freed);
  device.Pass("beyond", live + 56);
  EXPECT_EQ(device.Capture().inputs.regions_size(), 0);
}

TEST(DriverMemoryTest, LeavesAnAssociatedPartOfAPoolToItself) {
  FakeDevice device;
  const uint64_t pool = device.Reserve(4096);
  device.driver.Insert(pool, 4096, {});
  device.table.Associated(pool + 1024, 1024, FakeDevice::kHostHeap);
  device.Pass("low", pool + 8);
  device.Pass("high", pool + 3000);
  const pb::Inputs inputs = device.Capture().inputs;
  ASSERT_EQ(inputs.regions_size(), 2);
  EXPECT_EQ(inputs.regions(0).contents().size(), 1024);
  EXPECT_EQ(inputs.regions(1).address(), pool + 2048);
}

}  // namespace
}  // namespace omprr
