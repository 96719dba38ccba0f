#pragma once

#include "Binding.h"

/// What can be known to be wrong with a clause before the program runs. Each reports its findings.
namespace hmppc::frontend {

/// For an expression of a `codelet`.
void checkOverFormals(const directive::HostExpression &expression, const Label &label,
                      const Binding &binding);
void checkSizeOverFormals(const directive::HostExpression &extent, const Label &label,
                          const Binding &binding);

/// For an expression of a `group` or a `resident`, which is evaluated from outside any function.
void checkAtFileScope(const directive::HostExpression &expression, const PlacedDirective &placed,
                      const Binding &binding);

/// A cast would turn an address into a number of elements without a word.
void checkIsNoAddress(const directive::HostExpression &extent, TokenIndex place,
                      const Binding &binding);

/// For all the expressions that are evaluated where `action` stands.
void checkExpressions(const Action &action, const Binding &binding);

void checkSizeRank(llvm::ArrayRef<directive::HostExpression> size, const Argument &argument,
                   const Binding &binding);

/// Whether a clause that names `argument` suits it, and the `earlier` ones that name it too.
void checkAgreement(const Argument &argument, const directive::ArgumentProperties &earlier,
                    const directive::ArgumentProperties &clause, const Binding &binding);

/// Needs all actions, since any of them may give the array its shape.
void checkSection(const Action &action, const Argument &argument, const Binding &binding);

} // namespace hmppc::frontend
