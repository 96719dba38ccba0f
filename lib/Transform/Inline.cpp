#include "hmppc/IR/Build.h"
#include "hmppc/Transform/Jumps.h"
#include "hmppc/Transform/Normalise.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::transform {

using namespace ir;

namespace {

bool passesPointer(const Expr &expr) {
  const auto *call = expr->as<Call>();
  return call && llvm::any_of(call->arguments,
                              [](const Expr &argument) { return argument->type->isPointer(); });
}

/// Whether any loop of the function carries a directive, which only the scheduler can honour.
bool hasRequests(const Function &function) {
  bool found = false;
  walk(function.body,
       [&](const Stmt &stmt) { found |= stmt->is<For>() && !stmt->as<For>()->requests.empty(); });
  return found;
}

Expr withoutPointerCasts(Expr expr) {
  while (expr->is<Convert>() && expr->type->isPointer() &&
         expr->as<Convert>()->operand->type->isPointer())
    expr = expr->as<Convert>()->operand;
  return expr;
}

class Inliner {
public:
  Block inlineInto(const Block &block, LoopIds &ids) {
    bool mayBeJumpedOver = contains<Label, Case>(block);
    Block result;
    for (const Stmt &stmt : block) {
      Block expanded = expand(stmt, ids);
      bool addsDeclarations = expanded.size() > 1 && !stmt->is<Declare>();
      append(result, mayBeJumpedOver && addsDeclarations ? Block{once(expanded)} : expanded);
    }
    return result;
  }

private:
  Block expand(const Stmt &stmt, LoopIds &ids) {
    if (const auto *loop = stmt->as<While>()) {
      bool advancesByCall = false;
      walkExprs(loop->advance, [&](const Expr &expr) { advancesByCall |= passesPointer(expr); });
      if (advancesByCall)
        return inlineInto(unfoldHeader(stmt), ids);
    }
    Block result;
    auto replaceCall = [&](const Expr &expr) {
      const auto *call = expr->as<Call>();
      if (!call)
        return expr;
      auto callee = prepared(call->callee);
      if (passesPointer(expr) || (hasRequests(*callee) && isWholeValue(expr, stmt)))
        return expandCall(*callee, call->arguments, expr->location, result, ids);
      return makeExpr(expr->type, Call{callee, call->arguments}, expr->location);
    };
    Stmt replaced = mapOperands(stmt, [&](const Expr &root) { return rewrite(root, replaceCall); });
    if (!stmt->is<Evaluate>())
      result.push_back(
          mapBlocks(replaced, [&](const Block &inner) { return inlineInto(inner, ids); }));
    return result;
  }

  static bool isWholeValue(const Expr &call, const Stmt &stmt) {
    return (stmt->is<Assign>() && stmt->as<Assign>()->value == call) ||
           (stmt->is<Declare>() && stmt->as<Declare>()->value == call);
  }

  static Expr expandCall(const Function &callee, const std::vector<Expr> &arguments,
                         const Location &location, Block &out, LoopIds &ids) {
    Substitution values;
    // Scalars come first, because the types of pointers may mention them.
    for (bool pointers : {false, true}) {
      for (auto [parameter, argument] : llvm::zip(callee.parameters, arguments)) {
        const Variable &formal = parameter.variable;
        if (formal->type->isPointer() != pointers)
          continue;
        Variable local = makeVariable(formal->name, substitute(formal->type, values), location);
        out.push_back(declare(local, withoutPointerCasts(argument), location));
        values[formal] = reference(local);
      }
    }
    Variable result;
    if (!callee.result->isVoid()) {
      result = makeVariable(callee.name + "_result", substitute(callee.result, values), location);
      out.push_back(declare(result, nullptr, location));
    }
    append(out, clone(withoutReturns(callee.body, result), values, ids));
    return result ? reference(result, location) : constant(0);
  }

  std::shared_ptr<const Function> prepared(const std::shared_ptr<const Function> &helper) {
    auto &known = helpers[helper];
    if (!known) {
      Function copy = *helper;
      LoopIds ids(copy.body);
      copy.body = inlineInto(copy.body, ids);
      forwardCopies(copy);
      removeDeadCode(copy);
      known = std::make_shared<const Function>(std::move(copy));
    }
    return known;
  }

  std::map<std::shared_ptr<const Function>, std::shared_ptr<const Function>> helpers;
};

} // namespace

void inlineHelpers(Function &function) {
  LoopIds ids(function.body);
  Block body = Inliner().inlineInto(function.body, ids);
  if (function.result->isVoid()) {
    function.body = withoutReturns(body, nullptr);
    return;
  }
  Variable result = makeVariable(function.name + "_result", function.result, function.location);
  function.body = {declare(result, nullptr, function.location)};
  append(function.body, withoutReturns(body, result));
  function.body.push_back(makeStmt(Return{reference(result)}, function.location));
}

} // namespace hmppc::transform
