#include "replayer/plan/fortran_arrays.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "base/bytes.h"
#include "base/status_macros.h"
#include "formats/image/fortran_descriptor.h"
#include "formats/image/kernel_name.h"

namespace omprr {
namespace {

using Declaration = pb::FortranSignature::Parameter;

class ArrayDescriber {
 public:
  ArrayDescriber(const CaptureReader& capture, RecordedLaunch& launch)
      : capture_(capture), launch_(launch), inputs_(launch.inputs) {}

  absl::Status Describe() {
    // What the kernel calls an array comes before what its caller does.
    for (int i = 0; i < inputs_.parameters_size(); ++i) {
      const auto target = TargetOf(inputs_.parameters(i), inputs_);
      const Type* type = launch_.ParameterType(i);
      if (!target.has_value() || (type != nullptr && !type->is_address()))
        continue;
      const Declaration* declaration =
          type == nullptr ? nullptr : (*launch_.signature)[i].declaration;
      const std::string name = declaration == nullptr
                                   ? inputs_.parameters(i).name()
                                   : declaration->name();
      if (declaration != nullptr && type->element->kind == Type::Kind::kArray) {
        DescribeExplicitShape(*target, *type->element, *declaration);
      } else {
        RETURN_IF_ERROR(FollowDescriptor(target->region(), target->offset(),
                                         name, declaration));
      }
    }
    for (int i = 0; i < inputs_.regions_size(); ++i) {
      for (const auto& attachment : inputs_.regions(i).attachments())
        RETURN_IF_ERROR(FollowDescriptor(i, attachment.offset(),
                                         ComponentName(i, attachment.offset()),
                                         nullptr));
    }
    return absl::OkStatus();
  }

 private:
  std::optional<int64_t> Evaluate(const pb::FortranSignature::Sum& sum) const {
    uint64_t total = sum.constant();
    for (const auto& term : sum.terms()) {
      if (std::cmp_greater_equal(term.parameter(), inputs_.parameters_size()))
        return std::nullopt;
      const pb::Parameter& integer = inputs_.parameters(term.parameter());
      if (integer.kind() != pb::Parameter::LITERAL || integer.size() == 0 ||
          integer.size() > kWordSize)
        return std::nullopt;
      const int unused = 64 - 8 * integer.size();
      total += static_cast<uint64_t>(term.factor()) *
               (static_cast<int64_t>(integer.value() << unused) >> unused);
    }
    return total;
  }

  void DescribeExplicitShape(const pb::Target& target, const Type& array,
                             const Declaration& declaration) {
    std::vector<Type::Dimension> dimensions;
    for (const auto& bounds : declaration.bounds()) {
      const auto lower = Evaluate(bounds.lower());
      if (!bounds.has_lower() || !lower.has_value()) return;
      dimensions.push_back({*lower, Evaluate(bounds.extent()).value_or(0)});
    }
    // Several parameters may share one allocation, which has the first's name.
    const RecordedLaunch::Variable& variable =
        launch_.variables[target.region()];
    if (variable.name == declaration.name() &&
        variable.shape.origin == target.offset() &&
        described_.insert(target.region()).second)
      SetType(target.region(), *array.element, std::move(dimensions));
  }

  // "grid%cells", or "" without a type.
  std::string ComponentName(int region, uint64_t offset) const {
    const auto& [name, shape] = launch_.variables[region];
    if (shape.type == nullptr) return "";
    const Field field =
        FieldAt(*shape.type, offset - shape.origin, /*with_path=*/true);
    return field.path.empty()
               ? ""
               : absl::StrCat(name, Subscript(*shape.type, field.element),
                              field.path);
  }

  absl::StatusOr<std::string> BytesAt(const pb::Contents& contents,
                                      uint64_t offset) const {
    std::string bytes;
    while (bytes.size() < FortranDescriptor::kLargest &&
           offset < contents.size()) {
      ASSIGN_OR_RETURN(const std::string_view chunk,
                       capture_.ReadChunk(contents, offset / kChunkSize));
      const std::string_view part =
          chunk.substr(offset % kChunkSize, FortranDescriptor::kLargest);
      bytes += part;
      offset += part.size();
    }
    return bytes;
  }

