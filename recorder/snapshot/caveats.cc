#include "recorder/snapshot/caveats.h"

#include <string>

namespace omprr {

void AddCaveat(Caveats& caveats, pb::Caveat::Kind kind,
               std::string_view subject, bool is_parameter) {
  constexpr int kMostNamed = 4;
  const bool is_host_pointer = kind == pb::Caveat::HOST_POINTER;
  int count = 0;
  for (const pb::Caveat& caveat : caveats) {
    if (caveat.kind() != kind ||
        (is_host_pointer && caveat.is_parameter() != is_parameter)) {
      continue;
    }
    if (caveat.subject() == subject || ++count > kMostNamed) return;
  }
  pb::Caveat& caveat = *caveats.Add();
  caveat.set_kind(kind);
  caveat.set_subject(
      std::string(count < kMostNamed ? subject : "another variable"));
  if (is_host_pointer) caveat.set_is_parameter(is_parameter);
}

}  // namespace omprr
