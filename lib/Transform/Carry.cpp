#include "hmppc/Transform/Carry.h"

#include "hmppc/Analysis/Elements.h"
#include "hmppc/Analysis/Folds.h"
#include "hmppc/Analysis/Steps.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/CallValue.h"
#include "hmppc/IR/Loops.h"
#include "hmppc/IR/Simplify.h"
#include "hmppc/Transform/Tidy.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::transform {

using namespace ir;
using analysis::Context;
using analysis::Element;
using analysis::VariableSet;

namespace {

/// Each doubles the statement that it stands in.
constexpr int mostChoicesInUpdate = 4;
constexpr unsigned largestForwardedValue = 60;

bool isAt(const Expr &expr, const Element &wanted) {
  auto element = analysis::elementAt(expr);
  return element && element->array == wanted.array && element->offset == wanted.offset;
}

bool reaches(const Block &block, const Element &element) {
  bool found = false;
  walkExprs(block, [&](const Expr &expr) { found |= isAt(expr, element); });
  return found;
}

bool isSurelyRead(const Block &block, const Element &element) {
  bool found = false;
  for (const Stmt &stmt : block)
    forEachOperand(stmt, [&](const Expr &operand) {
      analysis::forEachCertainLoad(operand,
                                   [&](const Expr &load) { found |= isAt(load, element); });
    });
  return found;
}

Block replacing(const Block &block, const Element &element, ExprMapper replace) {
  return rewriteExprs(block,
                      [&](const Expr &expr) { return isAt(expr, element) ? replace(expr) : expr; });
}

/// The first choice that evaluating `value` is sure to make, with `total` in a branch.
Expr findChoice(const Expr &value, const Variable &total) {
  if (!mentions(value, total))
    return nullptr;
  if (const auto *choice = value->as<Select>())
    return mentions(choice->whenTrue, total) || mentions(choice->whenFalse, total) ? value
                                                                                   : nullptr;
  const auto *node = value->as<Binary>();
  if (node && (node->op == BinaryOp::And || node->op == BinaryOp::Or))
    return nullptr;
  Expr found;
  forEachOperand(value, [&](const Expr &part) { found = found ? found : findChoice(part, total); });
  return found;
}

/// `(float)(double)x` is `x`.
bool isUnchanged(const Expr &value, const Variable &total) {
  const auto *narrowing = value->as<Convert>();
  const auto *widening = narrowing ? narrowing->operand->as<Convert>() : nullptr;
  if (widening && narrowing->operand->type->kind == total->type->kind &&
      narrowing->operand->type->bits >= total->type->bits)
    return referencedVariable(widening->operand) == total;
  return referencedVariable(value) == total;
}

/// `m = MAX(MAX(m, a), b);`   =>   `m = MAX(m, a); m = MAX(m, b);`, where `partial` is the inner
/// choice. Empty if the total is also used outside it.
Block inTwoUpdates(const Stmt &stmt, const Expr &partial, const Variable &total) {
  if (!partial || !sameType(partial->type, total->type))
    return {};
  const Assign &store = *stmt->as<Assign>();
  Variable standIn = makeVariable(total->name, total->type);
  Expr rest = rewrite(store.value, [&](const Expr &part) {
    return sameExpr(part, partial) ? reference(standIn) : part;
  });
  if (mentions(rest, total))
    return {};
  return {assign(store.place, partial, stmt->location),
          assign(store.place, substitute(rest, {{standIn, store.place}}), stmt->location)};
}

Block withoutChoices(const Stmt &stmt, const Variable &total, int choicesLeft) {
  const Assign &store = *stmt->as<Assign>();
  if (isUnchanged(store.value, total))
    return {};
  Expr found = choicesLeft > 0 ? findChoice(store.value, total) : nullptr;
  if (!found)
    return {stmt};
  const Select &choice = *found->as<Select>();
  if (Block updates = inTwoUpdates(stmt, findChoice(choice.condition, total), total);
      !updates.empty())
    return rewriteStmts(updates, [&](const Stmt &update) {
      return withoutChoices(update, total, choicesLeft - 1);
    });
  auto taking = [&](const Expr &branch) {
    Expr value = rewrite(store.value,
                         [&](const Expr &part) { return sameExpr(part, found) ? branch : part; });
    return withoutChoices(assign(store.place, value, stmt->location), total, choicesLeft - 1);
  };
  Block whenTrue = taking(choice.whenTrue);
  Block whenFalse = taking(choice.whenFalse);
  return whenTrue.empty() ? guard(logicalNot(choice.condition), whenFalse)
                          : guard(choice.condition, whenTrue, whenFalse);
}

/// `if (c) x[i] = a; else x[i] = b;`   =>   `x[i] = c ? a : b;`, if a branch reads `x`.
Block withOneStore(const Stmt &stmt) {
  const auto *branch = stmt->as<If>();
  if (!branch || branch->whenTrue.size() != 1 || branch->whenFalse.size() != 1 || hasAtomic({stmt}))
    return {stmt};
  const auto *first = branch->whenTrue.front()->as<Assign>();
  const auto *second = branch->whenFalse.front()->as<Assign>();
  auto element = first && second && sameExpr(first->place, second->place)
                     ? analysis::elementAt(first->place)
                     : std::nullopt;
  if (!element ||
      (!mentions(first->value, element->array) && !mentions(second->value, element->array)))
    return {stmt};
  return {
      assign(first->place, select(branch->condition, first->value, second->value), stmt->location)};
}

/// `c`, if `update` adds `c` to the integer `cursor` for each iteration of `loop`.
std::optional<int64_t> stepPerIteration(const Assign &update, const Variable &cursor,
                                        const For &loop) {
  Expr whole = cursor->type->isInteger() ? analysis::stepOf(update.value, cursor) : nullptr;
  if (!whole)
    return std::nullopt;
  Polynomial distance = Polynomial::of(whole, Polynomial::Reading::Address);
  Expr trips = simplify(maximum(tripCount(loop), constant(0)));
  for (const Expr &count : {trips, simplify(convert(trips, cursor->type))}) {
    Polynomial divisor = Polynomial::of(count, Polynomial::Reading::Address);
    if (divisor.isZero())
      break;
    if (auto [step, rest] = distance.divide(divisor); step.isConstant() && rest.isZero())
      return step.constant();
  }
  return std::nullopt;
}

class Carrier {
public:
  Carrier(const Stmt &stmt, const Context &context)
      : original(stmt), pointsTo(context.pointsTo()), band(bandFrom(stmt)),
        body(rewriteStmts(loopOf(band.back()).body, withOneStore)) {}

