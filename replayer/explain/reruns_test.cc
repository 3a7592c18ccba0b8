#include "replayer/explain/reruns.h"

#include <functional>

#include "gmock/gmock.h"
#include "replayer/run/diversion.h"
#include "replayer/verdict/judge.h"

namespace omprr {
namespace {

using testing::HasSubstr;

constexpr uint64_t kAddress = 0x7000'0000'0000;
constexpr uint64_t kHostAddress = 0x5555'0000'1000;

Attempt Started() {
  Attempt attempt;
  attempt.placement.emplace();
  attempt.placement->add_addresses(kAddress);
  attempt.placement->add_addresses(kAddress + 0x10000);
  attempt.placement->mutable_candidates()->Resize(pb::Certainty_ARRAYSIZE, 0);
  return attempt;
}

// A run whose output y is `value`. The recorded one is 0.
Attempt Gives(uint64_t value, uint64_t ulp = 1000) {
  Attempt attempt = Started();
  attempt.run = pb::Run();
  if (value == 0) return attempt;
  pb::Difference& difference = *attempt.run->add_differences();
  difference.set_variable("y");
  difference.set_beyond_tolerance(1);
  difference.set_fingerprint(value);
  pb::Evidence::Spread& spread = *difference.add_spreads();
  spread.set_variable("y");
  spread.set_ulp(ulp);
  return attempt;
}

Attempt Faults(uint64_t address) {
  Attempt attempt = Started();
  attempt.run = absl::InternalError("illegal address");
  attempt.bad_address = address;
  return attempt;
}

Attempt Hangs() {
  Attempt attempt = Started();
  attempt.run = absl::DeadlineExceededError("");
  return attempt;
}

// Its script is given the request, and how many came before it.
class FakeWorker : public Worker {
 public:
  using Script = std::function<Attempt(const pb::Request&, int)>;

  Attempt Run(const Plan&, const pb::Request& request,
              std::chrono::duration<double>, const ChunkSink&) override {
    Attempt attempt = script(request, runs++);
    attempt.request = request;
    return attempt;
  }

  Script script;
  int runs = 0;
};

// A launch that reads x and writes y, replayed on the CPU that recorded it.
class RerunsTest : public testing::Test {
 protected:
  RerunsTest() {
    entry_.completion.emplace();
    recorded_device_.set_backend("host");
    launch_.entry = &entry_;
    launch_.device = &recorded_device_;
    launch_.outputs.emplace();
    for (const char* name : {"x", "y"}) {
      pb::Region& region = *launch_.inputs.add_regions();
      region.set_kind(pb::Region::ALLOCATION);
      region.set_address(kAddress + 0x10000 * launch_.variables.size());
      region.mutable_contents()->set_size(64);
      launch_.variables.push_back({name});
      rig_.plan.message.add_variables()->set_name(name);
    }
    *rig_.plan.message.mutable_inputs() = launch_.inputs;
    rig_.plan.is_recorded_code = rig_.plan.is_recorded_build = true;
    rig_.device = recorded_device_;
    rig_.worker = &worker_;
    old_rig_ = rig_;
    old_rig_.worker = &old_worker_;
  }

  void UseNewBuild() {
    rig_.plan.is_recorded_code = rig_.plan.is_recorded_build = false;
  }

  void UseSimulator() {
    rig_.device.set_backend("cuda");
    rig_.device.set_simulated(true);
    rig_.plan.is_recorded_code = false;
  }

  // Returns where a diverted run finds it.
  uint64_t AddHostPointer() {
    pb::ForeignPointer& pointer = *launch_.inputs.add_foreign_pointers();
    pointer.set_holder("x");
    pointer.set_value(kHostAddress);
    pointer.set_mapping_begin(kHostAddress);
    pointer.set_mapping_end(kHostAddress + 4096);
    return *Diversion(launch_.inputs).Divert(kHostAddress);
  }

  pb::Judgement Replay(FakeWorker::Script script) {
    worker_.script = std::move(script);
    worker_.runs = 0;
    Subject subject = {launch_, rig_};
    if (old_worker_.script != nullptr)
      subject.recorded_build = [this] { return &old_rig_; };
    return Judge(Investigate(subject, options_).dossier);
  }

