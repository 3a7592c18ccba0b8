#include "bench/measure.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/file.h"
#include "base/status_macros.h"
#include "base/vector/loops.h"

namespace omprr {
namespace {

// It includes the children that have been waited for.
double BytesRead() {
  const std::string counters = ReadFile("/proc/self/io").value_or("");
  return std::strtod(counters.c_str() + (counters.find(' ') + 1), nullptr);
}

[[noreturn]] void Become(Command command) {
  for (std::string& variable : command.environment) putenv(variable.data());
  std::vector<char*> words;
  words.reserve(command.words.size() + 1);
  for (std::string& word : command.words) words.push_back(word.data());
  words.push_back(nullptr);
  dup2(creat("stdout", 0600), STDOUT_FILENO);
  dup2(creat("stderr", 0600), STDERR_FILENO);
  execv(words[0], words.data());
  _exit(127);
}

// In a virtual machine, the first use of a page can cost ten times the rest,
// and which command pays for that is chance.
void TouchMemory(uint64_t size) {
  if (fork() == 0) {
    _exit(mmap(nullptr, size, PROT_READ | PROT_WRITE,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1,
               0) == MAP_FAILED);
  }
  wait(nullptr);
}

absl::StatusOr<Cost> RunOnce(const Command& command, uint64_t memory) {
  for (const char* path : {command.output.c_str(), "stdout", "stderr"}) {
    unlink(path);
  }
  if (memory > 0) TouchMemory(memory);
  const double read_before = BytesRead();
  const auto start = std::chrono::steady_clock::now();
  const pid_t pid = fork();
  if (pid == 0) Become(command);
  int status = 0;
  rusage usage = {};
  if (pid < 0 || wait4(pid, &status, 0, &usage) != pid) {
    return ErrnoStatus("fork");
  }
  const std::chrono::duration<double> elapsed =
      std::chrono::steady_clock::now() - start;
  const double bytes_read = BytesRead() - read_before;
  ASSIGN_OR_RETURN(const std::string printed, ReadFile("stdout"));
  if (!WIFEXITED(status) || WEXITSTATUS(status) != command.exit_status) {
    return absl::InternalError(absl::StrCat(absl::StrJoin(command.words, " "),
                                            " failed:\n", printed,
                                            ReadFile("stderr").value_or("")));
  }
  return Cost{elapsed.count(), std::strtod(printed.c_str(), nullptr),
              1024.0 * usage.ru_maxrss, bytes_read, printed};
}

}  // namespace

absl::StatusOr<std::vector<Cost>> Measure(const std::vector<Command>& commands,
                                          int runs, uint64_t memory) {
  std::vector<Cost> least;
  for (int run = 0; run < runs; ++run) {
    for (size_t i = 0; i < commands.size(); ++i) {
      ASSIGN_OR_RETURN(const Cost cost, RunOnce(commands[i], memory));
      if (run == 0) least.push_back(cost);
      for (double Cost::* const figure :
           {&Cost::seconds, &Cost::own_seconds, &Cost::peak_bytes,
            &Cost::bytes_read}) {
        least[i].*figure = std::min(least[i].*figure, cost.*figure);
      }
    }
  }
  return least;
}

double MeasureHashingRate() {
  constexpr size_t kChunk = 64 << 10;
  const std::string memory(1024 * kChunk, 'x');
  double rate = 0;
  for (int run = 0; run < 5; ++run) {
    const auto start = std::chrono::steady_clock::now();
    for (size_t at = 0; at < memory.size(); at += kChunk)
      Loops().hash(&memory[at], kChunk);
    const std::chrono::duration<double> elapsed =
        std::chrono::steady_clock::now() - start;
    rate = std::max(rate, memory.size() / elapsed.count());
  }
  return rate;
}

}  // namespace omprr
