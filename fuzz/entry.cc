// libFuzzer's entry points. It passes over flags that start with two dashes.
//   --target=NAME    What to fuzz. Without it, the names are listed.
//   --seeds=FOLDER   Only writes the target's first inputs there.

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <span>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "fuzz/target.h"

using omprr::fuzz::Target;

namespace {

const Target* chosen = nullptr;

void WriteSeeds(std::string_view folder) {
  int count = 0;
  for (const std::string& seed : chosen->seeds()) {
    std::ofstream file(absl::StrCat(folder, "/seed", count++));
    omprr::fuzz::Require((file << seed).flush().good(), "a seed is written");
  }
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* count, char*** words) {
  std::string_view name;
  std::string_view folder;
  for (std::string_view word : std::span(*words, *count)) {
    if (absl::ConsumePrefix(&word, "--target=")) name = word;
    if (absl::ConsumePrefix(&word, "--seeds=")) folder = word;
  }
  for (const Target* target : Target::All()) {
    if (name.empty()) std::cout << target->name << "\n";
    if (target->name == name) chosen = target;
  }
  if (name.empty()) std::exit(0);
  omprr::fuzz::Require(chosen != nullptr, "there is such a target");
  if (folder.empty()) return 0;
  WriteSeeds(folder);
  std::exit(0);
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  chosen->run({data, size});
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(char* data, size_t size, size_t most,
                                          unsigned seed) {
  omprr::fuzz::Random random(seed);
  std::string input(data, size);
  if (chosen->mutate != nullptr && random() % 16 != 0) {
    chosen->mutate(input, random);
  } else {
    omprr::fuzz::MutateBytes(input);
  }
  return input.copy(data, most);
}
