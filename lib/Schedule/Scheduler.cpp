#include "hmppc/Schedule/Scheduler.h"

#include "Binning.h"
#include "Compensation.h"
#include "Directives.h"
#include "Expose.h"
#include "Folding.h"
#include "InnerLoops.h"
#include "Nests.h"
#include "Repetition.h"
#include "Restructure.h"
#include "Untangle.h"
#include "Variants.h"
#include "hmppc/Analysis/Cooperation.h"
#include "hmppc/Analysis/LocalArrays.h"
#include "hmppc/Analysis/Rows.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/External.h"
#include "hmppc/Transform/Distribute.h"
#include "hmppc/Transform/Tidy.h"
#include "hmppc/Transform/Unroll.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/SaveAndRestore.h>
#include <llvm/Support/raw_ostream.h>

namespace hmppc::schedule {

using namespace ir;
using analysis::Context;

namespace {

llvm::StringRef stagingName(const Request &request) {
  if (request.as<request::Pipeline>())
    return "pipeline";
  return request.as<request::Cache>() ? "cache" : "block scratch";
}

/// By the numbers that `Choices` has. Folded nests have none.
using NestSites = std::map<size_t, NestSite>;

/// Finds the outermost parallel loops, and plans a nest for each.
class Planner {
public:
  Planner(const Function &codelet, Draft &draft, NestSites &sites, analysis::VariableSet addressed)
      : codelet(codelet), draft(draft), sites(sites), addressed(std::move(addressed)) {}

  Block plan(const Block &block, const Context &context, const Inherited &inherited) {
    return context.map(restructured(block, context),
                       [&](const Stmt &stmt, const Context &here) -> Block {
                         if (!stmt->is<For>())
                           return {planInside(stmt, here, inherited)};
                         Block planned;
                         for (const Stmt &loop : prepare(stmt, here))
                           append(planned, planLoop(loop, here, inherited));
                         return planned;
                       });
  }

private:
  Block restructured(const Block &block, const Context &context) {
    if (!draft.options.automatic || !leavesShapeOpen(block))
      return block;
    Block fused = fuseNeighbours(block, context, draft);
    return transform::keepInScalars(untangle(fused, context, draft), context);
  }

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
    if (const auto *loop = stmt->as<While>(); loop && !constantValue(loop->condition)) {
      inherited.isInLoop = true;
      const bool repeatsItsCountedForm = !loop->body.empty() && loop->body.front()->is<For>() &&
                                         isSamePlace(loop->body.front()->location, stmt->location);
      const char *remark = repeatsItsCountedForm
                               ? ": this loop starts again wherever its counter wraps around"
                               : ": this loop runs in order: it is not counted";
      draft.diagnostics.explain(stmt->location, nameOf(draft.options.target) + remark);
    }
    return mapBlocks(stmt, [&](const Block &inner) { return plan(inner, context, inherited); });
  }

  /// Why the loop may not head a nest, whatever its dependences.
  std::optional<std::string> ruleAgainst(const Stmt &stmt, const Inherited &inherited) const {
    const For &loop = loopOf(stmt);
    if (const Call *call = findHostCall(loop.body)) {
      std::string reason = "it calls '" + call->callee->name + "', which only the host can start";
      if (const Request *claim = findRequest<request::Parallel>(loop))
        draft.refuse(*claim, "parallel", {reason});
      return reason;
    }
    if (Variable array = draft.isForGpu() ? analysis::findUnboundedArray(stmt) : nullptr) {
      std::string reason = "the size of '" + array->name +
                           "' is not known before the loop, so no "
                           "memory can be set aside for each thread; declare it with a bound";
      if (const Request *claim = findRequest<request::Parallel>(loop))
        draft.refuse(*claim, "parallel", {reason});
      return reason;
    }
    if (draft.isForGpu() && isShort(loop) && loop.requests.empty() &&
        analysis::declaresLargeVariable(loop.body))
      return "it is short, and each of its threads would need a large array";
    if (draft.isForGpu() && !findRequest<request::Gridify>(loop) &&
        findInNest<request::Gridify>(loop.body))
      return "'gridify' names only loops inside it";
    if (inherited.isInLoop && isShort(loop) && loop.requests.empty() && !contains<For>(loop.body))
      return "it is too short to share among threads";
    if (inherited.countedLoop && loop.requests.empty() &&
        analysis::isSparseProduct(loop, loopOf(inherited.countedLoop)))
      return "it folds one of many sparse rows, which are seldom long enough to share";
    return std::nullopt;
  }

