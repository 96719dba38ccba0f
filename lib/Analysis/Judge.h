#pragma once

#include "AccessModel.h"
#include "hmppc/Analysis/Dependences.h"

namespace hmppc::analysis {

/// Decides what follows from conflicts between two accesses that the model cannot rule out. It
/// answers `Safe` if a closer look rules them out, or a condition that it then assumes.
class Judge {
public:
  Judge(AccessModel &model, const Access &earlier, const Access &later, const isl::set &hazard,
        const isl::set &conflicts);

  Verdict::Answer forPlanner();

  /// A conflict refutes the directive on `loop` if it arises whenever the loops are long. One that
  /// depends on the parameters is tested for at the start, and one that depends on data is unknown.
  Verdict::Answer forDirective(const ir::For &loop);

private:
  bool isLocated() const { return earlier.position.isKnown && later.position.isKnown; }
  bool collidesAnyway(const ir::For &loop) const;
  bool staysPut(const Access &access, const ir::For &loop, bool unknownsStay) const;
  Verdict::Answer unrefuted() const;
  Verdict::Answer afterCloserLook();
  Verdict::Answer weigh(const isl::set &invariants, const isl::set &realistic,
                        const isl::set &ranges);
  isl::set realisticInvariants(bool keepsFunctions);
  bool assumeAgainst(isl::set bad, const isl::set &realistic, const isl::set &ranges);
  bool assumeModestParameters(const isl::set &bad);

  AccessModel &model;
  const Access &earlier;
  const Access &later;
  isl::set hazard;
  isl::set conflicts;
};

} // namespace hmppc::analysis