  CarryingLoop run() {
    for (const Variable &variable : analysis::carriedScalars(body))
      if (variable->type->isPointer())
        countSteps(variable);
    if (!contains<Label, Goto, Continue>(body))
      for (size_t position = 0; position < body.size(); ++position)
        position += keepStoredValue(position);
    std::vector<Variable> scalars = analysis::carriedScalars(body);
    carried.insert(scalars.begin(), scalars.end());
    changing = analysis::changingVariables(body);
    body = withCursorsNamed(withStepsInLoops(body));
    body = rewriteExprs(forwarded(body, {}), [&](const Expr &expr) {
      bool hidesUpdate = expr->is<Call>() && analysis::mentionsAny(expr, carried);
      Expr value = hidesUpdate ? valueOfCall(expr) : nullptr;
      return value ? value : expr;
    });
    body = rewriteStmts(body, [&](const Stmt &stmt) {
      const auto *store = stmt->as<Assign>();
      Variable total = store && !store->atomic ? referencedVariable(store->place) : nullptr;
      return carried.contains(total) ? withoutChoices(stmt, total, mostChoicesInUpdate)
                                     : Block{stmt};
    });
    for (Stmt &stmt : body)
      stmt = withBestInScalar(stmt);
    return {before, nestAround(band, body), after};
  }

private:
  /// A pointer that only steps stays put, and an integer steps in its place.
  void countSteps(const Variable &pointer) {
    Variable offset = makeVariable(pointer->name + "_offset", longType(), pointer->location);
    bool onlySteps = !pointsTo.escapes(pointer);
    Block stepping = rewriteStmts(body, [&](const Stmt &stmt) -> Block {
      const auto *store = stmt->as<Assign>();
      if (!store || referencedVariable(store->place) != pointer)
        return {stmt};
      const auto *address = store->value->as<AddressOf>();
      const auto *step = address ? address->place->as<Index>() : nullptr;
      onlySteps &= step && referencedVariable(step->base) == pointer;
      if (!onlySteps)
        return {stmt};
      Expr moved = add(reference(offset), convert(step->index, longType()));
      return {assign(reference(offset), moved, stmt->location)};
    });
    if (!onlySteps)
      return;
    Expr current = addressOf(index(reference(pointer), reference(offset)));
    body = simplify(substitute(stepping, {{pointer, current}}));
    before.push_back(declare(offset, constant(0, longType()), original->location));
    after.push_back(assign(reference(pointer), current, original->location));
  }

