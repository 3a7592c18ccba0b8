// The programs that the benchmark records. Usage: workloads NAME SIZE COUNT
// Each prints the seconds that its main part took.

#include <fcntl.h>
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef CHANGE
#define CHANGE 0
#endif

#pragma omp declare target
static uint64_t noise(uint64_t x) {
  x = (x ^ x >> 31) * 0x9e3779b97f4a7c15 + 0x632be59bd9b4e019;
  x = (x ^ x >> 29) * 0xd6e8feb86659fd93;
  return x ^ x >> 32;
}
#pragma omp end declare target

static uint64_t* random_words(size_t count, uint64_t seed) {
  uint64_t* words = malloc(count * sizeof(*words));
  if (words == NULL) abort();
  for (size_t i = 0; i < count; ++i) words[i] = noise((seed << 40) + i);
  return words;
}

// Random device memory, without a copy of it on the host.
static uint64_t* random_device_words(size_t count) {
  const size_t step = 1 << 17;
  const int device = omp_get_default_device();
  uint64_t* words = omp_target_alloc(count * sizeof(*words), device);
  if (words == NULL) abort();
  for (size_t at = 0; at < count; at += step) {
    const size_t length = count - at < step ? count - at : step;
    uint64_t* part = random_words(length, at / step);
    omp_target_memcpy(words + at, part, length * sizeof(*words), 0, 0, device,
                      omp_get_initial_device());
    free(part);
  }
  return words;
}

static void empty_kernel(void) {
#pragma omp target
  {
  }
}

static double empty(size_t unused, size_t launches) {
  (void)unused;
  empty_kernel();
  const double start = omp_get_wtime();
  for (size_t i = 1; i < launches; ++i) empty_kernel();
  return omp_get_wtime() - start;
}

// Three constant arrays, swept again and again.
static double sweeps(size_t bytes, size_t rounds) {
  const size_t n = bytes / 3 / sizeof(double);
  double* x = malloc(n * sizeof(double));
  double* y = malloc(n * sizeof(double));
  double* z = malloc(n * sizeof(double));
  const double start = omp_get_wtime();
  double total = 0;
#pragma omp target data map(from : x[ : n], y[ : n], z[ : n])
  {
#pragma omp target teams distribute parallel for
    for (size_t i = 0; i < n; ++i) x[i] = y[i] = z[i] = 0.25;
    for (size_t round = 0; round < rounds; ++round) {
#pragma omp target teams distribute parallel for
      for (size_t i = 0; i < n; ++i) y[i] = 0.75 * x[i];
#pragma omp target teams distribute parallel for
      for (size_t i = 0; i < n; ++i) z[i] = x[i] - y[i];
#pragma omp target teams distribute parallel for
      for (size_t i = 0; i < n; ++i) x[i] = y[i] + 2 * z[i];
#pragma omp target teams distribute parallel for reduction(+ : total)
      for (size_t i = 0; i < n; ++i) total += z[i];
    }
  }
  if (!(total > 0 && x[n - 1] > 0)) abort();
  return omp_get_wtime() - start;
}

// One long kernel that looks up a random table, and computes with what it
// finds.
static double lookups(size_t bytes, size_t count) {
  const size_t n = bytes / sizeof(uint64_t);
  const uint64_t* table = random_words(n, 1);
  uint64_t* found = malloc(count * sizeof(*found));
  const double start = omp_get_wtime();
#pragma omp target teams distribute parallel for map(to : table[ : n]) \
    map(from : found[ : count])
  for (size_t i = 0; i < count; ++i) {
    uint64_t word = i;
    for (int step = 0; step < 512; ++step) {
      word = step % 256 == 0 ? table[(word + i) % n] : noise(word);
    }
    found[i] = word;
  }
  return omp_get_wtime() - start;
}

// The same, with nothing to do but wait for the next word.
static double chases(size_t bytes, size_t count) {
  const size_t n = bytes / sizeof(uint64_t);
  const uint64_t* table = random_words(n, 1);
  uint64_t* found = malloc(count * sizeof(*found));
  const double start = omp_get_wtime();
#pragma omp target teams distribute parallel for map(to : table[ : n]) \
    map(from : found[ : count])
  for (size_t i = 0; i < count; ++i) {
    uint64_t word = i;
    for (int hop = 0; hop < 16; ++hop) word = table[(word + i) % n];
    found[i] = word;
  }
  return omp_get_wtime() - start;
}

