#include "ClauseChecks.h"

namespace hmppc::frontend {
namespace {

using directive::HostDirective;
using directive::HostExpression;
using directive::HostKind;
using directive::Scope;
using directive::Selector;

constexpr HostKind groupKinds[] = {HostKind::Group, HostKind::Map, HostKind::MapByName,
                                   HostKind::Resident};

Group &addGroup(HostProgram &program, llvm::StringRef name, const Location &location) {
  auto found = llvm::find_if(program.groups, [&](const Group &g) { return g.name == name; });
  return found == program.groups.end() ? program.groups.emplace_back(Group{name.str(), location})
                                       : *found;
}

/// These directives have no use for a label, so one that stands alone names the group.
const std::string &writtenGroup(const HostDirective &directive) {
  return directive.group.text.empty() ? directive.label.text : directive.group.text;
}

/// A `map` or `resident` that names no group means the file's only one, if there is one.
Group &groupOf(const HostDirective &directive, HostProgram &program) {
  if (!writtenGroup(directive).empty())
    return addGroup(program, writtenGroup(directive), directive.location);
  if (directive.kind != HostKind::Group && program.groups.size() == 1)
    return program.groups.front();
  return addGroup(program, unnamedGroup, directive.location);
}

bool isSameText(const HostExpression &left, const HostExpression &right) {
  return directive::spell(left.expanded) == directive::spell(right.expanded);
}

/// Several `group` directives add up, as long as they agree.
void describeGroup(const PlacedDirective &placed, Group &group, Binding &binding) {
  const HostDirective &directive = *placed.parsed.host;
  auto failOn = [&](llvm::StringRef clause) {
    binding.diagnostics.error(directive.location, "the group " + inQuotes(group.name) +
                                                      " already has another " + inQuotes(clause));
    binding.diagnostics.note(group.location, "it is first declared here");
  };
  auto merge = [&](auto &known, const auto &given, llvm::StringRef clause, auto isSame) {
    if (known && given && !isSame(*known, *given))
      failOn(clause);
    if (given)
      known = given;
  };
  if (!group.isDeclared)
    group.location = directive.location;
  group.isDeclared = true;
  merge(group.transfer, directive.defaultTransfer, "transfer", std::equal_to<>());
  merge(group.condition, directive.condition, "cond", isSameText);
  merge(group.device, directive.device, "device", isSameText);
  if (!group.targets.empty() && !directive.targets.empty() && group.targets != directive.targets)
    failOn("target");
  if (!directive.targets.empty())
    group.targets = directive.targets;
  for (const std::optional<HostExpression> &expression : {directive.condition, directive.device})
    if (expression)
      checkAtFileScope(*expression, placed, binding);
}

void describeResidents(const PlacedDirective &placed, llvm::ArrayRef<Resident *> declared,
                       Binding &binding) {
  for (bool forAll : {true, false})
    for (const directive::ArgumentClause &clause : placed.parsed.host->arguments)
      for (const Selector &selector : clause.selectors) {
        if (forAll != (selector.kind == Selector::Kind::All))
          continue;
        bool isMatched = false;
        for (Resident *resident : declared)
          if (forAll ||
              (selector.scope != Scope::Label && selector.name == resident->parameter.name)) {
            resident->properties.add(clause.properties);
            isMatched = true;
          }
        if (!isMatched)
          binding.diagnostics.error(selector.location,
                                    "this names no variable of the next declaration, such as " +
                                        inQuotes(declared.front()->parameter.name));
      }
  for (const Resident *resident : declared) {
    for (const HostExpression &extent : resident->properties.size) {
      checkAtFileScope(extent, placed, binding);
      checkIsNoAddress(extent, binding.log.tokens.size(), binding);
    }
    if (resident->properties.address)
      checkAtFileScope(*resident->properties.address, placed, binding);
  }
}

/// Null after an error.
Resident *addResident(const clang::VarDecl &variable, const HostDirective &directive,
                      Binding &binding) {
  std::variant<Parameter, Refusal> made = residentParameter(variable);
  if (const auto *refusal = std::get_if<Refusal>(&made)) {
    binding.diagnostics.error(refusal->location, "this cannot be resident: " + refusal->reason);
    return nullptr;
  }
  auto &parameter = std::get<Parameter>(made);
  std::string group = groupOf(directive, binding.program).name;
  for (Resident &known : binding.program.residents) {
    if (known.parameter.name != parameter.name)
      continue;
    if (known.group == group)
      return &known;
    binding.diagnostics.error(directive.location, inQuotes(parameter.name) +
                                                      " is already resident in the group " +
                                                      inQuotes(known.group));
    binding.diagnostics.note(known.location, "it is made resident here");
    return nullptr;
  }
  return &binding.program.residents.emplace_back(
      Resident{group, directive.location, &variable, std::move(parameter)});
}

std::string qualifiedName(const Argument &argument) {
  return inQuotes(argument.labelName + "::" + argument.name);
}

bool isMirror(const Argument &argument) {
  return argument.label && argument.label->properties[*argument.formal].isMirror == true;
}

/// The first reason why two arguments cannot have one buffer.
std::optional<std::string> findMismatch(const Argument &first, const Argument &second) {
  const Parameter &left = *first.parameter();
  const Parameter &right = *second.parameter();
  if (left.isArray != right.isArray && !left.isResult && !right.isResult)
    return "one is an array and the other a scalar";
  if (left.elementType != right.elementType && left.elementType != "void" &&
      right.elementType != "void")
    return "one holds " + inQuotes(left.elementType) + " and the other " +
           inQuotes(right.elementType);
  if (isMirror(first) != isMirror(second))
    return "only " + qualifiedName(isMirror(first) ? first : second) +
           " is a mirror, whose buffer is found by address";
  return std::nullopt;
}

/// Each argument, with all that earlier maps join to it, must suit the others. False after an
/// error.
bool checkMap(const Map &map, Binding &binding) {
  std::vector<Argument> joined;
  for (const Argument &argument : map.arguments) {
    std::vector<Argument> added;
    if (argument.resident)
      added.push_back(argument);
    if (argument.label)
      for (Formal sharer : binding.program.sharersOf({argument.label, *argument.formal}))
        added.push_back(argumentFor(sharer, argument.location));
    for (const Argument &first : added)
      for (const Argument &second : joined)
        if (std::optional<std::string> reason = findMismatch(first, second)) {
          binding.diagnostics.error(argument.location, qualifiedName(first) + " and " +
                                                           qualifiedName(second) +
                                                           " cannot share a buffer: " + *reason);
          return false;
        }
    llvm::append_range(joined, added);
  }
  return true;
}

/// What a `map` or a `mapbyname` joins: each clause gives one buffer.
std::vector<directive::ArgumentClause> clausesOfMap(const HostDirective &directive) {
  std::vector<directive::ArgumentClause> clauses = directive.arguments;
  for (const directive::Name &name : directive.names)
    clauses.push_back({.selectors = {{.kind = Selector::Kind::Named,
                                      .location = name.location,
                                      .name = name.text,
                                      .scope = Scope::Any}},
                       .isBare = true});
  return clauses;
}

} // namespace

void bindGroups(Binding &binding) {
  for (const PlacedDirective *placed : binding.directivesOf({HostKind::Codelet, HostKind::Region}))
    if (const directive::Name &name = placed->parsed.host->group; !name.text.empty())
      addGroup(binding.program, name.text, name.location);
  for (const PlacedDirective *placed : binding.directivesOf(groupKinds))
    if (!writtenGroup(*placed->parsed.host).empty())
      groupOf(*placed->parsed.host, binding.program);
  for (const PlacedDirective *placed : binding.directivesOf({HostKind::Group}))
    describeGroup(*placed, groupOf(*placed->parsed.host, binding.program), binding);
  for (const PlacedDirective *placed : binding.directivesOf(groupKinds))
    groupOf(*placed->parsed.host, binding.program);
}

void bindResidents(Binding &binding) {
  for (const PlacedDirective *placed : binding.directivesOf({HostKind::Resident})) {
    const HostDirective &directive = *placed->parsed.host;
    std::vector<const clang::VarDecl *> variables =
        binding.outline.variablesDeclaredAt(placed->nextToken);
    if (variables.empty())
      binding.diagnostics.error(
          directive.location,
          "'resident' must be followed by the declaration of a variable at file scope");
    std::vector<Resident *> declared;
    for (const clang::VarDecl *variable : variables)
      declared.push_back(addResident(*variable, directive, binding));
    if (!declared.empty() && !llvm::is_contained(declared, nullptr))
      describeResidents(*placed, declared, binding);
  }
}

void bindMaps(Binding &binding) {
  for (const PlacedDirective *placed : binding.directivesOf({HostKind::Map, HostKind::MapByName})) {
    const HostDirective &directive = *placed->parsed.host;
    Group &group = groupOf(directive, binding.program);
    for (const directive::ArgumentClause &clause : clausesOfMap(directive)) {
      auto star = llvm::find_if(clause.selectors,
                                [](const Selector &s) { return s.kind == Selector::Kind::All; });
      if (star != clause.selectors.end()) {
        binding.diagnostics.error(star->location, "a map must name its arguments");
        continue;
      }
      Map map{directive.location, selectArguments(binding, directive, clause, {group.name})};
      if (checkMap(map, binding))
        group.maps.push_back(std::move(map));
    }
  }
}

} // namespace hmppc::frontend
