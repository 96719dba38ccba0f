#include "PrivateBins.h"

#include "Atomics.h"
#include "Common.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace hmppc::lower {

using namespace ir;
using analysis::Bins;
using analysis::BinUpdate;
using analysis::Combiner;

namespace {

/// All at once would double the kernel's registers, and halve the warps that wait for keys.
constexpr int64_t copiesInFlight = 4;

/// The private slots for the first few of some bins. An update beyond them goes to the bins
/// themselves, and a slot that no update has changed is left out, so their number may be a guess.
class Slots {
public:
  Slots(const schedule::PrivateBins &plan, int64_t threads, LoopIds &ids, Block &onHost, Block &out)
      : plan(plan), combiner(plan.bins.combiner), threads(threads), ids(ids) {
    const std::string &name = plan.bins.array()->name;
    count = declareAs(name + "_private", plan.count, onHost);
    copies = declareAs(name + "_copies", plan.copies, onHost);
    Type type = arrayOf(plan.slot, constant(plan.room));
    if (threads > 0) {
      slots = declareShared(name + "_slots", type, out);
    } else {
      slots = reference(makeVariable(name + "_slots", type));
      out.push_back(declare(referencedVariable(slots)));
    }
    out.push_back(overSlots(simplify(multiply(count, copies)), [&](const Expr &slot) {
      return Block{assign(index(slots, slot), identity())};
    }));
  }

  bool serves(const BinUpdate &update) const {
    return plan.bins.includes(update.place) && update.combiner == combiner;
  }

  Block take(const BinUpdate &update, const Stmt &original) const {
    Block block;
    Expr number = declareAs("bin", Bins::numberOf(update.place), block);
    Expr slot = slotOf(convertExactly(number, intType()), threads > 0 ? threadAlong(0) : copies);
    Expr term = convert(update.term, plan.slot);
    Block own{threads > 0 ? combiner.atomically(slot, term, original->location)
                          : assign(slot, combiner.combine(slot, term), original->location)};
    if (plan.slot->bits < update.place->type->bits)
      own = addWithCarry(slot, term, update.place, original->location);
    Type natural = integerType(64, false);
    append(block, guard(less(convert(number, natural), convert(count, natural)), own, {original}));
    return block;
  }

  Stmt flush() const {
    return overSlots(count, [&](const Expr &number) {
      Block block;
      const Type &type = plan.bins.model->type;
      Type wide = type->bits > plan.slot->bits ? type : plan.slot;
      Variable total = makeVariable("total", wide);
      block.push_back(declare(total, convert(identity(), wide)));
      Variable copy = makeVariable("copy", intType());
      // Neighbouring threads start from different copies, and so read different banks.
      Expr part = convert(slotOf(number, add(number, reference(copy))), wide);
      Stmt take = assign(reference(total), combiner.combine(reference(total), part));
      block.push_back(changeLoop(countTo(copy, copies, {take}, ids),
                                 [](For &loop) { loop.unrollHint = copiesInFlight; }));
      Expr result = declareAs("result", convert(reference(total), type), block);
      append(block, guard(combiner.hasEffect(result),
                          {combiner.atomically(plan.bins.at(number), result, {})}));
      return block;
    });
  }

private:
  Expr identity() const {
    return simplify(convert(combiner.identity(plan.bins.model->type), plan.slot));
  }

  Expr slotOf(const Expr &number, const Expr &copy) const {
    if (constantValue(copies) == 1)
      return index(slots, number);
    return index(slots, simplify(add(multiply(number, copies),
                                     binary(BinaryOp::BitAnd, copy, add(copies, -1)))));
  }

  /// A narrow slot counts for a wide bin, which takes each overflow at once.
  Block addWithCarry(const Expr &slot, const Expr &term, const Expr &bin,
                     const Location &location) const {
    Variable old = makeVariable("old", slot->type);
    Block block{declare(old),
                makeStmt(Primitive{Primitive::Op::AtomicAdd,
                                   {addressOf(slot), term, addressOf(reference(old))}},
                         location)};
    Expr carry = constant(int64_t{1} << slot->type->bits, bin->type);
    append(block, guard(less(add(reference(old), term), reference(old)),
                        {combiner.atomically(bin, carry, location)}));
    return block;
  }

  Stmt overSlots(const Expr &end, llvm::function_ref<Block(const Expr &)> build) const {
    Variable slot = makeVariable("slot", intType());
    return makeStmt(For{.id = ids.next(),
                        .counter = slot,
                        .begin = threads > 0 ? threadAlong(0) : constant(0),
                        .end = end,
                        .step = std::max<int64_t>(threads, 1),
                        .body = build(reference(slot))});
  }

  const schedule::PrivateBins &plan;
  const Combiner &combiner;
  int64_t threads;
  LoopIds &ids;
  Expr count;
  Expr copies;
  Expr slots;
};

/// All threads store the same value. Those of a CPU would fight over the line if they always did.
Block raiseFlag(const Assign &store, bool isOnCpu, const Location &location) {
  return guard(isOnCpu ? binary(BinaryOp::NotEqual, store.place, store.value) : constant(1),
               {assign(store.place, store.value, location)});
}

} // namespace

Block withPrivateBins(const Block &body, const schedule::Segments &plan, int64_t threads,
                      const VariantContext &context, Block &onHost) {
  Block start;
  std::vector<Slots> all;
  for (const schedule::PrivateBins &bins : plan.privateBins)
    all.emplace_back(bins, threads, context.ids, onHost, start);
  Block barrier = threads > 0 && !all.empty() ? Block{makeStmt(Barrier{})} : Block();

  Block work = rewriteStmts(body, [&](const Stmt &stmt) -> Block {
    const auto *store = stmt->as<Assign>();
    std::optional<BinUpdate> update =
        store && store->atomic ? analysis::binUpdateIn(stmt) : std::nullopt;
    if (update && update->combiner.form == Combiner::Form::Flag)
      return raiseFlag(*store, threads == 0, stmt->location);
    for (const Slots &slots : all)
      if (update && slots.serves(*update))
        return slots.take(*update, stmt);
    return {stmt};
  });
  append(work, barrier);
  for (const Slots &slots : all)
    work.push_back(slots.flush());
  append(start, barrier);
  append(start, lowerAtomics(work, {}, context.pointsTo, threads > 0 ? Target::Cuda : Target::Cpu));
  return start;
}

} // namespace hmppc::lower
