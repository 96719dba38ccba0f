// The choices that `--tune` builds into a program.

#include "hmppc/Schedule/Choices.h"
#include "hmppc/Schedule/Schedule.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <numeric>

namespace hmppc::schedule {
namespace {

using Block = std::array<int64_t, 3>;

/// Bounds the time to compile a codelet with many nests.
constexpr size_t mostCandidates = 400;
constexpr size_t fewestPerNest = 16;

constexpr Block lineBlocks[] = {{256, 1, 1},  {512, 1, 1}, {64, 1, 1},
                                {1024, 1, 1}, {128, 1, 1}, {32, 1, 1}};
constexpr Block planeBlocks[] = {{64, 4, 1}, {128, 1, 1}, {32, 4, 1},  {128, 2, 1}, {64, 2, 1},
                                 {32, 8, 1}, {256, 1, 1}, {32, 16, 1}, {64, 8, 1},  {128, 4, 1},
                                 {16, 8, 1}, {16, 16, 1}, {512, 1, 1}, {8, 32, 1}};
constexpr Block solidBlocks[] = {{32, 4, 2},  {64, 2, 2}, {32, 2, 2}, {32, 4, 4}, {64, 4, 2},
                                 {128, 2, 2}, {32, 2, 8}, {64, 1, 4}, {16, 4, 4}, {8, 8, 8}};

/// A kernel with a window or an inner loop is slow to compile, and cares less for its block.
constexpr size_t fewBlocks = 8;

std::vector<Block> blocksFor(const NestPlan &nest, bool wantsAll) {
  if (!nest.freedom.ofBlock)
    return {Block{}};
  if (nest.axes.size() == 1)
    return {std::begin(lineBlocks), std::end(lineBlocks)};
  std::vector<Block> blocks(std::begin(planeBlocks), std::end(planeBlocks));
  if (nest.axes.size() > 2)
    llvm::append_range(blocks, solidBlocks);
  if (!wantsAll)
    blocks.resize(fewBlocks);
  return blocks;
}

/// The planner's own is first, and empty.
std::vector<std::vector<std::string>> ordersFor(const NestPlan &nest) {
  std::vector<std::vector<std::string>> orders(1);
  std::vector<size_t> positions(nest.axes.size());
  std::iota(positions.begin(), positions.end(), 0);
  while (nest.freedom.ofOrder && std::ranges::next_permutation(positions).found) {
    std::vector<std::string> &order = orders.emplace_back();
    for (const size_t position : positions)
      order.push_back(nest.axes[position].name);
  }
  return orders;
}

template <class Shape> const Shape *findShape(const NestPlan &nest) {
  for (const Variant &variant : nest.variants)
    if (const auto *shape = std::get_if<Shape>(&variant.shape))
      return shape;
  return nullptr;
}

void addForSweep(const NestPlan &nest, const Sweep &sweep, std::vector<Choice> &choices) {
  for (const Block &block : blocksFor(nest, /*wantsAll=*/false)) {
    if (!sweep.marchAxis) {
      choices.push_back({.block = block});
      continue;
    }
    choices.push_back({.staging = "vectors", .block = block});
    for (const int64_t rows : {2, 4, 8})
      choices.push_back({.block = block, .unrolling = rows});
    for (const int64_t march : {8, 32, 128})
      choices.push_back({.block = block, .march = march});
  }
}

std::vector<Choice> choicesFor(const NestPlan &nest) {
  std::vector<Choice> choices;
  for (const std::string &staging : nest.freedom.stagings) {
    choices.push_back({.staging = staging});
    if (const Tiles *tiles = findShape<Tiles>(nest); tiles && !tiles->usesMatrixUnits)
      for (const int64_t depth : {8, 16, 32})
        choices.push_back({.staging = staging, .unrolling = depth});
  }
  if (nest.freedom.ofRegisters)
    for (const int64_t registers : {32, 64, 96, 128, 255})
      choices.push_back({.registers = registers});
  if (const Sweep *sweep = findShape<Sweep>(nest))
    addForSweep(nest, *sweep, choices);

  const std::string plain = nest.variants.empty() ? "" : Choice::noStaging.str();
  if (nest.freedom.ofShape)
    for (const int64_t iterations : {2, 4, 16})
      choices.push_back({.staging = plain, .unrolling = iterations});
  if (nest.freedom.ofOrder || nest.freedom.ofBlock)
    for (const std::vector<std::string> &order : ordersFor(nest))
      for (const Block &block : blocksFor(nest, /*wantsAll=*/!nest.freedom.hasInnerLoops))
        choices.push_back({.order = order, .staging = plain, .block = block});
  return choices;
}

std::string findMisfit(const Choice &choice, const NestPlan &nest) {
  std::vector<std::string> stagings = nest.freedom.stagings;
  stagings.push_back(Choice::noStaging.str());
  if (!choice.staging.empty() && !llvm::is_contained(stagings, choice.staging))
    return "has no staging '" + choice.staging + "', only " + llvm::join(stagings, ", ");
  if (choice.order.empty())
    return "";
  if (!nest.freedom.ofOrder)
    return "has a fixed order";
  std::vector<std::string> axes;
  llvm::transform(nest.axes, std::back_inserter(axes), std::mem_fn(&Axis::name));
  return std::ranges::is_permutation(choice.order, axes)
             ? ""
             : "has the loops " + llvm::join(axes, ", ");
}

} // namespace

std::string findMisfit(const Choices &choices, const Schedule &planned) {
  for (const auto &[number, choice] : choices) {
    const std::string misfit = number > planned.nests.size()
                                   ? "does not exist"
                                   : findMisfit(choice, planned.nests[number - 1]);
    if (!misfit.empty())
      return "nest " + std::to_string(number) + " " + misfit;
  }
  return "";
}

std::vector<Choices> candidatesFor(const Schedule &planned) {
  std::vector<std::vector<Choice>> byNest;
  llvm::transform(planned.nests, std::back_inserter(byNest), choicesFor);
  // The nests take turns, so that all have had their best tried when the time runs out.
  std::vector<Choices> candidates;
  for (size_t rank = 0; rank < mostCandidates; ++rank)
    for (const auto &[position, choices] : llvm::enumerate(byNest))
      if (rank < choices.size() && (rank < fewestPerNest || candidates.size() < mostCandidates))
        candidates.push_back({{position + 1, choices[rank]}});
  return candidates;
}

} // namespace hmppc::schedule
