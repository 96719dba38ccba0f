#include "hmppc/Analysis/Rows.h"

#include "hmppc/IR/Build.h"
#include "hmppc/IR/Loops.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::analysis {

using namespace ir;

namespace {

bool isLoop(const Stmt &stmt, const Stmt &loop) {
  return stmt->is<For>() && loopOf(stmt).id == loopOf(loop).id;
}

/// Keeps of a row's body what a stand-in for its loop rests on.
class Slicer {
public:
  Slicer(const Block &body, Stmt standIn, const PointsTo &pointsTo)
      : standIn(std::move(standIn)), pointsTo(pointsTo), locals(declaredVariables(body)) {
    block = slice(body);
  }

  /// The first of `objects` that it needs and that is not the row's own.
  Variable sharedAmong(const VariableSet &objects) const {
    auto found = llvm::find_if(needed, [&](const Variable &object) {
      return objects.contains(object) && !locals.contains(object);
    });
    return found == needed.end() ? nullptr : *found;
  }

  Block block;
  bool keepsLoop = false;

private:
  void need(const Stmt &stmt) {
    needed.merge(pointsTo.objectsRead({stmt}));
    for (const Variable &variable : freeVariables(Block{stmt}))
      needed.insert(variable);
  }

  Block slice(const Block &whole) {
    auto holder = llvm::find_if(whole, [&](const Stmt &stmt) {
      return llvm::any_of(loopsOfRow({stmt}),
                          [&](const Stmt &each) { return isLoop(each, standIn); });
    });
    if (holder == whole.end())
      return {};
    Block kept{(*holder)->is<For>() ? standIn : mapBlocks(*holder, [&](const Block &arm) {
      return slice(arm);
    })};
    need(kept.back());
    for (const Stmt &stmt : llvm::reverse(llvm::make_range(whole.begin(), holder))) {
      VariableSet set = pointsTo.objectsWritten({stmt});
      if (const auto *declaration = stmt->as<Declare>())
        set.insert(declaration->variable);
      if (llvm::none_of(set, [&](const Variable &object) { return needed.contains(object); }))
        continue;
      keepsLoop |= contains<For, While>({stmt});
      kept.push_back(stmt);
      need(stmt);
    }
    std::ranges::reverse(kept);
    return kept;
  }

  Stmt standIn;
  const PointsTo &pointsTo;
  VariableSet locals;
  VariableSet needed;
};

/// Whether `block` writes nothing but what it declares, and `others`.
bool writesOnly(const Block &block, const std::vector<Variable> &others, const PointsTo &pointsTo) {
  VariableSet own = declaredVariables(block);
  own.insert(others.begin(), others.end());
  return llvm::all_of(pointsTo.objectsWritten(block),
                      [&](const Variable &object) { return own.contains(object); });
}

/// Tells the values that each iteration of a loop reads anew from memory.
class LoadedValues {
public:
  explicit LoadedValues(const For &loop) : varying(varyingVariables(loop.body)) {
    varying.insert(loop.counter);
    walk(loop.body, [&](const Stmt &stmt) {
      if (const auto *own = stmt->as<Declare>(); own && own->value && include(own->value))
        loaded.insert(own->variable);
      if (const auto *store = stmt->as<Assign>(); store && include(store->value))
        loaded.insert(owningVariable(store->place));
    });
  }

  bool include(const Expr &value) const {
    return (mayTrap(value) && mentionsAny(value, varying)) || mentionsAny(value, loaded);
  }

private:
  VariableSet varying;
  VariableSet loaded;
};

} // namespace

bool isSparse(const For &inner, const For &rows) {
  return LoadedValues(rows).include(simplify(tripCount(inner)));
}

bool isSparseProduct(const For &inner, const For &rows) {
  if (contains<For>(inner.body) || carriedScalars(inner.body).empty() || !isSparse(inner, rows))
    return false;
  LoadedValues loaded(inner);
  bool gathers = false;
  walkExprs(inner.body, [&](const Expr &expr) {
    gathers |= expr->is<Index>() && loaded.include(expr->as<Index>()->index);
  });
  return gathers;
}

bool holdsSparseRows(const For &loop) {
  bool found = false;
  walk(loop.body, [&](const Stmt &stmt) {
    found = found || (stmt->is<For>() && isSparse(loopOf(stmt), loop));
  });
  return found;
}

Block loopsOfRow(const Block &body) {
  Block loops;
  for (const Stmt &stmt : body) {
    if (stmt->is<For>())
      loops.push_back(stmt);
    else if (stmt->is<If>())
      forEachBlock(stmt, [&](const Block &arm) { append(loops, loopsOfRow(arm)); });
  }
  return loops;
}

std::variant<SparseRow, std::string> findSparseRow(const Block &body, const Stmt &loop,
                                                   const PointsTo &pointsTo,
                                                   const FoldRules &rules) {
  const Block &terms = loopOf(loop).body;
  if (!writesOnly(terms, carriedScalars(terms), pointsTo) || carriedScalars(terms).empty())
    return "it does more than fold terms into scalars";
  if (hasOpenJumps(body) || hasOpenJumps(terms) || contains<Label>(body) || hasAtomic(body) ||
      contains<Evaluate>(body))
    return "its row holds a jump, an atomic update or a call with effects";
  auto found = findFolds(terms, pointsTo, rules);
  if (const auto *objection = std::get_if<std::string>(&found))
    return *objection;
  const auto &folded = std::get<FoldedBody>(found);
  if (folded.isScan)
    return "it stores what it has folded so far";

  Slicer bounds(body, withBody(loop, {}), pointsTo);
  Slicer steps(body, withBody(loop, folded.summary.step), pointsTo);
  if (steps.keepsLoop)
    return "it rests on an earlier loop of its row";
  if (!writesOnly(steps.block, folded.summary.fields, pointsTo))
    return "it rests on what its row has just stored";
  std::vector<Variable> carried = carriedScalars(body);
  if (steps.sharedAmong({carried.begin(), carried.end()}))
    return "it rests on earlier rows";
  if (Variable object = bounds.sharedAmong(pointsTo.objectsWritten(body)))
    return "its bounds rest on '" + object->name + "', which the rows change";
  return SparseRow{loop, folded, bounds.block, steps.block};
}

Block replacingLoop(const Block &block, const Stmt &loop, const Block &instead) {
  return rewriteStmts(block,
                      [&](const Stmt &stmt) { return isLoop(stmt, loop) ? instead : Block{stmt}; });
}

} // namespace hmppc::analysis
