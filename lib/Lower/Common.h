#pragma once

#include "hmppc/Analysis/Effects.h"
#include "hmppc/IR/Clone.h"
#include "hmppc/IR/Loops.h"
#include "hmppc/Schedule/Schedule.h"
#include "hmppc/Transform/Cooperation.h"

/// What the lowerings for the GPU and the CPU share.
namespace hmppc::lower {

/// `for (counter = 0; counter < count; ++counter) body`
ir::Stmt countTo(const ir::Variable &counter, const ir::Expr &count, ir::Block body,
                 ir::LoopIds &ids, ir::LoopMode mode = ir::LoopMode::Serial);

/// An unrolled loop of `count` iterations, whose body `build` makes from its counter.
ir::Stmt repeat(const std::string &name, int64_t count, ir::LoopIds &ids,
                llvm::function_ref<ir::Block(const ir::Expr &)> build);

/// `counter`, or the last of `loop` if it is past that. The loop has a step of 1.
ir::Expr heldWithin(const ir::For &loop, const ir::Expr &counter);

ir::Expr threadAlong(unsigned axis);
ir::Expr blockAlong(unsigned axis);

/// Each declares an array in `out`, and refers to it.
ir::Expr declareShared(const std::string &name, const ir::Type &type, ir::Block &out);
ir::Expr declareAligned(const std::string &name, const ir::Type &type, ir::Block &out);

/// Copies `count` elements between two places that are aligned for it.
ir::Stmt copyVector(const ir::Expr &to, const ir::Expr &from, int64_t count);

/// `block` with assignments in place of its own declarations of `variables`.
ir::Block assigningInstead(const ir::Block &block, const std::vector<ir::Variable> &variables);

/// The objects that a piece of code may touch.
struct MemoryUse {
  analysis::VariableSet read;
  analysis::VariableSet written;

  bool conflictsWith(const MemoryUse &other) const;
};

/// Declares `pointer` to hold `count` of what it points to, in the device's memory.
ir::Stmt declareScratch(const ir::Variable &pointer, const ir::Expr &count);

/// Variables that have been moved to scratch memory.
class Relocation {
public:
  /// Returns the declaration of the memory.
  ir::Stmt relocate(const ir::Variable &variable);

  bool isScratchPointer(const ir::Variable &variable) const { return pointers.contains(variable); }
  ir::Block apply(const ir::Block &block) const;
  ir::Expr apply(const ir::Expr &expr) const;

private:
  ir::Substitution places;
  analysis::VariableSet pointers;
};

using transform::initialise;

ir::Block applyInnerPlans(const ir::Block &block, const schedule::Schedule &schedule,
                          const analysis::VariableSet &addressed, ir::LoopIds &ids);

/// Declares in `out` an accumulator that starts from the identity.
ir::Expr declarePart(const ir::Reduction &reduction, ir::Block &out);
/// `total = total op term`
ir::Stmt accumulate(const ir::Reduction &reduction, const ir::Expr &total, const ir::Expr &term);

/// Gives `body` its own accumulator for each reduction, declared in `out`, and returns them.
std::vector<ir::Expr> privatiseReductions(const std::vector<ir::Reduction> &reductions,
                                          ir::Block &body, ir::Block &out);

} // namespace hmppc::lower
