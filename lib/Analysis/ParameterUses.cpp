#include "hmppc/Analysis/ParameterUses.h"

#include "Accesses.h"
#include "hmppc/Analysis/Coverage.h"
#include "hmppc/Analysis/Satisfiable.h"
#include "hmppc/Analysis/Strides.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Loops.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::analysis {

using namespace ir;

namespace {

/// Loops that read every element of the parameter's declared extents.
Stmt readEverything(const Parameter &parameter) {
  std::vector<For> loops;
  Expr place = reference(parameter.variable);
  for (Expr extent = parameter.declaredRows; extent; extent = place->type->extent) {
    Variable counter = makeVariable("element", longType());
    loops.push_back({0, counter, constant(0, longType()), convertExactly(extent, longType())});
    place = index(place, reference(counter));
  }
  Stmt reader = declare(makeVariable("value", place->type), place);
  for (For &loop : llvm::reverse(loops)) {
    loop.body = {reader};
    reader = makeStmt(loop);
  }
  return reader;
}

bool isOverwritten(const Parameter &parameter, Block body, const Context &context) {
  body.insert(body.end() - body.back()->is<Return>(), readEverything(parameter));
  return writesBeforeReading(body, parameter.variable, context);
}

/// The access in the iteration where it probably goes farthest. Any iteration would be sound.
std::optional<Reach> farthestReach(const Access &access, const Parameter &parameter,
                                   const PointsTo &pointsTo) {
  const Position &position = access.position;
  Expr last = position.offset.toExpr(longType());
  Expr condition = allOf(access.domain);
  Expr declared = convert(parameter.declaredRows, longType());
  Expr isBeyond =
      position.isReshaped
          ? lessEqual(multiply(declared, elementCount(parameter.variable->type->element)), last)
          : lessEqual(declared, position.subscripts.front().toExpr(longType()));
  for (const For &loop : llvm::reverse(access.headers)) {
    auto slope = Polynomial::of(last).coefficientOf(loop.counter);
    bool falls = slope && slope->isConstant() && slope->constant() < 0;
    Substitution end{{loop.counter, falls == (loop.step > 0) ? loop.begin : lastCounter(loop)}};
    for (Expr *expr : {&last, &condition, &isBeyond})
      *expr = simplify(substitute(*expr, end));
  }
  auto isIntegerParameter = [&](const Variable &variable) {
    return pointsTo.isParameter(variable) && variable->type->isInteger();
  };
  Expr whole = allOf({condition, last});
  bool isPlain = !mayTrap(whole) && llvm::all_of(freeVariables(whole), isIntegerParameter);
  walk(whole, [&](const Expr &part) {
    const auto *node = part->as<Binary>();
    isPlain &=
        part->type->isInteger() && !part->is<MathCall>() && !(node && node->op >= BinaryOp::Min);
  });
  if (!isPlain || !maySatisfy({condition, isBeyond}))
    return std::nullopt;
  return Reach{condition, last};
}

bool mayHaveWrapped(const Position &position) {
  return llvm::any_of(position.subscripts,
                      [](const Polynomial &subscript) { return subscript.mayHaveWrapped(); });
}

void keepFarther(std::vector<Reach> &reaches, const Reach &reach) {
  for (Reach &known : reaches) {
    Polynomial gain = Polynomial::of(reach.last) - Polynomial::of(known.last);
    if (gain.isConstant() && sameExpr(known.condition, reach.condition)) {
      known = gain.constant() > 0 ? reach : known;
      return;
    }
  }
  reaches.push_back(reach);
}

} // namespace

std::vector<ParameterUse> parameterUses(const Function &function) {
  PointsTo pointsTo(function);
  Context context(pointsTo, nullptr);
  AccessList list = collectAccesses(function.body, context);
  std::vector<ParameterUse> uses;
  for (const Parameter &parameter : function.parameters) {
    ParameterUse &use = uses.emplace_back(ParameterUse{parameter.variable});
    for (const Access &access : list.accesses) {
      if (access.object != parameter.variable)
        continue;
      (access.isWrite() ? use.isWritten : use.isRead) = true;
      if (parameter.declaredRows && access.isCertain && access.position.isKnown &&
          !mayHaveWrapped(access.position))
        if (auto reach = farthestReach(access, parameter, pointsTo))
          keepFarther(use.reaches, *reach);
    }
    use.isOverwritten = use.isWritten && parameter.declaredRows && use.reaches.empty() &&
                        isOverwritten(parameter, function.body, context);
  }
  return uses;
}

} // namespace hmppc::analysis
