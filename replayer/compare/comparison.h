#ifndef OMPRR_REPLAYER_COMPARE_COMPARISON_H_
#define OMPRR_REPLAYER_COMPARE_COMPARISON_H_

// The outcome of comparing launches across devices: all that a report shows.
// Every text in it may come from a user's program.

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/capture/history.h"
#include "replayer/replay.pb.h"

namespace omprr {

struct Comparison {
  // One device's outputs: a capture, a result, or the shards of a result.
  struct Column {
    // "cuda:0 (simulated)". No two are the same.
    std::string title;
    pb::Device device;
    std::vector<std::string> files;
  };

  struct Cell {
    pb::Verdict verdict = pb::IDENTICAL;
    // The policy expects the verdict, so it is no failure.
    bool expected = false;
    std::string reason;
    // "recorded" is the reference's value, and "replayed" this column's.
    std::vector<pb::Difference> differences;

    // Higher is worse, in the order of the exit statuses.
    int severity() const {
      if (passes())
        return expected
                   ? 3
                   : (verdict == pb::WITHIN_TOLERANCE ? 2
                                                      : verdict != pb::SKIPPED);
      return verdict == pb::FAILED || verdict == pb::INCOMPLETE ? 4 : 5;
    }

    bool passes() const {
      return expected || verdict == pb::IDENTICAL ||
             verdict == pb::WITHIN_TOLERANCE || verdict == pb::SKIPPED;
    }
  };

  struct Row {
    uint64_t index = 0;
    pb::Kernel kernel;
    std::string label;
    // One for each of `columns`.
    std::vector<Cell> cells;

    bool passes() const { return std::ranges::all_of(cells, &Cell::passes); }
  };

  // The launches near each end of a history, and near its first failure.
  struct History {
    static constexpr uint64_t kReach = 100;

    void Add(const HistoryEntry& entry) {
      if (size >= 2 * kReach) {
        const auto oldest = shown.find(size - kReach);
        const uint64_t index = oldest->second.launch.index();
        if (!failure.has_value() || index + kReach < *failure ||
            index > *failure + kReach) {
          shown.erase(oldest);
        }
      }
      shown.emplace_hint(shown.end(), size++, entry);
    }

    std::optional<uint64_t> failure;
    uint64_t size = 0;
    // By position.
    std::map<uint64_t, HistoryEntry> shown;
  };

  // What the others are compared with.
  Column reference;
  std::vector<Column> columns;
  // By increasing index.
  std::vector<Row> rows;

  // Sentences to lead with: the first divergence, the first NaN or infinity.
  std::vector<std::string> headlines;
  // A --require that is not met, or a file that is not whole. Each is a
  // failure.
  std::vector<std::string> problems;
  // Such as a policy rule that matched nothing.
  std::vector<std::string> notes;

  // One of the problems is damage.
  bool is_damaged = false;

  // The reference's launches, captured or not. `kernels` is by kernel id.
  std::vector<std::string> command;
  History history;
  std::vector<pb::Kernel> kernels;

  // By increasing index, once the rows are there.
  void AddToHistory(const HistoryEntry& entry) {
    if (history.size == 0) {
      const auto failure = std::ranges::find_if_not(rows, &Row::passes);
      if (failure != rows.end()) history.failure = failure->index;
    }
    history.Add(entry);
  }

  uint64_t LaunchCount() const {
    return std::max<uint64_t>(history.size, rows.size());
  }

  // The launches that were compared somewhere, and pass everywhere.
  uint64_t VerifiedCount() const {
    return std::ranges::count_if(rows, [](const Row& row) {
      return row.passes() &&
             std::ranges::any_of(row.cells, [](const Cell& cell) {
               return cell.verdict != pb::SKIPPED;
             });
    });
  }
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_COMPARE_COMPARISON_H_
