#pragma once

#include "Outline.h"
#include "hmppc/Support/Diagnostics.h"

#include <deque>

/// The host directives of one file, tied to functions, calls and formals, and checked.
namespace hmppc::frontend {

/// What the `codelet` directives with one label say.
struct Label {
  std::string name;
  Location location;
  std::string symbol; ///< Unique in the file, and fit to end an identifier.
  Signature signature;
  std::vector<Target> targets;
  bool isAsynchronous = false;
  std::vector<directive::ArgumentProperties> properties; ///< For each formal.

  bool isInHeader() const;
  /// No other file has a directive that belongs to it.
  bool isConfinedToFile() const { return signature.isStatic && !isInHeader(); }
  /// From a `size` clause, or else from the declarator.
  std::optional<SizeFormula> sizeOf(unsigned formal) const;
};

/// What one directive says of one argument.
struct Argument {
  std::string name; ///< Empty if it is selected only by number; `*` for all.
  std::optional<unsigned> formal;
  Location location;
  bool isListed = false; ///< It stands bare, by name or by number.
  directive::ArgumentProperties properties;
};

/// A directive that runs where it stands.
struct Action {
  const PlacedDirective *placed = nullptr;
  const Label *label = nullptr; ///< Null if this file does not see the label's codelet.
  StatementPlace statement;
  bool listsAll = false; ///< A bare `args[*]`.
  std::vector<Argument> arguments;
  std::vector<Call> calls; ///< Of a callsite. A macro may make several of one.

  const directive::HostDirective &directive() const { return *placed->parsed.host; }
  bool is(directive::HostKind kind) const { return directive().kind == kind; }
};

struct HostProgram {
  std::deque<Label> labels;
  std::vector<Action> actions; ///< In the order of the text.

  /// Whether some action with this label says of this formal what `test` asks for.
  bool anyActionGives(const Label &label, unsigned formal,
                      llvm::function_ref<bool(const directive::ArgumentProperties &)> test) const;
};

/// The result is incomplete after an error.
HostProgram bindDirectives(const TokenLog &log, const Outline &outline, Diagnostics &diagnostics);

} // namespace hmppc::frontend
