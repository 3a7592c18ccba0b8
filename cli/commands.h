#ifndef OMPRR_CLI_COMMANDS_H_
#define OMPRR_CLI_COMMANDS_H_

// Each command takes its arguments as they were typed, and returns the exit
// status.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "recorder/launcher/record_arguments.h"
#include "replayer/verdict/exit_status.h"

namespace omprr::cli {

inline constexpr char kVersion[] = "0.1.0";

int Record(const RecordArguments& arguments);

struct ListArguments {
  std::string capture;
  std::vector<uint64_t> launches;
  bool json = false;
};
int List(const ListArguments& arguments);

// Which code runs where, and how it is judged.
struct SessionArguments {
  std::optional<std::string> device;
  bool simulate = false;
  std::string image;
  std::optional<int> opt_level;
  std::vector<std::string> kernel_map;
  std::vector<std::string> poison;
  std::optional<double> timeout;
  std::string policy;
};

struct ReplayArguments {
  std::string capture;
  SessionArguments session;
  std::vector<uint64_t> launches;
  std::string kernel;
  std::optional<int> teams;
  std::optional<int> threads;
  int repetitions = 1;
  std::optional<int> jobs;
  bool relocate = false;
  bool in_process = false;
  bool sanitize = false;
  std::string sarif;
  std::string shard = "0/1";
  std::string output;
  bool json = false;
};
int Replay(const ReplayArguments& arguments);

struct ExplainArguments {
  std::string capture;
  SessionArguments session;
  std::vector<uint64_t> launches;
  std::string kernel;
  // An order that varies needs several runs to show.
  int repetitions = 3;
  bool sanitize = false;
  std::string written_policy;
  std::string html;
  bool json = false;
};
int Explain(const ExplainArguments& arguments);

struct TuneArguments {
  std::string capture;
  SessionArguments session;
  uint64_t launch = 0;
  std::string teams;
  std::string threads;
  int warmup = 2;
  std::optional<int> repetitions;
  bool json = false;
  bool csv = false;
};
int Tune(const TuneArguments& arguments);

struct DumpArguments {
  std::string capture;
  uint64_t launch = 0;
  std::string variable;
  bool before = false;
  std::string policy;
  std::string output;
};
int Dump(const DumpArguments& arguments);

struct ExtractArguments {
  std::string capture;
  uint64_t launch = 0;
  std::string output;
};
int Extract(const ExtractArguments& arguments);

struct CompareArguments {
  std::vector<std::string> files;
  bool runs = false;
  std::string required;
  bool require_hardware = false;
  std::string policy;
  bool json = false;
  std::string junit;
  std::string sarif;
  std::string html;
};
int Compare(const CompareArguments& arguments);

struct CheckArguments {
  std::string capture;
};
int Check(const std::string& path);

struct ImportArguments {
  std::string recording;
  std::string output;
  std::string program;
  std::string arguments;
};
int Import(const ImportArguments& arguments);

struct DevicesArguments {
  bool simulate = false;
  bool json = false;
};
int Devices(const DevicesArguments& arguments);

struct FlagsArguments {
  std::string compiler;
  std::string targets = "host";
  bool reproducible = false;
  bool explain = false;
  bool bitwise = false;
};
int Flags(const FlagsArguments& arguments);

struct DoctorArguments {
  std::string compiler;
  bool simulate = false;
};
int Doctor(const DoctorArguments& arguments);

}  // namespace omprr::cli

#endif  // OMPRR_CLI_COMMANDS_H_
