#include "hmppc/Analysis/Contraction.h"

#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::analysis {

using namespace ir;

namespace {

constexpr unsigned largestForwardedValue = 60;

std::optional<int64_t> slopeOf(const Polynomial &sum, const Variable &counter) {
  return Element{nullptr, sum}.stride(counter);
}

/// Drops the iterations of `loop` for which no iteration of `other` has any slack.
For tightened(For loop, const For &other, const Polynomial &slack) {
  Expr best = *slopeOf(slack, other.counter) > 0 ? add(other.end, -1) : other.begin;
  Expr rest = substitute(slack.toExpr(longType()),
                         {{other.counter, best}, {loop.counter, constant(0, loop.counter->type)}});
  Polynomial limit = Polynomial::of(rest);
  const Type &type = loop.counter->type;
  if (*slopeOf(slack, loop.counter) > 0)
    loop.begin = convertExactly(maximum(loop.begin, (limit * -1).toExpr(longType())), type);
  else
    loop.end = convertExactly(minimum(loop.end, add(limit.toExpr(longType()), 1)), type);
  loop.begin = simplify(loop.begin);
  loop.end = simplify(loop.end);
  return loop;
}

void collectFactors(const Expr &expr, std::vector<Expr> &factors) {
  const auto *node = expr->as<Binary>();
  if (!node || node->op != BinaryOp::Multiply) {
    factors.push_back(expr);
    return;
  }
  collectFactors(node->left, factors);
  collectFactors(node->right, factors);
}

class Finder {
public:
  Finder(const Band &axes, size_t row, size_t column, bool mayRegroup)
      : found{loopOf(axes[row]), loopOf(axes[column])}, body(loopOf(axes.back()).body),
        mayRegroup(mayRegroup) {
    found.lanes.varying = varyingVariables({axes.front()});
    found.rows.body.clear();
    found.columns.body.clear();
  }

  std::optional<Contraction> run() {
    if (found.rows.step != 1 || found.columns.step != 1 || contains<Label, Goto, Continue>(body) ||
        !peelGuard() || !splitBody())
      return std::nullopt;
    forwardValues();
    if (!isStepPlain())
      return std::nullopt;
    found.step = rewriteStmts(found.depth.body, [&](const Stmt &stmt) {
      return Block{mapOperands(stmt, [&](const Expr &operand) { return withStandIns(operand); })};
    });
    if (!sharesOperands() || !findCarried())
      return std::nullopt;
    findProducts();
    if (mayRegroup && !found.products.empty() && !found.isRagged())
      sumFromZero();
    findVectors();
    return found;
  }

private:
  bool peelGuard() {
    const auto *branch = body.size() == 1 ? body.front()->as<If>() : nullptr;
    if (!branch)
      return true;
    found.slack = slackOf(branch->condition);
    if (!found.slack || !branch->whenFalse.empty())
      return false;
    for (const For *loop : {&found.rows, &found.columns})
      if (std::abs(slopeOf(*found.slack, loop->counter).value_or(0)) != 1)
        return false;
    For rows = tightened(found.rows, found.columns, *found.slack);
    found.columns = tightened(found.columns, found.rows, *found.slack);
    found.rows = rows;
    body = Block(branch->whenTrue);
    return true;
  }

  bool splitBody() {
    auto holdsLoop = [](const Stmt &stmt) { return contains<For, While>({stmt}); };
    auto loop = llvm::find_if(body, holdsLoop);
    if (llvm::count_if(body, holdsLoop) != 1 || !(*loop)->is<For>())
      return false;
    found.prologue = Block(body.begin(), loop);
    found.depth = loopOf(*loop);
    found.epilogue = Block(loop + 1, body.end());

    walk(body, [&](const Stmt &stmt) {
      if (const auto *declaration = stmt->as<Declare>())
        locals.insert(declaration->variable);
      const auto *store = stmt->as<Assign>();
      for (const Variable &variable : store ? freeVariables(store->place) : std::vector<Variable>())
        if (variable->type->element || variable == owningVariable(store->place))
          changing.insert(variable);
    });
    changing.merge(addressedVariables(body));
    for (const Expr &bound : {found.depth.begin, found.depth.end})
      if (mayTrap(bound) || mentionsAny(bound, locals) ||
          !slopeOf(Polynomial::of(bound), found.rows.counter) ||
          !slopeOf(Polynomial::of(bound), found.columns.counter))
        return false;
    if (!found.isRagged()) {
      Expr runs = simplify(runsAtAll(found.depth));
      for (Block *part : {&found.prologue, &found.epilogue})
        *part = simplify(rewriteExprs(
            *part, [&](const Expr &expr) { return sameExpr(expr, runs) ? constant(1) : expr; }));
    }
    return found.depth.step == 1 && !(found.slack && found.isRagged());
  }

