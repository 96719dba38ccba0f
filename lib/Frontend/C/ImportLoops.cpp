#include "ImportLoops.h"

#include "hmppc/Frontend/ImportEffects.h"
#include "hmppc/Frontend/ImportMath.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Printer.h"
#include "hmppc/IR/Simplify.h"
#include "hmppc/IR/Walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace hmppc::frontend {

using namespace ir;

namespace {

bool holdsEveryValue(const Type &wide, const Type &narrow) {
  return wide->isInteger() && narrow->isInteger() && narrow->bits < wide->bits &&
         (wide->isSigned || !narrow->isSigned);
}

Expr withoutWidening(Expr expr) {
  while (expr->is<Convert>() && holdsEveryValue(expr->type, expr->as<Convert>()->operand->type))
    expr = expr->as<Convert>()->operand;
  return expr;
}

Expr withoutConversion(const Expr &expr) {
  const auto *conversion = expr->as<Convert>();
  return conversion ? conversion->operand : expr;
}

/// The number that an integer constant stands for, if an `int64_t` holds it.
std::optional<int64_t> numberOf(const Expr &expr) {
  const std::optional<int64_t> value = constantValue(expr);
  return value && (*value >= 0 || expr->type->isSigned) ? value : std::nullopt;
}

bool isSmallAndNotNegative(const Expr &expr) {
  const std::optional<int64_t> number = numberOf(expr);
  return number && llvm::isUInt<31>(*number);
}

int64_t leastOf(const Type &type) {
  return type->isSigned ? llvm::minIntN(type->bits) : 0;
}

int64_t greatestOf(const Type &type) {
  return type->isSigned || type->bits == 64 ? llvm::maxIntN(type->bits)
                                            : static_cast<int64_t>(llvm::maxUIntN(type->bits));
}

Expr exactly(const Expr &expr, const Type &type) {
  const std::optional<int64_t> value = constantValue(expr);
  return value ? constant(*value, type) : convertExactly(expr, type);
}

/// `counter + offset op limit`, in the type of `limit`.
struct Comparison {
  Variable counter;
  BinaryOp op;
  Expr limit;
  int64_t offset = 0;
  bool isMadeUnsigned = false; ///< A signed counter is converted to the limit's unsigned type.

