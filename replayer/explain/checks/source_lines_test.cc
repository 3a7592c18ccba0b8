#include "replayer/explain/checks/source_lines.h"

#include <gtest/gtest.h>

namespace omprr {
namespace {

using enum Atomicity;

Atomicity OfStore(std::string_view source, uint32_t line) {
  return AtomicityOfLine(source, line, /*writes=*/true);
}

TEST(AtomicityTest, ADirectiveCoversTheNextStatementAlone) {
  constexpr char kSource[] =
      "  # pragma omp atomic \\\r\n write\r\n\r\n// why\r\n x = 1;\r\n y = "
      "2;\r\n";
  EXPECT_EQ(OfStore(kSource, 5), kAtomic);
  EXPECT_EQ(OfStore(kSource, 6), kPlain);
  EXPECT_EQ(OfStore(kSource, 8), kUnknown);
  EXPECT_EQ(OfStore("", 1), kUnknown);
}

TEST(AtomicityTest, KnowsTheOtherForms) {
  EXPECT_EQ(OfStore("_Pragma(\"omp atomic write\") x = 1;", 1), kAtomic);
  EXPECT_EQ(OfStore("_Pragma(\"omp atomic write\") x = 1;\ny = 2;", 2), kPlain);
  EXPECT_EQ(OfStore("__atomic_store_n(&x[i / 2], 1, 0);", 1), kAtomic);
  EXPECT_EQ(OfStore("flags[i / 2]->store(1);", 1), kAtomic);
}

TEST(AtomicityTest, ACommentIsNoDirective) {
  EXPECT_EQ(OfStore("// #pragma omp atomic write\nx = 1;", 2), kPlain);
  EXPECT_EQ(OfStore("x = 1;  // was atomic_store(&x, 1)", 1), kPlain);
}

TEST(AtomicityTest, ThePreprocessorMayHaveDroppedADirective) {
  EXPECT_EQ(OfStore("#if A\n#pragma omp atomic write\n#endif\nx = 1;", 4),
            kConditional);
  // An atomic update would have been another instruction.
  EXPECT_EQ(OfStore("#if A\n#pragma omp atomic\n#endif\nx += 1;", 4), kPlain);
}

TEST(FitOfLineTest, RanksLinesByWhetherTheyCanRead) {
  constexpr char kSource[] = R"(  #pragma omp target map(drag)
    for (int i = 0; i < 2 * dragons; ++i)  // drag
      sum += drag;
      sum += *p;
      sum += q[i];)";
  EXPECT_EQ(FitOfLine(kSource, 1, "drag"), LineFit::kDirective);
  EXPECT_EQ(FitOfLine(kSource, 2, "drag"), LineFit::kOtherCode);
  for (const uint32_t line : {3, 4, 5})
    EXPECT_EQ(FitOfLine(kSource, line, "drag"), LineFit::kMayReadIt) << line;
  EXPECT_EQ(FitOfLine(kSource, 3, "car->drag[0]"), LineFit::kMayReadIt);
  EXPECT_EQ(FitOfLine(kSource, 3, ""), LineFit::kOtherCode);
  EXPECT_EQ(FitOfLine(kSource, 6, "drag"), LineFit::kOtherCode);
}

TEST(NextLineNamingTest, SearchesOnlyFromADirectiveOrALoop) {
  constexpr char kSource[] = R"(#pragma omp target \
    map(found)
  for (int i = 0; i < n; ++i) {  // found
    alias = 1;
    found = 1;)";
  EXPECT_EQ(NextLineNaming(kSource, 1, "found"), 5);
  EXPECT_EQ(NextLineNaming(kSource, 3, "found"), 5);
  EXPECT_EQ(NextLineNaming(kSource, 4, "found"), std::nullopt);
  EXPECT_EQ(NextLineNaming(kSource, 1, "lost"), std::nullopt);
}

}  // namespace
}  // namespace omprr
