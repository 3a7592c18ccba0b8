#include "absl/strings/str_cat.h"
#include "cli/commands.h"
#include "cli/json_output.h"
#include "cli/output.h"
#include "replayer/run/devices.h"

namespace omprr::cli {

int Devices(const DevicesArguments& arguments) {
  DeviceList devices(InstalledPlugins(arguments.simulate));
  if (arguments.json) {
    PrintDevicesJson(devices);
    return kExitSuccess;
  }
  Table table({"device", "architecture", "description"});
  for (const std::string_view backend : kBackends) {
    const auto& found = devices.Of(backend);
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
  return kExitSuccess;
}

}  // namespace omprr::cli
