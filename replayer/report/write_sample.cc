// Usage: write_sample STEPS
// Writes report.html and report.xml for a made-up program that launches four
// kernels in each step, and whose names are hostile to markup.

#include <cstdint>
#include <fstream>
#include <string>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "replayer/report/html.h"
#include "replayer/report/junit.h"

namespace omprr {
namespace {

// Markup, then: a control, a stray byte, an overlong form, a surrogate, U+FFFF,
// a valid letter and a cut one.
constexpr char kHostile[] =
    "\"'><mark>&lt;]]>\x1b\xff\xc0\xaf\xed\xa0\x80\xef\xbf\xbfé\xe2\x82";

Comparison::Column Column(const std::string& title,
                          const std::string& architecture, bool simulated) {
  Comparison::Column column = {.title = title, .files = {kHostile}};
  column.device.set_architecture(architecture);
  column.device.set_simulated(simulated);
  column.device.set_name(kHostile);
  pb::Device::Fact& fact = *column.device.add_facts();
  fact.set_name(kHostile);
  fact.set_value(kHostile);
  return column;
}

pb::Difference Rounding() {
  pb::Difference difference;
  difference.set_variable("force");
  difference.set_type("double");
  difference.set_kind(pb::Difference::ROUNDING);
  difference.set_hint("One compiler fused a multiply and an add.");
  difference.set_count(1260);
  difference.set_first_index(1027);
  difference.set_recorded("0.5 (0x1p-1)");
  difference.set_replayed("0.50000000000000011 (0x1.0000000000001p-1)");
  difference.set_worst_index(2210);
  difference.set_worst_recorded("1 (0x1p+0)");
  difference.set_worst_replayed("1.000000000000002 (0x1.0000000000009p+0)");
  difference.set_max_ulp(9);
  difference.set_max_absolute_error(2e-15);
  difference.set_max_relative_error(2e-15);
  for (const int count : {0, 900, 300, 59, 1})
    difference.add_ulp_histogram(count);
  difference.set_element_count(4096);
  for (int slice = 0; slice < 128; ++slice) {
    difference.add_position_map(slice >= 32 && slice < 95 ? 11 + slice % 19
                                                          : 0);
  }
  return difference;
}

pb::Difference HostileDifference() {
  pb::Difference difference = Rounding();
  for (std::string* text :
       {difference.mutable_variable(), difference.mutable_type(),
        difference.mutable_hint(), difference.mutable_first_path(),
        difference.mutable_recorded(), difference.mutable_worst_replayed(),
        difference.mutable_expected_because()}) {
    *text = kHostile;
  }
  difference.set_kind(pb::Difference::SIGN_OF_ZERO);
  difference.mutable_ulp_histogram()->Resize(65, 40);
  return difference;
}

std::vector<Comparison::Cell> Cells(uint32_t kernel, uint64_t step) {
  if (kernel == 1 && step > 0) {
    return {{.verdict = pb::DIFFERENT, .differences = {Rounding()}},
            {.verdict = pb::WITHIN_TOLERANCE, .differences = {Rounding()}},
            {}};
  }
  if (kernel == 2 && step == 1) {
    return {{.verdict = pb::NONDETERMINISTIC,
             .expected = true,
             .differences = {HostileDifference()}},
            {.verdict = pb::FAILED, .reason = kHostile},
            {.verdict = pb::SKIPPED, .reason = kHostile}};
  }
  return {{}, {}, {}};
}

Comparison Sample(uint64_t steps) {
  Comparison comparison = {
      .reference = Column("host:0", "x86_64", false),
      .columns = {Column("cuda:0 (simulated)", "sm_90", true),
                  Column("hsa:0", "gfx90a", false),
                  Column(kHostile, kHostile, true)},
      .headlines = {"Launch 5 is the first to diverge.", kHostile},
      .problems = {kHostile},
      .notes = {kHostile},
      .command = {"./nbody", kHostile}};
  for (const char* function : {"drift", "forces", kHostile, "energy"}) {
    pb::Kernel& kernel = comparison.kernels.emplace_back();
    kernel.set_symbol(absl::StrCat("__omp_offloading_1_2_", function, "_l14"));
    kernel.set_file(absl::StrCat(function, ".c"));
  }
  std::vector<HistoryEntry> history;
  for (uint64_t index = 0; index < 4 * steps; ++index) {
    const uint32_t kernel = index % 4;
    HistoryEntry& entry = history.emplace_back();
    entry.launch.set_index(index);
    entry.launch.set_kernel_id(kernel);
    entry.launch.set_label(kernel == 2 ? kHostile : "step");
    entry.completion.emplace().set_duration_nanoseconds(12300);
    // The last kernel is seen, but never captured.
    if (kernel == 3) continue;
    entry.launch.set_inputs_offset(1);
    entry.launch.set_bytes_read(32768);
    comparison.rows.push_back({.index = index,
                               .kernel = comparison.kernels[kernel],
                               .label = entry.launch.label(),
                               .cells = Cells(kernel, index / 4)});
  }
  for (const HistoryEntry& entry : history) comparison.AddToHistory(entry);
  return comparison;
}

bool Write(const char* path, const std::string& text) {
  std::ofstream file(path);
  return (file << text).flush().good();
}

}  // namespace
}  // namespace omprr

int main(int argc, char** argv) {
  uint64_t steps = 0;
  if (argc != 2 || !absl::SimpleAtoi(argv[1], &steps)) return 2;
  const omprr::Comparison comparison = omprr::Sample(steps);
  const bool written =
      omprr::Write("report.html", omprr::HtmlReport(comparison)) &&
      omprr::Write("report.xml", omprr::JunitReport(comparison));
  return written ? 0 : 1;
}
