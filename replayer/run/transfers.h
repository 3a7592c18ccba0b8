#ifndef OMPRR_REPLAYER_RUN_TRANSFERS_H_
#define OMPRR_REPLAYER_RUN_TRANSFERS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "runtime/device.h"
#include "runtime/survey/chunk_window.h"
#include "runtime/survey/gpu_survey.h"

namespace omprr {

// Moves a launch's memory to its device and back. On a GPU, it does so in large
// copies, and leaves out the chunks whose ids show that there is no need.
class Transfers {
 public:
  // Absent if it cannot be known without the bytes.
  using IdOf = absl::FunctionRef<std::optional<ChunkId>(uint64_t index)>;
  using BytesOf =
      absl::FunctionRef<absl::StatusOr<std::string_view>(uint64_t index)>;
  // It gets no bytes for a chunk that is known to be as expected.
  using Visitor =
      absl::FunctionRef<absl::Status(uint64_t index, std::string_view bytes)>;

  // `surveyor` may be null.
  Transfers(Device& device, bool is_cpu, GpuSurveyor* surveyor)
      : device_(device), is_cpu_(is_cpu), surveyor_(surveyor) {}

  // If the range was used before, it may hold much of that already.
  absl::Status Write(MemoryRange range, bool was_used, IdOf id_of,
                     BytesOf bytes_of);
  absl::Status Read(MemoryRange range, IdOf expected, Visitor visit);

  absl::Status Fill(MemoryRange range, char byte);
  // The first address in the range that holds another byte.
  absl::StatusOr<std::optional<uint64_t>> FindOther(MemoryRange range,
                                                    char byte);

 private:
  // Empty if the device does not hash that range.
  std::vector<SurveyedChunk> Hash(MemoryRange range);

  Device& device_;
  bool is_cpu_;
  GpuSurveyor* surveyor_;
  ChunkWindow window_;
  std::string unwritten_;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_RUN_TRANSFERS_H_
