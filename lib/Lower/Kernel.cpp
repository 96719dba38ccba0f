#include "Kernel.h"

#include "Atomics.h"
#include "Common.h"
#include "Cooperation.h"
#include "Rounding.h"
#include "Staging.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Polynomial.h"
#include "hmppc/IR/Simplify.h"
#include "hmppc/Transform/Promote.h"
#include "hmppc/Transform/Unroll.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace hmppc::lower {

using namespace ir;
using transform::Copy;

namespace {

/// The iterations that one thread takes along one axis.
struct Share {
  const GridAxis &axis;
  Expr position; ///< The counter in its first iteration, in 64 bits: it may be past the end.

  int64_t copies() const { return axis.plan.unrolling.factor; }
  bool isSplit() const { return axis.plan.unrolling.options.layout == UnrollLayout::Split; }
  int64_t stride() const { return axis.loop.step * (isSplit() ? axis.plan.threads : 1); }

  /// Whether the loop fills its last block too.
  bool isAlwaysActive() const {
    auto trips = constantTripCount(axis.loop);
    return trips && *trips % axis.span() == 0;
  }

  Expr isActive(const Expr &copy) const {
    return isAlwaysActive()
               ? constant(1)
               : simplify(isShortOfEnd(axis.loop, add(position, multiply(copy, stride()))));
  }

  Expr counterOf(const Expr &copy) const {
    return convertExactly(simplify(add(position, multiply(copy, stride()))),
                          axis.loop.counter->type);
  }
};

class GridBuilder {
public:
  GridBuilder(const std::vector<GridAxis> &axes, bool isStaged, LoopIds &ids, Block &out)
      : ids(ids) {
    for (const GridAxis &axis : axes) {
      const For &loop = axis.loop;
      bool isSplit = axis.plan.unrolling.options.layout == UnrollLayout::Split;
      Expr inBlock = axis.plan.threads == 1 ? constant(0) : threadAlong(axis.number);
      inBlock = multiply(inBlock, isSplit ? 1 : axis.plan.unrolling.factor);
      Expr ofBlock = multiply(convert(axis.block, longType()), axis.span());
      Expr position = add(multiply(add(ofBlock, inBlock), loop.step), loop.begin);
      if (isStaged) {
        out.push_back(
            declare(axis.origin, simplify(add(multiply(ofBlock, loop.step), loop.begin))));
        position = add(reference(axis.origin), multiply(inBlock, loop.step));
      }
      shares.push_back({axis, declareAs(loop.counter->name, simplify(position), out)});
      positions[referencedVariable(shares.back().position)] = position;
    }
  }

  /// `s[i - i_block]` => `s[threadIdx.x]`, for the arrays that `declarations` declares.
  Block withLocalSubscripts(const Block &block, const Block &declarations) const {
    return rewriteExprs(block, [&](const Expr &expr) {
      auto declaresIt = [&](const Stmt &stmt) {
        return stmt->as<Declare>()->variable == owningVariable(expr);
      };
      const auto *cell = expr->as<Index>();
      if (!cell || llvm::none_of(declarations, declaresIt))
        return expr;
      Expr local = Polynomial::of(substitute(cell->index, positions)).toExpr(intType());
      auto needsOrigin = [&](const Share &share) { return mentions(local, share.axis.origin); };
      return llvm::any_of(shares, needsOrigin) ? expr : index(cell->base, local, expr->location);
    });
  }

  Block build(const Block &body) const {
    auto hasTail = [&](UnrollTail tail) {
      return llvm::any_of(shares, [&](const Share &share) {
        return share.copies() > 1 && share.axis.plan.unrolling.options.tail == tail;
      });
    };
    bool isUnrolled = llvm::any_of(shares, [](const Share &share) { return share.copies() > 1; });
    if (!isUnrolled || hasTail(UnrollTail::Guarded))
      return jammed(body, true);
    if (contains<Barrier>(body))
      return guard(isBlockFull(), jammed(body, false), jammed(body, true));

    std::vector<Expr> isFull;
    bool needsRemainder = false;
    for (const Share &share : shares) {
      bool isWhole = share.axis.plan.unrolling.options.tail == UnrollTail::None && !share.isSplit();
      isFull.push_back(share.isActive(constant(isWhole ? 0 : share.copies() - 1)));
      needsRemainder |= !isWhole && share.copies() > 1;
    }
    return guard(simplify(allOf(isFull)), jammed(body, false),
                 needsRemainder ? oneAtATime(body) : Block());
  }

private:
  Expr isBlockFull() const {
    std::vector<Expr> conditions;
    for (const Share &share : shares) {
      const GridAxis &axis = share.axis;
      Expr last = add(reference(axis.origin), (axis.span() - 1) * axis.loop.step);
      if (!share.isAlwaysActive())
        conditions.push_back(isShortOfEnd(axis.loop, last));
    }
    return allOf(conditions);
  }

