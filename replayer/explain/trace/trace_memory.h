#ifndef OMPRR_REPLAYER_EXPLAIN_TRACE_TRACE_MEMORY_H_
#define OMPRR_REPLAYER_EXPLAIN_TRACE_TRACE_MEMORY_H_

// The memory through which omprr steers a traced kernel, and hears from it.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "replayer/explain/trace/protocol.h"
#include "replayer/run/run.pb.h"

namespace omprr {

struct TraceSettings {
  explicit TraceSettings(size_t sites = 0) : modes(sites), rounders(sites) {}

  // By site: the bits of TraceMode, and what TraceRow.rounder holds.
  std::vector<uint8_t> modes;
  std::vector<double> rounders;
  // As in TraceHeader.
  uint64_t rounding = 0;
  // The size of an empty table for the run to fill, or else another run's.
  uint64_t entries = 0;
  std::string_view table;
};

struct TraceResult {
  // By site, with the stripes joined. Empty if the kernel did not finish.
  std::vector<TraceRow> rows;
  // Only from a run that filled one.
  std::string table;
  bool table_overflowed = false;
};

pb::Request::Trace EncodeTrace(const TraceSettings& settings);
TraceResult DecodeTrace(std::string memory, size_t sites);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_EXPLAIN_TRACE_TRACE_MEMORY_H_
