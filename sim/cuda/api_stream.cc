// Streams and events.

#include "base/status_macros.h"
#include "sim/cuda/entry.h"

namespace omprr::sim::cuda {
namespace {

CUresult CallOnEvent(std::string_view function, CUevent handle,
                     absl::FunctionRef<absl::Status(Driver&, Event&)> body) {
  return Call(function, [&](Driver& driver) {
    ASSIGN_OR_RETURN(Event* const event, driver.events.Find(handle));
    RETURN_IF_ERROR(event->context->Health());
    return body(driver, *event);
  });
}

absl::Status Query(const Stream::Point& point) {
  if (!point.stream->Poll(point)) return Error(CUDA_ERROR_NOT_READY);
  return point.stream->context().Health();
}

}  // namespace

extern "C" {

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  return CallInContext(__func__, [&](Driver& driver, Context& context) {
    RETURN_IF_ERROR(Require(flags <= CU_STREAM_NON_BLOCKING, "unknown flags"));
    RETURN_IF_ERROR(Give(stream, nullptr));
    return Give(stream, driver.streams.Add(
                            {&context, context.CreateStream(flags == 0)}));
  });
}

CUresult cuStreamDestroy(CUstream stream) {
  return Call(__func__, [&](Driver& driver) {
    ASSIGN_OR_RETURN(const OwnedStream* owned, driver.streams.Find(stream));
    owned->stream->End().Reach();
    driver.streams.objects.erase(stream);
    return absl::OkStatus();
  });
}

CUresult cuStreamSynchronize(CUstream handle) {
  return CallOnStream(__func__, handle, [](Driver&, Stream& stream) {
    return stream.context().Synchronize(stream);
  });
}

CUresult cuStreamQuery(CUstream handle) {
  return CallOnStream(__func__, handle, [](Driver&, Stream& stream) {
    return Query(stream.End());
  });
}

CUresult cuStreamWaitEvent(CUstream handle, CUevent awaited, unsigned flags) {
  return CallOnStream(__func__, handle, [&](Driver& driver, Stream& stream) {
    RETURN_IF_ERROR(Require(flags == 0, "the flags must be 0"));
    ASSIGN_OR_RETURN(const Event* event, driver.events.Find(awaited));
    if (event->point)
      stream.context().Enqueue(stream, nullptr, {*event->point});
    return absl::OkStatus();
  });
}

CUresult cuLaunchHostFunc(CUstream handle, CUhostFn function, void* data) {
  return CallOnStream(__func__, handle, [&](Driver&, Stream& stream) {
    RETURN_IF_ERROR(Require(function != nullptr, "the function is null"));
    stream.context().Enqueue(stream, [=] { function(data); });
    return absl::OkStatus();
  });
}

CUresult cuStreamAddCallback(CUstream handle, CUstreamCallback callback,
                             void* data, unsigned flags) {
  return CallOnStream(__func__, handle, [&](Driver&, Stream& stream) {
    RETURN_IF_ERROR(Require(callback != nullptr && flags == 0,
                            "expected a callback and no flags"));
    stream.context().Enqueue(stream,
                             [=] { callback(handle, CUDA_SUCCESS, data); });
    return absl::OkStatus();
  });
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  return CallInContext(__func__, [&](Driver& driver, Context& context) {
    constexpr unsigned kKnown =
        CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING;
    RETURN_IF_ERROR(Require((flags & ~kKnown) == 0, "unknown flags"));
    RETURN_IF_ERROR(Give(event, nullptr));
    return Give(event, driver.events.Add(
                           {.context = &context,
                            .timed = (flags & CU_EVENT_DISABLE_TIMING) == 0}));
  });
}

CUresult cuEventDestroy(CUevent event) {
  return Call(__func__, [&](Driver& driver) {
    RETURN_IF_ERROR(driver.events.Find(event).status());
    driver.events.objects.erase(event);
    return absl::OkStatus();
  });
}

// libomptarget asks for it by its unversioned name.
#undef cuEventDestroy
CUresult cuEventDestroy(CUevent event) { return cuEventDestroy_v2(event); }

CUresult cuEventRecord(CUevent recorded, CUstream handle) {
  return CallOnEvent(__func__, recorded, [&](Driver& driver, Event& event) {
    ASSIGN_OR_RETURN(Stream* const stream, driver.FindStream(handle));
    Context& context = stream->context();
    if (&context != event.context) {
      return Error(CUDA_ERROR_INVALID_HANDLE,
                   "the event and the stream are in different contexts");
    }
    event.nanoseconds = std::make_shared<uint64_t>();
    event.point = context.Enqueue(
        *stream,
        [&context, time = event.nanoseconds] { *time = context.nanoseconds; });
    return absl::OkStatus();
  });
}

CUresult cuEventSynchronize(CUevent handle) {
  return CallOnEvent(__func__, handle, [](Driver&, Event& event) {
    if (event.point) event.point->Reach();
    return event.context->Health();
  });
}

CUresult cuEventQuery(CUevent handle) {
  return CallOnEvent(__func__, handle, [](Driver&, Event& event) {
    return event.point ? Query(*event.point) : absl::OkStatus();
  });
}

CUresult cuEventElapsedTime(float* milliseconds, CUevent from, CUevent to) {
  return CallOnEvent(__func__, from, [&](Driver& driver, Event& start) {
    ASSIGN_OR_RETURN(const Event* end, driver.events.Find(to));
    if (!start.point || !end->point || !start.timed || !end->timed ||
        start.context != end->context) {
      return Error(CUDA_ERROR_INVALID_HANDLE,
                   "both events must be timed, recorded and of one context");
    }
    if (!start.point->reached() || !end->point->reached()) {
      return Error(CUDA_ERROR_NOT_READY);
    }
    const int64_t nanoseconds = *end->nanoseconds - *start.nanoseconds;
    return Give(milliseconds, nanoseconds / 1e6);
  });
}

}  // extern "C"
}  // namespace omprr::sim::cuda
