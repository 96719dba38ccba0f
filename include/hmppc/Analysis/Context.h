#pragma once

#include "hmppc/Analysis/PointsTo.h"
#include "hmppc/IR/Walk.h"

namespace hmppc::analysis {

/// What answers may take for granted.
struct Trust {
  bool inParameters = true; ///< Conditions that can be tested when the codelet starts.
  bool inDirectives = true; ///< Directives that only the data could refute.
};

/// What the answers so far rest on.
struct Assumptions {
  Trust trust;
  std::vector<ir::Expr> conditions;
  bool hasWrongDirective = false; ///< For some values of the parameters, at least.
};

/// What is known at one place in a function.
class Context {
public:
  /// At the top of the function. Without `assumptions`, nothing is assumed.
  Context(PointsTo &pointsTo, Assumptions *assumptions)
      : pointers(&pointsTo), assumptions(assumptions) {}

  Context inside(const ir::For &loop) const;

  /// Maps each statement of `block` with what is known before it.
  ir::Block map(const ir::Block &block,
                llvm::function_ref<ir::Block(const ir::Stmt &, const Context &)> action) const;

  const PointsTo &pointsTo() const { return *pointers; }
  /// To be called on code that has been cloned, before it is asked about.
  void learn(const ir::Block &block) const { pointers->learn(block); }
  const std::vector<ir::Variable> &counters() const { return enclosingCounters; }
  const std::vector<ir::Expr> &facts() const { return knownFacts; }
  /// The values of the integers that keep the value they were declared with.
  const ir::Substitution &definitions() const { return knownValues; }

  bool mayAssume() const { return assumptions && assumptions->trust.inParameters; }
  bool trustsDirectives() const { return assumptions && assumptions->trust.inDirectives; }
  void noteWrongDirective() const { assumptions->hasWrongDirective = true; }
  void assume(const ir::Expr &condition) const;

private:
  bool isStable(const ir::Expr &expr) const;

  PointsTo *pointers;
  Assumptions *assumptions;
  std::vector<ir::Variable> enclosingCounters;
  std::vector<ir::Expr> knownFacts;
  ir::Substitution knownValues;
};

} // namespace hmppc::analysis
