// The recorder's side of hooks.h.

#include "recorder/preload/hooks.h"

#include <pthread.h>

#include <cerrno>

#include "absl/strings/str_cat.h"
#include "base/bytes.h"
#include "base/text.h"
#include "recorder/intercept/interceptor.h"
#include "recorder/no_cancellation.h"
#include "recorder/notes.h"

namespace omprr {
namespace {

Interceptor* interceptor;
const OffloadFunctions* real;

class KeepErrno {
 public:
  ~KeepErrno() { errno = saved_; }

 private:
  int saved_ = errno;
};

template <auto kFunction, typename... Arguments>
auto PassThrough(Arguments... arguments) {
  const Interceptor::Operation operation(*interceptor);
  return (real->*kFunction)(arguments...);
}

void RegisterLib(omp::BinaryDescriptor* descriptor) {
  const KeepErrno keep;
  interceptor->Register(descriptor);
}

int TargetKernel(const omp::SourceIdent* location, int64_t device,
                 int32_t teams, int32_t threads, void* kernel,
                 omp::KernelArgs* arguments) {
  const KeepErrno keep;
  return interceptor->Launch(location, device, teams, threads, kernel,
                             arguments);
}

void DataBegin(const omp::SourceIdent* location, int64_t device, int32_t count,
               void** bases, void** begins, int64_t* sizes, int64_t* types,
               const char** names, void** mappers) {
  const Interceptor::Operation operation(*interceptor);
  interceptor->BeginData(location, device,
                         {count, bases, begins, sizes, types, names, mappers});
}

void PushMapperComponent(void* handle, void* base, void* begin, int64_t size,
                         int64_t type, const char* name) {
  interceptor->AddMapperEntry(
      {AddressOf(base), AddressOf(begin), size, type, name});
  real->push_mapper_component(handle, base, begin, size, type, name);
}

int AssociatePtr(const void* host, const void* device_base, size_t size,
                 size_t device_offset, int device) {
  const Interceptor::Operation operation(*interceptor);
  const int result =
      real->associate_ptr(host, device_base, size, device_offset, device);
  if (result == 0) {
    interceptor->Associated(device, AddressOf(device_base) + device_offset,
                            size, AddressOf(host));
  }
  return result;
}

int DisassociatePtr(const void* host, int device) {
  const Interceptor::Operation operation(*interceptor);
  const int result = real->disassociate_ptr(host, device);
  if (result == 0) interceptor->Disassociated(device, AddressOf(host));
  return result;
}

constexpr Hooks kHooks = {
    .offload =
        {
            .register_lib = RegisterLib,
            .unregister_lib =
                [](omp::BinaryDescriptor* d) { interceptor->Unregister(d); },
            .target_kernel = TargetKernel,
            .data_begin = DataBegin,
            .data_end = PassThrough<&OffloadFunctions::data_end>,
            .data_update = PassThrough<&OffloadFunctions::data_update>,
            .push_mapper_component = PushMapperComponent,
            .target_memcpy = PassThrough<&OffloadFunctions::target_memcpy>,
            .associate_ptr = AssociatePtr,
            .disassociate_ptr = DisassociatePtr,
        },
    .start_tool =
        [](StartTool* next, unsigned version, const char* runtime) {
          return StartOmptTool(*interceptor, next, version, runtime);
        },
    .is_recording = [] { return interceptor->IsRecording(); },
    .set_capturing = [](bool on) { interceptor->SetCapturing(on); },
    .begin_region = [](const char* label) { interceptor->BeginRegion(label); },
    .end_region = [] { interceptor->EndRegion(); },
    .at_exit = [] { interceptor->AtExit(); },
};

}  // namespace

const Hooks* StartRecorder(const Guest& guest) {
  const NoCancellation no_cancellation;
  RememberListener();
  absl::StatusOr<RecorderSettings> settings =
      RecorderSettings::FromEnvironment();
  if (!settings.ok()) {
    Warn(absl::StrCat("not recording: ", Printable(settings.status().message()))
             .c_str());
    SendNote(Note::kStopped, "");
    return nullptr;
  }
  if (!settings->ranks.Contains(MpiRank().value_or(0))) {
    SendNote(Note::kNothing, "--ranks leaves out this process's rank");
    return nullptr;
  }
  real = guest.real;
  interceptor = new Interceptor(guest, *std::move(settings));
  pthread_atfork([] { interceptor->BeforeFork(); },
                 [] { interceptor->AfterFork(/*in_child=*/false); },
                 [] { interceptor->AfterFork(/*in_child=*/true); });
  return &kHooks;
}

}  // namespace omprr
