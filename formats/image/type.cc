#include "formats/image/type.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"

namespace omprr {
namespace {

// Ends the walk through debug information that contains itself.
constexpr int kDeepestNesting = 256;
constexpr int kDeepestComparison = 1024;
constexpr size_t kMostCompared = 1 << 20;

// A flexible array member has no size, and takes all that follows.
bool IsOpenEnded(const Type::Member& member) {
  return member.type->kind == Type::Kind::kArray && member.type->size == 0;
}

const Type::Member* MemberAt(const Type& type, uint64_t offset) {
  // From the back, so that an empty base class loses to what shares its place.
  for (size_t i = type.members.size(); i-- > 0;) {
    const Type::Member& member = type.members[i];
    if (member.bit_size == 0 && offset >= member.offset &&
        (offset - member.offset < member.type->size || IsOpenEnded(member))) {
      return &member;
    }
  }
  return nullptr;
}

constexpr uint8_t kAllBits = 0xff;
constexpr uint64_t kX87Size = 10;

uint8_t BitFieldBits(const Type::Member& member, uint64_t offset) {
  uint8_t bits = 0;
  for (int bit = 0; bit < 8; ++bit) {
    bits |= (offset * 8 + bit - member.bit_offset < member.bit_size) << bit;
  }
  return bits;
}

// `steps` bounds the search through unions of unions.
uint8_t BitsWithin(const Type& type, uint64_t offset, int& steps) {
  if (--steps < 0 || type.hides_members) return kAllBits;
  if (type.kind == Type::Kind::kArray && type.element->size > 0) {
    return BitsWithin(*type.element, offset % type.element->size, steps);
  }
  if (type.kind == Type::Kind::kFloat && type.size == 16 &&
      type.name == "long double") {
    return offset < kX87Size ? kAllBits : 0;
  }
  if (type.kind != Type::Kind::kStruct && type.kind != Type::Kind::kUnion) {
    return kAllBits;
  }
  uint8_t bits = 0;
  for (const Type::Member& member : type.members) {
    if (member.bit_size != 0) {
      bits |= BitFieldBits(member, offset);
    } else if (offset >= member.offset &&
               (offset - member.offset < member.type->size ||
                // Its size is unknown, so it may take all that follows.
                member.type->size == 0)) {
      bits |= BitsWithin(*member.type, offset - member.offset, steps);
    }
  }
  return bits;
}

// The bytes of an element that are chars, up to a word. A word if in doubt.
uint64_t CharBytes(const Type& type, int& steps) {
  constexpr uint64_t kWord = sizeof(uint64_t);
  if (--steps < 0) return kWord;
  uint64_t bytes = 0;
  for (const Type::Member& member : ElementOf(type).members) {
    const bool is_chars = ElementOf(*member.type).size == 1;
    const uint64_t own =
        is_chars ? member.type->size : CharBytes(*member.type, steps);
    bytes += is_chars && own == 0 ? kWord : std::min(own, kWord);
  }
  return std::min(bytes, kWord);
}

class LayoutComparison {
 public:
  std::optional<std::string> Compare(const Type& a, const Type& b,
                                     int pointer_depth) {
    if (!compared_.emplace(&a, &b).second) return std::nullopt;
    if (depth_ == kDeepestComparison || compared_.size() > kMostCompared) {
      return absl::StrCat(a.name, " is past the limits for comparing types");
    }
    ++depth_;
    std::optional<std::string> difference = CompareNew(a, b, pointer_depth);
    --depth_;
    return difference;
  }

 private:
  std::optional<std::string> CompareNew(const Type& a, const Type& b,
                                        int pointer_depth) {
    if (a.kind == Type::Kind::kOpaque || b.kind == Type::Kind::kOpaque) {
      return absl::StrCat("the debug information does not describe ", a.name,
                          " (build with -fstandalone-debug)");
    }
    // For a GPU, Clang describes a reference as a pointer.
    if ((a.kind != b.kind && !(a.is_address() && b.is_address())) ||
        a.size != b.size) {
      return a.name == b.name ? absl::StrCat("the size of ", a.name, " changed")
                              : absl::StrCat(a.name, " became ", b.name);
    }
    if (a.enumerators != b.enumerators) {
      return absl::StrCat("the constants of ", a.name, " changed");
    }
    if (a.dimensions != b.dimensions)
      return absl::StrCat("the bounds of ", a.name, " changed");
    if (a.is_address() && pointer_depth-- == 0) return std::nullopt;
    if (a.element != nullptr) {
      return Compare(*a.element, *b.element, pointer_depth);
    }
    return CompareMembers(a, b, pointer_depth);
  }

  std::optional<std::string> CompareMembers(const Type& a, const Type& b,
                                            int pointer_depth) {
    const auto place = [](const Type::Member& member) {
      return std::tie(member.name, member.offset, member.bit_offset,
                      member.bit_size);
    };
    if (a.members.size() != b.members.size()) {
      return absl::StrCat("the members of ", a.name, " changed");
    }
    for (size_t i = 0; i < a.members.size(); ++i) {
      if (place(a.members[i]) != place(b.members[i])) {
        return absl::StrCat("member ", a.members[i].name, " of ", a.name,
                            " moved or is gone");
      }
      if (auto difference =
              Compare(*a.members[i].type, *b.members[i].type, pointer_depth)) {
        return difference;
      }
    }
    return std::nullopt;
  }

