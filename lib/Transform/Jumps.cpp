#include "hmppc/Transform/Jumps.h"

#include "hmppc/Analysis/Effects.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Jumps.h"
#include "hmppc/IR/Walk.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::transform {

using namespace ir;

namespace {

template <class Jump> bool endsIn(const Block &block) {
  if (block.empty())
    return false;
  const auto *branch = block.back()->as<If>();
  return block.back()->is<Jump>() ||
         (branch && endsIn<Jump>(branch->whenTrue) && endsIn<Jump>(branch->whenFalse));
}

/// For a jump to the end of `block`: `if (c) jump; rest` => `if (!c) rest`.
template <class Jump> Block withoutEarlyExits(const Block &block) {
  // Each exit would put all that follows it one level deeper.
  constexpr int mostExits = 32;
  auto exits = [](const Stmt &stmt) { return contains<Jump>({stmt}); };
  if (contains<Label>(block) || llvm::count_if(block, exits) > mostExits)
    return block;
  Block result;
  for (auto stmt = block.begin(); stmt != block.end() && !(*stmt)->is<Jump>(); ++stmt) {
    const auto *branch = (*stmt)->as<If>();
    Block rest(stmt + 1, block.end());
    bool exitsIfTrue = branch && endsIn<Jump>(branch->whenTrue);
    if (!branch || !(exitsIfTrue || endsIn<Jump>(branch->whenFalse) || rest.empty())) {
      result.push_back(*stmt);
      continue;
    }
    If joined = *branch;
    append(exitsIfTrue ? joined.whenFalse : joined.whenTrue, rest);
    joined.whenTrue = withoutEarlyExits<Jump>(joined.whenTrue);
    joined.whenFalse = withoutEarlyExits<Jump>(joined.whenFalse);
    if (joined.whenTrue.empty())
      joined = If{logicalNot(joined.condition), joined.whenFalse, {}};
    result.push_back(makeStmt(std::move(joined), (*stmt)->location));
    break;
  }
  return result;
}

} // namespace

Stmt once(Block body) {
  Location location = body.empty() ? Location() : body.front()->location;
  return makeStmt(While{constant(0), std::move(body), {}, false}, location);
}

Block withoutReturns(const Block &body, const Variable &result) {
  Block block = rewriteStmts(body, [&](const Stmt &stmt) -> Block {
    const auto *exit = stmt->as<Return>();
    if (!exit || !exit->value || !result)
      return {stmt};
    return {assign(reference(result), exit->value, stmt->location), makeStmt(Return{})};
  });
  block = withoutEarlyExits<Return>(block);
  if (!contains<Return>(block))
    return block;

  std::set<std::string> labels;
  walk(block, [&](const Stmt &stmt) {
    if (const auto *label = stmt->as<Label>())
      labels.insert(label->name);
  });
  std::string end = "done";
  while (labels.contains(end))
    end += "_";
  block = rewriteStmts(block, [&](const Stmt &stmt) -> Block {
    return {stmt->is<Return>() ? makeStmt(Goto{end}, stmt->location) : stmt};
  });
  // The scopes keep the jumps from passing over declarations, and the label out of the caller's
  // way.
  return {once({once(block), makeStmt(Label{end})})};
}

Block withoutContinues(const Block &body) {
  Block block = withoutEarlyExits<Continue>(body);
  bool isTangled =
      llvm::any_of(block, [](const Stmt &stmt) { return analysis::hasOpenJumps({stmt}); });
  return isTangled ? Block{once(block)} : block;
}

Block withDeferredExits(const Stmt &stmt, LoopIds &ids) {
  const std::set<std::string> own = labelsIn({stmt});
  const std::string end = "left_" + std::to_string(ids.next());
  Variable exit = makeVariable("exit_taken", intType(), stmt->location);
  Block jumps;
  Block body = rewriteStmts({stmt}, [&](const Stmt &each) -> Block {
    if (!each->is<Goto>() || own.contains(each->as<Goto>()->label))
      return {each};
    Expr number = constant(static_cast<int64_t>(jumps.size()) + 1);
    append(jumps, guard(equal(reference(exit), number), {each}));
    return {assign(reference(exit), number, each->location), makeStmt(Goto{end}, each->location)};
  });
  if (jumps.empty())
    return {stmt};
  body.push_back(makeStmt(Label{end}, stmt->location));
  Block result{declare(exit, constant(0), stmt->location), once(body)};
  append(result, jumps);
  return result;
}

Block unfoldHeader(const Stmt &whileLoop) {
  const While &loop = *whileLoop->as<While>();
  Location location = whileLoop->location;
  Block test = guard(logicalNot(loop.condition), {makeStmt(Break{}, location)});
  Block between = loop.advance;
  if (!loop.testsFirst)
    append(between, test);
  // A `continue` goes to the top of the body, so what comes between iterations must stand there.
  bool mayContinue = contains<Continue>(loop.body);
  Block result;
  Block body;
  if (mayContinue && !between.empty()) {
    Variable hasRun = makeVariable("has_run", intType(), location);
    result.push_back(declare(hasRun, constant(0), location));
    body = guard(reference(hasRun), between, {assign(reference(hasRun), constant(1), location)});
  }
  if (loop.testsFirst)
    append(body, test);
  append(body, loop.body);
  if (!mayContinue)
    append(body, between);
  result.push_back(makeStmt(While{constant(1), body, {}}, location));
  return result;
}

} // namespace hmppc::transform
