#include "Importer.h"
#include "hmppc/Analysis/Effects.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Walk.h"

// A complex number is a record, and arithmetic on it is arithmetic on its parts. A real operand
// stays real, as in C: `2 * z` does not multiply anything by zero.
namespace hmppc::frontend {

using namespace ir;

namespace {

const Type &partTypeOf(const Type &complex) {
  return complex->record->fields.front().type;
}

} // namespace

Expr complexOf(const Expr &real, const Expr &imaginary) {
  return makeExpr(complexType(real->type->bits), Aggregate{{real, imaginary}}, real->location);
}

ComplexParts FunctionImporter::partsOf(const Expr &number) {
  if (!number->type->isComplex())
    return {number, constant(0, number->type)};
  if (const auto *parts = number->as<Aggregate>()) {
    const Expr zero = constant(0, partTypeOf(number->type));
    return parts->elements.empty() ? ComplexParts{zero, zero}
                                   : ComplexParts{parts->elements[0], parts->elements[1]};
  }
  const Expr whole = analysis::isPlace(number) ? number : out.hold("z", number);
  return {memberOf(whole, 0, number->location), memberOf(whole, 1, number->location)};
}

Expr FunctionImporter::converted(const Expr &given, const Type &wanted) {
  if (sameType(given->type, wanted) || (!given->type->isComplex() && !wanted->isComplex()))
    return coerce(given, wanted);
  const auto [real, imaginary] = partsOf(given);
  if (wanted->kind == TypeNode::Kind::Bool)
    return convert(ir::binary(BinaryOp::Or, truthOf(real), truthOf(imaginary)), wanted);
  if (!wanted->isComplex())
    return convert(real, wanted);
  const Type &part = partTypeOf(wanted);
  return complexOf(convert(real, part),
                   given->type->isComplex() ? convert(imaginary, part) : constant(0, part));
}

Expr FunctionImporter::complexArithmetic(BinaryOp op, Expr left, Expr right,
                                         const Location &location) {
  auto bitsOf = [](const Type &type) {
    return type->isComplex() ? partTypeOf(type)->bits : type->isFloating() ? type->bits : 0;
  };
  const Type common = complexType(std::max(bitsOf(left->type), bitsOf(right->type)));
  const bool isLeftReal = !left->type->isComplex() && op != BinaryOp::Divide;
  const bool isRightReal = !right->type->isComplex();
  left = converted(left, isLeftReal ? partTypeOf(common) : common);
  right = converted(right, isRightReal ? partTypeOf(common) : common);
  const bool scales = op == BinaryOp::Multiply || op == BinaryOp::Divide;
  if (scales && !isLeftReal && !isRightReal) {
    const std::string name = std::string(op == BinaryOp::Multiply ? "multiply" : "divide") +
                             (bitsOf(common) == 32 ? "f" : "");
    return makeExpr(common, Call{shared.libraryFunction(name, location), {left, right}}, location);
  }

  Expr &factor = isLeftReal ? left : right;
  if (scales && !analysis::isPlace(factor))
    factor = out.hold("factor", factor);
  const auto [a, b] = partsOf(left);
  const auto [c, d] = partsOf(right);
  auto apply = [&](const Expr &x, const Expr &y) { return ir::binary(op, x, y, location); };
  if (op == BinaryOp::Equal || op == BinaryOp::NotEqual)
    return ir::binary(op == BinaryOp::Equal ? BinaryOp::And : BinaryOp::Or, apply(a, c),
                      apply(b, d), location);
  if (scales)
    return complexOf(apply(a, c), isLeftReal ? apply(a, d) : apply(b, c));
  if (isLeftReal)
    return complexOf(apply(a, c), op == BinaryOp::Add ? d : negated(d));
  return complexOf(apply(a, c), isRightReal ? b : apply(b, d));
}

/// `*sum += z` becomes two sums, each of which can be reduced.
bool FunctionImporter::accumulateParts(const Expr &target, const Expr &stored,
                                       const Location &location) {
  const auto *parts = target->type->isComplex() ? stored->as<Aggregate>() : nullptr;
  bool hasFixedAddress = true;
  analysis::forEachAddressRead(
      target, [&](const Expr &read) { hasFixedAddress &= !read->type->isFloating(); });
  if (!parts || parts->elements.empty() || target->is<Reference>() || !hasFixedAddress)
    return false;
  auto addsTo = [&](unsigned part) {
    const auto *sum = parts->elements[part]->as<Binary>();
    return sum && (sum->op == BinaryOp::Add || sum->op == BinaryOp::Subtract) &&
           sameExpr(sum->left, memberOf(target, part));
  };
  if (!addsTo(0) || !addsTo(1))
    return false;
  // The first store may change what the second term reads.
  const Binary &second = *parts->elements[1]->as<Binary>();
  const Expr term = out.hold("term", second.right);
  out.store(memberOf(target, 0, location), parts->elements[0], location);
  out.store(memberOf(target, 1, location), ir::binary(second.op, second.left, term, location),
            location);
  return true;
}

} // namespace hmppc::frontend
