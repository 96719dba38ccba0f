#include "hmppc/IR/Build.h"
#include "hmppc/IR/External.h"
#include "hmppc/IR/Walk.h"
#include "hmppc/Transform/Externals.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::transform {

using namespace ir;

namespace {

using Fields = std::vector<Expr>;

constexpr const char *fieldNames[] = {"domain",      "planes", "rows", "columns", "sign",
                                      "keeps_input", "in",     "out",  "exists"};
constexpr auto input = static_cast<size_t>(PlanField::Input);
constexpr auto output = static_cast<size_t>(PlanField::Output);
constexpr auto exists = static_cast<size_t>(PlanField::Exists);

Type typeOf(size_t field, const Type &plan) {
  return field == input || field == output ? pointerTo(floatingType(precisionOfPlan(plan)))
                                           : intType();
}

/// A test of a plan may take it for a pointer to `void`.
Expr planIn(const Expr &expr) {
  if (precisionOfPlan(expr->type))
    return expr;
  const auto *cast = expr->as<Convert>();
  return cast && expr->type->isPointer() ? planIn(cast->operand) : nullptr;
}

class PlanResolver {
public:
  Block resolve(const Block &block) {
    Block result;
    for (const Stmt &stmt : block) {
      here = stmt->location;
      append(result, resolve(stmt));
    }
    return result;
  }

  std::optional<Refusal> refusal;

private:
  void refuse() {
    if (!refusal)
      refusal = {here, "a plan of FFTW's can only be made, copied, tested for null, executed and "
                       "destroyed on a device; keep each in a plain local variable"};
  }

  Block resolve(const Stmt &stmt) {
    const auto *declaration = stmt->as<Declare>();
    const auto *store = stmt->as<Assign>();
    const Call *call = externalCallIn(stmt);
    if (declaration && precisionOfPlan(declaration->variable->type))
      return declarePlan(*declaration);
    if (store && precisionOfPlan(store->place->type))
      return assignPlan(*store);
    if (call && call->callee->external->kind == External::Kind::ExecutePlan)
      return {execute(*call)};
    Stmt changed = mapOperands(stmt, [&](const Expr &operand) { return withoutPlans(operand); });
    return {mapBlocks(changed, [&](const Block &inner) { return resolve(inner); })};
  }

  Block declarePlan(const Declare &declaration) {
    const Variable &plan = declaration.variable;
    Fields values = declaration.value ? fieldsOf(declaration.value) : Fields(std::size(fieldNames));
    Block result;
    for (auto [field, value] : llvm::enumerate(values)) {
      Variable own = makeVariable(plan->name + "_" + fieldNames[field], typeOf(field, plan->type),
                                  plan->location);
      result.push_back(declare(own, value, here));
      variables[plan].push_back(reference(own));
    }
    return result;
  }

  Block assignPlan(const Assign &store) {
    Block result;
    for (auto [place, value] : llvm::zip_equal(fieldsOf(store.place), fieldsOf(store.value)))
      result.push_back(assign(place, value, here));
    return result;
  }

  Stmt execute(const Call &call) {
    Fields fields = fieldsOf(call.arguments.front());
    fields.resize(call.arguments.size() == 1 ? exists : input);
    for (const Expr &array : llvm::drop_begin(call.arguments))
      fields.push_back(withoutPlans(array));
    return makeStmt(Evaluate{externalCall(call.callee->name, {External::Kind::Transform},
                                          voidType(), fields, call.callee->location)},
                    here);
  }

  Fields fieldsOf(const Expr &plan) {
    if (auto found = variables.find(referencedVariable(plan)); found != variables.end())
      return found->second;
    Fields fields;
    if (externalOf(plan)) {
      for (const Expr &argument : plan->as<Call>()->arguments)
        fields.push_back(withoutPlans(argument));
    } else if (const auto *choice = plan->as<Select>()) {
      for (auto [first, second] :
           llvm::zip_equal(fieldsOf(choice->whenTrue), fieldsOf(choice->whenFalse)))
        fields.push_back(sameExpr(first, second)
                             ? first
                             : select(withoutPlans(choice->condition), first, second));
    } else {
      if (!plan->is<IntegerConstant>())
        refuse();
      for (size_t field = 0; field < std::size(fieldNames); ++field)
        fields.push_back(makeExpr(typeOf(field, plan->type), IntegerConstant{0}));
    }
    return fields;
  }

  /// Whatever else is done with a plan only asks whether it is null.
  Expr withoutPlans(const Expr &expr) {
    if (precisionOfPlan(expr->type))
      return fieldsOf(expr)[exists];
    const auto *test = expr->as<Binary>();
    if (test && (test->op == BinaryOp::Equal || test->op == BinaryOp::NotEqual))
      for (const auto &[side, other] :
           {std::pair(test->left, test->right), {test->right, test->left}})
        if (planIn(side) && other->is<IntegerConstant>())
          return binary(test->op, withoutPlans(planIn(side)), constant(0), expr->location);
    bool takesTruths = expr->is<Unary>() || expr->is<Select>() ||
                       expr->type->kind == TypeNode::Kind::Bool ||
                       (test && (test->op == BinaryOp::And || test->op == BinaryOp::Or));
    return mapOperands(expr, [&](const Expr &operand) {
      if (precisionOfPlan(operand->type) && !takesTruths)
        refuse();
      return withoutPlans(operand);
    });
  }

  std::map<Variable, Fields> variables;
  Location here;
};

} // namespace

std::optional<Refusal> resolvePlans(Function &function) {
  PlanResolver resolver;
  function.body = resolver.resolve(function.body);
  return resolver.refusal;
}

} // namespace hmppc::transform
