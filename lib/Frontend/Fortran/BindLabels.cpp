// Groups, residents, codelets and maps.

#include "Labels.h"
#include "Lines.h"

namespace hmppc::fortran {
namespace {

using directive::HostDirective;
using directive::HostKind;

class Binder {
public:
  Binder(const Program &program, const std::deque<Directive> &directives,
         const frontend::Defaults &defaults, Diagnostics &diagnostics)
      : program(program), directives(directives), defaults(defaults), diagnostics(diagnostics) {}

  HostProgram run() {
    forEach({HostKind::Group}, &Binder::bindGroup);
    forEach({HostKind::Resident}, &Binder::bindResident);
    forEach({HostKind::Codelet}, &Binder::bindCodelet);
    findActions(program, host, diagnostics);
    for (Label &label : host.labels)
      import(label);
    forEach({HostKind::Map, HostKind::MapByName}, &Binder::bindMap);
    bindActions(host, diagnostics);
    return std::move(host);
  }

private:
  void forEach(llvm::ArrayRef<HostKind> kinds, void (Binder::*bind)(const Directive &)) {
    for (const Directive &source : directives)
      if (source.parsed.host && llvm::is_contained(kinds, source.parsed.host->kind))
        (this->*bind)(source);
  }

  /// A module's directives were reported when it was compiled.
  Diagnostics &diagnosticsFor(const Position &position) {
    return program.isInOwnFile(position) ? diagnostics : muted;
  }

  Group &groupOf(const Directive &source) {
    const HostDirective &directive = *source.parsed.host;
    std::string name = directive.group.text.empty() ? directive.label.text : directive.group.text;
    if (name.empty())
      name = directive.kind != HostKind::Group && host.groups.size() == 1
                 ? host.groups.begin()->first
                 : unnamedGroup;
    Group &group = host.groups.try_emplace(name, Group{name, directive.location}).first->second;
    group.isMentionedHere |= program.isInOwnFile(source.position);
    return group;
  }

  void bindGroup(const Directive &source) {
    const HostDirective &directive = *source.parsed.host;
    const HostDirective *&known = groupOf(source).directive;
    if (known && (known->targets != directive.targets ||
                  known->defaultTransfer != directive.defaultTransfer))
      diagnosticsFor(source.position)
          .error(directive.location, "this 'group' directive disagrees with an earlier one");
    known = &directive;
  }

  void bindResident(const Directive &source) {
    const HostDirective &directive = *source.parsed.host;
    Diagnostics &out = diagnosticsFor(source.position);
    const Scope *scope = program.scopeAt(source.position);
    const std::vector<const Entity *> *declared = nullptr;
    if (scope)
      if (auto next = scope->declarations.lower_bound(source.position);
          next != scope->declarations.end())
        declared = &next->second;
    if (!declared || declared->empty())
      return out.error(directive.location, "'resident' must be followed by a declaration");
    const std::string group = groupOf(source).name;
    const size_t first = host.residents.size();
    for (const Entity *entity : *declared) {
      if (!canBePassed(entity->type) || entity->isConstant || entity->isDummy)
        out.error(entity->location, "'" + entity->name +
                                        "' cannot be resident: it must be a variable of numbers, "
                                        "and no dummy");
      host.residents.push_back(
          {entity, group, directive.location, {}, program.isInOwnFile(source.position)});
    }
    for (const directive::ArgumentClause &clause : directive.arguments)
      for (const directive::Selector &selector : clause.selectors)
        giveProperties(selector, clause.properties, first, out);
  }

  void giveProperties(const directive::Selector &selector,
                      const directive::ArgumentProperties &properties, size_t first,
                      Diagnostics &out) {
    bool isMatched = false;
    for (Resident &resident : llvm::drop_begin(host.residents, first)) {
      if (selector.kind != directive::Selector::Kind::All && selector.name != resident.entity->name)
        continue;
      resident.properties.add(properties);
      isMatched = true;
    }
    if (!isMatched)
      out.error(selector.location, "the next declaration does not declare '" + selector.name + "'");
    if (properties.address)
      out.error(selector.location, "a resident of Fortran takes no address but its own");
  }

  /// The procedure or interface body that starts at the next statement.
  const Scope *procedureAfter(const Position &position) const {
    const Scope *next = nullptr;
    for (const Scope &scope : program.scopes)
      if (position < scope.first && (!next || scope.first < next->first))
        next = &scope;
    if (!next || (next->kind != Scope::Kind::Procedure && next->kind != Scope::Kind::Interface) ||
        next->formula || next->first.source != position.source ||
        !areOnlyComments(program.sources[position.source], position.line, next->first.line))
      return nullptr;
    const Scope *body =
        next->kind == Scope::Kind::Interface ? program.externalProcedure(next->name) : nullptr;
    return body ? body : next;
  }

