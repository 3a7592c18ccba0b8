#include "formats/image/kernel_name.h"

// Otherwise libiberty declares basename, and differently from glibc.
#define HAVE_DECL_BASENAME 1

#include <cxxabi.h>
#include <libiberty/demangle.h>

#include <cstdlib>
#include <memory>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace omprr {
namespace {

constexpr size_t kLongestDemangledName = 64 << 10;
constexpr int kMostSubstitutionsWithPacks = 48;

// A short name can stand for terabytes, and __cxa_demangle cannot be stopped.
// libiberty's demangler reads names in the same way, but hands over its text in
// pieces. It allocates nothing, so an exception can safely pass through it.
bool DemanglesWithinLimit(const std::string& symbol) {
  struct TooLong {};
  const auto count = [](const char*, size_t size, void* total) {
    if ((*static_cast<size_t*>(total) += size) > kLongestDemangledName)
      throw TooLong();
  };
  try {
    size_t total = 0;
    return cplus_demangle_v3_callback(symbol.c_str(), DMGL_PARAMS | DMGL_TYPES,
                                      count, &total) != 0;
  } catch (const TooLong&) {
    return false;
  }
}

// To expand a parameter pack, the demangler searches a type without printing
// it, and each substitution, such as "S1_", can double that search.
bool MaySearchTooLong(std::string_view symbol) {
  int substitutions = 0;
  bool is_open = false;
  for (const char c : symbol) {
    substitutions += is_open && c == '_';
    is_open = c == 'S' ||
              (is_open && (absl::ascii_isdigit(c) || absl::ascii_isupper(c)));
  }
  return substitutions > kMostSubstitutionsWithPacks &&
         (absl::StrContains(symbol, "Dp") || absl::StrContains(symbol, "sp") ||
          absl::StrContains(symbol, "sZ"));
}

std::string Suffix(const KernelName& name) {
  if (name.line == 0) return "";
  return absl::StrCat("_l", name.line,
                      name.ordinal == 0 ? "" : absl::StrCat("_", name.ordinal));
}

// "void f<int>(int) const" becomes "f<int>".
std::string_view WithoutSignature(std::string_view function) {
  size_t end = function.rfind(')');
  if (end == std::string_view::npos) return function;
  for (int depth = 1; depth > 0 && end > 0;) {
    --end;
    depth += (function[end] == ')') - (function[end] == '(');
  }
  return absl::StripPrefix(function.substr(0, end), "void ");
}

// "_QMheatFstepPinner" is inner in step in the module heat. Each capital starts
// a name: M and S of modules, F of a host, P of a procedure, E of a variable.
std::string FromFlang(const std::string& symbol) {
  if (symbol == "_QQmain") return "main";
  std::vector<std::string> names;
  for (const char c : symbol.substr(2)) {
    if (absl::ascii_isupper(c)) {
      if (!absl::StrContains("MSFPE", c)) return symbol;
      names.emplace_back();
    } else if (names.empty()) {
      return symbol;
    } else {
      names.back() += c;
    }
  }
  // The main program, as a host, has no name.
  std::erase(names, "");
  return names.empty() ? symbol : absl::StrJoin(names, "::");
}

}  // namespace

bool IsFortranFile(std::string_view path) {
  const size_t dot = path.rfind('.');
  return dot != std::string_view::npos &&
         absl::StrContains(
             " f for ftn fpp f77 f90 f95 f03 f08 f18 ",
             absl::StrCat(" ", absl::AsciiStrToLower(path.substr(dot + 1)),
                          " "));
}

std::optional<KernelName> KernelName::Parse(std::string_view symbol) {
  if (!absl::ConsumePrefix(&symbol, "__omp_offloading_")) return std::nullopt;
  std::vector<std::string_view> parts = absl::StrSplit(symbol, '_');
  KernelName name;
  if (uint32_t ordinal = 0; absl::SimpleAtoi(parts.back(), &ordinal)) {
    name.ordinal = ordinal;
    parts.pop_back();
  }
  if (parts.size() < 4 || !absl::ConsumePrefix(&parts.back(), "l") ||
      !absl::SimpleAtoi(parts.back(), &name.line)) {
    return std::nullopt;
  }
  name.file_id = absl::StrCat(parts[0], "_", parts[1]);
  name.function = absl::StrJoin(parts.begin() + 2, parts.end() - 1, "_");
  return name;
}

KernelName KernelName::Of(std::string_view symbol) {
  return Parse(symbol).value_or(KernelName{.function = std::string(symbol)});
}

std::string KernelName::Id() const {
  return absl::StrCat(function, Suffix(*this));
}

std::string KernelName::Readable() const {
  return ReadableFunction(function) + Suffix(*this);
}

std::string ReadableFunction(const std::string& symbol) {
  // The debug information calls a lambda "operator()".
  return symbol.starts_with("_Z")
             ? std::string(WithoutSignature(Demangle(symbol)))
             : Demangle(symbol);
}

std::string Demangle(const std::string& symbol) {
  if (symbol.starts_with("_Q")) return FromFlang(symbol);
  // Without this check, a C variable named "f" would become "float".
  if (!symbol.starts_with("_Z")) return symbol;
  if (MaySearchTooLong(symbol) || !DemanglesWithinLimit(symbol)) return symbol;
  // Not libiberty's text, which puts more parentheses in some expressions than
  // the names in users' patterns have.
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr),
      &std::free);
  return text == nullptr ? symbol : text.get();
}

}  // namespace omprr