  /// `if (a[i] > a[p]) p = i;`   =>   `if (a[i] > best) { best = a[i]; p = i; }`
  Stmt withBestInScalar(const Stmt &stmt) {
    const auto *branch = stmt->as<If>();
    const auto *test = branch ? branch->condition->as<Binary>() : nullptr;
    const auto *store =
        test && branch->whenTrue.size() == 1 ? branch->whenTrue.front()->as<Assign>() : nullptr;
    Variable where = store ? referencedVariable(store->place) : nullptr;
    if (!carried.contains(where) || band.size() > 1 || test->op < BinaryOp::Less ||
        test->op > BinaryOp::GreaterEqual)
      return stmt;
    bool isOnLeft = mentions(test->left, where);
    Expr best = isOnLeft ? test->left : test->right;
    Expr candidate = isOnLeft ? test->right : test->left;
    Block others = body;
    std::erase(others, stmt);
    append(others, branch->whenFalse);
    VariableSet moving = pointsTo.objectsWritten(others);
    moving.merge(analysis::declaredVariables(body));
    moving.insert(loopOf(original).counter);
    bool isScalar = best->is<Convert>() && preservesValue(best)
                        ? best->as<Convert>()->operand->is<Reference>()
                        : best->is<Reference>();
    if (isScalar || !mentions(best, where) || !analysis::isNumber(best->type) ||
        !sameExpr(simplify(substitute(best, {{where, store->value}})), simplify(candidate)) ||
        analysis::mentionsAny(best, moving) || readsAny(best, moving) ||
        contains<Label, Goto, Continue>(body))
      return stmt;
    Variable kept = makeVariable(where->name + "_value", best->type, stmt->location);
    before.push_back(declare(kept, ifItRuns(best), original->location));
    Expr contest = isOnLeft ? binary(test->op, reference(kept), candidate)
                            : binary(test->op, candidate, reference(kept));
    Block chosen{assign(reference(kept), candidate, stmt->location), branch->whenTrue.front()};
    return makeStmt(If{contest, chosen, branch->whenFalse}, stmt->location);
  }

  bool readsAny(const Expr &expr, const VariableSet &objects) const {
    return llvm::any_of(pointsTo.objectsRead({makeStmt(Evaluate{expr})}),
                        [&](const Variable &object) { return objects.contains(object); });
  }

  /// For a value that the first iteration is sure to read.
  Expr ifItRuns(const Expr &value) const {
    return simplify(select(runsAtAll(loopOf(original)), value, constant(0, value->type)));
  }

  /// The element that the statement stores, if nothing else stores to its array or moves it.
  std::optional<Element> onlyStoreAt(size_t position) const {
    const auto *store = body[position]->as<Assign>();
    auto element = store && !store->atomic ? analysis::elementAt(store->place) : std::nullopt;
    if (!element)
      return std::nullopt;
    Block others = body;
    others.erase(others.begin() + position);
    VariableSet written = pointsTo.objectsWritten(others);
    Expr offset = element->offset.toExpr(longType());
    VariableSet varying = analysis::varyingVariables(body);
    bool isOnly = llvm::none_of(pointsTo.objectsAt(store->place),
                                [&](const Variable &object) { return written.contains(object); }) &&
                  !analysis::declaredVariables(body).contains(element->array) &&
                  !(element->array->type->isPointer() && varying.contains(element->array)) &&
                  !analysis::mayTrap(offset) && !analysis::mentionsAny(offset, varying);
    return isOnly ? element : std::nullopt;
  }

