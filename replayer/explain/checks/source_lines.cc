#include "replayer/explain/checks/source_lines.h"

#include <re2/re2.h>

#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"

namespace omprr {

namespace {

// Each is trimmed, and without its comment.
std::vector<std::string_view> CodeLines(std::string_view source) {
  std::vector<std::string_view> lines = absl::StrSplit(source, '\n');
  for (std::string_view& line : lines)
    line = absl::StripAsciiWhitespace(line.substr(0, line.find("//")));
  return lines;
}

bool Names(std::string_view code, std::string_view variable) {
  static const LazyRE2 kLastName = {R"(([A-Za-z_]\w*)(?:\[[^\]]*\])*\W*$)"};
  std::string name;
  return RE2::PartialMatch(variable, *kLastName, &name) &&
         RE2::PartialMatch(code, RE2("\\b" + name + "\\b", RE2::Latin1));
}

}  // namespace

LineFit FitOfLine(std::string_view source, uint32_t line,
                  std::string_view variable) {
  static const LazyRE2 kDereference = {R"(\[|->|(^|[=(,])\s*\*)", RE2::Latin1};
  const std::vector<std::string_view> lines = CodeLines(source);
  if (line == 0 || line > lines.size()) return LineFit::kOtherCode;
  const std::string_view code = lines[line - 1];
  if (code.starts_with('#')) return LineFit::kDirective;
  // A pointer of any name may lead to it.
  return RE2::PartialMatch(code, *kDereference) || Names(code, variable)
             ? LineFit::kMayReadIt
             : LineFit::kOtherCode;
}

bool LineNames(std::string_view source, uint32_t line,
               std::string_view variable) {
  const std::vector<std::string_view> lines = CodeLines(source);
  return line > 0 && line <= lines.size() && Names(lines[line - 1], variable);
}

std::optional<uint32_t> NextLineNaming(std::string_view source, uint32_t line,
                                       std::string_view variable) {
  constexpr uint32_t kFarthest = 24;
  const std::vector<std::string_view> lines = CodeLines(source);
  // Any other line may be a statement that reaches it by another name.
  if (line == 0 || line > lines.size() ||
      !(lines[line - 1].starts_with('#') || lines[line - 1].starts_with("for")))
    return std::nullopt;
  bool is_continued = false;
  for (size_t at = line; at <= lines.size() && at < line + kFarthest; ++at) {
    const std::string_view code = lines[at - 1];
    const bool is_directive = is_continued || code.starts_with('#');
    if (!is_directive && Names(code, variable)) return at;
    is_continued = is_directive && code.ends_with('\\');
  }
  return std::nullopt;
}

Atomicity AtomicityOfLine(std::string_view source, uint32_t line, bool writes) {
  static const LazyRE2 kDirective = {
      R"((#\s*pragma|_Pragma\s*\(\s*")\s*omp\s+atomic\b)", RE2::Latin1};
  // The other forms store with instructions of their own.
  static const LazyRE2 kWrite = {R"(\bwrite\b|\\$)", RE2::Latin1};
  static const LazyRE2 kCall = {
      R"((atomic_(store|load)\w*|[.>](store|load))\s*\()", RE2::Latin1};
  static const LazyRE2 kCondition = {R"(^#\s*(if|el|endif))", RE2::Latin1};
  const auto is_directive = [&](std::string_view code) {
    return RE2::PartialMatch(code, *kDirective) &&
           (!writes || RE2::PartialMatch(code, *kWrite));
  };
  const std::vector<std::string_view> lines = CodeLines(source);
  if (source.empty() || line == 0 || line > lines.size())
    return Atomicity::kUnknown;
  size_t at = line - 1;
  if (is_directive(lines[at]) || RE2::PartialMatch(lines[at], *kCall))
    return Atomicity::kAtomic;
  // Back to the start of the statement or directive before it.
  Atomicity if_found = Atomicity::kAtomic;
  while (at-- > 0) {
    const std::string_view text = lines[at];
    const bool is_continued = at > 0 && lines[at - 1].ends_with('\\');
    if (RE2::PartialMatch(text, *kCondition)) {
      if_found = Atomicity::kConditional;
    } else if (!text.empty() && text != "{" && !text.starts_with("/*") &&
               !is_continued) {
      // With its statement on its own line, a directive has no hold on the
      // next.
      return is_directive(text) && !text.ends_with(';') ? if_found
                                                        : Atomicity::kPlain;
    }
  }
  return Atomicity::kPlain;
}

}  // namespace omprr
