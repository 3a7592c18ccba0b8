#ifndef OMPRR_REPLAYER_EXPLAIN_BLIND_SPOTS_H_
#define OMPRR_REPLAYER_EXPLAIN_BLIND_SPOTS_H_

// Ways in which a kernel's effect can change while the captured bytes do not.
// In each function, `base` is a clean run of the subject's own rig.

#include "replayer/explain/rig.h"

namespace omprr {

// Those that show in that run, or in the capture.
void NoteBlindSpots(const Subject& subject, const Attempt& base,
                    Dossier& dossier);

// Runs the experiments that find the others. Those that compare values need a
// kernel that agrees with itself.
void ProbeBlindSpots(const Subject& subject, const Attempt& base,
                     bool is_repeatable, Dossier& dossier);

// In place of that, where the kernel may not run again.
void DoubtBlindSpots(const Subject& subject, const Attempt& base,
                     Dossier& dossier);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_EXPLAIN_BLIND_SPOTS_H_
