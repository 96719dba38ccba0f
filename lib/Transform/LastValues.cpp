#include "hmppc/Transform/LastValues.h"

#include "hmppc/Analysis/Exposure.h"
#include "hmppc/Analysis/Reductions.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Loops.h"
#include "hmppc/IR/Simplify.h"
#include "hmppc/Transform/Rewrites.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace hmppc::transform {

using namespace ir;
using analysis::VariableSet;

namespace {

Type keyType() {
  return integerType(64, false);
}

/// `block` with each assignment to `variable` replaced by what `withNote` makes of it.
Block notingStores(const Block &block, const Variable &variable,
                   llvm::function_ref<Block(const Stmt &)> withNote) {
  return rewriteStmts(block, [&](const Stmt &stmt) {
    const auto *store = stmt->as<Assign>();
    return store && referencedVariable(store->place) == variable ? withNote(stmt) : Block{stmt};
  });
}

/// `value` read as `type`, which has its size. One of the two is a floating type.
Expr reinterpret(const Expr &value, const Type &type, Block &out) {
  bool isToBits = value->type->isFloating();
  Type number = isToBits ? value->type : type;
  auto record = [](unsigned bits) {
    return recordType(std::make_shared<const Record>(
        Record{bits == 32 ? "float_bits" : "double_bits",
               true,
               {{"value", floatingType(bits)}, {"bits", integerType(bits, false)}},
               bits / 8}));
  };
  Variable both = makeVariable("both", record(number->bits));
  out.push_back(declare(both));
  out.push_back(assign(makeExpr(value->type, Member{reference(both), !isToBits}), value));
  return makeExpr(type, Member{reference(both), isToBits});
}

struct NumberedLoops {
  Band path;
  Band box; ///< The same loops, with ranges that hold those of all outer iterations.
};

/// The loops from `loop` in that hold all uses of `variable`, as far as a box holds them.
NumberedLoops numberedLoops(const Stmt &loop, const Variable &variable) {
  VariableSet varying = analysis::varyingVariables({loop});
  auto usesIt = [&](const Stmt &stmt) { return mentions({stmt}, variable); };
  Band path{loop};
  Band box{loop};
  for (;;) {
    const Block &body = loopOf(path.back()).body;
    const Stmt &user = *llvm::find_if(body, usesIt);
    if (llvm::count_if(body, usesIt) > 1 || !user->is<For>())
      return {path, box};
    auto isFixed = [&](const Stmt &inner) {
      Expr trips = tripCount(loopOf(inner));
      return !analysis::mentionsAny(trips, varying) && !analysis::mayTrap(trips);
    };
    std::optional<Stmt> wide = isFixed(user) ? user : widen(user, box);
    if (!wide || !isFixed(*wide))
      return {path, box};
    path.push_back(user);
    box.push_back(*wide);
  }
}

/// From 1.
Expr rankIn(const Band &band) {
  Expr number = constant(0, longType());
  for (const Stmt &member : band)
    number = add(multiply(number, tripCount(loopOf(member))), iterationNumber(loopOf(member)));
  return convert(simplify(add(number, 1)), keyType());
}

/// Whether the statements before a loop are seen to leave 0 or 1 in `variable`.
bool holdsTruthValue(const Block &before, const Variable &variable) {
  for (const Stmt &stmt : llvm::reverse(before)) {
    const auto *declaration = stmt->as<Declare>();
    const auto *store = stmt->as<Assign>();
    Expr value;
    if (declaration && declaration->variable == variable)
      value = declaration->value;
    else if (store && referencedVariable(store->place) == variable)
      value = store->value;
    else if (!mentions({stmt}, variable) && !contains<Label, Case>({stmt}))
      continue;
    return value && llvm::isUInt<1>(constantValue(simplify(value)).value_or(-1));
  }
  return false;
}

/// 0 where storing `value` in `total` leaves it as it is, as in `all = c ? all && x : all`.
Expr isUpdate(const Expr &value, const Variable &total) {
  if (const auto *conversion = value->as<Convert>())
    return isUpdate(conversion->operand, total);
  if (const auto *choice = value->as<Select>())
    return select(choice->condition, isUpdate(choice->whenTrue, total),
                  isUpdate(choice->whenFalse, total));
  return constant(referencedVariable(value) != total);
}

Stmt notingUpdates(const Stmt &loop, const Variable &total, Block &before, Block &after) {
  Expr seed = declareAs(total->name + "_seed", reference(total), before);
  Variable updated = makeVariable(total->name + "_updated", intType(), total->location);
  before.push_back(declare(updated, constant(0), loop->location));
  append(after,
         guard(logicalNot(reference(updated)), {assign(reference(total), seed, loop->location)}));
  Block noted = notingStores({loop}, total, [&](const Stmt &store) {
    Expr now = isUpdate(store->as<Assign>()->value, total);
    return Block{assign(reference(updated), binary(BinaryOp::BitOr, reference(updated), now),
                        store->location),
                 store};
  });
  auto isOfTotal = [&](const Reduction &reduction) { return reduction.variable == total; };
  return rewriteStmts(noted,
                      [&](const Stmt &stmt) -> Block {
                        if (!stmt->is<For>())
                          return {stmt};
                        return {changeLoop(stmt, [&](For &each) {
                          for (Request &request : each.requests)
                            if (auto *clauses = request.parallelClauses();
                                clauses && llvm::any_of(clauses->reductions, isOfTotal))
                              clauses->reductions.push_back({ReduceOp::BitOr, updated});
                        })};
                      })
      .front();
}

/// The variables from outside that `loop`, or a loop inside it, is asked to reduce by logic.
std::vector<Variable> logicalTotals(const Stmt &loop) {
  std::vector<Variable> totals;
  walk({loop}, [&](const Stmt &stmt) {
    for (Request request : stmt->is<For>() ? loopOf(stmt).requests : std::vector<Request>()) {
      const request::Parallel *clauses = request.parallelClauses();
      for (const Reduction &reduction : clauses ? clauses->reductions : std::vector<Reduction>()) {
        const Variable &total = reduction.variable;
        if ((reduction.op == ReduceOp::And || reduction.op == ReduceOp::Or) &&
            total->type->kind != TypeNode::Kind::Bool && !llvm::is_contained(totals, total) &&
            mentions({loop}, total) && !analysis::findOtherUse({loop}, reduction))
          totals.push_back(total);
      }
    }
  });
  return totals;
}

Block keepUntouchedSeeds(const Block &block, const VariableSet &settled) {
  Block result;
  for (Stmt stmt : block) {
    Block before;
    Block after;
    VariableSet settledInside = settled;
    for (const Variable &total : stmt->is<For>() ? logicalTotals(stmt) : std::vector<Variable>())
      if (settledInside.insert(total).second && !holdsTruthValue(result, total))
        stmt = notingUpdates(stmt, total, before, after);
    append(result, before);
    result.push_back(mapBlocks(
        stmt, [&](const Block &inner) { return keepUntouchedSeeds(inner, settledInside); }));
    append(result, after);
  }
  return result;
}

} // namespace

