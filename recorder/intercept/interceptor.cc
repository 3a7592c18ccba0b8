#include "recorder/intercept/interceptor.h"

#include <cstdlib>

#include "base/text.h"
#include "recorder/notes.h"
#include "recorder/output_file.h"

namespace omprr {
namespace {

// Children inherit the name, so that they do not replace their parent's
// capture.
std::string JoinSession() {
  setenv(kSessionVariable, NewSessionName().c_str(), /*replace=*/0);
  return std::getenv(kSessionVariable);
}

// With it, a copy needs a lock that a thread holds while it allocates.
bool RuntimeLogsCopies() { return std::getenv("LIBOMPTARGET_INFO") != nullptr; }

std::optional<pb::Process::NewMemory> NewMemoryFor(
    const RecorderSettings& settings) {
  if (RuntimeLogsCopies()) return std::nullopt;
  if (settings.sanitize) return pb::Process::POISONED;
  // What was there before would make two runs' hashes differ.
  if (settings.hashes) return pb::Process::CLEARED;
  return std::nullopt;
}

}  // namespace

Interceptor::Operation::Operation(Interceptor& interceptor)
    : interceptor_(interceptor), outer_depth_(operation_depth_) {
  interceptor.OperationBegins();
}

Interceptor::Operation::~Operation() {
  // A cancelled thread may have left a copy without OMPT's word of its end.
  operation_depth_ = outer_depth_ + 1;
  interceptor_.OperationEnded();
}

Interceptor::Interceptor(const Guest& guest, RecorderSettings settings)
    : guest_(guest),
      settings_(std::move(settings)),
      session_(JoinSession()),
      new_memory_(NewMemoryFor(settings_)),
      watches_mappings_(new_memory_ == pb::Process::POISONED &&
                        !settings_.hashes),
      gate_(new Gate(settings_.patience)),
      file_(std::in_place, settings_.output, session_, new_memory_,
            settings_.progress) {}

void Interceptor::WarnOnce(const std::string& message) {
  const std::lock_guard lock(mutex_);
  if (warnings_.insert(message).second) Warn(Printable(message).c_str());
}

int Interceptor::DeviceNumber(int64_t requested) const {
  return requested == omp::kDefaultDevice ? runtime_->default_device()
                                          : static_cast<int>(requested);
}

Interceptor::DeviceState* Interceptor::FindDevice(int device) {
  const auto found = devices_.find(device);
  return found == devices_.end() ? nullptr : found->second;
}

void Interceptor::WriteDroppedWrites() {
  if (!watches_mappings_) return;
  const std::lock_guard lock(mutex_);
  for (DeviceState& device : device_storage_) {
    for (const pb::DroppedWrite& write : device.mappings.TakeDroppedWrites())
      file_->AddDroppedWrite(write);
  }
}

void Interceptor::SetCapturing(bool on) {
  const std::lock_guard lock(mutex_);
  capturing_ = on;
}

void Interceptor::BeginRegion(const char* label) {
  const std::lock_guard lock(mutex_);
  regions_.emplace_back(label == nullptr ? "" : label);
}

void Interceptor::EndRegion() {
  const std::lock_guard lock(mutex_);
  if (!regions_.empty()) regions_.pop_back();
}

void Interceptor::AtExit() {
  const NoCancellation no_cancellation;
  // A signal handler that calls exit may have interrupted the lock's holder.
  std::unique_lock lock(file_mutex_, std::defer_lock);
  if (operation_depth_ == 0) {
    lock.lock();
  } else if (!lock.try_lock()) {
    return;
  }
  if (watches_mappings_ && operation_depth_ == 0) {
    {
      const std::lock_guard state_lock(mutex_);
      for (DeviceState& device : device_storage_)
        device.mappings.Ended(uncaptured_launches_);
    }
    WriteDroppedWrites();
  }
  file_->End();
  if (file_->has_launches() || file_->stopped() || is_fork_) return;
  if (warnings_.empty()) {
    ExplainEmptyRun("the program launched no kernel on a device");
  } else {
    SendNote(Note::kStopped, "");
  }
}

void Interceptor::BeforeFork() {
  file_mutex_.lock();
  mutex_.lock();
}

void Interceptor::AfterFork(bool in_child) {
  if (in_child) {
    const NoCancellation no_cancellation;
    // The child has a history and a file of its own, and none of the threads
    // that were inside the old gate.
    is_fork_ = true;
    if (operation_depth_ == 0) gate_ = new Gate(settings_.patience);
    if (!stopped_)
      file_.emplace(settings_.output, session_, new_memory_,
                    settings_.progress);
    // Their launches are the parent's.
    for (DeviceState& device : device_storage_) device.mappings = {};
    for (KernelState& kernel : kernel_storage_) {
      kernel.launches = 0;
      kernel.last_seen.reset();
    }
  }
  mutex_.unlock();
  file_mutex_.unlock();
}

}  // namespace omprr
