#include "replayer/verdict/findings.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace omprr {
namespace {

// Of each kind and severity, so that no flood of one hides another.
constexpr int kMostFindings = 16;

}  // namespace

bool HasErrors(const pb::Judgement& judgement) {
  return std::ranges::any_of(judgement.findings(), Fails);
}

size_t GroupFindings(std::vector<pb::Finding>& findings) {
  std::map<std::tuple<std::string, uint32_t, std::string, std::string>,
           pb::Finding>
      groups;
  for (const pb::Finding& finding : findings) {
    const auto [group, is_new] = groups.try_emplace(
        {finding.file(), finding.line(), finding.kind(), finding.variable()},
        finding);
    if (is_new) continue;
    const uint64_t count = group->second.count() + finding.count();
    if (finding.is_error() && !group->second.is_error())
      group->second = finding;
    group->second.set_count(count);
  }
  findings.clear();
  for (const bool is_error : {true, false}) {
    std::map<std::string, int> counts;
    for (const auto& [key, finding] : groups) {
      if (finding.is_error() == is_error &&
          ++counts[finding.kind()] <= kMostFindings)
        findings.push_back(finding);
    }
  }
  return groups.size() - findings.size();
}

}  // namespace omprr
