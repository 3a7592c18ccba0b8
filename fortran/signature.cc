#include "fortran/signature.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/Path.h>

#include <algorithm>
#include <optional>
#include <string>

namespace omprr::fortran {
namespace {

using Signature = pb::FortranSignature;
using Stored = pb::StoredType;

constexpr uint64_t kWord = 8;

// Flang keeps each parameter in a stack slot. Returns the one at `address`.
const llvm::Argument* ArgumentIn(const llvm::Value* address) {
  const auto* slot = llvm::dyn_cast_or_null<llvm::AllocaInst>(
      address == nullptr ? nullptr : address->stripPointerCasts());
  if (slot == nullptr) return nullptr;
  for (const llvm::Argument& argument : slot->getFunction()->args()) {
    for (const llvm::User* user : argument.users()) {
      const auto* store = llvm::dyn_cast<llvm::StoreInst>(user);
      if (store != nullptr &&
          store->getPointerOperand()->stripPointerCasts() == slot)
        return &argument;
    }
  }
  return nullptr;
}

// The size that Flang gives a derived type leaves out the padding at its end.
uint64_t StrideOf(const llvm::DICompositeType& type) {
  uint32_t alignment = 1;
  for (const llvm::DINode* node : type.getElements()) {
    if (const auto* member = llvm::dyn_cast<llvm::DIDerivedType>(node))
      alignment = std::max(alignment, member->getAlignInBytes());
  }
  return llvm::alignTo(type.getSizeInBits() / 8, alignment);
}

class SignatureBuilder {
 public:
  Signature Build(llvm::Function& kernel) {
    const llvm::DIFile& file = *kernel.getSubprogram()->getFile();
    llvm::SmallString<256> path(file.getFilename());
    llvm::sys::path::make_absolute(file.getDirectory(), path);
    signature_.set_file(path.str().str());
    const uint32_t word = Add(Stored::UNSIGNED, "a word", kWord);
    for (size_t i = 1; i < kernel.arg_size(); ++i)
      signature_.add_parameters()->set_type(word);

    std::vector<const llvm::DbgVariableRecord*> records;
    for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
      for (const llvm::DbgVariableRecord& record :
           llvm::filterDbgVars(instruction.getDbgRecordRange())) {
        values_.try_emplace(record.getVariable(),
                            record.getVariableLocationOp(0));
        records.push_back(&record);
      }
    }
    // They count from 1, and the first is the launch environment.
    for (const llvm::DbgVariableRecord* record : records) {
      const unsigned number = record->getVariable()->getArg();
      if (number >= 2 && number <= kernel.arg_size())
        Describe(*record, *signature_.mutable_parameters(number - 2));
    }
    for (Signature::Parameter& parameter : *signature_.mutable_parameters()) {
      if (!parameter.has_name()) parameter.set_name("a temporary");
    }
    return signature_;
  }

  Signature Build(const llvm::DIGlobalVariable& variable) {
    const uint32_t type = TypeOf(variable.getType());
    signature_.add_parameters()->set_type(type);
    return signature_;
  }

 private:
  void Describe(const llvm::DbgVariableRecord& record,
                Signature::Parameter& parameter) {
    const llvm::DILocalVariable& variable = *record.getVariable();
    parameter.set_name(variable.getName().str());
    const uint32_t type = TypeOf(variable.getType());
    const bool is_by_value =
        ArgumentIn(record.getVariableLocationOp(0)) != nullptr;
    parameter.set_type(is_by_value ? type : PointerTo(type, Stored::REFERENCE));

    const auto* array =
        llvm::dyn_cast_or_null<llvm::DICompositeType>(variable.getType());
    // The descriptor of an allocatable or a pointer has all of its bounds.
    if (array == nullptr || array->getTag() != llvm::dwarf::DW_TAG_array_type ||
        array->getRawAllocated() != nullptr ||
        array->getRawAssociated() != nullptr)
      return;
    int temporaries = 0;
    for (const llvm::DINode* node : array->getElements()) {
      const auto* range = llvm::dyn_cast<llvm::DISubrange>(node);
      Signature::Bounds& bounds = *parameter.add_bounds();
      if (range == nullptr) continue;
      const auto give = [&](llvm::DISubrange::BoundType bound,
                            auto destination) {
        const std::optional<Signature::Sum> sum = SumOf(bound);
        if (!sum.has_value()) return;
        *(bounds.*destination)() = *sum;
        // The compiler's copies of the integers in a declaration have no names.
        for (const Signature::Term& term : sum->terms()) {
          Signature::Parameter& integer =
              *signature_.mutable_parameters(term.parameter());
          ++temporaries;
          if (!integer.has_name())
            integer.set_name("bound " + std::to_string(temporaries) + " of " +
                             parameter.name());
        }
      };
      if (range->getLowerBound().isNull())
        bounds.mutable_lower()->set_constant(1);
      give(range->getLowerBound(), &Signature::Bounds::mutable_lower);
      give(range->getCount(), &Signature::Bounds::mutable_extent);
    }
  }

