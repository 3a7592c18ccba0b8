#ifndef OMPRR_REPLAYER_EXPLAIN_TRACE_TRACED_CODE_H_
#define OMPRR_REPLAYER_EXPLAIN_TRACE_TRACED_CODE_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "formats/image/image_layout.h"
#include "replayer/explain/trace/job.pb.h"

namespace omprr {

struct TracedCode {
  pb::Listing listing;
  std::string bitcode;
};

// Has Clang make a traced copy of the job's kernel from the bitcode that
// `omprr flags --explain` left in an image. `folder` holds the plugin and the
// hook. NotFound says what to do if there is no such bitcode.
absl::StatusOr<TracedCode> TraceKernel(const ImageLayout& layout,
                                       std::string_view backend,
                                       std::string_view architecture,
                                       pb::TraceJob job,
                                       const std::string& folder);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_EXPLAIN_TRACE_TRACED_CODE_H_
