#ifndef OMPRR_REPLAYER_REPORT_RUNS_TEXT_H_
#define OMPRR_REPLAYER_REPORT_RUNS_TEXT_H_

// The sentences of compare --runs, for each of its forms.

#include <cstdint>
#include <string>
#include <vector>

#include "replayer/report/printer.h"
#include "replayer/report/report.pb.h"

namespace omprr {

// A headline, and the lines that go under it.
std::vector<std::string> DivergenceLines(const pb::Report::Row& row);
std::vector<std::string> NonFiniteLines(const pb::Report::NonFinite& found);

// The earliest over all the ranks. Null if there is none.
const pb::Report::NonFinite* FirstNonFinite(const pb::Report& report);

uint64_t WithinToleranceBySummaries(const pb::Report& report);

// "verified 9 of 9 launches on host:0 and cuda:0"
std::string RunsSummary(const pb::Report& report);

void PrintRunsText(const Printer& out, const pb::Report& report);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_REPORT_RUNS_TEXT_H_
