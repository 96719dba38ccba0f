#include "Variants.h"

#include "ChooseRows.h"
#include "Folding.h"
#include "Sizes.h"
#include "Tuning.h"
#include "hmppc/Analysis/Cooperation.h"
#include "hmppc/Analysis/Elements.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Print.h"
#include "hmppc/IR/Simplify.h"
#include "hmppc/Transform/Split.h"
#include "hmppc/Transform/Tidy.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace hmppc::schedule {

using namespace ir;
using analysis::Context;

namespace {

/// One block sums this much sooner than a grid and a second kernel do.
constexpr int64_t mostWorkForOneBlock = 32768;
constexpr int64_t shortestRowForSegments = 256;

/// Whether its form shows that `bound + 1` does not overflow, as with `n - 1`.
bool hasSuccessor(const Expr &bound) {
  if (std::optional<int64_t> known = constantValue(bound))
    return *known < llvm::maxIntN(bound->type->bits);
  const auto *difference = bound->as<Binary>();
  return difference && difference->op == BinaryOp::Subtract &&
         constantValue(difference->right).value_or(0) > 0;
}

/// The order of a parallel loop's iterations means nothing.
Stmt ascending(const Stmt &stmt) {
  const For &given = loopOf(stmt);
  if (given.step != -1)
    return stmt;
  bool fits =
      given.counter->type->bits == 64 || (hasSuccessor(given.begin) && hasSuccessor(given.end));
  return changeLoop(fits ? stmt : withWideCounter(stmt), [](For &loop) {
    Expr first = simplify(add(loop.end, 1));
    loop.end = simplify(add(loop.begin, 1));
    loop.begin = first;
    loop.step = 1;
  });
}

Block withScalars(const Block &block, const Context &context) {
  Block privatised = context.map(block, [](const Stmt &stmt, const Context &here) {
    return Block{stmt->is<For>() ? transform::privatiseElements(stmt, here) : stmt};
  });
  return context.map(
      transform::keepInScalars(privatised, context),
      [](const Stmt &stmt, const Context &here) -> Block {
        Context inside = stmt->is<For>() ? here.inside(loopOf(stmt)) : here;
        return {mapBlocks(stmt, [&](const Block &inner) { return withScalars(inner, inside); })};
      });
}

std::vector<Variant> chooseForReduction(const OpenNest &nest, const NestPlan &plan) {
  std::vector<Variant> variants;
  if (Expr work = typicalWork(nest.axes.front()); work && nest.axes.size() == 1) {
    SharedLoop loop{nest.axis(0).id, nest.axis(0).counter->name, plan.reductions};
    variants.push_back({Teams{Teams::Layout::Whole, {loop}}, atMost(work, mostWorkForOneBlock)});
  }
  // These reductions are known to be allowed, whatever --fp says.
  analysis::FoldRules rules;
  auto found = analysis::findFolds(nest.body(), nest.around.pointsTo(), rules);
  const auto *folded = std::get_if<analysis::FoldedBody>(&found);
  if (folded && !folded->isScan && folded->carried.size() == plan.reductions.size() &&
      !contains<For, While>(nest.body()))
    variants.push_back({chooseSegments(nest.axes, *folded, rules),
                        nest.axes.size() == 1 ? constant(1)
                                              : atLeast(tripCount(loopOf(nest.axes.back())),
                                                        shortestRowForSegments)});
  return variants;
}

std::vector<Variant> chooseForGpu(const OpenNest &nest, const NestPlan &plan) {
  if (!plan.reductions.empty())
    return chooseForReduction(nest, plan);
  if (contains<For, While>(nest.body())) {
    std::vector<Variant> variants = chooseTiles(nest);
    llvm::append_range(variants, chooseTeams(nest));
    return variants;
  }
  std::vector<Variant> variants = chooseTranspositions(nest);
  return variants.empty() ? chooseSweeps(nest) : variants;
}

/// Drops those that never serve.
void prune(std::vector<Variant> &variants) {
  std::erase_if(variants,
                [](const Variant &variant) { return constantValue(variant.condition()) == 0; });
  auto always = llvm::find_if(
      variants, [](const Variant &variant) { return constantValue(variant.condition()); });
  if (always != variants.end())
    variants.erase(always + 1, variants.end());
}

std::string purposeOf(const Variant &variant) {
  if (std::holds_alternative<Tiles>(variant.shape))
    return "each operand serves a whole row or column of results";
  if (const auto *sweep = std::get_if<Sweep>(&variant.shape))
    return sweep->marchAxis ? "neighbouring iterations read the same elements"
                            : "neighbouring iterations touch neighbouring elements";
  if (std::holds_alternative<Transposition>(variant.shape))
    return "its reads and its writes are contiguous along different loops";
  if (std::holds_alternative<Segments>(variant.shape))
    return "a warp then reads long runs of memory, and leaves one partial result";
  const auto *teams = std::get_if<Teams>(&variant.shape);
  if (!teams)
    return "its inner loops stride through memory";
  if (teams->layout == Teams::Layout::Whole)
    return "a short reduction is not worth a second kernel";
  return teams->layout == Teams::Layout::Warp
             ? "a warp then stays on neighbouring elements, or the card is better filled"
             : "its own iterations are too few to fill the card";
}

} // namespace

