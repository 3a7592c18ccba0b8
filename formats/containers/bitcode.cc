#include "formats/containers/bitcode.h"

#include <charconv>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/bytes.h"
#include "base/status_macros.h"
#include "formats/containers/bitcode_types.h"

namespace omprr {
namespace {

using bitstream::Malformed;
using bitstream::Record;

constexpr uint64_t kMostSymbols = 1 << 22;
constexpr uint64_t kMostTypeParts = 1 << 23;
// Symbols may share their names' bytes, up to this many times the file.
constexpr uint64_t kMostSharing = 16;

enum Block : uint8_t {
  kModule = 8,
  kAttributeGroups = 10,
  kIdentification = 13,
  kTypes = 17,
  kStrings = 23,
};

enum ModuleRecord : uint8_t {
  kVersion = 1,
  kTriple = 2,
  kDataLayout = 3,
  kVariable = 7,
  kFunction = 8,
};
constexpr uint64_t kProducerRecord = 1;

// The operands of a variable's or a function's record.
enum Field : uint8_t {
  kNameOffset = 0,
  kNameSize = 1,
  kType = 2,
  kFlags = 3,
  kInitialiser = 4,  // Of a function: whether it is only declared.
  kLinkage = 5,
  kVisibility = 8,
  kThreadLocal = 9,
};

enum Linkage : uint8_t {
  kExternal = 0,
  kInternal = 3,
  kPrivate = 9,
  kAvailableElsewhere = 12,
  kWeak = 16,
  kWeakOdr = 17,
  kLinkOnce = 18,
  kLinkOnceOdr = 19,
};
constexpr uint64_t kProtected = 2;

uint64_t ExportedLinkage(uint64_t linkage) {
  switch (linkage) {
    case kInternal:
    case kPrivate:
      return kExternal;
    case kLinkOnce:
      return kWeak;
    case kLinkOnceOdr:
      return kWeakOdr;
    default:
      return linkage;
  }
}

// In a group, a key and its value each end with a NUL.
std::string_view Attribute(std::string_view group, std::string_view key) {
  const size_t at = group.find(std::string(key) + '\0');
  if (at == std::string_view::npos) return "";
  group.remove_prefix(at + key.size() + 1);
  return group.substr(0, group.find('\0'));
}

}  // namespace

class Bitcode::Reader {
 public:
  absl::StatusOr<Bitcode> Read(std::string_view bytes) {
    constexpr uint64_t kBlocks[] = {kModule, kAttributeGroups, kIdentification,
                                    kTypes, kStrings};
    code_.bytes_ = bytes;
    RETURN_IF_ERROR(bitstream::ForEachRecord(
        bytes, kBlocks, [&](const Record& record) { return Take(record); }));
    if (!has_module_) return Malformed("it has no module");
    RETURN_IF_ERROR(Resolve());
    return std::move(code_);
  }

 private:
  // Names and sizes come later in the file than the symbols.
  struct Pending {
    uint64_t name_offset;
    uint64_t name_size;
    uint64_t type;
  };

  absl::Status Take(const Record& record) {
    if (record.block == kModule) return TakeFromModule(record);
    if (record.block == kTypes) {
      type_parts_ += 1 + record.operands.size();
      if (type_parts_ > kMostTypeParts) return Malformed("too many types");
      types_.Add(record);
    } else if (record.block == kStrings) {
      strings_ = record.blob;
    } else if (record.block == kAttributeGroups) {
      if (code_.processor_.empty()) TakeTarget(record.Text());
    } else if (record.code == kProducerRecord) {
      const std::string producer = record.Text();  // "LLVM19.1.7"
      const std::string_view version = absl::StripPrefix(producer, "LLVM");
      std::from_chars(version.begin(), version.end(), code_.llvm_version_);
    }
    return absl::OkStatus();
  }

  void TakeTarget(std::string_view group) {
    code_.processor_ = Attribute(group, "target-cpu");
    code_.features_ = absl::StrSplit(Attribute(group, "target-features"), ',',
                                     absl::SkipEmpty());
  }

