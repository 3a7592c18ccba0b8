#include "replayer/run/launch_addresses.h"

#include "base/status_macros.h"
#include "formats/capture/history.h"

namespace omprr {

absl::StatusOr<LaunchAddresses> LaunchAddresses::Create(
    const pb::Plan& plan, const pb::Request& request,
    std::span<LoadedCode* const> images, Device& device, bool is_cpu,
    Placement::Shelf shelf) {
  LaunchAddresses addresses(plan, images);
  RETURN_IF_ERROR(
      addresses.PlaceAllocations(request, device, std::move(shelf)));
  for (uint32_t image = 0; image < images.size(); ++image)
    RETURN_IF_ERROR(addresses.MapImage(image));
  for (const pb::Import& import : plan.inputs().imports())
    addresses.MapImport(import);
  for (const pb::Import& import : plan.expected().imports())
    addresses.MapImport(import);
  RETURN_IF_ERROR(addresses.MapIndirectFunctions(is_cpu));
  addresses.MapKnownPointers(request);
  return addresses;
}

absl::Status LaunchAddresses::PlaceAllocations(const pb::Request& request,
                                               Device& device,
                                               Placement::Shelf shelf) {
  if (request.tight() || request.spread()) shelf.clear();
  std::vector<Placement::Range> ranges;
  for (int i = 0; i < plan_.inputs().regions_size(); ++i) {
    const pb::Region& region = plan_.inputs().regions(i);
    if (region.kind() == pb::Region::GLOBAL || region.is_new() ||
        (request.without_host_memory() && IsOrdinaryHostMemory(region)))
      continue;
    ranges.push_back({region.address(), region.contents().size()});
    allocations_.push_back(i);
  }
  ASSIGN_OR_RETURN(memory_,
                   request.tight() ? Placement::CreateTight(device, ranges)
                   : request.spread()
                       ? Placement::CreateSpread(device, ranges)
                       : Placement::Create(device, ranges, request.relocate(),
                                           std::move(shelf)));
  for (size_t i = 0; i < ranges.size(); ++i) {
    const uint64_t address = regions_[allocations_[i]] = memory_->address(i);
    map_.AddRange(ranges[i].address, ranges[i].size, address, allocations_[i]);
    moved_allocations_ += address != ranges[i].address;
  }
  return absl::OkStatus();
}

void LaunchAddresses::Bind(int region, uint64_t address) {
  const pb::Region& recorded = plan_.inputs().regions(region);
  regions_[region] = address;
  map_.AddRange(recorded.address(), recorded.contents().size(), address,
                region);
}

absl::Status LaunchAddresses::MapImage(uint32_t image) {
  const pb::LoadedImage& recorded = plan_.inputs().images(image);
  LoadedCode& loaded = *images_[image];
  const bool moves_whole = loaded.code().is_recorded() && recorded.has_base() &&
                           loaded.base().has_value();
  if (moves_whole) {
    for (const auto& [offset, size] : loaded.layout().PartsBesideArena())
      map_.AddRange(recorded.base() + offset, size, *loaded.base() + offset,
                    -1);
  }
  for (int i = 0; i < plan_.inputs().regions_size(); ++i) {
    const pb::Region& region = plan_.inputs().regions(i);
    if (region.kind() != pb::Region::GLOBAL || region.image() != image ||
        plan_.variables(i).is_absent()) {
      continue;
    }
    const ImageSymbol& symbol = *loaded.layout().Find(region.symbol());
    ASSIGN_OR_RETURN(regions_[i], loaded.AddressOf(symbol));
    if (!moves_whole)
      map_.AddRange(region.address(), symbol.size, regions_[i], i);
  }
  if (moves_whole || !recorded.has_base()) return absl::OkStatus();

  // Functions, vtables and constants are matched by name.
  replaced_images_.Insert(recorded.base(), loaded.code().recorded_span(), true);
  for (const pb::Code::Counterpart& old : loaded.code().counterparts()) {
    const absl::StatusOr<uint64_t> address =
        loaded.AddressOf(*loaded.layout().Find(old.key()));
    if (!address.ok()) continue;
    if (old.size() == 0) {
      map_.AddValue(recorded.base() + old.recorded_value(), *address, -1);
    } else {
      map_.AddRange(recorded.base() + old.recorded_value(), old.size(),
                    *address, -1);
    }
  }
  return absl::OkStatus();
}

void LaunchAddresses::MapImport(const pb::Import& import) {
  if (import.image() >= images_.size()) return;
  LoadedCode& loaded = *images_[import.image()];
  const ImageSymbol* own = loaded.layout().Find(import.symbol());
  const absl::StatusOr<uint64_t> address =
      own != nullptr ? loaded.AddressOf(*own)
                     : loaded.program().module().FindSymbol(import.symbol());
  // Another build may number its strings otherwise.
  if (!address.ok() ||
      (!loaded.code().is_recorded() && import.symbol().starts_with(".str"))) {
    replaced_images_.Insert(import.address(), import.size() + 1, true);
  } else if (import.size() == 0) {
    map_.AddValue(import.address(), *address, -1);
  } else {
    map_.AddRange(import.address(), import.size(), *address, -1);
  }
}

// A GPU kernel looks up an indirect function's host address. A CPU kernel just
// calls it, so there it must become the address of the image's copy.
absl::Status LaunchAddresses::MapIndirectFunctions(bool is_cpu) {
  for (LoadedCode* loaded : images_) {
    ASSIGN_OR_RETURN(const auto functions,
                     loaded->program().IndirectFunctions());
    for (const auto& [host, device] : functions)
      map_.AddValue(host, is_cpu ? device : host, -1);
  }
  return absl::OkStatus();
}

// Copies of a pointer that lies outside its region must move with the region.
void LaunchAddresses::MapKnownPointers(const pb::Request& request) {
  const pb::Inputs& inputs = plan_.inputs();
  const auto add = [&](int index, uint64_t offset) {
    const pb::Region& region = inputs.regions(index);
    if (offset > region.contents().size())
      map_.AddValue(region.address() + offset, Of(index) + offset, index);
  };
  for (int i = 0; i < inputs.regions_size(); ++i) {
    add(i, inputs.regions(i).origin());
    for (const auto& attachment : inputs.regions(i).attachments())
      add(attachment.target().region(), attachment.target().offset());
  }
  for (const pb::Parameter& parameter : inputs.parameters()) {
    if (parameter.has_target())
      add(parameter.target().region(), parameter.target().offset());
  }
  for (const pb::Request::Anchor& anchor : request.anchors())
    add(anchor.region(),
        anchor.value() - inputs.regions(anchor.region()).address());
}

}  // namespace omprr
