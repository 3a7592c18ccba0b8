// Input past each limit of docs/reference/limits.md, and what the fuzzers have
// found.

#include "base/json/limits.h"

#include <dwarf.h>
#include <elf.h>
#include <sys/resource.h>
#include <zstd.h>

#include <deque>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/bytes.h"
#include "base/file.h"
#include "base/status_matchers.h"
#include "formats/containers/unpack.h"
#include "formats/image/amd_metadata.h"
#include "formats/image/debug_info.h"
#include "formats/image/image_layout.h"
#include "formats/image/kernel_name.h"
#include "gtest/gtest.h"
#include "replayer/plan/module_code.h"
#include "replayer/verdict/policy.h"
#include "runtime/kernel_filter.h"

namespace omprr {
namespace {

class LimitsTest : public testing::Test {
 protected:
  void SetUp() override { peak_before_ = PeakKibibytes(); }
  void TearDown() override {
    EXPECT_LT(PeakKibibytes() - peak_before_, 256 << 10);
  }

 private:
  static int64_t PeakKibibytes() {
    rusage usage = {};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
  }

  int64_t peak_before_ = 0;
};

std::string Repeat(std::string_view text, int count) {
  std::string all;
  for (int i = 0; i < count; ++i) all += text;
  return all;
}

struct Section {
  std::string name;
  std::string bytes;
  Elf64_Shdr header = {.sh_type = SHT_PROGBITS};
};

// The sections are numbered from 1.
std::string Elf(std::vector<Section> sections) {
  sections.insert(sections.begin(), {.header = {}});
  sections.push_back({".shstrtab", "", {.sh_type = SHT_STRTAB}});
  std::string file(sizeof(Elf64_Ehdr), '\0');
  std::string table;
  for (Section& section : sections) {
    section.header.sh_name = sections.back().bytes.size();
    sections.back().bytes += section.name + '\0';
    section.header.sh_offset = file.size();
    section.header.sh_size = section.bytes.size();
    table += AsBytes(section.header);
    file += section.bytes;
    file.resize(RoundUp(file.size(), kWordSize));
  }
  Store(file.data(),
        Elf64_Ehdr{.e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, 1},
                   .e_type = ET_DYN,
                   .e_machine = EM_AMDGPU,
                   .e_shoff = file.size(),
                   .e_shentsize = sizeof(Elf64_Shdr),
                   .e_shnum = static_cast<uint16_t>(sections.size()),
                   .e_shstrndx = static_cast<uint16_t>(sections.size() - 1)});
  return file + table;
}

std::string ElfWithSymbols(int count, const std::string& name) {
  const Elf64_Sym symbol = {.st_shndx = 1, .st_size = 1};
  return Elf({{".strtab", name + '\0', {.sh_type = SHT_STRTAB}},
              {".symtab",
               Repeat(AsBytes(symbol), count),
               {.sh_type = SHT_SYMTAB, .sh_link = 1}}});
}

TEST_F(LimitsTest, ElfTablesLieWithinTheFile) {
  std::string file = Elf({});
  ASSERT_TRUE(ElfFile::Parse(file).ok());
  Store(&file[offsetof(Elf64_Ehdr, e_phoff)], uint64_t{1} << 30);
  EXPECT_THAT(ElfFile::Parse(file), FailsWith("cut short"));
}

TEST_F(LimitsTest, ElfSections) {
  std::string file = Elf({});
  const uint64_t table = Load<Elf64_Ehdr>(file).e_shoff;
  Store(&file[offsetof(Elf64_Ehdr, e_shnum)], uint16_t{0});
  Store(&file[table + offsetof(Elf64_Shdr, sh_size)], uint64_t{1} << 21);
  EXPECT_THAT(ElfFile::Parse(file), FailsWith("more sections than the limit"));
}

TEST_F(LimitsTest, SymbolsThatShareAName) {
  ASSERT_OK_AND_ASSIGN(const ImageLayout layout,
                       ReadImageLayout(ElfWithSymbols(3, "x")));
  EXPECT_THAT(layout.symbols,
              testing::ElementsAre(testing::Key("x@"), testing::Key("x@'"),
                                   testing::Key("x@''")));
  EXPECT_THAT(ReadImageLayout(ElfWithSymbols(100'000, "x")),
              FailsWith("share a name"));
  EXPECT_THAT(ReadImageLayout(ElfWithSymbols(10'000, Repeat("x", 1 << 20))),
              FailsWith("16 times its size"));
}

TEST_F(LimitsTest, NestedMetadata) {
  const std::string packed = Repeat("\x91", 1 << 20);
  const Elf64_Nhdr note = {.n_descsz = 1 << 20, .n_type = 32};
  const std::string file = Elf(
      {{".note", absl::StrCat(AsBytes(note), packed), {.sh_type = SHT_NOTE}}});
  EXPECT_THAT(ReadAmdMetadata(*ElfFile::Parse(file)),
              FailsWith("nests deeper"));
}

TEST_F(LimitsTest, JsonAndMessagePack) {
  EXPECT_TRUE(CheckJsonLimits(Repeat("[", 16) + Repeat("]", 16)).ok());
  EXPECT_THAT(CheckJsonLimits(Repeat("[", 17)), FailsWith("limit of 16"));
  EXPECT_THAT(CheckMessagePackLimits("\xca\x7f\x7f\x7f\x7f"),
              FailsWith("floating-point"));
  EXPECT_THAT(CheckMessagePackLimits("\xdd\x7f\x7f\x7f\x7f" +
                                     std::string(1 << 23, '\xc0')),
              FailsWith("more values"));
}

// A variable at address 8, of the first of `types`, which is at offset 26.
constexpr uint32_t kFirstType = 26;
constexpr char kPointerEntry = 3;
constexpr char kScopeEntry = 4;
std::vector<Section> Dwarf(const std::string& types) {
  const std::string abbreviations = {1,
                                     DW_TAG_compile_unit,
                                     1,
                                     0,
                                     0,  //
                                     2,
                                     DW_TAG_variable,
                                     0,
                                     DW_AT_type,
                                     DW_FORM_ref2,  //
                                     DW_AT_location,
                                     DW_FORM_exprloc,
                                     0,
                                     0,  //
                                     kPointerEntry,
                                     DW_TAG_pointer_type,
                                     0,
                                     DW_AT_type,
                                     DW_FORM_ref4,
                                     0,
                                     0,  //
                                     kScopeEntry,
                                     DW_TAG_namespace,
                                     1,
                                     0,
                                     0,
                                     0};
  const std::string unit =
      absl::StrCat(AsBytes(uint16_t{4}), AsBytes(0), "\x08\x01\x02",
                   AsBytes(uint16_t{kFirstType}), "\x09\x03",
                   AsBytes(uint64_t{8}), std::string(1, kScopeEntry), types);
  return {{".debug_abbrev", abbreviations},
          {".debug_info",
           absl::StrCat(AsBytes(static_cast<uint32_t>(unit.size())), unit)}};
}

std::string PointerChain(uint32_t length) {
  std::string types;
  for (uint32_t i = 1; i <= length; ++i) {
    types += kPointerEntry;
    types += AsBytes(i == length ? UINT32_MAX : kFirstType + 5 * i);
  }
  return types;
}

std::string TypeName(const std::vector<Section>& sections) {
  const std::string file = Elf(sections);
  DebugInfo info(file);
  const Type* type = info.VariableType(8);
  return type == nullptr ? "unknown" : type->name;
}

TEST_F(LimitsTest, NestedDwarf) {
  EXPECT_EQ(TypeName(Dwarf(PointerChain(3))), "void***");
  EXPECT_EQ(TypeName(Dwarf(PointerChain(200'000))), "unknown");
  EXPECT_EQ(
      TypeName(Dwarf(PointerChain(3) + std::string(1 << 20, kScopeEntry))),
      "unknown");
}

TEST_F(LimitsTest, DwarfThatLeadsElsewhereOrExpands) {
  const Elf64_Chdr huge = {ELFCOMPRESS_ZLIB, 0, uint64_t{1} << 30, 1};
  for (const Section& section :
       {Section{".gnu_debugaltlink", "elsewhere"},
        Section{".debug_str",
                std::string(AsBytes(huge)),
                {.sh_type = SHT_PROGBITS, .sh_flags = SHF_COMPRESSED}}}) {
    std::vector<Section> sections = Dwarf(PointerChain(3));
    sections.push_back(section);
    EXPECT_EQ(TypeName(sections), "unknown") << section.name;
  }
}

TEST_F(LimitsTest, ReadingCompressedDwarfLeavesTheImageAlone) {
  ASSERT_OK_AND_ASSIGN(const std::string original,
                       ReadFile("fuzz/subject_compressed"));
  const std::string program = original;
  DebugInfo info(program);
  const std::string image = UnpackImages(program)->images.at(0);
  EXPECT_TRUE(info.Parameters(ReadImageLayout(image)->kernels.at(0)));
  EXPECT_TRUE(program == original);
}

TEST_F(LimitsTest, TypesTooDeepToCompareAreNotCalledEqual) {
  std::deque<Type> types(1);
  while (types.size() < 100'000) {
    types.push_back({.kind = Type::Kind::kArray, .element = &types.back()});
  }
  EXPECT_EQ(LayoutDifference(types[100], types[100], 0), std::nullopt);
  EXPECT_THAT(LayoutDifference(types.back(), types.back(), 0),
              testing::Optional(testing::HasSubstr("past the limits")));
}

// Each template argument is the one before it, twice.
std::string DoublingName(int levels, std::string_view prefix) {
  constexpr char kDigits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
  std::string name = absl::StrCat("_Z1f", prefix, "1AI1B");
  for (int i = 0; i < levels; ++i) {
    const std::string last = {'S', kDigits[i], '_'};
    absl::StrAppend(&name, "S_I", last, last, "E");
  }
  return name + "E";
}

TEST_F(LimitsTest, NamesThatDoubleStayMangled) {
  EXPECT_EQ(Demangle(DoublingName(2, "")),
            "f(A<B, A<B, B>, A<A<B, B>, A<B, B> > >)");
  for (const char* prefix : {"", "Dp"}) {
    EXPECT_EQ(Demangle(DoublingName(36, prefix)), DoublingName(36, prefix));
  }
}

TEST_F(LimitsTest, CompressedEntriesGetMemoryAsTheyEarnIt) {
  const auto bundle = [](const std::string& data, uint32_t raw_size) {
    return absl::StrCat("CCOB", AsBytes(1 << 16 | 1), AsBytes(raw_size),
                        AsBytes(uint64_t{0}), data);
  };
  EXPECT_THAT(UnpackImages(bundle(std::string(1 << 16, 'x'), INT32_MAX)),
              FailsWith("damaged"));
  const std::string raw(1 << 22, 'x');
  std::string packed(1 << 10, '\0');
  packed.resize(
      ZSTD_compress(packed.data(), packed.size(), raw.data(), raw.size(), 1));
  ASSERT_OK_AND_ASSIGN(const UnpackedImages unpacked,
                       UnpackImages(bundle(packed, raw.size())));
  EXPECT_TRUE(unpacked.images.at(0) == raw);
}

TEST_F(LimitsTest, KernelPatterns) {
  pb::Kernel kernel;
  kernel.set_symbol(Repeat("a", 200));
  for (const std::string& pattern : std::vector<std::string>{
           "^(a|b+)*_l[0-9]{1,5}$", "[]\\1(*[:alpha:]]+", "(^|_)x\\\\1?",
           Repeat("^kernel_l1$|", 200) + "x", Repeat("x", 16384),
           Repeat(".", 16384), "(\\W{128}){128}", Repeat("\\b", 40),
           Repeat("(a*)*", 40), "^" + Repeat("(a?|b?)", 40), "(a?){8000}"}) {
    ASSERT_OK_AND_ASSIGN(const auto filter, KernelFilter::Parse(pattern + "z"));
    EXPECT_FALSE(filter.Matches(kernel)) << pattern;
  }
  for (const auto& [pattern, cause] :
       std::vector<std::pair<std::string, std::string>>{
           {"(a{9999}){9999}", "32767 parts"},
           {"a" + Repeat("+", 40), "32 repetitions in a row"},
           {Repeat("(", 100'000), "32 nested groups"},
           {Repeat("(a{9999}){0}", 9999), "32767 parts"},
           {"(a)(\\1\\1)*", "back-references"},
           {"a{1\\,32767}", "malformed"}}) {
    EXPECT_THAT(KernelFilter::Parse(pattern), FailsWith(cause));
  }
}

TEST_F(LimitsTest, LargeFilesAreRefusedUnread) {
  const std::string path = testing::TempDir() + "/large";
  std::ofstream(path).close();
  std::filesystem::resize_file(path, (uint64_t{16} << 30) + 1);
  EXPECT_THAT(Policy::Load(path), FailsWith("larger than the limit of 1"));
  EXPECT_THAT(ModuleCode::FromFile(path),
              FailsWith("larger than the limit of 16"));
}

TEST_F(LimitsTest, PolicyRules) {
  EXPECT_TRUE(Policy::Parse(Repeat("rule {}", 4096), "p").ok());
  EXPECT_THAT(Policy::Parse(Repeat("rule {}", 4097), "p"),
              FailsWith("p: it has more rules than the limit"));
}

}  // namespace
}  // namespace omprr
