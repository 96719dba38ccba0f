#include "hmppc/IR/Build.h"
#include "hmppc/IR/Loops.h"
#include "hmppc/Transform/Unroll.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::transform {

using namespace ir;
using analysis::VariableSet;

namespace {

Expr both(const Expr &left, const Expr &right) {
  return left ? binary(BinaryOp::And, left, right) : right;
}

/// `value`, or zero where evaluating it might fault.
Expr whereActive(const Expr &value, const Expr &isActive) {
  if (!isActive || !analysis::mayTrap(value))
    return value;
  if (value->is<Aggregate>())
    return mapOperands(value, [&](const Expr &part) { return whereActive(part, isActive); });
  return select(isActive, value, constant(0, value->type));
}

class Jammer {
public:
  Jammer(VariableSet varying, LoopIds &ids) : varying(std::move(varying)), ids(ids) {}

  Block jam(const Block &body, std::vector<Copy> copies, unsigned levels) {
    Block result;
    Block run;
    auto endRun = [&](bool isLast) {
      for (auto [number, copy] : llvm::enumerate(copies)) {
        std::string suffix = copies.size() > 1 ? "_" + std::to_string(number) : "";
        append(result, isLast ? guarded(copy, clone(run, copy.values, ids))
                              : withLastingVariables(run, copy, suffix));
      }
      run.clear();
    };
    for (auto next = body.begin(); next != body.end(); ++next) {
      const Stmt &stmt = *next;
      if (stmt->is<Barrier>()) {
        auto last =
            std::find_if(next + 1, body.end(), [](const Stmt &s) { return s->is<Barrier>(); });
        endRun(false);
        result.insert(result.end(), next, last + 1);
        next = last;
      } else if (isUniformDeclaration(stmt)) {
        result.push_back(stmt);
      } else if (isShared(stmt, levels)) {
        endRun(false);
        append(result, share(stmt, copies, levels));
      } else {
        if (const auto *declaration = stmt->as<Declare>())
          varying.insert(declaration->variable);
        run.push_back(stmt);
      }
    }
    endRun(true);
    return result;
  }

private:
  bool isUniformDeclaration(const Stmt &stmt) const {
    const auto *declaration = stmt->as<Declare>();
    return declaration && declaration->value && !varying.contains(declaration->variable) &&
           isUniform(declaration->value, varying);
  }

  bool isShared(const Stmt &stmt, unsigned levels) const {
    if (contains<Barrier>({stmt}))
      return true;
    if (const auto *loop = stmt->as<For>())
      return levels > 0 && isUniform(loop->begin, varying) && isUniform(loop->end, varying);
    const auto *branch = stmt->as<If>();
    return branch && levels > 0 && isUniform(branch->condition, varying) && contains<For>({stmt});
  }

  Block share(const Stmt &stmt, const std::vector<Copy> &copies, unsigned levels) {
    const auto *branch = stmt->as<If>();
    if (!branch || isUniform(branch->condition, varying)) {
      unsigned inner = branch || levels == 0 ? levels : levels - 1;
      Stmt shared = mapBlocks(stmt, [&](const Block &block) { return jam(block, copies, inner); });
      if (!shared->is<For>() || copies.size() == 1)
        return {shared};
      // What was asserted of one copy's loop is checked for the loop that all share.
      return {changeLoop(shared, [](For &loop) {
        for (Request &request : loop.requests)
          request.unchecked = false;
      })};
    }
    // Every thread must reach the barriers, so the condition joins the guards.
    Block result;
    std::vector<Copy> taken = copies;
    std::vector<Copy> passed = copies;
    for (auto [copy, yes, no] : llvm::zip(copies, taken, passed)) {
      Variable isTaken = makeVariable("taken", boolType(), stmt->location);
      result.push_back(
          declare(isTaken, both(copy.isActive, substitute(branch->condition, copy.values))));
      yes.isActive = reference(isTaken);
      no.isActive = both(copy.isActive, logicalNot(reference(isTaken)));
    }
    append(result, jam(branch->whenTrue, taken, levels));
    append(result, jam(branch->whenFalse, passed, levels));
    return result;
  }

  static Block guarded(const Copy &copy, Block block) {
    return copy.isActive ? guard(copy.isActive, std::move(block)) : block;
  }

  /// One copy of `run`, with its variables declared outside the guard for later statements.
  Block withLastingVariables(const Block &run, Copy &copy, const std::string &suffix) {
    Block result;
    Block pending;
    for (const Stmt &stmt : run) {
      const auto *declaration = stmt->as<Declare>();
      if (!declaration) {
        append(pending, clone({stmt}, copy.values, ids));
        continue;
      }
      append(result, guarded(copy, std::exchange(pending, {})));
      const Variable &original = declaration->variable;
      Variable own = makeVariable(original->name + suffix, substitute(original->type, copy.values),
                                  original->location);
      copy.values[original] = reference(own);
      Expr value = declaration->value ? substitute(declaration->value, copy.values) : nullptr;
      if (value && value->type->isRecord() && !value->is<Aggregate>())
        pending.push_back(assign(reference(own), std::exchange(value, nullptr), stmt->location));
      result.push_back(
          declare(own, value ? whereActive(value, copy.isActive) : nullptr, stmt->location));
    }
    append(result, guarded(copy, pending));
    return result;
  }

  VariableSet varying;
  LoopIds &ids;
};

} // namespace

bool isUniform(const Expr &expr, const VariableSet &varying) {
  auto varies = [&](const Variable &variable) { return varying.contains(variable); };
  return !analysis::mayTrap(expr) && llvm::none_of(freeVariables(expr), varies);
}

Block jam(const Block &body, const std::vector<Copy> &copies, unsigned levels, VariableSet varying,
          LoopIds &ids) {
  Block own = clone(body, {}, ids);
  varying.merge(analysis::changingVariables(own));
  for (const auto &[variable, value] : copies.front().values)
    varying.insert(variable);
  return Jammer(std::move(varying), ids).jam(own, copies, levels);
}

} // namespace hmppc::transform
