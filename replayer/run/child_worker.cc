#include "replayer/run/child_worker.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "runtime/backends.h"
#include "runtime/plugin_loader.h"

namespace omprr {
namespace {

// For starting the driver and running the image's constructors.
constexpr std::chrono::duration<double> kLeastTimeToLoad(120);
// Those that a mismatch is run under. A simulator reads its seed once.
constexpr uint32_t kSchedulesKept = 3;
// In place of a schedule, for the CPU's child that forks.
constexpr uint32_t kForkingSlot = UINT32_MAX;

class ChildWorker : public Worker {
 public:
  ChildWorker(pb::Order::Setup setup, int capture, int output)
      : setup_(std::move(setup)),
        is_one_of_several_(setup_.shares_processors()),
        capture_(capture),
        output_(output) {}

  Attempt Run(const Plan& plan, const pb::Request& request,
              std::chrono::duration<double> timeout,
              const ChunkSink& store) override {
    const uint32_t schedule =
        setup_.device().simulated() ? request.schedule() : 0;
    pb::Order order;
    pb::Order::Job& job = *order.mutable_job();
    *job.mutable_plan() = plan.message;
    *job.mutable_request() = request;
    job.mutable_request()->clear_schedule();
    // A fork is far cheaper than a new process, but has the same addresses as
    // the last. Reruns must differ in those, as the program's own runs do.
    const bool is_first_run =
        std::exchange(last_launch_, plan.message.launch()) !=
        plan.message.launch();
    job.set_in_fork(is_cpu() && is_first_run && !request.stay_warm() &&
                    !request.count_threads());
    std::string purpose = request.stay_warm() ? job.SerializeAsString() : "";
    if (job.in_fork()) {
      for (const auto& code : plan.code)
        absl::StrAppend(&purpose, code->id(), " ");
    }
    const uint32_t slot = job.in_fork() ? kForkingSlot : schedule;
    if (is_cpu() && children_[slot].purpose != purpose) children_.erase(slot);
    Child& child = children_[slot];
    child.purpose = purpose;

    // The worker's own memory may lie at the recorded addresses.
    const bool may_start_again =
        is_cpu()
            ? child.process == nullptr || job.in_fork()
            : !child.moves_aside &&
                  TraitsOf(PathTo(setup_.device()).backend).grants_addresses;
    job.set_needs_addresses(may_start_again && !request.relocate() &&
                            !request.tight() && !request.spread());
    Attempt attempt = {.request = request};
    absl::Status status =
        Converse(child, schedule, plan, order, timeout, store, attempt);
    if (absl::IsAlreadyExists(status)) {
      child = {.purpose = purpose, .moves_aside = true};
      job.clear_needs_addresses();
      status = Converse(child, schedule, plan, order, timeout, store, attempt);
    }
    if (!status.ok()) attempt.run = status;
    if (absl::IsAborted(status)) {
      attempt.death = child.process->Stop();
      if (attempt.placement.has_value())
        attempt.bad_address = attempt.death->address;
    }
    // A GPU's driver is slow to start, and worth keeping. A CPU kernel can
    // leave anything behind in its process.
    bool is_kept = attempt.run.ok() && schedule < kSchedulesKept;
    if (is_cpu()) {
      is_kept = job.in_fork() ? status.ok() && AwaitEndOfFork(child)
                              : request.stay_warm() && attempt.matches();
    }
    if (!is_kept) children_.erase(slot);
    return attempt;
  }

  void Release() override { children_.clear(); }

 private:
  struct Child {
    std::unique_ptr<ChildProcess> process;
    // The ids of the code that it has been sent.
    std::set<uint32_t> code;
    // On the CPU, the job or the code that it is kept for.
    std::string purpose;
    bool moves_aside = false;
    bool has_forked = false;
  };

  bool is_cpu() const { return IsCpu(setup_.device().backend()); }

  // False if the kernel has run in the child itself, or has killed it since.
  static bool AwaitEndOfFork(Child& child) {
    pb::Event event;
    return std::exchange(child.has_forked, false) &&
           child.process->channel().Receive(event, kLeastTimeToLoad).ok() &&
           event.fork_ended();
  }

  // Fails only if the conversation does. AlreadyExists: addresses were taken.
  absl::Status Converse(Child& child, uint32_t schedule, const Plan& plan,
                        const pb::Order& order,
                        std::chrono::duration<double> timeout,
                        const ChunkSink& store, Attempt& attempt) {
    if (child.process == nullptr) {
      setup_.set_schedule(schedule);
      setup_.set_shares_processors(is_one_of_several_ && order.job().in_fork());
      ASSIGN_OR_RETURN(
          child.process,
          ChildProcess::Start(setup_, {capture_, child.moves_aside, output_}));
    }
    Channel& channel = child.process->channel();
    for (const std::shared_ptr<const pb::Code>& code : plan.code) {
      if (!child.code.insert(code->id()).second) continue;
      pb::Order delivery;
      *delivery.mutable_code() = *code;
      RETURN_IF_ERROR(channel.Send(delivery));
    }
    RETURN_IF_ERROR(channel.Send(order));
    for (Timeout limit = std::max(timeout, kLeastTimeToLoad);;) {
      pb::Event event;
      RETURN_IF_ERROR(channel.Receive(event, limit));
      if (event.fork_ended()) return absl::AbortedError("the kernel exited");
      if (event.has_forked()) {
        child.has_forked = true;
        child.process->NoteFork(event.forked());
      }
      if (event.addresses_taken())
        return absl::AlreadyExistsError("addresses were taken");
      if (attempt.Hear(event, store)) return absl::OkStatus();
      limit = event.has_starting() ? Timeout(timeout) : std::nullopt;
    }
  }

  pb::Order::Setup setup_;
  bool is_one_of_several_;
  int capture_;
  int output_;
  std::optional<uint64_t> last_launch_;
  // By schedule.
  std::map<uint32_t, Child> children_;
};

}  // namespace

std::unique_ptr<Worker> NewChildWorker(pb::Order::Setup setup, int capture,
                                       int output) {
  return std::make_unique<ChildWorker>(std::move(setup), capture, output);
}

absl::StatusOr<pb::Event> AskChild(const pb::Order::Setup& setup,
                                   const pb::Order& order) {
  ASSIGN_OR_RETURN(const auto child, ChildProcess::Start(setup, {}));
  pb::Event event;
  absl::Status status = child->channel().Send(order);
  if (status.ok()) status = child->channel().Receive(event, kLeastTimeToLoad);
  if (absl::IsDeadlineExceeded(status))
    return absl::UnavailableError("its driver does not answer");
  if (!status.ok()) {
    return absl::UnavailableError(
        absl::StrCat("its driver ended with ", child->Stop().Describe()));
  }
  if (event.has_failure())
    return absl::UnavailableError(event.failure().message());
  return event;
}

}  // namespace omprr
