#include "formats/recordings/llvm_descriptor.h"

#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "base/json/limits.h"
#include "base/status_macros.h"

namespace omprr {
namespace {

using Json = nlohmann::json;

constexpr uint64_t kMostArguments = 8192;

// Keeps the first fault, so that a caller can read every key and check once.
class Fields {
 public:
  explicit Fields(const Json& object) : object_(object) {}

  uint64_t Number(const char* key, uint64_t least, uint64_t most) {
    const Json& value = At(key);
    if (value.is_number_unsigned() && value.get<uint64_t>() >= least &&
        value.get<uint64_t>() <= most) {
      return value.get<uint64_t>();
    }
    Reject(key, absl::StrCat("a whole number from ", least, " to ", most));
    return 0;
  }

  std::string Text(const char* key) {
    if (At(key).is_string()) return At(key).get<std::string>();
    Reject(key, "a string");
    return "";
  }

  // LLVM writes a word whose top bit is set as a negative number.
  std::vector<uint64_t> Words(const char* key, uint64_t count) {
    std::vector<uint64_t> words;
    if (const Json& list = At(key); list.is_array() && list.size() == count) {
      for (const Json& word : list) {
        if (word.is_number_integer()) words.push_back(word.get<uint64_t>());
      }
      if (words.size() == count) return words;
    }
    Reject(key, absl::StrCat("a list of ", count, " whole numbers"));
    return std::vector<uint64_t>(count);
  }

  const absl::Status& status() const { return status_; }

 private:
  const Json& At(const char* key) const {
    return object_.contains(key) ? object_[key] : absent_;
  }

  void Reject(const char* key, std::string_view expected) {
    status_.Update(absl::InvalidArgumentError(absl::StrCat(
        "damaged: \"", key, "\" must be ", expected, "; record it again")));
  }

  const Json& object_;
  const Json absent_;
  absl::Status status_;
};

}  // namespace

absl::StatusOr<std::optional<LlvmDescriptor>> LlvmDescriptor::Parse(
    std::string_view text) {
  if (const absl::Status fits = CheckJsonLimits(text); !fits.ok()) {
    return absl::InvalidArgumentError(
        absl::StrCat("its JSON ", fits.message()));
  }
  const Json json = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (json.is_discarded()) {
    return absl::InvalidArgumentError(
        "its JSON is cut short or malformed; copy the recording again, or "
        "record it again");
  }
  const bool is_new = json.contains("VAllocAddr");
  if (!is_new && !json.contains("BumpAllocVAStart")) return std::nullopt;

  Fields fields(json);
  LlvmDescriptor descriptor = {.is_new = is_new, .kernel = fields.Text("Name")};
  descriptor.device = fields.Number("DeviceId", 0, INT32_MAX);
  descriptor.blocks =
      fields.Number(is_new ? "NumTeams" : "NumTeamsClause", 1, INT32_MAX);
  descriptor.threads =
      fields.Number(is_new ? "NumThreads" : "ThreadLimitClause", 1, INT32_MAX);
  descriptor.dynamic_shared_bytes =
      is_new ? fields.Number("SharedMemorySize", 0, UINT32_MAX) : 0;
  descriptor.trip_count = fields.Number("LoopTripCount", 0, UINT64_MAX);
  // No device has addresses of more than 57 bits.
  constexpr uint64_t kAddressSpace = uint64_t{1} << 57;
  descriptor.arena_address = fields.Number(
      is_new ? "VAllocAddr" : "BumpAllocVAStart", 1, kAddressSpace);
  descriptor.arena_size = fields.Number(
      is_new ? "VAllocSize" : "DeviceMemorySize", 0, kAddressSpace);

  const uint64_t count = fields.Number("NumArgs", 0, kMostArguments);
  descriptor.arguments = fields.Words("ArgPtrs", count);
  const std::vector<uint64_t> offsets = fields.Words("ArgOffsets", count);
  for (uint64_t i = 0; i < count; ++i) descriptor.arguments[i] += offsets[i];
  RETURN_IF_ERROR(fields.status());
  return descriptor;
}

}  // namespace omprr
