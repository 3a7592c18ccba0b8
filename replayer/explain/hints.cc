#include "replayer/explain/hints.h"

#include "absl/strings/str_cat.h"

namespace omprr {
namespace {

std::string Hint(const pb::Difference& difference) {
  constexpr char kAdvice[] = "`omprr explain` finds the line and the cause";
  if (difference.is_permutation())
    return absl::StrCat("these are the same values in another order; ",
                        kAdvice);
  switch (difference.kind()) {
    case pb::Difference::PADDING:
      return "only padding differs, which holds no value";
    case pb::Difference::NAN_BITS:
      return "both sides have a NaN, with other bits; nans_equal in a policy "
             "allows that";
    case pb::Difference::SIGN_OF_ZERO:
      return absl::StrCat(
          "only the signs of zeros differ, which ulp: 0 in a policy allows; ",
          kAdvice);
    case pb::Difference::FLUSHED_SUBNORMAL:
      return absl::StrCat(
          "one side has zero where the other has a subnormal number; ",
          kAdvice);
    case pb::Difference::ROUNDING:
    case pb::Difference::GROSS:
      break;
    case pb::Difference::UNTYPED:
      return "the type is unknown; build with -g and a host target, or give "
             "the type in a policy";
  }
  return absl::StrCat(kAdvice, difference.other_count() == 0
                                   ? ", and whether it is only rounding"
                                   : "");
}

}  // namespace

void AddHints(std::vector<pb::Difference>& differences) {
  for (pb::Difference& difference : differences)
    difference.set_hint(Hint(difference));
}

}  // namespace omprr
