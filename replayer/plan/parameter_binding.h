#ifndef OMPRR_REPLAYER_PLAN_PARAMETER_BINDING_H_
#define OMPRR_REPLAYER_PLAN_PARAMETER_BINDING_H_

#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "formats/capture/capture.pb.h"
#include "formats/image/debug_info.h"

namespace omprr {

using Signature = std::optional<std::vector<KernelParameter>>;

// For each parameter of a rebuilt kernel, the recorded one that it takes. Clang
// orders parameters by first use, so position means nothing: they are bound by
// name, and their types must have the same layout. FailedPrecondition says why
// that cannot be done.
absl::StatusOr<std::vector<int>> BindParameters(const pb::Inputs& inputs,
                                                const Signature& recorded,
                                                const Signature& rebuilt);

// How many pointers in a row a kernel could follow from a captured variable.
int PointerDepth(const pb::Inputs& inputs);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_PLAN_PARAMETER_BINDING_H_
