#include "sim/core/launch_log.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <nlohmann/json.hpp>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_format.h"

namespace omprr::sim {
namespace {

using Json = nlohmann::json;
using Bytes = std::span<const std::byte>;

constexpr size_t kWordSize = sizeof(uint64_t);

std::string Dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

// The bytes as one little-endian number.
std::string Hex(Bytes bytes) {
  std::string text = "0x";
  for (size_t i = bytes.size(); i-- > 0;) {
    absl::StrAppendFormat(&text, "%02x", static_cast<uint8_t>(bytes[i]));
  }
  return text;
}

const char* NameOf(RegionKind kind) {
  constexpr const char* kNames[] = {"allocation", "module", "heap", "mapping",
                                    "host"};
  return kNames[static_cast<int>(kind)];
}

Bytes BytesOf(const DeviceMemory& memory, const Symbol& symbol) {
  const Region& region = *memory.FindRegion(symbol.address);
  return {region.bytes + (symbol.address - region.address), symbol.size};
}

struct Pointee {
  Json description;  // Null if the word is not a pointer.
  Bytes bytes;
};

Pointee Follow(const DeviceMemory& memory, Bytes word) {
  if (word.size() != kWordSize) return {};
  uint64_t address = 0;
  std::memcpy(&address, word.data(), kWordSize);
  const Region* region = memory.FindRegion(address);
  if (region == nullptr) return {};

  Pointee pointee{Json::object(), {region->bytes, region->size}};
  uint64_t start = region->address;
  if (const Symbol* symbol = memory.FindSymbol(address)) {
    pointee.description["symbol"] = symbol->name;
    pointee.bytes = BytesOf(memory, *symbol);
    start = symbol->address;
  }
  pointee.description["kind"] = NameOf(region->kind);
  pointee.description["size"] = pointee.bytes.size();
  pointee.description["offset"] = address - start;
  return pointee;
}

Json Words(const DeviceMemory& memory, Bytes bytes) {
  Json words = Json::array();
  while (!bytes.empty()) {
    const Bytes word = bytes.first(std::min(bytes.size(), kWordSize));
    Json pointer = Follow(memory, word).description;
    words.push_back(pointer.is_null() ? Json(Hex(word)) : std::move(pointer));
    bytes = bytes.subspan(word.size());
  }
  return words;
}

Json Describe(const DeviceMemory& memory,
              const LaunchDescription::Parameter& parameter) {
  Json json = Json::object();
  if (!parameter.name.empty()) json["name"] = parameter.name;
  json["value"] = Hex(parameter.bytes);
  Pointee pointee = Follow(memory, parameter.bytes);
  if (pointee.description.is_null()) return json;
  json["pointer"] = std::move(pointee.description);
  if (pointee.bytes.size() <= LaunchLogEntry::kSmallSize) {
    json["contents"] = Words(memory, pointee.bytes);
  }
  return json;
}

}  // namespace

LaunchLogEntry::LaunchLogEntry(std::string path,
                               const LaunchDescription& launch,
                               const DeviceMemory& memory)
    : path_(std::move(path)) {
  if (path_.empty()) return;
  Json json = Json::object();
  json["backend"] = launch.backend;
  json["device"] = launch.device;
  json["kernel"] = launch.kernel;
  json["grid"] = launch.grid;
  json["block"] = launch.block;
  json["shared_bytes"] = launch.shared_bytes;
  for (const auto& [key, value] : launch.extra) json[key] = value;
  json["parameters"] = Json::array();
  for (const auto& parameter : launch.parameters) {
    json["parameters"].push_back(Describe(memory, parameter));
  }
  json["globals"] = Json::object();
  for (const Symbol* symbol : launch.globals) {
    if (symbol->written_by_host && symbol->size <= kSmallSize) {
      json["globals"][symbol->name] = Words(memory, BytesOf(memory, *symbol));
    }
  }
  json_ = Dump(json);
}

absl::Status LaunchLogEntry::Finish(const ApproximateInstructions& approximate,
                                    const absl::Status& outcome) const {
  if (path_.empty()) return absl::OkStatus();
  Json ending = Json::object();
  ending["approximate"] = approximate;
  if (!outcome.ok()) ending["fault"] = std::string(outcome.message());
  // Joins the two objects into one.
  const std::string line = absl::StrFormat(
      "%s,%s\n", json_.substr(0, json_.size() - 1), Dump(ending).substr(1));

  const int file =
      open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  const absl::Cleanup closer = [file] {
    if (file >= 0) close(file);
  };
  if (file < 0 || write(file, line.data(), line.size()) != std::ssize(line)) {
    return absl::UnavailableError(absl::StrFormat(
        "cannot write the launch log %s: %s", path_, std::strerror(errno)));
  }
  return absl::OkStatus();
}

}  // namespace omprr::sim
