#pragma once

#include "hmppc/IR/Clone.h"

/// The passes that bring imported code into the form that scheduling expects. None changes what
/// the code computes, and none depends on the target.
namespace hmppc::transform {

/// Why the function would pass a limit on size or on the depth of loops once it is inlined.
std::optional<Refusal> checkInlining(const ir::Function &function);

/// Inlines each helper that takes a pointer, so that all remaining calls are pure, and leaves at
/// most one `Return`, at the end.
void inlineHelpers(ir::Function &function);

/// Gives each counted loop a signed counter and a body whose statements are free of jumps between
/// them, so that rewrites may copy and cut it.
void normaliseLoops(ir::Function &function);

/// Gives each member of a small local struct or complex number a variable of its own, which can
/// then be privatised and reduced.
void separateMembers(ir::Function &function);

/// Works out from the counter each integer or pointer that a loop steps beside it.
///
///     for i { a[k] = 0; k += 2; }   =>   for i { a[k + 2 * i] = 0; }  k += 2 * trips;
void closeInductions(ir::Function &function);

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

/// Gives an access through a pointer into a row of a table the table's own subscripts. Unlike the
/// row of an array, such a row does not lead on into the next.
///
///     (&a[i][k])[j]   =>   a[i][k + j]
void foldTableRows(ir::Function &function);

/// For a GPU, and last: where the size of a loop's own array varies from one iteration to the next,
/// finds the greatest before the loop, and makes it the `bytes` of the declaration.
///
///     for (i...) { float w[len[i]]; }   =>   for (i...) most = max(most, 4 * len[i]); for (i...)
void measureArrays(ir::Function &function);

/// Where pointers take turns at a few buffers, gives the loops a copy for each arrangement, in
/// which accesses name their arrays.
///
///     for t { for i  v[i] = f(u); swap(u, v); }
/// =>  for t { if (u is a)  for i  b[i] = f(a);  else  for i  a[i] = f(b);  swap(u, v); }
void nameBuffers(ir::Function &function);

} // namespace hmppc::transform
