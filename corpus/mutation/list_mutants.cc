// Prints the small changes that can be planted in a program's device code. Each
// line of output holds a kind, a line number and the new text of that line,
// with tabs between. The program must be laid out as clang-format leaves it.
// Usage: list_mutants SOURCE

#include <re2/re2.h>

#include <iostream>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "base/file.h"

namespace omprr {
namespace {

using Lines = std::vector<std::string>;

size_t Indent(const std::string& line) { return line.find_first_not_of(' '); }

bool IsCode(const std::string& line) {
  return !RE2::FullMatch(line, R"(\s*((#|//).*)?)");
}

// Adds the statement or definition that starts on or after `line`.
void AddStatement(const Lines& lines, size_t line, std::set<size_t>& chosen) {
  while (line < lines.size() && (!IsCode(lines[line]) ||
                                 (line > 0 && lines[line - 1].ends_with('\\'))))
    ++line;
  for (const size_t first = line; line < lines.size(); ++line) {
    if (!IsCode(lines[line])) continue;
    if (line > first && Indent(lines[line]) <= Indent(lines[first])) return;
    chosen.insert(line);
  }
}

struct Function {
  std::string name;
  size_t line;
};

std::vector<Function> FindFunctions(const Lines& lines) {
  std::vector<Function> functions;
  for (size_t i = 0; i < lines.size(); ++i) {
    std::string name;
    if (RE2::PartialMatch(lines[i], R"(^\w[\w *&]* (\w+)\(.*[{},]$)", &name))
      functions.push_back({name, i});
  }
  return functions;
}

// Target regions, `declare target` blocks, and the functions that they name.
std::set<size_t> FindDeviceCode(const Lines& lines) {
  std::set<size_t> chosen;
  bool is_declared = false;
  for (size_t i = 0; i < lines.size(); ++i) {
    const std::string& line = lines[i];
    if (line.ends_with("declare target")) {
      is_declared = !line.starts_with("#pragma omp end");
    } else if (is_declared && IsCode(line)) {
      chosen.insert(i);
    } else if (line.starts_with("#pragma omp target") &&
               !RE2::PartialMatch(line, "target (data|enter|exit|update)")) {
      AddStatement(lines, i, chosen);
    }
  }
  for (const auto& [name, start] : FindFunctions(lines)) {
    const RE2 use("\\b" + name + "\\b");
    for (const size_t line : std::set(chosen)) {
      if (RE2::PartialMatch(lines[line], use))
        AddStatement(lines, start, chosen);
    }
  }
  return chosen;
}

struct Change {
  std::string kind;
  std::string pattern;
  std::string rewrite;
};

std::vector<Change> ChangesFor(const Lines& lines) {
  std::vector<Change> changes = {
      {"constant", R"(\b\d+\b)", R"((\0 + 1))"},
      {"constant", R"(\b[1-9]\d*\b)", "0"},
      {"constant", R"(\[[a-z]\w*\])", "[0]"},
      {"constant", R"(\b\d+\.\d+\b)", R"((\0 * (1 + 0x1p-52)))"},
      {"constant", R"(\b\d+\.\d+\b)", R"((-\0))"},
      {"operator", R"( \+(=?) )", R"( -\1 )"},
      {"operator", R"( -(=?) )", R"( +\1 )"},
      {"operator", R"( \*(=?) )", R"( +\1 )"},
      {"operator", R"( [/%](=?) )", R"( *\1 )"},
      {"operator", R"( [-+*/^|]= )", " = "},
      {"operator", " = ", " += "},
      {"operator", " == ", " != "},
      {"operator", " != ", " == "},
      {"operator", " > ", " < "},
      {"operator", " && ", " || "},
      {"bound", " ([<>]) ", R"( \1= )"},
      {"bound", " ([<>])= ", R"( \1 )"},
      {"bound", R"((; \w+ <=? [^;]+);)", R"(\1 - 1;)"},
      {"bound", R"((for \([\w ]+ = [^;]+);)", R"(\1 + 1;)"},
      {"store", R"((^ +|\) )[*\w][^ (=]*(\[.*\][^ =]*)? [-+*/^|]?= [^;]*;$)",
       R"(\1{})"},
      {"callee", R"(\bsqrt\b)", "cbrt"},
      {"callee", R"(\b(sin|exp|fabs)\b)", "cos"},
      {"callee", R"(\bfmax\b)", "fmin"},
  };
  // Most such swaps do not compile, and are then left out.
  const std::vector<Function> functions = FindFunctions(lines);
  for (const Function& from : functions) {
    for (const Function& to : functions) {
      if (from.name != to.name && to.name != "main")
        changes.push_back({"callee", "\\b" + from.name + "\\b", to.name});
    }
  }
  return changes;
}

void PrintMutants(const Lines& lines) {
  const std::vector<Change> changes = ChangesFor(lines);
  for (const size_t index : FindDeviceCode(lines)) {
    const std::string line = lines[index].substr(0, lines[index].find("  //"));
    const bool is_global = RE2::PartialMatch(line, R"(^\w[^(]* = )");
    for (const auto& [kind, pattern, rewrite] : changes) {
      const RE2 expression(pattern);
      re2::StringPiece groups[3];
      for (size_t at = is_global ? line.find('=') + 1 : 0; expression.Match(
               line, at, line.size(), RE2::UNANCHORED, groups, 3);) {
        const size_t begin = groups[0].data() - line.data();
        at = begin + groups[0].size();
        // Part of a number with a fraction.
        if (line[at] == '.' || (begin > 0 && line[begin - 1] == '.')) continue;
        std::string changed = line.substr(0, begin);
        expression.Rewrite(&changed, rewrite, groups, 3);
        std::cout << (is_global ? "initialiser" : kind) << '\t' << index + 1
                  << '\t' << changed << line.substr(at) << '\n';
      }
    }
  }
}

}  // namespace
}  // namespace omprr

int main(int argc, char** argv) {
  const absl::StatusOr<std::string> source =
      argc == 2 ? omprr::ReadFile(argv[1])
                : absl::InvalidArgumentError("usage: list_mutants SOURCE");
  if (!source.ok()) {
    std::cerr << source.status().message() << '\n';
    return 2;
  }
  omprr::PrintMutants(absl::StrSplit(*source, '\n'));
}
