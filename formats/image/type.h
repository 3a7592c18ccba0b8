#ifndef OMPRR_FORMATS_IMAGE_TYPE_H_
#define OMPRR_FORMATS_IMAGE_TYPE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace omprr {

// A source type, without its typedefs and qualifiers. Types refer to each
// other, and belong to the DebugInfo that they came from.
struct Type {
  // type.proto stores these numbers.
  enum class Kind {
    kVoid,  // Also whatever DWARF describes that omprr does not.
    kFunction,
    kOpaque,  // A struct that is declared but not described.
    kSigned,
    kUnsigned,
    kFloat,
    kPointer,
    kReference,
    kArray,
    kStruct,
    kUnion,
  };

  struct Member {
    std::string name;  // Empty for a base class.
    uint64_t offset = 0;
    const Type* type = nullptr;
    // For a bit-field. The offset is from the start of the struct.
    uint64_t bit_offset = 0;
    uint64_t bit_size = 0;
  };

  struct Dimension {
    int64_t lower = 1;
    int64_t extent = 0;  // 0 if it is not known.
    bool operator==(const Dimension&) const = default;
  };

  Kind kind = Kind::kVoid;
  std::string name;
  // 0 if it is not fixed, as for a variable-length array.
  uint64_t size = 0;
  // For pointers, references and arrays.
  const Type* element = nullptr;
  std::vector<Member> members;
  // For an enumeration, "name=value" for each constant.
  std::vector<std::string> enumerators;
  // Bytes that no member covers may hold values, as those of a virtual base do.
  bool hides_members = false;
  // Another class derives from it.
  bool is_base = false;
  bool is_fortran = false;
  // A Fortran array is one type, whatever its rank. The first dimension varies
  // fastest. Empty if its bounds are not known.
  std::vector<Dimension> dimensions;

  bool is_address() const {
    return kind == Kind::kPointer || kind == Kind::kReference;
  }
  bool is_number() const {
    return kind == Kind::kSigned || kind == Kind::kUnsigned ||
           kind == Kind::kFloat;
  }
};

// `type` without any array dimensions.
const Type& ElementOf(const Type& type);

// An element, counted from 0 through all dimensions, as the source would write
// it: "[17]" in C, "(2,3)" in Fortran, and "" for a Fortran scalar.
std::string Subscript(const Type& type, int64_t index);

// The innermost part of an array of some type that holds a given byte.
struct Field {
  const Type* type = nullptr;  // Null for padding, and where nothing is known.
  int64_t offset = 0;          // Where that part starts.
  int64_t element = 0;         // The index in the outer array.
  std::string path;            // Such as ".position[2]", within the element.
  // For one part of a complex number: where the other starts.
  std::optional<int64_t> other_part;
};

// `offset` counts from element 0, and may be negative.
Field FieldAt(const Type& type, int64_t offset, bool with_path = false);

// The bits of that byte that belong to a value. The others are padding, which
// includes the unused bits beside bit-fields. Where in doubt, they all belong.
uint8_t ValueBits(const Type& type, int64_t offset);

// Whether any number or pointer within `type` passes the test. Pointers are not
// followed.
bool HasPart(const Type& type, bool (*test)(const Type& part));

// False if it is made only of floating-point numbers and short integers, with
// too few chars among them for an address.
bool MayHoldAddress(const Type& type);

// Says how the layouts differ, or why they cannot be compared. Follows at most
// `pointer_depth` pointers and references in a row.
std::optional<std::string> LayoutDifference(const Type& before,
                                            const Type& after,
                                            int pointer_depth);

}  // namespace omprr

#endif  // OMPRR_FORMATS_IMAGE_TYPE_H_
