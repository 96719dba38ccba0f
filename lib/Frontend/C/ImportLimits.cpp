#include "Importer.h"
#include "hmppc/Support/Limits.h"

#include <clang/AST/Expr.h>

namespace hmppc::frontend {

void checkNesting(const clang::Stmt &body, const clang::SourceManager &sources) {
  struct Visit {
    const clang::Stmt *node;
    unsigned statements;
    unsigned expressions;
  };
  std::vector<Visit> pending{{&body, 0, 0}};
  while (!pending.empty()) {
    auto [node, statements, expressions] = pending.back();
    pending.pop_back();
    if (!llvm::isa<clang::CompoundStmt, clang::SwitchCase, clang::ParenExpr,
                   clang::ImplicitCastExpr>(node))
      ++(llvm::isa<clang::Expr>(node) ? expressions : statements);
    if (statements > limits::deepestStatements)
      refuse(locate(node->getBeginLoc(), sources),
             "statements nest more than " + llvm::Twine(limits::deepestStatements) + " deep",
             "use 'switch' for a chain of 'else if', or move a part into a function");
    if (expressions > limits::deepestExpressions)
      refuse(locate(node->getBeginLoc(), sources),
             "operators nest more than " + llvm::Twine(limits::deepestExpressions) + " deep",
             "split the expression into several statements");
    for (const clang::Stmt *child : node->children())
      if (child)
        pending.push_back({child, statements, expressions});
  }
}

} // namespace hmppc::frontend
