#ifndef OMPRR_RECORDER_INTERCEPT_REGISTRATION_H_
#define OMPRR_RECORDER_INTERCEPT_REGISTRATION_H_

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "recorder/intercept/registry.h"
#include "runtime/device_selector.h"
#include "runtime/omp/abi.h"

namespace omprr {

// What libomptarget is told of a module, in place of the module's own
// descriptor.
//
// It lacks the images that --device rules out, because libomptarget offers only
// the devices that it has an image for. And it has an entry for each symbol of
// a GPU image that a snapshot must locate, such as a static variable:
// omp_get_mapped_ptr then gives its address, with no vendor's call. Nobody sees
// the machine code that libomptarget's JIT makes, so bitcode is replaced by a
// copy that exports those symbols.
class Registration {
 public:
  // Notes the added entries in the module's images.
  Registration(omp::BinaryDescriptor& original,
               std::shared_ptr<ProgramModule> module,
               const std::optional<DeviceSelector>& devices);
  Registration(const Registration&) = delete;

  omp::BinaryDescriptor* descriptor() const { return descriptor_; }
  const std::shared_ptr<ProgramModule>& module() const { return module_; }

 private:
  void AddEntries(ProgramModule::Image& image);

  std::shared_ptr<ProgramModule> module_;
  omp::BinaryDescriptor* descriptor_;
  omp::BinaryDescriptor edited_;
  std::vector<omp::DeviceImage> images_;
  // Entry tables, and the host variables that the added entries stand for.
  std::deque<std::string> storage_;
};

// A libomptarget that uses the shared libLLVM, as Debian's does, never starts
// LLVM's GPU back ends, so its JIT fails. This starts those that the module's
// bitcode needs. `library` is a dlopen handle of libomptarget.
void StartJitBackEnds(const ProgramModule& module, void* library);

}  // namespace omprr

#endif  // OMPRR_RECORDER_INTERCEPT_REGISTRATION_H_
