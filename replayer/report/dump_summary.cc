#include "replayer/report/dump_summary.h"

#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "runtime/plugin_loader.h"

namespace omprr {

void PrintDumped(const Printer& out, const DumpOrigin& origin,
                 const NpyArray& array) {
  const bool is_typed = !array.type_name.empty();
  out.Line(absl::StrCat("wrote ", origin.path, ": ", origin.variable,
                        origin.before ? " before" : " after", " launch ",
                        origin.launch, " on ", DeviceLabel(origin.device), ": ",
                        is_typed ? array.type_name : "untyped bytes",
                        ", shape ", array.ShapeText(), ", ",
                        ByteSize(array.size)));
  if (array.first_index != 0) {
    out.Line(absl::StrCat("  note: it starts at ",
                          is_typed ? "element " : "byte ", array.first_index,
                          " of ", origin.variable));
  }
  for (const std::string& note : array.notes)
    out.Line(absl::StrCat("  note: ", note));
}

}  // namespace omprr
