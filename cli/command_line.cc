#include "cli/command_line.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <optional>
#include <set>

namespace omprr::cli {
namespace {

constexpr char kExitStatuses[] =
    R"(Exit status:
  0  every selected launch is identical, or as the policy allows
  1  a launch is different or nondeterministic
  2  bad usage, or a file that is unreadable or damaged
  3  a launch failed or is incomplete, there is no device, or nothing to verify)";

constexpr char kDeviceHelp[] =
    "Devices to use, such as host, cuda:0 or '*:gpu'";
constexpr char kCompilerHelp[] = "Your Clang or Flang ($CC, clang-19 or clang)";
constexpr char kSanitizeHelp[] =
    "Look for races, uninitialised reads, bad accesses and wrong map clauses";
constexpr char kSarifHelp[] = "Write the findings as SARIF, for a pull request";
constexpr char kPolicyHelp[] = "Types, tolerances and expected differences";
constexpr char kKernelHelp[] =
    "Only kernels whose name matches, as for grep -E";

// An empty value is nearly always an unset shell variable. Taking it as "no
// option" would replay the recorded code in place of --image's, and pass.
std::string NotEmpty(const std::string& value) {
  return value.empty() ? "the value is empty" : "";
}

std::string WholeNumber(const std::string& value) {
  const bool is_decimal =
      !value.empty() && value.size() < 19 &&
      value.find_first_not_of("0123456789") == std::string::npos &&
      (value[0] != '0' || value.size() == 1);
  return is_decimal ? ""
                    : "'" + value + "' is not a whole number, such as 0 or 12";
}

std::string PositiveNumber(const std::string& value) {
  return std::strtod(value.c_str(), nullptr) > 0
             ? ""
             : "'" + value + "' is not a positive number";
}

std::string NotTooManyRuns(const std::string& value) {
  return std::strtod(value.c_str(), nullptr) <= 1e6
             ? ""
             : "'" + value + "' is more than 1000000";
}

class CommandLine {
 public:
  explicit CommandLine(const std::string& version) {
    app_.footer(std::string("Example:\n"
                            "  omprr record -o run.omprr -- ./app\n"
                            "  omprr replay run.omprr\n\n") +
                kExitStatuses);
    app_.set_version_flag("--version", version);
    app_.require_subcommand(0, 1);
    AddRecord();
    AddList();
    AddReplay();
    AddExplain();
    AddCompare();
    AddDump();
    AddExtract();
    AddTune();
    AddCheck();
    AddImport();
    AddDevices();
    AddFlags();
    AddDoctor();
  }

  const CLI::App& app() const { return app_; }

  Request Parse(int count, char** words) {
    // The program's own arguments must not be parsed at all.
    if (count > 1 && std::string(words[1]) == "record") {
      char** dashes = std::find(words, words + count, std::string("--"));
      if (dashes != words + count)
        record_.command.assign(dashes + 1, words + count);
      count = dashes - words;
    }
    try {
      app_.parse(count, words);
    } catch (const CLI::Success& request) {
      return Answered{app_.exit(request)};
    } catch (const CLI::ParseError& error) {
      const auto commands = app_.get_subcommands();
      std::fprintf(
          stderr, "omprr: %s\nSee `omprr %s--help`.\n", error.what(),
          commands.empty() ? "" : (commands[0]->get_name() + " ").c_str());
      return Answered{kExitBadInput};
    }
    if (request_.has_value()) return *request_;
    std::fputs(app_.help().c_str(), stderr);
    return Answered{kExitBadInput};
  }

 private:
  CLI::App& AddCommand(const char* name, const char* summary,
                       const std::string& footer, const auto& arguments) {
    return *app_.add_subcommand(name, summary)
                ->footer(footer)
                ->callback([this, &arguments] { request_ = arguments; });
  }

  template <typename Value>
  static CLI::Option* AddValue(CLI::App& command, const char* names,
                               Value& value, const char* type,
                               const char* help) {
    return command.add_option(names, value, help)
        ->type_name(type)
        ->allow_extra_args(false)
        ->check(NotEmpty);
  }

  static void AddCapture(CLI::App& command, std::string& path) {
    AddValue(command, "CAPTURE", path, "", "A capture, or a replay's result")
        ->required();
  }

