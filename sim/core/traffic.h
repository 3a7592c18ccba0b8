#ifndef OMPRR_SIM_CORE_TRAFFIC_H_
#define OMPRR_SIM_CORE_TRAFFIC_H_

#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "base/file.h"

namespace omprr::sim {

// Keeps this process's line in the file that OMPRR_SIM_TRAFFIC names. The line
// is rewritten after each driver call, so it is right even if the process is
// killed. Not thread-safe.
class Traffic {
 public:
  // With an empty `path`, nothing is written.
  Traffic(std::string path, std::string backend)
      : path_(std::move(path)), backend_(std::move(backend)) {}

  void CopiedToHost(uint64_t bytes) {
    to_host_ += bytes;
    ++copies_;
  }
  void CopiedToDevice(uint64_t bytes) {
    to_device_ += bytes;
    ++copies_;
  }
  absl::Status CallEnded();

 private:
  std::string Line() const;

  std::string path_;
  std::string backend_;
  Descriptor file_;
  uint64_t offset_ = 0;
  uint64_t to_host_ = 0;
  uint64_t to_device_ = 0;
  uint64_t copies_ = 0;
  uint64_t calls_ = 0;
};

}  // namespace omprr::sim

#endif  // OMPRR_SIM_CORE_TRAFFIC_H_
