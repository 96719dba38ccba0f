#include "hmppc/Schedule/Cooperation.h"
#include "hmppc/Support/Limits.h"

#include "hmppc/Analysis/Cooperation.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MathExtras.h>

namespace hmppc::schedule {

using namespace ir;
using analysis::GridPosition;
using Edge = Cooperation::Edge;

namespace {

/// The driver sets this much aside for every thread that the card can hold.
constexpr uint64_t mostBytesForCopies = 8192;

/// Whether the first statement to use `shared` only stores to it. If not, it expects a value that
/// no block has.
bool isStoredFirst(const Block &body, const Variable &shared, const analysis::PointsTo &pointsTo) {
  std::optional<bool> isStored;
  walk(body, [&](const Stmt &stmt) {
    Block header{mapBlocks(stmt, [](const Block &) { return Block(); })};
    if (!isStored && pointsTo.objectsRead(header).contains(shared))
      isStored = false;
    if (!isStored && pointsTo.objectsWritten(header).contains(shared))
      isStored = true;
  });
  return isStored.value_or(true);
}

/// A subscript of a shared array that is a constant out of its bounds, in the statements of `body`
/// that always run.
std::optional<Refusal> findOverflow(const Block &body) {
  std::optional<Refusal> refusal;
  analysis::VariableSet changing = analysis::changingVariables(body);
  Substitution values;
  for (const Stmt &stmt : body) {
    const auto *declaration = stmt->as<Declare>();
    if (declaration && declaration->value && !changing.contains(declaration->variable))
      if (Expr value = simplify(substitute(declaration->value, values)); constantValue(value))
        values[declaration->variable] = value;
    const auto *store = stmt->as<Assign>();
    std::vector<Variable> shared = analysis::perBlockVariables({stmt});
    for (const Index *cell = store ? store->place->as<Index>() : nullptr;
         cell && cell->base->type->isArray(); cell = cell->base->as<Index>()) {
      auto subscript = constantValue(simplify(substitute(cell->index, values)));
      auto extent = constantValue(cell->base->type->extent);
      auto holder =
          llvm::find_if(shared, [&](const Variable &each) { return mentions(cell->base, each); });
      if (!refusal && holder != shared.end() && subscript && extent && *subscript >= *extent)
        refusal = {stmt->location,
                   llvm::formatv("'grid shared' is not applied: the last thread of a block would "
                                 "store to cell {0} of '{1}', which has {2}; state a 'blocksize' "
                                 "that suits it",
                                 *subscript, (*holder)->name, *extent)};
    }
  }
  return refusal;
}

bool hasBarrierInBranch(const Block &body) {
  return llvm::any_of(body, [](const Stmt &stmt) {
    return stmt->is<If>() && hasMark({stmt}, Mark::Kind::Barrier);
  });
}

/// Without the branches that constants rule out, as `set on_gpu = 1` does the sequential one.
Block withoutDeadBranches(const Block &block, Substitution known,
                          const analysis::PointsTo &pointsTo) {
  if (contains<Label>(block))
    return block;
  bool hasCases = llvm::any_of(block, [](const Stmt &stmt) { return stmt->is<Case>(); });
  auto valueOf = [&](const Expr &expr) { return simplify(substitute(expr, known)); };
  Block result;
  for (const Stmt &stmt : block) {
    const auto *declaration = stmt->as<Declare>();
    const auto *store = stmt->as<Assign>();
    Variable target = declaration ? declaration->variable
                      : store     ? referencedVariable(store->place)
                                  : nullptr;
    Expr value = declaration ? declaration->value : store ? store->value : nullptr;
    value = target && value && target->type->isInteger() && !hasCases ? valueOf(value) : nullptr;
    for (const Variable &written : pointsTo.objectsWritten({stmt}))
      known.erase(written);
    if (value && constantValue(value))
      known[target] = value;

    Stmt live = stmt;
    const auto *branch = stmt->as<If>();
    if (auto truth = branch ? constantValue(valueOf(branch->condition)) : std::nullopt)
      live =
          makeStmt(If{constant(1), *truth ? branch->whenTrue : branch->whenFalse}, stmt->location);
    result.push_back(mapBlocks(
        live, [&](const Block &inner) { return withoutDeadBranches(inner, known, pointsTo); }));
  }
  return result;
}

class CooperationPlanner {
public:
  CooperationPlanner(ScheduledCode &code, const Function &function,
                     const std::set<LoopId> &independent, const SchedulerOptions &options,
                     Diagnostics &diagnostics)
      : code(code), independent(independent), options(options), diagnostics(diagnostics),
        pointsTo(function) {
    pointsTo.learn(code.body);
    walk(function.body, [&](const Stmt &stmt) {
      if (const auto *loop = stmt->as<For>())
        asWritten[loop->id] = loop;
    });
    walk(withoutDeadBranches(analysis::answerQueries(code.body, {}, true), {}, pointsTo),
         [&](const Stmt &stmt) {
           if (const auto *loop = stmt->as<For>())
             liveBodies[loop->id] = loop->body;
         });
  }

