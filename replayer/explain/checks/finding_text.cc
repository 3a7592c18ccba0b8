#include "replayer/explain/checks/finding_text.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "base/text.h"
#include "replayer/verdict/findings.h"

namespace omprr {
namespace {

std::string Verb(const FindingWriter::Sighting& sighting) {
  if (sighting.accesses().empty()) return "reaches";
  return sighting.accesses(0).writes() ? "writes" : "reads";
}

// "a write by thread 3 of team 0 at heat.c:12"
std::string Describe(const pb::Finding::Access& access) {
  return absl::StrCat(
      access.is_atomic() ? "an atomic " : "a ",
      access.writes() ? "write" : "read", " by thread ", access.thread(),
      " of team ", access.team(),
      !access.has_line()
          ? ""
          : absl::StrCat(access.is_near() ? " near " : " at ",
                         Basename(access.file()), ":", access.line()));
}

std::string HowItWasMapped(const pb::Region& region, const std::string& name) {
  if (!region.has_clause()) return "";
  const pb::Region::Clause& clause = region.clause();
  if (!clause.has_type()) return "; omp_target_alloc left it so";
  return absl::StrCat(
      "; map(", clause.type(), ": ", name, ")",
      clause.has_line()
          ? absl::StrCat(" at ", clause.file(), ":", clause.line())
          : "",
      clause.type().starts_with("to") ? " copied in no value for it"
                                      : " left it so");
}

// What the first subscript of a variable counts. Its type is that of the whole
// array, or of what a pointer leads to.
const Type& RowOf(const Shape& shape, int64_t bytes) {
  const bool is_whole =
      shape.type->kind == Type::Kind::kArray &&
      (shape.type->size == 0 ||
       std::cmp_less_equal(bytes - shape.origin, shape.type->size));
  return is_whole ? *shape.type->element : *shape.type;
}

// "[2][5]", for an index among the innermost elements.
std::string Subscripts(const Type& row, int64_t index) {
  const int64_t element_size = ElementOf(row).size;
  std::string text;
  for (const Type* type = &row;; type = type->element) {
    const int64_t count =
        element_size <= 0 ? 0 : static_cast<int64_t>(type->size) / element_size;
    if (type->kind != Type::Kind::kArray || count <= 0)
      return absl::StrCat(text, "[", index, "]");
    const int64_t subscript = index / count - (index % count < 0);
    absl::StrAppend(&text, "[", subscript, "]");
    index -= subscript * count;
  }
}

}  // namespace

std::string FindingWriter::ElementAt(int region, int64_t offset) const {
  const auto& [name, shape] = launch_.variables[region];
  if (shape.type == nullptr)
    return absl::StrCat("byte ", offset - shape.origin, " of ", name);
  const Field field =
      FieldAt(*shape.type, offset - shape.origin, /*with_path=*/true);
  if (shape.type->is_fortran)
    return absl::StrCat(name, Subscript(*shape.type, field.element),
                        field.path);
  const uint64_t bytes = launch_.inputs.regions(region).contents().size();
  const bool is_alone = field.element == 0 && bytes <= shape.type->size &&
                        shape.type->kind != Type::Kind::kArray;
  return absl::StrCat(
      name, is_alone ? "" : Subscripts(RowOf(shape, bytes), field.element),
      field.path);
}

std::string FindingWriter::Bounds(int region) const {
  const auto& [name, shape] = launch_.variables[region];
  const int64_t bytes = launch_.inputs.regions(region).contents().size();
  const int64_t size = shape.type == nullptr ? 0 : RowOf(shape, bytes).size;
  if (size == 0 || bytes % size != 0 || shape.origin % size != 0)
    return absl::StrCat("the ", Counted(bytes, "byte"), " of ", name);
  if (shape.type->is_fortran) {
    return absl::StrCat(
        ElementAt(region, 0), " to ", name,
        Subscript(*shape.type, (bytes - shape.origin) / size - 1));
  }
  return absl::StrCat(name, "[", -shape.origin / size, ":", bytes / size, "]");
}

pb::Finding FindingWriter::Begin(std::string_view kind,
                                 const Sighting& sighting) const {
  pb::Finding finding;
  finding.set_kind(std::string(kind));
  finding.set_is_error(true);
  if (sighting.count() > 0) finding.set_count(sighting.count());
  *finding.mutable_accesses() = sighting.accesses();
  // A write with a line of its own is the best place to look.
  const auto best =
      std::ranges::max_element(sighting.accesses(), {}, [](const auto& access) {
        return std::tuple(access.has_line(), !access.is_near(),
                          access.writes());
      });
  if (best != sighting.accesses().end() && best->has_line()) {
    finding.set_file(best->file());
    finding.set_line(best->line());
    finding.set_is_near(best->is_near());
  }
  if (sighting.has_region()) {
    finding.set_variable(launch_.variables[sighting.region()].name);
    finding.set_element(ElementAt(
        sighting.region(),
        sighting.address() - placement_.addresses(sighting.region())));
  }
  return finding;
}

pb::Finding FindingWriter::Race(const Sighting& sighting) const {
  pb::Finding finding = Begin(kRace, sighting);
  finding.set_text(absl::StrCat(
      sighting.has_region()
          ? finding.element()
          : absl::StrCat("a variable that the team shares, at byte ",
                         sighting.address(), " of its memory,"),
      " has ", Describe(sighting.accesses(1)), " and ",
      Describe(sighting.accesses(0)), ", and nothing orders them"));
  finding.set_remedy(
      "make the accesses atomic, use a reduction or a private copy, or put a "
      "barrier between them");
  return finding;
}

pb::Finding FindingWriter::SameValueRace(const Sighting& sighting) const {
  pb::Finding finding = Race(sighting);
  finding.set_is_error(false);
  absl::StrAppend(finding.mutable_text(),
                  "; but the write stores the value that is there already");
  finding.set_remedy(
      "put `#pragma omp atomic write` above the store, or let one thread make "
      "it");
  return finding;
}

pb::Finding FindingWriter::UninitialisedRead(const Sighting& sighting) const {
  pb::Finding finding = Begin(kUninitialisedRead, sighting);
  finding.set_text(absl::StrCat(
      sighting.accesses().empty()
          ? absl::StrCat("the kernel reads bytes of ", finding.variable(),
                         " that nothing has written, the first of which is in ",
                         finding.element())
          : absl::StrCat("the kernel reads ", finding.element(),
                         ", which nothing has written"),
      HowItWasMapped(launch_.inputs.regions(sighting.region()),
                     finding.variable())));
  finding.set_remedy(
      "copy it in with `to`, `tofrom` or `target update to`, or write it on "
      "the device first");
  return finding;
}

pb::Finding FindingWriter::StaleRead(const Sighting& sighting) const {
  pb::Finding finding = Begin(kStaleOnDevice, sighting);
  finding.set_device_value(sighting.device_value());
  finding.set_host_value(sighting.host_value());
  finding.set_text(
      absl::StrCat(sighting.accesses().empty()
                       ? absl::StrCat("the kernel reads old values of ",
                                      finding.variable(), ": it has ")
                       : "the kernel reads ",
                   finding.element(), " as ", sighting.device_value(),
                   ", but the host has changed it to ", sighting.host_value(),
                   " since it was last copied"));
  finding.set_remedy(absl::StrCat("add `#pragma omp target update to(",
                                  finding.variable(),
                                  ")` before the kernel, since a map clause "
                                  "copies nothing that is present already"));
  return finding;
}

pb::Finding FindingWriter::OutOfBounds(const Sighting& sighting) const {
  pb::Finding finding = Begin(kOutOfBounds, sighting);
  finding.set_remedy("correct the index, or map a larger section");
  if (!sighting.has_region()) {
    finding.set_text(absl::StrCat(
        "the kernel ", Verb(sighting), " ", HexAddress(sighting.address()),
        ", which is near none of its mapped variables"));
    return finding;
  }
  const int64_t offset =
      sighting.address() - placement_.addresses(sighting.region());
  const int64_t size =
      launch_.inputs.regions(sighting.region()).contents().size();
  finding.set_distance(offset < 0 ? offset : offset - size);
  finding.set_text(absl::StrCat(
      "the kernel ", Verb(sighting), " ", finding.element(), ", ",
      offset == size ? "just" : Counted(std::abs(finding.distance()), "byte"),
      offset < 0 ? " before the start of " : " past the end of ",
      Bounds(sighting.region())));
  return finding;
}

pb::Finding FindingWriter::UnmappedPointer(const Sighting& sighting,
                                           uint64_t host_address) const {
  pb::Finding finding = Begin(kUnmappedPointer, sighting);
  // An index is seldom negative.
  const auto remoteness = [&](uint64_t value) {
    return std::pair(value > host_address,
                     std::min(host_address - value, value - host_address));
  };
  const auto word = std::ranges::min_element(
      placement_.diverted(), {},
      [&](const auto& diverted) { return remoteness(diverted.value()); });
  if (word != placement_.diverted().end()) {
    finding.set_variable(word->holder());
    finding.set_element(word->has_region()
                            ? ElementAt(word->region(), word->offset())
                            : word->holder());
  }
  const std::string pointer =
      finding.has_element() ? finding.element() : "a pointer";
  finding.set_text(absl::StrCat("the kernel ", Verb(sighting),
                                " host memory through ", pointer,
                                ", whose target is not mapped"));
  finding.set_remedy(
      finding.has_element()
          ? absl::StrCat(
                "add map(",
                sighting.accesses().empty() || sighting.accesses(0).writes()
                    ? "tofrom"
                    : "to",
                ": ", pointer, "[0:N]), where N is the number of elements")
          : "map what it points at");
  return finding;
}

pb::Finding FindingWriter::NullPointer(const Sighting& sighting) const {
  pb::Finding finding = Begin(kUnmappedPointer, sighting);
  finding.set_text(absl::StrCat("the kernel ", Verb(sighting),
                                " memory through a null pointer"));
  finding.set_remedy(
      "map what the pointer leads to on the host, as in map(p[0:N])");
  return finding;
}

pb::Finding FindingWriter::DroppedWrite(const Sighting& sighting) const {
  pb::Finding finding = Begin(kNeverCopiedBack, sighting);
  finding.set_is_error(false);
  finding.set_text(absl::StrCat("the kernel writes ", finding.element(),
                                ", which came from the host, and ",
                                sighting.accesses().empty()
                                    ? "no later launch uses it"
                                    : "nothing reads it again",
                                " or copies it back"));
  finding.set_remedy(
      absl::StrCat("map it `tofrom`, or add `#pragma omp target update from(",
                   finding.variable(), ")`"));
  return finding;
}

}  // namespace omprr
