// Has its own Abseil, its own allocator, and symbols of some other protobuf,
// which would be fatal to any code that took them for its own.
#include <cstdlib>
#include <string>

#include "absl/strings/str_cat.h"
#include "corpus/check.h"

namespace google::protobuf {

void ShutdownProtobufLibrary() { std::abort(); }

class MessageLite {
 public:
  std::string SerializeAsString() const;
};

std::string MessageLite::SerializeAsString() const { std::abort(); }

}  // namespace google::protobuf

namespace {
constexpr size_t kHeader = 16;
constexpr long kMark = 0x6f776e6564;
}  // namespace

void* operator new(size_t size) {
  auto* block = static_cast<char*>(std::malloc(size + kHeader));
  *reinterpret_cast<long*>(block) = kMark;
  return block + kHeader;
}

void operator delete(void* memory) noexcept {
  if (memory == nullptr) return;
  char* block = static_cast<char*>(memory) - kHeader;
  CHECK(*reinterpret_cast<long*>(block) == kMark);
  std::free(block);
}

void operator delete(void* memory, size_t) noexcept { operator delete(memory); }

int main() {
  int value = 6;
#pragma omp target map(value)
  value *= 7;
  CHECK(absl::StrCat("the answer, at some length, is ", value).ends_with("42"));
  return 0;
}