  std::optional<Refusal> run() {
    checkOutsideNests(code.body);
    if (!refusal)
      code.body = plan(code.body);
    // Last, because the barriers around an initial value are not the user's.
    if (strayBarrier)
      refuse(strayBarrier->location, "grid barrier",
             "it does not stand within the loops of a grid; --explain says why they run in order");
    return refusal;
  }

private:
  void refuse(const Location &location, const std::string &directive, const std::string &reason) {
    if (!refusal)
      refusal = {location, "'" + directive + "' is not applied: " + reason};
  }

  void checkOutsideNests(const Block &block) {
    for (const Stmt &stmt : block) {
      if (code.schedule.nestAt(stmt))
        continue;
      Block header{mapBlocks(stmt, [](const Block &) { return Block(); })};
      for (const Variable &shared : analysis::perBlockVariables(header))
        refuse(shared->location, "grid shared",
               "'" + shared->name +
                   "' is used outside the loops of a grid, where there is no block");
      checkQueries(header, {});
      if (analysis::cooperates(header) && !stmt->is<Mark>())
        outerSet = stmt;
      forEachBlock(stmt, [&](const Block &inner) { checkOutsideNests(inner); });
      if (stmt->is<Mark>() && !strayBarrier)
        strayBarrier = stmt;
    }
  }

  void checkQueries(const Block &body, const Band &axes) {
    walkExprs(body, [&](const Expr &expr) {
      const auto *query = expr->as<GridQuery>();
      if (!query || query->of == GridQuery::Of::SetsApply)
        return;
      auto axis = llvm::find_if(axes, [&](const Stmt &loop) {
        const Variable &counter = loopOf(loop).counter;
        return counter->name == query->loop && mentions(query->counter, counter);
      });
      if (axis == axes.end())
        refuse(expr->location, "set",
               "no loop over '" + query->loop + "' runs on a grid here; --explain says why");
      else if (!isAsWritten(loopOf(*axis)))
        refuse(expr->location, "set",
               "the grid does not start where the loop over '" + query->loop + "' does");
    });
  }

  bool isAsWritten(const For &loop) const {
    auto found = asWritten.find(loop.id);
    return found != asWritten.end() && sameExpr(found->second->begin, loop.begin) &&
           found->second->step == loop.step;
  }

  /// Whether the nest still has all the cooperation of the loops that it was made from. Ranks mean
  /// nothing in another kernel.
  bool isWhole(const Band &axes) const {
    std::set<std::string> queried = analysis::queriedLoops({axes.front()});
    bool meets = analysis::threadsMeet({axes.front()});
    auto found = asWritten.find(loopOf(axes.front()).id);
    return found != asWritten.end() && (meets || !analysis::threadsMeet(found->second->body)) &&
           std::ranges::includes(queried, analysis::queriedLoops(found->second->body));
  }

