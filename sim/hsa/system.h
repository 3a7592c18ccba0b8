#ifndef OMPRR_SIM_HSA_SYSTEM_H_
#define OMPRR_SIM_HSA_SYSTEM_H_

#include <hsa/hsa.h>

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "sim/core/settings.h"

namespace omprr::sim::hsa {

// Agents are numbered as the core numbers devices. The CPU comes after any GPU.
inline constexpr int kCpuAgent = Settings::kMaxDevices;

inline constexpr uint32_t kMaxWorkgroupSize = 1024;
inline constexpr uint32_t kLdsBytes = 64 << 10;
inline constexpr uint32_t kMaxScratchBytes = 128 << 10;
inline constexpr uint32_t kMinQueueSize = 64;
inline constexpr uint32_t kMaxQueueSize = 128 << 10;
inline constexpr uint32_t kMaxQueues = 128;

// Not 1 GHz, so that taking ticks for nanoseconds shows.
inline constexpr uint64_t kTicksPerSecond = 100'000'000;

uint64_t Timestamp();

// The machine that the settings describe.
struct System {
  static absl::StatusOr<System> FromEnvironment();

  static hsa_agent_t HandleOf(int agent);
  absl::StatusOr<int> FindAgent(hsa_agent_t handle) const;
  absl::StatusOr<int> FindGpu(hsa_agent_t handle) const;

  // "gfx90a:sramecc+:xnack-".
  std::string TargetId() const;

  Settings settings;
  // "gfx90a", or "gfx942", which is an MI300A.
  std::string processor = "gfx90a";
  bool sramecc = true;
  bool xnack = false;
  int rocm_version = 6;
  int compute_units = 8;
};

}  // namespace omprr::sim::hsa

#endif  // OMPRR_SIM_HSA_SYSTEM_H_
