#include "sim/cuda/ptx/grid.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "sim/core/host_pages.h"
#include "sim/core/ieee.h"
#include "sim/core/schedule.h"
#include "sim/cuda/ptx/block.h"

namespace omprr::sim::ptx {
namespace {

// Blocks run one at a time, which is fastest. A seed interleaves a few, and
// more are let in when those running spin and none ends, in case they wait for
// one that has not started. Under a seed, any round may be spinning unnoticed.
constexpr size_t kInterleavedBlocks = 4;
constexpr size_t kMaxResidentBlocks = 132;
constexpr int kSpinningRoundsBeforeMoreBlocks = 4096;

constexpr uint64_t kPoisonWord = 0x0101'0101'0101'0101 * uint64_t{kPoisonByte};

}  // namespace

Outcome Execute(const Launch& launch) { return Grid(launch).Run(); }

Grid::Grid(const Launch& launch)
    : launch_(launch),
      port_(launch.program->memory(), launch.program->device()),
      parameters_(launch.parameters),
      spare_frames_(launch.program->function_count()) {
  if (launch.checks == nullptr) return;
  checker_ = std::make_unique<Checker>(
      *launch.checks,
      Checker::Machine{
          .teams = Volume(launch.grid),
          .threads = static_cast<uint32_t>(Volume(launch.block)),
          .warp_size = kWarpSize,
          .shared = {kSharedWindow + kFirstSharedAddress,
                     launch.program->shared_bytes() +
                         launch.dynamic_shared_bytes},
          // A kernel's parameters follow, and no thread writes those.
          .local = {kLocalWindow, kParamWindow + kWindowSize - kLocalWindow},
          .locate =
              [program = launch.program](const void* instruction) {
                return program->PlaceOf(
                    *static_cast<const Instruction*>(instruction));
              },
          .locate_uses =
              [program = launch.program](const void* instruction) {
                return program->UsesOf(
                    *static_cast<const Instruction*>(instruction));
              }});
}

Outcome Grid::Run() && {
  const ieee::DefaultEnvironment environment;
  Schedule schedule(launch_.seed, Volume(launch_.grid));
  std::vector<std::unique_ptr<Block>> resident;
  size_t wanted = schedule.shuffled() ? kInterleavedBlocks : 1;
  int spinning_rounds = 0;

  do {
    while (resident.size() < wanted && schedule.has_blocks_to_start()) {
      resident.push_back(std::make_unique<Block>(*this));
      resident.back()->Start(schedule.StartBlock());
    }
    schedule.Shuffle(std::span(resident));
    bool spun = schedule.shuffled();
    for (const std::unique_ptr<Block>& block : resident) {
      if (failed()) break;
      spun |= block->RunRound(schedule);
      if (!block->finished()) continue;
      spinning_rounds = 0;
      schedule.EndBlock(block->index());
      if (schedule.has_blocks_to_start()) block->Start(schedule.StartBlock());
    }
    std::erase_if(resident,
                  [](const auto& block) { return block->finished(); });
    if (spun && ++spinning_rounds == kSpinningRoundsBeforeMoreBlocks) {
      spinning_rounds = 0;
      schedule.NoteStall();
      wanted = std::min(2 * wanted, kMaxResidentBlocks);
    }
  } while (!resident.empty() && !failed());
  if (checker_ != nullptr) checker_->Finish();
  return std::move(outcome_);
}

Frame* Grid::AcquireFrame(const Function& function) {
  std::vector<Frame*>& spare = spare_frames_[function.index];
  if (!spare.empty()) {
    Frame* frame = spare.back();
    spare.pop_back();
    return frame;
  }
  Lanes poison;
  poison.fill(kPoisonWord);
  Frame& frame = frames_.emplace_back();
  frame.function = &function;
  frame.registers.assign(function.register_count, poison);
  return &frame;
}

void Grid::ReleaseFrame(Frame* frame) {
  spare_frames_[frame->function->index].push_back(frame);
}

Direction Grid::NoteApproximate(std::string_view name) {
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): only a key.
  const auto [entry, is_new] = directions_.try_emplace(name.data());
  if (is_new) {
    outcome_.approximate.emplace(name);
    entry->second = launch_.variation.DirectionOf(name);
  }
  return entry->second;
}

void Grid::Fail(std::string_view place, std::string line,
                const absl::Status& fault) {
  if (failed()) return;
  outcome_.fault_place = std::move(line);
  outcome_.fault = {fault.code(),
                    absl::StrCat("kernel ", launch_.kernel->name, ", ", place,
                                 ": ", fault.message())};
}

}  // namespace omprr::sim::ptx
