#include "hmppc/Analysis/Cursors.h"

#include "hmppc/Analysis/Elements.h"
#include "hmppc/Analysis/Folds.h"
#include "hmppc/IR/Build.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::analysis {

using namespace ir;

namespace {

/// Calls `visit` with each `array[subscript]` of the statement's own operands that lies in
/// `object`.
void forEachEntry(const Stmt &stmt, const Variable &object, const PointsTo &pointsTo,
                  llvm::function_ref<void(const Index &)> visit) {
  forEachOperand(stmt, [&](const Expr &operand) {
    walk(operand, [&](const Expr &expr) {
      const auto *entry = expr->as<Index>();
      bool isOutermost = entry && (entry->base->type->isPointer() || entry->base->is<Reference>());
      if (isOutermost && pointsTo.objectsAt(expr).contains(object))
        visit(*entry);
    });
  });
}

Polynomial subscriptOf(const Index &entry) {
  return Polynomial::of(entry.index, Polynomial::Reading::Address);
}

/// Follows one cursor through the body. Distances count elements, in the way that it moves.
class CursorWalk {
public:
  CursorWalk(const Variable &position, const Variable &object, const VariableSet &varying,
             const PointsTo &pointsTo)
      : position(position), object(object), varying(varying), pointsTo(pointsTo) {}

  std::optional<Cursor> run(const Block &body) {
    walk(body, [&](const Stmt &stmt) {
      forEachEntry(stmt, object, pointsTo, [&](const Index &entry) { noteShape(entry); });
      if (std::optional<int64_t> step = stepOf(stmt); step && *step != 0)
        (*step > 0 ? rises : falls) = true;
    });
    if (!isFit || stride == 0 || rises == falls)
      return std::nullopt;
    direction = (stride > 0) == rises ? 1 : -1;
    finish(follow(body, {}));
    if (!isFit || unpassed >= nearest)
      return std::nullopt;
    Polynomial edge = base + Polynomial::atom(reference(position)) * stride +
                      Polynomial(direction > 0 ? nearest : 1 - nearest);
    return Cursor{position, object, edge.toExpr(longType()), direction > 0};
  }

private:
  static constexpr int64_t none = INT32_MIN;

  /// The worst of the paths to a point.
  struct Progress {
    int64_t moved = 0;    ///< Since the iteration began.
    int64_t ahead = none; ///< The farthest access so far, from the cursor.
  };

  void noteShape(const Index &entry) {
    if (!mentions(entry.index, position))
      return;
    Polynomial subscript = subscriptOf(entry);
    int64_t own = Element{nullptr, subscript}.stride(position).value_or(0);
    Polynomial rest = subscript - Polynomial::atom(reference(position)) * own;
    rest = rest - Polynomial(rest.constant());
    if (stride == 0) {
      stride = own;
      base = rest;
    }
    Expr start = rest.toExpr(longType());
    isFit &= own != 0 && own == stride && rest == base && !mayTrap(start) &&
             !rest.mayHaveWrapped() && !mentionsAny(start, varying);
  }

  std::optional<int64_t> stepOf(const Stmt &stmt) {
    const auto *store = stmt->as<Assign>();
    if (!store || referencedVariable(store->place) != position)
      return std::nullopt;
    Polynomial step = Polynomial::of(store->value, Polynomial::Reading::Address) -
                      Polynomial::atom(reference(position));
    isFit &= step.isConstant() && std::abs(step.constant()) < -none;
    return step.constant();
  }

  Progress follow(const Block &block, Progress progress) {
    for (const Stmt &stmt : block) {
      forEachEntry(stmt, object, pointsTo, [&](const Index &entry) {
        if (!mentions(entry.index, position))
          return;
        int64_t distance = direction * subscriptOf(entry).constant();
        nearest = std::min(nearest, progress.moved + distance);
        progress.ahead = std::max(progress.ahead, distance);
      });
      if (std::optional<int64_t> step = stepOf(stmt)) {
        progress.moved += std::abs(*step * stride);
        progress.ahead -= std::abs(*step * stride);
      } else if (const auto *branch = stmt->as<If>()) {
        Progress taken = follow(branch->whenTrue, progress);
        Progress other = follow(branch->whenFalse, progress);
        progress = {std::min(taken.moved, other.moved), std::max(taken.ahead, other.ahead)};
      } else if (mentions({stmt}, position)) {
        // An inner loop's iterations keep to their own elements as the outer one's do.
        isFit &= !contains<Switch, Label, Goto, Break, Continue>({stmt});
        forEachBlock(stmt, [&](const Block &inner) { finish(follow(inner, {})); });
      }
    }
    return progress;
  }

  void finish(const Progress &progress) { unpassed = std::max(unpassed, progress.ahead); }

  const Variable &position;
  const Variable &object;
  const VariableSet &varying;
  const PointsTo &pointsTo;
  bool isFit = true;
  bool rises = false;
  bool falls = false;
  int64_t stride = 0;
  int64_t direction = 1;
  Polynomial base;
  int64_t nearest = -none; ///< Of all accesses, from where the cursor stood as the iteration began.
  int64_t unpassed = none; ///< The farthest, from where it stands as the iteration ends.
};

std::vector<Cursor> cursorsOf(const Variable &object, const Block &body, const VariableSet &varying,
                              const PointsTo &pointsTo) {
  std::vector<Variable> carried = carriedScalars(body);
  std::vector<Variable> positions;
  Variable array;
  bool isFit = true;
  walk(body, [&](const Stmt &stmt) {
    forEachEntry(stmt, object, pointsTo, [&](const Index &entry) {
      auto position = llvm::find_if(
          carried, [&](const Variable &scalar) { return mentions(entry.index, scalar); });
      array = array ? array : referencedVariable(entry.base);
      isFit &= position != carried.end() && array && array == referencedVariable(entry.base) &&
               !llvm::is_contained(carried, array);
      if (isFit && !llvm::is_contained(positions, *position))
        positions.push_back(*position);
    });
  });
  if (!isFit || (array->type->isPointer() && varying.contains(array)))
    return {};
  std::vector<Cursor> cursors;
  for (const Variable &position : positions) {
    auto cursor = position->type->isInteger() && position->type->bits >= 32
                      ? CursorWalk(position, object, varying, pointsTo).run(body)
                      : std::nullopt;
    if (!cursor)
      return {};
    cursors.push_back(*cursor);
  }
  return cursors;
}

} // namespace

std::vector<Cursor> findCursors(const Block &body, const VariableSet &varying,
                                const PointsTo &pointsTo) {
  if (contains<Label, Goto>(body))
    return {};
  // In the order of the text, which is that of the generated code.
  std::vector<Variable> objects;
  VariableSet locals = declaredVariables(body);
  walk(body, [&](const Stmt &stmt) {
    const auto *store = stmt->as<Assign>();
    if (!store || store->place->is<Reference>())
      return;
    for (const Variable &object : pointsTo.objectsAt(store->place))
      if (object->type->element && !locals.contains(object) && !llvm::is_contained(objects, object))
        objects.push_back(object);
  });
  std::vector<Cursor> cursors;
  for (const Variable &object : objects)
    llvm::append_range(cursors, cursorsOf(object, body, varying, pointsTo));
  return cursors;
}

} // namespace hmppc::analysis
