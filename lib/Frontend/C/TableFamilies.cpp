// Tables of rows that one variable may hold in turn must have rows of one length.

#include "PointerUses.h"

#include <clang/AST/Expr.h>

namespace hmppc::frontend {

using clang::Expr;
using clang::Stmt;
using clang::VarDecl;
using llvm::dyn_cast;
using llvm::isa;

/// The tables and variables that its value may come from.
std::vector<Path> PointerUses::tablesIn(const Expr &written) const {
  const Expr &expression = *written.IgnoreParenCasts();
  if (const VarDecl *variable = variableIn(expression))
    return tableRankOf(expression.getType()) > 0 ? std::vector{Path{variable}}
                                                 : std::vector<Path>();
  if (isa<clang::MemberExpr>(expression)) {
    std::optional<Path> path = placeOf(expression);
    return path && tableRankOf(path->type()) > 0 ? std::vector{*path} : std::vector<Path>();
  }
  std::vector<Path> tables;
  if (isa<clang::ArraySubscriptExpr, clang::UnaryOperator, clang::BinaryOperator,
          clang::ConditionalOperator>(expression))
    for (const Stmt *child : expression.children())
      if (const auto *operand = llvm::cast<Expr>(child);
          operand->getType()->isPointerType() && !isTested(*operand->IgnoreParens()))
        llvm::append_range(tables, tablesIn(*operand));
  return tables;
}

void PointerUses::join(llvm::ArrayRef<Path> tables) {
  std::set<Path> joined(tables.begin(), tables.end());
  std::erase_if(families, [&](const std::set<Path> &family) {
    if (llvm::none_of(tables, [&](const Path &table) { return family.contains(table); }))
      return false;
    joined.insert(family.begin(), family.end());
    return true;
  });
  families.push_back(std::move(joined));
}

void PointerUses::noteFamilies(const Stmt &node) {
  const auto *operation = dyn_cast<clang::BinaryOperator>(&node);
  if (const auto *declarations = dyn_cast<clang::DeclStmt>(&node)) {
    for (const clang::Decl *declaration : declarations->decls()) {
      const auto *variable = dyn_cast<VarDecl>(declaration);
      if (!variable || !variable->getInit() || !variable->getType()->isPointerType() ||
          tableRankOf(variable->getType()) == 0)
        continue;
      std::vector<Path> tables = tablesIn(*variable->getInit());
      tables.push_back({variable});
      join(tables);
    }
  } else if ((operation && operation->isAssignmentOp()) || isa<clang::ConditionalOperator>(node)) {
    if (const auto &expression = llvm::cast<Expr>(node); tableRankOf(expression.getType()) > 0)
      join(tablesIn(expression));
  }
}

std::optional<Path> PointerUses::familyOf(const Path &table) const {
  auto comesFromHost = [&](const Path &path) { return isRoot(*path.root); };
  for (const std::set<Path> &family : families)
    if (family.contains(table))
      return llvm::any_of(family, comesFromHost) ? std::optional(*family.begin()) : std::nullopt;
  return comesFromHost(table) ? std::optional(table) : std::nullopt;
}

bool PointerUses::isTable(const Expr &expression) const {
  return tableRankOf(expression.getType()) > 0 &&
         llvm::any_of(tablesIn(expression), [&](const Path &path) { return familyOf(path); });
}

} // namespace hmppc::frontend
