#include "hmppc/IR/Build.h"
#include "hmppc/IR/Loops.h"
#include "hmppc/IR/Simplify.h"
#include "hmppc/Transform/Jumps.h"
#include "hmppc/Transform/Normalise.h"

namespace hmppc::transform {

using namespace ir;

namespace {

/// An unsigned loop that goes up from a constant keeps its values. Any other counts its iterations
/// from 0, since its bounds may have wrapped or may not fit a `long`.
void signCounter(For &loop) {
  Type type = loop.counter->type;
  Variable counter = makeVariable(loop.counter->name, longType(), loop.counter->location);
  Expr value = convertExactly(reference(counter), type);
  if (loop.step > 0 && constantValue(simplify(loop.begin)).value_or(-1) >= 0) {
    loop.begin = convert(loop.begin, longType());
    loop.end = convert(loop.end, longType());
  } else {
    bool goesUp = loop.step > 0;
    Expr stride = constant(std::abs(loop.step), type);
    Expr distance = goesUp ? subtract(loop.end, loop.begin) : subtract(loop.begin, loop.end);
    if (std::abs(loop.step) != 1) {
      distance = add(binary(BinaryOp::Divide, add(distance, -1), stride), 1);
      value = multiply(value, stride);
    }
    value = goesUp ? add(loop.begin, value) : subtract(loop.begin, value);
    loop.end = convert(select(runsAtAll(loop), distance, constant(0, type)), longType());
    loop.begin = constant(0, longType());
    loop.step = 1;
  }
  loop.body = substitute(loop.body, {{loop.counter, value}});
  loop.counter = counter;
}

} // namespace

void normaliseLoops(Function &function) {
  function.body = simplify(rewriteStmts(function.body, [](const Stmt &stmt) -> Block {
    if (!stmt->is<For>())
      return {stmt};
    return {changeLoop(stmt, [](For &loop) {
      loop.body = withoutContinues(loop.body);
      if (!loop.counter->type->isSigned)
        signCounter(loop);
    })};
  }));
}

} // namespace hmppc::transform
