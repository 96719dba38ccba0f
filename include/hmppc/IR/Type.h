#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace hmppc::ir {

struct ExprNode;
struct TypeNode;
using Expr = std::shared_ptr<const ExprNode>;
using Type = std::shared_ptr<const TypeNode>;

struct Field {
  std::string name; ///< Empty only for a padding bit-field.
  Type type;
  std::optional<unsigned> bitWidth;
};

/// A struct or union. It holds no pointers.
struct Record {
  std::string name;
  bool isUnion = false;
  std::vector<Field> fields;
  uint64_t bytes = 0;
  /// Where each field starts, in bytes. Empty if a plain declaration puts it there.
  std::vector<uint64_t> offsets;
  bool isPacked = false;  ///< Its fields may be misaligned, so no pointer leads to one.
  bool isComplex = false; ///< C's `_Complex`: the real part, then the imaginary.
};

/// Types carry no qualifiers and no typedefs; enumerations are integers.
struct TypeNode {
  enum class Kind { Void, Bool, Integer, Floating, Pointer, Array, Record };

  Kind kind = Kind::Void;
  unsigned bits = 0;     ///< Integer: 8 to 64. Floating: 32 or 64.
  bool isSigned = false; ///< Integer.
  Type element;          ///< Pointer, Array.
  /// Array: a constant, or an expression over variables that are never assigned.
  Expr extent;
  std::shared_ptr<const Record> record;

  bool isInteger() const { return kind == Kind::Integer; }
  bool isFloating() const { return kind == Kind::Floating; }
  bool isPointer() const { return kind == Kind::Pointer; }
  bool isArray() const { return kind == Kind::Array; }
  bool isRecord() const { return kind == Kind::Record; }
  bool isComplex() const { return record && record->isComplex; }
  bool isVoid() const { return kind == Kind::Void; }
};

Type voidType();
Type boolType();
Type integerType(unsigned bits, bool isSigned);
Type intType();
Type longType();
Type floatingType(unsigned bits);
/// Of two floating parts with so many bits each.
Type complexType(unsigned bits);
Type pointerTo(Type element);
Type arrayOf(Type element, Expr extent);
/// `element[first][second]...`
Type arrayOf(Type element, const std::vector<int64_t> &extents);
Type recordType(std::shared_ptr<const Record> record);

bool sameType(const Type &left, const Type &right);

/// The size of `type`, unless it has an extent that is known only at run time.
std::optional<uint64_t> constantBytes(const Type &type);

/// What an array or a pointer holds once all of its subscripts are given.
Type innermostElement(const Type &type);

/// A pointer, or an array of them.
bool holdsPointers(Type type);

} // namespace hmppc::ir
