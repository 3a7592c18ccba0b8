#ifndef OMPRR_REPLAYER_REPORT_HTML_PARTS_H_
#define OMPRR_REPLAYER_REPORT_HTML_PARTS_H_

// Pieces that several sections of the HTML report use.

#include <cstdint>
#include <string>
#include <string_view>

#include "replayer/report/report.pb.h"

namespace omprr {

std::string Page(std::string_view title, std::string_view body);

// A paragraph for each of the first few sentences, after `lead`, which is HTML.
std::string Notices(
    const char* style, const char* lead,
    const google::protobuf::RepeatedPtrField<std::string>& sentences);

// Empty if no device was simulated.
std::string SimulationNotice(const pb::Report& report);

// The verdict as a symbol and words, so that it needs no colour.
std::string VerdictBadge(const pb::Judgement& judgement);

// The first few, each in an element with this tag.
std::string NoteList(const pb::Judgement& judgement, std::string_view tag);

// The kernel's name and source line.
std::string KernelHeading(const pb::Kernel& kernel);

// Says what a cap left out. Empty if `count` is 0.
std::string LeftOut(uint64_t count, std::string_view singular,
                    std::string_view plural = {});

// A table that scrolls sideways, rather than widen the page.
std::string Table(const std::string& id, const std::string& header_cells,
                  const std::string& rows);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_REPORT_HTML_PARTS_H_
