#include "Importer.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"
#include "hmppc/IR/Walk.h"

#include <llvm/ADT/STLExtras.h>

// `memcpy`, `memmove` and `memset` become loops: over elements where the types and the size allow,
// so that the analyses can follow them, and else over bytes.
namespace hmppc::frontend {

using namespace ir;

namespace {

Expr withoutCasts(const Expr &pointer) {
  const auto *cast = pointer->as<Convert>();
  return cast && cast->operand->type->isPointer() ? withoutCasts(cast->operand) : pointer;
}

/// The address of the first innermost element behind `pointer`.
Expr firstElement(Expr pointer) {
  pointer = withoutCasts(pointer);
  while (pointer->type->element->isArray())
    pointer = decayed(index(pointer, constant(0), pointer->location));
  return pointer;
}

/// Whether storing a value sets every byte, to zero if the value is zero.
bool isDense(const Type &type) {
  if (type->isArray())
    return isDense(type->element);
  if (!type->isRecord())
    return !type->isVoid();
  uint64_t bytes = 0;
  for (const Field &field : type->record->fields) {
    if (field.bitWidth || !isDense(field.type))
      return false;
    bytes += *constantBytes(field.type);
  }
  return bytes == type->record->bytes;
}

/// Whether a cast keeps a value. Only `size_t` makes a negative one too large to be a size.
bool keepsSize(const Type &from, const Type &to) {
  return from->isInteger() && from->bits <= to->bits &&
         (from->isSigned == to->isSigned || (to->isSigned && from->bits < to->bits) ||
          to->bits == 64);
}

/// `bytes / size` as a `long`, if the form of `bytes` shows that nothing remains. A size that wraps
/// around is no size of an object.
Expr countOf(const Expr &bytes, int64_t size) {
  if (const std::optional<int64_t> known = constantValue(bytes))
    return *known % size == 0 ? constant(*known / size, longType()) : nullptr;
  if (const auto *cast = bytes->as<Convert>(); cast && keepsSize(cast->operand->type, bytes->type))
    return countOf(cast->operand, size);
  const auto *product = bytes->as<Binary>();
  if (!product || product->op != BinaryOp::Multiply)
    return size == 1 ? convert(bytes, longType()) : nullptr;
  for (const auto &[factor, other] :
       {std::pair(product->left, product->right), std::pair(product->right, product->left)})
    if (const Expr count = countOf(factor, size))
      return simplify(multiply(count, countOf(other, 1)));
  return nullptr;
}

/// What `memset` makes of an element, or null if only its bytes can tell.
Expr filledWith(const Expr &byte, const Type &element) {
  if (constantValue(byte) == 0 && isDense(element))
    return zeroOf(element);
  if (!element->isInteger())
    return nullptr;
  const Expr ones = constant(0x0101010101010101, integerType(element->bits, false));
  return simplify(convert(element->bits == 8 ? byte : multiply(byte, ones), element));
}

} // namespace

Expr FunctionImporter::memoryCall(llvm::StringRef name, const std::vector<Expr> &arguments,
                                  const Location &location) {
  const bool fills = name == "memset";
  if (arguments.size() != 3 || !arguments[0]->type->isPointer() ||
      arguments[1]->type->isPointer() == fills || !arguments[2]->type->isInteger())
    return nullptr;
  // The loop may change what an argument reads.
  auto settled = [&](const char *role, const Expr &given) {
    bool isSettled = true;
    walk(given, [&](const Expr &part) {
      const Variable named = referencedVariable(part);
      isSettled &= !named || named->type->isArray() || !aliases.addressTaken.contains(named);
    });
    const Expr held = isSettled && isOverVariablesOnly(given) ? given : out.hold(role, given);
    if (held != given && held->type->isPointer() && referencedVariable(held))
      aliases.origins[referencedVariable(held)] = aliases.objectOf(pointee(given));
    return held;
  };
  const Type byte = integerType(8, false);
  Expr to = firstElement(arguments[0]);
  Expr from =
      fills ? settled("byte", simplify(convert(arguments[1], byte))) : firstElement(arguments[1]);
  Type element = to->type->element;
  Expr count = countOf(arguments[2], static_cast<int64_t>(*constantBytes(element)));
  const bool takesElements =
      count && !element->isVoid() &&
      (fills ? filledWith(from, element) != nullptr : sameType(element, from->type->element));
  if (!takesElements) {
    if (element->isPointer() || (!fills && from->type->element->isPointer()))
      refuse(location, "this '" + name + "' handles the bytes of a pointer",
             "assign the pointers one by one");
    element = byte;
    count = countOf(arguments[2], 1);
  }
  const bool mayOverlap = name == "memmove" && aliases.mayOverlap(pointee(to), pointee(from));
  // A view of one object as its bytes still tells the analyses which object is touched.
  auto viewed = [&](const char *role, const Expr &pointer) {
    const uint64_t size = *constantBytes(pointer->type->element);
    const bool isOneObject = !takesElements && size > 1 && constantValue(count) &&
                             static_cast<uint64_t>(*constantValue(count)) <= size;
    if (!isOneObject)
      return settled(role, coerce(pointer, pointerTo(element)));
    const Type bytes = arrayOf(byte, constant(static_cast<int64_t>(size), longType()));
    return index(settled(role, coerce(pointer, pointerTo(bytes))), constant(0), location);
  };
  to = viewed("to", to);
  from = fills ? filledWith(from, element) : viewed("from", from);
  count = settled("count", count);

  auto step = [&](const Expr &position) {
    return assign(index(to, position, location), fills ? from : index(from, position, location),
                  location);
  };
  auto loop = [&](const Expr &begin, const Expr &end, int64_t direction) {
    const Variable counter = makeVariable(name.str() + "_index", longType(), location);
    return Block{makeStmt(
        For{++lastLoopId, counter, begin, end, direction, {step(reference(counter))}}, location)};
  };
  const Block upwards = constantValue(count) == 1 ? Block{step(constant(0))}
                                                  : loop(constant(0, longType()), count, 1);
  if (mayOverlap && constantValue(count) != 1)
    out.emit(guard(lessEqual(decayed(to), decayed(from)), upwards,
                   loop(add(count, -1), constant(-1, longType()), -1)));
  else
    out.emit(upwards);
  return coerce(decayed(to), pointerTo(voidType()));
}

} // namespace hmppc::frontend
