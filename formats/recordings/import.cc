#include "formats/recordings/import.h"

#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/file.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "formats/recordings/conversion.h"
#include "formats/recordings/llvm_recording.h"

namespace omprr {
namespace {

constexpr struct {
  std::string_view description;
  RecordingReader* read;
} kFormats[] = {
    {"the .json file that LIBOMPTARGET_RECORD=1 makes LLVM write",
     ReadLlvmRecording},
};

std::optional<uint64_t> ParseArgument(std::string_view text, uint64_t arena) {
  if (text == "arena") return arena;
  const bool is_below = absl::ConsumePrefix(&text, "arena-");
  const bool is_in_arena = is_below || absl::ConsumePrefix(&text, "arena+");
  const bool is_negative =
      is_below || (!is_in_arena && absl::ConsumePrefix(&text, "-"));
  uint64_t value = 0;
  if (text.empty() || !absl::ascii_isdigit(text[0]) ||
      !(text.starts_with("0x") ? absl::SimpleHexAtoi(text, &value)
                               : absl::SimpleAtoi(text, &value))) {
    return std::nullopt;
  }
  return (is_in_arena ? arena : 0) + (is_negative ? -value : value);
}

absl::Status SupplyArguments(std::string_view list, Recording& recording) {
  if (recording.arguments.has_value()) {
    return absl::InvalidArgumentError(
        "the recording has its arguments already; leave the option out");
  }
  std::vector<uint64_t>& arguments = recording.arguments.emplace();
  for (const std::string_view text : absl::StrSplit(list, ',')) {
    const std::optional<uint64_t> value = ParseArgument(
        absl::StripAsciiWhitespace(text), recording.arena_address);
    if (!value.has_value()) {
      return absl::InvalidArgumentError(absl::StrCat(
          "'", text, "' is not a value such as 7, -7, 0x2a or arena+64"));
    }
    arguments.push_back(*value);
  }
  if (arguments.size() == recording.argument_count) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      "the kernel takes ", Counted(recording.argument_count, "argument"),
      " besides its launch environment, not ", arguments.size()));
}

}  // namespace

absl::StatusOr<Recording> ReadRecording(const std::string& path,
                                        const FileOpener& open) {
  ASSIGN_OR_RETURN(const RecordingFile file, open(path));
  std::vector<std::string_view> known;
  for (const auto& format : kFormats) {
    ASSIGN_OR_RETURN(std::optional<Recording> recording,
                     format.read(file, open));
    if (recording.has_value()) return *std::move(recording);
    known.push_back(format.description);
  }
  return file.Error(absl::StrCat(
      file.size() == 0 ? "empty" : "not a recording that omprr knows",
      "; give ", absl::StrJoin(known, ", or ")));
}

absl::Status ImportRecording(const std::string& path,
                             const std::string& capture_path,
                             const ImportOptions& options) {
  bool replaces_input = false;
  const FileOpener open = [&](const std::string& input) {
    replaces_input |= input == capture_path || IsSameFile(input, capture_path);
    return RecordingFile::Open(input);
  };
  ASSIGN_OR_RETURN(Recording recording, ReadRecording(path, open));
  if (!options.arguments.empty()) {
    RETURN_IF_ERROR(WithContext(absl::StrCat("--arguments: ", path),
                                SupplyArguments(options.arguments, recording)));
  }
  std::optional<RecordingFile> program;
  if (!options.program.empty()) {
    ASSIGN_OR_RETURN(program, open(options.program));
  }
  if (replaces_input) {
    return absl::InvalidArgumentError(absl::StrCat(
        capture_path,
        ": the capture would replace an input; choose another name"));
  }
  return WriteAsCapture(recording, path, program, capture_path);
}

}  // namespace omprr
