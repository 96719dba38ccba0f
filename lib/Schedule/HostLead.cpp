#include "hmppc/Schedule/HostLead.h"

#include "Sizes.h"
#include "Variants.h"
#include "hmppc/Analysis/Effects.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/External.h"
#include "hmppc/IR/Simplify.h"
#include "hmppc/Transform/Rewrites.h"
#include "hmppc/Transform/Tidy.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::schedule {

using namespace ir;

namespace {

// In nanoseconds. The host's are high, so that a doubtful call stays on the GPU.
constexpr double kernelTime = 1400; ///< Of a launch, or of a barrier in its place.
constexpr double hostOperationTime = 0.5;
constexpr double lostInOneThread = 2; ///< For each operation, beside the host.

constexpr int operationsInDivision = 10;
constexpr int operationsInMathCall = 80;
constexpr int kernelsInScan = 3;

Expr real(double value) {
  return makeExpr(floatingType(64), FloatingConstant{value});
}

// A null time is zero, so that the estimate holds only what counts.
Expr orZero(const Expr &time) {
  return time ? time : real(0);
}

Expr plus(const Expr &left, const Expr &right) {
  if (!left || !right)
    return left ? left : right;
  return add(left, right);
}

/// Once if `trips` is null.
Expr repeated(const Expr &trips, const Expr &time) {
  return trips && time ? multiply(trips, time) : time;
}

Expr scaled(double count, double time) {
  return count > 0 ? real(count * time) : nullptr;
}

/// An access counts once, with its subscripts.
int operationsIn(const Expr &expr) {
  if (expr->is<Index>())
    return 1;
  int count = expr->is<MathCall>() ? operationsInMathCall : 0;
  if (const auto *node = expr->as<Binary>()) {
    const bool divides = node->op == BinaryOp::Divide || node->op == BinaryOp::Remainder;
    count = divides ? operationsInDivision : 1;
  }
  forEachOperand(expr, [&](const Expr &operand) { count += operationsIn(operand); });
  return count;
}

/// Its blocks aside.
int operationsIn(const Stmt &stmt) {
  int count = 0;
  forEachOperand(stmt, [&](const Expr &operand) { count += operationsIn(operand); });
  return count;
}

int kernelsOf(const NestPlan &nest) {
  auto isScan = [](const Variant &variant) {
    const auto *segments = std::get_if<Segments>(&variant.shape);
    return segments && segments->isScan;
  };
  return llvm::any_of(nest.variants, isScan) ? kernelsInScan : 1;
}

/// In any iteration of the loops around it. Null if that is not known.
Expr mostTrips(const Stmt &stmt, const Band &around) {
  const For &loop = loopOf(stmt);
  const bool rises = loop.step > 0;
  Expr most;
  // Any two of the bounds that clip a front or a tile give a limit.
  for (const Expr &begin : operandsOf(loop.begin, rises ? BinaryOp::Max : BinaryOp::Min)) {
    for (const Expr &end : operandsOf(loop.end, rises ? BinaryOp::Min : BinaryOp::Max)) {
      const Stmt unclipped = changeLoop(stmt, [&](For &changed) {
        changed.begin = begin;
        changed.end = end;
      });
      if (const std::optional<Stmt> widest = transform::widen(unclipped, around))
        most = most ? minimum(most, tripCount(loopOf(*widest))) : tripCount(loopOf(*widest));
    }
  }
  return most ? simplify(most) : nullptr;
}

class Estimator {
public:
  Estimator(const Function &codelet, const Schedule &schedule) : schedule(schedule) {
    for (const Parameter &parameter : codelet.parameters)
      (parameter.variable->type->isPointer() ? arrays : scalars).insert(parameter.variable);
  }

  /// Null if there is none, or if it cannot be known.
  Expr lead(const Block &body) {
    const Expr onGpu = serialTime(body, {}, false);
    const Expr onHost = hostTime(body, {}, false);
    if (!onGpu || !isMeasured)
      return nullptr;
    return simplify(select(allOf(conditions), onHost ? subtract(onGpu, onHost) : onGpu, real(0)));
  }

private:
  /// What a GPU spends on starting nests, and loses in serial loops. A loop of unknown length
  /// counts once.
  Expr serialTime(const Block &block, const Band &around, bool isInOneThread) const {
    Expr time;
    int operations = 0;
    for (const Stmt &stmt : block) {
      if (analysis::hasOpenJumps({stmt}))
        break;
      operations += isInOneThread ? operationsIn(stmt) : 0;
      time = plus(time, serialTime(stmt, around, isInOneThread));
    }
    return plus(time, scaled(operations, lostInOneThread));
  }