  HistoryEntry entry_;
  pb::Device recorded_device_;
  RecordedLaunch launch_;
  FakeWorker worker_;
  FakeWorker old_worker_;
  Rig rig_;
  // The recorded build.
  Rig old_rig_;
  RerunOptions options_;
};

TEST_F(RerunsTest, AMatchCostsOneRun) {
  EXPECT_EQ(Replay([](auto&, int) { return Gives(0); }).verdict(),
            pb::IDENTICAL);
  EXPECT_EQ(worker_.runs, 1);
}

TEST_F(RerunsTest, ASteadyMismatchIsDifferent) {
  EXPECT_EQ(Replay([](auto&, int) { return Gives(1); }).reason_code(),
            pb::OUTPUTS_DIFFER);
  EXPECT_EQ(worker_.runs, 8);
}

TEST_F(RerunsTest, AMatchAfterAMismatchIsNoPass) {
  for (int lucky = 1; lucky < 8; ++lucky) {
    EXPECT_EQ(
        Replay([&](auto&, int run) { return Gives(run < lucky); }).verdict(),
        pb::NONDETERMINISTIC)
        << lucky;
  }
}

TEST_F(RerunsTest, RepetitionsKeepTheRunThatMismatched) {
  options_.repetitions = 5;
  const pb::Judgement judgement =
      Replay([](auto&, int run) { return Gives(run == 3); });
  EXPECT_EQ(judgement.verdict(), pb::NONDETERMINISTIC);
  EXPECT_EQ(judgement.differences_size(), 1);
}

TEST_F(RerunsTest, ARerunThatHangsOrFaultsIsNoDisagreement) {
  EXPECT_EQ(Replay([](auto&, int run) {
              return run == 0 ? Gives(1) : Hangs();
            }).reason_code(),
            pb::TIMEOUT);
  EXPECT_EQ(Replay([](auto&, int run) {
              return run == 2 ? Faults(8) : Gives(1);
            }).reason_code(),
            pb::FAULT);
}

Attempt WithDoubtfulPointer(Attempt attempt) {
  attempt.placement->set_moved_allocations(1);
  attempt.placement->set_candidates(pb::DISTINCT_ADDRESS, 1);
  return attempt;
}

TEST_F(RerunsTest, AcceptsAGuessAboutPointersThatAlwaysHelps) {
  EXPECT_EQ(Replay([](const pb::Request& request, int) {
              return WithDoubtfulPointer(
                  Gives(request.rewrite_up_to() != pb::TYPED_POINTER));
            }).verdict(),
            pb::IDENTICAL);
}

TEST_F(RerunsTest, NeverCreditsAGuessWithACoinToss) {
  // Each bit of `tosses` is one run's outcome, and the first is a mismatch.
  for (unsigned tosses = 1; tosses < 1 << 10; tosses += 2) {
    ASSERT_FALSE(Passes(Replay([&](auto&, int run) {
      return WithDoubtfulPointer(Gives(tosses >> std::min(run, 31) & 1));
    }))) << tosses;
  }
}

TEST_F(RerunsTest, NamesTheVariableBesideWhichAKernelReads) {
  const auto script = [](const pb::Request& request, int) {
    return Gives(1 + (request.other_filler_begin() <= 1 &&
                      request.other_filler_end() > 1));
  };
  EXPECT_EQ(Replay(script).reason_code(), pb::READS_UNCAPTURED_MEMORY);
  UseNewBuild();
  const pb::Judgement judgement = Replay(script);
  EXPECT_EQ(judgement.verdict(), pb::DIFFERENT);
  EXPECT_THAT(judgement.reason(), HasSubstr("next to y"));
}

TEST_F(RerunsTest, ANewBuildMustMatchWithBothFillers) {
  UseNewBuild();
  EXPECT_EQ(Replay([](const pb::Request& request, int) {
              Attempt attempt = Gives(0);
              if (request.has_other_filler_end()) {
                attempt.bad_address = kAddress + 64;
                attempt.run->set_stray_write(*attempt.bad_address);
              }
              return attempt;
            }).reason_code(),
            pb::STRAY_WRITE);
  EXPECT_EQ(Replay([](const pb::Request& request, int) {
              return Gives(request.other_filler_end() > 0);
            }).reason_code(),
            pb::READS_OUTSIDE);
}

TEST_F(RerunsTest, BlamesTheCaptureForAHostPointer) {
  const uint64_t trap = AddHostPointer();
  EXPECT_EQ(Replay([&](auto&, int) { return Faults(trap + 8); }).reason_code(),
            pb::HOST_POINTER_FOLLOWED);
  EXPECT_THAT(Replay([](auto&, int) { return Faults(kAddress + 64); }).reason(),
              HasSubstr("just past the end of x"));
}

// On a card, a pointer into the heap is often valid in the replay too.
TEST_F(RerunsTest, AMatchIsNoPassAfterADivertedRunFaultedSomewhere) {
  AddHostPointer();
  const auto follows = [](const pb::Request& request, int) {
    if (!request.divert()) return Gives(0);
    Attempt attempt = Faults(0);
    attempt.bad_address.reset();
    attempt.placement->set_diverted_words(1);
    return attempt;
  };
  EXPECT_EQ(Replay(follows).reason_code(), pb::HOST_POINTER_SUSPECTED);
  UseNewBuild();
  old_worker_.script = follows;
  EXPECT_EQ(Replay([](auto&, int) { return Gives(0); }).reason_code(),
            pb::HOST_POINTER_SUSPECTED);
}

TEST_F(RerunsTest, AsksWhetherTheRecordedBuildFollowedAHostPointer) {
  const uint64_t trap = AddHostPointer();
  UseNewBuild();
  const auto matches = [](auto&, int) { return Gives(0); };
  old_worker_.script = matches;
  EXPECT_EQ(Replay(matches).verdict(), pb::IDENTICAL);
  old_worker_.script = [&](auto&, int) { return Faults(trap); };
  EXPECT_EQ(Replay(matches).reason_code(), pb::HOST_POINTER_FOLLOWED);
}

TEST_F(RerunsTest, FindsAStoreThatOnlyTheRecordedBuildMade) {
  rig_.plan.message.mutable_inputs()->mutable_regions(1)->set_uninitialised(
      true);
  UseNewBuild();
  const auto leaves_y = [](const pb::Request& request, int) {
    Attempt attempt = Gives(0);
    if (request.scramble_unwritten())
      attempt.run->add_unwritten()->set_region(1);
    return attempt;
  };
  EXPECT_EQ(Replay(leaves_y).reason_code(), pb::UNWRITTEN_UNCHECKED);
  old_worker_.script = leaves_y;
  EXPECT_EQ(Replay(leaves_y).verdict(), pb::IDENTICAL);
  old_worker_.script = [](auto&, int) { return Gives(0); };
  EXPECT_EQ(Replay(leaves_y).reason_code(), pb::LEAVES_UNWRITTEN);
}

TEST_F(RerunsTest, AnAmbiguousInitialiserCountsOnlyIfTheResultRestsOnIt) {
  UseNewBuild();
  rig_.plan.message.mutable_variables(0)->add_ambiguous();
  EXPECT_EQ(Replay([](auto&, int) { return Gives(0); }).verdict(),
            pb::IDENTICAL);
  for (const bool image_matches : {false, true}) {
    EXPECT_EQ(Replay([&](const pb::Request& request, int) {
                return Gives(request.ambiguous_from_image() != image_matches);
              }).reason_code(),
              pb::INITIALISER_AMBIGUOUS);
  }
}

TEST_F(RerunsTest, NamesOnlyTheApproximationThatMovesTheOutputs) {
  UseSimulator();
  std::string culprit = "sqrt.approx.f32";
  const auto script = [&](const pb::Request& request, int) {
    const std::string& varied = request.varied_instructions();
    Attempt attempt =
        Gives(!culprit.empty() && (varied == "*" || varied == culprit), 1);
    attempt.run->add_approximate_instructions("rcp.approx.f32");
    attempt.run->add_approximate_instructions("sqrt.approx.f32");
    return attempt;
  };
  const pb::Judgement judgement = Replay(script);
  EXPECT_EQ(judgement.verdict(), pb::INCOMPLETE);
  EXPECT_THAT(judgement.reason(), HasSubstr("depend on sqrt.approx.f32,"));
  culprit.clear();
  EXPECT_EQ(Replay(script).verdict(), pb::IDENTICAL);
}

TEST_F(RerunsTest, RepeatsAFatalAccessWithTheVariablesPackedTightly) {
  UseSimulator();
  entry_.completion.reset();
  launch_.outputs.reset();
  EXPECT_EQ(Replay([](const pb::Request& request, int) {
              return request.tight() ? Faults(kAddress + 64) : Gives(0);
            }).reason_code(),
            pb::FAULT);
  EXPECT_EQ(Replay([](auto&, int) { return Gives(0); }).reason_code(),
            pb::NEVER_FINISHED);
}

TEST_F(RerunsTest, RunsOnceWhereItMayNotInvestigate) {
  options_.may_investigate = false;
  EXPECT_EQ(Replay([](auto&, int) { return Gives(1); }).verdict(),
            pb::DIFFERENT);
  EXPECT_EQ(worker_.runs, 1);
}

}  // namespace
}  // namespace omprr
