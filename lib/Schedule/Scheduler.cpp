#include "hmppc/Schedule/Scheduler.h"

#include "Directives.h"
#include "Expose.h"
#include "InnerLoops.h"
#include "Mapping.h"
#include "hmppc/IR/Build.h"
#include "hmppc/Transform/Distribute.h"
#include "hmppc/Transform/Unroll.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace hmppc::schedule {

using namespace ir;
using analysis::Context;

namespace {

template <class Kind> const Request *findInNest(const Block &block) {
  const Request *found = nullptr;
  walk(block, [&](const Stmt &stmt) {
    if (!found && stmt->is<For>())
      found = findRequest<Kind>(loopOf(stmt));
  });
  return found;
}

/// What the serial loops around a nest ask of it.
struct Inherited {
  const Request *blockSize = nullptr;
  std::vector<Staging> stagings;
  bool isInLoop = false;
};

/// Finds the outermost parallel loops, and plans a nest for each.
class Planner {
public:
  Planner(Draft &draft, analysis::VariableSet addressed)
      : draft(draft), addressed(std::move(addressed)) {}

  Block plan(const Block &block, const Context &context, const Inherited &inherited) {
    return context.map(block, [&](const Stmt &stmt, const Context &here) -> Block {
      if (!stmt->is<For>())
        return {planInside(stmt, here, inherited)};
      Block planned;
      for (const Stmt &loop : prepare(stmt, here))
        append(planned, planLoop(loop, here, inherited));
      return planned;
    });
  }

private:
  Block prepare(const Stmt &loop, const Context &context) {
    Block pieces = draft.options.automatic ? exposeParallelism(loop, context, draft) : Block{loop};
    if (pieces.size() > 1 || !draft.isForGpu() || loopOf(pieces.front()).body.size() == 1)
      return pieces;
    // A few declarations between two parallel loops do not keep them from forming a grid.
    auto sunk = transform::Distribution(pieces.front(), context).sinkDeclarations();
    if (sunk && BandParallelism(*sunk, context, draft).parallelLoops(true).size() > 1)
      return {*sunk};
    return pieces;
  }

  Stmt planInside(const Stmt &stmt, const Context &context, Inherited inherited) {
    if (stmt->is<While>() && !constantValue(stmt->as<While>()->condition)) {
      inherited.isInLoop = true;
      draft.diagnostics.explain(stmt->location, nameOf(draft.options.target) +
                                                    ": this loop runs in order: it is not counted");
    }
    return mapBlocks(stmt, [&](const Block &inner) { return plan(inner, context, inherited); });
  }

  /// Why the loop may not head a nest, whatever its dependences.
  std::optional<std::string> ruleAgainst(const Stmt &stmt, const Inherited &inherited) const {
    const For &loop = loopOf(stmt);
    if (draft.isForGpu() && analysis::declaresLargeVariable(loop.body)) {
      std::string reason = "it declares an array that is too large for each thread to have one";
      if (const Request *claim = findRequest<request::Parallel>(loop))
        draft.refuse(*claim, "parallel", {reason});
      return reason;
    }
    if (draft.isForGpu() && !findRequest<request::Gridify>(loop) &&
        findInNest<request::Gridify>(loop.body))
      return "'gridify' names only loops inside it";
    if (inherited.isInLoop && isShort(loop) && loop.requests.empty() && !contains<For>(loop.body))
      return "it is too short to share among threads";
    return std::nullopt;
  }

  Block planLoop(const Stmt &loop, const Context &context, const Inherited &inherited) {
    std::optional<std::string> reason = ruleAgainst(loop, inherited);
    if (!reason) {
      BandParallelism parallelism(loop, context, draft);
      Mapping mapping = chooseMapping(parallelism, context, draft);
      if (!mapping.axes.empty())
        return {planNest(parallelism, mapping, context, inherited)};
      reason = parallelism.obstacle(0, {}).value_or("a loop inside it is the better one to share");
    }
    draft.explain(loop, "runs in order: " + *reason);
    return planSerialLoop(loop, context, inherited);
  }

  Block planSerialLoop(const Stmt &stmt, const Context &context, Inherited inherited) {
    if (const Request *blockSize = findRequest<request::BlockSize>(loopOf(stmt)))
      inherited.blockSize = blockSize;
    size_t stagingsAbove = inherited.stagings.size();
    noteStagings(loopOf(stmt), 0, inherited.stagings);
    inherited.isInLoop = true;
    size_t nestsBefore = draft.schedule.nests.size();

    // The rewrites come first, so that the nests inside are planned as they will be.
    Block pieces{stmt};
    if (Unrolling unrolling = checkedUnrolling(stmt, context, draft); unrolling.factor > 1) {
      pieces = transform::unroll(stmt, unrolling.factor, unrolling.options, addressed, draft.ids);
      context.learn(pieces);
      draft.record(Author::Directive, stmt,
                   unrolling.options.jamLevels ? "unroll and jam" : "unroll",
                   {llvm::formatv("{0}:{1}", loopOf(stmt).counter->name, unrolling.factor)});
    }
    pieces = context.map(pieces, [&](const Stmt &piece, const Context &here) -> Block {
      if (!piece->is<For>())
        return {piece};
      return {withBody(piece, plan(loopOf(piece).body, here.inside(loopOf(piece)), inherited))};
    });
    if (draft.schedule.nests.size() > nestsBefore) {
      if (const Request *collapse = findRequest<request::Collapse>(loopOf(stmt)))
        draft.refuse(*collapse, "collapse",
                     {"its first loop runs in order, and a later one does not"});
      return pieces;
    }
    for (const Staging &unused : llvm::drop_begin(inherited.stagings, stagingsAbove))
      draft.refuse(unused.request, unused.request.as<request::Cache>() ? "cache" : "block scratch",
                   {"no loop of this nest runs on a grid"});
    return pieces.size() == 1 ? Block{collapseIfAsked(pieces.front(), draft)} : pieces;
  }

