#include "recorder/snapshot/chunk_survey.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <deque>

#include "base/quiet_thread.h"

namespace omprr {
namespace {

// More would only wait for memory.
constexpr uint64_t kMostThreads = 8;
constexpr uint64_t kLeastBytesPerThread = 4 << 20;
constexpr uint64_t kChunksAtATime = 8;

uint64_t UsableProcessors() {
  cpu_set_t set;
  return sched_getaffinity(0, sizeof(set), &set) == 0 ? CPU_COUNT(&set) : 1;
}

}  // namespace

std::vector<SurveyedChunk> SurveyChunks(std::string_view memory,
                                        const AddressFilter* filter) {
  std::vector<SurveyedChunk> chunks(ChunkCount(memory.size()));
  std::atomic<uint64_t> taken = 0;
  const auto work = [&] {
    for (uint64_t first = 0;
         (first = taken.fetch_add(kChunksAtATime)) < chunks.size();) {
      const uint64_t end = std::min(first + kChunksAtATime, chunks.size());
      for (uint64_t i = first; i < end; ++i) {
        const std::string_view bytes =
            memory.substr(i * kChunkSize, kChunkSize);
        chunks[i].id = HashChunk(bytes);
        chunks[i].is_plain =
            filter != nullptr &&
            (i > first && chunks[i].id == chunks[i - 1].id
                 ? chunks[i - 1].is_plain
                 : !filter->ForEachPassing(AddressOf(&bytes.front()), bytes,
                                           [](size_t, uint64_t) {}));
      }
    }
  };
  const uint64_t threads = std::min(
      {memory.size() / kLeastBytesPerThread, UsableProcessors(), kMostThreads});
  {
    std::deque<QuietThread> helpers;
    while (helpers.size() + 1 < threads) helpers.emplace_back(work);
    work();
  }
  return chunks;
}

}  // namespace omprr
