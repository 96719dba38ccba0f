#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <array>
#include <map>
#include <vector>

/// The tuner's part of a schedule. A choice only picks among plans that are all legal, so one that
/// does not fit its nest is passed over.
namespace hmppc::schedule {

struct Schedule;

/// Whatever is empty or zero is left to the planner.
struct Choice {
  static constexpr llvm::StringLiteral noStaging = "none";

  std::vector<std::string> order; ///< The counters of the grid's axes; the last is X.
  std::string staging;            ///< The only kind of variant to keep.
  std::array<int64_t, 3> block = {};
  /// A thread's iterations; the rows that a window takes at a time; the depth of tiles.
  int64_t unrolling = 0;
  int64_t march = 0; ///< The rows that a window covers in all.
  int64_t registers = 0;

  bool hasBlock() const { return block[0] > 0; }
};

/// By the nest's place in its schedule, from 1.
using Choices = std::map<size_t, Choice>;

/// "nest 1 order=k,j,i block=64x4x1; nest 2 registers=64", or "planner".
std::string toString(const Choices &choices);

/// The converse. After an error, `text` starts at the word that is at fault.
llvm::Expected<Choices> parseChoices(llvm::StringRef &text);

/// Why `choices` do not suit the planner's schedule; empty if they do.
std::string findMisfit(const Choices &choices, const Schedule &planned);

/// What is worth timing for each nest of the planner's schedule, the most promising first.
std::vector<Choices> candidatesFor(const Schedule &planned);

} // namespace hmppc::schedule
