#include "replayer/compare/runs/job_files.h"

#include <glob.h>

#include <filesystem>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"

namespace omprr {

std::vector<std::string> RankFiles(const std::string& name) {
  constexpr int kMostDigits = 7;
  std::filesystem::path pattern = name;
  if (!absl::StrContains(absl::StrReplaceAll(name, {{"%%", ""}}), "%r"))
    pattern.replace_extension(".rank%r" + pattern.extension().string());
  std::vector<std::string> files;
  std::string digits;
  for (int count = 0; count < kMostDigits; ++count) {
    digits += "[0-9]";
    const std::string wildcard =
        absl::StrReplaceAll(pattern.string(), {{"%%", "%"},
                                               {"%r", digits},
                                               {"\\", "\\\\"},
                                               {"*", "\\*"},
                                               {"?", "\\?"},
                                               {"[", "\\["}});
    glob_t found = {};
    if (glob(wildcard.c_str(), 0, nullptr, &found) == 0)
      files.insert(files.end(), found.gl_pathv,
                   found.gl_pathv + found.gl_pathc);
    globfree(&found);
  }
  return files;
}

}  // namespace omprr
