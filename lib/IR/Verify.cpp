#include "hmppc/IR/Verify.h"

#include "hmppc/IR/Build.h"
#include "hmppc/IR/Print.h"
#include "hmppc/IR/Printer.h"
#include "hmppc/IR/Walk.h"
#include "hmppc/Support/Diagnostics.h"

#include <llvm/Support/SaveAndRestore.h>

namespace hmppc::ir {
namespace {

bool isIntegral(const Type &type) {
  return type->isInteger() || type->kind == TypeNode::Kind::Bool;
}

bool isScalar(const Type &type) {
  return isIntegral(type) || type->isFloating() || type->isPointer();
}

bool isPlace(const Expr &expr) {
  if (const auto *member = expr->as<Member>())
    return isPlace(member->base);
  return expr->is<Reference>() || expr->is<Index>();
}

/// Like `sameType`, but run-time extents may be spelled differently. Across a call, a constant may
/// stand for one.
bool agree(const Type &left, const Type &right, bool isAcrossCall = false) {
  if (left->kind != right->kind || !left->element)
    return sameType(left, right);
  if (left->isArray()) {
    const std::optional<int64_t> leftExtent = constantValue(left->extent);
    const std::optional<int64_t> rightExtent = constantValue(right->extent);
    if (leftExtent != rightExtent && (!isAcrossCall || (leftExtent && rightExtent)))
      return false;
  }
  return agree(left->element, right->element, isAcrossCall);
}

class Verifier {
public:
  Verifier(const Function &function, llvm::StringRef pass, std::set<const Function *> &verified)
      : function(function), pass(pass), verified(verified) {}

  void run() {
    if (!verified.insert(&function).second)
      return;
    for (const Parameter &parameter : function.parameters) {
      declare(parameter.variable);
      fixed.insert(parameter.variable);
    }
    check(function.body);
    for (const std::string &target : targets)
      require(labels.contains(target), "there is no label '" + target + "'");
  }

private:
  void require(bool holds, const llvm::Twine &fault, const Expr &culprit = nullptr) const {
    if (!holds)
      internalError("invalid IR after '" + pass + "': " + fault +
                    (culprit ? ": " + toString(culprit) : "") + "\n" + toString(function));
  }

  void declare(const Variable &variable) {
    require(declared.insert(variable).second, "'" + variable->name + "' is declared twice");
    inScope.insert(variable);
  }

  void checkVisible(const Variable &variable) const {
    require(inScope.contains(variable), "'" + variable->name + "' is used out of its scope");
  }

  void checkValue(const Expr &expr, const Type &type, bool isAcrossCall = false) {
    check(expr);
    if (!agree(expr->type, type, isAcrossCall))
      require(false, "expected '" + toString(type) + "', not '" + toString(expr->type) + "'", expr);
  }

  void checkCondition(const Expr &expr) {
    check(expr);
    require(isScalar(expr->type), "a condition is not a scalar", expr);
  }

  void checkCall(const Function &callee, const std::vector<Expr> &arguments) {
    require(arguments.size() == callee.parameters.size(),
            "'" + callee.name + "' gets the wrong number of arguments");
    for (size_t position = 0; position < arguments.size(); ++position)
      checkValue(arguments[position], callee.parameters[position].variable->type, true);
    Verifier(callee, pass, verified).run();
  }

  void checkChangeable(const Expr &place) const {
    require(isPlace(place), "this is not a place", place);
    require(!fixed.contains(owningVariable(place)), "a parameter or a counter may change", place);
  }

  void checkBinary(const Expr &expr, const Binary &operation) const {
    const Type &left = operation.left->type;
    const BinaryOp op = operation.op;
    require(isScalar(left) && isScalar(operation.right->type), "an operand is not a scalar", expr);
    const bool isLogical = op == BinaryOp::And || op == BinaryOp::Or;
    const bool isShift = op == BinaryOp::ShiftLeft || op == BinaryOp::ShiftRight;
    require(isLogical || isShift || agree(left, operation.right->type),
            "the operands differ in type", expr);
    require(isLogical || left->isPointer() || left->bits >= 32, "an operand is not promoted", expr);
    const bool givesTruth = isLogical || (op >= BinaryOp::Less && op <= BinaryOp::NotEqual);
    const Type result = givesTruth ? intType() : left->isPointer() ? longType() : left;
    require(sameType(expr->type, result), "the result has the wrong type", expr);
  }

  void check(const Expr &expr) {
    require(expr && expr->type, "an expression or its type is missing");
    if (const auto *call = expr->as<Call>())
      return checkCall(*call->callee, call->arguments);
    forEachOperand(expr, [&](const Expr &operand) { check(operand); });

    if (const auto *use = expr->as<Reference>()) {
      checkVisible(use->variable);
      require(agree(expr->type, use->variable->type), "a reference has the wrong type", expr);
    } else if (const auto *element = expr->as<Index>()) {
      const Type &base = element->base->type;
      require(base->element && agree(expr->type, base->element) && isIntegral(element->index->type),
              "a subscript has the wrong type", expr);
      for (Type row = expr->type; row->isArray(); row = row->element)
        check(row->extent);
    } else if (const auto *member = expr->as<Member>()) {
      const Type &base = member->base->type;
      require(base->isRecord() && member->field < base->record->fields.size(),
              "there is no such field");
    } else if (const auto *address = expr->as<AddressOf>()) {
      checkChangeable(address->place);
      require(expr->type->isPointer() && agree(expr->type->element, address->place->type),
              "an address has the wrong type", expr);
    } else if (const auto *operation = expr->as<Binary>()) {
      checkBinary(expr, *operation);
    } else if (const auto *choice = expr->as<Select>()) {
      require(agree(expr->type, choice->whenTrue->type) &&
                  agree(expr->type, choice->whenFalse->type),
              "the alternatives differ in type", expr);
    } else if (const auto *conversion = expr->as<Convert>()) {
      require(isScalar(expr->type) && isScalar(conversion->operand->type),
              "only scalars are converted", expr);
    }
  }

