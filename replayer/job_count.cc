#include "replayer/job_count.h"

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/file.h"

namespace omprr {
namespace {

// The number that follows `key` at the start of a line.
std::optional<uint64_t> NumberIn(const std::string& path,
                                 std::string_view key = "") {
  const std::string text = ReadFile(path).value_or("");
  for (std::string_view line : absl::StrSplit(text, '\n')) {
    uint64_t number = 0;
    if (absl::ConsumePrefix(&line, key) &&
        absl::SimpleAtoi(absl::StripSuffix(line, " kB"), &number))
      return number;
  }
  return std::nullopt;
}

}  // namespace

uint64_t AvailableMemory(const std::string& root) {
  uint64_t available =
      NumberIn(root + "/proc/meminfo", "MemAvailable:").value_or(0) << 10;
  const std::string groups = ReadFile(root + "/proc/self/cgroup").value_or("");
  for (const std::string_view line : absl::StrSplit(groups, '\n')) {
    const std::vector<std::string_view> fields =
        absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() != 3 || (!fields[1].empty() && fields[1] != "memory"))
      continue;
    const char* limit =
        fields[1].empty() ? "/memory.max" : "/memory.limit_in_bytes";
    for (std::string_view group = fields[2];;
         group = group.substr(0, group.rfind('/'))) {
      const std::string path =
          absl::StrCat(root, "/sys/fs/cgroup/", fields[1], group, limit);
      available = std::min(available, NumberIn(path).value_or(available));
      if (!group.starts_with('/')) break;
    }
  }
  return available;
}

uint64_t DefaultJobCount(uint64_t processors, uint64_t memory,
                         uint64_t launch_bytes) {
  // A job may keep a worker for each of three schedules, and half is left
  // alone.
  constexpr uint64_t kCopies = 3;
  constexpr uint64_t kWorkerBytes = 128 << 20;
  // Beyond this, they wait for omprr's own share of the work.
  constexpr uint64_t kMostJobs = 16;
  const uint64_t fitting = memory / 2 / kCopies / (launch_bytes + kWorkerBytes);
  return std::max<uint64_t>(1, std::min({processors, fitting, kMostJobs}));
}

}  // namespace omprr
