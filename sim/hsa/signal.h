#ifndef OMPRR_SIM_HSA_SIGNAL_H_
#define OMPRR_SIM_HSA_SIGNAL_H_

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include <cstdint>
#include <optional>

#include "sim/hsa/handle_table.h"

namespace omprr::sim::hsa {

struct Signal {
  bool Satisfies(hsa_signal_condition_t condition,
                 hsa_signal_value_t other) const {
    switch (condition) {
      case HSA_SIGNAL_CONDITION_EQ:
        return value == other;
      case HSA_SIGNAL_CONDITION_NE:
        return value != other;
      case HSA_SIGNAL_CONDITION_LT:
        return value < other;
      case HSA_SIGNAL_CONDITION_GTE:
        break;
    }
    return value >= other;
  }

  void Set(hsa_signal_value_t new_value) {
    value = new_value;
    loads = 0;
  }

  hsa_signal_value_t value = 0;
  uint64_t loads = 0;  // Since the value was set.
  bool is_doorbell = false;
  // Of the last profiled dispatch that it completed.
  std::optional<hsa_amd_profiling_dispatch_time_t> dispatch_time;
};

using Signals = HandleTable<Signal>;

}  // namespace omprr::sim::hsa

#endif  // OMPRR_SIM_HSA_SIGNAL_H_
