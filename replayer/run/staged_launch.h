#ifndef OMPRR_REPLAYER_RUN_STAGED_LAUNCH_H_
#define OMPRR_REPLAYER_RUN_STAGED_LAUNCH_H_

// What restoring a launch and verifying it have in common.

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>

#include "base/bytes.h"
#include "replayer/plan/type_table.h"
#include "replayer/run/chunk_source.h"
#include "replayer/run/launch_addresses.h"
#include "replayer/run/unwritten.h"

namespace omprr {

struct StagedLaunch {
  // What scrambling flips in each byte.
  static constexpr char kScramble = '\xa5';

  const pb::Plan& plan;
  const pb::Request& request;
  const TypeTable& types;
  std::span<LoadedCode* const> images;
  LaunchAddresses& addresses;
  ChunkSource& chunks;
  Device& device;
  Transfers& transfers;

  const pb::Region& region(int index) const {
    return plan.inputs().regions(index);
  }
  Shape ShapeOf(int index) const {
    return types.ShapeOf(plan.variables(index));
  }

  bool ScramblesUnwritten(int index) const {
    return request.scramble_unwritten() && WasUnwritten(plan, index);
  }

  // Calls `visit(position, bytes)` for each part of a chunk that takes its
  // value from the image, and not from the recording.
  template <typename Visitor>
  void ForEachPartFromImage(int index, uint64_t offset, uint64_t size,
                            Visitor visit) const {
    const auto visit_all = [&](const auto& extents) {
      auto extent = std::ranges::partition_point(extents, [&](const auto& e) {
        return e.offset() + e.size() <= offset;
      });
      for (; extent != extents.end() && extent->offset() < offset + size;
           ++extent) {
        const uint64_t begin = std::max(extent->offset(), offset);
        const uint64_t end =
            std::min(extent->offset() + extent->size(), offset + size);
        const std::string_view initial =
            images[region(index).image()]->Remembered(region(index).symbol());
        std::string bytes(
            initial.substr(std::min(begin, initial.size()), end - begin));
        bytes.resize(end - begin);
        visit(begin - offset, bytes);
      }
    };
    visit_all(plan.variables(index).from_image());
    if (request.ambiguous_from_image())
      visit_all(plan.variables(index).ambiguous());
  }

  // Calls `visit(attachment, position, part)` for each attached pointer in a
  // chunk. An unaligned one may have only `part` of its bytes there, from
  // `position`.
  template <typename Visitor>
  void ForEachAttachment(int index, uint64_t offset, uint64_t size,
                         Visitor visit) const {
    const auto& all = region(index).attachments();
    auto attachment = std::ranges::partition_point(
        all, [&](const auto& a) { return a.offset() + kWordSize <= offset; });
    for (; attachment != all.end() && attachment->offset() < offset + size;
         ++attachment) {
      const uint64_t begin = std::max(attachment->offset(), offset);
      const uint64_t end =
          std::min(attachment->offset() + kWordSize, offset + size);
      visit(*attachment, begin - offset, [&](const uint64_t& word) {
        return AsBytes(word).substr(begin - attachment->offset(), end - begin);
      });
    }
  }
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_RUN_STAGED_LAUNCH_H_
