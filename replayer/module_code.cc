#include "replayer/module_code.h"

#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/status_macros.h"
#include "runtime/image_choice.h"
#include "runtime/plugin_loader.h"

namespace omprr {

absl::StatusOr<std::unique_ptr<ModuleCode>> ModuleCode::FromCapture(
    CaptureReader& capture, const pb::Module& module) {
  std::unique_ptr<ModuleCode> code(new ModuleCode(module.path()));
  for (const pb::Image& image : module.images()) {
    ASSIGN_OR_RETURN(std::string bytes, capture.ReadContents(image.contents()));
    code->Add(std::move(bytes));
  }
  return code;
}

absl::StatusOr<std::unique_ptr<ModuleCode>> ModuleCode::FromFile(
    const std::string& path) {
  std::unique_ptr<ModuleCode> code(new ModuleCode(path));
  ASSIGN_OR_RETURN(code->file_, ReadFile(path));
  ASSIGN_OR_RETURN(const auto images,
                   WithContext(path, FindImages(code->file_)));
  // An optimised cubin has no types, but the host's version of each kernel
  // does.
  code->debug_info_.emplace_back();
  for (const std::string_view image : images) code->Add(std::string(image));
  return code;
}

void ModuleCode::Add(std::string bytes) {
  Image& image = images_.emplace_back(Image{std::move(bytes)});
  image.hash = Hash64(image.bytes);
  image.description = DescribeImage(image.bytes);
  image.layout = ReadImageLayout(image.bytes).value_or(ImageLayout());
  debug_info_.emplace_back();
}

absl::StatusOr<const ModuleCode::Image*> ModuleCode::ImageFor(
    const pb::Device& device) const {
  const Image* best = nullptr;
  int best_fit = 0;
  std::vector<std::string_view> architectures;
  for (const Image& image : images_) {
    architectures.push_back(image.description.architecture);
    if (const int fit = ImageFit(image.description, device); fit > best_fit) {
      best = &image;
      best_fit = fit;
    }
  }
  if (best != nullptr) return best;
  return absl::NotFoundError(absl::StrCat(
      Basename(path_), " has no image for ", DeviceName(device), " (",
      device.architecture(), "), only for ",
      images_.empty() ? "nothing" : absl::StrJoin(architectures, ", "),
      "; build it for that target too, and pass it with --image"));
}

std::vector<std::string> ModuleCode::Kernels() const {
  std::set<std::string> symbols;
  for (const Image& image : images_) {
    symbols.insert(image.layout.kernels.begin(), image.layout.kernels.end());
  }
  return {symbols.begin(), symbols.end()};
}

DebugInfo& ModuleCode::DebugInfoOf(size_t source) {
  std::unique_ptr<DebugInfo>& info = debug_info_[source];
  if (info == nullptr)
    info = std::make_unique<DebugInfo>(
        source < images_.size() ? images_[source].bytes : file_);
  return *info;
}

std::optional<std::vector<KernelParameter>> ModuleCode::Parameters(
    std::string_view symbol) {
  for (size_t i = 0; i < debug_info_.size(); ++i) {
    if (auto parameters = DebugInfoOf(i).Parameters(symbol)) return parameters;
  }
  return std::nullopt;
}

std::string ModuleCode::SourceFile(std::string_view symbol) {
  for (size_t i = 0; i < debug_info_.size(); ++i) {
    std::string file = DebugInfoOf(i).SourceFile(symbol);
    if (!file.empty()) return file;
  }
  return "";
}

const Type* ModuleCode::VariableType(std::string_view key) {
  for (size_t i = 0; i < images_.size(); ++i) {
    // Without a common base, a symbol's value does not identify it.
    const ImageLayout& layout = images_[i].layout;
    const ImageSymbol* symbol = layout.span > 0 ? layout.Find(key) : nullptr;
    if (symbol == nullptr) continue;
    if (const Type* type = DebugInfoOf(i).VariableType(symbol->value)) {
      return type;
    }
  }
  return nullptr;
}

}  // namespace omprr
