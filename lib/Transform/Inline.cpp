#include "hmppc/Analysis/Effects.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/External.h"
#include "hmppc/Support/Limits.h"
#include "hmppc/Transform/Jumps.h"
#include "hmppc/Transform/Normalise.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace hmppc::transform {

using namespace ir;

namespace {

bool passesPointer(const Expr &expr) {
  const auto *call = expr->as<Call>();
  return call && llvm::any_of(call->arguments,
                              [](const Expr &argument) { return argument->type->isPointer(); });
}

/// Only the scheduler can honour a directive, or find room for a large variable.
bool needsScheduler(const Function &function) {
  bool found = contains<Set, Mark>(function.body) || analysis::declaresLargeVariable(function.body);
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
      walkExprs(loop->advance, [&](const Expr &expr) {
        advancesByCall |= passesPointer(expr) || reachesExternalEffects(expr);
      });
      if (advancesByCall)
        return inlineInto(unfoldHeader(stmt), ids);
    }
    Block result;
    auto replaceCall = [&](const Expr &expr) {
      const auto *call = expr->as<Call>();
      if (!call || call->callee->external)
        return expr;
      auto callee = prepared(call->callee);
      if (passesPointer(expr) || reachesExternalEffects(expr) ||
          (needsScheduler(*callee) && isWholeValue(expr, stmt)))
        return expandCall(*callee, call->arguments, expr->location, result, ids);
      return makeExpr(expr->type, Call{callee, call->arguments}, expr->location);
    };
    Stmt replaced = mapOperands(stmt, [&](const Expr &root) { return rewrite(root, replaceCall); });
    if (!stmt->is<Evaluate>() || externalCallIn(stmt))
      result.push_back(
          mapBlocks(replaced, [&](const Block &inner) { return inlineInto(inner, ids); }));
    return result;
  }

  static bool isWholeValue(const Expr &call, const Stmt &stmt) {
    return (stmt->is<Evaluate>() && stmt->as<Evaluate>()->call == call) ||
           (stmt->is<Assign>() && stmt->as<Assign>()->value == call) ||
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

/// Measures functions as they will be after inlining, each of them once.
class Surveyor {
public:
  struct Extent {
    int64_t operations = 0;
    int64_t inlined = 0; ///< Those of them that come from helpers.
    unsigned loops = 0;  ///< Within one another.
    bool needsScheduler = false;
  };

  Extent survey(const Block &block) {
    Extent whole;
    auto include = [&](const Extent &part, unsigned loopsAround) {
      whole.operations += part.operations;
      whole.inlined += part.inlined;
      whole.loops = std::max(whole.loops, part.loops + loopsAround);
      whole.needsScheduler |= part.needsScheduler;
    };
    for (const Stmt &stmt : block) {
      const auto *loop = stmt->as<For>();
      forEachBlock(stmt, [&](const Block &inner) { include(survey(inner), loop ? 1 : 0); });
      forEachOperand(stmt, [&](const Expr &operand) {
        walk(operand, [&](const Expr &expr) { include(survey(expr), 0); });
      });
      if (!refusal && whole.loops > limits::deepestLoops)
        refusal = {stmt->location,
                   llvm::formatv("counted loops nest more than {0} deep; join some of them",
                                 limits::deepestLoops)};
      if (!refusal && whole.inlined > limits::largestExpansion)
        refusal = {stmt->location,
                   llvm::formatv(
                       "inlining the helpers with pointers, directives or large variables "
                       "would add more than {0} operations; call them from loops, or pass values",
                       limits::largestExpansion)};
      if (refusal)
        return {};
    }
    return whole;
  }

  std::optional<Refusal> refusal;

private:
  Extent survey(const Expr &expr) {
    const auto *call = expr->as<Call>();
    if (!call)
      return {.operations = 1};
    if (!helpers.contains(call->callee.get())) {
      Extent whole = survey(call->callee->body);
      whole.needsScheduler |= needsScheduler(*call->callee);
      helpers.emplace(call->callee.get(), whole);
    }
    Extent helper = helpers.at(call->callee.get());
    helper.inlined = helper.operations;
    bool isInlined = passesPointer(expr) || helper.needsScheduler || reachesExternalEffects(expr);
    return isInlined ? helper : Extent{.operations = 1};
  }

  std::map<const Function *, Extent> helpers;
};

} // namespace

std::optional<Refusal> checkInlining(const Function &function) {
  Surveyor surveyor;
  surveyor.survey(function.body);
  return surveyor.refusal;
}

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
