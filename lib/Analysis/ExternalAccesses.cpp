#include "ExternalAccesses.h"

#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"
#include "hmppc/IR/Walk.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>

namespace hmppc::analysis {

using namespace ir;

namespace {

// The values that CBLAS gives its enumerations.
constexpr int64_t rowMajor = 101;
constexpr int64_t noTranspose = 111;
constexpr int64_t conjugateOnly = 114;
constexpr int64_t onLeft = 141;

Expr number(int64_t value) {
  return constant(value, longType());
}

Expr both(const Expr &left, const Expr &right) {
  return binary(BinaryOp::And, left, right);
}

Expr either(const Expr &left, const Expr &right) {
  return binary(BinaryOp::Or, left, right);
}

Expr withoutCasts(const Expr &pointer) {
  const auto *cast = pointer->as<Convert>();
  return cast && cast->operand->type->isPointer() ? withoutCasts(cast->operand) : pointer;
}

/// The address of the first innermost element, in the type that its array has.
Expr firstElement(Expr pointer) {
  pointer = withoutCasts(pointer);
  if (pointer->type->element->isVoid())
    return convert(pointer, pointerTo(integerType(8, false)));
  while (pointer->type->element->isArray())
    pointer = addressOf(index(index(pointer, constant(0)), constant(0)));
  return pointer;
}

class Describer {
public:
  Describer(const Call &call, const PointsTo &pointsTo) : call(call), pointsTo(pointsTo) {}

  std::vector<CallOperand> describe() {
    const External &external = *call.callee->external;
    switch (external.kind) {
    case External::Kind::Gemm:
      gemm();
      break;
    case External::Kind::Gemv:
      gemv();
      break;
    case External::Kind::Axpy:
      vector(2, constant(1), integer(0), Use::Read);
      vector(4, constant(1), integer(0), Use::Update);
      break;
    case External::Kind::Dot:
      vector(1, constant(1), integer(0), Use::Read);
      vector(3, constant(1), integer(0), Use::Read);
      break;
    case External::Kind::Trsm:
      trsm();
      break;
    case External::Kind::Transform:
      transform();
      break;
    default:
      anywhere(call.arguments.size() - external.storesResult);
    }
    if (external.storesResult)
      add(call.arguments.size() - 1, constant(1), number(1), number(1), number(1), Use::Write);
    return std::move(operands);
  }

private:
  enum class Use { Read, Update, Write };

  Expr integer(size_t position) const { return convert(call.arguments[position], longType()); }
  Expr is(size_t position, int64_t value) const { return equal(integer(position), number(value)); }
  Expr isPositive(size_t position) const { return less(number(0), integer(position)); }
  Expr isUntransposed(size_t position) const {
    return either(is(position, noTranspose), is(position, conjugateOnly));
  }

  /// With a factor of zero, the old values are not read.
  Use scaledBy(size_t position) const {
    Expr factor = simplify(call.arguments[position]);
    bool isZero = factor->is<FloatingConstant>() && factor->as<FloatingConstant>()->value == 0;
    return isZero ? Use::Write : Use::Update;
  }

  void add(size_t position, const Expr &condition, const Expr &rows, const Expr &length,
           const Expr &stride, Use use, uint64_t numbersInUnit = 1, bool isExact = true) {
    const Expr &pointer = call.arguments[position];
    Expr holds = simplify(condition);
    if (constantValue(holds) != 0)
      operands.push_back({pointer, use != Use::Write, use != Use::Read, holds, simplify(rows),
                          simplify(length), simplify(stride),
                          *constantBytes(pointer->type->element) * numbersInUnit, isExact});
  }

  /// Its increment follows it. A negative one takes the same elements, last first.
  void vector(size_t position, const Expr &when, const Expr &count, Use use) {
    Expr step = integer(position + 1);
    add(position, both(when, lessEqual(number(0), step)), count, number(1), step, use);
    add(position, both(when, less(step, number(0))), count, number(1), subtract(number(0), step),
        use);
  }

