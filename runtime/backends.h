#ifndef OMPRR_RUNTIME_BACKENDS_H_
#define OMPRR_RUNTIME_BACKENDS_H_

// What the rest of omprr knows about each backend. Code outside a plugin asks
// this table, and never compares a backend's name.

#include <string_view>

namespace omprr {

inline bool IsCpu(std::string_view backend) { return backend == "host"; }

}  // namespace omprr

#endif  // OMPRR_RUNTIME_BACKENDS_H_
