#include "hmppc/Analysis/Exposure.h"

#include "hmppc/Analysis/Liveness.h"
#include "hmppc/IR/Build.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::analysis {

using namespace ir;

namespace {

/// Each doubles the cases to look at.
constexpr size_t mostRepeatedTests = 3;
constexpr size_t mostTestsCompared = 64;

/// The conditions of several branches that have one value throughout a run of `block`.
std::vector<Expr> repeatedTests(const Block &block, const PointsTo &pointsTo) {
  if (contains<Label, Case>(block))
    return {};
  VariableSet changing = pointsTo.objectsWritten(block);
  for (const Stmt &stmt : block)
    if (!stmt->is<Declare>())
      changing.merge(varyingVariables({stmt}));
  std::vector<Expr> seen;
  std::vector<Expr> repeated;
  walk(block, [&](const Stmt &stmt) {
    const auto *branch = stmt->as<If>();
    if (!branch || seen.size() == mostTestsCompared || repeated.size() == mostRepeatedTests)
      return;
    const Expr &test = branch->condition;
    auto isIt = [&](const Expr &known) { return sameExpr(known, test); };
    auto changes = [&](const Variable &object) { return changing.contains(object); };
    if (mentionsAny(test, changing) ||
        llvm::any_of(pointsTo.objectsRead({makeStmt(If{test})}), changes))
      return;
    if (llvm::none_of(seen, isIt))
      seen.push_back(test);
    else if (llvm::none_of(repeated, isIt))
      repeated.push_back(test);
  });
  return repeated;
}

std::vector<Block> casesOf(const Block &block, const std::vector<Expr> &tests) {
  std::vector<Block> cases{block};
  for (const Expr &test : tests) {
    std::vector<Block> finer;
    for (const Block &coarse : cases) {
      for (bool holds : {false, true})
        finer.push_back(rewriteStmts(coarse, [&](const Stmt &stmt) {
          const auto *branch = stmt->as<If>();
          if (!branch || !sameExpr(branch->condition, test))
            return Block{stmt};
          return holds ? branch->whenTrue : branch->whenFalse;
        }));
    }
    cases = std::move(finer);
  }
  return cases;
}

} // namespace

VariableSet exposedScalars(const Block &block, const std::vector<Variable> &scalars,
                           const VariableSet &liveAtExit, const VariableSet &addressed,
                           const PointsTo &pointsTo) {
  auto exposedIn = [&](const std::vector<Block> &cases) {
    VariableSet exposed;
    for (const Block &each : cases) {
      Liveness liveness(each, addressed, liveAtExit, true);
      for (const Variable &scalar : scalars)
        if (liveness.isLiveAtEntry(scalar))
          exposed.insert(scalar);
    }
    return exposed;
  };
  VariableSet exposed = exposedIn({block});
  std::vector<Expr> tests = exposed.empty() ? std::vector<Expr>() : repeatedTests(block, pointsTo);
  return tests.empty() ? exposed : exposedIn(casesOf(block, tests));
}

} // namespace hmppc::analysis
