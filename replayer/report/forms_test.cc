#include "replayer/report/forms.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "replayer/report/history.h"
#include "replayer/report/html.h"
#include "replayer/report/junit.h"

namespace omprr {
namespace {

using ::testing::AllOf;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;
using Json = nlohmann::ordered_json;
using Outcome = pb::Report::Outcome;
using Row = pb::Report::Row;

class MemoryStream {
 public:
  MemoryStream() = default;
  MemoryStream(const MemoryStream&) = delete;
  ~MemoryStream() {
    std::fclose(file_);
    std::free(bytes_);
  }

  std::FILE* file() { return file_; }
  std::string Text() {
    std::fflush(file_);
    return {bytes_, size_};
  }

 private:
  char* bytes_ = nullptr;
  size_t size_ = 0;
  std::FILE* file_ = open_memstream(&bytes_, &size_);
};

struct Printed {
  std::string output;
  std::string errors;
};

Printed Print(const pb::Report& report, ReportForm form = ReportForm::kText,
              bool has_colour = false) {
  MemoryStream output;
  MemoryStream errors;
  PrintReport(Printer(output.file(), errors.file(), has_colour), report, form);
  return {output.Text(), errors.Text()};
}

// The value at a JSON pointer, without white space.
std::string JsonAt(const pb::Report& report, const std::string& pointer) {
  return Json::parse(Print(report, ReportForm::kJson).output)
      .at(Json::json_pointer(pointer))
      .dump();
}

pb::Report NewReport(pb::Report::Command command,
                     const std::vector<std::string>& columns = {}) {
  pb::Report report;
  report.set_command(command);
  report.set_verified(1);
  report.set_total(5);
  report.mutable_reference()->set_title("host:0");
  report.mutable_reference()->add_files("a.omprr");
  for (const std::string& title : columns)
    report.add_columns()->set_title(title);
  return report;
}

Row& AddRow(pb::Report& report) {
  Row& row = *report.add_launches();
  row.set_index(report.launches_size() - 1);
  row.set_ordinal(report.launches_size());
  row.mutable_kernel()->set_symbol("__omp_offloading_1_2_step_l14");
  row.mutable_kernel()->set_file("heat.c");
  return row;
}

Outcome& AddOutcome(Row& row, pb::Verdict verdict) {
  Outcome& outcome = *row.add_outcomes();
  outcome.mutable_judgement()->set_verdict(verdict);
  outcome.mutable_device()->set_backend("host");
  return outcome;
}

pb::Judgement& AddLaunch(pb::Report& report, pb::Verdict verdict) {
  return *AddOutcome(AddRow(report), verdict).mutable_judgement();
}

void Explain(pb::Judgement& judgement, pb::Reason code,
             const std::string& reason) {
  judgement.set_reason_code(code);
  judgement.set_reason(reason);
}

void AddDifference(pb::Judgement& judgement, const std::string& variable,
                   bool fails) {
  pb::Difference& difference = *judgement.add_differences();
  difference.set_variable(variable);
  difference.set_type("int");
  difference.set_kind(pb::Difference::GROSS);
  difference.set_count(1);
  difference.set_beyond_tolerance(fails ? 1 : 0);
  difference.set_recorded("1");
  difference.set_replayed("2");
  difference.set_hint("changed code");
}

TEST(ReplayForms, TextHasEachLaunchAndASummary) {
  pb::Report report = NewReport(pb::Report::REPLAY);
  report.add_headlines("first divergence: launch 1");
  report.add_differences_in_setup("another compiler");
  report.set_host_fallbacks(2);
  report.set_recorded_on_simulator(true);
  Row& row = AddRow(report);
  row.set_label("a\x1b");
  Outcome& moved = AddOutcome(row, pb::IDENTICAL);
  moved.set_moved_allocations(3);
  moved.set_guessed_pointers(1);
  pb::Judgement& different = AddLaunch(report, pb::DIFFERENT);
  AddDifference(different, "x", true);
  different.add_notes("a remark");
  pb::Judgement& expected = AddLaunch(report, pb::INCOMPLETE);
  expected.set_expected(true);
  Explain(expected, pb::APPROXIMATE_INSTRUCTION, "it rests on ex2");

  EXPECT_EQ(Print(report).output, R"(first divergence: launch 1
launch 0  step_l14  heat.c:14  [a\x1b]  identical
  note: moved 1 word on a guess, for looking like a pointer
launch 1  step_l14  heat.c:14  different
  x: 1 value differs (gross)
    first: x[0], at byte offset 0: recorded 1, replayed 2
    hint: changed code
  note: a remark
launch 2  step_l14  heat.c:14  incomplete, as expected
  it rests on ex2
note: another compiler
verified 1 of 5 launches on host:0: 1 identical, 1 different, 1 incomplete; 1 relocated; 2 had fallen back to the host; the recording was simulated
)");
}

TEST(ReplayForms, JsonHasCodesAndEvidence) {
  pb::Report report = NewReport(pb::Report::REPLAY);
  AddOutcome(AddRow(report), pb::IDENTICAL).set_nanoseconds(500000000);
  pb::Judgement& failed = AddLaunch(report, pb::FAILED);
  Explain(failed, pb::STRAY_WRITE, "past x");
  pb::Evidence& evidence = *failed.add_evidence();
  evidence.set_code("stray_write");
  evidence.set_text("past x");

  EXPECT_THAT(
      JsonAt(report, "/launches/0"),
      AllOf(
          HasSubstr(
              R"("reason":null,"reason_code":null,"evidence":[],"differences":[],"findings":[],"notes":[],)"),
          EndsWith(R"("seconds":0.5})")));
  EXPECT_EQ(JsonAt(report, "/launches/1/reason_code"), R"("stray_write")");
  EXPECT_EQ(JsonAt(report, "/launches/1/evidence"),
            R"([{"code":"stray_write","text":"past x"}])");
  EXPECT_EQ(JsonAt(report, "/launches/1/seconds"), "null");
  EXPECT_EQ(JsonAt(report, "/device/backend"), R"("host")");
  EXPECT_EQ(JsonAt(report, "/error"), "null");
}

TEST(Forms, OnlyJsonIsPrintedIfNothingRan) {
  for (const auto command : {pb::Report::REPLAY, pb::Report::TUNE}) {
    pb::Report report = NewReport(command);
    report.set_error("no device");
    report.add_problems("a problem");
    report.add_notes("an unused rule");
    EXPECT_EQ(Print(report).output, "");
    EXPECT_EQ(Print(report, ReportForm::kCsv).output, "");
    EXPECT_EQ(Print(report).errors,
              "omprr: an unused rule\nomprr: a problem\nomprr: no device\n");
    EXPECT_THAT(JsonAt(report, ""),
                AllOf(StartsWith(R"({"device":null,"launches":[],)"),
                      EndsWith(R"("error":"no device"})")));
  }
}

pb::Report TwoColumns() {
  pb::Report report = NewReport(pb::Report::COMPARE, {"cuda:0", "hsa:0"});
  for (const pb::Verdict verdict :
       {pb::INCOMPLETE, pb::DIFFERENT, pb::DIFFERENT}) {
    Row& row = AddRow(report);
    AddOutcome(row, pb::IDENTICAL).mutable_judgement()->add_notes("harmless");
    AddOutcome(row, verdict).mutable_judgement()->add_notes("a doubt");
  }
  return report;
}

TEST(CompareForms, TextExplainsTheFirstOfEachMismatch) {
  EXPECT_EQ(Print(TwoColumns()).output, R"(reference: a.omprr, on host:0

kernel    source     cuda:0         hsa:0
step_l14  heat.c:14  identical 3/3  different 2/3

launch 0 (step_l14, heat.c:14) on hsa:0: incomplete
  note: a doubt

launch 1 (step_l14, heat.c:14) on hsa:0: different
  note: a doubt

verified 1 of 5 launches on 2 devices
)");
  EXPECT_THAT(Print(TwoColumns(), ReportForm::kText, true).output,
              HasSubstr("\x1b[32midentical 3/3\x1b[0m  \x1b[31mdifferent"));
}

TEST(CompareForms, JsonLeadsWithTheWorstColumn) {
  EXPECT_EQ(JsonAt(TwoColumns(), "/launches/0/verdict"), R"("incomplete")");
  EXPECT_EQ(
      JsonAt(TwoColumns(), "/launches/0/results/0"),
      R"({"title":"cuda:0","verdict":"identical","expected":false,)"
      R"("reason":null,"reason_code":null,"evidence":[],"differences":[],)"
      R"("findings":[],"notes":["harmless"]})");
}

TEST(CompareForms, AnExpectedVerdictHidesNoFailure) {
  pb::Report report = NewReport(pb::Report::COMPARE, {"cuda:0"});
  AddLaunch(report, pb::INCOMPLETE).set_expected(true);
  EXPECT_THAT(JunitReport(report),
              HasSubstr("<system-out>incomplete (expected)"));
  EXPECT_THAT(HtmlReport(report), HasSubstr("✓ passed"));
  AddLaunch(report, pb::INCOMPLETE);
  EXPECT_THAT(Print(report).output, HasSubstr("heat.c:14  incomplete 1/2\n"));
  EXPECT_THAT(JunitReport(report), HasSubstr(R"(failures="0" errors="1")"));
  EXPECT_THAT(HtmlReport(report), HasSubstr("✗ failed"));
}

TEST(CompareForms, ThePageFailsWithTheCommand) {
  pb::Report report = NewReport(pb::Report::COMPARE, {"cuda:0"});
  AddLaunch(report, pb::SKIPPED);
  report.set_exit_status(3);
  EXPECT_THAT(HtmlReport(report), HasSubstr("✗ failed"));
}

TEST(CompareForms, ModulesKeepTheirKernelsApart) {
  pb::Report report = NewReport(pb::Report::COMPARE, {"cuda:0"});
  AddLaunch(report, pb::IDENTICAL);
  AddLaunch(report, pb::FAILED);
  report.mutable_launches(1)->mutable_kernel()->set_module_id(1);
  EXPECT_THAT(Print(report).output,
              AllOf(HasSubstr("identical 1/1"), HasSubstr("failed 1/1")));
}

TEST(RunsForms, GiveTheCause) {
  pb::Report report = NewReport(pb::Report::COMPARE_RUNS, {"host:0", "hsa:0"});
  report.add_notes("an unused rule");
  pb::Judgement& judgement = AddLaunch(report, pb::DIFFERENT);
  Explain(judgement, pb::INPUTS_DIFFER, "its inputs differ: x");
  judgement.add_differences()->set_variable("x");
  report.mutable_launches(0)->set_record_command("omprr record");

  EXPECT_EQ(
      Print(report).output,
      R"(first divergence: launch 0 (step_l14, heat.c:14), launch 1 of its kernel
  its inputs differ: x
  to capture it: omprr record
verified 1 of 5 launches on host:0 and hsa:0
)");
  EXPECT_EQ(Print(report).errors, "omprr: an unused rule\n");
  EXPECT_EQ(JsonAt(report, "/notes"), R"(["an unused rule"])");
  EXPECT_EQ(
      JsonAt(report, "/launches/0/differences"),
      R"([{"variable":"x","count":null,"first_index":null,"max_ulp":null}])");
  EXPECT_EQ(JsonAt(report, "/launches/0/cause"), R"("inputs")");
  judgement.set_reason_code(pb::OUTPUTS_DIFFER);
  EXPECT_EQ(JsonAt(report, "/launches/0/cause"), R"("kernel")");
  judgement.set_reason_code(pb::SEQUENCE_DIFFERS);
  EXPECT_EQ(JsonAt(report, "/launches/0/cause"), R"("sequence")");
}

pb::Report Tuned() {
  pb::Report report = NewReport(pb::Report::TUNE);
  Row& row = AddRow(report);
  row.set_warmup(2);
  row.set_repetitions(10);
  row.add_notes("a remark");
  Outcome& fastest = AddOutcome(row, pb::IDENTICAL);
  fastest.mutable_geometry()->set_blocks(4);
  fastest.mutable_geometry()->set_threads(1);
  pb::Report::Configuration& tried = *fastest.mutable_configuration();
  tried.set_teams(4);
  tried.set_clauses("num_teams(4)");
  tried.set_rank(1);
  tried.set_speedup(1.5);
  tried.set_recommended(true);
  pb::Report::Timing& timing = *tried.mutable_timing();
  timing.set_least(11000);
  timing.set_lower_quartile(12000);
  timing.set_median(13000);
  timing.set_upper_quartile(14000);
  timing.set_most(15000);
  Explain(*AddOutcome(row, pb::FAILED).mutable_judgement(), pb::FAULT,
          "SIGSEGV");
  return report;
}

TEST(TuneForms, TextRanksAndRecommends) {
  EXPECT_EQ(
      Print(Tuned()).output,
      R"(launch 0 (step_l14, heat.c:14) on host:0: 10 runs of each, after 2 to warm up
rank  clauses       launched   median           quartiles  speedup  verdict
   1  num_teams(4)     4 x 1  13.0 us  12.0 us to 14.0 us     1.50  identical
   -  as recorded          -        -                   -        -  failed
as recorded is failed: SIGSEGV
note: a remark
recommended: num_teams(4)
)");
}

TEST(TuneForms, CsvAndJsonLeaveOutWhatIsUnknown) {
  const Printed csv = Print(Tuned(), ReportForm::kCsv);
  EXPECT_THAT(csv.output, EndsWith(R"(recommended,simulated
1,4,,4,1,identical,false,true,0.000013000,0.000012000,0.000014000,0.000011000,0.000015000,1.5,true,false
,,,,,failed,false,,,,,,,,false,false
)"));
  EXPECT_EQ(csv.errors, "omprr: a remark\n");
  EXPECT_EQ(JsonAt(Tuned(), "/launches/0/recommended_clauses"),
            "\"num_teams(4)\"");
  EXPECT_EQ(JsonAt(Tuned(), "/launches/0/configurations/0/median_seconds"),
            "1.3e-05");
  EXPECT_THAT(JsonAt(Tuned(), "/launches/0/configurations/1"),
              AllOf(HasSubstr(R"("geometry":null,"had_effect":null,)"),
                    HasSubstr(R"("reason_code":"fault")")));
}

// The one variable that fails comes last.
pb::Report Crowded(pb::Report::Command command, int variables, int notes) {
  pb::Report report = NewReport(command, {"cuda:0"});
  pb::Judgement& judgement = AddLaunch(report, pb::DIFFERENT);
  for (int i = 1; i < variables; ++i) AddDifference(judgement, "mild", false);
  AddDifference(judgement, "culprit", true);
  for (int i = 0; i < notes; ++i) judgement.add_notes("a remark");
  return report;
}

TEST(Caps, OneLaunchTakesFewLinesAndShowsWhatFails) {
  const pb::Report compared = Crowded(pb::Report::COMPARE, 5000, 2000);
  for (const std::string& text :
       {Print(Crowded(pb::Report::REPLAY, 5000, 2000)).output,
        Print(compared).output, JunitReport(compared)}) {
    EXPECT_LT(std::ranges::count(text, '\n'), 60);
    EXPECT_LT(text.find("culprit"), text.find("mild"));
    EXPECT_THAT(text, AllOf(HasSubstr("and 4,992 more variables\n"),
                            HasSubstr("and 1,990 more notes\n")));
  }
  EXPECT_THAT(Print(Crowded(pb::Report::TUNE, 9, 0)).output,
              HasSubstr("and 1 more variable\n"));
  EXPECT_THAT(HtmlReport(compared),
              AllOf(HasSubstr("culprit"), HasSubstr("4,992 variables"),
                    HasSubstr("1,990 notes")));
}

TEST(Caps, SayNothingOfWhatFits) {
  EXPECT_THAT(Print(Crowded(pb::Report::REPLAY, 8, 10)).output,
              Not(HasSubstr("more")));
}

TEST(Caps, LeaveJsonComplete) {
  const pb::Report report = Crowded(pb::Report::REPLAY, 100, 100);
  EXPECT_EQ(JsonAt(report, "/launches/0/differences/99/variable"),
            R"("culprit")");
  EXPECT_EQ(JsonAt(report, "/launches/0/notes/99"), R"("a remark")");
}

TEST(HistoryCollector, KeepsBothEndsAndTheFirstFailure) {
  pb::Report report;
  AddLaunch(report, pb::DIFFERENT).set_expected(true);
  AddLaunch(report, pb::DIFFERENT);
  report.mutable_launches(1)->set_index(500);
  HistoryCollector collector(report);
  std::vector<uint64_t> expected;
  for (uint64_t index = 0; index < 1000; ++index) {
    HistoryEntry entry;
    entry.launch.set_index(index);
    if (index < 999) entry.completion.emplace();
    collector.Add(entry);
    if (index < 100 || (index >= 400 && index <= 600) || index >= 900)
      expected.push_back(index);
  }
  collector.Finish();

  std::vector<uint64_t> kept;
  for (const pb::Report::History::Entry& entry : report.history().entries()) {
    EXPECT_EQ(entry.launch().index(), entry.position());
    EXPECT_EQ(entry.has_completion(), entry.position() < 999);
    kept.push_back(entry.position());
  }
  EXPECT_EQ(kept, expected);
}

}  // namespace
}  // namespace omprr
