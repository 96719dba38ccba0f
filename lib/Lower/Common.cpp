#include "Common.h"

#include "CpuVariants.h"
#include "hmppc/Analysis/Reductions.h"
#include "hmppc/Analysis/Strides.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Loops.h"
#include "hmppc/IR/Simplify.h"
#include "hmppc/Transform/Unroll.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <limits>

namespace hmppc::lower {

using namespace ir;

namespace {

/// What was the address of a whole array is now the pointer itself.
Expr withMendedAddress(const Expr &expr) {
  const auto *address = expr->as<AddressOf>();
  if (!address)
    return expr;
  bool wasArray = expr->type->element->isArray() && address->place->type->isPointer();
  return wasArray ? convert(address->place, expr->type) : addressOf(address->place);
}

Expr declareArray(const std::string &name, const Type &type, Storage storage, Block &out) {
  Variable array = makeVariable(name, type);
  out.push_back(makeStmt(Declare{array, nullptr, storage}));
  return reference(array);
}

} // namespace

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

Stmt repeat(const std::string &name, int64_t count, LoopIds &ids,
            llvm::function_ref<Block(const Expr &)> build) {
  Variable counter = makeVariable(name, intType());
  return countTo(counter, constant(count), build(reference(counter)), ids, LoopMode::Unrolled);
}

Expr heldWithin(const For &loop, const Expr &counter) {
  return simplify(minimum(counter, add(loop.end, -1)));
}

Expr threadAlong(unsigned axis) {
  return makeExpr(intType(), Coordinate{Coordinate::Of::Thread, axis});
}

Expr blockAlong(unsigned axis) {
  return makeExpr(intType(), Coordinate{Coordinate::Of::Block, axis});
}

Expr declareShared(const std::string &name, const Type &type, Block &out) {
  return declareArray(name, type, Storage::Shared, out);
}

Expr declareAligned(const std::string &name, const Type &type, Block &out) {
  return declareArray(name, type, Storage::Aligned, out);
}

Stmt copyVector(const Expr &to, const Expr &from, int64_t count) {
  if (count == 1)
    return assign(to, from);
  return makeStmt(Primitive{Primitive::Op::CopyVector, {addressOf(to), addressOf(from)}, count});
}

Block assigningInstead(const Block &block, const std::vector<Variable> &variables) {
  Block result;
  for (const Stmt &stmt : block) {
    const auto *declaration = stmt->as<Declare>();
    if (!declaration || !llvm::is_contained(variables, declaration->variable))
      result.push_back(stmt);
    else if (declaration->value)
      result.push_back(
          assign(reference(declaration->variable), declaration->value, stmt->location));
  }
  return result;
}

bool MemoryUse::conflictsWith(const MemoryUse &other) const {
  auto isTouchedBy = [](const MemoryUse &use) {
    return [&use](const Variable &object) {
      return use.read.contains(object) || use.written.contains(object);
    };
  };
  return llvm::any_of(written, isTouchedBy(other)) ||
         llvm::any_of(other.written, isTouchedBy(*this));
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
  return rewriteExprs(substitute(block, places), withMendedAddress);
}

Expr Relocation::apply(const Expr &expr) const {
  return rewrite(substitute(expr, places), withMendedAddress);
}

Block applyInnerPlans(const Block &block, const schedule::Schedule &schedule,
                      const analysis::VariableSet &addressed, LoopIds &ids) {
  return rewriteStmts(block, [&](const Stmt &stmt) -> Block {
    const schedule::InnerPlan *plan = schedule.innerPlanOf(stmt);
    if (!plan)
      return {stmt};
    if (!plan->reductions.empty())
      return reduceInLanes(stmt, plan->reductions, ids);
    if (plan->isVector)
      return {changeLoop(stmt, [](For &loop) { loop.mode = LoopMode::Vector; })};
    return transform::unroll(stmt, plan->unrolling.factor, plan->unrolling.options, addressed, ids);
  });
}

Expr declarePart(const Reduction &reduction, Block &out) {
  Variable part = makeVariable(reduction.variable->name + "_part", reduction.variable->type);
  out.push_back(declare(part, analysis::identityOf(reduction.op, reduction.variable->type)));
  return reference(part);
}

Stmt accumulate(const Reduction &reduction, const Expr &total, const Expr &term) {
  return assign(total, binary(operatorOf(reduction.op), total, term), reduction.variable->location);
}

std::vector<Expr> privatiseReductions(const std::vector<Reduction> &reductions, Block &body,
                                      Block &out) {
  std::vector<Expr> accumulators;
  for (const Reduction &reduction : reductions) {
    accumulators.push_back(declarePart(reduction, out));
    body = substitute(body, {{reduction.variable, accumulators.back()}});
  }
  return accumulators;
}

} // namespace hmppc::lower
