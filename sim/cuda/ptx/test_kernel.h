#ifndef OMPRR_SIM_CUDA_PTX_TEST_KERNEL_H_
#define OMPRR_SIM_CUDA_PTX_TEST_KERNEL_H_

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sim/cuda/ptx/launch.h"

namespace omprr::sim::ptx {

inline constexpr char kTestHeader[] =
    ".version 8.5\n.target sm_90\n.address_size 64\n";

// A kernel around `body`, which may use these registers:
//   %t     the thread's index in the grid
//   %cell  the address of 16 zeroed bytes that all threads share
//   %d     the thread's result, which starts as 0
//   %p, %q, %x, %y, %z for anything.
// The simulator does not check register widths, so tests use these for all.
struct TestKernel {
  struct Result {
    absl::Status fault;
    std::vector<uint64_t> values;  // %d, by thread.
    uint64_t cell = 0;
    std::string printed;
    ApproximateInstructions approximate;
    std::optional<uint64_t> fault_address;
  };

  Result Run() const {
    std::vector<std::string> sources = {kTestHeader + declarations + R"(
      .visible .entry k(.param .u64 memory) {
        .reg .pred %p, %q;
        .reg .b64 %t, %cell, %d, %x, %y, %z;
        ld.param.u64 %cell, [memory];
        mad.wide.u32 %t, %ctaid.x, %ntid.x, %tid.x;
        mov.b64 %d, 0;
      )" + body + R"(;
        mad.lo.u64 %t, %t, 8, %cell;
        st.global.u64 [%t+16], %d;
      })"};
    if (!other_unit.empty()) sources.push_back(kTestHeader + other_unit);
    DeviceMemory memory({});
    const auto program = Program::Load(std::move(sources), memory, 0);
    if (!program.ok()) return {.fault = program.status()};

    std::vector<uint64_t> words(2 + blocks * threads);
    const auto bytes = std::as_writable_bytes(std::span(words));
    const uint64_t address = memory.Allocate(0, bytes.size()).value();
    std::byte* device_bytes = memory.FindRegion(address)->bytes;
    std::memset(device_bytes, 0, bytes.size());
    const auto parameter = std::as_bytes(std::span(&address, 1));
    Heap heap(memory, 0);
    const Outcome outcome =
        Execute({.program = program->get(),
                 .kernel = (*program)->FindKernel("k"),
                 .heap = &heap,
                 .grid = {blocks, 1, 1},
                 .block = {threads, 1, 1},
                 .dynamic_shared_bytes = dynamic_shared_bytes,
                 .parameters = {parameter.begin(), parameter.end()},
                 .seed = seed,
                 .variation = variation});
    std::memcpy(bytes.data(), device_bytes, bytes.size());
    return {outcome.fault,
            {words.begin() + 2, words.end()},
            words[0],
            outcome.printed,
            outcome.approximate,
            outcome.fault_address};
  }

  std::string declarations;
  std::string other_unit;
  std::string body;  // Without its last semicolon.
  uint32_t blocks = 1;
  uint32_t threads = 1;
  uint64_t dynamic_shared_bytes = 0;
  uint64_t seed = 0;
  Variation variation;
};

}  // namespace omprr::sim::ptx

#endif  // OMPRR_SIM_CUDA_PTX_TEST_KERNEL_H_
