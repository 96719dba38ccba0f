#include "Compensation.h"

#include "hmppc/IR/Build.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::schedule {

using namespace ir;

namespace {

const Request *findCompensated(const For &loop) {
  auto request = llvm::find_if(loop.requests, [](const Request &each) {
    const auto *parallel = each.as<request::Parallel>();
    return parallel && llvm::any_of(parallel->reductions, std::mem_fn(&Reduction::isCompensated));
  });
  return request == loop.requests.end() ? nullptr : &*request;
}

/// The whole loop is one run, whose summary then advances the scalars.
Block asOneRun(const Stmt &stmt, const analysis::Summary &summary, Draft &draft) {
  Block block;
  Substitution asNext;
  for (auto [field, empty, next] : llvm::zip(summary.fields, summary.empty, summary.next)) {
    block.push_back(declare(field, empty, stmt->location));
    asNext[next] = reference(field);
  }
  block.push_back(changeLoop(stmt, [&](For &loop) {
    // What was planned for the loop took its sum to be a plain one.
    loop.id = draft.ids.next();
    loop.body = summary.step;
    loop.requests.clear();
  }));
  append(block, substitute(summary.advance, asNext));
  return block;
}

Block compensate(const Block &block, const analysis::Context &context, Draft &draft,
                 size_t axesLeft) {
  Block result;
  for (const Stmt &stmt : block) {
    const NestPlan *nest = draft.schedule.nestAt(stmt);
    if (nest && !nest->variants.empty() &&
        std::holds_alternative<Segments>(nest->variants.back().shape)) {
      result.push_back(stmt);
      continue;
    }
    size_t axes = nest ? nest->axes.size() : axesLeft;
    const Request *request = stmt->is<For>() ? findCompensated(loopOf(stmt)) : nullptr;
    if (request && axes == 0 && !draft.schedule.holdsNest(stmt)) {
      auto found = analysis::findFolds(loopOf(stmt).body, context.pointsTo(),
                                       {.compensated = compensatedTotals({stmt})});
      if (const auto *folded = std::get_if<analysis::FoldedBody>(&found);
          folded && !folded->isScan) {
        append(result, asOneRun(stmt, folded->summary, draft));
        continue;
      }
    }
    if (request)
      draft.refuse(*request, "compensated",
                   {"it needs a loop that carries nothing but its totals, and no directive that "
                    "shapes its grid"});
    result.push_back(mapBlocks(stmt, [&](const Block &inner) {
      return compensate(inner, context, draft, std::max<size_t>(axes, 1) - 1);
    }));
  }
  return result;
}

} // namespace

analysis::VariableSet compensatedTotals(const Band &loops) {
  analysis::VariableSet totals;
  for (const Stmt &loop : loops)
    if (const Request *request = findCompensated(loopOf(loop)))
      for (const Reduction &reduction : request->as<request::Parallel>()->reductions)
        if (reduction.isCompensated)
          totals.insert(reduction.variable);
  return totals;
}

Block compensateInOrder(const Block &body, const analysis::Context &context, Draft &draft) {
  return compensate(body, context, draft, 0);
}

} // namespace hmppc::schedule
