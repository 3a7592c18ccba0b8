#ifndef OMPRR_SIM_CORE_CHECK_CHECKER_H_
#define OMPRR_SIM_CORE_CHECK_CHECKER_H_

// Checks the memory accesses of one launch, for either simulator.

#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "formats/checks/checks.h"
#include "sim/core/check/ordering.h"
#include "sim/core/check/shadow.h"

namespace omprr::sim {

class Checker {
 public:
  struct Machine {
    uint64_t teams = 1;
    uint32_t threads = 1;  // In a team.
    uint32_t warp_size = 32;
    // Where a team's memory appears among the addresses.
    checks::Range shared;
    // Where each thread's stack does.
    checks::Range local;
    // Of an instruction, as the simulator knows it.
    std::function<checks::Place(const void*)> locate;
    // May be null. See checks::Access::uses.
    std::function<std::vector<checks::Place>(const void*)> locate_uses;
  };

  // The last reads of a warp's first active lane.
  struct RecentReads {
    struct Read {
      const void* instruction = nullptr;
      checks::Range bytes;
    };
    std::array<Read, 4> reads;
    size_t count = 0;
  };

  struct Team {
    uint64_t index;
    Ordering::Team order;
    Shadow shared;
    // By warp.
    std::vector<RecentReads> recent_reads;
  };

  // One instruction of a warp.
  struct WarpAccess {
    const void* instruction;
    checks::Access::Kind kind;
    // It reads, and then writes.
    bool is_update = false;
    // It is a compare-and-swap.
    bool compares_first = false;
    bool may_be_atomic = false;
    // The compiler may have made it wider than the program asked.
    bool may_be_widened = false;
    uint32_t size;
    // Of lane 0, in its team.
    uint32_t first_thread;
    uint64_t lanes;
    // By lane.
    const uint64_t* addresses;
    // For a plain write: the lanes that changed the memory.
    uint64_t changing_lanes = 0;
  };

  // `session` must outlive it.
  Checker(checks::Session& session, Machine machine);

  Team StartTeam(uint64_t index) const;

  void Observe(Team& team, const WarpAccess& access);
  // The access of the first of its lanes has faulted.
  void Fault(const Team& team, const WarpAccess& access);

  void Barrier(Team& team, const void* instruction);
  void WarpBarrier(Team& team, uint32_t first_thread) {
    ordering_.WarpBarrier(team.order, first_thread);
  }
  void Fence(Team& team, uint32_t first_thread, uint64_t lanes);

  // Fills in the session's results.
  void Finish();

 private:
  using Kind = checks::Sighting::Kind;

  struct Variable {
    checks::Variable* given;
    int index;
    Shadow shadow;
    uint64_t address;
    uint64_t size;
    // If not, an earlier launch made the dropped values that this one rewrites.
    bool was_changed = false;
  };

  struct Site {
    const void* instruction;
    uint32_t number;
    bool may_be_atomic = false;
    // It is the plain load with which a compiler starts an atomic update.
    bool starts_update = false;
    // The first thread to run it, and whether any other did.
    std::optional<uint32_t> thread;
    bool has_several_threads = false;
    // Its last access to a variable.
    Variable* variable = nullptr;
    uint64_t address = 0;
  };

  // One lane's access.
  struct Touch {
    Team& team;
    uint32_t thread;
    Site& site;
    Stamp stamp;
    bool writes;
    // -1 for the team's memory.
    int variable;
  };

  // A sighting without its places, which are slow to find.
  struct Seen {
    uint64_t address;
    Stamp stamp;
    bool writes;
    Stamp other;
    bool other_writes;
    uint64_t count;
  };

  Site& SiteOf(const void* instruction);
  Stamp StampOf(const Team& team, const Site& site, const WarpAccess& access,
                int lane) const;
  void ObserveLane(Touch touch, const WarpAccess& access, uint64_t address);
  Variable* FindVariable(const Touch& touch, uint64_t address);
  static bool StepsOutOfGlobal(const Site& site, uint64_t address);
  bool IsVacant(uint64_t address) const;
  void CheckMarks(const Touch& touch, const WarpAccess& access,
                  const Variable& variable, uint64_t address, uint64_t size);
  void CheckRaces(const Touch& touch, Shadow& shadow, uint64_t address,
                  uint64_t size);
  void CheckRead(const Touch& touch, Shadow::Page& page, size_t cell,
                 uint64_t address);
  void CheckWrite(const Touch& touch, Shadow::Page& page, size_t cell,
                  uint64_t address);
  // Returns whether the two race.
  bool CheckPair(const Touch& touch, Stamp earlier, bool earlier_writes,
                 uint64_t address);
  void FindStartOfUpdate(Team& team, const WarpAccess& access);
  void Synchronise(Team& team, const WarpAccess& access);
  void FindUnreadWrites(Variable& variable);

  void Note(Kind kind, int variable, const Seen& seen);
  checks::Access Describe(Stamp stamp, bool writes) const;
  std::vector<uint32_t> LinesOfOnly(uint32_t thread,
                                    const checks::Access& read) const;
  bool IsRuntimeRace(const checks::Sighting& race) const;

  checks::Session& session_;
  Machine machine_;
  bool has_too_many_threads_;
  Ordering ordering_;
  // By increasing address.
  std::vector<Variable> variables_;
  // Number 0 stands for all that a stamp has no room for.
  std::deque<Site> sites_ = {{nullptr, 0}};
  absl::flat_hash_map<const void*, Site*> sites_by_instruction_;
  std::set<const void*> barriers_;
  // By kind, variable and the two sites.
  absl::flat_hash_map<std::tuple<Kind, int, uint32_t, uint32_t>, size_t> keys_;
  std::vector<std::tuple<Kind, int, Seen>> seen_;
};

}  // namespace omprr::sim

#endif  // OMPRR_SIM_CORE_CHECK_CHECKER_H_
