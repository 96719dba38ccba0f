#include "Means.h"

#include "Common.h"
#include "hmppc/Analysis/Effects.h"
#include "hmppc/IR/Build.h"
#include "hmppc/Support/Diagnostics.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::lower {

using namespace ir;

namespace {

Block withoutBackgroundCopies(const Stmt &stmt) {
  const auto *primitive = stmt->as<Primitive>();
  if (!primitive)
    return {stmt};
  if (primitive->op == Primitive::Op::CommitCopies || primitive->op == Primitive::Op::AwaitCopies)
    return {};
  if (primitive->op != Primitive::Op::StartCopy)
    return {stmt};
  auto placeAt = [](const Expr &address) {
    return address->is<AddressOf>() ? address->as<AddressOf>()->place : index(address, constant(0));
  };
  const Expr to = placeAt(primitive->operands[0]);
  const Expr from = placeAt(primitive->operands[1]);
  return {primitive->count == 1 ? assign(to, from) : copyVector(to, from, primitive->count)};
}

Block withBlockBarriersFor(Barrier::Scope scope, const Block &body) {
  return rewriteStmts(body, [&](const Stmt &stmt) {
    const auto *barrier = stmt->as<Barrier>();
    return Block{barrier && barrier->scope == scope ? makeStmt(Barrier{}) : stmt};
  });
}

bool hasShuffle(const Block &block) {
  bool found = false;
  walkExprs(block, [&](const Expr &expr) { found |= expr->is<Shuffle>(); });
  return found;
}

/// Neighbouring declarations share a round of two barriers, as far as its memory goes.
class Exchanges {
public:
  explicit Exchanges(int64_t threads) : threads(threads) {}

  Block withoutShuffles(const Block &block) {
    Block out;
    Round round;
    for (const Stmt &stmt : block) {
      if (!stmt->is<Declare>() || !hasShuffle({stmt}) || round.bytes >= roundBytes ||
          analysis::mentionsAny(stmt->as<Declare>()->value, round.declared))
        finish(round, out);
      const Stmt plain = mapOperands(stmt, [&](const Expr &operand) {
        return rewrite(operand, [&](const Expr &expr) {
          return expr->is<Shuffle>() ? exchanged(*expr->as<Shuffle>(), round) : expr;
        });
      });
      if (stmt->is<Declare>() && !round.offers.empty()) {
        round.declared.insert(stmt->as<Declare>()->variable);
        round.takes.push_back(plain);
      } else if (!round.offers.empty()) {
        internalError("a shuffle stands outside a declaration");
      } else {
        out.push_back(hasShuffle({plain}) ? withInnerExchanges(plain) : plain);
      }
    }
    finish(round, out);
    return out;
  }

  Block declarations;

private:
  static constexpr int64_t roundBytes = int64_t{8} * 1024;

  struct Round {
    Block offers;
    Block takes;
    analysis::VariableSet declared;
    std::vector<Expr> arrays;
    int64_t bytes = 0;
  };

  /// Compilers for CPUs cut a kernel at each barrier, and take minutes over hundreds.
  Stmt withInnerExchanges(const Stmt &stmt) {
    const Stmt plain = mapBlocks(stmt, [&](const Block &inner) { return withoutShuffles(inner); });
    return !plain->is<For>() ? plain : changeLoop(plain, [](For &loop) {
      loop.mode = LoopMode::Serial;
      loop.unrollHint = 1;
    });
  }

  static void finish(Round &round, Block &out) {
    for (const Block *phase : {&round.offers, &round.takes}) {
      append(out, *phase);
      if (!phase->empty())
        out.push_back(makeStmt(Barrier{}));
    }
    round = {};
  }

  Expr exchanged(const Shuffle &shuffle, Round &round) {
    const Type &type = shuffle.value->type;
    auto isFree = [&](const Expr &array) {
      return sameType(array->type->element, type) && !llvm::is_contained(round.arrays, array);
    };
    if (llvm::none_of(arrays, isFree))
      arrays.push_back(declareShared("exchange", arrayOf(type, {threads}), declarations));
    const Expr array = round.arrays.emplace_back(*llvm::find_if(arrays, isFree));
    round.bytes += static_cast<int64_t>(*constantBytes(array->type));
    round.offers.push_back(assign(index(array, threadAlong(0)), shuffle.value));
    return index(array, binary(BinaryOp::BitXor, threadAlong(0), shuffle.mask));
  }

  int64_t threads;
  std::vector<Expr> arrays;
};

} // namespace

void keepWithinMeans(Function &kernel, const schedule::Card &card) {
  if (!card.hasBackgroundCopies)
    kernel.body = rewriteStmts(kernel.body, withoutBackgroundCopies);
  if (!card.hasGridBarriers)
    kernel.body = withBlockBarriersFor(Barrier::Scope::Grid, kernel.body);
  if (card.hasShuffles)
    return;
  Exchanges exchanges(kernel.blockShape->front());
  const Block body =
      exchanges.withoutShuffles(withBlockBarriersFor(Barrier::Scope::Warp, kernel.body));
  kernel.body = exchanges.declarations;
  append(kernel.body, body);
}

} // namespace hmppc::lower
