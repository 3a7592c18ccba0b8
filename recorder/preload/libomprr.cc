// libomprr.so: the functions that a program calls in place of libomptarget's.
//
// It is preloaded into shells and launchers too, and a library's constructor
// can call it before its own has run. So it needs only libc, has no
// constructor, and loads the recorder proper on first use.

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>

#include <atomic>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "recorder/notes.h"
#include "recorder/omprr.h"
#include "recorder/preload/hooks.h"

namespace omprr {
namespace {

pthread_mutex_t start_mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
OffloadFunctions real;
const Hooks* hooks;
// The recorder's functions or the real ones, once libomptarget has been found.
std::atomic<const OffloadFunctions*> active;
bool tried_to_start;
bool registered;

bool RecordingIsWanted() {
  const char* path = std::getenv("OMPRR_RECORD");
  return path != nullptr && *path != '\0';
}

// The path of a loaded library whose file name starts with `prefix`.
const char* FindLoaded(const char* prefix) {
  struct Search {
    const char* prefix;
    const char* path;
  } search = {prefix, nullptr};
  dl_iterate_phdr(
      [](dl_phdr_info* library, size_t, void* data) {
        auto& s = *static_cast<Search*>(data);
        const char* slash = std::strrchr(library->dlpi_name, '/');
        if (slash == nullptr ||
            std::strncmp(slash + 1, s.prefix, std::strlen(s.prefix)) != 0) {
          return 0;
        }
        s.path = library->dlpi_name;
        return 1;
      },
      &search);
  return search.path;
}

// A runtime that came in by dlopen is not among the libraries after this one.
// The handle stays open, so that the function does not go away.
template <typename Function>
void Resolve(Function*& function, const char* name) {
  void* found = nullptr;
  if (const char* path = FindLoaded("libomptarget")) {
    found = dlsym(dlopen(path, RTLD_LAZY | RTLD_NOLOAD), name);
  }
  void* next = dlsym(RTLD_NEXT, name);
  if (next == nullptr && found == nullptr) {
    if (const char* path = FindLoaded("libgomp")) {
      found = dlsym(dlopen(path, RTLD_LAZY | RTLD_NOLOAD), name);
    }
  }
  function = reinterpret_cast<Function*>(next != nullptr ? next : found);
}

ompt_start_tool_result_t* StartOwnTool(unsigned version, const char* runtime);

void WarnNotRecording(const char* cause) {
  char message[2 * PATH_MAX];
  std::snprintf(message, sizeof(message), "not recording: %s", cause);
  Warn(message);
  SendNote(Note::kStopped, "");
}

const Hooks* LoadRecorder() {
  static char directory[PATH_MAX + 8];
  Dl_info self;
  if (dladdr(&real, &self) == 0 ||
      realpath(self.dli_fname, directory) == nullptr) {
    WarnNotRecording("libomprr.so cannot find its own file");
    return nullptr;
  }
  std::memcpy(std::strrchr(directory, '/'), "/omprr", sizeof("/omprr"));
  char path[sizeof(directory) + 32];
  std::snprintf(path, sizeof(path), "%s/libomprr_recorder.so", directory);

  // Its protobuf, RE2 and C++ library are its own, and hidden.
  void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  void* start =
      library == nullptr ? nullptr : dlsym(library, "omprr_start_recorder");
  if (start == nullptr) {
    WarnNotRecording(dlerror());
    return nullptr;
  }
  return reinterpret_cast<decltype(&StartRecorder)>(start)(
      {.real = &real, .directory = directory, .start_tool = StartOwnTool});
}

// Null if the process is not being recorded.
const Hooks* RecorderHooks() {
  pthread_mutex_lock(&start_mutex);
  if (!tried_to_start) {
    tried_to_start = true;
    if (RecordingIsWanted()) hooks = LoadRecorder();
  }
  pthread_mutex_unlock(&start_mutex);
  return hooks;
}

[[gnu::cold]] const OffloadFunctions& FindFunctions() {
  pthread_mutex_lock(&start_mutex);
  Resolve(real.register_lib, "__tgt_register_lib");
  Resolve(real.unregister_lib, "__tgt_unregister_lib");
  Resolve(real.target_kernel, "__tgt_target_kernel");
  Resolve(real.data_begin, "__tgt_target_data_begin_mapper");
  Resolve(real.data_end, "__tgt_target_data_end_mapper");
  Resolve(real.data_update, "__tgt_target_data_update_mapper");
  Resolve(real.push_mapper_component, "__tgt_push_mapper_component");
  Resolve(real.target_memcpy, "omp_target_memcpy");
  Resolve(real.associate_ptr, "omp_target_associate_ptr");
  Resolve(real.disassociate_ptr, "omp_target_disassociate_ptr");
  const OffloadFunctions* functions = &real;
  // Another vendor's runtime has only the omp_target_ functions.
  if (real.register_lib != nullptr) {
    if (RecorderHooks() != nullptr) functions = &hooks->offload;
    active.store(functions, std::memory_order_release);
  }
  dlerror();  // The program must not find our failed look-ups there.
  pthread_mutex_unlock(&start_mutex);
  return *functions;
}

const OffloadFunctions& Functions() {
  const OffloadFunctions* functions = active.load(std::memory_order_acquire);
  return functions != nullptr ? *functions : FindFunctions();
}

// While recording, a nowait data construct blocks the thread of its own task,
// so that no copy is still in flight when memory is captured.
template <DataFunction* OffloadFunctions::* kBlocking>
void DataNowait(const char* name, const omp::SourceIdent* location,
                int64_t device, const omp::MapList& maps) {
  const OffloadFunctions& functions = Functions();
  if (&functions != &real) {
    return (functions.*kBlocking)(location, device, maps.count, maps.bases,
                                  maps.begins, maps.sizes, maps.types,
                                  maps.names, maps.mappers);
  }
  // The task has waited for its dependences, so the runtime ignores them.
  using Nowait =
      void(const omp::SourceIdent*, int64_t, int32_t, void**, void**, int64_t*,
           int64_t*, const char**, void**, int32_t, void*, int32_t, void*);
  static std::atomic<Nowait*> resolved;
  Nowait* nowait = resolved.load();
  if (nowait == nullptr) {
    Resolve(nowait, name);
    resolved.store(nowait);
  }
  nowait(location, device, maps.count, maps.bases, maps.begins, maps.sizes,
         maps.types, maps.names, maps.mappers, 0, nullptr, 0, nullptr);
}

ompt_start_tool_result_t* StartOwnTool(unsigned version, const char* runtime) {
  auto* next =
      reinterpret_cast<StartTool*>(dlsym(RTLD_NEXT, "ompt_start_tool"));
  if (const Hooks* recorder = RecorderHooks()) {
    return recorder->start_tool(next, version, runtime);
  }
  return next == nullptr ? nullptr : next(version, runtime);
}

[[gnu::destructor]] void AtExit() {
  if (registered) {
    if (hooks != nullptr) hooks->at_exit();
  } else if (!RecordingIsWanted()) {
    return;
  } else if (FindLoaded("libnvomp") != nullptr ||
             FindLoaded("libacchost") != nullptr) {
    ExplainEmptyRun(
        "the program uses NVIDIA's HPC offload runtime (nvc++), and omprr "
        "records only programs on LLVM's libomptarget. Build it with Clang");
  } else if (FindLoaded("libgomp") != nullptr) {
    ExplainEmptyRun(
        "the program uses GCC's OpenMP runtime (libgomp), and omprr records "
        "only programs on LLVM's libomptarget. Build it with Clang");
  } else if (std::getenv(kSessionVariable) == nullptr) {
    // Under `omprr record`, this may be only a shell that starts the program.
    ExplainEmptyRun(kNoDeviceCode);
  }
}

}  // namespace
}  // namespace omprr

