#ifndef OMPRR_CLI_COMMAND_LINE_H_
#define OMPRR_CLI_COMMAND_LINE_H_

// The commands, their options and their help. CLI11 is slow to compile, so only
// command_line.cc sees it.

#include <string>
#include <variant>
#include <vector>

#include "cli/commands.h"

namespace omprr::cli {

// No command is to run: the help, the version or an error has been printed.
struct Answered {
  int exit_status = kExitSuccess;
};

using Request = std::variant<Answered, RecordArguments, ListArguments,
                             ReplayArguments, ExplainArguments,
                             CompareArguments, DumpArguments, ExtractArguments,
                             TuneArguments, CheckArguments, ImportArguments,
                             DevicesArguments, FlagsArguments, DoctorArguments>;

// `version` is what --version prints.
Request ParseCommandLine(int count, char** words, const std::string& version);

struct OptionDescription {
  // {"-o", "--output"}, or an operand's one name.
  std::vector<std::string> names;
  // "FILE". Empty for a flag or an operand.
  std::string value;
  std::string help;
  bool is_required = false;
  std::vector<std::string> needs;
  std::vector<std::string> excludes;
};

struct CommandDescription {
  std::string name;
  std::string summary;
  // "omprr list [OPTIONS] CAPTURE"
  std::string usage;
  std::vector<OptionDescription> operands;
  std::vector<OptionDescription> options;
  // Paragraphs, in which an indented line is an example or a table's row.
  std::string footer;
  std::vector<CommandDescription> commands;
};

// For the man page and the completion.
CommandDescription DescribeCommandLine();

}  // namespace omprr::cli

#endif  // OMPRR_CLI_COMMAND_LINE_H_
