#ifndef OMPRR_REPLAYER_RUN_CHILD_PROCESS_H_
#define OMPRR_REPLAYER_RUN_CHILD_PROCESS_H_

#include <sys/types.h>
#include <unistd.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "replayer/run/channel.h"
#include "replayer/run/run.pb.h"

namespace omprr {

// How a child ended.
struct Death {
  int signal = 0;  // 0 if it exited.
  int exit_status = 0;
  // The address of the access that faulted.
  std::optional<uint64_t> address;
  bool is_protection_fault = false;

  // "SIGSEGV", or "exit status 1".
  std::string Describe() const;
};

// A running omprr-worker. It is killed on destruction.
class ChildProcess {
 public:
  struct Options {
    // The capture's descriptor, if the child is to read memory.
    std::optional<int> capture;
    bool moves_aside = false;
    // For whatever it prints.
    int output = STDERR_FILENO;
  };

  static absl::StatusOr<std::unique_ptr<ChildProcess>> Start(
      const pb::Order::Setup& setup, const Options& options);
  ~ChildProcess();

  Channel& channel() { return channel_; }

  // For cleaning up after the copy that it has made of itself.
  void NoteFork(pid_t pid);

  // Kills it, if it has not died already. Call it at most once.
  Death Stop();

 private:
  ChildProcess(pid_t pid, Descriptor socket, Descriptor faults)
      : pid_(pid), channel_(std::move(socket)), faults_(std::move(faults)) {}

  pid_t pid_;
  pid_t fork_ = 0;
  Channel channel_;
  Descriptor faults_;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_RUN_CHILD_PROCESS_H_
