#ifndef OMPRR_REPLAYER_PLAN_CODE_WORKSHOP_H_
#define OMPRR_REPLAYER_PLAN_CODE_WORKSHOP_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace omprr {

// A private temporary folder in which to run tools. It goes on destruction.
class Workshop {
 public:
  static absl::StatusOr<Workshop> Create();
  Workshop(Workshop&& other) noexcept;
  ~Workshop();

  std::string PathOf(std::string_view file) const;

  // Returns the file's path.
  absl::StatusOr<std::string> Write(std::string_view file,
                                    std::string_view bytes) const;

  // Runs a program, given by its path, without a shell. A failure quotes the
  // start of what it printed.
  absl::Status Run(std::vector<std::string> command) const;
  // All that the last one printed.
  std::string Output() const;
  // The start of that, on one line.
  std::string Excerpt() const;

 private:
  explicit Workshop(std::string folder) : folder_(std::move(folder)) {}

  std::string folder_;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_PLAN_CODE_WORKSHOP_H_
