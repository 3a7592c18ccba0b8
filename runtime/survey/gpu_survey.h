#ifndef OMPRR_RUNTIME_SURVEY_GPU_SURVEY_H_
#define OMPRR_RUNTIME_SURVEY_GPU_SURVEY_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "runtime/device.h"
#include "runtime/survey/device_hashing.h"
#include "runtime/survey/survey.h"

namespace omprr {

// Has a GPU survey its own memory. It starts when it is first needed, and
// checks itself against the host then. After any failure, it says so once and
// declines all work. Not thread-safe.
class GpuSurveyor {
 public:
  struct Options {
    DeviceHashing hashing;
    pb::Device device;
    // PREFIX/lib/omprr
    std::string directory;
    // The device must outlive the surveyor.
    std::function<absl::StatusOr<Device*>()> open;
    std::function<void(const std::string&)> warn;
  };

  explicit GpuSurveyor(Options options);

  bool is_running() const { return scratch_ != nullptr; }
  bool Takes(MemoryRange range) const;

  // Absent if the caller must copy the memory after all.
  std::optional<Survey> Run(MemoryRange range, const SurveyRequest& request);
  // It must take each range, and there is at least one.
  std::optional<std::vector<Survey>> RunAll(std::span<const MemoryRange> ranges,
                                            const SurveyRequest& request);
  // False if the caller must copy `word` there after all.
  bool Fill(MemoryRange range, uint32_t word);

 private:
  struct Batch;

  bool Begin(MemoryRange range);
  bool Succeeded(const absl::Status& status);
  absl::Status Start();
  absl::Status CheckAgainstHost();
  absl::Status Launch(const char* kernel, uint64_t chunks,
                      std::vector<uint64_t> arguments);
  // To the scratch memory, unless `sent` says that they are there.
  absl::Status Send(std::string_view bytes, uint64_t offset, std::string& sent);
  absl::Status SurveyBatch(const Batch& batch, const SurveyRequest& request);
  absl::Status SurveyTail(MemoryRange tail, const SurveyRequest& request,
                          Survey& survey);
  absl::Status SurveyAll(std::span<const MemoryRange> ranges,
                         const SurveyRequest& request,
                         std::span<Survey> surveys);
  absl::Status FillAll(MemoryRange range, uint32_t word);

  const Options options_;
  bool is_off_;
  Device* device_ = nullptr;
  std::unique_ptr<Module> module_;
  std::unique_ptr<Buffer> scratch_;
  std::string sent_filter_;
  std::string sent_pieces_;
};

}  // namespace omprr

#endif  // OMPRR_RUNTIME_SURVEY_GPU_SURVEY_H_
