#pragma once

#include "hmppc/Frontend/ImportAliases.h"
#include "hmppc/Frontend/ImportJumps.h"

namespace hmppc::frontend {

struct CountedLoop {
  ir::Block before;
  ir::For loop;    ///< Without an id or requests.
  ir::Block after; ///< Gives the user's counter its final value.
  /// If set, the counter may wrap around. `loop` and `after` then run up to where it would, and are
  /// repeated for as long as this holds.
  ir::Expr repeatsWhile;
};

/// `source` as an `ir::For`, or the reason why it is not counted.
///
/// As in C11, signed arithmetic is taken not to overflow, and a loop with no other way out is
/// taken to end.
std::variant<CountedLoop, std::string>
recogniseCountedLoop(const SourceLoop &source, const Aliases &aliases, const JumpLabels &labels);

} // namespace hmppc::frontend
