#pragma once

#include "hmppc/Analysis/PointsTo.h"

namespace hmppc::analysis {

/// What in a loop's body rests on the scalars that it carries, by value or by control.
class Taint {
public:
  /// With `withoutStores`, also on what the body itself has stored.
  Taint(const ir::Block &body, const std::vector<ir::Variable> &carried, const PointsTo &pointsTo,
        bool withoutStores);

  /// For an operand of `stmt`, or a part of one; but for the variable `ignored`.
  bool reaches(const ir::Stmt &stmt, const ir::Expr &expr, const ir::Variable &ignored = {}) const;
  /// Whether it reaches an operand of `stmt`. The variable that an `Assign` names is none.
  bool reaches(const ir::Stmt &stmt) const;
  /// How many statements around `stmt` it reaches.
  unsigned depthAt(const ir::Stmt &stmt) const { return depths.at(stmt.get()); }
  bool holds(const ir::Variable &local) const { return tainted.contains(local); }
  /// Whether `stmt` assigns nothing but the body's own variables.
  bool isLocal(const ir::Assign &store) const;

private:
  void spread(const ir::Block &block, unsigned depth, VariableSet &stored);

  const PointsTo &pointsTo;
  bool withoutStores;
  VariableSet locals;
  VariableSet tainted;
  std::map<const ir::StmtNode *, unsigned> depths;
  std::map<const ir::StmtNode *, VariableSet> storedBefore;
};

} // namespace hmppc::analysis
