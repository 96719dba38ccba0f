#pragma once

#include <cstdint>

/// What the compiler takes on. Keep "Limits" in docs/loop-directives.md in step.
namespace hmppc::limits {

/// Within one another. Each `else if` is a level of statements, and each term of a sum one of
/// expressions.
constexpr unsigned deepestStatements = 1024;
constexpr unsigned deepestExpressions = 4096;
/// Clang and our passes recurse at each level. Only the pages that they touch take memory.
constexpr unsigned stackBytes = 512U << 20;
constexpr unsigned deepestLoops = 32;
constexpr unsigned deepestCalls = 256;
/// Iterations that `fullunroll` writes out.
constexpr int64_t mostCopies = 1024;
/// Operations that inlining may add to a codelet, and that unrolling may make of a nest.
constexpr int64_t largestExpansion = 500'000;

/// Of each array in shared and in constant memory. Budgets and layouts must agree on these.
constexpr uint64_t sharedAlignment = 16;
constexpr uint64_t constantAlignment = 16;

} // namespace hmppc::limits
