#include "hmppc/Analysis/Cooperation.h"

#include "hmppc/Analysis/Dependences.h"
#include "hmppc/Analysis/ParameterUses.h"
#include "hmppc/Analysis/Reductions.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/External.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::analysis {

using namespace ir;

namespace {

void findIndependent(const Block &block, const Context &context, bool mayReorderTerms,
                     std::set<LoopId> &found) {
  context.map(block, [&](const Stmt &stmt, const Context &here) {
    if (const auto *loop = stmt->as<For>()) {
      VariableSet reduced;
      for (const Reduction &reduction : findReductions({stmt}, mayReorderTerms))
        reduced.insert(reduction.variable);
      if (Dependences(stmt, here, reduced).independence(0, {}, Asker::Planner).isSafe())
        found.insert(loop->id);
    }
    Context inside = stmt->is<For>() ? here.inside(loopOf(stmt)) : here;
    forEachBlock(
        stmt, [&](const Block &inner) { findIndependent(inner, inside, mayReorderTerms, found); });
    return Block();
  });
}

Expr answer(const GridQuery &query, const GridPosition &position) {
  switch (query.of) {
  case GridQuery::Of::RankInBlock:
    return position.rankInBlock;
  case GridQuery::Of::RankInGrid:
    return position.rankInGrid;
  case GridQuery::Of::BlockId:
    return position.block;
  default:
    return constant(position.threads);
  }
}

} // namespace

bool threadsMeet(const Block &block) {
  return hasMark(block, Mark::Kind::Barrier) || !perBlockVariables(block).empty();
}

bool cooperates(const Block &block) {
  bool asks = false;
  walkExprs(block, [&](const Expr &expr) { asks |= expr->is<GridQuery>(); });
  return asks || threadsMeet(block);
}

bool isWrittenForThreads(const Block &block) {
  // The user's CUDA and the libraries have made their own arrangements for threads.
  return hasAtomic(block) || hasExternalEffects(block) || cooperates(block);
}

std::vector<Variable> perBlockVariables(const Block &block) {
  std::vector<Variable> found;
  walkExprs(block, [&](const Expr &expr) {
    const auto *use = expr->as<Reference>();
    if (use && use->variable->isPerBlock && !llvm::is_contained(found, use->variable))
      found.push_back(use->variable);
  });
  return found;
}

std::set<std::string> queriedLoops(const Block &block) {
  std::set<std::string> loops;
  walkExprs(block, [&](const Expr &expr) {
    if (const auto *query = expr->as<GridQuery>(); query && !query->loop.empty())
      loops.insert(query->loop);
  });
  return loops;
}

std::set<LoopId> independentLoops(const Function &function, bool mayReorderTerms) {
  PointsTo pointsTo(function);
  std::set<LoopId> found;
  findIndependent(function.body, Context(pointsTo, nullptr), mayReorderTerms, found);
  return found;
}

void addUsesOf(Function function, std::vector<ParameterUse> &uses) {
  // Nothing is known of the value in an array.
  Variable unknowns = makeVariable("unknowns", arrayOf(longType(), constant(1)));
  Expr unknown = index(reference(unknowns), constant(0));
  function.body = rewriteExprs(function.body, [&](const Expr &expr) {
    return expr->is<GridQuery>() ? convert(unknown, expr->type) : expr;
  });
  function.body.insert(function.body.begin(), declare(unknowns));
  std::vector<ParameterUse> others = parameterUses(function);
  for (auto [use, other] : llvm::zip(uses, others)) {
    // The results are to be the same, so the elements that matter are those of the plain code.
    bool addsNothing = (use.isRead || !other.isRead) && (use.isWritten || !other.isWritten);
    if (other.footprint || !addsNothing) {
      other.isRead |= use.isRead;
      other.isWritten |= use.isWritten;
      use = other;
    }
  }
}

Block answerQueries(const Block &block, const std::vector<GridPosition> &positions,
                    bool setsApply) {
  return rewriteExprs(block, [&](const Expr &expr) {
    const auto *choice = expr->as<Select>();
    if (auto truth = choice ? constantValue(choice->condition) : std::nullopt)
      return *truth ? choice->whenTrue : choice->whenFalse;
    const auto *query = expr->as<GridQuery>();
    if (query && query->of == GridQuery::Of::SetsApply)
      return constant(setsApply);
    for (const GridPosition &position : positions)
      if (query && query->loop == position.loop)
        return simplify(convertExactly(answer(*query, position), expr->type));
    return expr;
  });
}

void warnOfSequentialMeaning(const Refusal &refusal, Diagnostics &diagnostics) {
  diagnostics.warn(Warning::IgnoredDirective, refusal.location, refusal.reason);
  diagnostics.note(refusal.location,
                   "the codelet runs as if it had no 'set', 'grid shared' or 'grid barrier'");
}

} // namespace hmppc::analysis
