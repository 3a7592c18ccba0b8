#include "formats/image/fortran_descriptor.h"

#include <map>

#include "absl/strings/str_cat.h"
#include "base/bytes.h"

namespace omprr {
namespace {

constexpr int32_t kVersion = 20240719;
constexpr uint8_t kHasAddendum = 1;
constexpr uint64_t kAddendumSize = 16;

struct Head {
  uint64_t address;
  uint64_t element_size;
  int32_t version;
  uint8_t rank;
  uint8_t type_code;
  uint8_t attribute;
  uint8_t extra;
};

struct StoredDimension {
  int64_t lower;
  int64_t extent;
  uint64_t stride;
};

// By Flang's code for each. It gives logicals those of the int_least types.
std::map<uint8_t, Type> IntrinsicTypes() {
  using Kind = Type::Kind;
  std::map<uint8_t, Type> types;
  const auto add = [&](uint8_t code, Kind kind, const char* name, int bytes) {
    types[code] = {.kind = kind,
                   .name = absl::StrCat(name, "(kind=", bytes, ")"),
                   .size = static_cast<uint64_t>(bytes),
                   .is_fortran = true};
  };
  for (int power = 0; power < 4; ++power) {
    add(7 + power, Kind::kSigned, "integer", 1 << power);
    add(power == 0 ? 39 : 12 + power, Kind::kUnsigned, "logical", 1 << power);
  }
  for (const int is_double : {0, 1}) {
    add(27 + is_double, Kind::kFloat, "real", 4 << is_double);
    add(34 + is_double, Kind::kStruct, "complex", 4 << is_double);
    const Type* part = &types[27 + is_double];
    types[34 + is_double].size *= 2;
    types[34 + is_double].members = {{"re", 0, part}, {"im", part->size, part}};
  }
  return types;
}

}  // namespace

std::optional<FortranDescriptor> FortranDescriptor::Read(
    std::string_view bytes) {
  if (bytes.size() < sizeof(Head)) return std::nullopt;
  const auto head = Load<Head>(bytes);
  const uint64_t size = sizeof(Head) + head.rank * sizeof(StoredDimension);
  if (head.version != kVersion || size > kLargest || size > bytes.size())
    return std::nullopt;
  FortranDescriptor descriptor = {
      .address = head.address,
      .element_size = head.element_size,
      .type_code = head.type_code,
      .size = size + ((head.extra & kHasAddendum) != 0 ? kAddendumSize : 0)};
  uint64_t dense_stride = head.element_size;
  for (uint64_t at = sizeof(Head); at < size; at += sizeof(StoredDimension)) {
    const auto stored = Load<StoredDimension>(&bytes[at]);
    descriptor.dimensions.push_back({stored.lower, stored.extent});
    descriptor.is_contiguous &=
        stored.extent == 1 || stored.stride == dense_stride;
    dense_stride *= stored.extent;
  }
  return descriptor;
}

const Type* FortranDescriptor::IntrinsicType() const {
  static const auto* const types = new std::map(IntrinsicTypes());
  const auto found = types->find(type_code);
  return found == types->end() || found->second.size != element_size
             ? nullptr
             : &found->second;
}

}  // namespace omprr
