#include "replayer/plan/module_match.h"

#include <algorithm>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/file.h"

namespace omprr {
namespace {

// How many names agree, counting from the end of each path.
int SharedNames(const std::string& a, const std::string& b) {
  const std::vector<std::string_view> first =
      absl::StrSplit(a, '/', absl::SkipEmpty());
  const std::vector<std::string_view> second =
      absl::StrSplit(b, '/', absl::SkipEmpty());
  return std::mismatch(first.rbegin(), first.rend(), second.rbegin(),
                       second.rend())
             .first -
         first.rbegin();
}

// "libm" for "/lib/libm.so.6".
std::string_view Stem(std::string_view path) {
  const std::string_view name = Basename(path);
  return name.substr(0, name.find(".so"));
}

bool IsOtherKind(const KernelOrigin& a, const KernelOrigin& b) {
  return a.is_library.has_value() && b.is_library.has_value() &&
         a.is_library != b.is_library;
}

auto Likeness(const KernelOrigin& a, const KernelOrigin& b) {
  return std::tuple(SharedNames(a.source_file, b.source_file),
                    Stem(a.module_path) == Stem(b.module_path),
                    !IsOtherKind(a, b));
}

}  // namespace

absl::Status CheckSameModule(const KernelOrigin& recorded,
                             std::span<const KernelOrigin> rivals,
                             const KernelOrigin& found) {
  const auto likeness = Likeness(recorded, found);
  const auto [shared_names, is_namesake, is_same_kind] = likeness;
  const bool is_linked =
      recorded.is_library.value_or(false) &&
      std::ranges::any_of(found.needs, [&](const std::string& library) {
        return Stem(library) == Stem(recorded.module_path);
      });
  const bool has_rival =
      std::ranges::any_of(rivals, [&](const KernelOrigin& rival) {
        return Likeness(rival, found) >= likeness;
      });
  // Code can move into or out of a library, but then its source stays put.
  const bool is_stranger =
      is_same_kind ? recorded.is_library.value_or(false) && !is_namesake &&
                         shared_names == 0 && !found.source_file.empty()
                   : shared_names < 2;
  if (!is_linked && !has_rival && !is_stranger) return absl::OkStatus();
  return absl::NotFoundError(absl::StrCat(
      "its kernel is in ", Basename(recorded.module_path),
      ", and the one of that name in ", Basename(found.module_path),
      " seems to be another; give --image the new ",
      Basename(recorded.module_path),
      ", or name the kernel with --map-kernel"));
}

}  // namespace omprr
