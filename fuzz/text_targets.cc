// What users type, and the strings that compilers make.

#include "formats/capture/capture.pb.h"
#include "formats/image/image_layout.h"
#include "formats/image/kernel_name.h"
#include "fuzz/target.h"
#include "recorder/output_file.h"
#include "recorder/settings.h"
#include "replayer/plan/kernel_match.h"
#include "replayer/tools/sweep.h"
#include "replayer/verdict/policy.h"
#include "runtime/device_selector.h"
#include "runtime/kernel_filter.h"
#include "runtime/omp/entries.h"

namespace omprr::fuzz {
namespace {

constexpr char kSymbol[] =
    "__omp_offloading_fe00_a7__Z6forallIZ4mainE3$_0JifEEviT_DpT0__l5_2";

pb::Kernel SomeKernel() {
  pb::Kernel kernel;
  kernel.set_symbol(kSymbol);
  kernel.set_file("/src/solver.cc");
  return kernel;
}

pb::Device SomeDevice() {
  pb::Device device;
  device.set_backend("cuda");
  return device;
}

void RunNames(std::string_view input) {
  const std::string text(input);
  KernelName::Of(input).Readable();
  VariableName(text);
  const KernelCandidate recorded[] = {{kSymbol, "a.cc"}, {text, "b.cc"}};
  const KernelCandidate rebuilt[] = {{text, "a.cc"}, {text + "1", ""}};
  for (const KernelCandidate& kernel : recorded) {
    MatchKernel(kernel, recorded, rebuilt).IgnoreError();
  }
  FindKernelByName(input, recorded).IgnoreError();
  Require(input.starts_with(omp::WithoutSections(input)),
          "sections come off the end");
  omp::WithoutSections(omp::FirstField(text.c_str()));
}

const Target kNames("names", RunNames, [] {
  return Seeds{kSymbol, "_ZN4Mesh4stepERKSt6vectorIS_SaIS_EES4_",
               "x_$_1_decl_tgt_ref_ptr", ";s.p[i[0]][0:n];heat.c;14;3;;",
               "a.cc:5"};
});

void RunOptions(std::string_view input) {
  if (const auto selector = DeviceSelector::Parse(input); selector.ok()) {
    Require(!selector->Rank("cuda", 0).has_value() || selector->Allows("cuda"),
            "a selected device's backend is allowed");
    selector->Describes(SomeDevice());
  }
  if (const auto numbers = NumberSet::Parse(input, 1); numbers.ok()) {
    numbers->Contains(UINT64_MAX);
  }
  if (const auto values = ParseClauseValues(input); values.ok()) {
    Require(values->size() <= kMostConfigurations,
            "a list is within its limit");
    // The sweep is quadratic in its length.
    if (values->size() < 64) {
      PlanSweep({.units = 8}, *values, {}).IgnoreError();
      PlanSweep({.units = 8, .warp_size = 32}, {}, *values).IgnoreError();
    }
  }
  pb::Process process;
  if (input.size() % 2 == 0) process.set_rank(3);
  ExpandOutputPattern(input, process);
}

const Target kOptions("options", RunOptions, [] {
  return Seeds{"host; cuda:0,1;!*:gpu;offload:*",
               "1-3,100,18446744073709551615-", "all",
               "1-4,2147483647,recorded", "out/run.%p.%r%%.omprr"};
});

void RunPattern(std::string_view input) {
  const auto filter = KernelFilter::Parse(std::string(input));
  if (filter.ok()) filter->Matches(SomeKernel());
}

const Target kPattern("pattern", RunPattern, [] {
  return Seeds{"^(forall|step)<.*>_l[0-9]+$", "solver\\.cc:[[:digit:]]{1,3}",
               "\\b(a+b?){2,}[^]x]*\\$"};
});

void RunPolicy(std::string_view input) {
  absl::StatusOr<Policy> policy = Policy::Parse(input, "policy");
  if (!policy.ok()) return;
  const pb::Kernel kernel = SomeKernel();
  const pb::Device device = SomeDevice();
  policy->Skips({kernel, device});
  policy->TypeOf({kernel, device}, "y");
  policy->For({kernel, device}, "y");
  policy->UnusedRules();
}

const Target kPolicy("policy", RunPolicy, [] {
  return Seeds{
      R"(rule { kernel: "forall" variable: "y" type: "float" ulp: 1 } # Why.)",
      R"(rule < absolute: 1e-9 relative: 0.5 nans_equal: true device: "gpu" >)",
      R"(rule: [{ expect: DIFFERENT reason: "a" }, { skip: true reason: "b" }])"};
});

}  // namespace
}  // namespace omprr::fuzz
