#include "Folding.h"

#include "ChooseRows.h"
#include "Compensation.h"
#include "Parallelism.h"
#include "Sizes.h"
#include "Variants.h"
#include "hmppc/Analysis/Cursors.h"
#include "hmppc/Analysis/Extremes.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Print.h"
#include "hmppc/IR/Simplify.h"
#include "hmppc/Transform/Tidy.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace hmppc::schedule {

using namespace ir;
using analysis::Context;
using analysis::FoldedBody;

namespace {

constexpr int64_t mostLanes = 4;
constexpr int64_t stepsInFlight = 8;
/// The summaries of a step's lanes are joined in registers.
constexpr size_t mostFields = 24;
/// About how many iterations a thread runs in the time of a launch.
constexpr int64_t iterationsPerLaunch = 256;

/// The first loops of the band that form a box. The CPU cuts only the first.
Band foldedAxes(const Stmt &loop, const Draft &draft) {
  Band axes{loop};
  Band band = bandFrom(loop);
  for (const Stmt &inner : llvm::drop_begin(band)) {
    const For &own = loopOf(inner);
    auto steers = [&](const Stmt &outer) { return boundsMention(own, loopOf(outer).counter); };
    analysis::VariableSet changing = analysis::changingVariables({loop});
    bool isFixed = llvm::all_of(std::array{own.begin, own.end}, [&](const Expr &bound) {
      return !analysis::mayTrap(bound) && !analysis::mentionsAny(bound, changing);
    });
    if (!draft.isForGpu() || !isFixed || isShort(own) || findRequest<request::NoParallel>(own) ||
        llvm::any_of(axes, steers))
      break;
    axes.push_back(inner);
  }
  return axes;
}

std::optional<std::string> obstacleInMemory(const Band &axes,
                                            const std::vector<analysis::Cursor> &cursors,
                                            bool isFirstParallel, const Context &context) {
  std::vector<Variable> carried = analysis::carriedScalars(loopOf(axes.back()).body);
  analysis::VariableSet ignored(carried.begin(), carried.end());
  for (const analysis::Cursor &cursor : cursors)
    ignored.insert(cursor.object);
  analysis::Dependences dependences(axes.front(), context, ignored);
  for (std::vector<size_t> outer(isFirstParallel ? 1 : 0); outer.size() < axes.size();
       outer.push_back(outer.size()))
    if (auto verdict = dependences.independence(outer.size(), outer, analysis::Asker::Planner);
        !verdict.isSafe())
      return describeObstacle(verdict);
  return std::nullopt;
}

/// Drops the `else` between a maximum and a minimum, and notes what that rests on.
Block withSeparateExtremes(const Block &body, std::vector<Expr> &premises) {
  return rewriteStmts(body, [&](const Stmt &stmt) -> Block {
    Expr premise = analysis::premiseOfSeparateExtremes(stmt, body);
    if (!premise)
      return {stmt};
    premises.push_back(premise);
    const If &branch = *stmt->as<If>();
    return {makeStmt(If{branch.condition, branch.whenTrue, {}}, stmt->location),
            branch.whenFalse.front()};
  });
}

} // namespace

Stmt withBoundsInScalars(const Stmt &loop, Block &out) {
  return mapOperands(loop, [&](const Expr &bound) {
    return analysis::mayTrap(bound) ? declareAs(loopOf(loop).counter->name + "_bound", bound, out)
                                    : bound;
  });
}

Expr outweighsInnerLoops(const Band &axes, const Draft &draft) {
  Expr work = typicalWork(axes.front());
  if (!draft.isForGpu() || !work || !contains<For>(loopOf(axes.back()).body))
    return constant(1);
  Expr trips = iterationsOf(axes);
  return lessEqual(work, multiply(multiply(trips, trips), iterationsPerLaunch));
}

