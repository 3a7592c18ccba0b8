#include "sim/hsa/runtime.h"

#include <dlfcn.h>

#include <cstdlib>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "base/status_macros.h"
#include "sim/core/fault_injector.h"
#include "sim/core/host_pages.h"
#include "sim/hsa/simulator.h"

namespace omprr::sim::hsa {
namespace {

struct Process {
  std::mutex mutex;
  int references = 0;
  std::shared_ptr<Runtime> runtime;
  // They outlive a failed hsa_init, so that its calls are counted too.
  std::optional<std::string> failure_rules;
  FaultInjector injector;
};

// Never destroyed: libomptarget calls in from its own destructors.
Process& OwnProcess() {
  static Process* const process = new Process;
  return *process;
}

// The library goes by two file names. If both are loaded, the first one's state
// serves both.
Process& SharedProcess() {
  static Process* const process = [] {
    void* first = dlopen("libhsa-runtime64.so.1", RTLD_LAZY | RTLD_NOLOAD);
    void* symbol = first ? dlsym(first, "omprr_simulated_driver") : nullptr;
    return symbol == nullptr
               ? &OwnProcess()
               : static_cast<Process*>(reinterpret_cast<void* (*)()>(symbol)());
  }();
  return *process;
}

hsa_status_t Conclude(const char* function, const absl::Status& status) {
  if (!status.message().empty()) {
    Report(absl::StrCat(function, ": ", status.message()));
  }
  return CodeOf(status);
}

absl::Status InjectFailure(Process& process, const char* function) {
  const std::optional<int> code =
      process.injector.OnCall(function, HSA_STATUS_ERROR);
  return code ? Error(*code, "failing as OMPRR_SIM_FAIL asks")
              : absl::OkStatus();
}

absl::Status Initialize(Process& process) {
  if (process.runtime != nullptr) {
    RETURN_IF_ERROR(InjectFailure(process, "hsa_init"));
  } else {
    ASSIGN_OR_RETURN(System system, System::FromEnvironment());
    if (const std::string& rules = system.settings.failures;
        rules != process.failure_rules) {
      ASSIGN_OR_RETURN(process.injector, FaultInjector::Parse(rules));
      process.failure_rules = rules;
    }
    RETURN_IF_ERROR(InjectFailure(process, "hsa_init"));
    process.runtime = std::make_shared<Runtime>(std::move(system));
  }
  ++process.references;
  return absl::OkStatus();
}

}  // namespace

Runtime::Runtime(System described)
    : system(std::move(described)),
      memory({.arena = DeviceMemory::kHsaArena,
              .granule = kPageSize,
              .limit_per_device = system.settings.memory_limit,
              .refuse_addresses = system.settings.refuse_addresses,
              .is_unhelpful = system.settings.is_unhelpful}) {}

hsa_status_t Enter(const char* function,
                   absl::FunctionRef<absl::Status(Runtime&)> body) {
  return Enter(function,
               [&](Runtime& runtime, Engine::Lock&) { return body(runtime); });
}

hsa_status_t Enter(
    const char* function,
    absl::FunctionRef<absl::Status(Runtime&, Engine::Lock&)> body) {
  Process& process = SharedProcess();
  Engine::Lock lock(process.mutex);
  // The body may release the lock, and another thread may then shut down.
  const std::shared_ptr<Runtime> runtime = process.runtime;
  if (runtime == nullptr) return HSA_STATUS_ERROR_NOT_INITIALIZED;
  absl::Status status = InjectFailure(process, function);
  if (status.ok()) status = body(*runtime, lock);
  status.Update(runtime->traffic.CallEnded());
  return Conclude(function, status);
}

void EnterOrDie(const char* function,
                absl::FunctionRef<absl::Status(Runtime&, Engine::Lock&)> body) {
  Process& process = SharedProcess();
  Engine::Lock lock(process.mutex);
  const std::shared_ptr<Runtime> runtime = process.runtime;
  const absl::Status status =
      runtime ? body(*runtime, lock)
              : Require(false, "the runtime is not initialized");
  // An earlier call has reported a file that cannot be written.
  if (runtime) runtime->traffic.CallEnded().IgnoreError();
  if (Conclude(function, status) != HSA_STATUS_SUCCESS) std::abort();
}

absl::Status GiveText(void* out, std::string_view text, size_t size) {
  RETURN_IF_ERROR(
      Require(out != nullptr, "the result pointer must not be null"));
  std::memset(out, 0, size);
  text.copy(static_cast<char*>(out), size);
  return absl::OkStatus();
}

}  // namespace omprr::sim::hsa

using namespace omprr::sim::hsa;

hsa_status_t hsa_init() {
  Process& process = SharedProcess();
  const std::lock_guard lock(process.mutex);
  return Conclude(__func__, Initialize(process));
}

hsa_status_t hsa_shut_down() {
  return Enter(__func__, [](Runtime&) {
    Process& process = SharedProcess();
    if (--process.references == 0) {
      process.runtime = nullptr;
      process.failure_rules.reset();
    }
    return absl::OkStatus();
  });
}

void* omprr_simulated_driver() { return &OwnProcess(); }

const char* omprr_simulated_approximate_instructions() {
  Process& process = SharedProcess();
  const std::lock_guard lock(process.mutex);
  if (process.runtime == nullptr) return "";
  return process.runtime->engine.approximate_instructions().c_str();
}

void omprr_simulated_check(omprr::checks::Session* session) {
  Process& process = SharedProcess();
  const std::lock_guard lock(process.mutex);
  if (process.runtime != nullptr) process.runtime->checks = session;
}

const char* omprr_simulated_fault_place() {
  Process& process = SharedProcess();
  const std::lock_guard lock(process.mutex);
  return process.runtime == nullptr
             ? ""
             : process.runtime->engine.fault_place().c_str();
}

void omprr_simulated_vary_arithmetic(const char* instructions,
                                     bool away_from_zero) {
  Process& process = SharedProcess();
  const std::lock_guard lock(process.mutex);
  if (process.runtime == nullptr) return;
  process.runtime->variation = {instructions, away_from_zero};
}
