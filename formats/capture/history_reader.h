#ifndef OMPRR_FORMATS_CAPTURE_HISTORY_READER_H_
#define OMPRR_FORMATS_CAPTURE_HISTORY_READER_H_

#include <cstdint>
#include <iterator>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "formats/capture/capture.pb.h"
#include "formats/capture/history.h"
#include "formats/capture/index_finder.h"
#include "formats/capture/losses.h"

namespace omprr {

// Reads the history of a capture or a result, a page at a time, and none of its
// memory. Every id in a launch that it returns is in range. It passes over
// damage, and keeps a list of it. Errors name the file. Not thread-safe, but a
// forked child may go on using it.
class HistoryReader {
 public:
  // For a range-based `for`. An entry lasts until the next one is asked for.
  class Launches {
   public:
    explicit Launches(const HistoryReader& reader) : reader_(&reader) {
      Refill();
    }
    Launches&& begin() { return std::move(*this); }
    static std::default_sentinel_t end() { return {}; }

    const HistoryEntry& operator*() const { return page_[position_]; }
    void operator++() {
      ++position_;
      Refill();
    }
    bool operator==(std::default_sentinel_t) const {
      return position_ == page_.size();
    }

   private:
    void Refill();

    const HistoryReader* reader_;
    int next_page_ = 0;
    std::vector<HistoryEntry> page_;
    size_t position_ = 0;
  };

  // Succeeds for a damaged file, if it can tell which process made it. Of a
  // file
  // that is being recorded, it reads the part that was written by then.
  static absl::StatusOr<std::unique_ptr<HistoryReader>> Open(
      const std::string& path);

  const std::string& path() const { return path_; }
  uint64_t file_size() const { return file_size_; }
  const pb::Process& process() const { return found_.index.process(); }
  // One that was lost is empty, and no launch refers to it.
  const std::vector<pb::Module>& modules() const { return modules_; }
  const std::vector<pb::Kernel>& kernels() const { return kernels_; }
  const std::vector<pb::Device>& devices() const { return devices_; }
  const pb::Index::Totals& totals() const { return found_.index.totals(); }
  const FoundIndex& index() const { return found_; }

  // Those that are not lost, by increasing index.
  Launches launches() const { return Launches(*this); }

  // Null if there is none. It lasts until the next call.
  const HistoryEntry* PeekLaunch(uint64_t index) const;
  // These last as long as the reader.
  const HistoryEntry* FindLaunch(uint64_t index) const;
  const HistoryEntry& Keep(const HistoryEntry& entry) const;

  // What has been met so far, so ask after reading.
  absl::Status damage() const;
  const Losses& losses() const { return losses_; }

  // Absent if launches may be missing from the end.
  const std::optional<pb::End>& end() const { return found_.end; }
  absl::Status CheckEnded() const;

 protected:
  HistoryReader() = default;
  absl::Status Start(const std::string& path);

  int fd() const { return file_.get(); }
  Losses& mutable_losses() const { return losses_; }
  std::vector<pb::Module>& mutable_modules() { return modules_; }

 private:
  class PageReader;

  std::string path_;
  Descriptor file_;
  uint64_t file_size_ = 0;
  bool is_being_written_ = false;
  FoundIndex found_;
  std::vector<pb::Module> modules_;
  std::vector<pb::Kernel> kernels_;
  std::vector<pb::Device> devices_;
  mutable Losses losses_;
  mutable int peeked_page_ = -1;
  mutable std::vector<HistoryEntry> peeked_;
  mutable std::map<uint64_t, HistoryEntry> kept_;
};

// Reads only the first record of an open capture.
absl::StatusOr<pb::Process> ReadProcess(int fd);

}  // namespace omprr

#endif  // OMPRR_FORMATS_CAPTURE_HISTORY_READER_H_
