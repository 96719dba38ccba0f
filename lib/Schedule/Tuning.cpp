#include "Tuning.h"

#include "hmppc/Analysis/Cooperation.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::schedule {

using namespace ir;

namespace {

/// Whether the user may have counted on the block that the nest has.
bool restsOnBlock(const Stmt &nest, const NestPlan &plan) {
  auto isScratch = [](const Staging &staging) { return staging.request.as<request::Scratch>(); };
  auto omitsTail = [](const Axis &axis) { return axis.unrolling.options.tail == UnrollTail::None; };
  return analysis::cooperates({nest}) || analysis::declaresLargeVariable({nest}) ||
         llvm::any_of(plan.stagings, isScratch) || llvm::any_of(plan.axes, omitsTail);
}

} // namespace

Mapping inChosenOrder(const Choice &choice, Mapping mapping, const Band &band) {
  std::vector<std::vector<size_t>> ordered;
  for (const std::string &name : choice.order)
    llvm::copy_if(mapping.axes, std::back_inserter(ordered), [&](const std::vector<size_t> &axis) {
      return loopOf(band[axis.front()]).counter->name == name;
    });
  if (mapping.isOrderFree && std::ranges::is_permutation(ordered, mapping.axes))
    mapping.axes = ordered;
  return mapping;
}

void applyChoice(const Choice &choice, const Stmt &nest, NestPlan &plan) {
  Freedom &freedom = plan.freedom;
  freedom.ofBlock &= !restsOnBlock(nest, plan);
  freedom.ofRegisters = plan.mostRegisters == 0;
  freedom.hasInnerLoops = contains<For, While>(loopOf(bandFrom(nest)[plan.axes.size() - 1]).body);

  if (freedom.ofRegisters)
    plan.mostRegisters = choice.registers;
  // With variants, the choice is theirs.
  if (!plan.variants.empty())
    return;
  if (freedom.ofBlock && choice.hasBlock())
    for (auto [axis, threads] :
         llvm::zip_equal(plan.axes, threadsAlongAxes(choice.block, plan.axes.size())))
      axis.threads = threads;
  if (freedom.ofShape && choice.unrolling > 0)
    plan.axes.front().unrolling = {choice.unrolling, {UnrollLayout::Split, UnrollTail::Remainder}};
}

void keepChosenVariants(const Choice &choice, NestPlan &plan) {
  std::vector<std::string> &stagings = plan.freedom.stagings;
  for (const Variant &variant : plan.variants)
    if (!llvm::is_contained(stagings, stagingOf(variant)))
      stagings.push_back(stagingOf(variant));
  if (choice.staging == Choice::noStaging || llvm::is_contained(stagings, choice.staging))
    std::erase_if(plan.variants,
                  [&](const Variant &variant) { return stagingOf(variant) != choice.staging; });
}

} // namespace hmppc::schedule
