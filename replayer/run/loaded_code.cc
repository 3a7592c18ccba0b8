#include "replayer/run/loaded_code.h"

#include "base/status_macros.h"
#include "formats/storage/chunk.h"

namespace omprr {

absl::StatusOr<std::unique_ptr<LoadedCode>> LoadedCode::Load(
    std::shared_ptr<const pb::Code> code, Device& device,
    const pb::Device& like_device, const pb::Process& process) {
  std::unique_ptr<LoadedCode> loaded(new LoadedCode(std::move(code), device));
  const pb::Code& source = loaded->code();
  loaded->layout_ = ReadImageLayout(source.bytes()).value_or(ImageLayout());
  const auto& environment = process.environment();
  ASSIGN_OR_RETURN(
      loaded->program_,
      omp::Program::Load(device, {.bytes = source.bytes(),
                                  .layout = &loaded->layout_,
                                  .device = like_device,
                                  .settings = omp::Settings::Read(
                                      {environment.begin(), environment.end()}),
                                  .module = &source.module()}));
  for (const std::string& key : source.remembered()) {
    ASSIGN_OR_RETURN(loaded->remembered_[key],
                     loaded->Read(*loaded->layout_.Find(key)));
  }
  return loaded;
}

absl::StatusOr<uint64_t> LoadedCode::AddressOf(const ImageSymbol& symbol) {
  if (const std::optional<uint64_t> start = base())
    return *start + symbol.value;
  return program_->module().FindSymbol(symbol.name);
}

absl::StatusOr<std::string> LoadedCode::Read(const ImageSymbol& symbol) {
  ASSIGN_OR_RETURN(const uint64_t address, AddressOf(symbol));
  // A piece at a time, so that a large array of zeros costs no memory.
  std::string bytes;
  std::string piece;
  for (uint64_t i = 0; i < ChunkCount(symbol.size); ++i) {
    piece.resize(ChunkLength(symbol.size, i));
    RETURN_IF_ERROR(device_.Read(address + i * kChunkSize, piece));
    if (const std::string_view used = WithoutFinalZeros(piece); !used.empty()) {
      bytes.resize(i * kChunkSize);
      bytes += used;
    }
  }
  return bytes;
}

absl::StatusOr<pb::InitialState> LoadedCode::State() {
  pb::InitialState state;
  const auto locate = [&](const std::string& key, const std::string& name,
                          uint64_t size) {
    const absl::StatusOr<uint64_t> address =
        program_->module().FindSymbol(name);
    if (!address.ok()) return;
    pb::Import& symbol = *state.add_symbols();
    symbol.set_symbol(key);
    symbol.set_address(*address);
    symbol.set_size(size);
  };
  if (base().has_value()) {
    state.set_base(*base());
    for (const std::string& name : layout_.imports) locate(name, name, 0);
  }
  for (const auto& [key, symbol] : layout_.symbols) {
    if (!state.has_base() && (symbol.is_variable || symbol.is_constant))
      locate(key, symbol.name, symbol.size);
    if (!symbol.is_variable) continue;
    // One that the driver cannot find is left out, as unknown.
    if (absl::StatusOr<std::string> bytes = Read(symbol); bytes.ok()) {
      pb::InitialState::Variable& variable = *state.add_variables();
      variable.set_key(key);
      variable.set_bytes(*std::move(bytes));
    }
  }
  return state;
}

}  // namespace omprr
