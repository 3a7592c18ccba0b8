// Measures what recording and replaying cost, each against a baseline from the
// same run. docs/reference/performance.md has the method.
// Usage: bench [--small] [--baseline=OMPRR] [NAME...], from the folder that
// holds its data.

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "base/file.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "bench/measure.h"

namespace omprr {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr uint64_t kMiB = 1 << 20;
constexpr char kCapture[] = "run.omprr";

std::string Time(double seconds) {
  return Elapsed(std::max(seconds, 0.0) * 1e9);
}
std::string Size(double bytes) { return ByteSize(std::max(bytes, 0.0)); }

double SizeOf(const fs::path& path) {
  std::error_code ignored;
  return fs::file_size(path, ignored);
}

class Bench {
 public:
  Bench(const fs::path& data, bool is_small, std::string baseline)
      : programs_(data / "bench"),
        prefix_(fs::canonical(data / "prefix/bin/omprr")
                    .parent_path()
                    .parent_path()),
        baseline_(std::move(baseline)),
        is_small_(is_small) {}

  absl::Status Solvers() {
    const double hashing_rate = MeasureHashingRate();
    for (const auto& [name, size, launches] :
         {std::tuple("stream", 32 * kMiB, 30), {"stencil", 8 * kMiB, 80}}) {
      const Command plain = Solver(name, Scaled(size), launches);
      const Command all = Recorded(plain, "all");
      const Command hashes = Recorded(plain, "all", "--hashes");
      RETURN_IF_ERROR(Run({all}, 1).status());
      const auto stored = static_cast<uint64_t>(SizeOf(kCapture));
      Command write = Workload("write", stored, 0);
      write.output = "plain.bin";
      ASSIGN_OR_RETURN(
          const auto costs,
          Run(WithBaselines({plain, write, all, hashes}, 2), 5, 3 * stored));
      const double reached =
          std::atof(&costs[0].printed[costs[0].printed.find(' ')]);
      Show(absl::StrCat(name, ", every launch"),
           costs[2].seconds / costs[0].seconds, "%.2fx",
           absl::StrCat(Time(costs[2].seconds), ", plain ",
                        Time(costs[0].seconds), ", a write of its ",
                        Size(stored), " ", Time(costs[1].own_seconds)));
      ReportBaseline(costs, 2, 4, 0.6);
      Show(absl::StrCat(name, ", --hashes"),
           costs[3].seconds / costs[0].seconds, "%.2fx",
           absl::StrCat(Time(costs[3].seconds), ", one pass over its ",
                        Size(reached), " ", Time(reached / hashing_rate)));
      ReportBaseline(costs, 3, 5, 0.7);
    }
    return absl::OkStatus();
  }

  absl::Status Jobs() {
    const Command plain = Solver("stencil", Scaled(480 * 480 * sizeof(double)),
                                 is_small_ ? 3 : 300);
    // An older omprr must be able to read it.
    RETURN_IF_ERROR(
        Run({WithBaselines({Recorded(plain, "all")}, 1).back()}, 1).status());
    ASSIGN_OR_RETURN(
        const auto costs,
        Run(WithBaselines({plain, Omprr({"replay", kCapture, "--jobs", "1"}),
                           Omprr({"replay", kCapture})},
                          1),
            3));
    Show("replay of 300 launches", costs[2].seconds, "%.2f s",
         absl::StrCat("one job ", Time(costs[1].seconds), ", the kernels ",
                      Time(costs[0].own_seconds)));
    ReportBaseline(costs, 2, 3, 0.4);
    return absl::OkStatus();
  }

  absl::Status Unified() {
    const Command mapped = Solver("stencil", Scaled(8 * kMiB), 80);
    Command unified = mapped;
    unified.words[0] += "_unified";
    Command recorded = Recorded(unified, "all");
    recorded.output = "unified.omprr";
    std::ranges::replace(recorded.words, std::string(kCapture),
                         recorded.output);
    ASSIGN_OR_RETURN(const auto costs, Run({Recorded(mapped, "all"), recorded},
                                           5, Scaled(2048 * kMiB)));
    Report("unified memory, recording", costs[1].seconds / costs[0].seconds,
           "%.2fx", 1.5,
           absl::StrCat(Time(costs[1].seconds), ", mapped ",
                        Time(costs[0].seconds)));
    Report("  its capture", SizeOf(recorded.output) / SizeOf(kCapture), "%.3fx",
           1.2, Size(SizeOf(recorded.output)));
    return absl::OkStatus();
  }

