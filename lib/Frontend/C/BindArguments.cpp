#include "ClauseChecks.h"
#include "Members.h"

namespace hmppc::frontend {
namespace {

using directive::ArgumentClause;
using directive::HostDirective;
using directive::HostKind;
using directive::Scope;
using directive::Selector;

using Arguments = std::vector<Argument>;

/// Works out what the items of one directive select. No result has properties yet.
class Resolver {
public:
  Resolver(const Binding &binding, const HostDirective &directive, const Subject &subject)
      : binding(binding), program(binding.program), directive(directive), subject(subject) {}

  Arguments resolve(const Selector &selector) const {
    if (selector.members.empty())
      return resolveName(selector);
    Arguments holders = namesFileScopeVariable(selector) ? leftToRuntime(selector, Scope::Own)
                                                         : resolveName(selector);
    for (Argument &holder : holders)
      holder = memberArgument(holder, selector, subject.label, binding.diagnostics);
    return holders;
  }

private:
  bool namesFileScopeVariable(const Selector &selector) const {
    auto hasFormal = [&](const Label &label) {
      return (subject.label ? &label == subject.label : label.group == subject.group) &&
             label.signature.formalsByName.contains(selector.name);
    };
    return selector.scope == Scope::Own && llvm::none_of(program.labels, hasFormal) &&
           !namesResident(selector) &&
           binding.outline.lookUp(selector.name, binding.log.tokens.size()).isVariable();
  }

  Arguments resolveName(const Selector &selector) const {
    switch (selector.scope) {
    case Scope::Data:
      return {{.name = selector.name,
               .location = selector.location,
               .scope = Scope::Data,
               .data = selector.data}};
    case Scope::Resident:
      return ofResidents(selector);
    case Scope::Label:
      return selector.label.text == subject.labelName ? ofSubject(selector)
                                                      : ofOtherLabel(selector);
    case Scope::Any:
      return isAboutOneCodelet() || (subject.label && subject.group.empty())
                 ? ofSubject(selector)
                 : ofMembers(selector, Scope::Any);
    case Scope::Own:
      return ofSubject(selector);
    }
    internalError("unknown scope");
  }

  bool isAboutOneCodelet() const {
    return llvm::is_contained({HostKind::Codelet, HostKind::Callsite, HostKind::Region},
                              directive.kind);
  }

  Arguments fail(const Location &location, const llvm::Twine &message) const {
    binding.diagnostics.error(location, message);
    return {};
  }

  static Arguments leftToRuntime(const Selector &selector, Scope scope) {
    Argument argument{.name = selector.kind == Selector::Kind::All ? "*" : selector.name,
                      .location = selector.location,
                      .scope = scope,
                      .labelName = scope == Scope::Label ? selector.label.text : ""};
    if (selector.kind != Selector::Kind::Range)
      return {argument};
    Arguments range;
    for (unsigned formal = selector.first; formal <= selector.last; ++formal)
      range.emplace_back(argument).formal = formal;
    return range;
  }

  static Arguments matchesIn(const Label &label, const Selector &selector) {
    auto named = label.signature.formalsByName.find(selector.name);
    Arguments matches;
    for (unsigned formal = 0; formal < label.signature.formals.size(); ++formal) {
      bool isNamed = named != label.signature.formalsByName.end() && named->second == formal;
      bool isInRange = selector.kind == Selector::Kind::Range && selector.first <= formal &&
                       formal <= selector.last;
      if (selector.kind == Selector::Kind::All || isNamed || isInRange)
        matches.push_back(argumentFor({&label, formal}, selector.location));
    }
    return matches;
  }

  /// `args[r]` may stand for `args[::r]`.
  bool namesResident(const Selector &selector) const {
    return selector.scope == Scope::Own && program.residentFor(subject.group, selector.name);
  }

  Arguments ofLabel(const Label &label, const Selector &selector, Scope scope) const {
    const Signature &signature = label.signature;
    if (!signature.areFormalsKnown)
      return leftToRuntime(selector, scope);
    std::string owner = label.region ? "the region" : inQuotes(signature.name);
    if (selector.kind == Selector::Kind::Range && selector.last >= signature.formals.size())
      return fail(selector.location, owner + " has no parameter " + llvm::Twine(selector.last) +
                                         "; it has " + llvm::Twine(signature.formals.size()) +
                                         ", counted from 0");
    Arguments matches = matchesIn(label, selector);
    if (!matches.empty() || selector.kind == Selector::Kind::All)
      return matches;
    if (namesResident(selector))
      return ofResidents(selector);
    return fail(selector.location, owner + " has no parameter " + inQuotes(selector.name));
  }

  Arguments ofSubject(const Selector &selector) const {
    if (subject.label)
      return ofLabel(*subject.label, selector, Scope::Own);
    return subject.labelName.empty() ? ofMembers(selector, Scope::Own)
                                     : leftToRuntime(selector, Scope::Own);
  }

  Arguments ofOtherLabel(const Selector &selector) const {
    const directive::Name &name = selector.label;
    if (isAboutOneCodelet())
      return fail(name.location, inQuotes(directive::keywordOf(directive.kind)) +
                                     " cannot speak for another label");
    const Label *outsider = nullptr;
    for (const Label &label : program.labels) {
      if (label.name == name.text && label.group == subject.group && !label.group.empty())
        return ofLabel(label, selector, Scope::Label);
      if (label.name == name.text)
        outsider = &label;
    }
    if (subject.label && subject.group.empty())
      return fail(name.location, describeLabel(subject.labelName) +
                                     " is in no group, so it cannot speak for " +
                                     inQuotes(name.text));
    if (outsider && !subject.group.empty())
      return fail(name.location,
                  describeLabel(name.text) + " is not in the group " + inQuotes(subject.group));
    return leftToRuntime(selector, Scope::Label);
  }

