#ifndef OMPRR_FORMATS_IMAGE_PRODUCER_H_
#define OMPRR_FORMATS_IMAGE_PRODUCER_H_

#include <string>
#include <string_view>

#include "formats/image/abi_version.h"
#include "formats/image/elf_file.h"

namespace omprr {

// The Clang or Flang that made an ELF file.
struct Producer {
  // The .comment section also names those that made the libraries in the file,
  // such as ROCm's. This takes the newest.
  static Producer FromComments(std::string_view comments);
  static Producer Of(const ElfFile& elf) {
    const ElfFile::Section* section = elf.FindSection(".comment");
    return FromComments(section == nullptr ? "" : section->bytes);
  }

  // The version of KernelArgs that its programs use, or 0.
  uint32_t AbiVersion() const {
    return version == 0 ? 0 : version < 23 ? kAbiOfLlvm19 : kAbiOfLlvm23;
  }

  // "Debian clang version 19.1.7 (3)". Empty if there is none.
  std::string name;
  int version = 0;
  // Every one that is named is AMD's fork.
  bool is_amds = false;
};

}  // namespace omprr

#endif  // OMPRR_FORMATS_IMAGE_PRODUCER_H_
