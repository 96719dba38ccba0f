#include "hmppc/Analysis/LocalArrays.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Loops.h"
#include "hmppc/IR/Simplify.h"
#include "hmppc/Transform/Normalise.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::transform {

using namespace ir;
using analysis::Context;
using analysis::VariableSet;

namespace {

/// Keeps of a loop only what decides the size of one of its arrays.
class Measurer {
public:
  Measurer(const Stmt &loop, Variable array, Variable most, const Context &context, LoopIds &ids)
      : array(std::move(array)), most(std::move(most)), pointsTo(context.pointsTo()), ids(ids),
        unsettled(pointsTo.objectsWritten({loop})) {}

  /// Nothing if the size rests on what the loop itself computes.
  std::optional<Block> measure(const Block &block) {
    for (const Stmt &stmt : block) {
      if (const auto *declaration = stmt->as<Declare>()) {
        if (declaration->variable == array)
          return raise(settled(analysis::mostBytesOf(*declaration)));
        define(*declaration);
      } else if (declares({stmt})) {
        return measureInside(stmt);
      }
    }
    return Block();
  }

private:
  bool declares(const Block &block) const {
    bool found = false;
    walk(block, [&](const Stmt &stmt) {
      found |= stmt->is<Declare>() && stmt->as<Declare>()->variable == array;
    });
    return found;
  }

  /// `expr` as it can be computed before the loop, or null.
  Expr settled(const Expr &original) const {
    Expr expr = substitute(original, values);
    bool isSettled = !analysis::mentionsAny(expr, unsettled);
    analysis::forEachRead(expr, [&](const Expr &place) {
      for (const Variable &object : pointsTo.objectsAt(place))
        isSettled &= !unsettled.contains(object);
    });
    return isSettled ? expr : nullptr;
  }

  void define(const Declare &declaration) {
    const Variable &variable = declaration.variable;
    bool isCandidate = declaration.value && !unsettled.contains(variable) &&
                       !analysis::isAggregate(variable->type);
    if (Expr value = isCandidate ? settled(declaration.value) : nullptr)
      values[variable] = value;
    else
      unsettled.insert(variable);
  }

  std::optional<Block> raise(const Expr &bytes) const {
    if (!bytes)
      return std::nullopt;
    return Block{assign(reference(most), maximum(reference(most), bytes), array->location)};
  }

  std::optional<Block> measureInside(const Stmt &stmt) {
    Block holder;
    forEachBlock(stmt, [&](const Block &inner) { holder = declares(inner) ? inner : holder; });
    Expr condition;
    std::optional<For> header;
    if (const auto *branch = stmt->as<If>()) {
      condition =
          settled(holder == branch->whenTrue ? branch->condition : logicalNot(branch->condition));
    } else if (const auto *loop = stmt->as<For>()) {
      Variable counter = makeVariable(loop->counter->name, loop->counter->type, array->location);
      header = For{ids.next(), counter, settled(loop->begin), settled(loop->end), loop->step};
      condition = header->begin && header->end ? runsAtAll(*header) : nullptr;
      if (condition)
        values[loop->counter] = reference(counter);
      else
        unsettled.insert(loop->counter);
    }
    std::optional<Block> inner = measure(holder);
    if (!inner || !condition)
      return inner && !mayTrap(*inner) ? inner : std::nullopt;
    if (!header || !mentions(*inner, header->counter))
      return guard(condition, *inner);
    header->body = *inner;
    header->requests = {{.location = array->location,
                         .unchecked = true,
                         .what = request::Parallel{{{ReduceOp::Max, most}}}}};
    return Block{makeStmt(*header, array->location)};
  }

  static bool mayTrap(const Block &block) {
    bool found = false;
    walkExprs(block, [&](const Expr &expr) { found |= analysis::mayTrap(expr); });
    return found;
  }

  Variable array;
  Variable most;
  const analysis::PointsTo &pointsTo;
  LoopIds &ids;
  VariableSet unsettled;
  Substitution values;
};

Stmt withBound(const Stmt &loop, const Variable &array, const Variable &most) {
  return rewriteStmts({loop},
                      [&](const Stmt &stmt) -> Block {
                        if (!stmt->is<Declare>() || stmt->as<Declare>()->variable != array)
                          return {stmt};
                        Declare bounded = *stmt->as<Declare>();
                        bounded.bytes = reference(most);
                        return {makeStmt(bounded, stmt->location)};
                      })
      .front();
}

Block measureIn(const Block &block, const Context &context, LoopIds &ids) {
  return context.map(block, [&](Stmt stmt, const Context &here) {
    Block out;
    Stmt bounded = stmt;
    Variable array = stmt->is<For>() ? analysis::findUnboundedArray(stmt) : nullptr;
    if (array && analysis::mayBeParallel(stmt, array, here)) {
      for (; array; array = analysis::findUnboundedArray(bounded)) {
        Variable most = makeVariable(array->name + "_most_bytes", longType(), array->location);
        std::optional<Block> steps = Measurer(stmt, array, most, here, ids).measure({stmt});
        if (!steps)
          break;
        out.push_back(declare(most, constant(0), array->location));
        append(out, simplify(*steps));
        bounded = withBound(bounded, array, most);
      }
    }
    if (array)
      out.clear();
    else
      stmt = bounded;
    Context inside = stmt->is<For>() ? here.inside(loopOf(stmt)) : here;
    out.push_back(
        mapBlocks(stmt, [&](const Block &inner) { return measureIn(inner, inside, ids); }));
    return out;
  });
}

} // namespace

void measureArrays(Function &function) {
  if (!analysis::declaresLargeVariable(function.body))
    return;
  analysis::PointsTo pointsTo(function);
  LoopIds ids(function.body);
  function.body = measureIn(function.body, Context(pointsTo, nullptr), ids);
}

} // namespace hmppc::transform
