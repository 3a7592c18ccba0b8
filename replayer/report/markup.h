#ifndef OMPRR_REPLAYER_REPORT_MARKUP_H_
#define OMPRR_REPLAYER_REPORT_MARKUP_H_

#include <string>
#include <string_view>

namespace omprr {

// Any bytes as text for HTML or XML, in an element or a quoted attribute.
// Control characters and invalid UTF-8 are spelled out, as in "\x1b".
std::string Escaped(std::string_view text);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_REPORT_MARKUP_H_
