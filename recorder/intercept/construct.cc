#include "recorder/intercept/construct.h"

#include <algorithm>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "base/bytes.h"
#include "base/file.h"
#include "runtime/omp/entries.h"

namespace omprr {
namespace {

thread_local Construct* current = nullptr;

std::string_view Expression(const MapEntry& entry) {
  return omp::MapName::Of(entry.name).variable;
}

}  // namespace

MapEntry MapEntry::At(const omp::MapList& maps, int index) {
  return {AddressOf(maps.bases[index]), AddressOf(maps.begins[index]),
          maps.sizes[index], maps.types[index],
          maps.names == nullptr ? nullptr : maps.names[index]};
}

bool MapEntry::Attaches() const {
  return (type & (omp::kMapPointerAndObject | omp::kMapAttach)) != 0 &&
         (type & (omp::kMapLiteral | omp::kMapPrivate)) == 0 && base != 0;
}

uint64_t MapEntry::Origin() const {
  return (type & (omp::kMapPointerAndObject | omp::kMapAttach)) != 0 &&
                 !Has(omp::kMapLiteral)
             ? Load<uint64_t>(static_cast<const char*>(PointerTo(base)))
             : base;
}

std::string VariableOf(const omp::MapList& maps, int index) {
  const std::string_view name = Expression(MapEntry::At(maps, index));
  // Flang names only the first of the entries for a descriptor and its array.
  if (const int parent = omp::ParentIndex(maps.types[index]);
      name.empty() && parent >= 0 && index > parent &&
      omp::MapName::Of(MapEntry::At(maps, index).name).is_fortran)
    return VariableOf(maps, index - 1);
  if (!name.empty() || index + 1 == maps.count ||
      omp::ParentIndex(maps.types[index + 1]) != index) {
    return std::string(name);
  }
  // The entry for a whole struct has no name, but its members' start with it.
  const std::string_view member = Expression(MapEntry::At(maps, index + 1));
  return std::string(member.substr(
      0, std::min(member.find_first_of(".%"), member.find("->"))));
}

std::string_view SourceFileOf(const omp::SourceIdent* location,
                              const omp::MapList& maps) {
  const std::string_view file =
      omp::FirstField(location == nullptr ? nullptr : location->text);
  if (!file.empty() && file != "FIRModule") return file;
  // Flang's entries name the file of a declaration or of a statement. If they
  // differ, a variable is from another file, and nothing tells which.
  std::string_view agreed;
  for (int i = 0; i < maps.count; ++i) {
    const auto name = omp::MapName::Of(MapEntry::At(maps, i).name);
    if (!name.is_fortran) continue;
    if (!agreed.empty() && agreed != name.file) return "";
    agreed = name.file;
  }
  return agreed;
}

Construct::Construct(const omp::SourceIdent* location, int device,
                     const omp::MapList& maps)
    : location_(location),
      device_(device),
      maps_(maps),
      outer_(std::exchange(current, this)) {}

Construct::~Construct() { current = outer_; }

Construct* Construct::Current() { return current; }

void Construct::AddMapperEntry(const MapEntry& entry) {
  if (!entry.Has(omp::kMapAttach)) {
    mapper_entries_.try_emplace(entry.begin, entry);
  }
}

void Construct::DescribeClause(int64_t type,
                               AllocationTable::Details& details) const {
  constexpr const char* kTypes[] = {"alloc", "to", "from", "tofrom"};
  details.map_type = kTypes[type & (omp::kMapTo | omp::kMapFrom)];
  if (location_ == nullptr || location_->text == nullptr) return;
  // ";file;function;line;column;;"
  const std::vector<std::string_view> fields =
      absl::StrSplit(location_->text, ';');
  if (fields.size() >= 7 &&
      absl::SimpleAtoi(fields[fields.size() - 4], &details.line))
    details.file = Basename(
        fields[1] == "FIRModule" ? SourceFileOf(location_, maps_) : fields[1]);
}

AllocationTable::Details Construct::Describe(uint64_t size,
                                             uint64_t host_address,
                                             bool every_clause) {
  AllocationTable::Details details;
  if (host_address == 0) return {.map_type = ""};
  uint64_t mapped_size = size;
  if (auto variable = current == nullptr ? std::nullopt
                                         : current->VariableAt(host_address)) {
    // Part of a struct is padded at the front, to keep its alignment.
    mapped_size = std::min<uint64_t>(size, variable->entry.size);
    details.name = std::move(variable->name);
    if (every_clause || !variable->entry.Has(omp::kMapTo))
      current->DescribeClause(variable->entry.type, details);
    details.origin =
        size - mapped_size + variable->entry.Origin() - host_address;
  }
  details.host_ranges = {{host_address, mapped_size}};
  return details;
}

std::optional<Construct::Variable> Construct::VariableAt(
    uint64_t host_address) const {
  for (int i = 0; i < maps_.count; ++i) {
    const MapEntry entry = MapEntry::At(maps_, i);
    if (entry.begin == host_address && entry.size > 0 &&
        (entry.type & (omp::kMapLiteral | omp::kMapAttach)) == 0) {
      return Variable{entry, VariableOf(maps_, i)};
    }
  }
  const auto found = mapper_entries_.find(host_address);
  if (found == mapper_entries_.end()) return std::nullopt;
  return Variable{found->second, std::string(Expression(found->second))};
}

}  // namespace omprr
