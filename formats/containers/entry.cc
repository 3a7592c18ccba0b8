#include "formats/containers/entry.h"

#include "base/status_macros.h"
#include "base/text.h"

namespace omprr {

absl::StatusOr<ContainerEntries> ReadContainers(std::string_view bytes,
                                                ContainerReader* read) {
  ContainerEntries entries;
  for (size_t start = 0;
       (start = bytes.find_first_not_of('\0')) != std::string_view::npos;) {
    bytes.remove_prefix(start);
    ASSIGN_OR_RETURN(const uint64_t size, read(bytes, entries));
    bytes.remove_prefix(size);
  }
  // Such as a bundle's entry for the host.
  std::erase_if(
      entries, [](const ContainerEntry& entry) { return entry.bytes.empty(); });
  return entries;
}

absl::Status CheckEntryCount(uint64_t present, uint64_t more) {
  if (more <= kMostEntries && present + more <= kMostEntries) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      absl::StrCat("it has more than ", Grouped(kMostEntries),
                   " entries, which is the limit"));
}

}  // namespace omprr
