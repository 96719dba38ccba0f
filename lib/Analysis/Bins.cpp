#include "hmppc/Analysis/Bins.h"

#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <cmath>
#include <limits>

namespace hmppc::analysis {

using namespace ir;

namespace {

/// What `place` is an element or a member of; else null.
Expr baseOf(const Expr &place) {
  if (const auto *element = place->as<Index>())
    return element->base;
  return place->is<Member>() ? place->as<Member>()->base : nullptr;
}

/// The way from a variable to a number, whatever its subscripts.
struct Path {
  Variable root; ///< Null unless subscripts and plain members lead from a variable to the place.
  std::vector<unsigned> fields;

  bool operator==(const Path &) const = default;
};

Path pathOf(const Expr &place) {
  Expr base = baseOf(place);
  if (!base)
    return {referencedVariable(place)};
  if (base->type->isPointer())
    return {referencedVariable(base)};
  Path path = pathOf(base);
  if (const auto *member = place->as<Member>()) {
    const Record &record = *base->type->record;
    if (record.isUnion || record.isPacked || record.fields[member->field].bitWidth)
      return {};
    path.fields.push_back(member->field);
  }
  return path;
}

bool mayOverlap(const Expr &left, const Expr &right, const PointsTo &pointsTo) {
  Path first = pathOf(left);
  Path second = pathOf(right);
  auto differ = [](const auto &both) { return std::get<0>(both) != std::get<1>(both); };
  if (first.root && first.root == second.root &&
      llvm::any_of(llvm::zip(first.fields, second.fields), differ))
    return false;
  VariableSet objects = pointsTo.objectsAt(left);
  return llvm::any_of(pointsTo.objectsAt(right),
                      [&](const Variable &object) { return objects.contains(object); });
}

class BinFinder {
public:
  BinFinder(const Block &body, const PointsTo &pointsTo)
      : pointsTo(pointsTo), locals(declaredVariables(body)) {
    collect(body);
  }

  std::vector<Bins> run() const {
    std::vector<Bins> found;
    for (const Bins &bins : all) {
      auto overlaps = [&](const Expr &place) { return mayOverlap(bins.model, place, pointsTo); };
      auto clashes = [&](const Bins &other) {
        return overlaps(other.model) &&
               (other.combiner != bins.combiner || !sameType(other.model->type, bins.model->type));
      };
      if (llvm::none_of(others, overlaps) && llvm::none_of(all, clashes))
        found.push_back(bins);
    }
    return found;
  }

private:
  void noteReads(const Expr &expr) {
    forEachRead(expr, [&](const Expr &place) { others.push_back(place); });
  }

  bool isShared(const Expr &place) const {
    return pathOf(place).root && llvm::none_of(pointsTo.objectsAt(place), [&](const auto &object) {
             return locals.contains(object);
           });
  }

  void collect(const Block &block) {
    for (const Stmt &stmt : block) {
      std::optional<BinUpdate> update = binUpdateIn(stmt);
      if (!update || !isShared(update->place)) {
        forEachOperand(stmt, [&](const Expr &operand) { noteReads(operand); });
        forEachBlock(stmt, [&](const Block &inner) { collect(inner); });
        continue;
      }
      for (const Expr &part : {addressOf(update->place), update->condition, update->term})
        noteReads(part);
      auto own = llvm::find_if(all, [&](const Bins &bins) {
        return bins.includes(update->place) && bins.combiner == update->combiner;
      });
      if (own == all.end())
        own = all.insert(own, {update->place, update->combiner});
      own->updates.push_back(stmt);
    }
  }

  const PointsTo &pointsTo;
  VariableSet locals;
  std::vector<Bins> all;
  std::vector<Expr> others; ///< The places that are touched in any other way.
};

bool hasSubscripts(const Expr &place) {
  return place->is<Index>() || (place->is<Member>() && hasSubscripts(baseOf(place)));
}

Expr placeAt(const Expr &model, const Expr &number) {
  Expr base = baseOf(model);
  if (!hasSubscripts(model))
    return model;
  if (const auto *member = model->as<Member>())
    return makeExpr(model->type, Member{placeAt(base, number), member->field});
  if (!hasSubscripts(base))
    return index(base, number);
  Expr extent = convert(base->type->extent, number->type);
  return index(placeAt(base, divide(number, extent)), remainder(number, extent));
}

/// The greatest value that an integer is likely to have.
class Ceilings {
public:
  explicit Ceilings(const Block &body) {
    VariableSet changing = changingVariables(body);
    walk(body, [&](const Stmt &stmt) {
      const auto *declaration = stmt->as<Declare>();
      if (declaration && declaration->value && !changing.contains(declaration->variable))
        known[declaration->variable] = of(declaration->value);
      if (const auto *loop = stmt->as<For>(); loop && loop->step > 0)
        known[loop->counter] = of(loop->end) - 1;
    });
  }

