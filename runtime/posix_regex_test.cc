// glibc's regcomp is the reference: patterns were written against it. It has
// two faults, where we follow POSIX and the random patterns do not go. It lets
// ^ and $ match beside a newline inside a match, and it ignores an anchor in
// the later copies of a repeated group.

#include "runtime/posix_regex.h"

#include <regex.h>

#include <random>
#include <string>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "base/status_matchers.h"
#include "gtest/gtest.h"

namespace omprr {
namespace {

using Words = std::vector<std::string>;

bool Finds(std::string_view pattern, std::string_view text) {
  const absl::StatusOr<PosixRegex> regex = PosixRegex::Compile(pattern);
  EXPECT_EQ(regex.status(), absl::OkStatus()) << pattern;
  return regex.ok() && regex->IsFoundIn(text);
}

TEST(PosixRegexTest, KeepsWhatRe2ReadsDifferently) {
  const struct {
    const char* pattern;
    const char* found_in;
    const char* not_in;
  } cases[] = {
      {R"(\<step\>)", "Mesh::step<int>", "Mesh::steps"},
      {R"(a\<)", nullptr, "a b"},
      {R"(\>b)", nullptr, "a b"},
      {R"((\<a-?){2})", "a-a", "aa"},
      {R"(\B)", "a--b", "a-b"},
      {R"(\`a\')", "a", "a\n"},
      {R"(^\d\n\t\x41$)", "dntx41", "1\n\tA"},
      {R"(^[\w]$)", "\\", "a"},
      {R"([\])", "\\", "]"},
      {R"(\s)", "\v", "s"},
      {"^a{,2}$", "aa", "a{,2}"},
      {"^a+?$", "", "b"},
      {"^a{2}{3}$", "aaaaaa", "aaaaa"},
      {"^(|a)b$", "b", "aab"},
      {"f)", "f)", "f"},
      {"^\xff.$", "\xff\xfe", "\xff\xc3\xa9"},
      {"a|[Aa]", "A", "b"},
      {"^(\xe9x|\xe9y)", "\xe9y", "\xc3\xa9y"},
      {"[[.-.][=a=]]", "-", "."},
  };
  for (const auto& [pattern, found_in, not_in] : cases) {
    EXPECT_TRUE(found_in == nullptr || Finds(pattern, found_in)) << pattern;
    EXPECT_FALSE(Finds(pattern, not_in)) << pattern;
  }
}

TEST(PosixRegexTest, CountsPastAThousand) {
  EXPECT_TRUE(Finds("^(a{50}){100}$", std::string(5000, 'a')));
  EXPECT_FALSE(Finds("^(a{50}){100}$", std::string(4999, 'a')));
}

TEST(PosixRegexTest, APrefixEndsByTheLimitButAnchorsSeeTheWholeText) {
  ASSERT_OK_AND_ASSIGN(const auto digits, PosixRegex::Compile("a:[0-9]*"));
  EXPECT_EQ(digits.LongestPrefix("a:90x", 5), 4);
  EXPECT_EQ(digits.LongestPrefix("a:90x", 3), 3);
  EXPECT_EQ(digits.LongestPrefix("a:90x", 1), std::nullopt);
  EXPECT_EQ(digits.LongestPrefix("ba:9", 4), std::nullopt);
  for (const char* pattern : {"a:9$", "a:9\\>", "a:9$|b"}) {
    ASSERT_OK_AND_ASSIGN(const auto anchored, PosixRegex::Compile(pattern));
    EXPECT_EQ(anchored.LongestPrefix("a:90", 3), std::nullopt) << pattern;
  }
}

TEST(PosixRegexTest, SaysWhatIsWrong) {
  for (const auto& [pattern, cause] :
       {std::pair("*a", "its * has nothing to repeat"),
        {"(a", "a ( is never closed"},
        {"[a", "a [ is never closed"},
        {"[z-a]", "runs backwards"},
        {"[[:word:]]", "no class [:word:]"},
        {"a{2,1}", "a count in braces"},
        {"a\\", "ends in a backslash"},
        {"(a)\\1", "back-references"}}) {
    EXPECT_THAT(PosixRegex::Compile(pattern), FailsWith(cause));
  }
}

class DifferentialTest : public testing::Test {
 protected:
  std::string Joined(const Words& words, int most) {
    std::string text;
    for (int count = random_() % (most + 1); count > 0; --count)
      text += words[random_() % words.size()];
    return text;
  }

