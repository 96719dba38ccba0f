#include "hmppc/Transform/Atomics.h"

#include "hmppc/Analysis/Effects.h"
#include "hmppc/Analysis/Reductions.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/CallValue.h"
#include "hmppc/IR/Polynomial.h"
#include "hmppc/IR/Print.h"
#include "hmppc/Transform/Cooperation.h"
#include "hmppc/Transform/Rewrites.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::transform {

using namespace ir;

namespace {

constexpr llvm::StringLiteral notOneUpdate =
    "its statement is not one update of one number, such as 'x += e', 'k = x++' or "
    "'if (e > x) x = e'";

bool isMark(const Stmt &stmt, Mark::Kind kind) {
  return stmt->is<Mark>() && stmt->as<Mark>()->kind == kind;
}

bool touches(const Expr &root, const Expr &place) {
  bool found = false;
  walk(root, [&](const Expr &expr) { found |= sameExpr(expr, place); });
  return found;
}

bool touches(const Block &block, const Expr &place) {
  bool found = false;
  walkExprs(block, [&](const Expr &expr) { found |= sameExpr(expr, place); });
  return found;
}

Expr replaced(const Expr &root, const Expr &place, const Expr &value) {
  return rewrite(root, [&](const Expr &expr) { return sameExpr(expr, place) ? value : expr; });
}

Stmt replaced(const Stmt &stmt, const Expr &place, const Expr &value) {
  return rewriteExprs({stmt},
                      [&](const Expr &expr) { return sameExpr(expr, place) ? value : expr; })
      .front();
}

bool isInPackedRecord(const Expr &place) {
  if (const auto *member = place->as<Member>())
    return member->base->type->record->isPacked || isInPackedRecord(member->base);
  const auto *element = place->as<Index>();
  return element && element->base->type->isArray() && isInPackedRecord(element->base);
}

/// The store of `x = e` or of `if (c) x = e`; else null.
const Assign *storeOf(const Stmt &stmt) {
  const auto *branch = stmt->as<If>();
  if (branch && branch->whenTrue.size() == 1 && branch->whenFalse.empty())
    return branch->whenTrue.front()->as<Assign>();
  return stmt->as<Assign>();
}

/// `larger(a, b)` => `a > b ? a : b`
Expr withShortHelpersInlined(const Expr &root) {
  return rewrite(root, [](const Expr &expr) {
    Expr value = valueOfCall(expr);
    return value ? value : expr;
  });
}

/// Divisions and shifts of one kind commute too, though they reduce nothing.
std::optional<BinaryOp> scalingOperator(Expr value, const Variable &total) {
  auto unconverted = [](const Expr &expr) {
    return expr->is<Convert>() ? expr->as<Convert>()->operand : expr;
  };
  value = unconverted(value);
  const auto *node = value->as<Binary>();
  bool scales = node && (node->op == BinaryOp::Divide || node->op == BinaryOp::ShiftLeft ||
                         node->op == BinaryOp::ShiftRight);
  if (!scales || referencedVariable(unconverted(node->left)) != total ||
      mentions(node->right, total) || value->type->kind != total->type->kind)
    return std::nullopt;
  return value->type->isFloating() ? BinaryOp::Multiply : node->op;
}

/// Whether the integer `expr` has only values of `type`.
bool liesWithin(Expr expr, const Type &type) {
  while (expr->is<Convert>() && preservesValue(expr))
    expr = expr->as<Convert>()->operand;
  if (const auto *choice = expr->as<Select>())
    return liesWithin(choice->whenTrue, type) && liesWithin(choice->whenFalse, type);
  if (auto known = constantValue(expr); known && (*known >= 0 || type->isSigned))
    return constantValue(constant(*known, type)) == known;
  return sameType(expr->type, type) || preservesValue(makeExpr(type, Convert{expr}));
}

/// An integer that wins as one value and is stored as another makes the order matter.
bool storesWhatWins(const Expr &update, const Variable &total) {
  bool isFaithful = true;
  walk(update, [&](const Expr &expr) {
    const auto *test = expr->as<Binary>();
    if (test && test->left->type->isInteger() && test->op != BinaryOp::And && mentions(expr, total))
      isFaithful &= liesWithin(test->left, total->type) && liesWithin(test->right, total->type);
  });
  return isFaithful;
}

std::optional<BinaryOp> commutingOperator(const Expr &place, const Expr &value) {
  using enum ReduceOp;
  Variable total = makeVariable("total", place->type);
  Expr update = withShortHelpersInlined(replaced(value, place, reference(total)));
  bool isDoubtful = false;
  walk(update, [&](const Expr &expr) { isDoubtful |= analysis::obscures(expr, total); });
  if (isDoubtful)
    return std::nullopt;
  bool isTruth = place->type->kind == TypeNode::Kind::Bool;
  for (ReduceOp op : {Add, Multiply, Min, Max, BitAnd, BitOr, BitXor, And, Or}) {
    bool wraps = op == Add || op == BitXor;
    if ((op == Min || op == Max) && !storesWhatWins(update, total))
      continue;
    if (!(isTruth && wraps) &&
        !analysis::findOtherUse({assign(reference(total), update)}, {op, total}))
      return operatorOf(op);
  }
  return scalingOperator(update, total);
}

/// Which statement makes the update, as opposed to stepping a subscript or keeping a value.
std::optional<size_t> findUpdate(const Block &statements) {
  analysis::VariableSet temporaries;
  std::vector<size_t> stores;
  std::vector<size_t> updates;
  for (auto [position, stmt] : llvm::enumerate(statements)) {
    if (const auto *declaration = stmt->as<Declare>())
      temporaries.insert(declaration->variable);
    const Assign *store = storeOf(stmt);
    if (!store || temporaries.contains(owningVariable(store->place)))
      continue;
    if (stmt->is<Assign>())
      stores.push_back(position);
    if (touches(store->value, store->place) ||
        (stmt->is<If>() && touches(stmt->as<If>()->condition, store->place)) ||
        touches(Block(statements.begin(), statements.begin() + position), store->place))
      updates.push_back(position);
  }
  std::vector<size_t> found;
  for (size_t position : updates) {
    auto usesIt = [&](size_t other) {
      return other != position &&
             touches({statements[other]}, storeOf(statements[position])->place);
    };
    if (llvm::none_of(updates, usesIt))
      found.push_back(position);
  }
  if (updates.empty())
    found = stores;
  return found.size() == 1 ? std::optional(found.front()) : std::nullopt;
}

/// Gathers an update's reads and its store into one statement.
class Gatherer {
public:
  Gatherer(const Block &statements, size_t position)
      : update(statements[position]), place(storeOf(update)->place),
        old(makeVariable("old", place->type, update->location)),
        before(statements.begin(), statements.begin() + position),
        after(statements.begin() + position + 1, statements.end()) {}

