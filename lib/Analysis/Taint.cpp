#include "Taint.h"

#include "hmppc/IR/Build.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::analysis {

using namespace ir;

Taint::Taint(const Block &body, const std::vector<Variable> &carried, const PointsTo &pointsTo,
             bool withoutStores)
    : pointsTo(pointsTo), withoutStores(withoutStores), locals(declaredVariables(body)),
      tainted(carried.begin(), carried.end()) {
  size_t known = 0;
  do {
    known = tainted.size();
    VariableSet stored;
    spread(body, 0, stored);
  } while (tainted.size() != known);
}

bool Taint::isLocal(const Assign &store) const {
  VariableSet objects = pointsTo.objectsAt(store.place);
  return !objects.empty() &&
         llvm::all_of(objects, [&](const Variable &object) { return locals.contains(object); });
}

void Taint::spread(const Block &block, unsigned depth, VariableSet &stored) {
  auto noteStores = [&](const Stmt &stmt) {
    for (const Variable &object : withoutStores ? pointsTo.objectsWritten({stmt}) : VariableSet())
      if (!locals.contains(object) && !tainted.contains(object))
        stored.insert(object);
  };
  for (const Stmt &stmt : block) {
    if (stmt->is<For>() || stmt->is<While>())
      noteStores(stmt);
    depths[stmt.get()] = depth;
    storedBefore[stmt.get()] = stored;
    bool isReached = reaches(stmt);
    bool stores = stmt->is<Assign>() || stmt->is<Evaluate>();
    if (isReached || depth > 0) {
      if (const auto *declaration = stmt->as<Declare>())
        tainted.insert(declaration->variable);
      if (const auto *loop = stmt->as<For>())
        tainted.insert(loop->counter);
      for (const Variable &object : stores ? pointsTo.objectsWritten({stmt}) : VariableSet())
        if (locals.contains(object))
          tainted.insert(object);
    }
    if (stores)
      noteStores(stmt);
    forEachBlock(stmt, [&](const Block &inner) { spread(inner, depth + isReached, stored); });
  }
}

bool Taint::reaches(const Stmt &stmt, const Expr &expr, const Variable &ignored) const {
  const VariableSet &stored = storedBefore.at(stmt.get());
  auto isReached = [&](const Variable &object) {
    return object != ignored && (tainted.contains(object) || stored.contains(object));
  };
  auto isTainted = [&](const Variable &used) { return used != ignored && tainted.contains(used); };
  return llvm::any_of(freeVariables(expr), isTainted) ||
         llvm::any_of(pointsTo.objectsRead({makeStmt(Evaluate{expr})}), isReached);
}

bool Taint::reaches(const Stmt &stmt) const {
  bool found = false;
  auto test = [&](const Expr &operand) { found |= reaches(stmt, operand); };
  if (const auto *store = stmt->as<Assign>()) {
    forEachAddressOperand(store->place, test);
    test(store->value);
  } else {
    forEachOperand(stmt, test);
  }
  return found;
}

} // namespace hmppc::analysis
