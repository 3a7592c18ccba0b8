#include "runtime/regex_translation.h"

#include <algorithm>
#include <bitset>
#include <cstdint>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/status_macros.h"

namespace omprr {
namespace {

// Repetitions are written out, since RE2 itself counts only to 1,000.
constexpr uint64_t kMostParts = 32767;
constexpr int kDeepestNesting = 32;

using Bytes = std::bitset<256>;

bool IsWordByte(unsigned char c) { return absl::ascii_isalnum(c) || c == '_'; }

Bytes BytesWhere(bool (*test)(unsigned char)) {
  Bytes bytes;
  for (size_t c = 0; c < bytes.size(); ++c) bytes[c] = test(c);
  return bytes;
}

constexpr std::pair<std::string_view, bool (*)(unsigned char)> kClasses[] = {
    {"alnum", absl::ascii_isalnum}, {"alpha", absl::ascii_isalpha},
    {"blank", absl::ascii_isblank}, {"cntrl", absl::ascii_iscntrl},
    {"digit", absl::ascii_isdigit}, {"graph", absl::ascii_isgraph},
    {"lower", absl::ascii_islower}, {"print", absl::ascii_isprint},
    {"punct", absl::ascii_ispunct}, {"space", absl::ascii_isspace},
    {"upper", absl::ascii_isupper}, {"xdigit", absl::ascii_isxdigit},
};

constexpr std::pair<std::string_view, std::string_view> kAnchors[] = {
    {"^", R"(\A)"},           {R"(\`)", R"(\A)"},       {"$", R"(\z)"},
    {R"(\')", R"(\z)"},       {R"(\b)", R"(\b)"},       {R"(\B)", R"(\B)"},
    {R"(\<)", R"(\b(?m:^))"}, {R"(\>)", R"(\b(?m:$))"},
};

std::string Bracketed(const Bytes& bytes) {
  std::string text = "[";
  for (size_t c = 0; c < bytes.size(); ++c) {
    if (!bytes[c]) continue;
    absl::StrAppend(&text, "\\x", absl::Hex(c, absl::kZeroPad2));
    const size_t first = c;
    while (c + 1 < bytes.size() && bytes[c + 1]) ++c;
    if (c > first)
      absl::StrAppend(&text, "-\\x", absl::Hex(c, absl::kZeroPad2));
  }
  return text + "]";
}

// Each class also gets a byte that cannot occur in its place. Otherwise RE2
// turns small classes into literals, and then reads a|[Aa] as a.
std::string OneOf(const Bytes& bytes) {
  static const Bytes kWordBytes = BytesWhere(IsWordByte);
  std::string in_word = Bracketed((bytes & kWordBytes).set(0));
  if ((bytes & ~kWordBytes).none()) return in_word;
  return absl::StrCat("(?:", in_word, "|\\n",
                      Bracketed((bytes & ~kWordBytes).set('_')), "\\n)");
}

absl::Status Malformed(std::string_view cause) {
  return absl::InvalidArgumentError(
      absl::StrCat(cause, "; write it as for grep -E"));
}

absl::Status TooComplex(std::string_view cause) {
  return absl::InvalidArgumentError(
      absl::StrCat(cause, "; write it more simply"));
}

absl::Status PastLimit(uint64_t limit, std::string_view what) {
  return TooComplex(absl::StrCat("it is past the limit of ", limit, " ", what));
}

class Translator {
 public:
  explicit Translator(std::string_view pattern) : rest_(pattern) {}

  // Outside any group, ")" is an ordinary character.
  absl::StatusOr<std::string> Alternatives(int depth) {
    if (depth > kDeepestNesting)
      return PastLimit(kDeepestNesting, "nested groups");
    std::string all = "(?:";
    while (!rest_.empty() && (depth == 0 || rest_[0] != ')')) {
      ASSIGN_OR_RETURN(const std::string piece, Piece(depth));
      all += piece;
    }
    return all + ")";
  }

 private:
  struct Count {
    uint64_t least = 0;
    std::optional<uint64_t> most;
  };

  bool Take(std::string_view text) { return absl::ConsumePrefix(&rest_, text); }

  unsigned char TakeByte() {
    const char c = rest_[0];
    rest_.remove_prefix(1);
    return c;
  }

  bool AtRepetition() const {
    return !rest_.empty() && absl::StrContains("*+?{", rest_[0]);
  }

  absl::Status AddParts(uint64_t count) {
    parts_ += count;
    if (parts_ <= kMostParts) return absl::OkStatus();
    return PastLimit(kMostParts, "parts, with repetitions written out");
  }

  // A bar, an anchor, or an atom with its repetitions.
  absl::StatusOr<std::string> Piece(int depth) {
    const uint64_t earlier_parts = parts_;
    RETURN_IF_ERROR(AddParts(1));
    if (Take("|")) return "|";
    for (const auto& [anchor, translated] : kAnchors) {
      if (Take(anchor)) return std::string(translated);
    }
    ASSIGN_OR_RETURN(std::string piece, Atom(depth));
    for (int stacked = 0; AtRepetition();) {
      ASSIGN_OR_RETURN(const Count count, Repetition());
      if (count.least == 1 && count.most == 1) continue;
      if (++stacked > kDeepestNesting)
        return PastLimit(kDeepestNesting, "repetitions in a row");
      const uint64_t copies =
          std::max<uint64_t>(count.most.value_or(count.least), 1);
      RETURN_IF_ERROR(AddParts((copies - 1) * (parts_ - earlier_parts) + 1));
      piece = WrittenOut(piece, count);
    }
    return piece;
  }

