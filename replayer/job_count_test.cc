#include "replayer/job_count.h"

#include <filesystem>
#include <fstream>

#include "gtest/gtest.h"

namespace omprr {
namespace {

constexpr uint64_t kGiB = 1 << 30;

TEST(JobCountTest, ProcessorsAndMemoryBothLimitIt) {
  EXPECT_EQ(DefaultJobCount(8, 256 * kGiB, kGiB), 8);
  EXPECT_EQ(DefaultJobCount(8, 256 * kGiB, 20 * kGiB), 2);
  EXPECT_EQ(DefaultJobCount(8, 0, kGiB), 1);
}

TEST(JobCountTest, TheTightestControlGroupCounts) {
  const std::string root = testing::TempDir();
  const auto write = [&](const std::string& path, const char* text) {
    std::filesystem::create_directories(
        std::filesystem::path(root + path).parent_path());
    std::ofstream(root + path) << text;
  };
  write("/proc/meminfo", "MemTotal:  900 kB\nMemAvailable:    800 kB\n");
  EXPECT_EQ(AvailableMemory(root), 800 << 10);
  write("/proc/self/cgroup", "3:cpu:/a\n0::/slurm/job/step\n");
  write("/sys/fs/cgroup/slurm/job/step/memory.max", "max\n");
  write("/sys/fs/cgroup/slurm/job/memory.max", "5000\n");
  EXPECT_EQ(AvailableMemory(root), 5000);
  write("/proc/self/cgroup", "4:memory:/job\n");
  write("/sys/fs/cgroup/memory/job/memory.limit_in_bytes", "4000\n");
  EXPECT_EQ(AvailableMemory(root), 4000);
}

}  // namespace
}  // namespace omprr
