#pragma once

#include "Outline.h"
#include "Region.h"
#include "hmppc/Frontend/TranslationUnit.h"
#include "hmppc/Support/Diagnostics.h"

#include <deque>

/// The host directives of one file, tied to functions, calls and formals, and checked.
namespace hmppc::frontend {

/// Whether other files may see a directive that stands there.
bool isInHeader(const Location &location);

struct Label;
struct Resident;

/// What `args[g->u]` names.
struct NamedMember {
  std::string root; ///< `g`
  std::string key;  ///< As `Path::key` has it.
  /// These are set if `g` is a formal in sight.
  const Label *label = nullptr;
  std::optional<unsigned> formal;
};

/// What one directive says of one argument, resident or mirror.
///
/// `label` and `formal`, or `resident`, are set where this file can tell what is meant. An item
/// that may also reach into other files, as `*::a` may, gives one entry without them, which the
/// runtime resolves, and then one for each match in sight.
struct Argument {
  std::string name; ///< Empty if it is selected only by number; `*` for all.
  std::optional<unsigned> formal;
  Location location;
  bool isListed = false; ///< It is moved, allocated or freed, and not only described.
  directive::ArgumentProperties properties;
  directive::Scope scope = directive::Scope::Own;
  std::string labelName;        ///< With `Scope::Label`.
  const Label *label = nullptr; ///< Set only if its formals are known.
  const Resident *resident = nullptr;
  std::optional<directive::HostExpression> data; ///< The `p` of `data[p]`.
  bool isUnderStar = false;                      ///< A bare `*` covers it.
  std::optional<NamedMember> member;             ///< If so, the runtime resolves it.

  /// The formal or the resident, if it is in sight.
  const Parameter *parameter() const;
  bool is(const Label &owner, unsigned index) const { return label == &owner && formal == index; }
};

/// From the `size` in `properties`, or else from the declarator.
std::optional<SizeFormula> sizeFrom(const Parameter &parameter,
                                    const directive::ArgumentProperties &properties,
                                    const llvm::StringMap<unsigned> &formals);

/// What the `codelet` directives with one label say, or one `region`.
struct Label {
  std::string name; ///< A codelet that has a group and no label is named after its function.
  std::string group;
  Location location;
  std::string symbol;  ///< Unique in the file, and fit to end an identifier.
  Signature signature; ///< A region's formals are the variables that it uses.
  std::optional<Region> region;
  const PlacedDirective *regionDirective = nullptr;
  TokenIndex regionEnd = 0;    ///< The last token of a region's statement.
  std::vector<Target> targets; ///< Its own, or else its group's.
  bool isAsynchronous = false;
  /// Over the formals. A region's belong to its action.
  std::optional<directive::HostExpression> condition;
  std::optional<directive::HostExpression> device;
  /// For each formal. A region's sizes, addresses and sections belong to its action.
  std::vector<directive::ArgumentProperties> properties;
  std::vector<Argument> members; ///< The same for members; a holder comes before what it holds.

  bool isInHeader() const;
  bool isDefinedHere() const { return region || signature.definition; }
  /// No other file has a directive that belongs to it.
  bool isConfinedToFile() const { return signature.isStatic && !isInHeader(); }
  /// From a `size` clause, or else from the declarator.
  std::optional<SizeFormula> sizeOf(unsigned formal) const;
  /// The same, except that a declarator with rows beats a `size` clause without.
  std::optional<SizeFormula> shapeOf(unsigned formal) const;
};

/// A file-scope variable with one buffer in its group.
struct Resident {
  std::string group;
  Location location; ///< Of the directive.
  const clang::VarDecl *variable = nullptr;
  Parameter parameter;
  directive::ArgumentProperties properties;

  /// From a `size` clause, or else from the declarator.
  std::optional<SizeFormula> size() const;
};

/// Arguments that share one buffer. `mapbyname` makes one map for each name.
struct Map {
  Location location;
  std::vector<Argument> arguments;
};

/// What this file says of a group. Other files may say more, and add members.
struct Group {
  std::string name;
  Location location;       ///< Of its `group` directive, or else of the first that names it.
  bool isDeclared = false; ///< It has a `group` directive in this file.
  std::vector<Target> targets;
  std::optional<directive::Transfer> transfer;
  std::optional<directive::HostExpression> condition;
  std::optional<directive::HostExpression> device;
  std::vector<Map> maps;
};

/// A directive that runs where it stands.
struct Action {
  const PlacedDirective *placed = nullptr;
  /// Null if this file does not see the label's codelet, or if the directive is for a whole group.
  const Label *label = nullptr;
  std::string group; ///< As written, or else as its label or its arguments imply; so is the next.
  std::string labelName;
  StatementPlace statement;
  std::vector<Argument> arguments;
  /// Of a callsite; a macro may make several of one. A region has one, of its variables' names.
  std::vector<Call> calls;

  const directive::HostDirective &directive() const { return *placed->parsed.host; }
  /// A region is a callsite too.
  bool is(directive::HostKind kind) const;
  bool isForWholeGroup() const { return !label && !group.empty() && labelName.empty(); }
};

struct Formal {
  const Label *label = nullptr;
  unsigned index = 0;

  bool operator==(const Formal &) const = default;
};

struct HostProgram {
  std::deque<Label> labels;
  std::deque<Group> groups;
  std::deque<Resident> residents;
  std::vector<Action> actions; ///< In the order of the text.
  std::vector<Codelet> unfit;  ///< They have no label, as their directives are dropped.
  bool callsOtherFiles = false;

  const Group *groupNamed(llvm::StringRef name) const;
  /// Whether all that belongs to the group seems to be in this file.
  bool seesWholeGroup(llvm::StringRef group) const;
  const Resident *residentFor(llvm::StringRef group, llvm::StringRef name) const;
  /// `formal`, and then all that this file's maps give the same buffer.
  std::vector<Formal> sharersOf(Formal formal) const;
  /// Whether a map may join one of `formals` to an argument that only another file sees.
  bool isMappedOutOfSight(llvm::ArrayRef<Formal> formals) const;
  /// What the formal's codelet says, or else its group; `AtCall` if neither does.
  directive::Transfer transferOf(Formal formal) const;
  /// Whether some action says of this formal what `test` asks for.
  bool anyActionGives(const Label &label, unsigned formal,
                      llvm::function_ref<bool(const directive::ArgumentProperties &)> test) const;
};

/// The `argument` that stands for a formal.
Argument argumentFor(Formal formal, const Location &location);

/// The result is incomplete after an error.
HostProgram bindDirectives(const TokenLog &log, const Outline &outline, const Defaults &defaults,
                           Diagnostics &diagnostics);

} // namespace hmppc::frontend