  static std::string WrittenOut(const std::string& atom, const Count& count) {
    std::string all = "(?:";
    for (uint64_t i = 0; i < count.least; ++i) all += atom;
    if (!count.most.has_value()) all += count.least > 0 ? "+" : atom + "*";
    for (uint64_t i = count.least; i < count.most.value_or(0); ++i)
      all += atom + "?";
    return all + ")";
  }

  absl::StatusOr<Count> Repetition() {
    if (Take("*")) return Count{0, std::nullopt};
    if (Take("+")) return Count{1, std::nullopt};
    if (Take("?")) return Count{0, 1};
    Take("{");
    const std::optional<uint64_t> least = Number();
    const bool has_comma = Take(",");
    const Count count = {least.value_or(0), has_comma ? Number() : least};
    if (!Take("}") || (!least.has_value() && !has_comma) ||
        count.most.value_or(count.least) < count.least) {
      return Malformed("a count in braces is malformed");
    }
    return count;
  }

  std::optional<uint64_t> Number() {
    std::optional<uint64_t> number;
    while (!rest_.empty() && absl::ascii_isdigit(rest_[0])) {
      number =
          std::min(number.value_or(0) * 10 + (TakeByte() - '0'), kMostParts);
    }
    return number;
  }

  absl::StatusOr<std::string> Atom(int depth) {
    if (AtRepetition()) {
      return Malformed(
          absl::StrCat("its ", rest_.substr(0, 1), " has nothing to repeat"));
    }
    if (Take("(")) {
      ASSIGN_OR_RETURN(std::string group, Alternatives(depth + 1));
      if (!Take(")")) return Malformed("a ( is never closed");
      return group;
    }
    ASSIGN_OR_RETURN(const Bytes bytes, Character());
    return OneOf(bytes);
  }

  absl::StatusOr<Bytes> Character() {
    if (Take(".")) return ~Bytes();
    if (Take("[")) return Bracket();
    if (Take("\\")) {
      if (rest_.empty()) return Malformed("it ends in a backslash");
      if (rest_[0] >= '1' && rest_[0] <= '9')
        return TooComplex("back-references are not supported");
      if (Take("w")) return BytesWhere(IsWordByte);
      if (Take("W")) return ~BytesWhere(IsWordByte);
      if (Take("s")) return BytesWhere(absl::ascii_isspace);
      if (Take("S")) return ~BytesWhere(absl::ascii_isspace);
    }
    return Bytes().set(TakeByte());
  }

  // Here a backslash is an ordinary character, and so is "]" if it is first.
  absl::StatusOr<Bytes> Bracket() {
    const bool is_negated = Take("^");
    Bytes bytes;
    do {
      if (bytes.any() && AtRangeDash())
        return Malformed("a range in brackets has no start");
      ASSIGN_OR_RETURN(const Bytes item, BracketItem());
      bytes |= item;
    } while (!Take("]"));
    return is_negated ? ~bytes : bytes;
  }

  bool AtRangeDash() const {
    return rest_.starts_with('-') && !rest_.starts_with("-]");
  }

  absl::StatusOr<Bytes> BracketItem() {
    if (Take("[:")) {
      ASSIGN_OR_RETURN(const std::string_view name, NameUntil(":]"));
      for (const auto& [known, test] : kClasses) {
        if (name == known) return BytesWhere(test);
      }
      return Malformed(absl::StrCat("there is no class [:", name, ":]"));
    }
    if (Take("[=")) {
      ASSIGN_OR_RETURN(const unsigned char byte, ByteUntil("=]"));
      return Bytes().set(byte);
    }
    ASSIGN_OR_RETURN(const unsigned char first, RangeEnd());
    if (!AtRangeDash()) return Bytes().set(first);
    Take("-");
    ASSIGN_OR_RETURN(const unsigned char last, RangeEnd());
    if (last < first) return Malformed("a range in brackets runs backwards");
    Bytes range;
    for (int c = first; c <= last; ++c) range.set(c);
    return range;
  }

  absl::StatusOr<unsigned char> RangeEnd() {
    if (rest_.empty()) return Malformed("a [ is never closed");
    if (Take("[:") || Take("[=")) return Malformed("a range ends in a class");
    if (Take("[.")) return ByteUntil(".]");
    return TakeByte();
  }

  absl::StatusOr<unsigned char> ByteUntil(std::string_view end) {
    ASSIGN_OR_RETURN(const std::string_view name, NameUntil(end));
    if (name.size() == 1) return static_cast<unsigned char>(name[0]);
    return Malformed(absl::StrCat("'", name, "' is not one character"));
  }

  absl::StatusOr<std::string_view> NameUntil(std::string_view end) {
    const std::string_view name = rest_.substr(0, rest_.find(end));
    rest_.remove_prefix(name.size());
    if (!Take(end)) return Malformed("a [ is never closed");
    return name;
  }

  std::string_view rest_;
  uint64_t parts_ = 0;
};

}  // namespace

absl::StatusOr<std::string> TranslatePattern(std::string_view pattern) {
  // A policy file can hold a NUL, which ends a pattern as it ends a C string.
  return Translator(pattern.substr(0, pattern.find('\0'))).Alternatives(0);
}

std::string TranslateText(std::string_view text) {
  std::string translated;
  for (const char c : text) {
    if (IsWordByte(c)) {
      translated += c;
    } else {
      translated += {'\n', c, '\n'};
    }
  }
  return translated;
}

size_t TranslatedSize(char byte) { return IsWordByte(byte) ? 1 : 3; }

}  // namespace omprr
