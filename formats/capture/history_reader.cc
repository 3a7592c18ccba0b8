#include "formats/capture/history_reader.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "formats/capture/index_builder.h"
#include "formats/capture/message.h"

namespace omprr {
namespace {

HistoryEntry* Find(std::vector<HistoryEntry>& page, uint64_t index) {
  const auto entry = std::ranges::lower_bound(
      page, index, {}, [](const HistoryEntry& e) { return e.launch.index(); });
  return entry != page.end() && entry->launch.index() == index ? &*entry
                                                               : nullptr;
}

template <typename Message>
bool Has(const std::vector<Message>& definitions, uint32_t id) {
  return id < definitions.size() && definitions[id].has_id();
}

}  // namespace

class HistoryReader::PageReader {
 public:
  PageReader(const HistoryReader& reader, int number)
      : reader_(reader),
        index_(reader.found_.index),
        page_(index_.pages(number)),
        next_(number + 1 < index_.pages_size() ? &index_.pages(number + 1)
                                               : nullptr),
        // What precedes the first page is read too, so that damage there shows.
        scanner_(
            reader.fd(), number == 0 ? kFileHeaderSize : page_.offset(),
            next_ == nullptr ? reader.found_.history_end : next_->offset()) {}

  std::vector<HistoryEntry> Read() && {
    const auto& runs = index_.memory_runs();
    int run =
        std::ranges::lower_bound(runs, scanner_.position()) - runs.begin();
    for (run += run % 2; !scanner_.done();) {
      if (run < runs.size() && runs[run] <= scanner_.position()) {
        scanner_.SkipTo(std::max(runs[run + 1], scanner_.position()));
        run += 2;
      } else {
        reader_.losses_.AddDamage(ReadNext());
      }
    }
    for (const uint64_t offset : page_.late_completions()) {
      pb::Completion completion;
      absl::Status status = ReadMessage(reader_.fd(), offset,
                                        RecordKind::kCompletion, completion);
      if (status.ok()) status = Complete(std::move(completion), offset);
      reader_.losses_.AddDamage(status);
    }
    for (HistoryEntry& entry : entries_) {
      if (entry.completion.has_value()) continue;
      entry.end_is_lost |= !std::ranges::binary_search(index_.unfinished(),
                                                       entry.launch.index());
      if (entry.end_is_lost) Lose(entry.launch.index(), page_.offset());
    }
    return std::move(entries_);
  }

 private:
  absl::Status ReadNext() {
    ASSIGN_OR_RETURN(const RecordHeader header, scanner_.Next());
    if (IsMemory(header.kind)) return absl::OkStatus();
    ASSIGN_OR_RETURN(const std::string_view payload, scanner_.Payload(header));
    if (header.kind == RecordKind::kLaunch) {
      pb::Launch launch;
      RETURN_IF_ERROR(ParseMessage(payload, header.offset, launch));
      return Begin(std::move(launch), header.offset);
    }
    if (header.kind != RecordKind::kCompletion) return absl::OkStatus();
    pb::Completion completion;
    RETURN_IF_ERROR(ParseMessage(payload, header.offset, completion));
    if (completion.index() < page_.first_index()) return absl::OkStatus();
    return Complete(std::move(completion), header.offset);
  }

  absl::Status Begin(pb::Launch launch, uint64_t offset) {
    if (entries_.size() == kMostLaunchesInPage ||
        launch.index() < page_.first_index() ||
        (next_ != nullptr && launch.index() >= next_->first_index()) ||
        (!entries_.empty() &&
         launch.index() <= entries_.back().launch.index())) {
      return DamageAt(offset, "the record is malformed");
    }
    const bool needs_device =
        launch.has_device_id() || launch.has_inputs_offset();
    if (!Has(reader_.kernels_, launch.kernel_id()) ||
        (launch.has_substitute_kernel_id() &&
         !Has(reader_.kernels_, launch.substitute_kernel_id())) ||
        (needs_device && !Has(reader_.devices_, launch.device_id()))) {
      Lose(launch.index(), offset);
    } else {
      entries_.push_back({.launch = std::move(launch),
                          .end_is_lost = offset < reader_.found_.last_hole});
    }
    return absl::OkStatus();
  }

  absl::Status Complete(pb::Completion completion, uint64_t offset) {
    HistoryEntry* entry = Find(entries_, completion.index());
    if (entry == nullptr) {
      Lose(completion.index(), offset);
    } else if (entry->completion.has_value() ||
               (completion.has_outputs_offset() && !entry->captured())) {
      return DamageAt(offset, "the record is malformed");
    } else {
      entry->completion = std::move(completion);
      entry->end_is_lost = false;
    }
    return absl::OkStatus();
  }

