#include "recorder/snapshot/fake_device.h"

namespace omprr {
namespace {

constexpr uint64_t kChunks = 12;

// A field of numbers, with a pointer, an attached pointer and a host address in
// it.
class SurveyedField {
 public:
  explicit SurveyedField(bool surveys_itself) {
    device.surveys_itself = surveys_itself;
    field = device.Allocate(
        kChunks * kChunkSize + 40,
        {.name = "field",
         .host_ranges = {{FakeDevice::kHostHeap, kChunks * kChunkSize}}});
    for (uint64_t i = 0; i < kChunks; ++i)
      device.CopyIn(field + i * kChunkSize, ~i);
    device.Store(field + 3 * kChunkSize + 8,
                 device.Allocate(16, {.name = "target"}));
    device.Store(field + 5 * kChunkSize + 8, FakeDevice::kHostHeap);
    // No search could find it, so far from its variable.
    device.Attach(
        field + 7 * kChunkSize + 8,
        device.Allocate(
            16, {.name = "far", .host_ranges = {{FakeDevice::kLowData, 16}}}),
        int64_t{1} << 60);
    device.Pass("field", field);
  }

  std::function<void()> Kernel(uint64_t value) {
    return [this, value] {
      device.Store(field + kChunkSize, value);
      device.Store(field + 9 * kChunkSize, FakeDevice::kHostHeap + 8);
    };
  }

  FakeDevice device;
  uint64_t field;
};

std::string Serialised(const FakeDevice::Taken& taken) {
  return taken.launch.SerializeAsString() +
         taken.completion.SerializeAsString() +
         taken.inputs.SerializeAsString() + taken.outputs.SerializeAsString();
}

TEST(RegionSurveysTest, AGpusSurveyChangesNothingButTheTraffic) {
  for (const auto take : {&FakeDevice::Capture, &FakeDevice::Hash}) {
    SurveyedField copied(false);
    SurveyedField surveyed(true);
    for (uint64_t launch = 0; launch < 3; ++launch) {
      surveyed.device.bytes_read = 0;
      const uint64_t value = ~launch << 8;
      const FakeDevice::Taken expected =
          (copied.device.*take)(copied.Kernel(value));
      EXPECT_EQ(std::max(expected.inputs.regions_size(),
                         expected.completion.hashes_size()),
                3);
      EXPECT_EQ(Serialised((surveyed.device.*take)(surveyed.Kernel(value))),
                Serialised(expected));
    }
    EXPECT_EQ(surveyed.device.bytes_read,
              take == &FakeDevice::Capture ? kChunkSize : 0);
  }
}

TEST(RegionSurveysTest, AConstantArrayCostsOneChunk) {
  FakeDevice device;
  device.surveys_itself = true;
  device.Pass("zeros", device.Allocate(100 * kChunkSize));
  device.Capture();
  EXPECT_EQ(device.bytes_read, kChunkSize);
}

}  // namespace
}  // namespace omprr
