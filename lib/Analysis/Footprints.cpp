#include "Footprints.h"

#include "Sweep.h"
#include "Widening.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <deque>

namespace hmppc::analysis {

using namespace ir;

namespace {

/// A 64-bit parameter beyond this is no size, and arithmetic on it may overflow.
constexpr int64_t largestParameter = int64_t{1} << 44;
/// A span is computed at every call.
constexpr unsigned largestSpan = 2000;

void addOnce(std::vector<Expr> &list, const Expr &expr) {
  if (llvm::none_of(list, [&](const Expr &known) { return sameExpr(known, expr); }))
    list.push_back(expr);
}

bool isSmall(const Span &span) {
  return nodeCount(span.condition) + nodeCount(span.first) + nodeCount(span.last) <= largestSpan;
}

/// `!(a || b)` gives `!a` and `!b`, of which one may be over counters and the other over data.
void splitGuard(const Expr &guard, bool isNegated, std::vector<Expr> &parts) {
  if (const auto *negation = guard->as<Unary>(); negation && negation->op == UnaryOp::Not)
    return splitGuard(negation->operand, !isNegated, parts);
  const auto *node = guard->as<Binary>();
  if (!node || node->op != (isNegated ? BinaryOp::Or : BinaryOp::And))
    return parts.push_back(isNegated ? logicalNot(guard) : guard);
  splitGuard(node->left, isNegated, parts);
  splitGuard(node->right, isNegated, parts);
}

/// Accesses in one nest that lie at fixed distances from one another, as those of a stencil do.
struct Family {
  Nest *nest;
  Location location; ///< Of the first.
  bool isWrite;
  bool isCertain;
  Polynomial offset;              ///< The terms with counters.
  std::vector<Polynomial> shifts; ///< The others.
  bool writesWholeElements = true;
};

class Finder {
public:
  Finder(const Block &body, const AccessList &list, const PointsTo &pointsTo,
         const std::vector<ParameterUse> &uses)
      : list(list), pointsTo(pointsTo), counters(list.counters.begin(), list.counters.end()),
        sets(counters) {
    for (const ParameterUse &use : uses)
      parameters.insert(use.parameter);
    unmoved = unmovedPointers(body, parameters);
  }

  void describe(ParameterUse &use) {
    premises.clear();
    use.footprint = Footprint{};
    std::vector<Family> families;
    auto attempt = [&](const Location &location, llvm::function_ref<bool()> step) {
      sets.resetQuota();
      bool isBounded = false;
      try {
        isBounded = step();
      } catch (const isl::exception &) {
        isBounded = false;
      }
      if (!isBounded && std::exchange(use.footprint, std::nullopt))
        use.unboundedAt = location;
    };
    for (const Access &access : list.accesses)
      if (access.object == use.parameter)
        attempt(access.place->location, [&] { return join(access, families); });
    for (const Family &family : families)
      attempt(family.location, [&] { return add(family, use); });
    use.premise = premiseOf(use);
  }

private:
  // NOLINTNEXTLINE(bugprone-exception-escape): as for `Nest`.
  struct KnownNest {
    const Access *example;
    Nest nest;
    std::vector<Expr> premises;
  };

  /// Adds what must hold of the parameters for nothing to wrap. False if that cannot be said.
  bool ruleOutWraps(const Widener &widener, const Iterations &around, std::vector<Expr> &needs) {
    for (const NoWrap &premise : widener.premises) {
      Iterations there = around;
      for (const Expr &condition : premise.conditions)
        there.constrain(condition);
      if (there.isEmpty())
        continue;
      const Type &type = premise.type;
      Expr least = number(type->isSigned ? llvm::minIntN(type->bits) : 0);
      std::optional<Interval> range = there.rangeOf(premise.value);
      Expr happens = there.condition();
      if (!range || !happens)
        return false;
      std::vector<Expr> fits;
      if (!there.isNeverNegative(type->isSigned ? range->low : premise.value) &&
          !there.isNeverNegative(range->low))
        fits.push_back(lessEqual(least, range->low));
      if (type->bits < 64)
        fits.push_back(less(range->high, number(int64_t{1} << (type->bits - type->isSigned))));
      // A value that does not vary needs no test of whether it is used.
      if (!fits.empty())
        addOnce(needs, simplify(there.varies(premise.value) || !premise.conditions.empty()
                                    ? binary(BinaryOp::Or, logicalNot(happens), allOf(fits))
                                    : allOf(fits)));
    }
    return true;
  }

