#ifndef OMPRR_REPLAYER_EXPLAIN_CHECKS_SOURCE_LINES_H_
#define OMPRR_REPLAYER_EXPLAIN_CHECKS_SOURCE_LINES_H_

// What only the source can tell about an access.

#include <cstdint>
#include <optional>
#include <string_view>

namespace omprr {

// How well a line of C or C++ fits a read of a variable, from worst to best.
enum class LineFit : uint8_t { kDirective, kOtherCode, kMayReadIt };
// `variable` may be an expression, such as "p->cells". A line that the source
// lacks counts as other code.
LineFit FitOfLine(std::string_view source, uint32_t line,
                  std::string_view variable);

bool LineNames(std::string_view source, uint32_t line,
               std::string_view variable);
// The first statement that does, at or soon after `line`.
std::optional<uint32_t> NextLineNaming(std::string_view source, uint32_t line,
                                       std::string_view variable);

enum class Atomicity : uint8_t {
  kPlain,
  kAtomic,
  // The directive is under an #if.
  kConditional,
  kUnknown,
};
// Of a load or a store on a line. In AMD's machine code, an atomic store is a
// plain one, so only the source can tell.
Atomicity AtomicityOfLine(std::string_view source, uint32_t line, bool writes);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_EXPLAIN_CHECKS_SOURCE_LINES_H_
