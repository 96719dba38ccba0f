#include "hmppc/IR/External.h"

#include "hmppc/IR/Build.h"
#include "hmppc/IR/CallTree.h"
#include "hmppc/IR/Walk.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::ir {

llvm::StringRef rolesOf(External::Kind routine) {
  switch (routine) {
  case External::Kind::Gemm:
    return "iiiiiifririfwi";
  case External::Kind::Gemv:
    return "iiiifririfwi";
  case External::Kind::Axpy:
    return "ifriwi";
  case External::Kind::Dot:
    return "iriri";
  case External::Kind::Trsm:
    return "iiiiiiifriwi";
  default:
    return "";
  }
}

Type planType(unsigned bits) {
  auto opaque = [](const char *name) {
    return pointerTo(recordType(std::make_shared<const Record>(Record{.name = name, .bytes = 1})));
  };
  static const Type forFloat = opaque("fftwf_plan_s");
  static const Type forDouble = opaque("fftw_plan_s");
  return bits == 32 ? forFloat : forDouble;
}

unsigned precisionOfPlan(const Type &type) {
  for (unsigned bits : {32, 64})
    if (type->isPointer() && type->element->record == planType(bits)->element->record)
      return bits;
  return 0;
}

Expr externalCall(const std::string &name, External external, const Type &result,
                  const std::vector<Expr> &arguments, const Location &location,
                  const std::vector<bool> &areReadOnly) {
  Function callee{.name = name,
                  .location = location,
                  .result = result,
                  .external = std::make_shared<const External>(std::move(external))};
  for (const auto &[position, argument] : llvm::enumerate(arguments))
    callee.parameters.push_back(
        {.variable = makeVariable("argument_" + std::to_string(position + 1), argument->type),
         .isReadOnly = position < areReadOnly.size() && areReadOnly[position]});
  return makeExpr(result, Call{std::make_shared<const Function>(std::move(callee)), arguments},
                  location);
}

const External *externalOf(const Expr &expr) {
  const auto *call = expr->as<Call>();
  return call ? call->callee->external.get() : nullptr;
}

const Call *externalCallIn(const Stmt &stmt) {
  const auto *evaluate = stmt->as<Evaluate>();
  return evaluate && externalOf(evaluate->call) ? evaluate->call->as<Call>() : nullptr;
}

bool isHostCall(const Function &callee) {
  return callee.external && callee.external->kind != External::Kind::DeviceFunction;
}

const Call *findHostCall(const Block &block) {
  const Call *found = nullptr;
  walk(block, [&](const Stmt &stmt) {
    if (const Call *call = externalCallIn(stmt); !found && call && isHostCall(*call->callee))
      found = call;
  });
  return found;
}

bool hasExternalEffects(const Block &block) {
  bool found = false;
  walk(block, [&](const Stmt &stmt) { found |= externalCallIn(stmt) != nullptr; });
  return found;
}

bool reachesExternalEffects(const Expr &expr) {
  const auto *call = expr->as<Call>();
  if (!call)
    return false;
  auto hasEffects = [](const Expr &each) {
    return externalOf(each) && (each->type->isVoid() || precisionOfPlan(each->type));
  };
  return hasEffects(expr) || llvm::any_of(firstCalls(call->callee->body), hasEffects);
}

} // namespace hmppc::ir
