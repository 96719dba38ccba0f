#include "Binning.h"
#include "Sizes.h"
#include "Variants.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::schedule {

using namespace ir;
using analysis::Bins;
using analysis::BinUpdate;

namespace {

/// Constants, so that the order of terms rests on neither the card nor the number of threads.
struct Limits {
  int64_t fewestChunks;
  int64_t mostChunks;
  /// How many copied bins may be cleared and merged for each 8 iterations.
  int64_t binsPerEightIterations;
};

constexpr Limits onGpu = {8, 16384, 64};
constexpr Limits onCpu = {2, 64, 4};
constexpr int64_t mostCopiedBins = int64_t{1} << 23;

/// What a chunk has done to a bin whose choice lets a NaN win, and so forgets all before it.
enum class Touch { None, Updated, Restarted };

class Copier {
public:
  Copier(const Stmt &written, Draft &draft)
      : draft(draft), loop(withBoundsInScalars(written, result.before)), own(loopOf(loop)) {}

  CopiedBins run(const std::vector<Bins> &all, bool hasParallelLoop, const Function &codelet) {
    std::vector<Expr> conditions;
    Expr total = constant(1, longType());
    for (const Bins &bins : all) {
      BinCount count = countBins(bins, codelet);
      copies.push_back({bins, declareAs(bins.array()->name + "_bins", count.most, result.before)});
      total = add(total, copies.back().count);
      conditions.push_back(count.startsAtZero);
    }
    const Limits &limits = draft.isForGpu() ? onGpu : onCpu;
    Expr trips = tripCount(own);
    Expr work = guessWork(loop);
    Expr room =
        minimum(divide(multiply(work, limits.binsPerEightIterations), 8), constant(mostCopiedBins));
    Expr affordable =
        declareAs("most_copies", simplify(divide(convert(room, longType()), total)), result.before);
    if (contains<For>(own.body) && !hasParallelLoop && !hasDirectives({loop}))
      result.hasTooManyBins = simplify(less(affordable, constant(limits.fewestChunks)));
    Expr wanted = declareAs(
        "most_chunks", simplify(minimum(affordable, minimum(trips, constant(limits.mostChunks)))),
        result.before);
    conditions.push_back(lessEqual(constant(limits.fewestChunks), wanted));
    conditions.push_back(outweighsInnerLoops({loop}, draft));
    if (hasParallelLoop)
      conditions.push_back(lessEqual(work, multiply(convert(wanted, work->type), trips)));
    result.fits = conjunction(conditions);

    length = declareAs("chunk_length", divideRoundingUp(trips, wanted), result.setup);
    chunks = declareAs("chunks", divideRoundingUp(trips, length), result.setup);
    for (Copies &each : copies) {
      prepare(each);
      result.merging.push_back(merge(each));
    }
    result.chunks = parallel("chunk", chunks, [&](const Expr &chunk) {
      Block block;
      Expr first = declareAs("first", multiply(chunk, length), block);
      Expr next = add(first, length);
      block.push_back(changeLoop(loop, [&](For &part) {
        part.begin = counterAt(own, first);
        part.end = select(less(next, trips), counterAt(own, next), own.end);
        part.body = redirected(own.body, chunk);
      }));
      return block;
    });
    return result;
  }

private:
  struct Copies {
    const Bins &bins;
    Expr count;
    Expr values;
    Expr touches; ///< Null unless a NaN wins.
  };

  static Expr touch(Touch kind) {
    return constant(static_cast<int64_t>(kind), integerType(8, false));
  }

  Stmt serial(const std::string &name, const Expr &count,
              llvm::function_ref<Block(const Expr &)> build) {
    Variable counter = makeVariable(name, longType());
    LoopId id = draft.ids.next();
    return makeStmt(For{id, counter, constant(0, longType()), count, 1, build(reference(counter))},
                    loop->location);
  }

  Stmt parallel(const std::string &name, const Expr &count,
                llvm::function_ref<Block(const Expr &)> build) {
    return changeLoop(serial(name, count, build), [&](For &made) {
      made.requests.push_back({loop->location, std::nullopt, true, request::Parallel{}});
    });
  }

