#include "hmppc/Transform/Unroll.h"

#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"
#include "hmppc/Transform/Rewrites.h"

namespace hmppc::transform {

using namespace ir;

namespace {

/// Longer tiles are left for the target's compiler to unroll as far as it likes.
constexpr int64_t longestUnrolledTile = 32;

Block oneAfterAnother(const Block &body, const std::vector<Copy> &copies, LoopIds &ids) {
  Block result;
  for (const Copy &copy : copies)
    append(result,
           guard(copy.isActive ? copy.isActive : constant(1), clone(body, copy.values, ids)));
  return result;
}

} // namespace

Block unroll(const Stmt &stmt, int64_t factor, const UnrollOptions &options,
             const analysis::VariableSet &addressed, LoopIds &ids) {
  const For &loop = loopOf(stmt);
  const std::string &name = loop.counter->name;
  bool isGuarded = options.tail == UnrollTail::Guarded;
  bool isSplit = options.layout == UnrollLayout::Split;
  Expr trips = tripCount(loop);
  Expr groups = isGuarded ? divideRoundingUp(trips, factor)
                          : simplify(binary(BinaryOp::Divide, trips, constant(factor)));
  Block result;
  For main = loop;
  std::vector<Copy> copies;
  Expr rest;
  if (isGuarded || isSplit) {
    groups = declareAs(name + "_groups", groups, result);
    main.counter = makeVariable(name + "_group", longType(), loop.counter->location);
    main.begin = constant(0, longType());
    main.end = groups;
    main.step = 1;
    Expr group = reference(main.counter);
    for (int64_t copy = 0; copy < factor; ++copy) {
      Expr number =
          isSplit ? add(group, multiply(groups, copy)) : add(multiply(group, factor), copy);
      Expr isActive = isGuarded && copy > 0 ? less(number, trips) : nullptr;
      copies.push_back({{{loop.counter, counterAt(loop, number)}}, isActive});
    }
    rest = counterAt(loop, multiply(groups, factor));
  } else {
    rest = options.tail == UnrollTail::None
               ? loop.end
               : declareAs(name + "_rest", counterAt(loop, multiply(groups, factor)), result);
    main.counter = makeVariable(name, loop.counter->type, loop.counter->location);
    main.end = rest;
    main.step = factor * loop.step;
    for (int64_t copy = 0; copy < factor; ++copy) {
      Expr value = add(reference(main.counter), copy * loop.step);
      copies.push_back({{{loop.counter, convertExactly(value, loop.counter->type)}}});
    }
  }
  main.body = options.jamLevels > 0 ? jam(loop.body, copies, options.jamLevels, addressed, ids)
                                    : oneAfterAnother(loop.body, copies, ids);
  result.push_back(makeStmt(std::move(main), stmt->location));
  if (options.tail == UnrollTail::Remainder) {
    Stmt remainder = changeLoop(stmt, [&](For &tail) {
      tail.begin = rest;
      tail.mode = LoopMode::Serial;
    });
    append(result, clone({remainder}, {}, ids));
  }
  return simplify(result);
}

Block unrollFully(const Stmt &stmt, int64_t trips, unsigned jamLevels,
                  const analysis::VariableSet &addressed, LoopIds &ids) {
  const For &loop = loopOf(stmt);
  std::vector<Copy> copies;
  for (int64_t number = 0; number < trips; ++number)
    copies.push_back({{{loop.counter, counterAt(loop, constant(number))}}});
  return simplify(jamLevels > 0 ? jam(loop.body, copies, jamLevels, addressed, ids)
                                : oneAfterAnother(loop.body, copies, ids));
}

Block separateFullTiles(const Block &block, LoopIds &ids) {
  return rewriteStmts(block, [&](const Stmt &stmt) -> Block {
    auto size = stmt->is<For>() ? tileSize(loopOf(stmt)) : std::nullopt;
    if (!size || contains<For>(loopOf(stmt).body))
      return {stmt};
    const For &loop = loopOf(stmt);
    Variable offset = makeVariable(loop.counter->name + "_in", intType(), loop.counter->location);
    For full{.id = ids.next(),
             .counter = offset,
             .begin = constant(0),
             .end = constant(*size),
             .body = clone(loop.body, {{loop.counter, counterAt(loop, reference(offset))}}, ids),
             .mode = *size <= longestUnrolledTile ? LoopMode::Unrolled : LoopMode::Serial};
    const Binary &nearer = *tileEnd(loop);
    Expr isFull =
        loop.step > 0 ? lessEqual(nearer.left, nearer.right) : lessEqual(nearer.right, nearer.left);
    return simplify(guard(isFull, {makeStmt(std::move(full), stmt->location)}, {stmt}));
  });
}

} // namespace hmppc::transform
