// Prints what the recorder noted and no command shows, one fact to a line.
#include <iostream>
#include <string>

#include "formats/capture/capture_reader.h"

namespace omprr {
namespace {

template <typename Record>
void ShowRecord(const Record& record, const char* when) {
  for (const pb::Caveat& caveat : record.caveats()) {
    std::cout << record.index() << " caveat " << when << ' '
              << CaveatName(caveat.kind())
              << (caveat.is_parameter() ? " parameter " : " ")
              << caveat.subject() << '\n';
  }
  for (const pb::VariableHash& hash : record.hashes()) {
    std::cout << record.index() << " hash " << when << ' ' << hash.name() << ' '
              << hash.hash() << '\n';
    if (!hash.has_targets()) continue;
    std::cout << record.index() << " targets " << when << ' ' << hash.name()
              << ' ' << hash.targets() << '\n';
  }
}

void ShowInputs(uint64_t index, const pb::Inputs& inputs) {
  for (const pb::Region& region : inputs.regions()) {
    if (region.never_written()) {
      std::cout << index << " never_written " << region.name() << '\n';
    }
    for (const pb::Region::Extent& extent : region.copied_to()) {
      std::cout << index << " copied_to " << region.name() << ' '
                << extent.offset() << '+' << extent.size() << '\n';
    }
  }
  for (const pb::ForeignPointer& pointer : inputs.foreign_pointers()) {
    if (!pointer.has_nearby_begin()) continue;
    std::cout << index << " nearby " << pointer.holder() << ' '
              << static_cast<int64_t>(pointer.nearby_begin() - pointer.value())
              << '+' << pointer.nearby_end() - pointer.nearby_begin() << '\n';
  }
}

void Show(const CaptureReader& capture) {
  for (const pb::Module& module : capture.modules()) {
    if (!module.has_is_library()) continue;
    std::cout << (module.is_library() ? "library " : "executable ")
              << Basename(module.path()) << '\n';
  }
  for (const HistoryEntry& entry : capture.launches()) {
    ShowRecord(entry.launch, "before");
    if (entry.completion.has_value()) ShowRecord(*entry.completion, "after");
    if (entry.captured()) {
      ShowInputs(entry.launch.index(), capture.ReadInputs(entry).value());
    }
  }
}

}  // namespace
}  // namespace omprr

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  omprr::Show(*omprr::CaptureReader::Open(argv[1]).value());
}
