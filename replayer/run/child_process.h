#ifndef OMPRR_REPLAYER_RUN_CHILD_PROCESS_H_
#define OMPRR_REPLAYER_RUN_CHILD_PROCESS_H_

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "base/file.h"

namespace google::protobuf {
class MessageLite;
}

namespace omprr {

using Timeout = std::optional<std::chrono::duration<double>>;

// One end of a connection that carries messages.
class Channel {
 public:
  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

  absl::Status Send(const google::protobuf::MessageLite& message);

  // DeadlineExceeded if no message starts in time. Aborted if the other end has
  // gone.
  absl::Status Receive(google::protobuf::MessageLite& message,
                       Timeout timeout = std::nullopt);

 private:
  absl::Status ReceiveBytes(std::span<char> bytes);

  Descriptor socket_;
};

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

// A forked copy of this process, which must have only one thread. Whatever the
// child prints goes to the standard error. It is killed on destruction.
class ChildProcess {
 public:
  static absl::StatusOr<std::unique_ptr<ChildProcess>> Start(
      const std::function<void(Channel&)>& body);
  ~ChildProcess();

  Channel& channel() { return *channel_; }

  // Kills it, if it has not died already. Call it at most once.
  Death Stop();

 private:
  ChildProcess() = default;

  pid_t pid_ = 0;
  std::optional<Channel> channel_;
  // A page that the child's signal handler writes to.
  void* shared_ = nullptr;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_RUN_CHILD_PROCESS_H_
