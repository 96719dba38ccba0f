#include "hmppc/IR/Type.h"

#include "hmppc/IR/Build.h"
#include "hmppc/IR/Walk.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::ir {
namespace {

using Kind = TypeNode::Kind;

Type make(TypeNode node) {
  return std::make_shared<const TypeNode>(std::move(node));
}

bool sameExtent(const Expr &left, const Expr &right) {
  if (auto value = constantValue(left))
    return value == constantValue(right);
  return sameExpr(left, right);
}

} // namespace

Type voidType() {
  return make({.kind = Kind::Void});
}

Type boolType() {
  return make({.kind = Kind::Bool, .bits = 8});
}

Type integerType(unsigned bits, bool isSigned) {
  return make({.kind = Kind::Integer, .bits = bits, .isSigned = isSigned});
}

Type intType() {
  return integerType(32, true);
}

Type longType() {
  return integerType(64, true);
}

Type floatingType(unsigned bits) {
  return make({.kind = Kind::Floating, .bits = bits});
}

Type complexType(unsigned bits) {
  auto ofParts = [](const char *name, const Type &part) {
    return recordType(std::make_shared<const Record>(Record{.name = name,
                                                            .fields = {{"re", part}, {"im", part}},
                                                            .bytes = part->bits / 4,
                                                            .isComplex = true}));
  };
  // Records are the same type only if they are the same object.
  static const Type narrow = ofParts("complex_float", floatingType(32));
  static const Type wide = ofParts("complex_double", floatingType(64));
  return bits == 32 ? narrow : wide;
}

Type pointerTo(Type element) {
  return make({.kind = Kind::Pointer, .element = std::move(element)});
}

Type arrayOf(Type element, Expr extent) {
  return make({.kind = Kind::Array, .element = std::move(element), .extent = std::move(extent)});
}

Type arrayOf(Type element, const std::vector<int64_t> &extents) {
  for (int64_t extent : llvm::reverse(extents))
    element = arrayOf(element, constant(extent));
  return element;
}

Type recordType(std::shared_ptr<const Record> record) {
  return make({.kind = Kind::Record, .record = std::move(record)});
}

bool sameType(const Type &left, const Type &right) {
  if (left->kind != right->kind)
    return false;
  switch (left->kind) {
  case Kind::Pointer:
    return sameType(left->element, right->element);
  case Kind::Array:
    return sameType(left->element, right->element) && sameExtent(left->extent, right->extent);
  case Kind::Record:
    return left->record == right->record;
  default:
    return left->bits == right->bits && left->isSigned == right->isSigned;
  }
}

std::optional<uint64_t> constantBytes(const Type &type) {
  switch (type->kind) {
  case Kind::Void:
    return 1;
  case Kind::Pointer:
    return sizeof(void *);
  case Kind::Record:
    return type->record->bytes;
  case Kind::Array: {
    auto extent = constantValue(type->extent);
    auto element = constantBytes(type->element);
    if (!extent || !element)
      return std::nullopt;
    return *extent * *element;
  }
  default:
    return type->bits / 8;
  }
}

Type innermostElement(const Type &type) {
  Type element = type->isPointer() ? type->element : type;
  while (element->isArray())
    element = element->element;
  return element;
}

bool holdsPointers(Type type) {
  while (type->isArray())
    type = type->element;
  return type->isPointer();
}

} // namespace hmppc::ir