  static void AddJson(CLI::App& command, bool& json) {
    command.add_flag("--json", json, "Print one JSON object");
  }

  static void AddSimulate(CLI::App& command, bool& simulate) {
    command.add_flag("--simulate", simulate,
                     "Use the simulated GPU drivers, not real GPUs");
  }

  static CLI::Option* AddCount(CLI::App& command, const char* name, auto& count,
                               const char* help) {
    return AddValue(command, name, count, "N", help)
        ->check(WholeNumber)
        ->check(PositiveNumber);
  }

  static void AddLaunch(CLI::App& command, uint64_t& launch) {
    AddValue(command, "--launch", launch, "N",
             "The launch's index in `omprr list`, from 0")
        ->check(WholeNumber)
        ->required();
  }

  static void AddSelection(CLI::App& command, std::vector<uint64_t>& launches,
                           std::string& kernel) {
    AddValue(command, "--launch", launches, "N",
             "Only this launch of the history, from 0. May be repeated")
        ->check(WholeNumber);
    AddValue(command, "--kernel", kernel, "REGEX", kKernelHelp);
  }

  static void AddSessionOptions(CLI::App& command, SessionArguments& session) {
    AddValue(command, "--device", session.device, "SEL", kDeviceHelp);
    AddSimulate(command, session.simulate);
    CLI::Option* image = AddValue(command, "--image", session.image, "FILE",
                                  "Take the kernels from this program, image "
                                  "or container, built with -g");
    AddValue(command, "--opt-level", session.opt_level, "N",
             "Compile bitcode or PTX at this level, from 0 to 3")
        ->check(CLI::IsMember({"0", "1", "2", "3"}).description(""));
    AddValue(command, "--map-kernel", session.kernel_map, "OLD=NEW",
             "Say which kernel of --image replaces a recorded one")
        ->needs(image);
    AddValue(
        command, "--poison", session.poison, "NAME",
        "Scramble this output first, so that the kernel must write all of it");
    AddValue(
        command, "--timeout", session.timeout, "SECONDS",
        "Give up on a kernel after this long (60 + 100 x its recorded time)")
        ->check(PositiveNumber);
    AddValue(command, "--policy", session.policy, "FILE", kPolicyHelp);
  }

  void AddRecord() {
    CLI::App& command = AddCommand(
        "record", "Run a program, given after --, and record its kernels",
        "It exits with the program's own status.\n\n"
        "Example:\n"
        "  omprr record -o run.omprr --kernel stencil --launches 1,100 -- "
        "./app 64",
        record_);
    AddValue(
        command, "-o,--output", record_.output, "CAPTURE",
        "Where to write (capture.omprr). %p is the process id, %r the rank");
    AddValue(command, "--device", record_.device, "SEL", kDeviceHelp);
    AddSimulate(command, record_.simulate);
    AddValue(command, "--kernel", record_.kernel, "REGEX", kKernelHelp);
    AddValue(
        command, "--launches", record_.launches, "SPEC",
        "Which launches of each kernel to capture: all, none, 1-3,100 (1-3)");
    AddValue(command, "--ranks", record_.ranks, "SPEC",
             "Which MPI ranks record: all, 0, 0-3,8 (all)");
    command.add_flag(
        "--all-memory", record_.all_memory,
        "Capture every allocation, not only what the kernel can reach");
    AddValue(command, "--host-memory", record_.host_memory, "WHEN",
             "Capture the host objects that a kernel can reach: auto, always, "
             "never (auto)");
    command.add_flag(
        "--sanitize", record_.sanitize,
        "Keep what `replay --sanitize` needs to check the map clauses");
    command.add_flag("--progress", record_.progress,
                     "Say every five seconds how far the recording has come");
    command.add_flag("--hashes", record_.hashes,
                     "Keep only a hash of each variable, for every launch; see "
                     "compare --runs");
    command.prefix_command()->parse_complete_callback([this, &command] {
      const std::vector<std::string> rest = command.remaining();
      if (!rest.empty() &&
          (rest[0].starts_with('-') || !record_.command.empty())) {
        throw CLI::ExtrasError({rest[0]});
      }
      if (!rest.empty()) record_.command = rest;
      if (record_.command.empty()) throw CLI::RequiredError("-- PROGRAM");
    });
  }

