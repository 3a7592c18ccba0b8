#include "formats/image/code_image.h"

#include <cstdint>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "base/bytes.h"
#include "base/status_macros.h"
#include "formats/containers/bitcode.h"
#include "formats/containers/offload_binary.h"
#include "formats/containers/ptx.h"
#include "formats/image/amd_metadata.h"
#include "formats/image/elf_file.h"
#include "formats/image/kernel_name.h"
#include "formats/image/producer.h"

namespace omprr {
namespace {

using Form = ImageDescription::Form;

// Since CUDA 13, a record of this section marks code such as sm_90a's.
bool IsMarkedSpecific(const ElfFile& elf) {
  constexpr uint8_t kHasPayload = 4;
  constexpr uint8_t kSpecificTarget = 9;
  struct Record {
    uint8_t format;
    uint8_t attribute;
    uint16_t value;
  };
  const ElfFile::Section* section = elf.FindSection(".nv.compat");
  const std::string_view bytes = section == nullptr ? "" : section->bytes;
  for (uint64_t at = 0; Fits(at, sizeof(Record), bytes.size());) {
    const auto record = Load<Record>(&bytes[at]);
    if (record.attribute == kSpecificTarget) return record.value == 1;
    at += sizeof(Record) + (record.format == kHasPayload ? record.value : 0);
  }
  return false;
}

std::string CudaArchitecture(const ElfFile& elf) {
  constexpr uint32_t kOldSpecificFlag = 0x800;
  const uint32_t flags = elf.header().e_flags;
  // CUDA 13 moved the number, and marks that with ABI version 8.
  if (elf.header().e_ident[EI_ABIVERSION] >= 8) {
    return absl::StrCat("sm_", flags >> 8 & 0xff,
                        IsMarkedSpecific(elf) ? "a" : "");
  }
  return absl::StrCat("sm_", flags & 0xff,
                      (flags & kOldSpecificFlag) != 0 ? "a" : "");
}

std::string AmdArchitecture(const ElfFile& elf) {
  const absl::StatusOr<AmdMetadata> metadata = ReadAmdMetadata(elf);
  return metadata.ok() ? metadata->architecture : "unknown";
}

ImageDescription DescribeElf(const ElfFile& elf) {
  const Form form =
      elf.header().e_type == ET_REL ? Form::kUnlinked : Form::kMachineCode;
  switch (elf.header().e_machine) {
    case EM_X86_64:
      return {"host", "x86_64", Producer::Of(elf).name, form};
    case EM_CUDA:
      return {"cuda", CudaArchitecture(elf), Producer::Of(elf).name, form};
    case EM_AMDGPU:
      return {"hsa", AmdArchitecture(elf), Producer::Of(elf).name, form};
    default:
      return {.architecture = "unknown", .form = Form::kUnknown};
  }
}

ImageDescription DescribeBitcode(const Bitcode& bitcode) {
  const std::string& triple = bitcode.triple();
  ImageDescription description = {.architecture = bitcode.processor(),
                                  .form = Form::kBitcode};
  if (triple.starts_with("x86_64-")) {
    description.backend = "host";
    description.architecture = "x86_64";
  } else if (triple.starts_with("nvptx64-")) {
    description.backend = "cuda";
  } else if (bitcode.is_for_amd()) {
    description.backend = "hsa";
    for (const char* feature : {"sramecc", "xnack"}) {
      for (const char* sign : {"+", "-"}) {
        if (absl::c_linear_search(bitcode.features(),
                                  absl::StrCat(sign, feature))) {
          absl::StrAppend(&description.architecture, ":", feature, sign);
        }
      }
    }
  } else {
    description.architecture = triple;
  }
  if (description.architecture.empty()) description.architecture = "unknown";
  return description;
}

// A host executable has local functions with kernels' names: its fallbacks.
bool IsDeviceImage(const ElfFile& elf) {
  return elf.header().e_machine == EM_CUDA ||
         elf.header().e_machine == EM_AMDGPU ||
         absl::c_any_of(elf.Symbols(SHT_DYNSYM), [](const auto& symbol) {
           return symbol.is_defined() && symbol.type() == STT_FUNC &&
                  KernelName::Parse(symbol.name).has_value();
         });
}

}  // namespace

std::string_view ImageDescription::FormName() const {
  constexpr std::string_view kNames[] = {"machine_code", "bitcode", "ptx",
                                         "unlinked", "unknown"};
  return kNames[static_cast<size_t>(form)];
}

std::string ImageDescription::Label() const {
  if (form == Form::kMachineCode || form == Form::kUnknown) return architecture;
  return absl::StrCat(architecture, " (", FormName(), ")");
}

ImageDescription DescribeImage(std::string_view image) {
  if (const auto elf = ElfFile::Parse(image); elf.ok())
    return DescribeElf(*elf);
  if (const auto bitcode = Bitcode::Parse(image); bitcode.ok()) {
    return DescribeBitcode(*bitcode);
  }
  if (const std::optional<PtxHeader> ptx = PtxHeader::Parse(image)) {
    return {.backend = "cuda", .architecture = ptx->target, .form = Form::kPtx};
  }
  return {.architecture = "unknown", .form = Form::kUnknown};
}

bool IsGpuImage(std::string_view image) {
  const std::string backend = DescribeImage(image).backend;
  return !backend.empty() && backend != "host";
}

absl::StatusOr<std::vector<std::string_view>> FindImages(
    std::string_view file) {
  ASSIGN_OR_RETURN(const ElfFile elf, ElfFile::Parse(file));
  if (const ElfFile::Section* section = elf.FindSection(".llvm.offloading")) {
    ASSIGN_OR_RETURN(const ContainerEntries entries,
                     ReadContainers(section->bytes, ReadOffloadBinary));
    std::vector<std::string_view> images;
    for (const ContainerEntry& entry : entries) images.push_back(entry.bytes);
    return images;
  }
  if (IsDeviceImage(elf)) return std::vector{file};
  return absl::InvalidArgumentError(
      "it holds no OpenMP device code; build it with the flags that "
      "`omprr flags` prints");
}

}  // namespace omprr
