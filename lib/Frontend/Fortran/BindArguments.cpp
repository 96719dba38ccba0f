// What the items of `args[...]` and `data[...]` select.

#include "Labels.h"

namespace hmppc::fortran {
namespace {

using directive::ArgumentClause;
using directive::HostDirective;
using directive::HostKind;
using directive::Selector;
using Reach = directive::Scope;
using Arguments = std::vector<Argument>;

std::string nameOf(const Selector &selector) {
  std::string name = selector.kind == Selector::Kind::All ? "*" : selector.name;
  for (const directive::MemberStep &step : selector.members)
    name += "%" + step.name.text;
  return name;
}

/// A transfer with no bare clause can only mean what it gives properties.
bool lists(const HostDirective &directive, const ArgumentClause &clause) {
  if (directive.kind == HostKind::AdvancedLoad || directive.kind == HostKind::DelegatedStore)
    return clause.isBare ||
           llvm::none_of(directive.arguments, std::mem_fn(&ArgumentClause::isBare));
  return llvm::is_contained({HostKind::Allocate, HostKind::Free, HostKind::Synchronize},
                            directive.kind) &&
         (clause.isBare || clause.selectors.front().scope == Reach::Data);
}

class Resolver {
public:
  Resolver(const HostProgram &host, const std::string &group, const std::string &labelName,
           const Label *subject, Diagnostics &diagnostics)
      : host(host), group(group), labelName(labelName), subject(subject), diagnostics(diagnostics) {
  }

  /// What only the runtime can resolve comes first.
  Arguments resolve(const Selector &selector) const {
    if (selector.scope == Reach::Data)
      return {{.scope = Reach::Data, .name = selector.name, .data = selector.data}};
    if (selector.scope == Reach::Resident)
      return ofResidents(selector, /*mayBeElsewhere=*/true);
    const bool isOwn = selector.scope == Reach::Own || selector.label.text == labelName ||
                       (selector.scope == Reach::Any && subject && group.empty());
    const std::string wanted = isOwn ? labelName : selector.label.text;
    const Label *only = isOwn && selector.scope != Reach::Any ? subject : nullptr;
    Arguments matches;
    for (const Label &label : host.labels) {
      const bool isMember = !group.empty() && label.group == group;
      const bool isNamed = isMember && selector.scope == Reach::Label && label.name == wanted;
      if (isNamed && !only)
        only = &label;
      if (&label == only || (!only && isMember && (wanted.empty() || selector.scope == Reach::Any)))
        llvm::append_range(matches, matchesIn(label, selector));
    }
    if (Arguments residents = ofResidents(selector, false);
        matches.empty() && !residents.empty() && selector.kind == Selector::Kind::Named)
      return residents;
    if (only && selector.kind != Selector::Kind::All) {
      check(*only, selector, matches);
      return matches;
    }
    Arguments result = leftToRuntime(
        selector, isOwn && selector.scope != Reach::Any ? Reach::Own : selector.scope);
    llvm::append_range(result, matches);
    return result;
  }

private:
  static Arguments leftToRuntime(const Selector &selector, Reach reach) {
    Argument argument{.scope = reach, .labelName = selector.label.text, .name = nameOf(selector)};
    if (selector.kind != Selector::Kind::Range)
      return {argument};
    Arguments range;
    for (unsigned index = selector.first; index <= selector.last; ++index)
      range.emplace_back(argument).index = index;
    return range;
  }

  /// A structure stands for all of its components that travel apart.
  Arguments matchesIn(const Label &label, const Selector &selector) const {
    const std::string name = nameOf(selector);
    Arguments matches;
    for (auto [index, parameter] : llvm::enumerate(label.namedParameters())) {
      const size_t position = label.code.isRegion ? index : parameter.position;
      const bool isSelected =
          selector.kind == Selector::Kind::Range
              ? selector.first <= position && position <= selector.last
              : name == "*" || parameter.name == name || parameter.name.starts_with(name + "%");
      if (isSelected)
        matches.push_back({.scope = &label == subject ? Reach::Own : Reach::Label,
                           .labelName = label.name,
                           .name = parameter.name,
                           .label = &label,
                           .parameter = &parameter});
    }
    return matches;
  }

