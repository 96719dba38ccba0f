#pragma once

#include "AccessModel.h"

namespace hmppc::analysis {

/// `AccessModel` lets whatever is not affine take any value. Much of that is affine in part: a
/// conversion where the value fits, `x % n` where `x` is below `2 * n`, and `i * n + j` between
/// rows that are neighbours. This brackets the conflicts of two accesses with that knowledge.
class Refinement {
public:
  /// `hazard` holds the iterations in which a meeting would be a conflict.
  Refinement(AccessModel &model, const Access &earlier, const Access &later,
             const isl::set &hazard);

  /// Whether it has more to say about `conflicts`, which the model has found.
  static bool mayHelp(const AccessModel &model, const isl::set &conflicts);

  /// Holds every conflict.
  isl::set possible();
  /// Whether one is possible even where no conversion changes its value.
  bool remainsWithoutWrapping();
  /// Whether one is possible where all wrap that can. This is a quick part of `possible`, whose
  /// cases grow exponentially.
  bool remainsWithMostWrapping();
  /// Conflicts that the arithmetic shows. What is not known even in part is tried at a few points.
  isl::set shown();
  /// Where a conflict is possible while a conversion changes its value.
  isl::set throughWrapping();

  /// `invariants` without the values for which a conversion does that.
  isl::set withoutWrapping(const isl::set &invariants);
  /// What the types say of the unknowns in `set`.
  isl::set rangesIn(const isl::set &set);

private:
  using Unknown = IntegerSets::Unknown;

  // NOLINTNEXTLINE(bugprone-exception-escape): isl copies where it should move; callers catch.
  struct Meaning {
    isl::set region; ///< Where `equation` holds.
    isl::set equation;
    bool wrapsOutside = false;
  };

  std::optional<Meaning> meaningOf(const Unknown &unknown);
  Meaning meaningOfWrapping(const Unknown &unknown, const isl::pw_aff &unwrapped);
  Meaning meaningOfDivision(const Unknown &unknown, const ir::Binary &division);
  enum class Scope { Everywhere, WithoutWrapping, MostWrapping, WhereKnown };
  isl::set withMeanings(isl::set set, Scope scope);
  isl::set withLawsOfDivision(isl::set set);
  isl::set lawOfRemainders(const Unknown &first, const Unknown &second,
                           const std::vector<Unknown> &all);

  isl::set meeting(const Access &earlier, const Access &later, isl::set where, bool unwraps);
  isl::set equal(const ir::Polynomial &first, const ir::Polynomial &second, const isl::set &where);
  std::optional<ir::Polynomial> rowLength(const ir::Polynomial &subscript) const;

  struct Probe;
  void tryPoints(const isl::set &set, Probe &probe, size_t fixed);

  AccessModel &model;
  IntegerSets &sets;
  isl::set rough;
  isl::set known;
};

} // namespace hmppc::analysis
