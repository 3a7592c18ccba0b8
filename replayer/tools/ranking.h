#ifndef OMPRR_REPLAYER_TOOLS_RANKING_H_
#define OMPRR_REPLAYER_TOOLS_RANKING_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "formats/capture/capture.pb.h"
#include "replayer/tools/sweep.h"
#include "replayer/verdict/judge.h"

namespace omprr {

// In nanoseconds.
struct Timing {
  // There must be at least one.
  static Timing Of(std::vector<uint64_t> runs);

  uint64_t least;
  uint64_t lower_quartile;
  uint64_t median;
  uint64_t upper_quartile;
  uint64_t most;
};

// What came of one configuration.
struct Measurement {
  Configuration configuration;
  // What was launched. On the CPU, `blocks` are the teams.
  std::optional<pb::Geometry> geometry;
  pb::Judgement judgement;
  // How the clauses failed to shape the launch, if they did.
  std::optional<std::string> no_effect;
  std::optional<Timing> timing;

  // The rest is set by Rank. Ranks count from 1.
  std::optional<int> rank;
  // The recorded configuration's median over this one's.
  std::optional<double> speedup;
  bool recommended = false;

  // Its outputs were right, and came from the clauses that it names. A
  // difference that the policy merely expects shows no such thing.
  bool is_sound() const {
    return !no_effect.has_value() && IsVerified(judgement);
  }
};

// Puts the sound, timed measurements first, by their medians. Recommends the
// first of them whose quartiles lie wholly below the recorded configuration's,
// or else that one.
void Rank(std::vector<Measurement>& measurements);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_TOOLS_RANKING_H_
