#include "sim/cuda/ptx/syntax.h"

#include <bit>

namespace omprr::sim::ptx {

std::optional<Type> Type::Named(std::string_view name) {
  static constexpr std::pair<std::string_view, Type> kTypes[] = {
      {"b8", {kBits, 8}},
      {"b16", {kBits, 16}},
      {"b32", {kBits, 32}},
      {"b64", {kBits, 64}},
      {"b128", {kBits, 128}},
      {"u8", {kUnsigned, 8}},
      {"u16", {kUnsigned, 16}},
      {"u32", {kUnsigned, 32}},
      {"u64", {kUnsigned, 64}},
      {"s8", {kSigned, 8}},
      {"s16", {kSigned, 16}},
      {"s32", {kSigned, 32}},
      {"s64", {kSigned, 64}},
      {"f16", {kFloat, 16}},
      {"f16x2", {kFloat, 32, true}},
      {"bf16", {kBfloat, 16}},
      {"bf16x2", {kBfloat, 32, true}},
      {"f32", kF32},
      {"f64", kF64},
      {"pred", kPred},
  };
  for (const auto& [type_name, type] : kTypes) {
    if (type_name == name) return type;
  }
  return std::nullopt;
}

std::optional<Space> SpaceNamed(std::string_view name) {
  if (name == "global") return Space::kGlobal;
  if (name == "const") return Space::kConst;
  if (name == "shared" || name == "shared::cta") return Space::kShared;
  if (name == "local") return Space::kLocal;
  if (name == "param") return Space::kParam;
  if (name == "reg") return Space::kRegister;
  return std::nullopt;
}

uint64_t Literal::As(Type wanted) const {
  if (wanted == kPred) return bits != 0 ? ~uint64_t{0} : 0;
  if (wanted == type || (wanted != kF32 && wanted != kF64)) return bits;
  double value = static_cast<double>(static_cast<int64_t>(bits));
  if (type == kF32) value = std::bit_cast<float>(static_cast<uint32_t>(bits));
  if (type == kF64) value = std::bit_cast<double>(bits);
  return wanted == kF64 ? std::bit_cast<uint64_t>(value)
                        : std::bit_cast<uint32_t>(static_cast<float>(value));
}

}  // namespace omprr::sim::ptx