  void AddList() {
    CLI::App& command = AddCommand(
        "list", "Show the history of launches, with totals for each kernel",
        "Example:\n  omprr list run.omprr", list_);
    AddCapture(command, list_.capture);
    AddValue(command, "--launch", list_.launches, "N",
             "Only this launch, with its variables. May be repeated")
        ->check(WholeNumber);
    AddJson(command, list_.json);
  }

  void AddReplay() {
    CLI::App& command = AddCommand(
        "replay", "Run captured launches again, and verify every output bit",
        std::string(
            "Replay runs the code in the capture: trust it as you would a "
            "program.\n\n"
            "Example:\n"
            "  omprr replay run.omprr --image ./app-rebuilt\n"
            "  gdb --args omprr replay run.omprr --launch 3 --in-process\n\n") +
            kExitStatuses,
        replay_);
    AddCapture(command, replay_.capture);
    AddSelection(command, replay_.launches, replay_.kernel);
    AddSessionOptions(command, replay_.session);
    AddCount(command, "--num-teams", replay_.teams, "Launch this many teams");
    AddCount(command, "--num-threads", replay_.threads,
             "Allow each team this many threads");
    AddCount(command, "--repetitions", replay_.repetitions,
             "Run each launch this often, restoring its inputs each time");
    AddCount(command, "--jobs", replay_.jobs,
             "Replay this many launches at once (what the processors and "
             "memory allow)");
    command.add_flag("--relocate", replay_.relocate,
                     "Move every allocation away from its recorded address");
    command
        .add_flag("--in-process", replay_.in_process,
                  "Run one launch without forking, for a debugger or profiler")
        ->excludes("--timeout");
    command.add_flag("--sanitize", replay_.sanitize, kSanitizeHelp)
        ->excludes("--in-process");
    AddValue(command, "--sarif", replay_.sarif, "FILE", kSarifHelp)
        ->needs("--sanitize");
    AddValue(command, "-o,--output", replay_.output, "RESULT",
             "Write the replay's own outputs, as a capture");
    AddValue(command, "--shard", replay_.shard, "I/N",
             "Only every Nth launch, from the Ith. compare joins the results");
    AddJson(command, replay_.json);
  }

  void AddExplain() {
    CLI::App& command = AddCommand(
        "explain",
        "Find the lines where launches differ, why, and whether it is only "
        "rounding",
        std::string(
            "Build the program with `omprr flags --explain`. Explain runs the "
            "code in the capture: trust it as you would a program.\n\n"
            "Example:\n"
            "  omprr explain run.omprr --device cuda --write-policy "
            "cuda.policy\n"
            "  omprr explain run.omprr --image ./app-rebuilt --html "
            "why.html\n\n") +
            kExitStatuses,
        explain_);
    AddCapture(command, explain_.capture);
    AddSelection(command, explain_.launches, explain_.kernel);
    AddSessionOptions(command, explain_.session);
    AddCount(command, "--repetitions", explain_.repetitions,
             "Run each launch this often, to see whether it varies (3)");
    command.add_flag("--sanitize", explain_.sanitize, kSanitizeHelp);
    AddValue(command, "--write-policy", explain_.written_policy, "FILE",
             "Write rules that allow what was shown to be rounding");
    AddValue(command, "--html", explain_.html, "FILE",
             "Write the source with its causes, as one HTML page");
    AddJson(command, explain_.json);
  }

