#include "Parallelism.h"
#include "Sizes.h"
#include "Variants.h"
#include "hmppc/Analysis/Strides.h"
#include "hmppc/IR/Build.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::schedule {

using namespace ir;
using analysis::Context;
using analysis::VariableSet;
using Layout = Teams::Layout;

namespace {

constexpr int64_t shortestSharedLoop = 24;
constexpr int64_t shortestForColumns = 128;
/// Still a whole sector of memory, and four times as many blocks as a warp of columns gives.
constexpr int64_t narrowColumns = 8;
constexpr int64_t shortestForBlock = 4096;

/// Finds the innermost loops of a nest, if its lanes can share them all and do the rest alike.
class TeamFinder {
public:
  explicit TeamFinder(const OpenNest &nest)
      : nest(nest), around(nest.axes), perColumn{loopOf(nest.axes.back()).counter} {
    locals = analysis::declaredVariables(nest.body());
    perColumn.insert(locals.begin(), locals.end());
  }

  bool run() {
    if (!analysis::hasOpenJumps(nest.body()) && !contains<Label>(nest.body()))
      visit(nest.body(), nest.inside);
    return isFit && !loops.empty();
  }

  std::vector<SharedLoop> loops;
  Expr trips;           ///< Of the longest; null if it depends on the data.
  int alongLoops = 0;   ///< How contiguous their accesses are along themselves,
  int alongColumns = 0; ///< and along X.
  bool isInStep = true; ///< All columns take the same way to each shared loop.

private:
  void visit(const Block &block, const Context &context) {
    context.map(block, [&](const Stmt &stmt, const Context &here) {
      visit(stmt, here);
      return Block();
    });
  }

  void visit(const Stmt &stmt, const Context &context) {
    const auto *loop = stmt->as<For>();
    if (!contains<For>({stmt})) {
      isFit &= suitsAllOrOne(stmt);
    } else if (loop && !contains<For>(loop->body)) {
      share(stmt, context);
    } else {
      isFit &= loop || stmt->is<If>();
      forEachOperand(stmt, [&](const Expr &operand) {
        isInStep &= !analysis::mayTrap(operand) && !analysis::mentionsAny(operand, perColumn);
      });
      around.push_back(stmt);
      Context inside = loop ? context.inside(*loop) : context;
      forEachBlock(stmt, [&](const Block &inner) { visit(inner, inside); });
      around.pop_back();
    }
  }

  /// Every lane sets the scalars, and one alone stores to memory, so no statement may do both.
  bool suitsAllOrOne(const Stmt &stmt) const {
    if (const auto *declaration = stmt->as<Declare>())
      return !analysis::isAggregate(declaration->variable->type);
    bool setsScalar = false;
    bool stores = false;
    std::vector<Variable> used = freeVariables(Block{stmt});
    for (const Variable &object : nest.around.pointsTo().objectsWritten({stmt}))
      if (llvm::is_contained(used, object))
        (locals.contains(object) ? setsScalar : stores) = true;
    return !(setsScalar && stores) && !analysis::hasOpenJumps({stmt});
  }

  void share(const Stmt &stmt, const Context &context) {
    const For &loop = loopOf(stmt);
    BandParallelism parallelism(stmt, context, nest.draft);
    VariableSet assigned = analysis::assignedVariables(loop.body);
    for (const Reduction &reduction : parallelism.reductions())
      isFit &= assigned.erase(reduction.variable) && locals.contains(reduction.variable);
    for (const Variable &variable : freeVariables(Block{stmt}))
      isFit &= !(assigned.contains(variable) && locals.contains(variable));
    isFit = isFit && !isShort(loop) && !parallelism.obstacle(0, {});
    if (!isFit)
      return;
    loops.push_back({loop.id, loop.counter->name, parallelism.reductions()});
    if (Expr own = typicalTrips(loop, around))
      trips = trips && !sameExpr(trips, own) ? maximum(trips, own) : own;
    std::vector<int> scores = analysis::contiguity(withBody(nest.axes.back(), {stmt}), context);
    alongColumns += scores[0];
    alongLoops += scores[1];
  }

  const OpenNest &nest;
  Band around;
  VariableSet locals;
  VariableSet perColumn;
  bool isFit = true;
};

/// At the most: each total passes through a cell for each thread of a block.
int64_t sharedBytesOf(const std::vector<SharedLoop> &loops) {
  int64_t bytes = 0;
  for (const SharedLoop &loop : loops)
    for (const Reduction &reduction : loop.reductions)
      bytes += analysis::bytesOf(reduction.variable->type) * fullBlockThreads;
  return bytes;
}

} // namespace

std::vector<Variant> chooseTeams(const OpenNest &nest) {
  TeamFinder finder(nest);
  const Card &card = nest.draft.options.card;
  if (!finder.run() || !finder.trips || sharedBytesOf(finder.loops) > card.sharedBytesPerBlock)
    return {};
  Expr teams = iterationsOf(nest.axes);
  auto variant = [&](Layout layout, int64_t shortest, std::optional<int64_t> mostTeams,
                     int64_t columns = 1) {
    if (nest.isChosen({Teams{layout, {}, columns}})) {
      shortest = shortestSharedLoop;
      mostTeams.reset();
    }
    // The blocks of a launch are counted in 31 bits.
    Expr isFew = mostTeams ? atMost(teams, *mostTeams) : constant(1);
    return Variant{Teams{layout, finder.loops, columns},
                   conjunction({atLeast(finder.trips, shortest), isFew}),
                   mostTeams ? nullptr : atMost(teams, INT32_MAX)};
  };
  int64_t warps = card.threads() / card.warpThreads;
  if (finder.alongColumns > std::max(finder.alongLoops, 0) && finder.isInStep)
    return {variant(Layout::Columns, 4 * shortestForColumns,
                    card.multiprocessors * card.warpThreads * 3 / 4, narrowColumns),
            variant(Layout::Columns, shortestForColumns, card.threads() / 2, card.warpThreads)};
  bool coalesces = finder.alongLoops > finder.alongColumns;
  return {
      variant(Layout::Block, shortestForBlock, warps / 8),
      variant(Layout::Warp, shortestSharedLoop, coalesces ? std::nullopt : std::optional(warps))};
}

} // namespace hmppc::schedule
