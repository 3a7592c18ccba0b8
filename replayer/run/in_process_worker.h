#ifndef OMPRR_REPLAYER_RUN_IN_PROCESS_WORKER_H_
#define OMPRR_REPLAYER_RUN_IN_PROCESS_WORKER_H_

// Runs launches where a debugger or a profiler that started omprr sees them.

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "replayer/run/worker.h"
#include "runtime/plugin_loader.h"

namespace omprr {

// Starts each driver once, in this process.
class LoadedBackends {
 public:
  explicit LoadedBackends(PluginOptions options)
      : options_(std::move(options)) {}

  absl::StatusOr<Backend*> Load(std::string_view name);
  absl::StatusOr<std::vector<pb::Device>> DevicesOf(std::string_view name);

 private:
  PluginOptions options_;
  std::map<std::string, std::unique_ptr<Backend>> backends_;
};

// It has no timeout, and a CPU kernel's fault ends the process. Until it is
// destroyed, the standard output leads to the standard error.
std::unique_ptr<Worker> NewInProcessWorker(pb::Order::Setup setup, int capture,
                                           LoadedBackends& backends);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_RUN_IN_PROCESS_WORKER_H_
