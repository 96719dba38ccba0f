#include "hmppc/Analysis/Streams.h"

#include "hmppc/Analysis/Strides.h"
#include "hmppc/IR/Build.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <cmath>

namespace hmppc::analysis {

using namespace ir;

namespace {

constexpr int64_t farthestLane = 16;
constexpr int64_t farthestStep = 16;

/// `distance` as steps of `stride` and of 1, if both are few.
std::optional<Tap> inSteps(const Polynomial &distance, const Polynomial &stride) {
  Polynomial steps;
  if (!stride.isConstant())
    steps = distance.divide(stride).first;
  else if (std::abs(stride.constant()) > 2 * farthestLane)
    steps = Polynomial(std::llround(static_cast<double>(distance.constant()) /
                                    static_cast<double>(stride.constant())));
  Polynomial lanes = distance - steps * stride;
  if (!steps.isConstant() || !lanes.isConstant() || std::abs(steps.constant()) > farthestStep ||
      std::abs(lanes.constant()) > farthestLane)
    return std::nullopt;
  return Tap{nullptr, steps.constant(), lanes.constant()};
}

class StreamFinder {
public:
  StreamFinder(const Block &body, const Lanes &lanes)
      : lanes(lanes), unsettled(varyingVariables(body)) {
    for (const Stmt &stmt : body)
      if (const auto *declaration = stmt->as<Declare>())
        locals.insert(declaration->variable);
    excludeUnsafeArrays(body);
  }

  StreamedBody run(const Block &body) {
    for (const Stmt &stmt : body)
      result.body.push_back(withStandIns(stmt));
    return std::move(result);
  }

private:
  /// A store may wait until the end only if nothing after it can touch its element by another name.
  void excludeUnsafeArrays(const Block &body) {
    std::map<Variable, Expr> stored;
    for (const Stmt &top : body) {
      for (const auto &[array, place] : stored) {
        auto hideOwn = [&](const Expr &expr) {
          return sameExpr(expr, place) ? reference(makeVariable("own", expr->type)) : expr;
        };
        if (mentions(rewriteExprs({top}, hideOwn), array))
          excluded.insert(array);
      }
      walk({top}, [&](const Stmt &stmt) {
        const auto *store = stmt->as<Assign>();
        if (!store || store->place->is<Reference>())
          return;
        auto element = elementAt(store->place);
        if (store->atomic) {
          if (element)
            excluded.insert(element->array);
          return;
        }
        if (stmt == top && element) {
          stored.emplace(element->array, store->place);
          if (!isStream(*element, true))
            readsEndHere.emplace(top.get(), element->array);
          return;
        }
        for (const Variable &variable : freeVariables(store->place))
          excluded.insert(variable);
      });
    }
  }

  int64_t misalignmentOf(const Element &element) const {
    return llvm::mod(element.at(lanes.counter, lanes.origin).offset.constant(), lanes.width);
  }

  Expr alignmentOf(const Element &element) const {
    if (lanes.width == 1)
      return constant(1);
    Element start = element.at(lanes.counter, lanes.origin);
    start.offset = start.offset - Polynomial(misalignmentOf(element));
    return isAligned(start, lanes.width, lanes.varying);
  }

  bool isStream(const Element &element, bool isWritten) const {
    Expr offset = element.offset.toExpr(longType());
    return element.stride(lanes.counter) == 1 && !mayTrap(offset) &&
           !element.offset.mayHaveWrapped() && !mentionsAny(offset, unsettled) &&
           !locals.contains(element.array) &&
           (!lanes.march || element.offset.coefficientOf(lanes.march)) &&
           bytesOf(innermostElement(element.array->type)) * lanes.width <= widestVectorBytes &&
           alignmentOf(element) && (!isWritten || misalignmentOf(element) == 0);
  }

