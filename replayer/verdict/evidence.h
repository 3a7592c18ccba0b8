#ifndef OMPRR_REPLAYER_VERDICT_EVIDENCE_H_
#define OMPRR_REPLAYER_VERDICT_EVIDENCE_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "replayer/verdict/judgement.pb.h"

namespace omprr {

struct Evidence {
  pb::Reason reason;
  // A sentence, without its full stop.
  std::string text;
  // The variables concerned, where a policy could allow for it.
  std::vector<pb::Evidence::Spread> spreads;
};

// A policy can expect such evidence, if it is of a difference.
Evidence AboutVariable(pb::Reason reason, const std::string& variable,
                       std::string text);

// All that is known about one launch on one device. Evidence is only added.
class Dossier {
 public:
  // What it holds already is not added again.
  void Add(Evidence evidence);
  void Add(pb::Reason reason, std::string text) {
    Add({reason, std::move(text)});
  }
  void Add(const Dossier& other);

  // What the recorder saw. A mere pointer to memory that was not captured adds
  // nothing: whether the kernel follows it is for the caller to find out.
  void AddCaveats(const std::vector<pb::Caveat>& caveats);

  // What the replay that wrote a result knew. `prefix` goes before each text.
  void AddStored(const pb::Completion& result, const std::string& prefix = "");

  // Why a launch could not be planned or read. FailedPrecondition means that
  // running it would prove nothing, and DataLoss that a file is damaged.
  void AddObstacle(const absl::Status& error);

  bool Has(pb::Reason reason) const;
  const std::vector<Evidence>& evidence() const { return evidence_; }

  // Absent until the outputs have been compared.
  std::optional<std::vector<pb::Difference>> differences;

  std::vector<pb::Finding> findings;

 private:
  std::vector<Evidence> evidence_;
};

// "host_pointer_followed"
std::string ReasonCode(pb::Reason reason);

pb::Evidence Stored(const Evidence& evidence);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_VERDICT_EVIDENCE_H_
