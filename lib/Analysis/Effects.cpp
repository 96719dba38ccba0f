#include "hmppc/Analysis/Effects.h"

#include "hmppc/IR/Build.h"
#include "hmppc/IR/Walk.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::analysis {

using namespace ir;

namespace {

/// Looks for a `break`, `continue` or `case` that belongs to a statement around `block`.
bool hasUnboundJumps(const Block &block, bool inLoop, bool inSwitch) {
  return llvm::any_of(block, [&](const Stmt &stmt) {
    if (stmt->is<Break>())
      return !inLoop && !inSwitch;
    if (stmt->is<Continue>())
      return !inLoop;
    if (stmt->is<Case>())
      return !inSwitch;
    bool found = false;
    forEachBlock(stmt, [&](const Block &inner) {
      found |= hasUnboundJumps(inner, inLoop || stmt->is<For>() || stmt->is<While>(),
                               inSwitch || stmt->is<Switch>());
    });
    return found;
  });
}

} // namespace

VariableSet assignedVariables(const Block &block) {
  return changesIn(block).assigned;
}

VariableSet addressedVariables(const Block &block) {
  return changesIn(block).addressTaken;
}

VariableSet changingVariables(const Block &block) {
  auto [variables, addressed] = changesIn(block);
  variables.merge(addressed);
  return variables;
}

VariableSet declaredVariables(const Block &block) {
  VariableSet declared;
  walk(block, [&](const Stmt &stmt) {
    if (const auto *declaration = stmt->as<Declare>())
      declared.insert(declaration->variable);
  });
  return declared;
}

VariableSet varyingVariables(const Block &block) {
  VariableSet variables = changingVariables(block);
  walk(block, [&](const Stmt &stmt) {
    if (const auto *declaration = stmt->as<Declare>())
      variables.insert(declaration->variable);
    if (const auto *loop = stmt->as<For>())
      variables.insert(loop->counter);
  });
  return variables;
}

bool mentionsAny(const Expr &expr, const VariableSet &variables) {
  return llvm::any_of(freeVariables(expr),
                      [&](const Variable &variable) { return variables.contains(variable); });
}

bool isPlace(const Expr &expr) {
  return expr->is<Reference>() || expr->is<Index>() || expr->is<Member>();
}

bool isAggregate(const Type &type) {
  return type->isArray() || type->isRecord();
}

bool fitsThread(const Type &type) {
  constexpr uint64_t mostBytes = uint64_t{32} * 1024;
  return constantBytes(type).value_or(mostBytes + 1) <= mostBytes;
}

bool declaresLargeVariable(const Block &block) {
  bool found = false;
  walk(block, [&](const Stmt &stmt) {
    const auto *declaration = stmt->as<Declare>();
    found |= declaration && !fitsThread(declaration->variable->type);
  });
  return found;
}

void forEachRead(const Expr &expr, llvm::function_ref<void(const Expr &)> visit) {
  if (const auto *address = expr->as<AddressOf>()) {
    forEachAddressRead(address->place, visit);
  } else if (isPlace(expr)) {
    forEachAddressRead(expr, visit);
    visit(expr);
  } else {
    forEachOperand(expr, [&](const Expr &operand) { forEachRead(operand, visit); });
  }
}

void forEachAddressOperand(const Expr &place, llvm::function_ref<void(const Expr &)> visit) {
  if (const auto *element = place->as<Index>()) {
    if (element->base->type->isPointer())
      visit(element->base);
    else
      forEachAddressOperand(element->base, visit);
    visit(element->index);
  } else if (const auto *member = place->as<Member>()) {
    forEachAddressOperand(member->base, visit);
  } else if (!place->is<Reference>()) {
    visit(place);
  }
}

void forEachAddressRead(const Expr &place, llvm::function_ref<void(const Expr &)> visit) {
  forEachAddressOperand(place, [&](const Expr &operand) { forEachRead(operand, visit); });
}

bool readsThroughPointer(const Expr &expr) {
  bool found = false;
  forEachRead(expr, [&](const Expr &place) { found |= !owningVariable(place); });
  return found;
}

bool mayTrap(const Expr &root) {
  bool found = readsThroughPointer(root);
  forEachRead(root, [&](const Expr &place) { found |= place->is<Index>(); });
  walk(root, [&](const Expr &expr) { found |= mayTrapByItself(expr); });
  return found;
}

bool mayTrapByItself(const Expr &expr) {
  const auto *node = expr->as<Binary>();
  bool divides = node && expr->type->isInteger() &&
                 (node->op == BinaryOp::Divide || node->op == BinaryOp::Remainder);
  if (!divides)
    return expr->is<Call>();
  const auto *greater = node->right->as<Binary>();
  Expr least = greater && greater->op == BinaryOp::Max ? greater->right : node->right;
  return constantValue(least).value_or(0) <= 0;
}

bool hasOpenJumps(const Block &block) {
  std::set<std::string> labels;
  std::set<std::string> destinations;
  walk(block, [&](const Stmt &stmt) {
    if (const auto *label = stmt->as<Label>())
      labels.insert(label->name);
    if (const auto *jump = stmt->as<Goto>())
      destinations.insert(jump->label);
  });
  return labels != destinations || contains<Return>(block) || hasUnboundJumps(block, false, false);
}

} // namespace hmppc::analysis