  void AddCompare() {
    CLI::App& command = AddCommand(
        "compare",
        "Compare the outputs of several devices, without running any code",
        std::string(
            "Example:\n"
            "  omprr compare run.omprr cuda.omprr hsa.omprr --html "
            "report.html\n"
            "  omprr compare --runs cuda-hashes.omprr hsa-hashes.omprr\n\n") +
            kExitStatuses,
        compare_);
    command
        .add_option("CAPTURE_OR_RESULT", compare_.files,
                    "A capture, and results of replaying it")
        ->type_name("")
        ->required();
    CLI::Option* runs = command.add_flag(
        "--runs", compare_.runs,
        "Find where two runs or MPI jobs, recorded with --hashes, first part");
    AddValue(command, "--require", compare_.required, "BACKENDS",
             "Fail unless each of these ran, as in cuda,hsa");
    command.add_flag("--require-hardware", compare_.require_hardware,
                     "Fail if anything was simulated");
    AddValue(command, "--policy", compare_.policy, "FILE", kPolicyHelp);
    AddValue(command, "--sarif", compare_.sarif, "FILE", kSarifHelp)
        ->excludes(runs);
    AddJson(command, compare_.json);
    AddValue(command, "--junit", compare_.junit, "FILE",
             "Also write JUnit XML");
    AddValue(command, "--html", compare_.html, "FILE",
             "Also write a self-contained report");
  }

  void AddDump() {
    CLI::App& command = AddCommand(
        "dump", "Write a variable as a NumPy array, without running any code",
        "Example:\n  omprr dump run.omprr --launch 3 --var grid -o grid.npy",
        dump_);
    AddCapture(command, dump_.capture);
    AddLaunch(command, dump_.launch);
    AddValue(command, "--var", dump_.variable, "NAME",
             "A parameter, a global, or other captured memory")
        ->required();
    command.add_flag("--before", dump_.before,
                     "Its value before the kernel ran, not after");
    AddValue(command, "--policy", dump_.policy, "FILE",
             "Types for variables without debug information");
    AddValue(command, "-o,--output", dump_.output, "FILE.npy", "Where to write")
        ->required();
  }

  void AddExtract() {
    CLI::App& command = AddCommand(
        "extract", "Write one launch as a capture of its own, to share",
        "It prints what code and memory the file holds.\n\n"
        "Example:\n  omprr extract run.omprr --launch 3 -o bug.omprr",
        extract_);
    AddCapture(command, extract_.capture);
    AddLaunch(command, extract_.launch);
    AddValue(command, "-o,--output", extract_.output, "CAPTURE",
             "Where to write")
        ->required();
  }

  void AddTune() {
    CLI::App& command = AddCommand(
        "tune", "Find the fastest teams and threads that keep a launch right",
        std::string(
            "A LIST is such as 1-4,64,recorded. The default suits the device.\n"
            "In the exit status, each configuration counts as a launch.\n\n"
            "Example:\n"
            "  omprr tune run.omprr --launch 3 --num-threads 32,64,128\n\n") +
            kExitStatuses,
        tune_);
    AddCapture(command, tune_.capture);
    AddLaunch(command, tune_.launch);
    AddSessionOptions(command, tune_.session);
    AddValue(command, "--num-teams", tune_.teams, "LIST",
             "The values of num_teams to try");
    AddValue(command, "--num-threads", tune_.threads, "LIST",
             "The values of thread_limit to try");
    AddValue(command, "--warmup", tune_.warmup, "N",
             "Untimed runs of each configuration (2)")
        ->check(WholeNumber)
        ->check(NotTooManyRuns);
    AddCount(command, "--repetitions", tune_.repetitions,
             "Timed runs of each configuration (10)")
        ->check(NotTooManyRuns);
    AddJson(command, tune_.json);
    command.add_flag("--csv", tune_.csv, "Print the table as CSV")
        ->excludes("--json");
  }

  void AddCheck() {
    CLI::App& command = AddCommand(
        "check", "Check every byte of a capture, without running its code",
        "Example:\n  omprr check run.omprr", check_);
    AddCapture(command, check_.capture);
  }

  void AddImport() {
    CLI::App& command = AddCommand(
        "import", "Make a capture from a recording by LLVM's own recorder",
        "Example:\n  omprr import KERNEL.json --program ./app -o run.omprr",
        import_);
    AddValue(command, "RECORDING", import_.recording, "",
             "Its .json file, with the other files beside it")
        ->required();
    AddValue(command, "-o,--output", import_.output, "CAPTURE",
             "Where to write")
        ->required();
    AddValue(command, "--program", import_.program, "FILE",
             "What was recorded, for its other images and parameter names");
    AddValue(command, "--arguments", import_.arguments, "LIST",
             "Those that LLVM 19 to 22 fail to record, as in arena+64,0x2a,7");
  }

