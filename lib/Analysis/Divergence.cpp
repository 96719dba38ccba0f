#include "hmppc/Analysis/Cooperation.h"
#include "hmppc/IR/Build.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace hmppc::analysis {

using namespace ir;

namespace {

/// A bit for each axis along which the threads of a block may differ.
using Axes = unsigned;

/// Finds what varies along which axes, whatever the order of statements.
class Divergence {
public:
  Divergence(const Band &axes, const std::vector<int64_t> &threads, const PointsTo &pointsTo)
      : axes(axes), pointsTo(pointsTo) {
    const Block body = answerQueries(loopOf(axes.back()).body, {}, true);
    written = pointsTo.objectsWritten(body);
    for (auto [position, axis] : llvm::enumerate(axes)) {
      objects[loopOf(axis).counter] = threads[position] > 1 ? 1U << position : 0;
      everyAxis |= objects[loopOf(axis).counter];
    }
    walk(body, [&](const Stmt &stmt) {
      if (const auto *declaration = stmt->as<Declare>())
        objects[declaration->variable] = 0;
    });
    do {
      grew = false;
      refusal.reset();
      visit(body, 0);
    } while (grew);
  }

  std::optional<Refusal> refusal;

private:
  void raise(Axes &known, Axes more) {
    grew |= (more & ~known) != 0;
    known |= more;
  }

  Axes ofAddress(const Expr &place) const {
    Axes found = 0;
    forEachAddressOperand(place, [&](const Expr &operand) { found |= of(operand); });
    return found;
  }

  Axes of(const Expr &expr) const {
    if (const auto *query = expr->as<GridQuery>()) {
      bool isRank =
          query->of == GridQuery::Of::RankInBlock || query->of == GridQuery::Of::RankInGrid;
      return isRank ? of(query->counter) : 0;
    }
    if (const auto *address = expr->as<AddressOf>())
      return ofAddress(address->place);
    Axes found = 0;
    if (!isPlace(expr)) {
      forEachOperand(expr, [&](const Expr &operand) { found |= of(operand); });
      return found;
    }
    for (const Variable &object : pointsTo.objectsAt(expr)) {
      if (auto known = objects.find(object); known != objects.end())
        found |= known->second;
      else if (written.contains(object) && !object->isPerBlock)
        found = everyAxis;
    }
    return found | ofAddress(expr);
  }

  void visit(const Block &block, Axes control) {
    if (llvm::any_of(block, [](const Stmt &stmt) {
          return contains<Goto, Label>({stmt}) && hasOpenJumps({stmt});
        }))
      control |= atGotos;
    for (auto [position, stmt] : llvm::enumerate(block)) {
      const auto *next = position + 1 < block.size() ? block[position + 1]->as<Assign>() : nullptr;
      bool captures = next && next->atomic && next->atomic->isCaptured;
      visit(stmt, captures ? everyAxis : control);
    }
  }

  void visit(const Stmt &stmt, Axes control) {
    if (const auto *declaration = stmt->as<Declare>()) {
      if (declaration->value)
        raise(objects[declaration->variable], control | of(declaration->value));
    } else if (const auto *store = stmt->as<Assign>()) {
      visitStore(*store, control, stmt->location);
    } else if (stmt->is<Break>() && toBreak) {
      raise(*toBreak, control);
    } else if (stmt->is<Continue>() && toContinue) {
      raise(*toContinue, control);
    } else if (stmt->is<Goto>()) {
      raise(atGotos, control);
    } else if (stmt->is<Mark>() && control != 0) {
      refuse(stmt->location, "'grid barrier' is not applied: some threads of a block may not reach "
                             "it; move it out of the conditions and loops that differ among them");
    } else {
      visitInside(stmt, control);
    }
  }

  /// A jump that only some threads take sets them apart in all of the statement that it leaves.
  void visitInside(const Stmt &stmt, Axes control) {
    forEachOperand(stmt, [&](const Expr &operand) { control |= of(operand); });
    Axes &atJumps = jumps[stmt];
    control |= atJumps;
    bool isLoop = stmt->is<For>() || stmt->is<While>();
    const llvm::SaveAndRestore outerBreak(toBreak,
                                          isLoop || stmt->is<Switch>() ? &atJumps : toBreak);
    const llvm::SaveAndRestore outerContinue(toContinue, isLoop ? &atJumps : toContinue);
    if (const auto *loop = stmt->as<For>())
      raise(objects[loop->counter], control);
    forEachBlock(stmt, [&](const Block &inner) { visit(inner, control); });
  }