  Block planLoop(const Stmt &loop, const Context &context, const Inherited &inherited,
                 bool mayFold = true) {
    std::optional<std::string> reason = ruleAgainst(loop, inherited);
    if (!reason) {
      BandParallelism parallelism(loop, context, draft);
      bool isTied = mayFold && isForFolding(loop, parallelism, draft);
      if (isTied) {
        auto folded = planFolds(loop, context, inherited.isInLoop, draft);
        if (auto *nest = std::get_if<FoldedNest>(&folded))
          return planFoldedNest(std::move(*nest), loop, context, inherited);
        reason = std::get<std::optional<std::string>>(folded);
      }
      if (isTied || (mayFold && asksForBins(loop, parallelism, draft))) {
        auto binned = planBins(loop, parallelism, context, codelet, inherited.isInLoop, draft);
        if (auto *nest = std::get_if<FoldedNest>(&binned))
          return planFoldedNest(std::move(*nest), loop, context, inherited);
        if (auto *copied = std::get_if<CopiedBins>(&binned))
          return planCopiedBins(std::move(*copied), loop, context, inherited);
        if (const auto &objection = std::get<std::optional<std::string>>(binned))
          reason = objection;
      }
      Mapping mapping = chooseMapping(parallelism, context, draft);
      if (auto whole = mappingForCpuTiles(parallelism, context))
        mapping = *whole;
      if (!mapping.axes.empty())
        return {planBand(parallelism, mapping, context, inherited)};
      if (!reason)
        reason =
            parallelism.obstacle(0, {}).value_or("a loop inside it is the better one to share");
    }
    draft.explain(loop, (mayFold ? "runs in order: " : "otherwise runs in order: ") + *reason);
    bool maySkew = draft.options.automatic && !analysis::isWrittenForThreads({loop});
    Stmt wave = maySkew ? findWavefront(loop, context, draft) : nullptr;
    return planSerialLoop(wave ? wave : loop, context, inherited);
  }

  Block planFoldedNest(FoldedNest nest, const Stmt &written, const Context &context,
                       const Inherited &inherited) {
    draft.explain(written, "runs in " + describe(nest.plan.variants.front(), nest.plan) +
                               ": its iterations are tied by nothing else");
    nest.plan.mostRegisters = registersOf(written, inherited, draft);
    draft.schedule.nests.push_back(std::move(nest.plan));
    Block block{nest.code.loop};
    append(block, nest.code.after);
    // The condition may name the bounds that are declared before the loop.
    append(nest.code.before, orAsWritten(nest.pays, block, written, context, inherited));
    return nest.code.before;
  }

  /// Nothing is said of the loops that the user has not written.
  Block planCopiedBins(CopiedBins copied, const Stmt &written, const Context &context,
                       const Inherited &inherited) {
    Diagnostics muted(llvm::nulls(), {});
    Draft quiet{draft.options, muted, draft.ids, std::move(draft.schedule)};
    Block block = Planner(codelet, quiet, sites, addressed).planCopies(copied, context, inherited);
    draft.ids = quiet.ids;
    draft.schedule = std::move(quiet.schedule);
    block = orAsWritten(copied.fits, block, written, context, inherited);
    if (copied.hasTooManyBins)
      block = guard(copied.hasTooManyBins, clone({written}, {}, draft.ids), block);
    context.learn(block);
    append(copied.before, block);
    return copied.before;
  }

  Block planCopies(const CopiedBins &copied, const Context &context, const Inherited &inherited) {
    Block block = copied.setup;
    for (const Stmt &loop : copied.clearing)
      append(block, planLoop(loop, context, inherited, /*mayFold=*/false));
    append(block, copied.foldedChunks
                      ? planFoldedNest(*copied.foldedChunks, copied.chunks, context, inherited)
                      : planLoop(copied.chunks, context, inherited, /*mayFold=*/false));
    for (const Stmt &loop : copied.merging)
      append(block, planLoop(loop, context, inherited, /*mayFold=*/false));
    return block;
  }

  Block orAsWritten(const Expr &condition, const Block &planned, const Stmt &written,
                    const Context &context, const Inherited &inherited) {
    if (constantValue(condition).value_or(0) != 0)
      return planned;
    Block copy = clone({written}, {}, draft.ids);
    context.learn(copy);
    return guard(condition, planned, planLoop(copy.front(), context, inherited, /*mayFold=*/false));
  }

