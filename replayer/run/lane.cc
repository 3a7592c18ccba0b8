#include "replayer/run/lane.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "absl/cleanup/cleanup.h"
#include "replayer/run/child_worker.h"
#include "runtime/plugin_loader.h"

namespace omprr {
namespace {

thread_local Lane* current = nullptr;

class UnlockingWorker : public Worker {
 public:
  UnlockingWorker(std::unique_ptr<Worker> worker, bool is_cpu, std::mutex& lock,
                  std::shared_mutex& processors)
      : worker_(std::move(worker)),
        is_cpu_(is_cpu),
        lock_(lock),
        processors_(processors) {}

  Attempt Run(const Plan& plan, const pb::Request& request,
              std::chrono::duration<double> timeout,
              const ChunkSink& store) override {
    lock_.unlock();
    const absl::Cleanup relock = [&] { lock_.lock(); };
    // A race shows only if the kernel's threads run side by side, so a run that
    // looks for one has the processors to itself.
    std::unique_lock alone(processors_, std::defer_lock);
    std::shared_lock shared(processors_, std::defer_lock);
    if (is_cpu_ && request.schedule() != 0) {
      alone.lock();
    } else {
      shared.lock();
    }
    return worker_->Run(plan, request, timeout, [&](std::string_view chunk) {
      const std::lock_guard lock(lock_);
      store(chunk);
    });
  }

  void Release() override { worker_->Release(); }

 private:
  std::unique_ptr<Worker> worker_;
  bool is_cpu_;
  std::mutex& lock_;
  std::shared_mutex& processors_;
};

}  // namespace

Lane::Lane(std::mutex& lock, std::shared_mutex& processors)
    : lock_(lock),
      processors_(processors),
      output_(memfd_create("omprr-output", MFD_CLOEXEC)) {
  fcntl(output_.get(), F_SETFL, O_APPEND);
  current = this;
}

Lane::~Lane() { current = nullptr; }

Lane* Lane::Current() { return current; }

Worker& Lane::WorkerFor(const pb::Order::Setup& setup, int capture) {
  std::unique_ptr<Worker>& worker = workers_[DeviceLabel(setup.device())];
  if (worker == nullptr) {
    pb::Order::Setup shared = setup;
    shared.set_shares_processors(true);
    worker = std::make_unique<UnlockingWorker>(
        NewChildWorker(std::move(shared), capture,
                       output_.valid() ? output_.get() : STDERR_FILENO),
        IsCpu(setup.device().backend()), lock_, processors_);
  }
  return *worker;
}

std::string Lane::TakeOutput() {
  std::string output(FileSize(output_.get()), '\0');
  if (output.empty() || !ReadAt(output_.get(), 0, output).ok() ||
      ftruncate(output_.get(), 0) != 0)
    return "";
  return output;
}

}  // namespace omprr
