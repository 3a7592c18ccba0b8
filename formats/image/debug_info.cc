#include "formats/image/debug_info.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <algorithm>
#include <deque>
#include <map>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/bytes.h"
#include "formats/image/elf_file.h"
#include "formats/image/stored_types.h"

namespace omprr {
namespace {

constexpr int kDeepestNesting = 1024;
// Entries refer to each other and share names, so reading them is given an
// allowance of bytes, as a multiple of the image's size.
constexpr uint64_t kMostSharing = 256;
constexpr uint64_t kMostExpandedBytes = uint64_t{2} << 30;
constexpr uint64_t kBestCompression = 100;

bool IsCompressed(const ElfFile::Section& section) {
  return (section.header.sh_flags & SHF_COMPRESSED) != 0 ||
         section.name.starts_with(".z");
}

// What libdw would allocate for the compressed sections. Absent if the DWARF is
// not to be read.
std::optional<uint64_t> ExpandedSize(const ElfFile& elf, uint64_t file_size) {
  // In an object file, names would be wrong until relocated.
  if (elf.header().e_type == ET_REL) return std::nullopt;
  const uint64_t most =
      std::min(kMostExpandedBytes, kBestCompression * file_size);
  uint64_t total = 0;
  for (const ElfFile::Section& section : elf.sections()) {
    // libdw might find a name where these checks do not.
    if (section.name.empty() && !section.bytes.empty()) return std::nullopt;
    // It would open whatever file it names.
    if (section.name.ends_with("gnu_debugaltlink")) return std::nullopt;
    uint64_t size = 0;
    if ((section.header.sh_flags & SHF_COMPRESSED) != 0) {
      if (section.name.starts_with(".z") ||
          section.header.sh_type == SHT_STRTAB ||
          section.bytes.size() < sizeof(Elf64_Chdr)) {
        return std::nullopt;
      }
      size = Load<Elf64_Chdr>(section.bytes).ch_size;
    } else if (section.name.starts_with(".z") && section.bytes.size() >= 12 &&
               section.bytes.starts_with("ZLIB")) {
      size = __builtin_bswap64(Load<uint64_t>(&section.bytes[4]));
    }
    if (!Fits(total, size, most)) return std::nullopt;
    total += size;
  }
  return total;
}

std::optional<uint64_t> Number(Dwarf_Die die, int name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  if (dwarf_attr_integrate(&die, name, &attribute) == nullptr ||
      dwarf_formudata(&attribute, &value) != 0) {
    return std::nullopt;
  }
  return value;
}

std::optional<Dwarf_Die> PeeledType(Dwarf_Die die) {
  Dwarf_Attribute attribute;
  Dwarf_Die type;
  if (dwarf_attr_integrate(&die, DW_AT_type, &attribute) == nullptr ||
      dwarf_formref_die(&attribute, &type) == nullptr ||
      dwarf_peel_type(&type, &type) != 0) {
    return std::nullopt;
  }
  return type;
}

// From the start of the struct. DWARF 2 counts from the top bit of a unit.
uint64_t BitOffset(Dwarf_Die die, const Type::Member& member) {
  if (const auto offset = Number(die, DW_AT_data_bit_offset)) return *offset;
  const std::optional<uint64_t> from_top = Number(die, DW_AT_bit_offset);
  if (!from_top.has_value()) return 0;
  const uint64_t unit =
      Number(die, DW_AT_byte_size).value_or(member.type->size);
  return 8 * (member.offset + unit) - *from_top - member.bit_size;
}

std::optional<uint64_t> StaticAddress(Dwarf_Die variable) {
  Dwarf_Attribute location;
  Dwarf_Op* ops = nullptr;
  size_t count = 0;
  if (dwarf_attr(&variable, DW_AT_location, &location) == nullptr ||
      dwarf_getlocation(&location, &ops, &count) != 0 || count != 1) {
    return std::nullopt;
  }
  if (ops->atom == DW_OP_addr) return ops->number;
  Dwarf_Attribute indexed;
  Dwarf_Addr address = 0;
  if (ops->atom == DW_OP_addrx &&
      dwarf_getlocation_attr(&location, ops, &indexed) == 0 &&
      dwarf_formaddr(&indexed, &address) == 0) {
    return address;
  }
  return std::nullopt;
}

}  // namespace

class DebugInfo::Reader {
 public:
  explicit Reader(std::string_view image) : elf_(ElfFile::Parse(image)) {
    if (!elf_.ok()) return;
    const std::optional<uint64_t> expanded = ExpandedSize(*elf_, image.size());
    if (!expanded.has_value()) return;
    if (std::ranges::any_of(elf_->sections(), IsCompressed)) {
      // Expanding a section rewrites its header.
      own_image_ = image;
      elf_ = ElfFile::Parse(own_image_);
    }
    allowance_ = kMostSharing * image.size() + *expanded;
    FindSignatures();
    dwarf_ = dwarf_begin_elf(elf_->handle(), DWARF_C_READ, nullptr);
    Dwarf_CU* unit = nullptr;
    Dwarf_Die root;
    while (dwarf_ != nullptr && dwarf_get_units(dwarf_, unit, &unit, nullptr,
                                                nullptr, &root, nullptr) == 0) {
      is_split_ |= dwarf_hasattr(&root, DW_AT_dwo_name) != 0 ||
                   dwarf_hasattr(&root, DW_AT_GNU_dwo_name) != 0;
      Index(root);
    }
  }
  ~Reader() { dwarf_end(dwarf_); }

