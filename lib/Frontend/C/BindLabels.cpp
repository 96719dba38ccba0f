#include "ClauseChecks.h"
#include "Members.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace hmppc::frontend {
namespace {

using directive::ArgumentProperties;
using directive::HostDirective;
using directive::HostKind;

class LabelBinder {
public:
  explicit LabelBinder(Binding &binding)
      : binding(binding), program(binding.program), diagnostics(binding.diagnostics) {}

  void run() {
    for (const PlacedDirective *placed : binding.directivesOf({HostKind::Codelet}))
      bindCodelet(*placed);
    if (diagnostics.hasErrors())
      return;
    for (const PlacedDirective *placed : binding.directivesOf({HostKind::Region}))
      bindRegion(*placed);
    for (Label &label : program.labels)
      applyDefaults(label);
  }

private:
  std::string groupOf(const HostDirective &directive) const {
    return directive.group.text.empty() && program.groupNamed(unnamedGroup) ? unnamedGroup.str()
                                                                            : directive.group.text;
  }

  /// A prototype and a definition may both have the directive, and only one the group.
  Label *findLabel(llvm::StringRef group, llvm::StringRef name, llvm::StringRef function) {
    auto found = llvm::find_if(program.labels, [&](const Label &label) {
      return label.name == name && (label.group == group || label.signature.name == function);
    });
    return found == program.labels.end() ? nullptr : &*found;
  }

  Label &addLabel(const HostDirective &directive, const std::string &name, Signature signature) {
    Label label{.name = name,
                .group = groupOf(directive),
                .location = placeOfLabel(directive),
                .symbol = name + "_" + std::to_string(program.labels.size()),
                .signature = std::move(signature)};
    std::ranges::replace_if(label.symbol, [](char c) { return !llvm::isAlnum(c); }, '_');
    label.properties.resize(label.signature.formals.size());
    return program.labels.emplace_back(std::move(label));
  }

  void failOnReuse(const HostDirective &directive, const Label &label, const std::string &owner) {
    diagnostics.error(placeOfLabel(directive),
                      describeLabel(label.name) + " already belongs to " + owner);
    diagnostics.note(label.location, "it is first used here");
  }

  static std::string ownerOf(const Label &label) {
    return label.region ? "a region" : "the function " + inQuotes(label.signature.name);
  }

  void bindCodelet(const PlacedDirective &placed) {
    const HostDirective &directive = *placed.parsed.host;
    const clang::FunctionDecl *declaration = binding.outline.functionDeclaredAt(placed.nextToken);
    if (!declaration)
      return diagnostics.error(
          directive.location, "'codelet' must be followed by a function's definition or prototype");
    if (std::optional<Refusal> error = binding.outline.errorInDeclaration(*declaration))
      return diagnostics.error(error->location, error->reason);

    Signature function = signatureOf(*declaration, binding.log);
    std::string group = groupOf(directive);
    std::string name =
        directive.label.text.empty() && !group.empty() ? function.name : directive.label.text;
    Label *label = findLabel(group, name, function.name);
    if (!label)
      label = &addLabel(directive, name, function);
    if (label->signature.declaration != function.declaration)
      return failOnReuse(directive, *label, ownerOf(*label));
    if (label->group.empty())
      label->group = group;
    if (!directive.group.text.empty() && label->group != group)
      return failOnReuse(directive, *label, "the group " + inQuotes(label->group));
    if (!label->signature.isDeclaredAtFileScope)
      return diagnostics.error(directive.location, "a codelet must be declared at file scope");
    describeCodelet(directive, *label);
  }

  void describeCodelet(const HostDirective &directive, Label &label) {
    applyClauses(directive, label);
    if (!label.signature.areFormalsKnown)
      return;
    if (directive.condition)
      checkOverFormals(label.condition.emplace(*directive.condition), label, binding);
    if (directive.device)
      checkOverFormals(label.device.emplace(*directive.device), label, binding);
    for (const Argument &argument : argumentsOf(directive, label)) {
      if (!argument.label && !argument.member) {
        if (!argument.properties.size.empty())
          diagnostics.error(argument.location, "give the size of " + inQuotes(argument.name) +
                                                   " on its 'resident' directive");
        continue;
      }
      keep(argument, label);
      for (const directive::HostExpression &extent : argument.properties.size)
        checkSizeOverFormals(extent, label, binding);
    }
  }

  static void keep(const Argument &argument, Label &label) {
    if (argument.label)
      label.properties[*argument.formal].add(argument.properties);
    if (argument.member)
      label.members.push_back(argument);
    sortMembers(label.members);
  }

  std::vector<Argument> argumentsOf(const HostDirective &directive, const Label &label) const {
    return selectArguments(binding, directive, directive.arguments,
                           {label.group, label.name, &label});
  }

  static void applyClauses(const HostDirective &directive, Label &label) {
    if (!directive.targets.empty())
      label.targets = directive.targets;
    label.isAsynchronous |= directive.isAsynchronous;
    for (ArgumentProperties &properties : label.properties)
      if (!properties.transfer)
        properties.transfer = directive.defaultTransfer;
  }

  /// The runtime tells the members of a group apart by their labels.
  std::string nameOfRegion(const HostDirective &directive) {
    const Location &location = directive.location;
    if (!directive.label.text.empty() || groupOf(directive).empty())
      return directive.label.text;
    std::string name = llvm::sys::path::filename(location.isKnown() ? *location.file : "").str() +
                       ":" + std::to_string(location.line);
    while (findLabel(groupOf(directive), name, ""))
      name += "+";
    return name;
  }

  void bindRegion(const PlacedDirective &placed) {
    const HostDirective &directive = *placed.parsed.host;
    const StatementPlace *statement = binding.placeOf(placed);
    if (!statement)
      return;
    if (statement->isBlockEnd || statement->isDeclaration || statement->isCase)
      return binding.failOnCode(placed, directive.location,
                                "'region' must be followed by a block or another statement");
    std::string name = nameOfRegion(directive);
    if (const Label *other = findLabel(groupOf(directive), name, ""); other && !name.empty())
      return failOnReuse(directive, *other, ownerOf(*other));

    Region region = findRegion(placed, directive.names,
                               *binding.outline.functionAround(placed.nextToken)->declaration,
                               binding.log, diagnostics);
    Label &label = addLabel(directive, name, region.signature);
    label.region = std::move(region);
    label.regionDirective = &placed;
    label.regionEnd = statement->lastToken;
    applyClauses(directive, label);
    for (Argument &argument : argumentsOf(directive, label)) {
      argument.properties.size.clear();
      argument.properties.address.reset();
      argument.properties.section.reset();
      keep(argument, label);
    }
  }

  void applyDefaults(Label &label) const {
    if (const Group *group = program.groupNamed(label.group); group && label.targets.empty())
      label.targets = group->targets;
    if (!binding.defaults.arraysAreInputs || label.region)
      return;
    for (auto [formal, properties] : llvm::zip_equal(label.signature.formals, label.properties))
      if (formal.isArray && !properties.io)
        properties.io = directive::Io::In;
  }

  Binding &binding;
  HostProgram &program;
  Diagnostics &diagnostics;
};

} // namespace

void bindLabels(Binding &binding) {
  LabelBinder(binding).run();
}

} // namespace hmppc::frontend
