#pragma once

#include "hmppc/Analysis/Effects.h"
#include "hmppc/IR/Clone.h"
#include "hmppc/Schedule/Schedule.h"

/// What the lowerings for the GPU and the CPU share.
namespace hmppc::lower {

/// Declares a variable for `value` in `out`, and refers to it.
ir::Expr declareAs(const std::string &name, const ir::Expr &value, ir::Block &out);

/// `for (counter = 0; counter < count; ++counter) body`
ir::Stmt countTo(const ir::Variable &counter, const ir::Expr &count, ir::Block body,
                 ir::LoopIds &ids, ir::LoopMode mode = ir::LoopMode::Serial);

/// Declares `pointer` to hold `count` of what it points to, in the device's memory.
ir::Stmt declareScratch(const ir::Variable &pointer, const ir::Expr &count);

/// Variables that have been moved to scratch memory.
class Relocation {
public:
  /// Returns the declaration of the memory.
  ir::Stmt relocate(const ir::Variable &variable);

  bool isScratchPointer(const ir::Variable &variable) const { return pointers.contains(variable); }
  ir::Block apply(const ir::Block &block) const;

private:
  ir::Substitution places;
  analysis::VariableSet pointers;
};

/// The statements that give a relocated variable its declared value.
ir::Block initialise(const ir::Stmt &declaration, ir::LoopIds &ids);

ir::Block applyInnerPlans(const ir::Block &block, const schedule::Schedule &schedule,
                          const analysis::VariableSet &addressed, ir::LoopIds &ids);

ir::Expr identityOf(const ir::Reduction &reduction);
/// `total = total op term`
ir::Stmt accumulate(const ir::Reduction &reduction, const ir::Expr &total, const ir::Expr &term);

/// Gives `body` its own accumulator for each reduction, declared in `out`, and returns them.
std::vector<ir::Expr> privatiseReductions(const std::vector<ir::Reduction> &reductions,
                                          ir::Block &body, ir::Block &out);

} // namespace hmppc::lower
