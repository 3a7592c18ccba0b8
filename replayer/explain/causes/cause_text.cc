#include "replayer/explain/causes/cause_text.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "base/bytes.h"
#include "formats/image/kernel_name.h"
#include "replayer/verdict/difference.h"

namespace omprr {
namespace {

const char* RemedyFor(pb::Cause::Kind kind) {
  switch (kind) {
    case pb::Cause::CONTRACTION:
      return "build with -ffp-contract=off, as `omprr flags --reproducible` "
             "does, or write fma(a, b, c)";
    case pb::Cause::MATHS_LIBRARY:
      return "build with `omprr flags --bitwise`, which gives every device one "
             "library, or allow the difference in a policy";
    case pb::Cause::REDUCTION_ORDER:
      return "use omprr_sum.h for a sum, or combine the terms in a fixed "
             "order, or allow the difference in a "
             "policy";
    case pb::Cause::ATOMIC_ORDER:
      return "use omprr_sum_atomic_add for a sum, or give each thread a place "
             "of its own and combine them in a fixed "
             "order, or allow the difference in a policy";
    case pb::Cause::FAST_MATH:
      return "build this file without -ffast-math, or put `#pragma "
             "float_control(precise, on)` above the function";
    case pb::Cause::CONVERSION:
      return "keep the value within the integer's range, since C leaves any "
             "other conversion undefined";
    case pb::Cause::APPROXIMATE_INSTRUCTION:
      return "build with `omprr flags --bitwise` and without -ffast-math, "
             "or allow the difference in a policy";
    case pb::Cause::GEOMETRY:
      return "make the result independent of the number of teams, threads and "
             "lanes, or fix the first two with clauses";
    case pb::Cause::SUBNORMAL:
      return "build without -ffast-math, and with -fdenormal-fp-math=ieee";
    case pb::Cause::NAN_BITS:
      return "set nans_equal in a policy";
    case pb::Cause::SIGN_OF_ZERO:
      return "set ulp: 0 in a policy, or add 0.0 to the result";
    case pb::Cause::CHANGED_CODE:
    case pb::Cause::NON_FINITE:
    case pb::Cause::RACE:
    case pb::Cause::UNINITIALISED_READ:
    case pb::Cause::OUT_OF_BOUNDS:
    case pb::Cause::UNMAPPED_POINTER:
    case pb::Cause::STALE_ON_DEVICE:
    case pb::Cause::UNKNOWN:
      break;
  }
  return "";
}

double NumberOf(char type, uint64_t bits) {
  return type == 'f' ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                     : std::bit_cast<double>(bits);
}

bool IsFloat(char type) { return type == 'f' || type == 'd'; }

std::string Value(char letter, uint64_t bits) {
  if (letter == 'i') return absl::StrCat(static_cast<int64_t>(bits));
  if (letter == 'u') return absl::StrCat(bits);
  const Type type = {.kind = Type::Kind::kFloat};
  return Decimal(type, AsBytes(bits).substr(
                           0, letter == 'f' ? sizeof(float) : sizeof(double)));
}

bool HasSubnormal(const pb::Site& site, const TraceExample& example) {
  const auto is_subnormal = [](char type, uint64_t bits) {
    const double magnitude = std::abs(NumberOf(type, bits));
    return IsFloat(type) && magnitude > 0 &&
           magnitude < (type == 'f' ? FLT_MIN : DBL_MIN);
  };
  const std::string& types = site.types();
  bool found = is_subnormal(types.back(), example.own) ||
               is_subnormal(types.back(), example.other);
  for (size_t i = 0; i + 1 < types.size(); ++i)
    found |= is_subnormal(types[i], example.operands[i]);
  return found;
}

std::pair<pb::Cause::Kind, std::string> Interpret(const pb::Site& site,
                                                  const TraceExample& deviation,
                                                  const std::string& own_side,
                                                  bool is_varied) {
  if (site.kind() == pb::Site::CONVERSION)
    return {pb::Cause::CONVERSION,
            "the value is outside the integer's range, and each device gives "
            "its own result"};
  if (site.is_fast_form() && !is_varied)
    return {pb::Cause::FAST_MATH,
            absl::StrCat("the GPU calls a fast form of ", site.operation(),
                         ", which is less exact and may take fewer operands")};
  const char type = site.types().back();
  const double own = NumberOf(type, deviation.own);
  const double other = NumberOf(type, deviation.other);
  if (IsFloat(type) && std::isnan(own) && std::isnan(other))
    return {pb::Cause::NAN_BITS, "both sides give a NaN, with other bits"};
  if (IsFloat(type) && own == other)
    return {pb::Cause::SIGN_OF_ZERO,
            "the two sides give zeros of opposite sign"};
  if (site.kind() != pb::Site::MATHS_CALL &&
      site.kind() != pb::Site::MULTIPLY_ADD && HasSubnormal(site, deviation))
    return {pb::Cause::SUBNORMAL, "one side takes subnormal numbers for zero"};
  if (site.kind() == pb::Site::MULTIPLY_ADD)
    return {pb::Cause::CONTRACTION,
            absl::StrCat(own_side,
                         " fuses a*b+c, and so rounds once instead of twice")};
  if (site.kind() == pb::Site::APPROXIMABLE || is_varied) {
    return {pb::Cause::APPROXIMATE_INSTRUCTION,
            absl::StrCat(
                site.operation(),
                " uses an instruction that gives only an approximate result")};
  }
  if (site.kind() == pb::Site::MATHS_CALL ||
      site.operation().starts_with("complex")) {
    return {pb::Cause::MATHS_LIBRARY,
            absl::StrCat("the two sides' ", site.operation(),
                         " give different results from equal operands")};
  }
  return {pb::Cause::UNKNOWN,
          absl::StrCat(site.operation(),
                       " gives different results from equal operands")};
}

pb::Cause CauseOnLine(pb::Cause::Kind kind, const pb::SourceLine& place,
                      const std::string& function, std::string text) {
  pb::Cause cause = CauseWithoutLine(kind, std::move(text));
  cause.set_file(place.file());
  cause.set_line(place.line());
  // An outlined region has the mangled name of its function.
  cause.set_function(ReadableFunction(function));
  return cause;
}

}  // namespace

pb::Cause CauseWithoutLine(pb::Cause::Kind kind, std::string text) {
  pb::Cause cause;
  cause.set_kind(kind);
  cause.set_text(std::move(text));
  cause.set_remedy(RemedyFor(kind));
  return cause;
}

pb::Cause CauseAt(pb::Cause::Kind kind, const pb::Site& site,
                  std::string text) {
  pb::Cause cause =
      CauseOnLine(kind, site.place(), site.function(), std::move(text));
  cause.set_operation(site.operation());
  return cause;
}

pb::Cause CauseAt(pb::Cause::Kind kind, const pb::Listing::Line& line,
                  std::string text) {
  return CauseOnLine(kind, line.place(), line.function(), std::move(text));
}

void AddExample(const pb::Site& site, const TraceExample& example,
                uint64_t result, const std::string& side, pb::Cause& cause) {
  const std::string& types = site.types();
  cause.clear_operands();
  for (size_t i = 0; i + 1 < types.size(); ++i)
    cause.add_operands(Value(types[i], example.operands[i]));
  pb::Cause::Result& added = *cause.add_results();
  added.set_side(side);
  added.set_value(Value(types.back(), result));
}

pb::Cause CauseOfDeviation(const pb::Site& site, const TraceExample& deviation,
                           const std::string& own_side,
                           const std::string& other_side, bool is_varied) {
  auto [kind, text] = Interpret(site, deviation, own_side, is_varied);
  pb::Cause cause = CauseAt(kind, site, std::move(text));
  if (kind == pb::Cause::FAST_MATH)
    cause.set_remedy(
        "call the ordinary function, and build without -ffast-math");
  AddExample(site, deviation, deviation.other, other_side, cause);
  AddExample(site, deviation, deviation.own, own_side, cause);
  return cause;
}

bool HasOrderCause(const pb::Explanation& explanation) {
  return std::ranges::any_of(explanation.causes(), [](const pb::Cause& cause) {
    return cause.confirmed() && (cause.kind() == pb::Cause::REDUCTION_ORDER ||
                                 cause.kind() == pb::Cause::ATOMIC_ORDER);
  });
}

void AddCause(pb::Cause cause, pb::Explanation& explanation) {
  for (pb::Cause& known : *explanation.mutable_causes()) {
    if (known.kind() == cause.kind() && known.file() == cause.file() &&
        known.line() == cause.line() &&
        known.operation() == cause.operation()) {
      if (cause.confirmed() && !known.confirmed()) known = std::move(cause);
      return;
    }
  }
  *explanation.add_causes() = std::move(cause);
}

}  // namespace omprr
