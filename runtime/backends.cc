#include "runtime/backends.h"

#include <algorithm>

namespace omprr {
namespace {

constexpr BackendTraits kUnknownBackend = {};

std::string Choices(std::vector<std::string_view> names,
                    std::string_view extra) {
  if (!extra.empty()) names.push_back(extra);
  std::string text;
  for (size_t i = 0; i < names.size(); ++i) {
    if (i > 0) text += i + 1 == names.size() ? " or " : ", ";
    text += names[i];
  }
  return text;
}

}  // namespace

const BackendTraits& TraitsOf(std::string_view backend) {
  for (const BackendTraits& row : kBackendTable) {
    if (row.name == backend) return row;
  }
  return kUnknownBackend;
}

bool IsVendorGpu(std::string_view backend) {
  return !TraitsOf(backend).architecture_prefix.empty();
}

const BackendTraits* FindBackend(std::string_view name) {
  if (name.empty()) return nullptr;  // As an unused alias is.
  for (const BackendTraits& row : kBackendTable) {
    if (row.name == name || std::ranges::count(row.aliases, name) > 0)
      return &row;
  }
  return nullptr;
}

const BackendTraits* FindGpuBackend(std::string_view architecture) {
  for (const BackendTraits& row : kBackendTable) {
    if (IsVendorGpu(row.name) &&
        architecture.starts_with(row.architecture_prefix)) {
      return &row;
    }
  }
  return nullptr;
}

std::vector<std::string_view> BackendsInDebugInfoOrder() {
  std::vector<std::string_view> names;
  for (const BackendTraits& row : kBackendTable) {
    if (!row.is_replay_only) names.push_back(row.name);
  }
  std::ranges::sort(names, {}, [](std::string_view name) {
    return TraitsOf(name).debug_info_order;
  });
  return names;
}

std::string BackendChoices(std::string_view extra) {
  return Choices({kBackends.begin(), kBackends.end()}, extra);
}

std::string GpuBackendChoices(std::string_view extra) {
  std::vector<std::string_view> names;
  std::ranges::copy_if(kBackends, std::back_inserter(names), IsVendorGpu);
  return Choices(names, extra);
}

}  // namespace omprr
