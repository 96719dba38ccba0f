#include "InnerLoops.h"

#include "Parallelism.h"
#include "hmppc/Analysis/Cooperation.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace hmppc::schedule {

using namespace ir;
using analysis::Asker;
using analysis::Context;
using transform::Objection;

namespace {

bool anyLoop(const Block &block, llvm::function_ref<bool(const For &)> matches) {
  bool found = false;
  walk(block, [&](const Stmt &stmt) { found |= stmt->is<For>() && matches(loopOf(stmt)); });
  return found;
}

bool reordersIterations(const UnrollOptions &options) {
  return options.jamLevels > 0 || options.layout == UnrollLayout::Split;
}

bool suitsVectorUnit(const For &loop, const std::vector<Reduction> &reductions) {
  bool hasOnlyScalars = true;
  walk(loop.body, [&](const Stmt &stmt) {
    const auto *declaration = stmt->as<Declare>();
    hasOnlyScalars &= !declaration || !analysis::isAggregate(declaration->variable->type);
  });
  analysis::VariableSet changing = analysis::changingVariables(loop.body);
  for (const Reduction &reduction : reductions)
    changing.erase(reduction.variable);
  auto changes = [&](const Variable &variable) { return changing.contains(variable); };
  return hasOnlyScalars && !contains<For, While, Switch>(loop.body) && !isShort(loop) &&
         !hasAtomic(loop.body) && llvm::none_of(freeVariables(loop.body), changes);
}

void planLoop(const Stmt &stmt, const Context &context, NestPlan &nest, Draft &draft) {
  const For &loop = loopOf(stmt);
  InnerPlan plan{loop.id, loop.counter->name, checkedUnrolling(stmt, context, draft)};
  noteStagings(loop, loop.id, nest.stagings);

  bool mayVectorise = !draft.isForGpu() && plan.unrolling.factor == 1 && !contains<For>(loop.body);
  bool needsAnswer = mayVectorise || findRequest<request::Parallel>(loop);
  if (needsAnswer || draft.diagnostics.isExplaining()) {
    // What is assumed for the sake of a remark must not change the program.
    std::optional<llvm::SaveAndRestore<analysis::Assumptions>> unchanged;
    if (!needsAnswer)
      unchanged.emplace(*draft.assumptions);
    BandParallelism parallelism(stmt, context, draft);
    auto obstacle = parallelism.obstacle(0, {});
    plan.isVector = mayVectorise && !obstacle && suitsVectorUnit(loop, parallelism.reductions()) &&
                    (draft.options.automatic || parallelism.reductions().empty());
    if (plan.isVector) {
      plan.reductions = parallelism.reductions();
      draft.explain(stmt, "runs in the vector lanes of each thread");
    } else
      draft.explain(stmt,
                    std::string(nest.variants.empty() ? "" : "otherwise ") +
                        "runs in order within each thread: " +
                        obstacle.value_or("it is parallel, but outer loops have the threads"));
  }
  if (plan.isVector || plan.unrolling.factor > 1)
    draft.schedule.innerLoops.push_back(plan);
}

} // namespace

Unrolling requestedUnrolling(const For &loop) {
  Unrolling unrolling;
  for (const Request &request : loop.requests) {
    if (const auto *unroll = request.as<request::Unroll>()) {
      unrolling.factor *= unroll->factors.front().factor;
      unrolling.options = unroll->options;
    }
  }
  auto trips = constantTripCount(loop);
  if (trips && *trips % unrolling.factor != 0 && unrolling.options.tail == UnrollTail::None)
    unrolling.options.tail = UnrollTail::Remainder;
  return unrolling;
}

