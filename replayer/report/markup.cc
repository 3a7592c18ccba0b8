#include "replayer/report/markup.h"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"

namespace omprr {
namespace {

bool IsShowable(uint32_t code) {
  const bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  const bool forbidden_in_xml = code == 0xfffe || code == 0xffff;
  // These would reverse the report's own words after a name.
  const bool bidirectional =
      (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return code <= 0x10ffff && !control && !surrogate && !forbidden_in_xml &&
         !bidirectional;
}

// The bytes in the first character, or 0 if it is invalid or not showable.
size_t ShowableLength(std::string_view text) {
  const uint8_t lead = text.front();
  const size_t length = std::countl_one(lead);
  if (length == 0) return IsShowable(lead) ? 1 : 0;
  if (length == 1 || length > std::min<size_t>(4, text.size())) return 0;
  uint32_t code = lead & (0x7f >> length);
  for (const uint8_t next : text.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return 0;
    code = code << 6 | (next & 0x3f);
  }
  constexpr uint32_t kLowestOfLength[] = {0, 0, 0x80, 0x800, 0x10000};
  return code >= kLowestOfLength[length] && IsShowable(code) ? length : 0;
}

}  // namespace

std::string Escaped(std::string_view text) {
  std::string showable;
  while (!text.empty()) {
    const size_t length = ShowableLength(text);
    if (length == 0) {
      absl::StrAppendFormat(&showable, "\\x%02x",
                            static_cast<uint8_t>(text.front()));
    }
    showable += text.substr(0, length);
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return absl::StrReplaceAll(showable, {{"&", "&amp;"},
                                        {"<", "&lt;"},
                                        {">", "&gt;"},
                                        {"\"", "&quot;"},
                                        {"'", "&#39;"}});
}

}  // namespace omprr
