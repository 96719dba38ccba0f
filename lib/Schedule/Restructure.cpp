#include "Restructure.h"

#include "Parallelism.h"
#include "Variants.h"
#include "hmppc/Analysis/Elements.h"
#include "hmppc/Analysis/Strides.h"
#include "hmppc/IR/Build.h"
#include "hmppc/Transform/Fuse.h"
#include "hmppc/Transform/Tidy.h"
#include "hmppc/Transform/TileFronts.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::schedule {

using namespace ir;
using analysis::Asker;
using analysis::Context;

namespace {

constexpr size_t mostFusedStatements = 48;
constexpr size_t mostWaveLoops = 3;
constexpr int64_t heaviestWeight = 4;

/// The depth of the band, if it is all of the nest's loops and they are all parallel.
std::optional<size_t> elementwiseDepth(const Stmt &stmt, const Context &context,
                                       const Draft &draft) {
  if (!stmt->is<For>() || hasDirectives({stmt}) || draft.keptApart.contains(loopOf(stmt).id))
    return std::nullopt;
  Band band = bandFrom(stmt);
  const Block &body = loopOf(band.back()).body;
  if (contains<For, While>(body) || body.size() > mostFusedStatements ||
      BandParallelism(stmt, context, draft).parallelLoops(true).size() < band.size())
    return std::nullopt;
  return band.size();
}

bool mayProfit(const Stmt &first, const Stmt &second, const Context &context) {
  if (!first->is<For>() || !second->is<For>() ||
      bandFrom(first).size() != bandFrom(second).size() ||
      !sameExpr(loopOf(first).end, loopOf(second).end))
    return false;
  auto contiguousLoop = [&](const Stmt &nest) {
    std::vector<int> scores = analysis::contiguity(nest, context);
    return llvm::max_element(scores) - scores.begin();
  };
  auto isInBoth = [&](const Variable &used) {
    return used->type->element && mentions({second}, used);
  };
  return llvm::any_of(freeVariables(Block{first}), isInBoth) &&
         contiguousLoop(first) == contiguousLoop(second);
}

Stmt fused(const Stmt &first, const Stmt &second, const Context &context, const Draft &draft) {
  if (!mayProfit(first, second, context))
    return nullptr;
  auto depth = elementwiseDepth(first, context, draft);
  if (!depth || elementwiseDepth(second, context, draft) != depth)
    return nullptr;
  auto joined = transform::fuse(first, second, *depth, {context, Asker::Planner});
  const Stmt *nest = std::get_if<Stmt>(&joined);
  return nest && elementwiseDepth(*nest, context, draft) ? *nest : nullptr;
}

bool mayPass(const Declare &declaration, const Stmt &nest, const Context &context) {
  Expr size = analysis::elementCount(declaration.variable->type);
  return !analysis::mayTrap(size) &&
         !analysis::mentionsAny(size, context.pointsTo().objectsWritten({nest}));
}

/// `nest` with a scalar for `array`, if each iteration sets one element and then uses no other.
Stmt contracted(const Stmt &nest, const Variable &array) {
  Band band = bandFrom(nest);
  Block body = loopOf(band.back()).body;
  auto first = llvm::find_if(body, [&](const Stmt &stmt) { return mentions({stmt}, array); });
  const auto *store = first == body.end() ? nullptr : (*first)->as<Assign>();
  auto element = store ? analysis::elementAt(store->place) : std::nullopt;
  if (!element || element->array != array || mentions(store->value, array) ||
      analysis::mayTrap(element->offset.toExpr(longType())) ||
      analysis::mentionsAny(element->offset.toExpr(longType()), analysis::changingVariables(body)))
    return nullptr;
  Variable scalar = makeVariable(array->name, store->place->type, array->location);
  *first = declare(scalar, store->value, (*first)->location);
  body = rewriteExprs(body, [&](const Expr &expr) {
    auto other = analysis::elementAt(expr);
    return other && other->array == array && other->offset == element->offset
               ? reference(scalar, expr->location)
               : expr;
  });
  Stmt result = nestAround(band, body);
  bool isClean = !mentions({result}, array) && !analysis::addressedVariables(body).contains(scalar);
  return isClean ? result : nullptr;
}

void contractArrays(Block &block, const Context &context, Draft &draft) {
  for (const Stmt &stmt : Block(block)) {
    const auto *declaration = stmt->as<Declare>();
    if (!declaration || !declaration->variable->type->isArray())
      continue;
    const Variable &array = declaration->variable;
    auto usesIt = [&](const Stmt &user) { return mentions({user}, array); };
    auto user = llvm::find_if(block, usesIt);
    if (llvm::count_if(block, usesIt) != 1 || !(*user)->is<For>() || hasDirectives({*user}) ||
        context.pointsTo().escapes(array))
      continue;
    if (Stmt nest = contracted(*user, array)) {
      draft.record(Author::Planner, *user, "contract", {array->name});
      *user = nest;
      std::erase(block, stmt);
    }
  }
}

/// Looks for the one nest that uses the argument, from the outside in.
Block withoutWorkspace(const Block &block, const Variable &array, const Context &context,
                       Draft &draft) {
  Block fused = fuseNeighbours(block, context, draft);
  auto usesIt = [&](const Stmt &user) { return mentions({user}, array); };
  if (llvm::count_if(fused, usesIt) != 1)
    return fused;
  return context.map(fused, [&](const Stmt &stmt, const Context &here) -> Block {
    if (!usesIt(stmt) || !(stmt->is<For>() || stmt->is<While>()) || hasDirectives({stmt}) ||
        mentions({mapBlocks(stmt, [](const Block &) { return Block(); })}, array))
      return {stmt};
    if (Stmt nest = stmt->is<For>() ? contracted(stmt, array) : nullptr) {
      draft.record(Author::Planner, stmt, "contract", {array->name});
      return {nest};
    }
    if (const auto *loop = stmt->as<For>())
      return {withBody(stmt, withoutWorkspace(loop->body, array, here.inside(*loop), draft))};
    While loop = *stmt->as<While>();
    if (!mentions(loop.advance, array))
      loop.body = withoutWorkspace(loop.body, array, here, draft);
    return {makeStmt(loop, stmt->location)};
  });
}

/// Counts through the weights of all loops but the last, which is 1.
bool advance(std::vector<int64_t> &weights) {
  for (size_t depth = weights.size() - 1; depth-- > 0;) {
    if (++weights[depth] <= heaviestWeight)
      return true;
    weights[depth] = 1;
  }
  return false;
}

} // namespace

