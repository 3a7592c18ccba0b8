#include "sim/cuda/ptx/elementwise.h"
#include "sim/cuda/ptx/grid.h"
#include "sim/cuda/ptx/instructions.h"

namespace omprr::sim::ptx {
namespace {

// Time passes quickly for a thread that watches the clock, since it is usually
// backing off from a lock.
constexpr uint64_t kTicksPerClockRead = 1024;

bool ReadClock(Warp& warp, const Instruction& instruction, Mask lanes) {
  warp.grid().AdvanceClock(kTicksPerClockRead);
  warp.NotePoll(/*idle=*/true);
  Lanes& out = warp[instruction.operands[0]];
  ForEachLane(lanes, [&](int lane) { out[lane] = warp.grid().clock(); });
  return true;
}

bool CopyPredicate(Warp& warp, const Instruction& instruction, Mask lanes) {
  WritePredicate(warp[instruction.operands[0]], lanes,
                 warp[instruction.operands[1]][0]);
  return true;
}

void DecodeMov(Decoder& decoder) {
  const OperandSyntax& to = decoder.NextOperand();
  const OperandSyntax& from = decoder.NextOperand();
  const Type type = decoder.type();
  const auto& parts = to.elements.empty() ? from.elements : to.elements;
  if (!parts.empty()) {
    if (parts.size() > 4 || parts.size() == 3) return decoder.Reject();
    const Type part{Type::kBits,
                    static_cast<uint8_t>(type.bits / parts.size())};
    for (int i = 0; i < std::ssize(parts); ++i) {
      if (to.elements.empty()) {
        EmitInsert(decoder, decoder.Destination(to), decoder.Source(parts[i]),
                   i * part.bits, part);
      } else {
        EmitExtract(decoder, decoder.Destination(parts[i]),
                    decoder.Source(from), i * part.bits, part);
      }
    }
  } else if (from.name == "%clock" || from.name == "%clock64" ||
             from.name == "%globaltimer") {
    decoder.Emit(ReadClock, {decoder.Destination(to)}, Flow::kPoll);
  } else if (type == kPred) {
    decoder.Emit(CopyPredicate,
                 {decoder.Destination(to), decoder.Source(from, type)});
  } else {
    EmitCopy(decoder, decoder.Destination(to), decoder.Source(from, type));
  }
}

void DecodeSelect(Decoder& decoder, Handler handler, Type condition) {
  const Type type = decoder.type();
  decoder.Emit(handler, {decoder.Destination(), decoder.Source(type),
                         decoder.Source(type), decoder.Source(condition)});
}

}  // namespace

void EmitCopy(Decoder& decoder, Operand to, Operand from) {
  decoder.Emit(Elementwise([](uint64_t a) { return a; }), {to, from});
}

void EmitExtract(Decoder& decoder, Operand part, Operand whole, int shift,
                 Type type) {
  if (shift == 0 && type.bits == 64) return EmitCopy(decoder, part, whole);
  const Handler extract = Elementwise([](const Modifiers& m, uint64_t a) {
    return Extend(a >> m.variant, m.type);
  });
  decoder.Emit(extract, {part, whole}).modifiers = {
      .type = type, .variant = static_cast<uint8_t>(shift)};
}

void EmitInsert(Decoder& decoder, Operand whole, Operand part, int shift,
                Type type) {
  const Handler insert =
      Elementwise([](const Modifiers& m, uint64_t old, uint64_t a) {
        const uint64_t field = ~uint64_t{0} >> (64 - m.type.bits) << m.variant;
        return (old & ~field) | (a << m.variant & field);
      });
  decoder.Emit(insert, {whole, whole, part}).modifiers = {
      .type = type, .variant = static_cast<uint8_t>(shift)};
}

void DecodeMove(Decoder& decoder) {
  if (decoder.name() == "mov") {
    DecodeMov(decoder);
  } else if (decoder.name() == "selp") {
    DecodeSelect(decoder, Elementwise([](uint64_t a, uint64_t b, bool c) {
                   return c ? a : b;
                 }),
                 kPred);
  } else if (decoder.name() == "slct") {
    Modifiers& modifiers = decoder.modifiers();
    modifiers.mode.flush_inputs = decoder.Take("ftz");
    const Handler select =
        Elementwise([](const Modifiers& m, uint64_t a, uint64_t b, uint64_t c) {
          if (m.source_type != kF32) return FromBits<int32_t>(c) >= 0 ? a : b;
          const float x = FromBits<float>(c);
          return (m.mode.flush_inputs ? ieee::FlushSubnormal(x) : x) >= 0 ? a
                                                                          : b;
        });
    DecodeSelect(decoder, select, modifiers.source_type);
  }
}

}  // namespace omprr::sim::ptx
