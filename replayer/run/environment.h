#ifndef OMPRR_REPLAYER_RUN_ENVIRONMENT_H_
#define OMPRR_REPLAYER_RUN_ENVIRONMENT_H_

#include "formats/capture/capture.pb.h"

namespace omprr {

// Gives libomp the settings that it had in the recorded process. Those for
// tools, messages and affinity are the user's if `keep_tools`, and else unset.
void AdoptEnvironment(const pb::Process& process, bool keep_tools);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_RUN_ENVIRONMENT_H_
