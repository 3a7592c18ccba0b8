#include "recorder/snapshot/host_mappings.h"

#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <string>
#include <string_view>

#include "absl/strings/str_split.h"
#include "base/bytes.h"
#include "base/file.h"

namespace omprr {
namespace {

HostMappings ReadMappings(bool are_readable) {
  HostMappings mappings;
  const std::string text = ReadFile("/proc/self/maps").value_or("");
  for (const std::string_view line :
       absl::StrSplit(text, '\n', absl::SkipEmpty())) {
    // "55d7967cc000-55d7967cd000 r--p offset device inode path"
    uint64_t begin = 0;
    uint64_t end = 0;
    const char* dash = std::from_chars(line.begin(), line.end(), begin, 16).ptr;
    const char* space = std::from_chars(dash + 1, line.end(), end, 16).ptr;
    // On x86-64, whatever can be written can be read.
    const bool is_writable = space[2] == 'w';
    if ((space[1] == 'r' || is_writable) != are_readable || end > INT64_MAX)
      continue;
    mappings.Insert(begin, end - begin,
                    {.is_writable = is_writable,
                     .is_anonymous = std::string_view(space + 4, line.end())
                                         .starts_with("p 00000000 00:00 0 ")});
  }
  return mappings;
}

}  // namespace

HostMappings ReadHostMappings() { return ReadMappings(/*are_readable=*/true); }
HostMappings ReadReservations() { return ReadMappings(/*are_readable=*/false); }

absl::Status ReadHostMemory(uint64_t address, std::span<char> bytes) {
  const iovec to = {bytes.data(), bytes.size()};
  const iovec from = {PointerTo(address), bytes.size()};
  const ssize_t count = process_vm_readv(getpid(), &to, 1, &from, 1, 0);
  if (count < 0 && errno != EFAULT)
    return ErrnoStatus(
        "cannot read host memory (--host-memory never leaves it out)");
  std::ranges::fill(bytes.subspan(std::max<ssize_t>(count, 0)), '\0');
  return absl::OkStatus();
}

bool IsUnmapped(uint64_t address) {
  unsigned char is_resident = 0;
  return mincore(PointerTo(RoundDown(address, kPageSize)), 1, &is_resident) !=
             0 &&
         errno == ENOMEM;
}

}  // namespace omprr
