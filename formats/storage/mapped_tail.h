#ifndef OMPRR_FORMATS_STORAGE_MAPPED_TAIL_H_
#define OMPRR_FORMATS_STORAGE_MAPPED_TAIL_H_

#include <cstdint>
#include <memory>
#include <string_view>

namespace omprr {

// Zeros at the end of a file, mapped into memory. What is stored there outlives
// the process, without a system call. One at a time in a process.
//
// If someone cuts the file, a store raises SIGBUS. So the first tail installs a
// handler, which passes every other SIGBUS on.
class MappedTail {
 public:
  static constexpr uint64_t kSize = 256 << 10;

  // Extends the file from `begin` to `begin + kSize`. Null if that fails, or
  // the file cannot be mapped.
  static std::unique_ptr<MappedTail> Create(int fd, uint64_t begin);
  MappedTail(const MappedTail&) = delete;
  ~MappedTail();

  uint64_t end() const { return end_; }

  // The header goes last, so that a kill leaves no record that looks whole.
  // False if the file is no longer there to take it.
  bool Store(uint64_t offset, std::string_view header,
             std::string_view payload);

 private:
  MappedTail(char* memory, uint64_t begin, uint64_t end)
      : memory_(memory), begin_(begin), end_(end) {}

  char* memory_;
  uint64_t begin_;  // The file position of memory_[0].
  uint64_t end_;
};

}  // namespace omprr

#endif  // OMPRR_FORMATS_STORAGE_MAPPED_TAIL_H_
