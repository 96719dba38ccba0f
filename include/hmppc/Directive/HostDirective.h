#pragma once

#include "hmppc/Directive/LoopDirective.h"
#include "hmppc/Directive/Token.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <map>

/// The `hmpp` directives as parsed. No language is assumed.
namespace hmppc::directive {

enum class HostKind {
  Codelet,
  Callsite,
  Region,
  EndRegion,
  Group,
  Map,
  MapByName,
  Resident,
  Acquire,
  Allocate,
  Free,
  Release,
  AdvancedLoad,
  DelegatedStore,
  Synchronize,
};

/// In lower case.
llvm::StringRef keywordOf(HostKind kind);

/// An expression of the host's language, without the quotes around it. Never empty.
struct HostExpression {
  Tokens written;
  Tokens expanded;
};

/// The value of an integer expression over literals and the names that `valueOf` knows.
std::optional<int64_t>
constantValue(llvm::ArrayRef<Token> expanded,
              llvm::function_ref<std::optional<int64_t>(llvm::StringRef name)> valueOf);

enum class Io { In, Out, InOut, None };
enum class Transfer { AtCall, Manual, Auto, AtFirstCall };

/// Whose argument an item names.
enum class Scope {
  Own,      ///< `args[a]`: the label's, or with no label, any member's.
  Label,    ///< `args[f::a]`
  Any,      ///< `args[*::a]`
  Resident, ///< `args[::r]`
  Data,     ///< `data[p]`
};

/// `->u`, `.u`, `%u` or `[2]` after the name of an argument.
struct MemberStep {
  std::string separator; ///< `[` for a subscript.
  Name name;
};

/// One item of `args[...]` or `data[...]`.
struct Selector {
  enum class Kind { All, Named, Range };

  Kind kind = Kind::All;
  Location location;
  std::string name;   ///< In `data[...]`, the expression's text.
  unsigned first = 0; ///< A range counts from 0 and includes both ends.
  unsigned last = 0;
  Scope scope = Scope::Own;
  Name label;                         ///< The `f` of `f::a`.
  std::optional<HostExpression> data; ///< The `p` of `data[p]`.
  std::vector<MemberStep> members;
};

/// `first:last:step`, with both ends included. A lone index is both ends.
struct SectionRange {
  HostExpression first;
  std::optional<HostExpression> last;
  std::optional<HostExpression> step;
};

struct Section {
  Location location;
  std::vector<SectionRange> ranges; ///< Outermost first.
  std::vector<SectionRange>
      whole; ///< From `of {...}`, where a lone value is an extent. May be empty.
};

struct ArgumentProperties {
  std::optional<Io> io;
  std::optional<Transfer> transfer; ///< Once added up, `AtFirstCall` for `const` too.
  std::optional<bool> isConstant;
  std::vector<HostExpression> size; ///< The extents; empty if no size is given.
  /// By dimension, where the size is `lo:hi`. That entry of `size` is then the upper bound.
  std::map<size_t, HostExpression> lowerBounds;
  std::optional<HostExpression> address;
  std::optional<Section> section;
  std::optional<bool> isPreloaded;
  std::optional<bool> isNoUpdate;
  std::optional<bool> isMirror;
  std::optional<bool> isPinned;

  /// Takes over whatever `later` gives.
  void add(const ArgumentProperties &later);
};

/// `args[...]` or `data[...]`, bare or with one property.
struct ArgumentClause {
  std::vector<Selector> selectors;
  bool isBare = false;
  ArgumentProperties properties;
};

struct HostDirective {
  HostKind kind = HostKind::Codelet;
  Location location; ///< Of the keyword.
  Name group;        ///< Empty if there is none; so is the label.
  Name label;
  std::vector<Target> targets;
  std::optional<Transfer> defaultTransfer;
  bool isAsynchronous = false;
  std::optional<HostExpression> condition;
  std::optional<HostExpression> device;
  /// A bare `size`, `section` or `pinned` is a clause on the `data[...]` before it.
  std::vector<ArgumentClause> arguments;
  std::vector<Name> names; ///< Those of `mapbyname`, or a region's `private(...)`.
};

} // namespace hmppc::directive
