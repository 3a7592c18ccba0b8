#ifndef OMPRR_SIM_CORE_CHECK_ORDERING_H_
#define OMPRR_SIM_CORE_CHECK_ORDERING_H_

// Which accesses of a launch happen before which. A launch has too many threads
// for vector clocks. So each team has a clock, which barriers and fences move
// on, and a thread knows only which atomic variables it has acquired, and when.
// Past any limit, accesses count as ordered, so that no race is made up.

#include <cstdint>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"

namespace omprr::sim {

// When an access was made, and by which thread of the launch.
struct Moment {
  uint32_t thread;
  // On its team's clock, from 1.
  uint32_t time;
};

class Ordering {
 public:
  static constexpr int kThreadBits = 27;
  static constexpr int kTimeBits = 22;
  // Set in a location that only one team can reach.
  static constexpr uint64_t kTeamsOwn = uint64_t{1} << 63;

  // A write to an atomic variable, which tells of what came before it.
  struct Signal {
    uint64_t location;
    uint64_t serial;
    // It had only a barrier before it, and no fence. GPU code does rely on
    // that, but the memory model does not, so it may be forgotten.
    bool is_weak;
  };

  // For each atomic variable, the last signal acquired.
  class Knowledge {
   public:
    bool empty() const { return signals_.empty() && !is_everything_; }
    bool is_everything() const { return is_everything_; }
    bool Has(const Signal& signal) const;
    void Add(const Signal& signal);
    void Add(const Knowledge& other);
    void ForgetTeamsOwn();

   private:
    std::vector<Signal> signals_;
    bool is_everything_ = false;
  };

  // One that is running. A thread is known by its number in the team.
  class Team {
   public:
    Team(uint64_t index, uint32_t threads, uint32_t warp_size)
        : first_thread_(index * threads),
          size_(threads),
          warp_size_(warp_size),
          warps_(threads / warp_size + 1) {}

    Moment Now(uint32_t thread) const {
      return {first_thread_ + thread, time_};
    }
    // Call it for each instruction that is no atomic one.
    void NotePlainAccess(uint32_t thread) {
      ++warps_[thread / warp_size_].accesses;
      NoteAccess();
    }
    void NoteAccess() { is_time_used_ = true; }
    bool has_fences() const { return has_fences_; }

   private:
    friend class Ordering;

    struct Warp {
      uint32_t synced_until = 0;
      uint64_t accesses = 0;
    };
    struct Thread {
      Knowledge known;
      uint32_t fenced_until = 0;
      int releases_left = 0;
      uint64_t last_read = 0;
      uint64_t last_written = 0;
      // Its warp's count of accesses at that write.
      uint64_t written_at = 0;
    };

    Thread& thread(uint32_t number) {
      threads_.resize(size_);
      return threads_[number];
    }

    uint32_t first_thread_;
    uint32_t size_;
    uint32_t warp_size_;
    uint32_t time_ = 1;
    bool is_time_used_ = false;
    uint32_t synced_until_ = 0;
    std::vector<Warp> warps_;
    // Empty until one of them uses an atomic or a fence.
    std::vector<Thread> threads_;
    bool has_fences_ = false;
    bool has_knowledge_ = false;
    Knowledge known_;
    // The variables that it has released since its last barrier.
    std::vector<uint64_t> released_;
  };

  bool IsBefore(Moment earlier, const Team& team, uint32_t thread) const {
    const uint32_t other = earlier.thread - team.first_thread_;
    if (other < team.size_) {
      if (other == thread || earlier.time <= team.synced_until_) return true;
      const uint32_t warp = thread / team.warp_size_;
      if (earlier.time <= team.warps_[warp].synced_until &&
          other / team.warp_size_ == warp)
        return true;
    }
    return team.has_knowledge_ && IsKnown(earlier, team, thread);
  }

  void Barrier(Team& team);
  void WarpBarrier(Team& team, uint32_t thread);

  // An atomic orders other accesses only together with a fence or a barrier.
  // `location` is not 0.
  void Fence(Team& team, uint32_t thread);
  static void AtomicRead(Team& team, uint32_t thread, uint64_t location) {
    team.thread(thread).last_read = location;
  }
  void AtomicWrite(Team& team, uint32_t thread, uint64_t location);
  // For a store that may be atomic, though it does not look so.
  void ReleaseIfFenced(Team& team, uint32_t thread, uint64_t location);

  bool is_past_limits() const { return is_past_limits_; }

 private:
  struct Release {
    // The time up to which it covers accesses.
    uint32_t until;
    Signal signal;
  };
  using Releases = absl::flat_hash_map<uint32_t, std::vector<Release>>;

  // Returns the time up to which all the team's accesses were made.
  uint32_t Tick(Team& team);
  void Acquire(Team& team, Team::Thread& thread);
  void Publish(Team& team, uint32_t thread, uint64_t location,
               bool is_weak = false);
  bool IsKnown(Moment earlier, const Team& team, uint32_t thread) const;

  // What acquiring each variable teaches.
  absl::flat_hash_map<uint64_t, Knowledge> locations_;
  // By thread, and by the first thread of a team. Each is in order of time.
  Releases of_threads_;
  Releases of_teams_;
  uint64_t serial_ = 0;
  bool is_past_limits_ = false;
};

}  // namespace omprr::sim

#endif  // OMPRR_SIM_CORE_CHECK_ORDERING_H_
