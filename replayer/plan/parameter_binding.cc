#include "replayer/plan/parameter_binding.h"

#include <climits>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "base/bytes.h"

namespace omprr {
namespace {

absl::Status CannotBind(std::string_view cause) {
  return absl::FailedPreconditionError(
      absl::StrCat("cannot bind the parameters of the new kernel: ", cause));
}

// Clang calls every array bound "vla", and puts it just before its array.
std::vector<std::string> Qualified(std::vector<std::string> names) {
  std::string owner;
  for (size_t i = names.size(); i-- > 0;) {
    if (names[i] == "vla") names[i] = absl::StrCat("a bound of ", owner);
    owner = names[i];
  }
  return names;
}

std::vector<std::string> NamesOf(
    const std::vector<KernelParameter>& signature) {
  std::vector<std::string> names;
  names.reserve(signature.size());
  for (const KernelParameter& parameter : signature) {
    names.push_back(parameter.name);
  }
  return Qualified(std::move(names));
}

// All that can be checked when the recorded program had only line tables.
std::optional<std::string> UntypedDifference(const pb::Parameter& recorded,
                                             const Type& type) {
  if (!type.is_address()) {
    if (recorded.kind() == pb::Parameter::LITERAL &&
        recorded.size() == type.size && type.is_number()) {
      return std::nullopt;
    }
    return "it is passed in another way, or has another size";
  }
  if (recorded.kind() == pb::Parameter::LITERAL &&
      recorded.size() != kWordSize) {
    return "it was passed by value";
  }
  const Type* target = &type;
  while (target->element != nullptr) target = target->element;
  if (target->is_number()) return std::nullopt;
  return absl::StrCat("the recorded layout of ", target->name,
                      " is unknown (record a program built with -g)");
}

// The recorded parameter that takes the place of names[position].
absl::StatusOr<int> Find(const pb::Inputs& inputs,
                         const std::vector<std::string>& recorded,
                         const std::vector<std::string>& names,
                         size_t position) {
  const std::string& name = names[position];
  std::vector<int> found;
  for (size_t i = 0; i < recorded.size(); ++i) {
    if (recorded[i] == name) found.push_back(static_cast<int>(i));
  }
  if (found.empty()) {
    return CannotBind(absl::StrCat("it uses ", name,
                                   ", which the recorded launch did not pass"));
  }
  // Clause values, such as num_teams's, all have one name.
  const bool interchangeable = absl::c_all_of(found, [&](int i) {
    return inputs.parameters(i).value() == inputs.parameters(found[0]).value();
  });
  if (interchangeable) return found[0];
  if (recorded == names) return static_cast<int>(position);
  return CannotBind(
      absl::StrCat("several are called ", name, ", and the list has changed"));
}

}  // namespace

int PointerDepth(const pb::Inputs& inputs) {
  return absl::c_any_of(inputs.regions(),
                        [](const pb::Region& region) {
                          return region.attachments_size() > 0 ||
                                 region.address_like_words() > 0;
                        })
             ? INT_MAX - 1
             : 0;
}

absl::StatusOr<std::vector<int>> BindParameters(const pb::Inputs& inputs,
                                                const Signature& recorded,
                                                const Signature& rebuilt) {
  if (!rebuilt.has_value()) {
    return CannotBind(
        "its image does not name them; build it with -g, or Fortran with the "
        "flags of `omprr flags`. NVIDIA code is named "
        "only at -O0, or by the executable that holds it");
  }
  std::vector<std::string> recorded_names;
  if (recorded.has_value()) {
    recorded_names = NamesOf(*recorded);
  } else {
    for (const pb::Parameter& parameter : inputs.parameters()) {
      recorded_names.push_back(parameter.name());
    }
    if (absl::c_linear_search(recorded_names, "")) {
      return CannotBind(
          "the capture does not name them; record a program built with -g");
    }
  }

  const std::vector<std::string> names = NamesOf(*rebuilt);
  std::vector<int> order;
  for (size_t i = 0; i < names.size(); ++i) {
    const absl::StatusOr<int> source = Find(inputs, recorded_names, names, i);
    if (!source.ok()) return source.status();
    const pb::Parameter& parameter = inputs.parameters(*source);
    const Type& type = *(*rebuilt)[i].type;
    const bool leads_nowhere = parameter.value() == 0;
    const std::optional<std::string> difference =
        recorded.has_value()
            ? LayoutDifference(*(*recorded)[*source].type, type,
                               leads_nowhere ? 0 : 1 + PointerDepth(inputs))
            : UntypedDifference(parameter, type);
    if (difference.has_value()) {
      return CannotBind(absl::StrCat(names[i], ": ", *difference));
    }
    order.push_back(*source);
  }
  return order;
}

}  // namespace omprr
