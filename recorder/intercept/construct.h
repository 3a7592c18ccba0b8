#ifndef OMPRR_RECORDER_INTERCEPT_CONSTRUCT_H_
#define OMPRR_RECORDER_INTERCEPT_CONSTRUCT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "recorder/snapshot/allocation_table.h"
#include "runtime/omp/abi.h"

namespace omprr {

// One entry of a map list, or one that a user-defined mapper produced.
struct MapEntry {
  uint64_t base;
  uint64_t begin;
  int64_t size;
  int64_t type;
  const char* name;

  static MapEntry At(const omp::MapList& maps, int index);

  bool Has(int64_t bits) const { return (type & bits) == bits; }

  // Whether `base` is the address of a pointer that the runtime redirects to
  // the device's copy of `begin`.
  bool Attaches() const;

  // The host address of the variable's element 0.
  uint64_t Origin() const;

  // For an entry that attaches.
  AllocationTable::Attachment Attachment() const {
    return {base, Origin(), begin};
  }
};

// The variable that an entry maps, without array sections. "" if unknown.
std::string VariableOf(const omp::MapList& maps, int index);

// The file that holds a construct. "" if unknown.
std::string_view SourceFileOf(const omp::SourceIdent* location,
                              const omp::MapList& maps);

// The construct that this thread is executing. OMPT reports its allocations by
// address alone, and this gives them their names.
class Construct {
 public:
  Construct(const omp::SourceIdent* location, int device,
            const omp::MapList& maps);
  Construct(const Construct&) = delete;
  ~Construct();

  // Null outside any construct.
  static Construct* Current();

  int device() const { return device_; }
  void AddMapperEntry(const MapEntry& entry);

  // What the current construct, if there is one, knows about a new allocation.
  // `host_address` is 0 for omp_target_alloc. A clause that copies the variable
  // in is described only with `every_clause`.
  static AllocationTable::Details Describe(uint64_t size, uint64_t host_address,
                                           bool every_clause);

 private:
  struct Variable {
    MapEntry entry;
    std::string name;
  };

  std::optional<Variable> VariableAt(uint64_t host_address) const;

  void DescribeClause(int64_t type, AllocationTable::Details& details) const;

  const omp::SourceIdent* location_;
  int device_;
  omp::MapList maps_;
  absl::flat_hash_map<uint64_t, MapEntry> mapper_entries_;
  Construct* outer_;
};

}  // namespace omprr

#endif  // OMPRR_RECORDER_INTERCEPT_CONSTRUCT_H_
