#include "sim/hsa/isa/launch.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_format.h"
#include "sim/core/host_pages.h"
#include "sim/core/ieee.h"
#include "sim/hsa/isa/memory_unit.h"

namespace omprr::sim::hsa {
namespace {

using Size = LaunchParameters::Size;
using State = Wave::State;

constexpr uint32_t kPoisonWord = 0x01010101u * kPoisonByte;

// One workgroup at a time is fastest, and a few expose races between them. If
// none ends for a while they may be waiting for one that has not started, so
// more are let in.
constexpr size_t kResidentWhenShuffled = 8;
constexpr int kPatienceInRounds = 64;
constexpr int kPatienceInShortRounds = 1024;  // A seed cuts the turns short.
constexpr size_t kMostResidentWaves = 8192;

uint64_t Volume(const Size& size) {
  return uint64_t{size[0]} * size[1] * size[2];
}

Size Coordinates(uint64_t index, const Size& size) {
  return {static_cast<uint32_t>(index % size[0]),
          static_cast<uint32_t>(index / size[0] % size[1]),
          static_cast<uint32_t>(index / size[0] / size[1])};
}

void PoisonVectorRegisters(const KernelDescriptor& descriptor, Wave& wave) {
  const int ordinary = descriptor.ordinary_vector_registers();
  const int accumulators =
      std::min(descriptor.vector_registers() - ordinary, kFirstAccumulator);
  for (int i = 0; i < ordinary; ++i) wave.vgprs[i].fill(kPoisonWord);
  for (int i = 0; i < accumulators; ++i) {
    wave.vgprs[kFirstAccumulator + i].fill(kPoisonWord);
  }
}

// The three coordinates are packed into v0.
void SetUpLanes(const Size& size, int axes, uint32_t first_item, Wave& wave) {
  const int lanes = std::min<uint64_t>(Volume(size) - first_item, kLanes);
  wave.SetPair(kExec, kAllLanes >> (kLanes - lanes));
  Size id = Coordinates(first_item, size);
  for (int lane = 0; lane < lanes; ++lane) {
    wave.vgprs[0][lane] =
        id[0] | (axes > 1 ? id[1] << 10 : 0) | (axes > 2 ? id[2] << 20 : 0);
    for (int axis = 0; axis < 3 && ++id[axis] == size[axis]; ++axis)
      id[axis] = 0;
  }
}

}  // namespace

Size LaunchParameters::Workgroups() const {
  Size count;
  for (int axis = 0; axis < 3; ++axis) {
    count[axis] =
        (uint64_t{grid[axis]} + workgroup[axis] - 1) / workgroup[axis];
  }
  return count;
}

Launch::Launch(std::shared_ptr<Program> program,
               const LaunchParameters& parameters, const GlobalMemory& memory,
               uint64_t seed, Variation variation, checks::Session* checks)
    : program_(std::move(program)),
      parameters_(parameters),
      memory_(memory),
      schedule_(seed, Volume(parameters.Workgroups())),
      resident_limit_(schedule_.shuffled() ? kResidentWhenShuffled : 1),
      variation_(std::move(variation)) {
  if (checks == nullptr) return;
  checker_ = std::make_unique<Checker>(
      *checks,
      Checker::Machine{
          .teams = Volume(parameters.Workgroups()),
          .threads = static_cast<uint32_t>(Volume(parameters.workgroup)),
          .warp_size = kLanes,
          .shared = {kSharedAperture, parameters.group_bytes},
          .local = {kPrivateAperture, uint64_t{1} << 32},
          .locate =
              [program = program_](const void* instruction) {
                return program->PlaceAt(
                    static_cast<const Instruction*>(instruction)->pc);
              },
          .locate_uses =
              [program = program_](const void* instruction) {
                return program->UsesAt(
                    static_cast<const Instruction*>(instruction)->pc);
              }});
}

bool Launch::finished() const {
  return fault_ || (!schedule_.has_blocks_to_start() && resident_.empty());
}

ApproximateInstructions Launch::approximate_instructions() const {
  ApproximateInstructions names;
  for (const auto& [name, approximation] : approximate_) names.emplace(name);
  return names;
}

ApproximateInstructions Launch::uncorrected_instructions() const {
  ApproximateInstructions names;
  for (const auto& [name, approximation] : approximate_) {
    if (approximation.uncorrected) names.emplace(name);
  }
  return names;
}

void Launch::Run(uint64_t instructions) {
  const ieee::DefaultEnvironment environment;
  memory_.Forget();
  for (const uint64_t end = clock_ + instructions;
       clock_ < end && !finished();) {
    if (next_turn_ == round_.size()) {
      StartRound();
    } else {
      TakeTurn(round_[next_turn_++]);
    }
  }
  if (checker_ != nullptr && finished()) checker_->Finish();
}

void Launch::StartRound() {
  const size_t ended = std::erase_if(
      resident_, [&](const std::unique_ptr<Workgroup>& workgroup) {
        if (workgroup->running > 0) return false;
        schedule_.EndBlock(workgroup->index);
        std::ranges::move(workgroup->waves, std::back_inserter(spare_waves_));
        return true;
      });
  const int patience =
      schedule_.shuffled() ? kPatienceInShortRounds : kPatienceInRounds;
  if (ended > 0) {
    rounds_without_an_end_ = 0;
  } else if (++rounds_without_an_end_ == patience) {
    rounds_without_an_end_ = 0;
    schedule_.NoteStall();
    const size_t waves =
        AlignUp(Volume(parameters_.workgroup), kLanes) / kLanes;
    resident_limit_ = std::min(2 * resident_limit_, kMostResidentWaves / waves);
  }
  while (resident_.size() < resident_limit_ &&
         schedule_.has_blocks_to_start()) {
    StartWorkgroup();
  }

  round_.clear();
  next_turn_ = 0;
  for (const auto& workgroup : resident_) {
    for (const auto& wave : workgroup->waves) {
      if (wave->state == State::kRunning) {
        round_.push_back({workgroup.get(), wave.get()});
      }
    }
  }
  schedule_.Shuffle(std::span(round_));
}

void Launch::StartWorkgroup() {
  const KernelDescriptor& descriptor = parameters_.descriptor;
  Workgroup& workgroup = *resident_.emplace_back(std::make_unique<Workgroup>());
  workgroup.index = schedule_.StartBlock();
  workgroup.id = Coordinates(workgroup.index, parameters_.Workgroups());
  workgroup.lds.assign(parameters_.group_bytes, std::byte{kPoisonByte});
  if (checker_ != nullptr)
    workgroup.watch = std::make_unique<Watch>(*checker_, workgroup.index);
  Size size = parameters_.workgroup;
  for (int axis = 0; axis < 3; ++axis) {  // The last one may be partial.
    size[axis] = std::min(
        size[axis], parameters_.grid[axis] - workgroup.id[axis] * size[axis]);
  }

  workgroup.running = AlignUp(Volume(size), kLanes) / kLanes;
  for (int index = 0; index < workgroup.running; ++index) {
    if (spare_waves_.empty()) {
      spare_waves_.push_back(std::make_unique_for_overwrite<Wave>());
    }
    Wave& wave = *workgroup.waves.emplace_back(std::move(spare_waves_.back()));
    spare_waves_.pop_back();
    wave.pc = parameters_.entry;
    wave.last = &before_entry_;
    wave.state = State::kRunning;
    wave.scc = false;
    wave.mode.bits = descriptor.initial_mode();
    wave.memory = &memory_;
    wave.clock = &clock_;
    wave.watch = workgroup.watch.get();
    wave.first_item = index * kLanes;
    wave.lds = workgroup.lds;
    wave.scratch.Reset(parameters_.private_bytes);
    SetUpScalarRegisters(workgroup, index, wave);
    PoisonVectorRegisters(descriptor, wave);
    SetUpLanes(size, descriptor.work_item_axes(), index * kLanes, wave);
  }
}

void Launch::SetUpScalarRegisters(const Workgroup& workgroup, int wave_index,
                                  Wave& wave) const {
  using enum KernelDescriptor::Property;
  const KernelDescriptor& descriptor = parameters_.descriptor;
  wave.sgprs.fill(kPoisonWord);
  int next = 0;
  const auto add_word = [&](uint32_t word) { wave.sgprs[next++] = word; };
  const auto add_pair = [&](KernelDescriptor::Property property,
                            uint64_t pair) {
    if (!descriptor.Has(property)) return;
    wave.SetPair(next, pair);
    next += 2;
  };
  add_pair(kPrivateSegmentBuffer,
           kScratchBase | uint64_t{kSwizzleEnable} << 32);
  add_pair(kPrivateSegmentBuffer, UINT32_MAX | uint64_t{kAddThreadId} << 32);
  add_pair(kDispatchPointer, parameters_.packet_address);
  add_pair(kQueuePointer, parameters_.queue_address);
  add_pair(kKernargPointer, parameters_.kernarg_address);
  add_pair(kDispatchId, parameters_.dispatch_id);
  add_pair(kFlatScratchInit, kScratchBase);
  if (descriptor.Has(kPrivateSegmentSize)) add_word(parameters_.private_bytes);

  // A kernel that asks for preloaded arguments starts with code that loads
  // them, for firmware like this that does not.
  next = descriptor.user_scalar_registers();
  for (int axis = 0; axis < 3; ++axis) {
    if (descriptor.wants_workgroup_id(axis)) add_word(workgroup.id[axis]);
  }
  if (descriptor.wants_workgroup_info()) {
    add_word((wave_index == 0 ? 1u << 31 : 0) | workgroup.running);
  }
  if (descriptor.wants_scratch_offset()) add_word(0);
}

const Instruction* Launch::Fetch(const Turn& turn,
                                 const Instruction& previous) {
  const uint64_t pc = turn.wave->pc;
  const absl::StatusOr<const Instruction*> decoded = program_->At(pc);
  if (decoded.ok()) return previous.successor = *decoded;
  const bool stray = absl::IsOutOfRange(decoded.status());
  RecordFault(
      *turn.workgroup,
      {stray ? Fault::Kind::kNotExecutable : Fault::Kind::kIllegalInstruction,
       pc, std::string(decoded.status().message())},
      stray ? previous.pc : pc);
  return nullptr;
}

Direction Launch::NoteApproximate(const Instruction& instruction) {
  const char* const name = instruction.approximate_name;
  const auto [entry, is_new] = approximate_.try_emplace(name);
  Approximation& approximation = entry->second;
  if (is_new) approximation.direction = variation_.DirectionOf(name);
  approximation.uncorrected |= !instruction.is_division_guess;
  return approximation.direction;
}

void Launch::TakeTurn(const Turn& turn) {
  Wave& wave = *turn.wave;
  Workgroup& workgroup = *turn.workgroup;
  const Instruction* instruction = wave.last;
  for (uint32_t left = schedule_.NextTurnLength();
       left > 0 && wave.state == State::kRunning; --left) {
    const Instruction* next = instruction->successor;
    if (next == nullptr || next->pc != wave.pc) [[unlikely]] {
      next = Fetch(turn, *instruction);
      if (next == nullptr) return;
    }
    instruction = next;
    if (instruction->approximate_name != nullptr) [[unlikely]] {
      wave.direction = NoteApproximate(*instruction);
    }
    wave.pc = instruction->pc + instruction->size;
    ++clock_;
    instruction->execute(wave, *instruction);
  }
  wave.last = instruction;

  switch (wave.state) {
    case State::kFaulted:
      if (program_->PlaceAt(instruction->pc).line == 0)
        wave.fault.message = instruction->text + ": " + wave.fault.message;
      return RecordFault(workgroup, wave.fault, instruction->pc);
    case State::kRunning:
    case State::kSleeping:
      wave.state = State::kRunning;
      return;
    case State::kAtBarrier:
      ++workgroup.at_barrier;
      workgroup.barrier = instruction;
      break;
    case State::kEnded:
      --workgroup.running;
      break;
  }
  // A barrier does not wait for waves that have ended.
  if (workgroup.at_barrier < workgroup.running) return;
  if (workgroup.watch != nullptr && workgroup.at_barrier > 0)
    workgroup.watch->Barrier(*workgroup.barrier);
  workgroup.at_barrier = 0;
  for (const auto& waiting : workgroup.waves) {
    if (waiting->state == State::kAtBarrier) waiting->state = State::kRunning;
  }
}

void Launch::RecordFault(const Workgroup& workgroup, Fault fault, uint64_t pc) {
  const std::string entry = program_->Locate(parameters_.entry);
  fault.place =
      Describe(PlaceOfFault(program_->PlaceAt(pc), program_->UsesAt(pc),
                            entry.substr(0, entry.rfind('+'))));
  fault.message = absl::StrFormat(
      "workgroup (%d,%d,%d) at %s: %s", workgroup.id[0], workgroup.id[1],
      workgroup.id[2], fault.place.empty() ? program_->Locate(pc) : fault.place,
      fault.message);
  fault_ = std::move(fault);
}

}  // namespace omprr::sim::hsa
