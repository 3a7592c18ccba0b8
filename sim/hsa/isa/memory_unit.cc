#include "sim/hsa/isa/memory_unit.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>

#include "absl/strings/str_format.h"
#include "sim/hsa/isa/bits.h"
#include "sim/hsa/isa/global_memory.h"
#include "sim/hsa/isa/watch.h"
#include "sim/hsa/isa/wave.h"

namespace omprr::sim::hsa {
namespace {

// Every kind of addressing is turned into flat addresses, so that LDS and
// scratch are just the two apertures.
struct Addresses {
  uint64_t lanes = 0;  // Those that access memory.
  uint64_t of[kLanes];
  // In a launch that is checked, the lanes whose stores changed the memory.
  mutable uint64_t changing_lanes = 0;
};

constexpr Row kZeros = {};

uint64_t ApertureOf(uint64_t address) { return address >> 32 << 32; }

bool IsGlobal(uint64_t address) {
  return ApertureOf(address) != kSharedAperture &&
         ApertureOf(address) != kPrivateAperture;
}

void BufferAddresses(const Wave& wave, const Instruction& instruction,
                     Addresses& out) {
  const uint32_t* resource = &wave.sgprs[instruction.base.index];
  const uint64_t base = resource[0] | uint64_t{resource[1] & 0xffff} << 32;
  const uint32_t scalar_offset = wave.Uniform(instruction.scalar_offset);
  const Operand& address = instruction.address;
  const Row* lane_offsets =
      address.count > instruction.indexed
          ? &wave.vgprs[address.index + instruction.indexed]
          : nullptr;
  const auto offset_in = [&](int lane) -> uint32_t {
    return instruction.offsets[0] + (lane_offsets ? (*lane_offsets)[lane] : 0);
  };

  if ((resource[1] & kSwizzleEnable) != 0 &&
      (resource[3] & kAddThreadId) != 0) {
    // Scratch interleaves the lanes, so these two count the whole wave's bytes.
    const uint32_t frame = (base - kScratchBase + scalar_offset) / kLanes;
    ForEachLane(out.lanes, [&](int lane) {
      out.of[lane] = kPrivateAperture | (frame + offset_in(lane));
    });
    return;
  }
  const uint64_t stride = resource[1] >> 16 & 0x3fff;
  const uint64_t records = resource[2];
  ForEachLane(out.lanes, [&](int lane) {
    const uint64_t index =
        instruction.indexed ? wave.vgprs[address.index][lane] : 0;
    const uint64_t offset = uint64_t{scalar_offset} + offset_in(lane);
    const bool in_range = stride != 0 && instruction.indexed
                              ? index < records
                              : offset + instruction.transfer.bytes <= records;
    if (!in_range) out.lanes &= ~(uint64_t{1} << lane);
    out.of[lane] = base + index * stride + offset;
  });
}

template <Addressing kAddressing>
void FormAddresses(const Wave& wave, const Instruction& instruction,
                   int element, Addresses& out) {
  out.lanes = wave.exec();
  if constexpr (kAddressing == Addressing::kBuffer) {
    return BufferAddresses(wave, instruction, out);
  }
  const uint64_t uniform =
      wave.Uniform(instruction.base) + instruction.offsets[element];
  const Operand& address = instruction.address;
  const Row& low = address.present() ? wave.vgprs[address.index] : kZeros;
  const Row& high = address.count == 2 ? wave.vgprs[address.index + 1] : kZeros;
  for (int lane = 0, end = std::bit_width(out.lanes); lane < end; ++lane) {
    if constexpr (kAddressing == Addressing::kLds) {
      out.of[lane] =
          kSharedAperture | static_cast<uint32_t>(uniform + low[lane]);
    } else if constexpr (kAddressing == Addressing::kScratch) {
      out.of[lane] =
          kPrivateAperture | static_cast<uint32_t>(uniform + low[lane]);
    } else {
      out.of[lane] = uniform + (low[lane] | uint64_t{high[lane]} << 32);
    }
  }
}

// Finds the bytes of each lane's access. Lanes mostly share one window.
class Cursor {
 public:
  Cursor(Wave& wave, uint64_t size, Access access)
      : wave_(wave), size_(size), access_(access) {}

  // Null if the access is in no one window.
  [[gnu::always_inline]] std::byte* Find(uint64_t address, int lane) {
    if (!window_.Holds(address, size_)) [[unlikely]] {
      if (ApertureOf(address) == kPrivateAperture) {
        window_ = wave_.scratch.Find(address - kPrivateAperture + size_);
      } else if (ApertureOf(address) == kSharedAperture) {
        window_ = {kSharedAperture, wave_.lds.size(), wave_.lds.data()};
      } else {
        window_ = wave_.memory->Find(address, size_, access_);
      }
      if (!window_.Holds(address, size_)) return nullptr;
    }
    return window_.BytesAt(address, lane);
  }

