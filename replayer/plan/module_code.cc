#include "replayer/plan/module_code.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "formats/containers/unpack.h"
#include "formats/image/elf_file.h"
#include "formats/image/kernel_name.h"
#include "formats/image/producer.h"
#include "formats/storage/limited_file.h"
#include "replayer/plan/code/compiler.h"
#include "runtime/backends.h"
#include "runtime/image_choice.h"
#include "runtime/plugin_loader.h"

namespace omprr {
namespace {

using Image = ModuleCode::Image;

constexpr uint64_t kLargestFile = uint64_t{16} << 30;

// In place, because the layout points into the bytes.
void Fill(Image& image, std::string bytes) {
  image.bytes = std::move(bytes);
  image.hash = Hash64(image.bytes);
  image.description = DescribeImage(image.bytes);
  image.layout = ReadImageLayout(image.bytes).value_or(ImageLayout());
}

absl::StatusOr<std::unique_ptr<Image>> CompileImage(
    const Image& source, const std::string& architecture, int opt_level) {
  ASSIGN_OR_RETURN(CompiledImage compiled,
                   Compile(source.bytes, architecture, opt_level));
  auto image = std::make_unique<Image>();
  Fill(*image, std::move(compiled.bytes));
  if (image->description.form != ImageDescription::Form::kMachineCode) {
    return absl::InternalError("the compiler's output is not a device image");
  }
  image->hash = source.hash;
  image->compilation = std::move(compiled.summary);
  // A cubin does not tell constants from variables, but bitcode does.
  for (auto& [key, symbol] : image->layout.symbols) {
    const ImageSymbol* original = source.layout.Find(key);
    if (symbol.is_variable && original != nullptr && !original->is_variable) {
      symbol.is_variable = false;
      symbol.is_constant = true;
    }
  }
  return image;
}

std::string ListOf(const std::deque<Image>& images) {
  std::set<std::string> seen;
  std::vector<std::string> labels;
  for (const Image& image : images) {
    std::string label = Printable(image.description.Label());
    if (seen.insert(label).second) labels.push_back(std::move(label));
  }
  return labels.empty() ? "nothing" : absl::StrJoin(labels, ", ");
}

}  // namespace

absl::StatusOr<std::unique_ptr<ModuleCode>> ModuleCode::FromCapture(
    CaptureReader& capture, const pb::Module& module) {
  std::unique_ptr<ModuleCode> code(new ModuleCode(module.path()));
  code->is_one_build_ = !module.mixed_builds();
  if (module.has_is_library()) {
    code->is_library_ = module.is_library();
  } else if (!module.has_mixed_builds() && !module.path().empty() &&
             !capture.devices().empty() && !capture.devices()[0].imported()) {
    // Format 1 does not say.
    code->is_library_ = absl::StrContains(Basename(module.path()), ".so");
  }
  for (const pb::Image& image : module.images()) {
    ASSIGN_OR_RETURN(std::string bytes, capture.ReadContents(image.contents()));
    Fill(code->images_.emplace_back(), std::move(bytes));
  }
  return code;
}

absl::StatusOr<std::unique_ptr<ModuleCode>> ModuleCode::FromFile(
    const std::string& path) {
  std::unique_ptr<ModuleCode> code(new ModuleCode(path));
  ASSIGN_OR_RETURN(std::string file, ReadFileWithin(path, kLargestFile));
  ASSIGN_OR_RETURN(UnpackedImages unpacked,
                   WithContext(path, UnpackImages(file)));
  code->is_one_build_ = unpacked.is_one_build;
  if (unpacked.is_one_build) code->host_code_.bytes = std::move(file);
  for (std::string& image : unpacked.images) {
    Fill(code->images_.emplace_back(), std::move(image));
  }
  code->DescribeHostFile();
  return code;
}

absl::StatusOr<std::unique_ptr<Image>> ModuleCode::CompileBitcode(
    std::string bitcode, const std::string& architecture, int opt_level) {
  Image source;
  Fill(source, std::move(bitcode));
  return CompileImage(source, architecture, opt_level);
}

void ModuleCode::DescribeHostFile() {
  const absl::StatusOr<ElfFile> elf = ElfFile::Parse(host_code_.bytes);
  if (!elf.ok() || elf->FindSection(".llvm.offloading") == nullptr ||
      elf->header().e_type == ET_REL) {
    return;
  }
  host_abi_version_ = Producer::Of(*elf).AbiVersion();
  is_library_ = absl::c_none_of(elf->segments(), [](const Elf64_Phdr& segment) {
    return segment.p_type == PT_INTERP;
  });
  const ElfFile::Section* dynamic = elf->FindSectionOfType(SHT_DYNAMIC);
  for (size_t at = 0;
       dynamic != nullptr && at + sizeof(Elf64_Dyn) <= dynamic->bytes.size();
       at += sizeof(Elf64_Dyn)) {
    const auto entry = Load<Elf64_Dyn>(&dynamic->bytes[at]);
    if (entry.d_tag == DT_NEEDED)
      needs_.emplace_back(elf->LinkedString(*dynamic, entry.d_un.d_val));
  }
}

absl::StatusOr<std::vector<const Image*>> ModuleCode::Fitting(
    const pb::Device& device, bool must_compile) const {
  std::vector<const Image*> fitting;
  for (const Image& image : images_) {
    if (ImageFit(image.description, device) > 0 &&
        (!must_compile || image.description.needs_compiling())) {
      fitting.push_back(&image);
    }
  }
  if (!fitting.empty()) return fitting;
  return absl::NotFoundError(absl::StrCat(
      Basename(path_), " has no ", must_compile ? "bitcode or PTX" : "image",
      " for ", DeviceName(device), " (", device.architecture(), "), only ",
      must_compile ? "images " : "", "for ", ListOf(images_),
      must_compile
          ? "; leave out --opt-level, or build with -fopenmp-target-jit"
          : "; build and link it for that target too, and pass it with "
            "--image"));
}

absl::StatusOr<const Image*> ModuleCode::ImageFor(const pb::Device& device,
                                                  std::string_view kernel,
                                                  bool must_compile) {
  ASSIGN_OR_RETURN(const auto fitting, Fitting(device, must_compile));
  // If none has the kernel, the launch reports that.
  const auto rank = [&](const Image* image) {
    return std::pair(absl::c_linear_search(image->layout.kernels, kernel),
                     ImageFit(image->description, device));
  };
  const Image& best = *std::ranges::max(fitting, {}, rank);
  if (!best.description.needs_compiling()) return &best;
  return CompiledFor(best, ArchitectureToCompileFor(best.description, device));
}

absl::StatusOr<const Image*> ModuleCode::MachineCode(const Image& image) {
  if (!image.description.needs_compiling()) return &image;
  return CompiledFor(image, image.description.architecture);
}

absl::StatusOr<const Image*> ModuleCode::CompiledFor(
    const Image& source, const std::string& architecture) {
  if (!opt_level_.has_value() || source.description.backend.empty()) {
    return absl::NotFoundError("the code is not to be compiled");
  }
  const auto [entry, is_new] =
      compiled_.try_emplace({&source, architecture, *opt_level_});
  absl::StatusOr<std::unique_ptr<Image>>& image = entry->second;
  if (is_new) image = CompileImage(source, architecture, *opt_level_);
  if (image.ok()) return image->get();
  return absl::NotFoundError(
      absl::StrCat("cannot compile the ", source.description.FormName(), " of ",
                   Basename(path_), " for ", Printable(architecture), ": ",
                   image.status().message()));
}

std::vector<std::string> ModuleCode::Kernels() const {
  std::set<std::string> symbols;
  for (const Image& image : images_) {
    symbols.insert(image.layout.kernels.begin(), image.layout.kernels.end());
  }
  return {symbols.begin(), symbols.end()};
}

absl::StatusOr<std::vector<std::string>> ModuleCode::KernelsFor(
    const pb::Device& device, bool must_compile) const {
  ASSIGN_OR_RETURN(const auto fitting, Fitting(device, must_compile));
  // A kernel's symbol depends on the checkout, so entries from two of them can
  // hold the same kernels under different symbols. The best fit speaks for
  // them.
  std::map<std::string, int> best_fits;
  for (const Image* image : fitting) {
    for (const std::string& symbol : image->layout.kernels) {
      int& best = best_fits[KernelName::Of(symbol).Id()];
      best = std::max(best, ImageFit(image->description, device));
    }
  }
  std::set<std::string> symbols;
  for (const Image* image : fitting) {
    const int fit = ImageFit(image->description, device);
    if (absl::c_all_of(image->layout.kernels, [&](const std::string& symbol) {
          return best_fits[KernelName::Of(symbol).Id()] > fit;
        })) {
      continue;
    }
    symbols.insert(image->layout.kernels.begin(), image->layout.kernels.end());
  }
  return std::vector(symbols.begin(), symbols.end());
}

void ModuleCode::Ask(
    const Image* image,
    absl::FunctionRef<bool(DebugInfo&, const ImageLayout&)> answers) {
  const auto ask = [&](const Image& code) {
    return answers(debug_info_.try_emplace(&code, code.bytes).first->second,
                   code.layout);
  };
  if (image != nullptr && (ask(*image) || !is_one_build_)) return;
  for (const Image& other : images_) {
    if (!other.description.needs_compiling() && ask(other)) return;
  }
  if (ask(host_code_)) return;
  // One for each backend is enough.
  for (const std::string_view backend : BackendsInDebugInfoOrder()) {
    const auto source = absl::c_find_if(images_, [&](const Image& other) {
      return other.description.needs_compiling() &&
             other.description.backend == backend;
    });
    if (source == images_.end()) continue;
    const absl::StatusOr<const Image*> compiled = MachineCode(*source);
    if (compiled.ok() && ask(**compiled)) return;
  }
}

std::optional<std::vector<KernelParameter>> ModuleCode::Parameters(
    std::string_view symbol, const Image* image) {
  std::optional<std::vector<KernelParameter>> parameters;
  Ask(image, [&](DebugInfo& info, const ImageLayout&) {
    parameters = info.Parameters(symbol);
    return parameters.has_value();
  });
  return parameters;
}

const Type* ModuleCode::VariableType(std::string_view key, const Image* image) {
  const Type* type = nullptr;
  Ask(image, [&](DebugInfo& info, const ImageLayout& layout) {
    // Without a common base, a symbol's value does not identify it.
    const ImageSymbol* symbol = layout.span > 0 ? layout.Find(key) : nullptr;
    if (symbol != nullptr) type = info.VariableType(symbol->value);
    if (type == nullptr) type = info.FortranVariableType(key);
    return type != nullptr;
  });
  return type;
}

bool ModuleCode::has_split_debug_info() {
  bool is_split = false;
  Ask(nullptr, [&](DebugInfo& info, const ImageLayout&) {
    return is_split = info.is_split();
  });
  return is_split;
}

std::string ModuleCode::SourceFile(std::string_view symbol) {
  std::string file;
  Ask(nullptr, [&](DebugInfo& info, const ImageLayout&) {
    file = info.SourceFile(symbol);
    return !file.empty();
  });
  return file;
}

}  // namespace omprr
