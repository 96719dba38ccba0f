#pragma once

#include "Labels.h"

namespace hmppc::frontend {

/// The values that a label's formals will have at a callsite, as C that is valid at another place.
/// A formal whose actual cannot be evaluated there is taken from a variable of its name.
class Actuals {
public:
  /// `callsite` may be null.
  Actuals(const Label &label, const Action *callsite, TokenIndex place, const Outline &outline)
      : label(label), callsite(callsite), place(place), outline(outline) {}

  /// The text of the callsite's actual alone.
  std::optional<std::string> textOf(unsigned formal, bool mayCall) const;
  /// Converted to the formal's type.
  std::optional<std::string> valueOf(unsigned formal, bool mayCall) const;
  /// The address of a copy of a scalar.
  std::optional<std::string> copyOf(unsigned formal, bool mayCall) const;

  /// `size`, which is over the formals, with their values.
  std::optional<SizeFormula> evaluate(const std::optional<SizeFormula> &size) const;
  /// The size that the callsite's own directive states.
  std::optional<SizeFormula> statedSize(unsigned formal) const;
  std::optional<SizeFormula> statedSize(const NamedMember &member) const;

private:
  std::optional<SizeFormula> statedSize(llvm::function_ref<bool(const Argument &)> selects,
                                        const Rows &rows) const;
  bool canBeMoved(const directive::HostExpression &expression) const;

  const Label &label;
  const Action *callsite;
  TokenIndex place;
  const Outline &outline;
};

} // namespace hmppc::frontend