  Block jammed(const Block &body, bool isGuarded) const {
    std::vector<Copy> copies{{{}, constant(1)}};
    unsigned levels = 0;
    for (const Share &share : shares) {
      std::vector<Copy> more;
      for (const Copy &outer : copies) {
        for (int64_t number = 0; number < share.copies(); ++number) {
          Copy &copy = more.emplace_back(outer);
          copy.values[share.axis.loop.counter] = share.counterOf(constant(number));
          if (isGuarded)
            copy.isActive = simplify(allOf({copy.isActive, share.isActive(constant(number))}));
        }
      }
      copies = std::move(more);
      levels = std::max(levels, share.axis.plan.unrolling.options.jamLevels);
    }
    if (copies.size() == 1 && !contains<Barrier>(body))
      return guard(copies.front().isActive, substitute(body, copies.front().values));
    for (Copy &copy : copies)
      if (constantValue(copy.isActive))
        copy.isActive = nullptr;
    return transform::jam(body, copies, levels, {}, ids);
  }

  /// For the threads at the edge of the grid.
  Block oneAtATime(const Block &body) const {
    Substitution values;
    std::vector<Expr> isActive;
    std::vector<std::pair<Variable, int64_t>> loops;
    for (const Share &share : shares) {
      Variable copy = makeVariable(share.axis.loop.counter->name + "_copy", intType());
      Expr number = share.copies() > 1 ? reference(copy) : constant(0);
      values[share.axis.loop.counter] = share.counterOf(number);
      isActive.push_back(share.isActive(number));
      if (share.copies() > 1)
        loops.emplace_back(copy, share.copies());
    }
    Block result = guard(simplify(allOf(isActive)), clone(body, values, ids));
    for (const auto &[copy, count] : llvm::reverse(loops))
      result = {countTo(copy, constant(count), result, ids)};
    return result;
  }

  std::vector<Share> shares;
  Substitution positions;
  LoopIds &ids;
};

/// Drops a barrier that follows another, and the one before the kernel's first copy, unless that
/// is in a loop. `isFirst` says that no copy can have run before `block`.
Block withoutIdleBarriers(const Block &block, bool isFirst) {
  Block result;
  for (const Stmt &stmt : block) {
    bool isIdle =
        stmt->is<Barrier>() && (isFirst || (!result.empty() && result.back()->is<Barrier>()));
    if (!isIdle)
      result.push_back(mapBlocks(stmt, [&](const Block &inner) {
        return withoutIdleBarriers(inner, isFirst && stmt->is<If>());
      }));
    isFirst &= !contains<Barrier>({stmt});
  }
  return result;
}

/// Combines `value` over the threads of a block, always in the same order. Thread 0 has the result.
Expr reduceBlock(const Reduction &reduction, const Expr &value, const Expr &thread, int64_t threads,
                 LoopIds &ids, Block &out) {
  Expr lanes = declareShared(reduction.variable->name + "_lanes",
                             arrayOf(value->type, constant(threads)), out);
  auto lane = [&](const Expr &number) { return index(lanes, number); };
  out.push_back(assign(lane(thread), value));

  int64_t levels = llvm::Log2_64_Ceil(threads);
  Variable level = makeVariable("level", intType());
  Block step{makeStmt(Barrier{})};
  Expr widest = constant((int64_t{1} << levels) / 2);
  Expr gap = declareAs("gap", binary(BinaryOp::ShiftRight, widest, reference(level)), step);
  std::vector<Expr> takesPart{less(thread, gap)};
  if (!llvm::isPowerOf2_64(threads))
    takesPart.push_back(less(add(thread, gap), constant(threads)));
  append(step,
         guard(allOf(takesPart), {accumulate(reduction, lane(thread), lane(add(thread, gap)))}));
  out.push_back(countTo(level, constant(levels), step, ids, LoopMode::Unrolled));
  return lane(constant(0));
}

/// Leaves the block's result for each reduction in its element of `partials`.
void leaveResults(const std::vector<GridAxis> &axes, const schedule::NestPlan &plan,
                  const std::vector<Expr> &parts, const std::vector<Variable> &partials,
                  const Expr &thread, LoopIds &ids, Block &kernel) {
  Expr block = constant(0, longType());
  for (const GridAxis &axis : axes)
    block = add(multiply(block, axis.blocks), axis.block);
  for (auto [reduction, part, results] : llvm::zip(plan.reductions, parts, partials)) {
    Expr total = reduceBlock(reduction, part, thread, threadsPerBlock(axes), ids, kernel);
    append(kernel,
           guard(equal(thread, constant(0)), {assign(index(reference(results), block), total)}));
  }
}

} // namespace

