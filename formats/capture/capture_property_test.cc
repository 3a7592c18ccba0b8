// Seeded random captures, checked against a model of what was written.

#include <fcntl.h>
#include <unistd.h>

#include <fstream>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "base/status_matchers.h"
#include "formats/capture/capture_reader.h"
#include "formats/capture/capture_writer.h"
#include "gtest/gtest.h"

namespace omprr {
namespace {

struct ModelLaunch {
  uint32_t kernel = 0;
  bool finished = false;
  // Empty unless it is captured.
  std::string before;
  std::string after;
};

class CapturePropertyTest : public testing::TestWithParam<int> {
 protected:
  uint64_t Below(uint64_t limit) { return random_() % limit; }

  void Scribble(std::string& bytes) {
    const size_t begin = Below(bytes.size());
    const size_t size = 1 + Below(bytes.size() - begin);
    const uint64_t style = Below(4);
    for (size_t i = 0; i < size; i += style == 0 ? 1 + Below(9000) : 1) {
      bytes[begin + i] =
          static_cast<char>(style < 2 ? random_() : i * style >> 8);
    }
  }

  pb::Contents Store(std::string_view bytes, const pb::Contents* earlier) {
    pb::Contents contents;
    for (uint64_t i = 0; i < ChunkCount(bytes.size()); ++i) {
      const std::string_view chunk = bytes.substr(i * kChunkSize, kChunkSize);
      AppendChunkId(
          writer_->AddChunk(chunk, earlier == nullptr
                                       ? std::nullopt
                                       : std::optional(ChunkIdAt(*earlier, i))),
          chunk.size(), contents);
    }
    return contents;
  }

  void AddCaptured(pb::Launch launch, std::string& memory) {
    ModelLaunch& model = model_[launch.index()];
    pb::Inputs inputs;
    inputs.add_images();
    pb::Region& region = *inputs.add_regions();
    region.set_kind(pb::Region::ALLOCATION);
    *region.mutable_contents() = Store(model.before = memory, nullptr);
    ASSERT_OK(writer_->BeginLaunch(launch, &inputs));
    Scribble(memory);
    pb::Outputs outputs;
    *outputs.add_changes()->mutable_contents() =
        Store(model.after = memory, &region.contents());
    Finish(launch.index(), &inputs, &outputs);
  }

  void Finish(uint64_t index, const pb::Inputs* inputs = nullptr,
              const pb::Outputs* outputs = nullptr) {
    pb::Completion completion;
    completion.set_index(index);
    completion.set_duration_nanoseconds(index * 3);
    ASSERT_OK(writer_->FinishLaunch(completion, inputs, outputs));
    model_[index].finished = true;
  }

  // Launches overlap, skip indexes, and define kernels as they go.
  void Write(int launches) {
    writer_.emplace(
        Descriptor(open(path_.c_str(), O_RDWR | O_CREAT | O_TRUNC, 0600)),
        pb::Process(), static_cast<CaptureWriter::Aim>(GetParam() % 3));
    pb::Module module;
    *module.add_images() = writer_->AddImage("not really code");
    writer_->AddModule(module);
    writer_->AddDevice({});
    uint32_t kernels = writer_->AddKernel({}) + 1;
    std::vector<std::string> memory = {
        std::string(1 + Below(300), '\0'),
        std::string(kChunkSize - 1 + Below(3), '\0'),
        std::string(17 * kChunkSize + Below(kChunkSize), '\0')};
    std::vector<uint64_t> running;
    for (uint64_t index = 0; launches-- > 0; index += 1 + (Below(50) == 0)) {
      if (Below(300) == 0) kernels = writer_->AddKernel({}) + 1;
      pb::Launch launch;
      launch.set_index(index);
      launch.set_device_id(0);
      launch.set_kernel_id(model_[index].kernel = Below(kernels));
      if (Below(100) == 0) {
        AddCaptured(launch, memory[Below(7) / 3]);
        continue;
      }
      ASSERT_OK(writer_->BeginLaunch(launch, nullptr));
      running.push_back(index);
      // The oldest wait for pages on end.
      while (running.size() > 3 + Below(4) ||
             (running.size() > 1 && Below(900) == 0)) {
        const auto done = running.begin() +
                          (Below(900) == 0 ? 0 : 1 + Below(running.size() - 1));
        Finish(*done);
        running.erase(done);
      }
    }
  }

