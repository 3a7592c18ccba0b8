// Launches kernels until it is killed, or its disk fills, at a seeded point.
// Usage: subject kill|full SEED
//
// The file "finished" holds how many launches, and how many captured ones, had
// finished by then.

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { kRounds = 5, kTicks = 900, kWords = 80000 };
static const int64_t kLeastBytesWritten = (kRounds + 1) * kWords * 8L;

static volatile uint64_t* finished;
static int64_t bytes_until_kill = INT64_MAX;
static int64_t capacity = INT64_MAX;
static uint64_t launches, captured;

static void publish(void) {
  finished[0] = launches;
  finished[1] = captured;
}

// The recorder's writes come here, since the program's definition is first.
ssize_t pwrite(int file, const void* bytes, size_t size, off_t offset) {
  if (offset >= capacity) {
    publish();
    errno = ENOSPC;
    return -1;
  }
  int64_t part = size;
  if (part > capacity - offset) part = capacity - offset;
  if (part > bytes_until_kill) part = bytes_until_kill;
  const ssize_t written = syscall(SYS_pwrite64, file, bytes, part, offset);
  if ((bytes_until_kill -= part) == 0) kill(getpid(), SIGKILL);
  return written;
}

static void kill_after(long nanoseconds) {
  struct sigevent event = {.sigev_notify = SIGEV_SIGNAL,
                           .sigev_signo = SIGKILL};
  const struct itimerspec when = {.it_value = {.tv_nsec = 1 + nanoseconds}};
  timer_t timer;
  if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0) abort();
  timer_settime(timer, 0, &when, NULL);
}

static void stir(uint64_t* words) {
#pragma omp target
  for (int i = 0; i < kWords; ++i) {
    words[i] = (words[i] ^ words[i] >> 31) * 0x9e3779b97f4a7c15 + i;
  }
}

static void tick(void) {
#pragma omp target
  {
  }
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const int file = open("finished", O_RDWR | O_CREAT | O_TRUNC, 0600);
  if (ftruncate(file, 16) != 0) return 2;
  finished = mmap(NULL, 16, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  static uint64_t words[kWords];
  const int is_kill = strcmp(argv[1], "kill") == 0;
  srandom(atoi(argv[2]));
  for (int i = 0; i < kWords; ++i) words[i] = random() << 33 ^ random() << 9;

  // A third of the kills come inside a write, a third at any instruction of a
  // captured launch, and a third at any of the others.
  const long way = is_kill ? random() % 3 : -1;
  const long round_of_kill = random() % kRounds;
  const long tick_of_kill = random() % kTicks;
  if (way == 0) bytes_until_kill = 1 + random() % kLeastBytesWritten;
  if (way < 0) capacity = random() % kLeastBytesWritten;

#pragma omp target data map(words)
  for (int round = 0; round < kRounds; ++round) {
    if (way == 1 && round == round_of_kill) kill_after(random() % 1500000);
    stir(words);
    ++launches, ++captured;
    for (int i = 0; i < kTicks; ++i) {
      if (is_kill) publish();
      if (way == 2 && round == round_of_kill && i == tick_of_kill) {
        kill_after(random() % 20000);
      }
      tick();
      ++launches;
    }
  }
  if (way > 0) sleep(10);
  return 0;
}
