#include "hmppc/Analysis/Effects.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Loops.h"
#include "hmppc/Transform/Normalise.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::transform {

using namespace ir;

namespace {

constexpr uint64_t mostBytes = 128;

bool isSeparable(const Type &type) {
  return type->isRecord() && !type->record->isUnion && type->record->bytes <= mostBytes &&
         llvm::all_of(type->record->fields, [](const Field &field) {
           return !field.bitWidth &&
                  (!analysis::isAggregate(field.type) || isSeparable(field.type));
         });
}

/// Whether a member of `value` can be had without computing all of it.
bool hasParts(const Expr &value) {
  return value->is<Aggregate>() || analysis::isPlace(value);
}

Expr partOf(const Expr &record, unsigned field) {
  const Type &type = record->type->record->fields[field].type;
  const auto *parts = record->as<Aggregate>();
  if (!parts)
    return makeExpr(type, Member{record, field}, record->location);
  if (field < parts->elements.size())
    return parts->elements[field];
  return type->isRecord() ? makeExpr(type, Aggregate{}) : constant(0, type);
}

/// The scalars of a record, in order.
std::vector<Expr> leavesOf(const Expr &value) {
  if (!value->type->isRecord())
    return {value};
  std::vector<Expr> leaves;
  for (unsigned field = 0; field < value->type->record->fields.size(); ++field)
    llvm::append_range(leaves, leavesOf(partOf(value, field)));
  return leaves;
}

/// An `Aggregate` of new variables, named as `p.x` is.
Expr freshParts(const std::string &name, const Type &type, const Location &location) {
  if (!type->isRecord())
    return reference(makeVariable(name, type, location), location);
  Aggregate parts;
  for (const Field &field : type->record->fields)
    parts.elements.push_back(freshParts(name + "." + field.name, field.type, location));
  return makeExpr(type, std::move(parts), location);
}

bool hasPartsThroughout(const Expr &value) {
  const auto *parts = value->as<Aggregate>();
  if (!value->type->isRecord())
    return true;
  return parts ? llvm::all_of(parts->elements, hasPartsThroughout) : hasParts(value);
}

class Separator {
public:
  explicit Separator(const Block &body) {
    VariableChanges changes = changesIn(body);
    // A loop's header has no room for declarations.
    analysis::VariableSet inHeaders;
    walk(body, [&](const Stmt &stmt) {
      for (const Stmt &step : stmt->is<While>() ? stmt->as<While>()->advance : Block())
        if (step->is<Assign>() && step->as<Assign>()->place->type->isRecord())
          inHeaders.insert(owningVariable(step->as<Assign>()->place));
    });
    walk(body, [&](const Stmt &stmt) {
      const auto *declaration = stmt->as<Declare>();
      if (!declaration)
        return;
      const Variable &variable = declaration->variable;
      const bool gains = changes.assigned.contains(variable) || !declaration->value ||
                         hasPartsThroughout(declaration->value);
      if (gains && isSeparable(variable->type) && !changes.addressTaken.contains(variable) &&
          !inHeaders.contains(variable))
        parts[variable] = freshParts(variable->name, variable->type, variable->location);
    });
  }

  Block run(const Block &body) const {
    if (parts.empty())
      return body;
    return rewriteStmts(body, [&](const Stmt &original) -> Block {
      const Stmt stmt = mapOperands(original, [&](const Expr &root) { return separated(root); });
      if (stmt->is<For>())
        return {changeLoop(stmt, [&](For &loop) { separateClauses(loop); })};
      if (const auto *declaration = stmt->as<Declare>();
          declaration && parts.contains(declaration->variable))
        return declareParts(*declaration, stmt->location);
      const auto *store = stmt->as<Assign>();
      return store && store->place->is<Aggregate>() ? assignParts(*store, stmt->location)
                                                    : Block{stmt};
    });
  }

private:
  Expr separated(const Expr &root) const {
    return rewrite(root, [&](const Expr &expr) {
      const auto *member = expr->as<Member>();
      if (auto found = parts.find(referencedVariable(expr)); found != parts.end())
        return found->second;
      if (!member || !member->base->is<Aggregate>() || !isSeparable(member->base->type))
        return expr;
      ExprNode placed = *partOf(member->base, member->field);
      placed.location = expr->location;
      return std::make_shared<const ExprNode>(std::move(placed));
    });
  }

  /// The scalars of `value`, which is computed into `out` if it must be.
  static std::vector<Expr> leavesIn(const Expr &value, Block &out) {
    return leavesOf(hasPartsThroughout(value) ? value : declareAs("whole", value, out));
  }

  Block declareParts(const Declare &declaration, const Location &location) const {
    const Expr &own = parts.at(declaration.variable);
    Block out;
    std::vector<Expr> values = declaration.value ? leavesIn(declaration.value, out)
                                                 : std::vector<Expr>(leavesOf(own).size());
    for (auto [part, value] : llvm::zip_equal(leavesOf(own), values))
      out.push_back(declare(referencedVariable(part), value, location));
    return out;
  }

  static Block assignParts(const Assign &store, const Location &location) {
    Block out;
    const std::vector<Expr> places = leavesOf(store.place);
    std::vector<Expr> values = leavesIn(store.value, out);
    analysis::VariableSet changed;
    for (auto [place, value] : llvm::zip_equal(places, values)) {
      if (analysis::mentionsAny(value, changed))
        value = declareAs(referencedVariable(place)->name + "_next", value, out);
      changed.insert(referencedVariable(place));
    }
    for (auto [place, value] : llvm::zip_equal(places, values))
      out.push_back(assign(place, value, location));
    return out;
  }

  std::vector<Variable> variablesFor(const Variable &variable) const {
    std::vector<Variable> variables;
    for (const Expr &leaf :
         parts.contains(variable) ? leavesOf(parts.at(variable)) : std::vector{reference(variable)})
      variables.push_back(referencedVariable(leaf));
    return variables;
  }

  void separateClauses(For &loop) const {
    for (Request &request : loop.requests) {
      auto *clauses = request.parallelClauses();
      if (!clauses)
        continue;
      request::Parallel result;
      for (const Variable &variable : clauses->privates)
        llvm::append_range(result.privates, variablesFor(variable));
      for (const Reduction &reduction : clauses->reductions)
        for (const Variable &part : variablesFor(reduction.variable))
          result.reductions.push_back({reduction.op, part, reduction.isCompensated});
      *clauses = std::move(result);
    }
  }

  Substitution parts;
};

} // namespace

void separateMembers(Function &function) {
  function.body = Separator(function.body).run(function.body);
}

} // namespace hmppc::transform
