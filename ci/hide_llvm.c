// For LD_AUDIT: makes the loader find none of this machine's LLVM, nor any
// other library that a machine with only a GPU's driver would lack.
#define _GNU_SOURCE
#include <link.h>
#include <stdint.h>
#include <string.h>

unsigned la_version(unsigned version) { return version; }

char* la_objsearch(const char* path, uintptr_t* cookie, unsigned flag) {
  (void)cookie, (void)flag;
  static const char* const kHidden[] = {
      "LLVM",   "libomp.", "libomptarget", "protobuf", "libz3",
      "libelf", "libdw",   "libffi",       "libxml2",  "libicu"};
  if (strstr(path, "/usr/lib/") == NULL && strncmp(path, "/lib/", 5) != 0)
    return (char*)path;
  for (size_t i = 0; i < sizeof(kHidden) / sizeof(*kHidden); ++i) {
    if (strstr(path, kHidden[i]) != NULL) return NULL;
  }
  return (char*)path;
}
