#include "ThreadArrays.h"

#include "hmppc/Analysis/LocalArrays.h"
#include "hmppc/Analysis/Strides.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::lower {

using namespace ir;

namespace {

/// For all the threads of a launch, unless a single block needs more.
constexpr int64_t budgetBytes = int64_t{512} << 20;
constexpr int64_t widestAccessBytes = 16;

/// A table that nothing changes is printed as one constant for all threads.
std::vector<Stmt> largeDeclarationsIn(const Block &kernel) {
  VariableChanges changes = changesIn(kernel);
  std::vector<Stmt> found;
  walk(kernel, [&](const Stmt &stmt) {
    const auto *declaration = stmt->as<Declare>();
    if (declaration && declaration->storage == Storage::Automatic &&
        !analysis::fitsThread(declaration->variable->type) &&
        (!declaration->value || changes.includes(declaration->variable)))
      found.push_back(stmt);
  });
  return found;
}

/// In innermost elements, if `place` is no more than subscripts on `array`.
Expr offsetIn(const Variable &array, const Expr &place) {
  if (referencedVariable(place) == array)
    return constant(0, longType());
  const auto *element = place->as<Index>();
  Expr row = element && element->base->type->isArray() ? offsetIn(array, element->base) : nullptr;
  if (!row)
    return nullptr;
  return add(row,
             multiply(convert(element->index, longType()), analysis::elementCount(place->type)));
}

/// Element `k` of all threads lie side by side, so that a warp's accesses coalesce.
Block interleaved(const Block &kernel, const Variable &array, const Expr &pool, const Expr &slot,
                  const Expr &slots) {
  return rewriteExprs(kernel, [&](const Expr &expr) {
    Expr offset = expr->type->isArray() ? nullptr : offsetIn(array, expr);
    return offset ? index(pool, add(multiply(offset, slots), slot), expr->location) : expr;
  });
}

Block replaced(const Block &kernel, const Variable &variable, const Block &replacement) {
  return rewriteStmts(kernel, [&](const Stmt &stmt) {
    bool isIt = stmt->is<Declare>() && stmt->as<Declare>()->variable == variable;
    return isIt ? replacement : Block{stmt};
  });
}

} // namespace

ThreadArrays::ThreadArrays(std::vector<GridAxis> &axes, Launcher &launcher) : launcher(launcher) {
  for (GridAxis &axis : axes) {
    const std::string &name = axis.loop.counter->name;
    slices.push_back({axis, makeVariable(name + "_first_block", longType()),
                      makeVariable(name + "_most_blocks", longType())});
    axis.block = add(reference(slices.back().first), axis.block);
  }
}

Block ThreadArrays::launch(BuiltKernel kernel, const Location &location) {
  Block out;
  const int64_t threads = kernel.threads[0] * kernel.threads[1] * kernel.threads[2];
  Expr bytes = constant(1, longType());
  for (const Stmt &stmt : largeDeclarationsIn(kernel.body))
    bytes = add(bytes, maximum(analysis::mostBytesOf(*stmt->as<Declare>()), constant(0)));
  Expr room = divide(constant(budgetBytes / threads), launcher.withHostValues(bytes, out));
  Expr slots = constant(threads, longType());
  for (const Slice &slice : llvm::reverse(slices)) {
    Expr wanted = slice.axis.number == 0
                      ? slice.axis.blocks
                      : minimum(slice.axis.blocks, constant(schedule::mostBlocksInYOrZ));
    out.push_back(declare(slice.most, simplify(maximum(minimum(wanted, room), constant(1)))));
    room = divide(room, reference(slice.most));
    slots = multiply(slots, reference(slice.most));
  }
  kernel.body = withPools(kernel.body, declareAs("slots", slots, out), out);

  Grid grid = oneBlock();
  for (const Slice &slice : slices)
    grid[slice.axis.number] =
        minimum(subtract(slice.axis.blocks, reference(slice.first)), reference(slice.most));
  Block launches{launcher.launch(kernel, location, grid)};
  for (const Slice &slice : llvm::reverse(slices)) {
    Variable number = makeVariable(slice.axis.loop.counter->name + "_launch", longType());
    Expr most = reference(slice.most);
    launches.insert(launches.begin(), declare(slice.first, multiply(reference(number), most)));
    launches = {countTo(number, divideRoundingUp(slice.axis.blocks, most), launches, launcher.ids)};
  }
  append(out, launches);
  return out;
}

Block ThreadArrays::withPools(Block kernel, const Expr &slots, Block &out) {
  std::vector<GridAxis> axes;
  Expr block = constant(0, longType());
  for (const Slice &slice : slices) {
    axes.push_back(slice.axis);
    block = add(multiply(block, reference(slice.most)), blockAlong(slice.axis.number));
  }
  Block start;
  Expr slot = declareAs(
      "slot", simplify(add(multiply(block, threadsPerBlock(axes)), threadNumber(axes))), start);

  const analysis::VariableSet addressed = analysis::addressedVariables(kernel);
  Relocation contiguous;
  for (const Stmt &stmt : largeDeclarationsIn(kernel)) {
    const Declare &declaration = *stmt->as<Declare>();
    const Variable &array = declaration.variable;
    const Type element = innermostElement(array->type);
    Expr count =
        divide(analysis::mostBytesOf(declaration), static_cast<int64_t>(*constantBytes(element)));
    // Whatever a pointer to it is cast to, it is aligned.
    if (addressed.contains(array))
      count = multiply(divideRoundingUp(count, widestAccessBytes), widestAccessBytes);
    count = declareAs(array->name + "_count",
                      simplify(maximum(launcher.withHostValues(count, out), constant(1))), out);
    Variable pool = makeVariable(array->name + "_all", pointerTo(element), array->location);
    launcher.unaliased.insert(pool);
    out.push_back(declareScratch(pool, multiply(slots, count)));

    Block filling = initialise(stmt, launcher.ids);
    if (!addressed.contains(array)) {
      kernel = interleaved(replaced(kernel, array, filling), array, reference(pool), slot, slots);
      continue;
    }
    Variable own = contiguous.relocate(array)->as<Declare>()->variable;
    filling.insert(filling.begin(),
                   declare(own, addressOf(index(reference(pool), multiply(slot, count)))));
    kernel = replaced(kernel, array, filling);
  }
  append(start, contiguous.apply(kernel));
  return start;
}

} // namespace hmppc::lower
