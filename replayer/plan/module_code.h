#ifndef OMPRR_REPLAYER_PLAN_MODULE_CODE_H_
#define OMPRR_REPLAYER_PLAN_MODULE_CODE_H_

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "formats/capture/capture_reader.h"
#include "formats/image/code_image.h"
#include "formats/image/debug_info.h"
#include "formats/image/image_layout.h"

namespace omprr {

// The images of one module, for all its targets, and the machine code that has
// been compiled from them.
class ModuleCode {
 public:
  struct Image {
    std::string bytes;
    uint64_t hash;  // Compiled code has that of its source.
    ImageDescription description;
    ImageLayout layout;  // Empty if the code cannot be read.
    // How it was compiled here, if it was.
    std::string compilation;
  };

  static absl::StatusOr<std::unique_ptr<ModuleCode>> FromCapture(
      CaptureReader& capture, const pb::Module& module);
  // Errors name the file.
  static absl::StatusOr<std::unique_ptr<ModuleCode>> FromFile(
      const std::string& path);

  // Code that no module holds.
  static absl::StatusOr<std::unique_ptr<Image>> CompileBitcode(
      std::string bitcode, const std::string& architecture, int opt_level);

  const std::string& path() const { return path_; }
  // As the file or the capture holds them.
  const std::deque<Image>& images() const { return images_; }
  bool is_one_build() const { return is_one_build_; }
  // Absent for an image that is not inside a program or a library.
  std::optional<bool> is_library() const { return is_library_; }
  // That of the executable or library around the images, or 0.
  uint32_t host_abi_version() const { return host_abi_version_; }
  // The libraries that it links, if it came from a file.
  const std::vector<std::string>& needs() const { return needs_; }

  // Until this is called, nothing here runs a compiler.
  void AllowCompiling(int opt_level) { opt_level_ = opt_level; }

  // Machine code from the image that suits the device best, among those with
  // the kernel, if one is named. `must_compile` rules out all but bitcode and
  // PTX. NotFound lists what there is, or says why it does not compile.
  absl::StatusOr<const Image*> ImageFor(const pb::Device& device,
                                        std::string_view kernel,
                                        bool must_compile);

  // One of images() itself, or compiled for its own architecture.
  absl::StatusOr<const Image*> MachineCode(const Image& image);

  // Every kernel's symbol.
  std::vector<std::string> Kernels() const;
  // Those that ImageFor could find.
  absl::StatusOr<std::vector<std::string>> KernelsFor(const pb::Device& device,
                                                      bool must_compile) const;

  // Within one build, types are the same on every target, so these ask
  // whichever image knows. Otherwise only `image` can speak for itself.
  std::optional<std::vector<KernelParameter>> Parameters(
      std::string_view symbol, const Image* image = nullptr);
  const Type* VariableType(std::string_view key, const Image* image = nullptr);
  std::string SourceFile(std::string_view symbol);
  bool has_split_debug_info();

 private:
  explicit ModuleCode(std::string path) : path_(std::move(path)) {}

  void DescribeHostFile();

  // Never empty.
  absl::StatusOr<std::vector<const Image*>> Fitting(const pb::Device& device,
                                                    bool must_compile) const;
  absl::StatusOr<const Image*> CompiledFor(const Image& source,
                                           const std::string& architecture);

  // Asks each source of debug information until one answers, compiling last.
  // The host's own code has an empty layout.
  void Ask(const Image* image,
           absl::FunctionRef<bool(DebugInfo&, const ImageLayout&)> answers);

  std::string path_;
  // An optimised cubin has no types, but the host's version of each kernel
  // does.
  Image host_code_ = {};
  uint32_t host_abi_version_ = 0;
  bool is_one_build_ = true;
  std::optional<bool> is_library_;
  std::vector<std::string> needs_;
  std::deque<Image> images_;
  std::optional<int> opt_level_;
  // By source, architecture and level.
  std::map<std::tuple<const Image*, std::string, int>,
           absl::StatusOr<std::unique_ptr<Image>>>
      compiled_;
  std::map<const Image*, DebugInfo> debug_info_;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_PLAN_MODULE_CODE_H_
