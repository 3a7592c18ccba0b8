#include "replayer/compare/runs/hashed_run.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "base/text.h"

namespace omprr {
namespace {

template <size_t kWidth>
bool IsMadeOfFloats(const Type& type) {
  constexpr auto is_one = +[](const Type& part) {
    return part.kind == Type::Kind::kFloat && part.size == kWidth;
  };
  return HasPart(type, is_one) &&
         !HasPart(type, [](const Type& part) { return !is_one(part); });
}

// 0 if no summary describes it.
size_t WidthOf(const Shape& shape) {
  if (shape.type == nullptr) return 0;
  const int width = IsMadeOfFloats<sizeof(double)>(*shape.type) ? sizeof(double)
                    : IsMadeOfFloats<sizeof(float)>(*shape.type) ? sizeof(float)
                                                                 : 0;
  return width != 0 && shape.origin % width == 0 ? width : 0;
}

const pb::Summary* SummaryIn(const pb::VariableHash& hash, size_t width) {
  if (width == sizeof(double) && hash.has_doubles()) return &hash.doubles();
  if (width == sizeof(float) && hash.has_floats()) return &hash.floats();
  return nullptr;
}

const Type* Pointee(const Type* pointer) {
  return pointer != nullptr && pointer->is_address() ? pointer->element
                                                     : nullptr;
}

uint64_t CountNonFinite(const HashedValue& value) {
  return value.summary == nullptr
             ? 0
             : value.summary->nans() + value.summary->infinities();
}

}  // namespace

HashedLaunch HashedRun::Read(const HistoryEntry& entry) {
  const pb::Kernel& kernel = reader().kernels()[entry.launch.kernel_id()];
  const pb::Device& device = reader().devices()[entry.launch.device_id()];
  const Signature& signature = SignatureOf(entry.launch);
  HashedLaunch launch;
  std::map<std::string_view, int> uses;
  std::vector<Shape> shapes;
  for (const pb::VariableHash& hash : entry.launch.hashes()) {
    HashedValue value = {.hash = &hash, .replayed_name = hash.name()};
    Shape shape = {.origin = hash.origin()};
    if (hash.has_symbol()) {
      shape.type = GlobalType(kernel, hash.symbol());
    } else if (hash.has_holder() && hash.holder() < shapes.size()) {
      shape.type = Pointee(shapes[hash.holder()].TypeAt(hash.holder_offset()));
    } else if (hash.has_parameter() && signature.has_value() &&
               hash.parameter() < signature->size()) {
      const auto& [name, type, declaration] = (*signature)[hash.parameter()];
      shape.type = hash.is_literal() ? type : Pointee(type);
      value.replayed_name = name;
    }
    if (shape.type == nullptr)
      shape.type = policy_.TypeOf({kernel, device}, hash.name());
    shapes.push_back(shape);
    value.width = WidthOf(shape);
    value.summary = SummaryIn(hash, value.width);
    launch.before[{hash.name(), uses[hash.name()]++}] = value;
  }
  uses.clear();
  for (const pb::VariableHash& hash : entry.completion->hashes()) {
    const HashedLaunch::Values::key_type key = {hash.name(),
                                                uses[hash.name()]++};
    HashedValue& value = launch.after[key];
    if (const auto before = launch.before.find(key);
        before != launch.before.end()) {
      value = before->second;
      if (hash.hash() != value.hash->hash())
        value.summary = SummaryIn(hash, value.width);
    }
    value.hash = &hash;
  }
  return launch;
}

pb::Report::Row HashedRun::RowFor(const pb::Launch& launch) const {
  const pb::Process& process = reader().process();
  pb::Report::Row row;
  row.set_index(launch.index());
  *row.mutable_kernel() = reader().kernels()[launch.kernel_id()];
  row.set_ordinal(launch.ordinal());
  if (launch.has_label()) row.set_label(launch.label());
  if (process.has_rank()) row.set_rank(process.rank());
  row.set_run(reader().path());
  const pb::Device& device = launch.has_device_id()
                                 ? reader().devices()[launch.device_id()]
                                 : pb::Device::default_instance();
  std::string command = absl::StrCat(
      "omprr record -o launch-", launch.index(), ".omprr ",
      device.simulated() ? "--simulate " : "",
      device.has_backend()
          ? absl::StrCat("--device ", ShellQuoted(device.backend()), " ")
          : "",
      FlagsToCapture(row.kernel(), launch.ordinal()), " --");
  for (const std::string& word : process.command())
    absl::StrAppend(&command, " ", ShellQuoted(word));
  row.set_record_command(std::move(command));
  return row;
}

std::optional<pb::Report::NonFinite> HashedRun::FindNonFinite() {
  // There, new memory is full of NaNs.
  const bool is_poisoned =
      reader().process().new_memory() == pb::Process::POISONED;
  std::optional<pb::Report::NonFinite> found;
  for (const HistoryEntry& entry : reader().launches()) {
    if (entry.launch.origin() != pb::Launch::HASHED ||
        !entry.completion.has_value()) {
      continue;
    }
    const auto note = [&](const HashedValue& value, bool is_input) {
      *found.emplace().mutable_launch() = RowFor(entry.launch);
      found->set_variable(value.hash->name());
      found->set_nans(value.summary->nans());
      found->set_infinities(value.summary->infinities());
      found->set_is_input(is_input);
    };
    const HashedLaunch launch = Read(entry);
    for (const auto& [key, after] : launch.after) {
      if (CountNonFinite(after) == 0) continue;
      const HashedValue& before = launch.before.at(key);
      if (before.summary == nullptr ||
          after.summary->nans() > before.summary->nans() ||
          CountNonFinite(after) > CountNonFinite(before)) {
        note(after, /*is_input=*/false);
        return found;
      }
    }
    for (const auto& [key, before] : launch.before) {
      if (!found.has_value() && !is_poisoned && CountNonFinite(before) > 0)
        note(before, /*is_input=*/true);
    }
  }
  return found;
}

const Signature& HashedRun::SignatureOf(const pb::Launch& launch) {
  const auto [known, is_new] = signatures_.try_emplace(launch.kernel_id());
  if (!is_new) return known->second;
  const pb::Kernel& kernel = reader().kernels()[launch.kernel_id()];
  file_.code.Introduce(kernel, policy_);
  // Damage has been reported, and costs only the types here.
  if (const auto code = file_.code.Module(kernel.module_id()); code.ok()) {
    Signature signature = (*code)->Parameters(kernel.symbol());
    if (signature.has_value() && signature->size() == launch.parameter_count())
      known->second = std::move(signature);
  }
  return known->second;
}

const Type* HashedRun::GlobalType(const pb::Kernel& kernel,
                                  const std::string& symbol) {
  const auto [known, is_new] =
      global_types_.try_emplace({kernel.module_id(), symbol});
  if (!is_new) return known->second;
  if (const auto code = file_.code.Module(kernel.module_id()); code.ok())
    known->second = (*code)->VariableType(symbol);
  return known->second;
}

}  // namespace omprr
