// Files whose checksums are right, but that ask for too much.

#include <fcntl.h>
#include <unistd.h>
#include <zstd.h>

#include <string>

#include "base/status_matchers.h"
#include "formats/capture/capture_reader.h"
#include "formats/capture/capture_writer.h"
#include "gtest/gtest.h"

namespace omprr {
namespace {

class CaptureLimitsTest : public testing::Test {
 protected:
  CaptureLimitsTest() {
    file_.Append(RecordKind::kProcess, "");
    pb::Module module;
    module.set_id(0);
    module.add_images();
    Add(RecordKind::kModule, module);
    pb::Kernel kernel;
    kernel.set_id(0);
    Add(RecordKind::kKernel, kernel);
    pb::Device device;
    device.set_id(0);
    Add(RecordKind::kDevice, device);
  }

  uint64_t Add(RecordKind kind, const google::protobuf::MessageLite& message) {
    return file_.Append(kind, message.SerializeAsString()).offset;
  }

  void AddLaunch(std::string_view inputs) {
    pb::Launch launch;
    launch.set_inputs_offset(file_.Append(RecordKind::kInputs, inputs).offset);
    Add(RecordKind::kLaunch, launch);
  }

  absl::Status Verify() {
    file_.Append(RecordKind::kEnd, "");
    RETURN_IF_ERROR(file_.Flush());
    ASSIGN_OR_RETURN(const auto reader, CaptureReader::Open(path_));
    return reader->Verify();
  }

  const std::string path_ = testing::TempDir() + "/limits.omprr";
  RecordWriter file_{
      Descriptor(open(path_.c_str(), O_RDWR | O_CREAT | O_TRUNC, 0600))};
};

TEST_F(CaptureLimitsTest, TheFileIsOtherwiseSound) { ASSERT_OK(Verify()); }

TEST_F(CaptureLimitsTest, RecordSize) {
  ASSERT_OK(file_.Flush());
  const RecordHeader header = {RecordKind::kLaunch, UINT32_MAX, 0,
                               file_.size()};
  ASSERT_OK(
      WriteAt(file_.fd(), header.offset, AsBytes(EncodeRecordHeader(header))));
  ASSERT_OK_AND_ASSIGN(const auto reader, CaptureReader::Open(path_));
  EXPECT_THAT(reader->damage(), FailsWith("past the limit of 256"));
}

TEST_F(CaptureLimitsTest, Fields) {
  std::string empty_regions;
  for (uint64_t i = 0; i <= kMostFields; ++i) empty_regions.append("\x12", 2);
  AddLaunch(empty_regions);
  EXPECT_THAT(Verify(), FailsWith("past the limit of 8,388,608 fields"));
}

TEST_F(CaptureLimitsTest, LaunchSize) {
  pb::Inputs inputs;
  inputs.add_regions()->mutable_contents()->set_size(kMostLaunchBytes);
  inputs.add_regions()->mutable_contents()->set_size(1);
  AddLaunch(inputs.SerializeAsString());
  EXPECT_THAT(Verify(), FailsWith("memory is past the limit"));
}

TEST_F(CaptureLimitsTest, CodeSize) {
  pb::Module module;
  module.set_id(1);
  module.add_images()->mutable_contents()->set_size(UINT64_MAX);
  Add(RecordKind::kModule, module);
  EXPECT_THAT(Verify(), FailsWith("code is past the limit"));
}

TEST_F(CaptureLimitsTest, Definitions) {
  pb::Kernel kernel;
  kernel.set_id(kMostDefinitions);
  Add(RecordKind::kKernel, kernel);
  EXPECT_THAT(Verify(), FailsWith("id is past the limit"));
}

TEST_F(CaptureLimitsTest, Decompression) {
  const std::string zeros(kChunkSize + 1, '\0');
  std::string frame(1000, '\0');
  frame.resize(
      ZSTD_compress(frame.data(), frame.size(), zeros.data(), zeros.size(), 1));
  file_.Append(RecordKind::kCompressedChunk, frame);
  EXPECT_THAT(Verify(), FailsWith("not zstd data of 64 KiB or less"));
}

TEST_F(CaptureLimitsTest, PatchDepth) {
  uint64_t base = file_.Append(RecordKind::kRawChunk, "bytes").offset;
  for (uint32_t i = 0; i <= kMostPatchDepth; ++i) {
    base = file_.Append(RecordKind::kPatchChunk, AsBytes(base)).offset;
  }
  EXPECT_THAT(Verify(),
              FailsWith(absl::StrCat(base, ": the chunk's patches are past")));
}

TEST_F(CaptureLimitsTest, APatchOfItself) {
  file_.Append(RecordKind::kPatchChunk, AsBytes(file_.size()));
  EXPECT_THAT(Verify(), FailsWith("no earlier chunk"));
}

TEST_F(CaptureLimitsTest, TheWriterStopsFirst) {
  CaptureWriter writer(Descriptor(open(path_.c_str(), O_RDWR | O_TRUNC)), {});
  pb::Inputs inputs;
  inputs.add_regions()->mutable_contents()->set_size(kMostLaunchBytes + 1);
  EXPECT_THAT(writer.BeginLaunch({}, &inputs), FailsWith("can hold at most"));
}

}  // namespace
}  // namespace omprr
