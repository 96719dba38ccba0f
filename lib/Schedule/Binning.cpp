#include "Binning.h"

#include "Sizes.h"
#include "Variants.h"
#include "hmppc/Analysis/Elements.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"
#include "hmppc/Transform/ForwardPointers.h"
#include "hmppc/Transform/Tidy.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MathExtras.h>

#include <utility>

namespace hmppc::schedule {

using namespace ir;
using analysis::Bins;
using analysis::BinUpdate;
using analysis::Combiner;
using analysis::Context;

namespace {

/// For the private bins of a block, and on the stack of a CPU's thread.
constexpr int64_t sharedBytes = int64_t{32} * 1024;
constexpr int64_t stackBytes = int64_t{256} * 1024;
/// Lanes that update different copies of a bin do not wait for each other.
constexpr int64_t mostCopies = 32;
constexpr int64_t fewestChunks = 4;
constexpr int64_t leastWorkForThreads = 16384;
/// From this length on, a parallel loop inside is the better one to share.
constexpr int64_t longInnerLoopOnCpu = 64;
constexpr int64_t longInnerLoopOnGpu = 4096;

Expr placeOf(const Stmt &update) {
  return analysis::binUpdateIn(update)->place;
}

bool anyPlace(const std::vector<Bins> &all, llvm::function_ref<bool(const Expr &)> matches) {
  return llvm::any_of(all, [&](const Bins &bins) {
    return llvm::any_of(bins.updates, [&](const Stmt &update) { return matches(placeOf(update)); });
  });
}

/// Whether the subscripts of `place` are more than sums and products of counters and constants.
bool isIndirect(const Expr &place, const analysis::VariableSet &locals) {
  bool found = false;
  walk(Bins::numberOf(place), [&](const Expr &part) {
    const auto *node = part->as<Binary>();
    found |= node ? node->op > BinaryOp::Multiply
                  : part->is<Index>() || part->is<Call>() || part->is<Select>() ||
                        part->type->isFloating();
  });
  return found || analysis::mentionsAny(place, locals);
}

/// The bins that stand in the way of some loop of the band.
std::vector<Bins> contestedBins(const Stmt &loop, const Context &context) {
  const analysis::PointsTo &pointsTo = context.pointsTo();
  const Block &body = loopOf(loop).body;
  std::vector<Variable> scalars = analysis::carriedScalars(body);
  analysis::VariableSet carried(scalars.begin(), scalars.end());
  std::vector<Bins> all = analysis::findBins(body, pointsTo);
  std::erase_if(all, [&](const Bins &bins) {
    if (anyPlace({bins}, [&](const Expr &place) { return analysis::mentionsAny(place, carried); }))
      return true;
    analysis::VariableSet others = pointsTo.objectsWritten(body);
    for (const Variable &object : pointsTo.objectsAt(bins.model))
      others.erase(object);
    analysis::Dependences dependences(loop, context, others);
    for (std::vector<size_t> outer; outer.size() < bandFrom(loop).size();
         outer.push_back(outer.size()))
      if (!dependences.independence(outer.size(), outer, analysis::Asker::Planner).isSafe())
        return false;
    return true;
  });
  return all;
}

/// Products, stencils and time loops update elements again and again too, and have better plans.
bool isHistogram(const Stmt &loop, const std::vector<Bins> &all) {
  const Block &body = loopOf(loop).body;
  analysis::VariableSet locals = analysis::declaredVariables(body);
  analysis::VariableSet varying = analysis::varyingVariables({loop});
  return anyPlace(all, [&](const Expr &place) { return isIndirect(place, locals); }) ||
         !anyPlace(all, [&](const Expr &place) { return analysis::mentionsAny(place, varying); });
}

Block withAtomicUpdates(const Block &block, const std::vector<Bins> &all) {
  Block result;
  for (const Stmt &stmt : block) {
    if (llvm::none_of(all,
                      [&](const Bins &bins) { return llvm::is_contained(bins.updates, stmt); })) {
      result.push_back(
          mapBlocks(stmt, [&](const Block &inner) { return withAtomicUpdates(inner, all); }));
      continue;
    }
    BinUpdate update = *analysis::binUpdateIn(stmt);
    append(result, guard(update.condition,
                         {update.combiner.atomically(update.place, update.term, stmt->location)}));
  }
  return result;
}

Block withoutAtomics(const Block &block) {
  return rewriteStmts(block, [](const Stmt &stmt) -> Block {
    const auto *store = stmt->as<Assign>();
    return {store && store->atomic ? assign(store->place, store->value, stmt->location) : stmt};
  });
}

/// The places that the user's directives update atomically.
std::vector<Expr> atomicPlaces(const Stmt &loop) {
  std::vector<Expr> places;
  walk({loop}, [&](const Stmt &stmt) {
    if (const auto *store = stmt->as<Assign>(); store && store->atomic)
      places.push_back(store->place);
  });
  return places;
}

/// Those whose result would show the order of atomic updates that nobody has asked for.
std::vector<Bins> inexactBins(std::vector<Bins> all, const std::vector<Expr> &asked,
                              const Draft &draft) {
  std::erase_if(all, [&](const Bins &bins) {
    auto isOwn = [&](const Expr &place) { return bins.includes(place); };
    return !bins.model->type->isFloating() ||
           (draft.options.isFast && !bins.combiner.takesUnordered) ||
           std::cmp_equal(llvm::count_if(asked, isOwn), bins.updates.size());
  });
  return all;
}

/// The card adds 32 bits in one step, in shared memory, and no fewer or more.
Type slotFor(const Bins &bins, const Draft &draft) {
  const Type &type = bins.model->type;
  ReduceOp op = bins.combiner.op;
  if (type->isFloating() || op == ReduceOp::Min || op == ReduceOp::Max)
    return type->bits < 32 ? intType() : type;
  bool counts = op == ReduceOp::Add && llvm::all_of(bins.updates, [](const Stmt &update) {
                  return constantValue(simplify(analysis::binUpdateIn(update)->term)) == 1;
                });
  return integerType(counts && draft.isForGpu() ? 32 : std::max(type->bits, 32U), false);
}

PrivateBins privatise(const Bins &bins, const Block &body, int64_t bytes, const Function &codelet,
                      const Draft &draft) {
  PrivateBins plan{bins, slotFor(bins, draft), constant(1), constant(1)};
  plan.room = bytes / analysis::bytesOf(plan.slot);
  Expr count = countBins(bins, codelet).most;
  if (auto reach = analysis::likelyReach(bins, body); reach && *reach <= plan.room)
    count = constant(*reach);
  plan.count = count ? simplify(convertExactly(minimum(count, constant(plan.room)), intType()))
                     : constant(plan.room);
  for (int64_t copies = 2; draft.isForGpu() && copies <= mostCopies; copies *= 2)
    plan.copies = simplify(
        select(lessEqual(plan.count, constant(plan.room / copies)), constant(copies), plan.copies));
  if (auto used = constantValue(simplify(multiply(plan.count, plan.copies))))
    plan.room = *used;
  return plan;
}

std::string namesOf(const std::vector<Bins> &all) {
  std::vector<std::string> names;
  for (const Bins &bins : all)
    names.push_back(bins.name());
  return llvm::join(names, " and ");
}

bool hasFixedNumbers(const Bins &bins, const Stmt &loop) {
  Variable array = bins.array();
  bool moves = array->type->isPointer() && analysis::varyingVariables({loop}).contains(array);
  return bins.areNumbered() && !moves;
}

void addPrivateBins(FoldedNest &nest, std::vector<Bins> all, const Stmt &loop,
                    const Function &codelet, bool isRepeated, const Draft &draft) {
  auto &shape = std::get<Segments>(nest.plan.variants.front().shape);
  shape.folds.push_back("the bins " + namesOf(all));
  std::erase_if(all, [&](const Bins &bins) {
    return bins.combiner.form == Combiner::Form::Flag || !hasFixedNumbers(bins, loop);
  });
  Expr slots = constant(1, longType());
  for (const Bins &bins : all) {
    int64_t bytes = (draft.isForGpu() ? sharedBytes : stackBytes) / llvm::PowerOf2Ceil(all.size());
    shape.privateBins.push_back(privatise(bins, loopOf(loop).body, bytes, codelet, draft));
    slots = add(slots, shape.privateBins.back().count);
  }
  if (draft.isForGpu())
    return;
  // Each chunk clears its slots and goes through them again.
  Expr work = guessWork(nest.code.loop);
  shape.mostChunks = simplify(
      maximum(convert(divide(work, multiply(slots, 4)), longType()), constant(fewestChunks)));
  if (isRepeated)
    nest.plan.isWorthThreads = simplify(lessEqual(add(slots, leastWorkForThreads), work));
}

bool hasParallelLoop(BandParallelism &parallelism) {
  return llvm::any_of(parallelism.parallelLoops(false), [&](size_t depth) {
    return depth > 0 && !isShort(loopOf(parallelism.band()[depth]));
  });
}

} // namespace

BinCount countBins(const Bins &bins, const Function &codelet) {
  Variable array = bins.array();
  if (!array->type->isPointer())
    return {bins.countIn(array->type), constant(1)};
  auto found = llvm::find_if(codelet.parameters,
                             [&](const Parameter &each) { return each.variable == array; });
  if (found == codelet.parameters.end())
    return {};
  auto position = static_cast<unsigned>(found - codelet.parameters.begin());
  Type element = innermostElement(array->type);
  Expr elements = divideRoundingUp(makeExpr(longType(), BufferBytes{position}),
                                   static_cast<int64_t>(*constantBytes(element)));
  return {simplify(multiply(elements, bins.countIn(element))),
          lessEqual(constant(0), makeExpr(longType(), BufferBytes{position, true}))};
}

Expr guessWork(const Stmt &loop) {
  constexpr int64_t usualRow = 16;
  Expr work = typicalWork(loop);
  return work ? work : multiply(iterationsOf({loop}), usualRow);
}

bool asksForBins(const Stmt &loop, BandParallelism &parallelism, const Draft &draft) {
  bool showsOrder = false;
  walk({loop}, [&](const Stmt &stmt) {
    const auto *store = stmt->as<Assign>();
    showsOrder |= store && store->atomic && !analysis::binUpdateIn(stmt);
  });
  return draft.options.automatic && hasAtomic({loop}) && !showsOrder &&
         leavesShapeOpen(withoutAtomics({loop})) &&
         !anyRequest({loop}, [](const Request &each) { return !each.as<request::Parallel>(); }) &&
         (!findRequest<request::Parallel>(loopOf(loop)) || !parallelism.obstacle(0, {}));
}

std::variant<FoldedNest, CopiedBins, std::optional<std::string>>
planBins(const Stmt &written, BandParallelism &parallelism, const Context &context,
         const Function &codelet, bool isRepeated, Draft &draft) {
  Block body = transform::forwardPointers(loopOf(written).body);
  Stmt loop = withBody(written, transform::forwardIntegers(body, context.inside(loopOf(written))));
  Stmt plain = withoutAtomics({loop}).front();
  std::vector<Bins> all = contestedBins(plain, context);
  std::vector<Expr> asked = atomicPlaces(loop);
  auto staysAtomic = [&](const Expr &place) {
    return llvm::any_of(all, [&](const Bins &bins) { return bins.includes(place); });
  };
  if (all.empty() || !isHistogram(plain, all) || !llvm::all_of(asked, staysAtomic))
    return std::nullopt;
  std::vector<Bins> inexact = inexactBins(all, asked, draft);
  if (!inexact.empty() && !draft.options.mayReorderTerms)
    return "--fp=strict keeps the updates of " + namesOf(inexact) + " in order";

  Stmt marked = withBody(plain, withAtomicUpdates(loopOf(plain).body, all));
  auto folded = planFolds(marked, context, isRepeated, draft);
  auto *nest = std::get_if<FoldedNest>(&folded);
  if (!nest)
    return std::get<std::optional<std::string>>(folded);
  bool mayShareInnerLoop = asked.empty() && hasParallelLoop(parallelism);
  if (inexact.empty()) {
    addPrivateBins(*nest, all, plain, codelet, isRepeated, draft);
    if (Expr inner = typicalWork(loopOf(loop).body.front(), {loop}); inner && mayShareInnerLoop)
      nest->pays = conjunction(
          {nest->pays, atMost(inner, draft.isForGpu() ? longInnerLoopOnGpu : longInnerLoopOnCpu)});
    if (constantValue(nest->pays) == 0)
      return std::nullopt;
    return std::move(*nest);
  }

  std::string remedy = "; 'atomic' or --fp=fast lets them come in any order";
  std::vector<Bins> copied = all;
  std::erase_if(copied,
                [](const Bins &bins) { return bins.combiner.form == Combiner::Form::Flag; });
  auto isCounted = [&](const Bins &bins) {
    return hasFixedNumbers(bins, plain) && countBins(bins, codelet).most;
  };
  std::optional<CopiedBins> copies;
  if (llvm::all_of(copied, isCounted))
    copies = copyBins(plain, copied, mayShareInnerLoop, context, codelet, draft);
  if (!copies)
    return "the updates of " + namesOf(inexact) +
           " round, and no private copies can keep them in one order" + remedy;
  draft.explain(written, "runs in chunks with private copies of " + namesOf(copied) +
                             ", which are merged in order, so every run gives the same bits");
  draft.explain(written, "keeps the updates of " + namesOf(inexact) +
                             " in order where the array is large beside the loop" + remedy);
  return std::move(*copies);
}

} // namespace hmppc::schedule
