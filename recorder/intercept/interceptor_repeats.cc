// Most launches are not captured, and are just like their kernel's last. The
// Interceptor writes those without building a message.

#include <chrono>

#include "absl/cleanup/cleanup.h"
#include "base/bytes.h"
#include "recorder/intercept/interceptor.h"

namespace omprr {

void Interceptor::RememberForRepeats(const KernelCall& call, const Plan& plan) {
  const pb::Launch& entry = plan.entry;
  if (!entry.has_kernel_id() || !entry.has_image_hash() || entry.has_label() ||
      !entry.caveats().empty())
    return;
  const std::optional<LaunchTemplate> record = LaunchTemplate::Of(entry);
  if (!record.has_value()) return;
  const std::lock_guard lock(mutex_);
  plan.kernel->last_seen = {plan.device, call.Shape(), *record};
}

std::optional<int> Interceptor::RunRepeat(
    const KernelCall& call, const NoCancellation& no_cancellation) {
  std::unique_lock lock(mutex_);
  const auto found = kernels_.find(AddressOf(call.kernel));
  if (found == kernels_.end()) return std::nullopt;
  KernelState& kernel = *found->second;
  const std::optional<SeenLaunch>& last = kernel.last_seen;
  if (!last.has_value() || last->device != FindDevice(call.device) ||
      last->shape != call.Shape() || !regions_.empty() ||
      !silenced_by_.empty() || Captures(kernel, kernel.launches + 1))
    return std::nullopt;
  const uint64_t ordinal = ++kernel.launches;
  const LaunchTemplate record = last->record;
  lock.unlock();

  const Construct construct(call.location, call.device, call.arguments.maps());
  const Operation operation(*this);
  const absl::Cleanup count = [&] { ++uncaptured_launches_; };
  NoteAttachments(call.device, call.arguments.maps());
  lock = std::unique_lock(file_mutex_);
  if (file_->Open(*runtime_) != nullptr) WriteDroppedWrites();
  const auto start = std::chrono::steady_clock::now();
  const uint64_t index = file_->BeginRepeat(record, ordinal, start);
  lock.unlock();

  const int result =
      no_cancellation.ExceptIn([&] { return call.Run(*runtime_); });
  const std::chrono::nanoseconds duration =
      std::chrono::steady_clock::now() - start;
  if (result != 0) {
    pb::Completion completion;
    completion.set_index(index);
    completion.set_duration_nanoseconds(duration.count());
    completion.set_host_fallback(true);
    FinishEntry(Plan(), completion, nullptr, nullptr);
    return result;
  }
  lock.lock();
  file_->FinishRepeat(index, duration);
  if (file_->stopped()) stopped_ = true;
  return result;
}

}  // namespace omprr
