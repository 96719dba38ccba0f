#pragma once

#include "Directives.h"
#include "Import.h"
#include "hmppc/Frontend/TranslationUnit.h"

/// The host directives of a file and of the modules that it uses, tied to procedures and calls.
namespace hmppc::fortran {

/// What the `codelet` directives with one label say, or one `region`.
struct Label {
  std::string name; ///< A codelet that has a group and no label is named after its procedure.
  std::string group;
  Location location;
  std::vector<const directive::HostDirective *> directives;
  OffloadedCode code;
  ImportedCodelet imported;
  /// For each parameter. A region's sizes, addresses and sections belong to its action.
  std::vector<directive::ArgumentProperties> properties;
  bool isDefinedHere = false;
  /// A jump enters or leaves this region, so nothing can be put around it.
  bool isTangled = false;

  /// Those that directives can name come first.
  llvm::ArrayRef<Parameter> namedParameters() const;
};

struct Resident {
  const Entity *entity = nullptr;
  std::string group;
  Location location;
  directive::ArgumentProperties properties;
  bool isDeclaredHere = false;
};

/// What one directive says of one argument, resident or mirror. `parameter` or `resident` is set
/// where this file can tell what is meant; the runtime resolves the others.
struct Argument {
  directive::Scope scope = directive::Scope::Own;
  std::string labelName;
  std::string name; ///< `*` for all. Empty if it is selected by `index`.
  unsigned index = 0;
  bool isListed = false;
  bool isUnderStar = false; ///< A listed `*` covers it.
  directive::ArgumentProperties properties;
  const Label *label = nullptr;
  const Parameter *parameter = nullptr;
  const Resident *resident = nullptr;
  std::optional<directive::HostExpression> data;

  /// The dummy, the component or the resident, if it is in sight.
  const Entity *entity() const;
};

struct Map {
  Location location;
  std::vector<Argument> arguments;
};

struct Group {
  std::string name;
  Location location;
  const directive::HostDirective *directive = nullptr;
  std::vector<Map> maps; ///< Those of this file.
  bool isMentionedHere = false;
};

/// A directive that runs where it stands.
struct Action {
  const Directive *source = nullptr;
  const Scope *scope = nullptr;
  Position position;               ///< Where its code goes.
  const Statement *next = nullptr; ///< The statement that follows, if any.
  bool nextEndsLoop = false;       ///< That is the labelled end of a DO.
  Position regionEnd;
  /// Null if this file does not see the codelet, or if the directive is for a whole group.
  const Label *label = nullptr;
  std::string group;
  std::string labelName;
  std::vector<Argument> arguments;
  const Call *call = nullptr; ///< Of a callsite.

  const directive::HostDirective &directive() const { return *source->parsed.host; }
  bool is(directive::HostKind kind) const { return directive().kind == kind; }
  bool runsCodelet() const {
    return is(directive::HostKind::Callsite) || is(directive::HostKind::Region);
  }
  /// `next`, or its action if it is a logical IF.
  const Statement *callingStatement() const;
};

struct HostProgram {
  std::deque<Label> labels;
  std::map<std::string, Group> groups;
  std::deque<Resident> residents;
  std::vector<Action> actions; ///< In the order of the text.
};

/// Makes a statement of each directive that runs, and of each loop directive.
void placeDirectives(Program &program, const std::deque<Directive> &directives,
                     Diagnostics &diagnostics);

/// Also imports the codelets. The result is incomplete after an error.
HostProgram bindDirectives(const Program &program, const std::deque<Directive> &directives,
                           const frontend::Defaults &defaults, Diagnostics &diagnostics);

/// The actions of the program's own file, and a label for each of its regions.
void findActions(const Program &program, HostProgram &host, Diagnostics &diagnostics);
/// Gives each action its subject and its arguments.
void bindActions(HostProgram &host, Diagnostics &diagnostics);

/// Adds up the clauses of `directive`, which is addressed to `label`, or else to `group`.
std::vector<Argument> selectArguments(const directive::HostDirective &directive,
                                      const HostProgram &host, const std::string &group,
                                      const std::string &labelName, const Label *label,
                                      Diagnostics &diagnostics);

/// Whether both are the same memory, as two procedures' views of a COMMON block may be.
bool isSameStorage(const Entity &one, const Entity &other);

/// The group of a file whose `group`, `map` or `resident` directives name none.
constexpr const char *unnamedGroup = "(unnamed)";

/// Of a codelet or a region.
std::string groupNameOf(const directive::HostDirective &directive, const HostProgram &host);

} // namespace hmppc::fortran
