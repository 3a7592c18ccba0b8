#include "formats/image/image_layout.h"

#include <algorithm>
#include <set>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "base/bytes.h"
#include "base/status_macros.h"
#include "formats/containers/bitcode.h"
#include "formats/containers/ptx.h"
#include "formats/image/abi_version.h"
#include "formats/image/elf_file.h"
#include "formats/image/kernel_name.h"
#include "formats/image/producer.h"

namespace omprr {
namespace {

// Symbols that nothing else tells apart get one more prime each.
constexpr uint64_t kMostPrimes = 64 << 20;
constexpr size_t kLongestSectionName = 256;

// Data of the C runtime, the OpenMP runtime and the compiler. Each process sets
// it up for itself.
constexpr std::string_view kToolchainPrefixes[] = {
    ".gomp_critical_", ".offloading.",   ".omp_offloading.",  "DW.ref.",
    "_ZN4ompx",        "_ZStL8__ioinit", "__dso_handle",      "__fini_array_",
    "__init_array_",   "__llvm_",        "__omp_offloading_", "__omp_rtl_",
    "__hip_cuid_",     "__unnamed_",     "completed.",        "__omprr_",
    "anon.",
};

constexpr std::string_view kAllocators[] = {
    "malloc",
    "calloc",
    "realloc",
    "aligned_alloc",
    "posix_memalign",
    "strdup",
    "_Znwm",
    "_Znam",
    "omp_alloc",
    "omp_calloc",
    "omp_aligned_alloc",
    "omp_aligned_calloc",
    "omp_realloc",
    "_ZnwmSt11align_val_t",
    "_ZnamSt11align_val_t",
};

// A cubin keeps the compiler's constants among its variables.
constexpr std::string_view kConstantPrefixes[] = {
    ".str",          "$str",      "_ZTV",          "_ZTS",
    "_ZTI",          "_ZTT",      "_ZTC",          "__const.",
    "__cudart_",     "__func__.", "__FUNCTION__.", "__PRETTY_FUNCTION__.",
    "switch.table.", "str.",      "constinit.",
};

bool IsCompilerConstant(std::string_view name) {
  return name == "str" || name == "constinit" ||
         absl::c_any_of(kConstantPrefixes, [&](std::string_view prefix) {
           return name.starts_with(prefix);
         });
}

// PTX has no dots in its names.
std::string WithDots(std::string_view name) {
  return absl::StrReplaceAll(name, {{"_$_", "."}});
}

bool IsToolchainData(std::string_view name) {
  return absl::c_any_of(kToolchainPrefixes, [&](std::string_view prefix) {
    return name.starts_with(prefix);
  });
}

// Whether the section is writable, once loaded, and lasts between launches.
bool HoldsState(const ElfFile& elf, const ElfFile::Section& section) {
  const Elf64_Shdr& header = section.header;
  if ((header.sh_flags & (SHF_WRITE | SHF_ALLOC | SHF_TLS)) !=
          (SHF_WRITE | SHF_ALLOC) ||
      section.name.starts_with(".nv.shared") ||
      section.name.starts_with(".nv.local") ||
      section.name.starts_with(".got") || section.name.ends_with("_entries") ||
      header.sh_type == SHT_DYNAMIC) {
    return false;
  }
  return absl::c_none_of(elf.segments(), [&](const Elf64_Phdr& segment) {
    return segment.p_type == PT_GNU_RELRO &&
           header.sh_addr - segment.p_vaddr < segment.p_memsz;
  });
}

std::optional<std::string_view> InitialValue(
    const ImageSymbol& symbol, const std::vector<uint64_t>& relocated) {
  const auto relocation = absl::c_lower_bound(relocated, symbol.value);
  if (relocation != relocated.end() &&
      *relocation - symbol.value < symbol.size) {
    return std::nullopt;
  }
  return WithoutFinalZeros(symbol.bytes);
}

absl::Status AddSymbols(const ElfFile& elf,
                        const std::vector<ElfFile::Symbol>& table,
                        ImageLayout& layout) {
  absl::flat_hash_map<std::string_view, int> uses;
  for (const ElfFile::Symbol& symbol : table) ++uses[symbol.name];
  const std::vector<uint64_t> relocated = elf.RelocatedAddresses();
  absl::flat_hash_set<std::pair<int, uint64_t>> variables;
  absl::flat_hash_map<std::string, uint64_t> primes_by_key;
  uint64_t all_primes = 0;

  for (const ElfFile::Symbol& entry : table) {
    const int index = entry.entry.st_shndx;
    if (!entry.is_defined() || entry.entry.st_size == 0 ||
        std::cmp_greater_equal(index, elf.sections().size()) ||
        entry.type() == STT_SECTION || entry.type() == STT_TLS) {
      continue;
    }
    const ElfFile::Section& section = elf.sections()[index];
    ImageSymbol symbol = {.name = std::string(entry.name),
                          .value = entry.entry.st_value,
                          .size = entry.entry.st_size,
                          .is_function = entry.type() == STT_FUNC};
    const uint64_t offset = symbol.value - section.header.sh_addr;
    if (Fits(offset, symbol.size, section.bytes.size())) {
      symbol.bytes = section.bytes.substr(offset, symbol.size);
    }
    std::string key = WithDots(symbol.name);
    if (symbol.is_function) {
      if (!entry.is_local() && KernelName::Parse(entry.name).has_value()) {
        layout.kernels.push_back(symbol.name);
      }
    } else if (HoldsState(elf, section) && !IsToolchainData(key) &&
               variables.emplace(index, symbol.value)
                   .second) {  // Not an alias.
      symbol.is_constant =
          elf.header().e_machine == EM_CUDA && IsCompilerConstant(key);
      symbol.is_variable = !symbol.is_constant;
      symbol.initial = InitialValue(symbol, relocated);
    }
    if (entry.is_local() && uses[entry.name] > 1) {
      absl::StrAppend(&key, "@", entry.file);
    }
    for (const std::string plain = key; layout.symbols.contains(key);) {
      const uint64_t primes = ++primes_by_key[plain];
      if ((all_primes += primes) > kMostPrimes) {
        return absl::InvalidArgumentError(
            "its symbols that share a name and a file are past the limit");
      }
      key = plain + std::string(primes, '\'');
    }
    layout.symbols.emplace(std::move(key), std::move(symbol));
  }
  return absl::OkStatus();
}

void FindArena(ImageLayout& layout) {
  const auto arena = layout.symbols.find(ImageLayout::kArena);
  const auto cursor = layout.symbols.find(ImageLayout::kArenaCursor);
  if (arena == layout.symbols.end() || cursor == layout.symbols.end() ||
      arena->second.value == 0 || arena->second.size != 1 << 20 ||
      cursor->second.size != kWordSize ||
      !Fits(arena->second.value, arena->second.size, layout.span)) {
    return;
  }
  layout.has_arena = true;
  arena->second.is_variable = cursor->second.is_variable = false;
}

// Without a symbol table, static variables are whatever lies between the
// exported symbols.
void AddUnnamedData(const ElfFile& elf, ImageLayout& layout) {
  std::map<uint64_t, uint64_t> named;
  for (const auto& [key, symbol] : layout.symbols) {
    named.emplace(symbol.value, symbol.value + symbol.size);
  }
  for (const ElfFile::Section& section : elf.sections()) {
    if (!HoldsState(elf, section)) continue;
    const uint64_t start = section.header.sh_addr;
    const uint64_t end = start + section.header.sh_size;
    uint64_t at = start;
    const auto add_until = [&](uint64_t limit) {
      if (limit <= at) return;
      const std::string key = absl::StrCat(
          section.name.substr(0, kLongestSectionName), "+", at - start);
      layout.symbols[key] = {
          .name = key, .value = at, .size = limit - at, .is_variable = true};
    };
    // Each symbol counts once, however the sections overlap.
    for (auto next = named.lower_bound(start);
         next != named.end() && next->first < end; next = named.erase(next)) {
      add_until(next->first);
      at = std::max(at, next->second);
    }
    add_until(end);
  }
}

// The runtimes write to these while a kernel runs.
bool IsLiveToolchainData(std::string_view name) {
  return IsToolchainData(name) && !name.starts_with("completed.") &&
         !name.starts_with("__dso_handle") && !name.starts_with("DW.ref.");
}

void AddMargins(const ElfFile& elf, ImageLayout& layout) {
  constexpr uint64_t kLargestMargin = 64 << 10;
  // The end of what is in use, by where it begins.
  std::map<uint64_t, uint64_t> used;
  std::set<uint64_t> named;
  for (const auto& [key, symbol] : layout.symbols) {
    named.insert(symbol.value);
    if (symbol.is_variable || IsLiveToolchainData(symbol.name) ||
        (layout.has_arena &&
         (key == ImageLayout::kArena || key == ImageLayout::kArenaCursor))) {
      used[symbol.value] =
          std::max(used[symbol.value], symbol.value + symbol.size);
    }
  }
  std::map<uint64_t, const ElfFile::Section*> sections;
  for (const ElfFile::Section& section : elf.sections()) {
    if ((section.header.sh_flags & (SHF_ALLOC | SHF_TLS)) == SHF_ALLOC &&
        section.header.sh_size > 0) {
      sections[section.header.sh_addr] = &section;
    }
  }
  for (auto at = sections.begin(); at != sections.end(); ++at) {
    const Elf64_Shdr& header = at->second->header;
    if (!HoldsState(elf, *at->second) ||
        (at->second->name != ".data" && at->second->name != ".bss")) {
      continue;
    }
    uint64_t end = header.sh_addr + header.sh_size;
    // Linux maps whole pages.
    if (elf.header().e_machine == EM_X86_64) end = RoundUp(end, kPageSize);
    if (std::next(at) != sections.end())
      end = std::min(end, std::next(at)->first);
    uint64_t from = header.sh_addr;
    const auto add_until = [&](uint64_t limit) {
      if (limit <= from) return;
      const uint64_t size = std::min(limit - from, kLargestMargin);
      const auto next_name = named.lower_bound(from);
      layout.margins.push_back(
          {from, size,
           header.sh_type == SHT_NOBITS &&
               (next_name == named.end() || *next_name >= from + size)});
    };
    for (auto next = used.lower_bound(from);
         next != used.end() && next->first < end; next = used.erase(next)) {
      add_until(next->first);
      from = std::max(from, next->second);
    }
    add_until(end);
  }
}

// The OpenMP runtime calls outlined regions through pointers of its own.
bool IsProgramFunction(const ElfFile::Symbol& symbol) {
  return symbol.type() == STT_FUNC &&
         !absl::StrContains(symbol.name, "omp_outlined") &&
         !symbol.name.starts_with("_omp_") && !symbol.name.starts_with("__");
}

// Only a cubin's relocations tell that it has function pointers.
void FindFunctionAddresses(const ElfFile& elf, ImageLayout& layout) {
  constexpr uint32_t kWholeAddress = 2;
  constexpr uint32_t kLowHalf = 56;
  const ElfFile::Section* table = elf.FindSectionOfType(SHT_SYMTAB);
  if (table == nullptr) return;
  std::set<uint64_t> slots;
  for (const ElfFile::Section& section : elf.sections()) {
    const uint32_t type = section.header.sh_type;
    if (type != SHT_RELA && type != SHT_REL) continue;
    const size_t step =
        type == SHT_RELA ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel);
    for (size_t at = 0; at + step <= section.bytes.size(); at += step) {
      const auto relocation = Load<Elf64_Rel>(&section.bytes[at]);
      const uint64_t place = ELF64_R_SYM(relocation.r_info) * sizeof(Elf64_Sym);
      if (!Fits(place, sizeof(Elf64_Sym), table->bytes.size())) continue;
      const auto entry = Load<Elf64_Sym>(&table->bytes[place]);
      if (!IsProgramFunction(
              {elf.LinkedString(*table, entry.st_name), "", entry}))
        continue;
      const uint32_t kind = ELF64_R_TYPE(relocation.r_info);
      if (kind == kWholeAddress && section.name.ends_with(".nv.global.init"))
        slots.insert(relocation.r_offset);
      // A function takes its own address to return to it.
      layout.takes_function_addresses |=
          kind == kLowHalf && entry.st_shndx != section.header.sh_info;
    }
  }
  for (auto& [key, symbol] : layout.symbols) {
    const auto slot = slots.lower_bound(symbol.value);
    symbol.holds_function = symbol.is_variable && slot != slots.end() &&
                            *slot - symbol.value < symbol.size &&
                            !symbol.bytes.empty();
  }
}

bool HasConstructors(const ElfFile& elf, const ImageLayout& layout) {
  // On the CPU, the C runtime has one of its own.
  const ElfFile::Section* array = elf.FindSectionOfType(SHT_INIT_ARRAY);
  return (array != nullptr &&
          array->header.sh_size >
              (elf.header().e_machine == EM_X86_64 ? kWordSize : 0)) ||
         absl::c_any_of(layout.symbols, [](const auto& symbol) {
           return symbol.first.starts_with("__init_array_object_");
         });
}

// Shared and private memory, 3 and 5 for both vendors, do not outlast a launch.
bool IsLasting(const Bitcode::Variable& variable) {
  return variable.address_space != 3 && variable.address_space != 5 &&
         !variable.is_thread_local && variable.size != 0 &&
         !variable.name.starts_with("llvm.");
}

bool IsProgramData(const Bitcode::Variable& variable) {
  // The constants without a name of their own are source locations.
  return IsLasting(variable) && !IsToolchainData(variable.name) &&
         !(variable.is_constant && variable.name.empty());
}

// LLVM 23 took a field out of each kernel's environment.
void NoteKernelEnvironment(std::string_view name, uint64_t size,
                           ImageLayout& layout) {
  if (!name.ends_with("_kernel_environment")) return;
  if (size == 48) layout.abi_version = kAbiOfLlvm19;
  if (size == 40) layout.abi_version = kAbiOfLlvm23;
}

// The kernels of the CPU device and bare ones have no environment, so there
// only the compiler's name tells.
void DescribeProducer(const ElfFile& elf, ImageLayout& layout) {
  const Producer producer = Producer::Of(elf);
  layout.is_from_amdclang = producer.is_amds;
  layout.abi_version = producer.AbiVersion();
  for (const auto& [key, symbol] : layout.symbols)
    NoteKernelEnvironment(key, symbol.size, layout);
}

void FindSharedBytes(const ElfFile& elf, ImageLayout& layout) {
  for (const ElfFile::Section& section : elf.sections()) {
    if (std::string_view name = section.name;
        absl::ConsumePrefix(&name, ".nv.shared."))
      layout.shared_bytes.emplace(name, section.header.sh_size);
  }
  // An AMD kernel's descriptor starts with the size.
  for (const std::string& kernel : layout.kernels) {
    const ImageSymbol* descriptor = layout.Find(kernel + ".kd");
    if (descriptor != nullptr && descriptor->bytes.size() >= sizeof(uint32_t))
      layout.shared_bytes.emplace(kernel, Load<uint32_t>(descriptor->bytes));
  }
}

ImageLayout BitcodeLayout(const Bitcode& bitcode) {
  ImageLayout layout;
  for (const Bitcode::Function& function : bitcode.functions()) {
    if (!function.is_defined) {
      layout.imports.emplace_back(function.name);
    } else if (!function.is_local &&
               KernelName::Parse(function.name).has_value()) {
      layout.kernels.emplace_back(function.name);
    }
    layout.uses_allocator |= absl::c_linear_search(kAllocators, function.name);
  }
  layout.uses_allocator |= bitcode.is_for_amd();
  for (const Bitcode::Variable& variable : bitcode.variables()) {
    layout.has_thread_locals |= variable.is_thread_local;
    if (!IsLasting(variable)) continue;
    NoteKernelEnvironment(variable.name, variable.size.value_or(0), layout);
    ImageSymbol symbol = {.name = std::string(variable.name)};
    if (IsProgramData(variable)) {
      symbol.name = bitcode.ExportedName(variable.name);
      symbol.size = variable.name.empty() ? 0 : variable.size.value_or(0);
      symbol.is_constant = variable.is_constant;
      symbol.is_variable = !variable.is_constant;
    } else if (variable.name.empty()) {
      continue;
    }
    layout.symbols.emplace(
        variable.name.empty() ? "an unnamed variable" : WithDots(variable.name),
        std::move(symbol));
  }
  return layout;
}

ImageLayout PtxLayout(std::string_view ptx) {
  ImageLayout layout;
  for (const std::string_view name : PtxEntries(ptx)) {
    if (KernelName::Parse(name).has_value()) layout.kernels.emplace_back(name);
  }
  return layout;
}

}  // namespace

