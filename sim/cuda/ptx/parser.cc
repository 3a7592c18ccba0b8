#include "sim/cuda/ptx/parser.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "sim/cuda/ptx/lexer.h"

namespace omprr::sim::ptx {
namespace {

constexpr uint64_t kLargestVariable = uint64_t{1} << 40;
// Looking a name up walks the scopes around it.
constexpr int kDeepestScope = 256;

std::optional<Literal> ParseNumber(std::string_view token) {
  Literal literal;
  int base = 10;
  const char prefix =
      token.size() > 1 && token[0] == '0' ? absl::ascii_tolower(token[1]) : 0;
  if (prefix == 'x' || prefix == 'f' || prefix == 'd' || prefix == 'b') {
    base = prefix == 'b' ? 2 : 16;
    if (prefix == 'f') literal.type = kF32;
    if (prefix == 'd') literal.type = kF64;
    token.remove_prefix(2);
  } else if (token.find_first_of(".eE") != token.npos) {
    double value = 0;
    if (!absl::SimpleAtod(token, &value)) return std::nullopt;
    return Literal{kF64, std::bit_cast<uint64_t>(value)};
  } else if (prefix != 0) {
    base = 8;
  }
  if (token.ends_with('U')) token.remove_suffix(1);
  const auto result =
      std::from_chars(token.begin(), token.end(), literal.bits, base);
  if (result.ec != std::errc() || result.ptr != token.end())
    return std::nullopt;
  return literal;
}

// Recursive descent. The first error ends the token stream, which ends every
// loop, so the methods need not return one.
class Parser {
 public:
  explicit Parser(std::string_view text) : lexer_(text) {}

  absl::StatusOr<Unit> ParseUnit() {
    if (lexer_.Peek() != ".version") Fail(".version");
    while (More()) ParseTopLevel();
    if (!error_.ok()) return error_;
    return std::move(unit_);
  }

 private:
  bool More() const { return !lexer_.Peek().empty(); }

  void Fail(std::string_view expected) {
    if (error_.ok()) {
      error_ = absl::InvalidArgumentError(absl::StrCat(
          "PTX syntax: expected ", expected, " before '", lexer_.Peek(),
          "' in: ", lexer_.CurrentLine().substr(0, 200)));
    }
    lexer_.SkipToEnd();
  }

  void Expect(std::string_view token) {
    if (!lexer_.TakeIf(token)) Fail(absl::StrCat("'", token, "'"));
  }

  std::string_view Name() {
    if (!IsName(lexer_.Peek())) Fail("a name");
    return lexer_.Take();
  }

  // The current token without its dot, if it is a directive.
  std::string_view Directive() const {
    return lexer_.Peek().starts_with('.') ? lexer_.Peek().substr(1) : "";
  }

  Literal ParseLiteral() {
    const bool negative = lexer_.TakeIf("-");
    std::optional<Literal> literal = ParseNumber(lexer_.Peek());
    if (!literal) Fail("a number");
    lexer_.Take();
    if (literal && negative) {
      literal->bits =
          literal->type == kB64 ? -literal->bits : literal->bits ^ uint64_t {
            1
          } << (literal->type.bits - 1);
    }
    return literal.value_or(Literal{});
  }

  uint64_t Integer() { return ParseLiteral().bits; }

  uint64_t OptionalOffset() {
    return lexer_.TakeIf("+") || lexer_.Peek() == "-" ? Integer() : 0;
  }

  // Directives that have no bearing on execution.
  bool SkipAnnotation() {
    const std::string_view directive = Directive();
    if (directive == "version" || directive == "file" || directive == "loc") {
      lexer_.SkipPast('\n');
    } else if (directive == "section") {
      lexer_.SkipPast('}');
    } else if (directive == "pragma" || directive == "callprototype" ||
               directive == "calltargets") {
      lexer_.SkipPast(';');
    } else {
      return false;
    }
    return true;
  }

  void ParseTopLevel() {
    if (SkipAnnotation()) return;
    if (lexer_.TakeIf(".target")) return ParseTarget();
    if (lexer_.TakeIf(".address_size")) return Expect("64");
    if (lexer_.TakeIf(".alias")) {
      const std::string_view alias = Name();
      Expect(",");
      unit_.aliases.emplace_back(alias, Name());
      return Expect(";");
    }
    Linkage linkage = Linkage::kInternal;
    if (lexer_.TakeIf(".visible")) linkage = Linkage::kVisible;
    if (lexer_.TakeIf(".extern")) linkage = Linkage::kExtern;
    if (lexer_.TakeIf(".weak") || lexer_.TakeIf(".common")) {
      linkage = Linkage::kWeak;
    }
    if (Directive() == "entry" || Directive() == "func") {
      return ParseFunction(linkage);
    }
    ParseDeclarations(linkage, 0, unit_.variables);
  }

