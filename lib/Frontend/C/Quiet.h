#pragma once

#include "Labels.h"

#include <set>

namespace hmppc::frontend {

/// Runs of statements in which nothing but directives can change a host array, so that
/// `transfer=auto` need not repeat an upload. Each is entered only at its start.
struct QuietStretches {
  /// The first token of each. It starts a statement of a block, and `hmpprt_begin_quiet()` goes
  /// before the directives that stand there.
  std::set<TokenIndex> starts;
  std::set<const Action *> calls; ///< The callsites and regions within them.
};

/// The longest stretches around the callsites and regions that have an `auto` argument.
QuietStretches findQuietStretches(const HostProgram &program, const TokenLog &log,
                                  const Outline &outline);

} // namespace hmppc::frontend
