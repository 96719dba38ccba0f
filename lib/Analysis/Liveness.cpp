#include "hmppc/Analysis/Liveness.h"

#include "hmppc/IR/Build.h"
#include "hmppc/IR/Walk.h"

namespace hmppc::analysis {

using namespace ir;

namespace {

void addUses(const Stmt &stmt, VariableSet &live) {
  forEachOperand(stmt, [&](const Expr &operand) {
    for (const Variable &variable : freeVariables(operand))
      live.insert(variable);
  });
}

} // namespace

Liveness::Liveness(const Block &block, VariableSet untracked, const VariableSet &liveAtExit,
                   bool needsEveryStore)
    : untracked(std::move(untracked)), needsEveryStore(needsEveryStore) {
  do {
    grew = false;
    atEntry = before(block, liveAtExit, {.onContinue = liveAtExit});
  } while (grew);
}

bool Liveness::isTracked(const Variable &variable) const {
  return variable && !isAggregate(variable->type) && !untracked.contains(variable);
}

bool Liveness::isLiveAtEntry(const Variable &variable) const {
  return !isTracked(variable) || atEntry.contains(variable);
}

bool Liveness::isLiveAfterLoop(const Stmt &loop, const Variable &variable) const {
  return !isTracked(variable) || afterLoop.at(loop.get()).contains(variable);
}

void Liveness::grow(VariableSet &set, const VariableSet &more) {
  for (const Variable &variable : more)
    grew |= set.insert(variable).second;
}

VariableSet Liveness::before(const Block &block, VariableSet live, const JumpTargets &jumps) {
  for (auto stmt = block.rbegin(); stmt != block.rend(); ++stmt)
    stepBack(*stmt, live, jumps);
  return live;
}

void Liveness::stepBack(const Stmt &stmt, VariableSet &live, const JumpTargets &jumps) {
  if (const auto *assignment = stmt->as<Assign>()) {
    stepBackOverStore(stmt, referencedVariable(assignment->place), live);
    return;
  }
  if (const auto *declaration = stmt->as<Declare>()) {
    stepBackOverStore(stmt, declaration->variable, live);
    for (const Variable &extent : freeVariables(Block{declare(declaration->variable)}))
      live.insert(extent);
    return;
  }
  if (stmt->is<For>() || stmt->is<While>()) {
    stepBackOverLoop(stmt, live, jumps);
  } else if (const auto *branch = stmt->as<If>()) {
    VariableSet otherwise = before(branch->whenFalse, live, jumps);
    live = before(branch->whenTrue, live, jumps);
    live.merge(otherwise);
  } else if (const auto *choice = stmt->as<Switch>()) {
    before(choice->body, live, {live, jumps.onContinue, &live});
  } else if (stmt->is<Case>()) {
    jumps.atCases->insert(live.begin(), live.end());
  } else if (const auto *label = stmt->as<Label>()) {
    grow(atLabel[label->name], live);
  } else if (const auto *jump = stmt->as<Goto>()) {
    live = atLabel[jump->label];
  } else if (stmt->is<Break>()) {
    live = jumps.onBreak;
  } else if (stmt->is<Continue>()) {
    live = jumps.onContinue;
  } else if (stmt->is<Return>()) {
    live.clear();
  }
  addUses(stmt, live);
}

void Liveness::stepBackOverStore(const Stmt &stmt, const Variable &stored, VariableSet &live) {
  if (isTracked(stored) && live.erase(stored) == 0 && !needsEveryStore)
    return;
  needed.insert(stmt.get());
  const auto *assignment = stmt->as<Assign>();
  addUses(assignment && stored ? declare(stored, assignment->value) : stmt, live);
}

void Liveness::stepBackOverLoop(const Stmt &stmt, VariableSet &live, const JumpTargets &jumps) {
  afterLoop[stmt.get()].insert(live.begin(), live.end());
  VariableSet &head = atLoopHead[stmt.get()];
  VariableSet atTest = live;
  addUses(stmt, atTest);
  grow(head, atTest);

  const auto *loop = stmt->as<While>();
  VariableSet atEnd = loop ? before(loop->advance, head, jumps) : head;
  VariableSet atTop =
      before(loop ? loop->body : stmt->as<For>()->body, atEnd, {live, atEnd, jumps.atCases});
  bool neverRepeats = loop && constantValue(loop->condition) == 0;
  if (!neverRepeats)
    grow(head, atTop);
  live = loop && !loop->testsFirst ? atTop : head;
  if (!loop)
    live.erase(stmt->as<For>()->counter);
}

} // namespace hmppc::analysis
