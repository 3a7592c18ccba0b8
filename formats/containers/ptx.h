#ifndef OMPRR_FORMATS_CONTAINERS_PTX_H_
#define OMPRR_FORMATS_CONTAINERS_PTX_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace omprr {

// The directives that open a PTX file.
struct PtxHeader {
  // Absent if the bytes are not PTX.
  static std::optional<PtxHeader> Parse(std::string_view text);

  std::string target;  // "sm_90a"
  bool has_debug_info = false;
};

// The names of its kernels.
std::vector<std::string_view> PtxEntries(std::string_view text);

}  // namespace omprr

#endif  // OMPRR_FORMATS_CONTAINERS_PTX_H_
