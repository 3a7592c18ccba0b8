#ifndef OMPRR_REPLAYER_EXPLAINER_H_
#define OMPRR_REPLAYER_EXPLAINER_H_

#include <string>

#include "replayer/explain/causes/policy_writer.h"
#include "replayer/explain/causes/traced_side.h"
#include "replayer/report/report.pb.h"
#include "replayer/session.h"

namespace omprr {

// Finds out why launches of one session differ, and whether it is only
// rounding.
class Explainer {
 public:
  // `folder` holds the compiler plugin. The session must outlive it.
  Explainer(Session& session, std::string folder)
      : session_(session), builds_(std::move(folder)) {}

  // Adds an explanation to `summary`, which has its judgement, if there is
  // anything to explain. `recorded_non_finite`: the recorded kernel made a NaN
  // or an infinity.
  void Explain(const Session::Outcome& recorded, bool recorded_non_finite,
               pb::Report::Outcome& summary);

  // Adds the source files that have causes, and the time spent compiling.
  void AddTo(pb::Report& report) const;
  const PolicyWriter& policy() const { return policy_; }

 private:
  Session& session_;
  TracedBuilds builds_;
  PolicyWriter policy_;
  std::map<std::string, pb::Listing::Source> sources_;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_EXPLAINER_H_
