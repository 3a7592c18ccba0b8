#ifndef OMPRR_REPLAYER_RESULT_FILE_H_
#define OMPRR_REPLAYER_RESULT_FILE_H_

#include <chrono>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "formats/capture/capture_reader.h"
#include "formats/capture/capture_writer.h"
#include "replayer/session.h"

namespace omprr {

// Writes a replay's result: a capture of its own, with the recorded inputs and
// the replayed outputs. It gets its name on Commit.
class ResultFile {
 public:
  static absl::StatusOr<std::unique_ptr<ResultFile>> Create(
      CaptureReader& capture, const std::string& path);

  void AddChunk(std::string_view bytes) { writer_.AddChunk(bytes); }

  // It comes before Add, since it can find damage that bears on the verdict.
  absl::Status CopyMemoryOf(const Session::Outcome& outcome);
  absl::Status Add(const Session::Outcome& outcome,
                   const pb::Judgement& judgement);

  absl::Status Commit();

 private:
  ResultFile(CaptureReader& capture, std::string path, PendingFile file,
             const pb::Process& process);

  uint32_t SubstituteId(const Plan& plan);
  // The recorded launch, with what the replay changed.
  pb::Launch Describe(const Session::Outcome& outcome, bool is_planned);

  CaptureReader& capture_;
  std::string path_;
  PendingFile file_;
  CaptureWriter writer_;
  std::chrono::steady_clock::time_point start_;
  std::map<std::string, uint32_t> device_ids_;
  std::map<const ModuleCode*, uint32_t> module_ids_;
  std::map<std::pair<uint32_t, std::string>, uint32_t> kernel_ids_;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_RESULT_FILE_H_
