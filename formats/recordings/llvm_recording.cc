#include "formats/recordings/llvm_recording.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/bytes.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "formats/image/image_layout.h"
#include "formats/recordings/llvm_descriptor.h"

namespace omprr {
namespace {

constexpr uint64_t kArenaAlignment = 16;
constexpr uint64_t kLongestName = 64 << 10;
constexpr uint64_t kMostGlobals = 1 << 20;

// In LLVM 19 to 22, the launch environment is the first argument.
constexpr uint32_t kOldAbiVersion = 3;
constexpr uint64_t kNoEnvironment = ~uint64_t{0};
constexpr uint64_t kEnvironmentSize = 16;

template <typename Number>
absl::StatusOr<Number> TakeNumber(const RecordingFile& file, uint64_t& at) {
  char bytes[sizeof(Number)];
  RETURN_IF_ERROR(file.Read(at, bytes));
  at += sizeof(Number);
  return Load<Number>(bytes);
}

// The text up to a NUL, which is passed over too.
absl::StatusOr<std::string> TakeName(const RecordingFile& file, uint64_t& at) {
  constexpr uint64_t kStep = 256;
  std::string name;
  while (name.size() < kLongestName) {
    const uint64_t start = at + name.size();
    std::string part(std::clamp<uint64_t>(file.size() - start, 1, kStep), '\0');
    RETURN_IF_ERROR(file.Read(start, part));
    const size_t end = part.find('\0');
    name.append(part, 0, end);
    if (end == std::string::npos) continue;
    at += name.size() + 1;
    return name;
  }
  return file.Error(absl::StrCat("damaged: the name at byte ", at,
                                 " is longer than the limit of ",
                                 ByteSize(kLongestName)));
}

absl::StatusOr<Recording::Global> TakeGlobal(const RecordingFile& file,
                                             bool is_new, uint64_t& at) {
  Recording::Global global;
  uint64_t size = 0;
  if (is_new) {
    ASSIGN_OR_RETURN(const uint32_t length, TakeNumber<uint32_t>(file, at));
    ASSIGN_OR_RETURN(size, TakeNumber<uint64_t>(file, at));
    ASSIGN_OR_RETURN(global.symbol, TakeName(file, at));
    if (global.symbol.size() + 1 != length) {
      return file.Error(absl::StrCat("damaged: the name before byte ", at,
                                     " is not of its stated length"));
    }
  } else {
    ASSIGN_OR_RETURN(global.symbol, TakeName(file, at));
    ASSIGN_OR_RETURN(size, TakeNumber<uint32_t>(file, at));
  }
  ASSIGN_OR_RETURN(global.before, file.Part(at, size));
  at += size;
  return global;
}

absl::StatusOr<std::vector<Recording::Global>> ReadGlobals(
    const RecordingFile& file, bool is_new) {
  uint64_t at = 0;
  uint64_t count = 0;
  if (is_new) {
    ASSIGN_OR_RETURN(count, TakeNumber<uint32_t>(file, at));
  }
  std::vector<Recording::Global> globals;
  while (is_new ? globals.size() < count : at < file.size()) {
    if (std::max(count, globals.size() + 1) > kMostGlobals) {
      return file.Error(absl::StrCat("damaged: it has more than the limit of ",
                                     Counted(kMostGlobals, "global")));
    }
    ASSIGN_OR_RETURN(globals.emplace_back(), TakeGlobal(file, is_new, at));
  }
  if (at < file.size())
    return file.Error("damaged: something follows its last global");
  return globals;
}

// The new layout does not state how much of the arena was in use.
uint64_t LeastArenaSize(const LlvmDescriptor& descriptor,
                        const Recording& recording) {
  if (!descriptor.is_new) return descriptor.arena_size;
  uint64_t size = recording.arena_before.size();
  if (recording.arena_after.ok())
    size = std::max(size, recording.arena_after->size());
  for (const uint64_t argument : descriptor.arguments) {
    const uint64_t offset = argument - descriptor.arena_address;
    // Otherwise the two files check each other, with no guess at pointers.
    if (!recording.arena_after.ok() && offset < descriptor.arena_size)
      size = std::max(size, offset);
  }
  return RoundUp(size, kArenaAlignment);
}

absl::Status CheckArenaSizes(const LlvmDescriptor& descriptor,
                             const Recording& recording) {
  std::vector<const RecordingFile*> files = {&recording.arena_before};
  if (recording.arena_after.ok()) files.push_back(&*recording.arena_after);
  for (const RecordingFile* file : files) {
    if (file->size() <= descriptor.arena_size) continue;
    return file->Error(absl::StrCat(
        "it has ", Counted(file->size(), "byte"), " but the arena only ",
        Grouped(descriptor.arena_size),
        ", so it is from another launch; record again in an empty folder"));
  }
  const uint64_t size = LeastArenaSize(descriptor, recording);
  for (const RecordingFile* file : files) {
    if (file->size() < size) return file->TooShort(size);
  }
  return absl::OkStatus();
}

// The bytes that a teams reduction needs for its partial results, or 0.
absl::StatusOr<uint64_t> ReductionBufferSize(const Recording& recording) {
  ASSIGN_OR_RETURN(const std::string image,
                   recording.image.ReadAll(Recording::kLargestImage));
  // The importer says what is wrong with an image that has no layout.
  const ImageLayout layout = ReadImageLayout(image).value_or(ImageLayout());
  const ImageSymbol* environment =
      layout.Find(absl::StrCat(recording.kernel, "_kernel_environment"));
  // Its ReductionDataSize and ReductionBufferLength.
  constexpr size_t kSizeAt = 20;
  constexpr size_t kLengthAt = 24;
  if (environment == nullptr ||
      environment->bytes.size() < kLengthAt + sizeof(uint32_t)) {
    return 0;
  }
  return uint64_t{Load<uint32_t>(&environment->bytes[kSizeAt])} *
         Load<uint32_t>(&environment->bytes[kLengthAt]);
}

// A reduction's launch environment and its buffer are the last things in the
// arena. Replay makes its own, and leaves those as they were.
absl::Status CutOffEnvironment(Recording& recording) {
  ASSIGN_OR_RETURN(const uint64_t buffer, ReductionBufferSize(recording));
  if (buffer == 0) return absl::OkStatus();
  const uint64_t scratch = kEnvironmentSize + RoundUp(buffer, kArenaAlignment);
  const uint64_t start = recording.arena_before.size() - scratch;
  // The environment ends with the buffer's address.
  uint64_t at = start + kEnvironmentSize - kWordSize;
  if (scratch > recording.arena_before.size() ||
      TakeNumber<uint64_t>(recording.arena_before, at).value_or(0) !=
          recording.arena_address + start + kEnvironmentSize) {
    recording.hidden_state.emplace_back(
        "the reduction's launch environment, which is not at the end of the "
        "arena");
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(recording.arena_before,
                   recording.arena_before.Part(0, start));
  if (recording.arena_after.ok())
    recording.arena_after = recording.arena_after->Part(0, start);
  return absl::OkStatus();
}

absl::Status ReadOldArguments(const RecordingFile& file,
                              const LlvmDescriptor& descriptor,
                              Recording& recording) {
  const std::vector<uint64_t>& words = descriptor.arguments;
  const bool starts_with_environment =
      !words.empty() &&
      (words[0] == kNoEnvironment ||
       words[0] - descriptor.arena_address < descriptor.arena_size);
  // LLVM 19 to 22 write where on the host each argument was, not what it was.
  const bool are_slots =
      !words.empty() &&
      std::ranges::adjacent_find(words, [](uint64_t a, uint64_t b) {
        return b != a + kWordSize;
      }) == words.end();
  if (!starts_with_environment && !are_slots) {
    return file.Error(
        "its first argument is not a launch environment; record it again with "
        "LLVM 19 or later");
  }
  recording.abi_version = kOldAbiVersion;
  recording.argument_count = words.size() - 1;
  if (starts_with_environment || recording.argument_count == 0)
    recording.arguments.emplace(words.begin() + 1, words.end());
  return absl::OkStatus();
}

// Names every file that is absent, and not only the first.
absl::Status CheckPresent(
    std::initializer_list<const absl::StatusOr<RecordingFile>*> files) {
  std::string faults;
  for (const absl::StatusOr<RecordingFile>* file : files) {
    if (!file->ok()) absl::StrAppend(&faults, file->status().message(), "; ");
  }
  if (faults.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      faults, "keep all of a recording's files together, under one stem"));
}

absl::StatusOr<bool> StartsAsJsonObject(const RecordingFile& file) {
  std::string start(std::min<uint64_t>(file.size(), kPageSize), '\0');
  RETURN_IF_ERROR(file.Read(0, start));
  return absl::StripLeadingAsciiWhitespace(start).starts_with('{');
}

}  // namespace

absl::StatusOr<std::optional<Recording>> ReadLlvmRecording(
    const RecordingFile& file, const FileOpener& open) {
  ASSIGN_OR_RETURN(const bool is_json, StartsAsJsonObject(file));
  if (!is_json) return std::nullopt;
  ASSIGN_OR_RETURN(const std::string text,
                   file.ReadAll(LlvmDescriptor::kLargestFile));
  ASSIGN_OR_RETURN(const std::optional<LlvmDescriptor> descriptor,
                   WithContext(file.name(), LlvmDescriptor::Parse(text)));
  if (!descriptor.has_value()) return std::nullopt;

  const bool is_new = descriptor->is_new;
  const std::string stem(absl::StripSuffix(file.name(), ".json"));
  const auto image = open(stem + ".image");
  const auto globals = open(stem + ".globals");
  const auto before = open(stem + (is_new ? ".record_input" : ".memory"));
  auto after = open(stem + (is_new ? ".record_output" : ".original.output"));
  RETURN_IF_ERROR(CheckPresent({&image, &globals, &before}));
  if (absl::IsNotFound(after.status())) {
    after = absl::NotFoundError(
        absl::StrCat(after.status().message(), "; record with ",
                     is_new ? "LIBOMPTARGET_RECORD_OUTPUT=1"
                            : "LIBOMPTARGET_RR_SAVE_OUTPUT=1"));
  } else {
    RETURN_IF_ERROR(after.status());
  }

  Recording recording = {
      .kernel = descriptor->kernel,
      .image = *image,
      .device_index = descriptor->device,
      .blocks = descriptor->blocks,
      .threads = descriptor->threads,
      .dynamic_shared_bytes = descriptor->dynamic_shared_bytes,
      .trip_count = descriptor->trip_count,
      .arena_address = descriptor->arena_address,
      .arena_before = *before,
      .arena_after = std::move(after)};
  RETURN_IF_ERROR(CheckArenaSizes(*descriptor, recording));
  ASSIGN_OR_RETURN(recording.globals, ReadGlobals(*globals, is_new));
  if (is_new) {
    // The environment's place and layout depend on the compiler, which is not
    // stated. The recorded one suits it, so it stays among the arguments.
    recording.argument_count = descriptor->arguments.size();
    recording.arguments = descriptor->arguments;
  } else {
    RETURN_IF_ERROR(ReadOldArguments(file, *descriptor, recording));
    RETURN_IF_ERROR(CutOffEnvironment(recording));
  }
  return recording;
}

}  // namespace omprr
