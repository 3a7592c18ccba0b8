#include "replayer/explain/blind_spots.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "formats/image/image_layout.h"
#include "replayer/explain/failure.h"
#include "replayer/plan/globals.h"
#include "replayer/plan/uncaptured.h"
#include "replayer/run/unwritten.h"
#include "runtime/backends.h"

namespace omprr {
namespace {

constexpr char kNewObjects[] = "what the kernel allocates";

// The first variable with a part that either build's value may be right for.
const pb::Plan::Variable* FindAmbiguous(const Plan& plan) {
  const auto found = std::ranges::find_if(plan.message.variables(),
                                          &pb::Plan::Variable::ambiguous_size);
  return found == plan.message.variables().end() ? nullptr : &*found;
}

std::string DescribeAmbiguity(const Plan& plan) {
  std::string names;
  for (const pb::Plan::Variable& variable : plan.message.variables()) {
    if (variable.ambiguous_size() > 0)
      absl::StrAppend(&names, names.empty() ? "" : " and ", variable.name());
  }
  return absl::StrCat(
      "the initialiser of ", names,
      " changed, and the capture does not tell whether the program "
      "would have overwritten the new value");
}

void ProbeInitialisers(const Subject& subject, const Attempt& base,
                       Dossier& dossier) {
  if (FindAmbiguous(subject.rig.plan) == nullptr) return;
  pb::Request request = base.request;
  request.set_ambiguous_from_image(true);
  const Attempt other = subject.rig.Run(request);
  if (SameValues(base, other)) return;
  const std::string text = DescribeAmbiguity(subject.rig.plan);
  if (base.matches() == other.matches()) {
    // Without a match, the policy could yet let one of the two pass.
    dossier.Add(base.matches() ? pb::REMARK : pb::INITIALISER_UNCHECKED, text);
  } else {
    dossier.Add(pb::INITIALISER_AMBIGUOUS,
                text + ", on which the result depends; record the new build");
  }
}

// The recorded kernel's real output may have gone where the new one's does not.
void ProbeRecordedPointers(const Subject& subject, const Attempt& base,
                           Dossier& dossier) {
  const RecordedLaunch& launch = subject.launch;
  if (subject.rig.plan.is_recorded_build ||
      launch.inputs.foreign_pointers().empty())
    return;
  const Rig* recorded = subject.recorded_build();
  if (recorded == nullptr)
    return DoubtUncapturedMemory(launch, "the recorded build cannot run here",
                                 dossier);
  pb::Request request = base.request;
  request.set_divert(true);
  constexpr char kWho[] = "the recorded kernel";
  const Attempt diverted = recorded->Run(request);
  if (auto missing = MissingMemory(launch, diverted, kWho))
    return dossier.Add(*std::move(missing));
  request.clear_divert();
  if (FaultedSomewhere(diverted) && recorded->Run(request).is_clean())
    dossier.Add(FaultsOnlyIfDiverted(launch, kWho));
}

bool IsUnwritten(const pb::Run::Unwritten* chunk, uint64_t at) {
  return chunk != nullptr &&
         (!chunk->has_bitmap() || (chunk->bitmap()[at / 8] >> at % 8 & 1) != 0);
}

// Adds evidence for each region with bytes that only `old` wrote.
void CompareUnwritten(const RecordedLaunch& launch, const pb::Run& now,
                      const pb::Run& old, Dossier& dossier) {
  std::map<std::pair<uint32_t, uint64_t>, const pb::Run::Unwritten*> earlier;
  for (const pb::Run::Unwritten& chunk : old.unwritten())
    earlier[{chunk.region(), chunk.chunk()}] = &chunk;
  struct Loss {
    uint64_t first;
    uint64_t bytes;
  };
  std::map<uint32_t, Loss> losses;
  for (const pb::Run::Unwritten& chunk : now.unwritten()) {
    const pb::Run::Unwritten* before = earlier[{chunk.region(), chunk.chunk()}];
    if (before != nullptr && before->bitmap() == chunk.bitmap()) continue;
    const uint64_t size =
        launch.inputs.regions(chunk.region()).contents().size();
    for (uint64_t at = 0; at < ChunkLength(size, chunk.chunk()); ++at) {
      if (IsUnwritten(&chunk, at) && !IsUnwritten(before, at))
        ++losses.try_emplace(chunk.region(), chunk.chunk() * kChunkSize + at, 0)
              .first->second.bytes;
    }
  }
  for (const auto& [region, loss] : losses) {
    const auto& [name, shape] = launch.variables[region];
    std::string first =
        absl::StrCat("byte ", static_cast<int64_t>(loss.first) - shape.origin);
    if (shape.type != nullptr) {
      const Field field =
          FieldAt(*shape.type, loss.first - shape.origin, /*with_path=*/true);
      first =
          absl::StrCat(name, Subscript(*shape.type, field.element), field.path);
    }
    dossier.Add(AboutVariable(
        pb::LEAVES_UNWRITTEN, name,
        absl::StrCat("the kernel leaves ", Counted(loss.bytes, "byte"), " of ",
                     name, " unwritten that the recorded one wrote, from ",
                     first,
                     "; the new memory held the same values only by chance")));
  }
}

void DoubtUnwritten(const Subject& subject, const std::string& variable,
                    std::string_view why, Dossier& dossier) {
  dossier.Add(
      subject.rig.plan.is_recorded_build ? pb::REMARK : pb::UNWRITTEN_UNCHECKED,
      absl::StrCat("the result rests on what new memory happened to hold, in ",
                   variable, "; to tell whether the recorded one did too, ",
                   why));
}

// A variable whose values are not the same in both runs.
std::string MovedVariable(const pb::Run& a, const pb::Run& b) {
  for (const auto& [own, other] : {std::pair(&a, &b), std::pair(&b, &a)}) {
    for (const pb::Difference& difference : own->differences()) {
      if (difference.has_fingerprint() &&
          std::ranges::count(other->differences(), difference.fingerprint(),
                             &pb::Difference::fingerprint) == 0) {
        return difference.variable();
      }
    }
  }
  return "";
}

// Whether scrambling changed what the kernel does.
bool Depends(const Rig& rig, const Attempt& plain, const Attempt& scrambled,
             bool is_repeatable) {
  if (!scrambled.is_clean()) return true;
  // A race would move the values too.
  return is_repeatable && !(plain.matches() && scrambled.matches()) &&
         !SameValues(plain, scrambled) &&
         SameValues(scrambled, rig.Run(scrambled.request)) &&
         SameValues(plain, rig.Run(plain.request));
}

Evidence ReadsUnwritten(const std::string& variable) {
  return AboutVariable(
      pb::READS_UNWRITTEN, variable,
      absl::StrCat(variable,
                   " depends on memory that nothing had written, "
                   "which it did not in the recorded kernel"));
}

// New memory often holds zeros, so a kernel that no longer writes them matches.
void ProbeUnwritten(const Subject& subject, const Attempt& base,
                    bool is_repeatable, Dossier& dossier) {
  const RecordedLaunch& launch = subject.launch;
  int first = 0;
  while (first < launch.inputs.regions_size() &&
         !WasUnwritten(subject.rig.plan.message, first))
    ++first;
  if (subject.rig.plan.is_recorded_code ||
      first == launch.inputs.regions_size())
    return;
  pb::Request request = base.request;
  request.set_scramble_unwritten(true);
  const Attempt now = subject.rig.Run(request);
  const bool reads = Depends(subject.rig, base, now, is_repeatable);
  if (!reads && now.run->unwritten().empty()) return;
  std::string variable = launch.variables[first].name;
  if (now.is_clean()) {
    variable = reads ? MovedVariable(*now.run, *base.run)
                     : launch.variables[now.run->unwritten(0).region()].name;
  }

  const Rig* recorded = subject.recorded_build();
  if (recorded == nullptr)
    return DoubtUnwritten(subject, variable,
                          "replay it where the recorded build can run",
                          dossier);
  const Attempt old = recorded->Run(request);
  if (now.is_clean() && old.is_clean())
    CompareUnwritten(launch, *now.run, *old.run, dossier);
  if (!reads) return;
  if (Depends(*recorded, recorded->Run(base.request), old, is_repeatable)) {
    dossier.Add(pb::REMARK,
                absl::StrCat(variable,
                             " depends on memory that nothing had written, "
                             "as it did in the recorded kernel"));
  } else {
    dossier.Add(ReadsUnwritten(variable));
  }
}

bool MayAllocateOtherwise(const Rig& rig) {
  return !rig.plan.is_recorded_code && IsCpu(rig.device.backend()) &&
         rig.plan.layout != nullptr && rig.plan.layout->uses_allocator;
}

// On the CPU, omprr clears what a kernel allocates, and a plain run does not.
void ProbeNewObjects(const Subject& subject, const Attempt& base,
                     bool is_repeatable, Dossier& dossier) {
  if (!MayAllocateOtherwise(subject.rig)) return;
  pb::Request request = base.request;
  request.set_scramble_heap(true);
  const Attempt now = subject.rig.Run(request);
  if (!Depends(subject.rig, base, now, is_repeatable)) return;
  const std::string variable =
      now.is_clean() ? MovedVariable(*now.run, *base.run) : kNewObjects;
  const Rig* recorded = subject.recorded_build();
  if (recorded == nullptr)
    return DoubtUnwritten(subject, variable,
                          "replay it where the recorded build can run",
                          dossier);
  const Attempt old = recorded->Run(request);
  if (!Depends(*recorded, recorded->Run(base.request), old, is_repeatable))
    return dossier.Add(ReadsUnwritten(variable));
  // Both may leave the same bytes of an object as they were.
  if (!SameValues(now, old))
    DoubtUnwritten(subject, variable,
                   "initialise all of each object that the kernel allocates",
                   dossier);
}

}  // namespace

void NoteBlindSpots(const Subject& subject, const Attempt& base,
                    Dossier& dossier) {
  if (base.run->has_opaque_pointer()) {
    dossier.Add(
        pb::STORES_UNCAPTURED_ADDRESS,
        absl::StrCat("the kernel stores in ", base.run->opaque_pointer(),
                     " an address in the device heap, or in other memory that "
                     "is not captured, so what lies there was not compared"));
  }
  // An allocator may well hand out the same address twice.
  for (const pb::Caveat& caveat : subject.launch.entry->completion->caveats()) {
    if (caveat.kind() == pb::Caveat::DEVICE_HEAP &&
        subject.launch.MayHoldAddress(caveat.subject()))
      dossier.Add(pb::STORES_UNCAPTURED_ADDRESS, DescribeCaveat(caveat));
  }
  for (const std::string& symbol : base.run->changed_watched())
    dossier.Add(pb::NEW_VARIABLE, DescribeNewVariable(symbol));
}

void ProbeBlindSpots(const Subject& subject, const Attempt& base,
                     bool is_repeatable, Dossier& dossier) {
  ProbeRecordedPointers(subject, base, dossier);
  if (is_repeatable) {
    ProbeInitialisers(subject, base, dossier);
  } else if (FindAmbiguous(subject.rig.plan) != nullptr) {
    dossier.Add(pb::INITIALISER_UNCHECKED, DescribeAmbiguity(subject.rig.plan));
  }
  ProbeUnwritten(subject, base, is_repeatable, dossier);
  ProbeNewObjects(subject, base, is_repeatable, dossier);
}

void DoubtBlindSpots(const Subject& subject, const Attempt& base,
                     Dossier& dossier) {
  constexpr char kAdvice[] = "replay it without --in-process";
  if (base.placement->has_live_host_pointer()) {
    dossier.Add(
        pb::HOST_POINTER_UNCHECKED,
        absl::StrCat(
            base.placement->live_host_pointer(),
            " holds a host pointer that leads into omprr's own memory; to tell "
            "whether the kernel follows it, ",
            kAdvice));
  }
  if (!subject.rig.plan.is_recorded_build)
    DoubtUncapturedMemory(subject.launch, kAdvice, dossier);
  if (FindAmbiguous(subject.rig.plan) != nullptr)
    dossier.Add(pb::INITIALISER_UNCHECKED, DescribeAmbiguity(subject.rig.plan));
  if (MayAllocateOtherwise(subject.rig) &&
      std::ranges::any_of(subject.launch.inputs.regions(), &pb::Region::is_new))
    DoubtUnwritten(subject, kNewObjects, kAdvice, dossier);
  if (!base.run->unwritten().empty()) {
    DoubtUnwritten(
        subject, subject.launch.variables[base.run->unwritten(0).region()].name,
        kAdvice, dossier);
  }
}

}  // namespace omprr
