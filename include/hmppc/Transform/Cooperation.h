#pragma once

#include "hmppc/IR/Clone.h"
#include "hmppc/Support/Diagnostics.h"

/// The two meanings of a codelet with `set`, `grid shared` or `grid barrier`: as its directives
/// say, and as if they were not there. These passes stand between inlining and normalisation.
namespace hmppc::transform {

/// Makes each such directive of the codelet void, with a warning, if one can never be honoured.
/// Clears the helpers that stay calls of the directives that stand among statements.
void dropUnfitDirectives(ir::Function &function, Diagnostics &diagnostics);

/// Whether any such directive is for `target`.
bool asksForCooperation(const ir::Block &body, Target target);

/// Without those directives, and without the claims of parallelism that rested on them.
ir::Function sequentialMeaning(ir::Function function);

/// The same, but a codelet that never speaks of a grid's blocks keeps its `set`s for the CPU.
ir::Function meaningOnCpu(const ir::Function &function);

/// Both meanings in one, so that every later pass is right for either.
///
///     set t = RankInBlock(i)   =>   t = SetsApply() ? RankInBlock(i) : t_plain;
///     grid shared s            =>   a last parameter that `isPerBlock`, and `*s` for `s`
ir::Function meaningOnGpu(ir::Function function, Target target);

/// Gives a claim of parallelism to each of the `independent` loops whose threads cooperate: their
/// subscripts rest on ranks, which would defeat a proof.
void claimParallel(ir::Function &function, const std::set<ir::LoopId> &independent,
                   bool mayReorderTerms);

/// A loop without its `parallel` and `gridify`; any other statement as it is.
ir::Stmt withoutClaims(const ir::Stmt &stmt);

/// The statements that give a variable its declared value, for one whose memory is elsewhere.
ir::Block initialise(const ir::Stmt &declaration, ir::LoopIds &ids);

} // namespace hmppc::transform