  /// Its leading dimension follows it, and the call's first argument is the layout.
  void matrix(size_t position, const Expr &when, const Expr &rows, const Expr &columns, Use use) {
    Expr stride = integer(position + 1);
    add(position, both(when, is(0, rowMajor)), rows, columns, stride, use);
    add(position, both(when, logicalNot(is(0, rowMajor))), columns, rows, stride, use);
  }

  void gemm() {
    Expr m = integer(3);
    Expr n = integer(4);
    Expr k = integer(5);
    matrix(7, both(isPositive(4), isUntransposed(1)), m, k, Use::Read);
    matrix(7, both(isPositive(4), logicalNot(isUntransposed(1))), k, m, Use::Read);
    matrix(9, both(isPositive(3), isUntransposed(2)), k, n, Use::Read);
    matrix(9, both(isPositive(3), logicalNot(isUntransposed(2))), n, k, Use::Read);
    matrix(12, constant(1), m, n, scaledBy(11));
  }

  void gemv() {
    Expr m = integer(2);
    Expr n = integer(3);
    Expr plain = isUntransposed(1);
    matrix(5, constant(1), m, n, Use::Read);
    vector(7, both(isPositive(2), plain), n, Use::Read);
    vector(7, both(isPositive(3), logicalNot(plain)), m, Use::Read);
    vector(10, both(isPositive(3), plain), m, scaledBy(9));
    vector(10, both(isPositive(2), logicalNot(plain)), n, scaledBy(9));
  }

  void trsm() {
    Expr m = integer(5);
    Expr n = integer(6);
    add(8, both(isPositive(6), is(1, onLeft)), m, m, integer(9), Use::Read);
    add(8, both(isPositive(5), logicalNot(is(1, onLeft))), n, n, integer(9), Use::Read);
    matrix(10, constant(1), m, n, Use::Update);
  }

  void transform() {
    using enum PlanField;
    auto at = [](PlanField field) { return static_cast<size_t>(field); };
    auto isDomain = [&](TransformDomain domain) {
      return both(allOf({isPositive(at(Planes)), isPositive(at(Rows)), isPositive(at(Columns))}),
                  is(at(Domain), static_cast<int64_t>(domain)));
    };
    Expr rows = multiply(integer(at(Planes)), integer(at(Rows)));
    Expr columns = integer(at(Columns));
    Expr half = ir::add(divide(columns, 2), 1);
    auto complex = [&](PlanField field, const Expr &when, const Expr &length, Use use) {
      add(at(field), when, rows, length, length, use, 2);
    };
    Expr input = firstElement(call.arguments[at(Input)]);
    Expr output = firstElement(call.arguments[at(Output)]);
    bool isInPlace = sameExpr(input, output);
    bool isApart = areApart(input, output);
    // In place, a row of real numbers is as long as its transform.
    auto real = [&](PlanField field, const Expr &when, Use use) {
      add(at(field), when, rows, columns, isApart ? columns : multiply(half, 2), use, 1,
          isApart || isInPlace);
      if (!isApart && !isInPlace)
        add(at(field), when, rows, columns, columns, use, 1, false);
    };

    complex(Input, isDomain(TransformDomain::ComplexToComplex), columns, Use::Read);
    complex(Output, isDomain(TransformDomain::ComplexToComplex), columns, Use::Write);
    real(Input, isDomain(TransformDomain::RealToComplex), Use::Read);
    complex(Output, isDomain(TransformDomain::RealToComplex), half, Use::Write);
    bool keepsInput = isApart && constantValue(simplify(integer(at(KeepsInput)))).value_or(0) != 0;
    complex(Input, isDomain(TransformDomain::ComplexToReal), half,
            keepsInput ? Use::Read : Use::Update);
    real(Output, isDomain(TransformDomain::ComplexToReal), Use::Write);
  }

