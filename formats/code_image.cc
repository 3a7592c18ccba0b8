#include "formats/code_image.h"

#include <cstdint>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/bytes.h"
#include "base/status_macros.h"
#include "formats/amd_metadata.h"
#include "formats/elf_file.h"
#include "formats/kernel_name.h"

namespace omprr {
namespace {

constexpr std::string_view kOffloadBinaryMagic = "\x10\xff\x10\xad";
constexpr std::string_view kBitcodeMagic = "BC\xc0\xde";

struct OffloadBinaryHeader {
  char magic[4];
  uint32_t version;
  uint64_t size;
  uint64_t entry_offset;
  uint64_t entry_size_or_count;  // A size in version 1, a count in version 2.
};

struct OffloadBinaryEntry {
  uint16_t image_kind;
  uint16_t offload_kind;
  uint32_t flags;
  uint64_t string_offset;
  uint64_t string_count;
  uint64_t image_offset;
  uint64_t image_size;
};

std::string CudaArchitecture(const Elf64_Ehdr& header) {
  // CUDA 13 moved the number, and marks that with ABI version 8.
  const int shift = header.e_ident[EI_ABIVERSION] >= 8 ? 8 : 0;
  return absl::StrCat("sm_", (header.e_flags >> shift) & 0xff);
}

std::string AmdArchitecture(const ElfFile& elf) {
  const absl::StatusOr<AmdMetadata> metadata = ReadAmdMetadata(elf);
  return metadata.ok() ? metadata->architecture : "unknown";
}

std::string Compiler(const ElfFile& elf) {
  const ElfFile::Section* comment = elf.FindSection(".comment");
  if (comment == nullptr) return "";
  for (const std::string_view line : absl::StrSplit(comment->bytes, '\0')) {
    if (absl::StrContains(line, "clang version")) return std::string(line);
  }
  return "";
}

absl::StatusOr<std::vector<std::string_view>> UnpackOffloadBinaries(
    std::string_view bytes) {
  absl::Status malformed =
      absl::InvalidArgumentError("malformed LLVM offload binary");
  std::vector<std::string_view> images;
  // The linker pads between binaries with zeros.
  for (size_t start = 0;
       (start = bytes.find_first_not_of('\0')) != std::string_view::npos;) {
    bytes.remove_prefix(start);
    if (!bytes.starts_with(kOffloadBinaryMagic) ||
        bytes.size() < sizeof(OffloadBinaryHeader)) {
      return malformed;
    }
    const auto header = Load<OffloadBinaryHeader>(bytes);
    if (header.version != 1 && header.version != 2) {
      return absl::InvalidArgumentError(absl::StrCat(
          "LLVM offload binary of unknown version ", header.version));
    }
    if (header.size < sizeof(header) || header.size > bytes.size()) {
      return malformed;
    }
    const uint64_t count = header.version == 1 ? 1 : header.entry_size_or_count;
    for (uint64_t i = 0, at = header.entry_offset; i < count;
         ++i, at += sizeof(OffloadBinaryEntry)) {
      if (!Fits(at, sizeof(OffloadBinaryEntry), header.size)) return malformed;
      const auto entry = Load<OffloadBinaryEntry>(&bytes[at]);
      if (!Fits(entry.image_offset, entry.image_size, header.size)) {
        return malformed;
      }
      if (entry.image_size > 0) {
        images.push_back(bytes.substr(entry.image_offset, entry.image_size));
      }
    }
    bytes.remove_prefix(header.size);
  }
  return images;
}

// A host executable has local functions with kernels' names: its fallbacks.
bool IsDeviceImage(const ElfFile& elf) {
  return elf.header().e_machine == EM_CUDA ||
         absl::c_any_of(elf.Symbols(SHT_DYNSYM), [](const auto& symbol) {
           return symbol.is_defined() && symbol.type() == STT_FUNC &&
                  KernelName::Parse(symbol.name).has_value();
         });
}

}  // namespace

ImageDescription DescribeImage(std::string_view image) {
  if (image.starts_with(kBitcodeMagic)) return {.architecture = "bitcode"};
  const absl::StatusOr<ElfFile> elf = ElfFile::Parse(image);
  switch (elf.ok() ? elf->header().e_machine : EM_NONE) {
    case EM_X86_64:
      return {"host", "x86_64", Compiler(*elf)};
    case EM_CUDA:
      return {"cuda", CudaArchitecture(elf->header()), Compiler(*elf)};
    case EM_AMDGPU:
      return {"hsa", AmdArchitecture(*elf), Compiler(*elf)};
    default:
      return {.architecture = "unknown"};
  }
}

absl::StatusOr<std::vector<std::string_view>> FindImages(
    std::string_view file) {
  if (file.starts_with(kOffloadBinaryMagic)) return UnpackOffloadBinaries(file);
  if (!ElfFile::HasMagic(file)) {
    return absl::InvalidArgumentError(
        "not an executable, a shared library or a device image");
  }
  ASSIGN_OR_RETURN(const ElfFile elf, ElfFile::Parse(file));
  if (const ElfFile::Section* section = elf.FindSection(".llvm.offloading")) {
    if (elf.header().e_type == ET_REL) {
      return absl::InvalidArgumentError(
          "an object file's device code is not linked yet; give the "
          "executable");
    }
    return UnpackOffloadBinaries(section->bytes);
  }
  if (IsDeviceImage(elf)) return std::vector{file};
  return absl::InvalidArgumentError(
      "it holds no OpenMP device code; build it with the flags that "
      "`omprr flags` prints");
}

}  // namespace omprr