  Expr declareCopies(const Copies &each, const std::string &suffix, const Expr &start) {
    Variable array = makeVariable(each.bins.array()->name + suffix,
                                  arrayOf(arrayOf(start->type, each.count), chunks));
    result.setup.push_back(declare(array, nullptr, loop->location));
    result.clearing.push_back(serial("chunk", chunks, [&](const Expr &chunk) {
      return Block{serial("bin", each.count, [&](const Expr &bin) {
        return Block{assign(cell(reference(array), {chunk, bin}), start, loop->location)};
      })};
    }));
    return reference(array);
  }

  void prepare(Copies &each) {
    each.values =
        declareCopies(each, "_copies", each.bins.combiner.identity(each.bins.model->type));
    if (each.bins.combiner.takesUnordered)
      each.touches = declareCopies(each, "_touches", touch(Touch::None));
  }

  Block redirected(const Block &block, const Expr &chunk) const {
    Block code;
    for (const Stmt &stmt : block) {
      auto found = llvm::find_if(
          copies, [&](const Copies &each) { return llvm::is_contained(each.bins.updates, stmt); });
      if (found == copies.end())
        code.push_back(
            mapBlocks(stmt, [&](const Block &inner) { return redirected(inner, chunk); }));
      else
        append(code, updateCopy(*found, stmt, chunk));
    }
    return code;
  }

  /// A floating-point update stays as it is written, and so rounds as it did.
  static Block updateCopy(const Copies &each, const Stmt &stmt, const Expr &chunk) {
    BinUpdate update = *analysis::binUpdateIn(stmt);
    Expr number = Bins::numberOf(update.place);
    Expr copy = cell(each.values, {chunk, number});
    if (!copy->type->isFloating())
      return guard(update.condition,
                   {assign(copy, update.combiner.combine(copy, update.term), stmt->location)});
    Block code = rewriteExprs(
        {stmt}, [&](const Expr &expr) { return sameExpr(expr, update.place) ? copy : expr; });
    if (!each.touches)
      return code;
    Expr mark = cell(each.touches, {chunk, number});
    Expr now = select(makeExpr(intType(), MathCall{"isnan", {update.term}}),
                      touch(Touch::Restarted), touch(Touch::Updated));
    append(code, guard(update.condition, {assign(mark, convert(maximum(mark, now), mark->type))}));
    return code;
  }

  /// A bin that no chunk has updated is not touched.
  Stmt merge(const Copies &each) {
    const analysis::Combiner &combiner = each.bins.combiner;
    return parallel("bin", each.count, [&](const Expr &number) -> Block {
      Expr bin = each.bins.at(number);
      if (each.touches)
        return {serial("chunk", chunks, [&](const Expr &chunk) {
          Expr mark = cell(each.touches, {chunk, number});
          Expr copy = cell(each.values, {chunk, number});
          Expr value =
              select(equal(mark, touch(Touch::Restarted)), copy, combiner.combine(bin, copy));
          return guard(binary(BinaryOp::NotEqual, mark, touch(Touch::None)), {assign(bin, value)});
        })};
      Expr total = reference(makeVariable("total", bin->type));
      Block block{declare(referencedVariable(total), combiner.identity(bin->type))};
      block.push_back(serial("chunk", chunks, [&](const Expr &chunk) {
        return Block{assign(total, combiner.combine(total, cell(each.values, {chunk, number})))};
      }));
      append(block, guard(combiner.hasEffect(total), {assign(bin, combiner.combine(bin, total))}));
      return block;
    });
  }

  Draft &draft;
  CopiedBins result;
  Stmt loop;
  const For &own;
  std::vector<Copies> copies;
  Expr length;
  Expr chunks;
};

} // namespace

std::optional<CopiedBins> copyBins(const Stmt &loop, const std::vector<Bins> &all,
                                   bool hasParallelLoop, const analysis::Context &context,
                                   const Function &codelet, Draft &draft) {
  CopiedBins result = Copier(loop, draft).run(all, hasParallelLoop, codelet);
  if (constantValue(result.fits) == 0)
    return std::nullopt;
  context.learn({result.chunks});
  if (analysis::carriedScalars({loop}).empty())
    return result;
  auto folded = planFolds(result.chunks, context, /*isRepeated=*/false, draft);
  auto *nest = std::get_if<FoldedNest>(&folded);
  // The chunks claim to be parallel, which holds only once they are folded.
  if (!nest || constantValue(nest->pays).value_or(0) == 0)
    return std::nullopt;
  result.foldedChunks = std::move(*nest);
  return result;
}

} // namespace hmppc::schedule
