#include <algorithm>
#include <cstring>
#include <span>

#include "sim/cuda/ptx/block.h"
#include "sim/cuda/ptx/elementwise.h"
#include "sim/cuda/ptx/instructions.h"

namespace omprr::sim::ptx {
namespace {

// Loads and stores have up to four values, then the base address. Their variant
// is the number of values.
constexpr int kBase = 4;

// As ForEachAccess, in a launch that is checked.
template <typename Visit>
[[gnu::noinline]] bool ForEachCheckedAccess(Warp& warp,
                                            const Instruction& instruction,
                                            Mask lanes, uint32_t size,
                                            Access access, Visit visit) {
  using Kind = checks::Access::Kind;
  const Lanes& base = warp[instruction.operands[kBase]];
  const bool is_atomic = instruction.modifiers.is_atomic;
  const bool writes = access == Access::kWrite;
  Lanes addresses;
  Checker::WarpAccess seen = {
      .instruction = &instruction,
      .kind = writes ? (is_atomic ? Kind::kAtomicWrite : Kind::kWrite)
                     : (is_atomic ? Kind::kAtomicRead : Kind::kRead),
      .size = size,
      .lanes = lanes,
      .addresses = addresses.data()};
  for (Window window; lanes != 0; lanes &= lanes - 1) {
    const int lane = std::countr_zero(lanes);
    const uint64_t address = addresses[lane] = base[lane] + instruction.offset;
    if (!window.Allows(address, size)) {
      window = warp.WindowFor(lane, address, size, access,
                              instruction.modifiers.space);
      if (window.size == 0) break;
    }
    std::byte* bytes = window.At(lane, address);
    std::byte before[4 * sizeof(uint64_t)];
    if (writes) std::memcpy(before, bytes, size);
    visit(lane, bytes);
    if (writes && std::memcmp(before, bytes, size) != 0)
      seen.changing_lanes |= uint64_t{1} << lane;
  }
  warp.Observe(seen, /*faulting=*/lanes);
  return lanes == 0;
}

// Calls visit(lane, bytes) for each lane, until one faults.
template <typename Visit>
[[gnu::always_inline]] inline bool ForEachAccess(Warp& warp,
                                                 const Instruction& instruction,
                                                 Mask lanes, uint64_t size,
                                                 Access access, Visit visit) {
  const Lanes& base = warp[instruction.operands[kBase]];
  const uint64_t offset = instruction.offset;
  const Space space = instruction.modifiers.space;
  if (instruction.flow == Flow::kPoll) {
    warp.NotePollOf(base[std::countr_zero(lanes)] + offset);
  }
  if (warp.checker() != nullptr && space != Space::kLocal) [[unlikely]]
    return ForEachCheckedAccess(warp, instruction, lanes, size, access, visit);
  for (Window window; lanes != 0; lanes &= lanes - 1) {
    const int lane = std::countr_zero(lanes);
    const uint64_t address = base[lane] + offset;
    if (!window.Allows(address, size)) [[unlikely]] {
      window = warp.WindowFor(lane, address, size, access, space);
      if (window.size == 0) return false;
    }
    visit(lane, window.At(lane, address));
  }
  return true;
}

template <typename T>
bool Load(Warp& warp, const Instruction& instruction, Mask lanes) {
  Lanes& out = warp[instruction.operands[0]];
  return ForEachAccess(warp, instruction, lanes, sizeof(T), Access::kRead,
                       [&](int lane, const std::byte* bytes) {
                         T value;
                         std::memcpy(&value, bytes, sizeof(T));
                         out[lane] = ToBits(value);
                       });
}

template <typename T>
bool Store(Warp& warp, const Instruction& instruction, Mask lanes) {
  const Lanes& in = warp[instruction.operands[0]];
  return ForEachAccess(warp, instruction, lanes, sizeof(T), Access::kWrite,
                       [&](int lane, std::byte* bytes) {
                         std::memcpy(bytes, &in[lane], sizeof(T));
                       });
}

bool LoadAny(Warp& warp, const Instruction& instruction, Mask lanes) {
  const Type type = instruction.modifiers.type;
  const int count = instruction.modifiers.variant;
  return ForEachAccess(
      warp, instruction, lanes, count * type.bytes(), Access::kRead,
      [&](int lane, const std::byte* bytes) {
        for (int i = 0; i < count; ++i) {
          uint64_t value = 0;
          std::memcpy(&value, bytes + i * type.bytes(), type.bytes());
          warp[instruction.operands[i]][lane] = Extend(value, type);
        }
      });
}

bool StoreAny(Warp& warp, const Instruction& instruction, Mask lanes) {
  const int size = instruction.modifiers.type.bytes();
  const int count = instruction.modifiers.variant;
  return ForEachAccess(warp, instruction, lanes, count * size, Access::kWrite,
                       [&](int lane, std::byte* bytes) {
                         for (int i = 0; i < count; ++i) {
                           std::memcpy(bytes + i * size,
                                       &warp[instruction.operands[i]][lane],
                                       size);
                         }
                       });
}

// For an address that is the same in every lane, as most of the OpenMP
// runtime's are.
bool LoadOnce(Warp& warp, const Instruction& instruction, Mask lanes) {
  const int first = std::countr_zero(lanes);
  // A second reader is enough for the checker to find any race.
  const Mask last = warp.checker() != nullptr ? std::bit_floor(lanes) : 0;
  if (!LoadAny(warp, instruction,
               instruction.modifiers.is_atomic && last != 0
                   ? lanes
                   : Mask{1} << first | last))
    return false;
  Lanes& out = warp[instruction.operands[0]];
  const uint64_t value = out[first];
  if (lanes == kAllLanes) {
    out.fill(value);
  } else {
    ForEachLane(lanes, [&](int lane) { out[lane] = value; });
  }
  return true;
}

// The last lane's store is the one that stays.
bool StoreOnce(Warp& warp, const Instruction& instruction, Mask lanes) {
  return StoreAny(warp, instruction,
                  warp.checker() != nullptr ? lanes : std::bit_floor(lanes));
}

Handler ChooseLoad(Type type, size_t count, bool uniform) {
  if (count > 1) return LoadAny;
  if (uniform) return LoadOnce;
  if (type.bits == 64) return Load<uint64_t>;
  if (type.bits == 32) return type.is_signed() ? Load<int32_t> : Load<uint32_t>;
  return type.bits == 8 && !type.is_signed() ? Load<uint8_t> : LoadAny;
}

Handler ChooseStore(Type type, size_t count, bool uniform) {
  if (uniform) return StoreOnce;
  if (count > 1) return StoreAny;
  if (type.bits == 64) return Store<uint64_t>;
  if (type.bits == 32) return Store<uint32_t>;
  return type.bits == 16 ? Store<uint16_t> : Store<uint8_t>;
}

// The operands that a load fills or a store empties.
std::vector<Operand> DecodeValues(Decoder& decoder, bool is_load) {
  const int vector = decoder.TakeOneOf({"v2", "v4"});
  const OperandSyntax& operand = decoder.NextOperand();
  const auto elements = operand.kind == OperandSyntax::kVector
                            ? std::span(operand.elements)
                            : std::span(&operand, 1);
  if (std::ssize(elements) != 1 << (vector + 1)) {
    decoder.Reject();
    return {};
  }
  std::vector<Operand> values;
  for (const OperandSyntax& element : elements) {
    values.push_back(is_load ? decoder.Destination(element)
                             : decoder.Source(element, decoder.type()));
  }
  return values;
}

// Parameters of calls live in registers, so these accesses are only moves.
void EmitParameterAccess(Decoder& decoder, bool is_load,
                         std::span<const Operand> values,
                         std::span<const Operand> pieces,
                         const OperandSyntax& address) {
  const Type type = decoder.type();
  const uint64_t size = decoder.FindVariable(address.name)->size;
  uint64_t offset = address.literal.bits;
  for (const Operand value : values) {
    if (offset / 8 >= pieces.size() || offset % type.bytes() != 0) {
      return decoder.Reject("the access is outside the parameter");
    }
    const Operand piece = pieces[offset / 8];
    if (is_load) {
      EmitExtract(decoder, value, piece, offset % 8 * 8, type);
    } else if (type.bits == 64 || (offset == 0 && size * 8 == type.bits)) {
      EmitCopy(decoder, piece, value);
    } else {
      EmitInsert(decoder, piece, value, offset % 8 * 8, type);
    }
    offset += type.bytes();
  }
}

// The pieces of the call parameter that the next operand addresses, if it does.
std::vector<Operand> AddressedPieces(Decoder& decoder) {
  const OperandSyntax& operand = decoder.PeekOperand();
  const VariableSyntax* variable = decoder.FindVariable(operand.name);
  if (decoder.modifiers().space != Space::kParam || variable == nullptr ||
      variable->space != Space::kParam) {
    return {};
  }
  return decoder.Pieces(operand);
}

void DecodeLoadOrStore(Decoder& decoder, bool is_load) {
  Modifiers& modifiers = decoder.modifiers();
  decoder.TakeSpace();
  modifiers.is_atomic = TakeOrdering(decoder);
  const bool polls = modifiers.is_atomic && is_load;
  std::vector<Operand> values;
  if (is_load) values = DecodeValues(decoder, is_load);
  if (const auto pieces = AddressedPieces(decoder); !pieces.empty()) {
    const OperandSyntax& address = decoder.NextOperand();
    if (!is_load) values = DecodeValues(decoder, is_load);
    return EmitParameterAccess(decoder, is_load, values, pieces, address);
  }
  // The address of a function's parameter is that of its copy on the stack.
  if (modifiers.space == Space::kParam && !decoder.in_kernel()) {
    modifiers.space = Space::kLocal;
  }
  const Address address = DecodeAddress(decoder);
  if (!is_load) values = DecodeValues(decoder, is_load);

  const bool uniform = address.base.bank == Operand::kConstant &&
                       address.offset - kLocalWindow >= kWindowSize;
  modifiers.variant = values.size();
  Instruction& instruction =
      decoder.Emit((is_load ? ChooseLoad : ChooseStore)(modifiers.type,
                                                        values.size(), uniform),
                   {}, polls ? Flow::kPoll : Flow::kNext);
  std::ranges::copy(values, instruction.operands.begin());
  instruction.operands[kBase] = address.base;
  instruction.offset = address.offset;
}

void DecodeCvta(Decoder& decoder) {
  const uint64_t window = WindowOf(decoder.TakeSpace());
  decoder.Emit(Elementwise([](uint64_t a, uint64_t b) { return a + b; }),
               {decoder.Destination(), decoder.Source(),
                decoder.Constant(decoder.Take("to") ? -window : window)});
}

void DecodeIsSpace(Decoder& decoder) {
  // Constant memory is not told apart from global memory.
  if (decoder.TakeSpace() == Space::kConst) return decoder.Reject();
  Map(decoder, [](const Modifiers& m, uint64_t address) {
    return m.space == Space::kGlobal
               ? IsGlobal(address)
               : address - WindowOf(m.space) < kWindowSize;
  });
}

// Every lane gets the largest size that any of them asks for.
bool Alloca(Warp& warp, const Instruction& instruction, Mask lanes) {
  uint64_t size = 0;
  ForEachLane(lanes, [&](int lane) {
    size = std::max(size, warp[instruction.operands[1]][lane]);
  });
  const uint64_t alignment =
      std::clamp<uint64_t>(warp[instruction.operands[2]][0], 8, kMaxStackBytes);
  uint64_t address = 0;
  if (!warp.GrowFrame(lanes, size, alignment, address)) return false;
  ForEachLane(lanes,
              [&](int lane) { warp[instruction.operands[0]][lane] = address; });
  return true;
}

bool Fence(Warp& warp, const Instruction& /*instruction*/, Mask lanes) {
  if (Checker* checker = warp.checker())
    checker->Fence(warp.block().team(), warp.first_thread(), lanes);
  return true;
}

bool DoNothing(Warp& /*warp*/, const Instruction& /*instruction*/,
               Mask /*lanes*/) {
  return true;
}

}  // namespace

Instruction StoreToStack(Operand base, uint64_t offset, Operand value) {
  Instruction store{.handler = Store<uint64_t>,
                    .operands = {value},
                    .offset = kLocalWindow + offset};
  store.operands[kBase] = base;
  return store;
}

Address DecodeAddress(Decoder& decoder) {
  const OperandSyntax& operand = decoder.NextOperand();
  if (operand.kind != OperandSyntax::kAddress || !operand.elements.empty()) {
    decoder.Reject();
  }
  Space space = decoder.modifiers().space;
  Operand base = decoder.Constant(0);
  if (!operand.name.empty()) {
    base = decoder.Source(OperandSyntax{.name = operand.name});
  }
  if (const VariableSyntax* variable = decoder.FindVariable(operand.name)) {
    if (space == Space::kGeneric) space = variable->space;
    if (variable->space == Space::kRegister && variable->type.bits < 64) {
      const Operand widened = decoder.Temporary();
      EmitExtract(decoder, widened, base, 0,
                  {Type::kBits, variable->type.bits});
      base = widened;
    }
  }
  return {base, WindowOf(space) + operand.literal.bits};
}

bool TakeOrdering(Decoder& decoder) {
  decoder.TakeOneOf({"cta", "cluster", "gpu", "gl", "sys"});
  decoder.TakeOneOf({"ca", "cg", "cs", "lu", "cv", "wb", "wt"});
  decoder.TakeOneOf({"weak", "nc", "acq_rel", "sc"});
  decoder.TakeOneOf({"L1::evict_normal", "L1::evict_unchanged",
                     "L1::evict_first", "L1::evict_last", "L1::no_allocate"});
  decoder.TakeOneOf({"L2::64B", "L2::128B", "L2::256B"});
  return decoder.TakeOneOf({"volatile", "relaxed", "acquire", "release"}) >= 0;
}

void DecodeMemory(Decoder& decoder) {
  const std::string_view name = decoder.name();
  if (name == "ld" || name == "ldu" || name == "st") {
    DecodeLoadOrStore(decoder, /*is_load=*/name != "st");
  } else if (name == "cvta") {
    DecodeCvta(decoder);
  } else if (name == "isspacep") {
    DecodeIsSpace(decoder);
  } else if (name == "alloca") {
    decoder.Emit(Alloca, {decoder.Destination(), decoder.Source(),
                          decoder.HasOperand() ? decoder.Source()
                                               : decoder.Constant(8)});
  } else if (name == "membar" || name == "fence") {
    TakeOrdering(decoder);
    decoder.Emit(Fence, {});
  } else if (name == "prefetch" || name == "prefetchu") {
    decoder.TakeSpace();
    decoder.TakeOneOf({"L1", "L2"});
    DecodeAddress(decoder);
    decoder.Emit(DoNothing, {});
  }
}

}  // namespace omprr::sim::ptx