  // The runtime knows where a section's element 0 would be.
  std::optional<pb::Target> DataOf(int region, uint64_t offset,
                                   uint64_t address) const {
    const auto& attachments = inputs_.regions(region).attachments();
    const auto found = std::ranges::lower_bound(
        attachments, offset, {},
        [](const auto& attachment) { return attachment.offset(); });
    if (found != attachments.end() && found->offset() == offset)
      return found->target();
    pb::Parameter pointer;
    pointer.set_value(address);
    return TargetOf(pointer, inputs_);
  }

  absl::Status FollowDescriptor(int region, uint64_t offset,
                                const std::string& name,
                                const Declaration* declaration) {
    const pb::Contents& contents = inputs_.regions(region).contents();
    ASSIGN_OR_RETURN(const std::string bytes, BytesAt(contents, offset));
    std::optional<FortranDescriptor> descriptor =
        FortranDescriptor::Read(bytes);
    if (!descriptor.has_value()) return absl::OkStatus();
    const std::optional<pb::Target> data =
        DataOf(region, offset, descriptor->address);
    if (data.has_value() && described_.insert(data->region()).second) {
      if (!name.empty()) launch_.variables[data->region()].name = name;
      // A dummy argument has lower bounds of its own.
      for (int i = 0;
           declaration != nullptr && i < declaration->bounds_size() &&
           i < std::ssize(descriptor->dimensions);
           ++i) {
        if (const auto lower = Evaluate(declaration->bounds(i).lower());
            declaration->bounds(i).has_lower() && lower.has_value())
          descriptor->dimensions[i].lower = *lower;
      }
      DescribeData(*data, *descriptor);
    }
    // Flang maps it under the same name as its array.
    if (offset == 0 && contents.size() <= descriptor->size &&
        launch_.descriptors.insert(region).second) {
      std::string& own = launch_.variables[region].name;
      if (data.has_value()) own = launch_.variables[data->region()].name;
      own = absl::StrCat("the descriptor of ", name.empty() ? own : name);
    }
    return absl::OkStatus();
  }

  void DescribeData(const pb::Target& data,
                    const FortranDescriptor& descriptor) {
    Shape& shape = launch_.variables[data.region()].shape;
    const Type* element =
        shape.type != nullptr &&
                ElementOf(*shape.type).size == descriptor.element_size
            ? &ElementOf(*shape.type)
            : descriptor.IntrinsicType();
    // Between the elements of such a section lie values of any type.
    if (element == nullptr || !descriptor.is_contiguous) {
      shape = {.origin = data.offset()};
      return;
    }
    shape = {element, data.offset()};
    if (!descriptor.dimensions.empty())
      SetType(data.region(), *element, descriptor.dimensions);
  }

  void SetType(int region, const Type& element,
               std::vector<Type::Dimension> dimensions) {
    launch_.variables[region].shape.type =
        launch_.own_types
            .emplace_back(std::make_shared<Type>(
                Type{.kind = Type::Kind::kArray,
                     .name = element.name + " array",
                     .element = &element,
                     .is_fortran = true,
                     .dimensions = std::move(dimensions)}))
            .get();
  }

  const CaptureReader& capture_;
  RecordedLaunch& launch_;
  const pb::Inputs& inputs_;
  std::set<int> described_;
};

}  // namespace

absl::Status DescribeFortranArrays(const CaptureReader& capture,
                                   RecordedLaunch& launch) {
  const bool has_declarations =
      launch.signature.has_value() && !launch.signature->empty() &&
      launch.signature->front().declaration != nullptr;
  return has_declarations || IsFortranFile(launch.kernel->file())
             ? ArrayDescriber(capture, launch).Describe()
             : absl::OkStatus();
}

}  // namespace omprr
