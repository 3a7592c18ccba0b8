#ifndef OMPRR_REPLAYER_REPORT_JUDGEMENT_TEXT_H_
#define OMPRR_REPLAYER_REPORT_JUDGEMENT_TEXT_H_

#include <string>
#include <string_view>

#include "replayer/report/printer.h"
#include "replayer/verdict/judgement.pb.h"

namespace omprr {

// One line, with the count and the largest errors.
std::string DifferenceSummary(const pb::Difference& difference);

// A few indented lines for each of the first few. The last two arguments name
// the two sides.
void PrintDifferences(const Printer& out, const pb::Judgement& judgement,
                      std::string_view reference, std::string_view other);

// The first few.
void PrintFinding(const Printer& out, const pb::Finding& finding);

void PrintNotes(const Printer& out,
                const google::protobuf::RepeatedPtrField<std::string>& notes,
                std::string_view indent);

// The reason, the differences and the notes, to go under a launch's verdict.
void PrintExplanation(const Printer& out, const pb::Judgement& judgement,
                      std::string_view reference, std::string_view other);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_REPORT_JUDGEMENT_TEXT_H_