  absl::Status Idle() {
    const uint64_t launches = Scaled(1'000'000);
    const Command plain = Workload("empty", 0, launches);
    Command linked = plain;
    linked.words[0] += "_linked";
    ASSIGN_OR_RETURN(
        const auto costs,
        Run(WithBaselines({plain, linked, Recorded(plain, "none")}, 1), 7));
    const auto each = [&](int i) { return costs[i].own_seconds / launches; };
    Report("linked, not recording", each(1) / each(0), "%.3fx", 1.02,
           absl::StrCat(Time(each(1)), " a launch, plain ", Time(each(0))));
    Report("recording, launch not captured", (each(2) - each(0)) * 1e6,
           "+%.2f us", 0.3, absl::StrFormat("%.1fx plain", each(2) / each(0)));
    if (!baseline_.empty())
      Show("  the baseline's", (each(3) - each(0)) * 1e6, "+%.2f us", "");
    return absl::OkStatus();
  }

  absl::Status Sweeps() {
    ASSIGN_OR_RETURN(const double size,
                     Slowdown("sweeps", Scaled(96 * kMiB), 8, 4));
    Report("  its capture", size / 1e6, "%.2f MB", 10, "");
    return absl::OkStatus();
  }

  absl::Status Lookups() {
    const uint64_t table = Scaled(240 * kMiB);
    const uint64_t count = Scaled(1'000'000);
    for (const char* name : {"lookups", "chases"}) {
      ASSIGN_OR_RETURN(const double size, Slowdown(name, table, count, 1.2));
      ReportSize(size, table + 8 * count);
    }
    return absl::OkStatus();
  }

  absl::Status State() {
    const uint64_t bytes = Scaled(512 * kMiB);
    ASSIGN_OR_RETURN(const double size, Slowdown("state", bytes, 128, 3));
    ReportSize(size, bytes);
    return absl::OkStatus();
  }

  absl::Status Fresh() {
    const uint64_t bytes = Scaled(512 * kMiB);
    Command write = Workload("write", bytes, 0);
    write.output = "plain.bin";
    ASSIGN_OR_RETURN(
        const auto costs,
        Run({write, Recorded(Workload("fresh", bytes, bytes), "all")}, 9,
            3 * bytes));
    const auto rate = [&](int i) { return bytes / costs[i].own_seconds; };
    Report(
        "new random data, rate", 100 * rate(1) / rate(0), "%.0f%%", -80,
        absl::StrCat(Size(rate(1)), "/s, plain write ", Size(rate(0)), "/s"));
    return absl::OkStatus();
  }

  absl::Status Llvm() {
    const Command plain = {
        {programs_ / "stages", absl::StrCat(Scaled(128 * kMiB))},
        {absl::StrCat("LD_LIBRARY_PATH=", prefix_.string(), "/lib/omprr/sim")}};
    Command llvm = plain;
    llvm.environment.insert(
        llvm.environment.end(),
        {"LIBOMPTARGET_RECORD=1", "LIBOMPTARGET_RR_SAVE_OUTPUT=1",
         "OMPRR_SIM_EAGER_STREAMS=1"});
    ASSIGN_OR_RETURN(const auto costs, Run({llvm, Recorded(plain, "all")}, 3));
    double theirs = 0;
    for (const fs::path& file : fs::directory_iterator(".")) {
      if (file.filename().string().starts_with("__omp_offloading")) {
        theirs += SizeOf(file);
      }
    }
    Report("LLVM's recorder (simulated), bytes", theirs / SizeOf(kCapture),
           "%.1fx", -10,
           absl::StrCat(Size(theirs), ", omprr ", Size(SizeOf(kCapture))));
    Report("  its time", costs[0].seconds / costs[1].seconds, "%.1fx", -1,
           absl::StrCat(Time(costs[0].seconds), ", omprr ",
                        Time(costs[1].seconds)));
    return absl::OkStatus();
  }