  // Returns how many launches are there in full. None may be there wrongly.
  uint64_t CountIntact(const CaptureReader& reader) {
    uint64_t intact = 0;
    for (const HistoryEntry& entry : reader.launches()) {
      const ModelLaunch& model = model_.at(entry.launch.index());
      EXPECT_EQ(entry.launch.kernel_id(), model.kernel);
      EXPECT_EQ(entry.captured(), !model.before.empty());
      if (entry.completion.has_value()) {
        EXPECT_EQ(entry.completion->duration_nanoseconds(),
                  entry.launch.index() * 3);
      }
      intact += entry.completion.has_value() == model.finished &&
                (!entry.captured() || HasItsMemory(reader, entry, model));
    }
    return intact;
  }

  static bool HasItsMemory(const CaptureReader& reader,
                           const HistoryEntry& entry,
                           const ModelLaunch& model) {
    const auto inputs = reader.ReadInputs(entry);
    if (!inputs.ok()) return false;
    const auto outputs = reader.ReadOutputs(entry, *inputs);
    if (!outputs.ok()) return false;
    const auto before = reader.ReadContents(inputs->regions(0).contents());
    const auto after = reader.ReadContents(outputs->changes(0).contents());
    EXPECT_TRUE(before.value_or(model.before) == model.before);
    EXPECT_TRUE(after.value_or(model.after) == model.after);
    uint64_t changed = 0;
    for (size_t i = 0; i < model.before.size(); ++i) {
      changed += model.before[i] != model.after[i];
    }
    EXPECT_EQ(entry.completion->bytes_changed(), changed);
    return before.ok() && after.ok();
  }

  std::unique_ptr<CaptureReader> OpenCopy(const std::string& bytes) const {
    std::ofstream(path_ + ".copy", std::ios::binary) << bytes;
    return CaptureReader::Open(path_ + ".copy").value_or(nullptr);
  }

  std::vector<RecordHeader> Records() const {
    const Descriptor file = *OpenRegularFile(path_);
    std::vector<RecordHeader> records;
    for (RecordScanner scanner(file.get(), kFileHeaderSize,
                               FileSize(file.get()));
         !scanner.done();) {
      records.push_back(*scanner.Next());
    }
    return records;
  }