Expr threadNumber(const std::vector<GridAxis> &axes) {
  Expr number = constant(0);
  for (const GridAxis &axis : axes)
    if (axis.plan.threads > 1)
      number = add(multiply(number, axis.plan.threads), threadAlong(axis.number));
  return simplify(number);
}

int64_t threadsPerBlock(const std::vector<GridAxis> &axes) {
  int64_t threads = 1;
  for (const GridAxis &axis : axes)
    threads *= axis.plan.threads;
  return threads;
}

Block buildGridKernel(Block body, const std::vector<GridAxis> &axes, const schedule::NestPlan &plan,
                      const std::vector<Variable> &partials, const KernelContext &context) {
  Variable threadVariable = makeVariable("thread", intType());
  Expr thread = reference(threadVariable);
  Block kernel;
  if (plan.cooperation) {
    kernel.push_back(declare(threadVariable, threadNumber(axes)));
    Block work = buildCooperatingBlock(body, axes, plan, context);
    std::vector<Expr> parts = privatiseReductions(plan.reductions, work, kernel);
    append(kernel, work);
    leaveResults(axes, plan, parts, partials, thread, context.ids, kernel);
    return kernel;
  }
  body = lowerAtomics(body, plan, context.pointsTo, Target::Cuda);
  body = transform::promoteAccumulators(body, context.pointsTo);
  body = roundSubtractedProducts(body, context.schedule);
  body = stageInSharedMemory(body, axes, plan, thread, context, kernel);
  bool isStaged = contains<Barrier>(body);
  body = applyInnerPlans(body, context.schedule, analysis::addressedVariables(body), context.ids);
  body = transform::separateFullTiles(body, context.ids);

  Block sharedArrays = kernel;
  if (isStaged || !partials.empty())
    kernel.push_back(declare(threadVariable, threadNumber(axes)));
  GridBuilder grid(axes, isStaged, context.ids, kernel);
  std::vector<Expr> parts = privatiseReductions(plan.reductions, body, kernel);
  append(kernel,
         withoutIdleBarriers(grid.withLocalSubscripts(grid.build(body), sharedArrays), true));

  leaveResults(axes, plan, parts, partials, thread, context.ids, kernel);
  return kernel;
}

Block buildFinishingKernel(const schedule::NestPlan &plan, const std::vector<Variable> &partials,
                           const Expr &count, LoopIds &ids) {
  Block kernel;
  Expr thread = declareAs("thread", threadAlong(0), kernel);
  for (auto [reduction, results] : llvm::zip(plan.reductions, partials)) {
    Expr part = declarePart(reduction, kernel);
    Variable block = makeVariable("block", longType());
    kernel.push_back(makeStmt(
        For{.id = ids.next(),
            .counter = block,
            .begin = convert(thread, longType()),
            .end = count,
            .step = finishingThreads,
            .body = {accumulate(reduction, part, index(reference(results), reference(block)))}}));
    Expr total = reduceBlock(reduction, part, thread, finishingThreads, ids, kernel);
    append(kernel, guard(equal(thread, constant(0)),
                         {accumulate(reduction, reference(reduction.variable), total)}));
  }
  return kernel;
}

} // namespace hmppc::lower