  bool isInclusive() const { return op == BinaryOp::LessEqual || op == BinaryOp::GreaterEqual; }
  bool isUpper() const { return op == BinaryOp::Less || op == BinaryOp::LessEqual; }
};

/// The `long` that a 32-bit counter compares with as it does with the `double` `limit`.
Expr wholeLimit(const Comparison &comparison) {
  const Location &location = comparison.limit->location;
  const bool roundsUp = comparison.isUpper() != comparison.isInclusive();
  const Expr whole = mathCall(roundsUp ? "ceil" : "floor", {comparison.limit}, location);
  const Expr low = constant(-(int64_t{1} << 33), whole->type);
  const Expr high = constant(int64_t{1} << 33, whole->type);
  // In this order a NaN becomes the limit that ends the loop at once.
  const Expr clamped =
      comparison.isUpper()
          ? mathCall("fmin", {mathCall("fmax", {whole, low}, location), high}, location)
          : mathCall("fmax", {mathCall("fmin", {whole, high}, location), low}, location);
  return convert(clamped, longType());
}

std::optional<Comparison> compareSide(const Expr &side, BinaryOp op, const Expr &limit) {
  Comparison result{nullptr, op, limit};
  Expr counter = withoutWidening(side);
  if (sameType(side->type, floatingType(64))) {
    counter = withoutConversion(side);
    if (op == BinaryOp::NotEqual || counter->type->bits > 32)
      return std::nullopt;
    result.limit = wholeLimit(result);
  } else if (counter->is<Convert>() && counter == side) {
    counter = withoutConversion(side);
    result.isMadeUnsigned = true;
    if (!side->type->isInteger() || !counter->type->isInteger() || !counter->type->isSigned ||
        counter->type->bits > side->type->bits)
      return std::nullopt;
  }
  if (const auto *sum = counter->as<Binary>(); sum && isSmallAndNotNegative(sum->right)) {
    if (sum->op != BinaryOp::Add || !side->type->isInteger())
      return std::nullopt;
    result.offset = *numberOf(sum->right);
    counter = sum->left;
  }
  counter = withoutWidening(counter);
  result.counter = referencedVariable(counter);
  if (!result.counter || !(counter->type->isInteger() || counter->type->isPointer()))
    return std::nullopt;
  return result;
}

/// The ways of reading `test` as a comparison of a variable with a limit.
std::vector<Comparison> readings(const Expr &test) {
  using enum BinaryOp;
  static const std::map<BinaryOp, BinaryOp> mirrored = {{Less, Greater},
                                                        {LessEqual, GreaterEqual},
                                                        {Greater, Less},
                                                        {GreaterEqual, LessEqual},
                                                        {NotEqual, NotEqual}};
  const Expr truth = test->type->isInteger() ? truthOf(test) : test;
  const auto *comparison = truth->as<Binary>();
  std::vector<Comparison> result;
  if (!comparison || !mirrored.contains(comparison->op))
    return result;
  if (auto reading = compareSide(comparison->left, comparison->op, comparison->right))
    result.push_back(*reading);
  if (auto reading = compareSide(comparison->right, mirrored.at(comparison->op), comparison->left))
    result.push_back(*reading);
  return result;
}

void splitConjunction(const Expr &test, std::vector<Expr> &parts) {
  const auto *both = test->as<Binary>();
  if (!both || both->op != BinaryOp::And)
    return parts.push_back(test);
  splitConjunction(both->left, parts);
  splitConjunction(both->right, parts);
}

bool cannotFault(const Expr &expr) {
  bool divides = false;
  walk(expr, [&](const Expr &part) {
    const auto *operation = part->as<Binary>();
    divides |= operation && !operation->right->is<IntegerConstant>() &&
               (operation->op == BinaryOp::Divide || operation->op == BinaryOp::Remainder);
  });
  return !divides && isOverVariablesOnly(expr);
}

/// The value that `stmt` gives to `variable`, or null.
Expr valueGiven(const Stmt &stmt, const Variable &variable) {
  if (const auto *declaration = stmt->as<Declare>())
    return declaration->variable == variable ? declaration->value : nullptr;
  const auto *assignment = stmt->as<Assign>();
  return assignment && referencedVariable(assignment->place) == variable ? assignment->value
                                                                         : nullptr;
}

/// In elements, between two pointers into one array.
Expr distance(const Expr &from, const Expr &to) {
  auto split = [](const Expr &pointer) {
    const auto *address = pointer->as<AddressOf>();
    const auto *element = address ? address->place->as<Index>() : nullptr;
    return element ? *element : Index{pointer, constant(0)};
  };
  const Index first = split(from);
  const Index last = split(to);
  if (!sameExpr(first.base, last.base))
    return subtract(to, from);
  return subtract(exactly(last.index, longType()), exactly(first.index, longType()));
}

/// Each step either fills in more of the loop, or returns false with `reason` set.
class Recogniser {
public:
  Recogniser(const SourceLoop &source, const Aliases &aliases, const Comparison &comparison)
      : source(source), aliases(aliases), comparison(comparison), counter(comparison.counter),
        type(counter->type), start(source.start) {}

  std::optional<CountedLoop> run(llvm::ArrayRef<Expr> furtherTests) {
    if (!findStep() || !readStep() || !narrowLimit(furtherTests) || !checkInvariants())
      return std::nullopt;
    findBegin();
    if (!(type->isPointer() ? findPointerRange() : findIntegerRange()))
      return std::nullopt;
    return build();
  }

  std::string reason;

private:
  bool fail(const std::string &why) {
    reason = why;
    return false;
  }
  bool failCounter(const std::string &why) {
    return fail("its counter '" + counter->name + "' " + why);
  }

  /// Takes the statement that steps the counter out of the iteration, leaving `body`.
  bool findStep() {
    Block advance = source.advance;
    if (!source.beforeTest.empty() || !source.afterTest.empty()) {
      if (source.beforeTest.size() + source.afterTest.size() != 1)
        return fail("its test has side effects");
      append(start, source.beforeTest);
      append(advance, source.beforeTest);
      append(advance, source.afterTest);
      if (!valueGiven(advance.back(), counter))
        return fail("its test has side effects");
      stepsAfterTest = !source.afterTest.empty();
    }
    body = source.body;
    append(body, advance);
    const auto found = llvm::find_if(body, [&](const Stmt &s) { return valueGiven(s, counter); });
    if (found == body.end())
      return fail("its test compares no counter with a bound");
    stepping = *found;
    const Block rest(found + 1, body.end());
    body.erase(found);
    if (changesIn(body).assigned.contains(counter) || mentions(rest, counter) ||
        contains<Label, Goto>(rest) || (stepsAfterTest && !rest.empty()))
      return failCounter("is changed in its body");
    if (aliases.addressTaken.contains(counter))
      return failCounter("has its address taken");
    if (!continues(source.body))
      return true;
    if (!llvm::is_contained(advance, stepping) || !isOnlyEffects(advance))
      return fail("a 'continue' skips its step");
    llvm::erase(advance, stepping);
    Block onContinue = advance;
    onContinue.push_back(makeStmt(Continue{}, source.location));
    body = replaceContinues(source.body, onContinue);
    append(body, advance);
    return true;
  }

