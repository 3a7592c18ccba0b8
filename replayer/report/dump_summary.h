#ifndef OMPRR_REPLAYER_REPORT_DUMP_SUMMARY_H_
#define OMPRR_REPLAYER_REPORT_DUMP_SUMMARY_H_

#include <cstdint>
#include <string>

#include "formats/capture/capture.pb.h"
#include "replayer/report/printer.h"
#include "replayer/tools/npy.h"

namespace omprr {

// Where a dumped array came from, and where it went.
struct DumpOrigin {
  std::string path;
  std::string variable;
  uint64_t launch = 0;
  bool before = false;
  pb::Device device;
};

void PrintDumped(const Printer& out, const DumpOrigin& origin,
                 const NpyArray& array);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_REPORT_DUMP_SUMMARY_H_