  void check(const Block &block) {
    for (const Stmt &stmt : block)
      check(stmt);
    for (const Stmt &stmt : block) {
      if (const auto *declaration = stmt->as<Declare>())
        inScope.erase(declaration->variable);
    }
  }

  void checkFor(const For &loop) {
    const Type &type = loop.counter->type;
    require(type->isInteger() && type->bits >= 32 && loop.step != 0,
            "loop '" + loop.counter->name + "' has a bad counter or step");
    checkValue(loop.begin, type);
    checkValue(loop.end, type);
    declare(loop.counter);
    fixed.insert(loop.counter);
    const llvm::SaveAndRestore inner(jumps, {.mayContinue = true});
    check(loop.body);
    inScope.erase(loop.counter);
  }

  void checkWhile(const While &loop) {
    checkCondition(loop.condition);
    for (const Stmt &stmt : loop.advance)
      require(stmt->is<Assign>() || stmt->is<Evaluate>(), "a loop advances by more than effects");
    check(loop.advance);
    const llvm::SaveAndRestore inner(jumps, {true, true, jumps.mayHaveCase});
    check(loop.body);
  }

  void check(const Stmt &stmt) {
    require(stmt != nullptr, "a statement is missing");
    if (const auto *declaration = stmt->as<Declare>()) {
      declare(declaration->variable);
      if (declaration->value)
        checkValue(declaration->value, declaration->variable->type);
      if (declaration->storage == Storage::Scratch)
        check(declaration->bytes);
    } else if (const auto *assign = stmt->as<Assign>()) {
      check(assign->place);
      checkChangeable(assign->place);
      require(!assign->place->type->isArray(), "an array is assigned", assign->place);
      checkValue(assign->value, assign->place->type);
    } else if (const auto *branch = stmt->as<If>()) {
      checkCondition(branch->condition);
      check(branch->whenTrue);
      check(branch->whenFalse);
    } else if (const auto *counted = stmt->as<For>()) {
      checkFor(*counted);
    } else if (const auto *loop = stmt->as<While>()) {
      checkWhile(*loop);
    } else if (const auto *choice = stmt->as<Switch>()) {
      check(choice->value);
      const llvm::SaveAndRestore inner(jumps, {true, jumps.mayContinue, true});
      check(choice->body);
    } else if (const auto *label = stmt->as<Label>()) {
      require(labels.insert(label->name).second, "label '" + label->name + "' is defined twice");
    } else if (const auto *jump = stmt->as<Goto>()) {
      targets.insert(jump->label);
    } else if (const auto *exit = stmt->as<Return>()) {
      require(function.result->isVoid() == !exit->value, "a return does not suit its function");
      if (exit->value)
        checkValue(exit->value, function.result);
    } else if (const auto *launch = stmt->as<Launch>()) {
      require(launch->kernel->blockShape.has_value(), "a kernel has no block shape");
      for (const Expr &extent : launch->blocks)
        checkValue(extent, longType());
      checkCall(*launch->kernel, launch->arguments);
    } else if (const auto *fetch = stmt->as<Fetch>()) {
      checkVisible(fetch->variable);
      check(fetch->address);
    } else {
      require(!stmt->is<Break>() || jumps.mayBreak, "a break has nothing to leave");
      require(!stmt->is<Continue>() || jumps.mayContinue, "a continue is outside loops");
      require(!stmt->is<Case>() || jumps.mayHaveCase, "a case is outside its switch");
      const auto *primitive = stmt->as<Primitive>();
      const bool needsKernel = stmt->is<Barrier>() || (primitive && !primitive->isAtomic());
      require(!needsKernel || function.blockShape, "a barrier or a primitive is outside kernels");
      if (const auto *mapping = stmt->as<BeginMapping>())
        inScope.insert(mapping->subscripts.begin(), mapping->subscripts.end());
      forEachOperand(stmt, [&](const Expr &operand) { check(operand); });
    }
  }

  struct Jumps {
    bool mayBreak = false;
    bool mayContinue = false;
    bool mayHaveCase = false;
  };

  const Function &function;
  llvm::StringRef pass;
  std::set<const Function *> &verified;
  std::set<Variable> declared;
  std::set<Variable> inScope;
  std::set<Variable> fixed; ///< Parameters and counters.
  std::set<std::string> labels;
  std::set<std::string> targets;
  Jumps jumps;
};

} // namespace

void verify(const Function &function, llvm::StringRef pass) {
  std::set<const Function *> verified;
  Verifier(function, pass, verified).run();
}

} // namespace hmppc::ir
