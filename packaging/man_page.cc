#include "packaging/man_page.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace omprr {
namespace {

// \& keeps a leading dot from starting a request.
std::string Escaped(std::string_view text) {
  return "\\&" +
         absl::StrReplaceAll(
             text,
             {{"\\", "\\e"}, {"-", "\\-"}, {"'", "\\(aq"}, {"`", "\\(ga"}});
}

std::string Sentence(std::string_view text) {
  return Escaped(text) + (text.ends_with('.') ? "\n" : ".\n");
}

std::string Entry(std::string_view head, std::string_view value,
                  std::string_view text) {
  return absl::StrCat(".TP\n\\fB", Escaped(head), "\\fR",
                      value.empty() ? "" : " \\fI" + Escaped(value) + "\\fR",
                      "\n", Escaped(text), "\n");
}

std::string OptionEntry(const cli::OptionDescription& option) {
  std::string text = option.help;
  if (option.is_required) text += ". Required";
  if (!option.needs.empty())
    text += ". Needs: " + absl::StrJoin(option.needs, " ");
  if (!option.excludes.empty())
    text += ". Excludes: " + absl::StrJoin(option.excludes, " ");
  return Entry(absl::StrJoin(option.names, ", "), option.value, text);
}

std::string Footer(std::string_view footer) {
  std::string roff;
  for (const std::string_view paragraph : absl::StrSplit(footer, "\n\n")) {
    roff += ".PP\n";
    bool in_example = false;
    for (std::string_view line : absl::StrSplit(paragraph, '\n')) {
      const bool is_indented = absl::ConsumePrefix(&line, "  ");
      if (is_indented != in_example)
        roff += is_indented ? ".RS 4\n.EX\n" : ".EE\n.RE\n";
      in_example = is_indented;
      roff += Escaped(line) + "\n";
    }
    if (in_example) roff += ".EE\n.RE\n";
  }
  return roff;
}

std::string CommandSection(const cli::CommandDescription& command) {
  std::string roff = absl::StrCat(".SS ", Escaped(command.usage), "\n",
                                  Sentence(command.summary));
  for (const cli::OptionDescription& operand : command.operands)
    roff += Entry(operand.names[0], "", operand.help);
  for (const cli::OptionDescription& option : command.options) {
    if (option.names.back() != "--help") roff += OptionEntry(option);
  }
  return roff + Footer(command.footer);
}

std::string EnvironmentSection() {
  return absl::StrCat(
      ".SH ENVIRONMENT\n",
      Entry("OMPRR_RECORD", "",
            "The capture that a program linked with -lomprr writes. Without "
            "it, that program records nothing."),
      Entry("OMPRR_KERNEL, OMPRR_LAUNCHES", "",
            "For such a program, as --kernel and --launches of omprr record."),
      Entry("NO_COLOR", "", "Turns colour off."));
}

}  // namespace

std::string ManPage(const cli::CommandDescription& omprr,
                    std::string_view version) {
  std::string roff = absl::StrCat(
      R"(.TH OMPRR 1 "" "omprr )", version, R"(" "User Commands")",
      "\n.nh\n.ad l\n"
      ".SH NAME\nomprr \\- record, replay and compare OpenMP target kernels\n"
      ".SH SYNOPSIS\n",
      Escaped(omprr.usage), "\n.SH DESCRIPTION\n", Sentence(omprr.summary));
  for (const cli::OptionDescription& option : omprr.options)
    roff += OptionEntry(option);
  roff += ".PP\nThe commands, which are described below:\n";
  for (const cli::CommandDescription& command : omprr.commands)
    roff += Entry(command.name, "", command.summary);
  roff += Footer(omprr.footer) + ".SH COMMANDS\n";
  for (const cli::CommandDescription& command : omprr.commands)
    roff += CommandSection(command);
  return roff + EnvironmentSection();
}

}  // namespace omprr
