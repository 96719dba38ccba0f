#pragma once

#include "Labels.h"

#include <set>

/// The steps of `bindDirectives`, and what they share.
namespace hmppc::frontend {

/// The group of a file whose `group`, `map` or `resident` directives name none.
constexpr llvm::StringLiteral unnamedGroup = "(unnamed)";

struct Binding {
  const TokenLog &log;
  const Outline &outline;
  const Defaults &defaults;
  Diagnostics &diagnostics;
  HostProgram program;
  std::set<const PlacedDirective *> dropped;

  /// The host directives of these kinds, in the order of the text.
  std::vector<const PlacedDirective *>
  directivesOf(llvm::ArrayRef<directive::HostKind> kinds) const;
  /// Reports an error in a function, which may be due to code that Clang could not parse.
  void failOnCode(const PlacedDirective &placed, const Location &location,
                  const llvm::Twine &message) const;
  /// The statement that an executable directive precedes. Null after an error.
  const StatementPlace *placeOf(const PlacedDirective &placed) const;
};

// In this order.
void bindGroups(Binding &binding);
void bindResidents(Binding &binding);
void bindLabels(Binding &binding);
void bindMaps(Binding &binding);
void bindActions(Binding &binding);

/// What a directive is addressed to.
struct Subject {
  std::string group;
  std::string labelName;
  const Label *label = nullptr;
};

/// Adds up `clauses`, which belong to `directive`. Those on `*` come first, so that those on names
/// override them. What only the runtime can resolve comes first in the result.
std::vector<Argument> selectArguments(const Binding &binding,
                                      const directive::HostDirective &directive,
                                      llvm::ArrayRef<directive::ArgumentClause> clauses,
                                      const Subject &subject);

std::string inQuotes(llvm::StringRef text);
std::string describeLabel(llvm::StringRef name);
const Location &placeOfLabel(const directive::HostDirective &directive);

} // namespace hmppc::frontend