  /// Gives a scalar to a stored value that is read back: later in the iteration, or in the next.
  /// Tells how many statements that adds.
  size_t keepStoredValue(size_t position) {
    std::optional<Element> element = onlyStoreAt(position);
    if (!element || takesAddressIn(element->array))
      return 0;
    Stmt stmt = body[position];
    const Assign &store = *stmt->as<Assign>();
    Block earlier(body.begin(), body.begin() + position);
    Block later(body.begin() + position + 1, body.end());
    Variable kept =
        makeVariable(nameOfElement(element->array, store.place), store.place->type, stmt->location);
    earlier.push_back(assign(reference(kept), store.value, stmt->location));
    if (!carryOver(*element, kept, earlier, later)) {
      if (!reaches(later, *element))
        return 0;
      earlier.back() = declare(kept, store.value, stmt->location);
    }
    body = earlier;
    body.push_back(assign(store.place, reference(kept), stmt->location));
    append(body, replacing(later, *element, [&](const Expr &) { return reference(kept); }));
    return 1;
  }

  bool takesAddressIn(const Variable &array) const {
    bool found = false;
    walkExprs(body, [&](const Expr &expr) {
      const auto *address = expr->as<AddressOf>();
      found |= address && analysis::elementAt(address->place) && mentions(expr, array);
    });
    return found;
  }

  /// Has `earlier` take from `kept` what the iteration before has stored, if it reads that.
  bool carryOver(const Element &stored, const Variable &kept, Block &earlier, const Block &later) {
    const For &loop = loopOf(band.front());
    if (band.size() > 1 || stored.stride(loop.counter).value_or(0) == 0)
      return false;
    Polynomial counter = Polynomial::atom(reference(loop.counter));
    Element previous = stored.at(loop.counter, counter - Polynomial(loop.step));
    if (!reaches(earlier, previous) || reaches(later, previous))
      return false;
    Expr start = constant(0, kept->type);
    bool isSure = isSurelyRead(earlier, previous);
    earlier = replacing(earlier, previous, [&](const Expr &place) {
      Expr first = simplify(substitute(place, {{loop.counter, loop.begin}}));
      if (!isSure)
        return select(equal(reference(loop.counter), loop.begin), place, reference(kept));
      start = convert(ifItRuns(first), kept->type);
      return reference(kept);
    });
    before.push_back(declare(kept, start, original->location));
    return true;
  }

  /// Undoes `closeInductions` for what the outer loop carries, so that it shows as a cursor.
  ///
  ///     for j { out[k + j] = x; }  k += trips;   =>   for j { out[k] = x; k++; }
  Block withStepsInLoops(const Block &block) const {
    Block result;
    for (const Stmt &stmt : block) {
      const auto *update = stmt->as<Assign>();
      Variable cursor = update && !update->atomic ? referencedVariable(update->place) : nullptr;
      const For *loop = result.empty() ? nullptr : result.back()->as<For>();
      bool mayMove = loop && carried.contains(cursor) && loop->requests.empty() &&
                     mentions(loop->body, cursor) && !boundsMention(*loop, cursor) &&
                     !analysis::changingVariables(loop->body).contains(cursor);
      auto step = mayMove ? stepPerIteration(*update, cursor, *loop) : std::nullopt;
      if (!step) {
        result.push_back(
            mapBlocks(stmt, [&](const Block &inner) { return withStepsInLoops(inner); }));
        continue;
      }
      Expr start = analysis::afterSteps(update->place, constant(-*step), iterationNumber(*loop));
      Block stepping = rewriteExprs(loop->body, [&](const Expr &expr) {
        return referencedVariable(expr) == cursor ? start : expr;
      });
      stepping.push_back(assign(update->place, add(update->place, *step), stmt->location));
      result.back() = withBody(result.back(), simplify(stepping));
    }
    return result;
  }

