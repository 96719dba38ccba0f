#include "GpuNests.h"

#include "Kernel.h"
#include "ThreadArrays.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace hmppc::lower {

using namespace ir;
using schedule::mostBlocksInYOrZ;

namespace {

class NestLauncher {
public:
  explicit NestLauncher(Launcher &launcher)
      : launcher(launcher), schedule(launcher.schedule), ids(launcher.ids) {}

  Block lowerVariants(const Band &band, const schedule::NestPlan &plan,
                      llvm::ArrayRef<schedule::Variant> variants) {
    if (variants.empty())
      return measureAxes(band, plan, {});
    Block out;
    Expr condition = launcher.withHostValues(conditionFor(variants), out);
    Block taken = constantValue(condition) == 0
                      ? Block()
                      : launchVariant(band, variants.front(), plan.location);
    bool isAlways = constantValue(condition).value_or(0) != 0;
    append(out, guard(condition, taken,
                      isAlways ? Block() : lowerVariants(band, plan, variants.drop_front())));
    return out;
  }

private:
  /// A kernel that runs a whole loop has room for teams and segments only.
  Expr conditionFor(llvm::ArrayRef<schedule::Variant> variants) const {
    const schedule::Variant &variant = variants.front();
    const auto *teams = std::get_if<schedule::Teams>(&variant.shape);
    if (!launcher.isPersistent || std::holds_alternative<schedule::Segments>(variants.back().shape))
      return variant.condition();
    if (!teams)
      return constant(0);
    return teams->layout == schedule::Teams::Layout::Whole ? constant(1) : variant.condition();
  }

  Block launchVariant(const Band &band, const schedule::Variant &variant,
                      const Location &location) {
    VariantContext context{schedule, launcher.pointsTo, ids};
    Block out;
    if (const auto *tiles = std::get_if<schedule::Tiles>(&variant.shape); tiles && tiles->parts) {
      SplitKernels split = buildSplitKernels(band, *tiles, context);
      launcher.unaliased.insert(split.partials);
      launcher.launchBuilt(split.parts, location, out);
      launcher.launchBuilt(split.finish, location, out);
      return out;
    }
    if (const auto *segments = std::get_if<schedule::Segments>(&variant.shape))
      return launchInOrder(buildSegmentKernels(band, *segments, context), location);
    if (const auto *rows = std::get_if<schedule::Rows>(&variant.shape)) {
      auto elementsIn = [&](const Variable &array) { return launcher.elementsIn(array).end; };
      Stmt loop =
          mapOperands(band.front(), [&](const Expr &bound) { return boundOnHost(bound, out); });
      append(out, launchInOrder(buildRowKernels({loop}, *rows, context, elementsIn), location));
      return out;
    }
    auto build = [&]<class Shape>(const Shape &shape) {
      if constexpr (requires { buildKernel(band, shape, context); })
        launcher.launchBuilt(buildKernel(band, shape, context), location, out);
    };
    std::visit(build, variant.shape);
    return out;
  }

  Block launchInOrder(const SegmentKernels &built, const Location &location) {
    append(launcher.prologue, built.scratch);
    launcher.unaliased.merge(analysis::declaredVariables(built.scratch));
    Block out;
    for (const BuiltKernel &kernel : built.kernels) {
      launcher.unaliased.merge(analysis::declaredVariables(kernel.onHost));
      launcher.launchBuilt(kernel, location, out);
    }
    return out;
  }

  Expr boundOnHost(const Expr &bound, Block &out) {
    Expr value = launcher.onHost(bound, out);
    return analysis::mayTrap(value) ? declareAs("bound", value, out) : value;
  }

