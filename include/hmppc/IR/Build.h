#pragma once

#include "hmppc/IR/Stmt.h"

/// Makes nodes. Types are worked out from the operands; nothing is folded (see Simplify.h).
namespace hmppc::ir {

Variable makeVariable(std::string name, Type type, Location location = {});

template <class Kind> Expr makeExpr(Type type, Kind node, Location location = {}) {
  return std::make_shared<const ExprNode>(
      ExprNode{std::move(type), std::move(location), std::move(node)});
}

template <class Kind> Stmt makeStmt(Kind node, Location location = {}) {
  return std::make_shared<const StmtNode>(StmtNode{std::move(location), std::move(node)});
}

/// `value` wrapped or converted into the arithmetic `type`.
Expr constant(int64_t value, const Type &type = intType());
std::optional<int64_t> constantValue(const Expr &expr);

Expr reference(const Variable &variable, Location location = {});
/// The variable that `expr` is no more than a reference to, or null.
Variable referencedVariable(const Expr &expr);

/// `(&p[k])[j]` becomes `p[k + j]`, so that an access names its array; not so `(&a[i][k])[j]`.
Expr index(const Expr &base, const Expr &subscript, Location location = {});
Expr addressOf(const Expr &place);

/// `base[first][second]...`
Expr cell(Expr base, const std::vector<Expr> &subscripts);

/// `expr` itself if it has this type.
Expr convert(const Expr &expr, const Type &type);
/// For an integer that is known to fit.
Expr convertExactly(const Expr &expr, const Type &type);

/// Applies C's usual arithmetic conversions to the operands.
Expr binary(BinaryOp op, const Expr &left, const Expr &right, Location location = {});
Expr logicalNot(const Expr &operand);
Expr select(const Expr &condition, const Expr &whenTrue, const Expr &whenFalse);
/// 1 if there are no conditions.
Expr allOf(const std::vector<Expr> &conditions);
/// The converse.
std::vector<Expr> conjunctsOf(const Expr &condition);
/// `a`, `b` and `c` of `a op b op c`, however it is grouped.
std::vector<Expr> operandsOf(const Expr &expr, BinaryOp op);

Expr add(const Expr &left, const Expr &right);
Expr add(const Expr &left, int64_t right);
Expr subtract(const Expr &left, const Expr &right);
Expr multiply(const Expr &left, const Expr &right);
Expr multiply(const Expr &left, int64_t right);
Expr divide(const Expr &left, const Expr &right);
Expr divide(const Expr &left, int64_t right);
Expr remainder(const Expr &left, const Expr &right);
Expr remainder(const Expr &left, int64_t right);
Expr minimum(const Expr &left, const Expr &right);
Expr maximum(const Expr &left, const Expr &right);
Expr less(const Expr &left, const Expr &right);
Expr lessEqual(const Expr &left, const Expr &right);
Expr equal(const Expr &left, const Expr &right);

Stmt declare(const Variable &variable, const Expr &value = nullptr, Location location = {});
/// Declares a variable for `value` in `out`, and refers to it. A constant needs none.
Expr declareAs(const std::string &name, const Expr &value, Block &out);
Stmt assign(const Expr &place, const Expr &value, Location location = {});

/// `body` under `condition`, or bare or dropped if that is a constant.
Block guard(const Expr &condition, Block body, Block otherwise = {});

void append(Block &block, const Block &more);

} // namespace hmppc::ir