  std::mt19937_64 random_{static_cast<uint64_t>(GetParam())};
  const std::string path_ = testing::TempDir() + "/property.omprr";
  std::optional<CaptureWriter> writer_;
  std::map<uint64_t, ModelLaunch> model_;
};

TEST_P(CapturePropertyTest, ReadsBackEverythingWithAndWithoutAnIndex) {
  Write(4000);
  for (const bool has_end : {false, true}) {
    if (has_end) ASSERT_OK(writer_->End());
    ASSERT_OK_AND_ASSIGN(const auto reader, CaptureReader::Open(path_));
    EXPECT_EQ(CountIntact(*reader), model_.size());
    EXPECT_EQ(reader->totals().launches(), model_.size());
    for (int i = 0; i < 20; ++i) {
      const uint64_t index = Below(model_.rbegin()->first + 3);
      const HistoryEntry* entry = reader->PeekLaunch(index);
      ASSERT_EQ(entry != nullptr, model_.contains(index));
      if (entry == nullptr) continue;
      EXPECT_EQ(entry->completion.has_value(), model_[index].finished);
    }
    EXPECT_EQ(reader->Verify().ok(), has_end);
    ASSERT_OK(reader->damage());
  }
}

TEST_P(CapturePropertyTest, ReportsAnyDamageAndNeverReadsWrongly) {
  Write(1500);
  ASSERT_OK(writer_->End());
  const std::string whole = *ReadFile(path_);
  const std::vector<RecordHeader> records = Records();
  for (int trial = 0; trial < 16; ++trial) {
    std::string bytes = whole;
    const size_t at = trial % 8 < 4
                          ? Below(bytes.size())
                          : records[Below(records.size())].offset + Below(24);
    const size_t size = std::min<size_t>(1 + Below(9000), bytes.size() - at);
    switch (trial % 4) {
      case 0:
        bytes[at] ^= static_cast<char>(1 << Below(8));
        break;
      case 1:
        bytes.resize(at);
        break;
      case 2:
        bytes.replace(at, size, size, '\0');
        break;
      default:
        bytes.erase(at, size);
    }
    const auto reader = OpenCopy(bytes);
    if (reader == nullptr || bytes == whole) continue;
    CountIntact(*reader);
    EXPECT_THAT(reader->Verify(), FailsWith(" at byte ")) << trial;
  }
}

TEST_P(CapturePropertyTest, OneFlippedBitCostsOnlyTheLaunchesThatNeedIt) {
  Write(1500);
  ASSERT_OK(writer_->End());
  const std::string whole = *ReadFile(path_);
  std::map<RecordKind, std::vector<RecordHeader>> by_kind;
  for (const RecordHeader& record : Records()) {
    by_kind[record.kind].push_back(record);
  }
  for (const auto& [kind, records] : by_kind) {
    const RecordHeader& record = records[Below(records.size())];
    std::string bytes = whole;
    bytes[record.offset + Below(record.end() - record.offset)] ^= 4;
    const auto reader = OpenCopy(bytes);
    ASSERT_NE(reader, nullptr);
    const uint64_t lost = model_.size() - CountIntact(*reader);
    SCOPED_TRACE(static_cast<int>(kind));
    EXPECT_THAT(reader->Verify(), FailsWith(" at byte "));
    if (IsChunk(kind)) {
      EXPECT_LE(lost, reader->totals().captured());
    } else {
      // The index has a copy of each definition.
      EXPECT_EQ(lost,
                kind >= RecordKind::kLaunch && kind <= RecordKind::kOutputs);
    }
  }
}

TEST_P(CapturePropertyTest, ALostKernelCostsOnlyItsLaunchesWithoutAnIndex) {
  Write(1500);
  ASSERT_OK(writer_->End());
  const std::vector<RecordHeader> records = Records();
  std::string bytes = ReadFile(path_)->substr(0, records.rbegin()[1].offset);
  bytes[std::ranges::find(records, RecordKind::kKernel, &RecordHeader::kind)
            ->offset] ^= 1;
  const auto reader = OpenCopy(bytes);
  ASSERT_NE(reader, nullptr);
  EXPECT_EQ(CountIntact(*reader),
            std::ranges::count_if(model_, [](const auto& launch) {
              return launch.second.kernel != 0;
            }));
  EXPECT_THAT(reader->damage(), FailsWith("are lost"));
}

INSTANTIATE_TEST_SUITE_P(Seeds, CapturePropertyTest, testing::Range(0, 6));

TEST(LiveWriterTest, SurvivesAFileThatIsCutUnderItsMapping) {
  const std::string path = testing::TempDir() + "/cut.omprr";
  RecordWriter writer(
      Descriptor(open(path.c_str(), O_RDWR | O_CREAT | O_TRUNC, 0600)), 0,
      /*is_live=*/true);
  while (FileSize(writer.fd()) <= writer.size()) {
    ASSERT_LT(writer.size(), 1 << 20) << "it never mapped the file";
    writer.Append(RecordKind::kLaunch, "launch");
    ASSERT_OK(writer.Flush());
  }
  ASSERT_EQ(truncate(path.c_str(), 0), 0);
  writer.Append(RecordKind::kLaunch, "launch");
  EXPECT_THAT(writer.Flush(), FailsWith("cut the file short"));
  EXPECT_DEATH(raise(SIGBUS), "");
}

}  // namespace
}  // namespace omprr
