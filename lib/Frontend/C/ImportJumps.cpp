#include "ImportJumps.h"

#include "ImportEffects.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Walk.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::frontend {

using namespace ir;

namespace {

constexpr uint64_t largestSeparatedAggregate = 2048;

/// Whether `block` has a `Kind` that is not inside one of the `Barriers`.
template <class Kind, class... Barriers> bool hasOwn(const Block &block) {
  return llvm::any_of(block, [](const Stmt &stmt) {
    bool found = stmt->is<Kind>();
    if (!(stmt->is<Barriers>() || ...))
      forEachBlock(stmt, [&](const Block &inner) { found |= hasOwn<Kind, Barriers...>(inner); });
    return found;
  });
}

std::map<std::string, unsigned> countGotos(const Block &block) {
  std::map<std::string, unsigned> counts;
  walk(block, [&](const Stmt &stmt) {
    if (const auto *jump = stmt->as<Goto>())
      ++counts[jump->label];
  });
  return counts;
}

std::set<std::string> labelsIn(const Block &block) {
  std::set<std::string> names;
  walk(block, [&](const Stmt &stmt) {
    if (const auto *label = stmt->as<Label>())
      names.insert(label->name);
  });
  return names;
}

bool isEnteredByJump(const Block &block, const std::map<std::string, unsigned> &allGotos) {
  std::map<std::string, unsigned> ownGotos = countGotos(block);
  return hasOwn<Case, Switch>(block) || llvm::any_of(labelsIn(block), [&](const std::string &name) {
           return allGotos.contains(name) && allGotos.at(name) > ownGotos[name];
         });
}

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
  explicit InitialiserSeparator(const Block &body) : allGotos(countGotos(body)) {
    walk(body, [&](const Stmt &stmt) {
      if (const auto *declaration = stmt->as<Declare>())
        noteExtents(declaration->variable->type);
    });
    walkExprs(body, [&](const Expr &expr) { noteExtents(expr->type); });
  }

  Block run(const Block &block) {
    Block result;
    for (auto position = block.begin(); position != block.end(); ++position) {
      const auto *declaration = (*position)->as<Declare>();
      if (declaration && declaration->value &&
          isEnteredByJump(Block(position + 1, block.end()), allGotos))
        separate(*declaration, (*position)->location, result);
      else
        result.push_back(mapBlocks(*position, [&](const Block &inner) { return run(inner); }));
    }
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

  void separate(const Declare &declaration, const Location &location, Block &out) {
    const Variable &variable = declaration.variable;
    if (extents.contains(variable) || constantBytes(variable->type) > largestSeparatedAggregate) {
      refusal = {location, "a jump passes over the initialisation of '" + variable->name + "'"};
      return;
    }
    out.push_back(declare(variable, nullptr, location));
    assignPiecewise(reference(variable, location), declaration.value, location, out);
  }

  std::map<std::string, unsigned> allGotos;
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
  Block result = separator.run(body);
  if (separator.refusal)
    return *separator.refusal;
  return result;
}

} // namespace hmppc::frontend
