#ifndef OMPRR_REPLAYER_REPORT_HISTORY_H_
#define OMPRR_REPLAYER_REPORT_HISTORY_H_

#include <cstdint>
#include <map>
#include <optional>

#include "formats/capture/history_reader.h"
#include "replayer/report/report.pb.h"

namespace omprr {

// Starts the row for one launch of the file.
pb::Report::Row& AddRow(const HistoryReader& capture, const pb::Launch& launch,
                        pb::Report& report);

// Fills a report's history with the launches near each end, and near the first
// failure. Its memory does not grow with the length of the history.
class HistoryCollector {
 public:
  static constexpr uint64_t kReach = 100;

  explicit HistoryCollector(pb::Report& report) : report_(report) {}

  // Takes every launch by increasing index, once the report has its rows.
  void Add(const HistoryEntry& entry);
  void Finish();

 private:
  bool IsNearFailure(uint64_t index) const;

  pb::Report& report_;
  std::optional<uint64_t> first_failure_;
  uint64_t size_ = 0;
  // By position.
  std::map<uint64_t, HistoryEntry> kept_;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_REPORT_HISTORY_H_
