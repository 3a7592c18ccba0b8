#include "replayer/report/sarif.h"

#include <filesystem>
#include <nlohmann/json.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "formats/image/kernel_name.h"
#include "formats/image/source_path.h"
#include "replayer/report/finding_list.h"
#include "replayer/report/names.h"
#include "replayer/verdict/findings.h"

namespace omprr {
namespace {

using Json = nlohmann::ordered_json;

std::string Uri(const std::string& file) {
  std::error_code error;
  std::filesystem::path path =
      std::filesystem::path(SourcePathHere(file)).lexically_normal();
  const std::filesystem::path relative =
      path.lexically_relative(std::filesystem::current_path(error));
  if (!relative.empty() && *relative.begin() != "..") path = relative;
  std::string uri = path.is_absolute() ? "file://" : "";
  for (const unsigned char byte : path.string()) {
    uri += absl::ascii_isalnum(byte) ||
                   absl::StrContains("/-._~", static_cast<char>(byte))
               ? std::string(1, byte)
               : absl::StrFormat("%%%02X", byte);
  }
  return uri;
}

Json Location(const std::string& file, uint32_t line) {
  return {{"physicalLocation",
           {{"artifactLocation", {{"uri", Uri(file)}}},
            {"region", {{"startLine", line}}}}}};
}

// Brackets would make a link, and braces a placeholder.
Json Message(const std::string& text) {
  return {{"text", absl::StrReplaceAll(text, {{"\\", "\\\\"},
                                              {"[", "\\["},
                                              {"]", "\\]"},
                                              {"{", "{{"},
                                              {"}", "}}"}})}};
}

Json Result(const ListedFinding& listed) {
  const pb::Finding& finding = *listed.finding;
  const pb::Kernel& kernel = listed.row->kernel();
  Json result = {{"ruleId", finding.kind()},
                 {"level", SeverityName(finding)},
                 {"message", Message(absl::StrCat(
                                 "In ", NameLaunch(listed.row->index(), kernel),
                                 ", ", finding.text(), ". To mend it, ",
                                 finding.remedy(), "."))},
                 {"locations", Json::array()},
                 {"relatedLocations", Json::array()},
                 {"occurrenceCount", listed.launches}};
  if (finding.has_line()) {
    result["locations"].push_back(Location(finding.file(), finding.line()));
  } else if (kernel.has_file()) {
    result["locations"].push_back(
        Location(kernel.file(), KernelName::Of(kernel.symbol()).line));
  }
  for (const pb::Finding::Access& access : finding.accesses()) {
    if (access.has_line() &&
        (access.line() != finding.line() || access.file() != finding.file()))
      result["relatedLocations"].push_back(
          Location(access.file(), access.line()));
  }
  if (finding.has_expected_because()) {
    result["suppressions"].push_back(
        {{"kind", "external"}, {"justification", finding.expected_because()}});
  }
  return result;
}

}  // namespace

std::string SarifReport(const pb::Report& report) {
  Json rules = Json::array();
  for (const std::string_view kind : kFindingKinds)
    rules.push_back({{"id", kind}});
  Json results = Json::array();
  for (const ListedFinding& listed : ListFindings(report))
    results.push_back(Result(listed));
  const Json run = {
      {"tool", {{"driver", {{"name", "omprr"}, {"rules", rules}}}}},
      {"invocations",
       Json::array({{{"executionSuccessful", !report.has_error()}}})},
      {"results", results}};
  return Json{{"version", "2.1.0"}, {"runs", Json::array({run})}}.dump(
             2, ' ', false, Json::error_handler_t::replace) +
         "\n";
}

}  // namespace omprr
