#include "replayer/run/launch_run.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "base/bytes.h"
#include "base/status_macros.h"
#include "formats/capture/contents.h"
#include "replayer/verdict/difference.h"

namespace omprr {
namespace {

constexpr char kPoison = '\xa5';

char Filler(const pb::Request& request) {
  return request.other_filler() ? '\x3c' : '\xcb';
}

std::string InitialValue(const ImageSymbol& symbol) {
  std::string bytes(*symbol.initial);
  bytes.resize(symbol.size);
  return bytes;
}

pb::Certainty CertaintyOf(uint64_t word, const Type* type) {
  const bool is_distinct = word >= kLowestDistinctAddress;
  if (type != nullptr && type->is_address()) return pb::TYPED_POINTER;
  // An array of char can hold anything.
  if (type == nullptr || type->size == 1) {
    return is_distinct ? pb::DISTINCT_ADDRESS : pb::LOW_ADDRESS;
  }
  return is_distinct && type->size == kWordSize &&
                 type->kind != Type::Kind::kFloat
             ? pb::DISTINCT_ADDRESS
             : pb::TYPED_NUMBER;
}

// Calls `visit(attachment, position, part)` for each attached pointer in a
// chunk. An unaligned one may have only `part` of its bytes there, from
// `position`.
template <typename Visitor>
void ForEachAttachment(const pb::Region& region, uint64_t offset, uint64_t size,
                       Visitor visit) {
  const auto& all = region.attachments();
  auto attachment = absl::c_partition_point(
      all, [&](const auto& a) { return a.offset() + kWordSize <= offset; });
  for (; attachment != all.end() && attachment->offset() < offset + size;
       ++attachment) {
    const uint64_t begin = std::max(attachment->offset(), offset);
    const uint64_t end =
        std::min(attachment->offset() + kWordSize, offset + size);
    visit(*attachment, begin - offset, [&](const uint64_t& word) {
      return AsBytes(word).substr(begin - attachment->offset(), end - begin);
    });
  }
}

}  // namespace

LaunchRun::LaunchRun(CaptureReader& capture, LaunchPlan plan,
                     const pb::Request& request, Device& device,
                     std::vector<omp::Program*> programs)
    : capture_(capture),
      plan_(std::move(plan)),
      request_(request),
      device_(device),
      programs_(std::move(programs)) {
  placement_.mutable_addresses()->Resize(plan_.inputs.regions_size(), 0);
  placement_.mutable_candidates()->Resize(pb::Certainty_ARRAYSIZE, 0);
}

absl::StatusOr<pb::Placement> LaunchRun::Restore() {
  const pb::Inputs& inputs = plan_.inputs;
  RETURN_IF_ERROR(PlaceAllocations());
  for (uint32_t image = 0; image < programs_.size(); ++image) {
    RETURN_IF_ERROR(MapImage(image));
  }
  RETURN_IF_ERROR(MapFunctionsOutsideImages());
  for (int i = 0; i < inputs.regions_size(); ++i) {
    pb::Target origin;
    origin.set_region(i);
    origin.set_offset(inputs.regions(i).origin());
    MapKnownPointer(origin);
    for (const auto& attachment : inputs.regions(i).attachments()) {
      MapKnownPointer(attachment.target());
    }
  }
  for (const pb::Parameter& parameter : inputs.parameters()) {
    if (parameter.has_target()) MapKnownPointer(parameter.target());
  }

  for (const int index : plan_.parameter_order) {
    const pb::Parameter& parameter = inputs.parameters(index);
    if (parameter.has_target()) {
      parameters_.push_back(AddressOf(parameter.target()));
    } else if (parameter.has_size() && parameter.size() < kWordSize) {
      parameters_.push_back(parameter.value());
    } else {
      parameters_.push_back(Translate(
          parameter.value(), plan_.parameter_types[index], parameter.name()));
    }
  }
  RETURN_IF_ERROR(memory_->FillGaps(Filler(request_)));
  Progress progress(Step("restoring"), plan_.entry->launch.bytes_read());
  for (int i = 0; i < inputs.regions_size(); ++i) {
    RETURN_IF_ERROR(RestoreRegion(i, progress));
  }
  return placement_;
}

std::string LaunchRun::Step(std::string_view verb) const {
  return absl::StrCat(verb, " launch ", plan_.entry->launch.index());
}

absl::Status LaunchRun::PlaceAllocations() {
  std::vector<Placement::Range> ranges;
  std::vector<int> regions;
  for (int i = 0; i < plan_.inputs.regions_size(); ++i) {
    const pb::Region& region = plan_.inputs.regions(i);
    if (region.kind() == pb::Region::GLOBAL) continue;
    ranges.push_back({region.address(), region.contents().size()});
    regions.push_back(i);
  }
  ASSIGN_OR_RETURN(Placement memory,
                   Placement::Create(device_, ranges, request_.relocate()));
  uint64_t moved = 0;
  for (size_t i = 0; i < ranges.size(); ++i) {
    const uint64_t address = memory.address(i);
    placement_.set_addresses(regions[i], address);
    map_.AddRange(ranges[i].address, ranges[i].size, address, regions[i]);
    moved += address != ranges[i].address;
  }
  placement_.set_moved_allocations(moved);
  memory_ = std::move(memory);
  return absl::OkStatus();
}

absl::StatusOr<uint64_t> LaunchRun::SymbolAddress(uint32_t image,
                                                  const ImageSymbol& symbol) {
  Module& module = programs_[image]->module();
  if (const std::optional<uint64_t> base = module.base()) {
    return *base + symbol.value;
  }
  return module.FindSymbol(symbol.name);
}

absl::Status LaunchRun::MapImage(uint32_t image) {
  const pb::LoadedImage& loaded = plan_.inputs.images(image);
  const LaunchPlan::Image& images = plan_.images[image];
  const std::optional<uint64_t> base = programs_[image]->module().base();
  const bool moves_whole =
      images.is_same() && loaded.has_base() && base.has_value();
  if (moves_whole) {
    map_.AddRange(loaded.base(), images.code->layout.span, *base, -1);
  }
  for (int i = 0; i < plan_.inputs.regions_size(); ++i) {
    const pb::Region& region = plan_.inputs.regions(i);
    const ImageSymbol* symbol = plan_.variables[i].symbol;
    if (symbol == nullptr || region.image() != image) continue;
    ASSIGN_OR_RETURN(const uint64_t address, SymbolAddress(image, *symbol));
    placement_.set_addresses(i, address);
    if (!moves_whole) map_.AddRange(region.address(), symbol->size, address, i);
  }
  if (moves_whole || !loaded.has_base()) return absl::OkStatus();

  // Functions, vtables and constants are matched by name.
  replaced_images_.Insert(loaded.base(), images.recorded->layout.span, true);
  for (const auto& [key, old] : images.recorded->layout.symbols) {
    const ImageSymbol* symbol = images.code->layout.Find(key);
    if (old.is_variable || symbol == nullptr) continue;
    const absl::StatusOr<uint64_t> address = SymbolAddress(image, *symbol);
    if (!address.ok()) continue;
    if (old.is_function) {
      map_.AddValue(loaded.base() + old.value, *address, -1);
    } else if (old.size == symbol->size) {
      map_.AddRange(loaded.base() + old.value, old.size, *address, -1);
    }
  }
  return absl::OkStatus();
}

absl::Status LaunchRun::MapFunctionsOutsideImages() {
  const auto map_imports = [&](const auto& imports) {
    for (const pb::Import& import : imports) {
      if (import.image() >= programs_.size()) continue;
      const ImageSymbol* own =
          plan_.images[import.image()].code->layout.Find(import.symbol());
      const absl::StatusOr<uint64_t> address =
          own != nullptr
              ? SymbolAddress(import.image(), *own)
              : programs_[import.image()]->module().FindSymbol(import.symbol());
      // Another build may number its strings otherwise.
      if (!address.ok() || (!plan_.images[import.image()].is_same() &&
                            import.symbol().starts_with(".str"))) {
        replaced_images_.Insert(import.address(), import.size() + 1, true);
      } else if (import.size() == 0) {
        map_.AddValue(import.address(), *address, -1);
      } else {
        map_.AddRange(import.address(), import.size(), *address, -1);
      }
    }
  };
  map_imports(plan_.inputs.imports());
  if (plan_.expected.has_value()) map_imports(plan_.expected->imports());

  // A GPU kernel looks up an indirect function's host address. A CPU kernel
  // just calls it, so here it must become the address of the image's copy.
  if (plan_.images[0].code->description.backend != "host")
    return absl::OkStatus();
  for (omp::Program* program : programs_) {
    ASSIGN_OR_RETURN(const auto functions, program->IndirectFunctions());
    for (const auto& [host, device] : functions)
      map_.AddValue(host, device, -1);
  }
  return absl::OkStatus();
}

uint64_t LaunchRun::AddressOf(const pb::Target& target) const {
  return placement_.addresses(target.region()) + target.offset();
}

// Copies of a pointer that lies outside its region must move with the region.
void LaunchRun::MapKnownPointer(const pb::Target& target) {
  const pb::Region& region = plan_.inputs.regions(target.region());
  if (static_cast<uint64_t>(target.offset()) > region.contents().size()) {
    map_.AddValue(region.address() + target.offset(), AddressOf(target),
                  target.region());
  }
}

uint64_t LaunchRun::Translate(uint64_t word, const Type* type,
                              const std::string& holder) {
  const std::optional<AddressMap::Translation> moved = map_.Forward(word);
  const pb::Certainty certainty = CertaintyOf(word, type);
  if (!moved.has_value()) {
    if (certainty <= pb::DISTINCT_ADDRESS &&
        replaced_images_.Containing(word)) {
      placement_.set_untranslatable(holder);
    }
    return word;
  }
  // The nodes of a list or a tree get their types this way.
  if (certainty == pb::TYPED_POINTER && moved->region >= 0 &&
      !plan_.inputs.regions(moved->region).is_arena()) {
    LaunchPlan::Variable& target = plan_.variables[moved->region];
    if (target.type == nullptr && ElementOf(*type->element).size > 0) {
      target.type = type->element;
      target.origin = word - plan_.inputs.regions(moved->region).address();
    }
  }
  if (moved->address == word) return word;
  placement_.set_candidates(certainty, placement_.candidates(certainty) + 1);
  return certainty <= request_.rewrite_up_to() ? moved->address : word;
}

absl::Status LaunchRun::RestoreRegion(int index, Progress& progress) {
  const pb::Region& region = plan_.inputs.regions(index);
  const LaunchPlan::Variable& variable = plan_.variables[index];
  const uint64_t address = placement_.addresses(index);
  if (address == 0) return absl::OkStatus();
  if (variable.keeps_new_initialiser) {
    return device_.Write(address, InitialValue(*variable.symbol));
  }

  for (uint64_t i = 0; i < ChunkCount(region.contents().size()); ++i) {
    const uint64_t offset = i * kChunkSize;
    ASSIGN_OR_RETURN(const std::string_view chunk,
                     capture_.ReadChunk(region.contents(), i));
    progress.Advance(chunk.size());
    if (!variable.poisoned && region.address_like_words() == 0 &&
        region.attachments().empty()) {
      RETURN_IF_ERROR(device_.Write(address + offset, chunk));
      continue;
    }
    buffer_ = chunk;
    // Zeros keep the attached pointers from being counted as guesses.
    ForEachAttachment(region, offset, chunk.size(),
                      [&](const auto&, size_t at, auto part) {
                        absl::c_copy(part(uint64_t{0}), &buffer_[at]);
                      });
    if (variable.poisoned) {
      for (char& byte : buffer_) byte ^= kPoison;
    } else if (region.address_like_words() > 0) {
      ForEachWord(
          region.address() + offset, buffer_, [&](size_t at, uint64_t word) {
            if (!map_.Forward(word).has_value() &&
                !replaced_images_.Containing(word)) {
              return;
            }
            Store(&buffer_[at],
                  Translate(word, TypeAt(index, offset + at), variable.name));
          });
    }
    ForEachAttachment(region, offset, chunk.size(),
                      [&](const auto& attachment, size_t at, auto part) {
                        absl::c_copy(part(AddressOf(attachment.target())),
                                     &buffer_[at]);
                      });
    RETURN_IF_ERROR(device_.Write(address + offset, buffer_));
  }
  return absl::OkStatus();
}

absl::Status LaunchRun::Launch() {
  ASSIGN_OR_RETURN(
      const omp::Execution execution,
      programs_[0]->Run({.symbol = plan_.kernel.symbol(),
                         .abi_version = plan_.kernel.abi_version(),
                         .clauses = plan_.clauses,
                         .parameters = parameters_,
                         .thread_state = plan_.thread_state.has_value()
                                             ? &*plan_.thread_state
                                             : nullptr}));
  run_.set_duration_nanoseconds(execution.elapsed.count());
  if (execution.geometry.has_value())
    *run_.mutable_geometry() = *execution.geometry;
  run_.set_approximate_instructions(device_.ApproximateInstructions());
  return absl::OkStatus();
}

absl::StatusOr<pb::Run> LaunchRun::Verify(
    const std::function<absl::Status(std::string_view)>& store) {
  ASSIGN_OR_RETURN(const std::optional<uint64_t> stray,
                   memory_->FindWriteInGaps(Filler(request_)));
  if (stray.has_value()) run_.set_stray_write(*stray);
  pb::Outputs& outputs = *run_.mutable_outputs();
  if (plan_.expected.has_value()) {
    *outputs.mutable_imports() = plan_.expected->imports();
    *outputs.mutable_foreign_pointers() = plan_.expected->foreign_pointers();
  }
  Progress progress(Step("verifying"), plan_.entry->launch.bytes_read());
  for (int i = 0; i < plan_.inputs.regions_size(); ++i) {
    if (placement_.addresses(i) != 0 &&
        !plan_.inputs.regions(i).lacks_output() &&
        plan_.inputs.regions(i).kind() != pb::Region::PRIVATE) {
      RETURN_IF_ERROR(VerifyRegion(i, store, progress));
    }
  }
  return run_;
}

absl::Status LaunchRun::VerifyRegion(
    int index, const std::function<absl::Status(std::string_view)>& store,
    Progress& progress) {
  const pb::Contents& before = plan_.inputs.regions(index).contents();
  const pb::Contents& expected =
      plan_.expected.has_value()
          ? ContentsAfter(plan_.inputs, *plan_.expected, index)
          : before;
  const LaunchPlan::Variable& variable = plan_.variables[index];
  // A new initialiser is no difference in a kernel that leaves it alone.
  if (variable.keeps_new_initialiser && &expected == &before) {
    buffer_.resize(before.size());
    RETURN_IF_ERROR(device_.Read(placement_.addresses(index), buffer_));
    if (buffer_ == InitialValue(*variable.symbol)) return absl::OkStatus();
  }
  DifferenceFinder finder = plan_.FinderFor(index);
  pb::Contents after;
  for (uint64_t i = 0; i < ChunkCount(expected.size()); ++i) {
    const uint64_t offset = i * kChunkSize;
    buffer_.resize(ChunkLength(expected.size(), i));
    RETURN_IF_ERROR(
        device_.Read(placement_.addresses(index) + offset, buffer_));
    progress.Advance(buffer_.size());
    // The recorder knew by this same hash that the chunk was unchanged.
    const ChunkId id = ChunkIdAt(expected, i);
    if (id == ChunkIdAt(before, i) && id == HashChunk(buffer_)) {
      AppendChunkId(id, buffer_.size(), after);
      continue;
    }
    ASSIGN_OR_RETURN(const std::string_view chunk,
                     capture_.ReadChunk(expected, i));
    bool is_same = buffer_ == chunk;
    if (!is_same) {
      UndoRelocation(index, offset, chunk, buffer_);
      is_same = buffer_ == chunk;
    }
    if (is_same) {
      AppendChunkId(id, chunk.size(), after);
      continue;
    }
    finder.Compare(offset, chunk, buffer_);
    AppendChunkId(HashChunk(buffer_), chunk.size(), after);
    RETURN_IF_ERROR(store(buffer_));
  }
  if (std::optional<pb::Difference> difference = finder.result();
      difference.has_value() && plan_.expected.has_value()) {
    *run_.add_differences() = *std::move(difference);
  }
  if (after.chunk_ids() != before.chunk_ids()) {
    pb::Outputs::Change& change = *run_.mutable_outputs()->add_changes();
    change.set_region(index);
    *change.mutable_contents() = std::move(after);
  }
  return absl::OkStatus();
}

// Whether the recorded kernel stored an address that no replay could repeat.
bool LaunchRun::IsOpaque(uint64_t recorded, const Type* type) const {
  if (map_.Forward(recorded).has_value()) return false;
  if (replaced_images_.Containing(recorded) != nullptr) return true;
  if (!plan_.expected.has_value() ||
      (type != nullptr && !MayHoldAddress(*type)))
    return false;
  return absl::c_any_of(plan_.expected->foreign_pointers(),
                        [&](const auto& pointer) {
                          return pointer.mapping_begin() <= recorded &&
                                 recorded < pointer.mapping_end();
                        });
}

const Type* LaunchRun::TypeAt(int index, uint64_t offset) const {
  const LaunchPlan::Variable& variable = plan_.variables[index];
  return variable.type == nullptr
             ? nullptr
             : FieldAt(*variable.type, offset - variable.origin).type;
}

// Gives pointers the values that they would have had in the recorded run.
void LaunchRun::UndoRelocation(int index, uint64_t offset,
                               std::string_view expected, std::string& actual) {
  const pb::Region& region = plan_.inputs.regions(index);
  ForEachAttachment(
      region, offset, actual.size(),
      [&](const auto& attachment, size_t at, auto part) {
        const pb::Target& target = attachment.target();
        const uint64_t moved = AddressOf(target);
        if (actual.compare(at, part(moved).size(), part(moved)) != 0) return;
        absl::c_copy(part(plan_.inputs.regions(target.region()).address() +
                          target.offset()),
                     &actual[at]);
      });
  ForEachWord(region.address() + offset, actual, [&](size_t at, uint64_t word) {
    const auto recorded = Load<uint64_t>(&expected[at]);
    if (map_.Match(recorded, word)) {
      word = recorded;
    } else if (word != 0 && IsOpaque(recorded, TypeAt(index, offset + at))) {
      run_.set_opaque_pointer(plan_.variables[index].name);
      word = recorded;
    } else {
      word = map_.Backward(word);
    }
    Store(&actual[at], word);
  });
}

}  // namespace omprr
