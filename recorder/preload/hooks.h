#ifndef OMPRR_RECORDER_PRELOAD_HOOKS_H_
#define OMPRR_RECORDER_PRELOAD_HOOKS_H_

// The interface between libomprr.so, which is small and needs only libc, and
// the recorder proper, which it loads if there is something to record.

#include <cstddef>
#include <cstdint>

#include "runtime/omp/abi.h"

struct ompt_start_tool_result_t;

namespace omprr {

using DataFunction = void(const omp::SourceIdent* location, int64_t device,
                          int32_t count, void** bases, void** begins,
                          int64_t* sizes, int64_t* types, const char** names,
                          void** mappers);
using StartTool = ompt_start_tool_result_t*(unsigned version,
                                            const char* runtime);

// The functions of libomptarget that the recorder stands in front of.
struct OffloadFunctions {
  void (*register_lib)(omp::BinaryDescriptor* descriptor);
  void (*unregister_lib)(omp::BinaryDescriptor* descriptor);
  int (*target_kernel)(const omp::SourceIdent* location, int64_t device,
                       int32_t teams, int32_t threads, void* kernel,
                       omp::KernelArgs* arguments);
  DataFunction* data_begin;
  DataFunction* data_end;
  DataFunction* data_update;
  void (*push_mapper_component)(void* handle, void* base, void* begin,
                                int64_t size, int64_t type, const char* name);
  int (*target_memcpy)(void* to, const void* from, size_t size,
                       size_t to_offset, size_t from_offset, int to_device,
                       int from_device);
  int (*associate_ptr)(const void* host, const void* device_base, size_t size,
                       size_t device_offset, int device);
  int (*disassociate_ptr)(const void* host, int device);
};

// What libomprr.so tells the recorder.
struct Guest {
  // The real functions. Filled in by the time that any hook is called.
  const OffloadFunctions* real;
  const char* directory;  // PREFIX/lib/omprr
  // libomprr.so's own ompt_start_tool.
  StartTool* start_tool;
};

struct Hooks {
  OffloadFunctions offload;
  // `next` is the ompt_start_tool that would have run without the recorder.
  ompt_start_tool_result_t* (*start_tool)(StartTool* next, unsigned version,
                                          const char* runtime);
  bool (*is_recording)();
  void (*set_capturing)(bool on);
  void (*begin_region)(const char* label);
  void (*end_region)();
  void (*at_exit)();
};

// Returns null if this process is not to be recorded, after saying why.
__attribute__((visibility("default"))) const Hooks* StartRecorder(
    const Guest& guest) __asm__("omprr_start_recorder");

}  // namespace omprr

#endif  // OMPRR_RECORDER_PRELOAD_HOOKS_H_
