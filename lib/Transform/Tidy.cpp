#include "hmppc/Transform/Tidy.h"

#include "hmppc/Analysis/Elements.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Loops.h"
#include "hmppc/IR/Print.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::transform {

using namespace ir;
using analysis::Context;
using analysis::mentionsAny;
using analysis::VariableSet;

namespace {

constexpr unsigned largestForwardedValue = 40;
constexpr int64_t longestShortLoop = 11;
constexpr size_t mostUnrolledStatements = 160;

Block forward(const Block &block, Substitution values, const VariableSet &changing) {
  Block result;
  for (const Stmt &original : block) {
    Stmt stmt =
        mapOperands(original, [&](const Expr &operand) { return substitute(operand, values); });
    const auto *declaration = stmt->as<Declare>();
    if (declaration && declaration->value && declaration->variable->type->isInteger() &&
        !changing.contains(declaration->variable)) {
      if (nodeCount(declaration->value) <= largestForwardedValue &&
          !analysis::mayTrap(declaration->value) && !mentionsAny(declaration->value, changing)) {
        values[declaration->variable] = declaration->value;
        continue;
      }
    }
    result.push_back(
        mapBlocks(stmt, [&](const Block &inner) { return forward(inner, values, changing); }));
  }
  return result;
}

size_t statementsIn(const Block &block) {
  size_t count = 0;
  walk(block, [&](const Stmt &) { ++count; });
  return count;
}

/// Whether `place` is a number in a parameter's struct, as `sum->re` is, and `moving` leaves it
/// put.
bool isFixedMember(const Expr &place, const VariableSet &moving, const Context &context) {
  Expr record = place;
  while (const auto *member = record->as<Member>()) {
    const Record &type = *member->base->type->record;
    if (type.isUnion || type.fields[member->field].bitWidth)
      return false;
    record = member->base;
  }
  const auto *element = record->as<Index>();
  return record != place && analysis::isNumber(place->type) && element &&
         context.pointsTo().isParameter(referencedVariable(element->base)) &&
         !analysis::mayTrap(element->index) && !mentionsAny(element->index, moving);
}

Variable arrayHolding(const Expr &place, const Context &context) {
  return *context.pointsTo().objectsAt(place).begin();
}

bool accesses(const Stmt &stmt, const Expr &place) {
  bool found = false;
  walkExprs({stmt}, [&](const Expr &expr) { found |= sameExpr(expr, place); });
  return found;
}

bool isSurelyAccessed(const Expr &place, const Block &body) {
  bool found = false;
  for (const Stmt &stmt : body)
    if (!stmt->is<While>())
      forEachOperand(stmt, [&](const Expr &operand) {
        analysis::forEachCertainLoad(operand,
                                     [&](const Expr &load) { found |= sameExpr(load, place); });
      });
  return found;
}

/// Whether a test or a subscript reads `place`, as those of a maximum and a compaction do.
bool steers(const Expr &place, const Block &body) {
  bool found = false;
  auto note = [&](const Expr &expr) { found |= accesses(makeStmt(Evaluate{expr}), place); };
  walk(body, [&](const Stmt &stmt) {
    if (const auto *branch = stmt->as<If>())
      note(branch->condition);
    if (const auto *declaration = stmt->as<Declare>(); declaration && declaration->value)
      note(declaration->value);
    if (const auto *store = stmt->as<Assign>())
      analysis::forEachAddressOperand(store->place, note);
  });
  return found;
}

Block withBranchesInLine(const Block &block) {
  Block statements;
  for (const Stmt &stmt : block) {
    statements.push_back(stmt);
    if (stmt->is<If>())
      forEachBlock(stmt, [&](const Block &arm) { append(statements, withBranchesInLine(arm)); });
  }
  return statements;
}

/// The elements in memory that `statements`, of `loop`, store to, and that `moving` leaves put.
std::vector<Expr> storesNotMovedBy(VariableSet moving, const Block &statements, const For &loop,
                                   const Context &context) {
  moving.insert(loop.counter);
  VariableSet own = analysis::declaredVariables(loop.body);
  moving.insert(own.begin(), own.end());
  std::vector<Expr> places;
  for (const Stmt &stmt : statements) {
    const auto *store = stmt->as<Assign>();
    auto isIt = [&](const Expr &known) { return sameExpr(known, store->place); };
    if (!store || llvm::any_of(places, isIt))
      continue;
    if (isFixedMember(store->place, moving, context))
      places.push_back(store->place);
    auto element = analysis::elementAt(store->place);
    if (!element || own.contains(element->array) ||
        !(context.pointsTo().isParameter(element->array) ||
          !analysis::fitsThread(element->array->type)))
      continue;
    Expr offset = element->offset.toExpr(longType());
    if (!analysis::mayTrap(offset) && !mentionsAny(offset, moving))
      places.push_back(store->place);
  }
  return places;
}

/// Those under conditions count only where one of them steers the loop: flags and tallies have
/// plans of their own.
std::vector<Expr> fixedStores(const For &loop, const Block &scope, const Context &context) {
  Block statements = hasAtomic(loop.body) ? loop.body : withBranchesInLine(loop.body);
  std::vector<Expr> places = storesNotMovedBy({}, statements, loop, context);
  // Most loops have none, and are spared a walk of the whole `scope`.
  if (places.empty())
    return {};
  if (llvm::none_of(places, [&](const Expr &place) { return steers(place, loop.body); }))
    statements = loop.body;
  return storesNotMovedBy(analysis::changingVariables(scope), statements, loop, context);
}

Block withScalar(const Block &block, const Expr &place, const Variable &scalar) {
  return rewriteExprs(block, [&](const Expr &expr) {
    return sameExpr(expr, place) ? reference(scalar, expr->location) : expr;
  });
}

/// Whether `stmt` sets `place` without reading it.
bool overwrites(const Stmt &stmt, const Expr &place) {
  const auto *store = stmt->as<Assign>();
  return store && sameExpr(store->place, place) &&
         !accesses(makeStmt(Evaluate{store->value}), place);
}

bool canStandAlone(const Expr &place, const Block &block, const Context &context) {
  Variable scalar = makeVariable("scalar", place->type);
  return !analysis::hasOpenJumps(block) &&
         !analysis::addressedVariables(withScalar(block, place, scalar)).contains(scalar) &&
         analysis::isOnlyNameFor(place, block, context);
}

class ScalarKeeper {
public:
  ScalarKeeper(Block block, const Context &context) : block(std::move(block)), context(context) {}