  void visitStore(const Assign &store, Axes control, const Location &location) {
    Axes apart = control | ofAddress(store.place);
    Axes differing = of(store.value);
    walk(store.value, [&](const Expr &read) {
      if (sameExpr(read, store.place))
        differing |= isPerBlock(store.place) ? everyAxis : 0;
    });
    for (const Variable &object : pointsTo.objectsAt(store.place)) {
      if (objects.contains(object))
        raise(objects[object], apart | differing);
      if (!object->isPerBlock || store.atomic)
        continue;
      for (auto [position, axis] : llvm::enumerate(axes))
        if ((differing & ~apart) >> position & 1)
          refuse(location,
                 "'grid shared' is not applied: the threads along '" + loopOf(axis).counter->name +
                     "' would store their own values in one cell of '" + object->name + "'");
    }
  }

  bool isPerBlock(const Expr &place) const {
    return llvm::any_of(pointsTo.objectsAt(place),
                        [](const Variable &object) { return object->isPerBlock; });
  }

  void refuse(const Location &location, const std::string &reason) {
    if (!refusal)
      refusal = {location, reason};
  }

  const Band &axes;
  const PointsTo &pointsTo;
  VariableSet written;
  Axes everyAxis = 0;
  std::map<Variable, Axes> objects; ///< Those of which each thread has its own.
  std::map<Stmt, Axes> jumps;
  Axes atGotos = 0;
  Axes *toBreak = nullptr;
  Axes *toContinue = nullptr;
  bool grew = false;
};

class GateFinder {
public:
  GateFinder(const Block &body, const PointsTo &pointsTo)
      : pointsTo(pointsTo), written(pointsTo.objectsWritten(body)), local(varyingVariables(body)) {}

  /// `path` holds where `block` is reached.
  Block find(const Block &block, const Expr &path) {
    Block result;
    bool isReached = true;
    for (const Stmt &stmt : block) {
      isReached &= !hasOpenJumps({stmt});
      const auto *declaration = stmt->as<Declare>();
      if (declaration && declaration->value && !written.contains(declaration->variable) &&
          !isAggregate(declaration->variable->type))
        if (Expr value = atStart(declaration->value))
          definitions[declaration->variable] = value;
      const auto *branch = stmt->as<If>();
      Expr test = branch && isReached && hasMark({stmt}, Mark::Kind::Barrier) &&
                          conditions.size() < Gates::most
                      ? atStart(branch->condition)
                      : nullptr;
      if (!test) {
        result.push_back(stmt);
        continue;
      }
      Expr taken = binary(BinaryOp::And, path, test);
      conditions.push_back(taken);
      Block whenTrue = find(branch->whenTrue, taken);
      Block whenFalse = find(branch->whenFalse, binary(BinaryOp::And, path, logicalNot(test)));
      Expr agreed = reference(makeVariable("agreed", intType()));
      result.push_back(makeStmt(If{agreed, whenTrue, whenFalse}, stmt->location));
    }
    return result;
  }

  std::vector<Expr> conditions;

private:
  /// `expr` over what the body leaves alone; or null.
  Expr atStart(const Expr &expr) const {
    constexpr unsigned largest = 200;
    Expr value = substitute(expr, definitions);
    bool changes = llvm::any_of(pointsTo.objectsRead({makeStmt(If{value})}),
                                [&](const Variable &object) { return written.contains(object); });
    return nodeCount(value) > largest || changes || mentionsAny(value, local) ? nullptr : value;
  }

  const PointsTo &pointsTo;
  VariableSet written;
  VariableSet local;
  Substitution definitions;
};

} // namespace

Gates findGates(const Block &body, const PointsTo &pointsTo) {
  Block applied = answerQueries(body, {}, true);
  GateFinder finder(applied, pointsTo);
  Block agreedBody = finder.find(applied, constant(1));
  return {finder.conditions, agreedBody};
}

std::optional<Refusal> findDivergence(const Band &axes, const std::vector<int64_t> &threads,
                                      const PointsTo &pointsTo) {
  return Divergence(axes, threads, pointsTo).refusal;
}

} // namespace hmppc::analysis
