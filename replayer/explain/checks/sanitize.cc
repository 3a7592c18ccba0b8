#include "replayer/explain/checks/sanitize.h"

#include <algorithm>
#include <array>
#include <map>

#include "absl/strings/str_cat.h"
#include "base/bytes.h"
#include "formats/checks/checks.h"
#include "formats/image/source_path.h"
#include "formats/storage/limited_file.h"
#include "replayer/explain/checks/finding_text.h"
#include "replayer/explain/checks/source_lines.h"
#include "replayer/explain/failure.h"
#include "replayer/run/diversion.h"
#include "replayer/verdict/findings.h"
#include "runtime/plugin_loader.h"

namespace omprr {
namespace {

using Kind = checks::Sighting::Kind;
using Sighting = pb::Checks::Sighting;

constexpr int kTimeoutFactor = 10;
constexpr uint64_t kLargestSource = 16 << 20;
// An int that indexes doubles reaches this far, and variables lie farther
// apart.
constexpr uint64_t kFarthestOverrun = uint64_t{1} << 34;

// With these, the kernel does not run as it did, so what it does proves
// nothing.
constexpr pb::Reason kFalsifying[] = {pb::DAMAGED_FILE,
                                      pb::DEVICE_ERROR,
                                      pb::TIMEOUT,
                                      pb::CANNOT_BIND,
                                      pb::HIDDEN_STATE,
                                      pb::OVERLAPPED,
                                      pb::UNSEEN_ALLOCATIONS,
                                      pb::REPLACED_CODE,
                                      pb::DEVICE_HEAP,
                                      pb::UNCAPTURED_ALLOCATION,
                                      pb::FUNCTION_POINTER,
                                      pb::UNTRANSLATABLE_POINTER,
                                      pb::INITIALISER_AMBIGUOUS,
                                      pb::HOST_BOUNDS_UNKNOWN};

bool HaveSameOutputs(const Attempt& a, const Attempt& b) {
  return a.run.ok() && b.run.ok() &&
         (a.run->outputs().SerializeAsString() ==
              b.run->outputs().SerializeAsString() ||
          (!a.run->differences().empty() && SameValues(a, b)));
}

class Inspector {
 public:
  Inspector(const HistoryReader& capture, const RecordedLaunch& launch, Rig rig,
            Dossier& dossier)
      : capture_(capture),
        launch_(launch),
        rig_(std::move(rig)),
        dossier_(dossier) {
    rig_.timeout *= kTimeoutFactor;
  }

  void Run(const Attempt& plain) {
    pb::Request request = RequestLike(plain);
    checked_ = rig_.Run(request);
    if (HasPointerLeftBehind()) {
      request.clear_spread();
      checked_ = rig_.Run(request);
    }
    if (checked_.placement.has_value()) Interpret();
    const bool has_error =
        std::ranges::any_of(findings_, &pb::Finding::is_error);
    if (!checked_.run.ok() && !has_error) {
      dossier_.Add(
          pb::NOT_CHECKED,
          absl::StrCat("--sanitize could not run the kernel to its end: ",
                       checked_.run.status().message()));
    } else if (checked_.checks.has_limit()) {
      dossier_.Add(pb::NOT_CHECKED,
                   "--sanitize may have missed something, since " +
                       checked_.checks.limit());
    }
    const size_t left_out = GroupFindings(findings_);
    if (left_out > 0)
      dossier_.Add(pb::REMARK,
                   absl::StrCat(left_out, " more findings are left out"));
    dossier_.findings = std::move(findings_);
  }

 private:
  pb::Request RequestLike(const Attempt& plain) const {
    pb::Request request;
    request.set_spread(true);
    request.set_relocate(plain.request.relocate());
    request.set_rewrite_up_to(plain.request.rewrite_up_to());
    *request.mutable_anchors() = plain.request.anchors();
    // Such a program is right only on a device that happens to reach the host.
    request.set_without_host_memory(
        !launch_.has_unified_memory &&
        std::ranges::any_of(launch_.inputs.regions(), IsOrdinaryHostMemory));
    request.set_divert(plain.request.divert() || !plain.matches() ||
                       request.without_host_memory());
    pb::Request::Check& check = *request.mutable_check();
    check.set_watches(true);
    check.set_new_memory_is_poisoned(capture_.process().new_memory() ==
                                     pb::Process::POISONED);
    for (const pb::DroppedWrite& dropped :
         capture_.index().index.dropped_writes()) {
      if (dropped.launch() == launch_.entry->launch.index())
        *check.add_dropped() = dropped;
    }
    return request;
  }