  Block run() {
    for (position = 0; position < block.size(); ++position) {
      if (!block[position]->is<For>())
        continue;
      for (const Expr &place : fixedStores(loopOf(block[position]), block, context))
        if (canStandAlone(place, {block[position]}, context))
          keep(place);
    }
    return block;
  }

private:
  bool mayJoin(size_t neighbour, size_t first, size_t end, const Expr &place) const {
    const Stmt &stmt = block[neighbour];
    const auto *declaration = stmt->as<Declare>();
    bool isStraight =
        stmt->is<Assign>() || (declaration && !mentions(place, declaration->variable));
    return isStraight &&
           canStandAlone(place, Block(block.begin() + first, block.begin() + end), context);
  }

  void keep(const Expr &place) {
    constexpr size_t mostNeighbours = 8;
    size_t first = position;
    size_t end = position + 1;
    while (first > 0 && position - first < mostNeighbours &&
           mayJoin(first - 1, first - 1, end, place))
      --first;
    while (end < block.size() && end - position < mostNeighbours &&
           mayJoin(end, first, end + 1, place))
      ++end;
    while (!accesses(block[first], place))
      ++first;
    while (!accesses(block[end - 1], place))
      --end;

    Block part(block.begin() + first, block.begin() + end);
    bool isSurelyStored = llvm::any_of(part, [&](const Stmt &stmt) {
      return stmt->is<Assign>() && sameExpr(stmt->as<Assign>()->place, place);
    });
    if (!isSurelyStored && !isSurelyAccessed(place, loopOf(block[position]).body))
      return;
    Expr isStored = isSurelyStored ? constant(1) : simplify(runsAtAll(loopOf(block[position])));
    if (!isSurelyStored) {
      // The neighbours may then read an element that the loop leaves alone.
      first = position;
      end = position + 1;
      part = {block[position]};
    }
    if (analysis::mayTrap(isStored) || mentionsAny(isStored, analysis::changingVariables(part)))
      return;

    const Location &location = part.front()->location;
    Variable scalar = makeVariable(nameOfElement(arrayHolding(place, context), place), place->type,
                                   place->location);
    Block kept = withScalar(part, place, scalar);
    if (overwrites(part.front(), place)) {
      kept.front() = declare(scalar, kept.front()->as<Assign>()->value, location);
    } else {
      Expr value = simplify(select(isStored, place, constant(0, place->type)));
      kept.insert(kept.begin(), declare(scalar, value, location));
      ++position;
    }
    append(kept, guard(isStored, {assign(place, reference(scalar), part.back()->location)}));
    block.erase(block.begin() + first, block.begin() + end);
    block.insert(block.begin() + first, kept.begin(), kept.end());
  }