  /// `slot = k; k++; out[slot] = x;`   =>   `slot = k; k++; out[k - 1] = x;`
  Block withCursorsNamed(const Block &block) const {
    if (contains<Label, Case>(block))
      return block;
    Block result;
    Substitution values;
    auto named = [&](const Expr &operand) { return substitute(operand, values); };
    for (const Stmt &original : block) {
      Substitution earlier = stepUndone(mapOperands(original, named));
      VariableSet written = pointsTo.objectsWritten({original});
      if (earlier.empty())
        std::erase_if(values, [&](const auto &known) { return readsAny(known.second, written); });
      Stmt stmt = rewriteStmts({original}, [&](const Stmt &each) {
                    return Block{mapOperands(each, named)};
                  }).front();
      for (auto &[variable, value] : values)
        value = simplify(substitute(value, earlier));
      if (namesSlot(stmt))
        values[stmt->as<Declare>()->variable] = stmt->as<Declare>()->value;
      result.push_back(
          mapBlocks(stmt, [&](const Block &inner) { return withCursorsNamed(inner); }));
    }
    return result;
  }

  /// For `k++`, `k - 1` in place of `k`. Empty for a statement that is no such step.
  Substitution stepUndone(const Stmt &stmt) const {
    const auto *store = stmt->as<Assign>();
    Variable cursor = store && !store->atomic ? referencedVariable(store->place) : nullptr;
    Expr step = carried.contains(cursor) && cursor->type->isInteger()
                    ? analysis::stepOf(store->value, cursor)
                    : nullptr;
    if (!step || !constantValue(step))
      return {};
    return {{cursor, subtract(store->place, convert(step, cursor->type))}};
  }

  /// Whether it declares a copy of a carried integer, or the address of an element at one.
  bool namesSlot(const Stmt &stmt) const {
    const auto *declaration = stmt->as<Declare>();
    if (!declaration || !declaration->value || changing.contains(declaration->variable))
      return false;
    const Expr &value = declaration->value;
    bool mayName = value->type->isInteger() || value->is<AddressOf>();
    return mayName && !analysis::mayTrap(value) && analysis::mentionsAny(value, carried) &&
           nodeCount(value) <= largestForwardedValue;
  }

  /// `next = s + x; ...; s = next;`   =>   `...; s = s + x;`
  Block forwarded(const Block &block, Substitution values) const {
    Block result;
    for (const Stmt &stmt : block) {
      VariableSet written = pointsTo.objectsWritten({stmt});
      auto forget = [&] {
        std::erase_if(values, [&](const auto &known) { return readsAny(known.second, written); });
      };
      if (contains<Label, Case>({stmt}))
        values.clear();
      if (stmt->is<For>() || stmt->is<While>())
        forget();
      const auto *store = stmt->as<Assign>();
      bool isUpdate = store && carried.contains(referencedVariable(store->place));
      Stmt own = isUpdate || stmt->is<If>()
                     ? mapOperands(stmt, [&](const Expr &part) { return substitute(part, values); })
                     : stmt;
      result.push_back(
          mapBlocks(own, [&](const Block &inner) { return forwarded(inner, values); }));
      forget();
      remember(stmt, values);
    }
    return result;
  }

  void remember(const Stmt &stmt, Substitution &values) const {
    const auto *declaration = stmt->as<Declare>();
    if (!declaration || !declaration->value || !analysis::isNumber(declaration->variable->type) ||
        changing.contains(declaration->variable) || hasAtomic(body))
      return;
    Expr value = substitute(declaration->value, values);
    if (analysis::mentionsAny(value, carried) && nodeCount(value) <= largestForwardedValue)
      values[declaration->variable] = value;
  }

  const Stmt &original;
  const analysis::PointsTo &pointsTo;
  Band band;
  Block body;
  Block before;
  Block after;
  VariableSet carried;
  VariableSet changing;
};

} // namespace

CarryingLoop carryInScalars(const Stmt &loop, const Context &context) {
  CarryingLoop result = Carrier(loop, context).run();
  for (const Block &made : {result.before, {result.loop}, result.after})
    context.learn(made);
  return result;
}

} // namespace hmppc::transform
