#ifndef OMPRR_REPLAYER_REPORT_DEVICE_TABLE_H_
#define OMPRR_REPLAYER_REPORT_DEVICE_TABLE_H_

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "formats/capture/capture.pb.h"
#include "replayer/report/printer.h"

namespace omprr {

struct BackendDevices {
  std::string_view backend;
  // Or why the backend is unavailable.
  absl::StatusOr<std::vector<pb::Device>> devices;
};

void PrintDeviceTable(const Printer& out,
                      const std::vector<BackendDevices>& backends);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_REPORT_DEVICE_TABLE_H_
