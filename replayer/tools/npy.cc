#include "replayer/tools/npy.h"

#include <algorithm>
#include <bit>
#include <map>
#include <optional>
#include <set>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/bytes.h"

namespace omprr {
namespace {

using Kind = Type::Kind;
using Shape = std::vector<uint64_t>;

// Debug information can contain itself, so these also end the walk.
constexpr int kDeepestNesting = 32;
constexpr int kMostMembers = 1 << 16;
// NumPy's own limits.
constexpr size_t kMostDimensions = 31;
constexpr uint64_t kLargestItem = INT32_MAX;
constexpr size_t kLongestTrustedHeader = 10'000;

std::string Tuple(const Shape& shape) {
  return absl::StrCat("(", absl::StrJoin(shape, ", "),
                      shape.size() == 1 ? ",)" : ")");
}

std::string RawBytes(uint64_t size) { return absl::StrCat("'|V", size, "'"); }

std::string Quoted(std::string_view name) {
  // Python reads these escapes as C does.
  return absl::StrCat("'", absl::CEscape(std::string(name)), "'");
}

// Outermost first. 0 for one that is not fixed.
Shape DimensionsOf(const Type& type) {
  Shape shape;
  for (const Type* array = &type;
       array->kind == Kind::kArray && shape.size() <= kMostDimensions;
       array = array->element) {
    const uint64_t stride = array->element->size;
    shape.push_back(stride == 0 ? 0 : array->size / stride);
  }
  return shape;
}

bool EndsInFlexibleArray(const Type& type) {
  return type.kind == Kind::kStruct && !type.members.empty() &&
         type.members.back().type->kind == Kind::kArray &&
         type.members.back().type->size == 0;
}

std::optional<std::string> NumberDescr(const Type& type) {
  const auto code = [&](char letter) {
    return absl::StrCat(type.size == 1 ? "'|" : "'<", std::string(1, letter),
                        type.size, "'");
  };
  if (type.kind == Kind::kFloat) {
    // Other formats have these sizes too.
    const bool is_known = type.size == 4 || type.size == 8 ||
                          (type.size == 2 && type.name != "__bf16") ||
                          (type.size == 16 && type.name == "long double");
    return is_known ? std::optional(code('f')) : std::nullopt;
  }
  if (type.is_number() || type.is_address()) {
    if (type.size > kWordSize || !std::has_single_bit(type.size))
      return std::nullopt;
    if (type.size == 1 && (type.name == "bool" || type.name == "_Bool"))
      return code('b');
    return code(type.kind == Kind::kSigned ? 'i' : 'u');
  }
  // C's, or std::complex, which wraps that.
  const Type& inner =
      type.name.starts_with("complex<") && type.members.size() == 1
          ? *type.members[0].type
          : type;
  if (inner.name.starts_with("complex") && inner.members.size() == 2 &&
      inner.size == type.size && (type.size == 8 || type.size == 16) &&
      std::ranges::all_of(inner.members, [&](const Type::Member& part) {
        return part.type->kind == Kind::kFloat &&
               part.type->size == type.size / 2;
      })) {
    return code('c');
  }
  return std::nullopt;
}

class DtypeBuilder {
 public:
  bool is_too_complex() const { return is_too_complex_; }
  std::vector<std::string> notes() const {
    return {notes_.begin(), notes_.end()};
  }

  // `type` is no array.
  std::string Whole(const Type& type, int depth) {
    if (std::optional<std::string> number = NumberDescr(type)) return *number;
    if (type.kind == Kind::kStruct) return Part(type, 0, type.size, depth);
    notes_.insert(absl::StrCat("NumPy has nothing for ",
                               type.kind == Kind::kUnion ? "the union " : "",
                               type.name, ", so that is raw bytes"));
    return RawBytes(type.size);
  }

  // The bytes of a struct from `begin` to `end`.
  std::string Part(const Type& type, uint64_t begin, uint64_t end, int depth) {
    Layout layout = {.begin = begin, .end = end};
    Collect(type, 0, "", depth, layout);
    std::ranges::sort(layout.fields, {}, &Field::offset);
    std::vector<std::string> items;
    std::map<std::string, int> uses;
    uint64_t covered = begin;
    const auto add = [&](const std::string& wanted, const std::string& format) {
      std::string name = wanted;
      if (const int use = ++uses[wanted]; use > 1)
        absl::StrAppend(&name, "#", use);
      items.push_back(absl::StrCat("(", Quoted(name), ", ", format, ")"));
    };
    const auto fill_until = [&](uint64_t offset) {
      if (offset == covered) return;
      // NumPy takes a field without a name for padding, and hides it.
      if (layout.has_unnamed_bytes) {
        add(absl::StrCat("bytes_", covered), RawBytes(offset - covered));
      } else {
        items.push_back(absl::StrCat("('', ", RawBytes(offset - covered), ")"));
      }
    };
    for (const Field& field : layout.fields) {
      if (field.offset < covered) {
        notes_.insert(absl::StrCat("the members of ", type.name,
                                   " overlap, so that is raw bytes"));
        return RawBytes(end - begin);
      }
      fill_until(field.offset);
      add(field.name, field.format);
      covered = field.offset + field.size;
    }
    fill_until(end);
    return absl::StrCat("[", absl::StrJoin(items, ", "), "]");
  }