  std::set<std::pair<const Type*, const Type*>> compared_;
  int depth_ = 0;
};

bool IsComplex(const Type& type) {
  return type.members.size() == 2 &&
         type.members[0].type == type.members[1].type &&
         type.members[0].type->kind == Type::Kind::kFloat &&
         type.members[1].offset == type.members[0].type->size &&
         // C's name, Fortran's and libc++'s.
         (type.members[0].name == "real" ||
          (type.is_fortran && type.members[0].name == "re") ||
          type.members[0].name == "__re_");
}

}  // namespace

const Type& ElementOf(const Type& type) {
  const Type* element = &type;
  for (int i = 0; i < kDeepestNesting && element->kind == Type::Kind::kArray;
       ++i) {
    element = element->element;
  }
  return *element;
}

std::string Subscript(const Type& type, int64_t index) {
  if (!type.is_fortran) return absl::StrCat("[", index, "]");
  if (type.kind != Type::Kind::kArray && index == 0) return "";
  std::string text;
  int64_t rest = index;
  for (const Type::Dimension& dimension : type.dimensions) {
    // Whatever lies outside the array is put down to the last subscript.
    const bool is_last = &dimension == &type.dimensions.back();
    if (!is_last && dimension.extent <= 0) break;
    int64_t within = is_last ? rest : rest % dimension.extent;
    if (!is_last) {
      rest = rest / dimension.extent - (within < 0);
      if (within < 0) within += dimension.extent;
    }
    int64_t subscript = 0;
    if (__builtin_add_overflow(dimension.lower, within, &subscript)) break;
    absl::StrAppend(&text, text.empty() ? "(" : ",", subscript);
    if (is_last) return text + ")";
  }
  return absl::StrCat("(element ", static_cast<uint64_t>(index) + 1, ")");
}

Field FieldAt(const Type& type, int64_t offset, bool with_path) {
  const Type* current = &ElementOf(type);
  const auto stride = static_cast<int64_t>(current->size);
  Field field = {.offset = offset, .element = offset};
  if (stride <= 0) return field;

  const bool is_single =
      !current->members.empty() && IsOpenEnded(current->members.back());
  field.element = is_single ? 0 : offset / stride - (offset % stride < 0);
  int64_t start = field.element * stride;
  for (int depth = 0; depth < kDeepestNesting && offset >= start; ++depth) {
    if (current->kind == Type::Kind::kArray) {
      const Type& array = *std::exchange(current, current->element);
      if (current->size == 0) break;
      const uint64_t index = (offset - start) / current->size;
      start += index * current->size;
      if (with_path) field.path += Subscript(array, index);
    } else if (current->kind == Type::Kind::kStruct) {
      const Type::Member* member = MemberAt(*current, offset - start);
      if (member == nullptr) break;
      if (IsComplex(*current))
        field.other_part =
            start + (member->offset == 0 ? member->type->size : 0);
      start += member->offset;
      if (with_path && !member->name.empty())
        absl::StrAppend(&field.path, current->is_fortran ? "%" : ".",
                        member->name);
      current = member->type;
    } else {
      if (current->is_number() || current->is_address()) {
        field.type = current;
        field.offset = start;
      }
      break;
    }
  }
  return field;
}

uint8_t ValueBits(const Type& type, int64_t offset) {
  const Type& element = ElementOf(type);
  const auto stride = static_cast<int64_t>(element.size);
  // A pointer to a base class may lead to a derived one, with other members.
  if (stride <= 0 || element.is_base) return kAllBits;
  const bool is_single =
      !element.members.empty() && IsOpenEnded(element.members.back());
  if (is_single && offset < 0) return kAllBits;
  int steps = kDeepestNesting;
  return BitsWithin(
      element, is_single ? offset : (offset % stride + stride) % stride, steps);
}

bool HasPart(const Type& type, bool (*test)(const Type& part)) {
  std::set<const Type*> seen;
  for (std::vector<const Type*> pending = {&type}; !pending.empty();) {
    const Type& part = ElementOf(*pending.back());
    pending.pop_back();
    if (!seen.insert(&part).second) continue;
    if (part.members.empty() && test(part)) return true;
    for (const Type::Member& member : part.members)
      pending.push_back(member.type);
  }
  return false;
}

bool MayHoldAddress(const Type& type) {
  int steps = kDeepestNesting;
  // An array of char can hold anything.
  return ElementOf(type).size == 1 ||
         CharBytes(type, steps) >= sizeof(uint64_t) ||
         HasPart(type, [](const Type& part) {
           return !part.is_number() || (part.size == sizeof(uint64_t) &&
                                        part.kind != Type::Kind::kFloat);
         });
}

std::optional<std::string> LayoutDifference(const Type& before,
                                            const Type& after,
                                            int pointer_depth) {
  return LayoutComparison().Compare(before, after, pointer_depth);
}

}  // namespace omprr
