#include "replayer/run/suspect_bytes.h"

#include <gtest/gtest.h>

#include <string>

namespace omprr {
namespace {

// A letter for each of three words' bytes, of which only byte 10 changed.
std::string Written(Type::Kind kind, uint64_t size, bool is_exact = true) {
  const Type type = {.kind = kind, .size = size};
  const std::string before(24, 'a');
  std::string after = before;
  after[10] = 'b';
  std::string letters;
  for (size_t at = 0; at < before.size(); ++at) {
    const Shape shape = {&type, 0, is_exact};
    letters += WasWritten(shape, kChunkSize, before, after, at) ? 'w' : '.';
  }
  return letters;
}

TEST(WasWrittenTest, APointerOrAFloatIsWrittenAsAWhole) {
  EXPECT_EQ(Written(Type::Kind::kPointer, 8), "........wwwwwwww........");
  EXPECT_EQ(Written(Type::Kind::kFloat, 4), "........wwww............");
}

TEST(WasWrittenTest, WhatMayBeWrittenInPartCountsByTheByte) {
  constexpr char kOneByte[] = "..........w.............";
  // An integer may hold bit-fields, and a long double has padding.
  EXPECT_EQ(Written(Type::Kind::kSigned, 4), kOneByte);
  EXPECT_EQ(Written(Type::Kind::kFloat, 16), kOneByte);
  EXPECT_EQ(Written(Type::Kind::kFloat, 8, /*is_exact=*/false), kOneByte);
}

}  // namespace
}  // namespace omprr
