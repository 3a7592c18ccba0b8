#include "sim/core/check/ordering.h"

#include <algorithm>

namespace omprr::sim {
namespace {

constexpr uint32_t kLastTime = (1 << Ordering::kTimeBits) - 1;
constexpr size_t kMostLocationsKnown = 64;
// Every addition to a histogram would be one.
constexpr int kMostWeakSignalsKnown = 4;
constexpr uint64_t kMostReleases = 1 << 20;
constexpr int kMostReleasesSearched = 64;
// After one fence or barrier. A histogram's later additions release nothing.
constexpr int kMostReleasesInARow = 4;

}  // namespace

bool Ordering::Knowledge::Has(const Signal& signal) const {
  return is_everything_ ||
         std::ranges::any_of(signals_, [&](const Signal& known) {
           return known.location == signal.location &&
                  known.serial >= signal.serial;
         });
}

void Ordering::Knowledge::Add(const Signal& signal) {
  for (Signal& known : signals_) {
    if (known.location != signal.location) continue;
    known.serial = std::max(known.serial, signal.serial);
    known.is_weak &= signal.is_weak;
    return;
  }
  if (signal.is_weak && std::ranges::count(signals_, true, &Signal::is_weak) ==
                            kMostWeakSignalsKnown) {
    Signal& oldest = *std::ranges::min_element(
        signals_, {},
        [](const Signal& s) { return std::pair(!s.is_weak, s.serial); });
    if (oldest.serial < signal.serial) oldest = signal;
    return;
  }
  if (signals_.size() == kMostLocationsKnown) is_everything_ = true;
  if (is_everything_) return signals_.clear();
  signals_.push_back(signal);
}

void Ordering::Knowledge::Add(const Knowledge& other) {
  is_everything_ |= other.is_everything_;
  for (const Signal& signal : other.signals_) Add(signal);
}

void Ordering::Knowledge::ForgetTeamsOwn() {
  std::erase_if(signals_,
                [](const Signal& s) { return s.location >= kTeamsOwn; });
}

uint32_t Ordering::Tick(Team& team) {
  if (!team.is_time_used_) return team.time_ - 1;
  is_past_limits_ |= team.time_ == kLastTime;
  if (team.time_ == kLastTime) return kLastTime;
  team.is_time_used_ = false;
  return team.time_++;
}

void Ordering::Barrier(Team& team) {
  team.synced_until_ = Tick(team);
  team.released_.clear();
  for (Team::Thread& thread : team.threads_) {
    Acquire(team, thread);
    // The barrier says more, and thousands of teams would pass theirs on.
    thread.known.ForgetTeamsOwn();
    if (!thread.known.empty()) team.known_.Add(std::exchange(thread.known, {}));
  }
  is_past_limits_ |= team.known_.is_everything();
}

void Ordering::WarpBarrier(Team& team, uint32_t thread) {
  team.warps_[thread / team.warp_size_].synced_until = Tick(team);
}

void Ordering::Acquire(Team& team, Team::Thread& thread) {
  if (thread.last_read == 0) return;
  const auto location = locations_.find(std::exchange(thread.last_read, 0));
  if (location == locations_.end() && serial_ < kMostReleases) return;
  team.has_knowledge_ = true;
  if (location != locations_.end()) thread.known.Add(location->second);
  is_past_limits_ |= thread.known.is_everything();
}

void Ordering::Fence(Team& team, uint32_t thread) {
  Team::Thread& state = team.thread(thread);
  team.has_fences_ = true;
  Acquire(team, state);
  state.fenced_until = Tick(team);
  state.releases_left = kMostReleasesInARow;
  // Clang puts the fence of a release after its write.
  const uint64_t location = std::exchange(state.last_written, 0);
  if (location != 0 &&
      state.written_at == team.warps_[thread / team.warp_size_].accesses)
    Publish(team, thread, location);
}

void Ordering::AtomicWrite(Team& team, uint32_t thread, uint64_t location) {
  Team::Thread& state = team.thread(thread);
  state.last_written = location;
  state.written_at = team.warps_[thread / team.warp_size_].accesses;
  if (state.releases_left > 0) return ReleaseIfFenced(team, thread, location);
  if (team.synced_until_ == 0 || location >= kTeamsOwn ||
      team.released_.size() == kMostReleasesInARow ||
      std::ranges::count(team.released_, location) > 0)
    return;
  team.released_.push_back(location);
  if (serial_ < kMostReleases / 8)
    Publish(team, thread, location, /*is_weak=*/true);
}

void Ordering::ReleaseIfFenced(Team& team, uint32_t thread, uint64_t location) {
  Team::Thread& state = team.thread(thread);
  if (state.releases_left == 0) return;
  --state.releases_left;
  Publish(team, thread, location);
}

void Ordering::Publish(Team& team, uint32_t thread, uint64_t location,
                       bool is_weak) {
  is_past_limits_ |= serial_ == kMostReleases;
  if (serial_ == kMostReleases) return;
  const Team::Thread& state = team.thread(thread);
  Knowledge& taught = locations_[location];
  taught.Add(state.known);
  taught.Add(team.known_);
  const Signal signal = {location, ++serial_, is_weak};
  taught.Add(signal);
  const auto add = [&](std::vector<Release>& releases, uint32_t until) {
    if (releases.empty() || releases.back().until != until ||
        releases.back().signal.location != location)
      releases.push_back({until, signal});
  };
  if (state.fenced_until > team.synced_until_)
    add(of_threads_[team.first_thread_ + thread], state.fenced_until);
  if (team.synced_until_ > 0)
    add(of_teams_[team.first_thread_], team.synced_until_);
}

bool Ordering::IsKnown(Moment earlier, const Team& team,
                       uint32_t thread) const {
  const Knowledge& own = team.threads_[thread].known;
  if (serial_ == kMostReleases || own.is_everything() ||
      team.known_.is_everything())
    return true;
  const auto is_among = [&](const Releases& all, uint32_t key) {
    const auto found = all.find(key);
    if (found == all.end()) return false;
    auto release = std::ranges::lower_bound(found->second, earlier.time, {},
                                            &Release::until);
    for (int i = 0; release != found->second.end(); ++release) {
      i += !release->signal.is_weak;
      if (i > kMostReleasesSearched || own.Has(release->signal) ||
          team.known_.Has(release->signal))
        return true;
    }
    return false;
  };
  return !(own.empty() && team.known_.empty()) &&
         (is_among(of_threads_, earlier.thread) ||
          is_among(of_teams_, earlier.thread - earlier.thread % team.size_));
}

}  // namespace omprr::sim
