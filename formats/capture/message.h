#ifndef OMPRR_FORMATS_CAPTURE_MESSAGE_H_
#define OMPRR_FORMATS_CAPTURE_MESSAGE_H_

// Records that hold a protobuf message.

#include <cstdint>
#include <string_view>

#include "absl/status/status.h"
#include "formats/storage/record_file.h"
#include "google/protobuf/message_lite.h"

namespace omprr {

// Two bytes in a file can ask for a hundred in memory, so fields are counted
// before they are parsed.
bool HasTooManyFields(std::string_view payload);

// `offset` is that of the record, for the error.
absl::Status ParseMessage(std::string_view payload, uint64_t offset,
                          google::protobuf::MessageLite& message);

absl::Status ReadMessage(int fd, uint64_t offset, RecordKind kind,
                         google::protobuf::MessageLite& message);

}  // namespace omprr

#endif  // OMPRR_FORMATS_CAPTURE_MESSAGE_H_