  Block planSerialLoop(const Stmt &stmt, const Context &context, Inherited inherited) {
    if (const Request *blockSize = findRequest<request::BlockSize>(loopOf(stmt)))
      inherited.blockSize = *blockSize;
    const Request *registers = findRequest<request::Registers>(loopOf(stmt));
    if (registers)
      inherited.registers = *registers;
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
      inherited.countedLoop = piece;
      return {withBody(piece, plan(loopOf(piece).body, here.inside(loopOf(piece)), inherited))};
    });
    if (draft.schedule.nests.size() > nestsBefore) {
      if (const Request *collapse = findRequest<request::Collapse>(loopOf(stmt)))
        draft.refuse(*collapse, "collapse",
                     {"its first loop runs in order, and a later one does not"});
      return pieces;
    }
    for (const Staging &unused : llvm::drop_begin(inherited.stagings, stagingsAbove))
      draft.refuse(unused.request, stagingName(unused.request),
                   {"no loop of this nest runs on a grid"});
    warnOfOrderedAtomics(loopOf(stmt), draft);
    if (registers)
      draft.refuse(*registers, "registers", {"no loop of this nest runs on a grid"});
    return pieces.size() == 1 ? Block{collapseIfAsked(pieces.front(), draft)} : pieces;
  }

  /// The CPU threads one loop, unless tiles can be made of two. Only a trial tells.
  std::optional<Mapping> mappingForCpuTiles(BandParallelism &parallelism, const Context &context) {
    const Band &band = parallelism.band();
    if (draft.isForGpu() || !draft.options.automatic || !draft.options.trust.inParameters ||
        !leavesShapeOpen({band.front()}) || !parallelism.reductions().empty() ||
        (band.size() < 3 && !contains<For>(loopOf(band.back()).body)))
      return std::nullopt;
    Diagnostics muted(llvm::nulls(), {});
    Draft trial{draft.options, muted, draft.ids};
    Mapping mapping = ofAllParallelLoops(parallelism);
    Stmt nest = mapping.axes.size() > 1 ? arrange(band, mapping, trial) : nullptr;
    if (!nest)
      return std::nullopt;
    NestPlan plan{.axes = std::vector<Axis>(mapping.axes.size())};
    planVariants(nest, plan, context, trial);
    return plan.variants.empty() ? std::nullopt : std::optional(mapping);
  }

  Stmt planBand(BandParallelism &parallelism, const Mapping &mapping, const Context &context,
                const Inherited &inherited) {
    NestSite site{parallelism.band(), parallelism.reductions(), mapping, context, inherited};
    Stmt nest = planNest(site, draft);
    if (!nest) {
      site.mapping = asWritten(parallelism.parallelLoops(false), site.written.size());
      nest = planNest(site, draft);
    }
    sites.emplace(draft.schedule.nests.size(), std::move(site));
    return nest;
  }

  const Function &codelet;
  Draft &draft;
  NestSites &sites;
  analysis::VariableSet addressed;
};

/// A codelet whose nests are planned, with all that it takes to plan one of them again.
class Planning {
public:
  Planning(const Function &function, const SchedulerOptions &options)
      : options(options), pointsTo(function), assumptions{options.trust},
        context(pointsTo, &assumptions), ids(function.body) {}

  ScheduledCode plan(const Function &function, Diagnostics &diagnostics) {
    Draft draft{options, diagnostics, ids};
    draft.assumptions = &assumptions;
    body = applyDirectives(selectDirectives(function.body, draft), context, draft);
    if (options.automatic && !hasExternalEffects(body))
      body = contractWorkspaces(function, body, context, draft);
    body =
        Planner(function, draft, sites, analysis::addressedVariables(body)).plan(body, context, {});
    ids = draft.ids;
    schedule = draft.schedule;
    return finish(body, draft);
  }

  ScheduledCode replan(const Choices &choices) {
    const llvm::SaveAndRestore asPlanned(assumptions);
    Diagnostics muted(llvm::nulls(), {});
    Draft draft{options, muted, ids, schedule};
    draft.assumptions = &assumptions;
    std::vector<NestPlan> &nests = draft.schedule.nests;
    Block changed = body;
    for (const auto &[number, choice] : choices) {
      draft.choice = choice;
      const Stmt nest = sites.contains(number) ? planNest(sites.at(number), draft) : nullptr;
      if (!nest)
        continue;
      NestPlan &plan = nests[number - 1];
      changed = rewriteStmts(changed, [&](const Stmt &stmt) {
        return Block{stmt->is<For>() && loopOf(stmt).id == plan.axes.front().loop ? nest : stmt};
      });
      plan = std::move(nests.back());
      nests.pop_back();
    }
    return finish(changed, draft);
  }

private:
  ScheduledCode finish(const Block &planned, Draft &draft) {
    const Block finished = compensateInOrder(planned, context, draft);
    if (options.automatic && options.trust.inParameters)
      planRepeatedNests(finished, context, draft);
    draft.schedule.mayReorderTerms = options.mayReorderTerms;
    draft.schedule.card = options.card;
    return {finished, std::move(draft.schedule), assumptions};
  }

  const SchedulerOptions options;
  analysis::PointsTo pointsTo;
  analysis::Assumptions assumptions;
  Context context;
  LoopIds ids;
  Block body;
  Schedule schedule;
  NestSites sites;
};

} // namespace

ScheduledCode scheduleCodelet(const Function &function, const SchedulerOptions &options,
                              Diagnostics &diagnostics) {
  auto planning = std::make_shared<Planning>(function, options);
  ScheduledCode code = planning->plan(function, diagnostics);
  code.replan = [planning](const Choices &choices) { return planning->replan(choices); };
  return code;
}

} // namespace hmppc::schedule