  // Damage that was met earlier explains the loss.
  void Lose(uint64_t index, uint64_t offset) const {
    Losses& losses = reader_.losses_;
    losses.AddLaunch(index);
    if (losses.damage().empty()) {
      losses.AddDamage(DamageAt(offset, "a launch lacks one of its records"));
    }
  }

  const HistoryReader& reader_;
  const pb::Index& index_;
  const pb::Index::Page& page_;
  const pb::Index::Page* next_;
  RecordScanner scanner_;
  std::vector<HistoryEntry> entries_;
};

void HistoryReader::Launches::Refill() {
  while (position_ == page_.size() &&
         next_page_ < reader_->found_.index.pages_size()) {
    page_ = PageReader(*reader_, next_page_++).Read();
    position_ = 0;
  }
}

absl::StatusOr<pb::Process> ReadProcess(int fd) {
  RETURN_IF_ERROR(CheckFileHeader(fd));
  pb::Process process;
  RETURN_IF_ERROR(
      ReadMessage(fd, kFileHeaderSize, RecordKind::kProcess, process));
  return process;
}

absl::StatusOr<std::unique_ptr<HistoryReader>> HistoryReader::Open(
    const std::string& path) {
  std::unique_ptr<HistoryReader> reader(new HistoryReader());
  RETURN_IF_ERROR(reader->Start(path));
  return reader;
}

absl::Status HistoryReader::Start(const std::string& path) {
  ASSIGN_OR_RETURN(file_, OpenRegularFile(path));
  path_ = path;
  // Asked first, since a recorder that ends later may still be changing the
  // file.
  const bool has_writer = IsBeingWritten(fd());
  file_size_ = FileSize(fd());
  const auto just_begun = [&] {
    return absl::UnavailableError(absl::StrCat(
        path,
        ": unfinished: the program still runs, and has written nothing yet"));
  };
  if (has_writer && file_size_ < kFileHeaderSize) return just_begun();
  const absl::Status header = CheckFileHeader(fd());
  if (!header.ok() && !absl::IsDataLoss(header)) {
    return WithContext(path, header);
  }
  losses_.AddDamage(header);
  Losses ignored;
  if (std::optional<FoundIndex> stored =
          ReadIndex(fd(), file_size_, has_writer ? ignored : losses_)) {
    found_ = *std::move(stored);
  } else if (has_writer) {
    is_being_written_ = true;
    found_ = IndexSoFar(fd(), file_size_);
    file_size_ = found_.history_end;
    if (!found_.index.has_process()) return just_begun();
  } else {
    found_ = RebuildIndex(fd(), file_size_, losses_, [](const auto&) {});
  }
  const pb::Index& index = found_.index;
  if (!index.has_process()) {
    if (losses_.damage().empty()) {
      losses_.AddDamage(
          DamageAt(kFileHeaderSize, "the first record is missing"));
    }
    return damage();
  }
  modules_.assign(index.modules().begin(), index.modules().end());
  kernels_.assign(index.kernels().begin(), index.kernels().end());
  devices_.assign(index.devices().begin(), index.devices().end());
  for (pb::Kernel& kernel : kernels_) {
    if (!kernel.has_id() || Has(modules_, kernel.module_id())) continue;
    kernel.Clear();
    if (losses_.damage().empty()) {
      losses_.AddDamage(DamageAt(kFileHeaderSize, "a kernel has no module"));
    }
  }
  return absl::OkStatus();
}

const HistoryEntry* HistoryReader::PeekLaunch(uint64_t index) const {
  const auto& pages = found_.index.pages();
  const int page = std::partition_point(pages.begin(), pages.end(),
                                        [&](const pb::Index::Page& p) {
                                          return p.first_index() <= index;
                                        }) -
                   pages.begin() - 1;
  if (page < 0) return nullptr;
  if (std::exchange(peeked_page_, page) != page) {
    peeked_ = PageReader(*this, page).Read();
  }
  return Find(peeked_, index);
}

const HistoryEntry* HistoryReader::FindLaunch(uint64_t index) const {
  if (const auto kept = kept_.find(index); kept != kept_.end()) {
    return &kept->second;
  }
  const HistoryEntry* entry = PeekLaunch(index);
  return entry == nullptr ? nullptr : &Keep(*entry);
}

const HistoryEntry& HistoryReader::Keep(const HistoryEntry& entry) const {
  return kept_.try_emplace(entry.launch.index(), entry).first->second;
}

absl::Status HistoryReader::damage() const {
  return WithContext(path_, losses_.Summary());
}

absl::Status HistoryReader::CheckEnded() const {
  RETURN_IF_ERROR(damage());
  if (found_.end.has_value()) return absl::OkStatus();
  return absl::DataLossError(absl::StrCat(
      path_, ": unfinished at byte ", found_.history_end,
      is_being_written_
          ? ": the program still runs, so later launches are missing"
          : ": the program was killed or still runs, the disk filled, or the "
            "file "
            "was cut, so later launches may be missing"));
}

}  // namespace omprr
