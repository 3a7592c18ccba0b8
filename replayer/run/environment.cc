#include "replayer/run/environment.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <string>
#include <vector>

#include "formats/capture/history.h"

namespace omprr {
namespace {

// These concern tools, messages or the recorded machine, but not results.
constexpr std::string_view kVariablesNotRestored[] = {
    "OMP_TOOL",    "OMP_DISPLAY_", "OMP_DEBUG",     "KMP_SETTINGS",
    "KMP_VERSION", "KMP_AFFINITY", "KMP_HW_SUBSET", "LIBOMP",
};

bool IsRestored(std::string_view assignment) {
  return IsOpenMpVariable(assignment) &&
         std::ranges::none_of(kVariablesNotRestored,
                              [&](std::string_view prefix) {
                                return assignment.starts_with(prefix);
                              });
}

}  // namespace

void AdoptEnvironment(const pb::Process& process, bool keep_tools) {
  std::vector<std::string> own;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string_view text = *variable;
    if (keep_tools ? IsRestored(text) : IsOpenMpVariable(text))
      own.emplace_back(text.substr(0, text.find('=')));
  }
  for (const std::string& name : own) unsetenv(name.c_str());
  for (const std::string& text : process.environment()) {
    const size_t equals = text.find('=');
    if (equals != std::string::npos && IsRestored(text)) {
      setenv(text.substr(0, equals).c_str(), &text[equals + 1], 1);
    }
  }
  if (!keep_tools) setenv("OMP_TOOL", "disabled", 1);
  setenv("KMP_WARNINGS", "false", 1);
  if (rlimit stack = {}; getrlimit(RLIMIT_STACK, &stack) == 0) {
    stack.rlim_cur = std::clamp<rlim_t>(process.stack_limit(), stack.rlim_cur,
                                        stack.rlim_max);
    setrlimit(RLIMIT_STACK, &stack);
  }
}

}  // namespace omprr