  void check(const Label &label, const Selector &selector, const Arguments &matches) const {
    const OffloadedCode &code = label.code;
    const std::string owner = code.isRegion ? "the region" : "'" + code.name + "'";
    const size_t count =
        code.isRegion ? label.namedParameters().size() : code.scope->dummies.size();
    if (selector.kind == Selector::Kind::Range) {
      if (selector.last >= count)
        diagnostics.error(selector.location, owner + " has no parameter " +
                                                 llvm::Twine(selector.last) + "; it has " +
                                                 llvm::Twine(count) + ", counted from 0");
      return;
    }
    if (matches.empty() && !namesUnusedData(label, selector))
      diagnostics.error(selector.location, owner + " has no parameter '" + nameOf(selector) + "'");
  }

  /// A component that the body leaves alone, or a variable that a refused region did not reach.
  static bool namesUnusedData(const Label &label, const Selector &selector) {
    const Entity *entity = label.code.scope->lookUp(selector.name);
    for (const directive::MemberStep &step : selector.members) {
      if (!entity || !entity->type.derived)
        return false;
      const std::vector<const Entity *> &components = entity->type.derived->components;
      auto found = std::ranges::find(components, step.name.text, &Entity::name);
      entity = found == components.end() ? nullptr : *found;
    }
    const bool isCutShort =
        label.code.isRegion && std::holds_alternative<Refusal>(label.imported.body);
    return entity && (isCutShort || !selector.members.empty());
  }

  Arguments ofResidents(const Selector &selector, bool mayBeElsewhere) const {
    const bool isAll = selector.kind == Selector::Kind::All;
    Arguments matches;
    for (const Resident &resident : host.residents)
      if (resident.group == group && (isAll || resident.entity->name == selector.name))
        matches.push_back(
            {.scope = Reach::Resident, .name = resident.entity->name, .resident = &resident});
    if (mayBeElsewhere && (isAll || matches.empty()))
      matches.insert(matches.begin(), leftToRuntime(selector, Reach::Resident).front());
    return matches;
  }

  const HostProgram &host;
  const std::string &group;
  const std::string &labelName;
  const Label *subject;
  Diagnostics &diagnostics;
};

void checkSection(const Argument &argument, Diagnostics &diagnostics) {
  const std::optional<directive::Section> &section = argument.properties.section;
  const Entity *entity = argument.entity();
  if (!section)
    return;
  const size_t rank = !section->whole.empty()             ? section->whole.size()
                      : !argument.properties.size.empty() ? argument.properties.size.size()
                      : entity                            ? entity->bounds.size()
                                                          : section->ranges.size();
  if (rank != section->ranges.size())
    diagnostics.error(section->location, "'" + argument.name + "' has rank " + llvm::Twine(rank) +
                                             ", but this section has " +
                                             llvm::Twine(section->ranges.size()));
}

} // namespace

const Entity *Argument::entity() const {
  if (resident)
    return resident->entity;
  return parameter && !parameter->path.empty() ? parameter->path.back() : nullptr;
}

Arguments selectArguments(const HostDirective &directive, const HostProgram &host,
                          const std::string &group, const std::string &labelName,
                          const Label *label, Diagnostics &diagnostics) {
  const Resolver resolver(host, group, labelName, label, diagnostics);
  Arguments arguments;
  auto add = [&](const Argument &item, const ArgumentClause &clause, bool isFromStar) {
    auto key = [](const Argument &a) { return std::tie(a.scope, a.labelName, a.name, a.index); };
    auto known = llvm::find_if(arguments, [&](const Argument &a) { return key(a) == key(item); });
    Argument &argument = known == arguments.end() ? arguments.emplace_back(item) : *known;
    // The runtime takes `*` more leniently than a list.
    const bool isCovered = isFromStar && item.name != "*";
    (isCovered ? argument.isUnderStar : argument.isListed) |= lists(directive, clause);
    argument.properties.add(clause.properties);
    if (isFromStar && label && (!item.entity() || item.entity()->bounds.empty())) {
      argument.properties.section.reset();
      argument.properties.isMirror.reset();
    }
  };
  // What is said of a name overrides what is said of all.
  for (const bool isOfAll : {true, false})
    for (const ArgumentClause &clause : directive.arguments)
      for (const Selector &selector : clause.selectors)
        if (isOfAll == (selector.kind == Selector::Kind::All))
          for (const Argument &item : resolver.resolve(selector))
            add(item, clause, isOfAll);
  for (const Argument &argument : arguments)
    checkSection(argument, diagnostics);
  return arguments;
}

} // namespace hmppc::fortran
