#include "runtime/device_selector.h"

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/status_macros.h"
#include "runtime/backends.h"
#include "runtime/plugin_loader.h"

namespace omprr {

std::string_view CanonicalBackend(std::string_view name) {
  const BackendTraits* backend = FindBackend(name);
  return backend == nullptr ? name : backend->name;
}

absl::StatusOr<DeviceSelector> DeviceSelector::Parse(std::string_view text) {
  DeviceSelector selector;
  selector.text_ = text;
  const std::string context = absl::StrCat("device selector '", text, "'");
  const std::string lower = absl::AsciiStrToLower(text);
  for (const std::string_view term :
       absl::StrSplit(lower, ';', absl::SkipWhitespace())) {
    RETURN_IF_ERROR(WithContext(context, selector.AddTerms(term)));
  }
  if (selector.included_.empty() && selector.excluded_.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat(context, " is empty; try host, cuda:0 or *:gpu"));
  }
  if (selector.included_.empty()) selector.included_.push_back({"*", "*"});
  return selector;
}

absl::StatusOr<DeviceSelector> DeviceSelector::ParseForRecording(
    std::string_view text) {
  ASSIGN_OR_RETURN(DeviceSelector selector, Parse(text));
  for (const BackendTraits& backend : kBackendTable) {
    if (!backend.is_replay_only || !selector.Allows(backend.name)) continue;
    return absl::InvalidArgumentError(
        absl::StrCat(backend.name,
                     " is only for replay, since a program runs on its own "
                     "libomptarget; record on ",
                     GpuBackendChoices("*:gpu"), ", then replay with --device ",
                     backend.name));
  }
  return selector;
}

absl::Status DeviceSelector::AddTerms(std::string_view text) {
  text = absl::StripAsciiWhitespace(text);
  std::vector<Term>& terms =
      absl::ConsumePrefix(&text, "!") ? excluded_ : included_;
  if (text == "gpu") text = "*:gpu";
  const size_t colon = text.find(':');
  const std::string backend(
      CanonicalBackend(absl::StripAsciiWhitespace(text.substr(0, colon))));
  if (backend != "*" && FindBackend(backend) == nullptr) {
    return absl::InvalidArgumentError(absl::StrCat(
        "unknown backend '", backend, "'; use ", BackendChoices("*")));
  }
  const std::string_view devices =
      colon == std::string_view::npos ? "*" : text.substr(colon + 1);
  for (std::string_view device : absl::StrSplit(devices, ',')) {
    device = absl::StripAsciiWhitespace(device);
    if (device == "*" || device == "cpu" || device == "gpu") {
      terms.push_back({backend, std::string(device)});
    } else if (uint32_t index = 0; absl::SimpleAtoi(device, &index)) {
      terms.push_back({backend, "*", index});
    } else {
      return absl::InvalidArgumentError(absl::StrCat(
          "unknown device '", device, "'; use a number, cpu, gpu or *"));
    }
  }
  return absl::OkStatus();
}

bool DeviceSelector::Term::Covers(std::string_view name) const {
  return (backend == name ||
          (backend == "*" && !TraitsOf(name).is_replay_only)) &&
         (kind == "*" || (kind == "cpu") == IsCpu(name));
}

std::optional<int> DeviceSelector::Rank(std::string_view backend,
                                        uint32_t index) const {
  const auto covers = [&](const Term& t) { return t.Covers(backend, index); };
  const auto term = absl::c_find_if(included_, covers);
  if (term == included_.end() || absl::c_any_of(excluded_, covers)) {
    return std::nullopt;
  }
  return term - included_.begin();
}

bool DeviceSelector::AnyDescribes(const std::vector<Term>& terms,
                                  const pb::Device& device) {
  const DevicePath path = PathTo(device);
  return absl::c_any_of(terms, [&](const Term& term) {
    return term.Covers(path.backend, path.index) ||
           term.Covers(device.backend(), device.index());
  });
}

std::optional<int> DeviceSelector::Rank(const pb::Device& device) const {
  if (AnyDescribes(excluded_, device)) return std::nullopt;
  const DevicePath path = PathTo(device);
  return Rank(path.backend, path.index);
}

bool DeviceSelector::Describes(const pb::Device& device) const {
  return AnyDescribes(included_, device) && !AnyDescribes(excluded_, device);
}

bool DeviceSelector::Allows(std::string_view backend) const {
  return absl::c_any_of(included_,
                        [&](const Term& t) { return t.Covers(backend); }) &&
         absl::c_none_of(excluded_, [&](const Term& t) {
           return t.Covers(backend) && !t.index.has_value();
         });
}

}  // namespace omprr
