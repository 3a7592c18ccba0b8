// Has symbols of some other RE2, which would be fatal to any code that took
// them for its own.
#include <cstdlib>

namespace re2 {

class StringPiece;

class RE2 {
 public:
  class Options;
  RE2(const StringPiece& pattern, const Options& options);
  ~RE2();
};

RE2::RE2(const StringPiece&, const Options&) { std::abort(); }
RE2::~RE2() { std::abort(); }

}  // namespace re2

int main() {
  int value = 6;
#pragma omp target map(value)
  value *= 7;
  return value != 42;
}
