#include "runtime/host/heap_watch.h"

#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <new>
#include <string_view>
#include <utility>

#include "absl/base/call_once.h"
#include "absl/cleanup/cleanup.h"
#include "base/bytes.h"
#include "runtime/host/loaded_libraries.h"

namespace omprr::heap_watch {
namespace {

using Kind = HeapObject::Kind;
using enum HeapObject::Kind;

// The program's allocator may be the caller, with its own lock held.
class Pages final : public std::pmr::memory_resource {
  void* do_allocate(size_t size, size_t alignment) override {
    // The pool asks for the alignment of its blocks, which are below a page.
    void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || alignment > kPageSize) throw std::bad_alloc();
    return pages;
  }
  void do_deallocate(void* pages, size_t size, size_t) override {
    munmap(pages, size);
  }
  bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }
};

struct State {
  std::mutex mutex;
  Pages pages;
  std::pmr::unsynchronized_pool_resource pool{
      {.largest_required_pool_block = 256}, &pages};
  ObjectTable table{&pool};
  std::atomic<pthread_t> launching_thread = {};
  std::atomic<char> kernels_filler = 0;
  std::atomic<pid_t> process = getpid();
};

// Never destroyed, since the program frees memory until it ends.
State& Shared() {
  alignas(State) static char storage[sizeof(State)];
  static State* const state = new (storage) State;
  return *state;
}

template <typename Function>
auto WithTable(Function function) {
  State& state = Shared();
  if (!state.mutex.try_lock()) {
    // The child of a fork lacks the thread that had the lock, and starts anew.
    // Taking the lock before the fork could deadlock with another library's.
    if (state.process != getpid()) new (&state) State;
    state.mutex.lock();
  }
  const std::lock_guard lock(state.mutex, std::adopt_lock);
  return function(state.table);
}

// Its first use may allocate, so a hook that an allocator calls must not read
// it.
thread_local bool is_unwatched = false;

void* Noted(Kind kind, void* memory, size_t size) {
  if (kind == kFromHost && is_unwatched) return memory;
  if (memory != nullptr &&
      (kind == kFromKernel || Shared().launching_thread != pthread_self()))
    WithTable(
        [&](ObjectTable& table) { table.Add(AddressOf(memory), size, kind); });
  return memory;
}

char FillerOf(Kind kind) {
  return kind == kFromKernel ? Shared().kernels_filler.load() : 0;
}

void* Cleared(Kind kind, void* memory, size_t begin, size_t end) {
  // An allocator takes anything larger from Linux, which has cleared it. The
  // first touch also decides which processor a page is close to.
  constexpr size_t kLargestReused = 32 << 20;
  if (memory != nullptr && begin < end && end <= kLargestReused)
    std::memset(static_cast<char*>(memory) + begin, FillerOf(kind),
                end - begin);
  return memory;
}

template <Kind kKind>
void* Calloc(size_t count, size_t size) {
  return Noted(kKind, std::calloc(count, size), count * size);
}

template <Kind kKind>
void* Malloc(size_t size) {
  if (FillerOf(kKind) == 0) return Calloc<kKind>(1, size);
  return Noted(kKind, Cleared(kKind, std::malloc(size), 0, size), size);
}

template <Kind kKind>
void* AlignedAlloc(size_t alignment, size_t size) {
  return Noted(kKind,
               Cleared(kKind, std::aligned_alloc(alignment, size), 0, size),
               size);
}

template <Kind kKind>
void* Memalign(size_t alignment, size_t size) {
  return Noted(kKind, Cleared(kKind, memalign(alignment, size), 0, size), size);
}

template <Kind kKind>
int PosixMemalign(void** memory, size_t alignment, size_t size) {
  const int error = posix_memalign(memory, alignment, size);
  if (error == 0) Noted(kKind, Cleared(kKind, *memory, 0, size), size);
  return error;
}

void Release(void* memory, ObjectTable::Free free) {
  if (memory != nullptr && WithTable([&](ObjectTable& table) {
        return table.Remove(AddressOf(memory), free);
      }))
    free(memory);
}

void Free(void* memory) {
  Release(memory, [](void* freed) { std::free(freed); });
}

template <Kind kKind>
void* Realloc(void* memory, size_t size) {
  if (memory == nullptr) return Malloc<kKind>(size);
  std::optional<HeapObject> old;
  const bool is_held = WithTable([&](ObjectTable& table) {
    old = table.Find(AddressOf(memory));
    if (old.has_value() && old->address != AddressOf(memory)) old.reset();
    // Once it has moved, another thread may be given its address.
    return table.IsHeld(AddressOf(memory)) ||
           !table.Remove(AddressOf(memory), nullptr);
  });
  if (is_held && old.has_value()) {
    void* copy = size == 0 ? nullptr : Malloc<kKind>(size);
    if (copy != nullptr) std::memcpy(copy, memory, std::min(size, old->size));
    if (copy != nullptr || size == 0) Free(memory);
    return copy;
  }
  void* moved = std::realloc(memory, size);
  if (moved == nullptr && size != 0 && old.has_value())
    Noted(old->kind, PointerTo(old->address), old->size);
  return Noted(kKind,
               Cleared(kKind, moved, old.has_value() ? old->size : size, size),
               size);
}

template <Kind kKind>
void* New(size_t size) {
  return Noted(kKind, Cleared(kKind, operator new(size), 0, size), size);
}

template <Kind kKind>
void* NewArray(size_t size) {
  return Noted(kKind, Cleared(kKind, operator new[](size), 0, size), size);
}

// Our own import of it may lead to the function below.
std::atomic<void*> programs_new;

