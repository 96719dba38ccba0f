#pragma once

#include "hmppc/Analysis/PointsTo.h"
#include "hmppc/IR/Loops.h"
#include "hmppc/IR/ParameterUse.h"
#include "hmppc/Support/Diagnostics.h"

/// Code in which threads work together by hand, through `set`, `grid shared` and `grid barrier`.
namespace hmppc::analysis {

/// Whether `block` has a barrier or uses a shared variable.
bool threadsMeet(const ir::Block &block);
/// The same, or it has a `set`.
bool cooperates(const ir::Block &block);
/// Whether it cooperates or has an atomic update: the planner then leaves its shape alone.
bool isWrittenForThreads(const ir::Block &block);

/// The shared variables that `block` uses, in order of use.
std::vector<ir::Variable> perBlockVariables(const ir::Block &block);
/// The loops that `RankInBlock` and its like name.
std::set<std::string> queriedLoops(const ir::Block &block);

/// The loops whose iterations are provably independent, but for reductions.
std::set<ir::LoopId> independentLoops(const ir::Function &function, bool mayReorderTerms);

/// Widens `uses` to cover what `function` does with the same parameters, whatever its `set`s give.
void addUsesOf(ir::Function function, std::vector<ir::ParameterUse> &uses);

/// Where an iteration stands along one axis of a grid.
struct GridPosition {
  std::string loop;
  int64_t threads;
  ir::Expr rankInBlock;
  ir::Expr rankInGrid;
  ir::Expr block;
};

/// Replaces each `GridQuery`. Those of loops that have no position stay.
ir::Block answerQueries(const ir::Block &block, const std::vector<GridPosition> &positions,
                        bool setsApply);

/// What would go wrong if the threads of a block ran the body of `axes` together: a barrier that
/// only some reach, or different values for one cell. `threads` has the block's extent along each.
std::optional<Refusal> findDivergence(const ir::Band &axes, const std::vector<int64_t> &threads,
                                      const PointsTo &pointsTo);

/// The conditions around the barriers of a nest's body that can be tested before it starts.
struct Gates {
  static constexpr size_t most = 15;

  std::vector<ir::Expr> conditions;
  ir::Block agreedBody; ///< With a value that all threads share in the place of each.
};

Gates findGates(const ir::Block &body, const PointsTo &pointsTo);

void warnOfSequentialMeaning(const Refusal &refusal, Diagnostics &diagnostics);

} // namespace hmppc::analysis
