#include "recorder/snapshot/untouched_chunks.h"

#include <sys/mman.h>

#include <span>

#include "base/bytes.h"
#include "base/file.h"
#include "formats/storage/chunk.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace omprr {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

constexpr uint64_t kSize = 4 * kChunkSize;

class UntouchedChunksTest : public testing::Test {
 protected:
  void Map(int flags, int fd = -1) {
    void* start = mmap(nullptr, kSize, PROT_READ | PROT_WRITE, flags, fd, 0);
    ASSERT_NE(start, MAP_FAILED);
    memory_ = {static_cast<char*>(start), kSize};
    madvise(start, kSize, MADV_NOHUGEPAGE);
  }
  void TearDown() override { munmap(memory_.data(), memory_.size()); }

  std::vector<bool> Find(uint64_t offset = 0) const {
    return FindUntouchedChunks(AddressOf(&memory_[offset]), kSize - offset,
                               ReadHostMappings());
  }

  std::span<char> memory_;
};

TEST_F(UntouchedChunksTest, OneWrittenByteCounts) {
  Map(MAP_PRIVATE | MAP_ANONYMOUS);
  EXPECT_THAT(Find(), ElementsAre(true, true, true, true));
  memory_[2 * kChunkSize - 1] = 1;
  memory_[3 * kChunkSize] = 1;
  EXPECT_THAT(Find(), ElementsAre(true, false, true, false));
}

TEST_F(UntouchedChunksTest, APageCountsForBothChunksThatShareIt) {
  Map(MAP_PRIVATE | MAP_ANONYMOUS);
  memory_[2 * kChunkSize] = 1;
  EXPECT_THAT(Find(16), ElementsAre(true, false, false, true));
}

TEST_F(UntouchedChunksTest, AFileIsNeverTakenForZeros) {
  const Descriptor file(memfd_create("contents", 0));
  ASSERT_TRUE(WriteAt(file.get(), 0, std::string(kSize, 'x')).ok());
  Map(MAP_PRIVATE, file.get());
  EXPECT_THAT(Find(), Each(false));
}

TEST_F(UntouchedChunksTest, NorIsSharedMemory) {
  Map(MAP_SHARED | MAP_ANONYMOUS);
  EXPECT_THAT(Find(), Each(false));
}

TEST_F(UntouchedChunksTest, NorIsARangeThatRunsOnIntoEither) {
  Map(MAP_PRIVATE | MAP_ANONYMOUS);
  ASSERT_NE(mmap(&memory_[3 * kChunkSize], kChunkSize, PROT_READ,
                 MAP_SHARED | MAP_ANONYMOUS | MAP_FIXED, -1, 0),
            MAP_FAILED);
  EXPECT_THAT(Find(), Each(false));
}

}  // namespace
}  // namespace omprr
