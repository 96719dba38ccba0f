#pragma once

#include "hmppc/IR/Stmt.h"

#include <map>
#include <set>

namespace hmppc::frontend {

/// A C loop, with the effects of its header taken apart. `test` is evaluated between `beforeTest`
/// and `afterTest`.
struct SourceLoop {
  Location location;
  ir::Stmt previous; ///< The statement before the loop, if any.
  ir::Block start;
  ir::Block beforeTest;
  ir::Expr test;
  ir::Block afterTest;
  ir::Block body;
  ir::Block advance;
  bool testsFirst = true;
};

/// The labels of one function.
struct JumpLabels {
  std::map<std::string, unsigned> gotoCounts; ///< In all of the source.
  std::set<std::string> names;

  std::string fresh(const std::string &wanted);
};

/// Whether `body` has a `break`, or a `continue`, for the loop around it.
bool breaks(const ir::Block &body);
bool continues(const ir::Block &body);
ir::Block replaceContinues(const ir::Block &body, const ir::Block &replacement);
bool isOnlyEffects(const ir::Block &block);

/// How control enters `body` other than at its top, or leaves the loop from it; empty if neither.
std::string irregularFlow(const ir::Block &body, const JumpLabels &labels);

/// `loop` as an `ir::While`.
ir::Block uncountedLoop(const SourceLoop &loop, JumpLabels &labels);

/// Parts each declaration that a jump passes over from its initial value, as C++ demands.
std::variant<ir::Block, Refusal> separateSkippedInitialisers(const ir::Block &body);

} // namespace hmppc::frontend
