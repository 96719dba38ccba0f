#pragma once

#include "hmppc/Analysis/Dependences.h"
#include "hmppc/IR/Clone.h"
#include "hmppc/IR/Loops.h"

/// Rewrites of normalised loops. Each that could change the result checks first, and objects.
/// Loops keep their ids and their requests wherever they move.
namespace hmppc::transform {

struct Objection {
  std::string reason;
  std::optional<analysis::Conflict> conflict;
  /// When each of the conflict's accesses happens.
  std::string whenEarlier = "in one iteration";
  std::string whenLater = "in a later one";
};

template <class Value> using Checked = std::variant<Value, Objection>;

/// Who asks for a rewrite, and where.
struct Checks {
  const analysis::Context &context;
  analysis::Asker asker;
  bool unchecked = false;
  bool mayReorderTerms = false; ///< Of floating-point sums and products.

  /// The planner needs a proof; a directive only needs not to be refuted.
  std::optional<Objection> objection(const analysis::Verdict &verdict) const;
};

/// The variables that the loops of `band` are asked to reduce and use in no other way.
std::vector<ir::Reduction> reductionsOf(const ir::Band &band, const analysis::Context &context);
analysis::VariableSet reducedVariables(const ir::Band &band, const analysis::Context &context);
/// Those, and the sums and products of the loop that no directive names.
analysis::VariableSet freelyOrderedVariables(const ir::Stmt &loop, const Checks &checks);

/// Whether directives have the threads of a block work together in `block`.
bool worksAsBlock(const ir::Block &block);

/// `loop` over a range that covers its own for every iteration of the `outer` loops, if its bounds
/// are linear in their counters.
std::optional<ir::Stmt> widen(const ir::Stmt &loop, const ir::Band &outer);

/// The first loops of the band in `order`, which lists their depths, with no check of dependences.
/// A loop that leaves a loop on which its bounds depend is widened, and the body guarded; so is
/// each of the first `rectangular` loops of the result.
Checked<ir::Stmt> reorder(const ir::Stmt &loop, const std::vector<size_t> &order,
                          size_t rectangular = 0);
Checked<ir::Stmt> permute(const ir::Stmt &loop, const std::vector<size_t> &order,
                          const Checks &checks);

/// `for i` => `for i_tile, in steps of size; for i within the tile`. The outer takes the id.
ir::Stmt stripMine(const ir::Stmt &loop, int64_t size, ir::LoopIds &ids);
std::string tileName(const std::string &counter);
/// The end of `loop`, if that is the nearer of two: its tile's (left) and the whole range's
/// (right).
const ir::Binary *tileEnd(const ir::For &loop);
/// The number of iterations in a full tile, if `loop` runs within one.
std::optional<int64_t> tileSize(const ir::For &loop);

/// One loop, with the first one's id, over the iterations of the first `depth` loops of the band.
Checked<ir::Stmt> collapse(const ir::Stmt &loop, size_t depth);

/// The first loops of a band, all of step 1, as a serial loop over the sum of their counters, each
/// times its weight, around all but the last; the last weight is 1. There is no check.
///
///     for i  for j S   =>   for wave  for i { j = wave - 2 * i; if (j is in range) S }
std::optional<ir::Stmt> skew(const ir::Stmt &loop, const std::vector<int64_t> &weights,
                             ir::LoopIds &ids);

} // namespace hmppc::transform