  absl::Status TakeFromModule(const Record& record) {
    if (record.code == kVersion) {
      if (std::exchange(has_module_, true)) {
        return Malformed("it has several modules; join them with llvm-link");
      }
      if (record.operands.empty() || record.operands[0].value != 2) {
        return Malformed("its module has an unknown version");
      }
    } else if (record.code == kTriple) {
      code_.triple_ = record.Text();
    } else if (record.code == kDataLayout) {
      data_layout_ = record.Text();
    } else if (record.code == kVariable || record.code == kFunction) {
      return TakeSymbol(record);
    }
    return absl::OkStatus();
  }

  absl::Status TakeSymbol(const Record& record) {
    const std::vector<bitstream::Operand>& fields = record.operands;
    if (fields.size() <= kLinkage) return Malformed("a symbol is cut short");
    if (functions_.size() + variables_.size() == kMostSymbols) {
      return Malformed("too many symbols");
    }
    const Pending pending = {fields[kNameOffset].value, fields[kNameSize].value,
                             fields[kType].value};
    const uint64_t linkage = fields[kLinkage].value;
    if (record.code == kFunction) {
      functions_.push_back(pending);
      code_.functions_.push_back(
          {.is_defined = fields[kInitialiser].value == 0,
           .is_local = linkage == kInternal || linkage == kPrivate});
    } else if (fields[kInitialiser].value != 0 &&
               linkage != kAvailableElsewhere) {
      variables_.push_back(pending);
      Variable& variable = code_.variables_.emplace_back(
          Variable{.address_space = fields[kFlags].value >> 2,
                   .is_constant = (fields[kFlags].value & 1) != 0,
                   .linkage = fields[kLinkage]});
      if (fields.size() > kThreadLocal) {
        variable.visibility = fields[kVisibility];
        variable.is_thread_local = fields[kThreadLocal].value != 0;
      }
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::string_view> NameOf(const Pending& symbol) {
    if (!Fits(symbol.name_offset, symbol.name_size, strings_.size())) {
      return Malformed("a name lies outside the string table");
    }
    name_bytes_ += symbol.name_size;
    if (name_bytes_ > kMostSharing * code_.bytes_.size())
      return Malformed("its names are too long");
    return strings_.substr(symbol.name_offset, symbol.name_size);
  }

  absl::Status Resolve() {
    for (size_t i = 0; i < functions_.size(); ++i) {
      ASSIGN_OR_RETURN(code_.functions_[i].name, NameOf(functions_[i]));
    }
    const std::vector<std::optional<uint64_t>> sizes =
        types_.Sizes(data_layout_);
    for (size_t i = 0; i < variables_.size(); ++i) {
      ASSIGN_OR_RETURN(code_.variables_[i].name, NameOf(variables_[i]));
      if (variables_[i].type >= sizes.size()) {
        return Malformed("a variable has no type");
      }
      code_.variables_[i].size = sizes[variables_[i].type];
    }
    return absl::OkStatus();
  }

  Bitcode code_;
  bool has_module_ = false;
  BitcodeTypes types_;
  uint64_t type_parts_ = 0;
  std::string data_layout_;
  std::string_view strings_;
  uint64_t name_bytes_ = 0;
  std::vector<Pending> functions_;
  std::vector<Pending> variables_;
};

absl::StatusOr<Bitcode> Bitcode::Parse(std::string_view bytes) {
  if (!HasMagic(bytes)) return absl::InvalidArgumentError("not LLVM bitcode");
  return Reader().Read(bytes);
}

absl::StatusOr<std::string> Bitcode::Export(
    absl::FunctionRef<bool(const Variable&)> is_chosen) const {
  // Each new value takes as many bits as the old, so no offset moves.
  std::string copy(bytes_);
  for (const Variable& variable : variables_) {
    if (variable.name.empty() || !is_chosen(variable)) continue;
    if (!bitstream::Overwrite(variable.linkage,
                              ExportedLinkage(variable.linkage.value), copy) ||
        (variable.visibility.has_value() &&
         !bitstream::Overwrite(*variable.visibility, kProtected, copy))) {
      return Malformed(absl::StrCat(variable.name, " cannot be exported"));
    }
    copy.replace(variable.name.data() - bytes_.data(), variable.name.size(),
                 ExportedName(variable.name));
  }
  return copy;
}

std::string Bitcode::ExportedName(std::string_view name) const {
  std::string exported(name);
  if (!triple_.starts_with("nvptx")) return exported;
  for (char& c : exported) {
    if (!absl::ascii_isalnum(c) && c != '_') c = '$';
  }
  return exported;
}

}  // namespace omprr
