#ifndef OMPRR_REPLAYER_EXPLAIN_CAUSES_POLICY_WRITER_H_
#define OMPRR_REPLAYER_EXPLAIN_CAUSES_POLICY_WRITER_H_

#include <map>
#include <set>
#include <string>
#include <tuple>

#include "replayer/report/report.pb.h"
#include "replayer/verdict/policy.h"

namespace omprr {

// Gathers the tightest rules that cover what was shown to be rounding.
class PolicyWriter {
 public:
  // An outcome that has an explanation.
  void Add(const pb::Kernel& kernel, const KernelPosition& position,
           const pb::Report::Outcome& outcome);

  size_t size() const { return rules_.size(); }
  std::string Text() const;

 private:
  struct Rule {
    // The largest of all the launches.
    uint64_t ulp = 0;
    double absolute = 0;
    double relative = 0;
    double scale = 0;
    // It varies from run to run, or with the number of threads.
    bool has_order = false;
    std::set<std::string> causes;
  };

  static std::string Limit(const Rule& rule);

  // By function, position, backend and variable. A lone kernel has position 0.
  std::map<std::tuple<std::string, int, std::string, std::string>, Rule> rules_;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_EXPLAIN_CAUSES_POLICY_WRITER_H_
