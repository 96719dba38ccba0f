#include "hmppc/IR/Walk.h"

#include "hmppc/IR/Build.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/bit.h>

#include <set>

namespace hmppc::ir {
namespace {

template <class Node, class... Kinds>
constexpr bool isOneOf = (std::is_same_v<std::remove_const_t<Node>, Kinds> || ...);

/// The one place that knows where each kind of node keeps its expressions.
template <class Node, class Action> void eachOperandOf(Node &node, Action action) {
  auto each = [&](auto &exprs) {
    for (auto &expr : exprs)
      action(expr);
  };
  if constexpr (isOneOf<Node, Index>) {
    action(node.base);
    action(node.index);
  } else if constexpr (isOneOf<Node, Member>) {
    action(node.base);
  } else if constexpr (isOneOf<Node, AddressOf>) {
    action(node.place);
  } else if constexpr (isOneOf<Node, Unary, Convert>) {
    action(node.operand);
  } else if constexpr (isOneOf<Node, Binary>) {
    action(node.left);
    action(node.right);
  } else if constexpr (isOneOf<Node, Select>) {
    action(node.condition);
    action(node.whenTrue);
    action(node.whenFalse);
  } else if constexpr (isOneOf<Node, MathCall, Call>) {
    each(node.arguments);
  } else if constexpr (isOneOf<Node, Aggregate>) {
    each(node.elements);
  } else if constexpr (isOneOf<Node, GridQuery>) {
    action(node.counter);
  } else if constexpr (isOneOf<Node, Mark>) {
    if (node.subject)
      action(node.subject);
  } else if constexpr (isOneOf<Node, Shuffle>) {
    action(node.value);
    action(node.mask);
  } else if constexpr (isOneOf<Node, Primitive>) {
    each(node.operands);
  } else if constexpr (isOneOf<Node, Declare>) {
    if (node.value)
      action(node.value);
    if (node.bytes)
      action(node.bytes);
  } else if constexpr (isOneOf<Node, Assign, Set>) {
    action(node.place);
    action(node.value);
  } else if constexpr (isOneOf<Node, Evaluate>) {
    action(node.call);
  } else if constexpr (isOneOf<Node, If, While>) {
    action(node.condition);
  } else if constexpr (isOneOf<Node, For>) {
    action(node.begin);
    action(node.end);
  } else if constexpr (isOneOf<Node, Switch, Return>) {
    if (node.value)
      action(node.value);
  } else if constexpr (isOneOf<Node, BeginMapping>) {
    action(node.array);
    each(node.indices);
  } else if constexpr (isOneOf<Node, EndMapping>) {
    action(node.array);
  } else if constexpr (isOneOf<Node, UpdateScratch>) {
    action(node.array);
    for (auto &range : node.ranges) {
      action(range.first);
      action(range.last);
    }
  } else if constexpr (isOneOf<Node, Launch>) {
    each(node.blocks);
    each(node.arguments);
  } else if constexpr (isOneOf<Node, Fetch>) {
    action(node.address);
  }
}

template <class Node, class Action> void eachBlockOf(Node &node, Action action) {
  if constexpr (isOneOf<Node, If>) {
    action(node.whenTrue);
    action(node.whenFalse);
  } else if constexpr (isOneOf<Node, For, Switch>) {
    action(node.body);
  } else if constexpr (isOneOf<Node, While>) {
    action(node.body);
    action(node.advance);
  }
}

/// Compares all of two nodes of one kind but their operands.
template <class Node> bool sameAttributes(const Node &left, const Node &right) {
  if constexpr (isOneOf<Node, IntegerConstant>)
    return left.value == right.value;
  else if constexpr (isOneOf<Node, FloatingConstant>)
    return llvm::bit_cast<uint64_t>(left.value) == llvm::bit_cast<uint64_t>(right.value);
  else if constexpr (isOneOf<Node, Reference>)
    return left.variable == right.variable;
  else if constexpr (isOneOf<Node, Member>)
    return left.field == right.field;
  else if constexpr (isOneOf<Node, Unary, Binary>)
    return left.op == right.op;
  else if constexpr (isOneOf<Node, MathCall>)
    return left.name == right.name;
  else if constexpr (isOneOf<Node, Call>)
    return left.callee == right.callee;
  else if constexpr (isOneOf<Node, BlockSpan>)
    return left.loop == right.loop;
  else if constexpr (isOneOf<Node, GridQuery>)
    return left.of == right.of && left.loop == right.loop;
  else if constexpr (isOneOf<Node, Coordinate>)
    return left.of == right.of && left.axis == right.axis;
  else if constexpr (isOneOf<Node, BufferBytes>)
    return left.parameter == right.parameter && left.isStart == right.isStart;
  else
    return true;
}

template <class Tree> Tree withMappedOperands(const Tree &tree, ExprMapper map) {
  auto copy = *tree;
  bool changed = false;
  auto replace = [&](Expr &operand) {
    Expr mapped = map(operand);
    changed = changed || mapped != operand;
    operand = mapped;
  };
  std::visit([&](auto &node) { eachOperandOf(node, replace); }, copy.node);
  return changed ? std::make_shared<const decltype(copy)>(std::move(copy)) : tree;
}

template <class Kind> bool any(const Block &block, llvm::function_ref<bool(const Kind &)> matches) {
  bool found = false;
  walk(block, [&](const Stmt &stmt) {
    found = found || (stmt->is<Kind>() && matches(*stmt->as<Kind>()));
  });
  return found;
}

class FreeVariables {
public:
  std::vector<Variable> found;

