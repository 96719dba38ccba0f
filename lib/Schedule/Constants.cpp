#include "hmppc/Schedule/Constants.h"

#include "hmppc/Analysis/PointsTo.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Print.h"
#include "hmppc/IR/Simplify.h"
#include "hmppc/Support/Limits.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MathExtras.h>

namespace hmppc::schedule {

using namespace ir;

namespace {

/// Of a card's 64 KiB, nvcc needs some for constants of its own.
constexpr int64_t mostConstantBytes = int64_t{60} * 1024;

/// How many bytes from the parameter's address on hold all that is read, if that is a constant.
std::optional<int64_t> bytesRead(const ParameterUse &use) {
  if (!use.footprint || (use.premise && constantValue(simplify(use.premise)) != 1))
    return std::nullopt;
  int64_t elements = 0;
  for (const Span &span : use.footprint->read) {
    auto first = constantValue(simplify(span.first));
    auto last = constantValue(simplify(span.last));
    if (!first || !last || *first < 0)
      return std::nullopt;
    elements = std::max(elements, *last + 1);
  }
  return llvm::SaturatingMultiply<uint64_t>(elements,
                                            *constantBytes(innermostElement(use.parameter->type)));
}

class ConstantPlanner {
public:
  ConstantPlanner(const Function &function, const std::vector<ParameterUse> &uses, Target target,
                  Diagnostics &diagnostics)
      : function(function), uses(uses), target(target), diagnostics(diagnostics),
        pointsTo(function) {}

  void place(const Expr &subject, const Location &location) {
    if (constantValue(subject) ||
        (!subject->type->isPointer() && pointsTo.isParameter(referencedVariable(subject)))) {
      diagnostics.explain(location, nameOf(target) + ": '" + toString(subject) +
                                        "' is passed by value, which is through constant memory");
      return;
    }
    analysis::VariableSet objects =
        pointsTo.objectsAt(subject->type->isPointer() ? index(subject, constant(0)) : subject);
    std::optional<std::string> fault =
        "'" + toString(subject) +
        "' is not an argument of the codelet or a file-scope array; move it to file scope";
    for (auto [position, parameter] : llvm::enumerate(function.parameters))
      if (objects == analysis::VariableSet{parameter.variable})
        fault = placeParameter(position, location);
    if (fault)
      diagnostics.warn(Warning::IgnoredDirective, location,
                       "'constantmemory' is not applied: " + *fault);
  }

  ConstantPlan plan;

private:
  std::optional<std::string> placeParameter(unsigned position, const Location &location) {
    const Parameter &parameter = function.parameters[position];
    const Variable &array = parameter.variable;
    if (plan.bytes.contains(array))
      return std::nullopt;
    if (uses[position].isWritten)
      return "the codelet writes '" + array->name + "'";
    auto rowBytes = static_cast<int64_t>(constantBytes(array->type->element).value_or(0));
    std::optional<int64_t> read = rowBytes > 0 ? bytesRead(uses[position]) : std::nullopt;
    std::optional<int64_t> rows =
        parameter.declaredRows ? constantValue(simplify(parameter.declaredRows)) : std::nullopt;
    if (read)
      rows = std::max<int64_t>(1, llvm::divideCeilSigned(*read, rowBytes));
    if (!rows || *rows <= 0 || rowBytes == 0)
      return "the size of '" + array->name + "' is not a constant; declare it with one";
    uint64_t bytes = llvm::SaturatingMultiply<uint64_t>(*rows, rowBytes);
    if (bytes > uint64_t(left))
      return llvm::formatv("'{0}' needs {1} bytes of constant memory, and {2} are left",
                           array->name, bytes, left);
    left -= static_cast<int64_t>(llvm::alignTo(bytes, limits::constantAlignment));
    plan.bytes[array] = static_cast<int64_t>(bytes);
    if (!read) {
      auto bound = [&](bool isStart) {
        return makeExpr(longType(), BufferBytes{position, isStart});
      };
      plan.conditions.push_back(lessEqual(constant(0), bound(true)));
      plan.conditions.push_back(lessEqual(bound(false), constant(plan.bytes[array], longType())));
    }
    diagnostics.explain(location,
                        nameOf(target) + llvm::formatv(": '{0}' takes {1} bytes of constant memory",
                                                       array->name, bytes));
    return std::nullopt;
  }

  const Function &function;
  const std::vector<ParameterUse> &uses;
  Target target;
  Diagnostics &diagnostics;
  analysis::PointsTo pointsTo;
  int64_t left = mostConstantBytes;
};

} // namespace

Function ConstantPlan::appliedTo(Function function) const {
  for (Parameter &parameter : function.parameters)
    if (auto found = bytes.find(parameter.variable); found != bytes.end())
      parameter.constantBytes = found->second;
  return function;
}

ConstantPlan planConstants(const Function &function, const std::vector<ParameterUse> &uses,
                           Target target, Diagnostics &diagnostics) {
  ConstantPlanner planner(function, uses, target, diagnostics);
  walk(function.body, [&](const Stmt &stmt) {
    const auto *mark = stmt->as<Mark>();
    if (mark && mark->kind == Mark::Kind::Constant && mark->onlyFor.value_or(target) == target)
      planner.place(mark->subject, stmt->location);
  });
  return planner.plan;
}

} // namespace hmppc::schedule
