#include "Common.h"
#include "Kernel.h"
#include "Placement.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"
#include "hmppc/Lower/Lower.h"
#include "hmppc/Transform/Jumps.h"
#include "hmppc/Transform/Normalise.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace hmppc::lower {

using namespace ir;

namespace {

constexpr int64_t mostBlocksInYOrZ = 65535;

using Shape = std::array<int64_t, 3>;
using Grid = std::array<Expr, 3>;

Grid oneBlock() {
  return {constant(1, longType()), constant(1, longType()), constant(1, longType())};
}

/// The header of a loop that the host steers may need kernels of its own, so it joins the body.
Block unfoldSteeredLoops(const Block &block, const Placement &placement) {
  Block result;
  for (const Segment &segment : placement.segment(block)) {
    if (segment.kind != Segment::Kind::Control) {
      append(result, segment.statements);
      continue;
    }
    Stmt stmt = mapBlocks(segment.statements.front(),
                          [&](const Block &inner) { return unfoldSteeredLoops(inner, placement); });
    const auto *loop = stmt->as<While>();
    bool hasHeader = loop && (!constantValue(loop->condition) || !loop->advance.empty());
    append(result, hasHeader ? transform::unfoldHeader(stmt) : Block{stmt});
  }
  return result;
}

class GpuLowering {
public:
  GpuLowering(const Function &codelet, const schedule::Schedule &schedule, Diagnostics &diagnostics)
      : codelet(codelet), schedule(schedule), diagnostics(diagnostics), pointsTo(codelet),
        placement(codelet.body, schedule), ids(codelet.body) {}

  Block run() {
    Block lowered = lower(codelet.body);
    append(prologue, lowered);
    return simplify(prologue);
  }

private:
  Block lower(const Block &block) {
    Block out;
    for (const Segment &segment : placement.segment(block)) {
      switch (segment.kind) {
      case Segment::Kind::Host:
        append(out, segment.statements);
        break;
      case Segment::Kind::Serial:
        lowerSerial(segment.statements, out);
        break;
      case Segment::Kind::Nest:
        lowerNest(segment.statements.front(), out);
        break;
      case Segment::Kind::Control:
        lowerControl(segment.statements.front(), out);
        break;
      }
    }
    return out;
  }

  void lowerSerial(const Block &statements, Block &out) {
    Block kernel;
    for (const Stmt &stmt : statements) {
      const auto *declaration = stmt->as<Declare>();
      if (!declaration || !placement.isResident(declaration->variable)) {
        kernel.push_back(stmt);
        continue;
      }
      Stmt memory = relocation.relocate(declaration->variable);
      const Expr &bytes = memory->as<Declare>()->bytes;
      if (constantValue(bytes))
        prologue.push_back(memory);
      else
        out.push_back(mapOperands(memory, [&](const Expr &size) { return onHost(size, out); }));
      append(kernel, initialise(stmt, ids));
    }
    if (!kernel.empty())
      out.push_back(launch("serial", kernel.back()->location, kernel, {1, 1, 1}, oneBlock()));
  }

  void lowerControl(const Stmt &stmt, Block &out) {
    if (stmt->is<Declare>()) {
      lowerSerial({stmt}, out);
      return;
    }
    Stmt steered = mapOperands(stmt, [&](const Expr &operand) { return onHost(operand, out); });
    out.push_back(mapBlocks(steered, [&](const Block &inner) { return lower(inner); }));
  }

  /// The value of `expr` for the host, which may have to wait for the device to give it.
  Expr onHost(const Expr &expr, Block &out) {
    if (placement.isHostValue(expr))
      return expr;
    Variable value =
        makeVariable(expr->is<Reference>() ? referencedVariable(expr)->name : "value", expr->type);
    Expr place = expr;
    if (!expr->is<Reference>()) {
      prologue.push_back(relocation.relocate(value));
      place = reference(value);
      out.push_back(launch("value", expr->location, {assign(place, expr)}, {1, 1, 1}, oneBlock()));
    }
    Variable copy = makeVariable(value->name + "_host", expr->type);
    out.push_back(declare(copy));
    append(out, relocation.apply({makeStmt(Fetch{copy, addressOf(place)}, expr->location)}));
    return reference(copy);
  }

  void lowerNest(const Stmt &nest, Block &out) {
    const schedule::NestPlan &plan = *schedule.nestAt(nest);
    Band band = bandFrom(nest);
    band.resize(plan.axes.size());
    append(out, measureAxes(band, plan, {}));
  }

  /// Works out the extent of the next axis, and goes on only where the original would.
  Block measureAxes(const Band &band, const schedule::NestPlan &plan, std::vector<GridAxis> axes) {
    if (axes.size() == band.size())
      return launchNest(loopOf(band.back()).body, plan, axes);
    Block out;
    bool isRisky = false;
    For loop = loopOf(mapOperands(band[axes.size()], [&](const Expr &bound) {
      Expr value = onHost(bound, out);
      return analysis::mayTrap(value) ? declareAs("bound", value, out) : value;
    }));
    const std::string &name = loop.counter->name;
    GridAxis axis{plan.axes[axes.size()], loop, unsigned(band.size() - 1 - axes.size())};
    axis.blocks = divideRoundingUp(tripCount(loop), axis.span());
    if (!constantValue(axis.blocks))
      axis.blocks = declareAs(name + "_blocks", axis.blocks, out);
    axis.block = makeExpr(intType(), Coordinate{Coordinate::Of::Block, axis.number});
    axis.origin = makeVariable(name + "_block", longType());
    axes.push_back(axis);

    for (const Stmt &later : llvm::drop_begin(band, axes.size()))
      forEachOperand(later, [&](const Expr &bound) { isRisky |= analysis::mayTrap(bound); });
    Expr proceeds =
        isRisky || !plan.reductions.empty() ? less(constant(0), axis.blocks) : constant(1);
    append(out, guard(simplify(proceeds), measureAxes(band, plan, axes)));
    return out;
  }