  // A word that was not taken for a pointer still leads to the recorded
  // address.
  bool HasPointerLeftBehind() const {
    return checked_.bad_address.has_value() &&
           std::ranges::any_of(
               launch_.inputs.regions(), [&](const pb::Region& region) {
                 return region.kind() != pb::Region::GLOBAL &&
                        *checked_.bad_address - region.address() <
                            region.contents().size();
               });
  }

  FindingWriter writer() const { return {launch_, *checked_.placement}; }

  // Empty if the file is not here.
  const std::string& Source(const std::string& file) {
    const auto [source, is_new] = sources_.try_emplace(file);
    if (is_new)
      source->second =
          ReadFileWithin(SourcePathHere(file), kLargestSource).value_or("");
    return source->second;
  }

  // An access that the compiler has moved out of a loop has the line of
  // whatever lies beside the loop.
  Sighting WithBestLines(Sighting sighting) {
    const std::string variable =
        sighting.has_region() ? launch_.variables[sighting.region()].name : "";
    const auto fit = [&](const pb::Finding::Access& place) {
      return !place.has_line() || place.is_near() ||
                     launch_.kernel->symbol().ends_with(
                         absl::StrCat("_l", place.line()))
                 ? LineFit::kDirective
                 : FitOfLine(Source(place.file()), place.line(), variable);
    };
    for (pb::Finding::Access& access : *sighting.mutable_accesses()) {
      const auto use = std::ranges::max_element(sighting.uses(), {}, fit);
      if (!access.writes() && use != sighting.uses().end() &&
          fit(*use) > fit(access)) {
        access.set_file(use->file());
        access.set_line(use->line());
        access.clear_is_near();
      }
      if (!access.has_line() || fit(access) == LineFit::kMayReadIt) continue;
      if (const std::optional<uint32_t> line =
              NextLineNaming(Source(access.file()), access.line(), variable)) {
        access.set_line(*line);
        access.set_is_near(true);
      }
    }
    return sighting;
  }

  void Interpret() {
    for (const Sighting& sighting : checked_.checks.sightings())
      Interpret(WithBestLines(sighting));
    if (checked_.checks.was_watched() || !checked_.bad_address.has_value())
      return;
    Sighting stray;
    stray.set_address(*checked_.bad_address);
    AddStray(stray);
  }

  void Interpret(const Sighting& sighting) {
    switch (static_cast<Kind>(sighting.kind())) {
      case Kind::kRace:
        return AddRace(sighting, writer().Race(sighting));
      case Kind::kSameValueRace:
        return AddRace(sighting, writer().SameValueRace(sighting));
      case Kind::kUnwrittenRead:
        return AddUninitialisedRead(sighting);
      case Kind::kStaleRead:
        return AddRead(sighting, checks::kStale, writer().StaleRead(sighting));
      case Kind::kStray:
        return AddStray(sighting);
      case Kind::kSpill:
        return AddSpill(sighting);
      case Kind::kUnreadWrite:
        return findings_.push_back(writer().DroppedWrite(sighting));
    }
  }

  void AddWarning(pb::Finding finding, std::string_view doubt) {
    finding.set_is_error(false);
    absl::StrAppend(finding.mutable_text(), "; but ", doubt);
    findings_.push_back(std::move(finding));
  }

  // One instruction may well take two globals in turn, but hardly on a line
  // that names only the first.
  void AddSpill(const Sighting& sighting) {
    const pb::Finding::Access& access = sighting.accesses(0);
    const auto is_named = [&](int region) {
      return LineNames(Source(access.file()), access.line(),
                       launch_.variables[region].name);
    };
    const std::optional<int> neighbour = NearestRegion(sighting.address());
    if (is_named(sighting.region()) && neighbour.has_value() &&
        !is_named(*neighbour))
      return findings_.push_back(writer().OutOfBounds(sighting));
    AddWarning(writer().OutOfBounds(sighting),
               "another global lies there, which the kernel may mean; the CUDA "
               "simulator can tell");
  }

