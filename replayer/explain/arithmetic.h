#ifndef OMPRR_REPLAYER_EXPLAIN_ARITHMETIC_H_
#define OMPRR_REPLAYER_EXPLAIN_ARITHMETIC_H_

#include "replayer/explain/rig.h"

namespace omprr {

// A simulator's result says nothing of a card where the card is free to compute
// otherwise. If one side of the comparison is a simulator and the other is not
// the same one, this moves those results, and sees whether the outputs move.
// Merely running such an instruction proves nothing: every integer division on
// AMD has one. `base` is a clean run of the subject's own rig.
void ProbeArithmetic(const Subject& subject, const Attempt& base,
                     Dossier& dossier);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_EXPLAIN_ARITHMETIC_H_