Unrolling checkedUnrolling(const Stmt &stmt, const Context &context, const Draft &draft) {
  const For &loop = loopOf(stmt);
  Unrolling unrolling = requestedUnrolling(loop);
  if (unrolling.factor == 1)
    return {};
  const Request &request = *findRequest<request::Unroll>(loop);
  auto isStaged = [](const For &inner) { return findRequest<request::Cache>(inner) != nullptr; };
  if (unrolling.options.jamLevels > 0 &&
      (anyLoop({stmt}, isStaged) || contains<UpdateScratch>(loop.body))) {
    draft.refuse(request, "jam", {"the copies would share one tile of shared memory"});
    unrolling.options.jamLevels = 0;
  }
  if (reordersIterations(unrolling.options) && analysis::threadsMeet(loop.body)) {
    draft.refuse(request, unrolling.options.jamLevels > 0 ? "jam" : "split",
                 {"it would reorder the loop's barriers and its uses of shared variables"});
    unrolling.options.jamLevels = 0;
    unrolling.options.layout = UnrollLayout::Contiguous;
  }
  // Guards would part a captured value from its update.
  if (unrolling.options.jamLevels > 0 && hasAtomic(loop.body) &&
      unrolling.options.tail == UnrollTail::Guarded)
    unrolling.options.tail = UnrollTail::Remainder;
  if (!reordersIterations(unrolling.options))
    return unrolling;

  transform::Checks checks{context, Asker::Directive, request.unchecked};
  analysis::Dependences dependences(stmt, context, transform::reducedVariables({stmt}, context));
  if (unrolling.options.layout == UnrollLayout::Split) {
    if (auto objection = checks.objection(dependences.independence(0, {}, Asker::Directive))) {
      draft.refuse(request, "split", *objection);
      unrolling.options.layout = UnrollLayout::Contiguous;
    }
  }
  if (unrolling.options.jamLevels > 0) {
    // The check of a jam takes the inner loops to run as written.
    auto isReordered = [](const For &inner) {
      return reordersIterations(requestedUnrolling(inner).options);
    };
    analysis::Verdict verdict = anyLoop(loop.body, isReordered)
                                    ? dependences.independence(0, {}, Asker::Directive)
                                    : dependences.jamming(unrolling.factor, Asker::Directive);
    if (auto objection = checks.objection(verdict)) {
      draft.refuse(request, "jam", *objection);
      unrolling.options.jamLevels = 0;
    }
  }
  return unrolling;
}

Stmt collapseIfAsked(const Stmt &loop, Draft &draft) {
  const Request *request = findRequest<request::Collapse>(loopOf(loop));
  if (!request)
    return loop;
  Band band = bandFrom(loop);
  size_t depth = request->as<request::Collapse>()->depth;
  transform::Checked<Stmt> collapsed = Objection{"another directive has parted its loops"};
  if (depth <= band.size())
    collapsed = transform::collapse(loop, depth);
  if (const auto *objection = std::get_if<Objection>(&collapsed)) {
    draft.refuse(*request, "collapse", *objection);
    return loop;
  }
  band.resize(depth);
  draft.record(Author::Directive, loop, "collapse", counterNames(band));
  // What was claimed for the first loop may not hold for the whole.
  return changeLoop(std::get<Stmt>(collapsed), [&](For &whole) {
    std::erase_if(whole.requests, [&](const Request &other) {
      const auto *unroll = other.as<request::Unroll>();
      bool reorders = unroll && reordersIterations(unroll->options);
      if (reorders)
        draft.refuse(other, "unroll",
                     {"it cannot be checked on a collapsed loop that runs in order"});
      return reorders || other.as<request::Parallel>() || other.as<request::Collapse>();
    });
  });
}

void noteStagings(const For &loop, LoopId at, std::vector<Staging> &stagings) {
  for (const Request &request : loop.requests)
    if (request.as<request::Cache>() || request.as<request::Scratch>() ||
        request.as<request::Pipeline>())
      stagings.push_back({at, request});
}

void warnOfOrderedAtomics(const For &loop, const Draft &draft) {
  if (findRequest<request::NoParallel>(loop) || findRequest<request::Parallel>(loop))
    return;
  for (const Stmt &root : loop.body) {
    // A loop inside speaks for itself.
    walk(contains<For>({root}) ? Block() : Block{root}, [&](const Stmt &stmt) {
      const auto *store = stmt->as<Assign>();
      if (!store || !store->atomic || (store->atomic->commutesAs && !store->atomic->isCaptured))
        return;
      draft.diagnostics.warn(
          Warning::IgnoredDirective, stmt->location,
          llvm::Twine("'atomic' does not make the loop parallel: ") +
              (store->atomic->isCaptured ? "the value that it keeps depends on the order"
                                         : "its updates do not commute") +
              "; add '" + (store->atomic->commutesAs ? "parallel" : "parallel, unchecked") +
              "' if any order will do");
    });
  }
}

void planLanesOfReduction(const Stmt &stmt, const NestPlan &nest, Draft &draft) {
  const For &loop = loopOf(stmt);
  if (!nest.reductions.empty() && suitsVectorUnit(loop, nest.reductions))
    draft.schedule.innerLoops.push_back({loop.id, loop.counter->name, {}, true, nest.reductions});
}

Block planInnerLoops(const Block &body, const Context &context, NestPlan &nest, Draft &draft) {
  return context.map(body, [&](const Stmt &stmt, const Context &here) -> Block {
    const auto *loop = stmt->as<For>();
    Stmt planned = loop ? collapseIfAsked(stmt, draft) : stmt;
    if (loop)
      planLoop(planned, here, nest, draft);
    Context inside = loop ? here.inside(loopOf(planned)) : here;
    return {mapBlocks(
        planned, [&](const Block &inner) { return planInnerLoops(inner, inside, nest, draft); })};
  });
}

} // namespace hmppc::schedule
