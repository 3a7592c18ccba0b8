#include "sim/hsa/isa/watch.h"

#include <bit>

#include "absl/strings/match.h"
#include "sim/hsa/isa/wave.h"

namespace omprr::sim::hsa {
namespace {

using Kind = checks::Access::Kind;

bool IsShared(uint64_t address) {
  return address >> 32 << 32 == kSharedAperture;
}

Kind KindOf(const Instruction& instruction, Watch::Action action) {
  if (action == Watch::Action::kUpdate) return Kind::kAtomicWrite;
  if (action == Watch::Action::kStore) return Kind::kWrite;
  return instruction.bypasses_cache ? Kind::kAtomicRead : Kind::kRead;
}

}  // namespace

// In a generic kernel, some waves wait for each other without s_barrier. One
// lane of each adds 1 to a word of LDS, and the last clears the word's low
// half.
bool Watch::IsSoftwareBarrier(const Wave& wave, const Instruction& instruction,
                              Action action, uint64_t lanes, uint64_t address) {
  if (!IsShared(address) || instruction.transfer.bytes != 4) return false;
  const auto operand = [&] {
    return wave.InLane(instruction.sources[0], std::countr_zero(lanes));
  };
  if (action == Action::kUpdate && lanes == 1 &&
      instruction.text.starts_with("ds_add_rtn_u32"))
    arrivals_ = address;
  if (address != arrivals_) return false;
  if (action == Action::kStore && lanes == 1 && (operand() & 0xffff) == 0)
    Barrier(instruction);
  return lanes == 1;
}

void Watch::Access(const Wave& wave, const Instruction& instruction,
                   Action action, uint64_t lanes, const uint64_t* addresses,
                   uint64_t changing_lanes) {
  if (lanes == 0) return;
  const uint64_t first = addresses[std::countr_zero(lanes)];
  const bool is_scalar = action == Action::kScalarLoad;
  const uint32_t size = is_scalar ? 4 * instruction.destination.count
                                  : instruction.transfer.bytes;
  Checker::WarpAccess access = {
      .instruction = &instruction,
      .kind = KindOf(instruction, action),
      .is_update = action == Action::kUpdate,
      .compares_first = action == Action::kUpdate &&
                        absl::StrContains(instruction.text, "_cmps"),
      .may_be_atomic =
          size <= 8 && (action == Action::kStore ||
                        (action == Action::kLoad && IsShared(first))),
      .may_be_widened = is_scalar || (action == Action::kLoad &&
                                      first % std::bit_ceil(size) == 0),
      .size = size,
      .first_thread = wave.first_item,
      .lanes = lanes,
      .addresses = addresses,
      .changing_lanes = changing_lanes};
  if (wave.faulted()) {
    while (access.lanes != 0 &&
           wave.fault.address - addresses[std::countr_zero(access.lanes)] >=
               size)
      access.lanes &= access.lanes - 1;
    if (access.lanes != 0) checker_.Fault(team_, access);
  } else if (!IsSoftwareBarrier(wave, instruction, action, lanes, first)) {
    checker_.Observe(team_, access);
  }
}

void Watch::Fence(const Wave& wave) {
  checker_.Fence(team_, wave.first_item, wave.exec());
}

}  // namespace omprr::sim::hsa
