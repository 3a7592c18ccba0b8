#include "replayer/explain/causes/pairing.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <tuple>

#include "base/file.h"

namespace omprr {
namespace {

// Of the table that finds the longest common run of lines.
constexpr size_t kMostCells = 16 << 20;
// The targets can put a call that spans lines on different ones. Code for a
// warp is another matter, since each target has lines of its own.
constexpr int kFarthestLine = 3;

// Two checkouts have other folders.
std::string_view FileOf(const pb::SourceLine& place) {
  return Basename(place.file());
}

void PairWithinFile(const pb::Listing& first, const std::vector<int>& a,
                    const pb::Listing& second, const std::vector<int>& b,
                    std::vector<Pair>& pairs) {
  const auto is_same = [&](size_t i, size_t j) {
    return first.lines(a[i]).fingerprint() == second.lines(b[j]).fingerprint();
  };
  const size_t width = b.size() + 1;
  // Without it, lines are paired in order for as long as they are the same.
  std::vector<int> common(
      (a.size() + 1) * width <= kMostCells ? (a.size() + 1) * width : 0);
  for (size_t i = common.empty() ? 0 : a.size(); i-- > 0;) {
    for (size_t j = b.size(); j-- > 0;) {
      common[i * width + j] = is_same(i, j)
                                  ? common[(i + 1) * width + j + 1] + 1
                                  : std::max(common[(i + 1) * width + j],
                                             common[i * width + j + 1]);
    }
  }
  for (size_t i = 0, j = 0; i < a.size() || j < b.size();) {
    if (i < a.size() && j < b.size() && is_same(i, j)) {
      pairs.push_back({a[i++], b[j++]});
    } else if (j == b.size() ||
               (i < a.size() &&
                (common.empty() ? a.size() - i >= b.size() - j
                                : common[(i + 1) * width + j] >=
                                      common[i * width + j + 1]))) {
      pairs.push_back({a[i++], -1});
    } else {
      pairs.push_back({-1, b[j++]});
    }
  }
}

// Where a line of the first listing would be in the second.
class LineMap {
 public:
  LineMap(const pb::Listing& first, const pb::Listing& second,
          const std::vector<Pair>& lines) {
    for (const Pair& pair : lines) {
      if (!pair.is_whole()) continue;
      const pb::SourceLine& place = first.lines(pair.first).place();
      shifts_[{FileOf(place), place.line()}] =
          second.lines(pair.second).place().line() - place.line();
    }
  }

  int Moved(const pb::SourceLine& place) const {
    const auto after = shifts_.upper_bound({FileOf(place), place.line()});
    const bool is_known = after != shifts_.begin() &&
                          std::prev(after)->first.first == FileOf(place);
    return place.line() + (is_known ? std::prev(after)->second : 0);
  }

 private:
  std::map<std::pair<std::string_view, uint32_t>, int> shifts_;
};

auto SortOf(const pb::Site& site) {
  return std::tuple<std::string_view, std::string_view, std::string_view,
                    uint32_t>(FileOf(site.place()), site.operation(),
                              site.types(), site.sum_precision());
}

}  // namespace

std::vector<Pair> PairLines(const pb::Listing& first,
                            const pb::Listing& second) {
  std::map<std::string_view, std::array<std::vector<int>, 2>> files;
  for (const int side : {0, 1}) {
    const pb::Listing& listing = side == 0 ? first : second;
    for (int i = 0; i < listing.lines_size(); ++i) {
      if (listing.lines(i).fingerprint() != 0)
        files[FileOf(listing.lines(i).place())][side].push_back(i);
    }
  }
  std::vector<Pair> pairs;
  for (const auto& [file, lines] : files)
    PairWithinFile(first, lines[0], second, lines[1], pairs);
  return pairs;
}

std::vector<Pair> PairSites(const pb::Listing& first, const pb::Listing& second,
                            const std::vector<Pair>& lines) {
  const LineMap map(first, second, lines);
  std::multimap<decltype(SortOf(pb::Site())), int> unpaired;
  for (int i = 0; i < second.sites_size(); ++i)
    unpaired.emplace(SortOf(second.sites(i)), i);
  std::vector<Pair> pairs(first.sites_size());
  for (int distance = 0; distance <= kFarthestLine; ++distance) {
    for (int i = 0; i < first.sites_size(); ++i) {
      pairs[i].first = i;
      const int line = map.Moved(first.sites(i).place());
      if (distance > 0 && first.sites(i).kind() == pb::Site::WARP) continue;
      auto [candidate, end] = unpaired.equal_range(SortOf(first.sites(i)));
      for (; candidate != end && !pairs[i].is_whole(); ++candidate) {
        if (std::abs(static_cast<int>(
                         second.sites(candidate->second).place().line()) -
                     line) != distance)
          continue;
        pairs[i].second = candidate->second;
        unpaired.erase(candidate);
        break;
      }
    }
  }
  for (const auto& [sort, index] : unpaired) pairs.push_back({-1, index});
  return pairs;
}

std::vector<Pair> ChangedLines(const pb::Listing& first,
                               const pb::Listing& second,
                               const std::vector<Pair>& lines) {
  std::vector<Pair> changed;
  const auto file_of = [&](const Pair& pair) {
    return FileOf(
        (pair.second >= 0 ? second.lines(pair.second) : first.lines(pair.first))
            .place());
  };
  for (auto begin = lines.begin(); begin != lines.end();) {
    const auto end = std::find_if(begin, lines.end(), [&](const Pair& pair) {
      return pair.is_whole() || file_of(pair) != file_of(*begin);
    });
    // Old lines that new ones took the place of were edited, and are not gone.
    const bool is_edit = std::any_of(
        begin, end, [](const Pair& pair) { return pair.second >= 0; });
    std::copy_if(
        begin, end, std::back_inserter(changed),
        [&](const Pair& pair) { return !is_edit || pair.second >= 0; });
    begin = end == begin ? end + 1 : end;
  }
  return changed;
}

}  // namespace omprr