  /// Works out the extent of the next axis, and goes on only where the original would.
  Block measureAxes(const Band &band, const schedule::NestPlan &plan, std::vector<GridAxis> axes) {
    if (axes.size() == band.size())
      return launchGrid(loopOf(band.back()).body, plan, axes);
    Block out;
    bool isRisky = false;
    For loop = loopOf(
        mapOperands(band[axes.size()], [&](const Expr &bound) { return boundOnHost(bound, out); }));
    const std::string &name = loop.counter->name;
    GridAxis axis{plan.axes[axes.size()], loop, unsigned(band.size() - 1 - axes.size())};
    axis.blocks = divideRoundingUp(tripCount(loop), axis.span());
    if (!constantValue(axis.blocks))
      axis.blocks = declareAs(name + "_blocks", axis.blocks, out);
    axis.block = blockAlong(axis.number);
    axis.origin = makeVariable(name + "_block", longType());
    axes.push_back(axis);

    for (const Stmt &later : llvm::drop_begin(band, axes.size()))
      forEachOperand(later, [&](const Expr &bound) { isRisky |= analysis::mayTrap(bound); });
    Expr proceeds =
        isRisky || !plan.reductions.empty() ? less(constant(0), axis.blocks) : constant(1);
    append(out, guard(simplify(proceeds), measureAxes(band, plan, axes)));
    return out;
  }

  Block launchGrid(const Block &body, const schedule::NestPlan &plan, std::vector<GridAxis> axes) {
    Shape shape = {1, 1, 1};
    Grid grid = oneBlock();
    Expr allBlocks = constant(1, longType());
    std::optional<ThreadArrays> arrays;
    if (analysis::declaresLargeVariable(body))
      arrays.emplace(axes, launcher);
    // An axis with more blocks than a launch may have takes several launches.
    Band slices;
    for (GridAxis &axis : axes) {
      shape[axis.number] = axis.plan.threads;
      grid[axis.number] = axis.blocks;
      allBlocks = simplify(multiply(allBlocks, axis.blocks));
      if (axis.number == 0 || launcher.isPersistent || arrays ||
          constantValue(axis.blocks).value_or(mostBlocksInYOrZ + 1) <= mostBlocksInYOrZ)
        continue;
      Variable first = makeVariable(axis.loop.counter->name + "_first_block", longType());
      slices.push_back(
          makeStmt(For{ids.next(), first, constant(0, longType()), axis.blocks, mostBlocksInYOrZ},
                   plan.location));
      grid[axis.number] = binary(BinaryOp::Min, subtract(axis.blocks, reference(first)),
                                 constant(mostBlocksInYOrZ));
      axis.block = add(reference(first), axis.block);
    }

    Block out;
    std::vector<Variable> partials;
    for (const Reduction &reduction : plan.reductions) {
      partials.push_back(
          makeVariable(reduction.variable->name + "_parts", pointerTo(reduction.variable->type)));
      launcher.unaliased.insert(partials.back());
      out.push_back(declareScratch(partials.back(), allBlocks));
    }
    auto boundsOf = [&](const Variable &array) { return launcher.elementsIn(array); };
    BuiltKernel kernel{
        .body = buildGridKernel(body, axes, plan, partials,
                                {schedule, launcher.pointsTo, ids, launcher.diagnostics, boundsOf}),
        .threads = shape,
        .sharesStores = plan.cooperation.has_value()};
    if (arrays)
      append(out, arrays->launch(kernel, plan.location));
    else
      out.push_back(nestAround(slices, {launcher.launch(kernel, plan.location, grid)}));
    if (!partials.empty())
      out.push_back(launcher.launch({"finish",
                                     buildFinishingKernel(plan, partials, allBlocks, ids),
                                     {finishingThreads, 1, 1}},
                                    plan.location, oneBlock()));
    return out;
  }

  Launcher &launcher;
  const schedule::Schedule &schedule;
  LoopIds &ids;
};

} // namespace

Block launchNest(const Stmt &nest, Launcher &launcher) {
  const schedule::NestPlan &plan = *launcher.schedule.nestAt(nest);
  Band band = bandFrom(nest);
  band.resize(plan.axes.size());
  const llvm::SaveAndRestore cap(launcher.mostRegisters, plan.mostRegisters);
  const llvm::SaveAndRestore origin(launcher.origin, nest);
  return NestLauncher(launcher).lowerVariants(band, plan, plan.variants);
}

} // namespace hmppc::lower
