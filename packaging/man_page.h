#ifndef OMPRR_PACKAGING_MAN_PAGE_H_
#define OMPRR_PACKAGING_MAN_PAGE_H_

#include <string>
#include <string_view>

#include "cli/command_line.h"

namespace omprr {

// The source of omprr(1), in roff.
std::string ManPage(const cli::CommandDescription& omprr,
                    std::string_view version);

}  // namespace omprr

#endif  // OMPRR_PACKAGING_MAN_PAGE_H_
