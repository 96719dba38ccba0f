#pragma once

#include "hmppc/Analysis/Folds.h"

namespace hmppc::analysis {

/// One fold's share of a summary: its fields, and the arithmetic on them.
class FoldSummary {
public:
  /// Adds all but the step to `summary`.
  FoldSummary(const Fold &fold, Summary &summary);

  /// The step for an assignment to the total or a companion. `isChosen` if it stands under the
  /// contest of a choice.
  ir::Block update(const ir::Stmt &assignment, bool isChosen) const;
  /// The step's test, for the contest of a choice.
  ir::Expr contest(const ir::Expr &test, const ir::Expr &candidate) const;
  /// To follow the updates of a choice that was taken with no contest.
  ir::Block noteRestart() const;

private:
  struct Field {
    ir::Expr own;
    ir::Expr next;
  };

  Field addField(const std::string &name, const ir::Expr &empty, Summary &summary) const;
  ir::Expr emptyValue() const;
  bool needsState() const;
  ir::Block take(bool intoFields) const;
  ir::Block merge(bool intoFields) const;
  ir::Block followedByNext(bool intoFields) const;
  ir::Block linearUpdateOf(const ir::Expr &assigned) const;
  ir::Block addInTwoParts(const ir::Expr &term) const;
  ir::Block reach(const ir::Expr &level) const;

  Fold fold;
  Field value;
  Field factor; ///< Of a linear fold that scales.
  Field error;  ///< Of a compensated sum.
  Field state;  ///< Whether the run has set the value, or set it anew.
  std::map<ir::Variable, Field> companions;
};

} // namespace hmppc::analysis