  /// `t = a[i][k]; s += t * b[k][j];` => `s += a[i][k] * b[k][j];`
  void forwardValues() {
    Substitution values;
    auto forwards = [&](const Stmt &stmt) {
      const auto *declaration = stmt->as<Declare>();
      if (!declaration || !declaration->value || !isNumber(declaration->variable->type))
        return false;
      Expr value = substitute(declaration->value, values);
      if (changing.contains(declaration->variable) || mentionsAny(value, changing) ||
          mentionsAny(value, locals) || nodeCount(value) > largestForwardedValue)
        return false;
      values[declaration->variable] = value;
      return true;
    };
    for (const Stmt &stmt : found.prologue)
      forwards(stmt);
    // The unforwarded body tells which loads are certain.
    for (const Stmt &stmt : llvm::concat<const Stmt>(found.prologue, found.depth.body))
      forEachOperand(stmt, [&](const Expr &operand) {
        forEachCertainLoad(operand, [&](const Expr &load) { certainLoads.push_back(load); });
      });
    std::erase_if(found.depth.body, forwards);
    found.depth.body = substitute(found.depth.body, values);
    for (Expr &load : certainLoads)
      load = substitute(load, values);
  }

  /// Whether the step can run for results that do not exist, and its loads ahead of time.
  bool isStepPlain() const {
    bool isPlain = true;
    walk(found.depth.body, [&](const Stmt &stmt) {
      const auto *store = stmt->as<Assign>();
      isPlain &= stmt->is<If>() || stmt->is<Declare>() ||
                 (store && locals.contains(referencedVariable(store->place)));
    });
    walkExprs(found.depth.body, [&](const Expr &expr) {
      isPlain &= !expr->is<AddressOf>() && !mayTrapByItself(expr);
      if (expr->is<Reference>() || !isPlace(expr) || isAggregate(expr->type))
        return;
      auto isIt = [&](const Expr &load) { return sameExpr(load, expr); };
      isPlain &= isShared(expr) && llvm::any_of(certainLoads, isIt);
    });
    return isPlain;
  }

  bool isShared(const Expr &expr) const {
    return !mentionsAny(expr, locals) && !mentionsAny(expr, changing) &&
           !(mentions(expr, found.rows.counter) && mentions(expr, found.columns.counter));
  }

  /// `alpha * a * b` => `a * (alpha * b)`: a thread holds no more columns than rows.
  Expr regrouped(const Expr &product) const {
    std::vector<Expr> factors;
    collectFactors(product, factors);
    if (!mayRegroup || factors.size() < 3 || !product->type->isFloating())
      return product;
    std::array<Expr, 3> groups;
    for (const Expr &factor : factors) {
      Expr &group = groups[!isShared(factor) ? 2 : !mentions(factor, found.rows.counter)];
      group = group ? multiply(group, factor) : factor;
    }
    Expr whole;
    for (const Expr &group : groups)
      if (group)
        whole = whole ? multiply(whole, group) : group;
    return whole;
  }

  Expr withStandIns(const Expr &expr) {
    if (!mayTrap(expr))
      return expr;
    if (!isShared(expr))
      return mapOperands(regrouped(expr), [&](const Expr &part) { return withStandIns(part); });
    for (const Operand &known : found.operands)
      if (sameExpr(known.value, expr))
        return reference(known.standIn);

    Operand operand{nullptr, expr, !mentions(expr, found.columns.counter)};
    std::string name;
    forEachRead(expr, [&](const Expr &place) {
      if (place->is<Reference>() || !mentions(place, found.depth.counter))
        return;
      bool moves = mentions(place, found.loopOf(operand).counter);
      if (name.empty() || (moves && operand.loads.empty()))
        name = freeVariables(place).front()->name;
      if (auto element = elementAt(place); element && moves) {
        name = operand.loads.empty() ? element->array->name : name;
        auto isIt = [&](const OperandLoad &load) { return sameExpr(load.place, place); };
        if (llvm::none_of(operand.loads, isIt))
          operand.loads.push_back({place, element->stride(found.depth.counter) == 1});
      }
    });
    operand.standIn = makeVariable(name.empty() ? "operand" : name, expr->type, expr->location);
    found.operands.push_back(operand);
    return reference(operand.standIn);
  }

  bool sharesOperands() const {
    auto hasSide = [&](bool isOfRow) {
      return llvm::any_of(found.operands, [&](const Operand &operand) {
        return operand.isOfRow == isOfRow && !operand.loads.empty();
      });
    };
    auto fillsRegister = [](const Operand &operand) {
      return isNumber(operand.value->type) && operand.value->type->bits >= 32;
    };
    return hasSide(true) && hasSide(false) && llvm::all_of(found.operands, fillsRegister);
  }

  bool findCarried() {
    for (const Stmt &stmt : found.prologue) {
      const auto *declaration = stmt->as<Declare>();
      if (declaration && (mentions(found.step, declaration->variable) ||
                          mentions(found.epilogue, declaration->variable)))
        found.carried.push_back(declaration->variable);
    }
    return !found.carried.empty() && llvm::all_of(found.carried, [](const Variable &variable) {
      return isNumber(variable->type);
    });
  }

