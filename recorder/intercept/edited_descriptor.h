#ifndef OMPRR_RECORDER_INTERCEPT_EDITED_DESCRIPTOR_H_
#define OMPRR_RECORDER_INTERCEPT_EDITED_DESCRIPTOR_H_

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "recorder/intercept/program_module.h"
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
// copy that exports those symbols. So is a cubin with static variables.
//
// If the process uses unified memory or zero-copy, libomptarget copies each
// entry's host bytes to the device when it loads an image. An added entry is
// fragile if those bytes may differ from what the variable holds by then.
class EditedDescriptor {
 public:
  // Notes the added entries in the module's images.
  EditedDescriptor(omp::BinaryDescriptor& original,
                   std::shared_ptr<ProgramModule> module,
                   const std::optional<DeviceSelector>& devices);
  EditedDescriptor(const EditedDescriptor&) = delete;

  omp::BinaryDescriptor* descriptor() const { return descriptor_; }
  const std::shared_ptr<ProgramModule>& module() const { return module_; }
  bool has_fragile_entries() const { return has_fragile_entries_; }

  // They start hidden. libomptarget reads an image's entries just after it
  // reports loading the image, which is the time to call this.
  void ShowFragileEntries(const ProgramModule::Image& image, bool shown);

 private:
  void AddEntries(ProgramModule::Image& image);
  // The host's table, if `image` is null.
  std::string TableFor(const ProgramModule::Image* image,
                       bool with_fragile) const;

  std::shared_ptr<ProgramModule> module_;
  std::string_view own_entries_;
  omp::BinaryDescriptor* descriptor_;
  omp::BinaryDescriptor edited_;
  std::vector<omp::DeviceImage> images_;
  // By the argument of TableFor.
  std::map<const ProgramModule::Image*, std::string> tables_;
  // The host variables that the added entries stand for.
  std::deque<std::string> host_copies_;
  bool has_fragile_entries_ = false;
};

// A libomptarget that uses the shared libLLVM, as Debian's does, never starts
// LLVM's GPU back ends, so its JIT fails. This starts those that the module's
// bitcode needs. `library` is a dlopen handle of libomptarget.
void StartJitBackEnds(const ProgramModule& module, void* library);

}  // namespace omprr

#endif  // OMPRR_RECORDER_INTERCEPT_EDITED_DESCRIPTOR_H_
