#ifndef OMPRR_SIM_CUDA_CUBIN_H_
#define OMPRR_SIM_CUDA_CUBIN_H_

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace omprr::sim::cuda {

// What the simulator needs of a cubin. It does not read the machine code.
struct Cubin {
  // Like the driver, this takes the image's length from its ELF header.
  static absl::StatusOr<Cubin> Read(const void* image);

  size_t size = 0;                        // Of the whole file.
  int architecture = 0;                   // 90 for sm_90.
  std::vector<std::string> ptx;           // One for each translation unit.
  std::vector<std::string> ptx_sections;  // The name of each.
  // Units may have local variables of one name. This has the first's size.
  std::map<std::string, uint64_t, std::less<>> sizes_by_variable;
  std::set<std::string, std::less<>> global_variables;
  std::map<std::string, int, std::less<>> registers_by_kernel;
};

}  // namespace omprr::sim::cuda

#endif  // OMPRR_SIM_CUDA_CUBIN_H_
