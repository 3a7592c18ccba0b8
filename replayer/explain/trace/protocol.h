#ifndef OMPRR_REPLAYER_EXPLAIN_TRACE_PROTOCOL_H_
#define OMPRR_REPLAYER_EXPLAIN_TRACE_PROTOCOL_H_

// What omprr, the compiler plugin and a traced kernel agree on. It is C,
// because hook.c is compiled for each device.

#include <stdint.h>

// The start of the name of each constant that holds a source file's bitcode.
// LLVM's major version follows.
#define OMPRR_BITCODE_PREFIX "__omprr_bitcode_"
// A byte for each site and one that is set for a run on one thread; and a
// pointer to the TraceHeader.
#define OMPRR_MODES_SYMBOL "__omprr_modes"
#define OMPRR_TRACE_SYMBOL "__omprr_trace"
#define OMPRR_HOOK_SYMBOL "__omprr_hook"

// What a site does after its operation. With none of these, it does nothing.
enum TraceMode {
  // Adds to the sums of its row.
  kModeSum = 1,
  // Takes IEEE's result, with each step rounded, in place of the device's.
  kModeStrict = 2,
  // Puts its results in the table, or takes them from there.
  kModeLead = 4,
  kModeFollow = 8,
  // Rounds each term of a sum so that no order of adding them loses a bit.
  kModeExactSum = 16,
  // Notes a NaN or an infinity that it makes, or gives 1 in its place.
  kModeWatch = 32,
  kModeRepair = 64,
  // Rounds an inexact result as TraceHeader.rounding says.
  kModePerturb = 128,
};

enum TraceOperation {
  kOperationOther,
  kOperationAdd,
  kOperationSubtract,
  kOperationMultiply,
  kOperationDivide,
  kOperationMultiplyAdd,
  kOperationSquareRoot,
  kOperationNarrow,
  kOperationCall,
  kOperationToSigned,
  kOperationToUnsigned,
  // Its result is its operand, which an atomic addition is about to add.
  kOperationTerm,
  kOperationCompare,
};

enum TraceType { kTypeNone, kTypeFloat, kTypeDouble, kTypeInteger };

// A site's description is one constant word, with these fields.
enum TraceField {
  kFieldOperation = 0,     // 4 bits.
  kFieldResultType = 4,    // 2 bits.
  kFieldOperandTypes = 8,  // 2 bits each.
  kFieldAccumulator = 16,  // 2 bits: the running sum's operand, from 1.
  kFieldIntegerBits = 24,  // 8 bits: the width of a conversion's result.
  kFieldName = 32,         // The rest: a hash of the operation's name.
};

enum TraceSize {
  kTraceOperands = 4,
  // Each site has this many rows, so that a CPU's threads seldom share one.
  kTraceStripes = 16,
};

// Any other value of TraceHeader.rounding is a seed for random choices.
enum TraceRounding { kRoundUp = 1, kRoundDown = 2 };

// Numbers are held as their bits.
struct TraceExample {
  // Its place among the events of the run, from 1. It is 0 if there is none.
  uint64_t order;
  uint64_t operands[kTraceOperands];
  uint64_t own;
  uint64_t other;
};

// Threads cannot be paired between devices, but sums that ignore order can.
struct TraceRow {
  uint64_t count;
  // Of hashes of the operands, and of the operands with the result.
  uint64_t operands;
  uint64_t results;
  // Of hashes of a sum's terms. For a comparison, how often it was true.
  uint64_t terms;
  // The largest term's magnitude as a double, or the largest integer result.
  uint64_t largest;
  // Set by omprr, as a double. Adding and subtracting it rounds a term.
  uint64_t rounder;
  struct TraceExample first;
  // The device's own result, and another that was taken in its place.
  struct TraceExample deviation;
  struct TraceExample non_finite;
  uint64_t unused[5];  // Rows fill whole cache lines.
};

struct TraceEntry {
  uint64_t key;
  uint64_t result;
};

// The rows follow it, and then the table.
struct TraceHeader {
  uint64_t sites;
  uint64_t entries;  // A power of two, or 0.
  uint64_t rounding;
  uint64_t events;
  uint64_t table_overflowed;
  uint64_t unused[3];
};

#endif  // OMPRR_REPLAYER_EXPLAIN_TRACE_PROTOCOL_H_
