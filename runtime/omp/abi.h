#ifndef OMPRR_RUNTIME_OMP_ABI_H_
#define OMPRR_RUNTIME_OMP_ABI_H_

// The structures that Clang passes to libomptarget, on x86-64 Linux. This
// header needs no library, so that libomprr.so can include it.

#include <cstddef>
#include <cstdint>

namespace omprr::omp {

// ident_t
struct SourceIdent {
  int32_t reserved[4];
  const char* text;  // ";file;function;line;column;;"
};

// __tgt_device_image
struct DeviceImage {
  const char* start;
  const char* end;
  const char* entries_begin;
  const char* entries_end;
};

// __tgt_bin_desc
struct BinaryDescriptor {
  int32_t image_count;
  DeviceImage* images;
  const char* entries_begin;
  const char* entries_end;
};

// The variables of a construct, as parallel arrays.
struct MapList {
  int32_t count;
  void** bases;
  void** begins;
  int64_t* sizes;
  int64_t* types;
  const char** names;  // ";name;file;line;column;;" each. May be null.
  void** mappers;      // May be null.
};

// KernelArgsTy. The version and the flags say what the rest means.
struct KernelArgs {
  uint32_t version;
  uint32_t count;
  void** bases;
  void** begins;
  int64_t* sizes;
  int64_t* types;
  const char** names;
  void** mappers;
  uint64_t trip_count;
  uint64_t flags;
  uint32_t teams[3];
  uint32_t thread_limit[3];
  uint32_t dynamic_shared_bytes;

  MapList maps() const {
    return {static_cast<int32_t>(count),
            bases,
            begins,
            sizes,
            types,
            names,
            mappers};
  }
};
static_assert(sizeof(KernelArgs) == 104 && offsetof(KernelArgs, teams) == 72);

inline constexpr uint64_t kLaunchNowait = 1;

// What to do if the dynamic shared memory that was asked for does not fit.
enum class SharedFallback : uint8_t { kAbort, kNull, kGlobalMemory };
constexpr uint32_t SharedFallbackOf(uint64_t flags) { return flags >> 2 & 3; }

inline constexpr int64_t kDefaultDevice = -1;
inline constexpr int32_t kNoTeams = -1;

inline constexpr int64_t kMapTo = 0x1;
inline constexpr int64_t kMapFrom = 0x2;
inline constexpr int64_t kMapPointerAndObject = 0x10;
inline constexpr int64_t kMapTargetParameter = 0x20;
inline constexpr int64_t kMapReturnParameter = 0x40;
inline constexpr int64_t kMapPrivate = 0x80;
inline constexpr int64_t kMapLiteral = 0x100;
inline constexpr int64_t kMapImplicit = 0x200;
inline constexpr int64_t kMapAttach = 0x4000;  // From LLVM 22.

// The index of the entry that this one is a member of, or -1.
constexpr int ParentIndex(int64_t type) {
  return static_cast<int>(static_cast<uint64_t>(type) >> 48) - 1;
}

// An entry that stands for a pointer or reference that a lambda captured.
constexpr bool IsLambdaCapture(int64_t type) {
  constexpr int64_t kBits = kMapPointerAndObject | kMapLiteral | kMapImplicit;
  return (type & kBits) == kBits;
}

// What varies with KernelArgs::version. To support another version, add a row
// to kKernelAbis.
struct KernelAbi {
  uint32_t version;
  // Flags that leave the meaning of the arguments alone.
  uint64_t known_flags;
  // Whether the launch environment is the last parameter, with an entry of its
  // own at the end of the map list. Otherwise the runtime puts it first.
  bool environment_is_last;
  // A kernel of the CPU device takes one array of pointers to its parameters.
  bool cpu_takes_array;
};

inline constexpr KernelAbi kKernelAbis[] = {
    // LLVM 19 to 22. Bits 2 and 3 are the SharedFallback.
    {.version = 3,
     .known_flags = 0b1101,
     .environment_is_last = false,
     .cpu_takes_array = false},
    // LLVM 23. Bit 6 marks the geometry of a bare kernel as exact.
    {.version = 5,
     .known_flags = 0b1001101,
     .environment_is_last = true,
     .cpu_takes_array = true},
};

constexpr const KernelAbi* FindKernelAbi(uint32_t version) {
  for (const KernelAbi& abi : kKernelAbis) {
    if (abi.version == version) return &abi;
  }
  return nullptr;
}

}  // namespace omprr::omp

#endif  // OMPRR_RUNTIME_OMP_ABI_H_
