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

// Parameters have the names that cuda.h gives them.
extern "C" {

CUresult cuStreamCreate(CUstream* phStream, unsigned Flags) {
  return CallInContext(__func__, [&](Driver& driver, Context& context) {
    RETURN_IF_ERROR(Require(Flags <= CU_STREAM_NON_BLOCKING, "unknown flags"));
    RETURN_IF_ERROR(Give(phStream, nullptr));
    return Give(phStream, driver.streams.Add(
                              {&context, context.CreateStream(Flags == 0)}));
  });
}

CUresult cuStreamDestroy(CUstream hStream) {
  return Call(__func__, [&](Driver& driver) {
    ASSIGN_OR_RETURN(const OwnedStream* owned, driver.streams.Find(hStream));
    owned->stream->End().Reach();
    driver.streams.objects.erase(hStream);
    return absl::OkStatus();
  });
}

CUresult cuStreamSynchronize(CUstream hStream) {
  return CallOnStream(__func__, hStream, [](Driver&, Stream& stream) {
    return stream.context().Synchronize(stream);
  });
}

CUresult cuStreamQuery(CUstream hStream) {
  return CallOnStream(__func__, hStream, [](Driver&, Stream& stream) {
    return Query(stream.End());
  });
}

CUresult cuStreamWaitEvent(CUstream hStream, CUevent hEvent, unsigned Flags) {
  return CallOnStream(__func__, hStream, [&](Driver& driver, Stream& stream) {
    RETURN_IF_ERROR(Require(Flags == 0, "the flags must be 0"));
    ASSIGN_OR_RETURN(const Event* event, driver.events.Find(hEvent));
    if (event->point)
      stream.context().Enqueue(stream, nullptr, {*event->point});
    return absl::OkStatus();
  });
}

CUresult cuLaunchHostFunc(CUstream hStream, CUhostFn fn, void* userData) {
  return CallOnStream(__func__, hStream, [&](Driver&, Stream& stream) {
    RETURN_IF_ERROR(Require(fn != nullptr, "the function is null"));
    stream.context().Enqueue(stream, [=] { fn(userData); });
    return absl::OkStatus();
  });
}

CUresult cuStreamAddCallback(CUstream hStream, CUstreamCallback callback,
                             void* userData, unsigned flags) {
  return CallOnStream(__func__, hStream, [&](Driver&, Stream& stream) {
    RETURN_IF_ERROR(Require(callback != nullptr && flags == 0,
                            "expected a callback and no flags"));
    stream.context().Enqueue(
        stream, [=] { callback(hStream, CUDA_SUCCESS, userData); });
    return absl::OkStatus();
  });
}

CUresult cuEventCreate(CUevent* phEvent, unsigned Flags) {
  return CallInContext(__func__, [&](Driver& driver, Context& context) {
    constexpr unsigned kKnown =
        CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING;
    RETURN_IF_ERROR(Require((Flags & ~kKnown) == 0, "unknown flags"));
    RETURN_IF_ERROR(Give(phEvent, nullptr));
    return Give(
        phEvent,
        driver.events.Add({.context = &context,
                           .timed = (Flags & CU_EVENT_DISABLE_TIMING) == 0}));
  });
}

CUresult cuEventDestroy(CUevent hEvent) {
  return Call(__func__, [&](Driver& driver) {
    RETURN_IF_ERROR(driver.events.Find(hEvent).status());
    driver.events.objects.erase(hEvent);
    return absl::OkStatus();
  });
}

// libomptarget asks for it by its unversioned name.
#undef cuEventDestroy
CUresult cuEventDestroy(CUevent hEvent) { return cuEventDestroy_v2(hEvent); }

CUresult cuEventRecord(CUevent hEvent, CUstream hStream) {
  return CallOnEvent(__func__, hEvent, [&](Driver& driver, Event& event) {
    ASSIGN_OR_RETURN(Stream* const stream, driver.FindStream(hStream));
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

CUresult cuEventSynchronize(CUevent hEvent) {
  return CallOnEvent(__func__, hEvent, [](Driver&, Event& event) {
    if (event.point) event.point->Reach();
    return event.context->Health();
  });
}

CUresult cuEventQuery(CUevent hEvent) {
  return CallOnEvent(__func__, hEvent, [](Driver&, Event& event) {
    return event.point ? Query(*event.point) : absl::OkStatus();
  });
}

CUresult cuEventElapsedTime(float* pMilliseconds, CUevent hStart,
                            CUevent hEnd) {
  return CallOnEvent(__func__, hStart, [&](Driver& driver, Event& start) {
    ASSIGN_OR_RETURN(const Event* end, driver.events.Find(hEnd));
    if (!start.point || !end->point || !start.timed || !end->timed ||
        start.context != end->context) {
      return Error(CUDA_ERROR_INVALID_HANDLE,
                   "both events must be timed, recorded and of one context");
    }
    if (!start.point->reached() || !end->point->reached()) {
      return Error(CUDA_ERROR_NOT_READY);
    }
    const int64_t nanoseconds = *end->nanoseconds - *start.nanoseconds;
    return Give(pMilliseconds, nanoseconds / 1e6);
  });
}

}  // extern "C"
}  // namespace omprr::sim::cuda