  Expr serialTime(const Stmt &stmt, Band around, bool isInOneThread) const {
    if (const NestPlan *nest = schedule.nestAt(stmt))
      return scaled(kernelsOf(*nest), kernelTime);
    if (const auto *branch = stmt->as<If>(); branch && isKnownAtCall(branch->condition)) {
      const Expr whenTrue = serialTime(branch->whenTrue, around, isInOneThread);
      const Expr whenFalse = serialTime(branch->whenFalse, around, isInOneThread);
      return whenTrue || whenFalse ? select(branch->condition, orZero(whenTrue), orZero(whenFalse))
                                   : nullptr;
    }
    if (const auto *loop = stmt->as<While>())
      return serialTime(loop->body, around, isInOneThread);
    const auto *loop = stmt->as<For>();
    if (!loop)
      return nullptr;
    // A loop that needs none of the arrays may run on the host as it is.
    isInOneThread |= !schedule.holdsNest(stmt) && usesArray(stmt);
    const Expr trips = asFactor(typicalTrips(*loop, around));
    around.push_back(stmt);
    return repeated(trips, serialTime(loop->body, around, isInOneThread));
  }

  /// The most that the host could spend on the nests.
  Expr hostTime(const Block &block, const Band &around, bool isInNest) {
    Expr time;
    double operations = 0;
    for (const Stmt &stmt : block) {
      isMeasured &= !stmt->is<Label>();
      if (!isInNest && !schedule.holdsNest(stmt))
        continue;
      operations += operationsIn(stmt) + operationsInHelpers(stmt);
      time = plus(time, hostTime(stmt, around, isInNest || schedule.nestAt(stmt)));
    }
    return plus(time, scaled(operations, hostOperationTime));
  }

  Expr hostTime(const Stmt &stmt, Band around, bool isInNest) {
    Expr trips;
    if (stmt->is<For>()) {
      trips = asFactor(mostTrips(stmt, around));
      around.push_back(stmt);
    }
    const bool isUnbounded = !trips && (stmt->is<For>() || stmt->is<While>());
    isMeasured &= !isUnbounded || !isInNest;
    Expr time;
    forEachBlock(stmt, [&](const Block &block) {
      const Expr once = hostTime(block, around, isInNest);
      time = plus(time, repeated(trips, once));
      // However often it runs, it must not favour the GPU.
      if (isUnbounded && once)
        conditions.push_back(lessEqual(once, orZero(serialTime(block, around, false))));
    });
    return time;
  }

  double operationsInHelpers(const Stmt &stmt) {
    double count = 0;
    forEachOperand(stmt, [&](const Expr &operand) {
      walk(operand, [&](const Expr &part) {
        if (const auto *call = part->as<Call>())
          count += operationsInHelper(*call->callee);
      });
    });
    return count;
  }

  double operationsInHelper(const Function &helper) {
    if (auto known = helperOperations.find(&helper); known != helperOperations.end())
      return known->second;
    isMeasured &= !contains<For, While, Label>(helper.body);
    double count = 0;
    walk(helper.body,
         [&](const Stmt &stmt) { count += operationsIn(stmt) + operationsInHelpers(stmt); });
    return helperOperations[&helper] = count;
  }

  bool usesArray(const Stmt &stmt) const {
    return llvm::any_of(arrays, [&](const Variable &array) { return mentions({stmt}, array); });
  }

  bool isKnownAtCall(const Expr &value) const {
    auto isScalar = [&](const Variable &variable) { return scalars.contains(variable); };
    bool needsRun = false;
    walk(value, [&](const Expr &part) { needsRun |= part->is<BufferBytes>(); });
    return !needsRun && !analysis::mayTrap(value) && llvm::all_of(freeVariables(value), isScalar);
  }

  /// Null unless it is known at the call.
  Expr asFactor(const Expr &trips) const {
    if (!trips || !isKnownAtCall(trips))
      return nullptr;
    return convert(maximum(trips, constant(0)), floatingType(64));
  }

  const Schedule &schedule;
  analysis::VariableSet scalars;
  analysis::VariableSet arrays;
  std::map<const Function *, double> helperOperations;
  std::vector<Expr> conditions;
  bool isMeasured = true;
};

bool hasSerialLoop(const Block &block, const Schedule &schedule) {
  return llvm::any_of(block, [&](const Stmt &stmt) {
    if (schedule.nestAt(stmt))
      return false;
    bool found = stmt->is<For>();
    forEachBlock(stmt, [&](const Block &inner) { found |= hasSerialLoop(inner, schedule); });
    return found;
  });
}

} // namespace

std::optional<Function> estimateHostLead(const Function &codelet, const ScheduledCode &code) {
  if (!hasSerialLoop(code.body, code.schedule) || !leavesShapeOpen(codelet.body) ||
      hasExternalEffects(code.body))
    return std::nullopt;
  analysis::PointsTo pointsTo(codelet);
  pointsTo.learn(code.body);
  const Block body = transform::forwardIntegers(code.body, analysis::Context(pointsTo, nullptr));
  const Expr lead = Estimator(codelet, code.schedule).lead(body);
  if (!lead)
    return std::nullopt;
  return Function{.name = codelet.name + "_host_lead",
                  .location = codelet.location,
                  .result = floatingType(64),
                  .parameters = codelet.parameters,
                  .body = {makeStmt(Return{lead})}};
}

} // namespace hmppc::schedule
