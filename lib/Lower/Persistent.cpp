#include "Persistent.h"

#include "Common.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::lower {

using namespace ir;
using schedule::fullBlockThreads;

namespace {

Expr gridBlocks() {
  return makeExpr(intType(), Coordinate{Coordinate::Of::Grid, 0});
}

int64_t threadsOf(const Function &kernel) {
  const auto [x, y, z] = *kernel.blockShape;
  return x * y * z;
}

int64_t sharedBytesOf(const Function &kernel) {
  int64_t bytes = 0;
  walk(kernel.body, [&](const Stmt &stmt) {
    if (const auto *declaration = stmt->as<Declare>();
        declaration && declaration->storage == Storage::Shared)
      bytes += static_cast<int64_t>(*constantBytes(declaration->variable->type));
  });
  return bytes;
}

bool canBeInlined(const Stmt &stmt) {
  if (const auto *declaration = stmt->as<Declare>())
    return declaration->storage == Storage::Automatic;
  const auto *launch = stmt->as<Launch>();
  if (!launch)
    return true;
  if (launch->kernel->mostRegisters > 0)
    return false;
  int64_t threads = threadsOf(*launch->kernel);
  return hasBarrier(launch->kernel->body, Barrier::Scope::Block) ? threads == fullBlockThreads
                                                                 : fullBlockThreads % threads == 0;
}

using Coordinates = std::array<Expr, 3>;

/// The last axis that has more than one block or thread, or else X.
unsigned lastAxisOf(const Coordinates &extents) {
  unsigned axis = 2;
  while (axis > 0 && constantValue(extents[axis]) == 1)
    --axis;
  return axis;
}

/// `number` as coordinates, X the fastest. The last of them is not bounded.
Coordinates split(Expr number, const Coordinates &extents, const std::string &name, Block &out) {
  Coordinates coordinates{constant(0), constant(0), constant(0)};
  for (unsigned axis = 0, last = lastAxisOf(extents); axis <= last; ++axis) {
    Expr divisor = simplify(maximum(extents[axis], constant(1)));
    Expr own = axis == last ? number : remainder(number, divisor);
    coordinates[axis] =
        declareAs(name + "_" + "xyz"[axis], simplify(convertExactly(own, intType())), out);
    number = divide(number, divisor);
  }
  return coordinates;
}

Block bodyAt(const Function &kernel, const Coordinates &block, const Coordinates &thread,
             LoopIds &ids) {
  Block body = rewriteExprs(clone(kernel.body, {}, ids), [&](const Expr &expr) {
    const auto *coordinate = expr->as<Coordinate>();
    if (!coordinate)
      return expr;
    return convertExactly(
        (coordinate->of == Coordinate::Of::Block ? block : thread)[coordinate->axis], intType());
  });
  if (hasBarrier(kernel.body, Barrier::Scope::Block))
    body.push_back(makeStmt(Barrier{}));
  return body;
}

/// The launch's blocks are dealt to the grid's blocks in turn, and within those to groups of
/// threads. A group steps from one to the next by additions: divisions would outweigh a small nest.
Block inlined(const Launch &launch, LoopIds &ids) {
  const Function &kernel = *launch.kernel;
  int64_t threads = threadsOf(kernel);
  Expr number = threads == fullBlockThreads ? threadAlong(0) : remainder(threadAlong(0), threads);
  Expr group = threads == fullBlockThreads ? constant(0) : divide(threadAlong(0), threads);
  const auto [x, y, z] = *kernel.blockShape;
  Block out;
  Coordinates thread = split(number, {constant(x), constant(y), constant(z)}, "thread", out);
  if (isOneBlock(launch)) {
    Expr isFirst = simplify(allOf({equal(blockAlong(0), constant(0)), equal(group, constant(0))}));
    append(out,
           guard(isFirst, bodyAt(kernel, {constant(0), constant(0), constant(0)}, thread, ids)));
    return out;
  }

  Coordinates extents;
  for (unsigned axis = 0; axis < 3; ++axis)
    extents[axis] =
        declareAs(std::string("blocks_") + "xyz"[axis], simplify(launch.blocks[axis]), out);
  Coordinates block =
      split(add(blockAlong(0), multiply(gridBlocks(), group)), extents, "first", out);
  Coordinates stride =
      split(multiply(gridBlocks(), fullBlockThreads / threads), extents, "stride", out);
  unsigned last = lastAxisOf(extents);
  for (unsigned axis = 0; axis <= last; ++axis) {
    Variable own = makeVariable(std::string("block_") + "xyz"[axis], longType());
    out.push_back(declare(own, block[axis]));
    block[axis] = reference(own);
  }
  Block body = bodyAt(kernel, block, thread, ids);
  std::vector<Expr> isNotEmpty;
  for (unsigned axis = 0; axis <= last; ++axis) {
    body.push_back(assign(block[axis], add(block[axis], stride[axis])));
    if (axis == last)
      break;
    isNotEmpty.push_back(less(constant(0), extents[axis]));
    append(body, guard(lessEqual(extents[axis], block[axis]),
                       {assign(block[axis], subtract(block[axis], extents[axis])),
                        assign(block[axis + 1], add(block[axis + 1], 1))}));
  }
  Stmt loop = makeStmt(While{less(block[last], extents[last]), body}, kernel.location);
  append(out, guard(simplify(allOf(isNotEmpty)), {loop}));
  return out;
}

/// Moves to `top` the integers that are the same in every step, which the GPU's compiler leaves in
/// place if they take a division.
Block withoutInvariants(const Block &block, analysis::VariableSet &varying,
                        const analysis::VariableSet &changing, Block &top) {
  Block result;
  for (const Stmt &stmt : block) {
    const auto *declaration = stmt->as<Declare>();
    if (declaration && declaration->value && declaration->variable->type->isInteger() &&
        !changing.contains(declaration->variable) && !analysis::mayTrap(declaration->value) &&
        !analysis::mentionsAny(declaration->value, varying)) {
      varying.erase(declaration->variable);
      top.push_back(stmt);
      continue;
    }
    auto inside = [&](const Block &inner) {
      return withoutInvariants(inner, varying, changing, top);
    };
    bool steers = contains<While>({stmt}) && (stmt->is<For>() || contains<Barrier>({stmt}));
    result.push_back(steers ? mapBlocks(stmt, inside) : stmt);
  }
  return result;
}

class Inliner {
public:
  explicit Inliner(Launcher &launcher) : launcher(launcher) {}