  /// Moves the loops of the axes outermost, and makes them rectangular.
  Stmt arrange(const Band &band, const Mapping &mapping) {
    std::vector<size_t> order;
    for (const auto &axis : mapping.axes)
      llvm::append_range(order, axis);
    size_t gridLoops = order.size();
    llvm::append_range(order, mapping.inner);
    auto arranged = transform::reorder(band.front(), order, gridLoops);
    if (!std::holds_alternative<Stmt>(arranged))
      return nullptr;
    Stmt nest = std::get<Stmt>(arranged);
    if (!llvm::is_sorted(order)) {
      std::vector<std::string> names;
      for (size_t depth : order)
        names.push_back(loopOf(band[depth]).counter->name);
      draft.record(Author::Planner, band.front(), "permute", names);
    }
    return nest;
  }

  Stmt planNest(BandParallelism &parallelism, Mapping mapping, const Context &context,
                const Inherited &inherited) {
    const Band &written = parallelism.band();
    Stmt nest = arrange(written, mapping);
    if (!nest) {
      mapping = asWritten(parallelism.parallelLoops(false), written.size());
      nest = arrange(written, mapping);
    }
    const Request *blockSize = findInNest<request::BlockSize>({written.front()});
    std::vector<int64_t> threads =
        chooseBlockShape(mapping.axes.size(), blockSize ? blockSize : inherited.blockSize, draft);

    NestPlan plan{written.front()->location, {}, parallelism.reductions(), inherited.stagings};
    Band band = bandFrom(nest);
    Context inside = context;
    size_t depth = 0;
    for (auto [position, loops] : llvm::enumerate(mapping.axes)) {
      Axis axis{loopOf(band[depth]).id, "", threads[position]};
      for (const Stmt &loop : llvm::ArrayRef(band).slice(depth, loops.size())) {
        explainAxis(loop, mapping, position);
        noteStagings(loopOf(loop), 0, plan.stagings);
        inside = inside.inside(loopOf(loop));
        axis.name += (axis.name.empty() ? "" : "*") + loopOf(loop).counter->name;
        if (Unrolling unrolling = requestedUnrolling(loopOf(loop)); unrolling.factor > 1)
          axis.unrolling = unrolling;
      }
      plan.axes.push_back(axis);
      depth += loops.size();
    }
    for (Staging &staging : plan.stagings)
      staging.loop = plan.axes.front().loop;
    band.resize(depth);
    nest = nestAround(band, planInnerLoops(loopOf(band.back()).body, inside, plan, draft));
    draft.schedule.nests.push_back(std::move(plan));
    return collapseAxes(nest, mapping, 0);
  }

  /// The first parallel loop alone, which can always be moved outermost.
  static Mapping asWritten(const std::vector<size_t> &parallel, size_t loops) {
    Mapping mapping{{{parallel.front()}}, {}, "its iterations are independent"};
    for (size_t depth = 0; depth < loops; ++depth)
      if (depth != parallel.front())
        mapping.inner.push_back(depth);
    return mapping;
  }

  Stmt collapseAxes(Stmt nest, const Mapping &mapping, size_t position) {
    if (size_t loops = mapping.axes[position].size(); loops > 1) {
      Band joined = bandFrom(nest);
      joined.resize(loops);
      draft.record(Author::Directive, nest, "collapse", counterNames(joined));
      nest = std::get<Stmt>(transform::collapse(nest, loops));
    }
    if (position + 1 == mapping.axes.size())
      return nest;
    return withBody(nest, {collapseAxes(loopOf(nest).body.front(), mapping, position + 1)});
  }

  void explainAxis(const Stmt &loop, const Mapping &mapping, size_t position) const {
    std::string place = "is shared among the threads";
    if (draft.isForGpu())
      place =
          llvm::formatv("runs on the grid's {0} axis", "XYZ"[mapping.axes.size() - 1 - position]);
    draft.explain(loop, place + ": " + mapping.reason);
  }

  Draft &draft;
  analysis::VariableSet addressed;
};

} // namespace

ScheduledCode scheduleCodelet(const Function &function, const SchedulerOptions &options,
                              Diagnostics &diagnostics) {
  ScheduledCode code{.assumptions = {options.trust}};
  analysis::PointsTo pointsTo(function);
  Context context(pointsTo, &code.assumptions);
  Draft draft{options, diagnostics, LoopIds(function.body)};

  Block body = applyDirectives(selectDirectives(function.body, draft), context, draft);
  code.body = Planner(draft, analysis::addressedVariables(body)).plan(body, context, {});
  code.schedule = std::move(draft.schedule);
  return code;
}

} // namespace hmppc::schedule