  absl::Status Replay() {
    const uint64_t bytes = Scaled(512 * kMiB);
    for (const auto& [what, stride] :
         {std::pair("replay, kernel changes all", uint64_t{1}),
          std::pair("replay, kernel changes a word", bytes)}) {
      const Command plain = Workload("fresh", bytes, stride);
      RETURN_IF_ERROR(Run({Recorded(plain, "all")}, 1).status());
      ASSIGN_OR_RETURN(
          const auto costs,
          Run({plain,
               {{programs_ / "plain_read", kCapture, absl::StrCat(bytes)}},
               Omprr({"replay", kCapture})},
              5, 2 * bytes));
      Report(what, costs[2].seconds / (costs[0].own_seconds + costs[1].seconds),
             "%.2fx", 1.5,
             absl::StrCat(Time(costs[2].seconds), ", kernel ",
                          Time(costs[0].own_seconds), ", plain read ",
                          Time(costs[1].seconds)));
    }
    const Command tiny = Workload("steps", 64, 1);
    ASSIGN_OR_RETURN(
        const auto costs,
        Run({tiny, Recorded(tiny, "all"), Omprr({"replay", kCapture})}, 15));
    Report("replay of a tiny launch", costs[2].seconds * 1e3, "%.1f ms", 30,
           absl::StrFormat("%.2fx the plain program",
                           costs[2].seconds / costs[0].seconds));
    return absl::OkStatus();
  }

  absl::Status Memory() {
    const uint64_t bytes = Scaled(6144 * kMiB);
    // Every chunk changes, and differs in the result.
    const Command plain = Workload("fresh", bytes, 4096);
    Command replay =
        Omprr({"replay", kCapture, "--image", programs_ / "workloads_changed",
               "-o", "other.omprr"});
    Command compare = Omprr({"compare", kCapture, "other.omprr"});
    replay.exit_status = compare.exit_status = 1;
    ASSIGN_OR_RETURN(const auto costs,
                     Run({plain, Recorded(plain, "all"), replay,
                          Omprr({"check", kCapture}), compare},
                         1));
    const auto report = [&](const std::string& what, double extra) {
      Report(what, extra / kMiB, "%.0f MiB", 256,
             absl::StrFormat("%.2f%% of the %s buffer", 100 * extra / bytes,
                             Size(bytes)));
    };
    report("extra memory, recorder", costs[1].peak_bytes - costs[0].peak_bytes);
    report("memory, check", costs[3].peak_bytes);
    report("memory, compare", costs[4].peak_bytes);
    return absl::OkStatus();
  }

  absl::Status Million() {
    const uint64_t launches = Scaled(1'000'000);
    const std::string middle = absl::StrCat(launches / 2);
    ASSIGN_OR_RETURN(const auto costs,
                     Run({Recorded(Workload("steps", 1024, launches), "all"),
                          Omprr({"list", kCapture, "--launch", middle}),
                          Omprr({"replay", kCapture, "--launch", middle}),
                          Omprr({"check", kCapture})},
                         1));
    const double size = SizeOf(kCapture);
    for (const auto& [command, i] : {std::pair("list", 1), {"replay", 2}}) {
      Report(absl::StrCat(command, " one of ", Grouped(launches), ", reads"),
             100 * costs[i].bytes_read / size, "%.2f%%", 1,
             absl::StrCat(Size(costs[i].bytes_read), " of ", Size(size),
                          ", in ", Time(costs[i].seconds)));
    }
    Report("  check them all, memory", costs[3].peak_bytes / kMiB, "%.0f MiB",
           256, absl::StrCat("in ", Time(costs[3].seconds)));
    return absl::OkStatus();
  }

