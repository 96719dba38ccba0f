#pragma once

#include "Accesses.h"
#include "IntegerSets.h"

namespace hmppc::analysis {

/// The accesses of a piece of code as integer sets.
class AccessModel {
public:
  AccessModel(const ir::Block &block, const Context &context);

  /// The accesses to `object`, their subscripts made comparable: flattened if any access reshapes
  /// the array, and `a[i * n + j]` then split into `i` and `j` where `j` stays within its row.
  std::vector<Access> comparableAccesses(const ir::Variable &object);

  isl::set domain(const Access &access, Side side);
  isl::set touchSameLocation(const Access &first, const Access &second);

  /// Where the second side's iteration of `loop` comes after, or is, the first side's.
  isl::set isLater(const ir::For &loop);
  isl::set isEarlier(const ir::For &loop);
  isl::set isSame(const ir::For &loop);
  /// Where the second side runs first, given the order of the loops from `depth` in.
  isl::set secondRunsFirst(const Access &first, const Access &second, size_t depth, bool onTie);

  /// Whether it may differ from one iteration to the next, and is not a counter.
  bool isOpaque(const IntegerSets::Unknown &unknown) const;
  /// Whether it is read from memory, or from a variable that the code changes.
  bool restsOnData(const IntegerSets::Unknown &unknown) const;
  /// Whether it rests on counters and parameters alone, and not on data or a thread's place.
  bool isPlainArithmetic(const isl::set &set) const;
  /// Whether `set` rests on nothing that differs from one iteration to the next but counters.
  bool isExact(const isl::set &set) const;

  /// The values that the code does not change, for which `set` holds in some iteration.
  /// What depends on an enclosing counter is taken to have any value, unless `keepsFunctions`.
  isl::set invariantsOf(const isl::set &set, bool keepsFunctions = false) const;
  /// Those for which `access` happens with all of its loops long.
  isl::set realisticInvariants(const Access &access, bool keepsFunctions = false);

  /// Whether it can be worked out when the codelet starts.
  bool isTestable(const IntegerSets::Unknown &unknown) const;
  /// Whether the codelet's parameters alone decide if `invariants` holds.
  bool restsOnParameters(const isl::set &invariants) const;

  /// A test of the parameters that rules out `bad`, if one passes for some `realistic` values.
  ir::Expr conditionAgainst(const isl::set &bad, const isl::set &realistic,
                            const isl::set &relevant);

  const Context context;
  const AccessList list;
  IntegerSets sets;

private:
  bool splitRows(std::vector<Access> &accesses, size_t dimension);
  bool dropStride(std::vector<Access> &accesses, size_t dimension, const ir::Polynomial &stride);
  bool splitRows(std::vector<Access> &accesses, size_t dimension, const ir::Polynomial &length);
  std::optional<std::pair<ir::Polynomial, ir::Polynomial>> splitRow(const Access &access,
                                                                    size_t dimension,
                                                                    const ir::Polynomial &length,
                                                                    std::vector<ir::Expr> &needed);

  std::map<ir::Variable, std::vector<size_t>> accessesTo;
};

} // namespace hmppc::analysis
