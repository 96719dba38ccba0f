#pragma once

#include "hmppc/IR/Stmt.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <map>
#include <set>

/// Visits and rebuilds trees.
namespace hmppc::ir {

using ExprVisitor = llvm::function_ref<void(const Expr &)>;
using StmtVisitor = llvm::function_ref<void(const Stmt &)>;
using ExprMapper = llvm::function_ref<Expr(const Expr &)>;
using BlockMapper = llvm::function_ref<Block(const Block &)>;

/// One level down.
void forEachOperand(const Expr &expr, ExprVisitor visit);
void forEachOperand(const Stmt &stmt, ExprVisitor visit);
void forEachBlock(const Stmt &stmt, llvm::function_ref<void(const Block &)> visit);
Expr mapOperands(const Expr &expr, ExprMapper map);
Stmt mapOperands(const Stmt &stmt, ExprMapper map);
Stmt mapBlocks(const Stmt &stmt, BlockMapper map);

/// All the way down, parents first. Calls and launches are not followed.
void walk(const Expr &expr, ExprVisitor visit);
void walk(const Block &block, StmtVisitor visit);
void walkExprs(const Block &block, ExprVisitor visit);

/// All the way down, children first.
Expr rewrite(const Expr &expr, ExprMapper map);
Block rewriteExprs(const Block &block, ExprMapper map);
Block rewriteStmts(const Block &block, llvm::function_ref<Block(const Stmt &)> map);

template <class... Kinds> bool contains(const Block &block) {
  bool found = false;
  walk(block, [&](const Stmt &stmt) { found = found || (stmt->is<Kinds>() || ...); });
  return found;
}

bool hasBarrier(const Block &block, Barrier::Scope scope);
bool hasMark(const Block &block, Mark::Kind kind);
bool hasAtomic(const Block &block);

unsigned nodeCount(const Expr &expr);
/// The same, less the conversions.
unsigned operationCount(const Expr &expr);

/// The variable that a statement sets by name, and its value.
std::pair<Variable, Expr> definitionIn(const Stmt &stmt);

bool sameExpr(const Expr &left, const Expr &right);
bool mentions(const Expr &expr, const Variable &variable);
bool mentions(const Block &block, const Variable &variable);

/// The variables used but not declared, the extents of array types included, in order of use.
std::vector<Variable> freeVariables(const Expr &expr);
std::vector<Variable> freeVariables(const Block &block);

/// What a block may change in the variables themselves, as opposed to the memory they point to.
struct VariableChanges {
  std::set<Variable> assigned;
  std::set<Variable> addressTaken;

  bool includes(const Variable &variable) const {
    return assigned.contains(variable) || addressTaken.contains(variable);
  }
};

VariableChanges changesIn(const Block &block);

/// The variable whose own storage holds `place`. Null if `place` lies behind a pointer.
Variable owningVariable(const Expr &place);

/// `i`, `j` of `a[i][j]`.
std::vector<Expr> subscriptsOf(const Expr &cell);

using Substitution = std::map<Variable, Expr>;

Expr substitute(const Expr &expr, const Substitution &values);
Type substitute(const Type &type, const Substitution &values);
/// Also reaches the variables of requests, where the new value is a variable.
Block substitute(const Block &block, const Substitution &values);

} // namespace hmppc::ir
