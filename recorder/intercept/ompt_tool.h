#ifndef OMPRR_RECORDER_INTERCEPT_OMPT_TOOL_H_
#define OMPRR_RECORDER_INTERCEPT_OMPT_TOOL_H_

// The recorder as an OMPT tool. A process has room for only one, so it starts
// the program's own tool too, and passes every event on to that.

#include <cstdint>
#include <string>
#include <string_view>

#include "recorder/preload/hooks.h"

namespace omprr {

// Called on any thread, often with libomptarget's locks held.
class DeviceEvents {
 public:
  virtual void DeviceStarted(int device, std::string_view type) = 0;
  virtual void DeviceStopped(int device) = 0;
  virtual void ImageLoaded(int device, const char* image) = 0;
  // Bracket each allocation, release and copy.
  virtual void OperationBegins() = 0;
  virtual void OperationEnded() = 0;
  virtual void Allocated(int device, uint64_t address, uint64_t size,
                         uint64_t host_address) = 0;
  virtual void Freed(int device, uint64_t address) = 0;
  // `device` may be the host, or for a copy between devices, the wrong one.
  virtual void Copied(int device, uint64_t to, uint64_t size,
                      uint64_t from) = 0;
  // No event follows this one. `cause` reads well behind the word "after".
  virtual void EventsEnded(std::string_view cause) = 0;

 protected:
  ~DeviceEvents() = default;
};

// The answer to libomp's ompt_start_tool.
ompt_start_tool_result_t* StartOmptTool(DeviceEvents& events, StartTool* next,
                                        unsigned version, const char* runtime);

// Makes sure, before libomptarget starts, that libomp will call `own`, and that
// libomptarget will find libomp. `runtime` is libomptarget's handle.
void PrepareOmpt(void* runtime, StartTool* own, const std::string& directory);

}  // namespace omprr

#endif  // OMPRR_RECORDER_INTERCEPT_OMPT_TOOL_H_
