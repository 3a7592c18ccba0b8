#ifndef OMPRR_REPLAYER_COMPARE_RUNS_HASHED_RUN_H_
#define OMPRR_REPLAYER_COMPARE_RUNS_HASHED_RUN_H_

// A file that `record --hashes` wrote, with the types of its variables.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "replayer/compare/sides.h"

namespace omprr {

// One variable, before or after a launch.
struct HashedValue {
  // Format 1 does not say which variables the pointers lead to.
  bool Equals(const HashedValue& other) const {
    return hash->hash() == other.hash->hash() &&
           (!hash->has_targets() || !other.hash->has_targets() ||
            hash->targets() == other.hash->targets());
  }

  const pb::VariableHash* hash = nullptr;
  // Null unless it is known to hold only floats, or only doubles.
  const pb::Summary* summary = nullptr;
  size_t width = 0;
  // What `replay` would call it, and so what a written policy does.
  std::string_view replayed_name;
};

struct HashedLaunch {
  // By name, and by position among those of one name.
  using Values = std::map<std::pair<std::string_view, int>, HashedValue>;

  Values before;
  Values after;
};

class HashedRun {
 public:
  HashedRun(ComparedFile& file, Policy& policy)
      : file_(file), policy_(policy) {}

  ComparedFile& file() const { return file_; }
  const CaptureReader& reader() const { return *file_.reader; }

  // It lasts as long as `entry`, which must have been hashed and finished.
  HashedLaunch Read(const HistoryEntry& entry);

  // Names the launch, and gives a command that captures it.
  pb::Report::Row RowFor(const pb::Launch& launch) const;

  // The first that a kernel makes, or else the first that a kernel is given.
  std::optional<pb::Report::NonFinite> FindNonFinite();

 private:
  const Signature& SignatureOf(const pb::Launch& launch);
  const Type* GlobalType(const pb::Kernel& kernel, const std::string& symbol);

  ComparedFile& file_;
  Policy& policy_;
  // By the kernel's id.
  std::map<uint32_t, Signature> signatures_;
  std::map<std::pair<uint32_t, std::string>, const Type*> global_types_;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_COMPARE_RUNS_HASHED_RUN_H_
