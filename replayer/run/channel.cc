#include "replayer/run/channel.h"

#include <google/protobuf/message_lite.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>

#include "absl/strings/str_cat.h"
#include "base/bytes.h"
#include "base/status_macros.h"

namespace omprr {
namespace {

absl::Status Gone() { return absl::AbortedError("the other process has gone"); }

}  // namespace

absl::Status Channel::Send(const google::protobuf::MessageLite& message) {
  const std::string frame =
      absl::StrCat(AsBytes(static_cast<uint32_t>(message.ByteSizeLong())),
                   message.SerializeAsString());
  for (std::string_view rest = frame; !rest.empty();) {
    const ssize_t sent =
        send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return Gone();
    if (sent > 0) rest.remove_prefix(sent);
  }
  return absl::OkStatus();
}

absl::Status Channel::ReceiveBytes(std::span<char> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = recv(socket_.get(), bytes.data(), bytes.size(), 0);
    if (count == 0 || (count < 0 && errno != EINTR)) return Gone();
    if (count > 0) bytes = bytes.subspan(count);
  }
  return absl::OkStatus();
}

absl::Status Channel::Receive(google::protobuf::MessageLite& message,
                              Timeout timeout) {
  if (timeout.has_value()) {
    pollfd readable = {.fd = socket_.get(), .events = POLLIN};
    const int milliseconds = static_cast<int>(
        std::clamp(timeout->count() * 1000, 1.0, double{INT_MAX}));
    if (TEMP_FAILURE_RETRY(poll(&readable, 1, milliseconds)) == 0) {
      return absl::DeadlineExceededError("no answer in time");
    }
  }
  char size[sizeof(uint32_t)];
  RETURN_IF_ERROR(ReceiveBytes(size));
  std::string bytes(Load<uint32_t>(size), '\0');
  RETURN_IF_ERROR(ReceiveBytes(bytes));
  return message.ParseFromString(bytes) ? absl::OkStatus() : Gone();
}

}  // namespace omprr
