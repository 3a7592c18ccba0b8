#include "formats/containers/bitstream.h"

#include <algorithm>

#include "base/bytes.h"
#include "base/status_macros.h"

namespace omprr::bitstream {
namespace {

constexpr uint64_t kMagicBits = 32;
constexpr int kMostNesting = 8;
constexpr uint64_t kMostOperands = 1 << 22;
constexpr uint64_t kMostAbbreviationParts = 256;
constexpr uint64_t kMostAbbreviations = 4096;

enum Item : uint8_t {
  kEndBlock,
  kEnterBlock,
  kDefineAbbreviation,
  kPlainRecord,
  kFirstAbbreviation,
};

struct Encoding {
  enum Kind : uint8_t { kLiteral, kFixed, kVariable, kArray, kChar6, kBlob };
  Kind kind;
  uint64_t value = 0;  // The literal, or the width.

  bool is_stored_number() const {
    return kind == kFixed || kind == kVariable || kind == kChar6;
  }
};
using Abbreviation = std::vector<Encoding>;

class Reader {
 public:
  Reader(std::string_view file, std::span<const uint64_t> blocks,
         absl::FunctionRef<absl::Status(const Record&)> visit)
      : file_(file), blocks_(blocks), visit_(visit) {}

  absl::Status ReadFile() {
    // Only padding can follow the last block.
    while (file_.find_first_not_of('\0', at_ / 8) != std::string_view::npos) {
      if (Fixed(2) != kEnterBlock) return Malformed("data outside a block");
      RETURN_IF_ERROR(EnterBlock(/*depth=*/1));
    }
    return absl::OkStatus();
  }

 private:
  uint64_t bits_left() const {
    return file_.size() * 8 - std::min<uint64_t>(at_, file_.size() * 8);
  }

  // After a failure, every read gives 0.
  uint64_t Fixed(uint64_t width) {
    is_broken_ |= width > bits_left();
    if (is_broken_) return 0;
    uint64_t value = 0;
    for (uint64_t i = 0; i < width; ++i, ++at_) {
      const uint64_t byte = static_cast<uint8_t>(file_[at_ / 8]);
      value |= (byte >> at_ % 8 & 1) << i;
    }
    return value;
  }

  uint64_t Variable(uint64_t width) {
    const uint64_t more = uint64_t{1} << (width - 1);
    uint64_t value = 0;
    for (uint64_t shift = 0; shift < 64; shift += width - 1) {
      const uint64_t chunk = Fixed(width);
      value |= (chunk & ~more) << shift;
      if ((chunk & more) == 0) return value;
    }
    is_broken_ = true;
    return 0;
  }

