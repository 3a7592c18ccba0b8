#include "formats/capture/message.h"

#include <string>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "formats/storage/capture_limits.h"
#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/wire_format_lite.h"

namespace omprr {

bool HasTooManyFields(std::string_view payload) {
  if (payload.size() <= 2 * kMostFields) return false;
  google::protobuf::io::CodedInputStream stream(
      reinterpret_cast<const uint8_t*>(payload.data()),
      static_cast<int>(payload.size()));
  uint64_t fields = 0;
  while (fields <= kMostFields &&
         google::protobuf::internal::WireFormatLite::SkipField(
             &stream, stream.ReadTag())) {
    ++fields;
  }
  return fields > kMostFields;
}

absl::Status ParseMessage(std::string_view payload, uint64_t offset,
                          google::protobuf::MessageLite& message) {
  if (HasTooManyFields(payload)) {
    return DamageAt(offset, absl::StrCat("the record is past the limit of ",
                                         Counted(kMostFields, "field")));
  }
  if (!message.ParsePartialFromArray(payload.data(),
                                     static_cast<int>(payload.size()))) {
    return DamageAt(offset, "the record is malformed");
  }
  return absl::OkStatus();
}

absl::Status ReadMessage(int fd, uint64_t offset, RecordKind kind,
                         google::protobuf::MessageLite& message) {
  std::string payload;
  RETURN_IF_ERROR(ReadRecord(fd, offset, kind, payload));
  return ParseMessage(payload, offset, message);
}

}  // namespace omprr