  double of(const Expr &expr) const {
    if (auto value = constantValue(expr))
      return *value < 0 ? unbounded : static_cast<double>(*value);
    if (expr->type->kind == TypeNode::Kind::Bool)
      return 1;
    bool isNarrow = expr->type->isInteger() && expr->type->bits < 32;
    return std::min(ofOperation(expr),
                    isNarrow ? static_cast<double>(llvm::maxUIntN(expr->type->bits)) : unbounded);
  }

  static constexpr double unbounded = std::numeric_limits<double>::infinity();

private:
  double ofOperation(const Expr &expr) const {
    if (auto found = known.find(referencedVariable(expr)); found != known.end())
      return found->second;
    if (const auto *conversion = expr->as<Convert>())
      return of(conversion->operand);
    if (const auto *choice = expr->as<Select>())
      return std::max(of(choice->whenTrue), of(choice->whenFalse));
    const auto *node = expr->as<Binary>();
    if (!node || !expr->type->isInteger())
      return unbounded;
    double left = of(node->left);
    double right = of(node->right);
    bool isByConstant = constantValue(node->right).value_or(0) > 0;
    switch (node->op) {
    case BinaryOp::Add:
    case BinaryOp::BitOr:
    case BinaryOp::BitXor:
      return left + right;
    case BinaryOp::Subtract:
      return left;
    case BinaryOp::Multiply:
      return left == 0 || right == 0 ? 0 : left * right;
    case BinaryOp::Divide:
      return isByConstant ? std::floor(left / right) : left;
    case BinaryOp::ShiftLeft:
      return isByConstant ? left * std::exp2(right) : unbounded;
    case BinaryOp::ShiftRight:
      left = std::min(left, static_cast<double>(llvm::maxUIntN(expr->type->bits)));
      return isByConstant ? std::floor(left / std::exp2(right)) : left;
    case BinaryOp::Remainder:
    case BinaryOp::Modulo:
      return std::min(left, right - 1);
    case BinaryOp::BitAnd:
    case BinaryOp::Min:
      return std::min(left, right);
    case BinaryOp::Max:
      return std::max(left, right);
    default:
      return 1;
    }
  }

  std::map<Variable, double> known;
};

} // namespace

Variable Bins::array() const {
  return pathOf(model).root;
}

std::string Bins::name() const {
  std::string members;
  for (Expr place = model; place; place = baseOf(place))
    if (const auto *member = place->as<Member>())
      members.insert(0, "." + member->base->type->record->fields[member->field].name);
  return "'" + array()->name + members + "'";
}

bool Bins::includes(const Expr &place) const {
  return pathOf(place) == pathOf(model);
}

/// Old programs let a member of one element stand for an array of any length.
bool Bins::areNumbered() const {
  for (Expr place = model; place; place = baseOf(place))
    if (place->is<Member>() && place->type->isArray() &&
        constantValue(place->type->extent).value_or(0) <= 1)
      return false;
  return true;
}

Expr Bins::numberOf(const Expr &place) {
  if (!hasSubscripts(place))
    return constant(0, longType());
  Expr base = baseOf(place);
  if (place->is<Member>())
    return numberOf(base);
  Expr subscript = convert(place->as<Index>()->index, longType());
  if (!hasSubscripts(base))
    return subscript;
  return simplify(
      add(multiply(numberOf(base), convert(base->type->extent, longType())), subscript));
}

Expr Bins::at(const Expr &number) const {
  return simplify(placeAt(model, number));
}

Expr Bins::countIn(const Type &type) const {
  Expr count = constant(1, longType());
  for (Expr place = model; !sameType(place->type, type); place = baseOf(place))
    if (place->is<Index>())
      count = multiply(count, convert(baseOf(place)->type->extent, longType()));
  return simplify(count);
}

std::vector<Bins> findBins(const Block &body, const PointsTo &pointsTo) {
  return BinFinder(body, pointsTo).run();
}

std::optional<int64_t> likelyReach(const Bins &bins, const Block &body) {
  Ceilings ceilings(body);
  double highest = 0;
  for (const Stmt &update : bins.updates)
    highest = std::max(highest, ceilings.of(Bins::numberOf(binUpdateIn(update)->place)));
  if (highest >= std::numeric_limits<int32_t>::max())
    return std::nullopt;
  return static_cast<int64_t>(highest) + 1;
}

} // namespace hmppc::analysis
