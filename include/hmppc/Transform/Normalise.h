#pragma once

#include "hmppc/IR/Clone.h"

/// The passes that bring imported code into the form that scheduling expects. None changes what
/// the code computes, and none depends on the target.
namespace hmppc::transform {

/// Inlines each helper that takes a pointer, so that all remaining calls are pure, and leaves at
/// most one `Return`, at the end.
void inlineHelpers(ir::Function &function);

/// Gives each counted loop a signed counter and a body whose statements are free of jumps between
/// them, so that rewrites may copy and cut it.
void normaliseLoops(ir::Function &function);

/// Drops the stores to scalars that nothing reads, and the variables that nothing mentions.
void removeDeadCode(ir::Function &function);

/// Gives a loop its own copy of each variable that its iterations write before reading. A scalar
/// that is read after the loop gets its value from the last iteration.
void privatise(ir::Function &function);

/// Declares each variable where it gets its value, and anew where it is reused.
///
///     int t; ...; t = a; use(t); t = b; use(t);   =>   int t = a; use(t); int t2 = b; use(t2);
void narrowScopes(ir::Function &function);

/// Replaces local pointers, copies and integer constants by their values, so that accesses name
/// their arrays.
void forwardCopies(ir::Function &function);

} // namespace hmppc::transform
