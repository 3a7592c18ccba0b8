#include "replayer/explain/trace/trace_memory.h"

#include <algorithm>
#include <bit>

#include "base/bytes.h"

namespace omprr {
namespace {

size_t TableOffset(size_t sites) {
  return sizeof(TraceHeader) + sites * kTraceStripes * sizeof(TraceRow);
}

void KeepEarlier(const TraceExample& example, TraceExample& kept) {
  if (example.order != 0 && (kept.order == 0 || example.order < kept.order))
    kept = example;
}

void Join(const TraceRow& stripe, TraceRow& row) {
  row.count += stripe.count;
  row.operands += stripe.operands;
  row.results += stripe.results;
  row.terms += stripe.terms;
  row.largest = std::max(row.largest, stripe.largest);
  KeepEarlier(stripe.first, row.first);
  KeepEarlier(stripe.deviation, row.deviation);
  KeepEarlier(stripe.non_finite, row.non_finite);
}

}  // namespace

pb::Request::Trace EncodeTrace(const TraceSettings& settings) {
  const size_t sites = settings.modes.size();
  const TraceHeader header = {
      .sites = sites,
      .entries = settings.entries + settings.table.size() / sizeof(TraceEntry),
      .rounding = settings.rounding};
  pb::Request::Trace trace;
  trace.set_modes(settings.modes.data(), sites);
  std::string& memory = *trace.mutable_memory() = AsBytes(header);
  for (const double rounder : settings.rounders) {
    const TraceRow row = {.rounder = std::bit_cast<uint64_t>(rounder)};
    for (int stripe = 0; stripe < kTraceStripes; ++stripe)
      memory += AsBytes(row);
  }
  memory += settings.table;
  trace.set_zeros(settings.entries * sizeof(TraceEntry));
  trace.set_returned_bytes(TableOffset(sites) + trace.zeros());
  return trace;
}

TraceResult DecodeTrace(std::string memory, size_t sites) {
  if (memory.size() < TableOffset(sites)) return {};
  TraceResult result = {
      .rows = std::vector<TraceRow>(sites),
      .table_overflowed =
          Load<TraceHeader>(memory.data()).table_overflowed != 0};
  for (size_t i = 0; i < sites * kTraceStripes; ++i)
    Join(Load<TraceRow>(&memory[sizeof(TraceHeader) + i * sizeof(TraceRow)]),
         result.rows[i / kTraceStripes]);
  result.table = std::move(memory.erase(0, TableOffset(sites)));
  return result;
}

}  // namespace omprr
