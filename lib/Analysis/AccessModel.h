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

  /// Whether `set` rests on nothing that differs from one iteration to the next but counters.
  bool isExact(const isl::set &set) const;

  /// The values that the code does not change, for which `set` holds in some iteration.
  isl::set invariantsOf(const isl::set &set) const;
  /// Those for which `access` happens with all of its loops long.
  isl::set realisticInvariants(const Access &access);

  /// Whether the codelet's parameters alone decide if `set` holds in some iteration.
  bool restsOnParameters(const isl::set &set) const;

  /// A test of the parameters that rules out `bad`, if one passes for some `realistic` values.
  ir::Expr conditionAgainst(const isl::set &bad, const isl::set &realistic,
                            const isl::set &relevant);

  const Context context;
  const AccessList list;
  IntegerSets sets;

private:
  bool isTestable(const IntegerSets::Unknown &unknown) const;
  bool splitRows(std::vector<Access> &accesses, size_t dimension);
  bool splitRows(std::vector<Access> &accesses, size_t dimension, const ir::Polynomial &length);
  std::optional<std::pair<ir::Polynomial, ir::Polynomial>> splitRow(const Access &access,
                                                                    size_t dimension,
                                                                    const ir::Polynomial &length,
                                                                    std::vector<ir::Expr> &needed);
};

} // namespace hmppc::analysis