  /// Whether `sum` is products and `total`, which it counts.
  bool collectProducts(const Expr &sum, bool isSubtracted, const Variable &total, int &totals) {
    if (referencedVariable(sum) == total) {
      ++totals;
      return !isSubtracted;
    }
    const auto *node = sum->as<Binary>();
    if (node && (node->op == BinaryOp::Add || node->op == BinaryOp::Subtract))
      return collectProducts(node->left, isSubtracted, total, totals) &&
             collectProducts(node->right, isSubtracted != (node->op == BinaryOp::Subtract), total,
                             totals);
    if (!node || node->op != BinaryOp::Multiply)
      return false;
    std::array<std::optional<size_t>, 2> sides;
    for (auto [position, operand] : llvm::enumerate(found.operands))
      for (const Expr &factor : {node->left, node->right})
        if (referencedVariable(factor) == operand.standIn)
          sides[operand.isOfRow ? 0 : 1] = position;
    if (sides[0] && sides[1])
      found.products.push_back({*sides[0], *sides[1], isSubtracted});
    return sides[0] && sides[1];
  }

  void findProducts() {
    const Variable &total = found.carried.front();
    auto addsProducts = [&](const Stmt &stmt) {
      const auto *store = stmt->as<Assign>();
      int totals = 0;
      return store && referencedVariable(store->place) == total &&
             collectProducts(store->value, false, total, totals) && totals == 1;
    };
    if (found.carried.size() > 1 || !llvm::all_of(found.step, addsProducts))
      found.products.clear();
  }

  /// `s = c; for k  s += p;`   =>   `sum = 0; for k  sum += p; s = c; s += sum;`
  /// Sums that start from loads get their registers in an order that slows every step.
  void sumFromZero() {
    Variable total = found.carried.front();
    bool startsFromMemory = false;
    walkExprs(found.prologue, [&](const Expr &expr) { startsFromMemory |= expr->is<Index>(); });
    if (!startsFromMemory)
      return;
    Variable sum = makeVariable("sum", total->type, total->location);
    for (Block *steps : {&found.step, &found.depth.body})
      *steps = substitute(*steps, {{total, reference(sum)}});
    Block after = std::exchange(found.prologue, {declare(sum, constant(0, sum->type))});
    after.push_back(assign(reference(total), add(reference(total), reference(sum))));
    append(after, found.epilogue);
    found.epilogue = after;
    found.carried = {sum};
  }

  void findVector(OperandLoad &load, const For &own) {
    Element element = *elementAt(load.place);
    const For &along = load.runsAlongDepth ? found.depth : own;
    int64_t width = widestVectorBytes / bytesOf(load.place->type);
    if (element.stride(along.counter) != 1 || width > 4)
      return;
    // Ragged ranges are copied from a multiple of the depth of a copy.
    bool startsAtMultiple = load.runsAlongDepth && found.isRagged();
    Element first =
        element.at(along.counter, startsAtMultiple ? Polynomial() : Polynomial::of(along.begin));
    Expr fits = load.runsAlongDepth ? constant(1) : fillsVectors(own, width);
    Expr aligned = isAligned(first, width, found.lanes.varying);
    if (!aligned || constantValue(fits) == 0)
      return;
    load.width = width;
    llvm::append_values(found.alignment, aligned, fits);
  }

  static Expr fillsVectors(const For &loop, int64_t width) {
    return simplify(equal(remainder(tripCount(loop), width), constant(0)));
  }

  void findVectors() {
    int64_t widest = 4;
    for (const Variable &variable : found.carried)
      widest = std::max(widest, bytesOf(variable->type));
    for (Operand &operand : found.operands) {
      widest = std::max(widest, bytesOf(operand.value->type));
      for (OperandLoad &load : operand.loads)
        findVector(load, found.loopOf(operand));
    }
    found.lanes.counter = found.columns.counter;
    found.lanes.width = widestVectorBytes / widest;
    found.lanes.origin = Polynomial::of(found.columns.begin);
    if (found.slack)
      return;
    for (const Block &part : {found.prologue, found.epilogue})
      llvm::append_range(found.alignment, findStreams(part, found.lanes).alignment);
  }

  Contraction found;
  Block body;
  bool mayRegroup;
  VariableSet locals;
  VariableSet changing; ///< Scalars and arrays.
  std::vector<Expr> certainLoads;
};

} // namespace

bool Contraction::isRagged() const {
  return boundsMention(depth, rows.counter) || boundsMention(depth, columns.counter);
}

std::optional<Contraction> findContraction(const Band &axes, size_t row, size_t column,
                                           bool mayRegroup) {
  return Finder(axes, row, column, mayRegroup).run();
}

} // namespace hmppc::analysis