std::vector<std::pair<uint64_t, uint64_t>> ImageLayout::PartsBesideArena()
    const {
  if (!has_arena) return {{0, span}};
  const ImageSymbol& arena = *Find(kArena);
  const uint64_t end = arena.value + arena.size;
  return {{0, arena.value - 1}, {end, span - end}};
}

absl::StatusOr<std::string> WithVariablesExported(std::string_view bitcode) {
  ASSIGN_OR_RETURN(const Bitcode parsed, Bitcode::Parse(bitcode));
  return parsed.Export(IsProgramData);
}

std::string WithStaticsExported(std::string_view image,
                                const ImageLayout& layout) {
  const absl::StatusOr<ElfFile> elf = ElfFile::Parse(image);
  if (!elf.ok() || elf->header().e_machine != EM_CUDA) return "";
  const ElfFile::Section* table = elf->FindSectionOfType(SHT_SYMTAB);
  if (table == nullptr) return "";
  std::string edited;
  for (size_t at = 0; at + sizeof(Elf64_Sym) <= table->bytes.size();
       at += sizeof(Elf64_Sym)) {
    auto entry = Load<Elf64_Sym>(&table->bytes[at]);
    // Two statics of one name have other keys, and stay as they are.
    const ImageSymbol* symbol =
        layout.Find(WithDots(elf->LinkedString(*table, entry.st_name)));
    if (ELF64_ST_BIND(entry.st_info) != STB_LOCAL || symbol == nullptr ||
        !(symbol->is_variable || symbol->is_constant)) {
      continue;
    }
    if (edited.empty()) edited = image;
    entry.st_info = ELF64_ST_INFO(STB_GLOBAL, ELF64_ST_TYPE(entry.st_info));
    Store(&edited[table->header.sh_offset + at], entry);
  }
  return edited;
}