 private:
  struct Field {
    std::string name;
    uint64_t offset;
    uint64_t size;
    std::string format;  // The dtype, and any shape.
  };

  struct Layout {
    uint64_t begin;
    uint64_t end;
    std::vector<Field> fields;
    bool has_unnamed_bytes = false;
  };

  // Base classes and anonymous structs give their members to the outer struct.
  void Collect(const Type& type, uint64_t base, const std::string& prefix,
               int depth, Layout& layout) {
    for (const Type::Member& member : type.members) {
      is_too_complex_ |= depth > kDeepestNesting || ++members_ > kMostMembers ||
                         member.offset > kLargestItem;
      if (is_too_complex_) return;
      const Type& inner = *member.type;
      const uint64_t offset = base + member.offset;
      const bool is_whole =
          offset >= layout.begin && Fits(offset, inner.size, layout.end);
      if (member.bit_size != 0) {
        layout.has_unnamed_bytes = true;
        notes_.insert(absl::StrCat("the bit-fields of ", type.name,
                                   " are raw bytes, in fields named bytes_N"));
      } else if (inner.kind == Kind::kStruct &&
                 (member.name.empty() || inner.members.empty() || !is_whole)) {
        Collect(inner, offset,
                member.name.empty() ? prefix : prefix + member.name + ".",
                depth + 1, layout);
      } else {
        const std::string name = member.name.empty()
                                     ? absl::StrCat(prefix, "unnamed_", offset)
                                     : prefix + member.name;
        AddField(name, inner, offset, is_whole, depth, layout);
      }
    }
  }

  void AddField(const std::string& name, const Type& type, uint64_t offset,
                bool is_whole, int depth, Layout& layout) {
    const Type& element = ElementOf(type);
    Shape shape = DimensionsOf(type);
    is_too_complex_ |= shape.size() > kMostDimensions;
    if (element.size == 0) {
      layout.has_unnamed_bytes |= type.kind != Kind::kArray;
      return;
    }
    Field field = {name, offset, type.size};
    if (!is_whole || type.size == 0) {
      // A flexible array, or a section of an array.
      const bool is_open = type.size == 0 && offset <= layout.end;
      const uint64_t end = is_open || !Fits(offset, type.size, layout.end)
                               ? layout.end
                               : offset + type.size;
      const uint64_t skipped =
          offset >= layout.begin
              ? 0
              : (layout.begin - offset - 1) / element.size + 1;
      field.offset += skipped * element.size;
      if (shape.empty() || !Fits(field.offset, element.size, end)) return;
      shape = {(end - field.offset) / element.size};
      field.size = shape[0] * element.size;
      if (skipped > 0)
        notes_.insert(absl::StrCat(name, " starts at its element ", skipped));
    }
    // The dimensions must account for the size, or later fields would shift.
    uint64_t count = field.size / element.size;
    for (const uint64_t dimension : shape)
      count = dimension != 0 && count % dimension == 0 ? count / dimension : 0;
    is_too_complex_ |= count != 1 || field.size % element.size != 0;
    field.format = Whole(element, depth + 1);
    if (!shape.empty()) absl::StrAppend(&field.format, ", ", Tuple(shape));
    layout.fields.push_back(std::move(field));
  }

