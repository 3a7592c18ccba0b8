#include "formats/storage/limited_file.h"

#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "base/status_macros.h"
#include "base/text.h"

namespace omprr {

absl::StatusOr<std::string> ReadFileWithin(const std::string& path,
                                           uint64_t limit) {
  ASSIGN_OR_RETURN(const Descriptor file, OpenRegularFile(path));
  const uint64_t size = FileSize(file.get());
  if (size > limit) {
    return absl::InvalidArgumentError(
        absl::StrCat(path, ": larger than the limit of ", ByteSize(limit),
                     " for such a file; check that it is the right one"));
  }
  std::string bytes(size, '\0');
  RETURN_IF_ERROR(WithContext(path, ReadAt(file.get(), 0, bytes)));
  return bytes;
}

}  // namespace omprr