  std::optional<Block> gather() {
    auto storesToo = [&](const Stmt &stmt) {
      return storeOf(stmt) ? sameExpr(storeOf(stmt)->place, place)
                           : !stmt->is<Declare>() && touches({stmt}, place);
    };
    if (llvm::any_of(before, storesToo) || llvm::any_of(after, storesToo) || !delayReaders())
      return std::nullopt;
    Expr value = storeOf(update)->value;
    std::vector<Expr> guards;
    bool isCaptured = !delayed.empty() || touches(after, place);
    if (const auto *branch = update->as<If>()) {
      // What is tested first may be what makes the place safe to read.
      std::vector<Expr> tests = conjunctsOf(branch->condition);
      while (!isCaptured && !tests.empty() && !touches(tests.front(), place)) {
        guards.push_back(tests.front());
        tests.erase(tests.begin());
      }
      if (!tests.empty())
        value = select(allOf(tests), value, place);
    }
    value = substitute(substitute(value, definitions), {{old, place}});
    Stmt atomic =
        makeStmt(Assign{place, value, Atomic{commutingOperator(place, value), isCaptured}},
                 update->location);

    Block result = before;
    if (isCaptured)
      result.push_back(declare(old, place, update->location));
    append(result, guard(allOf(guards), {atomic}));
    if (touches(after, place))
      redirectLaterReads(declareAs("updated", replaced(value, place, reference(old)), result));
    append(result, delayed);
    append(result, after);
    return result;
  }

private:
  /// What reads the old value has to wait for the update, which is where that value comes from.
  bool delayReaders() {
    auto first = llvm::find_if(before, [&](const Stmt &stmt) { return touches({stmt}, place); });
    for (const Stmt &original : llvm::make_range(first, before.end())) {
      Stmt stmt = replaced(original, place, reference(old));
      const auto *declaration = stmt->as<Declare>();
      const auto *store = stmt->as<Assign>();
      if (!(declaration && declaration->value) && !store)
        return false;
      Variable variable = store ? referencedVariable(store->place) : declaration->variable;
      if (variable ? mentions(place, variable) : readsOtherMemory())
        return false;
      if (variable)
        definitions[variable] = substitute(store ? store->value : declaration->value, definitions);
      delayed.push_back(stmt);
    }
    before.erase(first, before.end());
    return true;
  }