  bool readStep() {
    const Expr value = valueGiven(stepping, counter);
    auto isCounter = [&](const Expr &e) {
      return referencedVariable(withoutConversion(withoutWidening(e))) == counter;
    };
    Expr amount;
    bool subtracts = false;
    if (const auto *address = value->as<AddressOf>()) {
      const auto *element = address->place->as<Index>();
      if (element && referencedVariable(element->base) == counter)
        amount = element->index;
    } else if (const auto *sum = withoutConversion(value)->as<Binary>();
               sum && sum->left->type->isInteger() && sum->left->type->bits >= type->bits) {
      subtracts = sum->op == BinaryOp::Subtract;
      if ((subtracts || sum->op == BinaryOp::Add) && isCounter(sum->left))
        amount = sum->right;
      else if (sum->op == BinaryOp::Add && isCounter(sum->right))
        amount = sum->left;
      mayWrap = !type->isSigned || value->is<Convert>();
    }
    if (!amount)
      return failCounter("does not advance by addition");

    if (const std::optional<int64_t> number = constantValue(amount)) {
      step = type->isPointer() ? *number : llvm::SignExtend64(*number, type->bits);
      if (step == 0 || !llvm::isInt<31>(step))
        return failCounter("has a step that is zero or too large");
      step = subtracts ? -step : step;
    } else {
      if (mayWrap || type->isPointer() || comparison.isMadeUnsigned ||
          comparison.op == BinaryOp::NotEqual)
        return failCounter("has a run-time step and may wrap around");
      runTimeStep = subtracts ? negated(convert(amount, longType())) : convert(amount, longType());
      step = comparison.isUpper() ? 1 : -1;
    }
    if (comparison.op == BinaryOp::NotEqual)
      return isUnitStep() || failCounter("may step over its bound");
    return comparison.isUpper() == (step > 0) || failCounter("moves away from its bound");
  }

  bool isUnitStep() const { return !runTimeStep && std::abs(step) == 1; }

  /// `i < n && i < m` is `i < min(n, m)`.
  bool narrowLimit(llvm::ArrayRef<Expr> tests) {
    auto isPlain = [&](const Comparison &reading) {
      return reading.counter == counter && reading.offset == 0 && type->isInteger() &&
             sameType(reading.limit->type, comparison.limit->type) && (!mayWrap || isUnitStep()) &&
             reading.op == (step > 0 ? BinaryOp::Less : BinaryOp::Greater);
    };
    for (const Expr &test : tests) {
      const std::vector<Comparison> candidates = readings(test);
      const auto other = llvm::find_if(candidates, isPlain);
      if (stepsAfterTest || !isPlain(comparison) || other == candidates.end() ||
          !cannotFault(other->limit))
        return fail("its test has a second condition");
      comparison.limit =
          binary(step > 0 ? BinaryOp::Min : BinaryOp::Max, comparison.limit, other->limit);
    }
    return true;
  }

  Block iteration() const {
    Block all = body;
    all.push_back(stepping);
    return all;
  }

  bool checkInvariants() {
    if (!aliases.isInvariant(comparison.limit, iteration()))
      return fail("its bound may change while it runs");
    return !runTimeStep || aliases.isInvariant(runTimeStep, iteration()) ||
           fail("its step may change while it runs");
  }

  /// Moves the counter's initialisation into the header if it can; else reads the counter there.
  void findBegin() {
    begin = reference(counter, source.location);
    for (size_t position = start.size(); position-- > 0;) {
      const Expr value = valueGiven(start[position], counter);
      if (!value)
        continue;
      Block later(start.begin() + position + 1, start.end());
      const bool isUsedLater = mentions(later, counter);
      append(later, iteration());
      if (isUsedLater || value->is<Call>() || !aliases.isInvariant(value, later))
        return;
      begin = value;
      isDeclaredInHeader = start[position]->is<Declare>();
      start.erase(start.begin() + position);
      return;
    }
    if (source.previous && !mentions(start, counter)) {
      const Expr value = valueGiven(source.previous, counter);
      if (value && value->is<IntegerConstant>())
        begin = value;
    }
  }

  int64_t direction() const { return step > 0 ? 1 : -1; }

