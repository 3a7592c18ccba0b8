#ifndef OMPRR_REPLAYER_EXPLAIN_DERIVED_LAUNCH_H_
#define OMPRR_REPLAYER_EXPLAIN_DERIVED_LAUNCH_H_

// A launch that changed nothing proves nothing. This makes another from it,
// with perturbed inputs and the outputs that the recorded build gives for them.

#include <map>
#include <memory>

#include "absl/status/statusor.h"
#include "base/file.h"
#include "formats/capture/capture_reader.h"
#include "replayer/explain/perturbation.h"
#include "replayer/explain/rig.h"

namespace omprr {

class DerivedLaunch {
 public:
  // `reference` runs the recorded build, and `other` is to be judged. NotFound
  // says why there can be none.
  static absl::StatusOr<std::unique_ptr<DerivedLaunch>> Create(
      const CaptureReader& capture, const RecordedLaunch& launch,
      const Rig& reference, const Plan& other, const pb::Request& request);

  // If not, a match proves no more than the recorded launch did.
  bool has_effect() const { return has_effect_; }

  // Makes a plan of the recorded launch into one of this launch.
  void ApplyTo(Plan& plan) const;

 private:
  DerivedLaunch(Descriptor scratch, pb::Inputs inputs)
      : scratch_(std::move(scratch)), inputs_(std::move(inputs)) {}

  // Returns whether anything moved.
  absl::StatusOr<bool> PerturbInputs(const CaptureReader& capture,
                                     const RecordedLaunch& launch,
                                     const Plan& reference, const Plan& other,
                                     Perturbation how);
  // Returns whether the kernel took these inputs well.
  absl::StatusOr<bool> RunReference(Rig rig, const pb::Request& request);
  absl::Status Keep(std::string_view chunk);
  void Locate(pb::Contents& contents) const;

  // Holds the chunks that the capture lacks.
  Descriptor scratch_;
  uint64_t scratch_size_ = 0;
  // As a plan has them.
  std::map<ChunkId, uint64_t> offsets_;
  pb::Inputs inputs_;
  pb::Outputs outputs_;
  bool has_effect_ = false;
};

// Adds to the recorded launch's dossier what was found on the derived one.
void AddDerivedEvidence(const Dossier& derived, Dossier& dossier);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_EXPLAIN_DERIVED_LAUNCH_H_