  /// False if the guard is left out, which only adds iterations.
  bool constrain(KnownNest &known, const Expr &guard) {
    Widener widener(parameters, counters, unmoved);
    Expr condition = widener.condition(guard);
    std::vector<Expr> needs = known.premises;
    Iterations fewer = known.nest.all;
    sets.resetQuota();
    try {
      if (!condition || !ruleOutWraps(widener, fewer, needs))
        return false;
      condition = simplify(condition);
      fewer.constrain(condition);
    } catch (const isl::exception &) {
      return false;
    }
    known.premises = needs;
    known.nest.all = fewer;
    known.nest.constraints.push_back(condition);
    return true;
  }

  KnownNest &nestOf(const Access &access) {
    for (KnownNest &known : nests)
      if (known.example->loops == access.loops &&
          llvm::equal(known.example->domain, access.domain, sameExpr))
        return known;
    Iterations none(sets, counters);
    KnownNest known{&access, {.none = none, .all = none}};
    Nest &nest = known.nest;
    for (const For *loop : access.loops)
      nest.counters.push_back(loop->counter);
    std::vector<Expr> guards;
    for (const Expr &guard : access.domain)
      splitGuard(guard, false, guards);
    for (const Expr &guard : guards)
      nest.isComplete &= constrain(known, guard);
    sets.resetQuota();
    nest.condition = nest.all.condition();
    return nests.emplace_back(std::move(known));
  }

  bool join(const Access &access, std::vector<Family> &families) {
    KnownNest &known = nestOf(access);
    Nest &nest = known.nest;
    for (const Expr &premise : known.premises)
      addOnce(premises, premise);
    if (nest.all.isEmpty())
      return true;
    Type element = innermostElement(access.object->type);
    Widener widener(parameters, counters, unmoved);
    Expr offset = widener.offsetOf(access.place, element);
    if (!offset || !nest.condition || !ruleOutWraps(widener, nest.all, premises))
      return false;

    Family own{&nest, access.place->location, access.isWrite(),
               access.isCertain && nest.isComplete && pointsTo.objectsAt(access.place).size() == 1};
    Polynomial whole = Polynomial::of(simplify(offset));
    for (const Polynomial::Term &term : whole.terms()) {
      Polynomial product = productOf(term.factors, term.coefficient);
      if (nest.all.varies(product.toExpr(longType())))
        own.offset = own.offset + product;
    }
    auto family = llvm::find_if(families, [&](const Family &other) {
      return other.nest == own.nest && other.isWrite == own.isWrite &&
             other.isCertain == own.isCertain && other.offset == own.offset;
    });
    if (family == families.end())
      family = families.insert(family, own);
    if (!llvm::is_contained(family->shifts, whole - own.offset))
      family->shifts.push_back(whole - own.offset);
    family->writesWholeElements &= access.isWrite() && sameType(access.place->type, element);
    return true;
  }

  /// The least or the greatest of the family's shifts.
  static Expr extremeShift(const Family &family, bool isGreatest) {
    auto outdoes = [&](const Polynomial &first, const Polynomial &second) {
      Polynomial gain = isGreatest ? first - second : second - first;
      return family.nest->all.isNeverNegative(gain.toExpr(longType()));
    };
    std::vector<Polynomial> best;
    for (const Polynomial &shift : family.shifts) {
      if (llvm::any_of(best, [&](const Polynomial &known) { return outdoes(known, shift); }))
        continue;
      llvm::erase_if(best, [&](const Polynomial &known) { return outdoes(shift, known); });
      best.push_back(shift);
    }
    Expr extreme;
    for (const Polynomial &shift : best) {
      Expr value = shift.toExpr(longType());
      extreme =
          extreme ? binary(isGreatest ? BinaryOp::Max : BinaryOp::Min, extreme, value) : value;
    }
    return extreme;
  }

  static void addSpan(std::vector<Span> &spans, const Span &span) {
    for (Span &known : spans) {
      Polynomial below = Polynomial::of(known.first) - Polynomial::of(span.first);
      Polynomial above = Polynomial::of(span.last) - Polynomial::of(known.last);
      if (below.isConstant() && above.isConstant() && sameExpr(known.condition, span.condition)) {
        known.first = below.constant() > 0 ? span.first : known.first;
        known.last = above.constant() > 0 ? span.last : known.last;
        return;
      }
    }
    spans.push_back(span);
  }