  Block plan(const Block &block) {
    Block result;
    for (const Stmt &stmt : block) {
      const NestPlan *nest = code.schedule.nestAt(stmt);
      if (nest) {
        result.push_back(planNest(stmt, code.schedule.nests[nest - code.schedule.nests.data()]));
        continue;
      }
      Stmt header = mapOperands(stmt, [](const Expr &operand) { return withSets(operand); });
      result.push_back(mapBlocks(header, [&](const Block &inner) { return plan(inner); }));
    }
    return result;
  }

  static Expr withSets(const Expr &root) {
    return rewrite(root,
                   [](const Expr &expr) { return expr->is<GridQuery>() ? constant(1) : expr; });
  }

  Stmt planNest(const Stmt &stmt, NestPlan &nest) {
    if (!analysis::cooperates({stmt}))
      return stmt;
    Band axes = bandFrom(stmt);
    axes.resize(nest.axes.size());
    const Block &body = loopOf(axes.back()).body;
    checkQueries(body, axes);
    if (!isWhole(axes))
      refuse(nest.location, "set", "another directive has parted or copied the loops of this nest");
    // Iterations that are not independent may be dividing work among them, even if they never meet.
    if (!analysis::threadsMeet(body) && (areIndependent(axes) || !nest.stagings.empty()))
      return nestAround(axes, analysis::answerQueries(body, positionsByCounter(axes, nest), true));

    uint64_t bytes = checkSharedMemory(body, nest);
    std::vector<int64_t> threads;
    std::vector<GridPosition> ofLastThread;
    for (const Axis &axis : nest.axes) {
      threads.push_back(axis.threads);
      Expr unknown = reference(makeVariable("block", longType()));
      ofLastThread.push_back(
          {axis.name, axis.threads, constant(axis.threads - 1), unknown, unknown});
    }
    std::vector<Expr> gates = checkDivergence(axes, threads);
    if (!refusal)
      refusal = findOverflow(analysis::answerQueries(body, ofLastThread, true));
    if (!refusal)
      nest.cooperation = {chooseEdge(axes, nest, bytes, !gates.empty()), gates};
    for (const Staging &staging : std::exchange(nest.stagings, {}))
      diagnostics.warn(Warning::IgnoredDirective, staging.request.location,
                       "this directive is not applied: its nest arranges barriers and shared "
                       "memory by hand");
    return stmt;
  }

  bool areIndependent(const Band &axes) const {
    return llvm::all_of(axes,
                        [&](const Stmt &loop) { return independent.contains(loopOf(loop).id); });
  }

  /// Returns the conditions on which the threads must agree, to go the same way.
  std::vector<Expr> checkDivergence(Band axes, const std::vector<int64_t> &threads) {
    if (refusal)
      return {};
    if (auto live = liveBodies.find(loopOf(axes.back()).id); live != liveBodies.end())
      axes.back() = withBody(axes.back(), live->second);
    refusal = analysis::findDivergence(axes, threads, pointsTo);
    if (!refusal || outerSet)
      return {};
    analysis::Gates gates = analysis::findGates(loopOf(axes.back()).body, pointsTo);
    Band agreed = axes;
    agreed.back() = withBody(axes.back(), gates.agreedBody);
    refusal = analysis::findDivergence(agreed, threads, pointsTo);
    return gates.conditions;
  }

  /// Threads that never meet need not be real: with `unroll`, one stands for several.
  static std::vector<GridPosition> positionsByCounter(const Band &axes, const NestPlan &nest) {
    std::vector<GridPosition> positions;
    for (auto [stmt, axis] : llvm::zip(axes, nest.axes)) {
      For upToHere = loopOf(stmt);
      upToHere.end = reference(upToHere.counter);
      Expr number = tripCount(upToHere);
      positions.push_back({axis.name, axis.threads, remainder(number, axis.threads), number,
                           divide(number, axis.threads)});
    }
    return positions;
  }

