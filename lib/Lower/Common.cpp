#include "Common.h"

#include "hmppc/Analysis/Strides.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Loops.h"
#include "hmppc/IR/Simplify.h"
#include "hmppc/Transform/Unroll.h"

#include <llvm/Support/MathExtras.h>

#include <limits>

namespace hmppc::lower {

using namespace ir;

namespace {

Block copyArray(const Expr &to, const Expr &from, LoopIds &ids) {
  if (!from->type->isArray())
    return {assign(to, from)};
  Variable element = makeVariable("element", longType());
  Block body = copyArray(index(to, reference(element)), index(from, reference(element)), ids);
  return {countTo(element, from->type->extent, body, ids)};
}

Expr extremeOf(const Type &type, bool greatest) {
  if (type->isFloating()) {
    double infinity = std::numeric_limits<double>::infinity();
    return makeExpr(type, FloatingConstant{greatest ? infinity : -infinity});
  }
  if (!type->isSigned)
    return constant(greatest ? -1 : 0, type);
  return constant(greatest ? llvm::maxIntN(type->bits) : llvm::minIntN(type->bits), type);
}

} // namespace

Expr declareAs(const std::string &name, const Expr &value, Block &out) {
  Variable variable = makeVariable(name, value->type);
  out.push_back(declare(variable, value));
  return reference(variable);
}

Stmt countTo(const Variable &counter, const Expr &count, Block body, LoopIds &ids, LoopMode mode) {
  Location location = body.empty() ? Location() : body.front()->location;
  return makeStmt(For{.id = ids.next(),
                      .counter = counter,
                      .begin = constant(0, counter->type),
                      .end = simplify(convert(count, counter->type)),
                      .body = std::move(body),
                      .mode = mode},
                  location);
}

Stmt declareScratch(const Variable &pointer, const Expr &count) {
  Expr elements = multiply(analysis::elementCount(pointer->type->element), count);
  Expr bytes =
      multiply(elements, static_cast<int64_t>(*constantBytes(innermostElement(pointer->type))));
  return makeStmt(Declare{pointer, nullptr, Storage::Scratch, simplify(bytes)}, pointer->location);
}

Stmt Relocation::relocate(const Variable &variable) {
  Type type = substitute(variable->type, places);
  bool isArray = type->isArray();
  Variable pointer =
      makeVariable(variable->name, pointerTo(isArray ? type->element : type), variable->location);
  pointers.insert(pointer);
  places[variable] = isArray ? reference(pointer) : index(reference(pointer), constant(0));
  return declareScratch(pointer, isArray ? type->extent : constant(1));
}

Block Relocation::apply(const Block &block) const {
  return rewriteExprs(substitute(block, places), [](const Expr &expr) {
    const auto *address = expr->as<AddressOf>();
    if (!address)
      return expr;
    // What was the address of a whole array is now the pointer itself.
    bool wasArray = expr->type->element->isArray() && address->place->type->isPointer();
    return wasArray ? convert(address->place, expr->type) : addressOf(address->place);
  });
}

Block initialise(const Stmt &stmt, LoopIds &ids) {
  const auto &declaration = *stmt->as<Declare>();
  if (!declaration.value)
    return {};
  Expr place = reference(declaration.variable);
  if (!declaration.value->is<Aggregate>())
    return {assign(place, declaration.value, stmt->location)};
  Variable initial = makeVariable(declaration.variable->name + "_initial", place->type);
  Block result{declare(initial, declaration.value, stmt->location)};
  append(result, copyArray(place, reference(initial), ids));
  return result;
}

Block applyInnerPlans(const Block &block, const schedule::Schedule &schedule,
                      const analysis::VariableSet &addressed, LoopIds &ids) {
  return rewriteStmts(block, [&](const Stmt &stmt) -> Block {
    const schedule::InnerPlan *plan = schedule.innerPlanOf(stmt);
    if (!plan)
      return {stmt};
    if (plan->isVector)
      return {changeLoop(stmt, [](For &loop) { loop.mode = LoopMode::Vector; })};
    return transform::unroll(stmt, plan->unrolling.factor, plan->unrolling.options, addressed, ids);
  });
}

Expr identityOf(const Reduction &reduction) {
  const Type &type = reduction.variable->type;
  switch (reduction.op) {
  case ReduceOp::Multiply:
  case ReduceOp::And:
    return constant(1, type);
  case ReduceOp::BitAnd:
    return constant(-1, type);
  case ReduceOp::Min:
  case ReduceOp::Max:
    return extremeOf(type, reduction.op == ReduceOp::Min);
  default:
    return constant(0, type);
  }
}

Stmt accumulate(const Reduction &reduction, const Expr &total, const Expr &term) {
  return assign(total, binary(operatorOf(reduction.op), total, term), reduction.variable->location);
}

std::vector<Expr> privatiseReductions(const std::vector<Reduction> &reductions, Block &body,
                                      Block &out) {
  std::vector<Expr> accumulators;
  for (const Reduction &reduction : reductions) {
    accumulators.push_back(
        declareAs(reduction.variable->name + "_part", identityOf(reduction), out));
    body = substitute(body, {{reduction.variable, accumulators.back()}});
  }
  return accumulators;
}

} // namespace hmppc::lower
