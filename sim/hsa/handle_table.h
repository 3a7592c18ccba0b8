#ifndef OMPRR_SIM_HSA_HANDLE_TABLE_H_
#define OMPRR_SIM_HSA_HANDLE_TABLE_H_

#include <cstdint>
#include <map>
#include <memory>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/strings/str_format.h"
#include "sim/hsa/errors.h"

namespace omprr::sim::hsa {

// The live objects of one kind. A handle is never reused and never valid in
// another table, so stale and mixed-up handles are caught.
template <typename T>
class HandleTable {
 public:
  // `kind` reads as "a signal". A bad handle fails with `error`.
  HandleTable(const char* kind, int error)
      : kind_(kind), error_(error), next_(static_cast<uint64_t>(error) << 48) {}

  uint64_t Add(std::shared_ptr<T> object) {
    objects_.emplace(++next_, std::move(object));
    return next_;
  }

  absl::StatusOr<std::shared_ptr<T>> Find(uint64_t handle) const {
    const auto found = objects_.find(handle);
    if (found != objects_.end()) return found->second;
    return Error(error_, absl::StrFormat("%#x is not %s", handle, kind_));
  }

  absl::Status Remove(uint64_t handle) {
    return objects_.erase(handle) > 0 ? absl::OkStatus()
                                      : Find(handle).status();
  }

  const std::map<uint64_t, std::shared_ptr<T>>& all() const { return objects_; }

 private:
  const char* kind_;
  int error_;
  uint64_t next_;
  std::map<uint64_t, std::shared_ptr<T>> objects_;
};

}  // namespace omprr::sim::hsa

#endif  // OMPRR_SIM_HSA_HANDLE_TABLE_H_
