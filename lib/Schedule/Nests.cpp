#include "Nests.h"

#include "InnerLoops.h"
#include "Tuning.h"
#include "Variants.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace hmppc::schedule {

using namespace ir;
using analysis::Context;

namespace {

const Request *ownOrInherited(const Request *own, const std::optional<Request> &inherited) {
  return own || !inherited ? own : &*inherited;
}

/// Each block ends in a tree of barriers and a partial result, so each thread takes several
/// terms.
void widenReduction(NestPlan &plan) {
  constexpr int64_t termsPerThread = 8;
  plan.axes.front().unrolling = {termsPerThread, {UnrollLayout::Split, UnrollTail::Remainder}};
}

Stmt collapseAxes(Stmt nest, const Mapping &mapping, size_t position, Draft &draft) {
  if (size_t loops = mapping.axes[position].size(); loops > 1) {
    Band joined = bandFrom(nest);
    joined.resize(loops);
    draft.record(Author::Directive, nest, "collapse", counterNames(joined));
    nest = std::get<Stmt>(transform::collapse(nest, loops));
  }
  if (position + 1 == mapping.axes.size())
    return nest;
  return withBody(nest, {collapseAxes(loopOf(nest).body.front(), mapping, position + 1, draft)});
}

void explainAxis(const Stmt &loop, const Mapping &mapping, size_t position, const Draft &draft) {
  std::string place = "is shared among the threads";
  if (draft.isForGpu())
    place = llvm::formatv("runs on the grid's {0} axis", "XYZ"[mapping.axes.size() - 1 - position]);
  draft.explain(loop, place + ": " + mapping.reason);
}

} // namespace

int64_t registersOf(const Stmt &nest, const Inherited &inherited, const Draft &draft) {
  const Request *own = findInNest<request::Registers>({nest});
  return chooseRegisters(ownOrInherited(own, inherited.registers), draft);
}

Stmt arrange(const Band &band, const Mapping &mapping, Draft &draft) {
  std::vector<size_t> order;
  for (const auto &axis : mapping.axes)
    llvm::append_range(order, axis);
  size_t gridLoops = order.size();
  llvm::append_range(order, mapping.inner);
  auto arranged = transform::reorder(band.front(), order, gridLoops);
  if (!std::holds_alternative<Stmt>(arranged))
    return nullptr;
  Stmt nest = std::get<Stmt>(arranged);
  if (!llvm::is_sorted(order)) {
    std::vector<std::string> names;
    for (size_t depth : order)
      names.push_back(loopOf(band[depth]).counter->name);
    draft.record(Author::Planner, band.front(), "permute", names);
  }
  return nest;
}

Mapping asWritten(const std::vector<size_t> &parallel, size_t loops) {
  Mapping mapping{{{parallel.front()}}, {}, "its iterations are independent"};
  for (size_t depth = 0; depth < loops; ++depth)
    if (depth != parallel.front())
      mapping.inner.push_back(depth);
  return mapping;
}

Stmt planNest(const NestSite &site, Draft &draft) {
  const Band &written = site.written;
  const Context &context = site.context;
  const Inherited &inherited = site.inherited;
  const Mapping mapping = inChosenOrder(draft.choice, site.mapping, written);
  Stmt nest = arrange(written, mapping, draft);
  if (!nest)
    return nullptr;
  const Request *blockSize = findInNest<request::BlockSize>({written.front()});
  std::vector<int64_t> threads =
      chooseBlockShape(written, mapping, ownOrInherited(blockSize, inherited.blockSize), draft);

  NestPlan plan{written.front()->location, {}, site.reductions, inherited.stagings};
  plan.mostRegisters = registersOf(written.front(), inherited, draft);
  Band band = bandFrom(nest);
  Context inside = context;
  size_t depth = 0;
  for (auto [position, loops] : llvm::enumerate(mapping.axes)) {
    Axis axis{loopOf(band[depth]).id, "", threads[position]};
    for (const Stmt &loop : llvm::ArrayRef(band).slice(depth, loops.size())) {
      explainAxis(loop, mapping, position, draft);
      noteStagings(loopOf(loop), 0, plan.stagings);
      inside = inside.inside(loopOf(loop));
      axis.name += (axis.name.empty() ? "" : "*") + loopOf(loop).counter->name;
      if (Unrolling unrolling = requestedUnrolling(loopOf(loop)); unrolling.factor > 1)
        axis.unrolling = unrolling;
    }
    plan.axes.push_back(axis);
    depth += loops.size();
  }
  for (Staging &staging : plan.stagings)
    staging.loop = plan.axes.front().loop;
  band.resize(depth);
  nest = nestAround(band, loopOf(band.back()).body);
  // The version that serves when an assumption fails is rare, and is kept small.
  bool isOpen = draft.options.automatic && draft.options.trust.inParameters &&
                !inherited.blockSize && plan.stagings.empty() && depth == plan.axes.size() &&
                leavesShapeOpen({nest}) &&
                !(draft.isForGpu() && analysis::declaresLargeVariable({nest}));
  if (isOpen) {
    band = bandFrom(planVariants(nest, plan, context, draft));
    band.resize(depth);
    if (!draft.isForGpu())
      planLanesOfReduction(band.front(), plan, draft);
    else if (!plan.reductions.empty())
      widenReduction(plan);
  }
  nest = nestAround(band, planInnerLoops(loopOf(band.back()).body, inside, plan, draft));
  if (draft.isForGpu()) {
    plan.freedom.ofOrder = mapping.isOrderFree;
    plan.freedom.ofBlock = !blockSize && !inherited.blockSize;
    plan.freedom.ofShape = isOpen;
    applyChoice(draft.choice, nest, plan);
    if (plan.variants.empty() && plan.stagings.empty())
      warnOfStrides(band, context, draft);
  }
  draft.schedule.nests.push_back(std::move(plan));
  return collapseAxes(nest, mapping, 0, draft);
}

} // namespace hmppc::schedule
