// Under RTLD_DEEPBIND, the recorder and its protobuf would get libstdc++'s own
// operator new, while libstdc++, loaded earlier, uses the program's. Strings
// pass between them, so these definitions send everyone to the program's.

#include <dlfcn.h>

#include <cstddef>
#include <new>

namespace {

template <typename Function>
Function* FindInProgram(const char* name) {
  void* found = dlsym(dlopen(nullptr, RTLD_LAZY), name);
  if (found == nullptr) found = dlsym(RTLD_NEXT, name);
  return reinterpret_cast<Function*>(found);
}

}  // namespace

void* operator new(size_t size) {
  static auto* const allocate = FindInProgram<void*(size_t)>("_Znwm");
  return allocate(size);
}

void operator delete(void* memory) noexcept {
  static auto* const release = FindInProgram<void(void*)>("_ZdlPv");
  release(memory);
}

void* operator new[](size_t size) { return operator new(size); }
void operator delete[](void* memory) noexcept { operator delete(memory); }
void operator delete(void* memory, size_t) noexcept { operator delete(memory); }
void operator delete[](void* memory, size_t) noexcept {
  operator delete(memory);
}