  std::optional<Signature::Sum> SumOf(llvm::DISubrange::BoundType bound) const {
    llvm::Value* value = llvm::dyn_cast_if_present<llvm::ConstantInt*>(bound);
    if (auto* variable = llvm::dyn_cast_if_present<llvm::DIVariable*>(bound))
      value = values_.lookup(variable);
    Signature::Sum sum;
    return value != nullptr && AddTo(sum, value, 1) ? std::optional(sum)
                                                    : std::nullopt;
  }

  static bool AddTo(Signature::Sum& sum, llvm::Value* value, int64_t factor) {
    namespace pattern = llvm::PatternMatch;
    llvm::Value* left = nullptr;
    llvm::Value* right = nullptr;
    llvm::ConstantInt* constant = nullptr;
    const auto a = pattern::m_Value(left);
    const auto b = pattern::m_Value(right);
    if (pattern::match(value, pattern::m_ConstantInt(constant))) {
      sum.set_constant(sum.constant() + factor * constant->getSExtValue());
      return true;
    }
    if (pattern::match(value, pattern::m_Add(a, b)))
      return AddTo(sum, left, factor) && AddTo(sum, right, factor);
    if (pattern::match(value, pattern::m_Sub(a, b)))
      return AddTo(sum, left, factor) && AddTo(sum, right, -factor);
    if (pattern::match(value,
                       pattern::m_c_Mul(a, pattern::m_ConstantInt(constant))))
      return AddTo(sum, left, factor * constant->getSExtValue());
    // An extent is at least 0, and an empty array has no elements to name.
    if (pattern::match(value, pattern::m_SExt(a)) ||
        pattern::match(value, pattern::m_SMax(a, pattern::m_Zero())))
      return AddTo(sum, left, factor);
    const llvm::Argument* argument =
        pattern::match(value, pattern::m_Load(a)) ? ArgumentIn(left) : nullptr;
    if (argument == nullptr || argument->getArgNo() == 0) return false;
    Signature::Term& term = *sum.add_terms();
    term.set_parameter(argument->getArgNo() - 1);
    term.set_factor(factor);
    return true;
  }

  Stored& At(uint32_t index) { return *signature_.mutable_types(index); }

  uint32_t Add(Stored::Kind kind, const std::string& name, uint64_t size) {
    Stored& type = *signature_.add_types();
    type.set_kind(kind);
    type.set_name(name);
    type.set_size(size);
    type.set_is_fortran(true);
    return signature_.types_size() - 1;
  }

  void AddMember(uint32_t owner, const std::string& name, uint64_t offset,
                 uint32_t type) {
    Stored::Member& member = *At(owner).add_members();
    member.set_name(name);
    member.set_offset(offset);
    member.set_type(type);
  }

  uint32_t PointerTo(uint32_t type, Stored::Kind kind) {
    const uint32_t pointer = Add(kind, At(type).name(), kWord);
    At(pointer).set_element(type);
    return pointer;
  }

  // It starts with the data's address. omprr reads the rest from memory.
  uint32_t DescriptorOf(uint32_t type, uint64_t rank) {
    const uint32_t descriptor =
        Add(Stored::STRUCT, "a descriptor", 3 * kWord * (1 + rank));
    At(descriptor).set_hides_members(true);
    AddMember(descriptor, "", 0, PointerTo(type, Stored::POINTER));
    return descriptor;
  }

