#ifndef OMPRR_SIM_CUDA_PTX_LEXER_H_
#define OMPRR_SIM_CUDA_PTX_LEXER_H_

#include <cstddef>
#include <string_view>

namespace omprr::sim::ptx {

// Splits PTX into tokens, each a view of the text. An opcode with its modifiers
// is one token; each directive, such as `.reg` or `.b32`, is its own.
class Lexer {
 public:
  explicit Lexer(std::string_view text) : text_(text) { Advance(); }

  // Empty at the end of the text.
  std::string_view Peek() const { return token_; }
  std::string_view Take();
  bool TakeIf(std::string_view token);

  // Moves past the next `delimiter`, which may be the current token.
  void SkipPast(char delimiter);
  void SkipToEnd();

  // The line that holds the current token, for error messages.
  std::string_view CurrentLine() const;

 private:
  void Advance();
  void SkipBlanksAndComments();
  void MovePast(std::string_view delimiter);

  std::string_view text_;
  std::string_view token_;
  size_t position_ = 0;
};

bool IsName(std::string_view token);
bool IsNumber(std::string_view token);

}  // namespace omprr::sim::ptx

#endif  // OMPRR_SIM_CUDA_PTX_LEXER_H_
