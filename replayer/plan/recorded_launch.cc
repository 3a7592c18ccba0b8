#include "replayer/plan/recorded_launch.h"

#include <algorithm>

#include "base/range_map.h"
#include "base/status_macros.h"
#include "formats/capture/history.h"
#include "replayer/plan/fortran_arrays.h"

namespace omprr {
namespace {

// Whether elements of `type` fill the region, with nothing left over.
bool Fills(const Type& type, int64_t origin, uint64_t size) {
  const uint64_t stride = ElementOf(type).size;
  const uint64_t end = size - origin;
  return stride > 0 && origin <= 0 && (end <= stride || end % stride == 0);
}

// Of Flang's variables. One member's type says nothing about the others.
bool IsCommonBlock(const pb::Region& region) {
  return region.symbol().ends_with('_') && !region.symbol().starts_with("_Q");
}

// Gives each region the type of the first pointer that leads to it.
class Typing {
 public:
  explicit Typing(RecordedLaunch& launch) : launch_(launch) {}

  void FromParameters() {
    if (!launch_.signature.has_value()) return;
    for (int i = 0; i < launch_.inputs.parameters_size(); ++i) {
      const auto& [name, type, declaration] = (*launch_.signature)[i];
      if (!type->is_address()) continue;
      const std::optional<pb::Target> target =
          TargetOf(launch_.inputs.parameters(i), launch_.inputs);
      if (!target.has_value() ||
          (declaration != nullptr &&
           IsCommonBlock(launch_.inputs.regions(target->region()))))
        continue;
      // Indexes are now the parameter's, so the name must be too.
      if (Point(*type, target->region(), target->offset()))
        launch_.variables[target->region()].name = name;
    }
  }

  void FromAttachments(int region) {
    const Shape& holder = launch_.variables[region].shape;
    for (const auto& attachment :
         launch_.inputs.regions(region).attachments()) {
      if (const Type* type = holder.TypeAt(attachment.offset())) {
        Point(*type, attachment.target().region(),
              attachment.target().offset());
      }
    }
  }

  // The nodes of a list or a tree get their types this way.
  absl::Status FromStoredPointers(const CaptureReader& capture, int index) {
    const pb::Region& region = launch_.inputs.regions(index);
    if (region.address_like_words() > 0)
      RETURN_IF_ERROR(FromContents(capture, index, region.contents()));
    // Only what the kernel has stored leads to its new objects, which come
    // last.
    if (!launch_.inputs.regions().rbegin()->is_new() ||
        !launch_.outputs.has_value())
      return absl::OkStatus();
    return FromContents(capture, index,
                        ContentsAfter(launch_.inputs, *launch_.outputs, index));
  }

 private:
  absl::Status FromContents(const CaptureReader& capture, int index,
                            const pb::Contents& contents) {
    const pb::Region& region = launch_.inputs.regions(index);
    const Shape& holder = launch_.variables[index].shape;
    if (holder.type == nullptr || !HasPart(*holder.type, [](const Type& part) {
          return part.is_address();
        })) {
      return absl::OkStatus();
    }
    for (uint64_t i = 0; i < ChunkCount(contents.size()); ++i) {
      ASSIGN_OR_RETURN(const std::string_view chunk,
                       capture.ReadChunk(contents, i));
      const uint64_t offset = i * kChunkSize;
      ForEachWord(
          region.address() + offset, chunk, [&](size_t at, uint64_t word) {
            const auto* target = Regions().Containing(word);
            const Type* type =
                target == nullptr ? nullptr : holder.TypeAt(offset + at);
            if (type != nullptr)
              Point(*type, target->value, word - target->begin);
          });
    }
    return absl::OkStatus();
  }

  // Returns whether that gave the region its type.
  bool Point(const Type& pointer, int index, int64_t offset) {
    const pb::Region& region = launch_.inputs.regions(index);
    if (!pointer.is_address() || region.is_arena()) return false;
    const Type& pointee = ElementOf(*pointer.element);
    Shape& shape = launch_.variables[index].shape;
    if (shape.type == nullptr) {
      if (pointee.size == 0) return false;
      shape = {pointer.element, offset,
               region.place() != pb::Region::HOST_PIECE &&
                   Fills(pointee, offset, region.contents().size())};
      return true;
    }
    // In a pool, one type's padding may be another's values.
    const Type& own = ElementOf(*shape.type);
    if (region.kind() != pb::Region::GLOBAL &&
        (own.name != pointee.name || own.size != pointee.size ||
         own.size == 0 ||
         (offset - shape.origin) % static_cast<int64_t>(own.size) != 0)) {
      shape.is_exact = false;
    }
    return false;
  }

