// What `replay --simulate` gives the simulated drivers to load.

#include "formats/image/elf_file.h"
#include "fuzz/target.h"
#include "sim/cuda/module.h"
#include "sim/hsa/code_object.h"

namespace omprr::fuzz {
namespace {

constexpr uint64_t kDeviceMemory = 1 << 20;

void LoadOnCuda(std::string_view image) {
  sim::DeviceMemory memory({.limit_per_device = kDeviceMemory});
  const auto module =
      sim::cuda::Module::Load(std::string(image).c_str(), memory, 0, 90);
  if (!module.ok()) return;
  (*module)->FindVariable("steps");
  if (const auto* kernel = (*module)->FindKernel("k")) {
    (*module)->program().SharedBytesUsedBy(*kernel);
  }
}

// The driver's call takes no length, so the plugin first checks the headers.
const Target kCubin(
    "cubin",
    [](std::string_view image) {
      if (ElfFile::Parse(image).ok()) LoadOnCuda(image);
    },
    [] { return Seeds{SubjectImage("cuda")}; }, MutateElf);

const Target kPtx(
    "ptx",
    [](std::string_view text) {
      if (!ElfFile::HasMagic(text)) LoadOnCuda(text);
    },
    [] {
      const std::string seed = DataFile("sample.ptx");
      sim::DeviceMemory memory({});
      const auto module = sim::cuda::Module::Load(seed.c_str(), memory, 0, 90);
      Require(module.ok(), module.status().message());
      return Seeds{seed};
    });

void LoadOnHsa(std::string_view image) {
  const auto object =
      sim::hsa::CodeObject::Parse(std::as_bytes(std::span(image)));
  if (!object.ok() || object->memory_size > kDeviceMemory) return;
  std::vector<std::byte> memory(object->memory_size);
  object->Place(sim::DeviceMemory::kHsaArena, memory.data());
}

const Target kCodeObject(
    "code_object", LoadOnHsa, [] { return Seeds{SubjectImage("hsa")}; },
    MutateElf);

}  // namespace
}  // namespace omprr::fuzz
