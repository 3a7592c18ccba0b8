#include "replayer/report/device_table.h"

#include "absl/strings/str_cat.h"
#include "replayer/report/text_table.h"
#include "runtime/plugin_loader.h"

namespace omprr {

void PrintDeviceTable(const Printer& out,
                      const std::vector<BackendDevices>& backends) {
  TextTable table(out, {"device", "architecture", "description"});
  for (const auto& [backend, found] : backends) {
    if (!found.ok()) {
      table.AddRow({std::string(backend), "-",
                    absl::StrCat("unavailable: ", found.status().message())});
      continue;
    }
    for (const pb::Device& device : *found) {
      std::string description = device.name();
      for (const pb::Device::Fact& fact : device.facts()) {
        absl::StrAppend(&description, "; ", fact.name(), ": ", fact.value());
      }
      table.AddRow({DeviceLabel(device), device.architecture(), description});
    }
  }
  table.Print();
}

}  // namespace omprr
