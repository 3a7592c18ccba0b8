#ifndef OMPRR_SIM_CUDA_PTX_SYNTAX_H_
#define OMPRR_SIM_CUDA_PTX_SYNTAX_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

// PTX as it was written. Every string is a view of the source text.
namespace omprr::sim::ptx {

struct Type {
  enum Kind : uint8_t {
    kBits,
    kUnsigned,
    kSigned,
    kFloat,
    kBfloat,
    kPredicate
  };

  // `name` has no leading dot.
  static std::optional<Type> Named(std::string_view name);

  bool operator==(const Type&) const = default;
  int bytes() const { return bits / 8; }
  bool is_signed() const { return kind == kSigned; }
  bool is_integer() const { return kind <= kSigned; }
  bool is_float() const { return kind == kFloat || kind == kBfloat; }
  bool is_half() const { return is_float() && (bits == 16 || paired); }

  Kind kind = kBits;
  uint8_t bits = 64;
  bool paired = false;  // Two 16-bit values, as in f16x2.
};

inline constexpr Type kB64{Type::kBits, 64};
inline constexpr Type kF32{Type::kFloat, 32};
inline constexpr Type kF64{Type::kFloat, 64};
inline constexpr Type kPred{Type::kPredicate, 8};

enum class Space : uint8_t {
  kGeneric,
  kGlobal,
  kConst,
  kShared,
  kLocal,
  kParam,
  kRegister
};

// `name` has no leading dot.
std::optional<Space> SpaceNamed(std::string_view name);

// In order of precedence when two units define one name.
enum class Linkage : uint8_t { kInternal, kExtern, kWeak, kVisible };

struct Literal {
  // The bits that stand for this value in an operand of type `wanted`.
  uint64_t As(Type wanted) const;

  Type type = kB64;  // kB64 for an integer, else kF32 or kF64.
  uint64_t bits = 0;
};

struct OperandSyntax {
  enum Kind : uint8_t {
    kName,     // [!]name[+literal][|second_name]
    kLiteral,  // literal
    kAddress,  // [name+literal], where the name may be empty
    kVector,   // {elements}
    kList,     // (elements)
  };

  Kind kind = kName;
  bool negated = false;
  std::string_view name;
  std::string_view second_name;
  Literal literal;
  std::vector<OperandSyntax> elements;
};

struct Statement {
  std::string_view text;
  std::string_view opcode;  // With its modifiers.
  std::optional<OperandSyntax> guard;
  std::vector<OperandSyntax> operands;
  int scope = 0;
};

struct Label {
  std::string_view name;
  int scope = 0;
  size_t statement = 0;  // The one that follows it.
};

// From `name: .branchtargets ...`
struct BranchList {
  std::string_view name;
  std::vector<std::string_view> labels;
};

// Part of an initialiser that holds the address of a variable or function.
struct Relocation {
  uint64_t offset = 0;
  int size = 8;
  int shift = 0;  // The low bits that a mask operator leaves out.
  bool generic = false;
  std::string_view symbol;
  uint64_t addend = 0;
};

struct VariableSyntax {
  std::string_view name;
  Space space = Space::kGlobal;
  Linkage linkage = Linkage::kInternal;
  int scope = 0;
  Type type;
  uint64_t size = 0;  // 0 for an array without a length.
  uint64_t alignment = 1;
  uint64_t name_count = 0;               // N in `%r<N>`.
  std::vector<std::byte> initial_bytes;  // The rest is zero.
  std::vector<Relocation> relocations;
};

struct FunctionSyntax {
  std::string_view name;
  Linkage linkage = Linkage::kInternal;
  bool is_kernel = false;
  bool has_body = false;
  std::vector<VariableSyntax> results;
  std::vector<VariableSyntax> parameters;
  uint64_t max_threads = 0;                // From .maxntid, or 0.
  std::vector<uint64_t> required_threads;  // From .reqntid.
  std::vector<int> parent_scopes = {-1};   // Scope 0 is the body.
  std::vector<VariableSyntax> variables;
  std::vector<Label> labels;
  std::vector<BranchList> branch_lists;
  std::vector<Statement> statements;
};

// One translation unit.
struct Unit {
  int target = 0;  // 90 for sm_90.
  std::vector<VariableSyntax> variables;
  std::vector<FunctionSyntax> functions;
  // Each is an alias and the function it stands for.
  std::vector<std::pair<std::string_view, std::string_view>> aliases;
};

}  // namespace omprr::sim::ptx

#endif  // OMPRR_SIM_CUDA_PTX_SYNTAX_H_