  Atomicity AtomicityOf(const pb::Finding::Access& access) {
    if (access.is_atomic()) return Atomicity::kAtomic;
    if (!access.may_be_atomic()) return Atomicity::kPlain;
    if (access.is_near()) return Atomicity::kUnknown;
    return AtomicityOfLine(Source(access.file()), access.line(),
                           access.writes());
  }

  // The simulator knows only the directives that have barriers.
  bool IsRuntimeRace(const Sighting& sighting) {
    return !sighting.has_region() &&
           std::ranges::all_of(sighting.accesses(), [&](const auto& access) {
             return !access.writes() ||
                    FitOfLine(Source(access.file()), access.line(), "") ==
                        LineFit::kDirective;
           });
  }

  // A compiler may load a value for every thread, though only one runs its
  // line.
  static bool IsSpeculative(const Sighting& sighting) {
    return std::ranges::any_of(sighting.accesses(), [&](const auto& access) {
      return !access.writes() &&
             std::ranges::count(sighting.writers_own_lines(), access.line()) >
                 0;
    });
  }

  void AddRace(const Sighting& sighting, pb::Finding finding) {
    if (IsRuntimeRace(sighting) || IsSpeculative(sighting)) return;
    const auto has = [first = AtomicityOf(sighting.accesses(0)),
                      second =
                          AtomicityOf(sighting.accesses(1))](Atomicity kind) {
      return first == kind || second == kind;
    };
    if (has(Atomicity::kPlain) ||
        (has(Atomicity::kUnknown) && !finding.is_error())) {
      findings_.push_back(std::move(finding));
    } else if (has(Atomicity::kUnknown) ||
               (has(Atomicity::kConditional) && finding.is_error())) {
      AddWarning(std::move(finding),
                 "they may be atomic, which AMD's code does not show and the "
                 "source could not tell");
    }
  }

  // Whether the outputs change with other values in the marked bytes of a
  // region. Absent if they cannot be compared.
  std::optional<bool> Matters(uint32_t region, checks::Mark mark) {
    if (!checked_.run.ok()) return std::nullopt;
    const auto [known, is_new] = experiments_.try_emplace({region, mark});
    if (!is_new) return known->second;
    pb::Request request = checked_.request;
    request.mutable_check()->clear_watches();
    // A simulator always takes its threads in one order.
    const auto is_steady = [&] {
      return rig_.device.simulated() ||
             HaveSameOutputs(checked_, rig_.Run(request));
    };
    pb::Request substituted = request;
    substituted.mutable_check()->set_substituted_region(region);
    substituted.mutable_check()->set_substituted_mark(mark);
    const auto differs = [&] {
      substituted.mutable_check()->clear_substitute_byte();
      if (!HaveSameOutputs(checked_, rig_.Run(substituted))) return true;
      // A test of the value may need zero, or a small positive number.
      return mark == checks::kUnwritten &&
             std::ranges::any_of(std::array{0x00, 0x3f}, [&](int byte) {
               substituted.mutable_check()->set_substitute_byte(byte);
               return !HaveSameOutputs(checked_, rig_.Run(substituted));
             });
    };
    constexpr int kRoundsOnHardware = 6;
    for (int i = rig_.device.simulated() ? 1 : kRoundsOnHardware; i > 0; --i) {
      if (!differs()) return known->second = false;
      if (!is_steady()) return std::nullopt;
    }
    return known->second = true;
  }

  // A compiler may load what the program does not use, so a read is an error
  // only if its value matters.
  void AddRead(const Sighting& sighting, checks::Mark mark,
               pb::Finding finding) {
    const std::optional<bool> matters = Matters(sighting.region(), mark);
    const bool was_seen = !sighting.accesses().empty();
    finding.set_confirmed(matters == true);
    if (matters == true || (was_seen && !matters.has_value())) {
      findings_.push_back(std::move(finding));
    } else if (was_seen) {
      AddWarning(std::move(finding), "another value there changes no output");
    } else if (!matters.has_value() && checked_.run.ok()) {
      dossier_.Add(
          pb::REMARK,
          absl::StrCat("the outputs vary, so only a simulator can check ",
                       finding.variable(), " for ", finding.kind()));
    }
  }

