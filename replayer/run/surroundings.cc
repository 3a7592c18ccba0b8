#include "replayer/run/surroundings.h"

#include <algorithm>

namespace omprr {

absl::StatusOr<Surroundings> Surroundings::Prepare(const StagedLaunch& launch) {
  Surroundings surroundings(launch);
  RETURN_IF_ERROR(launch.addresses.memory().FillGaps(
      launch.transfers, surroundings.AllocationFiller()));
  for (int i = 0; i < launch.plan.images_size(); ++i)
    RETURN_IF_ERROR(surroundings.AddImage(i));
  return surroundings;
}

char Surroundings::FillerAround(int region) const {
  const pb::Request& request = launch_.request;
  const bool is_other =
      std::cmp_greater_equal(region, request.other_filler_begin()) &&
      std::cmp_less(region, request.other_filler_end());
  // As numbers, one is small and positive, and the other huge and negative, and
  // they share no bit. So an update that leaves one as it is changes the other.
  return is_other ? '\x34' : '\xcb';
}

Placement::Filler Surroundings::AllocationFiller() const {
  return [this](size_t range) {
    return FillerAround(launch_.addresses.RegionOfRange(range));
  };
}

int Surroundings::GlobalBefore(uint64_t address) const {
  int found = -1;
  // Only a request for another filler needs to know.
  if (!launch_.request.has_other_filler_end()) return found;
  for (int i = 0; i < launch_.plan.inputs().regions_size(); ++i) {
    const uint64_t begin = launch_.addresses.Of(i);
    if (launch_.region(i).kind() == pb::Region::GLOBAL && begin < address &&
        (found < 0 || begin > launch_.addresses.Of(found))) {
      found = i;
    }
  }
  return found;
}

absl::Status Surroundings::AddImage(int image) {
  LoadedCode& loaded = *launch_.images[image];
  for (const std::string& key : launch_.plan.images(image).watched()) {
    const ImageSymbol& symbol = *loaded.layout().Find(key);
    ASSIGN_OR_RETURN(const uint64_t address, loaded.AddressOf(symbol));
    Piece& piece = pieces_.emplace_back(address, std::string(symbol.size, '\0'),
                                        symbol.name);
    RETURN_IF_ERROR(launch_.device.Read(address, piece.bytes));
  }
  if (!loaded.base().has_value()) return absl::OkStatus();
  for (const ImageLayout::Margin& margin : loaded.layout().margins) {
    const uint64_t address = *loaded.base() + margin.value;
    Piece& piece = pieces_.emplace_back(
        address, std::string(margin.size, FillerAround(GlobalBefore(address))));
    RETURN_IF_ERROR(margin.is_vacant
                        ? launch_.device.Write(address, piece.bytes)
                        : launch_.device.Read(address, piece.bytes));
  }
  return absl::OkStatus();
}

absl::Status Surroundings::Check(pb::Run& run) const {
  ASSIGN_OR_RETURN(const std::optional<uint64_t> stray,
                   launch_.addresses.memory().FindWriteInGaps(
                       launch_.transfers, AllocationFiller()));
  if (stray.has_value()) run.set_stray_write(*stray);
  std::string now;
  for (const Piece& piece : pieces_) {
    now.resize(piece.bytes.size());
    RETURN_IF_ERROR(launch_.device.Read(piece.address, now));
    if (now == piece.bytes) continue;
    if (!piece.symbol.empty()) {
      run.add_changed_watched(piece.symbol);
    } else if (!run.has_stray_write()) {
      run.set_stray_write(
          piece.address +
          (std::ranges::mismatch(now, piece.bytes).in1 - now.begin()));
    }
    // The image may stay loaded for the next run.
    RETURN_IF_ERROR(launch_.device.Write(piece.address, piece.bytes));
  }
  return absl::OkStatus();
}

}  // namespace omprr
