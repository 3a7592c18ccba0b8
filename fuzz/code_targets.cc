// Device images, the containers that hold them, and LLVM's recordings.

#include <lz4.h>
#include <zlib.h>
#include <zstd.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/bytes.h"
#include "formats/containers/unpack.h"
#include "formats/image/code_image.h"
#include "formats/image/debug_info.h"
#include "formats/image/image_layout.h"
#include "formats/recordings/conversion.h"
#include "formats/recordings/import.h"
#include "fuzz/scratch.h"
#include "fuzz/target.h"
#include "replayer/tools/npy.h"
#include "replayer/verdict/difference.h"

namespace omprr::fuzz {
namespace {

void UseType(const Type* type) {
  if (type == nullptr) return;
  const std::string before(96, '\x3f');
  const std::string after(96, '\xff');
  MayHoldAddress(*type);
  LayoutDifference(*type, *type, /*pointer_depth=*/3);
  for (const int64_t origin : {0, 12, -20}) {
    DifferenceFinder finder("v", {type, origin, /*is_exact=*/origin == 0},
                            before.size());
    finder.Compare(0, before, after);
    Require(finder.result().has_value(), "no type hides a difference");
    FindNewNonFinite(*type, -origin, before, after);
    const NpyArray array = DescribeAsNpy(type, origin, before.size(), false);
    Require(Fits(array.offset, array.size, before.size()),
            "an array lies within its region");
  }
}

void RunImage(std::string_view image) {
  DescribeImage(image).Label();
  const ImageLayout layout = ReadImageLayout(image).value_or(ImageLayout());
  DebugInfo info(image);
  for (const std::string& kernel : layout.kernels) {
    info.SourceFile(kernel);
    const auto parameters = info.Parameters(kernel);
    if (!parameters.has_value()) continue;
    for (const KernelParameter& parameter : *parameters) {
      UseType(parameter.type);
      UseType(parameter.type->element);
    }
  }
  for (const auto& [key, symbol] : layout.symbols) {
    if (symbol.is_variable) UseType(info.VariableType(symbol.value));
  }
}

const Target kImage(
    "image", RunImage,
    [] {
      return Seeds{SubjectImage("host"), SubjectImage("cuda"),
                   SubjectImage("hsa"), DataFile("subject_compressed")};
    },
    MutateElf);

void RunContainer(std::string_view file) {
  const absl::StatusOr<UnpackedImages> unpacked = UnpackImages(file);
  if (!unpacked.ok()) return;
  for (const std::string& image : unpacked->images) {
    DescribeImage(image);
    ReadImageLayout(image).IgnoreError();
    if (const auto exported = WithVariablesExported(image); exported.ok()) {
      Require(exported->size() == image.size(), "exporting moves nothing");
    }
  }
}

template <typename... Numbers>
std::string Packed(Numbers... numbers) {
  return absl::StrCat(AsBytes(numbers)...);
}

std::string Fatbin(const std::string& data, uint64_t flags, uint64_t raw_size) {
  const std::string entry =
      Packed(1, 64, data.size(), static_cast<uint32_t>(data.size())) +
      std::string(20, '\0') + Packed(flags, 0UL, raw_size) + data;
  return "\x50\xed\x55\xba" + Packed(16 << 16 | 1, entry.size()) + entry;
}

Seeds ContainerSeeds() {
  const std::string ptx =
      ".version 8.5 /* a */\n.target sm_90a, debug // b\n"
      ".entry __omp_offloading_1_2_f_l3() {}\n";
  const std::string bundle =
      "__CLANG_OFFLOAD_BUNDLE__" + Packed(1UL, 56UL, ptx.size(), 0UL) + ptx;
  const std::string binary = "\x10\xff\x10\xad" +
                             Packed(2, 72 + ptx.size(), 32UL, 1UL) +
                             Packed(0UL, 0UL, 0UL, 72UL, ptx.size()) + ptx;
  constexpr int kRoom = 1024;
  std::string zstd(kRoom, '\0');
  zstd.resize(
      ZSTD_compress(zstd.data(), kRoom, bundle.data(), bundle.size(), 1));
  std::string lz4(kRoom, '\0');
  lz4.resize(LZ4_compress_default(ptx.data(), lz4.data(), ptx.size(), kRoom));
  std::string zlib(kRoom, '\0');
  uLongf size = kRoom;
  compress(reinterpret_cast<Bytef*>(zlib.data()), &size,
           reinterpret_cast<const Bytef*>(bundle.data()), bundle.size());
  zlib.resize(size);
  const Seeds seeds = {
      ptx,
      bundle,
      binary + binary,
      Fatbin(bundle, 0, 0),
      Fatbin(lz4, 0x2000, ptx.size()),
      Fatbin(zstd, 0x8000, bundle.size()),
      "CCOB" + Packed(1, static_cast<uint32_t>(bundle.size()), 0UL) + zlib,
      "CCOB" + Packed(1 << 16 | 3, 32 + zstd.size(), bundle.size(), 0UL) + zstd,
      DataFile("../formats/containers/sample19.bc"),
      DataFile("../formats/containers/sample22.bc"),
      DataFile("subject_compressed")};
  for (const std::string& seed : seeds) {
    Require(UnpackImages(seed).ok(), "a seed is a container");
  }
  return seeds;
}

const Target kContainer("container", RunContainer, ContainerSeeds,
                        [](std::string& input, Random& random) {
                          if (random() % 2 == 0) return MutateBytes(input);
                          MutateElf(input, random);
                        });

// An input is a recording's files but the image, with this between them.
constexpr char kNextFile[] = "\nNEXT\n";

absl::Status Import(std::string_view input) {
  static const std::string kCode = SubjectImage("cuda");
  std::vector<std::string> files = absl::StrSplit(input, kNextFile);
  const FileOpener open =
      [&](const std::string& path) -> absl::StatusOr<RecordingFile> {
    if (path == "k.image") return RecordingFile::FromBytes(path, kCode);
    const size_t index = path == "k.json"           ? 0
                         : path == "k.globals"      ? 1
                         : path.ends_with("output") ? 3
                                                    : 2;
    if (index >= files.size()) return absl::NotFoundError(path);
    return RecordingFile::FromBytes(path, files[index]);
  };
  const absl::StatusOr<Recording> recording = ReadRecording("k.json", open);
  if (!recording.ok()) return recording.status();
  return WriteAsCapture(*recording, "k.json", std::nullopt, ScratchPath("out"));
}

Seeds RecordingSeeds() {
  const std::string start = absl::StrCat(
      R"({"Name":")", ReadImageLayout(SubjectImage("cuda"))->kernels.at(0),
      R"(","DeviceId":0,"LoopTripCount":4,"NumArgs":2,"ArgOffsets":[0,8],)",
      R"("ArgPtrs":[-1,4096],)");
  const std::string name("steps", sizeof("steps"));
  const std::string before = Packed(4104UL, 1UL << 44);
  const std::string after = Packed(1UL << 45, 2.5);
  const auto join = [](const Seeds& files) {
    return absl::StrJoin(files, kNextFile);
  };
  const Seeds seeds = {
      join({start + R"("BumpAllocVAStart":4096,"DeviceMemorySize":16,)"
                    R"("NumTeamsClause":1,"ThreadLimitClause":32})",
            name + Packed(4, 3), before, after}),
      join({start + R"("VAllocAddr":4096,"VAllocSize":64,"NumTeams":1,)"
                    R"("NumThreads":32,"SharedMemorySize":0})",
            Packed(1, 6, 4UL) + name + Packed(3), before, after})};
  for (const std::string& seed : seeds) {
    const absl::Status status = Import(seed);
    Require(status.ok(), status.message());
  }
  return seeds;
}

const Target kRecording(
    "recording", [](std::string_view input) { Import(input).IgnoreError(); },
    RecordingSeeds);

}  // namespace
}  // namespace omprr::fuzz
