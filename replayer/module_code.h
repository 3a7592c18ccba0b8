#ifndef OMPRR_REPLAYER_MODULE_CODE_H_
#define OMPRR_REPLAYER_MODULE_CODE_H_

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "formats/capture_reader.h"
#include "formats/code_image.h"
#include "formats/debug_info.h"
#include "formats/image_layout.h"

namespace omprr {

// The images that one build made of one module, for all its targets.
class ModuleCode {
 public:
  struct Image {
    std::string bytes;
    uint64_t hash;
    ImageDescription description;
    ImageLayout layout;  // Empty if it is not machine code.
  };

  static absl::StatusOr<std::unique_ptr<ModuleCode>> FromCapture(
      CaptureReader& capture, const pb::Module& module);
  // Errors name the file.
  static absl::StatusOr<std::unique_ptr<ModuleCode>> FromFile(
      const std::string& path);

  const std::string& path() const { return path_; }
  const std::deque<Image>& images() const { return images_; }

  // The one that suits the device best, or NotFound with what there is.
  absl::StatusOr<const Image*> ImageFor(const pb::Device& device) const;

  // Every kernel's symbol.
  std::vector<std::string> Kernels() const;

  // Types are the same on every target, so these ask whichever image knows.
  std::optional<std::vector<KernelParameter>> Parameters(
      std::string_view symbol);
  std::string SourceFile(std::string_view symbol);
  const Type* VariableType(std::string_view key);

 private:
  explicit ModuleCode(std::string path) : path_(std::move(path)) {}

  void Add(std::string bytes);
  // Those of the images come first, then that of the file that held them.
  DebugInfo& DebugInfoOf(size_t source);

  std::string path_;
  std::string file_;
  std::deque<Image> images_;
  std::vector<std::unique_ptr<DebugInfo>> debug_info_;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_MODULE_CODE_H_