  Operand ReadOperand(const Encoding& encoding) {
    constexpr char kChar6[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
    const uint64_t start = at_;
    const auto width = static_cast<uint32_t>(encoding.value);
    switch (encoding.kind) {
      case Encoding::kFixed:
        return {Fixed(width), start, width};
      case Encoding::kVariable: {
        const uint64_t value = Variable(width);
        return {value, start, at_ - start == width ? width - 1 : 0};
      }
      case Encoding::kChar6:
        return {static_cast<uint64_t>(kChar6[Fixed(6)])};
      default:
        return {encoding.value};
    }
  }

  void ReadArray(const Encoding& element, Record& record) {
    const uint64_t count = Variable(6);
    is_broken_ |= count > std::min(kMostOperands, bits_left());
    for (uint64_t i = 0; i < count && !is_broken_; ++i) {
      record.operands.push_back(ReadOperand(element));
    }
  }

  void ReadBlob(Record& record) {
    const uint64_t size = Variable(6);
    at_ = RoundUp(at_, 32);
    is_broken_ |= !Fits(at_ / 8, size, file_.size());
    if (is_broken_) return;
    record.blob = file_.substr(at_ / 8, size);
    at_ = RoundUp(at_ + size * 8, 32);
  }

  Abbreviation ReadAbbreviation() {
    Abbreviation parts;
    const uint64_t count = Variable(5);
    is_broken_ |= count == 0 || count > kMostAbbreviationParts;
    for (uint64_t i = 0; i < count && !is_broken_; ++i) {
      if (Fixed(1) == 1) {
        parts.push_back({Encoding::kLiteral, Variable(8)});
        continue;
      }
      Encoding part = {static_cast<Encoding::Kind>(Fixed(3))};
      is_broken_ |= part.kind == Encoding::kLiteral ||
                    part.kind > Encoding::kBlob ||
                    (part.kind == Encoding::kArray && i + 2 != count);
      if (part.kind == Encoding::kFixed || part.kind == Encoding::kVariable) {
        part.value = Variable(5);
        is_broken_ |= part.value > 32 ||
                      (part.kind == Encoding::kVariable && part.value == 1);
        if (part.value == 0) part.kind = Encoding::kLiteral;
      }
      parts.push_back(part);
    }
    return parts;
  }

  void ReadAbbreviated(const Abbreviation& parts, Record& record) {
    record.code = ReadOperand(parts[0]).value;
    for (size_t i = 1; i < parts.size(); ++i) {
      if (parts[i].kind == Encoding::kArray) {
        is_broken_ |= !parts[++i].is_stored_number();
        ReadArray(parts[i], record);
      } else if (parts[i].kind == Encoding::kBlob) {
        ReadBlob(record);
      } else {
        record.operands.push_back(ReadOperand(parts[i]));
      }
    }
  }

  absl::Status EnterBlock(int depth) {
    const uint64_t block = Variable(8);
    const uint64_t width = Variable(4);
    at_ = RoundUp(at_, 32);
    const uint64_t bits = Fixed(32) * 32;
    if (is_broken_ || bits > bits_left()) return Malformed("it is cut short");
    const uint64_t end = at_ + bits;
    if (std::ranges::count(blocks_, block) > 0) {
      if (depth > kMostNesting || width < 2 || width > 32) {
        return Malformed("a block is nested too deeply, or has a bad header");
      }
      RETURN_IF_ERROR(ReadBlock(block, width, end, depth));
    }
    at_ = end;
    return absl::OkStatus();
  }

  absl::Status ReadBlock(uint64_t block, uint64_t width, uint64_t end,
                         int depth) {
    std::vector<Abbreviation> abbreviations;
    while (!is_broken_ && at_ < end) {
      const uint64_t item = Fixed(width);
      if (item == kEndBlock) {
        if (!is_broken_ && RoundUp(at_, 32) == end) return absl::OkStatus();
        break;
      }
      if (item == kEnterBlock) {
        RETURN_IF_ERROR(EnterBlock(depth + 1));
        continue;
      }
      if (item == kDefineAbbreviation) {
        is_broken_ |= abbreviations.size() == kMostAbbreviations;
        abbreviations.push_back(ReadAbbreviation());
        continue;
      }
      Record record = {.block = block};
      if (item == kPlainRecord) {
        record.code = Variable(6);
        ReadArray({Encoding::kVariable, 6}, record);
      } else if (item - kFirstAbbreviation < abbreviations.size()) {
        ReadAbbreviated(abbreviations[item - kFirstAbbreviation], record);
      } else {
        break;
      }
      if (!is_broken_) RETURN_IF_ERROR(visit_(record));
    }
    return Malformed(absl::StrCat("a bad record before byte ", at_ / 8 + 1));
  }

  std::string_view file_;
  std::span<const uint64_t> blocks_;
  absl::FunctionRef<absl::Status(const Record&)> visit_;
  uint64_t at_ = kMagicBits;
  bool is_broken_ = false;
};

}  // namespace

std::string Record::Text() const {
  std::string text;
  for (const Operand& operand : operands) {
    text += static_cast<char>(operand.value);
  }
  return text;
}

absl::Status ForEachRecord(
    std::string_view file, std::span<const uint64_t> blocks,
    absl::FunctionRef<absl::Status(const Record&)> visit) {
  return Reader(file, blocks, visit).ReadFile();
}

bool Overwrite(const Operand& operand, uint64_t value, std::string& file) {
  if (value == operand.value) return true;
  if (operand.width == 0 || value >> operand.width != 0) return false;
  for (uint32_t i = 0; i < operand.width; ++i) {
    const uint64_t bit = operand.first_bit + i;
    const uint64_t flip = (value ^ operand.value) >> i & 1;
    file[bit / 8] = static_cast<char>(file[bit / 8] ^ flip << bit % 8);
  }
  return true;
}

absl::Status Malformed(std::string_view cause) {
  return absl::InvalidArgumentError(
      absl::StrCat("malformed LLVM bitcode: ", cause));
}

}  // namespace omprr::bitstream
