#ifndef OMPRR_REPLAYER_REPORT_PRINTER_H_
#define OMPRR_REPLAYER_REPORT_PRINTER_H_

#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>

namespace omprr {

enum class Colour : uint8_t { kNone = 0, kRed = 31, kGreen = 32, kYellow = 33 };

// Where a command's text goes. Control characters are escaped here, because
// most text comes from a capture. It does not own its streams.
class Printer {
 public:
  // The standard output and error. It has colour if the output is a terminal,
  // and NO_COLOR is not set.
  static Printer Standard();

  Printer(std::FILE* output, std::FILE* errors, bool has_colour = false)
      : output_(output), errors_(errors), has_colour_(has_colour) {}

  void Line(std::string_view line) const;

  // To the stream of errors, after "omprr: ".
  void Message(std::string_view message) const;

  // For text that is escaped already. It adds no line end.
  void Write(std::string_view text) const;

  std::string Coloured(std::string_view text, Colour colour) const;

 private:
  std::FILE* output_;
  std::FILE* errors_;
  bool has_colour_;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_REPORT_PRINTER_H_
