#include "hmppc/Transform/Gather.h"

#include "hmppc/Analysis/Elements.h"
#include "hmppc/Analysis/Scatter.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Loops.h"
#include "hmppc/IR/Simplify.h"
#include "hmppc/Transform/Split.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::transform {

using namespace ir;
using analysis::Context;
using analysis::VariableSet;

namespace {

using StoreTest = llvm::function_ref<bool(const Assign &)>;

bool isStructured(const Stmt &nest) {
  bool holds = analysis::addressedVariables({nest}).empty() && !hasAtomic({nest});
  walk({nest}, [&](const Stmt &stmt) {
    holds &= stmt->is<Declare>() || stmt->is<Assign>() || stmt->is<If>() || stmt->is<For>();
  });
  return holds;
}

/// The stores of `nest` that are wanted, with the control and the local values that they need.
Block sliceOf(const Stmt &nest, StoreTest isWanted) {
  VariableSet locals = analysis::declaredVariables({nest});
  VariableSet needed;
  while (true) {
    Block slice = rewriteStmts({nest}, [&](const Stmt &stmt) {
      bool stays = false;
      forEachBlock(stmt, [&](const Block &inner) { stays |= !inner.empty(); });
      if (const auto *declaration = stmt->as<Declare>())
        stays = needed.contains(declaration->variable);
      if (const auto *store = stmt->as<Assign>()) {
        Variable owner = owningVariable(store->place);
        stays = locals.contains(owner) ? needed.contains(owner) : isWanted(*store);
      }
      return stays ? Block{stmt} : Block();
    });
    size_t known = needed.size();
    for (const Variable &variable : freeVariables(slice))
      needed.insert(variable);
    if (needed.size() == known)
      return slice;
  }
}

/// One of `first` and `end` is null. A loop with a minimum or a maximum in its bounds could not
/// leave the others, so it gets a guard instead.
Block within(const Stmt &stmt, const Expr &first, const Expr &end, const Context &context) {
  Block narrowed = narrow(stmt, first, end, context);
  if (narrowed.empty())
    return {};
  const For &loop = loopOf(narrowed.front());
  if (Polynomial::of(first ? loop.begin : loop.end) == Polynomial::of(first ? first : end) ||
      (sameExpr(loop.begin, loopOf(stmt).begin) && sameExpr(loop.end, loopOf(stmt).end)))
    return narrowed;
  Expr counter = reference(loop.counter);
  Expr isWithin = simplify(first ? lessEqual(first, counter) : less(counter, end));
  return {withBody(stmt, guard(isWithin, loop.body))};
}

class Gatherer {
public:
  Gatherer(const Stmt &nest, const For &inner, const Context &context, LoopIds &ids)
      : nest(nest), counter(loopOf(nest).counter), inner(inner), context(context), ids(ids) {
    VariableSet locals = analysis::declaredVariables({nest});
    walk(inner.body, [&](const Stmt &stmt) {
      const auto *store = stmt->as<Assign>();
      auto element = store ? analysis::elementAt(store->place) : std::nullopt;
      if (element && mentions(store->place, inner.counter) && !mentions(store->place, counter) &&
          !analysis::mentionsAny(store->place, locals)) {
        places.push_back(store->place);
        arrays.insert(element->array);
      }
    });
  }

  std::optional<GatheredNest> run() {
    if (places.empty() || !hasPlainRange(inner))
      return std::nullopt;
    Block scatter = sliceOf(nest, [&](const Assign &store) { return isScattered(store.place); });
    Block own = sliceOf(nest, [&](const Assign &store) { return !isScattered(store.place); });
    if (!hasOwnElements(own) || !standsAlone(scatter))
      return std::nullopt;
    // An iteration may reach its own element before the inner loop does, or after.
    for (int64_t lead : {0, 1}) {
      Expr firstEarly = add(convert(reference(counter), longType()), lead);
      Expr isEarly = lessEqual(firstEarly, reference(inner.counter));
      if (analysis::mayRunApart(nest, places, isEarly, context))
        return GatheredNest{copyWithin(scatter, firstEarly, nullptr), own,
                            copyWithin(scatter, nullptr, firstEarly)};
    }
    return std::nullopt;
  }

private:
  bool isScattered(const Expr &expr) const {
    return llvm::any_of(places, [&](const Expr &place) { return sameExpr(place, expr); });
  }

  /// The accesses of `block` to the arrays that the inner loop scatters into.
  std::vector<Expr> accessesIn(const Block &block) const {
    std::vector<Expr> accesses;
    walkExprs(block, [&](const Expr &expr) {
      auto element = analysis::elementAt(expr);
      if (element && arrays.contains(element->array))
        accesses.push_back(expr);
    });
    return accesses;
  }

  bool hasOwnElements(const Block &own) const {
    std::vector<Expr> accesses = accessesIn(own);
    return !accesses.empty() &&
           llvm::all_of(accesses, [&](const Expr &place) { return mentions(place, counter); });
  }

  /// Whether any part of the inner loop's range computes the same, whatever else has run.
  bool standsAlone(const Block &scatter) const {
    const analysis::PointsTo &pointsTo = context.pointsTo();
    VariableSet locals = analysis::declaredVariables(scatter);
    VariableSet written = pointsTo.objectsWritten({nest});
    bool holds = llvm::all_of(pointsTo.objectsRead(scatter), [&](const Variable &object) {
      return !written.contains(object) || locals.contains(object) || arrays.contains(object);
    });
    walk(scatter, [&](const Stmt &stmt) {
      if (!stmt->is<For>() || loopOf(stmt).id != inner.id)
        return;
      VariableSet innerLocals = analysis::declaredVariables({stmt});
      for (const Variable &variable : analysis::assignedVariables({stmt}))
        holds &= innerLocals.contains(variable) || arrays.contains(variable);
    });
    return holds &&
           llvm::all_of(accessesIn(scatter), [&](const Expr &place) { return isScattered(place); });
  }

  Block narrowed(const Block &block, const Expr &first, const Expr &end,
                 const Context &around) const {
    return around.map(block, [&](const Stmt &stmt, const Context &here) -> Block {
      if (stmt->is<For>() && loopOf(stmt).id == inner.id)
        return within(stmt, first, end, here);
      Context inside = stmt->is<For>() ? here.inside(loopOf(stmt)) : here;
      return {
          mapBlocks(stmt, [&](const Block &body) { return narrowed(body, first, end, inside); })};
    });
  }

  Block copyWithin(const Block &scatter, const Expr &first, const Expr &end) const {
    Stmt part = narrowed(scatter, first, end, context).front();
    Block copy = clone(sliceOf(part, [](const Assign &) { return true; }), {}, ids);
    context.learn(copy);
    return copy;
  }

  const Stmt &nest;
  Variable counter;
  const For &inner;
  const Context &context;
  LoopIds &ids;
  std::vector<Expr> places; ///< Those that move with the inner loop, and not with the outer.
  VariableSet arrays;
};

} // namespace

std::optional<GatheredNest> gather(const Stmt &loop, const Context &context, LoopIds &ids) {
  if (loopOf(loop).step != 1 || !isStructured(loop) ||
      !analysis::namesItsArrays({loop}, context.pointsTo()))
    return std::nullopt;
  std::optional<GatheredNest> gathered;
  walk(loopOf(loop).body, [&](const Stmt &stmt) {
    if (!gathered && stmt->is<For>() && !contains<For>(loopOf(stmt).body))
      gathered = Gatherer(loop, loopOf(stmt), context, ids).run();
  });
  return gathered;
}

} // namespace hmppc::transform
