#include "sim/core/traffic.h"

#include <fcntl.h>
#include <unistd.h>

#include "absl/strings/str_format.h"
#include "base/status_macros.h"

namespace omprr::sim {

// Its length never changes.
std::string Traffic::Line() const {
  return absl::StrFormat(
      "%-180s\n",
      absl::StrFormat(
          R"({"backend":"%s","to_host":%d,"to_device":%d,"copies":%d,"driver_calls":%d})",
          backend_, to_host_, to_device_, copies_, calls_));
}

absl::Status Traffic::CallEnded() {
  ++calls_;
  if (path_.empty()) return absl::OkStatus();
  const std::string line = Line();
  const std::string what = "OMPRR_SIM_TRAFFIC=" + path_;
  if (file_.valid())
    return WithContext(what, WriteAt(file_.get(), offset_, line));
  Descriptor file(
      open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  // Appending claims the line's place among those of other processes.
  if (!file.valid() ||
      write(file.get(), line.data(), line.size()) != std::ssize(line) ||
      fcntl(file.get(), F_SETFL, 0) != 0) {
    return ErrnoStatus(what);
  }
  offset_ = lseek(file.get(), 0, SEEK_CUR) - line.size();
  file_ = std::move(file);
  return absl::OkStatus();
}

}  // namespace omprr::sim