 private:
  Wave& wave_;
  uint64_t size_;
  Access access_;
  Window window_;
};

void FailAccess(Wave& wave, uint64_t address, uint64_t size, Access access) {
  if (wave.faulted()) return;
  if (IsGlobal(address)) {
    return wave.Fail(wave.memory->Explain(address, size, access));
  }
  const bool shared = ApertureOf(address) == kSharedAperture;
  wave.Fail(
      {Fault::Kind::kApertureViolation, address,
       absl::StrFormat("%s of %d bytes at 0x%x is outside the %d bytes of %s",
                       access == Access::kRead ? "read" : "write", size,
                       static_cast<uint32_t>(address),
                       shared ? wave.lds.size() : wave.scratch.bytes_per_lane(),
                       shared ? "LDS" : "scratch (a stack overflow?)")});
}

void FailMisaligned(Wave& wave, uint64_t address, uint64_t size) {
  wave.Fail({Fault::Kind::kApertureViolation, address,
             absl::StrFormat("access of %d bytes at 0x%x is misaligned", size,
                             address)});
}

[[gnu::noinline]] void ReadSlowly(Wave& wave, uint64_t address, void* out,
                                  uint64_t size, uint64_t alignment) {
  if (!IsGlobal(address) ||
      !wave.memory->ReadPieces(address, {static_cast<std::byte*>(out), size},
                               alignment)) {
    FailAccess(wave, address, size, Access::kRead);
  }
}

[[gnu::noinline]] void WriteSlowly(Wave& wave, uint64_t address,
                                   const void* data, uint64_t size) {
  if (!IsGlobal(address) ||
      !wave.memory->WritePieces(address,
                                {static_cast<const std::byte*>(data), size})) {
    FailAccess(wave, address, size, Access::kWrite);
  }
}

template <int kBytes>
void LoadLanes(Wave& wave, const Transfer& transfer, const Addresses& addresses,
               Row* rows) {
  constexpr int kWords = (kBytes + 3) / 4;
  const auto deliver = [&](int lane, const void* bytes) {
    uint32_t words[kWords] = {};
    std::memcpy(words, bytes, kBytes);
    if constexpr (kBytes < 4) {
      if (transfer.sign_extend) words[0] = SignExtend(words[0], 8 * kBytes);
      const uint32_t mask = transfer.field.mask();
      words[0] =
          (words[0] << transfer.field.shift & mask) | (rows[0][lane] & ~mask);
    }
    for (int i = 0; i < kWords; ++i) rows[i][lane] = words[i];
  };
  Cursor cursor(wave, kBytes, Access::kRead);
  ForEachLane(addresses.lanes, [&](int lane) {
    const uint64_t address = addresses.of[lane];
    if (const std::byte* bytes = cursor.Find(address, lane)) [[likely]] {
      return deliver(lane, bytes);
    }
    std::byte pieces[kBytes] = {};
    ReadSlowly(wave, address, pieces, kBytes, std::bit_ceil<unsigned>(kBytes));
    deliver(lane, pieces);
  });
  // A buffer reads as zero outside its range.
  ForEachLane(wave.exec() & ~addresses.lanes,
              [&](int lane) { deliver(lane, &kZeros); });
}

template <int kBytes>
void StoreLanes(Wave& wave, const Transfer& transfer,
                const Addresses& addresses, Row* rows) {
  constexpr int kWords = (kBytes + 3) / 4;
  const auto collect = [&](int lane, std::byte* bytes) {
    uint32_t words[kWords];
    for (int i = 0; i < kWords; ++i) words[i] = rows[i][lane];
    if constexpr (kBytes < 4) words[0] >>= transfer.field.shift;
    std::memcpy(bytes, words, kBytes);
  };
  Cursor cursor(wave, kBytes, Access::kWrite);
  ForEachLane(addresses.lanes, [&](int lane) {
    const uint64_t address = addresses.of[lane];
    if (std::byte* bytes = cursor.Find(address, lane)) [[likely]] {
      if (wave.watch == nullptr) [[likely]]
        return collect(lane, bytes);
      std::byte before[kBytes];
      std::memcpy(before, bytes, kBytes);
      collect(lane, bytes);
      if (std::memcmp(before, bytes, kBytes) != 0)
        addresses.changing_lanes |= uint64_t{1} << lane;
      return;
    }
    std::byte pieces[kBytes];
    collect(lane, pieces);
    WriteSlowly(wave, address, pieces, kBytes);
  });
}

template <Access kAccess>
void Move(Wave& wave, const Transfer& transfer, const Addresses& addresses,
          int first_register) {
  const auto move = [&]<int kBytes>() {
    (kAccess == Access::kRead
         ? LoadLanes<kBytes>
         : StoreLanes<kBytes>)(wave, transfer, addresses,
                               &wave.vgprs[first_register]);
  };
  switch (transfer.bytes) {
    case 1:
      return move.template operator()<1>();
    case 2:
      return move.template operator()<2>();
    case 4:
      return move.template operator()<4>();
    case 8:
      return move.template operator()<8>();
    case 12:
      return move.template operator()<12>();
    default:
      return move.template operator()<16>();
  }
}

// Host threads may share the memory, so the update really is atomic.
template <typename T>
uint64_t Update(std::byte* bytes, Transfer::Combine combine, uint64_t data,
                uint64_t second) {
  const std::atomic_ref<T> word(*reinterpret_cast<T*>(bytes));
  T old = word.load();
  while (!word.compare_exchange_weak(old, combine(old, data, second))) {
  }
  return old;
}

void UpdateLanes(Wave& wave, const Instruction& instruction,
                 const Addresses& addresses) {
  const uint64_t size = instruction.transfer.bytes;
  const Operand& destination = instruction.destination;
  Cursor cursor(wave, size, Access::kWrite);
  ForEachLane(wave.exec(), [&](int lane) {
    uint64_t old = 0;
    if ((addresses.lanes >> lane & 1) != 0) {
      const uint64_t address = addresses.of[lane];
      if (address % size != 0) return FailMisaligned(wave, address, size);
      std::byte* bytes = cursor.Find(address, lane);
      if (bytes == nullptr)
        return FailAccess(wave, address, size, Access::kWrite);
      old = (size == 4
                 ? Update<uint32_t>
                 : Update<uint64_t>)(bytes, instruction.transfer.combine,
                                     wave.InLane(instruction.sources[0], lane),
                                     wave.InLane(instruction.sources[1], lane));
    }
    if (!destination.present()) return;
    wave.vgprs[destination.index][lane] = static_cast<uint32_t>(old);
    if (size == 8) wave.vgprs[destination.index + 1][lane] = old >> 32;
  });
}

template <Addressing kAddressing, MemoryAction kAction>
void Execute(Wave& wave, const Instruction& instruction) {
  constexpr bool kLoads =
      kAction == MemoryAction::kLoad || kAction == MemoryAction::kLoadTwo;
  constexpr int kElements = kAction >= MemoryAction::kLoadTwo ? 2 : 1;
  const Transfer& transfer = instruction.transfer;
  // A load may overwrite its own address, so all addresses come first.
  Addresses addresses[kElements];
  for (int i = 0; i < kElements; ++i) {
    FormAddresses<kAddressing>(wave, instruction, i, addresses[i]);
  }
  for (int i = 0; i < kElements; ++i) {
    if constexpr (kAction == MemoryAction::kAtomic) {
      UpdateLanes(wave, instruction, addresses[i]);
    } else if constexpr (kLoads) {
      Move<Access::kRead>(
          wave, transfer, addresses[i],
          instruction.destination.index + i * transfer.bytes / 4);
    } else {
      Move<Access::kWrite>(wave, transfer, addresses[i],
                           instruction.sources[i].index);
    }
    if (wave.watch != nullptr) [[unlikely]] {
      using enum Watch::Action;
      wave.watch->Access(wave, instruction,
                         kAction == MemoryAction::kAtomic ? kUpdate
                         : kLoads                         ? kLoad
                                                          : kStore,
                         addresses[i].lanes, addresses[i].of,
                         addresses[i].changing_lanes);
    }
  }
}

template <Addressing kAddressing>
constexpr Instruction::Handler kHandlers[] = {
    Execute<kAddressing, MemoryAction::kLoad>,
    Execute<kAddressing, MemoryAction::kStore>,
    Execute<kAddressing, MemoryAction::kAtomic>,
};

}  // namespace

Instruction::Handler MemoryHandler(Addressing addressing, MemoryAction action) {
  if (action == MemoryAction::kLoadTwo) {
    return Execute<Addressing::kLds, MemoryAction::kLoadTwo>;
  }
  if (action == MemoryAction::kStoreTwo) {
    return Execute<Addressing::kLds, MemoryAction::kStoreTwo>;
  }
  const int index = static_cast<int>(action);
  switch (addressing) {
    case Addressing::kScratch:
      return kHandlers<Addressing::kScratch>[index];
    case Addressing::kBuffer:
      return kHandlers<Addressing::kBuffer>[index];
    case Addressing::kLds:
      return kHandlers<Addressing::kLds>[index];
    case Addressing::kFlat:
    case Addressing::kGlobal:
      break;
  }
  return kHandlers<Addressing::kFlat>[index];
}

void ExecuteScalarLoad(Wave& wave, const Instruction& instruction) {
  const uint64_t address = wave.Uniform(instruction.base) +
                           wave.Uniform(instruction.scalar_offset) +
                           instruction.offsets[0];
  const uint64_t size = 4 * instruction.destination.count;
  if (address % 4 != 0) return FailMisaligned(wave, address, size);
  uint32_t* out = &wave.sgprs[instruction.destination.index];
  if (const Window& window = wave.memory->Find(address, size, Access::kRead);
      window.Holds(address, size)) {
    std::memcpy(out, window.BytesAt(address), size);
  } else {
    ReadSlowly(wave, address, out, size, 4);
  }
  if (wave.watch != nullptr) [[unlikely]] {
    // It loads for all the lanes that are active.
    uint64_t addresses[kLanes];
    std::ranges::fill(addresses, address);
    wave.watch->Access(wave, instruction, Watch::Action::kScalarLoad,
                       wave.exec(), addresses);
  }
}

}  // namespace omprr::sim::hsa
