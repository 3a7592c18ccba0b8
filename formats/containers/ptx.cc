#include "formats/containers/ptx.h"

#include <algorithm>

#include "absl/strings/ascii.h"

namespace omprr {
namespace {

bool IsInWord(char c) {
  return absl::ascii_isalnum(c) || c == '_' || c == '$' || c == '.';
}

void SkipPast(std::string_view end, size_t from, std::string_view& text) {
  const size_t at = text.find(end, from);
  text.remove_prefix(at == std::string_view::npos ? text.size()
                                                  : at + end.size());
}

// Takes a word or a single other character. Empty at the end.
std::string_view NextToken(std::string_view& text) {
  while (!(text = absl::StripLeadingAsciiWhitespace(text)).empty()) {
    if (text.starts_with("//")) {
      SkipPast("\n", 2, text);
    } else if (text.starts_with("/*")) {
      SkipPast("*/", 2, text);
    } else if (text.starts_with('"')) {
      SkipPast("\"", 1, text);
    } else {
      const size_t length =
          std::ranges::find_if_not(text, IsInWord) - text.begin();
      const std::string_view token =
          text.substr(0, std::max<size_t>(length, 1));
      text.remove_prefix(token.size());
      return token;
    }
  }
  return {};
}

}  // namespace

std::optional<PtxHeader> PtxHeader::Parse(std::string_view text) {
  if (NextToken(text) != ".version" || NextToken(text).empty() ||
      NextToken(text) != ".target") {
    return std::nullopt;
  }
  PtxHeader header;
  do {
    const std::string_view item = NextToken(text);
    if (item.starts_with("sm_")) header.target = item;
    header.has_debug_info |= item == "debug";
  } while (NextToken(text) == ",");
  if (header.target.empty()) return std::nullopt;
  return header;
}

std::vector<std::string_view> PtxEntries(std::string_view text) {
  std::vector<std::string_view> names;
  while (!text.empty()) {
    if (NextToken(text) == ".entry") names.push_back(NextToken(text));
  }
  return names;
}

}  // namespace omprr