  /// Whether the update may read what a delayed statement stores.
  bool readsOtherMemory() const {
    bool found = false;
    walkExprs({replaced(update, place, reference(old))},
              [&](const Expr &expr) { found |= expr->is<Index>() || expr->is<Member>(); });
    return found;
  }

  void redirectLaterReads(const Expr &updated) {
    for (Stmt &stmt : after) {
      stmt = replaced(stmt, place, updated);
      if (analysis::mentionsAny(place, analysis::assignedVariables({stmt})))
        return;
    }
  }

  Stmt update;
  Expr place;
  Variable old;
  Block before;
  Block after;
  Block delayed;
  Substitution definitions;
};

class Resolver {
public:
  Resolver(bool mayReorderTerms, Diagnostics &diagnostics)
      : mayReorderTerms(mayReorderTerms), diagnostics(diagnostics) {}

  Block resolve(const Block &block) {
    Block result;
    for (auto next = block.begin(); next != block.end(); ++next) {
      const Stmt &stmt = *next;
      if (isMark(stmt, Mark::Kind::EndAtomic))
        continue;
      if (!isMark(stmt, Mark::Kind::BeginAtomic)) {
        unsigned refusedBefore = refused;
        Stmt inner = mapBlocks(stmt, [&](const Block &body) { return resolve(body); });
        result.push_back(refused > refusedBefore ? withoutClaims(inner) : inner);
        continue;
      }
      auto end = std::find_if(next, block.end(),
                              [](const Stmt &each) { return isMark(each, Mark::Kind::EndAtomic); });
      Block statements(next + 1, end);
      Checked<Block> made = Objection{notOneUpdate.str()};
      if (end != block.end() && !hasMark(statements, Mark::Kind::BeginAtomic))
        made = makeAtomic(statements);
      if (const auto *objection = std::get_if<Objection>(&made)) {
        diagnostics.warn(Warning::IgnoredDirective, stmt->location,
                         "'atomic' is not applied: " + objection->reason);
        ++refused;
        continue;
      }
      append(result, std::get<Block>(made));
      next = end;
    }
    return result;
  }

private:
  Checked<Block> makeAtomic(const Block &statements) const {
    std::optional<size_t> position = findUpdate(statements);
    if (!position)
      return statements.size() == 1 && statements.front()->is<If>()
                 ? makeArmsAtomic(statements.front())
                 : Objection{notOneUpdate.str()};
    const Expr &place = storeOf(statements[*position])->place;
    const auto *member = place->as<Member>();
    if (place->type->element || place->type->isRecord())
      return Objection{"'" + toString(place) + "' is not an integer or a real number"};
    if (member && member->base->type->record->fields[member->field].bitWidth)
      return Objection{"'" + toString(place) + "' is a bit-field, which has no address"};
    if (isInPackedRecord(place))
      return Objection{"'" + toString(place) + "' lies in a packed struct, and may be misaligned"};
    if (place->type->isFloating() && !mayReorderTerms)
      return Objection{"the updates of '" + toString(place) +
                       "' would come in any order, which --fp=strict forbids"};
    if (std::optional<Block> gathered = Gatherer(statements, *position).gather())
      return *gathered;
    return Objection{notOneUpdate.str()};
  }

  /// For a condition that has nothing to do with what is updated under it.
  Checked<Block> makeArmsAtomic(const Stmt &stmt) const {
    std::optional<Objection> objection;
    Stmt branch = mapBlocks(stmt, [&](const Block &arm) {
      Checked<Block> made = arm.empty() ? arm : makeAtomic(arm);
      if (const auto *block = std::get_if<Block>(&made))
        return *block;
      objection = std::get<Objection>(made);
      return arm;
    });
    walk({branch}, [&](const Stmt &inner) {
      if (inner->is<Assign>() && touches(stmt->as<If>()->condition, inner->as<Assign>()->place))
        objection = Objection{notOneUpdate.str()};
    });
    if (objection)
      return *objection;
    return Block{branch};
  }

  bool mayReorderTerms;
  Diagnostics &diagnostics;
  unsigned refused = 0;
};

} // namespace

void resolveAtomics(Function &function, bool mayReorderTerms, Diagnostics &diagnostics) {
  function.body = Resolver(mayReorderTerms, diagnostics).resolve(function.body);
}

} // namespace hmppc::transform
