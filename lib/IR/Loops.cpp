#include "hmppc/IR/Loops.h"

#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"
#include "hmppc/IR/Walk.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::ir {

Expr tripCount(const For &loop) {
  Expr begin = convert(loop.begin, longType());
  Expr end = convert(loop.end, longType());
  Expr distance = loop.step > 0 ? subtract(end, begin) : subtract(begin, end);
  return divideRoundingUp(distance, std::abs(loop.step));
}

std::optional<int64_t> constantTripCount(const For &loop) {
  return constantValue(tripCount(loop));
}

Expr counterAt(const For &loop, const Expr &number) {
  Expr distance = multiply(convert(number, longType()), std::abs(loop.step));
  Expr value = loop.step > 0 ? add(loop.begin, distance) : subtract(loop.begin, distance);
  return simplify(convertExactly(value, loop.counter->type));
}

Expr iterationNumber(const For &loop) {
  Expr counter = convert(reference(loop.counter), longType());
  Expr distance = loop.step > 0 ? subtract(counter, loop.begin) : subtract(loop.begin, counter);
  return simplify(divide(distance, std::abs(loop.step)));
}

Expr lastCounter(const For &loop) {
  return counterAt(loop, add(tripCount(loop), -1));
}

Expr isShortOfEnd(const For &loop, const Expr &value) {
  return binary(loop.step > 0 ? BinaryOp::Less : BinaryOp::Greater, value, loop.end);
}

Expr runsAtAll(const For &loop) {
  return isShortOfEnd(loop, loop.begin);
}

Expr divideRoundingUp(const Expr &value, int64_t divisor) {
  return simplify(binary(BinaryOp::Divide, add(value, divisor - 1), constant(divisor, longType())));
}

Expr divideRoundingUp(const Expr &value, const Expr &divisor) {
  return divide(add(add(value, divisor), -1), divisor);
}

bool boundsMention(const For &loop, const Variable &variable) {
  return mentions(loop.begin, variable) || mentions(loop.end, variable);
}

Band bandFrom(const Stmt &loop) {
  Band band{loop};
  for (const Block *body = &loopOf(loop).body; body->size() == 1 && body->front()->is<For>();
       body = &loopOf(body->front()).body)
    band.push_back(body->front());
  return band;
}

Stmt changeLoop(const Stmt &loop, llvm::function_ref<void(For &)> change) {
  For copy = loopOf(loop);
  change(copy);
  return makeStmt(std::move(copy), loop->location);
}

Stmt withBody(const Stmt &loop, Block body) {
  return changeLoop(loop, [&](For &copy) { copy.body = std::move(body); });
}

Stmt withWideCounter(const Stmt &stmt) {
  return changeLoop(stmt, [](For &loop) {
    Variable wide = makeVariable(loop.counter->name, longType(), loop.counter->location);
    Expr narrow = convertExactly(reference(wide), loop.counter->type);
    loop.body = substitute(loop.body, {{loop.counter, narrow}});
    loop.begin = convert(loop.begin, longType());
    loop.end = convert(loop.end, longType());
    loop.counter = wide;
  });
}

Stmt nestAround(const Band &loops, Block body) {
  for (const Stmt &loop : llvm::reverse(loops))
    body = {withBody(loop, std::move(body))};
  return body.front();
}

} // namespace hmppc::ir
