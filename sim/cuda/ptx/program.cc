#include "sim/cuda/ptx/program.h"

#include <algorithm>
#include <cstring>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "sim/core/host_pages.h"
#include "sim/core/ieee.h"
#include "sim/cuda/ptx/builtins.h"
#include "sim/cuda/ptx/decoder.h"
#include "sim/cuda/ptx/parser.h"

namespace omprr::sim::ptx {
namespace {

constexpr uint64_t kFunctionSpacing = 16;
constexpr uint64_t kMaxModuleSharedBytes = 64 << 20;

bool InDeviceMemory(const VariableSyntax& variable) {
  return variable.space == Space::kGlobal || variable.space == Space::kConst;
}

bool IsDynamicShared(const VariableSyntax& variable) {
  return variable.space == Space::kShared && variable.size == 0;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Program>> Program::Load(
    std::vector<std::string> sources, DeviceMemory& memory, int device) {
  const ieee::DefaultEnvironment environment;  // For literals.
  std::unique_ptr<Program> program(new Program(memory, device));
  program->sources_ = std::move(sources);
  for (const std::string& source : program->sources_) {
    ASSIGN_OR_RETURN(program->units_.emplace_back(), Parse(source));
  }
  const size_t unit_count = program->units_.size();
  program->internal_.resize(unit_count);
  for (size_t unit = 0; unit < unit_count; ++unit) {
    RETURN_IF_ERROR(program->DefineSymbols(unit));
    RETURN_IF_ERROR(program->DefineAliases(unit));
  }
  program->DefineBuiltins();
  RETURN_IF_ERROR(program->PlaceFunctions());
  RETURN_IF_ERROR(program->PlaceVariables());
  for (size_t unit = 0; unit < unit_count; ++unit) {
    for (const VariableSyntax* variable : program->VariablesOf(unit)) {
      program->Initialise(*variable, unit);
    }
  }
  for (Function& function : program->functions_) {
    if (function.builtin != nullptr) continue;
    Decoder::Decode(function, program->SymbolsOf(
                                  program->unit_of_function_[function.index]));
  }
  return program;
}

Program::~Program() {
  for (const uint64_t address : allocations_) {
    memory_.Free(address).IgnoreError();
  }
}

UnitSymbols Program::SymbolsOf(size_t unit) const {
  return {internal_[unit], external_, addresses_};
}

absl::Status Program::Define(size_t unit, std::string_view name,
                             const Definition& definition) {
  Definitions& table =
      definition.linkage == Linkage::kInternal ? internal_[unit] : external_;
  const auto [entry, is_new] = table.try_emplace(name, definition);
  if (is_new) return absl::OkStatus();
  if (definition.linkage > entry->second.linkage) {
    entry->second = definition;
  } else if (definition.linkage == Linkage::kVisible ||
             definition.linkage == Linkage::kInternal) {
    return absl::InvalidArgumentError(absl::StrCat(name, " is defined twice"));
  }
  return absl::OkStatus();
}

absl::Status Program::DefineSymbols(size_t unit) {
  for (const VariableSyntax& variable : units_[unit].variables) {
    if (variable.linkage == Linkage::kExtern && !IsDynamicShared(variable)) {
      continue;
    }
    RETURN_IF_ERROR(
        Define(unit, variable.name, {variable.linkage, &variable, nullptr}));
  }
  for (const FunctionSyntax& syntax : units_[unit].functions) {
    if (!syntax.has_body) continue;
    functions_.push_back({.syntax = &syntax, .name = syntax.name});
    unit_of_function_.push_back(unit);
    RETURN_IF_ERROR(Define(unit, syntax.name,
                           {syntax.linkage, nullptr, &functions_.back()}));
  }
  return absl::OkStatus();
}

absl::Status Program::DefineAliases(size_t unit) {
  for (const auto& [alias, original] : units_[unit].aliases) {
    const Definition* found = SymbolsOf(unit).Find(original);
    const auto declaration =
        std::ranges::find(units_[unit].functions, alias, &FunctionSyntax::name);
    if (found == nullptr || declaration == units_[unit].functions.end()) {
      return absl::InvalidArgumentError(
          absl::StrCat("the alias ", alias, " names an undeclared function"));
    }
    RETURN_IF_ERROR(
        Define(unit, alias, {declaration->linkage, nullptr, found->function}));
  }
  return absl::OkStatus();
}

void Program::DefineBuiltins() {
  for (Function& builtin : Builtins()) {
    const Function& function = functions_.emplace_back(std::move(builtin));
    external_.try_emplace(function.name,
                          Definition{Linkage::kWeak, nullptr, &function});
  }
}

// The variables that the unit provides the storage for.
std::vector<const VariableSyntax*> Program::VariablesOf(size_t unit) const {
  std::vector<const VariableSyntax*> variables;
  for (const VariableSyntax& variable : units_[unit].variables) {
    const Definition* chosen = SymbolsOf(unit).Find(variable.name);
    if (chosen != nullptr && chosen->variable == &variable) {
      variables.push_back(&variable);
    }
  }
  for (const FunctionSyntax& function : units_[unit].functions) {
    for (const VariableSyntax& variable : function.variables) {
      if (InDeviceMemory(variable) || variable.space == Space::kShared) {
        variables.push_back(&variable);
      }
    }
  }
  return variables;
}

absl::StatusOr<uint64_t> Program::Allocate(uint64_t size, uint64_t alignment) {
  ASSIGN_OR_RETURN(const uint64_t address,
                   memory_.Allocate(device_, std::max<uint64_t>(size, 1),
                                    RegionKind::kModule, alignment));
  return allocations_.emplace_back(address);
}

// Functions have addresses that differ from one program to the next, as they do
// on hardware, so a stale function pointer faults.
absl::Status Program::PlaceFunctions() {
  const uint64_t size = functions_.size() * kFunctionSpacing;
  ASSIGN_OR_RETURN(code_address_, Allocate(size, 256));
  for (size_t i = 0; i < functions_.size(); ++i) {
    functions_[i].index = i;
    functions_[i].address = code_address_ + i * kFunctionSpacing;
  }
  return memory_.SetAccess(code_address_, size, device_, false, false);
}

absl::Status Program::PlaceVariables() {
  std::vector<const VariableSyntax*> dynamic_shared;
  uint64_t dynamic_alignment = 16;
  uint64_t shared_end = kFirstSharedAddress;
  for (size_t unit = 0; unit < units_.size(); ++unit) {
    for (const VariableSyntax* variable : VariablesOf(unit)) {
      if (InDeviceMemory(*variable)) {
        ASSIGN_OR_RETURN(const uint64_t address,
                         Allocate(variable->size, variable->alignment));
        addresses_[variable] = address;
        memory_.AddSymbol(variable->name, address,
                          std::max<uint64_t>(variable->size, 1));
        variables_.push_back(memory_.FindSymbol(address));
      } else if (IsDynamicShared(*variable)) {
        dynamic_shared.push_back(variable);
        dynamic_alignment = std::max(dynamic_alignment, variable->alignment);
      } else if (variable->space == Space::kShared) {
        addresses_[variable] = AlignUp(shared_end, variable->alignment);
        shared_end = addresses_[variable] + variable->size;
      }
    }
  }
  if (!dynamic_shared.empty()) {
    shared_end = AlignUp(shared_end, dynamic_alignment);
  }
  for (const auto* variable : dynamic_shared) addresses_[variable] = shared_end;
  shared_bytes_ = shared_end - kFirstSharedAddress;
  if (shared_bytes_ > kMaxModuleSharedBytes) {
    return absl::InvalidArgumentError("the shared variables are too large");
  }
  return absl::OkStatus();
}

void Program::Initialise(const VariableSyntax& variable, size_t unit) {
  if (!InDeviceMemory(variable)) return;
  std::byte* bytes = memory_.FindRegion(addresses_.at(&variable))->bytes;
  std::memset(bytes, 0, variable.size);
  std::ranges::copy(variable.initial_bytes, bytes);

  for (const Relocation& relocation : variable.relocations) {
    const Definition* target = SymbolsOf(unit).Find(relocation.symbol);
    // The linker drops unused variables, and lets those name what is not there.
    uint64_t address = 0;
    if (target != nullptr && target->function != nullptr) {
      address = target->function->address;
    } else if (target != nullptr && addresses_.contains(target->variable)) {
      address = addresses_.at(target->variable);
      if (relocation.generic) address += WindowOf(target->variable->space);
    }
    address = (address + relocation.addend) >> relocation.shift;
    std::memcpy(bytes + relocation.offset, &address, relocation.size);
  }
}

int Program::target() const {
  int highest = 0;
  for (const Unit& unit : units_) highest = std::max(highest, unit.target);
  return highest;
}

const Definition* Program::Find(std::string_view name) const {
  if (auto it = external_.find(name); it != external_.end()) return &it->second;
  for (const Definitions& table : internal_) {
    if (auto it = table.find(name); it != table.end()) return &it->second;
  }
  return nullptr;
}

const Function* Program::FindKernel(std::string_view name) const {
  const Definition* found = Find(name);
  const Function* function = found != nullptr ? found->function : nullptr;
  return function && function->syntax && function->syntax->is_kernel ? function
                                                                     : nullptr;
}

const Function* Program::FunctionAt(uint64_t address) const {
  const uint64_t index = (address - code_address_) / kFunctionSpacing;
  if (index >= functions_.size()) return nullptr;
  return functions_[index].address == address ? &functions_[index] : nullptr;
}

const Symbol* Program::FindVariable(std::string_view name) const {
  const Definition* found = Find(name);
  if (found != nullptr && found->variable && InDeviceMemory(*found->variable)) {
    return memory_.FindSymbol(addresses_.at(found->variable));
  }
  // Those declared inside a function.
  const auto other = std::ranges::find(variables_, name, &Symbol::name);
  return other != variables_.end() ? *other : nullptr;
}

uint64_t Program::SharedBytesUsedBy(const Function& kernel) const {
  std::set<const Function*> reached = {&kernel};
  std::set<const VariableSyntax*> variables;
  for (std::vector<const Function*> pending = {&kernel}; !pending.empty();) {
    const Function* function = pending.back();
    pending.pop_back();
    variables.insert(function->shared_used.begin(),
                     function->shared_used.end());
    for (const Function* used : function->functions_used) {
      if (reached.insert(used).second) pending.push_back(used);
    }
  }
  uint64_t bytes = 0;
  for (const VariableSyntax* variable : variables) bytes += variable->size;
  return bytes;
}

}  // namespace omprr::sim::ptx
