// The instructions and modifiers that move data between lanes.

#include <algorithm>
#include <bit>
#include <functional>
#include <utility>
#include <vector>

#include "absl/strings/str_split.h"
#include "sim/hsa/isa/units.h"
#include "sim/hsa/isa/wave.h"

namespace omprr::sim::hsa {
namespace {

using Kind = Operand::Kind;
using SourceOfLane = std::function<int(int lane)>;

constexpr int kRow = 16;
constexpr int kNoLane = -1;

void ReadLane(Wave& wave, const Instruction& instruction) {
  wave.sgprs[instruction.destination.index] = wave.InLane(
      instruction.sources[0], wave.Uniform(instruction.sources[1]) % kLanes);
}

void ReadFirstLane(Wave& wave, const Instruction& instruction) {
  wave.sgprs[instruction.destination.index] = wave.InLane(
      instruction.sources[0], std::countr_zero(wave.exec()) % kLanes);
}

void WriteLane(Wave& wave, const Instruction& instruction) {
  const int lane = wave.Uniform(instruction.sources[1]) % kLanes;
  wave.vgprs[instruction.destination.index][lane] =
      wave.Uniform(instruction.sources[0]);
}

void Swap(Wave& wave, const Instruction& instruction) {
  ForEachLane(wave.exec(), [&](int lane) {
    std::swap(wave.vgprs[instruction.destination.index][lane],
              wave.vgprs[instruction.sources[0].index][lane]);
  });
}

int AddressedLane(const Wave& wave, const Instruction& instruction, int lane) {
  return (wave.InLane(instruction.sources[0], lane) + instruction.offsets[0]) /
         4 % kLanes;
}

// Each lane reads from another. An inactive one supplies zero.
template <typename Source>
void Pull(Wave& wave, const Instruction& instruction, const Operand& from,
          Source source_of) {
  const uint64_t exec = wave.exec();
  const Row data = wave.vgprs[from.index];
  ForEachLane(exec, [&](int lane) {
    const int source = source_of(lane);
    wave.vgprs[instruction.destination.index][lane] =
        (exec >> source & 1) != 0 ? data[source] : 0;
  });
}

void BackwardPermute(Wave& wave, const Instruction& instruction) {
  Pull(wave, instruction, instruction.sources[1],
       [&](int lane) { return AddressedLane(wave, instruction, lane); });
}

void Swizzle(Wave& wave, const Instruction& instruction) {
  Pull(wave, instruction, instruction.sources[0], [&](int lane) {
    return static_cast<uint8_t>(instruction.permutation.source[lane]);
  });
}

void ForwardPermute(Wave& wave, const Instruction& instruction) {
  Row received = {};
  ForEachLane(wave.exec(), [&](int lane) {
    received[AddressedLane(wave, instruction, lane)] =
        wave.InLane(instruction.sources[1], lane);
  });
  ForEachLane(wave.exec(), [&](int lane) {
    wave.vgprs[instruction.destination.index][lane] = received[lane];
  });
}

SourceOfLane WithinQuad(std::vector<int> order) {
  order.resize(4);
  return [order](int lane) { return (lane & ~3) | order[lane % 4]; };
}

// The disassembler prints the pattern as "swizzle(KIND,ARGUMENTS...)".
SourceOfLane TakeSwizzle(Assembly& assembly) {
  const std::string_view text =
      assembly.TakeText("offset").value_or("swizzle(BROADCAST,32,0)");
  const std::vector<std::string_view> parts =
      absl::StrSplit(text, absl::ByAnyChar("(),\""), absl::SkipEmpty());
  const std::string_view kind = parts.size() > 2 ? parts[1] : "";
  if (kind == "BITMASK_PERM") {
    // For each of five bits: force it to 0 or 1, preserve it or invert it.
    return [bits = parts[2]](int lane) {
      int source = lane / 32;
      for (size_t i = 0; i < bits.size(); ++i) {
        const bool own = (lane >> (4 - i) & 1) != 0;
        source = 2 * source + (bits[i] == '1' || bits[i] == (own ? 'p' : 'i'));
      }
      return source;
    };
  }
  std::vector<int> n;
  for (size_t i = 2; i < parts.size(); ++i)
    n.push_back(assembly.Number(parts[i]));
  if (kind == "QUAD_PERM") return WithinQuad(n);
  if (kind == "SWAP") return [n](int lane) { return lane ^ n[0]; };
  if (kind == "REVERSE") return [n](int lane) { return lane ^ (n[0] - 1); };
  if (kind == "BROADCAST") {
    return [n](int lane) { return lane / n[0] * n[0] + n[1]; };
  }
  assembly.Reject(text);
  return [](int lane) { return lane; };
}

// Empty if the instruction has no DPP control.
SourceOfLane TakeDppControl(Assembly& assembly) {
  if (std::vector<int> order = assembly.TakeList("quad_perm"); !order.empty()) {
    return WithinQuad(std::move(order));
  }
  if (const int n = assembly.TakeNumber("row_shl").value_or(0)) {
    return
        [n](int lane) { return lane % kRow + n < kRow ? lane + n : kNoLane; };
  }
  if (const int n = assembly.TakeNumber("row_shr").value_or(0)) {
    return [n](int lane) { return lane % kRow >= n ? lane - n : kNoLane; };
  }
  if (const int n = assembly.TakeNumber("row_ror").value_or(0)) {
    return
        [n](int lane) { return lane / kRow * kRow + (lane + kRow - n) % kRow; };
  }
  if (const auto n = assembly.TakeNumber("row_newbcast")) {
    return
        [n = static_cast<int>(*n)](int lane) { return lane / kRow * kRow + n; };
  }
  if (const int n = assembly.TakeNumber("row_bcast").value_or(0)) {
    // The last lane of each group of n + 1 feeds the next group.
    return [n](int lane) { return (lane & ~n) - 1; };
  }
  if (assembly.TakeNumber("wave_shl")) {
    return [](int lane) { return lane + 1 < kLanes ? lane + 1 : kNoLane; };
  }
  if (assembly.TakeNumber("wave_shr")) return [](int lane) { return lane - 1; };
  if (assembly.TakeNumber("wave_rol")) {
    return [](int lane) { return (lane + 1) % kLanes; };
  }
  if (assembly.TakeNumber("wave_ror")) {
    return [](int lane) { return (lane + kLanes - 1) % kLanes; };
  }
  if (assembly.TakeFlag("row_mirror"))
    return [](int lane) { return lane ^ 15; };
  if (assembly.TakeFlag("row_half_mirror")) {
    return [](int lane) { return lane ^ 7; };
  }
  return nullptr;
}

void Tabulate(const SourceOfLane& source_of, LanePermutation& permutation) {
  for (int lane = 0; lane < kLanes; ++lane) {
    permutation.source[lane] = static_cast<int8_t>(source_of(lane));
  }
}

struct Operation {
  std::string_view name;
  Kind destination;
  int source_count;
  Instruction::Handler execute;
};

constexpr Operation kOperations[] = {
    {"v_readlane_b32", Kind::kScalar, 2, ReadLane},
    {"v_readfirstlane_b32", Kind::kScalar, 1, ReadFirstLane},
    {"v_writelane_b32", Kind::kVector, 2, WriteLane},
    {"v_swap_b32", Kind::kVector, 1, Swap},
    {"ds_bpermute_b32", Kind::kVector, 2, BackwardPermute},
    {"ds_permute_b32", Kind::kVector, 2, ForwardPermute},
    {"ds_swizzle_b32", Kind::kVector, 1, Swizzle},
};

}  // namespace

bool DecodeCrossLane(Assembly& assembly, Instruction& instruction) {
  const Operation* operation =
      std::ranges::find(kOperations, assembly.mnemonic(), &Operation::name);
  if (operation == std::end(kOperations)) return false;
  instruction.execute = operation->execute;
  instruction.destination = assembly.TakeRegister(operation->destination);
  for (int i = 0; i < operation->source_count; ++i) {
    instruction.sources[i] = assembly.TakeOperand();
  }
  if (operation->execute == Swizzle) {
    Tabulate(TakeSwizzle(assembly), instruction.permutation);
  } else {
    instruction.offsets[0] = assembly.TakeNumber("offset").value_or(0);
  }
  return true;
}

void DecodeLanePermutation(Assembly& assembly, Instruction& instruction) {
  const SourceOfLane source_of = TakeDppControl(assembly);
  if (!source_of) return;
  LanePermutation& permutation = instruction.permutation;
  instruction.permutes = true;
  Tabulate(source_of, permutation);
  permutation.zero_if_missing = assembly.TakeNumber("bound_ctrl").has_value();
  const int64_t rows = assembly.TakeNumber("row_mask").value_or(0xf);
  const int64_t banks = assembly.TakeNumber("bank_mask").value_or(0xf);
  for (int lane = 0; lane < kLanes; ++lane) {
    const uint64_t enabled = rows >> lane / kRow & banks >> lane / 4 % 4 & 1;
    permutation.written_lanes |= enabled << lane;
  }
}

}  // namespace omprr::sim::hsa
