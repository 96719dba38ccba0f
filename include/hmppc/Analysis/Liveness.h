#pragma once

#include "hmppc/Analysis/Effects.h"

#include <map>

namespace hmppc::analysis {

/// Which scalars hold a value that may still matter. A value that feeds only dead values is dead.
class Liveness {
public:
  /// `untracked` variables are taken to be always live. With `needsEveryStore`, no read is dead.
  Liveness(const ir::Block &block, VariableSet untracked, const VariableSet &liveAtExit = {},
           bool needsEveryStore = false);

  bool isLiveAtEntry(const ir::Variable &variable) const;
  bool isLiveAfterLoop(const ir::Stmt &loop, const ir::Variable &variable) const;
  /// For an `Assign`, or a `Declare` with a value.
  bool isNeeded(const ir::Stmt &store) const { return needed.contains(store.get()); }

private:
  struct JumpTargets {
    VariableSet onBreak;
    VariableSet onContinue;
    VariableSet *atCases = nullptr;
  };

  VariableSet before(const ir::Block &block, VariableSet live, const JumpTargets &jumps);
  void stepBack(const ir::Stmt &stmt, VariableSet &live, const JumpTargets &jumps);
  void stepBackOverStore(const ir::Stmt &stmt, const ir::Variable &stored, VariableSet &live);
  void stepBackOverLoop(const ir::Stmt &stmt, VariableSet &live, const JumpTargets &jumps);
  void grow(VariableSet &set, const VariableSet &more);
  bool isTracked(const ir::Variable &variable) const;

  VariableSet untracked;
  bool needsEveryStore;
  VariableSet atEntry;
  std::map<const ir::StmtNode *, VariableSet> atLoopHead;
  std::map<const ir::StmtNode *, VariableSet> afterLoop;
  std::map<std::string, VariableSet> atLabel;
  std::set<const ir::StmtNode *> needed;
  bool grew = false;
};

} // namespace hmppc::analysis
