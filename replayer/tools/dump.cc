#include "replayer/tools/dump.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <set>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/bytes.h"
#include "base/file.h"
#include "base/progress.h"
#include "base/status_macros.h"
#include "replayer/plan/launch_selection.h"
#include "replayer/plan/recorded_launch.h"

namespace omprr {
namespace {

constexpr size_t kMostNamesListed = 40;

// Memory, or the word that the kernel received, under one of its names.
struct View {
  std::string name;
  const Type* type = nullptr;
  bool is_object = true;
  // Absent for a word.
  std::optional<int> region;
  int64_t origin = 0;
  // The region's bytes that belong to another name.
  uint64_t skipped = 0;
  std::string word;
};

std::optional<pb::Target> Pointee(const pb::Parameter& parameter,
                                  const Type* type, const pb::Inputs& inputs) {
  const bool is_pointer =
      type != nullptr ? type->is_address()
                      : !parameter.has_size() || parameter.size() >= kWordSize;
  return is_pointer || parameter.has_target() ? TargetOf(parameter, inputs)
                                              : std::nullopt;
}

View ParameterView(const RecordedLaunch& launch, int index) {
  const pb::Parameter& parameter = launch.inputs.parameters(index);
  const Type* type = launch.ParameterType(index);
  View view = {.name = launch.signature.has_value()
                           ? (*launch.signature)[index].name
                           : parameter.name()};
  if (view.name.empty()) view.name = absl::StrCat("parameter ", index + 1);
  const std::optional<pb::Target> target =
      Pointee(parameter, type, launch.inputs);
  if (!target.has_value()) {
    uint64_t size = parameter.has_size() ? parameter.size() : kWordSize;
    if (type != nullptr && type->size > 0) size = type->size;
    view.type = type;
    view.word = AsBytes(parameter.value()).substr(0, size);
    return view;
  }
  const RecordedLaunch::Variable& variable = launch.variables[target->region()];
  const bool is_typed = type != nullptr && type->is_address() &&
                        ElementOf(*type->element).size > 0;
  const uint64_t size =
      launch.inputs.regions(target->region()).contents().size();
  view.region = target->region();
  view.origin = target->offset();
  view.is_object = is_typed && type->kind == Type::Kind::kReference;
  if (is_typed) view.type = type->element;
  if (variable.name == view.name) {
    if (!is_typed || view.type->is_fortran) view.type = variable.shape.type;
  } else if (static_cast<uint64_t>(view.origin) < size) {
    view.skipped = view.origin;
  }
  return view;
}

// Parameters come first, as they hide other variables from the kernel.
std::vector<View> ViewsOf(const RecordedLaunch& launch) {
  std::vector<View> views;
  std::set<std::pair<int, std::string>> named;
  for (int i = 0; i < launch.inputs.parameters_size(); ++i) {
    const View view = ParameterView(launch, i);
    // Its name is that of the array.
    if (launch.descriptors.contains(view.region.value_or(-1))) continue;
    views.push_back(view);
    if (view.region.has_value()) named.emplace(*view.region, view.name);
  }
  for (int i = 0; i < launch.inputs.regions_size(); ++i) {
    const pb::Region& region = launch.inputs.regions(i);
    const RecordedLaunch::Variable& variable = launch.variables[i];
    const bool is_global = region.kind() == pb::Region::GLOBAL;
    if (named.emplace(i, variable.name).second)
      views.push_back({variable.name, variable.shape.type, is_global, i,
                       variable.shape.origin});
    // `omprr list` knows only the name that it was mapped by.
    if (!launch.descriptors.contains(i) &&
        named.emplace(i, region.name()).second)
      views.push_back(
          {region.name(), variable.shape.type, is_global, i, region.origin()});
  }
  return views;
}

absl::StatusOr<View> FindView(const RecordedLaunch& launch,
                              const std::string& wanted) {
  const std::vector<View> views = ViewsOf(launch);
  std::string name = wanted;
  size_t position = 0;
  if (const size_t mark = wanted.rfind('#');
      mark != std::string::npos &&
      absl::SimpleAtoi(wanted.substr(mark + 1), &position) && position > 0) {
    name.resize(mark);
  } else {
    position = 0;
  }
  std::vector<const View*> matches;
  std::set<std::string> names;
  for (const View& view : views) {
    if (view.name == name) matches.push_back(&view);
    if (names.size() <= kMostNamesListed) names.insert(view.name);
  }
  if (matches.empty()) {
    return absl::InvalidArgumentError(absl::StrCat(
        "has no variable '", wanted,
        "'; it has: ", names.empty() ? "none" : absl::StrJoin(names, ", "),
        names.size() > kMostNamesListed ? ", ..." : ""));
  }
  if (position == 0 && matches.size() == 1) return *matches[0];
  if (position > 0 && position <= matches.size()) return *matches[position - 1];
  return absl::InvalidArgumentError(absl::StrCat(
      "has ", matches.size(), " of the name '", name, "'; choose one from '",
      name, "#1' to '", name, "#", matches.size(), "'"));
}

absl::StatusOr<const pb::Contents*> ContentsOf(const RecordedLaunch& launch,
                                               const View& view, bool before) {
  const pb::Region& region = launch.inputs.regions(*view.region);
  if (before) return &region.contents();
  if (region.lacks_output() ||
      (!launch.outputs.has_value() &&
       launch.entry->launch.origin() == pb::Launch::IMPORTED)) {
    return absl::InvalidArgumentError(
        absl::StrCat("was imported without the value of ", view.name,
                     " afterwards; use --before"));
  }
  if (!launch.outputs.has_value()) {
    return absl::InvalidArgumentError(
        "never finished, so it has no outputs; use --before");
  }
  if (region.kind() == pb::Region::PRIVATE) {
    return absl::InvalidArgumentError(
        absl::StrCat("had a private copy of ", view.name,
                     ", which is not kept afterwards; use --before"));
  }
  return &ContentsAfter(launch.inputs, *launch.outputs, *view.region);
}

void AddNotes(const RecordedLaunch& launch, const View& view, bool before,
              std::vector<std::string>& notes) {
  if (!view.region.has_value()) {
    if (view.type != nullptr && view.type->is_address())
      notes.emplace_back(
          "it points at no captured memory, so this is its value");
    return;
  }
  if (!before) return;
  if (launch.inputs.regions(*view.region).uninitialised())
    notes.emplace_back("nothing had been copied into it yet");
  const auto& poisoned = launch.entry->launch.poisoned();
  if (std::ranges::count(poisoned, launch.variables[*view.region].name) > 0)
    notes.emplace_back("this is its value before --poison scrambled it");
}

absl::Status WriteContents(
    CaptureReader& capture, const pb::Contents& contents, uint64_t begin,
    uint64_t size, const std::function<absl::Status(std::string_view)>& write) {
  Progress progress("writing", size);
  for (uint64_t at = begin; at < begin + size;) {
    ASSIGN_OR_RETURN(const std::string_view chunk,
                     capture.ReadChunk(contents, at / kChunkSize));
    const std::string_view part =
        chunk.substr(at % kChunkSize, begin + size - at);
    RETURN_IF_ERROR(write(part));
    at += part.size();
    progress.Advance(part.size());
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<NpyArray> DumpVariable(CaptureReader& capture,
                                      const DumpOptions& options) {
  if (IsSameFile(options.path, capture.path())) {
    return absl::InvalidArgumentError(absl::StrCat(
        options.path,
        ": the array would replace its input; choose another name"));
  }
  ASSIGN_OR_RETURN(const HistoryEntry* entry,
                   FindCapturedLaunch(capture, options.launch));
  if (!options.before && !entry->completion.has_value())
    RETURN_IF_ERROR(capture.damage());
  const pb::Device& device = capture.devices()[entry->launch.device_id()];
  CaptureCode code(capture);
  ASSIGN_OR_RETURN(const RecordedLaunch launch,
                   RecordedLaunch::Read(code, *entry,
                                        {.policy = options.policy,
                                         .device = &device,
                                         .follows_pointers = false}));
  const auto about_launch = [&](const absl::Status& status) {
    return absl::InvalidArgumentError(absl::StrCat(
        capture.path(), ": launch ", options.launch, " ", status.message()));
  };
  absl::StatusOr<View> view = FindView(launch, options.variable);
  if (!view.ok()) return about_launch(view.status());
  if (options.policy != nullptr && view->type == nullptr)
    view->type = options.policy->TypeOf({*launch.kernel, device}, view->name);
  const pb::Contents* contents = nullptr;
  if (view->region.has_value()) {
    const auto found = ContentsOf(launch, *view, options.before);
    if (!found.ok()) return about_launch(found.status());
    contents = *found;
  }
  NpyArray array = DescribeAsNpy(
      view->type, view->origin - static_cast<int64_t>(view->skipped),
      contents == nullptr ? view->word.size()
                          : contents->size() - view->skipped,
      view->is_object);
  AddNotes(launch, *view, options.before, array.notes);

  ASSIGN_OR_RETURN(PendingFile file, PendingFile::Create(options.path));
  const Descriptor descriptor = file.TakeDescriptor();
  uint64_t written = 0;
  const auto write = [&](std::string_view bytes) {
    const uint64_t offset = std::exchange(written, written + bytes.size());
    return WithContext(options.path, WriteAt(descriptor.get(), offset, bytes));
  };
  RETURN_IF_ERROR(write(array.Header()));
  RETURN_IF_ERROR(contents == nullptr
                      ? write(view->word.substr(array.offset, array.size))
                      : WriteContents(capture, *contents,
                                      view->skipped + array.offset, array.size,
                                      write));
  RETURN_IF_ERROR(file.Commit());
  return array;
}

}  // namespace omprr
