#pragma once

#include "Draft.h"

namespace hmppc::schedule {

/// Too short for its iterations to be worth threads of their own.
bool isShort(const ir::For &loop);

/// Which loops of the band that starts at a loop may run in parallel, by proof or by directive.
class BandParallelism {
public:
  BandParallelism(const ir::Stmt &loop, const analysis::Context &context, const Draft &draft);

  const ir::Band &band() const { return loops; }
  const std::vector<ir::Reduction> &reductions() const { return reduced; }

  /// Why the loop at `depth` cannot run in parallel outside all of the band's other loops but the
  /// `parallel` ones; nothing if it can. Warns of a directive that is refuted.
  std::optional<std::string> obstacle(size_t depth, const std::vector<size_t> &parallel);

  /// The depths of the loops that can all be made outermost and parallel together. If they must
  /// `stayInPlace`, these are the first few.
  std::vector<size_t> parallelLoops(bool stayInPlace);

  bool mayReorder(const std::vector<size_t> &order);

private:
  std::optional<std::string> checkClaim(const ir::Request &claim, size_t depth,
                                        const std::vector<size_t> &parallel);
  bool canJoinGrid(size_t depth, const std::vector<size_t> &parallel) const;

  ir::Band loops;
  std::vector<ir::Reduction> reduced;
  analysis::Dependences dependences;
  const analysis::Context &context;
  const Draft &draft;
};

/// For a verdict on independence that is not "safe".
std::string describeObstacle(const analysis::Verdict &verdict);

} // namespace hmppc::schedule
