#include "replayer/plan/planner.h"

#include <algorithm>
#include <numeric>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/status_macros.h"
#include "replayer/plan/code/compiler.h"
#include "replayer/plan/type_table.h"
#include "runtime/omp/geometry.h"

namespace omprr {
namespace {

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

void DoubtReplacedBitcode(const pb::Process& process,
                          const RecordedLaunch& launch, Plan& plan) {
  if (!launch.code->images()[launch.inputs.images(0).image()]
           .description.needs_compiling()) {
    return;
  }
  for (const std::string_view variable : process.environment()) {
    if (!variable.starts_with("LIBOMPTARGET_JIT_REPLACEMENT_")) continue;
    plan.evidence.Add(
        pb::REPLACED_CODE,
        absl::StrCat("the program ran other code than its own, by ",
                     variable.substr(0, variable.find('=')),
                     "; record without that, and use --image"));
  }
}

// Without a base, nothing tells where the recorded image's functions were.
void DoubtFunctionPointers(const RecordedLaunch& launch,
                           const pb::Module& module,
                           const ImageLayout& recorded, Plan& plan) {
  if (launch.inputs.images(0).has_base()) return;
  constexpr std::string_view kUnknown =
      ", and the driver does not tell where the recorded device's functions "
      "were";
  // libomptarget gives a parameter the device address of an indirect function.
  const bool has_indirect_functions = module.indirect_functions_size() > 0;
  for (const pb::Parameter& parameter : launch.inputs.parameters()) {
    if (has_indirect_functions && parameter.kind() != pb::Parameter::LITERAL &&
        !parameter.has_target() && parameter.value() != 0) {
      plan.suspicions.push_back(
          {pb::FUNCTION_POINTER,
           absl::StrCat(parameter.has_name() ? parameter.name() : "a parameter",
                        " may be a function pointer", kUnknown)});
    }
  }
  // In memory they go by their host addresses, which need no translation.
  if (has_indirect_functions) return;
  bool is_all_typed = true;
  for (int i = 0; i < launch.inputs.regions_size(); ++i) {
    const auto& [name, shape] = launch.variables[i];
    const ImageSymbol* symbol =
        recorded.Find(launch.inputs.regions(i).symbol());
    is_all_typed &= shape.type != nullptr;
    if ((symbol != nullptr && symbol->holds_function) ||
        (shape.type != nullptr && HasPart(*shape.type, [](const Type& part) {
           return part.is_address() &&
                  part.element->kind == Type::Kind::kFunction;
         }))) {
      plan.evidence.Add(
          pb::FUNCTION_POINTER,
          absl::StrCat(name, " holds a function pointer", kUnknown));
    }
  }
  // An import never has types, so it could never be found to differ.
  if (!is_all_typed && recorded.takes_function_addresses &&
      !launch.device->imported()) {
    plan.suspicions.push_back(
        {pb::FUNCTION_POINTER,
         absl::StrCat(
             "the code takes the address of a function, which memory of "
             "unknown type may hold",
             kUnknown)});
  }
}

void ChooseGeometry(const RecordedLaunch& launch, const pb::Device& device,
                    const PlanChoice& choice, pb::Plan& plan) {
  if (launch.device->backend() == device.backend() &&
      launch.device->has_limits())
    *plan.mutable_like_device() = *launch.device;
  pb::Clauses& clauses = *plan.mutable_clauses() =
      launch.entry->launch.clauses();
  if (launch.inputs.has_thread_state())
    *plan.mutable_thread_state() = launch.inputs.thread_state();
  if (choice.teams.has_value()) {
    // A region without a teams construct would run once in each team.
    if (clauses.teams() >= 0) clauses.set_teams(*choice.teams);
    plan.mutable_thread_state()->set_max_teams(*choice.teams);
  }
  if (choice.threads.has_value()) {
    clauses.set_threads(*choice.threads);
    clauses.clear_threads_as_launched();
    plan.mutable_thread_state()->set_max_threads(*choice.threads);
    plan.mutable_thread_state()->set_teams_thread_limit(*choice.threads);
  }
}

// `layout` is of an image that runs the kernel, or that did.
void DoubtGeometry(const ImageLayout& layout, const std::string& symbol,
                   const pb::Clauses& clauses, Plan& plan) {
  switch (omp::GeometryCertainty(omp::KernelEnvironment::Of(layout, symbol),
                                 clauses)) {
    case omp::Certainty::kCertain:
      break;
    case omp::Certainty::kValid:
      plan.suspicions.push_back(
          {pb::UNKNOWN_GEOMETRY,
           "amdclang's runtime may choose other teams and threads than omprr "
           "did; give the kernel num_teams and thread_limit"});
      break;
    case omp::Certainty::kUnknown:
      plan.evidence.Add(
          pb::UNKNOWN_GEOMETRY,
          "amdclang made a kernel of a kind whose teams and scratch memory "
          "only its own runtime knows; build with "
          "-fno-openmp-target-xteam-reduction");
  }
}

// Another build may come from another LLVM. An image that does not show its
// version has that of the other code in its file.
uint32_t AbiVersion(const ModuleCode& module, const ModuleCode::Image& image,
                    uint32_t recorded) {
  // An import of that kind has the launch environment among its parameters.
  if (recorded == 0) return 0;
  if (image.layout.abi_version != 0) return image.layout.abi_version;
  for (const ModuleCode::Image& other : module.images()) {
    if (other.layout.abi_version != 0) return other.layout.abi_version;
  }
  return module.host_abi_version() != 0 ? module.host_abi_version() : recorded;
}

bool HasImage(const ModuleCode& module, uint64_t hash) {
  return std::ranges::count(module.images(), hash, &ModuleCode::Image::hash) >
         0;
}

absl::StatusOr<std::vector<int>> OrderParameters(const RecordedLaunch& launch,
                                                 const ImagePair& pair,
                                                 const std::string& symbol) {
  // One build gives a kernel the same parameters on every target.
  if (symbol == launch.kernel->symbol() &&
      HasImage(*launch.code, pair.code->hash)) {
    std::vector<int> order(launch.inputs.parameters_size());
    std::iota(order.begin(), order.end(), 0);
    return order;
  }
  const Signature signature = pair.module->Parameters(symbol, pair.code);
  for (ModuleCode* module : {pair.module, launch.code}) {
    const Signature& own = module == launch.code ? launch.signature : signature;
    if (!own.has_value() && module->has_split_debug_info()) {
      return absl::FailedPreconditionError(absl::StrCat(
          "cannot bind the parameters of the new kernel: ",
          Basename(module->path()),
          " keeps its types in split DWARF files, which omprr does not read; "
          "build it without -gsplit-dwarf"));
    }
  }
  return BindParameters(launch.inputs, launch.signature, signature);
}

void AddMemory(const CaptureReader& capture, const RecordedLaunch& launch,
               pb::Plan& plan) {
  *plan.mutable_inputs() = launch.inputs;
  for (pb::Region& region : *plan.mutable_inputs()->mutable_regions())
    capture.AddChunkOffsets(*region.mutable_contents());
  if (!launch.outputs.has_value()) return;
  *plan.mutable_expected() = *launch.outputs;
  for (auto& change : *plan.mutable_expected()->mutable_changes())
    capture.AddChunkOffsets(*change.mutable_contents());
}

}  // namespace

absl::StatusOr<std::unique_ptr<Planner>> Planner::Create(CaptureReader& capture,
                                                         PlanOptions options,
                                                         ImageProbe& probe) {
  std::unique_ptr<Planner> planner(
      new Planner(capture, std::move(options), probe));
  const PlanOptions& chosen = planner->options_;
  if (!chosen.image.empty()) {
    ASSIGN_OR_RETURN(
        planner->rebuilt_,
        RebuiltKernels::Open(
            planner->code_, chosen.image, chosen.kernels,
            chosen.opt_level.value_or(RecordedOptLevel(capture.process()))));
  }
  return planner;
}

std::vector<ImageDescription> Planner::Images() const {
  std::vector<ImageDescription> images;
  if (rebuilt_ != nullptr) {
    for (const Image& image : rebuilt_->code().images())
      images.push_back(image.description);
    return images;
  }
  for (const pb::Module& module : capture_.modules()) {
    for (const pb::Image& image : module.images()) {
      images.push_back({.backend = image.backend(),
                        .architecture = image.architecture(),
                        .form = image.form() == "bitcode"
                                    ? ImageDescription::Form::kBitcode
                                    : ImageDescription::Form::kMachineCode});
    }
  }
  return images;
}

std::optional<int> Planner::SetOptLevel(const pb::Launch& launch,
                                        bool recorded_build) {
  std::optional<int> level = recorded_build ? std::nullopt : options_.opt_level;
  if (!level.has_value() && (recorded_build || rebuilt_ == nullptr) &&
      launch.has_opt_level())
    level = std::min(launch.opt_level(), 3U);
  code_.AllowCompiling(level.value_or(RecordedOptLevel(capture_.process())));
  return level;
}

absl::StatusOr<RecordedLaunch> Planner::Describe(const HistoryEntry& entry,
                                                 const pb::Device& device) {
  SetOptLevel(entry.launch, /*recorded_build=*/false);
  return RecordedLaunch::Read(code_, entry,
                              {.policy = options_.policy, .device = &device});
}

absl::StatusOr<Plan> Planner::Make(const RecordedLaunch& launch,
                                   const pb::Device& device,
                                   const PlanChoice& choice) {
  const pb::Launch& history = launch.entry->launch;
  Plan plan = {.kernel = *launch.kernel,
               .opt_level = SetOptLevel(history, choice.recorded_build)};
  // It comes first, as the cause of any state that the recorder did not find.
  DoubtReplacedBitcode(capture_.process(), launch, plan);
  plan.evidence.AddCaveats(launch.entry->caveats());
  ASSIGN_OR_RETURN(ModuleCode * module,
                   ChooseKernel(launch, device, choice, plan));
  std::vector<ImagePair> pairs;
  for (int i = 0; i < launch.inputs.images_size(); ++i) {
    ASSIGN_OR_RETURN(pairs.emplace_back(),
                     ChooseImage(launch, i, device, *module, plan));
  }
  const Image& image = *pairs[0].code;
  if (!image.compilation.empty())
    plan.evidence.Add(pb::REMARK, image.compilation);
  ASSIGN_OR_RETURN(const std::vector<int> order,
                   OrderParameters(launch, pairs[0], plan.kernel.symbol()));

  if (!HasImage(*launch.code, image.hash) && module == plan.substitute) {
    plan.kernel.set_abi_version(
        AbiVersion(*module, image, plan.kernel.abi_version()));
  }

  if (choice.traced != nullptr) pairs[0].code = choice.traced;
  for (int i = 0; i < launch.inputs.images_size(); ++i) {
    plan.code.push_back(CodeFor(
        pairs[i], capture_.modules()[launch.inputs.images(i).module_id()]));
    plan.message.add_images()->set_code_id(plan.code[i]->id());
  }

  plan.message.set_launch(history.index());
  plan.message.set_symbol(plan.kernel.symbol());
  plan.message.set_abi_version(plan.kernel.abi_version());
  ChooseGeometry(launch, device, choice, plan.message);
  if (device.has_limits())
    DoubtGeometry(image.layout, plan.kernel.symbol(), plan.message.clauses(),
                  plan);
  if (launch.device->has_limits()) {
    DoubtGeometry(pairs[0].recorded->layout, launch.kernel->symbol(),
                  history.clauses(), plan);
  }
  AddMemory(capture_, launch, plan.message);
  AddVariables(launch, device, order, plan);
  DoubtFunctionPointers(launch, capture_.modules()[launch.kernel->module_id()],
                        pairs[0].recorded->layout, plan);
  for (uint32_t i = 0; i < pairs.size(); ++i)
    RETURN_IF_ERROR(BindGlobals(capture_, launch, i, pairs[i], plan));

  const pb::Kernel& recorded =
      capture_.kernels()[history.has_substitute_kernel_id()
                             ? history.substitute_kernel_id()
                             : history.kernel_id()];
  ASSIGN_OR_RETURN(const ModuleCode* recorded_build,
                   code_.Module(recorded.module_id()));
  plan.image_hash = image.hash;
  plan.layout = &image.layout;
  plan.is_recorded_build =
      plan.kernel.symbol() == recorded.symbol() &&
      HasImage(*recorded_build, image.hash) &&
      (choice.recorded_build || !options_.opt_level.has_value());
  plan.is_recorded_code =
      plan.is_recorded_build && image.hash == history.image_hash();
  plan.recorded_compiler = pairs[0].recorded->description.compiler;
  plan.compiler = image.description.compiler;
  return plan;
}

absl::StatusOr<ModuleCode*> Planner::ChooseKernel(const RecordedLaunch& launch,
                                                  const pb::Device& device,
                                                  const PlanChoice& choice,
                                                  Plan& plan) {
  const pb::Launch& history = launch.entry->launch;
  if (rebuilt_ != nullptr && !choice.recorded_build) {
    ASSIGN_OR_RETURN(
        const KernelMatch match,
        rebuilt_->Match(launch, device, plan.opt_level.has_value()));
    if (!match.note.empty()) plan.evidence.Add(pb::REMARK, match.note);
    plan.kernel.set_symbol(match.symbol);
    plan.kernel.set_file(rebuilt_->code().SourceFile(match.symbol));
    plan.substitute = &rebuilt_->code();
    return &rebuilt_->code();
  }
  if (history.has_substitute_kernel_id())
    plan.kernel = capture_.kernels()[history.substitute_kernel_id()];
  ASSIGN_OR_RETURN(ModuleCode * module, code_.Module(plan.kernel.module_id()));
  if (history.has_substitute_kernel_id()) plan.substitute = module;
  return module;
}

absl::StatusOr<ImagePair> Planner::ChooseImage(const RecordedLaunch& launch,
                                               int index,
                                               const pb::Device& device,
                                               ModuleCode& kernel_module,
                                               const Plan& plan) {
  const pb::LoadedImage& loaded = launch.inputs.images(index);
  ASSIGN_OR_RETURN(ModuleCode * recorded, code_.Module(loaded.module_id()));
  const bool has_kernel = index == 0;
  ImagePair pair = {.recorded = &recorded->images()[loaded.image()],
                    .module = has_kernel ? &kernel_module : recorded};
  ASSIGN_OR_RETURN(
      pair.code,
      pair.module->ImageFor(device, has_kernel ? plan.kernel.symbol() : "",
                            has_kernel && plan.opt_level.has_value()));
  if (pair.module == recorded) return pair;

  // Only machine code shows the initialisers, which an edit may have changed.
  const auto compiled = recorded->MachineCode(*pair.recorded);
  if (!compiled.ok())
    return absl::FailedPreconditionError(compiled.status().message());
  pair.recorded = *compiled;
  const bool has_globals =
      absl::c_any_of(launch.inputs.regions(), [](const pb::Region& region) {
        return region.kind() == pb::Region::GLOBAL && region.image() == 0;
      });
  if (has_globals && !HasImage(*recorded, pair.code->hash)) {
    pair.old_values = &OldValues(launch, *pair.recorded, device);
    pair.new_values = LoadedValues(*pair.code, device);
    if (pair.new_values == nullptr) pair.new_values = &StoredValues(*pair.code);
  }
  return pair;
}

const InitialValues* Planner::LoadedValues(const Image& image,
                                           const pb::Device& device) {
  const auto [values, is_new] = loaded_values_.try_emplace(&image);
  if (is_new) {
    pb::Code code;
    code.set_bytes(image.bytes);
    if (const auto state = probe_.Load(code, device); state.ok())
      values->second = ValuesAsLoaded(image, *state);
  }
  return values->second.has_value() ? &*values->second : nullptr;
}

const InitialValues& Planner::StoredValues(const Image& image) {
  const auto [values, is_new] = stored_values_.try_emplace(&image);
  if (is_new) values->second = ValuesAsStored(image);
  return values->second;
}

// The device at hand comes first, since constructors round as their device
// does.
const InitialValues& Planner::OldValues(const RecordedLaunch& launch,
                                        const Image& recorded,
                                        const pb::Device& device) {
  const auto load_on = [&](const pb::Device& there) -> const InitialValues* {
    const auto image =
        launch.code->ImageFor(there, launch.kernel->symbol(), false);
    return image.ok() ? LoadedValues(**image, there) : nullptr;
  };
  if (const InitialValues* values = load_on(device)) return *values;
  for (const pb::Device& stand_in : probe_.StandIns(launch, device)) {
    if (const InitialValues* values = load_on(stand_in)) return *values;
  }
  return StoredValues(recorded);
}

std::shared_ptr<const pb::Code> Planner::CodeFor(const ImagePair& pair,
                                                 const pb::Module& module) {
  std::shared_ptr<const pb::Code>& known =
      sent_code_[{pair.recorded, pair.code}];
  if (known != nullptr) return known;
  auto code = std::make_shared<pb::Code>();
  code->set_id(sent_code_.size());
  code->set_bytes(pair.code->bytes);
  *code->mutable_module()->mutable_indirect_functions() =
      module.indirect_functions();
  code->set_is_recorded(pair.recorded->hash == pair.code->hash);
  code->set_recorded_span(pair.recorded->layout.span);
  for (const std::string& key : pair.Unsettled()) code->add_remembered(key);
  for (const auto& [key, old] : pair.recorded->layout.symbols) {
    const ImageSymbol* symbol = pair.code->layout.Find(key);
    if (old.is_variable || symbol == nullptr || key == ImageLayout::kArena ||
        (!old.is_function && old.size != symbol->size)) {
      continue;
    }
    pb::Code::Counterpart& counterpart = *code->add_counterparts();
    counterpart.set_key(key);
    counterpart.set_recorded_value(old.value);
    if (!old.is_function) counterpart.set_size(old.size);
  }
  return known = std::move(code);
}

void Planner::AddVariables(const RecordedLaunch& launch,
                           const pb::Device& device,
                           const std::vector<int>& order, Plan& plan) const {
  TypeWriter types(*plan.message.mutable_types());
  for (const int index : order) {
    pb::Plan::Argument& argument = *plan.message.add_arguments();
    argument.set_parameter(index);
    if (const Type* type = launch.ParameterType(index))
      argument.set_type(types.Add(*type));
  }
  for (const auto& [name, shape] : launch.variables) {
    pb::Plan::Variable& variable = *plan.message.add_variables();
    variable.set_name(name);
    if (shape.type != nullptr) variable.set_type(types.Add(*shape.type));
    variable.set_origin(shape.origin);
    variable.set_is_exact(shape.is_exact);
    variable.set_poisoned(
        absl::c_linear_search(options_.poison, name) ||
        absl::c_linear_search(launch.entry->launch.poisoned(), name));
    if (options_.policy == nullptr) continue;
    const Tolerance tolerance =
        options_.policy->For({*launch.kernel, device}, name).tolerance;
    if (tolerance.ulp) variable.set_ulp(*tolerance.ulp);
    if (tolerance.absolute) variable.set_absolute(*tolerance.absolute);
    if (tolerance.relative) variable.set_relative(*tolerance.relative);
    variable.set_nans_equal(tolerance.nans_equal);
  }
}

}  // namespace omprr