  void Compare(const std::string& pattern, const Words& texts) {
    SCOPED_TRACE(absl::CHexEscape(pattern));
    const absl::StatusOr<PosixRegex> ours = PosixRegex::Compile(pattern);
    if (absl::StrContains(ours.status().message(), "back-references")) return;
    regex_t theirs;
    const bool is_valid = regcomp(&theirs, pattern.c_str(), REG_EXTENDED) == 0;
    ASSERT_EQ(ours.ok(), is_valid) << ours.status();
    if (!is_valid) return;
    const absl::Cleanup release = [&] { regfree(&theirs); };
    for (const std::string& text : texts) {
      SCOPED_TRACE(absl::CHexEscape(text));
      regmatch_t match = {};
      const bool is_found = regexec(&theirs, text.c_str(), 1, &match, 0) == 0;
      ++(is_found ? found_ : not_found_);
      ASSERT_EQ(ours->IsFoundIn(text), is_found);
      ASSERT_EQ(ours->LongestPrefix(text, text.size()),
                is_found && match.rm_so == 0
                    ? std::optional<size_t>(match.rm_eo)
                    : std::nullopt);
    }
  }

  // Patterns are `start` and then some of `pieces`, which spaces separate.
  void CompareMany(const std::string& start, std::string_view pieces,
                   const Words& letters) {
    const Words words = absl::StrSplit(pieces, ' ');
    for (int round = 0; round < 10000 && !HasFailure(); ++round) {
      Words texts(12);
      for (std::string& text : texts) text = Joined(letters, 5);
      Compare(start + Joined(words, 7), texts);
    }
    EXPECT_GT(found_, 2000);
    EXPECT_GT(not_found_, 2000);
  }

 private:
  std::mt19937 random_{1};
  int found_ = 0;
  int not_found_ = 0;
};

TEST_F(DifferentialTest, Operators) {
  CompareMany("",
              "a a b A [Aa] - . ( ( ) ) | (a|b) (ab|) * + ? {2} {,2} {1,} {0} "
              "{1,2} {,} {2,1} {} { } ,",
              {"a", "a", "b", "A", "-", ")", "}"});
}

TEST_F(DifferentialTest, Anchors) {
  CompareMany(
      "", R"(a a _ - - . .* a? -+ | ^ $ \< \> \b \B \` \' (^|-) (a|\>) \w \W)",
      {"a", "a", "_", "-", " ", "\xe9"});
}

TEST_F(DifferentialTest, Escapes) {
  CompareMany(
      "",
      R"(\ \\ \w \W \s \S \d \n \0 \A \z \Q \. \( \) \| \+ \? \[ \{ . | * n )"
      "\xe9 \\\xff \xc3\xa9",
      {"\\", "d", "n", "0", "A", "z", ".", "(", "|", "+", " ", "\v", "\n",
       "\xe9", "\xff", "\xc3\xa9"});
}

TEST_F(DifferentialTest, Brackets) {
  CompareMany(
      "[",
      R"(] ] ] ] [ ^ - - a c z A \ \w : . = [:alpha:] [:punct:] [:space:] )"
      "[:upper:] [:no:] [.a.] [.-.] [.].] [.ab.] [=a=] [: :] \xe9 \xff",
      {"a", "b", "z", "A", "w", "]", "[", "^", "-", "\\", ":", " ", "\xe9",
       "\xf0"});
}

TEST_F(DifferentialTest, EveryByteInEveryClass) {
  Words bytes;
  for (int c = 1; c < 256; ++c) bytes.emplace_back(1, static_cast<char>(c));
  for (const std::string name :
       {"alnum", "alpha", "blank", "cntrl", "digit", "graph", "lower", "print",
        "punct", "space", "upper", "xdigit"}) {
    Compare("[[:" + name + ":]]", bytes);
  }
  for (const std::string& byte : bytes) {
    for (const std::string& pattern : {byte, "\\" + byte, "[^" + byte + "]"})
      Compare(pattern, bytes);
  }
}

}  // namespace
}  // namespace omprr