  void add(const Expr &root) {
    walk(root, [&](const Expr &expr) {
      add(expr->type);
      if (Variable variable = referencedVariable(expr); variable && seen.insert(variable).second)
        found.push_back(variable);
    });
  }

  void add(const Block &block) {
    walk(block, [&](const Stmt &stmt) {
      if (const auto *declaration = stmt->as<Declare>()) {
        add(declaration->variable->type);
        seen.insert(declaration->variable);
      } else if (const auto *loop = stmt->as<For>()) {
        seen.insert(loop->counter);
      } else if (const auto *mapping = stmt->as<BeginMapping>()) {
        seen.insert(mapping->subscripts.begin(), mapping->subscripts.end());
      }
      forEachOperand(stmt, [&](const Expr &operand) { add(operand); });
    });
  }

private:
  void add(const Type &type) {
    if (type->extent)
      add(type->extent);
    if (type->element)
      add(type->element);
  }

  std::set<Variable> seen;
};

} // namespace

void forEachOperand(const Expr &expr, ExprVisitor visit) {
  std::visit([&](const auto &node) { eachOperandOf(node, visit); }, expr->node);
}

void forEachOperand(const Stmt &stmt, ExprVisitor visit) {
  std::visit([&](const auto &node) { eachOperandOf(node, visit); }, stmt->node);
}

void forEachBlock(const Stmt &stmt, llvm::function_ref<void(const Block &)> visit) {
  std::visit([&](const auto &node) { eachBlockOf(node, visit); }, stmt->node);
}

Expr mapOperands(const Expr &expr, ExprMapper map) {
  return withMappedOperands(expr, map);
}

Stmt mapOperands(const Stmt &stmt, ExprMapper map) {
  return withMappedOperands(stmt, map);
}

Stmt mapBlocks(const Stmt &stmt, BlockMapper map) {
  StmtNode copy = *stmt;
  bool changed = false;
  auto replace = [&](Block &block) {
    Block mapped = map(block);
    changed = changed || mapped != block;
    block = std::move(mapped);
  };
  std::visit([&](auto &node) { eachBlockOf(node, replace); }, copy.node);
  return changed ? std::make_shared<const StmtNode>(std::move(copy)) : stmt;
}

void walk(const Expr &expr, ExprVisitor visit) {
  visit(expr);
  forEachOperand(expr, [&](const Expr &operand) { walk(operand, visit); });
}

void walk(const Block &block, StmtVisitor visit) {
  for (const Stmt &stmt : block) {
    visit(stmt);
    forEachBlock(stmt, [&](const Block &inner) { walk(inner, visit); });
  }
}

void walkExprs(const Block &block, ExprVisitor visit) {
  walk(block, [&](const Stmt &stmt) {
    forEachOperand(stmt, [&](const Expr &operand) { walk(operand, visit); });
  });
}

Expr rewrite(const Expr &expr, ExprMapper map) {
  return map(mapOperands(expr, [&](const Expr &operand) { return rewrite(operand, map); }));
}

Block rewriteExprs(const Block &block, ExprMapper map) {
  return rewriteStmts(block, [&](const Stmt &stmt) {
    return Block{mapOperands(stmt, [&](const Expr &operand) { return rewrite(operand, map); })};
  });
}

Block rewriteStmts(const Block &block, llvm::function_ref<Block(const Stmt &)> map) {
  Block result;
  for (const Stmt &stmt : block)
    append(result,
           map(mapBlocks(stmt, [&](const Block &inner) { return rewriteStmts(inner, map); })));
  return result;
}

bool hasBarrier(const Block &block, Barrier::Scope scope) {
  return any<Barrier>(block, [&](const Barrier &barrier) { return barrier.scope == scope; });
}

bool hasMark(const Block &block, Mark::Kind kind) {
  return any<Mark>(block, [&](const Mark &mark) { return mark.kind == kind; });
}

unsigned nodeCount(const Expr &expr) {
  unsigned count = 0;
  walk(expr, [&](const Expr &) { ++count; });
  return count;
}

unsigned operationCount(const Expr &expr) {
  unsigned count = 0;
  walk(expr, [&](const Expr &part) { count += part->is<Convert>() ? 0 : 1; });
  return count;
}

std::pair<Variable, Expr> definitionIn(const Stmt &stmt) {
  if (const auto *declaration = stmt->as<Declare>())
    return {declaration->variable, declaration->value};
  if (const auto *store = stmt->as<Assign>())
    return {referencedVariable(store->place), store->value};
  return {};
}

bool hasAtomic(const Block &block) {
  return any<Assign>(block, [](const Assign &store) { return store.atomic.has_value(); });
}

bool sameExpr(const Expr &left, const Expr &right) {
  if (left == right)
    return true;
  if (left->node.index() != right->node.index() || !sameType(left->type, right->type))
    return false;
  auto matchesRight = [&]<class Node>(const Node &node) {
    return sameAttributes(node, std::get<Node>(right->node));
  };
  if (!std::visit(matchesRight, left->node))
    return false;
  llvm::SmallVector<Expr, 3> leftOperands;
  llvm::SmallVector<Expr, 3> rightOperands;
  forEachOperand(left, [&](const Expr &operand) { leftOperands.push_back(operand); });
  forEachOperand(right, [&](const Expr &operand) { rightOperands.push_back(operand); });
  return llvm::equal(leftOperands, rightOperands, sameExpr);
}

bool mentions(const Expr &expr, const Variable &variable) {
  return llvm::is_contained(freeVariables(expr), variable);
}

bool mentions(const Block &block, const Variable &variable) {
  return llvm::is_contained(freeVariables(block), variable);
}

Variable owningVariable(const Expr &place) {
  if (const auto *member = place->as<Member>())
    return owningVariable(member->base);
  if (const auto *element = place->as<Index>())
    return element->base->type->isArray() ? owningVariable(element->base) : nullptr;
  return referencedVariable(place);
}

std::vector<Expr> subscriptsOf(const Expr &cell) {
  std::vector<Expr> subscripts;
  for (const Index *part = cell->as<Index>(); part; part = part->base->as<Index>())
    subscripts.insert(subscripts.begin(), part->index);
  return subscripts;
}

VariableChanges changesIn(const Block &block) {
  VariableChanges changes;
  walk(block, [&](const Stmt &stmt) {
    if (const auto *assign = stmt->as<Assign>())
      changes.assigned.insert(owningVariable(assign->place));
    if (const auto *set = stmt->as<Set>())
      changes.assigned.insert(owningVariable(set->place));
    // Other threads reach a shared variable, as they might through its address.
    if (const auto *mark = stmt->as<Mark>(); mark && mark->kind == Mark::Kind::Shared)
      changes.addressTaken.insert(owningVariable(mark->subject));
    if (const auto *fetch = stmt->as<Fetch>())
      changes.assigned.insert(fetch->variable);
    if (const auto *launch = stmt->as<Launch>()) {
      for (const Expr &argument : launch->arguments)
        changes.addressTaken.insert(referencedVariable(argument));
    }
  });
  walkExprs(block, [&](const Expr &expr) {
    if (const auto *address = expr->as<AddressOf>())
      changes.addressTaken.insert(owningVariable(address->place));
  });
  changes.assigned.erase(nullptr);
  changes.addressTaken.erase(nullptr);
  return changes;
}

std::vector<Variable> freeVariables(const Expr &expr) {
  FreeVariables variables;
  variables.add(expr);
  return variables.found;
}

std::vector<Variable> freeVariables(const Block &block) {
  FreeVariables variables;
  variables.add(block);
  return variables.found;
}

} // namespace hmppc::ir
