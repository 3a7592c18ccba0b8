// Choosing devices and images.

#include <string>

#include "absl/strings/str_cat.h"
#include "base/status_matchers.h"
#include "gtest/gtest.h"
#include "runtime/device_selector.h"
#include "runtime/image_choice.h"

namespace omprr {
namespace {

// From a machine with host:0, cuda:0, cuda:1 and hsa:0, best first.
std::string Selected(std::string_view text) {
  const DeviceSelector selector = *DeviceSelector::Parse(text);
  std::string selected;
  for (int rank = 0; rank < 4; ++rank) {
    for (const auto& [backend, index] :
         {std::pair("host", 0), {"cuda", 0}, {"cuda", 1}, {"hsa", 0}}) {
      if (selector.Rank(backend, index) != rank) continue;
      EXPECT_TRUE(selector.Allows(backend));
      absl::StrAppend(&selected, selected.empty() ? "" : " ", backend, index);
    }
  }
  return selected;
}

TEST(DeviceSelectorTest, Selects) {
  EXPECT_EQ(Selected("host"), "host0");
  EXPECT_EQ(Selected("CPU"), "host0");
  EXPECT_EQ(Selected("nvidia:*"), "cuda0 cuda1");
  EXPECT_EQ(Selected("cuda:1,0"), "cuda1 cuda0");
  EXPECT_EQ(Selected("*:gpu"), "cuda0 cuda1 hsa0");
  EXPECT_EQ(Selected(" amd ; *:cpu ;"), "hsa0 host0");
  EXPECT_EQ(Selected("!hip"), "host0 cuda0 cuda1");
  EXPECT_EQ(Selected("!cuda:0;*:gpu"), "cuda1 hsa0");
  EXPECT_EQ(Selected("cuda:cpu"), "");
}

TEST(DeviceSelectorTest, TakesAGpuUnderLiboffloadOnlyByThatName) {
  pb::Device gpu;
  gpu.set_backend("hsa");
  gpu.set_offload_index(1);
  const struct {
    const char* text;
    bool selects;
    bool describes;
  } cases[] = {
      {"offload:*", true, true},
      {"offload:1", true, true},
      {"offload:gpu", true, true},
      {"offload;!cuda", true, true},
      {"*", false, true},
      {"*:gpu", false, true},
      {"!host", false, true},
      {"hsa:0", false, true},
      {"offload:0", false, false},
      {"offload:cpu", false, false},
      {"hsa:1", false, false},
      {"offload;!amd", false, false},
      {"hsa;!offload", false, false},
  };
  for (const auto& [text, selects, describes] : cases) {
    const DeviceSelector selector = *DeviceSelector::Parse(text);
    EXPECT_EQ(selector.Rank(gpu).has_value(), selects) << text;
    EXPECT_EQ(selector.Describes(gpu), describes) << text;
  }
  EXPECT_FALSE(DeviceSelector::Parse("*")->Allows("offload"));
  EXPECT_THAT(DeviceSelector::ParseForRecording("host;offload:0"),
              FailsWith("only for replay"));
  ASSERT_OK(DeviceSelector::ParseForRecording("!offload"));
}

TEST(DeviceSelectorTest, SaysWhatIsWrong) {
  EXPECT_THAT(DeviceSelector::Parse(" ; "), FailsWith("is empty"));
  EXPECT_THAT(DeviceSelector::Parse("opencl:0"),
              FailsWith("unknown backend 'opencl'"));
  EXPECT_THAT(DeviceSelector::Parse("cuda:-1"),
              FailsWith("unknown device '-1'"));
  EXPECT_THAT(DeviceSelector::Parse("cuda:"), FailsWith("unknown device ''"));
}

int Fit(const char* backend, const char* image, const char* device) {
  pb::Device description;
  description.set_backend(backend);
  description.set_architecture(device);
  return ImageFit({backend, image}, description);
}

TEST(ImageFitTest, ACubinRunsOnLaterMinorVersions) {
  EXPECT_GT(Fit("cuda", "sm_80", "sm_86"), 0);
  EXPECT_GT(Fit("cuda", "sm_86", "sm_86"), Fit("cuda", "sm_80", "sm_86"));
  EXPECT_EQ(Fit("cuda", "sm_86", "sm_80"), 0);
  EXPECT_EQ(Fit("cuda", "sm_80", "sm_90"), 0);
  EXPECT_EQ(Fit("cuda", "sm_100a", "sm_103"), 0);
}

TEST(ImageFitTest, ACodeObjectNeedsTheFeaturesThatItNames) {
  constexpr char kDevice[] = "gfx90a:sramecc+:xnack-";
  EXPECT_GT(Fit("hsa", "gfx90a", kDevice), 0);
  EXPECT_GT(Fit("hsa", "gfx90a:xnack-", kDevice),
            Fit("hsa", "gfx90a", kDevice));
  EXPECT_EQ(Fit("hsa", "gfx90a:xnack+", kDevice), 0);
  EXPECT_EQ(Fit("hsa", "gfx90a:sramecc-", kDevice), 0);
  EXPECT_EQ(Fit("hsa", "gfx942", kDevice), 0);
}

TEST(ImageFitTest, GenericCodeRunsOnItsFamilyAndIsTheLastChoice) {
  EXPECT_GT(Fit("hsa", "gfx9-4-generic", "gfx942:xnack-"), 0);
  EXPECT_GT(Fit("hsa", "gfx942", "gfx942:xnack-"),
            Fit("hsa", "gfx9-4-generic:xnack-", "gfx942:xnack-"));
  EXPECT_EQ(Fit("hsa", "gfx9-generic", "gfx90a"), 0);
}

TEST(ImageFitTest, PtxRunsOnLaterDevicesUnlessItIsSpecific) {
  pb::Device device;
  device.set_backend("cuda");
  device.set_architecture("sm_103");
  const auto fit = [&](const char* target) {
    return ImageFit({"cuda", target, "", ImageDescription::Form::kPtx}, device);
  };
  EXPECT_GT(fit("sm_70"), 0);
  EXPECT_GT(fit("sm_100f"), fit("sm_70"));
  EXPECT_GT(Fit("cuda", "sm_100", "sm_103"), fit("sm_103a"));
  for (const char* target : {"sm_90a", "sm_100a", "sm_90f", "sm_120"}) {
    EXPECT_EQ(fit(target), 0) << target;
  }
}

TEST(ImageFitTest, OnlyPlainNvidiaCodeIsCompiledForTheDeviceAtHand) {
  pb::Device device;
  device.set_architecture("sm_103");
  EXPECT_EQ(ArchitectureToCompileFor({"cuda", "sm_80"}, device), "sm_103");
  EXPECT_EQ(ArchitectureToCompileFor({"cuda", "sm_100f"}, device), "sm_100f");
  device.set_architecture("gfx942:xnack-");
  EXPECT_EQ(ArchitectureToCompileFor({"hsa", "gfx942"}, device), "gfx942");
}

}  // namespace
}  // namespace omprr
