#ifndef OMPRR_REPLAYER_RUN_LOADED_CODE_H_
#define OMPRR_REPLAYER_RUN_LOADED_CODE_H_

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "formats/image/image_layout.h"
#include "replayer/plan/plan.pb.h"
#include "runtime/omp/program.h"

namespace omprr {

// An image on the worker's device, with its constructors run.
class LoadedCode {
 public:
  // Its kernels take the device for `like_device`.
  static absl::StatusOr<std::unique_ptr<LoadedCode>> Load(
      std::shared_ptr<const pb::Code> code, Device& device,
      const pb::Device& like_device, const pb::Process& process);

  const pb::Code& code() const { return *code_; }
  const ImageLayout& layout() const { return layout_; }
  omp::Program& program() { return *program_; }
  std::optional<uint64_t> base() { return program_->module().base(); }

  absl::StatusOr<uint64_t> AddressOf(const ImageSymbol& symbol);
  // What the variable holds now, without any zeros at the end.
  absl::StatusOr<std::string> Read(const ImageSymbol& symbol);
  // What a remembered variable held just after loading, in the same form.
  std::string_view Remembered(const std::string& key) {
    return remembered_[key];
  }

  absl::StatusOr<pb::InitialState> State();

 private:
  LoadedCode(std::shared_ptr<const pb::Code> code, Device& device)
      : code_(std::move(code)), device_(device) {}

  std::shared_ptr<const pb::Code> code_;
  Device& device_;
  ImageLayout layout_;
  std::unique_ptr<omp::Program> program_;
  std::map<std::string, std::string> remembered_;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_RUN_LOADED_CODE_H_
