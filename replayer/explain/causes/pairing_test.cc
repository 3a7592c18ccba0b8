#include "replayer/explain/causes/pairing.h"

#include "gmock/gmock.h"

namespace omprr {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// Each letter is what one line computes, and has a site. A space is a comment.
pb::Listing ListingOf(std::string_view code,
                      const std::string& file = "old/a.c") {
  pb::Listing listing;
  for (size_t i = 0; i < code.size(); ++i) {
    if (code[i] == ' ') continue;
    pb::Listing::Line& line = *listing.add_lines();
    line.mutable_place()->set_file(file);
    line.mutable_place()->set_line(i + 1);
    line.set_fingerprint(code[i]);
    pb::Site& site = *listing.add_sites();
    *site.mutable_place() = line.place();
    site.set_operation("a+b");
  }
  return listing;
}

std::vector<Pair> Changed(std::string_view before, std::string_view after) {
  const pb::Listing first = ListingOf(before);
  const pb::Listing second = ListingOf(after, "new/a.c");
  return ChangedLines(first, second, PairLines(first, second));
}

TEST(PairingTest, MovedLinesHaveNotChanged) {
  EXPECT_THAT(Changed("abca", "   ab c a"), IsEmpty());
}

TEST(PairingTest, NamesAnEditOnce) {
  EXPECT_THAT(Changed("abc", " aXc"), ElementsAre(Pair{-1, 1}));
}

TEST(PairingTest, NamesWhatWasAddedOrRemoved) {
  EXPECT_THAT(Changed("abcd", "acdX"), ElementsAre(Pair{1, -1}, Pair{-1, 3}));
}

TEST(PairingTest, SitesFollowTheirLines) {
  const pb::Listing first = ListingOf("abc");
  const pb::Listing second = ListingOf("X     aYc");
  EXPECT_THAT(PairSites(first, second, PairLines(first, second)),
              ElementsAre(Pair{0, 1}, Pair{1, 2}, Pair{2, 3}, Pair{-1, 0}));
}

TEST(PairingTest, AnExactLineComesBeforeANearOne) {
  EXPECT_THAT(PairSites(ListingOf("ab       c"), ListingOf(" b  d"), {}),
              ElementsAre(Pair{0, -1}, Pair{1, 0}, Pair{2, -1}, Pair{-1, 1}));
}

}  // namespace
}  // namespace omprr
