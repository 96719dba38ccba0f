#pragma once

#include "hmppc/Analysis/Effects.h"

#include <map>

namespace hmppc::analysis {

/// Which objects a place may lie in, whatever the order of statements. An object is a variable, or
/// the buffer of a pointer parameter, which the parameter stands for. The runtime sees to it that
/// buffers do not overlap.
class PointsTo {
public:
  explicit PointsTo(const ir::Function &function);

  /// Takes in code that a rewrite has made.
  void learn(const ir::Block &block);

  VariableSet objectsAt(const ir::Expr &place) const;
  VariableSet objectsWritten(const ir::Block &block) const;
  VariableSet objectsRead(const ir::Block &block) const;

  bool isParameter(const ir::Variable &variable) const { return parameters.contains(variable); }
  /// Whether a pointer variable may point into `object`.
  bool escapes(const ir::Variable &object) const { return escaped.contains(object); }

private:
  VariableSet pointees(const ir::Expr &pointer) const;

  VariableSet parameters;
  VariableSet escaped;
  std::map<ir::Variable, VariableSet> targets;
};

} // namespace hmppc::analysis
