// Prints an installed file that follows from the command line's definition.

#include <iostream>
#include <iterator>
#include <string>
#include <string_view>

#include "cli/command_line.h"
#include "packaging/completion.h"
#include "packaging/man_page.h"

int main(int argc, char** argv) {
  const std::string_view what = argc == 2 ? argv[1] : "";
  const omprr::cli::CommandDescription command =
      omprr::cli::DescribeCommandLine();
  if (what == "version") {
    std::cout << omprr::cli::kVersion << "\n";
  } else if (what == "man") {
    std::cout << omprr::ManPage(command, omprr::cli::kVersion);
  } else if (what == "completion") {
    const std::string script(std::istreambuf_iterator<char>(std::cin), {});
    std::cout << omprr::BashCompletion(command, script);
  } else {
    std::cerr << "Usage: describe_command version | man | completion <SCRIPT\n";
    return 2;
  }
  return std::cout.flush() ? 0 : 1;
}