  const RangeMap<int>& Regions() {
    for (int i = regions_.empty() ? 0 : launch_.inputs.regions_size();
         i < launch_.inputs.regions_size(); ++i) {
      const pb::Region& region = launch_.inputs.regions(i);
      regions_.Insert(region.address(), region.contents().size(), i);
    }
    return regions_;
  }

  RecordedLaunch& launch_;
  RangeMap<int> regions_;
};

absl::Status AddVariables(CaptureCode& code, RecordedLaunch& launch) {
  for (const pb::Region& region : launch.inputs.regions()) {
    Shape shape = {.origin = region.origin()};
    if (region.kind() == pb::Region::GLOBAL) {
      ASSIGN_OR_RETURN(
          ModuleCode * module,
          code.Module(launch.inputs.images(region.image()).module_id()));
      shape.type = module->VariableType(region.symbol());
      shape.is_exact =
          shape.type != nullptr && shape.type->size == region.contents().size();
    }
    launch.variables.push_back({region.name(), shape});
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<ModuleCode*> CaptureCode::Module(uint32_t id) {
  std::unique_ptr<ModuleCode>& code = modules_[id];
  if (code == nullptr) {
    ASSIGN_OR_RETURN(code,
                     ModuleCode::FromCapture(capture_, capture_.modules()[id]));
  }
  if (opt_level_.has_value()) code->AllowCompiling(*opt_level_);
  return code.get();
}

void CaptureCode::Introduce(const pb::Kernel& kernel, Policy& policy) {
  if (!policy.needs_introduction(kernel)) return;
  // Damage is reported when the launch is read.
  if (const auto module = Module(kernel.module_id()); module.ok())
    policy.Introduce(kernel, (*module)->Kernels());
}

absl::StatusOr<RecordedLaunch> RecordedLaunch::Read(CaptureCode& code,
                                                    const HistoryEntry& entry,
                                                    const Options& options) {
  const CaptureReader& capture = code.capture();
  RecordedLaunch launch = {
      .entry = &entry,
      .kernel = &capture.kernels()[entry.launch.kernel_id()],
      .device = &capture.devices()[entry.launch.device_id()]};
  ASSIGN_OR_RETURN(launch.inputs, capture.ReadInputs(entry));
  launch.has_unified_memory =
      launch.inputs.shares_host_memory() ||
      capture.modules()[launch.kernel->module_id()].unified_memory();
  if (entry.has_outputs()) {
    ASSIGN_OR_RETURN(launch.outputs, capture.ReadOutputs(entry, launch.inputs));
  }
  ASSIGN_OR_RETURN(launch.code, code.Module(launch.kernel->module_id()));
  if (options.policy != nullptr)
    code.Introduce(*launch.kernel, *options.policy);
  launch.signature = launch.code->Parameters(launch.kernel->symbol());
  if (launch.signature.has_value() &&
      std::cmp_not_equal(launch.signature->size(),
                         launch.inputs.parameters_size())) {
    launch.signature.reset();
  }

  RETURN_IF_ERROR(AddVariables(code, launch));
  Typing typing(launch);
  typing.FromParameters();
  // A region comes after the one whose pointer led to it.
  for (int i = 0; i < launch.inputs.regions_size(); ++i) {
    typing.FromAttachments(i);
    if (options.follows_pointers)
      RETURN_IF_ERROR(typing.FromStoredPointers(capture, i));
  }
  RETURN_IF_ERROR(DescribeFortranArrays(capture, launch));
  for (Variable& variable : launch.variables) {
    if (options.policy == nullptr) break;
    const Type* named = options.policy->TypeOf(
        {*launch.kernel, *options.device}, variable.name);
    if (variable.shape.type == nullptr) variable.shape.type = named;
  }
  return launch;
}

bool RecordedLaunch::MayHoldAddress(const std::string& name) const {
  bool is_known = false;
  for (int i = 0; i < inputs.regions_size(); ++i) {
    if (variables[i].name != name && inputs.regions(i).name() != name) continue;
    const Type* type = variables[i].shape.type;
    if (type == nullptr || omprr::MayHoldAddress(*type)) return true;
    is_known = true;
  }
  return !is_known;
}

std::optional<pb::Target> TargetOf(const pb::Parameter& parameter,
                                   const pb::Inputs& inputs) {
  if (parameter.has_target()) return parameter.target();
  for (int i = 0; i < inputs.regions_size(); ++i) {
    const uint64_t offset = parameter.value() - inputs.regions(i).address();
    if (offset >= inputs.regions(i).contents().size()) continue;
    pb::Target target;
    target.set_region(i);
    target.set_offset(offset);
    return target;
  }
  return std::nullopt;
}

}  // namespace omprr
