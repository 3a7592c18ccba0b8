#include "replayer/plan/kernel_match.h"

#include <map>
#include <tuple>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/file.h"
#include "base/text.h"
#include "formats/image/kernel_name.h"

namespace omprr {
namespace {

constexpr size_t kMostCandidatesListed = 12;

struct Kernel {
  const KernelCandidate* candidate;
  KernelName name;

  auto Place() const {
    return std::tie(name.line, name.ordinal, name.function);
  }
};
using Kernels = std::vector<Kernel>;

// By source file, each in source order.
std::map<std::string, Kernels> ByFile(std::span<const KernelCandidate> all) {
  std::map<std::string, Kernels> files;
  for (const KernelCandidate& candidate : all) {
    const KernelName name = KernelName::Of(candidate.symbol);
    files[name.file_id].push_back({&candidate, name});
  }
  for (auto& [id, kernels] : files) {
    absl::c_sort(kernels, [](const Kernel& a, const Kernel& b) {
      return a.Place() < b.Place();
    });
  }
  return files;
}

// The kernels that an edit could confuse with those of `function`: its own, and
// other instances of the same template. In a `forall` these differ only by a
// lambda's number, which a new lambda shifts.
Kernels Siblings(const Kernels& file, const std::string& function) {
  Kernels siblings;
  for (const Kernel& kernel : file) {
    if (absl::c_any_of(file, [&](const Kernel& own) {
          return own.name.function == function &&
                 own.name.line == kernel.name.line;
        })) {
      siblings.push_back(kernel);
    }
  }
  return siblings;
}

bool SameShape(const Kernels& a, const Kernels& b) {
  return absl::c_equal(a, b, [](const Kernel& x, const Kernel& y) {
    return x.name.function == y.name.function &&
           x.name.ordinal == y.name.ordinal;
  });
}

std::string ListIds(const Kernels& kernels, bool as_symbols = false) {
  std::vector<std::string> ids;
  for (const Kernel& kernel : kernels) {
    if (ids.size() == kMostCandidatesListed) {
      ids.push_back(absl::StrCat("and ", kernels.size() - ids.size(), " more"));
      break;
    }
    ids.push_back(
        ShellQuoted(as_symbols ? kernel.candidate->symbol : kernel.name.Id()));
  }
  return ids.empty() ? "none" : absl::StrJoin(ids, ", ");
}

Kernels Flattened(std::span<const KernelCandidate> all) {
  Kernels kernels;
  for (const auto& [id, file] : ByFile(all)) {
    kernels.insert(kernels.end(), file.begin(), file.end());
  }
  return kernels;
}

absl::Status Doubt(std::string_view cause, const KernelName& name,
                   const std::string& candidates) {
  return absl::NotFoundError(
      absl::StrCat(cause, "; choose with --map-kernel ", ShellQuoted(name.Id()),
                   "=NEW, where NEW is one of: ", candidates));
}

}  // namespace

absl::StatusOr<KernelMatch> MatchKernel(
    const KernelCandidate& kernel, std::span<const KernelCandidate> recorded,
    std::span<const KernelCandidate> rebuilt) {
  const KernelName name = KernelName::Of(kernel.symbol);
  const std::string_view file_name = Basename(kernel.file);

  // Static functions in different files can share a name.
  std::vector<Kernels> groups;
  std::vector<Kernels> in_same_file;
  for (const auto& [id, file] : ByFile(rebuilt)) {
    const Kernels siblings = Siblings(file, name.function);
    if (siblings.empty()) continue;
    groups.push_back(siblings);
    if (!file_name.empty() &&
        Basename(siblings[0].candidate->file) == file_name) {
      in_same_file.push_back(siblings);
    }
  }
  if (groups.empty()) {
    return Doubt(
        absl::StrCat("the image has no kernel in ", Demangle(name.function)),
        name, ListIds(Flattened(rebuilt)));
  }
  std::map<std::string, Kernels> recorded_files = ByFile(recorded);
  const auto namesakes =
      absl::c_count_if(recorded_files, [&](const auto& file) {
        return !Siblings(file.second, name.function).empty();
      });
  if (in_same_file.size() != 1 && (groups.size() > 1 || namesakes > 1)) {
    Kernels all;
    for (const Kernels& group : groups) {
      all.insert(all.end(), group.begin(), group.end());
    }
    return Doubt(absl::StrCat("several source files have a function ",
                              Demangle(name.function)),
                 name, ListIds(all, /*as_symbols=*/true));
  }

  const Kernels& after = in_same_file.empty() ? groups[0] : in_same_file[0];
  const Kernels before = Siblings(recorded_files[name.file_id], name.function);
  const auto position = absl::c_find_if(before, [&](const Kernel& sibling) {
    return sibling.candidate->symbol == kernel.symbol;
  });
  if (position == before.end() || !SameShape(before, after)) {
    return Doubt("the kernels around it have changed, so the match is in doubt",
                 name, ListIds(after));
  }
  const Kernel& found = after[position - before.begin()];
  KernelMatch match = {.symbol = found.candidate->symbol};
  const std::string_view found_file = Basename(found.candidate->file);
  if (found.name.line != name.line ||
      (!file_name.empty() && !found_file.empty() && found_file != file_name)) {
    match.note = absl::StrCat("matched to the kernel at ",
                              found_file.empty() ? "line " : found_file,
                              found_file.empty() ? "" : ":", found.name.line,
                              " by its place in ", Demangle(name.function));
  }
  return match;
}

bool IsNameOf(std::string_view name, const KernelCandidate& kernel) {
  const KernelName parts = KernelName::Of(kernel.symbol);
  return name == kernel.symbol || name == parts.Id() ||
         name == parts.Readable() ||
         name == absl::StrCat(Basename(kernel.file), ":", parts.line);
}

absl::StatusOr<std::string> FindKernelByName(
    std::string_view name, std::span<const KernelCandidate> kernels) {
  const Kernels all = Flattened(kernels);
  Kernels found = all;
  std::erase_if(found,
                [&](const Kernel& k) { return !IsNameOf(name, *k.candidate); });
  if (found.size() == 1) return found[0].candidate->symbol;
  return absl::InvalidArgumentError(
      found.empty() ? absl::StrCat("no kernel is called '", name,
                                   "'; there are: ", ListIds(all))
                    : absl::StrCat("several kernels are called '", name,
                                   "'; use one of: ", ListIds(found, true)));
}

}  // namespace omprr
