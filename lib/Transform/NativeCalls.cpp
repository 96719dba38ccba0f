#include "hmppc/Analysis/Cooperation.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/External.h"
#include "hmppc/IR/Loops.h"
#include "hmppc/IR/Walk.h"
#include "hmppc/Transform/Externals.h"

namespace hmppc::transform {

using namespace ir;

namespace {

bool holdsCall(const Block &block, bool isNative) {
  bool found = false;
  walk(block, [&](const Stmt &stmt) {
    const Call *call = externalCallIn(stmt);
    found |= call && call->callee->external->isNative() == isNative;
  });
  return found;
}

Block asDeviceCall(const Stmt &stmt) {
  const Call *call = externalCallIn(stmt);
  if (!call)
    return {stmt};
  External external = *call->callee->external;
  external.kind = External::Kind::DeviceFunction;
  Function callee = *call->callee;
  callee.external = std::make_shared<const External>(external);
  Call changed{std::make_shared<const Function>(callee), call->arguments};
  return {makeStmt(Evaluate{makeExpr(voidType(), changed, callee.location)}, stmt->location)};
}

Block place(const Block &block, const std::set<LoopId> &independent) {
  Block result;
  for (const Stmt &stmt : block) {
    const auto *loop = stmt->as<For>();
    bool isKernel = loop && !findRequest<request::NoParallel>(*loop) &&
                    !holdsCall(loop->body, /*isNative=*/false) &&
                    (independent.contains(loop->id) || claimsParallel(*loop));
    result.push_back(mapBlocks(stmt, [&](const Block &inner) {
      return isKernel ? rewriteStmts(inner, asDeviceCall) : place(inner, independent);
    }));
  }
  return result;
}

} // namespace

void placeNativeCalls(Function &function, bool mayReorderTerms) {
  if (holdsCall(function.body, /*isNative=*/true))
    function.body = place(function.body, analysis::independentLoops(function, mayReorderTerms));
}

} // namespace hmppc::transform
