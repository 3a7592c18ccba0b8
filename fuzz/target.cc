#include "fuzz/target.h"

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/bytes.h"
#include "base/file.h"
#include "formats/image/code_image.h"
#include "formats/image/elf_file.h"

extern "C" size_t LLVMFuzzerMutate(char* data, size_t size, size_t most);

namespace omprr::fuzz {

Target::Target(std::string_view its_name, Run* its_run, Seeds (*its_seeds)(),
               Mutate* its_mutate)
    : name(its_name), run(its_run), seeds(its_seeds), mutate(its_mutate) {
  All().push_back(this);
}

std::vector<const Target*>& Target::All() {
  static std::vector<const Target*> targets;
  return targets;
}

void Require(bool holds, std::string_view what) {
  if (holds) return;
  std::cerr << "not true: " << what << "\n";
  std::abort();
}

std::string DataFile(std::string_view name) {
  return ReadFile(absl::StrCat("fuzz/", name)).value();
}

std::string SubjectImage(std::string_view backend) {
  const std::string program = DataFile("subject");
  const std::vector<std::string_view> images = FindImages(program).value();
  const auto found = std::ranges::find_if(images, [&](std::string_view image) {
    return DescribeImage(image).backend == backend;
  });
  Require(found != images.end(), "the subject has each backend's image");
  return std::string(*found);
}

uint64_t AwkwardNumber(uint64_t old, Random& random) {
  const uint64_t near = random() % 5 - 2;
  switch (random() % 4) {
    case 0:
      return old + near;
    case 1:
      return random() % 8;
    case 2:
      return (uint64_t{1} << random() % 64) + near;
    default:
      return (uint64_t{1} << 63 >> random() % 2 * 32) * (random() % 3) + near;
  }
}

void MutateBytes(std::string& bytes) {
  const size_t size = bytes.size();
  bytes.resize(size + 64);
  bytes.resize(LLVMFuzzerMutate(bytes.data(), size, bytes.size()));
}

void MutateWithin(std::string& bytes, uint64_t offset, uint64_t size,
                  Random& random) {
  if (size == 0 || !Fits(offset, size, bytes.size())) return;
  const uint64_t width = 1 << random() % 4;
  const uint64_t at = RoundDown(random() % size, width);
  std::string part = bytes.substr(offset + at, std::min(width, size - at));
  const size_t length = part.size();
  if (random() % 2 == 0) {
    MutateBytes(part);
  } else {
    part.resize(kWordSize);
    Store(part.data(), AwkwardNumber(Load<uint64_t>(part), random));
  }
  part.copy(&bytes[offset + at], length);
}

void MutateElf(std::string& image, Random& random) {
  std::vector<std::pair<uint64_t, uint64_t>> parts = {{0, image.size()}};
  if (const auto elf = ElfFile::Parse(image); elf.ok()) {
    const Elf64_Ehdr& header = elf->header();
    parts.emplace_back(0, sizeof(header));
    parts.emplace_back(header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr));
    for (const ElfFile::Section& section : elf->sections()) {
      if (section.bytes.empty()) continue;
      const bool is_intricate =
          section.name == ".debug_info" || section.name == ".debug_abbrev";
      parts.insert(parts.end(), is_intricate ? 8 : 1,
                   {section.header.sh_offset, section.bytes.size()});
    }
    parts.insert(parts.end(), 6,
                 {header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr)});
  }
  const auto [offset, size] = parts[random() % parts.size()];
  MutateWithin(image, offset, size, random);
}

}  // namespace omprr::fuzz
