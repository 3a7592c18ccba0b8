#include "runtime/kernel_filter.h"

#include <string>

#include "base/status_matchers.h"
#include "gtest/gtest.h"

namespace omprr {
namespace {

std::string Symbol(const std::string& id) {
  return "__omp_offloading_add_beef_" + id;
}

bool Selects(const std::string& pattern, const std::string& id,
             const std::string& file = "/src/solver.cc") {
  pb::Kernel kernel;
  kernel.set_symbol(Symbol(id));
  kernel.set_file(file);
  return KernelFilter::Parse(pattern)->Matches(kernel);
}

TEST(KernelFilterTest, MatchesNamesButNotTheirIncidentalParts) {
  const std::string id = "_ZN4Mesh4stepEv_l14";
  for (const char* pattern :
       {"", "step", "^Mesh::step_l14$", "4stepEv", "solver.cc:14",
        "solver.cc:", "__omp_offloading_add_beef"}) {
    EXPECT_TRUE(Selects(pattern, id)) << pattern;
  }
  for (const char* pattern : {"add", "solver", "solver.cc:15", "_l15"}) {
    EXPECT_FALSE(Selects(pattern, id)) << pattern;
  }
}

TEST(KernelFilterTest, ALineNumberIsMatchedWhole) {
  for (const char* pattern :
       {"solver.cc:9", "solver.cc:(9|20)", "a.c:1|solver.cc:9", ".*:[5-9]"}) {
    EXPECT_TRUE(Selects(pattern, "main_l9")) << pattern;
    EXPECT_TRUE(Selects(pattern, "main_l9_1")) << pattern;
    EXPECT_FALSE(Selects(pattern, "main_l90")) << pattern;
    EXPECT_FALSE(Selects(pattern, "main_l19")) << pattern;
  }
  for (const char* pattern : {"solver.cc:90", "solver.cc:9.*", "solver.cc:9.",
                              "solver.cc:9|solver.cc:", "solver.cc:9?"}) {
    EXPECT_TRUE(Selects(pattern, "main_l90")) << pattern;
  }
  EXPECT_FALSE(Selects("solver.cc:9$|solver", "main_l90"));
  EXPECT_FALSE(Selects("a:b.c:9", "main_l90", "a:b.c"));
}

TEST(KernelFilterTest, AWholeSymbolSelectsOnlyItsKernel) {
  const char* const ids[] = {"f_l9",    "f_l90",     "f_l9_1",
                             "f_l9_10", "f_l9_g_l3", "f_l9x_l3"};
  for (const char* wanted : ids) {
    for (const char* id : ids)
      EXPECT_EQ(Selects(Symbol(wanted), id), wanted == id) << wanted << id;
  }
  for (const char* id : ids) {
    EXPECT_TRUE(Selects(Symbol("f_l"), id)) << id;
    EXPECT_TRUE(Selects(Symbol("f_l9.*"), id)) << id;
  }
}

TEST(KernelFilterTest, ASymbolOrALocationNeedsNoEscapes) {
  const std::string lambda = "_Z6forallIZ4mainE3$_0EviT__l5";
  EXPECT_TRUE(Selects(Symbol(lambda), lambda));
  EXPECT_TRUE(Selects("a+b.c:5", lambda, "/src/a+b.c"));
  EXPECT_FALSE(Selects("a+b.c:5", "f_l50", "/src/a+b.c"));
}

TEST(KernelFilterTest, AnIdIsStillOnlySearchedFor) {
  EXPECT_TRUE(Selects("main_l9", "main_l90"));
  EXPECT_FALSE(Selects("main_l9$", "main_l90"));
}

TEST(KernelFilterTest, AnErrorNamesThePattern) {
  EXPECT_THAT(KernelFilter::Parse("("), FailsWith("kernel pattern '(': a ("));
}

}  // namespace
}  // namespace omprr
