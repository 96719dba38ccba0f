#include "hmppc/IR/Build.h"
#include "hmppc/IR/Clone.h"
#include "hmppc/IR/Walk.h"

#include <llvm/Support/FormatVariadic.h>

#include <utility>

namespace hmppc::ir {
namespace {

/// Substitutes through statements. Given `ids`, it also renews what they declare.
class Copier {
public:
  Copier(const Substitution &given, LoopIds *ids) : values(&given), ids(ids) {}

  Block copy(const Block &block) {
    Block result;
    for (const Stmt &stmt : block)
      result.push_back(copy(stmt));
    return result;
  }

  void renewLabels(const Block &block) {
    walk(block, [&](const Stmt &stmt) {
      if (const auto *label = stmt->as<Label>())
        labels[label->name] = llvm::formatv("{0}_{1}", label->name, ids->next());
    });
  }

private:
  Stmt copy(const Stmt &original) {
    StmtNode node = *original;
    std::visit([&](auto &kind) { renew(kind); }, node.node);
    Stmt stmt = std::make_shared<const StmtNode>(std::move(node));
    stmt = mapOperands(stmt, [&](const Expr &operand) { return substitute(operand, *values); });
    return mapBlocks(stmt, [&](const Block &inner) { return copy(inner); });
  }

  template <class Kind> void renew(Kind & /*node*/) {}

  void renew(Declare &declaration) { redeclare(declaration.variable); }

  void renew(For &loop) {
    redeclare(loop.counter);
    if (ids)
      loop.id = ids->next();
    for (Request &request : loop.requests)
      std::visit([&](auto &kind) { renew(kind); }, request.what);
  }

  void renew(Fetch &fetch) { follow(fetch.variable); }

  void renew(Label &label) { relabel(label.name); }

  void renew(Goto &jump) { relabel(jump.label); }

  void renew(BeginMapping &mapping) {
    for (Variable &subscript : mapping.subscripts)
      redeclare(subscript);
  }

  void renew(request::Parallel &parallel) {
    for (Reduction &reduction : parallel.reductions)
      follow(reduction.variable);
    for (Variable &variable : parallel.privates)
      follow(variable);
  }

  void renew(request::Gridify &gridify) { renew(gridify.clauses); }

  void renew(request::Cache &cache) {
    for (Variable &array : cache.arrays)
      follow(array);
  }

  void redeclare(Variable &variable) {
    Type type = substitute(variable->type, *values);
    if (!ids && type == variable->type)
      return;
    Variable renewed = makeVariable(variable->name, type, variable->location);
    if (values != &extended)
      extended = *std::exchange(values, &extended);
    extended[variable] = reference(renewed);
    variable = renewed;
  }

  void follow(Variable &variable) {
    auto found = values->find(variable);
    if (found == values->end())
      return;
    Expr value = found->second;
    while (const auto *conversion = value->as<Convert>())
      value = conversion->operand;
    if (value->is<Reference>())
      variable = referencedVariable(value);
  }

  void relabel(std::string &name) {
    if (auto found = labels.find(name); found != labels.end())
      name = found->second;
  }

  const Substitution *values;
  Substitution
      extended; ///< Callers pass long tables for single statements, so they are copied late.
  LoopIds *ids;
  std::map<std::string, std::string> labels;
};

} // namespace

Expr substitute(const Expr &root, const Substitution &values) {
  return rewrite(root, [&](const Expr &expr) {
    if (const auto *use = expr->as<Reference>()) {
      auto found = values.find(use->variable);
      if (found == values.end())
        return expr;
      ExprNode placed = *found->second;
      placed.location = expr->location;
      return std::make_shared<const ExprNode>(std::move(placed));
    }
    if (const auto *element = expr->as<Index>())
      return index(element->base, element->index, expr->location);
    Type type = substitute(expr->type, values);
    if (type == expr->type)
      return expr;
    return std::make_shared<const ExprNode>(ExprNode{type, expr->location, expr->node});
  });
}

Type substitute(const Type &type, const Substitution &values) {
  if (!type->element)
    return type;
  TypeNode copy = *type;
  copy.element = substitute(type->element, values);
  if (type->extent)
    copy.extent = substitute(type->extent, values);
  bool changed = copy.element != type->element || copy.extent != type->extent;
  return changed ? std::make_shared<const TypeNode>(std::move(copy)) : type;
}

Block substitute(const Block &block, const Substitution &values) {
  return Copier(values, nullptr).copy(block);
}

LoopIds::LoopIds(const Block &body) {
  walk(body, [&](const Stmt &stmt) {
    if (const auto *loop = stmt->as<For>())
      last = std::max(last, loop->id);
    // A clone's labels end in ids too. A number of ten digits is the user's, and out of reach.
    const auto *label = stmt->as<Label>();
    llvm::StringRef suffix = label ? llvm::StringRef(label->name).rsplit('_').second : "";
    if (LoopId id = 0; suffix.size() < 10 && !suffix.getAsInteger(10, id))
      last = std::max(last, id);
  });
}

Block clone(const Block &block, const Substitution &values, LoopIds &ids) {
  Copier copier(values, &ids);
  copier.renewLabels(block);
  return copier.copy(block);
}

} // namespace hmppc::ir
