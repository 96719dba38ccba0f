#include "hmppc/Frontend/ImportJumps.h"

#include "hmppc/Frontend/ImportEffects.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Jumps.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::frontend {

using namespace ir;

namespace {

constexpr uint64_t largestSeparatedAggregate = 2048;

/// `body`, then `tail`, which a `continue` reaches too.
Block followedBy(const Block &body, const Block &tail, JumpLabels &labels,
                 const Location &location) {
  Block result = body;
  if (continues(body)) {
    const std::string label = labels.fresh("next_iteration");
    result = replaceContinues(body, {makeStmt(Goto{label}, location)});
    result.push_back(makeStmt(Label{label}, location));
  }
  append(result, tail);
  return result;
}

/// The test with its effects, as statements that leave the loop if it fails.
Block exitTest(const SourceLoop &loop) {
  Block result = loop.beforeTest;
  Expr test = loop.test;
  if (!loop.afterTest.empty()) {
    const Variable goesOn = makeVariable("goes_on", intType(), loop.location);
    result.push_back(declare(goesOn, truthOf(test), loop.location));
    append(result, loop.afterTest);
    test = reference(goesOn);
  }
  append(result, guard(logicalNot(test), {makeStmt(Break{}, loop.location)}));
  return result;
}

class InitialiserSeparator {
public:
  explicit InitialiserSeparator(const Block &body) {
    walk(body, [&](const Stmt &stmt) {
      if (const auto *declaration = stmt->as<Declare>())
        noteExtents(declaration->variable->type);
    });
    walkExprs(body, [&](const Expr &expr) { noteExtents(expr->type); });
  }

  Block separate(const Stmt &stmt) {
    const Declare &declaration = *stmt->as<Declare>();
    const Variable &variable = declaration.variable;
    const Location &location = stmt->location;
    if (extents.contains(variable) || constantBytes(variable->type) > largestSeparatedAggregate) {
      refusal = {location, "a jump passes over the initialisation of '" + variable->name +
                               "'; declare it before the jump, or in a block of its own"};
      return {};
    }
    Block result{declare(variable, nullptr, location)};
    assignPiecewise(reference(variable, location), declaration.value, location, result);
    return result;
  }

  std::optional<Refusal> refusal;

private:
  void noteExtents(Type type) {
    for (; type; type = type->element) {
      if (type->isArray()) {
        for (const Variable &variable : freeVariables(type->extent))
          extents.insert(variable);
      }
    }
  }

  std::set<Variable> extents;
};

} // namespace

std::string JumpLabels::fresh(const std::string &wanted) {
  std::string name = wanted;
  for (unsigned suffix = 2; !names.insert(name).second; ++suffix)
    name = wanted + "_" + std::to_string(suffix);
  return name;
}

bool breaks(const Block &body) {
  return hasOwn<Break, For, While, Switch>(body);
}

bool continues(const Block &body) {
  return hasOwn<Continue, For, While>(body);
}

Block replaceContinues(const Block &body, const Block &replacement) {
  Block result;
  for (const Stmt &stmt : body) {
    if (stmt->is<Continue>())
      append(result, replacement);
    else if (stmt->is<For>() || stmt->is<While>())
      result.push_back(stmt);
    else
      result.push_back(mapBlocks(
          stmt, [&](const Block &inner) { return replaceContinues(inner, replacement); }));
  }
  return result;
}

bool isOnlyEffects(const Block &block) {
  return llvm::all_of(block,
                      [](const Stmt &stmt) { return stmt->is<Assign>() || stmt->is<Evaluate>(); });
}

std::string irregularFlow(const Block &body, const JumpLabels &labels) {
  if (breaks(body))
    return "a 'break' leaves it";
  if (contains<Return>(body))
    return "a 'return' leaves it";
  const std::set<std::string> ownLabels = labelsIn(body);
  for (const auto &[target, count] : countGotos(body)) {
    if (!ownLabels.contains(target))
      return "a 'goto' leaves it";
  }
  return isEnteredByJump(body, labels.gotoCounts) ? "a jump enters it" : "";
}

Block uncountedLoop(const SourceLoop &source, JumpLabels &labels) {
  While loop{source.test, source.body, source.advance, source.testsFirst};
  const bool testIsPlain = source.beforeTest.empty() && source.afterTest.empty();
  if (!source.testsFirst && source.afterTest.empty() && isOnlyEffects(source.beforeTest)) {
    loop.advance = source.beforeTest;
  } else if (!source.testsFirst) {
    loop = {constant(1), followedBy(source.body, exitTest(source), labels, source.location)};
  } else {
    if (!isOnlyEffects(source.advance))
      loop = {source.test, followedBy(source.body, source.advance, labels, source.location)};
    if (!testIsPlain) {
      Block body = exitTest(source);
      append(body, loop.body);
      loop = {constant(1), std::move(body), loop.advance};
    }
  }
  Block result = source.start;
  result.push_back(makeStmt(std::move(loop), source.location));
  return result;
}

std::variant<Block, Refusal> separateSkippedInitialisers(const Block &body) {
  if (!contains<Label, Case>(body))
    return body;
  InitialiserSeparator separator(body);
  Block result =
      replaceSkippedInitialisers(body, [&](const Stmt &stmt) { return separator.separate(stmt); });
  if (separator.refusal)
    return *separator.refusal;
  return result;
}

} // namespace hmppc::frontend