  /// Returns the size of the shared variables.
  uint64_t checkSharedMemory(const Block &body, const NestPlan &nest) {
    int64_t threads = 1;
    for (const Axis &axis : nest.axes)
      threads *= axis.threads;
    // The vote on a gate takes a word.
    uint64_t left =
        options.card.sharedBytesPerBlock - (hasBarrierInBranch(body) ? limits::sharedAlignment : 0);
    for (const Reduction &reduction : nest.reductions)
      left -= std::min(left, llvm::alignTo(threads * *constantBytes(reduction.variable->type),
                                           limits::sharedAlignment));
    uint64_t used = 0;
    for (const Variable &shared : analysis::perBlockVariables(body)) {
      uint64_t bytes = *constantBytes(shared->type->element);
      if (used + bytes > left)
        refuse(shared->location, "grid shared",
               llvm::formatv("'{0}' needs {1} bytes of shared memory, and a block has {2} left",
                             shared->name, bytes, left - used));
      used += llvm::alignTo(bytes, limits::sharedAlignment);
      if (!isStoredFirst(body, shared, pointsTo))
        refuse(shared->location, "grid shared",
               "the nest reads '" + shared->name +
                   "' before it stores to it, and a block starts with no value for it");
    }
    return used;
  }

  Edge chooseEdge(const Band &axes, const NestPlan &nest, uint64_t sharedBytes, bool hasGates) {
    std::vector<Expr> isFull;
    for (auto [loop, axis] : llvm::zip(axes, nest.axes))
      isFull.push_back(equal(remainder(tripCount(loopOf(loop)), axis.threads), constant(0)));
    Expr areFull = simplify(allOf(isFull));
    if (constantValue(areFull) == 1 && !hasGates)
      return Edge::Alike;
    if (outerSet) {
      requireOnEntry(areFull);
      return Edge::Alike;
    }
    bool areApart = sharedBytes <= mostBytesForCopies && areIndependent(axes);
    diagnostics.explain(
        nest.location,
        nameOf(options.target) +
            llvm::formatv(": a block that is only partly full{0} runs as if there were no 'set', "
                          "'grid shared' or 'grid barrier', in {1}",
                          hasGates ? ", or whose threads would not all reach a barrier," : "",
                          areApart ? "a thread for each iteration" : "one thread"));
    return areApart ? Edge::Apart : Edge::OneThread;
  }

  /// After a `set` outside the nest, a block cannot go back to the sequential meaning by itself.
  void requireOnEntry(const Expr &areFull) {
    auto isParameter = [&](const Variable &variable) { return pointsTo.isParameter(variable); };
    if (constantValue(areFull) || analysis::mayTrap(areFull) ||
        !llvm::all_of(freeVariables(areFull), isParameter))
      refuse(outerSet->location, "set",
             "it stands outside a nest whose last block may be only partly full; move it into the "
             "nest");
    else
      code.assumptions.conditions.push_back(areFull);
  }

  ScheduledCode &code;
  const std::set<LoopId> &independent;
  const SchedulerOptions &options;
  Diagnostics &diagnostics;
  analysis::PointsTo pointsTo;
  std::map<LoopId, const For *> asWritten;
  std::map<LoopId, Block> liveBodies; ///< Where the sets apply.
  Stmt outerSet;
  Stmt strayBarrier;
  std::optional<Refusal> refusal;
};

} // namespace

std::optional<Refusal> planCooperation(ScheduledCode &code, const Function &function,
                                       const std::set<LoopId> &independent,
                                       const SchedulerOptions &options, Diagnostics &diagnostics) {
  return CooperationPlanner(code, function, independent, options, diagnostics).run();
}

} // namespace hmppc::schedule
