#include "formats/capture/index_builder.h"

#include <algorithm>
#include <utility>

#include "formats/storage/capture_limits.h"

namespace omprr {
namespace {

constexpr uint64_t kMostBytesInPage = 1 << 20;
constexpr uint64_t kShortestMemoryRun = 8 << 10;

}  // namespace

void IndexBuilder::Add(const RecordHeader& header) {
  if (header.offset - last_end_ >= kShortestMemoryRun) {
    index_.add_memory_runs(last_end_);
    index_.add_memory_runs(header.offset);
  }
  last_end_ = header.end();
}

bool IndexBuilder::AddLaunch(const RecordHeader& header, uint64_t index,
                             uint32_t kernel_id) {
  Add(header);
  if ((totals_.launches() > 0 && index <= last_index_) ||
      kernel_id >= kMostDefinitions) {
    return false;
  }
  if (std::exchange(is_last_open_, true))
    open_[last_index_] = index_.pages_size() - 1;
  last_index_ = index;
  if (index_.pages().empty() || launches_in_page_ == kMostLaunchesInPage ||
      bytes_in_page_ >= kMostBytesInPage) {
    pb::Index::Page& page = *index_.add_pages();
    page.set_offset(header.offset);
    page.set_first_index(index);
    launches_in_page_ = bytes_in_page_ = 0;
  }
  ++launches_in_page_;
  bytes_in_page_ += header.size;

  totals_.set_launches(totals_.launches() + 1);
  if (kernel_id >= launched_kernels_.size())
    launched_kernels_.resize(kernel_id + 1);
  totals_.set_kernels(totals_.kernels() + !launched_kernels_[kernel_id]);
  launched_kernels_[kernel_id] = true;
  return true;
}

bool IndexBuilder::Add(const RecordHeader& header, const pb::Launch& launch) {
  if (!AddLaunch(header, launch.index(), launch.kernel_id())) return false;
  totals_.set_captured(totals_.captured() + launch.has_inputs_offset());
  totals_.set_hashed(totals_.hashed() +
                     (launch.origin() == pb::Launch::HASHED));
  return true;
}

bool IndexBuilder::AddCompletion(const RecordHeader& header, uint64_t index) {
  Add(header);
  if (is_last_open_ && index == last_index_) {
    is_last_open_ = false;
  } else {
    const auto launch = open_.find(index);
    if (launch == open_.end()) return false;
    if (launch->second != index_.pages_size() - 1) {
      index_.mutable_pages(launch->second)->add_late_completions(header.offset);
    }
    open_.erase(launch);
  }
  bytes_in_page_ += header.size;
  return true;
}

bool IndexBuilder::Add(const RecordHeader& header,
                       const pb::Completion& completion) {
  if (!AddCompletion(header, completion.index())) return false;
  totals_.set_host_fallbacks(totals_.host_fallbacks() +
                             completion.host_fallback());
  return true;
}

const pb::Index& IndexBuilder::Finish() {
  *index_.mutable_totals() = totals_;
  index_.clear_unfinished();
  for (const auto& [index, page] : open_) index_.add_unfinished(index);
  if (is_last_open_) index_.add_unfinished(last_index_);
  std::ranges::sort(*index_.mutable_unfinished());
  return index_;
}

}  // namespace omprr
