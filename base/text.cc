#include "base/text.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"

namespace omprr {

std::string Grouped(uint64_t number) {
  std::string digits = absl::StrCat(number);
  for (size_t end = digits.size(); end > 3; end -= 3) {
    digits.insert(end - 3, ",");
  }
  return digits;
}

std::string Counted(uint64_t count, std::string_view singular,
                    std::string_view plural) {
  if (count == 1) return absl::StrCat("1 ", singular);
  if (plural.empty()) return absl::StrCat(Grouped(count), " ", singular, "s");
  return absl::StrCat(Grouped(count), " ", plural);
}

std::string ByteSize(uint64_t bytes) {
  if (bytes < 1024) return absl::StrCat(bytes, " B");
  double size = bytes;
  for (const char* unit : {"KiB", "MiB", "GiB"}) {
    size /= 1024;
    if (size < 1024) return absl::StrFormat("%.1f %s", size, unit);
  }
  return absl::StrFormat("%.1f TiB", size / 1024);
}

std::string Elapsed(uint64_t nanoseconds) {
  const double time = nanoseconds;
  if (time < 1e6) return absl::StrFormat("%.1f us", time / 1e3);
  if (time < 1e9) return absl::StrFormat("%.1f ms", time / 1e6);
  return absl::StrFormat("%.2f s", time / 1e9);
}

std::string HexAddress(uint64_t address) {
  return absl::StrCat("0x", absl::Hex(address));
}

std::string Printable(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (absl::ascii_iscntrl(c)) {
      absl::StrAppendFormat(&result, "\\x%02x", c);
    } else {
      result += c;
    }
  }
  return result;
}

std::string ShellQuoted(std::string_view word) {
  const auto plain = [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("_-+=.,/:%@", c);
  };
  if (!word.empty() && std::all_of(word.begin(), word.end(), plain)) {
    return std::string(word);
  }
  return absl::StrCat("'", absl::StrReplaceAll(word, {{"'", "'\\''"}}), "'");
}

}  // namespace omprr
