#ifndef OMPRR_REPLAYER_RUN_CHANNEL_H_
#define OMPRR_REPLAYER_RUN_CHANNEL_H_

// How omprr and its worker reach each other.

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>

#include "absl/status/status.h"
#include "base/file.h"

namespace google::protobuf {
class MessageLite;
}

namespace omprr {

// The descriptors that a worker inherits.
inline constexpr int kChannelDescriptor = 3;
inline constexpr int kFaultDescriptor = 4;
inline constexpr int kCaptureDescriptor = 5;

// With this argument, the worker's libraries keep clear of the usual addresses.
inline constexpr char kMoveAsideArgument[] = "--move-aside";

// What a worker's signal handler writes before it dies.
struct FaultReport {
  int64_t code;
  uint64_t address;
};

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

}  // namespace omprr

#endif  // OMPRR_REPLAYER_RUN_CHANNEL_H_
