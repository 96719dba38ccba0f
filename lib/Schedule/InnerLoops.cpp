#include "InnerLoops.h"

#include "Parallelism.h"

#include <llvm/ADT/STLExtras.h>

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

bool suitsVectorUnit(const For &loop) {
  bool hasOnlyScalars = true;
  walk(loop.body, [&](const Stmt &stmt) {
    const auto *declaration = stmt->as<Declare>();
    hasOnlyScalars &= !declaration || !analysis::isAggregate(declaration->variable->type);
  });
  analysis::VariableSet changing = analysis::changingVariables(loop.body);
  auto changes = [&](const Variable &variable) { return changing.contains(variable); };
  return hasOnlyScalars && !contains<For, While, Switch>(loop.body) && !isShort(loop) &&
         llvm::none_of(freeVariables(loop.body), changes);
}

void planLoop(const Stmt &stmt, const Context &context, NestPlan &nest, Draft &draft) {
  const For &loop = loopOf(stmt);
  InnerPlan plan{loop.id, loop.counter->name, checkedUnrolling(stmt, context, draft)};
  noteStagings(loop, loop.id, nest.stagings);

  bool mayVectorise = !draft.isForGpu() && plan.unrolling.factor == 1 && suitsVectorUnit(loop);
  if (mayVectorise || findRequest<request::Parallel>(loop) || draft.diagnostics.isExplaining()) {
    auto obstacle = BandParallelism(stmt, context, draft).obstacle(0, {});
    plan.isVector = mayVectorise && !obstacle;
    if (plan.isVector)
      draft.explain(stmt, "runs in the vector lanes of each thread");
    else
      draft.explain(stmt,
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
    if (request.as<request::Cache>() || request.as<request::Scratch>())
      stagings.push_back({at, request});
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
