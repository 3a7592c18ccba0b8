#ifndef OMPRR_RECORDER_INTERCEPT_CAPTURE_FILE_H_
#define OMPRR_RECORDER_INTERCEPT_CAPTURE_FILE_H_

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "formats/capture/capture_writer.h"
#include "recorder/intercept/offload_runtime.h"
#include "recorder/intercept/program_module.h"

namespace omprr {

// OpenMP's variables in this process, each as NAME=value.
std::vector<std::string> OpenMpEnvironment();

// One process's capture file. It is created at the first launch, so a run that
// launches nothing replaces nothing. After an error, of which the user is told
// once, every call does nothing. Not thread-safe.
class CaptureFile {
 public:
  CaptureFile(std::string output_pattern, std::string session,
              std::optional<pb::Process::NewMemory> new_memory,
              std::chrono::nanoseconds progress)
      : output_pattern_(std::move(output_pattern)),
        session_(std::move(session)),
        new_memory_(new_memory),
        progress_(progress),
        next_progress_(progress) {}

  bool stopped() const { return stopped_; }
  bool has_launches() const { return next_index_ > 0; }

  // Null once stopped.
  CaptureWriter* Open(const OffloadRuntime& runtime);

  // Each writes its record the first time. A kernel or a device is known by its
  // address, which must never be used for another.
  uint32_t ModuleId(const std::shared_ptr<const ProgramModule>& module);
  uint32_t KernelId(const std::shared_ptr<const ProgramModule>& module,
                    const pb::Kernel& kernel);
  uint32_t DeviceId(const pb::Device& device);

  // Gives the launch its time and its index, and returns that.
  uint64_t Begin(pb::Launch& launch, const pb::Inputs* inputs);
  void Finish(const pb::Completion& completion, const pb::Inputs* inputs,
              const pb::Outputs* outputs);

  // The same, for a launch that is not captured and did not fall back.
  uint64_t BeginRepeat(const LaunchTemplate& launch, uint64_t ordinal,
                       std::chrono::steady_clock::time_point now);
  void FinishRepeat(uint64_t index, std::chrono::nanoseconds duration);

  void AddDroppedWrite(const pb::DroppedWrite& write);

  // The process is exiting. Any later launch is followed by another end.
  void End();

  // Stops the recording if `status` is an error.
  void Check(const absl::Status& status);

 private:
  // Returns the nanoseconds since the start, and shows progress if that is due.
  uint64_t NoteTime(std::chrono::steady_clock::time_point now);

  std::string output_pattern_;
  std::string session_;
  std::optional<pb::Process::NewMemory> new_memory_;
  // The time between two lines of progress, or 0.
  std::chrono::nanoseconds progress_;
  std::chrono::nanoseconds next_progress_;
  std::string path_;
  std::optional<CaptureWriter> writer_;
  std::chrono::steady_clock::time_point start_;
  // Holding the modules keeps their addresses from being used again.
  std::map<std::shared_ptr<const ProgramModule>, uint32_t> module_ids_;
  absl::flat_hash_map<const pb::Kernel*, uint32_t> kernel_ids_;
  absl::flat_hash_map<const pb::Device*, uint32_t> device_ids_;
  uint64_t next_index_ = 0;
  uint32_t dropped_writes_ = 0;
  bool stopped_ = false;
  bool exiting_ = false;
};

}  // namespace omprr

#endif  // OMPRR_RECORDER_INTERCEPT_CAPTURE_FILE_H_
