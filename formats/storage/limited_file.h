#ifndef OMPRR_FORMATS_STORAGE_LIMITED_FILE_H_
#define OMPRR_FORMATS_STORAGE_LIMITED_FILE_H_

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"

namespace omprr {

// Like ReadFile, but refuses a file of more than `limit` bytes unread.
absl::StatusOr<std::string> ReadFileWithin(const std::string& path,
                                           uint64_t limit);

}  // namespace omprr

#endif  // OMPRR_FORMATS_STORAGE_LIMITED_FILE_H_
