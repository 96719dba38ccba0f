#include "Common.h"
#include "CpuVariants.h"
#include "PrivateBins.h"
#include "Summaries.h"
#include "hmppc/IR/Build.h"

namespace hmppc::lower {

using namespace ir;

Chunks::Chunks(Stmt whole, LoopIds &ids, Block &out, const Expr &wanted)
    : whole(std::move(whole)), ids(ids) {
  const For &loop = loopOf(this->whole);
  trips = declareAs(loop.counter->name + "_trips", tripCount(loop), out);
  Expr limit = wanted ? declareAs("most_chunks", minimum(wanted, constant(most)), out) : nullptr;
  length = declareAs("chunk_length",
                     limit ? divideRoundingUp(trips, limit) : divideRoundingUp(trips, most), out);
  count =
      declareAs("chunks", divide(add(add(trips, length), -1), maximum(length, constant(1))), out);
}

Expr Chunks::declareArray(const std::string &name, const Type &type, Block &out) {
  Variable array = makeVariable(name, arrayOf(type, constant(most)));
  out.push_back(declare(array));
  return reference(array);
}

Stmt Chunks::onThreads(llvm::function_ref<Block(const Expr &, const Stmt &)> build) const {
  const For &loop = loopOf(whole);
  Variable chunk = makeVariable("chunk", longType());
  Block body;
  Expr first = declareAs("first", multiply(reference(chunk), length), body);
  Stmt own = changeLoop(whole, [&](For &part) {
    Expr next = add(first, length);
    part.begin = counterAt(loop, first);
    part.end = select(less(next, trips), counterAt(loop, next), loop.end);
  });
  append(body, build(reference(chunk), own));
  return makeStmt(loopOf(countTo(chunk, count, body, ids, LoopMode::Threaded)), whole->location);
}

Stmt Chunks::inOrder(llvm::function_ref<Block(const Expr &)> build) const {
  Variable chunk = makeVariable("chunk", longType());
  return countTo(chunk, count, build(reference(chunk)), ids);
}

Block lowerForCpu(const Band &axes, const schedule::Segments &plan, const VariantContext &context) {
  Summaries summaries(axes, plan, context.pointsTo, context.ids);
  const analysis::FoldedBody &folded = summaries.folded;
  Block out;
  Chunks chunks(axes.front(), context.ids, out, plan.mostChunks);
  auto declareArrays = [&](const std::vector<Variable> &models, const std::string &suffix) {
    Tuple arrays;
    for (const Variable &model : models)
      arrays.push_back(Chunks::declareArray(model->name + suffix, model->type, out));
    return arrays;
  };

  Tuple parts = declareArrays(folded.summary.fields, "s");
  Stmt summarising = chunks.onThreads([&](const Expr &chunk, const Stmt &own) {
    Block block;
    Tuple summary = summaries.declareSummary("", block);
    append(block, clone({withBody(own, summaries.step(summary))}, {}, context.ids));
    append(block, assignAll(elementsAt(parts, chunk), summary));
    return hasAtomic(block) ? withPrivateBins(block, plan, 0, context, out) : block;
  });
  out.push_back(summarising);
  if (!folded.isScan) {
    Tuple whole = summaries.declareSummary("_whole", out);
    out.push_back(chunks.inOrder(
        [&](const Expr &chunk) { return summaries.join(whole, elementsAt(parts, chunk)); }));
    append(out, summaries.advance(summaries.scalars(), whole));
    return out;
  }

  Tuple starts = declareArrays(folded.carried, "_starts");
  Tuple first = summaries.declareScalars("_first", out, summaries.scalars());
  out.push_back(chunks.inOrder([&](const Expr &chunk) {
    Block block = assignAll(elementsAt(starts, chunk), summaries.scalars());
    append(block, summaries.advance(summaries.scalars(), elementsAt(parts, chunk)));
    return block;
  }));
  Stmt together = chunks.onThreads([&](const Expr &chunk, const Stmt &own) {
    Block block;
    Tuple state = summaries.declareScalars("", block, elementsAt(starts, chunk));
    append(block, summaries.carrying({own}, state));
    return block;
  });
  append(out, guard(summaries.keepsCursorsApart(first, summaries.scalars()), {together},
                    summaries.carrying({axes.front()}, first)));
  return out;
}

} // namespace hmppc::lower