  static bool add(const Family &family, ParameterUse &use) {
    Expr offset = family.offset.toExpr(longType());
    std::optional<Sweep> sweep = sweepOf(offset, *family.nest, family.isCertain);
    if (!sweep)
      return false;
    Interval shifts{extremeShift(family, false), extremeShift(family, true)};
    auto shifted = [&](const Span &span) {
      return Span{span.condition, tidy(ir::add(span.first, shifts.low)),
                  tidy(ir::add(span.last, shifts.high))};
    };
    for (const Span &span : sweep->reached)
      if (family.isCertain && isSmall(span))
        addSpan(use.touched, shifted(span));
    Span hull = shifted(sweep->hull);
    if (!isSmall(hull))
      return false;
    if (use.footprint)
      addSpan(family.isWrite ? use.footprint->written : use.footprint->read, hull);

    if (family.isCertain && family.writesWholeElements)
      addFilled(family, sweep->hull, use);
    return true;
  }

  /// Neighbouring shifts, as in `a[2 * i]` and `a[2 * i + 1]`, fill each other's gaps.
  static void addFilled(const Family &family, const Span &hull, ParameterUse &use) {
    auto has = [&](const Polynomial &shift) { return llvm::is_contained(family.shifts, shift); };
    for (const Polynomial &shift : family.shifts) {
      if (has(shift - Polynomial(1)))
        continue;
      int64_t width = 1;
      while (has(shift + Polynomial(width)))
        ++width;
      Expr start = shift.toExpr(longType());
      if (Expr isDense = leavesNoGap(family.offset.toExpr(longType()), width, *family.nest))
        use.filled.push_back({simplify(allOf({hull.condition, isDense})),
                              tidy(ir::add(hull.first, start)),
                              tidy(ir::add(ir::add(hull.last, start), width - 1))});
    }
  }

  Expr premiseOf(const ParameterUse &use) const {
    std::vector<Expr> used = premises;
    Footprint footprint = use.footprint.value_or(Footprint{});
    for (const Span &span :
         llvm::concat<const Span>(footprint.read, footprint.written, use.touched))
      used.insert(used.end(), {span.condition, span.first, span.last});
    std::vector<Expr> all;
    for (const Variable &parameter : freeVariables(allOf(used))) {
      if (!parameter->type->isInteger() || parameter->type->bits < 64)
        continue;
      Expr value = convert(reference(parameter), longType());
      all.push_back(less(number(-largestParameter), value));
      all.push_back(less(value, number(largestParameter)));
    }
    llvm::append_range(all, premises);
    return simplify(allOf(all));
  }

  const AccessList &list;
  const PointsTo &pointsTo;
  VariableSet parameters;
  VariableSet counters;
  VariableSet unmoved;
  IntegerSets sets;
  std::deque<KnownNest> nests;
  std::vector<Expr> premises; ///< Of the parameter in hand.
};

} // namespace

VariableSet unmovedPointers(const Block &body, const VariableSet &parameters) {
  VariableSet addressed = addressedVariables(body);
  VariableSet unmoved = parameters;
  std::vector<std::pair<Variable, Expr>> stores;
  walk(body, [&](const Stmt &stmt) {
    const auto *store = stmt->as<Assign>();
    if (const auto *declaration = stmt->as<Declare>()) {
      if (!addressed.contains(declaration->variable))
        unmoved.insert(declaration->variable);
      if (declaration->value)
        stores.emplace_back(declaration->variable, declaration->value);
    } else if (store && referencedVariable(store->place)) {
      stores.emplace_back(referencedVariable(store->place), store->value);
    }
  });
  for (bool shrank = true; std::exchange(shrank, false);)
    for (const auto &[pointer, value] : stores) {
      const auto *choice = value->as<Select>();
      auto isUnmoved = [&](const Expr &e) { return unmoved.contains(referencedVariable(e)); };
      if (choice ? !isUnmoved(choice->whenTrue) || !isUnmoved(choice->whenFalse)
                 : !isUnmoved(value))
        shrank |= unmoved.erase(pointer) > 0;
    }
  return unmoved;
}

ParameterUse footprintOf(const Variable &pointer, const AccessList &list,
                         llvm::ArrayRef<Variable> others) {
  Function function;
  function.parameters.push_back({pointer});
  for (const Variable &other : others)
    function.parameters.push_back({other});
  std::vector<ParameterUse> uses;
  for (const Parameter &parameter : function.parameters)
    uses.push_back({parameter.variable});
  PointsTo pointsTo(function);
  Finder({}, list, pointsTo, uses).describe(uses.front());
  return uses.front();
}

void findFootprints(const Block &body, const AccessList &list, const PointsTo &pointsTo,
                    std::vector<ParameterUse> &uses) {
  Finder finder(body, list, pointsTo, uses);
  for (ParameterUse &use : uses)
    if (use.parameter->type->isPointer())
      finder.describe(use);
}

} // namespace hmppc::analysis
