#include "hmppc/IR/Build.h"
#include "hmppc/Transform/Normalise.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::transform {

using namespace ir;

void foldTableRows(Function &function) {
  std::set<Variable> lengths;
  for (const Parameter &parameter : function.parameters)
    for (Type row = parameter.variable->type->element; parameter.isTable && row->isArray();
         row = row->element)
      lengths.insert(referencedVariable(row->extent));
  if (lengths.empty())
    return;
  function.body = rewriteExprs(function.body, [&](const Expr &expr) {
    const auto *element = expr->as<Index>();
    const auto *address = element ? element->base->as<AddressOf>() : nullptr;
    const auto *start = address ? address->place->as<Index>() : nullptr;
    if (!start || !start->base->type->isArray() ||
        !lengths.contains(referencedVariable(start->base->type->extent)))
      return expr;
    return index(start->base,
                 constantValue(start->index) == 0
                     ? element->index
                     : add(convert(start->index, longType()), convert(element->index, longType())),
                 expr->location);
  });
}

} // namespace hmppc::transform
