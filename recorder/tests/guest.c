// Ways for a program to make life hard for a library inside it. The first
// argument chooses one.
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <omp.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "corpus/check.h"

static char** arguments;
static int total;

static void add(int amount) {
#pragma omp target map(total)
  total += amount;
}

static void idle(void) {}

static void exits(void) {
  add(1);
  fprintf(stderr, "goodbye\n");
  printf("total %d\n", total);
  exit(atoi(arguments[2]));
}

static void add_late(void) { add(2); }

static void launches_at_exit(void) {
  atexit(add_late);
  add(1);
}

static void forks(void) {
  add(1);
  const pid_t child = fork();
  add(child == 0 ? 10 : 100);
  if (child == 0) _exit(total == 11 ? 0 : 1);
  int status = 0;
  CHECK(waitpid(child, &status, 0) == child && status == 0 && total == 101);
}

static void execs(void) {
  add(1);
  add(1);
  execl(arguments[0], arguments[0], "exits", "0", NULL);
}

static void changes_directory(void) {
  CHECK(chdir("/") == 0);
  add(1);
}

static void keeps_errno_and_descriptors(void) {
  const int lowest_free = dup(0);
  close(lowest_free);
  errno = EDOM;
  add(1);
  CHECK(errno == EDOM && dlerror() == NULL);
  // libomptarget itself keeps none open.
  CHECK(dup(0) == lowest_free);
}

// As a daemon does. Its own file then has the capture's descriptor.
static void takes_every_descriptor(void) {
  add(1);
  const int own = open("own.txt", O_WRONLY | O_CREAT, 0600);
  for (int fd = own + 1; fd < 600; ++fd) dup2(own, fd);
  add(1);
  CHECK(total == 2);
}

static void large(void) {
  enum { kWords = 1 << 17 };
  static unsigned long words[kWords];
  for (int step = 1; step <= 3; ++step) {
#pragma omp target map(words)
    for (unsigned long i = 0, state = step; i < kWords; ++i) {
      words[i] = state = state * 6364136223846793005ul + 1442695040888963407ul;
    }
  }
  printf("%lu\n", words[kWords - 1]);
}

static int flags[2];

static void* shake_hands(void* side) {
  const int own = side != NULL;
#pragma omp target
  {
    __atomic_store_n(&flags[own], 1, __ATOMIC_SEQ_CST);
    while (!__atomic_load_n(&flags[1 - own], __ATOMIC_SEQ_CST)) continue;
  }
  return NULL;
}

// Two kernels that cannot finish unless they run at the same time.
static void kernels_wait_for_each_other(void) {
#pragma omp target enter data map(to : flags)
  pthread_t other;
  pthread_create(&other, NULL, shake_hands, &other);
  shake_hands(NULL);
  pthread_join(other, NULL);
}

static int shared[4096];

static void scribble_with_copies(int step) {
  shared[4095] = step;
#pragma omp target update to(shared[4095 : 1]) nowait
#pragma omp taskwait
  omp_target_memcpy(omp_get_mapped_ptr(&shared[4094], 0), &step, sizeof(step),
                    0, 0, 0, omp_get_initial_device());
}

// Kernels and copies from three threads, all on one allocation.
static void overlaps(void) {
#pragma omp target enter data map(to : shared)
#pragma omp parallel sections num_threads(3)
  {
    for (int step = 0; step < 40; ++step) {
#pragma omp target
      for (int i = 2048; i < 4094; ++i) ++shared[i];
    }
#pragma omp section
    for (int step = 0; step < 300; ++step) {
#pragma omp target
      for (int i = 0; i < 2048; ++i) ++shared[i];
    }
#pragma omp section
    for (int step = 0; step < 100; ++step) scribble_with_copies(step);
  }
}

// Only the first launch touches the buffer, and only in one place.
static void writes_sparsely(void) {
  enum { kCount = 1 << 20 };
  int* sparse = omp_target_alloc(kCount * sizeof(int), 0);
  for (int step = 0; step < 2; ++step) {
#pragma omp target is_device_ptr(sparse) map(total)
    total = sparse[kCount / 2] = step == 0 ? 7 : sparse[kCount / 2] + 1;
  }
  CHECK(total == 8);
}

static void* print_device(void* unused) {
  printf("device %d\n", omp_get_default_device());
  add(1);
  return unused;
}

static void prints_devices(void) {
  print_device(NULL);
  pthread_t other;
  pthread_create(&other, NULL, print_device, NULL);
  pthread_join(other, NULL);
}

