#ifndef OMPRR_REPLAYER_RUN_SURROUNDINGS_H_
#define OMPRR_REPLAYER_RUN_SURROUNDINGS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "replayer/run/staged_launch.h"

namespace omprr {

// The memory next to a launch's variables, which the capture does not hold: the
// rest of their pages, and the rest of their images' data.
class Surroundings {
 public:
  // Fills what is vacant with a pattern, and notes what the rest holds.
  static absl::StatusOr<Surroundings> Prepare(const StagedLaunch& launch);

  // Adds to `run` what the kernel changed there.
  absl::Status Check(pb::Run& run) const;

 private:
  // Part of an image, and what it held.
  struct Piece {
    uint64_t address;
    std::string bytes;
    // The variable that it is. Empty between variables.
    std::string symbol;
  };

  explicit Surroundings(const StagedLaunch& launch) : launch_(launch) {}

  char FillerAround(int region) const;
  Placement::Filler AllocationFiller() const;
  absl::Status AddImage(int image);
  // The global that ends last before the address. -1 if there is none.
  int GlobalBefore(uint64_t address) const;

  const StagedLaunch& launch_;
  std::vector<Piece> pieces_;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_RUN_SURROUNDINGS_H_