  void AddUninitialisedRead(const Sighting& sighting) {
    const size_t count = findings_.size();
    AddRead(sighting, checks::kUnwritten, writer().UninitialisedRead(sighting));
    if (findings_.size() == count || !findings_.back().is_error() ||
        checked_.request.check().new_memory_is_poisoned() ||
        launch_.inputs.regions(sighting.region()).uninitialised())
      return;
    pb::Finding finding = std::move(findings_.back());
    findings_.pop_back();
    AddWarning(std::move(finding),
               "a library may have written it, which `omprr record --sanitize` "
               "would tell");
  }

  std::optional<int> NearestRegion(uint64_t address) const {
    std::optional<int> nearest;
    uint64_t least = kFarthestOverrun;
    for (int i = 0; i < launch_.inputs.regions_size(); ++i) {
      const uint64_t begin = checked_.placement->addresses(i);
      const uint64_t end = begin + launch_.inputs.regions(i).contents().size();
      const uint64_t distance = address < begin ? begin - address
                                : address < end ? 0
                                                : address - end + 1;
      if (begin == 0 || distance > least) continue;
      nearest = i;
      least = distance;
    }
    return nearest;
  }

  void AddStray(Sighting sighting) {
    if (sighting.address() < kPageSize)
      return findings_.push_back(writer().NullPointer(sighting));
    const std::optional<uint64_t> host_address =
        checked_.request.divert()
            ? Diversion(launch_.inputs).Original(sighting.address())
            : std::nullopt;
    if (host_address.has_value())
      return AddUnmappedPointer(sighting, *host_address);
    if (const std::optional<int> region = NearestRegion(sighting.address()))
      sighting.set_region(*region);
    // Otherwise the capture may lack memory that the recorded kernel had.
    if (sighting.has_region() || !launch_.entry->completion.has_value() ||
        dossier_.Has(pb::FAULT))
      findings_.push_back(writer().OutOfBounds(sighting));
  }

  void AddUnmappedPointer(const Sighting& sighting, uint64_t host_address) {
    const std::optional<Evidence> missing =
        MissingMemory(launch_, checked_, "");
    if (!missing.has_value() || missing->reason != pb::HOST_POINTER_FOLLOWED ||
        launch_.has_unified_memory)
      return;
    pb::Finding finding = writer().UnmappedPointer(sighting, host_address);
    if (launch_.device->has_limits() && launch_.entry->completion.has_value())
      return AddWarning(std::move(finding), "the recorded GPU could reach it");
    findings_.push_back(std::move(finding));
  }

  const HistoryReader& capture_;
  const RecordedLaunch& launch_;
  Rig rig_;
  Dossier& dossier_;
  Attempt checked_;
  std::vector<pb::Finding> findings_;
  std::map<std::pair<uint32_t, checks::Mark>, std::optional<bool>> experiments_;
  std::map<std::string, std::string> sources_;
};

}  // namespace

void Sanitize(const HistoryReader& capture, const RecordedLaunch& launch,
              const Rig& rig, const Attempt& plain, Dossier& dossier) {
  if (!plain.placement.has_value() ||
      std::ranges::any_of(
          kFalsifying, [&](pb::Reason reason) { return dossier.Has(reason); }))
    return dossier.Add(pb::NOT_CHECKED,
                       "--sanitize did not check this launch, since it does "
                       "not replay faithfully");
  Inspector(capture, launch, rig, dossier).Run(plain);
}

std::vector<std::string> ChecksLeftOut(const HistoryReader& capture,
                                       const pb::Device& device) {
  std::vector<std::string> sentences;
  if (!device.simulated()) {
    sentences.push_back(absl::StrCat(
        "on ", DeviceLabel(device),
        ", --sanitize leaves out races and reads just outside a variable, and "
        "knows no lines; add --simulate, with a build for sm_90 or gfx90a"));
  }
  if (capture.process().new_memory() != pb::Process::POISONED) {
    sentences.emplace_back(
        "without `record --sanitize`, stale_on_device and never_copied_back "
        "are left out, and so is uninitialised_read in a variable that is "
        "partly written");
  }
  return sentences;
}

}  // namespace omprr