  void bindCodelet(const Directive &source) {
    const HostDirective &directive = *source.parsed.host;
    Diagnostics &out = diagnosticsFor(source.position);
    const Scope *procedure = procedureAfter(source.position);
    if (!procedure)
      return out.error(directive.location,
                       "'codelet' must be followed by a SUBROUTINE or FUNCTION statement");
    const std::string group = groupNameOf(directive, host);
    const std::string name =
        directive.label.text.empty() && !group.empty() ? procedure->name : directive.label.text;
    for (Label &label : host.labels) {
      if (label.name != name || label.group != group)
        continue;
      if (label.code.name == procedure->name)
        return label.directives.push_back(&directive);
      if (!name.empty() && label.isDefinedHere)
        return out.error(directive.location,
                         "the label '" + name + "' is already that of '" + label.code.name + "'");
    }
    host.labels.push_back(
        {.name = name,
         .group = group,
         .location = directive.location,
         .directives = {&directive},
         .code = {procedure->name, procedure->location, procedure, procedure->body.statements},
         .isDefinedHere =
             procedure->kind == Scope::Kind::Procedure && program.isInOwnFile(procedure->first)});
  }

  void import(Label &label) {
    for (const Resident &resident : host.residents)
      for (const Entity &entity : program.entities)
        if (resident.group == label.group && isSameStorage(entity, *resident.entity))
          label.code.residents.insert(&entity);
    Diagnostics &out = label.isDefinedHere ? diagnostics : muted;
    label.imported = importCodelet(label.code, program, out);
    if (label.isTangled)
      label.imported.body =
          Refusal{label.location, "a jump enters or leaves it; test a flag before or after it"};

    const std::vector<Parameter> &parameters = label.imported.parameters;
    label.properties.resize(parameters.size());
    for (auto [parameter, properties] : llvm::zip(label.namedParameters(), label.properties)) {
      const bool saysNothing = !label.code.isRegion && !parameter.path.empty() &&
                               parameter.path.front()->intent == Entity::Intent::Unknown;
      if (defaults.arraysAreInputs && saysNothing && parameter.isArray())
        properties.io = directive::Io::In;
      for (const HostDirective *directive : label.directives)
        if (directive->defaultTransfer)
          properties.transfer = directive->defaultTransfer;
    }
    for (const HostDirective *directive : label.directives)
      for (const Argument &argument :
           selectArguments(*directive, host, label.group, label.name, &label, out))
        if (argument.parameter)
          label.properties[argument.parameter - parameters.data()].add(argument.properties);
  }

  void bindMap(const Directive &source) {
    if (!program.isInOwnFile(source.position))
      return;
    const HostDirective &directive = *source.parsed.host;
    Group &group = groupOf(source);
    for (const directive::Name &name : directive.names)
      group.maps.push_back({name.location, {{.scope = directive::Scope::Any, .name = name.text}}});
    for (const directive::ArgumentClause &clause : directive.arguments) {
      HostDirective one = directive;
      one.arguments = {clause};
      group.maps.push_back(
          {directive.location, selectArguments(one, host, group.name, "", nullptr, diagnostics)});
      checkTypes(group.maps.back());
    }
  }

  void checkTypes(const Map &map) {
    const Parameter *first = nullptr;
    for (const Argument &argument : map.arguments) {
      const Parameter *own = argument.parameter;
      if (!own || own->source != Parameter::Source::Object)
        continue;
      if (first &&
          !ir::sameType(irTypeOf(first->path.back()->type), irTypeOf(own->path.back()->type)))
        diagnostics.error(map.location, "'" + first->name + "' and '" + own->name +
                                            "' cannot share a buffer: their types differ");
      first = own;
    }
  }

  const Program &program;
  const std::deque<Directive> &directives;
  const frontend::Defaults &defaults;
  Diagnostics &diagnostics;
  Diagnostics muted{llvm::nulls(), {}};
  HostProgram host;
};

} // namespace

llvm::ArrayRef<Parameter> Label::namedParameters() const {
  return llvm::ArrayRef(imported.parameters).take_until([](const Parameter &parameter) {
    return parameter.role == Parameter::Role::Hidden;
  });
}

bool isSameStorage(const Entity &one, const Entity &other) {
  return &one == &other || (one.commonBlock && one.commonBlock == other.commonBlock &&
                            one.commonOffset == other.commonOffset);
}

std::string groupNameOf(const HostDirective &directive, const HostProgram &host) {
  return directive.group.text.empty() && host.groups.contains(unnamedGroup) ? unnamedGroup
                                                                            : directive.group.text;
}

HostProgram bindDirectives(const Program &program, const std::deque<Directive> &directives,
                           const frontend::Defaults &defaults, Diagnostics &diagnostics) {
  return Binder(program, directives, defaults, diagnostics).run();
}

} // namespace hmppc::fortran
