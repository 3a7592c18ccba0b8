// The baseline for a replay: reads the first BYTES of FILE into new memory, and
// the rest through a small buffer. Usage: plain_read FILE BYTES

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const int file = open(argv[1], O_RDONLY);
  const size_t bytes = strtoull(argv[2], NULL, 10);
  char* memory = malloc(bytes);
  for (size_t at = 0; at < bytes;) {
    const ssize_t count = read(file, memory + at, bytes - at);
    if (count <= 0) return 1;
    at += count;
  }
  static char buffer[1 << 16];
  while (read(file, buffer, sizeof(buffer)) > 0) {
  }
  return 0;
}
