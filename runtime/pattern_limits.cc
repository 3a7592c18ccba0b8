#include "runtime/pattern_limits.h"

#include <algorithm>
#include <cstdint>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace omprr {
namespace {

// glibc writes out each repetition, so these count the copies too.
constexpr uint64_t kMostCharacters = 16384;
constexpr uint64_t kMostOperators = 1024;
constexpr uint64_t kMostAnchors = 8;
constexpr int kDeepestNesting = 32;

// What a part of a pattern compiles to.
struct Cost {
  uint64_t characters = 0;
  uint64_t operators = 0;
  // The most that one match passes.
  uint64_t anchors = 0;
  // glibc's work doubles with each part that can match nothing in two ways.
  bool can_be_empty = true;
};

class Meter {
 public:
  explicit Meter(std::string_view pattern) : rest_(pattern) {}

  absl::Status Check() {
    Alternatives(/*depth=*/0);
    return status_;
  }

 private:
  void Refuse(std::string_view cause) {
    status_.Update(absl::InvalidArgumentError(cause));
    rest_ = {};
  }

  void Limit(uint64_t amount, uint64_t most, std::string_view what) {
    if (amount <= most) return;
    Refuse(absl::StrCat("it is past the limit of ", most, " ", what));
  }

  Cost Checked(const Cost& cost) {
    Limit(cost.characters, kMostCharacters, "characters, with repetitions");
    Limit(cost.operators, kMostOperators, "operators, with repetitions");
    Limit(cost.anchors, kMostAnchors, "anchors in one match");
    return cost;
  }

  bool Take(std::string_view text) { return absl::ConsumePrefix(&rest_, text); }

  Cost Alternatives(int depth) {
    Limit(depth, kDeepestNesting, "nested groups");
    Cost all = Sequence(depth);
    while (Take("|")) {
      const Cost next = Sequence(depth);
      if (all.can_be_empty && next.can_be_empty) {
        Refuse("two of its alternatives can match nothing");
      }
      all = Checked({all.characters + next.characters,
                     all.operators + next.operators + 1,
                     std::max(all.anchors, next.anchors),
                     all.can_be_empty || next.can_be_empty});
    }
    return all;
  }

  Cost Sequence(int depth) {
    Cost all;
    while (!rest_.empty() && rest_[0] != '|' &&
           (rest_[0] != ')' || depth == 0)) {
      const Cost next = Repeated(Atom(depth));
      all = Checked({all.characters + next.characters,
                     all.operators + next.operators, all.anchors + next.anchors,
                     all.can_be_empty && next.can_be_empty});
    }
    return all;
  }

  Cost Atom(int depth) {
    constexpr Cost kAnchor = {.operators = 1, .anchors = 1};
    if (Take("(")) {
      Cost group = Alternatives(depth + 1);
      Take(")");
      ++group.operators;
      return group;
    }
    if (Take("^") || Take("$")) return kAnchor;
    if (Take("[")) {
      SkipBracket();
    } else {
      const bool is_escaped = rest_.size() > 1 && Take("\\");
      const char c = rest_[0];
      rest_.remove_prefix(1);
      if (is_escaped && absl::StrContains("bB<>`'", c)) return kAnchor;
      if (is_escaped && c >= '1' && c <= '9') {
        Refuse("back-references are not supported");
      }
    }
    return {.characters = 1, .can_be_empty = false};
  }

  void SkipPast(std::string_view end) {
    const size_t at = rest_.find(end);
    rest_.remove_prefix(at == rest_.npos ? rest_.size() : at + end.size());
  }

  void SkipBracket() {
    Take("^");
    Take("]");
    while (!rest_.empty() && !Take("]")) {
      if (Take("[:")) {
        SkipPast(":]");
      } else if (Take("[.")) {
        SkipPast(".]");
      } else if (Take("[=")) {
        SkipPast("=]");
      } else {
        rest_.remove_prefix(1);
      }
    }
  }

  std::optional<uint64_t> Number() {
    std::optional<uint64_t> number;
    while (!rest_.empty() && absl::ascii_isdigit(rest_[0])) {
      number = std::min(number.value_or(0) * 10 + (rest_[0] - '0'),
                        kMostCharacters + 1);
      rest_.remove_prefix(1);
    }
    return number;
  }

  Cost Repeated(Cost cost) {
    while (!rest_.empty() && absl::StrContains("*+?{", rest_[0])) {
      uint64_t least = 0;
      std::optional<uint64_t> most;
      if (Take("+")) {
        least = 1;
      } else if (Take("?")) {
        most = 1;
      } else if (Take("{")) {
        least = Number().value_or(0);
        most = Take(",") ? Number() : least;
        // glibc would read on through an escaped comma or zero.
        if (!Take("}")) Refuse("a count in braces is malformed");
      } else {
        Take("*");
      }
      if (cost.can_be_empty) Refuse("it repeats what can match nothing");
      const uint64_t copies =
          std::max({least, most.value_or(least + 1), uint64_t{1}});
      cost = Checked({cost.characters * copies,
                      cost.operators * copies + (copies - least),
                      cost.anchors * copies, least == 0});
    }
    return cost;
  }

  std::string_view rest_;
  absl::Status status_;
};

}  // namespace

absl::Status CheckPatternLimits(std::string_view pattern) {
  return Meter(pattern).Check();
}

}  // namespace omprr
