// Asks a GPU's driver the questions on which omprr's design rests, through the
// plugin that replay uses, and prints each answer as a sentence.
// Usage: driver PREFIX/lib/omprr BACKEND PROGRAM BYTES [--simulate]
// PROGRAM is the build of launches.c, and BYTES is how much memory to time.

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/file.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "formats/image/image_layout.h"
#include "runtime/image_choice.h"
#include "runtime/plugin_loader.h"
#include "runtime/survey/gpu_survey.h"

namespace omprr {
namespace {

const char* YesOrNo(bool answer) { return answer ? "yes" : "no"; }

template <typename Work>
absl::Status PrintRate(const std::string& what, uint64_t bytes, Work work) {
  std::chrono::duration<double> least = std::chrono::hours(1);
  for (int run = 0; run < 4; ++run) {
    const auto start = std::chrono::steady_clock::now();
    RETURN_IF_ERROR(work());
    least = std::min<decltype(least)>(least,
                                      std::chrono::steady_clock::now() - start);
  }
  absl::PrintF("%s: %.2f GB/s\n", what, bytes / least.count() / 1e9);
  return absl::OkStatus();
}

struct Probes {
  absl::StatusOr<bool> Finds(std::string_view image, const std::string& name) {
    ASSIGN_OR_RETURN(const auto module, device->Load(image));
    return module->FindSymbol(name).ok();
  }

  absl::Status LocalSymbols() {
    ASSIGN_OR_RETURN(const std::string file, ReadFile(program));
    ASSIGN_OR_RETURN(const auto images, FindImages(file));
    for (const std::string_view image : images) {
      if (ImageFit(DescribeImage(image), backend->devices()[0]) == 0) continue;
      ASSIGN_OR_RETURN(const ImageLayout layout, ReadImageLayout(image));
      ASSIGN_OR_RETURN(bool is_found, Finds(image, "next_ticket"));
      absl::PrintF("The driver finds a local symbol: %s\n", YesOrNo(is_found));
      const std::string exported = WithStaticsExported(image, layout);
      if (exported.empty()) return absl::OkStatus();
      ASSIGN_OR_RETURN(is_found, Finds(exported, "next_ticket"));
      absl::PrintF("It finds one that omprr made global: %s\n",
                   YesOrNo(is_found));
      return absl::OkStatus();
    }
    return absl::NotFoundError(
        "the bundle has no code for this GPU; build it with --//corpus:gpus");
  }

  absl::Status AddressHints() {
    const uint64_t granule = device->granule();
    ASSIGN_OR_RETURN(auto buffer, device->Allocate(4 * granule, kWordSize));
    const uint64_t freed = RoundUp(buffer->address(), granule);
    buffer = nullptr;
    for (const auto& [where, address] :
         {std::pair("where the driver's own memory was", freed),
          {"near the libraries", 0x7e00'0000'0000},
          {"far from everything", 0x5900'0000'0000},
          {"at a low address", 0x10'0000'0000}}) {
      absl::PrintF("A request for %s %s is granted: %s\n", ByteSize(granule),
                   where, YesOrNo(device->AllocateAt(address, granule).ok()));
    }
    return absl::OkStatus();
  }

  absl::Status Packing() {
    for (const uint64_t size : {8, 512, 4 << 10, 1 << 20, 2 << 20}) {
      std::vector<std::unique_ptr<Buffer>> buffers(4);
      std::vector<int64_t> steps;
      for (size_t i = 0; i < buffers.size(); ++i) {
        ASSIGN_OR_RETURN(buffers[i], device->Allocate(size, kWordSize));
        if (i > 0)
          steps.push_back(buffers[i]->address() - buffers[i - 1]->address());
      }
      const auto found = backend->FindAllocation(buffers[1]->address() + 4);
      absl::PrintF(
          "Allocations of %d bytes lie %s apart, and the driver reports %d\n",
          size, absl::StrJoin(steps, ", "), found ? found->range.size : 0);
    }
    return absl::OkStatus();
  }