  Block block;
  const Context &context;
  size_t position = 0;
};

} // namespace

std::string nameOfElement(const Variable &array, const Expr &place) {
  std::string text = toString(place);
  return text.starts_with(array->name + "[") ? text : array->name + "[...]";
}

Block forwardIntegers(const Block &block, const Context &context) {
  // An array's type would go on naming an integer that is gone.
  VariableSet changing = analysis::changingVariables(block);
  auto keepExtents = [&](Type type) {
    for (; type; type = type->element)
      for (const Variable &variable :
           type->extent ? freeVariables(type->extent) : std::vector<Variable>())
        if (!context.pointsTo().isParameter(variable))
          changing.insert(variable);
  };
  walkExprs(block, [&](const Expr &expr) { keepExtents(expr->type); });
  walk(block, [&](const Stmt &stmt) {
    if (const auto *declaration = stmt->as<Declare>())
      keepExtents(declaration->variable->type);
  });
  // What a pointer may change is not named by the block.
  for (const Variable &variable : freeVariables(block))
    if (context.pointsTo().escapes(variable) && !variable->type->element)
      changing.insert(variable);
  Substitution known = context.definitions();
  std::erase_if(known, [&](const auto &entry) {
    return changing.contains(entry.first) || analysis::mayTrap(entry.second);
  });
  return simplify(forward(block, known, changing));
}

const If *loneGuard(const Block &block) {
  const auto *branch = block.size() == 1 ? block.front()->as<If>() : nullptr;
  return branch && branch->whenFalse.empty() && !analysis::mayTrap(branch->condition) ? branch
                                                                                      : nullptr;
}

Block hoistGuards(const Block &block) {
  return rewriteStmts(block, [](const Stmt &stmt) -> Block {
    if (!stmt->is<For>())
      return {stmt};
    Block body = loopOf(stmt).body;
    std::vector<Expr> conditions;
    while (const If *branch = loneGuard(body)) {
      conditions.push_back(branch->condition);
      body = Block(branch->whenTrue);
    }
    if (conditions.empty())
      return {stmt};
    VariableSet varying = analysis::varyingVariables({stmt});
    std::vector<Expr> outside;
    std::vector<Expr> inside;
    for (const Expr &part : conjunctsOf(allOf(conditions)))
      (mentionsAny(part, varying) ? inside : outside).push_back(part);
    return guard(allOf(outside), {withBody(stmt, guard(allOf(inside), body))});
  });
}

Block unrollShortLoops(const Block &block, LoopIds &ids) {
  return rewriteStmts(block, [&](const Stmt &stmt) -> Block {
    const auto *loop = stmt->as<For>();
    int64_t trips = loop ? constantTripCount(*loop).value_or(0) : 0;
    if (trips <= 0 || trips > longestShortLoop || !loop->requests.empty() ||
        contains<For, While, Label>(loop->body) ||
        statementsIn(loop->body) * trips > mostUnrolledStatements)
      return {stmt};
    Block copies;
    for (int64_t number = 0; number < trips; ++number)
      append(copies, clone(loop->body, {{loop->counter, counterAt(*loop, constant(number))}}, ids));
    return simplify(copies);
  });
}

Block keepInScalars(const Block &block, const Context &context) {
  return analysis::hasOpenJumps(block) && contains<Label, Case>(block)
             ? block
             : ScalarKeeper(block, context).run();
}

Stmt privatiseElements(const Stmt &stmt, const Context &context) {
  For loop = loopOf(stmt);
  if (analysis::mayTrap(loop.begin) || analysis::mayTrap(loop.end))
    return stmt;
  for (const Expr &place : fixedStores(loop, loop.body, context)) {
    auto first = llvm::find_if(loop.body, [&](const Stmt &each) { return accesses(each, place); });
    if (!overwrites(*first, place) || !canStandAlone(place, {withBody(stmt, loop.body)}, context))
      continue;
    size_t position = first - loop.body.begin();
    Variable own =
        makeVariable(arrayHolding(place, context)->name + "_own", place->type, place->location);
    loop.body = withScalar(loop.body, place, own);
    const Stmt &definition = loop.body[position];
    loop.body[position] = declare(own, definition->as<Assign>()->value, definition->location);
    append(loop.body, guard(equal(reference(loop.counter), lastCounter(loop)),
                            {assign(place, reference(own), stmt->location)}));
  }
  return withBody(stmt, loop.body);
}

} // namespace hmppc::transform
