#include "Tree.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::fortran {

const Entity *Scope::lookUp(const std::string &wanted) const {
  if (auto found = names.find(wanted); found != names.end())
    return found->second;
  return parent ? parent->lookUp(wanted) : nullptr;
}

bool Scope::isWithin(const Scope &other) const {
  return this == &other || (parent && parent->isWithin(other));
}

std::string Scope::nameOf(const Entity &entity) const {
  if (lookUp(entity.name) == &entity)
    return entity.name;
  for (const Scope *scope = this; scope; scope = scope->parent)
    for (const auto &[name, meaning] : scope->names)
      if (meaning == &entity && lookUp(name) == &entity)
        return name;
  return "";
}

Location Program::locate(const Position &position) const {
  const std::vector<Line> &lines = sources[position.source].lines;
  if (position.line >= lines.size())
    return {};
  Location location = lines[position.line].location;
  location.column = position.column + 1;
  return location;
}

const Scope *Program::scopeAt(const Position &position) const {
  const Scope *innermost = nullptr;
  for (const Scope &scope : scopes)
    if (position.isIn(scope.first, scope.end) && (!innermost || scope.isWithin(*innermost)))
      innermost = &scope;
  return innermost;
}

const Scope *Program::externalProcedure(const std::string &name) const {
  auto found = llvm::find_if(scopes, [&](const Scope &scope) {
    return scope.kind == Scope::Kind::Procedure && !scope.parent && scope.name == name;
  });
  return found == scopes.end() ? nullptr : &*found;
}

void walk(const Body &body, llvm::function_ref<void(const Statement &)> visit) {
  for (const Statement &statement : body.statements) {
    visit(statement);
    for (const Body &inner : statement.bodies)
      walk(inner, visit);
  }
}

bool isPlain(const Type &type) {
  if (type.kind != Type::Kind::Derived)
    return type.kind != Type::Kind::Other;
  auto holdsSome = [](const Bounds &bounds) {
    return bounds.lower && bounds.upper && bounds.upper->kind == ExpressionNode::Kind::Integer &&
           bounds.lower->integer <= bounds.upper->integer;
  };
  return !type.isPolymorphic && !type.derived->components.empty() &&
         llvm::all_of(type.derived->components, [&](const Entity *component) {
           return !component->isDeferred() && component->unfit.empty() &&
                  llvm::all_of(component->bounds, holdsSome) && isPlain(component->type);
         });
}

} // namespace hmppc::fortran
