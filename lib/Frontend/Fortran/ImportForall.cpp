// FORALL: each assignment is a nest of its own, which reads all that it needs before it stores.

#include "Importer.h"

namespace hmppc::fortran {
namespace {

/// `place` with `base` for the variable that it starts from.
Expr withBase(const Expr &place, const Expr &base) {
  if (place->is<ir::Reference>())
    return base;
  const auto *element = place->as<ir::Index>();
  return ir::mapOperands(place, [&](const Expr &operand) {
    return element && operand == element->index ? operand : withBase(operand, base);
  });
}

size_t assignmentsIn(const Statement &forall) {
  size_t count = 0;
  walk(forall.bodies.front(),
       [&](const Statement &inner) { count += inner.kind == Statement::Kind::Assign; });
  return count;
}

} // namespace

ir::Block Importer::readingCopyOf(const ir::Variable &array, const ir::Block &nest) {
  if (!wholeArrays.contains(array))
    refuse(here, "this FORALL reads other elements of '" + array->name + "', whose size is assumed",
           "give the array its last upper bound");
  const Expr copy = stored(array->name + "_before", wholeArrays.at(array)).whole;
  return ir::rewriteStmts(nest, [&](const ir::Stmt &stmt) -> ir::Block {
    const auto *assignment = stmt->as<ir::Assign>();
    return {ir::mapOperands(stmt, [&](const Expr &operand) {
      const Expr redirected = ir::rewrite(operand, [&](const Expr &part) {
        return ir::referencedVariable(part) == array ? copy : part;
      });
      const bool isStore =
          assignment && operand == assignment->place && aliases.objectOf(operand) == array;
      return isStore ? withBase(redirected, ir::reference(array)) : redirected;
    })};
  });
}

void Importer::forallAssignment(const Statement &statement,
                                llvm::ArrayRef<const Statement *> around) {
  if (!around.empty())
    return overIndices(*around.front(), [&] { forallAssignment(statement, around.drop_front()); });
  here = statement.location;
  if (statement.kind == Statement::Kind::Assign)
    assignment(statement);
  else
    where(statement, nullptr);
}

void Importer::forall(const Statement &statement, std::vector<const Statement *> around) {
  // Bounds and a mask are read once, however many assignments follow.
  const bool isReadAgain = assignmentsIn(statement) > 1;
  if (around.empty())
    readHeader(statement, /*storesMask=*/isReadAgain);
  else if (isReadAgain)
    refuse(statement.location, "a FORALL within another has several assignments",
           "give each assignment a FORALL of its own");
  around.push_back(&statement);
  for (const Statement &inner : statement.bodies.front().statements) {
    if (inner.kind == Statement::Kind::Forall) {
      forall(inner, around);
      continue;
    }
    if (inner.kind == Statement::Kind::Nothing)
      continue;
    const bool isOneAssignment = inner.kind == Statement::Kind::Assign ||
                                 (inner.kind == Statement::Kind::Where && inner.isOneLine);
    if (!isOneAssignment)
      refuse(inner.location, "this FORALL holds more than assignments and WHERE statements",
             "write it as a loop");
    lastStored = nullptr;
    const ir::Block nest = out.collect([&] { forallAssignment(inner, around); });
    const Expr place = lastStored ? ir::substitute(lastStored, indexValues) : nullptr;
    out.emit(place && readsOtherElements(nest, place) ? readingCopyOf(aliases.objectOf(place), nest)
                                                      : nest);
  }
  headers.erase(&statement);
}

} // namespace hmppc::fortran
