#include "sim/cuda/entry.h"

#include <dlfcn.h>
#include <unistd.h>

#include <mutex>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/status_macros.h"
#include "sim/core/fault_injector.h"
#include "sim/cuda/simulator.h"

namespace omprr::sim::cuda {
namespace {

constexpr int kNewestArchitecture = 90;
constexpr int kOldestArchitecture = 50;

struct Process {
  // Recursive, so that a host callback that calls in is refused, not stuck.
  std::recursive_mutex mutex;
  bool in_call = false;
  std::optional<absl::StatusOr<FaultInjector>> injector;
  std::unique_ptr<Driver> driver;
};

// Never destroyed: libomptarget calls in while the process exits.
Process& OwnProcess() {
  static auto* const process = new Process;
  return *process;
}

// libcuda.so and libcuda.so.1 may be two copies of this file, both loaded. They
// then share the state of the first, which the SONAME finds. Hence the state
// holds nothing that depends on one copy's static data, such as Abseil's hash
// tables.
Process& SharedProcess() {
  static Process* const process = [] {
    void* first = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    void* symbol = first ? dlsym(first, "omprr_simulated_driver") : nullptr;
    return symbol == nullptr
               ? &OwnProcess()
               : static_cast<Process*>(reinterpret_cast<void* (*)()>(symbol)());
  }();
  return *process;
}

ContextStack& StackOfThisThread() {
  thread_local ContextStack stack;
  return stack;
}

absl::StatusOr<int> ParseArchitecture(const std::string& setting) {
  if (setting.empty()) return kNewestArchitecture;
  std::string_view digits = setting;
  int architecture = 0;
  if (absl::ConsumePrefix(&digits, "sm_") &&
      absl::SimpleAtoi(digits, &architecture) &&
      architecture >= kOldestArchitecture &&
      architecture <= kNewestArchitecture) {
    return architecture;
  }
  return absl::InvalidArgumentError(absl::StrCat(
      "OMPRR_SIM_CUDA_ARCH=", setting, ": expected sm_50 to sm_90"));
}

absl::Status Initialise(Process& process) {
  ASSIGN_OR_RETURN(Settings settings, Settings::FromEnvironment("CUDA"));
  ASSIGN_OR_RETURN(const int architecture,
                   ParseArchitecture(settings.architecture));
  if (settings.device_count == 0) return Error(CUDA_ERROR_NO_DEVICE);
  process.driver = std::make_unique<Driver>(std::move(settings), architecture,
                                            StackOfThisThread);
  return absl::OkStatus();
}

absl::StatusOr<FaultInjector> ReadInjector() {
  ASSIGN_OR_RETURN(const Settings settings, Settings::FromEnvironment("CUDA"));
  return FaultInjector::Parse(settings.failures);
}

// A rule may name a function with or without its version suffix.
absl::Status InjectFailure(Process& process, std::string_view function) {
  if (!process.injector) process.injector = ReadInjector();
  RETURN_IF_ERROR(process.injector->status());
  FaultInjector& injector = **process.injector;
  std::optional<int> code = injector.OnCall(function, CUDA_ERROR_UNKNOWN);
  if (absl::ConsumeSuffix(&function, "_v2")) {
    if (auto other = injector.OnCall(function, CUDA_ERROR_UNKNOWN))
      code = other;
  }
  if (!code) return absl::OkStatus();
  return Error(static_cast<CUresult>(*code), "failing as OMPRR_SIM_FAIL asks");
}

CUresult Enter(std::string_view function,
               absl::FunctionRef<absl::Status(Process&)> body) {
  Process& process = SharedProcess();
  const std::lock_guard lock(process.mutex);
  absl::Status status;
  if (process.in_call) {
    status = Error(CUDA_ERROR_NOT_PERMITTED, "called from a host callback");
  } else {
    process.in_call = true;
    status = InjectFailure(process, function);
    if (status.ok()) status = body(process);
    process.in_call = false;
  }
  if (!status.message().empty()) {
    Report(absl::StrCat(function, ": ", status.message()));
  }
  return ResultOf(status);
}

absl::Status CheckUsable(const Process& process) {
  if (process.driver == nullptr) {
    return Error(CUDA_ERROR_NOT_INITIALIZED, "cuInit has not succeeded");
  }
  if (process.driver->process != getpid()) {
    return Error(CUDA_ERROR_NOT_INITIALIZED,
                 "CUDA cannot be used in a child forked after cuInit");
  }
  return absl::OkStatus();
}

}  // namespace

CUresult Call(std::string_view function,
              absl::FunctionRef<absl::Status(Driver&)> body) {
  return Enter(function, [&](Process& process) {
    RETURN_IF_ERROR(CheckUsable(process));
    absl::Status status = body(*process.driver);
    status.Update(process.driver->traffic.CallEnded());
    return status;
  });
}

CUresult CallInContext(
    std::string_view function,
    absl::FunctionRef<absl::Status(Driver&, Context&)> body) {
  return Call(function, [&](Driver& driver) {
    ASSIGN_OR_RETURN(Context* const context, driver.CurrentContext());
    return body(driver, *context);
  });
}

CUresult CallOnStream(std::string_view function, CUstream stream,
                      absl::FunctionRef<absl::Status(Driver&, Stream&)> body) {
  return Call(function, [&](Driver& driver) {
    ASSIGN_OR_RETURN(Stream* const found, driver.FindStream(stream));
    return body(driver, *found);
  });
}

// Parameters have the names that cuda.h gives them.
extern "C" {

CUresult cuInit(unsigned Flags) {
  return Enter(__func__, [&](Process& process) {
    RETURN_IF_ERROR(Require(Flags == 0, "the flags must be 0"));
    return process.driver ? CheckUsable(process) : Initialise(process);
  });
}

CUresult cuDriverGetVersion(int* driverVersion) {
  return Enter(__func__,
               [&](Process&) { return Give(driverVersion, CUDA_VERSION); });
}

void* omprr_simulated_driver() { return &OwnProcess(); }

const char* omprr_simulated_approximate_instructions() {
  Process& process = SharedProcess();
  const std::lock_guard lock(process.mutex);
  return process.driver ? process.driver->approximate_instructions.c_str() : "";
}

void omprr_simulated_vary_arithmetic(const char* instructions,
                                     bool away_from_zero) {
  Process& process = SharedProcess();
  const std::lock_guard lock(process.mutex);
  if (process.driver)
    process.driver->variation = {instructions, away_from_zero};
}

void omprr_simulated_check(checks::Session* session) {
  Process& process = SharedProcess();
  const std::lock_guard lock(process.mutex);
  if (process.driver) process.driver->checks = session;
}

const char* omprr_simulated_fault_place() {
  Process& process = SharedProcess();
  const std::lock_guard lock(process.mutex);
  return process.driver ? process.driver->fault_place.c_str() : "";
}

bool omprr_simulated_fault_address(uint64_t* address) {
  Process& process = SharedProcess();
  const std::lock_guard lock(process.mutex);
  const std::optional<uint64_t> found =
      process.driver ? process.driver->fault_address : std::nullopt;
  if (found) *address = *found;
  return found.has_value();
}

}  // extern "C"
}  // namespace omprr::sim::cuda
