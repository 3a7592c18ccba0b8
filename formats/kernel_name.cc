#include "formats/kernel_name.h"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace omprr {
namespace {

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

}  // namespace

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
  return absl::StrCat(WithoutSignature(Demangle(function)), Suffix(*this));
}

std::string Demangle(const std::string& symbol) {
  // Without this check, a C variable named "f" would become "float".
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, decltype(&std::free)> demangled(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr),
      &std::free);
  return demangled == nullptr ? symbol : demangled.get();
}

}  // namespace omprr
