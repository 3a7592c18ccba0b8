#include "formats/containers/unpack.h"

#include <utility>

#include "base/status_macros.h"
#include "formats/containers/bitcode.h"
#include "formats/containers/decompress.h"
#include "formats/containers/fatbin.h"
#include "formats/containers/offload_binary.h"
#include "formats/containers/offload_bundle.h"
#include "formats/containers/ptx.h"
#include "formats/image/code_image.h"
#include "formats/image/elf_file.h"

namespace omprr {
namespace {

ContainerReader* ReaderFor(std::string_view bytes) {
  if (bytes.starts_with(kOffloadBinaryMagic)) return ReadOffloadBinary;
  if (bytes.starts_with(kFatbinMagic)) return ReadFatbin;
  if (bytes.starts_with(kBundleMagic) ||
      bytes.starts_with(kCompressedBundleMagic)) {
    return ReadOffloadBundle;
  }
  return nullptr;
}

// The bundler puts entries into the host's object file, if it is given one.
ContainerEntries BundledSections(const ElfFile& elf) {
  ContainerEntries entries;
  for (const ElfFile::Section& section : elf.sections()) {
    // The host's own entry is a single zero.
    if (section.name.starts_with(kBundleMagic) && section.bytes.size() > 1) {
      entries.push_back({section.bytes});
    }
  }
  return entries;
}

class Unpacker {
 public:
  absl::StatusOr<UnpackedImages> Unpack(std::string_view file) {
    if (ElfFile::HasMagic(file)) {
      RETURN_IF_ERROR(AddElf(file));
    } else if (ReaderFor(file) != nullptr || Bitcode::HasMagic(file) ||
               PtxHeader::Parse(file).has_value()) {
      RETURN_IF_ERROR(Add(file, /*depth=*/0));
    } else {
      return absl::InvalidArgumentError(
          "not an executable, a shared library, a device image, an offload "
          "binary or bundle, a fatbin, PTX or LLVM bitcode");
    }
    if (result_.images.empty()) {
      return absl::InvalidArgumentError("it is a container with nothing in it");
    }
    return std::move(result_);
  }

 private:
  absl::Status AddElf(std::string_view file) {
    ASSIGN_OR_RETURN(const ElfFile elf, ElfFile::Parse(file));
    ContainerEntries entries = BundledSections(elf);
    if (entries.empty()) {
      result_.is_one_build = true;
      ASSIGN_OR_RETURN(const auto images, FindImages(file));
      for (const std::string_view image : images) entries.push_back({image});
    }
    return AddEntries(entries, /*depth=*/1);
  }

  absl::Status AddEntries(const ContainerEntries& entries, int depth) {
    if (depth > kMostContainerNesting) {
      return absl::InvalidArgumentError(
          absl::StrCat("its containers nest more than ", kMostContainerNesting,
                       " deep, which is the limit"));
    }
    RETURN_IF_ERROR(CheckEntryCount(entry_count_, entries.size()));
    entry_count_ += entries.size();
    // Entries can overlap, so even stored ones count.
    for (const ContainerEntry& entry : entries) {
      const uint64_t size =
          entry.compression == ContainerEntry::Compression::kNone
              ? entry.bytes.size()
              : entry.raw_size;
      if (size > bytes_left_) {
        return absl::InvalidArgumentError(
            "it unpacks to 2 GiB or more, which is the limit");
      }
      bytes_left_ -= size;
    }
    for (const ContainerEntry& entry : entries) {
      ASSIGN_OR_RETURN(const std::string bytes, Decompress(entry));
      RETURN_IF_ERROR(Add(bytes, depth));
    }
    return absl::OkStatus();
  }

  absl::Status Add(std::string_view bytes, int depth) {
    if (ContainerReader* read = ReaderFor(bytes)) {
      ASSIGN_OR_RETURN(const ContainerEntries entries,
                       ReadContainers(bytes, read));
      return AddEntries(entries, depth + 1);
    }
    if (ElfFile::HasMagic(bytes)) {
      RETURN_IF_ERROR(ElfFile::Parse(bytes).status());
    } else if (Bitcode::HasMagic(bytes)) {
      RETURN_IF_ERROR(Bitcode::Parse(bytes).status());
    } else if (PtxHeader::Parse(bytes).has_value()) {
      bytes = bytes.substr(0, bytes.find('\0'));  // A fatbin pads it.
    }
    result_.images.emplace_back(bytes);
    return absl::OkStatus();
  }

  UnpackedImages result_;
  uint64_t entry_count_ = 0;
  uint64_t bytes_left_ = kMostUnpackedBytes;
};

}  // namespace

absl::StatusOr<UnpackedImages> UnpackImages(std::string_view file) {
  return Unpacker().Unpack(file);
}

}  // namespace omprr
