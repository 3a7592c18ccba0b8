#include "recorder/settings.h"

#include <unistd.h>

#include <climits>
#include <cstdlib>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/status_macros.h"

namespace omprr {
namespace {

std::string Variable(const char* name, const char* otherwise = "") {
  const char* value = std::getenv(name);
  return value == nullptr || *value == '\0' ? otherwise : value;
}

}  // namespace

absl::StatusOr<NumberSet> NumberSet::Parse(std::string_view text,
                                           uint64_t lowest) {
  NumberSet set;
  const std::string_view trimmed = absl::StripAsciiWhitespace(text);
  if (absl::EqualsIgnoreCase(trimmed, "none")) return set;
  if (absl::EqualsIgnoreCase(trimmed, "all")) {
    set.ranges_.emplace_back(0, UINT64_MAX);
    return set;
  }
  for (const std::string_view item : absl::StrSplit(trimmed, ',')) {
    const size_t dash = item.find('-');
    const std::string_view end = absl::StripAsciiWhitespace(
        dash == std::string_view::npos ? item : item.substr(dash + 1));
    uint64_t first = 0;
    uint64_t last = UINT64_MAX;
    if (!absl::SimpleAtoi(item.substr(0, dash), &first) ||
        (!end.empty() && !absl::SimpleAtoi(end, &last)) || first < lowest ||
        last < first) {
      return absl::InvalidArgumentError(absl::StrCat(
          "cannot read '", text, "'; write all, none, or numbers from ", lowest,
          " and rising ranges, such as ", lowest, "-3,100"));
    }
    set.ranges_.emplace_back(first, last);
  }
  return set;
}

bool NumberSet::Contains(uint64_t number) const {
  return absl::c_any_of(ranges_, [&](const auto& range) {
    return range.first <= number && number <= range.second;
  });
}

absl::StatusOr<HostMemory> ParseHostMemory(std::string_view text) {
  const std::string word =
      absl::AsciiStrToLower(absl::StripAsciiWhitespace(text));
  if (word == "auto") return HostMemory::kAuto;
  if (word == "always") return HostMemory::kAlways;
  if (word == "never") return HostMemory::kNever;
  return absl::InvalidArgumentError(
      absl::StrCat("cannot read '", text, "'; write auto, always or never"));
}

absl::StatusOr<RecorderSettings> RecorderSettings::FromEnvironment() {
  RecorderSettings settings;
  if (!absl::SimpleAtob(Variable("OMPRR_HASHES", "0"), &settings.hashes)) {
    return absl::InvalidArgumentError("OMPRR_HASHES: write 1 or 0");
  }
  settings.output = AbsoluteOutputPattern(Variable("OMPRR_RECORD"));
  ASSIGN_OR_RETURN(settings.kernels,
                   WithContext("OMPRR_KERNEL",
                               KernelFilter::Parse(Variable("OMPRR_KERNEL"))));
  ASSIGN_OR_RETURN(
      settings.launches,
      WithContext(
          "OMPRR_LAUNCHES",
          NumberSet::Parse(
              Variable("OMPRR_LAUNCHES", settings.hashes ? "all" : "1-3"), 1)));
  ASSIGN_OR_RETURN(
      settings.ranks,
      WithContext("OMPRR_RANKS",
                  NumberSet::Parse(Variable("OMPRR_RANKS", "all"), 0)));
  if (const std::string device = Variable("OMPRR_DEVICE"); !device.empty()) {
    ASSIGN_OR_RETURN(
        settings.device,
        WithContext("OMPRR_DEVICE", DeviceSelector::ParseForRecording(device)));
  }
  if (!absl::SimpleAtob(Variable("OMPRR_ALL_MEMORY", "0"),
                        &settings.all_memory)) {
    return absl::InvalidArgumentError("OMPRR_ALL_MEMORY: write 1 or 0");
  }
  if (!absl::SimpleAtob(Variable("OMPRR_SANITIZE", "0"), &settings.sanitize))
    return absl::InvalidArgumentError("OMPRR_SANITIZE: write 1 or 0");
  ASSIGN_OR_RETURN(
      settings.host_memory,
      WithContext("OMPRR_HOST_MEMORY",
                  ParseHostMemory(Variable("OMPRR_HOST_MEMORY", "auto"))));
  settings.simulate = !Variable(kSimulateVariable).empty();
  double seconds = 0;
  if (!absl::SimpleAtod(Variable("OMPRR_PATIENCE", "10"), &seconds) ||
      !(seconds > 0 && seconds < 1e7)) {
    return absl::InvalidArgumentError(
        "OMPRR_PATIENCE: write a positive number of seconds");
  }
  settings.patience =
      std::chrono::milliseconds(static_cast<int64_t>(seconds * 1000));
  ASSIGN_OR_RETURN(settings.device_hashing, DeviceHashingFromEnvironment());
  if (!absl::SimpleAtod(Variable("OMPRR_PROGRESS", "0"), &seconds) ||
      !(seconds >= 0 && seconds < 1e7)) {
    return absl::InvalidArgumentError(
        "OMPRR_PROGRESS: write the seconds between two lines, or 0 for none");
  }
  settings.progress =
      std::chrono::nanoseconds(static_cast<int64_t>(seconds * 1e9));
  return settings;
}

std::string AbsoluteOutputPattern(std::string_view pattern) {
  char directory[PATH_MAX];
  if (pattern.starts_with('/') ||
      getcwd(directory, sizeof(directory)) == nullptr) {
    return std::string(pattern);
  }
  return absl::StrCat(absl::StrReplaceAll(directory, {{"%", "%%"}}), "/",
                      pattern);
}

std::optional<uint32_t> MpiRank() {
  uint32_t rank = 0;
  for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK",
                           "PALS_RANKID", "MV2_COMM_WORLD_RANK"}) {
    if (absl::SimpleAtoi(Variable(name), &rank)) return rank;
  }
  // Slurm also sets the task's number in a batch script and a one-task shell.
  if (Variable("SLURM_STEP_NUM_TASKS", "1") != "1" &&
      absl::SimpleAtoi(Variable("SLURM_PROCID"), &rank)) {
    return rank;
  }
  return std::nullopt;
}

}  // namespace omprr
