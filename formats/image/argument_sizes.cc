#include "formats/image/argument_sizes.h"

#include <algorithm>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/bytes.h"
#include "base/status_macros.h"
#include "formats/image/amd_metadata.h"

namespace omprr {
namespace {

// A record of a cubin's .nv.info.<kernel> section.
struct InfoRecord {
  // In this format the value counts the bytes that follow.
  static constexpr uint8_t kHasPayload = 4;
  static constexpr uint8_t kArgumentBytes = 0x19;

  uint8_t format;
  uint8_t attribute;
  uint16_t value;
};

uint64_t CubinArgumentSize(std::string_view info) {
  for (size_t at = 0; Fits(at, sizeof(InfoRecord), info.size());) {
    const auto record = Load<InfoRecord>(info.substr(at));
    if (record.attribute == InfoRecord::kArgumentBytes) return record.value;
    at += sizeof(record);
    if (record.format == InfoRecord::kHasPayload) at += record.value;
  }
  return 0;
}

}  // namespace

absl::StatusOr<std::map<std::string, uint64_t>> ReadArgumentSizes(
    const ElfFile& image) {
  std::map<std::string, uint64_t> sizes;
  if (image.header().e_machine == EM_CUDA) {
    for (const ElfFile::Section& section : image.sections()) {
      std::string_view name = section.name;
      if (absl::ConsumePrefix(&name, ".nv.info.")) {
        sizes[std::string(name)] = CubinArgumentSize(section.bytes);
      }
    }
    return sizes;
  }
  ASSIGN_OR_RETURN(const AmdMetadata metadata, ReadAmdMetadata(image));
  for (const auto& [kernel, arguments] : metadata.arguments) {
    uint64_t& size = sizes[kernel];
    for (const AmdMetadata::Argument& argument : arguments) {
      if (argument.kind.starts_with("hidden_")) continue;
      size = std::max(size, uint64_t{argument.offset} + argument.size);
    }
  }
  return sizes;
}

absl::Status CheckArguments(const std::string& kernel, uint64_t size,
                            size_t count) {
  if (RoundUp(size, kWordSize) == count * kWordSize) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(kernel, " does not take ", count, " arguments of 8 bytes"));
}

}  // namespace omprr