using omprr::Functions;
using omprr::OffloadFunctions;
using omprr::RecorderHooks;
namespace omp = omprr::omp;

extern "C" {

void __tgt_register_lib(omp::BinaryDescriptor* descriptor) {
  omprr::registered = true;
  if (Functions().register_lib == nullptr) {
    omprr::Warn("libomptarget is not loaded; link without -Wl,--as-needed");
    std::abort();
  }
  Functions().register_lib(descriptor);
}

void __tgt_unregister_lib(omp::BinaryDescriptor* descriptor) {
  Functions().unregister_lib(descriptor);
}

int __tgt_target_kernel(const omp::SourceIdent* location, int64_t device,
                        int32_t teams, int32_t threads, void* kernel,
                        omp::KernelArgs* arguments) {
  return Functions().target_kernel(location, device, teams, threads, kernel,
                                   arguments);
}

#define DEFINE_DATA_CONSTRUCT(name)                                        \
  void __tgt_target_##name##_mapper(                                       \
      const omp::SourceIdent* location, int64_t device, int32_t count,     \
      void** bases, void** begins, int64_t* sizes, int64_t* types,         \
      const char** names, void** mappers) {                                \
    Functions().name(location, device, count, bases, begins, sizes, types, \
                     names, mappers);                                      \
  }                                                                        \
  void __tgt_target_##name##_nowait_mapper(                                \
      const omp::SourceIdent* location, int64_t device, int32_t count,     \
      void** bases, void** begins, int64_t* sizes, int64_t* types,         \
      const char** names, void** mappers) {                                \
    omprr::DataNowait<&OffloadFunctions::name>(                            \
        __func__, location, device,                                        \
        {count, bases, begins, sizes, types, names, mappers});             \
  }

DEFINE_DATA_CONSTRUCT(data_begin)
DEFINE_DATA_CONSTRUCT(data_end)
DEFINE_DATA_CONSTRUCT(data_update)

void __tgt_push_mapper_component(void* handle, void* base, void* begin,
                                 int64_t size, int64_t type, const char* name) {
  Functions().push_mapper_component(handle, base, begin, size, type, name);
}

int omp_target_memcpy(void* to, const void* from, size_t size, size_t to_offset,
                      size_t from_offset, int to_device, int from_device) {
  return Functions().target_memcpy(to, from, size, to_offset, from_offset,
                                   to_device, from_device);
}

int omp_target_associate_ptr(const void* host, const void* device_base,
                             size_t size, size_t device_offset, int device) {
  return Functions().associate_ptr(host, device_base, size, device_offset,
                                   device);
}

int omp_target_disassociate_ptr(const void* host, int device) {
  return Functions().disassociate_ptr(host, device);
}

ompt_start_tool_result_t* ompt_start_tool(unsigned version,
                                          const char* runtime) {
  return omprr::StartOwnTool(version, runtime);
}

int omprr_is_recording() {
  return RecorderHooks() != nullptr && RecorderHooks()->is_recording();
}

void omprr_start_capture() {
  if (RecorderHooks() != nullptr) RecorderHooks()->set_capturing(true);
}

void omprr_stop_capture() {
  if (RecorderHooks() != nullptr) RecorderHooks()->set_capturing(false);
}

void omprr_begin_region(const char* label) {
  if (RecorderHooks() != nullptr) RecorderHooks()->begin_region(label);
}

void omprr_end_region() {
  if (RecorderHooks() != nullptr) RecorderHooks()->end_region();
}

}  // extern "C"
