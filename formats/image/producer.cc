#include "formats/image/producer.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"

namespace omprr {

Producer Producer::FromComments(std::string_view comments) {
  constexpr std::string_view kMark = "lang version ";
  Producer newest;
  bool has_upstream = false;
  for (const std::string_view line : absl::StrSplit(comments, '\0')) {
    const size_t at = line.find(kMark);
    if (at == std::string_view::npos) continue;
    const std::string_view number = line.substr(at + kMark.size());
    int version = 0;
    if (!absl::SimpleAtoi(number.substr(0, number.find('.')), &version))
      continue;
    has_upstream |= !line.starts_with("AMD ");
    if (version > newest.version) newest = {std::string(line), version};
  }
  newest.is_amds = newest.version != 0 && !has_upstream;
  return newest;
}

}  // namespace omprr
