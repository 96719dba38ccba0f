// What a dialect cannot express.

#include "OpenClLibrary.h"
#include "hmppc/Emit/Emit.h"
#include "hmppc/IR/CallTree.h"
#include "hmppc/IR/External.h"
#include "hmppc/IR/Print.h"
#include "hmppc/IR/Walk.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::emit {

using namespace ir;

namespace {

std::optional<Refusal>
findInKernels(const Function &entry,
              llvm::function_ref<std::optional<Refusal>(const Function &)> find) {
  std::optional<Refusal> refusal;
  walk(entry.body, [&](const Stmt &stmt) {
    if (const auto *launch = stmt->as<Launch>(); launch && !refusal)
      refusal = find(*launch->kernel);
  });
  return refusal;
}

std::optional<Refusal> findFlatPointerIn(const Function &kernel) {
  for (const Parameter &parameter : kernel.parameters)
    if (const Type &type = parameter.variable->type; type->element && holdsPointers(type->element))
      return Refusal{kernel.location,
                     "the pointer '" + parameter.variable->name +
                         "' is kept from one kernel to the next; keep a subscript instead"};
  AddressSpaces spaces;
  spaces.specialise(kernel);
  if (!spaces.mixed)
    return std::nullopt;
  return Refusal{spaces.mixed->location,
                 "a pointer may lead to '" + toString(spaces.mixed) +
                     "' or to another kind of memory; use a pointer for each"};
}

std::optional<Refusal> findMissingFunctionIn(const Function &kernel, Target dialect) {
  Block code = kernel.body;
  for (const Expr &call : firstCalls(kernel.body)) {
    const Function &callee = *call->as<Call>()->callee;
    if (callee.external && dialect != Target::Cuda)
      return Refusal{call->location, "'" + callee.name + "' is bound to a function of CUDA"};
    llvm::append_range(code, callee.body);
  }
  std::optional<Refusal> refusal;
  walkExprs(code, [&](const Expr &expr) {
    const auto *math = expr->as<MathCall>();
    if (math && dialect == Target::OpenCl && OpenClLibrary().mathFunction(*math).empty())
      refusal = {expr->location, "it has no function '" + math->name + "'"};
  });
  return refusal;
}

} // namespace

std::optional<Refusal> findFlatPointer(const Function &entry) {
  return findInKernels(entry, findFlatPointerIn);
}

std::optional<Refusal> findMissingFunction(const Function &entry, Target dialect) {
  return findInKernels(
      entry, [&](const Function &kernel) { return findMissingFunctionIn(kernel, dialect); });
}

} // namespace hmppc::emit
