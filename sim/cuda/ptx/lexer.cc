#include "sim/cuda/ptx/lexer.h"

#include <algorithm>

#include "absl/strings/ascii.h"

namespace omprr::sim::ptx {
namespace {

bool InWord(char c) { return absl::ascii_isalnum(c) || c == '_' || c == '$'; }

bool IsDecimalExponent(std::string_view number) {
  return (number.back() == 'e' || number.back() == 'E') &&
         number.find_first_of("xXfFdD") == std::string_view::npos;
}

}  // namespace

bool IsNumber(std::string_view token) {
  return !token.empty() && absl::ascii_isdigit(token[0]);
}

bool IsName(std::string_view token) {
  return !token.empty() && !IsNumber(token) &&
         (InWord(token[0]) || token[0] == '%');
}

std::string_view Lexer::Take() {
  const std::string_view token = token_;
  Advance();
  return token;
}

bool Lexer::TakeIf(std::string_view token) {
  if (token_ != token) return false;
  Advance();
  return true;
}

void Lexer::SkipPast(char delimiter) {
  position_ = token_.data() - text_.data();
  MovePast({&delimiter, 1});
  Advance();
}

void Lexer::SkipToEnd() {
  position_ = text_.size();
  Advance();
}

std::string_view Lexer::CurrentLine() const {
  const size_t at = token_.data() - text_.data();
  const size_t start = text_.substr(0, at).rfind('\n') + 1;
  return absl::StripAsciiWhitespace(
      text_.substr(start, text_.find('\n', at) - start));
}

void Lexer::MovePast(std::string_view delimiter) {
  const size_t found = text_.find(delimiter, position_);
  position_ = found == text_.npos ? text_.size() : found + delimiter.size();
}

void Lexer::SkipBlanksAndComments() {
  while (position_ < text_.size()) {
    const std::string_view rest = text_.substr(position_);
    if (absl::ascii_isspace(rest[0])) {
      ++position_;
    } else if (rest.starts_with("//")) {
      MovePast("\n");
    } else if (rest.starts_with("/*")) {
      MovePast("*/");
    } else {
      return;
    }
  }
}

void Lexer::Advance() {
  SkipBlanksAndComments();
  const size_t start = position_;
  position_ = std::min(start + 1, text_.size());
  const auto so_far = [&] { return text_.substr(start, position_ - start); };
  const std::string_view first = so_far();
  if (first == "\"") {
    MovePast("\"");
  } else if (first == "." || IsName(first) || IsNumber(first)) {
    while (position_ < text_.size()) {
      const char c = text_[position_];
      if (InWord(c) || (c == '.' && first != ".") ||
          ((c == '-' || c == '+') && IsNumber(first) &&
           IsDecimalExponent(so_far()))) {
        ++position_;
      } else if (text_.substr(position_).starts_with("::")) {
        position_ += 2;
      } else {
        break;
      }
    }
  }
  token_ = so_far();
}

}  // namespace omprr::sim::ptx