void* UnwatchedNew(size_t size) {
  const absl::Cleanup restore = [was = std::exchange(is_unwatched, true)] {
    is_unwatched = was;
  };
  return reinterpret_cast<void* (*)(size_t)>(programs_new.load())(size);
}

void Delete(void* memory) {
  Release(memory, [](void* freed) { operator delete(freed); });
}

void DeleteArray(void* memory) {
  Release(memory, [](void* freed) { operator delete[](freed); });
}

void* Map(void* address, size_t size, int rights, int flags, int file,
          off_t offset) {
  void* pages = mmap(address, size, rights, flags, file, offset);
  return pages == MAP_FAILED ? pages : Noted(kMapping, pages, size);
}

int Unmap(void* pages, size_t size) {
  if (AddressOf(pages) % kPageSize == 0) {
    WithTable([&](ObjectTable& table) {
      table.Unmap(AddressOf(pages), RoundUp(size, kPageSize));
    });
  }
  return munmap(pages, size);
}

template <typename Function>
void* Untyped(Function* function) {
  return reinterpret_cast<void*>(function);
}

template <Kind kKind>
void* AllocatorHook(std::string_view name) {
  if (name == "malloc") return Untyped(Malloc<kKind>);
  if (name == "calloc") return Untyped(Calloc<kKind>);
  if (name == "realloc") return Untyped(Realloc<kKind>);
  if (name == "aligned_alloc") return Untyped(AlignedAlloc<kKind>);
  if (name == "memalign") return Untyped(Memalign<kKind>);
  if (name == "posix_memalign") return Untyped(PosixMemalign<kKind>);
  return name == "free" ? Untyped(Free) : nullptr;
}

template <Kind kKind>
void* NewHook(std::string_view name) {
  if (name == "_Znwm") return Untyped(New<kKind>);
  return name == "_Znam" ? Untyped(NewArray<kKind>) : nullptr;
}

void* DeleteHook(std::string_view name) {
  if (name == "_ZdlPv" || name == "_ZdlPvm") return Untyped(Delete);
  return name == "_ZdaPv" || name == "_ZdaPvm" ? Untyped(DeleteArray) : nullptr;
}

// A kernel's operator new is caught before the C++ library's call of malloc, to
// tell whose object it is.
void* KernelHook(std::string_view name) {
  if (void* hook = NewHook<kFromKernel>(name)) return hook;
  if (void* hook = DeleteHook(name)) return hook;
  return AllocatorHook<kFromKernel>(name);
}

// jemalloc and its like have an operator new that never calls malloc.
bool IsNewReplaced() {
  void* program = dlopen(nullptr, RTLD_LAZY);
  void* allocate = dlsym(program, "_Znwm");
  void* in_cxx_library = dlsym(program, "_ZSt9terminatev");
  dlerror();  // The program must not find a failed look-up there.
  return allocate != nullptr && !InSameLibrary(allocate, in_cxx_library);
}

void Prepare() {
  static absl::once_flag once;
  absl::call_once(once, [] {
    Shared();
    pthread_atfork(nullptr, nullptr, [] {
      WithTable([](ObjectTable&) { Shared().process = getpid(); });
    });
  });
}

void EndRound(pthread_t launching_thread) {
  Shared().launching_thread = launching_thread;
  // The pool that holds the table's list needs the lock, and freeing must not
  // have it.
  std::optional<std::pmr::vector<std::pair<uint64_t, ObjectTable::Free>>>
      postponed;
  WithTable([&](ObjectTable& table) { postponed.emplace(table.EndRound()); });
  for (const auto& [address, free] : *postponed) free(PointerTo(address));
  WithTable([&](ObjectTable&) { postponed.reset(); });
}

}  // namespace

void WatchKernels(const void* address) {
  Prepare();
  RedirectImports(
      address, [](std::string_view name, void*) { return KernelHook(name); });
}

void WatchProgram() {
  Prepare();
  const bool is_new_replaced = IsNewReplaced();
  for (const LoadedLibrary& library : ProgramLibraries()) {
    const auto hook = [&](std::string_view name, void* current) -> void* {
      if (name == "mmap" || name == "mmap64") return Untyped(Map);
      if (name == "munmap") return Untyped(Unmap);
      if (current == KernelHook(name)) return nullptr;
      if (void* found = AllocatorHook<kFromHost>(name);
          found != nullptr || !is_new_replaced)
        return found;
      if (void* found = DeleteHook(name)) return found;
      // What a library makes, one that is not watched may delete.
      return library.path.empty() ? NewHook<kFromHost>(name) : nullptr;
    };
    RedirectImports(PointerTo(library.begin), hook);
  }
}

void BeginLaunch(char filler) {
  Shared().kernels_filler = filler;
  EndRound(pthread_self());
}

void EndLaunch() { EndRound({}); }

void IgnoreObjectsOf(const void* address) {
  void* found = dlsym(dlopen(nullptr, RTLD_LAZY), "_Znwm");
  dlerror();  // The program must not find a failed look-up there.
  if (found == nullptr) return;
  Prepare();
  programs_new = found;
  RedirectImport(address, "_Znwm", Untyped(UnwatchedNew));
}

std::optional<HeapObject> Find(uint64_t address) {
  return WithTable([&](ObjectTable& table) { return table.Find(address); });
}

void Hold(uint64_t address) {
  WithTable([&](ObjectTable& table) { table.Hold(address); });
}

void Adopt(uint64_t address, uint64_t size) {
  WithTable([&](ObjectTable& table) { table.Adopt(address, size); });
}

}  // namespace omprr::heap_watch
