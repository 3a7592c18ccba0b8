#include "replayer/explain/perturbation.h"

#include <cmath>
#include <random>

#include "base/bytes.h"

namespace omprr {
namespace {

// `unit` is from 0 to 1.
double Moved(double value, double unit, Perturbation how) {
  switch (how) {
    case Perturbation::kGentle:
      return value == 0 ? unit / 256 : value * (1 + unit / 256);
    case Perturbation::kBold:
      return (value == 0 ? 1 : value) * (4 * unit - 2);
    case Perturbation::kSlight:
      break;
  }
  return value * (1 + unit * 0x1p-20);
}

template <typename Number>
void Move(char* bytes, double unit, Perturbation how) {
  const auto moved = static_cast<Number>(Moved(Load<Number>(bytes), unit, how));
  if (std::isfinite(moved)) Store(bytes, moved);
}

}  // namespace

void Perturb(const Shape& shape, uint64_t offset, Perturbation how,
             uint64_t seed, std::span<char> bytes) {
  // Where the type may not describe all of it, an index could pass for a float.
  if (!shape.is_exact || !HasPart(*shape.type, [](const Type& part) {
        return part.kind == Type::Kind::kFloat;
      })) {
    return;
  }
  std::seed_seq place = {seed >> 32, seed, offset >> 32, offset};
  std::mt19937_64 random(place);
  for (size_t at = 0; at < bytes.size();) {
    const int64_t position = offset + at - shape.origin;
    const Field field = FieldAt(*shape.type, position);
    if (field.type == nullptr || field.type->kind != Type::Kind::kFloat ||
        field.offset != position || field.type->size == 0 ||
        field.type->size > bytes.size() - at) {
      ++at;
      continue;
    }
    const double unit = (random() >> 11) * 0x1p-53;
    if (field.type->size == sizeof(float)) Move<float>(&bytes[at], unit, how);
    if (field.type->size == sizeof(double)) Move<double>(&bytes[at], unit, how);
    at += field.type->size;
  }
}

}  // namespace omprr