// Calls the ABI as a later compiler would.
static void from_the_future(void) {
  struct {
    unsigned version;
    char rest[100];
  } launch = {.version = 99};
  int (*target_kernel)(void*, long, int, int, void*, void*) =
      dlsym(RTLD_DEFAULT, "__tgt_target_kernel");
  // libomptarget declines a launch on the host before it reads the rest.
  for (int i = 0; i < 2; ++i) {
    CHECK(target_kernel(NULL, omp_get_initial_device(), 1, 1, &launch,
                        &launch) != 0);
  }
  add(1);
}

// The second kernel reaches memory that is freed where the recorder cannot see.
static void pauses(void) {
  enum { kSize = 64 << 20 };
  char* gone = omp_target_alloc(kSize, 0);
  add(1);
  omp_pause_resource_all(strcmp(arguments[2], "hard") == 0 ? omp_pause_hard
                                                           : omp_pause_soft);
  omp_target_free(gone, 0);
#pragma omp target is_device_ptr(gone) map(total)
  total += gone != NULL;
  add(1);
  CHECK(total == 3);
}

static void* add_until_cancelled(void* started) {
  __atomic_store_n((int*)started, 1, __ATOMIC_SEQ_CST);
  // The request is pending during the whole launch.
  while (__atomic_load_n((int*)started, __ATOMIC_SEQ_CST) == 1) continue;
  add(1);
  pthread_testcancel();
  return NULL;
}

static void* wait_in_kernel(void* started) {
  void (*test_cancel)(void) = pthread_testcancel;
#pragma omp target is_device_ptr(started) firstprivate(test_cancel)
  for (;; test_cancel()) __atomic_store_n((int*)started, 1, __ATOMIC_SEQ_CST);
  return NULL;
}

static void cancel(void* (*work)(void*)) {
  int started = 0;
  pthread_t worker;
  pthread_create(&worker, NULL, work, &started);
  while (!__atomic_load_n(&started, __ATOMIC_SEQ_CST)) continue;
  pthread_cancel(worker);
  __atomic_store_n(&started, 2, __ATOMIC_SEQ_CST);
  void* result = NULL;
  CHECK(pthread_join(worker, &result) == 0 && result == PTHREAD_CANCELED);
  add(1);
}

static void cancels_between_kernels(void) { cancel(add_until_cancelled); }
static void cancels_in_a_kernel(void) { cancel(wait_in_kernel); }

// As a pool allocator does, to catch overruns.
static void has_guard_pages(void) {
  for (size_t size = 1 << 14; size <= 1 << 22; size <<= 8) {
    char* pool = omp_target_alloc(size, 0);
    char* guard = pool + size / 2 - (uintptr_t)(pool + size / 2) % 4096;
    CHECK(mprotect(guard, 4096, PROT_NONE) == 0);
    for (int step = 0; step < 2; ++step) {
#pragma omp target is_device_ptr(pool, guard)
      pool[0] = guard[-1] = guard[4096] = step;
    }
    // A leak checker would read it.
    CHECK(mprotect(guard, 4096, PROT_READ | PROT_WRITE) == 0);
  }
}

__attribute__((weak)) void stop_own_tool(void);

static void stops_its_tool(void) {
  add(1);
  stop_own_tool();
  add(1);
}

static void clears_its_environment(void) {
  clearenv();
  add(1);
}

// Says when it is under way, and launches until the file "stop" exists.
static void runs_until_stopped(void) {
  while (access("stop", F_OK) != 0) {
    add(1);
    if (total == 1000) close(1);
    if (total > 1000 && total % 16 == 0) usleep(100);
  }
}

int main(int argc, char** argv) {
  arguments = argv;
#define MODE(function) \
  if (argc > 1 && strcmp(argv[1], #function) == 0) return function(), 0
  MODE(idle);
  MODE(exits);
  MODE(launches_at_exit);
  MODE(forks);
  MODE(execs);
  MODE(changes_directory);
  MODE(keeps_errno_and_descriptors);
  MODE(takes_every_descriptor);
  MODE(large);
  MODE(kernels_wait_for_each_other);
  MODE(overlaps);
  MODE(writes_sparsely);
  MODE(prints_devices);
  MODE(from_the_future);
  MODE(pauses);
  MODE(stops_its_tool);
  MODE(cancels_between_kernels);
  MODE(cancels_in_a_kernel);
  MODE(has_guard_pages);
  MODE(clears_its_environment);
  MODE(runs_until_stopped);

  return 2;
}
