#pragma once

#include "hmppc/IR/Walk.h"

namespace hmppc::ir {

/// Hands out ids that no loop of a function has.
class LoopIds {
public:
  explicit LoopIds(const Block &body);

  LoopId next() { return ++last; }

private:
  LoopId last = 0;
};

/// `block` with `values` substituted, and with variables, loop ids and labels of its own, so that
/// it can stand beside the original.
Block clone(const Block &block, const Substitution &values, LoopIds &ids);

} // namespace hmppc::ir
