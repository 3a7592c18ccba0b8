#include "formats/image/kernel_name.h"

#include <csetjmp>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

// GCC's demangler, which hands over its text in pieces and allocates nothing.
// Unlike __cxa_demangle it can be stopped: a short name can stand for
// terabytes.
extern "C" int __gcclibcxx_demangle_callback(
    const char* mangled, void (*take)(const char*, size_t, void*), void* state);

namespace omprr {
namespace {

constexpr size_t kLongestDemangledName = 64 << 10;
constexpr int kMostSubstitutionsWithPacks = 48;

struct Demangled {
  std::string text;
  std::jmp_buf too_long;
};

void TakePiece(const char* piece, size_t size, void* state) {
  Demangled& name = *static_cast<Demangled*>(state);
  if (name.text.size() + size > kLongestDemangledName) {
    std::longjmp(name.too_long, 1);
  }
  name.text.append(piece, size);
}

// Out of line, so that the jump cannot undo changes to `name`.
[[gnu::noinline]] bool DemangleInto(const std::string& symbol,
                                    Demangled& name) {
  if (setjmp(name.too_long) != 0) return false;
  return __gcclibcxx_demangle_callback(symbol.c_str(), TakePiece, &name) == 0;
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
  Demangled name;
  return !MaySearchTooLong(symbol) && DemangleInto(symbol, name) ? name.text
                                                                 : symbol;
}

}  // namespace omprr
