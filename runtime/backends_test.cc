#include "runtime/backends.h"

#include <set>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace omprr {
namespace {

TEST(BackendsTest, EveryNameAndAliasLeadsToItsOwnRow) {
  for (const BackendTraits& row : kBackendTable) {
    EXPECT_EQ(&TraitsOf(row.name), &row);
    EXPECT_EQ(FindBackend(row.name), &row);
    for (const std::string_view alias : row.aliases)
      EXPECT_EQ(FindBackend(alias), alias.empty() ? nullptr : &row) << alias;
  }
}

TEST(BackendsTest, EveryRowHasTheColumnsThatItsKindNeeds) {
  std::set<int> orders;
  for (const BackendTraits& row : kBackendTable) {
    SCOPED_TRACE(row.name);
    EXPECT_EQ(row.is_cpu + row.is_replay_only + IsVendorGpu(row.name), 1);
    if (row.is_replay_only) continue;
    EXPECT_NE(row.triple, "");
    EXPECT_GT(row.debug_info_order, 0);
    EXPECT_TRUE(orders.insert(row.debug_info_order).second);
    if (row.is_cpu) continue;
    EXPECT_NE(row.vendor, "");
    EXPECT_NE(row.device_runtime, "");
    EXPECT_EQ(FindGpuBackend(row.example_architecture), &row);
  }
}

TEST(BackendsTest, AnUnknownNameIsNeitherACpuNorAGpu) {
  for (const char* name : {"", "opencl", "cpu"}) {
    EXPECT_EQ(TraitsOf(name).name, "");
    EXPECT_FALSE(IsCpu(name));
    EXPECT_FALSE(IsVendorGpu(name));
    EXPECT_EQ(FindGpuBackend(name), nullptr);
  }
}

TEST(BackendsTest, ListsThem) {
  EXPECT_EQ(BackendChoices(), "host, cuda, hsa or offload");
  EXPECT_EQ(GpuBackendChoices("*:gpu"), "cuda, hsa or *:gpu");
  EXPECT_THAT(BackendsInDebugInfoOrder(),
              testing::ElementsAre("hsa", "host", "cuda"));
}

}  // namespace
}  // namespace omprr