bool OpenNest::hasUnitSteps() const {
  return llvm::all_of(axes, [](const Stmt &loop) { return loopOf(loop).step == 1; });
}

bool anyRequest(const Block &block, llvm::function_ref<bool(const Request &)> matches) {
  bool found = false;
  walk(block, [&](const Stmt &stmt) {
    found |= stmt->is<For>() && llvm::any_of(loopOf(stmt).requests, matches);
  });
  return found;
}

bool hasDirectives(const Block &block) {
  return anyRequest(block, [](const Request &) { return true; });
}

bool leavesShapeOpen(const Block &block) {
  return allowsSegments(block) && !anyRequest(block, [](const Request &request) {
           const auto *parallel = request.as<request::Parallel>();
           return parallel &&
                  llvm::any_of(parallel->reductions, std::mem_fn(&Reduction::isCompensated));
         });
}

bool allowsSegments(const Block &block) {
  return !contains<UpdateScratch, BeginMapping>(block) && !analysis::isWrittenForThreads(block) &&
         !anyRequest(block, [](const Request &request) {
           return !request.as<request::Parallel>() && !request.as<request::NoParallel>() &&
                  !request.as<request::Permute>() && !request.as<request::Gridify>() &&
                  !request.as<request::Registers>();
         });
}

Stmt planVariants(const Stmt &nest, NestPlan &plan, const Context &context, Draft &draft) {
  // The nest's own reductions are known to be allowed, whatever --fp says.
  if (auto rows = plan.axes.size() == 1 ? chooseRows(nest, {}, context, draft) : std::nullopt) {
    plan.variants = {{rows->shape, constant(1)}};
    draft.explain(nest, "gets " + describe(plan.variants.front(), plan) +
                            ": only the data tells how long each row is");
    return rows->loop;
  }
  Block forwarded = transform::forwardIntegers({nest}, context);
  Band axes =
      forwarded.size() == 1 && forwarded.front()->is<For>() ? bandFrom(forwarded.front()) : Band();
  if (axes.size() < plan.axes.size() || !analysis::namesItsArrays(forwarded, context.pointsTo()))
    return nest;
  axes.resize(plan.axes.size());
  Context inside = context;
  Block body = {axes.front()};
  for (Stmt &axis : axes) {
    if (analysis::mayTrap(loopOf(axis).begin) || analysis::mayTrap(loopOf(axis).end))
      return nest;
    axis = ascending(body.front());
    body = loopOf(axis).body;
    inside = inside.inside(loopOf(axis));
  }
  body = transform::hoistGuards(body);
  if (draft.isForGpu())
    body = transform::unrollShortLoops(body, draft.ids);
  body = transform::guardsToBounds(transform::forwardIntegers(body, inside), inside);
  Stmt tidy = nestAround(axes, withScalars(body, inside));
  context.learn({tidy});
  axes = bandFrom(tidy);
  axes.resize(plan.axes.size());

  bool keepsLastAxis = anyRequest({nest}, [](const Request &request) {
    return request.as<request::Permute>() || request.as<request::Gridify>();
  });
  OpenNest open{axes, context, inside, draft, keepsLastAxis};
  if (draft.isForGpu())
    plan.variants = chooseForGpu(open, plan);
  else if (plan.reductions.empty())
    plan.variants = axes.size() > 1 ? chooseCpuTiles(open) : chooseStrips(open);
  keepChosenVariants(draft.choice, plan);
  prune(plan.variants);
  for (const Variant &variant : plan.variants)
    draft.explain(nest, "gets " + describe(variant, plan) + ": " + purposeOf(variant));
  // Inner loops gain from their accumulators in scalars and their closer bounds.
  bool isWanted = !plan.variants.empty() || contains<For>(body);
  return isWanted ? tidy : nest;
}

} // namespace hmppc::schedule
