#include "replayer/explain/perturbation.h"

#include <array>
#include <cmath>
#include <cstddef>

#include "gtest/gtest.h"

namespace omprr {
namespace {

const Type kDouble = {.kind = Type::Kind::kFloat, .size = 8};
const Type kFloat = {.kind = Type::Kind::kFloat, .size = 4};
const Type kInt = {.kind = Type::Kind::kSigned, .size = 4};
const Type kPointer = {
    .kind = Type::Kind::kPointer, .size = 8, .element = &kDouble};

template <typename Value>
Value Perturbed(Value value, const Shape& shape,
                Perturbation how = Perturbation::kGentle, uint64_t seed = 1) {
  Perturb(shape, 0, how, seed,
          {reinterpret_cast<char*>(&value), sizeof(value)});
  return value;
}

TEST(PerturbationTest, LeavesIndexesAndPointersAlone) {
  struct Cell {
    int index;
    float weight;
    const void* next;
    double value;
  };
  const Type type = {.kind = Type::Kind::kStruct,
                     .size = sizeof(Cell),
                     .members = {{"index", offsetof(Cell, index), &kInt},
                                 {"weight", offsetof(Cell, weight), &kFloat},
                                 {"next", offsetof(Cell, next), &kPointer},
                                 {"value", offsetof(Cell, value), &kDouble}}};
  const Cell cell = {7, 1, &type, 2};
  for (const Cell& moved :
       Perturbed(std::array{cell, cell}, {&type, 0, true})) {
    EXPECT_EQ(moved.index, 7);
    EXPECT_EQ(moved.next, &type);
    EXPECT_GT(moved.weight, 1);
    EXPECT_GT(moved.value, 2);
  }
}

TEST(PerturbationTest, LeavesUnionsAndDoubtfulTypesAlone) {
  const Type either = {
      .kind = Type::Kind::kUnion,
      .size = 8,
      .members = {{"value", 0, &kDouble}, {"p", 0, &kPointer}}};
  EXPECT_EQ(Perturbed(2.0, {&either, 0, true}), 2);
  EXPECT_EQ(Perturbed(2.0, {&kDouble, 0, false}), 2);
  EXPECT_EQ(Perturbed(2.0, {}), 2);
}

TEST(PerturbationTest, KeepsWholePartsSignsAndWhatIsNotFinite) {
  const std::array<double, 6> values = {200, -3, 0, INFINITY, NAN, 1.797e308};
  const auto moved = Perturbed(values, {&kDouble, 0, true});
  for (int i = 0; i < 3; ++i) {
    EXPECT_NE(moved[i], values[i]);
    EXPECT_EQ(std::trunc(moved[i]), values[i]);
  }
  EXPECT_EQ(moved[3], INFINITY);
  EXPECT_TRUE(std::isnan(moved[4]));
  EXPECT_TRUE(std::isfinite(moved[5]));
}

TEST(PerturbationTest, FollowsItsSeedAndItsStrength) {
  const Shape shape = {&kDouble, 0, true};
  EXPECT_EQ(Perturbed(1.0, shape), Perturbed(1.0, shape));
  EXPECT_NE(Perturbed(1.0, shape),
            Perturbed(1.0, shape, Perturbation::kGentle, 2));
  EXPECT_EQ(Perturbed(0.0, shape, Perturbation::kSlight), 0);
  std::array<double, 32> ones;
  ones.fill(1);
  EXPECT_LT(std::ranges::min(Perturbed(ones, shape, Perturbation::kBold)), 0);
}

}  // namespace
}  // namespace omprr