  Arguments ofMembers(const Selector &selector, Scope scope) const {
    Arguments matches;
    for (const Label &label : program.labels)
      if (!subject.group.empty() && label.group == subject.group)
        llvm::append_range(matches, matchesIn(label, selector));
    if (matches.empty() && namesResident(selector))
      return ofResidents(selector);
    bool isRange = selector.kind == Selector::Kind::Range;
    bool isMatched =
        selector.kind == Selector::Kind::All || llvm::any_of(matches, [&](const Argument &match) {
          return !isRange || match.formal == selector.last;
        });
    if (!isMatched && program.seesWholeGroup(subject.group)) {
      fail(selector.location,
           "no member of the group " + inQuotes(subject.group) + " has a parameter " +
               (isRange ? std::to_string(selector.last) : inQuotes(selector.name)));
      binding.diagnostics.note(program.groupNamed(subject.group)->location,
                               "if other files have members, move this directive to a header");
      return {};
    }
    llvm::append_range(matches, leftToRuntime(selector, scope));
    return matches;
  }

  Arguments ofResidents(const Selector &selector) const {
    if (subject.label && subject.group.empty())
      return fail(selector.location,
                  describeLabel(subject.labelName) + " is in no group, so it has no residents");
    bool isAll = selector.kind == Selector::Kind::All;
    Arguments matches;
    for (const Resident &resident : program.residents)
      if (resident.group == subject.group && (isAll || resident.parameter.name == selector.name))
        matches.push_back({.name = resident.parameter.name,
                           .location = selector.location,
                           .scope = Scope::Resident,
                           .resident = &resident});
    if (!isAll && matches.empty() && program.seesWholeGroup(subject.group) &&
        !binding.outline.lookUp(selector.name, binding.log.tokens.size()).isExternal)
      return fail(selector.location, "the group " + inQuotes(subject.group) + " has no resident " +
                                         inQuotes(selector.name));
    if (isAll || matches.empty())
      llvm::append_range(matches, leftToRuntime(selector, Scope::Resident));
    return matches;
  }

  const Binding &binding;
  const HostProgram &program;
  const HostDirective &directive;
  const Subject &subject;
};

Argument &entryFor(Argument selected, Arguments &arguments) {
  auto key = [](const Argument &a) { return std::tie(a.scope, a.labelName, a.name, a.formal); };
  auto found = llvm::find_if(arguments, [&](const Argument &a) { return key(a) == key(selected); });
  return found == arguments.end() ? arguments.emplace_back(std::move(selected)) : *found;
}

/// A transfer with no bare clause can only mean what it gives properties.
bool lists(const HostDirective &directive, const ArgumentClause &clause) {
  if (llvm::is_contained({HostKind::Allocate, HostKind::Free, HostKind::Synchronize},
                         directive.kind))
    return clause.isBare || clause.selectors.front().scope == Scope::Data;
  if (directive.kind != HostKind::AdvancedLoad && directive.kind != HostKind::DelegatedStore)
    return false;
  return clause.isBare || llvm::none_of(directive.arguments, std::mem_fn(&ArgumentClause::isBare));
}

/// What only an array can have, `*` gives only to arrays.
void addFromStar(Argument &argument, const ArgumentClause &clause, bool isListed) {
  argument.properties.add(clause.properties);
  const Parameter *parameter = argument.parameter();
  (parameter ? argument.isUnderStar : argument.isListed) |= isListed;
  if (parameter && !parameter->isArray) {
    argument.properties.section.reset();
    argument.properties.isMirror.reset();
  }
}

} // namespace

Arguments selectArguments(const Binding &binding, const HostDirective &directive,
                          llvm::ArrayRef<ArgumentClause> clauses, const Subject &subject) {
  Resolver resolver(binding, directive, subject);
  Arguments open;
  Arguments inSight;
  Arguments members;
  Arguments named;
  for (bool forAll : {true, false})
    for (const ArgumentClause &clause : clauses)
      for (const Selector &selector : clause.selectors) {
        if (forAll != (selector.kind == Selector::Kind::All))
          continue;
        bool isListed = lists(directive, clause);
        Arguments selected = resolver.resolve(selector);
        // The runtime takes `*` more leniently than a list, and includes the hidden arguments.
        if (forAll && isListed && llvm::all_of(selected, std::mem_fn(&Argument::parameter))) {
          bool isOwn = selector.scope != Scope::Label || selector.label.text == subject.labelName;
          entryFor({.name = "*",
                    .location = selector.location,
                    .scope = isOwn ? Scope::Own : Scope::Label,
                    .labelName = isOwn ? "" : selector.label.text},
                   open)
              .isListed = true;
        }
        for (const Argument &item : selected) {
          Argument &argument = entryFor(item, item.member        ? members
                                              : item.parameter() ? inSight
                                                                 : open);
          checkSizeRank(clause.properties.size, argument, binding);
          if (forAll) {
            addFromStar(argument, clause, isListed);
            continue;
          }
          directive::ArgumentProperties &byName = entryFor(item, named).properties;
          checkAgreement(item, byName, clause.properties, binding);
          byName.add(clause.properties);
          argument.isListed |= isListed;
          argument.properties.add(clause.properties);
        }
      }
  llvm::append_range(open, inSight);
  sortMembers(members);
  llvm::append_range(open, members);
  return open;
}

} // namespace hmppc::frontend
