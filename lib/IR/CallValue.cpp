#include "hmppc/IR/CallValue.h"

#include "hmppc/IR/Build.h"
#include "hmppc/IR/Walk.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::ir {
namespace {

constexpr int mostStatements = 24;
constexpr unsigned largestValue = 200;

/// Follows each path through a helper, with the values of its variables.
class PathReader {
public:
  Expr resultOf(const Block &block, Substitution values) {
    for (auto stmt = block.begin(); stmt != block.end() && statementsLeft-- > 0; ++stmt) {
      if (const auto *exit = (*stmt)->as<Return>())
        return valueOf(exit->value, values);
      if (const auto *branch = (*stmt)->as<If>())
        return resultOf(*branch, Block(stmt + 1, block.end()), values);
      if (!define(*stmt, values))
        break;
    }
    return nullptr;
  }

private:
  Expr resultOf(If branch, const Block &rest, const Substitution &values) {
    append(branch.whenTrue, rest);
    append(branch.whenFalse, rest);
    Expr condition = valueOf(branch.condition, values);
    Expr whenTrue = resultOf(branch.whenTrue, values);
    Expr whenFalse = resultOf(branch.whenFalse, values);
    return condition && whenTrue && whenFalse ? select(condition, whenTrue, whenFalse) : nullptr;
  }

  static bool define(const Stmt &stmt, Substitution &values) {
    auto [variable, value] = definitionIn(stmt);
    if (!variable || !isScalar(variable->type))
      return false;
    if (!value)
      return true;
    Expr known = valueOf(value, values);
    values[variable] = known;
    return known != nullptr;
  }

  static bool isScalar(const Type &type) { return !type->element && !type->isRecord(); }

  /// Null if it uses a variable that is not set or a pointer, or grows too large.
  static Expr valueOf(const Expr &expr, const Substitution &values) {
    bool isKnown = expr != nullptr;
    if (expr)
      walk(expr, [&](const Expr &part) {
        Variable variable = referencedVariable(part);
        isKnown &= isScalar(part->type) && (!variable || values.contains(variable));
      });
    if (!isKnown)
      return nullptr;
    Expr value = substitute(expr, values);
    return nodeCount(value) <= largestValue ? value : nullptr;
  }

  int statementsLeft = mostStatements;
};

} // namespace

Expr valueOfCall(const Expr &expr) {
  const auto *call = expr->as<Call>();
  if (!call)
    return nullptr;
  Substitution values;
  for (auto [parameter, argument] : llvm::zip(call->callee->parameters, call->arguments))
    values[parameter.variable] = argument;
  return PathReader().resultOf(call->callee->body, values);
}

} // namespace hmppc::ir
