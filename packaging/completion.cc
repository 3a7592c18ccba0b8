#include "packaging/completion.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "runtime/backends.h"

namespace omprr {
namespace {

std::string Case(std::string_view name,
                 const cli::CommandDescription& command) {
  std::vector<std::string> words;
  if (!command.operands.empty()) words.emplace_back("FILE");
  for (const cli::OptionDescription& option : command.options) {
    for (const std::string& spelling : option.names) {
      words.push_back(option.value.empty() ? spelling
                                           : spelling + "=" + option.value);
    }
  }
  for (const cli::CommandDescription& subcommand : command.commands)
    words.push_back(subcommand.name);
  return absl::StrCat("    '", name, "') echo '", absl::StrJoin(words, " "),
                      "' ;;\n");
}

}  // namespace

std::string BashCompletion(const cli::CommandDescription& omprr,
                           std::string_view script) {
  std::string cases = Case("", omprr);
  for (const cli::CommandDescription& command : omprr.commands)
    cases += Case(command.name, command);
  return absl::StrReplaceAll(script,
                             {{"    # @CASES@\n", cases},
                              {"@BACKENDS@", absl::StrJoin(kBackends, " ")}});
}

}  // namespace omprr
