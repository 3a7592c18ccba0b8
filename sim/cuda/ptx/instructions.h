#ifndef OMPRR_SIM_CUDA_PTX_INSTRUCTIONS_H_
#define OMPRR_SIM_CUDA_PTX_INSTRUCTIONS_H_

#include <cstdint>

#include "sim/cuda/ptx/code.h"
#include "sim/cuda/ptx/decoder.h"

// The instruction set, in families. Each decodes the current statement if it is
// one of its own, and otherwise leaves the decoder alone.
namespace omprr::sim::ptx {

void DecodeAtomic(Decoder& decoder);      // atom, red
void DecodeComparison(Decoder& decoder);  // setp, set, testp
void DecodeControl(Decoder& decoder);     // Branches, calls, barriers, shuffles
void DecodeConversion(Decoder& decoder);  // cvt
void DecodeFloat(Decoder& decoder);       // Floating-point arithmetic
void DecodeInteger(Decoder& decoder);     // Integer arithmetic and logic
void DecodeMemory(Decoder& decoder);      // ld, st, cvta and their kin
void DecodeMove(Decoder& decoder);        // mov, selp, slct

// For DecodeFloat, once it has consumed .approx or .full.
void DecodeApproximate(Decoder& decoder, bool full_range);

// Every memory instruction works on generic addresses: base + offset.
struct Address {
  Operand base;
  uint64_t offset = 0;
};

// Consumes an operand in brackets, in the space that the modifiers name.
Address DecodeAddress(Decoder& decoder);

// Consumes the modifiers that order memory accesses or steer caches, which mean
// nothing where every access takes effect at once. Returns whether the access
// is one that a thread could use to wait for another.
bool TakeOrdering(Decoder& decoder);

// Read and write the part of register `whole` that starts at bit `shift`.
void EmitExtract(Decoder& decoder, Operand part, Operand whole, int shift,
                 Type type);
void EmitInsert(Decoder& decoder, Operand whole, Operand part, int shift,
                Type type);
void EmitCopy(Decoder& decoder, Operand to, Operand from);

// An 8-byte store to local memory.
Instruction StoreToStack(Operand base, uint64_t offset, Operand value);

}  // namespace omprr::sim::ptx

#endif  // OMPRR_SIM_CUDA_PTX_INSTRUCTIONS_H_
