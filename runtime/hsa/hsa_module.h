#ifndef OMPRR_RUNTIME_HSA_HSA_MODULE_H_
#define OMPRR_RUNTIME_HSA_HSA_MODULE_H_

#include <memory>
#include <string_view>

#include "runtime/device.h"
#include "runtime/hsa/agent.h"

namespace omprr::hsa {

absl::StatusOr<std::unique_ptr<Module>> LoadModule(Agent& agent,
                                                   std::string_view image);

}  // namespace omprr::hsa

#endif  // OMPRR_RUNTIME_HSA_HSA_MODULE_H_