  void ParseTarget() {
    do {
      const std::string_view name = Name();
      if (name.starts_with("sm_")) {
        std::from_chars(name.data() + 3, name.data() + name.size(),
                        unit_.target);
      }
    } while (lexer_.TakeIf(","));
  }

  // Everything before a variable's name.
  VariableSyntax ParseVariableType() {
    VariableSyntax variable;
    const std::optional<Space> space = SpaceNamed(Directive());
    if (!space) Fail("a declaration");
    variable.space = space.value_or(Space::kGlobal);
    lexer_.Take();

    uint64_t elements = 1;
    std::optional<Type> type;
    bool describes_pointee = false;
    while (!Directive().empty()) {
      const std::string_view word = lexer_.Take().substr(1);
      if (word == "align") {
        const uint64_t alignment = Integer();
        if (!std::has_single_bit(alignment) || alignment > 1 << 20) {
          Fail("a power of two");
        }
        if (!describes_pointee) variable.alignment = alignment;
      } else if (word == "v2" || word == "v4") {
        elements = word[1] - '0';
      } else if (word == "ptr") {
        describes_pointee = true;
      } else if (Type::Named(word)) {
        type = Type::Named(word);
      } else if (!describes_pointee || !SpaceNamed(word)) {
        Fail(absl::StrCat("a type, not .", word, ","));
      }
    }
    if (!type) Fail("a type");
    variable.type = type.value_or(kB64);
    variable.size = variable.type.bytes() * elements;
    variable.alignment = std::max(variable.alignment, variable.size);
    return variable;
  }

  VariableSyntax ParseDeclarator(VariableSyntax variable) {
    variable.name = Name();
    if (lexer_.TakeIf("<")) {
      variable.name_count = Integer();
      Expect(">");
    }
    while (lexer_.TakeIf("[")) {
      const uint64_t length = lexer_.Peek() == "]" ? 0 : Integer();
      if (length != 0 && variable.size > kLargestVariable / length) {
        Fail("a shorter array");
      }
      variable.size *= length;
      Expect("]");
    }
    if (lexer_.TakeIf("=")) ParseInitialiser(variable);
    return variable;
  }

  void ParseDeclarations(Linkage linkage, int scope,
                         std::vector<VariableSyntax>& variables) {
    VariableSyntax common = ParseVariableType();
    common.linkage = linkage;
    common.scope = scope;
    do {
      variables.push_back(ParseDeclarator(common));
    } while (lexer_.TakeIf(","));
    Expect(";");
  }

  void ParseInitialiser(VariableSyntax& variable) {
    int depth = 0;
    do {
      while (lexer_.TakeIf("{")) ++depth;
      ParseInitialValue(variable);
      while (depth > 0 && lexer_.TakeIf("}")) --depth;
    } while (depth > 0 && lexer_.TakeIf(","));
    if (variable.size == 0) variable.size = variable.initial_bytes.size();
    if (depth > 0 || variable.initial_bytes.size() > variable.size) {
      Fail("the end of the initialiser");
    }
  }

  void ParseInitialValue(VariableSyntax& variable) {
    const size_t offset = variable.initial_bytes.size();
    variable.initial_bytes.resize(offset + variable.type.bytes());
    Relocation relocation{.offset = offset,
                          .size = std::min(variable.type.bytes(), 8)};
    if (IsName(lexer_.Peek())) return ParseAddress(relocation, variable);

    const Literal literal = ParseLiteral();
    if (lexer_.TakeIf("(")) {  // As in 0xFF00(symbol): one byte of an address.
      relocation.shift = std::countr_zero(literal.bits) % 64;
      ParseAddress(relocation, variable);
      return Expect(")");
    }
    const uint64_t bits = literal.As(variable.type);
    std::memcpy(&variable.initial_bytes[offset], &bits, relocation.size);
  }

  void ParseAddress(Relocation relocation, VariableSyntax& variable) {
    relocation.symbol = Name();
    if (relocation.symbol == "generic" && lexer_.TakeIf("(")) {
      relocation.generic = true;
      relocation.symbol = Name();
      Expect(")");
    }
    relocation.addend = OptionalOffset();
    variable.relocations.push_back(relocation);
  }

  std::vector<VariableSyntax> ParseParameters() {
    std::vector<VariableSyntax> parameters;
    if (!lexer_.TakeIf("(") || lexer_.TakeIf(")")) return parameters;
    do {
      parameters.push_back(ParseDeclarator(ParseVariableType()));
    } while (lexer_.TakeIf(","));
    Expect(")");
    return parameters;
  }

