#include "Cxx.h"
#include "Importer.h"
#include "hmppc/Frontend/RecordLayout.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/External.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/RecordLayout.h>

namespace hmppc::frontend {

namespace {

constexpr uint64_t mostPaddingBytes = 1024;

bool isFloatOrDouble(clang::QualType type) {
  return type->isSpecificBuiltinType(clang::BuiltinType::Float) ||
         type->isSpecificBuiltinType(clang::BuiltinType::Double);
}

/// Whether a plain declaration of the record's fields gives `layout`.
bool hasNaturalLayout(const ir::Record &record, const clang::ASTRecordLayout &layout) {
  uint64_t end = 0;
  for (const auto &[position, offset] : llvm::enumerate(bitOffsetsOf(record))) {
    if (offset != layout.getFieldOffset(position))
      return false;
    end = std::max(end, offset + bitsOf(record.fields[position]));
  }
  const uint64_t alignment = alignmentBits(record);
  return llvm::alignTo(end, alignment) == record.bytes * 8 &&
         alignment <= static_cast<uint64_t>(layout.getAlignment().getQuantity()) * 8;
}

/// Gives the record the offsets of `layout`, if padding and packing can express them.
bool takeLayout(ir::Record &record, const clang::ASTRecordLayout &layout) {
  record.isPacked =
      alignmentBits(record) > static_cast<uint64_t>(layout.getAlignment().getQuantity()) * 8;
  uint64_t used = 0;
  for (const auto &[position, field] : llvm::enumerate(record.fields)) {
    if (field.bitWidth)
      return false;
    record.offsets.push_back(layout.getFieldOffset(position) / 8);
    record.isPacked |= layout.getFieldOffset(position) % alignmentBits(field.type) != 0;
    used = record.isUnion ? std::max(used, bitsOf(field) / 8) : used + bitsOf(field) / 8;
  }
  return record.isUnion ? used == record.bytes : record.bytes - used <= mostPaddingBytes;
}

} // namespace

bool isMisaligned(const ir::Expr &place) {
  for (ir::Expr part = place; alignmentBits(place->type) > 8;) {
    const auto *member = part->as<ir::Member>();
    const auto *element = part->as<ir::Index>();
    if (!member && !(element && element->base->type->isArray()))
      break;
    part = member ? member->base : element->base;
    if (member && part->type->record->isPacked)
      return true;
  }
  return false;
}

ir::Type FunctionImporter::type(clang::QualType source, const Location &location) {
  if (source->isVoidType())
    return ir::voidType();
  if (source->isBooleanType())
    return ir::boolType();
  if (source->isNullPtrType())
    return ir::pointerTo(ir::voidType());
  if (source->isIntegralOrEnumerationType() && !source->isBitIntType() &&
      context.getTypeSize(source) <= 64)
    return ir::integerType(context.getTypeSize(source), source->isSignedIntegerOrEnumerationType());
  if (isFloatOrDouble(source))
    return ir::floatingType(context.getTypeSize(source));
  if (const auto *complex = source->getAs<clang::ComplexType>();
      complex && isFloatOrDouble(complex->getElementType()))
    return ir::complexType(context.getTypeSize(complex->getElementType()));
  if (source->isFunctionPointerType() || source->isFunctionType())
    refuse(location, "a function pointer cannot be used on a device",
           "call the functions by name, under an 'if' or a 'switch'");
  if (const unsigned bits = precisionOfPlan(source))
    return ir::planType(bits);
  if (source->isPointerType() || source->isReferenceType())
    return ir::pointerTo(type(source->getPointeeType(), location));
  // Nothing reads a struct that is split, so any type can stand for it.
  if (const clang::RecordDecl *record = source->getAsRecordDecl())
    return shared.pointerUses().isSplit(*record) ? ir::intType() : recordType(*record, location);
  if (const auto *array = context.getAsConstantArrayType(source); array && !array->isZeroSize())
    return ir::arrayOf(type(array->getElementType(), location),
                       ir::constant(array->getSExtSize(), ir::longType()));
  if (const auto *array = context.getAsVariableArrayType(source); array && array->getSizeExpr()) {
    const ir::Expr length = extent(*array->getSizeExpr());
    return ir::arrayOf(type(array->getElementType(), location), length);
  }
  refuseType(source, context, location);
}

ir::Type FunctionImporter::recordType(const clang::RecordDecl &declared, const Location &location) {
  const clang::RecordDecl *source = declared.getDefinition();
  if (!source)
    refuse(location, inQuotes(declared) + " has no visible definition", "include its header");
  if (shared.records.contains(source))
    return shared.records[source];

  if (!isPlainData(context.getCanonicalTagType(source), context))
    refuse(location, "the class " + inQuotes(declared) + " is not a plain struct",
           declared.getName() == "complex" ? "use '_Complex double' or a struct of two parts"
                                           : "pass its numbers, and pointers to its elements");
  const clang::NamedDecl *alias = source->getTypedefNameForAnonDecl();
  const std::string name = (alias ? alias : source)->getNameAsString();
  const clang::ASTRecordLayout &layout = context.getASTRecordLayout(source);
  ir::Record record{name.empty() ? "unnamed" : name,
                    source->isUnion(),
                    {},
                    static_cast<uint64_t>(layout.getSize().getQuantity())};
  const std::string title = (record.isUnion ? "union '" : "struct '") + record.name + "'";
  for (const clang::FieldDecl *member : source->fields()) {
    checkIsNotVolatile(member->getType(), location);
    const bool isAddress = context.getBaseElementType(member->getType())->isPointerType();
    ir::Field field{member->getNameAsString(),
                    isAddress ? hostAddressType(member->getType(), context)
                              : type(member->getType(), location),
                    std::nullopt};
    if (member->isBitField())
      field.bitWidth = member->getBitWidthValue();
    else if (field.name.empty())
      field.name = "unnamed_" + std::to_string(record.fields.size());
    if (!ir::constantBytes(field.type))
      refuse(location, title + " has a member of run-time length", "declare that array apart");
    // C compilers disagree about arithmetic on these.
    if (field.bitWidth && field.type->bits == 64 && *field.bitWidth >= 32 && *field.bitWidth < 64)
      refuse(location, title + " has a bit-field wider than an 'int'",
             "use a whole integer, with masks and shifts");
    record.fields.push_back(std::move(field));
  }
  if (record.bytes == 0 || record.fields.empty())
    refuse(location, title + " is empty", "give it a member");
  if (!hasNaturalLayout(record, layout) && !takeLayout(record, layout))
    refuse(location, title + " is packed or specially aligned, and has bit-fields or wide gaps",
           "drop the attribute, or use whole integers with masks and shifts");
  return shared.records[source] =
             ir::recordType(std::make_shared<const ir::Record>(std::move(record)));
}

/// C fixes the length of an array where it meets the type, whatever becomes of the variables.
ir::Expr FunctionImporter::extent(const clang::Expr &size) {
  if (!extents.contains(&size)) {
    ir::Expr length = fullValue(size);
    if (!isFixed(length)) {
      length = out.hold("extent", length);
      fixed.insert(ir::referencedVariable(length));
    }
    extents[&size] = length;
  }
  return extents[&size];
}

} // namespace hmppc::frontend