  Expr exclusive(const Expr &limit) const {
    return comparison.isInclusive() ? simplify(add(limit, direction())) : limit;
  }

  bool findPointerRange() {
    if (stepsAfterTest)
      return fail("its test has side effects");
    first = constant(0, longType());
    end = exclusive(simplify(distance(begin, comparison.limit)));
    return true;
  }

  /// Whether a counter that could wrap around will not, in a loop that ends.
  bool staysInRange() const {
    const std::optional<int64_t> from = numberOf(begin);
    const std::optional<int64_t> limit = numberOf(comparison.limit);
    const int64_t edge = step > 0 ? greatestOf(type) : leastOf(type);
    if (comparison.op == BinaryOp::NotEqual)
      return (step > 0 ? from : limit) == leastOf(type) ||
             (from && limit && (step > 0 ? *from <= *limit : *from >= *limit));
    if (limit && (step > 0 ? *limit <= edge - step : *limit >= edge - step))
      return true;
    if (limit == edge && comparison.isInclusive())
      return false;
    // Such a step meets the same values again after wrapping, so the loop would never end.
    if (llvm::isPowerOf2_64(std::abs(step)))
      return true;
    // After wrapping it would have all values still to pass, and no program runs for that long.
    return type->bits == 64 && std::abs(step) < 256;
  }

  /// The limit of `counter + offset < limit` as one for the counter; null if it has none.
  Expr limitWithoutOffset(const Expr &limit) {
    if (!mayWrap)
      return simplify(add(convert(limit, longType()), -comparison.offset));
    bool sumStaysInRange = llvm::isPowerOf2_64(step) || (type->bits == 64 && step < 256);
    if (!comparison.isUpper() || !sameType(limit->type, type) || !sumStaysInRange ||
        !isSmallAndNotNegative(begin))
      return nullptr;
    int64_t offset = comparison.offset - comparison.isInclusive();
    comparison.op = BinaryOp::Less;
    return add(binary(BinaryOp::Max, limit, constant(offset)), -offset);
  }

  /// Counts in 64 bits from the counter's value to the limit or to the edge of its type.
  bool findRangeUntilWrapping() {
    const bool goesUp = step > 0;
    if (type->bits > 32 || comparison.op == BinaryOp::NotEqual || !source.beforeTest.empty() ||
        !source.afterTest.empty() || runTimeStep || (comparison.offset != 0 && !goesUp))
      return failCounter("may wrap around");
    start = source.start;
    isDeclaredInHeader = false;
    repeats = true;
    begin = reference(counter, source.location);
    first = convert(begin, longType());

    constexpr int64_t beyondAnyCounter = int64_t{1} << 34;
    Expr limit = comparison.limit;
    if (limit->type->bits == 64) {
      limit = minimum(limit, constant(beyondAnyCounter, limit->type));
      if (limit->type->isSigned)
        limit = maximum(limit, constant(-beyondAnyCounter, limit->type));
    }
    end = exclusive(add(exactly(limit, longType()), -comparison.offset));
    const Expr edge = constant(goesUp ? greatestOf(type) + 1 : leastOf(type) - 1, longType());
    if (!sameType(limit->type, type))
      end = goesUp ? minimum(end, edge) : maximum(end, edge);
    // The test may hold only because its sum has wrapped.
    if (comparison.offset != 0)
      end = maximum(end, add(first, 1));
    // A negative counter is compared as a huge one, so each of its iterations takes the test.
    if (comparison.isMadeUnsigned)
      end = select(less(first, constant(0, longType())), add(first, direction()), end);
    return true;
  }

  /// The limit of a signed counter that is compared as unsigned; null if it has none.
  Expr signedLimit() const {
    const Expr &limit = comparison.limit;
    if (step < 0) {
      const bool cannotWrap = !mayWrap || isSmallAndNotNegative(begin);
      if (!stepsAfterTest || !cannotWrap || comparison.op != BinaryOp::Greater ||
          comparison.offset != 0)
        return nullptr;
      return select(less(limit, convert(begin, limit->type)), convert(limit, type), begin);
    }
    if (mayWrap)
      return nullptr;
    if (isSmallAndNotNegative(begin))
      return exactly(limit, type);
    if (step != 1 || comparison.op != BinaryOp::Less || comparison.offset != 0)
      return nullptr;
    return select(less(convert(begin, limit->type), limit), convert(limit, type), begin);
  }