absl::StatusOr<ImageLayout> ReadImageLayout(std::string_view image) {
  if (Bitcode::HasMagic(image)) {
    ASSIGN_OR_RETURN(const Bitcode bitcode, Bitcode::Parse(image));
    return BitcodeLayout(bitcode);
  }
  if (PtxHeader::Parse(image).has_value()) return PtxLayout(image);
  ASSIGN_OR_RETURN(const ElfFile elf, ElfFile::Parse(image));
  ImageLayout layout;
  const std::vector<ElfFile::Symbol> dynamic = elf.Symbols(SHT_DYNSYM);
  const std::vector<ElfFile::Symbol> all = elf.Symbols(SHT_SYMTAB);
  RETURN_IF_ERROR(AddSymbols(elf, all.empty() ? dynamic : all, layout));
  // `strip -x` leaves a table, but no local symbols in it.
  if (elf.header().e_machine == EM_X86_64 &&
      absl::c_none_of(all, [](const ElfFile::Symbol& symbol) {
        return !symbol.file.empty();
      })) {
    layout.is_stripped = true;
    AddUnnamedData(elf, layout);
  }
  for (const ElfFile::Symbol& symbol : dynamic.empty() ? all : dynamic) {
    if (!symbol.is_defined()) layout.imports.emplace_back(symbol.name);
    layout.uses_allocator |= absl::c_linear_search(kAllocators, symbol.name);
  }
  // Its allocator is part of the device runtime, and leaves no import.
  layout.uses_allocator |= elf.header().e_machine == EM_AMDGPU;
  for (const Elf64_Phdr& segment : elf.segments()) {
    layout.has_thread_locals |= segment.p_type == PT_TLS;
    if (segment.p_type == PT_LOAD && elf.header().e_type == ET_DYN) {
      layout.span = std::max(layout.span, segment.p_vaddr + segment.p_memsz);
    }
  }
  if (elf.header().e_machine == EM_AMDGPU) FindArena(layout);
  if (layout.span > 0) AddMargins(elf, layout);
  if (elf.header().e_machine == EM_CUDA) FindFunctionAddresses(elf, layout);
  DescribeProducer(elf, layout);
  FindSharedBytes(elf, layout);
  layout.has_constructors = HasConstructors(elf, layout);
  return layout;
}

const ImageSymbol* FindIndirectFunction(const ImageLayout& layout,
                                        std::string_view symbol) {
  if (const ImageSymbol* exact = layout.Find(symbol)) return exact;
  // It is named like a kernel, with a file id and a line that may have changed.
  const std::string function = KernelName::Of(symbol).function;
  const ImageSymbol* found = nullptr;
  for (const auto& [key, other] : layout.symbols) {
    const std::optional<KernelName> name = KernelName::Parse(key);
    if (other.is_function || !name.has_value() || name->function != function) {
      continue;
    }
    if (std::exchange(found, &other) != nullptr) return nullptr;
  }
  return found;
}

std::string_view WithoutFinalZeros(std::string_view bytes) {
  return bytes.substr(0, bytes.find_last_not_of('\0') + 1);
}

std::string VariableName(const std::string& symbol) {
  // A `declare target link` variable is reached through such a pointer.
  std::string_view name = symbol;
  if (absl::ConsumeSuffix(&name, "_decl_tgt_ref_ptr")) {
    return absl::StrCat("&", Demangle(std::string(name)));
  }
  return Demangle(WithDots(symbol));
}

}  // namespace omprr
