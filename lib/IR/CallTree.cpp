#include "hmppc/IR/CallTree.h"

#include "hmppc/IR/Walk.h"

namespace hmppc::ir {

std::vector<Expr> firstCalls(const Block &body) {
  std::vector<Expr> calls;
  std::set<const Function *> seen;
  auto note = [&](const Expr &expr) {
    if (const auto *call = expr->as<Call>(); call && seen.insert(call->callee.get()).second)
      calls.push_back(expr);
  };
  walkExprs(body, note);
  for (size_t next = 0; next < calls.size(); ++next)
    walkExprs(calls[next]->as<Call>()->callee->body, note);
  return calls;
}

} // namespace hmppc::ir