  bool findIntegerRange() {
    if (stepsAfterTest && !isUnitStep())
      return fail("its test has side effects");
    Expr limit = comparison.isMadeUnsigned ? signedLimit() : comparison.limit;
    if (limit && comparison.offset != 0)
      limit = limitWithoutOffset(limit);
    if (!limit || (mayWrap && comparison.offset == 0 && !staysInRange()))
      return findRangeUntilWrapping();

    const Type promoted = type->bits < 32 ? intType() : type;
    const std::optional<int64_t> number = numberOf(limit);
    const bool isWellInside =
        number && *number > leastOf(promoted) && *number < greatestOf(promoted);
    Type counting = isWellInside ? promoted : limit->type;
    // `z-- > 0` ends below zero.
    if (stepsAfterTest && step < 0 && !counting->isSigned && isSmallAndNotNegative(limit))
      counting = longType();
    first = exactly(begin, counting);
    end = exclusive(exactly(limit, counting));
    return true;
  }

  /// A `long`: how many strides it takes to get from `first` to `end` or past it.
  Expr strideCount(const Expr &stride) const {
    const Expr &low = step > 0 ? first : end;
    const Expr &high = step > 0 ? end : first;
    const Expr span = first->type->bits == 32
                          ? subtract(convert(high, longType()), convert(low, longType()))
                          : convert(subtract(high, low), longType());
    const Expr count = add(binary(BinaryOp::Divide, add(span, -1), stride), 1);
    return select(less(low, high), count, constant(0));
  }

  CountedLoop build() const {
    CountedLoop result{start, For{.begin = first, .end = end, .step = step}};
    For &loop = result.loop;
    loop.counter =
        makeVariable(counter->name, runTimeStep ? longType() : first->type, counter->location);
    Expr current = reference(loop.counter, source.location);
    Expr last;
    if (runTimeStep) {
      auto after = [&](const Expr &count) { return add(first, multiply(count, runTimeStep)); };
      loop.begin = constant(0, longType());
      loop.end = simplify(strideCount(step > 0 ? runTimeStep : negated(runTimeStep)));
      loop.step = 1;
      current = simplify(after(current));
      last = after(loop.end);
    } else if (isUnitStep()) {
      last = binary(step > 0 ? BinaryOp::Max : BinaryOp::Min, first, end);
    } else {
      last = add(first, multiply(strideCount(constant(std::abs(step))), step));
    }
    if (stepsAfterTest && first->type->isSigned) {
      loop.begin = simplify(add(first, step));
      loop.end = simplify(add(end, step));
    } else if (stepsAfterTest) {
      current = add(current, step);
    }

    auto userValue = [&](const Expr &number) {
      return type->isPointer() ? addressOf(index(begin, number)) : exactly(number, type);
    };
    loop.body = substitute(body, {{counter, userValue(current)}});
    if (repeats) {
      result.after = {assign(reference(counter), simplify(last), source.location)};
      result.repeatsWhile = source.test;
    } else if (!isDeclaredInHeader) {
      result.after = {assign(reference(counter), userValue(simplify(last)), source.location)};
      if (stepsAfterTest)
        result.after.push_back(stepping);
    }
    return result;
  }

  const SourceLoop &source;
  const Aliases &aliases;
  Comparison comparison;
  const Variable counter; ///< The user's.
  const Type type;

  Block start;
  Block body;
  Stmt stepping;
  bool stepsAfterTest = false; ///< As in `z-- > 0`.
  bool mayWrap = false;        ///< Leaving the counter's range is defined.
  bool isDeclaredInHeader = false;
  bool repeats = false;
  int64_t step = 0; ///< Of a run-time step, only the sign.
  Expr runTimeStep;
  Expr begin; ///< The first value of the user's counter.
  Expr first; ///< The range of the new counter.
  Expr end;
};

} // namespace

std::variant<CountedLoop, std::string>
recogniseCountedLoop(const SourceLoop &source, const Aliases &aliases, const JumpLabels &labels) {
  if (!source.testsFirst)
    return "it is a 'do' loop";
  if (std::string flow = irregularFlow(source.body, labels); !flow.empty())
    return flow;
  std::vector<Expr> tests;
  splitConjunction(source.test, tests);

  Block iteration = source.body;
  for (const Block *part : {&source.advance, &source.beforeTest, &source.afterTest})
    append(iteration, *part);
  const VariableChanges changes = changesIn(iteration);
  for (const Comparison &comparison : readings(tests.front())) {
    if (!changes.assigned.contains(comparison.counter))
      continue;
    Recogniser recogniser(source, aliases, comparison);
    if (std::optional<CountedLoop> loop = recogniser.run(llvm::ArrayRef(tests).drop_front()))
      return *loop;
    return recogniser.reason;
  }
  return "its test compares no integer counter with a bound";
}

} // namespace hmppc::frontend