Segments chooseSegments(const Band &axes, const FoldedBody &folded,
                        const analysis::FoldRules &rules) {
  const For &loop = loopOf(axes.back());
  Segments shape{.rules = rules, .isScan = folded.isScan};
  for (const analysis::Fold &fold : folded.folds)
    shape.folds.push_back(describe(fold));
  if (contains<For, While>(loop.body))
    return shape;
  shape.steps = stepsInFlight;
  analysis::Lanes lanes{.counter = loop.counter,
                        .varying = analysis::varyingVariables({axes.front()})};
  std::vector<analysis::Stream> streams = analysis::findStreams(loop.body, lanes).streams;
  if (loop.step != 1 || streams.empty())
    return shape;

  // Bins need no registers, and their keys are often bytes.
  shape.width = folded.folds.empty() ? analysis::widestVectorBytes : mostLanes;
  for (const analysis::Stream &stream : streams)
    shape.width = std::min(shape.width, analysis::widestVectorBytes /
                                            analysis::bytesOf(stream.taps.front().standIn->type));
  if (shape.width > mostLanes)
    shape.steps = stepsInFlight / 2;
  if (auto store = llvm::find_if(streams, std::mem_fn(&analysis::Stream::isWritten));
      store != streams.end())
    shape.phase = llvm::mod(-store->element.offset.constant(), shape.width);
  lanes.width = shape.width;
  lanes.origin = Polynomial(shape.phase);
  // The step leaves out the stores of a scan, and may so have streams that the body has not.
  std::vector<Expr> alignment;
  for (const Block *code : {&loop.body, &folded.summary.step})
    llvm::append_range(alignment, analysis::findStreams(*code, lanes).alignment);
  if (!alignment.empty())
    shape.isAligned = conjunction(alignment);
  return shape;
}

bool isForFolding(const Stmt &loop, BandParallelism &parallelism, const Draft &draft) {
  auto ordersLoops = [](const Request &request) {
    return request.as<request::Permute>() || request.as<request::Gridify>();
  };
  if (!allowsSegments({loop}) || anyRequest({loop}, ordersLoops) ||
      findRequest<request::NoParallel>(loopOf(loop)))
    return false;
  bool isParallel = !parallelism.obstacle(0, {});
  if (findRequest<request::Parallel>(loopOf(loop)))
    return isParallel && !compensatedTotals({loop}).empty();
  return draft.options.automatic &&
         (!isParallel ||
          (!parallelism.reductions().empty() && !compensatedTotals(parallelism.band()).empty()));
}

std::variant<FoldedNest, std::optional<std::string>>
planFolds(const Stmt &loop, const Context &context, bool isRepeated, Draft &draft) {
  // The host would wait for such bounds each time, and they tend to be those of short rows.
  bool readsBounds = analysis::mayTrap(tripCount(loopOf(loop)));
  bool isClaimed = findRequest<request::Parallel>(loopOf(loop)) != nullptr;
  if ((!isClaimed && (isShort(loopOf(loop)) || (isRepeated && readsBounds))) ||
      analysis::declaresLargeVariable({loop}))
    return std::nullopt;
  Block before;
  Stmt bounded = withBoundsInScalars(loop, before);
  Block plain = transform::forwardIntegers(loopOf(loop).body, context.inside(loopOf(bounded)));
  std::vector<Expr> premises;
  Stmt tidy = withBody(bounded, withSeparateExtremes(plain, premises));
  FoldedNest nest{transform::carryInScalars(tidy, context), {loop->location}};
  nest.code.before.insert(nest.code.before.begin(), before.begin(), before.end());
  Band axes = foldedAxes(nest.code.loop, draft);
  const Block &body = loopOf(axes.back()).body;
  if (analysis::carriedScalars(body).empty() && !hasAtomic(body))
    return std::nullopt;

  auto cursors =
      analysis::findCursors(body, analysis::varyingVariables({axes.front()}), context.pointsTo());
  if (auto obstacle = obstacleInMemory(axes, cursors, isClaimed, context))
    return obstacle;
  analysis::FoldRules rules{draft.options.mayReorderTerms || isClaimed, draft.options.isFast,
                            compensatedTotals(bandFrom(loop))};
  auto found = analysis::findFolds(body, context.pointsTo(), rules);
  if (const auto *objection = std::get_if<std::string>(&found))
    return *objection;
  const auto &folded = std::get<FoldedBody>(found);
  if (folded.summary.fields.size() > mostFields)
    return "it carries too many scalars";

  if (!premises.empty())
    draft.explain(loop, "needs '" + toString(allOf(premises)) +
                            "' as it starts, to seek both extremes at once");
  for (const Stmt &axis : axes)
    nest.plan.axes.push_back({loopOf(axis).id, loopOf(axis).counter->name});
  if (auto rows =
          axes.size() == 1 ? chooseRows(axes.front(), rules, context, draft) : std::nullopt) {
    nest.code.loop = rows->loop;
    nest.plan.variants.push_back({rows->shape, constant(1)});
    nest.pays = allOf(premises);
    return nest;
  }
  Segments shape = chooseSegments(axes, folded, rules);
  shape.hasCursors = !cursors.empty();
  if (!analysis::namesItsArrays(body, context.pointsTo()))
    shape.isAligned = nullptr;
  nest.plan.variants.push_back({shape, constant(1)});
  if (!isClaimed)
    premises.push_back(outweighsInnerLoops(axes, draft));
  nest.pays = simplify(allOf(premises));
  return nest;
}

} // namespace hmppc::schedule