  Stmt withStandIns(const Stmt &stmt) {
    const auto *store = stmt->as<Assign>();
    if (store || stmt->is<Declare>() || stmt->is<If>())
      forEachOperand(stmt, [&](const Expr &operand) {
        if (store && &operand == &store->place)
          return;
        forEachCertainLoad(operand, [&](const Expr &place) { note(place, false); });
      });
    auto replace = [&](const Expr &expr) { return standInFor(expr); };
    if (!store)
      return rewriteExprs({stmt}, replace).front();

    Expr value = rewrite(store->value, replace);
    if (auto ended = readsEndHere.find(stmt.get()); ended != readsEndHere.end()) {
      excluded.insert(ended->second);
      std::erase_if(current, [&](const auto &known) { return known.first.array == ended->second; });
    }
    note(store->place, true);
    return makeStmt(Assign{rewrite(store->place, replace), value, store->atomic}, stmt->location);
  }

  void note(const Expr &place, bool isWritten) {
    auto element = elementAt(place);
    if (!element || excluded.contains(element->array) || !isStream(*element, isWritten))
      return;
    auto isItsStore = [&](const Stream &stream) {
      return stream.isWritten && stream.element.array == element->array;
    };
    if (isWritten ? llvm::any_of(result.streams, isItsStore) : standInFor(place) != place)
      return;
    Variable standIn = makeVariable(element->array->name, place->type, place->location);
    current.insert(current.begin(), {*element, standIn});
    for (Stream &stream : result.streams) {
      if (isWritten || stream.isWritten || stream.element.array != element->array)
        continue;
      if (auto tap = inSteps(element->offset - stream.element.offset, stream.marchStride)) {
        stream.taps.push_back({standIn, tap->step, tap->lane});
        return;
      }
    }
    Polynomial stride = lanes.march ? *element->offset.coefficientOf(lanes.march) : Polynomial();
    result.streams.push_back(
        {*element, stride, isWritten, {{standIn, 0, 0}}, misalignmentOf(*element)});
    result.alignment.push_back(alignmentOf(*element));
  }

  Expr standInFor(const Expr &place) const {
    auto element = elementAt(place);
    for (const auto &[known, standIn] : current)
      if (element && known.array == element->array && known.offset == element->offset)
        return reference(standIn, place->location);
    return place;
  }

  const Lanes &lanes;
  VariableSet locals;
  VariableSet unsettled;
  VariableSet excluded;
  /// Stores that stay in place, after which the array must be read from memory.
  std::map<const StmtNode *, Variable> readsEndHere;
  /// The latest first.
  std::vector<std::pair<Element, Variable>> current;
  StreamedBody result;
};

} // namespace

std::vector<Expr> findCrossLoads(const Block &body, const Variable &rows, const Variable &columns,
                                 const PointsTo &pointsTo) {
  VariableSet unsettled = varyingVariables(body);
  unsettled.merge(pointsTo.objectsWritten(body));
  std::vector<Expr> loads;
  auto note = [&](const Expr &place) {
    auto element = elementAt(place);
    auto isIt = [&](const Expr &load) { return sameExpr(load, place); };
    if (element && element->stride(rows) == 1 && element->offset.coefficientOf(columns) &&
        std::abs(element->stride(columns).value_or(nearbyStride + 1)) > nearbyStride &&
        !mentionsAny(place, unsettled) && llvm::none_of(loads, isIt))
      loads.push_back(place);
  };
  for (const Stmt &stmt : contains<Label, Goto, Continue>(body) ? Block() : body)
    forEachOperand(stmt, [&](const Expr &operand) { forEachCertainLoad(operand, note); });
  return loads;
}

StreamedBody findStreams(const Block &body, const Lanes &lanes) {
  bool hidesAccesses = false;
  walkExprs(body, [&](const Expr &expr) {
    hidesAccesses |= expr->is<AddressOf>() && mentions(expr, lanes.counter);
  });
  if (hidesAccesses || contains<Label, Goto, Continue>(body))
    return {body};
  return StreamFinder(body, lanes).run(body);
}

} // namespace hmppc::analysis
