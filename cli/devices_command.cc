#include "cli/commands.h"
#include "cli/output.h"
#include "replayer/report/device_table.h"
#include "replayer/report/json.h"
#include "replayer/run/devices.h"

namespace omprr::cli {

int Devices(const DevicesArguments& arguments) {
  DeviceList devices(InstalledPlugins(arguments.simulate));
  std::vector<BackendDevices> backends;
  backends.reserve(std::size(kBackends));
  for (const std::string_view backend : kBackends) {
    backends.push_back({backend, devices.Of(backend)});
  }
  if (arguments.json) {
    PrintDevicesJson(Printer::Standard(), backends);
  } else {
    PrintDeviceTable(Printer::Standard(), backends);
  }
  return kExitSuccess;
}

}  // namespace omprr::cli
