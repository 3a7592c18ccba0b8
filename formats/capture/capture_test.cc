#include <fcntl.h>

#include <fstream>
#include <random>
#include <string>

#include "base/status_matchers.h"
#include "formats/capture/capture_reader.h"
#include "formats/capture/capture_writer.h"
#include "gtest/gtest.h"

namespace omprr {
namespace {

std::string RandomBytes(size_t size, unsigned seed) {
  std::mt19937 random(seed);
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

class CaptureTest : public testing::Test {
 protected:
  CaptureTest() {
    pb::Module module;
    *module.add_images() = writer_.AddImage("not really code");
    writer_.AddModule(module);
    writer_.AddKernel(pb::Kernel());
    writer_.AddDevice(pb::Device());
  }

  pb::Inputs InputsOf(std::string_view bytes) {
    pb::Inputs inputs;
    inputs.add_images();
    pb::Region& region = *inputs.add_regions();
    region.set_kind(pb::Region::ALLOCATION);
    region.set_name("caf\xe9");  // Not UTF-8.
    region.set_address(0x10000);
    *region.mutable_contents() = writer_.AddContents(bytes);
    return inputs;
  }

  absl::Status Begin(const pb::Inputs& inputs) {
    pb::Launch launch;
    launch.set_index(next_index_++);
    launch.set_device_id(0);
    return writer_.BeginLaunch(launch, &inputs);
  }

  absl::Status AddLaunch(std::string_view before, std::string_view after) {
    const pb::Inputs inputs = InputsOf(before);
    RETURN_IF_ERROR(Begin(inputs));
    pb::Outputs outputs;
    *outputs.add_changes()->mutable_contents() = writer_.AddContents(after);
    pb::Completion completion;
    completion.set_index(next_index_ - 1);
    return writer_.FinishLaunch(completion, &inputs, &outputs);
  }

  absl::Status VerifyBytes(const std::string& bytes) const {
    const std::string copy = path_ + ".copy";
    std::ofstream(copy, std::ios::binary) << bytes;
    ASSIGN_OR_RETURN(const auto reader, CaptureReader::Open(copy));
    return reader->Verify();
  }

  const std::string path_ = testing::TempDir() + "/test.omprr";
  CaptureWriter writer_{
      Descriptor(open(path_.c_str(), O_RDWR | O_CREAT | O_TRUNC, 0600)),
      pb::Process()};
  uint64_t next_index_ = 0;
};

TEST_F(CaptureTest, ReadsBackWhatWasWritten) {
  const std::string before =
      RandomBytes(kChunkSize, 1) + std::string(2 * kChunkSize + 5, 'x');
  std::string after = before;
  after[3] ^= 1;
  after.back() = after[kChunkSize] = 'y';
  ASSERT_OK(AddLaunch(before, after));
  ASSERT_OK(writer_.End());

  ASSERT_OK_AND_ASSIGN(const auto reader, CaptureReader::Open(path_));
  ASSERT_OK(reader->Verify());
  const HistoryEntry& entry = *reader->FindLaunch(0);
  EXPECT_EQ(entry.launch.bytes_read(), before.size());
  EXPECT_EQ(entry.completion->bytes_changed(), 3);
  ASSERT_OK_AND_ASSIGN(const pb::Inputs inputs, reader->ReadInputs(entry));
  ASSERT_OK_AND_ASSIGN(const pb::Outputs outputs,
                       reader->ReadOutputs(entry, inputs));
  EXPECT_EQ(inputs.regions(0).name(), "caf\xe9");
  EXPECT_TRUE(*reader->ReadContents(inputs.regions(0).contents()) == before);
  EXPECT_TRUE(*reader->ReadContents(ContentsAfter(inputs, outputs, 0)) ==
              after);
}

TEST_F(CaptureTest, StoresEachChunkOnceAndCompressesWhereItPays) {
  const std::string noise = RandomBytes(4 * kChunkSize, 1);
  for (int i = 0; i < 10; ++i) {
    ASSERT_OK(
        AddLaunch(noise, std::string(noise.size(), static_cast<char>(i))));
  }
  const size_t size = ReadFile(path_)->size();
  EXPECT_GT(size, noise.size());
  // Up to three chunks that follow the noise are stored without a try.
  EXPECT_LT(size, 2 * noise.size());
}

TEST_F(CaptureTest, StoresASmallChangeAsAPatchHoweverOftenItHappens) {
  std::string bytes = RandomBytes(kChunkSize, 1);
  pb::Inputs inputs = InputsOf(bytes);
  constexpr int kChanges = 5 * kMostPatchDepth;
  pb::Contents contents = inputs.regions(0).contents();
  for (int i = 0; i < kChanges; ++i) {
    bytes[i * 701] ^= 1;
    const ChunkId id = writer_.AddChunk(bytes, ChunkIdAt(contents, 0));
    contents.Clear();
    AppendChunkId(id, bytes.size(), contents);
  }
  ASSERT_OK(Begin(InputsOf(bytes)));
  ASSERT_OK(writer_.End());
  EXPECT_LT(ReadFile(path_)->size(), kChunkSize + 80 * kChanges);
  ASSERT_OK_AND_ASSIGN(const auto reader, CaptureReader::Open(path_));
  ASSERT_OK(reader->Verify());
  ASSERT_OK_AND_ASSIGN(inputs, reader->ReadInputs(*reader->FindLaunch(0)));
  EXPECT_TRUE(*reader->ReadContents(inputs.regions(0).contents()) == bytes);
}

TEST_F(CaptureTest, ListsTheChunksOfUnchangedMemoryOnlyOnce) {
  const pb::Inputs inputs = InputsOf(RandomBytes(100 * kChunkSize, 1));
  ASSERT_OK(Begin(inputs));
  const size_t size = ReadFile(path_)->size();
  ASSERT_OK(Begin(inputs));
  EXPECT_LT(ReadFile(path_)->size() - size, 200);
}

TEST_F(CaptureTest, ReadsBackATableOfTables) {
  pb::Inputs inputs = InputsOf("x");
  pb::Contents& contents = *inputs.mutable_regions(0)->mutable_contents();
  const ChunkId ids[] = {writer_.AddChunk(std::string(kChunkSize, 'a')),
                         writer_.AddChunk(std::string(kChunkSize, 'b'))};
  contents.Clear();
  std::mt19937 random(1);
  for (int i = 0; i < 100'000; ++i) {
    AppendChunkId(ids[random() % 2], kChunkSize, contents);
  }
  ASSERT_OK(Begin(inputs));
  ASSERT_OK_AND_ASSIGN(const auto reader, CaptureReader::Open(path_));
  ASSERT_OK_AND_ASSIGN(const pb::Inputs read,
                       reader->ReadInputs(*reader->FindLaunch(0)));
  EXPECT_TRUE(read.SerializeAsString() == inputs.SerializeAsString());
}

TEST_F(CaptureTest, ALaunchAfterTheEndLeavesNoEndToCutAt) {
  ASSERT_OK(AddLaunch("a", "b"));
  ASSERT_OK(writer_.End());
  writer_.Reopen();
  ASSERT_OK(AddLaunch("c", "d"));
  ASSERT_OK(writer_.End());
  const std::string whole = *ReadFile(path_);
  ASSERT_OK(VerifyBytes(whole));
  for (size_t at = 0; at < whole.size(); ++at) {
    EXPECT_FALSE(VerifyBytes(whole.substr(0, at)).ok()) << "cut at " << at;
  }
}

TEST_F(CaptureTest, StartsWithTheDocumentedHeader) {
  EXPECT_EQ(ReadFile(path_)->substr(0, 16),
            std::string("\x89OMPRR\r\n\2\0\0\0\1\0\0\0", 16));
}

TEST_F(CaptureTest, KeepsTheInputsOfALaunchThatNeverFinished) {
  ASSERT_OK(Begin(InputsOf("input")));
  ASSERT_OK_AND_ASSIGN(const auto reader, CaptureReader::Open(path_));
  EXPECT_FALSE(reader->FindLaunch(0)->completion.has_value());
  ASSERT_OK_AND_ASSIGN(const pb::Inputs inputs,
                       reader->ReadInputs(*reader->FindLaunch(0)));
  EXPECT_EQ(*reader->ReadContents(inputs.regions(0).contents()), "input");
  EXPECT_THAT(reader->CheckEnded(), FailsWith("unfinished"));
}

TEST_F(CaptureTest, NoticesEveryFlippedByteAndEveryCut) {
  ASSERT_OK(AddLaunch(RandomBytes(40, 1), RandomBytes(40, 2)));
  ASSERT_OK(AddLaunch(std::string(900, 'a'), std::string(900, 'b')));
  ASSERT_OK(writer_.End());
  const std::string whole = *ReadFile(path_);
  ASSERT_OK(VerifyBytes(whole));
  for (size_t at = 0; at < whole.size(); ++at) {
    std::string flipped = whole;
    flipped[at] ^= 1 << at % 8;
    EXPECT_THAT(VerifyBytes(flipped), FailsWith(" at byte "))
        << "flip at " << at;
    EXPECT_THAT(VerifyBytes(whole.substr(0, at)),
                FailsWith(at == 0 ? "empty" : " at byte "))
        << "cut at " << at;
  }
}

TEST_F(CaptureTest, AFileThatIsBeingWrittenIsUnfinishedAndNotDamaged) {
  ASSERT_OK(AddLaunch("a", "b"));
  const size_t first_end = ReadFile(path_)->size();
  ASSERT_OK(AddLaunch("c", "d"));
  const std::string whole = *ReadFile(path_);
  const Descriptor live(
      open((path_ + ".copy").c_str(), O_RDWR | O_CREAT, 0600));
  MarkAsBeingWritten(live.get());
  for (size_t at = 0; at <= whole.size(); ++at) {
    EXPECT_THAT(VerifyBytes(whole.substr(0, at)),
                FailsWith("the program still runs"))
        << "cut at " << at;
  }
  // A reader can see a record that was written after one that it missed.
  std::string overtaken = whole;
  overtaken.replace(first_end, kRecordHeaderSize, kRecordHeaderSize, '\0');
  EXPECT_THAT(VerifyBytes(overtaken),
              FailsWith(absl::StrCat("unfinished at byte ", first_end)));
}

TEST_F(CaptureTest, AFullDiskIsNamed) {
  const CaptureWriter writer(Descriptor(open("/dev/full", O_RDWR)),
                             pb::Process());
  EXPECT_THAT(writer.status(), FailsWith("No space left on device"));
}

TEST_F(CaptureTest, RefusesInputsThatContradictThemselves) {
  const pb::Inputs valid = InputsOf("sixteen bytes...");
  std::vector<pb::Inputs> invalid(11, valid);
  invalid[0].add_parameters()->mutable_target()->set_region(1);
  invalid[1].mutable_regions(0)->add_attachments()->set_offset(9);
  invalid[2].mutable_regions(0)->mutable_contents()->set_size(kChunkSize + 1);
  invalid[3].mutable_images(0)->set_image(1);
  *invalid[4].add_regions() = valid.regions(0);
  invalid[5].clear_images();
  const auto copy_to = [](pb::Inputs& inputs, uint64_t offset, uint64_t size) {
    inputs.mutable_regions(0)->set_kind(pb::Region::GLOBAL);
    pb::Region::Extent& extent = *inputs.mutable_regions(0)->add_copied_to();
    extent.set_offset(offset);
    extent.set_size(size);
  };
  copy_to(invalid[6], 8, 9);
  copy_to(invalid[7], 8, -8);
  copy_to(invalid[8], 8, 8);
  copy_to(invalid[8], 0, 8);
  copy_to(invalid[9], 0, 8);
  invalid[9].mutable_regions(0)->set_never_written(true);
  invalid[10].add_foreign_pointers()->set_nearby_begin(8);
  for (const pb::Inputs& inputs : invalid) ASSERT_OK(Begin(inputs));

  ASSERT_OK_AND_ASSIGN(const auto reader, CaptureReader::Open(path_));
  ASSERT_EQ(reader->totals().launches(), invalid.size());
  for (const HistoryEntry& entry : reader->launches()) {
    EXPECT_THAT(reader->ReadInputs(entry), FailsWith("inconsistent"))
        << entry.launch.index();
  }
}

}  // namespace
}  // namespace omprr
