// Copies a capture, with one bit changed in the recorded input of a variable.
// Usage: flip_input CAPTURE COPY VARIABLE BYTE

#include <cstdio>
#include <cstdlib>
#include <string>

#include "base/status_macros.h"
#include "formats/capture/capture_reader.h"
#include "formats/capture/capture_writer.h"

namespace omprr {
namespace {

absl::Status Flip(const std::string& from, const std::string& to,
                  const std::string& variable, size_t byte) {
  ASSIGN_OR_RETURN(const auto capture, CaptureReader::Open(from));
  ASSIGN_OR_RETURN(PendingFile file, PendingFile::Create(to));
  CaptureWriter writer(file.TakeDescriptor(), capture->process());
  const auto copy = [&](const pb::Contents& contents) {
    std::string bytes = *capture->ReadContents(contents);
    writer.AddContents(bytes);
    return bytes;
  };
  for (const pb::Module& module : capture->modules()) {
    for (const pb::Image& image : module.images()) copy(image.contents());
    writer.AddModule(module);
  }
  for (const pb::Kernel& kernel : capture->kernels()) writer.AddKernel(kernel);
  for (const pb::Device& device : capture->devices()) writer.AddDevice(device);
  for (const HistoryEntry& entry : capture->launches()) {
    ASSIGN_OR_RETURN(pb::Inputs inputs, capture->ReadInputs(entry));
    ASSIGN_OR_RETURN(const pb::Outputs outputs,
                     capture->ReadOutputs(entry, inputs));
    for (pb::Region& region : *inputs.mutable_regions()) {
      std::string bytes = copy(region.contents());
      if (region.name() != variable) continue;
      bytes.at(byte) ^= 1;
      *region.mutable_contents() = writer.AddContents(bytes);
    }
    for (const auto& change : outputs.changes()) copy(change.contents());
    RETURN_IF_ERROR(writer.BeginLaunch(entry.launch, &inputs));
    RETURN_IF_ERROR(writer.FinishLaunch(*entry.completion, &inputs, &outputs));
  }
  RETURN_IF_ERROR(writer.End());
  return file.Commit();
}

}  // namespace
}  // namespace omprr

int main(int argc, char** argv) {
  if (argc != 5) return 2;
  const absl::Status status = omprr::Flip(argv[1], argv[2], argv[3],
                                          std::strtoul(argv[4], nullptr, 10));
  if (!status.ok()) std::fprintf(stderr, "%s\n", status.ToString().c_str());
  return status.ok() ? 0 : 1;
}