// Each launch reads one of 16 random buffers, and changes 64 scattered words.
static double state(size_t bytes, size_t launches) {
  enum { kBuffers = 16, kChanges = 64 };
  const size_t n = bytes / kBuffers / sizeof(uint64_t);
  uint64_t* buffers[kBuffers];
  for (int b = 0; b < kBuffers; ++b) {
    uint64_t* buffer = buffers[b] = random_words(n, b);
#pragma omp target enter data map(to : buffer[ : n])
  }
  const double start = omp_get_wtime();
  for (size_t launch = 0; launch < launches; ++launch) {
    uint64_t* buffer = buffers[launch % kBuffers];
#pragma omp target
    {
      uint64_t sum = 0;
#pragma omp parallel for reduction(+ : sum)
      for (size_t i = 0; i < n; ++i) sum += buffer[i];
      for (int i = 0; i < kChanges; ++i) buffer[noise(sum + i) % n] ^= sum;
    }
  }
  return omp_get_wtime() - start;
}

// One launch that reaches one random buffer, and changes every `stride`-th
// word.
static double fresh(size_t bytes, size_t stride) {
  const size_t n = bytes / sizeof(uint64_t);
  uint64_t* words = random_device_words(n);
  const double start = omp_get_wtime();
#pragma omp target is_device_ptr(words)
  for (size_t i = 0; i < n; i += stride) words[i] = noise(words[i] + CHANGE);
  return omp_get_wtime() - start;
}

// The baseline for `fresh`.
static double plain_write(size_t bytes, size_t unused) {
  (void)unused;
  const char* data = (const char*)random_device_words(bytes / sizeof(uint64_t));
  const double start = omp_get_wtime();
  const int file = open("plain.bin", O_WRONLY | O_CREAT | O_TRUNC, 0600);
  for (size_t at = 0; at < bytes;) {
    const ssize_t count = write(file, data + at, bytes - at);
    if (count <= 0) abort();
    at += count;
  }
  close(file);
  return omp_get_wtime() - start;
}

// Each launch gives a small buffer new contents.
static double steps(size_t bytes, size_t launches) {
  const size_t n = bytes / sizeof(uint64_t);
  uint64_t* words = random_device_words(n);
  const double start = omp_get_wtime();
  for (size_t launch = 0; launch < launches; ++launch) {
#pragma omp target is_device_ptr(words)
    for (size_t i = 0; i < n; ++i) words[i] = noise(words[i]);
  }
  return omp_get_wtime() - start;
}

// One launch that reaches every one of many allocations.
static double nodes(size_t bytes, size_t count) {
  const int device = omp_get_default_device();
  uint64_t* last = NULL;
  uint64_t* node = calloc(bytes, 1);
  const double start = omp_get_wtime();
  for (size_t i = 0; i < count; ++i) {
    node[0] = (uintptr_t)last;
    last = omp_target_alloc(bytes, device);
    omp_target_memcpy(last, node, bytes, 0, 0, device,
                      omp_get_initial_device());
  }
#pragma omp target is_device_ptr(last)
  for (uint64_t* at = last; at != NULL; at = (uint64_t*)at[0]) ++at[1];
  return omp_get_wtime() - start;
}

int main(int argc, char** argv) {
  static const struct {
    const char* name;
    double (*run)(size_t size, size_t count);
  } kWorkloads[] = {
      {"empty", empty}, {"sweeps", sweeps}, {"lookups", lookups},
      {"state", state}, {"fresh", fresh},   {"write", plain_write},
      {"steps", steps}, {"nodes", nodes},   {"chases", chases}};
  for (size_t i = 0; argc == 4 && i < sizeof(kWorkloads) / sizeof(*kWorkloads);
       ++i) {
    if (strcmp(argv[1], kWorkloads[i].name) != 0) continue;
    printf("%.9f\n", kWorkloads[i].run(strtoull(argv[2], NULL, 10),
                                       strtoull(argv[3], NULL, 10)));
    return 0;
  }
  fputs("usage: workloads NAME SIZE COUNT\n", stderr);
  return 2;
}
