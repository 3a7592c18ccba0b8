#include "sim/hsa/kernel_metadata.h"

#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "base/json/limits.h"

namespace omprr::sim::hsa {

absl::StatusOr<KernelMetadataMap> ParseKernelMetadata(
    std::span<const std::byte> note) try {
  using Json = nlohmann::json;
  const std::string_view bytes(reinterpret_cast<const char*>(note.data()),
                               note.size());
  if (const absl::Status fits = CheckMessagePackLimits(bytes); !fits.ok()) {
    return absl::InvalidArgumentError(
        absl::StrCat("its metadata ", fits.message()));
  }
  const Json root = Json::from_msgpack(bytes, /*strict=*/false);
  KernelMetadataMap kernels;
  for (const Json& entry : root.at("amdhsa.kernels")) {
    KernelMetadata& kernel = kernels[entry.at(".symbol").get<std::string>()];
    entry.at(".name").get_to(kernel.name);
    entry.at(".kernarg_segment_size").get_to(kernel.kernarg_size);
    entry.at(".max_flat_workgroup_size").get_to(kernel.max_workgroup_size);
    kernel.uniform_workgroups = entry.value(".uniform_work_group_size", 0) != 0;
    uint64_t end = 0;
    for (const Json& item : entry.value(".args", Json::array())) {
      KernelMetadata::Argument& argument = kernel.arguments.emplace_back();
      item.at(".offset").get_to(argument.offset);
      item.at(".size").get_to(argument.size);
      item.at(".value_kind").get_to(argument.kind);
      const bool overlaps = argument.offset < end;
      end = uint64_t{argument.offset} + argument.size;
      if (overlaps || end > kernel.kernarg_size) {
        return absl::InvalidArgumentError(
            absl::StrCat("an argument of ", kernel.name, " is misplaced"));
      }
    }
  }
  return kernels;
} catch (const nlohmann::json::exception& error) {
  return absl::InvalidArgumentError(
      absl::StrCat("its metadata is malformed: ", error.what()));
}

}  // namespace omprr::sim::hsa