std::vector<Variable> sometimesAssigned(const Stmt &loop, const analysis::Context &context) {
  const Block &body = loopOf(loop).body;
  VariableChanges changes = changesIn(body);
  std::vector<Variable> found;
  for (const Variable &variable : freeVariables(body)) {
    const Type &type = variable->type;
    if (changes.assigned.contains(variable) && !type->element && !type->isRecord() &&
        !changes.addressTaken.contains(variable) && !context.pointsTo().escapes(variable))
      found.push_back(variable);
  }
  walk(body, [&](const Stmt &stmt) {
    if (const auto *store = stmt->as<Assign>(); store && store->atomic)
      std::erase(found, referencedVariable(store->place));
  });
  if (found.empty())
    return {};
  VariableSet exposed =
      analysis::exposedScalars(body, found, {}, changes.addressTaken, context.pointsTo());
  std::erase_if(found, [&](const Variable &variable) { return exposed.contains(variable); });
  return found;
}

Stmt withLastValueReduced(const Stmt &loop, const Variable &variable, Block &before, Block &after) {
  const Type &type = variable->type;
  const Location &location = loop->location;
  auto [band, box] = numberedLoops(loop, variable);
  bool hasShortNumbers = band.size() == 1 && loopOf(loop).counter->type->bits == 32;
  unsigned share = hasShortNumbers ? 32 : 16;
  Type bitsType = type->isFloating() ? integerType(type->bits, false) : type;
  Expr mask = constant((int64_t{1} << share) - 1, keyType());

  Variable own = makeVariable(variable->name, type, variable->location);
  Variable isSet = makeVariable(variable->name + "_is_set", intType(), variable->location);
  Block body{declare(own, constant(0, type), location), declare(isSet, constant(0), location)};
  append(body, notingStores(substitute(loopOf(band.back()).body, {{variable, reference(own)}}), own,
                            [&](const Stmt &store) {
                              return Block{store,
                                           assign(reference(isSet), constant(1), store->location)};
                            }));

  Block offer;
  Expr bits =
      convert(type->isFloating() ? reinterpret(reference(own), bitsType, offer) : reference(own),
              keyType());
  Expr rank = binary(BinaryOp::ShiftLeft, rankIn(box), constant(share));
  Expr joined;
  Expr key;
  for (unsigned low = 0; low < type->bits; low += share) {
    Variable greatest = makeVariable(variable->name + "_last", keyType(), variable->location);
    before.push_back(declare(greatest, constant(0, keyType()), location));
    key = reference(greatest);
    auto shifted = [&](BinaryOp op, const Expr &value) {
      return low == 0 ? value : binary(op, value, constant(low));
    };
    Expr part = binary(BinaryOp::BitAnd, shifted(BinaryOp::ShiftRight, bits), mask);
    offer.push_back(assign(key, maximum(key, binary(BinaryOp::BitOr, rank, part)), location));
    Expr back = shifted(BinaryOp::ShiftLeft, binary(BinaryOp::BitAnd, key, mask));
    joined = joined ? binary(BinaryOp::BitOr, joined, back) : back;
  }
  append(body, guard(reference(isSet), offer));

  Block restore;
  Expr value = convert(joined, bitsType);
  value = type->isFloating() ? reinterpret(value, type, restore) : value;
  restore.push_back(assign(reference(variable), value, location));
  append(after, guard(key, restore));
  Stmt result = withBody(band.back(), body);
  for (size_t depth = band.size() - 1; depth > 0; --depth)
    result = changeLoop(band[depth - 1],
                        [&](For &outer) { llvm::replace(outer.body, band[depth], result); });
  return result;
}

Block keepUntouchedSeeds(const Block &block) {
  return keepUntouchedSeeds(block, {});
}

} // namespace hmppc::transform
