#include "hmppc/Analysis/ParameterUses.h"

#include "ClosedForms.h"
#include "Footprints.h"
#include "StoredIntegers.h"
#include "Tables.h"
#include "hmppc/Analysis/Coverage.h"
#include "hmppc/Analysis/Satisfiable.h"
#include "hmppc/Analysis/Strides.h"
#include "hmppc/IR/Build.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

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

/// Whether the body is sure to go beyond the declared extents for some values of its parameters.
bool mayExceedDeclarator(const Parameter &parameter, const ParameterUse &use) {
  Expr declared = multiply(convert(parameter.declaredRows, longType()),
                           elementCount(parameter.variable->type->element));
  return llvm::any_of(use.touched, [&](const Span &span) {
    return maySatisfy({span.condition, lessEqual(declared, span.last)});
  });
}

/// `p < end` and `end - p` take two parameters to point into one array, but each gets a buffer.
void noteComparison(const Binary &node, const Location &location, const PointsTo &pointsTo,
                    std::vector<ParameterUse> &uses) {
  auto usesOf = [&](const Expr &pointer) {
    VariableSet objects =
        pointsTo.objectsAt(makeExpr(pointer->type->element, Index{pointer, constant(0)}));
    std::vector<ParameterUse *> found;
    for (ParameterUse &use : uses)
      if (objects.contains(use.parameter))
        found.push_back(&use);
    return found;
  };
  std::vector<ParameterUse *> left = usesOf(node.left);
  std::vector<ParameterUse *> right = usesOf(node.right);
  if (left.empty() || right.empty() || (left.size() == 1 && left == right))
    return;
  for (ParameterUse *use : llvm::concat<ParameterUse *>(left, right))
    use->footprint.reset();
  if (llvm::any_of(left, [&](ParameterUse *use) { return llvm::is_contained(right, use); }))
    return;

  // `in == out` is sound if equal pointers make the runtime see an overlap, and run the original.
  auto isParameter = [&](const Expr &side) {
    return pointsTo.isParameter(referencedVariable(side));
  };
  auto disturbs = [](const ParameterUse *writer, const ParameterUse *other) {
    return writer->isWritten && (other->isRead || other->isWritten);
  };
  if (node.op >= BinaryOp::Equal && isParameter(node.left) && isParameter(node.right) &&
      (disturbs(left[0], right[0]) || disturbs(right[0], left[0])))
    return;
  left[0]->comparedWith = right[0]->parameter;
  left[0]->comparedAt = location.isKnown() ? location : left[0]->parameter->location;
}

void noteComparisons(const Block &body, const PointsTo &pointsTo, std::vector<ParameterUse> &uses) {
  walk(body, [&](const Stmt &stmt) {
    auto check = [&](const Expr &expr) {
      const auto *node = expr->as<Binary>();
      if (node && node->left->type->isPointer() && node->op <= BinaryOp::NotEqual)
        noteComparison(*node, stmt->location, pointsTo, uses);
    };
    forEachOperand(stmt, [&](const Expr &operand) { walk(operand, check); });
  });
}

std::vector<ParameterUse> usesOverScalars(const Function &function) {
  PointsTo pointsTo(function);
  Context context(pointsTo, nullptr);
  Block body = inClosedForm(function);
  pointsTo.learn(body);
  AccessList list = collectAccesses(body, context);
  std::vector<ParameterUse> uses;
  for (const Parameter &parameter : function.parameters) {
    ParameterUse &use = uses.emplace_back(ParameterUse{parameter.variable});
    for (const Access &access : list.accesses)
      if (access.object == parameter.variable)
        (access.isWrite() ? use.isWritten : use.isRead) = true;
  }
  findFootprints(body, list, pointsTo, uses);
  for (auto [parameter, use] : llvm::zip_equal(function.parameters, uses))
    if (parameter.isTable)
      describeTable(body, list, pointsTo, uses, use);
  noteComparisons(body, pointsTo, uses);
  for (auto [parameter, use] : llvm::zip_equal(function.parameters, uses)) {
    use.isOverwritten = use.isWritten && parameter.declaredRows &&
                        !mayExceedDeclarator(parameter, use) &&
                        isOverwritten(parameter, body, context);
    if (use.isRead && !use.filled.empty() && !writesBeforeReading(body, use.parameter, context))
      use.filled.clear();
  }
  return uses;
}

} // namespace

std::vector<ParameterUse> parameterUses(const Function &function) {
  std::vector<ParameterUse> uses = usesOverScalars(function);
  // Stored integers come second, because the host cannot read them at every call.
  auto needsBounds = [&](size_t index) {
    return uses[index].parameter->type->isPointer() && !uses[index].footprint &&
           !function.parameters[index].declaredRows;
  };
  if (llvm::none_of(llvm::seq(uses.size()), needsBounds))
    return uses;
  auto [named, integers] = nameStoredIntegers(function, uses);
  if (integers.empty())
    return uses;
  std::vector<ParameterUse> wider = usesOverScalars(named);
  for (size_t index : llvm::seq(uses.size())) {
    // The reads that got names are missing from the new footprint.
    bool holdsOne = llvm::is_contained(
        llvm::map_range(integers, std::mem_fn(&StoredInteger::parameter)), index);
    if (!needsBounds(index) || holdsOne || !wider[index].footprint)
      continue;
    uses[index] = std::move(wider[index]);
    uses[index].storedIntegers = integers;
  }
  return uses;
}

} // namespace hmppc::analysis