  Block launchNest(const Block &body, const schedule::NestPlan &plan, std::vector<GridAxis> axes) {
    Shape shape = {1, 1, 1};
    Grid grid = oneBlock();
    Expr allBlocks = constant(1, longType());
    // An axis with more blocks than a launch may have takes several launches.
    Band slices;
    for (GridAxis &axis : axes) {
      shape[axis.number] = axis.plan.threads;
      grid[axis.number] = axis.blocks;
      allBlocks = simplify(multiply(allBlocks, axis.blocks));
      if (axis.number == 0 ||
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
      unaliased.insert(partials.back());
      out.push_back(declareScratch(partials.back(), allBlocks));
    }
    auto sizeOf = [&](const Variable &array) { return elementsIn(array); };
    Block kernel =
        buildGridKernel(body, axes, plan, partials, {schedule, pointsTo, ids, diagnostics, sizeOf});
    out.push_back(nestAround(slices, {launch("", plan.location, kernel, shape, grid)}));
    if (!partials.empty())
      out.push_back(launch("finish", plan.location,
                           buildFinishingKernel(plan, partials, allBlocks, ids),
                           {finishingThreads, 1, 1}, oneBlock()));
    return out;
  }

  Expr elementsIn(const Variable &array) {
    Expr &size = sizes[array];
    if (!size) {
      Expr bytes = makeExpr(longType(), BufferBytes{unsigned(positionOf(array))});
      auto elementBytes = static_cast<int64_t>(*constantBytes(innermostElement(array->type)));
      size = declareAs(array->name + "_size",
                       binary(BinaryOp::Divide, bytes, constant(elementBytes)), prologue);
    }
    return size;
  }

  size_t positionOf(const Variable &variable) const {
    auto isIt = [&](const Parameter &parameter) { return parameter.variable == variable; };
    return llvm::find_if(codelet.parameters, isIt) - codelet.parameters.begin();
  }

  Stmt launch(llvm::StringRef role, const Location &location, const Block &body, const Shape &shape,
              const Grid &grid) {
    Location where = location.isKnown() ? location : codelet.location;
    Function kernel{.name = llvm::formatv("{0}{1}{2}_{3}", codelet.name, role.empty() ? "" : "_",
                                          role, where.line),
                    .location = where,
                    .result = voidType(),
                    .body = simplify(relocation.apply(withoutBlockDirectives(body))),
                    .blockShape = shape};
    transform::removeDeadCode(kernel);
    std::multimap<size_t, Variable> inCodeletOrder;
    for (const Variable &variable : freeVariables(kernel.body))
      inCodeletOrder.emplace(positionOf(variable), variable);
    std::vector<Expr> arguments;
    for (const auto &[position, variable] : inCodeletOrder) {
      kernel.parameters.push_back({variable});
      arguments.push_back(reference(variable));
    }
    qualifyPointers(kernel);
    return makeStmt(Launch{std::make_shared<const Function>(std::move(kernel)), grid, arguments},
                    where);
  }

  Block withoutBlockDirectives(const Block &body) const {
    return rewriteStmts(body, [&](const Stmt &stmt) {
      if (stmt->is<UpdateScratch>())
        diagnostics.warn(
            Warning::IgnoredDirective, stmt->location,
            "'block update' is not applied: it does not stand within the loops of a grid");
      bool isDirective =
          stmt->is<UpdateScratch>() || stmt->is<BeginMapping>() || stmt->is<EndMapping>();
      return isDirective ? Block() : Block{stmt};
    });
  }

  /// Buffers are known to be distinct only if the kernel has no pointer that the codelet made.
  void qualifyPointers(Function &kernel) const {
    bool areDistinct = llvm::all_of(kernel.parameters, [&](const Parameter &parameter) {
      const Variable &variable = parameter.variable;
      bool isWholeBuffer = pointsTo.isParameter(variable) ||
                           relocation.isScratchPointer(variable) || unaliased.contains(variable);
      return !variable->type->isPointer() ||
             (isWholeBuffer && !innermostElement(variable->type)->isPointer());
    });
    if (!areDistinct)
      return;
    analysis::VariableSet written = analysis::PointsTo(kernel).objectsWritten(kernel.body);
    for (Parameter &parameter : kernel.parameters) {
      parameter.isRestrict = parameter.variable->type->isPointer();
      parameter.isReadOnly = parameter.isRestrict && !written.contains(parameter.variable);
    }
  }

  const Function &codelet;
  const schedule::Schedule &schedule;
  Diagnostics &diagnostics;
  analysis::PointsTo pointsTo;
  Placement placement;
  LoopIds ids;
  Relocation relocation;
  analysis::VariableSet unaliased;
  std::map<Variable, Expr> sizes;
  Block prologue;
};

} // namespace

Block lowerForGpu(const Function &codelet, const schedule::ScheduledCode &code,
                  Diagnostics &diagnostics) {
  Function unfolded = codelet;
  unfolded.body = unfoldSteeredLoops(code.body, Placement(code.body, code.schedule));
  return GpuLowering(unfolded, code.schedule, diagnostics).run();
}

} // namespace hmppc::lower
