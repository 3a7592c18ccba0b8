#include "replayer/report/printer.h"

#include <unistd.h>

#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "base/text.h"

namespace omprr {

Printer Printer::Standard() {
  const char* no_colour = std::getenv("NO_COLOR");
  return {stdout, stderr,
          isatty(STDOUT_FILENO) != 0 &&
              (no_colour == nullptr || *no_colour == '\0')};
}

void Printer::Line(std::string_view line) const {
  Write(Printable(line) + "\n");
}

void Printer::Message(std::string_view message) const {
  std::fflush(output_);
  std::fprintf(errors_, "omprr: %s\n", Printable(message).c_str());
}

void Printer::Write(std::string_view text) const {
  std::fwrite(text.data(), 1, text.size(), output_);
}

std::string Printer::Coloured(std::string_view text, Colour colour) const {
  if (colour == Colour::kNone || !has_colour_) return std::string(text);
  return absl::StrCat("\x1b[", static_cast<int>(colour), "m", text, "\x1b[0m");
}

}  // namespace omprr
