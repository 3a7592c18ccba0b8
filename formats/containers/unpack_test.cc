// The versions that no installed tool writes, built here from their
// descriptions, and input that is damaged or past a limit.

#include "formats/containers/unpack.h"

#include <zlib.h>
#include <zstd.h>

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/bytes.h"
#include "base/status_matchers.h"
#include "formats/image/code_image.h"
#include "formats/image/image_layout.h"
#include "gtest/gtest.h"

namespace omprr {
namespace {

using testing::ElementsAre;

constexpr char kOld[] = ".version 7.0\n.target sm_70\n";
constexpr char kNew[] =
    "// .target sm_1\n.version 8.5 /* a */ .target sm_90a, debug\n"
    ".file 1 \".entry __omp_offloading_1_2_no_l1\"\n"
    ".weak .entry __omp_offloading_1_2_f_l3(.param .u64 p) {}\n";

template <typename... Numbers>
std::string Packed(Numbers... numbers) {
  return absl::StrCat(AsBytes(numbers)...);
}
uint16_t U16(uint64_t value) { return static_cast<uint16_t>(value); }
uint32_t U32(uint64_t value) { return static_cast<uint32_t>(value); }
uint64_t U64(uint64_t value) { return value; }

std::string Zlib(const std::string& raw) {
  uLongf size = compressBound(raw.size());
  std::string packed(size, '\0');
  compress(reinterpret_cast<Bytef*>(packed.data()), &size,
           reinterpret_cast<const Bytef*>(raw.data()), raw.size());
  return packed.substr(0, size);
}

std::string Zstd(const std::string& raw) {
  std::string packed(ZSTD_compressBound(raw.size()), '\0');
  packed.resize(
      ZSTD_compress(packed.data(), packed.size(), raw.data(), raw.size(), 3));
  return packed;
}

// Every one of its entries is `image`.
std::string Bundle(const std::string& image, uint64_t count = 1) {
  std::string bundle = "__CLANG_OFFLOAD_BUNDLE__" + Packed(count);
  for (uint64_t i = 0; i < count; ++i) {
    bundle += Packed(32 + 26 * count, image.size(), U64(2)) + "id";
  }
  return bundle + image;
}

std::string Compressed(int version, int method, const std::string& data,
                       uint64_t raw_size) {
  const std::string sizes[] = {Packed(U32(raw_size)),
                               Packed(U32(24 + data.size()), U32(raw_size)),
                               Packed(32 + data.size(), raw_size)};
  return "CCOB" + Packed(U16(version), U16(method)) + sizes[version - 1] +
         Packed(U64(0)) + data;
}

std::string OffloadBinary2(const std::string& first,
                           const std::string& second) {
  constexpr uint64_t kImagesAt = 32 + 3 * 40;
  const auto entry = [](uint32_t flags, uint64_t offset, uint64_t size) {
    return Packed(U16(5), U16(1), flags, U64(0), U64(0), offset, size);
  };
  return "\x10\xff\x10\xad" +
         Packed(U32(2), kImagesAt + first.size() + second.size(), U64(32),
                U64(3)) +
         entry(0, kImagesAt, first.size()) + entry(/*metadata*/ 1, 0, 4) +
         entry(0, kImagesAt + first.size(), second.size()) + first + second;
}

std::string ZstdFatbin(const std::string& image) {
  const std::string data = Zstd(image);
  return Packed(U32(0xba55ed50), U16(1), U16(16), 64 + data.size(), U16(1),
                U16(0x101), U32(64), data.size(), U32(data.size())) +
         std::string(20, '\0') + Packed(U64(0x8011), U64(0), image.size()) +
         data;
}

std::vector<std::string> ImagesOf(const std::string& file) {
  const absl::StatusOr<UnpackedImages> unpacked = UnpackImages(file);
  EXPECT_TRUE(unpacked.ok()) << unpacked.status();
  return unpacked.value_or(UnpackedImages()).images;
}

TEST(UnpackTest, ReadsEveryCompressedBundle) {
  const std::string plain = Bundle(kOld);
  for (const int version : {1, 2, 3}) {
    EXPECT_THAT(ImagesOf(Compressed(version, 0, Zlib(plain), plain.size())),
                ElementsAre(kOld));
    EXPECT_THAT(ImagesOf(Compressed(version, 1, Zstd(plain), plain.size())),
                ElementsAre(kOld));
  }
}

TEST(UnpackTest, ReadsAnOffloadBinaryOfVersion2) {
  EXPECT_THAT(ImagesOf(OffloadBinary2(kOld, kNew)), ElementsAre(kOld, kNew));
}

TEST(UnpackTest, ReadsAZstdFatbinInsideAnotherContainer) {
  const std::string padded = kNew + std::string(3, '\0');
  EXPECT_THAT(ImagesOf(OffloadBinary2(ZstdFatbin(padded), kOld)),
              ElementsAre(kNew, kOld));
}

TEST(UnpackTest, ReadsContainersInARow) {
  const std::string second = Bundle(kNew);
  EXPECT_THAT(ImagesOf(Bundle(kOld) + std::string(5, '\0') +
                       Compressed(3, 1, Zstd(second), second.size())),
              ElementsAre(kOld, kNew));
}

TEST(UnpackTest, RefusesEveryCutContainer) {
  const std::string plain = Bundle(kOld);
  for (const std::string& file :
       {plain, Compressed(1, 0, Zlib(plain), plain.size()),
        Compressed(2, 1, Zstd(plain), plain.size()),
        Compressed(3, 1, Zstd(plain), plain.size()), OffloadBinary2(kOld, kNew),
        ZstdFatbin(kOld)}) {
    for (size_t size = 0; size < file.size(); ++size) {
      EXPECT_FALSE(UnpackImages(file.substr(0, size)).ok()) << size;
    }
  }
}

TEST(UnpackTest, RefusesAWrongSize) {
  const std::string plain = Bundle(kOld);
  for (const uint64_t size :
       {plain.size() - 1, plain.size() + 1, U64(1 << 30)}) {
    EXPECT_THAT(UnpackImages(Compressed(3, 0, Zlib(plain), size)),
                FailsWith("damaged"));
    EXPECT_THAT(UnpackImages(Compressed(3, 1, Zstd(plain), size)),
                FailsWith("damaged"));
  }
}

TEST(UnpackTest, HasLimits) {
  EXPECT_THAT(UnpackImages(Compressed(3, 1, "x", U64(1) << 60)),
              FailsWith("2 GiB"));
  EXPECT_THAT(UnpackImages(Bundle(std::string(1 << 20, 'x'), 4096)),
              FailsWith("2 GiB"));
  EXPECT_THAT(UnpackImages("__CLANG_OFFLOAD_BUNDLE__" + Packed(~U64(0))),
              FailsWith("65,536 entries"));
  EXPECT_THAT(UnpackImages(Bundle(Bundle(kOld, 300), 300)),
              FailsWith("65,536 entries"));
  std::string nested = kOld;
  for (int depth = 0; depth < 8; ++depth) nested = Bundle(nested);
  EXPECT_THAT(ImagesOf(nested), ElementsAre(kOld));
  EXPECT_THAT(UnpackImages(Bundle(nested)), FailsWith("nest more than 8"));
}

TEST(UnpackTest, RefusesEmptyContainersAndLaterVersions) {
  EXPECT_THAT(UnpackImages(Bundle("")), FailsWith("nothing in it"));
  EXPECT_THAT(UnpackImages("CCOB" + Packed(U16(4), U16(1))),
              FailsWith("unknown version 4"));
}

TEST(PtxTest, PassesOverCommentsAndStrings) {
  EXPECT_EQ(DescribeImage(kNew).Label(), "sm_90a (ptx)");
  EXPECT_THAT(ReadImageLayout(kNew)->kernels,
              ElementsAre("__omp_offloading_1_2_f_l3"));
}

}  // namespace
}  // namespace omprr
