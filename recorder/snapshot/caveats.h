#ifndef OMPRR_RECORDER_SNAPSHOT_CAVEATS_H_
#define OMPRR_RECORDER_SNAPSHOT_CAVEATS_H_

#include <string_view>

#include "formats/capture/capture.pb.h"

namespace omprr {

using Caveats = google::protobuf::RepeatedPtrField<pb::Caveat>;

// Adds it unless the list has it already. After a few of a kind, one more
// stands for all the rest, so a reader that rules out the named variables by
// their types still has one left.
void AddCaveat(Caveats& caveats, pb::Caveat::Kind kind,
               std::string_view subject, bool is_parameter = false);

}  // namespace omprr

#endif  // OMPRR_RECORDER_SNAPSHOT_CAVEATS_H_
