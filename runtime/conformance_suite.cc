// What every plugin must do. runtime/plugin.bzl runs this for each backend,
// through the installed plugin. A backend that is unavailable fails.

#include <cstdlib>
#include <numeric>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/bytes.h"
#include "base/file.h"
#include "base/status_matchers.h"
#include "formats/image/image_layout.h"
#include "formats/image/kernel_name.h"
#include "gtest/gtest.h"
#include "runtime/image_choice.h"
#include "runtime/omp/program.h"
#include "runtime/plugin_loader.h"

namespace omprr {
namespace {

using testing::ElementsAre;

// Clear of heaps, libraries and sanitizers.
constexpr uint64_t kFreeAddress = 0x5900'0000'0000;

std::string Setting(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

class PluginUnderTest {
 public:
  // Uses every part of the plugin once.
  absl::Status RunWholeJob() {
    RETURN_IF_ERROR(Open());
    const auto placed = device_->AllocateAt(kFreeAddress, device_->granule());
    if (grants_addresses()) RETURN_IF_ERROR(placed.status());
    ASSIGN_OR_RETURN(const auto total, device_->Allocate(8, 8));
    RETURN_IF_ERROR(device_->Write(total->address(), AsBytes(int64_t{0})));
    RETURN_IF_ERROR(RunKernel("sum", {total->address()}).status());
    char result[8];
    return device_->Read(total->address(), result);
  }

 protected:
  absl::Status Open() {
    ASSIGN_OR_RETURN(backend_,
                     LoadBackend(name_, {"prefix/lib/omprr",
                                         TraitsOf(name_).has_simulator}));
    ASSIGN_OR_RETURN(file_, ReadFile(Setting("CONFORMANCE_KERNELS")));
    ASSIGN_OR_RETURN(const auto images, FindImages(file_));
    image_ = images.at(0);
    // offload has both vendors' devices.
    while (ImageFit(DescribeImage(image_), description()) == 0) {
      if (++index_ == backend_->devices().size())
        return absl::NotFoundError("no device takes the image");
    }
    ASSIGN_OR_RETURN(device_, backend_->Open(index_));
    ASSIGN_OR_RETURN(layout_, ReadImageLayout(image_));
    ASSIGN_OR_RETURN(program_, Load(image_));
    return absl::OkStatus();
  }

  const pb::Device& description() const { return backend_->devices()[index_]; }

  bool grants_addresses() const { return TraitsOf(name_).grants_addresses; }

  absl::StatusOr<std::unique_ptr<omp::Program>> Load(std::string_view image) {
    return omp::Program::Load(
        *device_,
        {.bytes = image, .layout = &layout_, .device = description()});
  }

  std::string SymbolOf(const std::string& function) const {
    for (const std::string& kernel : layout_.kernels) {
      if (KernelName::Of(kernel).function == function) return kernel;
    }
    return function;
  }

  absl::StatusOr<omp::Execution> RunKernel(const std::string& function,
                                           std::vector<uint64_t> parameters) {
    pb::Clauses clauses;
    clauses.set_teams(function == "ramp" || function == "sum" ? 3 : -1);
    return program_->Run({.symbol = SymbolOf(function),
                          .abi_version = 3,
                          .clauses = clauses,
                          .parameters = std::move(parameters)});
  }

  template <typename T>
  std::vector<T> Read(uint64_t address, size_t count) {
    std::vector<T> values(count);
    EXPECT_EQ(device_->Read(address, {reinterpret_cast<char*>(values.data()),
                                      count * sizeof(T)}),
              absl::OkStatus());
    return values;
  }

  const std::string name_ = Setting("CONFORMANCE_BACKEND");
  uint32_t index_ = 0;
  std::string file_;
  std::string_view image_;
  ImageLayout layout_;
  std::unique_ptr<Backend> backend_;
  std::unique_ptr<Device> device_;
  std::unique_ptr<omp::Program> program_;
};

class ConformanceTest : public testing::Test, protected PluginUnderTest {
  void SetUp() override { ASSERT_OK(Open()); }
};

class GpuConformanceTest : public ConformanceTest {};

TEST_F(ConformanceTest, DescribesItsDevices) {
  EXPECT_EQ(DeviceName(description()), absl::StrCat(name_, ":", index_));
  EXPECT_EQ(description().backend(), DescribeImage(image_).backend);
  EXPECT_EQ(description().index(), 0);
  EXPECT_NE(description().name(), "");
  EXPECT_EQ(description().simulated(), TraitsOf(name_).has_simulator);
  EXPECT_FALSE(description().reaches_host_memory());
  EXPECT_THAT(backend_->Open(backend_->devices().size()),
              FailsWith("there is no"));
}

TEST_F(ConformanceTest, CopiesAnyRangeOfABuffer) {
  constexpr size_t kSize = (3 << 20) + 7;
  ASSERT_OK_AND_ASSIGN(const auto buffer, device_->Allocate(kSize, kPageSize));
  EXPECT_EQ(buffer->address() % kPageSize, 0);
  std::vector<char> bytes(kSize);
  std::iota(bytes.begin(), bytes.end(), 0);
  ASSERT_OK(device_->Write(buffer->address(), {bytes.data(), kSize}));
  ASSERT_OK(device_->Write(buffer->address() + kSize - 3, "abc"));
  std::ranges::copy(std::string_view("abc"), &bytes[kSize - 3]);
  EXPECT_TRUE(Read<char>(buffer->address(), kSize) == bytes);
  EXPECT_THAT(Read<char>(buffer->address() + 5, 2), ElementsAre(5, 6));
}

TEST_F(ConformanceTest, FindsNoAllocationInTheHostsMemory) {
  const std::vector<char> bytes(100);
  EXPECT_FALSE(backend_->FindAllocation(AddressOf(bytes.data())).has_value());
  EXPECT_FALSE(backend_->FindAllocation(kFreeAddress).has_value());
}

TEST_F(ConformanceTest, ReportsALackOfMemory) {
  EXPECT_TRUE(absl::IsResourceExhausted(
      device_->Allocate(uint64_t{1} << 50, 8).status()));
}

TEST_F(ConformanceTest, GrantsAnAddressExactlyOrRefusesIt) {
  const uint64_t size = 2 * device_->granule();
  if (!grants_addresses()) {
    EXPECT_TRUE(
        absl::IsUnavailable(device_->AllocateAt(kFreeAddress, size).status()));
    return;
  }
  ASSERT_OK_AND_ASSIGN(auto first, device_->AllocateAt(kFreeAddress, size));
  EXPECT_EQ(first->address(), kFreeAddress);
  ASSERT_OK(RunKernel("ramp", {2, kFreeAddress + size - 8, 9}));
  EXPECT_THAT(Read<int>(kFreeAddress + size - 8, 2), ElementsAre(0, 9));

  EXPECT_TRUE(absl::IsUnavailable(
      device_->AllocateAt(kFreeAddress + size / 2, size).status()));
  first.reset();
  ASSERT_OK(device_->AllocateAt(kFreeAddress + size / 2, size));
}

// CUDA's plugin reserves addresses by the GiB.
TEST_F(ConformanceTest, AFixedBufferMayCrossAGibibyte) {
  const uint64_t half = device_->granule();
  const auto buffer = device_->AllocateAt(kFreeAddress - half, 2 * half);
  ASSERT_EQ(buffer.ok(), grants_addresses()) << buffer.status();
  if (!buffer.ok()) return;
  const int before[] = {7, 7, 7, 7};
  ASSERT_OK(device_->Write(kFreeAddress - 8, AsBytes(before)));
  ASSERT_OK(RunKernel("ramp", {2, kFreeAddress - 4, 9}));
  EXPECT_THAT(Read<int>(kFreeAddress - 8, 4), ElementsAre(7, 0, 9, 7));
}

TEST_F(ConformanceTest, RunsAKernelWithoutParameters) {
  ASSERT_OK(RunKernel("empty", {}));
}

TEST_F(ConformanceTest, RunsEveryIterationAndTimesIt) {
  constexpr int kCount = 5000;
  ASSERT_OK_AND_ASSIGN(const auto out,
                       device_->Allocate(kCount * sizeof(int), 8));
  ASSERT_OK_AND_ASSIGN(const auto execution,
                       RunKernel("ramp", {kCount, out->address(), 1}));
  std::vector<int> expected(kCount);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(Read<int>(out->address(), kCount), expected);
  EXPECT_GT(execution.elapsed.count(), 0);
}

TEST_F(ConformanceTest, PassesManyParametersInOrder) {
  ASSERT_OK_AND_ASSIGN(const auto out, device_->Allocate(64, 8));
  ASSERT_OK(
      RunKernel("many", {out->address(), 1, 2, 3, 4, 5, 6, 7, ~uint64_t{0}}));
  EXPECT_THAT(Read<int64_t>(out->address(), 8),
              ElementsAre(1, 2, 3, 4, 5, 6, 7, -1));
}

// A CPU image does not say how many its kernels take.
TEST_F(GpuConformanceTest, RefusesTheWrongNumberOfParameters) {
  ASSERT_OK_AND_ASSIGN(const auto out, device_->Allocate(8, 8));
  EXPECT_FALSE(RunKernel("ramp", {1, out->address()}).ok());
  EXPECT_FALSE(RunKernel("ramp", {1, out->address(), 1, 0}).ok());
  ASSERT_OK(RunKernel("ramp", {1, out->address(), 1}));
}

TEST_F(GpuConformanceTest, GivesABlockItsThreadsOrRefusesIt) {
  ASSERT_OK_AND_ASSIGN(const auto out, device_->Allocate(sizeof(int), 8));
  const auto launch = [&](uint32_t threads) {
    return program_->module().Launch(
        {.symbol = SymbolOf("count_threads"),
         .arguments = {~uint64_t{0}, out->address()},
         .threads = {threads, 1, 1}});
  };
  ASSERT_OK(launch(96));
  EXPECT_THAT(Read<int>(out->address(), 1), ElementsAre(96));
  // More than the compiler expects.
  if (launch(512).ok()) {
    EXPECT_THAT(Read<int>(out->address(), 1), ElementsAre(512));
  }
}

TEST_F(ConformanceTest, ReducesAcrossTeamsMoreThanOnce) {
  ASSERT_OK_AND_ASSIGN(const auto total, device_->Allocate(8, 8));
  ASSERT_OK(device_->Write(total->address(), AsBytes(int64_t{0})));
  ASSERT_OK(RunKernel("sum", {total->address()}));
  ASSERT_OK(RunKernel("sum", {total->address()}));
  EXPECT_THAT(Read<int64_t>(total->address(), 1), ElementsAre(999'000));
}

TEST_F(ConformanceTest, GivesEachModuleItsOwnVariables) {
  ASSERT_OK_AND_ASSIGN(const uint64_t own,
                       program_->module().FindSymbol("exported"));
  EXPECT_THAT(Read<int64_t>(own, 1), ElementsAre(41));
  ASSERT_OK(device_->Write(own, AsBytes(int64_t{100})));
  ASSERT_OK(RunKernel("bump", {}));
  EXPECT_THAT(Read<int64_t>(own, 1), ElementsAre(101));
  if (const std::optional<uint64_t> base = program_->module().base()) {
    EXPECT_EQ(*base + layout_.Find("exported")->value, own);
  }

  ASSERT_OK_AND_ASSIGN(const auto second, Load(image_));
  ASSERT_OK_AND_ASSIGN(const uint64_t other,
                       second->module().FindSymbol("exported"));
  EXPECT_THAT(Read<int64_t>(other, 1), ElementsAre(41));
}

TEST_F(ConformanceTest, NamesWhatIsMissing) {
  EXPECT_THAT(program_->module().FindSymbol("absent"), FailsWith("absent"));
  EXPECT_THAT(RunKernel("absent", {}), FailsWith("absent"));
}

TEST_F(ConformanceTest, RefusesWhatIsNoImage) {
  EXPECT_FALSE(Load("not an image").ok());
  EXPECT_FALSE(Load(image_.substr(0, image_.size() / 2)).ok());
}

TEST_F(GpuConformanceTest, VariesArithmeticUntilToldToStop) {
  ASSERT_OK_AND_ASSIGN(const auto x, device_->Allocate(sizeof(float), 8));
  const auto root_of_two = [&](const ArithmeticVariation& variation) {
    EXPECT_EQ(device_->VaryArithmetic(variation), absl::OkStatus());
    EXPECT_EQ(device_->Write(x->address(), AsBytes(0.5f)), absl::OkStatus());
    EXPECT_TRUE(RunKernel("exponential", {x->address()}).ok());
    return Read<float>(x->address(), 1)[0];
  };
  const float usual = root_of_two({});
  const std::string listed = device_->ApproximateInstructions();
  EXPECT_GT(root_of_two({listed, true}), usual);
  EXPECT_LT(root_of_two({"*", false}), root_of_two({"*", true}));
  EXPECT_EQ(root_of_two({"another", true}), usual);
  EXPECT_EQ(root_of_two({}), usual);
}

// Each fault has a process of its own, since it spoils the driver.
TEST_F(GpuConformanceTest, GivesTheAddressOfAFault) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  constexpr uint64_t kSize = 1001;
  ASSERT_OK_AND_ASSIGN(const auto buffer, device_->Allocate(kSize, 256));
  ASSERT_OK(RunKernel("read_byte", {buffer->address() + kSize - 1}));
  EXPECT_EQ(device_->FaultAddress(), std::nullopt);
  for (const uint64_t address :
       {buffer->address() + kSize, buffer->address() - 1,
        uint64_t{0xffff'a5a5'0000'1003}}) {
    const auto exit_with_whether_found = [&] {
      const bool faulted = !RunKernel("read_byte", {address}).ok();
      std::_Exit(faulted && device_->FaultAddress() == address);
    };
    if (name_ == "offload" && description().backend() == "hsa") {
      // liboffload's own handler aborts.
      EXPECT_DEATH(exit_with_whether_found(), "read of 1 bytes");
    } else {
      EXPECT_EXIT(exit_with_whether_found(), testing::ExitedWithCode(1), "");
    }
  }
}

// Makes each of a simulated driver's calls fail in turn. The CPU has no driver.
TEST(InjectedFailureTest, NamesTheCall) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  for (const std::string_view call :
       absl::StrSplit(Setting("CONFORMANCE_CALLS"), ' ', absl::SkipEmpty())) {
    const auto attempt = [&] {
      setenv("OMPRR_SIM_FAIL", std::string(call).c_str(), 1);
      const absl::Status status = PluginUnderTest().RunWholeJob();
      std::fprintf(stderr, "plugin: %s\n", status.ToString().c_str());
      std::_Exit(status.ok());
    };
    EXPECT_EXIT(attempt(), testing::ExitedWithCode(0),
                absl::StrCat("plugin: .*", call));
  }
}

TEST_F(ConformanceTest, NeverHidesAFault) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  // The process either gets the signal, or the error.
  EXPECT_DEATH(if (!RunKernel("ramp", {1, kFreeAddress, 1}).ok()) std::abort(),
               "");
}

}  // namespace
}  // namespace omprr
