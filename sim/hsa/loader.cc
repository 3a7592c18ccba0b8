#include "sim/hsa/loader.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/status_macros.h"
#include "sim/core/host_pages.h"
#include "sim/hsa/code_object.h"

namespace omprr::sim::hsa {
namespace {

absl::Status CheckCompatible(const CodeObject& object, const System& system) {
  const int newest = system.rocm_version == 5 ? 5 : 6;
  if (object.version < 4 || object.version > newest) {
    return Error(HSA_STATUS_ERROR_INVALID_CODE_OBJECT,
                 absl::StrFormat("code object v%d is not one of v4 to v%d",
                                 object.version, newest));
  }
  const auto conflicts = [](CodeObject::Feature feature, bool enabled) {
    using enum CodeObject::Feature;
    return feature == (enabled ? kOff : kOn);
  };
  if (object.processor != system.processor ||
      conflicts(object.xnack, system.xnack) ||
      conflicts(object.sramecc, system.sramecc)) {
    return Error(HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS,
                 "the code object was not built for " + system.TargetId());
  }
  return absl::OkStatus();
}

std::shared_ptr<Program> MakeProgram(const CodeObject& object, uint64_t address,
                                     const std::byte* loaded,
                                     std::span<const std::byte> file) {
  uint64_t begin = object.memory_size;
  uint64_t end = 0;
  for (const CodeObject::Segment& segment : object.segments) {
    if (!segment.executable) continue;
    begin = std::min(begin, segment.offset);
    end = std::max(end, segment.offset + segment.bytes.size());
  }
  std::map<uint64_t, std::string> functions;
  for (const CodeObject::Symbol& symbol : object.symbols) {
    if (symbol.is_function) functions[address + symbol.offset] = symbol.name;
  }
  auto program = std::make_shared<Program>(
      object.processor, address + begin,
      std::vector(loaded + begin, loaded + std::max(begin, end)),
      std::move(functions));
  program->KeepLinesOf(
      std::string(reinterpret_cast<const char*>(file.data()), file.size()),
      address);
  return program;
}

absl::Status Frozen() {
  return Error(HSA_STATUS_ERROR_FROZEN_EXECUTABLE, "the executable is frozen");
}

}  // namespace

uint64_t Loader::CreateExecutable() {
  return executables_.Add(std::make_shared<Executable>());
}

absl::Status Loader::DestroyExecutable(uint64_t executable) {
  ASSIGN_OR_RETURN(const auto found, executables_.Find(executable));
  for (const auto& [key, symbol] : found->symbols) {
    RETURN_IF_ERROR(symbols_.Remove(symbol));
  }
  for (const auto& image : found->images) {
    RETURN_IF_ERROR(memory_.Free(image->address));
  }
  return executables_.Remove(executable);
}

absl::StatusOr<uint64_t> Loader::Load(uint64_t executable, int agent,
                                      std::span<const std::byte> file) {
  ASSIGN_OR_RETURN(const auto found, executables_.Find(executable));
  if (found->frozen) return Frozen();
  ASSIGN_OR_RETURN(const CodeObject object, CodeObject::Parse(file));
  RETURN_IF_ERROR(CheckCompatible(object, system_));
  for (const CodeObject::Symbol& symbol : object.symbols) {
    if (symbol.exported && found->symbols.contains({agent, symbol.name})) {
      return Error(HSA_STATUS_ERROR_VARIABLE_ALREADY_DEFINED,
                   symbol.name + " is already defined");
    }
  }

  ASSIGN_OR_RETURN(const uint64_t address,
                   memory_.Allocate(agent, object.memory_size,
                                    RegionKind::kModule, kPageSize));
  std::byte* loaded = memory_.FindRegion(address)->bytes;
  object.Place(address, loaded);
  const auto image = std::make_shared<Image>(
      Image{agent, address, object.memory_size,
            MakeProgram(object, address, loaded, file)});
  found->images.push_back(image);

  for (const CodeObject::Symbol& symbol : object.symbols) {
    if (symbol.is_function) continue;
    if (symbol.size > 0) {
      memory_.AddSymbol(symbol.name, address + symbol.offset, symbol.size);
    }
    if (!symbol.exported) continue;
    auto entry = std::make_shared<ExecutableSymbol>(
        ExecutableSymbol{.name = symbol.name,
                         .image = image,
                         .address = address + symbol.offset,
                         .size = symbol.size});
    if (const auto kernel = object.kernels.find(symbol.name);
        kernel != object.kernels.end() &&
        symbol.size == sizeof(KernelDescriptor)) {
      entry->kernel = kernel->second;
      std::memcpy(&entry->descriptor, loaded + symbol.offset, symbol.size);
    }
    found->symbols[{agent, symbol.name}] = symbols_.Add(std::move(entry));
  }
  return address;
}

absl::Status Loader::Freeze(uint64_t executable) {
  ASSIGN_OR_RETURN(const auto found, executables_.Find(executable));
  if (found->frozen) return Frozen();
  found->frozen = true;
  for (const auto& image : found->images) image->frozen = true;
  return absl::OkStatus();
}

absl::StatusOr<std::vector<uint64_t>> Loader::Symbols(
    uint64_t executable) const {
  ASSIGN_OR_RETURN(const auto found, executables_.Find(executable));
  std::vector<uint64_t> handles;
  handles.reserve(found->symbols.size());
  for (const auto& [key, symbol] : found->symbols) handles.push_back(symbol);
  return handles;
}

absl::StatusOr<uint64_t> Loader::FindSymbol(uint64_t executable, int agent,
                                            std::string_view name) const {
  ASSIGN_OR_RETURN(const auto found, executables_.Find(executable));
  const auto symbol = found->symbols.find({agent, std::string(name)});
  if (symbol != found->symbols.end()) return symbol->second;
  return Error(HSA_STATUS_ERROR_INVALID_SYMBOL_NAME);
}

const ExecutableSymbol* Loader::FindKernel(int agent,
                                           uint64_t kernel_object) const {
  for (const auto& [handle, symbol] : symbols_.all()) {
    if (symbol->address == kernel_object && symbol->kernel &&
        symbol->image->agent == agent && symbol->image->frozen) {
      return symbol.get();
    }
  }
  return nullptr;
}

}  // namespace omprr::sim::hsa