  std::set<std::string> notes_;
  int members_ = 0;
  bool is_too_complex_ = false;
};

NpyArray PlainBytes(int64_t origin, uint64_t size, std::string_view why) {
  return {.descr = "'|u1'",
          .shape = {size},
          .size = size,
          .first_index = -origin,
          .notes = {std::string(why)}};
}

// Keeps as many of the type's own dimensions as the elements fill.
Shape ShapeOf(const Shape& dimensions, int64_t first, uint64_t count,
              bool is_object) {
  Shape shape;
  uint64_t unit = 1;
  for (size_t i = dimensions.size();
       i-- > 0 && shape.size() < kMostDimensions;) {
    const uint64_t dimension = dimensions[i];
    if (dimension == 0 || count / unit % dimension != 0 ||
        first % static_cast<int64_t>(unit * dimension) != 0) {
      break;
    }
    unit *= dimension;
    shape.insert(shape.begin(), dimension);
  }
  // For a GPU, Clang describes a reference to an array as a pointer to it.
  const bool is_single = count == unit && first == 0 &&
                         shape.size() == dimensions.size() &&
                         (is_object || !shape.empty());
  if (!is_single) shape.insert(shape.begin(), count / unit);
  return shape;
}

// A section stays flat, unless it is of whole planes of the last dimension.
void ShapeAsFortran(const Type& type, uint64_t count, NpyArray& array) {
  array.shape = {count};
  if (type.kind != Kind::kArray && count == 1) array.shape.clear();
  if (type.dimensions.empty()) return;
  Shape shape;
  uint64_t plane = 1;
  for (size_t i = 0; i + 1 < type.dimensions.size(); ++i) {
    const int64_t extent = type.dimensions[i].extent;
    if (extent <= 0 || count / plane % extent != 0) return;
    shape.push_back(extent);
    plane *= extent;
  }
  if (array.first_index % static_cast<int64_t>(plane) != 0) return;
  shape.push_back(count / plane);
  array.shape = std::move(shape);
  array.is_in_fortran_order = true;
  array.notes.push_back(absl::StrCat("NumPy's first element is Fortran's ",
                                     Subscript(type, array.first_index)));
}

}  // namespace

std::string NpyArray::ShapeText() const { return Tuple(shape); }

std::string NpyArray::Header() const {
  constexpr uint64_t kAlignment = 64;
  std::string text = absl::StrCat("{'descr': ", descr, ", 'fortran_order': ",
                                  is_in_fortran_order ? "True" : "False",
                                  ", 'shape': ", ShapeText(), ", }");
  // Version 2 differs only in the width of the length.
  const char version = text.size() + kAlignment > UINT16_MAX ? 2 : 1;
  const std::string magic = {'\x93', 'N', 'U', 'M', 'P', 'Y', version, 0};
  const size_t length_size = 2 * version;
  const size_t start = magic.size() + length_size;
  text.resize(RoundUp(start + text.size() + 1, kAlignment) - start - 1, ' ');
  text += '\n';
  const uint32_t length = text.size();
  return absl::StrCat(magic, AsBytes(length).substr(0, length_size), text);
}

NpyArray DescribeAsNpy(const Type* type, int64_t origin, uint64_t size,
                       bool is_object) {
  constexpr int64_t kFarthestOrigin = int64_t{1} << 60;
  if (origin > kFarthestOrigin || origin < -kFarthestOrigin)
    return PlainBytes(0, size, "its start is unknown, so these are its bytes");
  if (type == nullptr || ElementOf(*type).size == 0) {
    return PlainBytes(origin, size,
                      "its type is unknown, so these are its bytes; record a "
                      "program built with -g, or give a `type` in a --policy");
  }
  constexpr std::string_view kTooComplex =
      "its type is too large or intricate for NumPy, so these are its bytes";
  const Type& element = ElementOf(*type);
  if (element.size > kLargestItem) return PlainBytes(origin, size, kTooComplex);
  const auto stride = static_cast<int64_t>(element.size);
  const uint64_t offset = (origin % stride + stride) % stride;
  const uint64_t count = offset < size ? (size - offset) / stride : 0;

  DtypeBuilder builder;
  NpyArray array = {.type_name = element.name};
  // Where the region starts within an element.
  const uint64_t begin = (stride - offset) % stride;
  const bool is_flexible = EndsInFlexibleArray(element) && origin == 0;
  if (is_flexible || (element.kind == Kind::kStruct && count == 0 &&
                      Fits(begin, size, stride))) {
    if (size > kLargestItem) return PlainBytes(origin, size, kTooComplex);
    array.descr = builder.Part(element, begin, begin + size, 0);
    array.size = size;
    array.first_index = (-origin - static_cast<int64_t>(begin)) / stride;
    if (!is_flexible)
      array.notes.emplace_back(
          "only part of it was mapped; a member that was not holds no real "
          "value");
  } else if (count == 0) {
    return PlainBytes(origin, size,
                      "no whole element was mapped, so these are its bytes");
  } else {
    array.descr = builder.Whole(element, 0);
    array.offset = offset;
    array.size = count * stride;
    array.first_index = (static_cast<int64_t>(offset) - origin) / stride;
    if (type->is_fortran) {
      ShapeAsFortran(*type, count, array);
    } else {
      array.shape =
          ShapeOf(DimensionsOf(*type), array.first_index, count, is_object);
    }
    if (array.size < size) {
      array.notes.push_back(absl::StrCat("left out ", size - array.size,
                                         " bytes that make no whole element"));
    }
  }
  if (builder.is_too_complex()) return PlainBytes(origin, size, kTooComplex);
  for (std::string& note : builder.notes())
    array.notes.push_back(std::move(note));
  if (const size_t header = array.Header().size();
      header > kLongestTrustedHeader) {
    array.notes.push_back(absl::StrCat(
        "its type is long, so give numpy.load max_header_size=", header));
  }
  return array;
}

}  // namespace omprr
