#ifndef OMPRR_CI_PROBES_PTX_RESULTS_H_
#define OMPRR_CI_PROBES_PTX_RESULTS_H_

#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "ci/probes/ptx/forms.h"
#include "runtime/device.h"

namespace omprr::ptx_probe {

// Each form's kCases results, one form after another.
absl::StatusOr<std::vector<uint64_t>> RunForms(Device& device,
                                               std::span<const Form> forms);

}  // namespace omprr::ptx_probe

#endif  // OMPRR_CI_PROBES_PTX_RESULTS_H_
