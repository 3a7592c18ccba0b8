#include "replayer/tools/ranking.h"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

namespace omprr {

Timing Timing::Of(std::vector<uint64_t> runs) {
  std::ranges::sort(runs);
  const auto quartile = [&](size_t which) {
    const size_t quarters = (runs.size() - 1) * which;
    const uint64_t below = runs[quarters / 4];
    return below + (runs[(quarters + 3) / 4] - below) * (quarters % 4) / 4;
  };
  return {quartile(0), quartile(1), quartile(2), quartile(3), quartile(4)};
}

void Rank(std::vector<Measurement>& measurements) {
  const auto is_ranked = [](const Measurement& m) {
    return m.is_sound() && m.timing.has_value();
  };
  // Equal keys keep their order.
  std::multimap<uint64_t, Measurement> sorted;
  for (Measurement& m : std::exchange(measurements, {})) {
    const uint64_t key = is_ranked(m) ? m.timing->median : UINT64_MAX;
    sorted.emplace(key, std::move(m));
  }
  for (auto& [key, m] : sorted) measurements.push_back(std::move(m));
  const std::span ranked(measurements.begin(),
                         std::ranges::find_if_not(measurements, is_ranked));
  const auto recorded = std::ranges::find_if(ranked, [](const Measurement& m) {
    return m.configuration.is_as_recorded();
  });
  int rank = 0;
  for (Measurement& measurement : ranked) {
    measurement.rank = ++rank;
    if (recorded != ranked.end() && measurement.timing->median > 0) {
      measurement.speedup = static_cast<double>(recorded->timing->median) /
                            measurement.timing->median;
    }
  }
  const auto best = std::ranges::find_if(ranked, [&](const Measurement& m) {
    return recorded == ranked.end() || m.configuration.is_as_recorded() ||
           m.timing->upper_quartile < recorded->timing->lower_quartile;
  });
  if (best != ranked.end()) best->recommended = true;
}

}  // namespace omprr
