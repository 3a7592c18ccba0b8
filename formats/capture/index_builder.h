#ifndef OMPRR_FORMATS_CAPTURE_INDEX_BUILDER_H_
#define OMPRR_FORMATS_CAPTURE_INDEX_BUILDER_H_

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "formats/capture/capture.pb.h"
#include "formats/storage/record_file.h"

namespace omprr {

inline constexpr uint64_t kMostLaunchesInPage = 1024;

// Makes a file's index from its records, given in file order. The writer uses
// it, and so does a reader that finds no index.
class IndexBuilder {
 public:
  // Its definitions are the caller's to fill in.
  pb::Index& index() { return index_; }

  // Every record that is not memory goes to one of these. False if the record
  // does not belong after those before it.
  void Add(const RecordHeader& header);
  bool Add(const RecordHeader& header, const pb::Launch& launch);
  bool Add(const RecordHeader& header, const pb::Completion& completion);
  // For a launch that was only seen, and did not fall back.
  bool AddLaunch(const RecordHeader& header, uint64_t index,
                 uint32_t kernel_id);
  bool AddCompletion(const RecordHeader& header, uint64_t index);

  // Brings the rest of the index up to date.
  const pb::Index& Finish();

 private:
  pb::Index index_;
  pb::Index::Totals totals_;
  std::vector<bool> launched_kernels_;
  // The page of each launch that has no completion yet. Most end before the
  // next begins, so the last is kept apart.
  bool is_last_open_ = false;
  absl::flat_hash_map<uint64_t, int> open_;
  uint64_t last_index_ = 0;
  uint64_t last_end_ = kFileHeaderSize;
  uint64_t launches_in_page_ = 0;
  uint64_t bytes_in_page_ = 0;
};

}  // namespace omprr

#endif  // OMPRR_FORMATS_CAPTURE_INDEX_BUILDER_H_