Block fuseNeighbours(const Block &block, const Context &context, Draft &draft) {
  Block result;
  std::optional<size_t>
      last; ///< The nest that the next may join, with only bare declarations after it.
  context.map(block, [&](const Stmt &stmt, const Context &here) {
    const auto *declaration = stmt->as<Declare>();
    if (last && declaration && !declaration->value && mayPass(*declaration, result[*last], here)) {
      result.insert(result.begin() + (*last)++, stmt);
    } else if (Stmt nest = last ? fused(result[*last], stmt, here, draft) : nullptr) {
      draft.record(Author::Planner, stmt, "fuse", counterNames(bandFrom(stmt)));
      result[*last] = nest;
    } else {
      last = stmt->is<For>() ? std::optional(result.size()) : std::nullopt;
      result.push_back(stmt);
    }
    return Block();
  });
  contractArrays(result, context, draft);
  return result;
}

Block contractWorkspaces(const Function &function, Block body, const Context &context,
                         Draft &draft) {
  for (const Parameter &parameter : function.parameters)
    if (parameter.isWorkspace)
      body = withoutWorkspace(body, parameter.variable, context, draft);
  return body;
}

Stmt findWavefront(const Stmt &loop, const Context &context, Draft &draft) {
  Band band = bandFrom(loop);
  size_t mostLoops = draft.isForGpu() ? mostWaveLoops : 2;
  if (band.size() < 2 || band.size() > mostLoops || hasDirectives({loop}) ||
      contains<For>(loopOf(band.back()).body) || analysis::declaresLargeVariable({loop}) ||
      llvm::any_of(band, [](const Stmt &member) { return isShort(loopOf(member)); }))
    return nullptr;
  BandParallelism parallelism(loop, context, draft);
  for (std::vector<size_t> outer; outer.size() < band.size(); outer.push_back(outer.size()))
    if (!parallelism.obstacle(outer.size(), outer))
      return nullptr;
  analysis::Dependences dependences(loop, context);
  std::vector<int64_t> weights(band.size(), 1);
  while (!dependences.wavefront(weights).isSafe())
    if (!advance(weights))
      return nullptr;
  std::optional<Stmt> skewed = draft.isForGpu()
                                   ? transform::skew(loop, weights, draft.ids)
                                   : transform::tileFronts(loop, weights.front(), draft.ids);
  if (!skewed)
    return nullptr;

  std::vector<std::string> terms;
  for (auto [member, weight] : llvm::zip(band, weights))
    terms.push_back(loopOf(member).counter->name + ":" + std::to_string(weight));
  draft.record(Author::Planner, loop, "wavefront", terms);
  if (!draft.isForGpu())
    draft.explain(loop, "is cut into tiles, and those of one front are shared among the threads");
  // The proof above is the one that counts: it may not be found again through the guard.
  Band front = bandFrom(*skewed);
  front.resize(band.size());
  for (Stmt &member : llvm::drop_begin(front))
    member = changeLoop(member, [&](For &each) {
      each.requests.push_back({loop->location, std::nullopt, true, request::Parallel{}});
    });
  front.front() = changeLoop(front.front(), [&](For &wave) {
    wave.requests.push_back({loop->location, std::nullopt, false, request::NoParallel{}});
  });
  return nestAround(front, loopOf(front.back()).body);
}

} // namespace hmppc::schedule
