// Usage: write_sample STEPS
// Writes report.html and report.xml for a made-up program that launches four
// kernels in each step, and whose names are hostile to markup.

#include <cstdint>
#include <fstream>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "replayer/report/history.h"
#include "replayer/report/html.h"
#include "replayer/report/junit.h"

namespace omprr {
namespace {

// Markup, then: a control, a stray byte, an overlong form, a surrogate, U+FFFF,
// a valid letter and a cut one.
constexpr char kHostile[] =
    "\"'><mark>&lt;]]>\x1b\xff\xc0\xaf\xed\xa0\x80\xef\xbf\xbfé\xe2\x82";

pb::Report::Column Column(const std::string& title,
                          const std::string& architecture, bool simulated) {
  pb::Report::Column column;
  column.set_title(title);
  column.add_files(kHostile);
  pb::Device& device = *column.mutable_device();
  device.set_architecture(architecture);
  device.set_simulated(simulated);
  device.set_name(kHostile);
  pb::Device::Fact& fact = *device.add_facts();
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

void AddOutcomes(uint32_t kernel, uint64_t step, pb::Report::Row& row) {
  const auto add = [&](pb::Verdict verdict) -> pb::Judgement& {
    pb::Judgement& judgement = *row.add_outcomes()->mutable_judgement();
    judgement.set_verdict(verdict);
    return judgement;
  };
  if (kernel == 1 && step > 0) {
    *add(pb::DIFFERENT).add_differences() = Rounding();
    *add(pb::WITHIN_TOLERANCE).add_differences() = Rounding();
  } else if (kernel == 2 && step == 1) {
    pb::Judgement& expected = add(pb::NONDETERMINISTIC);
    expected.set_expected(true);
    *expected.add_differences() = HostileDifference();
    expected.add_notes(kHostile);
    add(pb::FAILED).set_reason(kHostile);
    add(pb::SKIPPED).set_reason(kHostile);
  } else if (kernel == 0 && step == 0) {
    add(pb::IDENTICAL).add_notes(kHostile);
  }
  while (row.outcomes_size() < 3) add(pb::IDENTICAL);
}

pb::Report Sample(uint64_t steps) {
  pb::Report report;
  report.set_command(pb::Report::COMPARE);
  report.set_total(4 * steps);
  *report.mutable_reference() = Column("host:0", "x86_64", false);
  *report.add_columns() = Column("cuda:0 (simulated)", "sm_90", true);
  *report.add_columns() = Column("hsa:0", "gfx90a", false);
  *report.add_columns() = Column(kHostile, kHostile, true);
  report.add_headlines("Launch 5 is the first to diverge.");
  report.add_headlines(kHostile);
  report.add_problems(kHostile);
  report.add_notes(kHostile);
  report.mutable_history()->add_command("./nbody");
  report.mutable_history()->add_command(kHostile);
  for (const char* function : {"drift", "forces", kHostile, "energy"}) {
    pb::Kernel& kernel = *report.mutable_history()->add_kernels();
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
    pb::Report::Row& row = *report.add_launches();
    row.set_index(index);
    *row.mutable_kernel() = report.history().kernels(static_cast<int>(kernel));
    row.set_label(entry.launch.label());
    AddOutcomes(kernel, index / 4, row);
  }
  HistoryCollector collector(report);
  for (const HistoryEntry& entry : history) collector.Add(entry);
  collector.Finish();
  return report;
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
  const omprr::pb::Report report = omprr::Sample(steps);
  const bool written = omprr::Write("report.html", omprr::HtmlReport(report)) &&
                       omprr::Write("report.xml", omprr::JunitReport(report));
  return written ? 0 : 1;
}