  absl::Status Growth() {
    RETURN_IF_ERROR(Tenfold("bytes", [&](uint64_t times) {
      return Workload("fresh", times * Scaled(100 * kMiB), 4096);
    }));
    RETURN_IF_ERROR(Tenfold("launches", [&](uint64_t times) {
      return Workload("steps", 1024, times * Scaled(20'000));
    }));
    RETURN_IF_ERROR(Tenfold(
        "kernels",
        [&](uint64_t times) {
          return Command{
              {programs_ /
               (times == 1 || is_small_ ? "few_kernels" : "many_kernels")}};
        },
        /*shard=*/"0/1"));
    return Tenfold("allocations", [&](uint64_t times) {
      return Workload("nodes", 64, times * Scaled(30'000));
    });
  }

  absl::Status Explain() {
    for (const char* workload : {"stencil", "spectrum", "forces"}) {
      // With no simulator to slow the replay too, the CPU is the hardest case.
      for (const auto& [device, size] :
           {std::pair("cuda", 1), {"hsa", 1}, {"host", 16}}) {
        ASSIGN_OR_RETURN(const auto costs,
                         Explained(workload, device, Scaled(size << 16), 1));
        const double compiling = SecondsCompiling(costs[1]);
        Report(absl::StrCat("explain ", workload, " on ", device),
               (costs[1].seconds - compiling) / costs[0].seconds, "%.1fx", 30,
               absl::StrCat(Time(costs[1].seconds - compiling), " and ",
                            Time(compiling), " compiling, replay ",
                            Time(costs[0].seconds)));
      }
    }
    ASSIGN_OR_RETURN(const auto few,
                     Explained("spectrum", "host", Scaled(1 << 20), 1));
    ASSIGN_OR_RETURN(const auto many,
                     Explained("spectrum", "host", Scaled(1 << 20), 10));
    Report("10x the operations, explain memory",
           many[1].peak_bytes / few[1].peak_bytes, "%.2fx", 1.1,
           absl::StrCat(Size(few[1].peak_bytes), " to ",
                        Size(many[1].peak_bytes)));
    return absl::OkStatus();
  }

  absl::Status Sanitize() {
    for (const char* workload : {"stencil", "forces", "histogram"}) {
      for (const char* device : {"cuda", "hsa"}) {
        const uint64_t size = Scaled(200'000);
        ASSIGN_OR_RETURN(const auto small, Sanitized(workload, device, size));
        ASSIGN_OR_RETURN(const auto large,
                         Sanitized(workload, device, 10 * size));
        const auto extra = [](const std::vector<Cost>& costs) {
          return costs[1].peak_bytes - costs[0].peak_bytes;
        };
        const double bytes = 10 * size * 2 * sizeof(double);
        Report(absl::StrCat("check ", workload, " on ", device),
               large[1].seconds / large[0].seconds, "%.1fx", 4,
               absl::StrCat(Time(large[1].seconds), ", replay ",
                            Time(large[0].seconds)));
        Report("  its extra memory", extra(large) / bytes, "%.1fx", 10,
               absl::StrCat(Size(extra(large)), ", launch ", Size(bytes)));
        Report(
            "  time at 10x the size", large[1].seconds / small[1].seconds,
            "%.1fx", 15,
            absl::StrFormat("extra memory %.1fx", extra(large) / extra(small)));
      }
    }
    return absl::OkStatus();
  }

  int misses() const { return misses_; }

 private:
  uint64_t Scaled(uint64_t amount) const {
    return is_small_ ? amount / 512 : amount;
  }

  absl::StatusOr<std::vector<Cost>> Run(const std::vector<Command>& commands,
                                        int runs, uint64_t memory = 0) const {
    return Measure(commands, is_small_ ? 1 : runs, memory);
  }

  Command Workload(const char* name, uint64_t size, uint64_t count) const {
    return {{programs_ / "workloads", name, absl::StrCat(size),
             absl::StrCat(count)}};
  }

  Command Solver(const char* name, uint64_t size, uint64_t launches) const {
    return {{programs_ / "solvers", name, absl::StrCat(size),
             absl::StrCat(launches)}};
  }

  // If there is a baseline, the last `count` commands follow again, run by
  // that.
  std::vector<Command> WithBaselines(std::vector<Command> commands,
                                     int count) const {
    for (int i = 0; i < count && !baseline_.empty(); ++i) {
      Command again = commands[commands.size() - count];
      again.words[0] = baseline_;
      commands.push_back(std::move(again));
    }
    return commands;
  }

  void ReportBaseline(const std::vector<Cost>& costs, int ours, int theirs,
                      double most) {
    if (baseline_.empty()) return;
    Report("  of the baseline's time",
           costs[ours].seconds / costs[theirs].seconds, "%.2fx", most,
           Time(costs[theirs].seconds));
  }

  Command Omprr(Words words) const {
    words.insert(words.begin(), prefix_ / "bin/omprr");
    return {words};
  }

  Command Recorded(const Command& plain, const char* launches,
                   const char* flag = nullptr) const {
    Command command = Omprr({"record", "-o", kCapture, "--launches", launches});
    if (flag != nullptr) command.words.emplace_back(flag);
    command.words.emplace_back("--");
    command.words.insert(command.words.end(), plain.words.begin(),
                         plain.words.end());
    command.environment = plain.environment;
    command.output = kCapture;
    return command;
  }

  // The costs of a replay and of an explanation. On the CPU, they are of a
  // build that contracts.
  absl::StatusOr<std::vector<Cost>> Explained(const char* workload,
                                              const std::string& device,
                                              uint64_t size, int rounds) const {
    const Command plain = {{programs_ / "numerics", workload,
                            absl::StrCat(size), absl::StrCat(rounds)}};
    RETURN_IF_ERROR(Run({Recorded(plain, "1")}, 1).status());
    std::vector<Command> commands;
    for (const char* name : {"replay", "explain"}) {
      Command& command = commands.emplace_back(
          Omprr({name, kCapture, "--json", "--simulate", "--device", device}));
      if (device == "host")
        command.words.insert(command.words.end(),
                             {"--image", programs_ / "numerics_fused"});
      command.exit_status = 1;
    }
    return Run(commands, 1);
  }

  // The costs of a plain replay and of a checked one.
  absl::StatusOr<std::vector<Cost>> Sanitized(const char* workload,
                                              const char* device,
                                              uint64_t size) const {
    const Command record =
        Omprr({"record", "-o", kCapture, "--sanitize", "--simulate", "--device",
               device, "--", programs_ / "numerics", workload,
               absl::StrCat(size), "1"});
    RETURN_IF_ERROR(Run({record}, 1).status());
    return Run({Omprr({"replay", kCapture, "--simulate"}),
                Omprr({"replay", kCapture, "--simulate", "--sanitize"})},
               2);
  }

  static double SecondsCompiling(const Cost& cost) {
    constexpr std::string_view kKey = "\"seconds_compiling\":";
    return std::atof(&cost.printed[cost.printed.rfind(kKey) + kKey.size()]);
  }

  // Returns the capture's size.
  absl::StatusOr<double> Slowdown(const char* name, uint64_t size,
                                  uint64_t count, double most) {
    const Command plain = Workload(name, size, count);
    ASSIGN_OR_RETURN(const auto costs,
                     Run({plain, Recorded(plain, "all")}, 7,
                         std::max(3 * size, Scaled(1536 * kMiB))));
    Report(absl::StrCat(name, ", every launch"),
           costs[1].seconds / costs[0].seconds, "%.2fx", most,
           absl::StrCat(Time(costs[1].seconds), ", plain ",
                        Time(costs[0].seconds)));
    return SizeOf(kCapture);
  }

  void ReportSize(double size, double unique) {
    Report("  its capture", size / unique, "%.3fx", 1.05,
           absl::StrCat(Size(size), ", unique ", Size(unique)));
  }

  template <typename Make>
  absl::Status Tenfold(const char* what, Make workload,
                       const char* shard = "0/500") {
    std::vector<Cost> costs[2];
    for (const int i : {0, 1}) {
      ASSIGN_OR_RETURN(costs[i],
                       Run({Recorded(workload(i == 0 ? 1 : 10), "all"),
                            Omprr({"check", kCapture}),
                            // Each launch that is replayed starts a process.
                            Omprr({"replay", kCapture, "--shard", shard})},
                           3));
    }
    int i = 0;
    for (const char* command : {"record", "check", "replay"}) {
      const Cost& small = costs[0][i];
      const Cost& large = costs[1][i++];
      Report(absl::StrCat("10x the ", what, ", ", command, " time"),
             large.seconds / small.seconds, "%.1fx", 11,
             absl::StrFormat("%s to %s; memory %.1fx", Time(small.seconds),
                             Time(large.seconds),
                             large.peak_bytes / small.peak_bytes));
    }
    return absl::OkStatus();
  }

  static std::string Formatted(const char* format, double number) {
    std::string text;
    std::ignore = absl::FormatUntyped(&text, absl::UntypedFormatSpec(format),
                                      {absl::FormatArg(number)});
    return text;
  }

  static void Show(const std::string& what, double figure, const char* format,
                   const std::string& detail,
                   const std::string& judgement = "") {
    absl::PrintF("%-36s %10s  %-20s %s\n", what, Formatted(format, figure),
                 judgement, detail);
    std::fflush(stdout);
  }

  // The figure should be at most `target`, or at least -target.
  void Report(const std::string& what, double figure, const char* format,
              double target, const std::string& detail) {
    const bool is_met = target > 0 ? figure <= target : figure >= -target;
    misses_ += !is_met;
    Show(what, figure, format, detail,
         absl::StrFormat("%s %-10s %s", target > 0 ? "<=" : ">=",
                         Formatted(format, std::abs(target)),
                         is_met ? "met" : "MISSED"));
  }

  const fs::path programs_;
  const fs::path prefix_;
  // Another omprr to compare with, or "".
  const std::string baseline_;
  const bool is_small_;
  int misses_ = 0;
};

constexpr std::pair<std::string_view, absl::Status (Bench::*)()> kParts[] = {
    {"solvers", &Bench::Solvers},  {"jobs", &Bench::Jobs},
    {"unified", &Bench::Unified},  {"idle", &Bench::Idle},
    {"sweeps", &Bench::Sweeps},    {"lookups", &Bench::Lookups},
    {"state", &Bench::State},      {"fresh", &Bench::Fresh},
    {"llvm", &Bench::Llvm},        {"replay", &Bench::Replay},
    {"memory", &Bench::Memory},    {"million", &Bench::Million},
    {"growth", &Bench::Growth},    {"explain", &Bench::Explain},
    {"sanitize", &Bench::Sanitize}};

absl::Status RunParts(Words names) {
  const bool is_small = std::erase(names, "--small") > 0;
  std::string baseline;
  std::erase_if(names, [&](std::string_view name) {
    const bool is_baseline = absl::ConsumePrefix(&name, "--baseline=");
    if (is_baseline) baseline = name;
    return is_baseline;
  });
  for (const std::string& name : names) {
    if (std::ranges::none_of(kParts,
                             [&](const auto& p) { return p.first == name; })) {
      std::string all;
      for (const auto& part : kParts) absl::StrAppend(&all, " ", part.first);
      return absl::InvalidArgumentError(
          absl::StrCat("no part is called '", name, "'; choose among:", all));
    }
  }
  setenv("OMP_TARGET_OFFLOAD", "mandatory", 1);
  Bench bench(fs::current_path(), is_small, baseline);
  for (const auto& [name, part] : kParts) {
    if (!names.empty() && std::ranges::count(names, name) == 0) continue;
    std::string folder = fs::temp_directory_path() / "omprr-bench-XXXXXX";
    if (mkdtemp(folder.data()) == nullptr || chdir(folder.c_str()) != 0) {
      return ErrnoStatus(folder);
    }
    const absl::Status status = (bench.*part)();
    fs::remove_all(folder);
    RETURN_IF_ERROR(status);
  }
  std::puts(
      is_small
          ? "--small shows only that the benchmark runs"
          : absl::StrCat(Counted(bench.misses(), "target"), " missed").c_str());
  return absl::OkStatus();
}

}  // namespace
}  // namespace omprr

int main(int argc, char** argv) {
  const absl::Status status = omprr::RunParts({argv + 1, argv + argc});
  if (!status.ok()) absl::FPrintF(stderr, "bench: %s\n", status.message());
  return status.ok() ? 0 : 2;
}
