#include "replayer/verdict/policy.h"

#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/text_format.h>

#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "base/status_macros.h"
#include "formats/image/kernel_name.h"
#include "formats/storage/limited_file.h"
#include "replayer/verdict/findings.h"
#include "replayer/verdict/policy.pb.h"

namespace omprr {
namespace {

using google::protobuf::TextFormat;

constexpr uint64_t kLargestFile = 1 << 20;
constexpr int kMostRules = 4096;

const Type* NamedType(std::string_view name) {
  using Kind = Type::Kind;
  static const auto* const kTypes = new std::vector<Type>{
      {Kind::kFloat, "float", 4},     {Kind::kFloat, "double", 8},
      {Kind::kSigned, "int8", 1},     {Kind::kSigned, "int16", 2},
      {Kind::kSigned, "int32", 4},    {Kind::kSigned, "int64", 8},
      {Kind::kUnsigned, "uint8", 1},  {Kind::kUnsigned, "uint16", 2},
      {Kind::kUnsigned, "uint32", 4}, {Kind::kUnsigned, "uint64", 8}};
  for (const Type& type : *kTypes) {
    if (type.name == name) return &type;
  }
  return nullptr;
}

// Both count from 0.
std::string Place(const std::string& path, int line, int column) {
  return absl::StrCat(path, ":", line + 1, ":", column + 1);
}

class FirstError : public google::protobuf::io::ErrorCollector {
 public:
  explicit FirstError(const std::string& path) : path_(path) {}

  void AddError(int line, int column, const std::string& message) override {
    status.Update(absl::InvalidArgumentError(
        absl::StrCat(Place(path_, line, column), ": ", message)));
  }

  absl::Status status;

