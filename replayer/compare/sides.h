#ifndef OMPRR_REPLAYER_COMPARE_SIDES_H_
#define OMPRR_REPLAYER_COMPARE_SIDES_H_

// The files of a comparison, arranged into its columns.

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "replayer/plan/recorded_launch.h"
#include "replayer/report/report.pb.h"
#include "replayer/verdict/exit_status.h"

namespace omprr {

struct ComparedFile {
  explicit ComparedFile(std::unique_ptr<CaptureReader> opened)
      : reader(std::move(opened)), code(*reader) {}

  std::unique_ptr<CaptureReader> reader;
  CaptureCode code;
};

// Opens the file and reads every byte. What is wrong with it is a problem.
absl::Status AddFile(const std::string& path, std::deque<ComparedFile>& files,
                     pb::Report& report, Tally& tally);

// One launch of one file.
struct Located {
  ComparedFile* file;
  uint64_t index;

  // It lasts until another launch of the file is asked for.
  const HistoryEntry& entry() const { return *reader().PeekLaunch(index); }
  CaptureReader& reader() const { return *file->reader; }
  const pb::Kernel& kernel() const {
    return reader().kernels()[entry().launch.kernel_id()];
  }
  const pb::Device& device() const {
    return reader().devices()[entry().launch.device_id()];
  }
  const pb::Module& module() const {
    return reader().modules()[kernel().module_id()];
  }
  bool is_replayed() const { return reader().process().is_result(); }
};

// A column, before it is compared.
struct ComparedSide {
  pb::Report::Column column;
  // What shards of one replay have in common. Empty for a capture.
  std::string origin;
  std::map<uint64_t, Located> launches;
  std::vector<const ComparedFile*> files;
  bool is_extract = false;

  bool LeavesOut(uint64_t index) const {
    return is_extract && !launches.contains(index);
  }
};

// Joins shards, and puts the reference first.
std::vector<ComparedSide> Arrange(std::deque<ComparedFile>& files);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_COMPARE_SIDES_H_
