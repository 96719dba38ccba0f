#include "hmppc/Analysis/Scatter.h"

#include "AccessModel.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::analysis {

using namespace ir;

bool mayRunApart(const Stmt &nest, const std::vector<Expr> &places, const Expr &isEarly,
                 const Context &context) {
  AccessModel model({nest}, context);
  auto leaves = [&](const Access &access) {
    return llvm::any_of(places, [&](const Expr &place) { return sameExpr(place, access.place); });
  };
  auto overtakes = [&](const Access &first, const Access &second) {
    if ((!first.isWrite() && !second.isWrite()) || (!leaves(first) && !leaves(second)))
      return false;
    isl::set hazard = model.secondRunsFirst(first, second, 0, second.order < first.order)
                          .intersect(model.touchSameLocation(first, second))
                          .intersect(model.domain(first, Side::First))
                          .intersect(model.domain(second, Side::Second));
    if (leaves(first))
      hazard = hazard.intersect(model.sets.holds(isEarly, Side::First));
    if (leaves(second))
      hazard = hazard.subtract(model.sets.holds(isEarly, Side::Second));
    return !hazard.is_empty();
  };

  VariableSet objects;
  for (const Expr &place : places)
    objects.merge(context.pointsTo().objectsAt(place));
  try {
    for (const Variable &object : objects) {
      model.sets.resetQuota();
      std::vector<Access> accesses = model.comparableAccesses(object);
      for (const Access &first : accesses)
        for (const Access &second : accesses)
          if (overtakes(first, second))
            return false;
    }
  } catch (const isl::exception &) {
    return false;
  }
  return true;
}

} // namespace hmppc::analysis
