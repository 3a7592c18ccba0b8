#ifndef OMPRR_REPLAYER_COMPARE_LAUNCH_PAIR_H_
#define OMPRR_REPLAYER_COMPARE_LAUNCH_PAIR_H_

#include "absl/status/statusor.h"
#include "replayer/compare/sides.h"
#include "replayer/verdict/evidence.h"

namespace omprr {

// The evidence on one launch of two files. Fails if its inputs were not the
// same.
absl::StatusOr<Dossier> CompareLaunch(const Located& reference,
                                      const Located& other, Policy& policy);

// Adds the doubts about two launches that no replay has looked into: that they
// are one and the same, or that either used memory that its file lacks.
void DoubtUnreplayed(const Located& a, const Located& b, Dossier& dossier);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_COMPARE_LAUNCH_PAIR_H_
