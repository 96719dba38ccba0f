#include "ChooseRows.h"

#include "Folding.h"
#include "Variants.h"
#include "hmppc/Analysis/Rows.h"
#include "hmppc/Analysis/Strides.h"
#include "hmppc/IR/Build.h"
#include "hmppc/Transform/Carry.h"
#include "hmppc/Transform/Jumps.h"
#include "hmppc/Transform/Tidy.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::schedule {

using namespace ir;
using analysis::Context;

namespace {

/// Enough loads on their way to keep the memory busy, and to outweigh the search for their row.
constexpr int64_t termsInUnit = 8;
constexpr size_t mostFields = 12;

/// As where a matrix is stored by columns or by diagonals, which suits a thread for each row.
bool rowsInterleave(const Stmt &inner, const Stmt &rows, const Context &context) {
  std::vector<int> scores = analysis::contiguity(withBody(rows, {inner}), context);
  return scores[0] > 0 && scores[1] < 0;
}

Stmt findLoop(const Block &body, LoopId id) {
  return *llvm::find_if(analysis::loopsOfRow(body),
                        [&](const Stmt &loop) { return loopOf(loop).id == id; });
}

Block keptInScalars(const Block &block, const Context &context) {
  Block kept = transform::keepInScalars(block, context);
  for (Stmt &stmt : kept)
    if (stmt->is<If>())
      stmt = mapBlocks(stmt, [&](const Block &arm) { return keptInScalars(arm, context); });
  return kept;
}

/// `body` with `inner` in the form that `findFolds` reads.
Block tidied(Block body, const Stmt &inner, const Context &context) {
  Block bounded;
  Stmt plain = withBody(inner, transform::withoutContinues(loopOf(inner).body));
  plain = withBoundsInScalars(plain, bounded);
  bounded.push_back(plain);
  body = keptInScalars(analysis::replacingLoop(body, inner, bounded), context);
  transform::CarryingLoop carrying =
      transform::carryInScalars(findLoop(body, loopOf(inner).id), context);
  carrying.before.push_back(carrying.loop);
  append(carrying.before, carrying.after);
  return analysis::replacingLoop(body, inner, carrying.before);
}

/// Or why not.
std::variant<Rows, std::string> shapeFor(const Block &body, const Stmt &inner,
                                         const analysis::FoldRules &ofRows, const Context &context,
                                         const Draft &draft) {
  const For &loop = loopOf(inner);
  if (findRequest<request::NoParallel>(loop))
    return "'noParallel' says so";
  bool isClaimed = findRequest<request::Parallel>(loop) != nullptr;
  Rows shape{.loop = loop.id,
             .name = loop.counter->name,
             .rules = {draft.options.mayReorderTerms || isClaimed, draft.options.isFast},
             .rulesOfRows = ofRows,
             .unit = contains<For, While>(loop.body) ? 1 : termsInUnit};
  auto found = analysis::findSparseRow(body, inner, context.pointsTo(), shape.rules);
  if (const auto *objection = std::get_if<std::string>(&found))
    return *objection;
  const analysis::FoldedBody &folded = std::get<analysis::SparseRow>(found).folded;
  if (folded.summary.fields.size() > mostFields)
    return "it carries too many scalars";
  Block rest = analysis::replacingLoop(body, inner, folded.summary.advance);
  auto across = analysis::findFolds(rest, context.pointsTo(), ofRows);
  if (const auto *objection = std::get_if<std::string>(&across))
    return *objection;
  if (std::get<analysis::FoldedBody>(across).isScan)
    return "its rows store what the rows before them have folded";
  for (const analysis::Fold &fold : folded.folds)
    shape.folds.push_back(describe(fold));
  return shape;
}

} // namespace

std::optional<BalancedRows> chooseRows(const Stmt &loop, const analysis::FoldRules &rules,
                                       const Context &context, Draft &draft) {
  if (!draft.isForGpu() || !draft.options.automatic || !analysis::holdsSparseRows(loopOf(loop)) ||
      !leavesShapeOpen({loop}) || analysis::declaresLargeVariable({loop}))
    return std::nullopt;
  Context inside = context.inside(loopOf(loop));
  Block body = transform::unrollShortLoops(
      transform::forwardIntegers(transform::withoutContinues(loopOf(loop).body), inside),
      draft.ids);
  context.learn(body);
  Stmt rows = withBody(loop, body);
  for (const Stmt &inner : analysis::loopsOfRow(body)) {
    if (!analysis::isSparse(loopOf(inner), loopOf(rows)) || rowsInterleave(inner, rows, context))
      continue;
    Block tidy = tidied(body, inner, inside);
    context.learn(tidy);
    auto shape = shapeFor(tidy, findLoop(tidy, loopOf(inner).id), rules, context, draft);
    if (const auto *chosen = std::get_if<Rows>(&shape))
      return BalancedRows{withBody(loop, tidy), *chosen};
    draft.explain(inner, "is not balanced over the threads: " + std::get<std::string>(shape));
  }
  return std::nullopt;
}

} // namespace hmppc::schedule