  Block lower(const Block &block) {
    Block out;
    for (const Stmt &stmt : block) {
      if (const auto *launch = stmt->as<Launch>()) {
        order(stepOf(*launch), out);
        append(out, inlined(*launch, launcher.ids));
      } else if (const auto *fetch = stmt->as<Fetch>()) {
        order({{{freeVariables(fetch->address).front()}, {}}}, out);
        out.push_back(
            assign(reference(fetch->variable), index(fetch->address, constant(0)), stmt->location));
      } else if (stmt->is<Break>() || stmt->is<Continue>()) {
        if (!pending.empty())
          out.push_back(makeStmt(Barrier{Barrier::Scope::Grid}));
        pending.clear();
        out.push_back(stmt);
      } else {
        out.push_back(lowerControl(stmt));
      }
    }
    return out;
  }

private:
  struct Step {
    MemoryUse use;
    bool mayAlias = false;
    bool isOnFirstBlock = false;
    bool isKnownToFirstBlock = false; ///< A barrier of that block has followed it.
    const void *origin = nullptr;
  };

  Step stepOf(const Launch &launch) const {
    const Function &kernel = *launch.kernel;
    std::optional<MemoryUse> use = launcher.memoryOf(kernel);
    return {.use = use.value_or(MemoryUse()),
            .mayAlias = !use,
            .isOnFirstBlock = isOneBlock(launch),
            .origin = &kernel};
  }

  void order(const Step &next, Block &out) {
    std::optional<Barrier::Scope> scope;
    for (const Step &earlier : pending) {
      if (!earlier.mayAlias && !next.mayAlias && !earlier.use.conflictsWith(next.use))
        continue;
      if (!earlier.isOnFirstBlock || !next.isOnFirstBlock)
        scope = Barrier::Scope::Grid;
      else if (!earlier.isKnownToFirstBlock && !scope)
        scope = Barrier::Scope::Block;
    }
    if (scope)
      out.push_back(makeStmt(Barrier{*scope}));
    if (scope == Barrier::Scope::Grid)
      pending.clear();
    for (Step &earlier : pending)
      earlier.isKnownToFirstBlock |= scope.has_value();
    pending.push_back(next);
  }

  Stmt lowerControl(const Stmt &stmt) {
    if (!contains<Launch, Fetch, Break, Continue>({stmt}))
      return stmt;
    std::vector<Step> before = pending;
    std::vector<Step> after = stmt->is<If>() ? std::vector<Step>() : before;
    Stmt lowered = mapBlocks(stmt, [&](const Block &inner) {
      if (!stmt->is<If>() && contains<Launch, Fetch>(inner))
        before = steadyState(inner, before);
      pending = before;
      Block block = lower(inner);
      merge(after, pending);
      return block;
    });
    pending = after;
    return lowered;
  }

  /// What may be pending at the top of a loop's body.
  std::vector<Step> steadyState(const Block &body, std::vector<Step> state) {
    do {
      pending = state;
      lower(body);
    } while (merge(state, pending));
    return state;
  }

  static bool merge(std::vector<Step> &state, const std::vector<Step> &more) {
    bool grew = false;
    for (const Step &step : more) {
      auto isSame = [&](const Step &known) {
        return known.origin == step.origin && known.use.read == step.use.read &&
               known.isKnownToFirstBlock == step.isKnownToFirstBlock;
      };
      if (llvm::none_of(state, isSame)) {
        state.push_back(step);
        grew = true;
      }
    }
    return grew;
  }

  Launcher &launcher;
  std::vector<Step> pending; ///< Since the last barrier of the grid.
};

} // namespace

bool isOneBlock(const Launch &launch) {
  return llvm::all_of(launch.blocks, [](const Expr &blocks) { return constantValue(blocks) == 1; });
}

std::optional<Block> runInOneKernel(const Block &steps, Launcher &launcher) {
  bool isPossible = true;
  int64_t sharedBytes = 0;
  walk(steps, [&](const Stmt &stmt) {
    isPossible &= canBeInlined(stmt);
    if (const auto *launch = stmt->as<Launch>())
      sharedBytes += sharedBytesOf(*launch->kernel);
  });
  if (!isPossible || sharedBytes > launcher.schedule.card.sharedBytesPerBlock)
    return std::nullopt;
  Block inlinedSteps = Inliner(launcher).lower(steps);
  analysis::VariableSet varying = analysis::varyingVariables(inlinedSteps);
  Block body;
  Block rest =
      withoutInvariants(inlinedSteps, varying, analysis::changingVariables(inlinedSteps), body);
  append(body, rest);
  return body;
}

} // namespace hmppc::lower
