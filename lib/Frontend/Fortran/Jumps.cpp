#include "Jumps.h"

#include "hmppc/IR/Build.h"
#include "hmppc/IR/Jumps.h"

namespace hmppc::fortran {
namespace {

bool endsInJump(const ir::Block &block, const std::string &label) {
  const auto *jump = block.empty() ? nullptr : block.back()->as<ir::Goto>();
  return jump && jump->label == label;
}

/// Removes the nearest jump to the label at `end` that skips only plain statements.
bool removeJump(ir::Block &block, size_t &end) {
  const std::string label = block[end]->as<ir::Label>()->name;
  const ir::Block after(block.begin() + end, block.end());
  for (size_t next = end; next > 0 && !block[next - 1]->is<ir::Label>(); --next) {
    const size_t start = next - 1;
    const ir::Stmt stmt = block[start];
    if (const auto *declaration = stmt->as<ir::Declare>();
        declaration && ir::mentions(after, declaration->variable))
      return false;
    ir::Block replacement;
    const auto *branch = stmt->as<ir::If>();
    if (branch && (endsInJump(branch->whenTrue, label) || endsInJump(branch->whenFalse, label))) {
      ir::If joined = *branch;
      const bool jumpsIfTrue = endsInJump(joined.whenTrue, label);
      (jumpsIfTrue ? joined.whenTrue : joined.whenFalse).pop_back();
      ir::append(jumpsIfTrue ? joined.whenFalse : joined.whenTrue,
                 {block.begin() + start + 1, block.begin() + end});
      if (joined.whenTrue.empty())
        joined = {ir::logicalNot(joined.condition), joined.whenFalse, {}};
      replacement = {ir::makeStmt(std::move(joined), stmt->location)};
    } else if (!endsInJump({stmt}, label)) {
      continue;
    }
    block.erase(block.begin() + start, block.begin() + end);
    block.insert(block.begin() + start, replacement.begin(), replacement.end());
    end = start + replacement.size();
    return true;
  }
  return false;
}

} // namespace

ir::Block withoutForwardJumps(ir::Block block) {
  ir::GotoCounts jumps = ir::countGotos(block);
  auto isIdle = [&](const ir::Stmt &stmt) {
    return stmt->is<ir::Label>() && jumps[stmt->as<ir::Label>()->name] == 0;
  };
  llvm::erase_if(block, isIdle);
  for (size_t position = 0; position < block.size(); ++position) {
    if (!block[position]->is<ir::Label>())
      continue;
    while (removeJump(block, position))
      jumps = ir::countGotos(block);
    if (isIdle(block[position]))
      block.erase(block.begin() + position--);
  }
  return block;
}

} // namespace hmppc::fortran
