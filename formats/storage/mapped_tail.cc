#include "formats/storage/mapped_tail.h"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <string>

#include "base/bytes.h"
#include "base/file.h"
#include "base/pages.h"

namespace omprr {
namespace {

constexpr uint64_t kMappedSize = MappedTail::kSize + kPageSize;

std::atomic<char*> current;
std::atomic<bool> lost;
struct sigaction earlier_action;

void OnBusError(int signal, siginfo_t* info, void* context) {
  char* memory = current.load();
  const bool is_fault = info->si_code > 0;
  if (is_fault && memory != nullptr &&
      AddressOf(info->si_addr) - AddressOf(memory) < kMappedSize &&
      mmap(memory, kMappedSize, PROT_READ | PROT_WRITE,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == memory) {
    lost = true;
  } else if (earlier_action.sa_handler == SIG_DFL ||
             earlier_action.sa_handler == SIG_IGN ||
             (earlier_action.sa_flags & SA_RESETHAND) != 0) {
    // A fault happens again by itself.
    sigaction(signal, &earlier_action, nullptr);
    if (!is_fault) raise(signal);
  } else if ((earlier_action.sa_flags & SA_SIGINFO) != 0) {
    earlier_action.sa_sigaction(signal, info, context);
  } else {
    earlier_action.sa_handler(signal);
  }
}

bool InstallHandler() {
  struct sigaction action = {};
  action.sa_sigaction = OnBusError;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  return sigaction(SIGBUS, &action, &earlier_action) == 0;
}

}  // namespace

std::unique_ptr<MappedTail> MappedTail::Create(int fd, uint64_t begin) {
  // Real zeros, not a hole, so that a full disk fails here.
  static const std::string& zeros = *new std::string(kSize, '\0');
  if (current.load() != nullptr || !WriteAt(fd, begin, zeros).ok()) {
    return nullptr;
  }
  const uint64_t page = RoundDown(begin, kPageSize);
  void* memory = mmap(nullptr, kMappedSize, PROT_READ | PROT_WRITE, MAP_SHARED,
                      fd, static_cast<off_t>(page));
  if (memory == MAP_FAILED) return nullptr;
  // One call costs less than a fault for each page.
  PrepareForWriting(memory, kSize);
  [[maybe_unused]] static const bool installed = InstallHandler();
  lost = false;
  current = static_cast<char*>(memory);
  return std::unique_ptr<MappedTail>(
      new MappedTail(current, page, begin + kSize));
}

MappedTail::~MappedTail() {
  current = nullptr;
  munmap(memory_, kMappedSize);
}

bool MappedTail::Store(uint64_t offset, std::string_view header,
                       std::string_view payload) {
  char* record = memory_ + (offset - begin_);
  std::ranges::copy(payload, record + header.size());
  std::atomic_signal_fence(std::memory_order_seq_cst);
  std::ranges::copy(header, record);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  return !lost.load(std::memory_order_relaxed);
}

}  // namespace omprr