  absl::Status HostAccess() {
    ASSIGN_OR_RETURN(const auto buffer, device->Allocate(kWordSize, kWordSize));
    // A write to a pipe reads the memory as a load would, but cannot crash.
    int ends[2];
    if (pipe(ends) != 0) return ErrnoStatus("pipe");
    const bool is_readable =
        write(ends[1], reinterpret_cast<void*>(buffer->address()), 1) == 1;
    close(ends[0]);
    close(ends[1]);
    absl::PrintF("The host can read device memory: %s\n", YesOrNo(is_readable));
    return absl::OkStatus();
  }

  absl::Status Copies() {
    ASSIGN_OR_RETURN(const auto buffer, device->Allocate(bytes, kWordSize));
    for (const uint64_t size : {64 << 10, 512 << 10, 4 << 20, 64 << 20}) {
      if (size > bytes) break;
      std::string piece(size, '\1');
      RETURN_IF_ERROR(
          PrintRate("Copies to the device of " + ByteSize(size), size,
                    [&] { return device->Write(buffer->address(), piece); }));
      RETURN_IF_ERROR(
          PrintRate("Copies to the host of " + ByteSize(size), size,
                    [&] { return device->Read(buffer->address(), piece); }));
    }
    return absl::OkStatus();
  }

  absl::Status Hashing() {
    std::string warning;
    GpuSurveyor surveyor({DeviceHashing::kOn, backend->devices()[0], directory,
                          [this] { return device.get(); },
                          [&](const std::string& text) { warning = text; }});
    ASSIGN_OR_RETURN(const auto buffer, device->Allocate(bytes, kWordSize));
    const MemoryRange range = {buffer->address(), bytes};
    const auto outcome = [&](bool succeeded) {
      return succeeded ? absl::OkStatus() : absl::InternalError(warning);
    };
    RETURN_IF_ERROR(PrintRate("Filling on the device", bytes, [&] {
      return outcome(surveyor.Fill(range, 0x3f80'1234));
    }));
    AddressFilter filter;
    filter.Add(range.address, range.address + range.size);
    for (const bool summarises : {false, true}) {
      RETURN_IF_ERROR(PrintRate(
          summarises ? "Hashing with summaries" : "Hashing on the device",
          bytes, [&] {
            return outcome(
                surveyor.Run(range, {&filter, summarises}).has_value());
          }));
    }
    return absl::OkStatus();
  }

  std::string directory;
  std::string program;
  uint64_t bytes;
  std::unique_ptr<Backend> backend;
  std::unique_ptr<Device> device;
};

absl::Status RunProbes(const std::vector<std::string>& words) {
  if (words.size() < 4) {
    return absl::InvalidArgumentError(
        "usage: driver PREFIX/lib/omprr BACKEND PROGRAM BYTES [--simulate]");
  }
  Probes probes = {words[0], words[2],
                   std::strtoull(words[3].c_str(), nullptr, 10)};
  ASSIGN_OR_RETURN(probes.backend,
                   LoadBackend(words[1], {words[0], words.size() > 4}));
  ASSIGN_OR_RETURN(probes.device, probes.backend->Open(0));
  absl::Status first_failure;
  for (const auto probe :
       {&Probes::Packing, &Probes::AddressHints, &Probes::HostAccess,
        &Probes::LocalSymbols, &Probes::Copies, &Probes::Hashing}) {
    // Time on a card is scarce, so one failure does not stop the rest.
    const absl::Status status = (probes.*probe)();
    if (!status.ok()) absl::PrintF("A probe failed: %s\n", status.message());
    std::fflush(stdout);
    first_failure.Update(status);
  }
  return first_failure;
}

}  // namespace
}  // namespace omprr

int main(int argc, char** argv) {
  const absl::Status status = omprr::RunProbes({argv + 1, argv + argc});
  if (!status.ok()) absl::FPrintF(stderr, "driver: %s\n", status.message());
  return status.ok() ? 0 : 1;
}
