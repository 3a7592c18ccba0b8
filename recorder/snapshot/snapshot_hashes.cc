// The part of Snapshot that serves `record --hashes`.

#include "base/bytes.h"
#include "base/status_macros.h"
#include "recorder/snapshot/snapshot.h"

namespace omprr {

// A pointer becomes its offset from its variable's element 0, or a constant if
// it points at code or at the host.
uint64_t Snapshot::WithoutAddress(uint64_t word) const {
  constexpr uint64_t kPointer = 0x504f'494e'0000'0000;
  if (word < kLowestDistinctAddress || !MayBeAddress(word)) return word;
  if (source_.memory.WithOriginAt(word) != nullptr) return kPointer;
  if (const auto* region = regions_.ContainingOrEndingAt(word)) {
    return kPointer + word - region->begin -
           inputs_.regions(region->value).origin();
  }
  const bool is_address =
      IsDeviceAddress(word) || foreign_->IsHostAddress(word) ||
      StateOf(0).imports.ContainingOrEndingAt(word) != nullptr;
  return is_address ? ~kPointer : word;
}

absl::Status Snapshot::Hash(
    bool is_input,
    google::protobuf::RepeatedPtrField<pb::VariableHash>& hashes) {
  for (const pb::Parameter& parameter : inputs_.parameters()) {
    if (!is_input || parameter.kind() != pb::Parameter::LITERAL) continue;
    const uint64_t value = parameter.size() < kWordSize
                               ? parameter.value()
                               : WithoutAddress(parameter.value());
    pb::VariableHash& hash = *hashes.Add();
    hash.set_name(parameter.name().empty() ? "a parameter" : parameter.name());
    hash.set_hash(Hash64(AsBytes(value).substr(0, parameter.size())));
  }
  std::string bytes;
  for (uint32_t index = 0; index < pending_.size(); ++index) {
    const pb::Region& region = inputs_.regions(index);
    if (!is_input && region.kind() == pb::Region::PRIVATE) continue;
    uint64_t chain[2] = {};
    auto next_attachment = region.attachments().begin();
    RETURN_IF_ERROR(
        ForEachChunk(index, [&](uint64_t offset, std::string_view chunk) {
          bytes.clear();
          const auto replace = [&](size_t at, uint64_t word) {
            if (bytes.empty()) bytes = chunk;
            Store(&bytes[at], word);
          };
          ForEachAddress(region.address() + offset, chunk,
                         [&](size_t at, uint64_t word) {
                           replace(at, WithoutAddress(word));
                         });
          // These are pointers for certain, even if they are small or
          // unaligned.
          for (; next_attachment != region.attachments().end() &&
                 next_attachment->offset() < offset + chunk.size();
               ++next_attachment) {
            const pb::Region::Attachment& attachment = *next_attachment;
            const uint64_t at = attachment.offset() - offset;
            const uint64_t attached =
                inputs_.regions(attachment.target().region()).address() +
                attachment.target().offset();
            if (Fits(at, kWordSize, chunk.size()) &&
                Load<uint64_t>(&chunk[at]) == attached) {
              replace(at, attachment.target().offset());
            }
          }
          chain[1] = HashChunk(bytes.empty() ? chunk : bytes)[0];
          chain[0] = Hash64(AsBytes(chain));
          return absl::OkStatus();
        }));
    pb::VariableHash& hash = *hashes.Add();
    hash.set_name(region.name());
    hash.set_hash(chain[0]);
    if (region.kind() == pb::Region::GLOBAL) hash.set_is_global(true);
  }
  return absl::OkStatus();
}

}  // namespace omprr
