#include "replayer/plan/planner.h"

#include <numeric>
#include <set>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/status_macros.h"
#include "replayer/plan/code/compiler.h"

namespace omprr {
namespace {

std::vector<KernelCandidate> CandidatesOf(
    ModuleCode& code, const std::vector<std::string>& symbols) {
  std::vector<KernelCandidate> candidates;
  candidates.reserve(symbols.size());
  for (const std::string& symbol : symbols) {
    candidates.push_back({symbol, code.SourceFile(symbol)});
  }
  return candidates;
}

// The level at which the recorded process's JIT worked.
int RecordedOptLevel(const pb::Process& process) {
  for (std::string_view variable : process.environment()) {
    if (absl::ConsumePrefix(&variable, "LIBOMPTARGET_JIT_OPT_LEVEL=") &&
        variable.size() == 1 && variable[0] >= '0' && variable[0] <= '3') {
      return variable[0] - '0';
    }
  }
  return kDefaultOptLevel;
}

void DoubtReplacedBitcode(const pb::Process& process, LaunchPlan& plan) {
  if (!plan.recorded_code->images()[plan.inputs.images(0).image()]
           .description.needs_compiling()) {
    return;
  }
  for (const std::string_view variable : process.environment()) {
    if (!variable.starts_with("LIBOMPTARGET_JIT_REPLACEMENT_")) continue;
    plan.doubt = absl::StrCat("the program ran other code than its own, by ",
                              variable.substr(0, variable.find('=')),
                              "; record without that, and use --image");
    plan.inputs_in_doubt = true;
  }
}

absl::StatusOr<bool> HoldsInitialValue(CaptureReader& capture,
                                       const pb::Region& region,
                                       const ImageSymbol& symbol) {
  ASSIGN_OR_RETURN(const std::string bytes,
                   capture.ReadContents(region.contents()));
  return WithoutFinalZeros(bytes) == symbol.initial;
}

void SetType(const pb::Target& target, const Type& pointer, LaunchPlan& plan) {
  LaunchPlan::Variable& variable = plan.variables[target.region()];
  if (variable.type != nullptr || !pointer.is_address() ||
      plan.inputs.regions(target.region()).is_arena() ||
      ElementOf(*pointer.element).size == 0) {
    return;
  }
  variable.type = pointer.element;
  variable.origin = target.offset();
}

// A literal can be a device pointer too.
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

// Without a base, nothing tells where the recorded image's functions were.
void DoubtFunctionPointers(LaunchPlan& plan) {
  // Indirect functions go by their host addresses, which need no translation.
  if (plan.inputs.images(0).has_base() ||
      plan.images[0].module->indirect_functions_size() > 0)
    return;
  for (const LaunchPlan::Variable& variable : plan.variables) {
    if (variable.type != nullptr &&
        HasPart(*variable.type, [](const Type& part) {
          return part.is_address() &&
                 part.element->kind == Type::Kind::kFunction;
        })) {
      plan.doubt =
          absl::StrCat(variable.name,
                       " holds a function pointer, and the driver does not "
                       "tell where the recorded device's functions were");
      plan.inputs_in_doubt = true;
    }
  }
}

}  // namespace

absl::StatusOr<Planner> Planner::Create(CaptureReader& capture,
                                        PlanOptions options) {
  Planner planner(capture, std::move(options));
  if (planner.options_.image.empty()) return planner;
  ASSIGN_OR_RETURN(planner.rebuilt_,
                   ModuleCode::FromFile(planner.options_.image));
  if (planner.options_.kernels.empty()) return planner;
  planner.rebuilt_->AllowCompiling(
      planner.options_.opt_level.value_or(RecordedOptLevel(capture.process())));
  const std::vector<KernelCandidate> rebuilt =
      CandidatesOf(*planner.rebuilt_, planner.rebuilt_->Kernels());

  std::vector<KernelCandidate> launched;
  for (const pb::Kernel& kernel : capture.kernels()) {
    launched.push_back({kernel.symbol(), kernel.file()});
  }
  for (const auto& [old_name, new_name] : planner.options_.kernels) {
    ASSIGN_OR_RETURN(const std::string old_symbol,
                     WithContext(absl::StrCat("--map-kernel: ", capture.path()),
                                 FindKernelByName(old_name, launched)));
    ASSIGN_OR_RETURN(
        const std::string new_symbol,
        WithContext(absl::StrCat("--map-kernel: ", planner.options_.image),
                    FindKernelByName(new_name, rebuilt)));
    for (const pb::Kernel& kernel : capture.kernels()) {
      if (kernel.symbol() != old_symbol) continue;
      planner.mapped_[kernel.id()] = KernelMatch{
          new_symbol, absl::StrCat("mapped to ", new_name, " by --map-kernel")};
    }
  }
  return planner;
}

absl::StatusOr<ModuleCode*> Planner::Code(uint32_t module_id) {
  std::unique_ptr<ModuleCode>& code = modules_[module_id];
  if (code == nullptr) {
    ASSIGN_OR_RETURN(code, ModuleCode::FromCapture(
                               *capture_, capture_->modules()[module_id]));
  }
  if (opt_level_.has_value()) code->AllowCompiling(*opt_level_);
  return code.get();
}

DifferenceFinder LaunchPlan::FinderFor(int region) const {
  const Variable& variable = variables[region];
  return {variable.name, variable.type, variable.origin,
          inputs.regions(region).contents().size(), variable.tolerance};
}

absl::StatusOr<LaunchPlan> Planner::Describe(const HistoryEntry& entry,
                                             const pb::Device& device) {
  LaunchPlan plan = {.entry = &entry,
                     .kernel = capture_->kernels()[entry.launch.kernel_id()]};
  ASSIGN_OR_RETURN(plan.inputs, capture_->ReadInputs(entry));
  if (entry.has_outputs()) {
    ASSIGN_OR_RETURN(plan.expected, capture_->ReadOutputs(entry, plan.inputs));
  }
  ASSIGN_OR_RETURN(plan.recorded_code, Code(plan.kernel.module_id()));
  plan.signature = plan.recorded_code->Parameters(plan.kernel.symbol());
  if (plan.signature.has_value() &&
      std::cmp_not_equal(plan.signature->size(),
                         plan.inputs.parameters_size())) {
    plan.signature.reset();
  }
  RETURN_IF_ERROR(AssignTypes(plan));
  for (LaunchPlan::Variable& variable : plan.variables) {
    if (options_.policy == nullptr) break;
    variable.tolerance = options_.policy->Apply({plan.kernel, device},
                                                variable.name, variable.type);
  }
  return plan;
}

absl::StatusOr<LaunchPlan> Planner::Plan(const HistoryEntry& entry,
                                         const pb::Device& device) {
  std::optional<int> chosen_level = options_.opt_level;
  if (!chosen_level.has_value() && rebuilt_ == nullptr &&
      entry.launch.has_opt_level()) {
    chosen_level = std::min(entry.launch.opt_level(), 3U);
  }
  opt_level_ = chosen_level.value_or(RecordedOptLevel(capture_->process()));
  if (rebuilt_ != nullptr) rebuilt_->AllowCompiling(*opt_level_);

  ASSIGN_OR_RETURN(LaunchPlan plan, Describe(entry, device));
  plan.opt_level = chosen_level;
  for (const pb::Caveat& caveat : entry.caveats()) {
    if (caveat.kind() == pb::Caveat::UNIFIED_MEMORY ||
        caveat.kind() == pb::Caveat::MISSING_INPUT) {
      return absl::FailedPreconditionError(DescribeCaveat(caveat));
    }
    if (caveat.kind() == pb::Caveat::MISSING_OUTPUT && !plan.doubt.has_value())
      plan.doubt = DescribeCaveat(caveat);
    if (caveat.kind() == pb::Caveat::HIDDEN_STATE ||
        caveat.kind() == pb::Caveat::OVERLAPPED) {
      plan.doubt = DescribeCaveat(caveat);
      plan.inputs_in_doubt = true;
    }
  }
  DoubtReplacedBitcode(capture_->process(), plan);

  const pb::Kernel& kernel = capture_->kernels()[entry.launch.kernel_id()];
  ModuleCode* recorded = plan.recorded_code;
  RETURN_IF_ERROR(ChooseKernel(device, plan));
  RETURN_IF_ERROR(ChooseImages(device, plan));

  // One build gives a kernel the same parameters on every target.
  if (plan.kernel.symbol() == kernel.symbol() &&
      absl::c_any_of(recorded->images(), [&](const ModuleCode::Image& image) {
        return image.hash == plan.images[0].code->hash;
      })) {
    plan.parameter_order.resize(plan.inputs.parameters_size());
    std::iota(plan.parameter_order.begin(), plan.parameter_order.end(), 0);
  } else {
    ASSIGN_OR_RETURN(
        plan.parameter_order,
        BindParameters(plan.inputs, plan.signature,
                       plan.substitute->Parameters(plan.kernel.symbol(),
                                                   plan.images[0].code)));
  }

  ChooseGeometry(device, plan);
  DoubtFunctionPointers(plan);
  for (uint32_t image = 0; image < plan.images.size(); ++image) {
    RETURN_IF_ERROR(MatchGlobals(image, plan));
  }
  for (LaunchPlan::Variable& variable : plan.variables) {
    variable.poisoned =
        absl::c_linear_search(options_.poison, variable.name) ||
        absl::c_linear_search(entry.launch.poisoned(), variable.name);
  }
  return plan;
}

absl::Status Planner::ChooseKernel(const pb::Device& device, LaunchPlan& plan) {
  const pb::Launch& launch = plan.entry->launch;
  if (rebuilt_ == nullptr) {
    if (!launch.has_substitute_kernel_id()) return absl::OkStatus();
    plan.kernel = capture_->kernels()[launch.substitute_kernel_id()];
    ASSIGN_OR_RETURN(plan.substitute, Code(plan.kernel.module_id()));
    return absl::OkStatus();
  }
  const auto [match, is_new] =
      matches_.try_emplace({launch.kernel_id(), device.architecture()});
  if (is_new) {
    ModuleCode& recorded = *plan.recorded_code;
    const auto symbols =
        rebuilt_->KernelsFor(device, plan.opt_level.has_value());
    const auto mapped = mapped_.find(launch.kernel_id());
    if (!symbols.ok()) {
      match->second = symbols.status();
    } else if (mapped != mapped_.end()) {
      match->second = mapped->second;
    } else {
      match->second = MatchKernel({plan.kernel.symbol(), plan.kernel.file()},
                                  CandidatesOf(recorded, recorded.Kernels()),
                                  CandidatesOf(*rebuilt_, *symbols));
    }
  }
  RETURN_IF_ERROR(match->second.status());
  if (!match->second->note.empty()) plan.notes.push_back(match->second->note);
  plan.substitute = rebuilt_.get();
  plan.kernel.set_symbol(match->second->symbol);
  plan.kernel.set_file(rebuilt_->SourceFile(plan.kernel.symbol()));
  return absl::OkStatus();
}

void Planner::ChooseGeometry(const pb::Device& device, LaunchPlan& plan) const {
  const pb::Launch& launch = plan.entry->launch;
  const pb::Device& recorded = capture_->devices()[launch.device_id()];
  if (recorded.backend() == device.backend() && recorded.has_limits()) {
    plan.like_device = &recorded;
  }
  plan.clauses = launch.clauses();
  if (plan.inputs.has_thread_state())
    plan.thread_state = plan.inputs.thread_state();
  if (!options_.teams.has_value() && !options_.threads.has_value()) return;

  // A region without a teams construct would run once in each team.
  if (options_.teams.has_value() && plan.clauses.teams() >= 0) {
    plan.clauses.set_teams(*options_.teams);
  }
  if (options_.threads.has_value()) {
    plan.clauses.set_threads(*options_.threads);
    plan.clauses.clear_threads_as_launched();
  }
  pb::ThreadState& state = plan.thread_state.has_value()
                               ? *plan.thread_state
                               : plan.thread_state.emplace();
  if (options_.teams.has_value()) state.set_max_teams(*options_.teams);
  if (options_.threads.has_value()) {
    state.set_max_threads(*options_.threads);
    state.set_teams_thread_limit(*options_.threads);
  }
}

absl::Status Planner::ChooseImages(const pb::Device& device, LaunchPlan& plan) {
  for (const pb::LoadedImage& loaded : plan.inputs.images()) {
    ASSIGN_OR_RETURN(ModuleCode * recorded, Code(loaded.module_id()));
    const bool has_kernel = plan.images.empty();
    const bool is_substituted = has_kernel && plan.substitute != nullptr;
    ASSIGN_OR_RETURN(
        const ModuleCode::Image* code,
        (is_substituted ? plan.substitute : recorded)
            ->ImageFor(device, has_kernel ? plan.kernel.symbol() : "",
                       has_kernel && plan.opt_level.has_value()));
    if (has_kernel && !code->compilation.empty()) {
      plan.notes.push_back(code->compilation);
    }
    // Only machine code shows the initialisers, which an edit may have changed.
    const ModuleCode::Image* old = &recorded->images()[loaded.image()];
    if (is_substituted) {
      const auto compiled = recorded->MachineCode(*old);
      if (!compiled.ok()) {
        return absl::FailedPreconditionError(compiled.status().message());
      }
      old = *compiled;
    }
    plan.images.push_back(
        {&capture_->modules()[loaded.module_id()], old, code});
  }
  return absl::OkStatus();
}

absl::Status Planner::AssignTypes(LaunchPlan& plan) {
  const Signature& signature = plan.signature;
  const pb::Inputs& inputs = plan.inputs;
  for (const pb::Region& region : inputs.regions()) {
    LaunchPlan::Variable& variable = plan.variables.emplace_back(
        LaunchPlan::Variable{.name = region.name(), .origin = region.origin()});
    if (region.kind() != pb::Region::GLOBAL) continue;
    ASSIGN_OR_RETURN(ModuleCode * code,
                     Code(inputs.images(region.image()).module_id()));
    variable.type = code->VariableType(region.symbol());
  }
  plan.parameter_types.resize(inputs.parameters_size());
  for (size_t i = 0; signature.has_value() && i < signature->size(); ++i) {
    const auto& [name, type] = (*signature)[i];
    plan.parameter_types[i] = type;
    const std::optional<pb::Target> target =
        type->is_address() ? TargetOf(inputs.parameters(i), inputs)
                           : std::nullopt;
    if (!target.has_value()) continue;
    LaunchPlan::Variable& variable = plan.variables[target->region()];
    if (variable.type != nullptr) continue;
    SetType(*target, *type, plan);
    // Indexes are now the parameter's, so the name must be too.
    if (variable.type != nullptr) variable.name = name;
  }
  // A region comes after the one whose pointer led to it.
  for (int i = 0; i < inputs.regions_size(); ++i) {
    for (const auto& attachment : inputs.regions(i).attachments()) {
      const LaunchPlan::Variable& holder = plan.variables[i];
      if (holder.type == nullptr) break;
      const Field field =
          FieldAt(*holder.type, attachment.offset() - holder.origin);
      if (field.type != nullptr)
        SetType(attachment.target(), *field.type, plan);
    }
  }
  return absl::OkStatus();
}

absl::Status Planner::MatchGlobals(uint32_t image, LaunchPlan& plan) {
  const LaunchPlan::Image& images = plan.images[image];
  ModuleCode* rebuilt = image == 0 ? plan.substitute : nullptr;
  std::set<std::string_view> captured;
  for (int i = 0; i < plan.inputs.regions_size(); ++i) {
    const pb::Region& region = plan.inputs.regions(i);
    if (region.kind() != pb::Region::GLOBAL || region.image() != image)
      continue;
    LaunchPlan::Variable& variable = plan.variables[i];
    const ImageSymbol* symbol = images.code->layout.Find(region.symbol());
    if (symbol == nullptr || !symbol->is_variable) {
      if (plan.expected.has_value() && IsChanged(*plan.expected, i)) {
        plan.doubt = absl::StrCat("the recorded kernel changed ", variable.name,
                                  ", which this image does not have");
      }
      continue;
    }
    variable.symbol = symbol;
    captured.insert(region.symbol());

    std::optional<std::string> difference;
    const Type* type = rebuilt == nullptr ? nullptr
                                          : rebuilt->VariableType(
                                                region.symbol(), images.code);
    if (symbol->size != region.contents().size()) {
      difference = "its size changed";
    } else if (type != nullptr && variable.type != nullptr) {
      difference =
          LayoutDifference(*variable.type, *type, PointerDepth(plan.inputs));
    }
    if (difference.has_value()) {
      return absl::FailedPreconditionError(absl::StrCat(
          "cannot restore ", variable.name, " in this image: ", *difference));
    }

    // Restoring the old value would hide an edit to the initialiser.
    const ImageSymbol* old = images.recorded->layout.Find(region.symbol());
    if (rebuilt != nullptr && old != nullptr && old->initial.has_value() &&
        symbol->initial.has_value() && old->initial != symbol->initial) {
      ASSIGN_OR_RETURN(variable.keeps_new_initialiser,
                       HoldsInitialValue(*capture_, region, *old));
      plan.notes.push_back(absl::StrCat(
          "the initialiser of ", variable.name, " changed; ",
          variable.keeps_new_initialiser ? "the new one is used"
                                         : "the program had overwritten it, so "
                                           "the recorded value is used"));
    }
  }
  for (const auto& [key, symbol] : images.code->layout.symbols) {
    if (!symbol.is_variable || captured.contains(key) || plan.doubt.has_value())
      continue;
    // A cubin has no read-only section, so a const looks like a variable there.
    // Another vendor's image from the same build can tell.
    const ImageSymbol* twin =
        rebuilt == nullptr ? images.recorded->layout.Find(key) : nullptr;
    if (twin != nullptr && !twin->is_variable && !twin->is_function &&
        twin->size == symbol.size &&
        symbol.initial == WithoutFinalZeros(twin->bytes)) {
      continue;
    }
    plan.doubt =
        absl::StrCat("this image has a variable ", VariableName(symbol.name),
                     ", whose value the capture does not hold");
  }
  return absl::OkStatus();
}

}  // namespace omprr
