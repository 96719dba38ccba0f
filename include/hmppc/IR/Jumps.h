#pragma once

#include "hmppc/IR/Walk.h"

#include <llvm/ADT/STLExtras.h>

#include <map>
#include <set>

namespace hmppc::ir {

/// By label.
using GotoCounts = std::map<std::string, unsigned>;

/// Whether `block` has a `Kind` that is not inside one of the `Barriers`.
template <class Kind, class... Barriers> bool hasOwn(const Block &block) {
  return llvm::any_of(block, [](const Stmt &stmt) {
    bool found = stmt->is<Kind>();
    if (!(stmt->is<Barriers>() || ...))
      forEachBlock(stmt, [&](const Block &inner) { found |= hasOwn<Kind, Barriers...>(inner); });
    return found;
  });
}

GotoCounts countGotos(const Block &block);
std::set<std::string> labelsIn(const Block &block);

/// `allGotos` counts those of the whole function.
bool isEnteredByJump(const Block &block, const GotoCounts &allGotos);

/// A function's `body`, with a replacement for each `Declare` that has a value and that a jump
/// passes over. C++ forbids those.
Block replaceSkippedInitialisers(const Block &body,
                                 llvm::function_ref<Block(const Stmt &declaration)> replace);
/// With a bare declaration and an assignment for each of them.
Block withoutSkippedInitialisers(const Block &body);

} // namespace hmppc::ir
