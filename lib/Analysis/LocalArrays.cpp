#include "hmppc/Analysis/LocalArrays.h"

#include "hmppc/Analysis/Dependences.h"
#include "hmppc/Analysis/Strides.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Loops.h"
#include "hmppc/IR/Simplify.h"

namespace hmppc::analysis {

using namespace ir;

Expr mostBytesOf(const Declare &declaration) {
  if (declaration.bytes)
    return declaration.bytes;
  const Type &type = declaration.variable->type;
  Type element = type;
  while (element->isArray())
    element = element->element;
  return simplify(multiply(convert(elementCount(type), longType()),
                           static_cast<int64_t>(*constantBytes(element))));
}

Variable findUnboundedArray(const Stmt &loop) {
  if (!declaresLargeVariable({loop}))
    return nullptr;
  VariableSet varying = varyingVariables({loop});
  Variable found;
  walk({loop}, [&](const Stmt &stmt) {
    const auto *declaration = stmt->as<Declare>();
    if (found || !declaration || fitsThread(declaration->variable->type))
      return;
    Expr bytes = mostBytesOf(*declaration);
    if (mentionsAny(bytes, varying) || mayTrap(bytes))
      found = declaration->variable;
  });
  return found;
}

bool mayBeParallel(const Stmt &stmt, const Variable &array, const Context &context) {
  const For &loop = loopOf(stmt);
  if (claimsParallel(loop))
    return true;
  VariableSet ignored = assignedVariables(loop.body);
  std::erase_if(ignored, [](const Variable &variable) { return isAggregate(variable->type); });
  ignored.insert(array);
  return !findRequest<request::NoParallel>(loop) &&
         Dependences(stmt, context, ignored).independence(0, {}, Asker::Planner).isSafe();
}

} // namespace hmppc::analysis
