#include "sim/core/check/checker.h"

#include <algorithm>
#include <bit>

namespace omprr::sim {
namespace {

using AccessKind = checks::Access::Kind;

constexpr size_t kMostSightings = 4096;
// A loop that leaves a variable takes a step of at most this many bytes.
constexpr uint64_t kLongestStep = 64;

bool Holds(const checks::Range& range, uint64_t address) {
  return address - range.address < range.size;
}

bool Writes(AccessKind kind) {
  return kind == AccessKind::kWrite || kind == AccessKind::kAtomicWrite;
}

bool IsAtomic(AccessKind kind) {
  return kind == AccessKind::kAtomicRead || kind == AccessKind::kAtomicWrite;
}

// The lanes between the first and the last add nothing to a read of one place.
uint64_t LanesThatMatter(const Checker::WarpAccess& access) {
  const uint64_t first = access.lanes & -access.lanes;
  const uint64_t last = std::bit_floor(access.lanes);
  const uint64_t address = access.addresses[std::countr_zero(first)];
  if (Writes(access.kind) ||
      access.addresses[std::countr_zero(last)] != address)
    return access.lanes;
  for (uint64_t lanes = access.lanes; lanes != 0; lanes &= lanes - 1) {
    if (access.addresses[std::countr_zero(lanes)] != address)
      return access.lanes;
  }
  return first | last;
}

}  // namespace

Checker::Checker(checks::Session& session, Machine machine)
    : session_(session),
      machine_(std::move(machine)),
      has_too_many_threads_(machine_.teams * machine_.threads >
                            uint64_t{1} << Ordering::kThreadBits) {
  for (size_t i = 0; i < session.variables.size(); ++i) {
    checks::Variable& given = session.variables[i];
    if (given.size == 0) continue;
    variables_.push_back({&given, static_cast<int>(i),
                          Shadow(given.address, given.size), given.address,
                          given.size});
  }
  std::ranges::sort(variables_, {}, &Variable::address);
  std::ranges::sort(session.vacant, {}, &checks::Range::address);
}

Checker::Team Checker::StartTeam(uint64_t index) const {
  return {index, Ordering::Team(index, machine_.threads, machine_.warp_size),
          Shadow(0, machine_.shared.size),
          std::vector<RecentReads>(machine_.threads / machine_.warp_size + 1)};
}

Checker::Site& Checker::SiteOf(const void* instruction) {
  Site*& site = sites_by_instruction_[instruction];
  if (site != nullptr) return *site;
  const uint32_t number = sites_.size();
  site = &sites_.emplace_back(
      Site{instruction, number >> Stamp::kSiteBits == 0 ? number : 0});
  return *site;
}

Stamp Checker::StampOf(const Team& team, const Site& site,
                       const WarpAccess& access, int lane) const {
  const Moment now = team.order.Now(access.first_thread + lane);
  Stamp::Kind kind = IsAtomic(access.kind) || site.starts_update
                         ? Stamp::kAtomic
                         : Stamp::kPlain;
  if (access.kind == AccessKind::kWrite &&
      (access.changing_lanes >> lane & 1) == 0)
    kind = Stamp::kSilent;
  return {now.thread, now.time, site.number, kind};
}

void Checker::Observe(Team& team, const WarpAccess& access) {
  if (access.lanes == 0) return;
  // Stacks are private, and an instruction's lanes seldom differ in that.
  if (Holds(machine_.local, access.addresses[std::countr_zero(access.lanes)]) &&
      Holds(machine_.local, access.addresses[std::bit_width(access.lanes) - 1]))
    return;
  Site& site = SiteOf(access.instruction);
  site.may_be_atomic = access.may_be_atomic;
  if (!site.has_several_threads) {
    const uint32_t thread =
        team.order.Now(access.first_thread + std::countr_zero(access.lanes))
            .thread;
    site.has_several_threads = !std::has_single_bit(access.lanes) ||
                               site.thread.value_or(thread) != thread;
    site.thread = thread;
  }
  for (uint64_t lanes = LanesThatMatter(access); lanes != 0;
       lanes &= lanes - 1) {
    const int lane = std::countr_zero(lanes);
    ObserveLane({team, access.first_thread + lane, site,
                 StampOf(team, site, access, lane), Writes(access.kind), -1},
                access, access.addresses[lane]);
  }
  FindStartOfUpdate(team, access);
  Synchronise(team, access);
}

// Where a GPU lacks an atomic operation, the compiler makes a plain load and a
// loop of compare-and-swap. The swap checks the value, so the load is no race.
void Checker::FindStartOfUpdate(Team& team, const WarpAccess& access) {
  auto& [reads, count] =
      team.recent_reads[access.first_thread / machine_.warp_size];
  const uint64_t address = access.addresses[std::countr_zero(access.lanes)];
  if (!Writes(access.kind))
    reads[count++ % reads.size()] = {access.instruction,
                                     {address, access.size}};
  if (!access.compares_first) return;
  for (size_t age = 1; age <= std::min(count, reads.size()); ++age) {
    const RecentReads::Read& read = reads[(count - age) % reads.size()];
    if (!Holds(read.bytes, address)) continue;
    SiteOf(read.instruction).starts_update = true;
    return;
  }
}

void Checker::Synchronise(Team& team, const WarpAccess& access) {
  if (IsAtomic(access.kind)) {
    team.order.NoteAccess();
  } else {
    team.order.NotePlainAccess(access.first_thread);
    if (!access.may_be_atomic || !team.order.has_fences()) return;
  }
  for (uint64_t lanes = access.lanes; lanes != 0; lanes &= lanes - 1) {
    const int lane = std::countr_zero(lanes);
    const uint32_t thread = access.first_thread + lane;
    uint64_t location = access.addresses[lane];
    // Every team has its memory at the same addresses.
    if (Holds(machine_.shared, location))
      location = Ordering::kTeamsOwn | team.index << 24 |
                 (location - machine_.shared.address);
    if (access.is_update || !Writes(access.kind))
      Ordering::AtomicRead(team.order, thread, location);
    if (access.kind == AccessKind::kAtomicWrite)
      ordering_.AtomicWrite(team.order, thread, location);
    if (access.kind == AccessKind::kWrite)
      ordering_.ReleaseIfFenced(team.order, thread, location);
  }
}

[[gnu::always_inline]] inline void Checker::ObserveLane(
    Touch touch, const WarpAccess& access, uint64_t address) {
  if (Holds(machine_.shared, address)) {
    const uint64_t offset = address - machine_.shared.address;
    return CheckRaces(
        touch, touch.team.shared, offset,
        std::min<uint64_t>(access.size, machine_.shared.size - offset));
  }
  Variable* variable = touch.site.variable;
  if (variable == nullptr || address - variable->address >= variable->size) {
    variable = FindVariable(touch, address);
    if (variable == nullptr) {
      // What else lies beside a global belongs to the runtime.
      if (IsVacant(address) || StepsOutOfGlobal(touch.site, address))
        Note(Kind::kStray, -1, {address, touch.stamp, touch.writes});
      return;
    }
  }
  touch.site.address = address;
  touch.variable = variable->index;
  const uint64_t room = variable->address + variable->size - address;
  if (access.size > room && !access.may_be_widened && IsVacant(address + room))
    Note(Kind::kStray, -1, {address + room, touch.stamp, touch.writes});
  const uint64_t size = std::min<uint64_t>(access.size, room);
  if (!variable->given->marks.empty()) {
    CheckMarks(touch, access, *variable, address, size);
    variable->was_changed |= touch.writes && touch.stamp.kind != Stamp::kSilent;
  }
  CheckRaces(touch, variable->shadow, address, size);
}

Checker::Variable* Checker::FindVariable(const Touch& touch, uint64_t address) {
  auto found =
      std::ranges::upper_bound(variables_, address, {}, &Variable::address);
  if (found == variables_.begin() ||
      address - (--found)->address >= found->size)
    return nullptr;
  if (StepsOutOfGlobal(touch.site, address))
    Note(Kind::kSpill, touch.site.variable->index,
         {address, touch.stamp, touch.writes});
  return touch.site.variable = &*found;
}

bool Checker::StepsOutOfGlobal(const Site& site, uint64_t address) {
  return site.variable != nullptr && site.variable->given->has_neighbours &&
         address - site.address + kLongestStep <= 2 * kLongestStep;
}

bool Checker::IsVacant(uint64_t address) const {
  const auto after = std::ranges::upper_bound(session_.vacant, address, {},
                                              &checks::Range::address);
  return after != session_.vacant.begin() && Holds(*(after - 1), address);
}

void Checker::CheckMarks(const Touch& touch, const WarpAccess& access,
                         const Variable& variable, uint64_t address,
                         uint64_t size) {
  uint8_t* marks = &variable.given->marks[address - variable.address];
  if (!touch.writes || access.is_update) {
    uint8_t met = 0;
    for (uint64_t i = 0; i < size; ++i) met |= marks[i];
    for (const auto& [mark, kind] :
         {std::pair(checks::kUnwritten, Kind::kUnwrittenRead),
          std::pair(checks::kStale, Kind::kStaleRead)}) {
      if ((met & mark) == 0) continue;
      uint64_t first = 0;
      while ((marks[first] & mark) == 0) ++first;
      Note(kind, variable.index, {address + first, touch.stamp, touch.writes});
    }
  }
  for (uint64_t i = 0; touch.writes && i < size; ++i)
    marks[i] &= checks::kDropped;
}

[[gnu::always_inline]] inline void Checker::CheckRaces(const Touch& touch,
                                                       Shadow& shadow,
                                                       uint64_t address,
                                                       uint64_t size) {
  if (has_too_many_threads_) return;
  const int bits = std::countr_zero(address | size);
  for (const uint64_t end = address + size; address < end;) {
    Shadow::Page& page = shadow.PageAt(address);
    if (bits < page.cell_bits) page.Narrow(bits);
    const size_t cell = address % Shadow::kPageSize >> page.cell_bits;
    touch.writes ? CheckWrite(touch, page, cell, address)
                 : CheckRead(touch, page, cell, address);
    address += uint64_t{1} << page.cell_bits;
  }
}

[[gnu::always_inline]] inline bool Checker::CheckPair(const Touch& touch,
                                                      Stamp earlier,
                                                      bool earlier_writes,
                                                      uint64_t address) {
  if (!earlier.is_set() ||
      (earlier.kind == Stamp::kAtomic && touch.stamp.kind == Stamp::kAtomic) ||
      ordering_.IsBefore(earlier.moment(), touch.team.order, touch.thread))
    return false;
  const bool is_silent =
      (touch.writes ? touch.stamp : earlier).kind == Stamp::kSilent;
  Note(is_silent ? Kind::kSameValueRace : Kind::kRace, touch.variable,
       {address, touch.stamp, touch.writes, earlier, earlier_writes});
  return true;
}

[[gnu::always_inline]] inline void Checker::CheckRead(const Touch& touch,
                                                      Shadow::Page& page,
                                                      size_t cell,
                                                      uint64_t address) {
  if (!page.writes.empty())
    CheckPair(touch, page.writes[cell], /*earlier_writes=*/true, address);
  Stamp& read = page.Filled(page.reads)[cell];
  if (!read.is_set() ||
      ordering_.IsBefore(read.moment(), touch.team.order, touch.thread)) {
    read = touch.stamp;
  } else {
    page.Filled(page.other_reads)[cell] = touch.stamp;
  }
}

[[gnu::always_inline]] inline void Checker::CheckWrite(const Touch& touch,
                                                       Shadow::Page& page,
                                                       size_t cell,
                                                       uint64_t address) {
  Stamp& write = page.Filled(page.writes)[cell];
  const bool races = CheckPair(touch, write, /*earlier_writes=*/true, address);
  // A reader still races with the write that did change the memory.
  if (!races || touch.stamp.kind != Stamp::kSilent) write = touch.stamp;
  for (std::vector<Stamp>* reads : {&page.reads, &page.other_reads}) {
    if (reads->empty()) continue;
    Stamp& read = (*reads)[cell];
    CheckPair(touch, read, /*earlier_writes=*/false, address);
    // Other threads may yet write, and race with a plain read in ways that this
    // write does not.
    if (touch.stamp.kind == Stamp::kPlain || read.thread == touch.stamp.thread)
      read = {};
  }
}

void Checker::Fault(const Team& team, const WarpAccess& access) {
  const int lane = std::countr_zero(access.lanes);
  Note(Kind::kStray, -1,
       {access.addresses[lane],
        StampOf(team, SiteOf(access.instruction), access, lane),
        Writes(access.kind)});
}

void Checker::Barrier(Team& team, const void* instruction) {
  barriers_.insert(instruction);
  ordering_.Barrier(team.order);
}

void Checker::Fence(Team& team, uint32_t first_thread, uint64_t lanes) {
  for (; lanes != 0; lanes &= lanes - 1)
    ordering_.Fence(team.order, first_thread + std::countr_zero(lanes));
}

void Checker::Note(Kind kind, int variable, const Seen& seen) {
  const std::tuple<Kind, int, uint32_t, uint32_t> key = {
      kind, variable, seen.stamp.site, seen.other.site};
  auto found = keys_.find(key);
  if (found == keys_.end()) {
    if (seen_.size() == kMostSightings) return;
    found = keys_.emplace(key, seen_.size()).first;
    seen_.emplace_back(kind, variable, seen);
  }
  ++std::get<Seen>(seen_[found->second]).count;
}

void Checker::FindUnreadWrites(Variable& variable) {
  const std::vector<uint8_t>& marks = variable.given->marks;
  for (uint64_t at = 0; at < marks.size(); ++at) {
    if ((marks[at] & checks::kDropped) == 0) continue;
    const uint64_t address = variable.address + at;
    const Shadow::Page& page = variable.shadow.PageAt(address);
    const size_t cell = address % Shadow::kPageSize >> page.cell_bits;
    const auto has = [&](const std::vector<Stamp>& stamps) {
      return !stamps.empty() && stamps[cell].is_set();
    };
    if (address % (1 << page.cell_bits) == 0 && has(page.writes) &&
        (page.writes[cell].kind != Stamp::kSilent || !variable.was_changed) &&
        !has(page.reads))
      Note(Kind::kUnreadWrite, variable.index,
           {address, page.writes[cell], true});
  }
}

checks::Access Checker::Describe(Stamp stamp, bool writes) const {
  const Site& site = sites_[stamp.site];
  checks::Access access = {
      .kind = writes ? AccessKind::kWrite : AccessKind::kRead,
      .may_be_atomic = site.may_be_atomic,
      .team = stamp.thread / machine_.threads,
      .thread = static_cast<uint32_t>(stamp.thread % machine_.threads)};
  if (stamp.kind == Stamp::kAtomic || site.starts_update)
    access.kind = writes ? AccessKind::kAtomicWrite : AccessKind::kAtomicRead;
  if (site.instruction == nullptr) return access;
  access.place = machine_.locate(site.instruction);
  if (!writes && machine_.locate_uses != nullptr)
    access.uses = machine_.locate_uses(site.instruction);
  return access;
}

std::vector<uint32_t> Checker::LinesOfOnly(uint32_t thread,
                                           const checks::Access& read) const {
  const auto is_own = [&](const Site& site) {
    return site.thread == thread && !site.has_several_threads;
  };
  if (read.uses.empty() || std::ranges::none_of(sites_, is_own)) return {};
  std::map<uint32_t, bool> own_by_line;
  for (const Site& site : sites_) {
    if (site.instruction == nullptr) continue;
    const checks::Place place = machine_.locate(site.instruction);
    if (!place.is_near)
      own_by_line.try_emplace(place.line, true).first->second &= is_own(site);
  }
  std::vector<uint32_t> lines;
  for (const checks::Place& use : read.uses) {
    if (own_by_line[use.line]) lines.push_back(use.line);
  }
  return lines;
}

// OpenMP's runtime keeps its state in the team's memory. Its code has the lines
// of the directives, and those are the lines that have barriers.
bool Checker::IsRuntimeRace(const checks::Sighting& race) const {
  const auto is_programs_write = [&](const checks::Access& access) {
    return Writes(access.kind) && access.place.line != 0 &&
           !access.place.is_near &&
           std::ranges::none_of(barriers_, [&](const void* barrier) {
             const checks::Place place = machine_.locate(barrier);
             return place.line == access.place.line && !place.is_near &&
                    place.file == access.place.file;
           });
  };
  return race.variable < 0 && !is_programs_write(race.access) &&
         !is_programs_write(race.other);
}

void Checker::Finish() {
  for (Variable& variable : variables_) FindUnreadWrites(variable);
  for (const auto& [kind, variable, seen] : seen_) {
    checks::Sighting sighting = {.kind = kind,
                                 .variable = variable,
                                 .address = seen.address,
                                 .access = Describe(seen.stamp, seen.writes),
                                 .count = seen.count};
    if (seen.other.is_set()) {
      sighting.other = Describe(seen.other, seen.other_writes);
      if ((IsAtomic(sighting.access.kind) && IsAtomic(sighting.other.kind)) ||
          IsRuntimeRace(sighting))
        continue;
      sighting.writers_own_lines =
          seen.writes ? LinesOfOnly(seen.stamp.thread, sighting.other)
                      : LinesOfOnly(seen.other.thread, sighting.access);
    }
    session_.sightings.push_back(std::move(sighting));
  }
  if (ordering_.is_past_limits())
    session_.limit = "it synchronises too often for every race to be found";
  if (seen_.size() == kMostSightings)
    session_.limit = "it goes wrong in too many places for all to be listed";
  if (has_too_many_threads_)
    session_.limit = "it has too many threads to be checked for races";
  session_.is_done = true;
}

}  // namespace omprr::sim
