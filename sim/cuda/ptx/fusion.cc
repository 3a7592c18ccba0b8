#include "sim/cuda/ptx/fusion.h"

#include <algorithm>
#include <optional>
#include <unordered_map>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "sim/core/variation.h"
#include "sim/cuda/ptx/elementwise.h"
#include "sim/cuda/ptx/floats.h"
#include "sim/cuda/ptx/grid.h"

namespace omprr::sim::ptx {
namespace {

using Product = Fusion::Product;

uint64_t SignBits(Type type) {
  return type.paired ? 0x8000'8000 : uint64_t{1} << (type.bits - 1);
}

// Keeps the factors, since their registers may change before the addition.
bool MultiplyAndKeep(Warp& warp, const Instruction& instruction, Mask lanes) {
  const Fusion& fusion = warp.function().fusions[instruction.target];
  const std::optional<Product>& kept = fusion.products[0];
  if (!kept || warp.grid().launch().variation.empty()) {
    return fusion.unfused(warp, instruction, lanes);
  }
  const auto keep = [&](Operand copy, int operand) {
    CopyLanes(warp[copy], warp[instruction.operands[operand]], lanes);
  };
  keep(kept->left, 1);
  keep(kept->right, 2);
  fusion.unfused(warp, instruction, lanes);
  keep(kept->rounded, 0);
  return true;
}

// Fuses the product that is on one side of an addition, in the lanes where it
// arrived: a branch may have brought another value. Returns the other lanes.
Mask FuseSide(Warp& warp, const Instruction& instruction, int side,
              Mask lanes) {
  const Fusion& fusion = warp.function().fusions[instruction.target];
  const std::optional<Product>& product = fusion.products[side];
  if (!product) return lanes;
  const Modifiers& modifiers = instruction.modifiers;
  const uint64_t sign = SignBits(modifiers.type);
  const uint64_t negation = product->negated ? sign : 0;
  const uint64_t subtraction = fusion.subtracts ? sign : 0;
  const uint64_t product_sign = negation ^ (side == 1 ? subtraction : 0);
  const uint64_t addend_sign = side == 0 ? subtraction : 0;
  const Lanes& left = warp[product->left];
  const Lanes& right = warp[product->right];
  const Lanes& rounded = warp[product->rounded];
  const Lanes& operand = warp[instruction.operands[1 + side]];
  const Lanes& addend = warp[instruction.operands[2 - side]];
  Lanes& out = warp[instruction.operands[0]];
  Mask others = 0;
  ForEachLane(lanes, [&](int lane) {
    if (Extend(rounded[lane] ^ negation ^ operand[lane], modifiers.type) != 0) {
      others |= Mask{1} << lane;
      return;
    }
    out[lane] = FusedMultiplyAdd(modifiers, left[lane] ^ product_sign,
                                 right[lane], addend[lane] ^ addend_sign);
  });
  return others;
}

// Of two products only one can be fused, so the direction chooses which.
bool AddOrFuse(Warp& warp, const Instruction& instruction, Mask lanes) {
  const Fusion& fusion = warp.function().fusions[instruction.target];
  const Direction direction = warp.grid().NoteApproximate(fusion.name);
  if (direction != Direction::kNone) {
    const int first = direction == Direction::kAwayFromZero ? 0 : 1;
    lanes = FuseSide(warp, instruction, first, lanes);
    lanes = FuseSide(warp, instruction, 1 - first, lanes);
  }
  return fusion.unfused(warp, instruction, lanes);
}

// Whether a statement was decoded as `register = f(operands)`.
bool WritesARegister(const Instruction& instruction) {
  const Statement* source = instruction.source;
  return source != nullptr && !source->operands.empty() &&
         source->operands[0].kind == OperandSyntax::kName &&
         instruction.operands[0].bank == Operand::kRegister;
}

bool IsUnrounded(const Instruction& instruction) {
  constexpr std::string_view kRoundings[] = {".rn.", ".rz.", ".rm.", ".rp."};
  return instruction.modifiers.type.is_float() &&
         std::ranges::none_of(kRoundings, [&](std::string_view rounding) {
           return absl::StrContains(instruction.source->opcode, rounding);
         });
}

// Follows products through a function's registers, in the order of its text.
class PairFinder {
 public:
  explicit PairFinder(Function& function) : function_(function) {}

  void Visit(Instruction& instruction) {
    if (!WritesARegister(instruction)) return;
    const std::string_view opcode = instruction.source->opcode;
    std::optional<Origin> origin;
    if (opcode.starts_with("mul.")) {
      if (IsUnrounded(instruction) && !instruction.modifiers.saturate) {
        origin = {&instruction};
      }
    } else if (opcode.starts_with("add.") || opcode.starts_with("sub.")) {
      if (IsUnrounded(instruction)) Pair(instruction);
    } else if (opcode.starts_with("mov.") || opcode.starts_with("neg.")) {
      origin = OriginOf(instruction.operands[1]);
      if (origin && opcode.starts_with("neg.")) origin->negated ^= true;
    }
    const uint32_t destination = instruction.operands[0].index;
    if (origin) {
      origins_[destination] = *origin;
    } else if (instruction.guard.bank == Operand::kConstant) {
      origins_.erase(destination);
    }
  }

 private:
  struct Origin {
    Instruction* multiplication = nullptr;
    bool negated = false;
  };

  std::optional<Origin> OriginOf(Operand operand) const {
    if (operand.bank != Operand::kRegister) return std::nullopt;
    const auto found = origins_.find(operand.index);
    if (found == origins_.end()) return std::nullopt;
    return found->second;
  }

  void Pair(Instruction& addition) {
    const std::string_view opcode = addition.source->opcode;
    Fusion fusion{.subtracts = opcode.starts_with("sub.")};
    for (int side = 0; side < 2; ++side) {
      const std::optional<Origin> origin =
          OriginOf(addition.operands[1 + side]);
      if (!origin) continue;
      Instruction& multiplication = *origin->multiplication;
      // One instruction cannot flush subnormals in only half of its work.
      if (multiplication.modifiers.type != addition.modifiers.type ||
          multiplication.modifiers.mode.flush_inputs !=
              addition.modifiers.mode.flush_inputs) {
        continue;
      }
      Product product = KeptProductOf(multiplication);
      product.negated = origin->negated;
      fusion.products[side] = product;
      fusion.name = absl::StrCat(multiplication.source->opcode, "+", opcode);
    }
    if (!fusion.name.empty()) Replace(addition, AddOrFuse, std::move(fusion));
  }

  Product KeptProductOf(Instruction& multiplication) {
    const auto [entry, is_new] = kept_.try_emplace(&multiplication);
    if (is_new) {
      entry->second = {NewRegister(), NewRegister(), NewRegister()};
      Replace(multiplication, MultiplyAndKeep, {.products = {entry->second}});
    }
    return entry->second;
  }

  Operand NewRegister() {
    return {Operand::kRegister, function_.register_count++};
  }

  void Replace(Instruction& instruction, Handler handler, Fusion fusion) {
    fusion.unfused = std::exchange(instruction.handler, handler);
    instruction.target = function_.fusions.size();
    function_.fusions.push_back(std::move(fusion));
  }

  Function& function_;
  std::unordered_map<uint32_t, Origin> origins_;  // By register.
  std::unordered_map<const Instruction*, Product> kept_;
};

}  // namespace

void FindFusablePairs(Function& function) {
  PairFinder finder(function);
  for (Instruction& instruction : function.code) finder.Visit(instruction);
}

}  // namespace omprr::sim::ptx
