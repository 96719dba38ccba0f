#include "hmppc/Schedule/Scheduler.h"

#include "Binning.h"
#include "Compensation.h"
#include "Directives.h"
#include "Expose.h"
#include "Folding.h"
#include "InnerLoops.h"
#include "Mapping.h"
#include "Repetition.h"
#include "Restructure.h"
#include "Tuning.h"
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
#include <llvm/Support/raw_ostream.h>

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

llvm::StringRef stagingName(const Request &request) {
  if (request.as<request::Pipeline>())
    return "pipeline";
  return request.as<request::Cache>() ? "cache" : "block scratch";
}

/// What the serial loops around a nest ask of it.
struct Inherited {
  const Request *blockSize = nullptr;
  const Request *registers = nullptr;
  std::vector<Staging> stagings;
  bool isInLoop = false;
  Stmt countedLoop; ///< The innermost of them that is counted.
};

/// Finds the outermost parallel loops, and plans a nest for each.
class Planner {
public:
  Planner(const Function &codelet, Draft &draft, analysis::VariableSet addressed)
      : codelet(codelet), draft(draft), addressed(std::move(addressed)) {}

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
        return {planNest(parallelism, mapping, context, inherited)};
      if (!reason)
        reason =
            parallelism.obstacle(0, {}).value_or("a loop inside it is the better one to share");
    }
    draft.explain(loop, (mayFold ? "runs in order: " : "otherwise runs in order: ") + *reason);
    bool maySkew = draft.options.automatic && !analysis::isWrittenForThreads({loop});
    Stmt wave = maySkew ? findWavefront(loop, context, draft) : nullptr;
    return planSerialLoop(wave ? wave : loop, context, inherited);
  }

  int64_t registersOf(const Stmt &nest, const Inherited &inherited) const {
    const Request *own = findInNest<request::Registers>({nest});
    return chooseRegisters(own ? own : inherited.registers, draft);
  }

  Block planFoldedNest(FoldedNest nest, const Stmt &written, const Context &context,
                       const Inherited &inherited) {
    draft.explain(written, "runs in " + describe(nest.plan.variants.front(), nest.plan) +
                               ": its iterations are tied by nothing else");
    nest.plan.mostRegisters = registersOf(written, inherited);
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
    Block block = Planner(codelet, quiet, addressed).planCopies(copied, context, inherited);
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
      inherited.blockSize = blockSize;
    const Request *registers = findRequest<request::Registers>(loopOf(stmt));
    if (registers)
      inherited.registers = registers;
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

  /// Moves the loops of the axes outermost, and makes them rectangular.
  static Stmt arrange(const Band &band, const Mapping &mapping, Draft &draft) {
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
    Stmt nest = arrange(written, mapping, draft);
    if (!nest) {
      mapping = asWritten(parallelism.parallelLoops(false), written.size());
      nest = arrange(written, mapping, draft);
    }
    const Request *blockSize = findInNest<request::BlockSize>({written.front()});
    std::vector<int64_t> threads =
        chooseBlockShape(written, mapping, blockSize ? blockSize : inherited.blockSize, draft);

    NestPlan plan{written.front()->location, {}, parallelism.reductions(), inherited.stagings};
    plan.mostRegisters = registersOf(written.front(), inherited);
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
    nest = nestAround(band, loopOf(band.back()).body);
    // The version that serves when an assumption fails is rare, and is kept small.
    bool isOpen = draft.options.automatic && draft.options.trust.inParameters &&
                  !inherited.blockSize && plan.stagings.empty() && depth == plan.axes.size() &&
                  leavesShapeOpen({nest}) &&
                  !(draft.isForGpu() && analysis::declaresLargeVariable({nest}));
    if (isOpen) {
      band = bandFrom(planVariants(nest, plan, context, draft));
      band.resize(depth);
      if (!draft.isForGpu())
        planLanesOfReduction(band.front(), plan, draft);
      else if (!plan.reductions.empty())
        widenReduction(plan);
    }
    nest = nestAround(band, planInnerLoops(loopOf(band.back()).body, inside, plan, draft));
    if (draft.isForGpu()) {
      plan.freedom.ofOrder = mapping.isOrderFree;
      plan.freedom.ofBlock = !blockSize && !inherited.blockSize;
      plan.freedom.ofShape = isOpen;
      applyChoice(draft.choice(), nest, plan);
      if (plan.variants.empty() && plan.stagings.empty())
        warnOfStrides(band, context, draft);
    }
    draft.schedule.nests.push_back(std::move(plan));
    return collapseAxes(nest, mapping, 0);
  }

  /// Each block ends in a tree of barriers and a partial result, so each thread takes several
  /// terms.
  static void widenReduction(NestPlan &plan) {
    constexpr int64_t termsPerThread = 8;
    plan.axes.front().unrolling = {termsPerThread, {UnrollLayout::Split, UnrollTail::Remainder}};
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

  const Function &codelet;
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
  draft.assumptions = &code.assumptions;

  Block body = applyDirectives(selectDirectives(function.body, draft), context, draft);
  if (options.automatic && !hasExternalEffects(body))
    body = contractWorkspaces(function, body, context, draft);
  code.body = Planner(function, draft, analysis::addressedVariables(body)).plan(body, context, {});
  code.body = compensateInOrder(code.body, context, draft);
  if (options.automatic && options.trust.inParameters)
    planRepeatedNests(code.body, context, draft);
  draft.schedule.mayReorderTerms = options.mayReorderTerms;
  draft.schedule.card = options.card;
  code.schedule = std::move(draft.schedule);
  return code;
}

} // namespace hmppc::schedule