  // Types are then left half described, and must not be given out.
  bool is_past_limit() const { return is_past_limit_; }

  bool is_split() const { return is_split_; }

  template <typename Visitor>
  void ForEachChild(Dwarf_Die parent, Visitor visit) {
    Dwarf_Die child;
    if (dwarf_child(&parent, &child) != 0) return;
    while (Spend(sizeof(Type))) {
      visit(child);
      if (is_past_limit_ || dwarf_siblingof(&child, &child) != 0) return;
    }
  }

  std::string NameOf(Dwarf_Die die) {
    const char* name = dwarf_diename(&die);
    return name == nullptr ? "" : Paid(name);
  }

  std::optional<Dwarf_Die> Function(const std::string& name) const {
    const auto found = functions_.find(name);
    if (found == functions_.end()) return std::nullopt;
    return found->second;
  }

  struct Fortran {
    pb::FortranSignature signature;
    std::vector<Type> types;
  };

  // Null for a kernel that omprr's plugin for Flang did not see.
  const Fortran* FortranKernel(std::string_view kernel) {
    const auto bytes = signatures_.find(kernel);
    if (bytes == signatures_.end()) return nullptr;
    const auto [known, is_new] = fortran_.try_emplace(bytes->first);
    Fortran& fortran = known->second;
    if (is_new && Spend(bytes->second.size() * sizeof(Type)) &&
        fortran.signature.ParseFromArray(bytes->second.data(),
                                         bytes->second.size()))
      fortran.types = ReadTypes(fortran.signature.types());
    return fortran.types.empty() ? nullptr : &fortran;
  }

  const Type* Variable(uint64_t address) {
    const auto found = variables_.find(address);
    if (found == variables_.end()) return nullptr;
    const Type* type = TypeOf(found->second);
    return is_past_limit_ ? nullptr : type;
  }

  // The type that `die` has, or refers to.
  const Type* TypeOf(Dwarf_Die die) {
    const std::optional<Dwarf_Die> peeled = PeeledType(die);
    if (!peeled.has_value()) return &void_;
    const Dwarf_Die type = *peeled;
    if (const auto known = types_.find(type.addr); known != types_.end()) {
      return known->second;
    }
    // Entered before it is filled in, because a type can point to itself.
    Type& result = storage_.emplace_back();
    types_[type.addr] = &result;
    Nest([&] { Describe(type, result); });
    return &result;
  }

 private:
  bool Spend(uint64_t bytes) {
    is_past_limit_ |= bytes > allowance_;
    if (!is_past_limit_) allowance_ -= bytes;
    return !is_past_limit_;
  }

  std::string Paid(std::string_view text) {
    return std::string(Spend(text.size()) ? text : "");
  }

  template <typename Step>
  void Nest(Step step) {
    is_past_limit_ |= ++depth_ > kDeepestNesting;
    if (!is_past_limit_) step();
    --depth_;
  }

  void FindSignatures() {
    for (const ElfFile::Symbol& symbol : elf_->Symbols(SHT_SYMTAB)) {
      std::string_view kernel = symbol.name;
      if (!absl::ConsumePrefix(&kernel, "__omprr_signature_") ||
          symbol.entry.st_shndx >= elf_->sections().size())
        continue;
      const ElfFile::Section& section = elf_->sections()[symbol.entry.st_shndx];
      const uint64_t offset = symbol.entry.st_value - section.header.sh_addr;
      if (Fits(offset, symbol.entry.st_size, section.bytes.size()))
        signatures_[std::string(kernel)] =
            section.bytes.substr(offset, symbol.entry.st_size);
    }
  }

