#ifndef OMPRR_FUZZ_TARGET_H_
#define OMPRR_FUZZ_TARGET_H_

#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace omprr::fuzz {

using Random = std::minstd_rand;
using Seeds = std::vector<std::string>;

// A parser and what uses its result. A static one adds itself to the binary.
struct Target {
  using Run = void(std::string_view input);
  using Mutate = void(std::string& input, Random& random);

  // `mutate` takes most of libFuzzer's turns, where the format needs help.
  Target(std::string_view name, Run* run, Seeds (*seeds)(),
         Mutate* mutate = nullptr);

  static std::vector<const Target*>& All();

  std::string_view name;
  Run* run;
  Seeds (*seeds)();
  Mutate* mutate;
};

// Ends the run, as a finding, unless it holds.
void Require(bool holds, std::string_view what);

// A file of this package's data.
std::string DataFile(std::string_view name);
// The image of subject.c for "host", "cuda" or "hsa".
std::string SubjectImage(std::string_view backend);

// Often one at which arithmetic goes wrong, or close to `old`.
uint64_t AwkwardNumber(uint64_t old, Random& random);

// libFuzzer's own mutations. The first may change the size.
void MutateBytes(std::string& bytes);
void MutateWithin(std::string& bytes, uint64_t offset, uint64_t size,
                  Random& random);

// Changes a header or a section, and moves nothing.
void MutateElf(std::string& image, Random& random);

}  // namespace omprr::fuzz

#endif  // OMPRR_FUZZ_TARGET_H_
