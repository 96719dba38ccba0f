#include "hmppc/Schedule/Card.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace hmppc::schedule {
namespace {

struct Generation {
  unsigned capability;
  int64_t multiprocessors; ///< Of its largest common card.
  int64_t threadsPerMultiprocessor;
  bool hasDoubleMatrixUnits; ///< With the 16x8x4 shape, and faster than its other units.
};

constexpr Generation generations[] = {
    {75, 68, 1024, false}, {80, 108, 2048, false}, {86, 84, 1536, false},   {89, 128, 1536, false},
    {90, 132, 2048, true}, {100, 148, 2048, true}, {120, 170, 1536, false},
};

Card cardFor(llvm::StringRef architecture) {
  unsigned capability = 0;
  llvm::StringRef number = architecture.split('_').second;
  number.consumeInteger(10, capability);
  Card card;
  for (const Generation &generation : generations) {
    if (generation.capability > capability)
      break;
    card.multiprocessors = generation.multiprocessors;
    card.threadsPerMultiprocessor = generation.threadsPerMultiprocessor;
    card.hasDoubleMatrixUnits =
        generation.hasDoubleMatrixUnits && generation.capability == capability;
  }
  return card;
}

} // namespace

Card cardFor(const std::vector<std::string> &architectures) {
  if (architectures.empty())
    return {};
  Card common = cardFor(architectures.front());
  for (const std::string &architecture : llvm::drop_begin(architectures)) {
    Card card = cardFor(architecture);
    bool haveMatrixUnits = common.hasDoubleMatrixUnits && card.hasDoubleMatrixUnits;
    if (card.threads() > common.threads())
      common = card;
    common.hasDoubleMatrixUnits = haveMatrixUnits;
  }
  return common;
}

} // namespace hmppc::schedule
