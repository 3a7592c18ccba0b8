#ifndef OMPRR_FORMATS_CHECKS_CHECKS_H_
#define OMPRR_FORMATS_CHECKS_CHECKS_H_

// What a replay asks a simulator to check in one launch, and what it finds. It
// is not a stable interface: the simulators ship with the omprr that loads
// them.

#include <cstdint>
#include <string>
#include <vector>

namespace omprr::checks {

struct Place {
  std::string file;
  // 0 if the code has no line information.
  uint32_t line = 0;
  // The instruction has no line of its own, or one in a system header. This is
  // the line of the code before it.
  bool is_near = false;
};

// How many instructions after a load are searched for the uses of its value.
inline constexpr int kFarthestUse = 512;

// What is wrong with a byte when the launch starts.
enum Mark : uint8_t {
  kUnwritten = 1,
  // The host has a newer value.
  kStale = 2,
  // What the kernel leaves there is never copied back.
  kDropped = 4,
};

struct Variable {
  uint64_t address = 0;
  uint64_t size = 0;
  // Another may lie right beside it, so that an overrun does not show.
  bool has_neighbours = false;
  // For each byte. Empty if none has any.
  std::vector<uint8_t> marks;
};

struct Range {
  uint64_t address = 0;
  uint64_t size = 0;
};

struct Access {
  enum class Kind : uint8_t { kRead, kWrite, kAtomicRead, kAtomicWrite };

  Place place;
  Kind kind = Kind::kRead;
  // This instruction set has no special form for an atomic one like it.
  bool may_be_atomic = false;
  uint64_t team = 0;
  uint32_t thread = 0;
  // For a read, the places that its value first goes to. A load that the
  // compiler has moved out of a loop has lost its own line.
  std::vector<Place> uses;
};

// All the accesses of one instruction that went wrong in one way.
struct Sighting {
  enum class Kind : uint8_t {
    kRace,
    // The write left the memory as it was.
    kSameValueRace,
    kUnwrittenRead,
    kStaleRead,
    // It lies in a vacant range, or it faulted.
    kStray,
    // The instruction went on from the edge of a variable into its neighbour.
    kSpill,
    // Nothing read what it wrote to a dropped byte.
    kUnreadWrite,
  };

  Kind kind = Kind::kRace;
  // An index into Session.variables. -1 for a stray access, and for the memory
  // that a team shares.
  int variable = -1;
  // These are of the first such access. In a team's memory, the address is an
  // offset.
  uint64_t address = 0;
  Access access;
  // For a race, the access that came before.
  Access other;
  uint64_t count = 0;
  // For a race with a read: those lines among its uses on which only the
  // writing thread touched memory.
  std::vector<uint32_t> writers_own_lines;
};

struct Session {
  // No two of either overlap.
  std::vector<Variable> variables;
  std::vector<Range> vacant;

  // The simulator fills in the rest when the launch ends or faults.
  bool is_done = false;
  std::vector<Sighting> sightings;
  // A limit that the launch went past, so that something may have been missed.
  std::string limit;
};

}  // namespace omprr::checks

#endif  // OMPRR_FORMATS_CHECKS_CHECKS_H_
