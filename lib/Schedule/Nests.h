#pragma once

#include "Mapping.h"

/// The plan of one parallel nest.
namespace hmppc::schedule {

/// What the serial loops around a nest ask of it.
struct Inherited {
  std::optional<ir::Request> blockSize;
  std::optional<ir::Request> registers;
  std::vector<Staging> stagings;
  bool isInLoop = false;
  ir::Stmt countedLoop; ///< The innermost of them that is counted.
};

/// A band whose parallel loops are known.
struct NestSite {
  ir::Band written;
  std::vector<ir::Reduction> reductions;
  Mapping mapping;
  analysis::Context context;
  Inherited inherited;
};

template <class Kind> const ir::Request *findInNest(const ir::Block &block) {
  const ir::Request *found = nullptr;
  ir::walk(block, [&](const ir::Stmt &stmt) {
    if (!found && stmt->is<ir::For>())
      found = ir::findRequest<Kind>(ir::loopOf(stmt));
  });
  return found;
}

int64_t registersOf(const ir::Stmt &nest, const Inherited &inherited, const Draft &draft);

/// Moves the loops of the axes outermost, and makes them rectangular. Null if that cannot be done.
ir::Stmt arrange(const ir::Band &band, const Mapping &mapping, Draft &draft);

/// The first parallel loop alone, which can always be moved outermost.
Mapping asWritten(const std::vector<size_t> &parallel, size_t loops);

/// Adds the nest's plan to the draft, and gives its code. Null if its mapping cannot be arranged.
ir::Stmt planNest(const NestSite &site, Draft &draft);

} // namespace hmppc::schedule
