#ifndef OMPRR_FORMATS_RECORDINGS_LLVM_RECORDING_H_
#define OMPRR_FORMATS_RECORDINGS_LLVM_RECORDING_H_

#include "formats/recordings/recording.h"

namespace omprr {

// What libomptarget writes under LIBOMPTARGET_RECORD=1, in either layout: a
// .json file, and others beside it with the same stem.
RecordingReader ReadLlvmRecording;

}  // namespace omprr

#endif  // OMPRR_FORMATS_RECORDINGS_LLVM_RECORDING_H_