 private:
  const std::string& path_;
};

// The field at fault, and what is wrong with it.
std::optional<std::pair<int, std::string>> FindMistake(const pb::Rule& rule) {
  using Rule = pb::Rule;
  if (rule.has_type() && NamedType(rule.type()) == nullptr) {
    return {
        {Rule::kTypeFieldNumber,
         "unknown type; use float, double, int8 to int64, or uint8 to uint64"}};
  }
  for (const auto& [field, value] :
       {std::pair<int, double>(Rule::kAbsoluteFieldNumber, rule.absolute()),
        {Rule::kRelativeFieldNumber, rule.relative()}}) {
    if (!std::isfinite(value) || value < 0)
      return {{field, "a tolerance must be finite, and not negative"}};
  }
  if ((rule.has_expect() || rule.skip()) && rule.reason().empty()) {
    return {{rule.skip() ? Rule::kSkipFieldNumber : Rule::kExpectFieldNumber,
             "add a `reason` to this rule"}};
  }
  if (rule.has_finding() &&
      std::ranges::count(kFindingKinds, rule.finding()) == 0) {
    return {{Rule::kFindingFieldNumber,
             "unknown finding; use race, uninitialised_read, out_of_bounds, "
             "unmapped_pointer, stale_on_device or never_copied_back"}};
  }
  if (rule.has_finding() && rule.reason().empty())
    return {{Rule::kFindingFieldNumber, "add a `reason` to this rule"}};
  if (rule.has_position() && rule.position() == 0)
    return {{Rule::kPositionFieldNumber, "a position counts from 1"}};
  if (rule.skip() && rule.has_variable()) {
    return {
        {Rule::kSkipFieldNumber,
         "only a whole kernel can be skipped; for a variable, use `expect`"}};
  }
  return std::nullopt;
}

}  // namespace

KernelPosition PositionOf(const std::string& symbol,
                          const std::vector<std::string>& all) {
  const KernelName name = KernelName::Of(symbol);
  KernelPosition position;
  for (const std::string& other_symbol : all) {
    const KernelName other = KernelName::Of(other_symbol);
    if (other_symbol == symbol || other.file_id != name.file_id ||
        other.function != name.function)
      continue;
    ++position.count;
    position.number += std::pair(other.line, other.ordinal) <
                       std::pair(name.line, name.ordinal);
  }
  return position;
}

absl::StatusOr<Policy> Policy::Load(const std::string& path) {
  ASSIGN_OR_RETURN(const std::string file, ReadFileWithin(path, kLargestFile));
  return Parse(file, path);
}

absl::StatusOr<Policy> Policy::Parse(std::string_view file,
                                     const std::string& path) {
  if (file.starts_with("\xff\xfe") || file.starts_with("\xfe\xff")) {
    return absl::InvalidArgumentError(
        absl::StrCat(path, ": the file is in UTF-16; save it as UTF-8"));
  }
  pb::Policy parsed;
  FirstError errors(path);
  TextFormat::ParseInfoTree places;
  TextFormat::Parser parser;
  parser.RecordErrorsTo(&errors);
  parser.WriteLocationsTo(&places);
  // The parser ends a comment only at a line feed.
  const std::string lines = absl::StrReplaceAll(
      absl::StripPrefix(file, "\xef\xbb\xbf"), {{"\r\n", "\n"}, {"\r", "\n"}});
  if (!parser.ParseFromString(lines, &parsed)) {
    errors.AddError(0, 0, "malformed policy");
    return errors.status;
  }

  if (parsed.rule_size() > kMostRules) {
    return absl::InvalidArgumentError(
        absl::StrCat(path, ": it has more rules than the limit of ", kMostRules,
                     "; let one rule match several kernels"));
  }

  Policy policy;
  const auto* rule_field = pb::Policy::descriptor()->field(0);
  for (int i = 0; i < parsed.rule_size(); ++i) {
    const pb::Rule& text = parsed.rule(i);
    const auto place_of = [&](int field) {
      const auto at =
          places.GetTreeForNested(rule_field, i)
              ->GetLocation(pb::Rule::descriptor()->FindFieldByNumber(field),
                            -1);
      return Place(path, at.line, at.column);
    };
    if (const auto mistake = FindMistake(text)) {
      return absl::InvalidArgumentError(
          absl::StrCat(place_of(mistake->first), ": ", mistake->second));
    }
    const auto start = places.GetLocation(rule_field, i);
    Rule& rule = policy.rules_.emplace_back(
        Rule{.place = Place(path, start.line, start.column),
             .type = NamedType(text.type()),
             .finding = text.finding(),
             .reason = text.reason()});
    ASSIGN_OR_RETURN(rule.kernels,
                     WithContext(place_of(pb::Rule::kKernelFieldNumber),
                                 KernelFilter::Parse(text.kernel())));
    if (text.has_device()) {
      ASSIGN_OR_RETURN(rule.devices,
                       WithContext(place_of(pb::Rule::kDeviceFieldNumber),
                                   DeviceSelector::Parse(text.device())));
    }
    if (text.has_position()) rule.position = text.position();
    policy.has_positions_ |= text.has_position();
    if (text.has_variable()) rule.variable = text.variable();
    if (text.has_ulp()) rule.tolerance.ulp = text.ulp();
    if (text.has_absolute()) rule.tolerance.absolute = text.absolute();
    if (text.has_relative()) rule.tolerance.relative = text.relative();
    if (text.has_nans_equal()) rule.nans_equal = text.nans_equal();
    if (text.has_expect())
      rule.may_vary = text.expect() == pb::Rule::NONDETERMINISTIC;
    if (text.has_skip()) rule.skip = text.skip();
  }
  return policy;
}

bool Policy::Applies(Rule& rule, const Subject& subject,
                     const std::string* name) const {
  const auto has_position = [&] {
    const auto position = positions_.find(subject.kernel.symbol());
    return position != positions_.end() && position->second == rule.position;
  };
  const bool applies =
      (!rule.variable.has_value() ||
       (name != nullptr && *name == *rule.variable)) &&
      (!rule.devices.has_value() || rule.devices->Describes(subject.device)) &&
      (!rule.position.has_value() || has_position()) &&
      rule.kernels.Matches(subject.kernel);
  rule.used |= applies;
  return applies;
}

std::optional<std::string> Policy::Skips(const Subject& subject) {
  std::optional<std::string> reason;
  for (Rule& rule : rules_) {
    if (Applies(rule, subject, nullptr) && rule.skip.has_value())
      reason = *rule.skip ? std::optional(rule.reason) : std::nullopt;
  }
  return reason;
}

const Type* Policy::TypeOf(const Subject& subject,
                           const std::string& variable) {
  const Type* type = nullptr;
  for (Rule& rule : rules_) {
    if (Applies(rule, subject, &variable) && rule.type != nullptr)
      type = rule.type;
  }
  return type;
}

Allowance Policy::For(const Subject& subject, const std::string& variable) {
  Allowance allowance;
  bool nans_equal = false;
  for (Rule& rule : rules_) {
    if (!Applies(rule, subject, &variable)) continue;
    // A value passes within any one limit, so keeping an earlier rule's would
    // undo a tighter one.
    const Tolerance& limits = rule.tolerance;
    if (limits.ulp || limits.absolute || limits.relative)
      allowance.tolerance = limits;
    nans_equal = rule.nans_equal.value_or(nans_equal);
    if (!rule.finding.empty())
      allowance.expected_findings[rule.finding] = rule.reason;
    if (rule.may_vary.has_value()) {
      allowance.expected_because = rule.reason;
      allowance.may_vary = *rule.may_vary;
    }
  }
  allowance.tolerance.nans_equal = nans_equal;
  return allowance;
}

std::vector<std::string> Policy::UnusedRules() const {
  std::vector<std::string> sentences;
  for (const Rule& rule : rules_) {
    if (!rule.used)
      sentences.push_back(
          absl::StrCat(rule.place, ": this rule matched nothing"));
  }
  return sentences;
}

}  // namespace omprr