  void AddDevices() {
    CLI::App& command = AddCommand(
        "devices", "List the devices that can replay, and why others cannot",
        "Example:\n  omprr devices --json", devices_);
    AddSimulate(command, devices_.simulate);
    AddJson(command, devices_.json);
  }

  void AddFlags() {
    CLI::App& command = AddCommand(
        "flags", "Print the Clang flags that build a program for recording",
        "Example:\n"
        "  clang-19 -O2 $(omprr flags --targets host,sm_90,gfx90a) app.c -lm",
        flags_);
    AddValue(command, "--compiler", flags_.compiler, "COMMAND", kCompilerHelp);
    AddValue(command, "--targets", flags_.targets, "LIST",
             "host and GPU architectures, as in host,sm_90,gfx90a (host)");
    command.add_flag(
        "--reproducible", flags_.reproducible,
        "Add those under which IEEE arithmetic agrees on all targets");
    command.add_flag("--bitwise", flags_.bitwise,
                     "Add --reproducible, one maths library for all targets, "
                     "and omprr_sum.h");
    command.add_flag(
        "--explain", flags_.explain,
        "Add what `omprr explain` needs to name lines. No result changes");
  }

  void AddDoctor() {
    CLI::App& command =
        AddCommand("doctor",
                   "Build, record and replay a small kernel on each device, "
                   "and say what to mend",
                   "Example:\n  omprr doctor --compiler clang-22", doctor_);
    AddValue(command, "--compiler", doctor_.compiler, "COMMAND", kCompilerHelp);
    AddSimulate(command, doctor_.simulate);
  }

  CLI::App app_{
      "Records OpenMP target kernels, replays them without their program, and "
      "compares the outputs bit for bit.",
      "omprr"};
  std::optional<Request> request_;
  RecordArguments record_;
  ListArguments list_;
  ReplayArguments replay_;
  ExplainArguments explain_;
  CompareArguments compare_;
  DumpArguments dump_;
  ExtractArguments extract_;
  TuneArguments tune_;
  CheckArguments check_;
  ImportArguments import_;
  DevicesArguments devices_;
  FlagsArguments flags_;
  DoctorArguments doctor_;
};

// Sorted, since CLI11 orders them by address.
std::vector<std::string> NamesOf(const std::set<CLI::Option*>& options) {
  std::set<std::string> names;
  for (const CLI::Option* option : options) names.insert(option->get_name());
  return {names.begin(), names.end()};
}

OptionDescription Describe(const CLI::Option& option) {
  OptionDescription description = {.help = option.get_description(),
                                   .is_required = option.get_required(),
                                   .needs = NamesOf(option.get_needs()),
                                   .excludes = NamesOf(option.get_excludes())};
  if (option.get_positional()) description.names.push_back(option.get_name());
  for (const std::string& name : option.get_snames())
    description.names.push_back("-" + name);
  for (const std::string& name : option.get_lnames())
    description.names.push_back("--" + name);
  if (option.get_items_expected_max() > 0)
    description.value = option.get_type_name();
  return description;
}

// `path` is what a user types to reach the command.
CommandDescription Describe(const CLI::App& command, const std::string& path) {
  CLI::Formatter formatter;
  std::string usage = formatter.make_usage(&command, path);
  usage.erase(0, usage.find(path));
  CommandDescription description = {.name = command.get_name(),
                                    .summary = command.get_description(),
                                    .usage = usage.substr(0, usage.find('\n')),
                                    .footer = command.get_footer()};
  for (const CLI::Option* option : command.get_options()) {
    (option->get_positional() ? description.operands : description.options)
        .push_back(Describe(*option));
  }
  for (const CLI::App* subcommand : command.get_subcommands({})) {
    description.commands.push_back(
        Describe(*subcommand, path + " " + subcommand->get_name()));
  }
  return description;
}

}  // namespace

Request ParseCommandLine(int count, char** words, const std::string& version) {
  return CommandLine(version).Parse(count, words);
}

CommandDescription DescribeCommandLine() {
  const CommandLine line(kVersion);
  return Describe(line.app(), line.app().get_name());
}

}  // namespace omprr::cli
