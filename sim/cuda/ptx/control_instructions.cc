#include <utility>

#include "absl/strings/str_cat.h"
#include "sim/core/host_pages.h"
#include "sim/cuda/ptx/block.h"
#include "sim/cuda/ptx/elementwise.h"
#include "sim/cuda/ptx/grid.h"
#include "sim/cuda/ptx/instructions.h"

namespace omprr::sim::ptx {
namespace {

void Broadcast(Lanes& out, Mask lanes, uint64_t value) {
  ForEachLane(lanes, [&](int lane) { out[lane] = value; });
}

// Calls.

std::vector<Operand> DecodeList(Decoder& d, bool are_results) {
  std::vector<Operand> pieces;
  if (!d.HasOperand() || d.PeekOperand().kind != OperandSyntax::kList) {
    return pieces;
  }
  for (const OperandSyntax& element : d.NextOperand().elements) {
    const std::vector<Operand> more = d.Pieces(element);
    if (more.empty() || (are_results && more[0].bank != Operand::kRegister)) {
      d.Reject(absl::StrCat("cannot pass '", element.name, "'"));
    }
    pieces.insert(pieces.end(), more.begin(), more.end());
  }
  return pieces;
}

void DecodeCall(Decoder& d) {
  CallSite call;
  call.results = DecodeList(d, /*are_results=*/true);
  const OperandSyntax& target = d.NextOperand();
  call.arguments = DecodeList(d, /*are_results=*/false);
  Operand address;
  if (d.HasOperand()) {  // The prototype of an indirect call.
    d.NextOperand();
    address = d.Source(target);
  } else {
    call.callee = d.FindFunction(target.name);
    if (call.callee == nullptr) {
      return d.Reject(absl::StrCat("there is no PTX for ", target.name,
                                   "; build every source file with -g or "
                                   "-gline-tables-only"));
    }
  }
  d.EmitCall(std::move(call), address);
}

bool Trap(Warp& warp, const Instruction& /*instruction*/, Mask lanes) {
  return warp.Fail(lanes, absl::AbortedError("the kernel trapped"));
}

bool Sleep(Warp& warp, const Instruction& instruction, Mask lanes) {
  warp.grid().AdvanceClock(FromBits<uint32_t>(
      warp[instruction.operands[0]][std::countr_zero(lanes)]));
  warp.NotePoll(/*idle=*/true);
  return true;
}

// Barriers.

enum BarrierReduction : uint8_t { kCount, kEvery, kSome };

bool FinishBarrierReduction(Warp& warp, const Instruction& instruction,
                            Mask lanes) {
  const Block::Barrier& barrier = warp.block().completed_barrier();
  Lanes& out = warp[instruction.operands[0]];
  if (instruction.modifiers.variant == kCount) {
    Broadcast(out, lanes, barrier.true_votes);
  } else {
    const int needed =
        instruction.modifiers.variant == kEvery ? barrier.threads : 1;
    WritePredicate(out, lanes, barrier.true_votes >= needed ? kAllLanes : 0);
  }
  return true;
}

void DecodeBarrier(Decoder& d) {
  d.Take("cta");
  d.Take("aligned");
  const bool within_warp = d.Take("warp");
  const int kind = d.TakeOneOf({"sync", "arrive", "red"});
  if (kind < 0) return;
  if (within_warp) {
    d.Emit(nullptr, {{}, {}, d.Source()}, Flow::kWarpSync);
  } else if (kind < 2) {
    d.Emit(nullptr,
           {{}, {}, d.Source(), d.HasOperand() ? d.Source() : d.Constant(0)},
           kind == 0 ? Flow::kBarrier : Flow::kArrive);
  } else if (const int op = d.TakeOneOf({"popc", "and", "or"}); op >= 0) {
    d.modifiers().variant = op;
    const Operand result = d.Destination();
    const Operand barrier = d.Source();
    const OperandSyntax& third = d.NextOperand();
    const bool has_count = d.HasOperand();
    d.Emit(FinishBarrierReduction,
           {result, has_count ? d.Source(kPred) : d.Source(third, kPred),
            barrier, has_count ? d.Source(third) : d.Constant(0)},
           Flow::kBarrier);
  }
}

// Exchanges within a warp.

Mask MembersOf(Warp& warp, const Instruction& instruction, int lane) {
  return warp[instruction.operands[2]][lane] & warp.sharing_lanes();
}

enum ShuffleMode : uint8_t { kUp, kDown, kButterfly, kIndex };

// Operands: result, value, members, lane, bounds, whether the lane was in
// range.
bool Shuffle(Warp& warp, const Instruction& instruction, Mask lanes) {
  const auto& operands = instruction.operands;
  const uint8_t mode = instruction.modifiers.variant;
  Mask in_range = 0;
  ForEachLane(lanes, [&](int lane) {
    const int b = warp[operands[3]][lane] & 31;
    const uint32_t c = warp[operands[4]][lane];
    const int segment = c >> 8 & 31;
    const int bound = (lane & segment) | (c & 31 & ~segment);
    int source = mode == kUp          ? lane - b
                 : mode == kDown      ? lane + b
                 : mode == kButterfly ? lane ^ b
                                      : (lane & segment) | (b & ~segment);
    const bool valid = mode == kUp ? source >= bound : source <= bound;
    if (!valid) source = lane;
    in_range |= Mask{valid} << lane;
    // What an absent lane gives is undefined.
    const bool present =
        (MembersOf(warp, instruction, lane) >> source & 1) != 0;
    warp[operands[0]][lane] =
        present ? warp.shared_values()[source] : 0x01010101u * kPoisonByte;
  });
  WritePredicate(warp[operands[5]], lanes, in_range);
  return true;
}

void DecodeShuffle(Decoder& d) {
  const int mode = d.TakeOneOf({"up", "down", "bfly", "idx"});
  if (mode < 0 || !d.Take("sync")) return;
  d.modifiers().variant = mode;
  const auto [result, in_range] = d.DestinationPair();
  const Operand value = d.Source();
  const Operand lane = d.Source();
  const Operand bounds = d.Source();
  d.Emit(Shuffle,
         {result, value, d.Source(), lane, bounds,
          in_range ? *in_range : d.Temporary()},
         Flow::kWarpSync);
}

// The members whose shared value is `value`.
Mask Matching(Warp& warp, Mask members, uint64_t value, Type type) {
  Mask matching = 0;
  ForEachLane(members, [&](int lane) {
    matching |= Mask{Extend(warp.shared_values()[lane] ^ value, type) == 0}
                << lane;
  });
  return matching;
}

enum VoteMode : uint8_t { kAll, kAny, kUniform, kBallot };

bool Vote(Warp& warp, const Instruction& instruction, Mask lanes) {
  Lanes& out = warp[instruction.operands[0]];
  const uint8_t mode = instruction.modifiers.variant;
  ForEachLane(lanes, [&](int lane) {
    const Mask members = MembersOf(warp, instruction, lane);
    const Mask ayes = Matching(warp, members, 1, kB64);
    if (mode == kBallot) {
      out[lane] = ayes;
      return;
    }
    const bool result =
        mode == kAny ? ayes != 0
                     : ayes == members || (mode == kUniform && ayes == 0);
    WritePredicate(out, Mask{1} << lane, result ? kAllLanes : 0);
  });
  return true;
}

void DecodeVote(Decoder& d) {
  const int mode = d.TakeOneOf({"all", "any", "uni", "ballot"});
  if (mode < 0 || !d.Take("sync")) return;
  d.modifiers().variant = mode;
  const Operand result = d.Destination();
  const Operand vote = d.Temporary();
  d.Emit(Elementwise([](bool x) { return uint64_t{x}; }),
         {vote, d.Source(kPred)});
  d.Emit(Vote, {result, vote, d.Source()}, Flow::kWarpSync);
}

// Operands: result, value, members, whether all matched.
bool Match(Warp& warp, const Instruction& instruction, Mask lanes) {
  ForEachLane(lanes, [&](int lane) {
    const Mask members = MembersOf(warp, instruction, lane);
    const Mask matching = Matching(warp, members, warp.shared_values()[lane],
                                   instruction.modifiers.type);
    const bool all = matching == members;
    warp[instruction.operands[0]][lane] =
        all || instruction.modifiers.variant == kAny ? matching : 0;
    WritePredicate(warp[instruction.operands[3]], Mask{1} << lane,
                   all ? kAllLanes : 0);
  });
  return true;
}

void DecodeMatch(Decoder& d) {
  const int mode = d.TakeOneOf({"all", "any"});
  if (mode < 0 || !d.Take("sync")) return;
  d.modifiers().variant = mode;
  const auto [result, all] = d.DestinationPair();
  d.Emit(Match, {result, d.Source(), d.Source(), all ? *all : d.Temporary()},
         Flow::kWarpSync);
}

bool ActiveMask(Warp& warp, const Instruction& instruction, Mask lanes) {
  Broadcast(warp[instruction.operands[0]], lanes, lanes);
  return true;
}

// One test and branch for each label. An index past the list traps.
void DecodeIndexedBranch(Decoder& d) {
  if (!d.Take("idx")) return;
  const Operand index = d.Source();
  const BranchList* list = d.FindBranchList(d.NextOperand().name);
  if (list == nullptr) return d.Reject("its list of labels is not defined");
  const Operand is_chosen = d.Temporary();
  for (size_t i = 0; i < list->labels.size(); ++i) {
    d.Emit(Elementwise([](uint32_t a, uint32_t b) { return a == b; }),
           {is_chosen, index, d.Constant(i)});
    d.EmitBranch(list->labels[i], is_chosen);
  }
  d.Emit(Trap, {});
}

}  // namespace

void DecodeControl(Decoder& d) {
  const std::string_view name = d.name();
  if (name == "bra" || name == "brx" || name == "call" || name == "ret")
    d.Take("uni");
  if (name == "bra") {
    d.EmitBranch(d.NextOperand().name);
  } else if (name == "brx") {
    DecodeIndexedBranch(d);
  } else if (name == "call") {
    DecodeCall(d);
  } else if (name == "ret") {
    d.Emit(nullptr, {}, Flow::kReturn);
  } else if (name == "exit") {
    d.Emit(nullptr, {}, Flow::kExit);
  } else if (name == "trap" || name == "brkpt") {
    d.Emit(Trap, {});
  } else if (name == "nanosleep") {
    d.Emit(Sleep, {d.Source()}, Flow::kPoll);
  } else if (name == "bar" || name == "barrier") {
    DecodeBarrier(d);
  } else if (name == "shfl") {
    DecodeShuffle(d);
  } else if (name == "vote") {
    DecodeVote(d);
  } else if (name == "match") {
    DecodeMatch(d);
  } else if (name == "activemask") {
    d.Emit(ActiveMask, {d.Destination()});
  }
}

}  // namespace omprr::sim::ptx
