#include "recorder/intercept/ompt_tool.h"

#include <dlfcn.h>
#include <omp-tools.h>

#include <array>
#include <cstdlib>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/bytes.h"
#include "recorder/intercept/offload_runtime.h"
#include "runtime/host/loaded_libraries.h"

namespace omprr {
namespace {

DeviceEvents* events;
// A tool in the executable, from which PrepareOmpt took libomp's call.
StartTool* displaced_start_tool;
ompt_start_tool_result_t* other_tool;
ompt_function_lookup_t real_lookup;
// The other tool's callbacks for the events that pass through here.
std::array<ompt_callback_t, 64> other_callbacks;

template <typename Callback, typename... Arguments>
bool Forward(ompt_callbacks_t event, Arguments... arguments) {
  const auto callback = reinterpret_cast<Callback>(other_callbacks[event]);
  if (callback != nullptr) callback(arguments...);
  return callback != nullptr;
}

void OnDeviceInitialize(int device, const char* type, ompt_device_t* handle,
                        ompt_function_lookup_t lookup, const char* text) {
  events->DeviceStarted(device, type == nullptr ? "" : type);
  Forward<ompt_callback_device_initialize_t>(
      ompt_callback_device_initialize, device, type, handle, lookup, text);
}

void OnDeviceFinalize(int device) {
  events->DeviceStopped(device);
  Forward<ompt_callback_device_finalize_t>(ompt_callback_device_finalize,
                                           device);
}

void OnDeviceLoad(int device, const char* file, int64_t offset, void* vma,
                  size_t size, void* image, void* loaded, uint64_t id) {
  events->ImageLoaded(device, static_cast<const char*>(image));
  Forward<ompt_callback_device_load_t>(ompt_callback_device_load, device, file,
                                       offset, vma, size, image, loaded, id);
}

void OnDataOperation(ompt_scope_endpoint_t endpoint, ompt_data_t* task,
                     ompt_data_t* region, ompt_id_t* id,
                     ompt_target_data_op_t kind, void* from, int from_device,
                     void* to, int to_device, size_t size, const void* code) {
  if (OffloadRuntime::IsOwnWork()) return;
  const bool allocates =
      kind == ompt_target_data_alloc || kind == ompt_target_data_alloc_async;
  if (endpoint != ompt_scope_end) {
    events->OperationBegins();
    // Afterwards, another thread may already have been given the address.
    if (kind == ompt_target_data_delete ||
        kind == ompt_target_data_delete_async) {
      events->Freed(from_device, AddressOf(from));
    } else if (!allocates && to != nullptr) {
      events->Copied(to_device, AddressOf(to), size, AddressOf(from));
    }
  }
  if (endpoint != ompt_scope_begin) {
    if (allocates) {
      events->Allocated(to_device, AddressOf(to), size, AddressOf(from));
    }
    events->OperationEnded();
  }
  // Because we take the two-part event, the runtime drops the older, single
  // one.
  if (!Forward<ompt_callback_target_data_op_emi_t>(
          ompt_callback_target_data_op_emi, endpoint, task, region, id, kind,
          from, from_device, to, to_device, size, code) &&
      endpoint != ompt_scope_begin) {
    static ompt_id_t last_id = 0;
    Forward<ompt_callback_target_data_op_t>(
        ompt_callback_target_data_op, region == nullptr ? 0 : region->value,
        __atomic_add_fetch(&last_id, 1, __ATOMIC_RELAXED), kind, from,
        from_device, to, to_device, size, code);
  }
}

template <ompt_callbacks_t kEvent, typename Callback>
struct UnlessOwnWork;

template <ompt_callbacks_t kEvent, typename... Arguments>
struct UnlessOwnWork<kEvent, void (*)(Arguments...)> {
  static void Call(Arguments... arguments) {
    if (OffloadRuntime::IsOwnWork()) return;
    Forward<void (*)(Arguments...)>(kEvent, arguments...);
  }
};

template <typename Function>
ompt_set_result_t Register(ompt_callbacks_t event, Function* callback) {
  return reinterpret_cast<ompt_set_callback_t>(real_lookup(
      "ompt_set_callback"))(event, reinterpret_cast<ompt_callback_t>(callback));
}

// The other tool's ompt_set_callback.
ompt_set_result_t SetOtherCallback(ompt_callbacks_t event,
                                   ompt_callback_t callback) {
  switch (event) {
    case ompt_callback_target:
      other_callbacks[event] = callback;
      return Register(
          event,
          UnlessOwnWork<ompt_callback_target, ompt_callback_target_t>::Call);
    case ompt_callback_target_emi:
      other_callbacks[event] = callback;
      return Register(event, UnlessOwnWork<ompt_callback_target_emi,
                                           ompt_callback_target_emi_t>::Call);
    case ompt_callback_device_initialize:
    case ompt_callback_device_finalize:
    case ompt_callback_device_load:
    case ompt_callback_target_data_op:
    case ompt_callback_target_data_op_emi:
      other_callbacks[event] = callback;
      return ompt_set_always;
    default:
      return Register(event, callback);
  }
}

// The other tool's ompt_finalize_tool, which finalises ours too.
void FinalizeForOtherTool() {
  events->EventsEnded("the program's OMPT tool called ompt_finalize_tool");
  real_lookup("ompt_finalize_tool")();
}

ompt_interface_fn_t LookUpForOtherTool(const char* name) {
  if (std::strcmp(name, "ompt_finalize_tool") == 0) return FinalizeForOtherTool;
  return std::strcmp(name, "ompt_set_callback") == 0
             ? reinterpret_cast<ompt_interface_fn_t>(SetOtherCallback)
             : real_lookup(name);
}

int Initialize(ompt_function_lookup_t lookup, int host_device, ompt_data_t*) {
  real_lookup = lookup;
  if (other_tool != nullptr &&
      other_tool->initialize(LookUpForOtherTool, host_device,
                             &other_tool->tool_data) == 0) {
    // It declined, so it must get no events.
    other_tool = nullptr;
    other_callbacks = {};
    for (int event = ompt_callback_thread_begin; event <= ompt_callback_error;
         ++event) {
      Register<void()>(static_cast<ompt_callbacks_t>(event), nullptr);
    }
  }
  Register(ompt_callback_device_initialize, OnDeviceInitialize);
  Register(ompt_callback_device_finalize, OnDeviceFinalize);
  Register(ompt_callback_device_load, OnDeviceLoad);
  Register(ompt_callback_target_data_op_emi, OnDataOperation);
  return 1;
}

// libomp does not start its tool again when it restarts after a hard pause.
void Finalize(ompt_data_t*) {
  events->EventsEnded(
      "a hard pause (omp_pause_hard) or an exit shut down the OpenMP runtime");
  if (other_tool != nullptr && other_tool->finalize != nullptr) {
    other_tool->finalize(&other_tool->tool_data);
  }
}

// The places that libomp would have tried next, in its order.
ompt_start_tool_result_t* FindOtherTool(StartTool* next, unsigned version,
                                        const char* runtime) {
  if (displaced_start_tool != nullptr) next = displaced_start_tool;
  if (next != nullptr) {
    if (ompt_start_tool_result_t* tool = next(version, runtime)) return tool;
  }
  const char* listed = std::getenv("OMP_TOOL_LIBRARIES");
  for (const std::string_view path : absl::StrSplit(
           absl::StrCat(listed == nullptr ? "" : listed, ":libarcher.so"), ':',
           absl::SkipEmpty())) {
    void* library = dlopen(std::string(path).c_str(), RTLD_LAZY);
    if (library == nullptr) continue;
    if (void* start = dlsym(library, "ompt_start_tool")) {
      if (auto* tool = reinterpret_cast<StartTool*>(start)(version, runtime)) {
        return tool;
      }
    }
    dlclose(library);
  }
  return nullptr;
}

}  // namespace

ompt_start_tool_result_t* StartOmptTool(DeviceEvents& device_events,
                                        StartTool* next, unsigned version,
                                        const char* runtime) {
  static ompt_start_tool_result_t tool = {Initialize, Finalize};
  // The other tool may itself call the next ompt_start_tool, which is ours.
  static bool searching = false;
  if (std::exchange(searching, true)) {
    return next == nullptr ? nullptr : next(version, runtime);
  }
  events = &device_events;
  other_tool = FindOtherTool(next, version, runtime);
  searching = false;
  return &tool;
}

void PrepareOmpt(void* runtime, StartTool* own, const std::string& directory) {
  void* in_libomp = dlsym(runtime, "ompt_libomp_connect");
  if (in_libomp == nullptr) return;

  void* first = dlsym(dlopen(nullptr, RTLD_LAZY), "ompt_start_tool");
  if (!InSameLibrary(first, reinterpret_cast<void*>(own))) {
    displaced_start_tool = reinterpret_cast<StartTool*>(first);
    RedirectImport(in_libomp, "ompt_start_tool", reinterpret_cast<void*>(own));
  }

  // libomptarget opens libomp under this name, which only a -dev package
  // provides, and without it reports nothing. The alias has the name as its
  // SONAME, and depends on the real library.
  if (dlopen("libomp.so", RTLD_LAZY | RTLD_NOLOAD) == nullptr &&
      dlopen("libomp.so.5", RTLD_LAZY | RTLD_NOLOAD) != nullptr) {
    dlopen(absl::StrCat(directory, "/libomp_alias.so").c_str(), RTLD_LAZY);
  }
}

}  // namespace omprr
