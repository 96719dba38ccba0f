#include "Launcher.h"

#include "Means.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"
#include "hmppc/Transform/Normalise.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MathExtras.h>

namespace hmppc::lower {

using namespace ir;

namespace {

/// The most registers that each thread can have if the kernel's blocks are to start at all.
int64_t registersAvailable(const Function &kernel, const schedule::Card &card) {
  // A multiprocessor has four files of registers, deals warps to them, and allots in eights.
  constexpr int64_t files = 4;
  constexpr int64_t registersPerLane = 512;
  constexpr int64_t granule = 8;
  const auto [x, y, z] = *kernel.blockShape;
  int64_t warps = llvm::divideCeilSigned(x * y * z, card.warpThreads);
  return registersPerLane / llvm::divideCeilSigned(warps, files) / granule * granule;
}

} // namespace

Grid oneBlock() {
  return {constant(1, longType()), constant(1, longType()), constant(1, longType())};
}

Stmt Launcher::launch(const BuiltKernel &built, const Location &location, const Grid &grid) {
  const std::string &role = built.role;
  Location where = location.isKnown() ? location : codelet.location;
  Block body = rewriteExprs(withoutBlockDirectives(built.body), [&](const Expr &expr) {
    return expr->is<BufferBytes>() ? declareAs("buffer_bytes", expr, prologue) : expr;
  });
  Function kernel{.name = llvm::formatv("{0}{1}{2}_{3}", codelet.name, role.empty() ? "" : "_",
                                        role, where.line),
                  .location = where,
                  .result = voidType(),
                  .body = simplify(relocation.apply(body)),
                  .blockShape = built.threads,
                  .residentBlocks = built.residentBlocks,
                  .origin = origin};
  transform::removeDeadCode(kernel);
  keepWithinMeans(kernel, schedule.card);
  kernel.mostRegisters = std::min(mostRegisters, registersAvailable(kernel, schedule.card));
  return launch(std::move(kernel), grid, built.sharesStores);
}

Stmt Launcher::launch(Function kernel, const Grid &grid, bool sharesStores) {
  kernel.parameters.clear();
  std::multimap<size_t, Variable> inCodeletOrder;
  for (const Variable &variable : freeVariables(kernel.body))
    inCodeletOrder.emplace(positionOf(variable), variable);
  std::vector<Expr> arguments;
  for (const auto &[position, variable] : inCodeletOrder) {
    kernel.parameters.push_back({variable});
    arguments.push_back(reference(variable));
  }
  qualifyPointers(kernel, sharesStores);
  placeConstants(kernel);
  Location where = kernel.location;
  return makeStmt(Launch{std::make_shared<const Function>(std::move(kernel)), grid, arguments},
                  where);
}

Block Launcher::withoutBlockDirectives(const Block &body) const {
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

bool Launcher::isWholeBuffer(const Variable &pointer) const {
  return (pointsTo.isParameter(pointer) || relocation.isScratchPointer(pointer) ||
          unaliased.contains(pointer)) &&
         !innermostElement(pointer->type)->isPointer();
}

std::optional<MemoryUse> Launcher::memoryOf(const Function &kernel) const {
  MemoryUse use;
  for (const Parameter &parameter : kernel.parameters) {
    if (!parameter.variable->type->isPointer())
      continue;
    if (!isWholeBuffer(parameter.variable))
      return std::nullopt;
    (parameter.isReadOnly ? use.read : use.written).insert(parameter.variable);
  }
  return use;
}

/// Buffers are known to be distinct only if the kernel has no pointer that the codelet made.
void Launcher::qualifyPointers(Function &kernel, bool sharesStores) const {
  bool areDistinct = llvm::all_of(kernel.parameters, [&](const Parameter &parameter) {
    return !parameter.variable->type->isPointer() || isWholeBuffer(parameter.variable);
  });
  if (!areDistinct)
    return;
  analysis::PointsTo targets(kernel);
  analysis::VariableSet written = targets.objectsWritten(kernel.body);
  // nvcc 13.0 takes `p = c ? &a[i] : &t` not to reach a `restrict` array `a`, though C says it
  // does.
  analysis::VariableSet mixed;
  walkExprs(kernel.body, [&](const Expr &expr) {
    if (analysis::VariableSet objects = targets.objectsAt(expr); objects.size() > 1)
      mixed.merge(objects);
  });
  for (Parameter &parameter : kernel.parameters) {
    bool isPointer = parameter.variable->type->isPointer();
    parameter.isReadOnly = isPointer && !written.contains(parameter.variable);
    parameter.isRestrict =
        sharesStores || mixed.contains(parameter.variable) ? parameter.isReadOnly : isPointer;
  }
}

Expr Launcher::withHostValues(const Expr &expr, Block &out) {
  Substitution copies;
  for (const Variable &variable : freeVariables(expr))
    if (!variable->type->element)
      copies[variable] = onHost(reference(variable), out);
  return relocation.apply(substitute(expr, copies));
}

void Launcher::launchBuilt(const BuiltKernel &kernel, const Location &location, Block &out) {
  for (const Stmt &stmt : kernel.onHost)
    out.push_back(mapOperands(stmt, [&](const Expr &value) { return withHostValues(value, out); }));
  Grid grid = oneBlock();
  for (auto [blocks, wanted] : llvm::zip(grid, kernel.blocks))
    if (wanted)
      blocks = simplify(convert(withHostValues(wanted, out), longType()));
  out.push_back(launch(kernel, location, grid));
}

Expr Launcher::onHost(const Expr &expr, Block &out) {
  if (placement.isHostValue(expr))
    return expr;
  Variable value =
      makeVariable(expr->is<Reference>() ? referencedVariable(expr)->name : "value", expr->type);
  Expr place = expr;
  if (!expr->is<Reference>()) {
    prologue.push_back(relocation.relocate(value));
    place = reference(value);
    out.push_back(launch({"value", {assign(place, expr)}}, expr->location, oneBlock()));
  }
  Variable copy = makeVariable(value->name + "_host", expr->type);
  out.push_back(declare(copy));
  append(out, relocation.apply({makeStmt(Fetch{copy, addressOf(place)}, expr->location)}));
  return reference(copy);
}

BufferBounds Launcher::elementsIn(const Variable &array) {
  auto bound = [&](const char *suffix, bool isStart) {
    Expr bytes = makeExpr(longType(), BufferBytes{unsigned(positionOf(array)), isStart});
    auto elementBytes = static_cast<int64_t>(*constantBytes(innermostElement(array->type)));
    return declareAs(array->name + suffix, binary(BinaryOp::Divide, bytes, constant(elementBytes)),
                     prologue);
  };
  if (!sizes.contains(array))
    sizes[array] = {bound("_first", true), bound("_size", false)};
  return sizes[array];
}

size_t Launcher::positionOf(const Variable &variable) const {
  auto isIt = [&](const Parameter &parameter) { return parameter.variable == variable; };
  return llvm::find_if(codelet.parameters, isIt) - codelet.parameters.begin();
}

/// Copies in the background can only read global memory.
void Launcher::placeConstants(Function &kernel) const {
  analysis::PointsTo inKernel(kernel);
  analysis::VariableSet copied;
  walk(kernel.body, [&](const Stmt &stmt) {
    if (const auto *copy = stmt->as<Primitive>(); copy && copy->op == Primitive::Op::StartCopy)
      copied.merge(inKernel.objectsAt(index(copy->operands[1], constant(0))));
  });
  for (Parameter &parameter : kernel.parameters) {
    size_t position = positionOf(parameter.variable);
    if (position == codelet.parameters.size() || codelet.parameters[position].constantBytes == 0)
      continue;
    if (copied.contains(parameter.variable))
      diagnostics.warn(Warning::IgnoredDirective, kernel.location,
                       "'constantmemory' is not applied to this nest: it copies '" +
                           parameter.variable->name + "' to shared memory in the background");
    else
      parameter.constantBytes = codelet.parameters[position].constantBytes;
  }
}

} // namespace hmppc::lower