  bool areApart(const Expr &first, const Expr &second) const {
    VariableSet others = pointsTo.objectsAt(index(second, constant(0)));
    return llvm::none_of(pointsTo.objectsAt(index(first, constant(0))),
                         [&](const Variable &object) { return others.contains(object); });
  }

  void anywhere(size_t count) {
    for (auto [parameter, argument] :
         llvm::zip(llvm::ArrayRef(call.callee->parameters).take_front(count), call.arguments))
      if (argument->type->isPointer() && !argument->is<IntegerConstant>())
        operands.push_back({argument, true, !parameter.isReadOnly, constant(1)});
  }

  const Call &call;
  const PointsTo &pointsTo;
  std::vector<CallOperand> operands;
};

class Imitator {
public:
  Imitator(const Location &location, Block &out)
      : location(location), anything(reference(makeVariable("anywhere", longType()))), out(out) {
    out.push_back(declare(referencedVariable(anything)));
  }

  void imitate(const CallOperand &operand, bool writes) {
    Expr first = firstElement(operand.pointer);
    uint64_t bytes = *constantBytes(first->type->element);
    bool coversElements = operand.length && operand.unitBytes % bytes == 0;
    // Part of an element keeps its value, which is as if it had been read.
    if (writes ? !operand.isWritten : !operand.isRead && coversElements && operand.isExact)
      return;
    Variable stored = makeVariable("stored", first->type->element);
    out.push_back(declare(stored));
    auto touch = [&](const Expr &subscript) {
      Expr place = index(first, subscript, location);
      return writes ? assign(place, reference(stored), location)
                    : declare(makeVariable("value", place->type), place, location);
    };
    if (!operand.length) {
      // Iterations that are each given the whole of one local variable are sure to meet there.
      if (isWholeVariable(first))
        out.push_back(touch(constant(0)));
      out.push_back(makeStmt(If{anything, {touch(anything)}, {}}, location));
      return;
    }

    Block loops;
    if (coversElements) {
      auto scale = static_cast<int64_t>(operand.unitBytes / bytes);
      loops = repeat(operand.rows, [&](const Expr &row) {
        return repeat(multiply(operand.length, scale), [&](const Expr &column) {
          return Block{
              touch(simplify(add(multiply(row, multiply(operand.stride, scale)), column)))};
        });
      });
    } else {
      Expr units = add(multiply(add(operand.rows, -1), operand.stride), operand.length);
      auto size = static_cast<int64_t>(bytes);
      Expr count =
          divide(add(multiply(units, static_cast<int64_t>(operand.unitBytes)), size - 1), size);
      loops = guard(simplify(both(less(number(0), operand.rows), less(number(0), operand.length))),
                    repeat(count, [&](const Expr &element) { return Block{touch(element)}; }));
    }
    append(out, guard(operand.condition,
                      coversElements && operand.isExact ? loops : guard(anything, loops)));
  }

private:
  static bool isWholeVariable(const Expr &pointer) {
    const auto *address = pointer->as<AddressOf>();
    return address && owningVariable(address->place) && freeVariables(pointer).size() == 1;
  }

  Block repeat(const Expr &count, llvm::function_ref<Block(const Expr &)> body) const {
    Expr end = simplify(count);
    if (constantValue(end) == 1)
      return body(number(0));
    Variable counter = makeVariable("any", longType());
    return {makeStmt(
        For{.counter = counter, .begin = number(0), .end = end, .body = body(reference(counter))},
        location)};
  }

  Location location;
  Expr anything; ///< A value of which nothing is known.
  Block &out;
};

} // namespace

std::vector<CallOperand> operandsOf(const Call &call, const PointsTo &pointsTo) {
  return Describer(call, pointsTo).describe();
}

Block accessesLike(const Call &call, const PointsTo &pointsTo) {
  Block block;
  Imitator imitator(call.callee->location, block);
  for (bool writes : {false, true})
    for (const CallOperand &operand : operandsOf(call, pointsTo))
      imitator.imitate(operand, writes);
  return block;
}

} // namespace hmppc::analysis
