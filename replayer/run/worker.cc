#include "replayer/run/worker.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <string>

#include "base/status_macros.h"
#include "replayer/run/device_runner.h"

namespace omprr {
namespace {

// For starting the driver and running the image's constructors.
constexpr std::chrono::duration<double> kLeastTimeToLoad(120);

void AdvanceSeed(uint32_t steps) {
  const char* seed = std::getenv("OMPRR_SIM_SEED");
  setenv("OMPRR_SIM_SEED",
         std::to_string(
             steps + std::strtoull(seed == nullptr ? "0" : seed, nullptr, 10))
             .c_str(),
         1);
}

class ChildWorker : public Worker {
 public:
  ChildWorker(CaptureReader& capture, Planner& planner, PluginOptions plugins,
              pb::Device device)
      : capture_(capture),
        planner_(planner),
        plugins_(std::move(plugins)),
        device_(std::move(device)) {}

  Attempt Run(const pb::Request& request, std::chrono::duration<double> timeout,
              const ChunkSink& store) override {
    if (NeedsNewChild(request)) child_.reset();
    last_request_ = request;
    Attempt attempt;
    attempt.request = request;
    attempt.run = Converse(attempt, timeout, store);
    if (absl::IsAborted(attempt.run.status())) attempt.death = child_->Stop();
    // A GPU's driver is slow to start, and worth keeping. A CPU kernel can
    // leave anything behind in its process.
    const bool is_kept =
        is_cpu() ? request.stay_warm() && attempt.matches() : attempt.run.ok();
    if (!is_kept) child_.reset();
    return attempt;
  }

 private:
  bool is_cpu() const { return device_.backend() == "host"; }

  bool NeedsNewChild(pb::Request request) const {
    // A simulator reads its seed once.
    if (device_.simulated())
      return request.schedule() != last_request_.schedule();
    pb::Request last = last_request_;
    last.clear_schedule();
    request.clear_schedule();
    return is_cpu() && request.SerializeAsString() != last.SerializeAsString();
  }

  // The child's side. It never returns, so it releases nothing.
  [[noreturn]] void Serve(Channel& channel) {
    if (device_.simulated() && last_request_.schedule() != 0)
      AdvanceSeed(last_request_.schedule());
    AdoptEnvironment(capture_.process(), /*keep_tools=*/false);
    std::unique_ptr<Backend> backend;
    std::unique_ptr<Device> device;
    std::optional<DeviceRunner> runner;
    const auto run =
        [&](const pb::Request& request) -> absl::StatusOr<pb::Run> {
      if (!runner.has_value()) {
        const DevicePath path = PathTo(device_);
        ASSIGN_OR_RETURN(backend, LoadBackend(path.backend, plugins_));
        ASSIGN_OR_RETURN(device, backend->Open(path.index));
        runner.emplace(capture_, planner_, device_, *device);
      }
      return runner->Run(
          request, [&](const pb::Event& event) { return channel.Send(event); });
    };
    for (pb::Request request; channel.Receive(request).ok();) {
      pb::Event event;
      if (absl::StatusOr<pb::Run> outcome = run(request); outcome.ok()) {
        *event.mutable_run() = *std::move(outcome);
      } else {
        event.mutable_failure()->set_code(outcome.status().raw_code());
        event.mutable_failure()->set_message(
            std::string(outcome.status().message()));
      }
      channel.Send(event).IgnoreError();
    }
    _exit(0);
  }

  absl::StatusOr<pb::Run> Converse(Attempt& attempt,
                                   std::chrono::duration<double> timeout,
                                   const ChunkSink& store) {
    if (child_ == nullptr) {
      ASSIGN_OR_RETURN(child_, ChildProcess::Start(
                                   [&](Channel& channel) { Serve(channel); }));
    }
    RETURN_IF_ERROR(child_->channel().Send(attempt.request));
    for (Timeout limit = std::max(timeout, kLeastTimeToLoad);;) {
      pb::Event event;
      RETURN_IF_ERROR(child_->channel().Receive(event, limit));
      limit.reset();
      if (event.has_starting()) {
        attempt.placement = event.starting();
        limit = timeout;
      } else if (event.has_chunk()) {
        store(event.chunk());
      } else if (event.has_run()) {
        return event.run();
      } else if (event.has_failure()) {
        return RunFailure(static_cast<absl::StatusCode>(event.failure().code()),
                          event.failure().message());
      }
    }
  }

  CaptureReader& capture_;
  Planner& planner_;
  PluginOptions plugins_;
  pb::Device device_;
  std::unique_ptr<ChildProcess> child_;
  pb::Request last_request_;
};

}  // namespace

absl::Status RunFailure(absl::StatusCode code, std::string_view message) {
  return {
      code == absl::StatusCode::kDataLoss ? code : absl::StatusCode::kInternal,
      message};
}

std::unique_ptr<Worker> NewChildWorker(CaptureReader& capture, Planner& planner,
                                       PluginOptions plugins,
                                       pb::Device device) {
  return std::make_unique<ChildWorker>(capture, planner, std::move(plugins),
                                       std::move(device));
}

}  // namespace omprr
