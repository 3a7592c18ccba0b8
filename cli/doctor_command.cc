#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/file.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "replayer/run/devices.h"
#include "replayer/tools/doctor.h"
#include "runtime/backends.h"

namespace omprr::cli {

int Doctor(const DoctorArguments& arguments) {
  const absl::StatusOr<UserCompiler> compiler =
      UserCompiler::Find(arguments.compiler);
  if (!compiler.ok())
    return Fail(compiler.status(), absl::IsNotFound(compiler.status())
                                       ? kExitUnverified
                                       : kExitBadInput);
  PrintLine(absl::StrCat("compiler: ", compiler->is_flang ? "Flang " : "Clang ",
                         compiler->version, ", as ",
                         absl::StrJoin(compiler->command, " ")));
  const ToolchainFolders folders = ToolchainFolders::Find(*compiler);
  const std::string omprr =
      absl::StrCat(Dirname(LibraryDirectory()), "/bin/omprr");

  DeviceList list(InstalledPlugins(arguments.simulate));
  int tried = 0;
  int ready = 0;
  for (const BackendTraits& backend : kBackendTable) {
    // Flang builds nothing for the CPU device.
    if (backend.is_replay_only || (backend.is_cpu && compiler->is_flang))
      continue;
    const absl::StatusOr<std::vector<pb::Device>>& devices =
        list.Of(backend.name);
    if (!devices.ok()) {
      PrintLine(absl::StrCat(backend.name,
                             ": not tried: ", devices.status().message()));
      continue;
    }
    for (const pb::Device& device : *devices) {
      const absl::Status status = TryDevice(device, *compiler, folders, omprr);
      ++tried;
      ready += status.ok();
      PrintLine(absl::StrCat(
          DeviceLabel(device), ": ",
          status.ok() ? "builds, records and replays" : status.message()));
      if (status.ok()) continue;
      for (const std::string& remedy : Remedies(device, folders))
        PrintLine("  to mend: " + remedy);
    }
  }
  PrintLine(absl::StrCat("ready: ", ready, " of ", tried));
  return tried > 0 && ready == tried ? kExitSuccess : kExitUnverified;
}

}  // namespace omprr::cli