  uint32_t NumberOf(const llvm::DIBasicType& type) {
    const std::string name = type.getName().str();
    const uint64_t size = type.getSizeInBits() / 8;
    switch (type.getEncoding()) {
      case llvm::dwarf::DW_ATE_signed:
        return Add(Stored::SIGNED, name, size);
      case llvm::dwarf::DW_ATE_float:
        return Add(Stored::FLOAT, name, size);
      case llvm::dwarf::DW_ATE_complex_float: {
        const uint32_t part = Add(Stored::FLOAT, "real", size / 2);
        const uint32_t whole = Add(Stored::STRUCT, name, size);
        AddMember(whole, "re", 0, part);
        AddMember(whole, "im", size / 2, part);
        return whole;
      }
      default:
        return Add(Stored::UNSIGNED, name, size);
    }
  }

  uint32_t ArrayOf(const llvm::DICompositeType& type) {
    const uint32_t element = TypeOf(type.getBaseType());
    const uint32_t array =
        Add(Stored::ARRAY, At(element).name() + " array", At(element).size());
    At(array).set_element(element);
    for (const llvm::DINode* node : type.getElements()) {
      const auto* range = llvm::dyn_cast<llvm::DISubrange>(node);
      const auto constant = [](llvm::DISubrange::BoundType bound) {
        return llvm::dyn_cast_if_present<llvm::ConstantInt*>(bound);
      };
      if (range == nullptr || constant(range->getCount()) == nullptr ||
          (!range->getLowerBound().isNull() &&
           constant(range->getLowerBound()) == nullptr)) {
        At(array).clear_dimensions();
        At(array).set_size(0);
        break;
      }
      Stored::Dimension& dimension = *At(array).add_dimensions();
      dimension.set_lower(
          range->getLowerBound().isNull()
              ? 1
              : constant(range->getLowerBound())->getSExtValue());
      dimension.set_extent(constant(range->getCount())->getSExtValue());
      At(array).set_size(At(array).size() * dimension.extent());
    }
    return type.getRawDataLocation() == nullptr
               ? array
               : DescriptorOf(array, type.getElements().size());
  }

  uint32_t DerivedTypeOf(const llvm::DICompositeType& type) {
    // Entered before it is filled in, because a type can point to itself.
    const uint32_t derived = known_[&type] =
        Add(Stored::STRUCT, type.getName().str(), StrideOf(type));
    // Flang describes only part of a descriptor, so no byte is known as
    // padding.
    At(derived).set_hides_members(true);
    for (const llvm::DINode* node : type.getElements()) {
      if (const auto* member = llvm::dyn_cast<llvm::DIDerivedType>(node)) {
        AddMember(derived, member->getName().str(),
                  member->getOffsetInBits() / 8, TypeOf(member->getBaseType()));
      }
    }
    return derived;
  }

  uint32_t NewTypeOf(const llvm::DIType* type) {
    if (const auto* number = llvm::dyn_cast_or_null<llvm::DIBasicType>(type))
      return NumberOf(*number);
    if (const auto* whole = llvm::dyn_cast_or_null<llvm::DICompositeType>(type))
      return whole->getTag() == llvm::dwarf::DW_TAG_array_type
                 ? ArrayOf(*whole)
                 : DerivedTypeOf(*whole);
    // A scalar that is allocatable or a pointer.
    if (const auto* pointer = llvm::dyn_cast_or_null<llvm::DIDerivedType>(type))
      return DescriptorOf(TypeOf(pointer->getBaseType()), 0);
    return Add(Stored::VOID, "character",
               type == nullptr ? 0 : type->getSizeInBits() / 8);
  }

  uint32_t TypeOf(const llvm::DIType* type) {
    if (const auto found = known_.find(type); found != known_.end())
      return found->second;
    const uint32_t index = NewTypeOf(type);
    return known_[type] = index;
  }

  Signature signature_;
  llvm::DenseMap<const llvm::DIVariable*, llvm::Value*> values_;
  llvm::DenseMap<const llvm::DIType*, uint32_t> known_;
};

}  // namespace

Signature SignatureOf(llvm::Function& kernel) {
  return SignatureBuilder().Build(kernel);
}

Signature SignatureOf(const llvm::DIGlobalVariable& variable) {
  return SignatureBuilder().Build(variable);
}

}  // namespace omprr::fortran
