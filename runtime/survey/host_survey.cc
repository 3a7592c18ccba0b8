#include <algorithm>
#include <atomic>
#include <deque>

#include "base/processors.h"
#include "base/quiet_thread.h"
#include "runtime/survey/survey.h"

namespace omprr {
namespace {

// More would only wait for memory.
constexpr uint64_t kMostThreads = 8;
constexpr uint64_t kLeastBytesPerThread = 1 << 20;
constexpr uint64_t kChunksAtATime = 4;

struct Batch {
  std::string_view memory;
  Survey* survey;
  uint64_t first;
};

// Arrays of floating-point numbers have no word that any filter could pass, and
// most of their chunks are as the last launch left them.
bool HasNoAddress(std::string_view bytes, const ChunkId& id,
                  const AddressFilter& filter) {
  const AddressFilter& widest = AddressFilter::Widest();
  static std::atomic<uint64_t> known[1 << 16];
  if (filter.lowest() < widest.lowest() ||
      filter.highest() > widest.highest() ||
      AddressOf(&bytes.front()) % kWordSize != 0)
    return false;
  std::atomic<uint64_t>& slot = known[id[1] % std::size(known)];
  if (id[0] != 0 && slot.load(std::memory_order_relaxed) == id[0]) return true;
  if (widest.HasWordInRange(/*address=*/0, bytes)) return false;
  slot.store(id[0], std::memory_order_relaxed);
  return true;
}

bool IsPlain(std::string_view bytes, const ChunkId& id,
             const AddressFilter& filter) {
  return HasNoAddress(bytes, id, filter) ||
         !filter.ForEachPassing(AddressOf(&bytes.front()), bytes,
                                [](size_t, uint64_t) {});
}

void SurveyBatch(const Batch& batch, const SurveyRequest& request) {
  auto& [chunks, summaries] = *batch.survey;
  const uint64_t end = std::min(batch.first + kChunksAtATime, chunks.size());
  for (uint64_t i = batch.first; i < end; ++i) {
    const std::string_view bytes =
        batch.memory.substr(i * kChunkSize, kChunkSize);
    chunks[i].id = HashChunk(bytes);
    chunks[i].is_plain = request.filter != nullptr &&
                         (i > batch.first && chunks[i].id == chunks[i - 1].id
                              ? chunks[i - 1].is_plain
                              : IsPlain(bytes, chunks[i].id, *request.filter));
    if (request.summarises) summaries[i] = SummariseChunk(bytes, chunks[i].id);
  }
}

}  // namespace

std::vector<Survey> SurveyOnHost(std::span<const std::string_view> pieces,
                                 const SurveyRequest& request) {
  std::vector<Survey> surveys(pieces.size());
  std::vector<Batch> batches;
  uint64_t bytes = 0;
  for (size_t i = 0; i < pieces.size(); ++i) {
    const uint64_t count = ChunkCount(pieces[i].size());
    surveys[i].chunks.resize(count);
    surveys[i].summaries.resize(request.summarises ? count : 0);
    for (uint64_t first = 0; first < count; first += kChunksAtATime)
      batches.push_back({pieces[i], &surveys[i], first});
    bytes += pieces[i].size();
  }
  std::atomic<size_t> taken = 0;
  const auto work = [&] {
    for (size_t i = 0; (i = taken++) < batches.size();)
      SurveyBatch(batches[i], request);
  };
  const uint64_t threads = std::min(
      {bytes / kLeastBytesPerThread, UsableProcessors(), kMostThreads});
  {
    std::deque<QuietThread> helpers;
    while (helpers.size() + 1 < threads) helpers.emplace_back(work);
    work();
  }
  return surveys;
}

}  // namespace omprr
