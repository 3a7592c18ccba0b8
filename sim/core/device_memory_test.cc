#include "sim/core/device_memory.h"

#include <gtest/gtest.h>
#include <sys/mman.h>

#include <array>

#include "sim/core/host_pages.h"

namespace omprr::sim {
namespace {

constexpr uint64_t kGranule = 2 << 20;
constexpr uint64_t kFreeAddress = 0x3000'0000'0000;

class DeviceMemoryTest : public testing::Test {
 protected:
  uint64_t Allocate(uint64_t size) { return memory_.Allocate(0, size).value(); }

  absl::StatusCode Touch(uint64_t address, uint64_t size,
                         Access access = Access::kRead, int device = 0) {
    return memory_.Check(device, address, size, access).code();
  }

  void MapGranule(uint64_t address) {
    const PhysicalMemory physical = memory_.CreatePhysical(0, kGranule).value();
    ASSERT_TRUE(memory_.Map(address, kGranule, physical).ok());
  }

  DeviceMemory memory_{{.limit_per_device = 1 << 30}};
};

using enum absl::StatusCode;

TEST_F(DeviceMemoryTest, HostCanNeitherTouchNorTakeDeviceAddresses) {
  auto* pointer = reinterpret_cast<char*>(Allocate(64));
  EXPECT_DEATH(*static_cast<volatile char*>(pointer) = 1, "");
  EXPECT_EQ(mmap(pointer, kPageSize, PROT_READ,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0),
            MAP_FAILED);
}

TEST_F(DeviceMemoryTest, FreshMemoryIsPoisonedAtEverySize) {
  for (const uint64_t size : {1, 5000, (512 << 20) + 3}) {
    const uint64_t address = Allocate(size);
    for (const uint64_t offset : {uint64_t{0}, size / 2, size - 1}) {
      std::byte byte{};
      ASSERT_TRUE(memory_.Read(0, address + offset, {&byte, 1}).ok());
      EXPECT_EQ(byte, std::byte{kPoisonByte}) << size << " " << offset;
    }
  }
}

TEST_F(DeviceMemoryTest, OverrunsAndStalePointersFault) {
  const uint64_t first = Allocate(256);
  const uint64_t second = Allocate(256);
  EXPECT_EQ(first / kGranule, second / kGranule);
  EXPECT_EQ(Touch(first, 256), kOk);
  EXPECT_EQ(Touch(first, 257), kOutOfRange);
  EXPECT_EQ(Touch(second - 1, 1), kOutOfRange);
  EXPECT_EQ(Touch(first, 1, Access::kRead, /*device=*/1), kPermissionDenied);

  EXPECT_EQ(memory_.Free(first + 8).code(), kInvalidArgument);
  ASSERT_TRUE(memory_.Free(first).ok());
  EXPECT_NE(Allocate(256), first);
  EXPECT_EQ(Touch(first, 1), kOutOfRange);
  EXPECT_EQ(memory_.Free(first).code(), kInvalidArgument);
}

TEST_F(DeviceMemoryTest, PortChecksAlignmentAndForgetsFreedRegions) {
  const uint64_t address = Allocate(12);
  MemoryPort port(memory_, 0);
  EXPECT_NE(port.Translate(address + 8, 4, 4, Access::kWrite), nullptr);
  EXPECT_EQ(port.Translate(address + 2, 4, 4, Access::kWrite), nullptr);
  EXPECT_EQ(port.Explain(address + 2, 4, 4, Access::kWrite).code(),
            kInvalidArgument);
  EXPECT_EQ(port.Translate(address + 8, 8, 8, Access::kWrite), nullptr);
  EXPECT_EQ(port.Explain(address + 8, 8, 8, Access::kWrite).code(),
            kOutOfRange);

  ASSERT_TRUE(memory_.Free(address).ok());
  port.Forget();
  EXPECT_EQ(port.Translate(address, 4, 4, Access::kWrite), nullptr);
}

TEST_F(DeviceMemoryTest, LimitIsPerDeviceAndRefundedOnFree) {
  const uint64_t address = Allocate(1 << 30);
  EXPECT_EQ(memory_.Allocate(0, 1).status().code(), kResourceExhausted);
  EXPECT_TRUE(memory_.Allocate(1, 1).ok());
  ASSERT_TRUE(memory_.Free(address).ok());
  EXPECT_EQ(memory_.BytesInUse(0), 0);
}

TEST_F(DeviceMemoryTest, WantedAddressIsOnlyAHint) {
  EXPECT_EQ(memory_.Reserve(kGranule, 0, kFreeAddress).value(), kFreeAddress);
  EXPECT_NE(memory_.Reserve(kGranule, 0, kFreeAddress).value(), kFreeAddress);
  ASSERT_TRUE(memory_.Unreserve(kFreeAddress, kGranule).ok());

  DeviceMemory refusing({.refuse_addresses = true});
  EXPECT_NE(refusing.Reserve(kGranule, 0, kFreeAddress).value(), kFreeAddress);
  EXPECT_EQ(memory_.Reserve(100, 0, 0).status().code(), kInvalidArgument);
}

TEST_F(DeviceMemoryTest, GranuleOfAFreedAllocationCanBeReserved) {
  const uint64_t address = Allocate(64);
  ASSERT_TRUE(memory_.Free(address).ok());
  EXPECT_EQ(memory_.Reserve(kGranule, 0, address).value(), address);
}

TEST_F(DeviceMemoryTest, MappingNeedsAReservationAndThenAccess) {
  const PhysicalMemory physical = memory_.CreatePhysical(0, kGranule).value();
  EXPECT_EQ(memory_.Map(kFreeAddress, kGranule, physical).code(),
            kInvalidArgument);
  const uint64_t address = memory_.Reserve(kGranule, 0, 0).value();
  EXPECT_EQ(Touch(address, 1), kOutOfRange);
  EXPECT_EQ(memory_.Map(address, kPageSize, physical).code(), kInvalidArgument);
  ASSERT_TRUE(memory_.Map(address, kGranule, physical).ok());
  EXPECT_EQ(memory_.Map(address, kGranule, physical).code(), kInvalidArgument);
  EXPECT_EQ(Touch(address, 1), kPermissionDenied);

  ASSERT_TRUE(memory_.SetAccess(address, kGranule, 0, true, false).ok());
  EXPECT_EQ(Touch(address, 1), kOk);
  EXPECT_EQ(Touch(address, 1, Access::kWrite), kPermissionDenied);
  EXPECT_EQ(memory_.Unreserve(address, kGranule).code(), kInvalidArgument);
  EXPECT_EQ(memory_.Unmap(address, kPageSize).code(), kInvalidArgument);
  EXPECT_TRUE(memory_.Unmap(address, kGranule).ok());
  EXPECT_TRUE(memory_.Unreserve(address, kGranule).ok());
}

TEST_F(DeviceMemoryTest, CopiesCrossAdjacentMappings) {
  const uint64_t address = memory_.Reserve(2 * kGranule, 0, 0).value();
  MapGranule(address);
  MapGranule(address + kGranule);
  EXPECT_EQ(memory_.BytesInUse(0), 2 * kGranule);
  ASSERT_TRUE(memory_.SetAccess(address, 2 * kGranule, 0, true, true).ok());

  const std::array written = {std::byte{1}, std::byte{2}};
  std::array<std::byte, 2> read = {};
  ASSERT_TRUE(memory_.Write(0, address + kGranule - 1, written).ok());
  ASSERT_TRUE(memory_.Read(0, address + kGranule - 1, read).ok());
  EXPECT_EQ(read, written);
  ASSERT_TRUE(memory_.Unmap(address, 2 * kGranule).ok());
  EXPECT_EQ(memory_.BytesInUse(0), 0);
}

TEST_F(DeviceMemoryTest, HostMemoryIsReachableOnlyOnceExposed) {
  std::byte host{7};
  const auto address = reinterpret_cast<uint64_t>(&host);
  EXPECT_EQ(Touch(address, 1), kOutOfRange);
  ASSERT_TRUE(memory_.ExposeHost(&host, 1, Rights::Only(0)).ok());
  EXPECT_EQ(Touch(address, 1), kOk);
  EXPECT_FALSE(memory_.IsDeviceAddress(address));

  const uint64_t alias = memory_.AliasHost(&host, 1, Rights::Only(0)).value();
  EXPECT_TRUE(memory_.IsDeviceAddress(alias));
  ASSERT_TRUE(memory_.Write(0, alias, std::array{std::byte{9}}).ok());
  EXPECT_EQ(host, std::byte{9});
}

}  // namespace
}  // namespace omprr::sim
