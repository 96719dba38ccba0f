#include "hmppc/Schedule/Card.h"

#include <llvm/ADT/StringRef.h>

namespace hmppc::schedule {
namespace {

struct Generation {
  unsigned capability;
  int64_t multiprocessors; ///< Of its largest common card.
  int64_t threadsPerMultiprocessor;
  int64_t blocksPerMultiprocessor;
  int64_t sharedKibPerMultiprocessor;
  bool hasDoubleMatrixUnits; ///< With the 16x8x4 shape, and faster than its other units.
};

constexpr Generation generations[] = {
    {75, 68, 1024, 16, 64, false},    {80, 108, 2048, 32, 164, false},
    {86, 84, 1536, 16, 100, false},   {89, 128, 1536, 24, 100, false},
    {90, 132, 2048, 32, 228, true},   {100, 148, 2048, 32, 228, true},
    {120, 170, 1536, 24, 100, false},
};

Card cardOfNvidia(llvm::StringRef architecture) {
  unsigned capability = 0;
  llvm::StringRef number = architecture.split('_').second;
  number.consumeInteger(10, capability);
  Card card;
  for (const Generation &generation : generations) {
    if (generation.capability > capability)
      break;
    card.multiprocessors = generation.multiprocessors;
    card.threadsPerMultiprocessor = generation.threadsPerMultiprocessor;
    card.blocksPerMultiprocessor = generation.blocksPerMultiprocessor;
    card.sharedBytesPerMultiprocessor = generation.sharedKibPerMultiprocessor * 1024;
    card.hasDoubleMatrixUnits =
        generation.hasDoubleMatrixUnits && generation.capability == capability;
  }
  return card;
}

/// Up to gfx9xx, AMD's wavefronts have 64 lanes. Plans for 32 run on those too, each in a half.
Card cardOfAmd(llvm::StringRef architecture) {
  const bool isWide = architecture.size() == llvm::StringRef("gfx90a").size();
  return {.target = Target::Hip,
          .multiprocessors = isWide ? 110 : 96,
          .warpThreads = isWide ? 64 : 32,
          .hasBackgroundCopies = false,
          .hasGridBarriers = false};
}

/// OpenCL 1.2 promises no warps, so a block of this many threads stands for one.
constexpr Card anyOfOpenCl = {.target = Target::OpenCl,
                              .multiprocessors = 132,
                              .hasBackgroundCopies = false,
                              .hasGridBarriers = false,
                              .hasShuffles = false,
                              .hasFlatAddresses = false};

} // namespace

Card cardFor(Target target, const std::vector<std::string> &architectures) {
  if (target == Target::OpenCl)
    return anyOfOpenCl;
  std::optional<Card> common;
  for (const std::string &architecture : architectures) {
    const Card card = target == Target::Hip ? cardOfAmd(architecture) : cardOfNvidia(architecture);
    const Card earlier = common.value_or(card);
    common = card.threads() > earlier.threads() ? card : earlier;
    common->hasDoubleMatrixUnits = card.hasDoubleMatrixUnits && earlier.hasDoubleMatrixUnits;
    common->warpThreads = std::min(card.warpThreads, earlier.warpThreads);
  }
  return common.value_or(Card());
}

} // namespace hmppc::schedule
