// The omprr command.

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <new>
#include <string>
#include <variant>

#include "base/progress.h"
#include "cli/command_line.h"
#include "cli/commands.h"
#include "formats/storage/record_file.h"

namespace omprr::cli {
namespace {

struct Dispatcher {
  int operator()(const Answered& a) const { return a.exit_status; }
  int operator()(const RecordArguments& a) const { return Record(a); }
  int operator()(const ListArguments& a) const { return List(a); }
  int operator()(const ReplayArguments& a) const { return Replay(a); }
  int operator()(const ExplainArguments& a) const { return Explain(a); }
  int operator()(const CompareArguments& a) const { return Compare(a); }
  int operator()(const DumpArguments& a) const { return Dump(a); }
  int operator()(const ExtractArguments& a) const { return Extract(a); }
  int operator()(const TuneArguments& a) const { return Tune(a); }
  int operator()(const CheckArguments& a) const { return Check(a.capture); }
  int operator()(const ImportArguments& a) const { return Import(a); }
  int operator()(const DevicesArguments& a) const { return Devices(a); }
  int operator()(const FlagsArguments& a) const { return Flags(a); }
  int operator()(const DoctorArguments& a) const { return Doctor(a); }
};

int Run(int count, char** words) {
  // Past the limit on a file's size, a failed write lets us clean up, and the
  // signal would not.
  const auto inherited = std::signal(SIGXFSZ, SIG_IGN);
  const Request request =
      ParseCommandLine(count, words,
                       std::string("omprr ") + kVersion + " (capture format " +
                           std::to_string(kFormatVersion) + ")");
  // A recorded program must not inherit that choice.
  if (std::holds_alternative<RecordArguments>(request))
    std::signal(SIGXFSZ, inherited);
  return std::visit(Dispatcher(), request);
}

}  // namespace
}  // namespace omprr::cli

int main(int argc, char** argv) {
  omprr::Progress::Enable();
  std::set_new_handler([] {
    std::fputs(
        "omprr: out of memory; raise `ulimit -v`, or choose fewer launches\n",
        stderr);
    _exit(omprr::kExitBadInput);
  });
  const int status = omprr::cli::Run(argc, argv);
  // A report that was cut short must not pass for a whole one.
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    std::perror("omprr: cannot write the output");
    return omprr::kExitBadInput;
  }
  return status;
}
