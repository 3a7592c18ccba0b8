#include "replayer/plan/globals.h"

#include <algorithm>
#include <optional>
#include <set>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"

namespace omprr {
namespace {

bool IsUnsettled(const PortableValue& before, const PortableValue& after) {
  return before.bytes != after.bytes || !after.pointers.empty();
}

class Binder {
 public:
  Binder(const CaptureReader& capture, const RecordedLaunch& launch,
         uint32_t image, const ImagePair& pair, Plan& plan)
      : capture_(capture),
        launch_(launch),
        image_(image),
        pair_(pair),
        plan_(plan) {}

  absl::Status Bind() {
    for (int i = 0; i < launch_.inputs.regions_size(); ++i) {
      if (IsOwnGlobal(launch_.inputs.regions(i)))
        RETURN_IF_ERROR(BindRegion(i));
    }
    for (const auto& [key, symbol] : pair_.code->layout.symbols) {
      if (!symbol.is_variable || bound_.contains(key)) continue;
      if (IsConstantElsewhere(key, symbol)) {
        plan_.message.mutable_images(image_)->add_watched(key);
      } else {
        plan_.evidence.Add(pb::NEW_VARIABLE, DescribeNewVariable(symbol.name));
      }
    }
    return absl::OkStatus();
  }

 private:
  bool IsOwnGlobal(const pb::Region& region) const {
    return region.kind() == pb::Region::GLOBAL && region.image() == image_;
  }

  absl::Status BindRegion(int index) {
    const pb::Region& region = launch_.inputs.regions(index);
    const auto& [name, shape] = launch_.variables[index];
    const ImageSymbol* symbol = pair_.code->layout.Find(region.symbol());
    if (symbol == nullptr || !symbol->is_variable) {
      plan_.message.mutable_variables(index)->set_is_absent(true);
      unbound_sizes_.insert(region.contents().size());
      if (launch_.outputs.has_value() && IsChanged(*launch_.outputs, index)) {
        plan_.evidence.Add(
            AboutVariable(pb::LOST_VARIABLE, name,
                          absl::StrCat("the recorded kernel changed ", name,
                                       ", which this image does not have")));
      }
      return absl::OkStatus();
    }
    bound_.insert(region.symbol());

    const bool is_rebuilt = pair_.new_values != nullptr;
    const Type* type =
        is_rebuilt ? pair_.module->VariableType(region.symbol(), pair_.code)
                   : nullptr;
    std::optional<std::string> difference;
    if (symbol->size != region.contents().size()) {
      difference = "its size changed";
    } else if (type != nullptr && shape.type != nullptr) {
      difference =
          LayoutDifference(*shape.type, *type, PointerDepth(launch_.inputs));
    }
    if (difference.has_value()) {
      return absl::FailedPreconditionError(absl::StrCat(
          "cannot restore ", name, " in this image: ", *difference));
    }
    return is_rebuilt ? MergeInitialiser(
                            index, shape.type != nullptr ? shape.type : type)
                      : absl::OkStatus();
  }

  absl::Status MergeInitialiser(int index, const Type* type) {
    const pb::Region& region = launch_.inputs.regions(index);
    const std::string& name = launch_.variables[index].name;
    const auto before = pair_.old_values->find(region.symbol());
    const auto after = pair_.new_values->find(region.symbol());
    if (before == pair_.old_values->end() || after == pair_.new_values->end()) {
      plan_.evidence.Add(
          pb::INITIALISER_UNCHECKED,
          absl::StrCat("the initialiser of ", name,
                       " may have changed, and only loading both builds would "
                       "tell; build the recorded program for this device or "
                       "for the host too"));
      return absl::OkStatus();
    }
    if (!IsUnsettled(before->second, after->second)) return absl::OkStatus();
    ASSIGN_OR_RETURN(std::string bytes,
                     capture_.ReadContents(region.contents()));
    const MergedState merged =
        MergeState(before->second, after->second,
                   RecordedTargets().Portable(std::move(bytes)), region, type);
    pb::Plan::Variable& variable = *plan_.message.mutable_variables(index);
    variable.mutable_from_image()->Assign(merged.from_image.begin(),
                                          merged.from_image.end());
    variable.mutable_ambiguous()->Assign(merged.ambiguous.begin(),
                                         merged.ambiguous.end());
    const auto remark = [&](std::string_view outcome) {
      plan_.evidence.Add(pb::REMARK, absl::StrCat("the initialiser of ", name,
                                                  " changed; ", outcome));
    };
    if (merged.uses_new_value) remark("the new one is used");
    if (merged.was_overwritten)
      remark("where the host had overwritten it, the recorded value is used");
    return absl::OkStatus();
  }

  const PointerTargets& RecordedTargets() {
    if (targets_.has_value()) return *targets_;
    const pb::LoadedImage& loaded = launch_.inputs.images(image_);
    targets_.emplace(*pair_.recorded, loaded.has_base()
                                          ? std::optional(loaded.base())
                                          : std::nullopt);
    for (const pb::Region& region : launch_.inputs.regions()) {
      if (IsOwnGlobal(region))
        targets_->Add(region.symbol(), region.address(),
                      region.contents().size());
    }
    for (const pb::Import& import : launch_.inputs.imports())
      targets_->Add(import.symbol(), import.address(), import.size());
    return *targets_;
  }

  // A cubin has no read-only section, so a constant looks like a variable
  // there. The same build's image for the recorded device can tell: its
  // compiler made the variable a constant, or did away with it.
  bool IsConstantElsewhere(const std::string& key,
                           const ImageSymbol& symbol) const {
    const std::string& backend = pair_.recorded->description.backend;
    if (backend == pair_.code->description.backend) return false;
    bool has_twin = false;
    for (const ModuleCode::Image& image : pair_.module->images()) {
      if (image.description.backend != backend || !pair_.module->is_one_build())
        continue;
      const ImageSymbol* twin = image.layout.Find(key);
      if (image.layout.is_stripped || (twin != nullptr && twin->is_variable))
        return false;
      has_twin = true;
    }
    const ImageSymbol* old = pair_.recorded->layout.Find(key);
    if (old != nullptr) return !old->is_variable && !old->is_function;
    // It may be a recorded variable under another name.
    return has_twin && !unbound_sizes_.contains(symbol.size);
  }

  const CaptureReader& capture_;
  const RecordedLaunch& launch_;
  uint32_t image_;
  const ImagePair& pair_;
  Plan& plan_;
  std::set<std::string_view> bound_;
  std::set<uint64_t> unbound_sizes_;
  std::optional<PointerTargets> targets_;
};

}  // namespace

std::vector<std::string> ImagePair::Unsettled() const {
  std::vector<std::string> keys;
  if (new_values == nullptr) return keys;
  for (const auto& [key, after] : *new_values) {
    const auto before = old_values->find(key);
    // A traced image has only what its kernel needs.
    if (before != old_values->end() && code->layout.Find(key) != nullptr &&
        IsUnsettled(before->second, after))
      keys.push_back(key);
  }
  return keys;
}

std::string DescribeNewVariable(const std::string& symbol) {
  return absl::StrCat("this image has a variable ", VariableName(symbol),
                      ", whose value the capture does not hold");
}

absl::Status BindGlobals(const CaptureReader& capture,
                         const RecordedLaunch& launch, uint32_t image,
                         const ImagePair& pair, Plan& plan) {
  return Binder(capture, launch, image, pair, plan).Bind();
}

}  // namespace omprr