  void ParseFunction(Linkage linkage) {
    FunctionSyntax function;
    function.linkage = linkage;
    function.is_kernel = lexer_.Take() == ".entry";
    function.results = ParseParameters();
    function.name = Name();
    function.parameters = ParseParameters();
    while (!Directive().empty()) ParseFunctionDirective(function);
    if (!lexer_.TakeIf(";")) ParseBody(function);
    unit_.functions.push_back(std::move(function));
  }

  void ParseFunctionDirective(FunctionSyntax& function) {
    if (SkipAnnotation()) return;
    const std::string_view directive = lexer_.Take();
    std::vector<uint64_t> values;
    while (IsNumber(lexer_.Peek())) {
      values.push_back(Integer());
      lexer_.TakeIf(",");
    }
    values.resize(3, 1);
    if (directive == ".reqntid") function.required_threads = values;
    if (directive == ".reqntid" || directive == ".maxntid") {
      function.max_threads = values[0] * values[1] * values[2];
    }
  }

  void ParseBody(FunctionSyntax& function) {
    function.has_body = true;
    Expect("{");
    int scope = 0;
    int depth = 0;
    while (scope >= 0) {
      if (!More()) return Fail("'}'");
      if (lexer_.TakeIf("{")) {
        if (++depth > kDeepestScope) return Fail("fewer nested scopes");
        function.parent_scopes.push_back(scope);
        scope = function.parent_scopes.size() - 1;
      } else if (lexer_.TakeIf("}")) {
        --depth;
        scope = function.parent_scopes[scope];
      } else if (Directive().empty()) {
        ParseLabelOrStatement(scope, function);
      } else if (!SkipAnnotation()) {
        ParseDeclarations(Linkage::kInternal, scope, function.variables);
      }
    }
  }

  void ParseLabelOrStatement(int scope, FunctionSyntax& function) {
    Statement statement;
    statement.scope = scope;
    const char* start = lexer_.Peek().begin();
    if (lexer_.TakeIf("@")) statement.guard = ParseScalar();
    statement.opcode = Name();
    if (lexer_.TakeIf(":")) {
      if (lexer_.TakeIf(".branchtargets")) {
        BranchList& list =
            function.branch_lists.emplace_back(BranchList{statement.opcode});
        do {
          list.labels.push_back(Name());
        } while (lexer_.TakeIf(","));
        return Expect(";");
      }
      function.labels.push_back(
          {statement.opcode, scope, function.statements.size()});
      return;
    }
    if (lexer_.Peek() != ";") {
      do {
        statement.operands.push_back(ParseOperand());
      } while (lexer_.TakeIf(","));
    }
    statement.text = std::string_view(start, lexer_.Peek().begin());
    Expect(";");
    function.statements.push_back(std::move(statement));
  }

  OperandSyntax ParseOperand() {
    if (lexer_.TakeIf("{")) return ParseGroup(OperandSyntax::kVector, "}");
    if (lexer_.TakeIf("(")) return ParseGroup(OperandSyntax::kList, ")");
    if (!lexer_.TakeIf("[")) return ParseScalar();
    OperandSyntax address = ParseScalar();
    address.kind = OperandSyntax::kAddress;
    // Texture and tensor instructions have more here. They fail when run.
    while (lexer_.TakeIf(",")) {
      address.elements.push_back(lexer_.TakeIf("{")
                                     ? ParseGroup(OperandSyntax::kVector, "}")
                                     : ParseScalar());
    }
    Expect("]");
    return address;
  }

  OperandSyntax ParseGroup(OperandSyntax::Kind kind, std::string_view end) {
    OperandSyntax group{.kind = kind};
    if (lexer_.TakeIf(end)) return group;
    do {
      group.elements.push_back(ParseScalar());
    } while (lexer_.TakeIf(","));
    Expect(end);
    return group;
  }

  OperandSyntax ParseScalar() {
    OperandSyntax operand;
    operand.negated = lexer_.TakeIf("!");
    if (!IsName(lexer_.Peek())) {
      operand.kind = OperandSyntax::kLiteral;
      operand.literal = ParseLiteral();
      return operand;
    }
    operand.name = lexer_.Take();
    operand.literal.bits = OptionalOffset();
    if (lexer_.TakeIf("|")) operand.second_name = Name();
    return operand;
  }

  Lexer lexer_;
  Unit unit_;
  absl::Status error_;
};

}  // namespace

absl::StatusOr<Unit> Parse(std::string_view text) {
  return Parser(text).ParseUnit();
}

}  // namespace omprr::sim::ptx