  void Index(Dwarf_Die parent) {
    ForEachChild(parent, [&](Dwarf_Die die) {
      const int tag = dwarf_tag(&die);
      if (tag == DW_TAG_variable) {
        if (const auto address = StaticAddress(die)) variables_[*address] = die;
      } else if (tag == DW_TAG_subprogram) {
        // An inlined copy would lack the parameters that were optimised out.
        if (std::string name = NameOf(die);
            name.starts_with("__omp_offloading_") &&
            !dwarf_hasattr(&die, DW_AT_abstract_origin)) {
          functions_.emplace(std::move(name), die);
        }
        Nest([&] { Index(die); });
      } else if (tag == DW_TAG_inheritance) {
        if (std::optional<Dwarf_Die> base = PeeledType(die))
          base_classes_.insert(NameOf(*base));
      } else if (tag == DW_TAG_namespace || tag == DW_TAG_lexical_block ||
                 tag == DW_TAG_class_type || tag == DW_TAG_structure_type) {
        Nest([&] { Index(die); });
      }
    });
  }

  void Describe(Dwarf_Die die, Type& type) {
    type.name = NameOf(die);
    type.size = Number(die, DW_AT_byte_size).value_or(0);
    switch (const int tag = dwarf_tag(&die)) {
      case DW_TAG_base_type:
        return DescribeNumber(die, type);
      case DW_TAG_enumeration_type:
        type.kind = Type::Kind::kSigned;
        return ForEachChild(die, [&](Dwarf_Die constant) {
          type.enumerators.push_back(
              absl::StrCat(NameOf(constant), "=",
                           Number(constant, DW_AT_const_value).value_or(0)));
        });
      case DW_TAG_pointer_type:
      case DW_TAG_reference_type:
      case DW_TAG_rvalue_reference_type:
        type.kind = tag == DW_TAG_pointer_type ? Type::Kind::kPointer
                                               : Type::Kind::kReference;
        type.size = sizeof(uint64_t);
        return DescribePointee(die, type);
      case DW_TAG_subroutine_type:
        type.kind = Type::Kind::kFunction;
        type.name = "function";
        return;
      case DW_TAG_array_type:
        return DescribeArray(die, type);
      case DW_TAG_class_type:
      case DW_TAG_structure_type:
      case DW_TAG_union_type:
        return DescribeAggregate(die, type);
      default:
        return;
    }
  }

  void DescribePointee(Dwarf_Die die, Type& type) {
    type.element = TypeOf(die);
    type.name = absl::StrCat(Paid(type.element->name),
                             type.kind == Type::Kind::kPointer ? "*" : "&");
  }

  void DescribeNumber(Dwarf_Die die, Type& type) {
    switch (Number(die, DW_AT_encoding).value_or(0)) {
      case DW_ATE_float:
        type.kind = Type::Kind::kFloat;
        return;
      case DW_ATE_complex_float: {
        const Type* part = &storage_.emplace_back(
            Type{.kind = Type::Kind::kFloat,
                 .name = type.size == 8 ? "float" : "double",
                 .size = type.size / 2});
        type.kind = Type::Kind::kStruct;
        type.members = {{"real", 0, part}, {"imag", part->size, part}};
        return;
      }
      case DW_ATE_signed:
      case DW_ATE_signed_char:
        type.kind = Type::Kind::kSigned;
        return;
      default:
        type.kind = Type::Kind::kUnsigned;
    }
  }

  void DescribeArray(Dwarf_Die die, Type& type) {
    std::vector<uint64_t> counts;
    ForEachChild(die, [&](Dwarf_Die range) {
      const std::optional<uint64_t> last = Number(range, DW_AT_upper_bound);
      counts.push_back(
          Number(range, DW_AT_count).value_or(last ? *last + 1 : 0));
    });
    if (counts.empty()) counts.push_back(0);
    const Type* element = TypeOf(die);
    const std::string name = absl::StrCat(element->name, "[]");
    for (size_t i = counts.size(); i-- > 0;) {
      Type& array = i == 0 ? type : storage_.emplace_back();
      array = {.kind = Type::Kind::kArray,
               .name = Paid(name),
               .size = counts[i] * element->size,
               .element = element};
      element = &array;
    }
  }

