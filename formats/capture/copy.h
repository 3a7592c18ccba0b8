#ifndef OMPRR_FORMATS_CAPTURE_COPY_H_
#define OMPRR_FORMATS_CAPTURE_COPY_H_

// Stores the chunks of one capture in another. An error is the reader's: the
// writer keeps its own.

#include "absl/status/status.h"
#include "formats/capture/capture_reader.h"
#include "formats/capture/capture_writer.h"

namespace omprr {

absl::Status CopyImages(const CaptureReader& from, const pb::Module& module,
                        CaptureWriter& to);

// `outputs` may be null. Chunks that `to` has already need not be in `from`.
absl::Status CopyMemory(const CaptureReader& from, const pb::Inputs& inputs,
                        const pb::Outputs* outputs, CaptureWriter& to);

}  // namespace omprr

#endif  // OMPRR_FORMATS_CAPTURE_COPY_H_
