#ifndef OMPRR_RECORDER_INTERCEPT_HOST_SYMBOLS_H_
#define OMPRR_RECORDER_INTERCEPT_HOST_SYMBOLS_H_

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "base/range_map.h"
#include "runtime/host/loaded_libraries.h"

namespace omprr {

// What lies in the program's executable and libraries. A file is read when an
// address first leads into it. Not thread-safe.
class HostSymbols {
 public:
  struct Symbol {
    enum class Kind : uint8_t { kVariable, kFunction, kClassData };

    std::string name;
    Kind kind;
  };

  // Libraries may have come and gone since the last call.
  void Refresh() { are_listed_ = false; }

  // Null if there is none.
  const RangeMap<Symbol>::Entry* At(uint64_t address);
  // Whether it lies in a segment that can only be read, as string literals do.
  bool IsConstant(uint64_t address);

 private:
  struct Contents {
    RangeMap<Symbol> symbols;
    RangeMap<bool> constants;
  };

  static Contents Read(const LoadedLibrary& library);
  const Contents* ContentsAt(uint64_t address);

  bool are_listed_ = false;
  RangeMap<LoadedLibrary> libraries_;
  // By path and base.
  std::map<std::pair<std::string, uint64_t>, Contents> contents_;
};

}  // namespace omprr

#endif  // OMPRR_RECORDER_INTERCEPT_HOST_SYMBOLS_H_
