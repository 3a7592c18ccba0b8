#include "base/ordered_jobs.h"

#include <numeric>
#include <vector>

#include "gtest/gtest.h"

namespace omprr {
namespace {

TEST(OrderedJobsTest, FinishesInOrderWhatEndedOutOfOrder) {
  OrderedJobs jobs(100);
  std::condition_variable_any changed;
  std::vector<size_t> started;
  std::vector<size_t> finished;
  const auto start = [&](size_t item) -> OrderedJobs::Finish {
    if (item == 0)
      changed.wait(jobs.mutex(), [&] { return started.size() >= 5; });
    started.push_back(item);
    changed.notify_all();
    return [&, item] {
      finished.push_back(item);
      return absl::OkStatus();
    };
  };
  EXPECT_EQ(jobs.Run(3, [&] { jobs.Work(start); }), absl::OkStatus());
  std::vector<size_t> all(100);
  std::iota(all.begin(), all.end(), 0);
  EXPECT_NE(started, all);
  EXPECT_EQ(finished, all);
}

TEST(OrderedJobsTest, FinishesNothingAfterAnError) {
  OrderedJobs jobs(100);
  size_t finished = 0;
  const auto start = [&](size_t item) -> OrderedJobs::Finish {
    return [&, item] {
      ++finished;
      return item >= 7 ? absl::InternalError(std::to_string(item))
                       : absl::OkStatus();
    };
  };
  EXPECT_EQ(jobs.Run(4, [&] { jobs.Work(start); }), absl::InternalError("7"));
  EXPECT_EQ(finished, 8);
}

}  // namespace
}  // namespace omprr