  void DescribeAggregate(Dwarf_Die die, Type& type) {
    type.is_base = base_classes_.contains(type.name);
    if (type.name.empty()) type.name = "an unnamed struct or lambda";
    if (dwarf_hasattr(&die, DW_AT_declaration)) {
      type.kind = Type::Kind::kOpaque;
      return;
    }
    type.kind = dwarf_tag(&die) == DW_TAG_union_type ? Type::Kind::kUnion
                                                     : Type::Kind::kStruct;
    ForEachChild(die, [&](Dwarf_Die member) {
      const int tag = dwarf_tag(&member);
      if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
          dwarf_hasattr(&member, DW_AT_declaration)) {  // A static member.
        return;
      }
      Type::Member described = {
          .name = NameOf(member),
          .offset = Number(member, DW_AT_data_member_location).value_or(0),
          .type = TypeOf(member),
          .bit_size = Number(member, DW_AT_bit_size).value_or(0)};
      described.bit_offset = BitOffset(member, described);
      if (described.bit_size != 0) described.offset = described.bit_offset / 8;
      // A virtual base has no fixed place.
      type.hides_members |=
          described.bit_size == 0 && type.kind == Type::Kind::kStruct &&
          !Number(member, DW_AT_data_member_location).has_value();
      type.members.push_back(std::move(described));
    });
  }

  std::string own_image_;
  absl::StatusOr<ElfFile> elf_;
  uint64_t allowance_ = 0;
  int depth_ = 0;
  bool is_past_limit_ = false;
  bool is_split_ = false;
  Dwarf* dwarf_ = nullptr;
  absl::flat_hash_map<std::string, Dwarf_Die> functions_;
  absl::flat_hash_map<uint64_t, Dwarf_Die> variables_;
  absl::flat_hash_map<const void*, const Type*> types_;
  // By name, since each unit describes a class anew.
  absl::flat_hash_set<std::string> base_classes_;
  absl::flat_hash_map<std::string, std::string_view> signatures_;
  std::map<std::string, Fortran> fortran_;
  std::deque<Type> storage_;
  const Type void_ = {.name = "void"};
};

DebugInfo::DebugInfo(std::string_view image)
    : reader_(std::make_unique<Reader>(image)) {}

DebugInfo::~DebugInfo() = default;

std::optional<std::vector<KernelParameter>> DebugInfo::Parameters(
    std::string_view kernel_symbol) {
  std::vector<KernelParameter> parameters;
  if (const Reader::Fortran* fortran = reader_->FortranKernel(kernel_symbol)) {
    for (const auto& parameter : fortran->signature.parameters()) {
      const size_t type =
          std::min<size_t>(parameter.type(), fortran->types.size() - 1);
      parameters.push_back(
          {parameter.name(), &fortran->types[type], &parameter});
    }
    return parameters;
  }
  // The kernel itself takes every scalar as a 64-bit integer. With -g it wraps
  // a function that has the source's types.
  const std::optional<Dwarf_Die> function =
      reader_->Function(absl::StrCat(kernel_symbol, "_debug__"));
  if (!function.has_value()) return std::nullopt;
  reader_->ForEachChild(*function, [&](Dwarf_Die die) {
    if (dwarf_tag(&die) == DW_TAG_formal_parameter) {
      parameters.push_back({reader_->NameOf(die), reader_->TypeOf(die)});
    }
  });
  if (reader_->is_past_limit()) return std::nullopt;
  // The host's version of a kernel has no launch environment.
  std::erase_if(parameters, [](const KernelParameter& parameter) {
    return parameter.name == "dyn_ptr";
  });
  return parameters;
}

std::string DebugInfo::SourceFile(std::string_view kernel_symbol) {
  if (const Reader::Fortran* fortran = reader_->FortranKernel(kernel_symbol))
    return fortran->signature.file();
  std::optional<Dwarf_Die> function =
      reader_->Function(std::string(kernel_symbol));
  if (!function.has_value()) return "";
  // dwarf_decl_file would take DWARF 5's file 0 for "none".
  const std::optional<uint64_t> index = Number(*function, DW_AT_decl_file);
  Dwarf_Die unit;
  Dwarf_Files* files = nullptr;
  if (!index.has_value() ||
      dwarf_diecu(&*function, &unit, nullptr, nullptr) == nullptr ||
      dwarf_getsrcfiles(&unit, &files, nullptr) != 0) {
    return "";
  }
  const char* file = dwarf_filesrc(files, *index, nullptr, nullptr);
  return file == nullptr ? "" : file;
}

const Type* DebugInfo::FortranVariableType(std::string_view symbol) {
  const auto described = Parameters(symbol);
  return described.has_value() && described->size() == 1
             ? described->front().type
             : nullptr;
}

bool DebugInfo::is_split() const { return reader_->is_split(); }

const Type* DebugInfo::VariableType(uint64_t value) {
  return reader_->Variable(value);
}

}  // namespace omprr
