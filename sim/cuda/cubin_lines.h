#ifndef OMPRR_SIM_CUDA_CUBIN_LINES_H_
#define OMPRR_SIM_CUDA_CUBIN_LINES_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/core/check/line_table.h"

namespace omprr::sim::cuda {

// From the lines of a cubin's PTX to those of the program. ptxas leaves the
// .loc directives out of that PTX, but has a table from the machine code to
// each. They are read when they are first needed.
class CubinLines {
 public:
  // `sections` names the section of each translation unit's PTX.
  CubinLines(std::string cubin, std::vector<std::string> sections)
      : cubin_(std::move(cubin)), sections_(std::move(sections)) {}

  checks::Place PlaceOf(size_t unit, uint32_t ptx_line);

 private:
  void Read();

  std::string cubin_;
  std::vector<std::string> sections_;
  std::optional<LineTable> source_lines_;
  // Of some machine code, by unit and line of PTX.
  std::map<std::pair<size_t, uint32_t>, uint64_t> addresses_;
};

}  // namespace omprr::sim::cuda

#endif  // OMPRR_SIM_CUDA_CUBIN_LINES_H_
