#include "formats/image/amd_metadata.h"

#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "base/bytes.h"
#include "base/json/limits.h"

namespace omprr {
namespace {

constexpr uint32_t kMetadataNote = 32;

void Add(std::string_view packed, AmdMetadata& metadata) {
  const nlohmann::json root = nlohmann::json::from_msgpack(packed);
  // The triple before it has three parts until LLVM 22, and four from 23.
  const std::string target = root.at("amdhsa.target");
  const size_t processor = target.find("-gfx");
  metadata.architecture =
      processor == std::string::npos ? target : target.substr(processor + 1);
  for (const nlohmann::json& kernel : root.at("amdhsa.kernels")) {
    auto& arguments = metadata.arguments[kernel.at(".name")];
    for (const nlohmann::json& argument :
         kernel.value(".args", nlohmann::json())) {
      arguments.push_back({argument.at(".value_kind"), argument.at(".offset"),
                           argument.at(".size")});
    }
  }
}

}  // namespace

absl::StatusOr<AmdMetadata> ReadAmdMetadata(const ElfFile& elf) {
  AmdMetadata metadata;
  for (const ElfFile::Section& section : elf.sections()) {
    const std::string_view notes =
        section.header.sh_type == SHT_NOTE ? section.bytes : "";
    for (uint64_t at = 0; Fits(at, sizeof(Elf64_Nhdr), notes.size());) {
      const auto note = Load<Elf64_Nhdr>(&notes[at]);
      const uint64_t start = at + sizeof(note) + RoundUp(note.n_namesz, 4);
      at = start + RoundUp(note.n_descsz, 4);
      if (note.n_type != kMetadataNote ||
          !Fits(start, note.n_descsz, notes.size()))
        continue;
      const std::string_view packed = notes.substr(start, note.n_descsz);
      if (const absl::Status fits = CheckMessagePackLimits(packed);
          !fits.ok()) {
        return absl::InvalidArgumentError(
            absl::StrCat("the AMDGPU metadata ", fits.message()));
      }
      try {
        Add(packed, metadata);
      } catch (const nlohmann::json::exception& error) {
        return absl::InvalidArgumentError(
            absl::StrCat("malformed AMDGPU metadata: ", error.what()));
      }
    }
  }
  if (metadata.architecture.empty()) {
    return absl::InvalidArgumentError("the code object has no AMDGPU metadata");
  }
  return metadata;
}

}  // namespace omprr
