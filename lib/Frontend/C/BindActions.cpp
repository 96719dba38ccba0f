#include "ClauseChecks.h"

#include <set>

namespace hmppc::frontend {
namespace {

using directive::HostDirective;
using directive::HostKind;
using directive::Scope;
using directive::Selector;

constexpr HostKind actionKinds[] = {
    HostKind::Callsite,     HostKind::Region,         HostKind::Acquire,
    HostKind::Allocate,     HostKind::Free,           HostKind::Release,
    HostKind::AdvancedLoad, HostKind::DelegatedStore, HostKind::Synchronize};

Subject subjectFor(const Label &label) {
  return {label.group, label.name, &label};
}

std::vector<const Selector *> selectorsOf(const HostDirective &directive) {
  std::vector<const Selector *> selectors;
  for (const directive::ArgumentClause &clause : directive.arguments)
    for (const Selector &selector : clause.selectors)
      selectors.push_back(&selector);
  return selectors;
}

/// A region is taken to call itself with its variables.
Call callOfRegion(const Label &label) {
  TokenIndex first = label.regionDirective->nextToken;
  Call call{.callee = label.signature.name, .calleeToken = first, .openingParenthesis = first};
  for (auto [formal, capture] : llvm::zip_first(label.signature.formals, label.region->captures)) {
    std::string text = capture.kind == Capture::Kind::Extent
                           ? capture.value
                           : (formal.isResult ? "&" : "") + formal.fullName();
    directive::Tokens tokens = directive::tokenize(text, label.location);
    call.actuals.push_back({.text = {tokens, tokens}, .promoted = formal});
  }
  return call;
}

class ActionBinder {
public:
  explicit ActionBinder(Binding &binding)
      : binding(binding), program(binding.program), diagnostics(binding.diagnostics) {}

  void run() {
    for (const PlacedDirective *placed : binding.directivesOf(actionKinds))
      bindAction(*placed);
    for (const Action &action : program.actions)
      for (const Argument &argument : action.arguments)
        checkSection(action, argument, binding);
  }

private:
  using Labels = std::vector<const Label *>;

  Labels labelsWhere(llvm::function_ref<bool(const Label &)> test) const {
    Labels found;
    for (const Label &label : program.labels)
      if (test(label))
        found.push_back(&label);
    return found;
  }

  void bindAction(const PlacedDirective &placed) {
    const HostDirective &directive = *placed.parsed.host;
    const StatementPlace *statement = binding.placeOf(placed);
    if (!statement)
      return;
    Action action{.placed = &placed, .statement = *statement};
    std::optional<Subject> subject = subjectOf(action);
    if (!subject)
      return;
    action.label = subject->label;
    action.group = subject->group;
    action.labelName = subject->labelName;
    action.arguments = selectArguments(binding, directive, directive.arguments, *subject);
    checkExpressions(action, binding);
    if (action.is(HostKind::Region))
      action.calls.push_back(callOfRegion(*action.label));
    else if (action.is(HostKind::Callsite))
      bindCalls(action);
    program.actions.push_back(std::move(action));
  }

  /// Nothing after an error.
  std::optional<Subject> subjectOf(const Action &action) const {
    const HostDirective &directive = action.directive();
    if (action.is(HostKind::Region))
      return subjectFor(
          *labelsWhere([&](auto &l) { return l.regionDirective == action.placed; })[0]);
    if (action.is(HostKind::Callsite))
      return subjectOfCallsite(action);
    if (!directive.label.text.empty())
      return subjectNamed(directive.group.text, directive.label);
    if (!directive.group.text.empty())
      return Subject{directive.group.text};
    return impliedSubject(action);
  }

  /// With no group, a label may be in any, but one that is in none comes first.
  Labels labelsNamed(llvm::StringRef group, llvm::StringRef name) const {
    Labels exact = labelsWhere([&](auto &l) { return l.name == name && l.group == group; });
    return exact.empty() && group.empty() ? labelsWhere([&](auto &l) { return l.name == name; })
                                          : exact;
  }

  std::optional<Subject> subjectNamed(const std::string &group, const directive::Name &name) const {
    Labels found = labelsNamed(group, name.text);
    if (found.size() == 1)
      return subjectFor(*found.front());
    if (found.size() > 1) {
      diagnostics.error(name.location, describeLabel(name.text) + " is in the groups " +
                                           inQuotes(found[0]->group) + " and " +
                                           inQuotes(found[1]->group) + "; name one");
      return std::nullopt;
    }
    if (Labels outsiders = labelsNamed("", name.text); !outsiders.empty()) {
      diagnostics.error(name.location,
                        describeLabel(name.text) + " is not in the group " + inQuotes(group));
      diagnostics.note(outsiders.front()->location, "it is declared here");
      return std::nullopt;
    }
    if (group.empty() && program.groupNamed(name.text))
      return Subject{name.text};
    return Subject{group, name.text};
  }

  std::optional<Subject> impliedSubject(const Action &action) const {
    std::vector<const Selector *> selectors = selectorsOf(action.directive());
    if (!selectors.empty() &&
        llvm::all_of(selectors, [](const Selector *s) { return s->scope == Scope::Data; }))
      return Subject{};
    for (const Selector *selector : selectors) {
      if (selector->scope == Scope::Label)
        return subjectNamed("", selector->label);
      for (const Resident &resident : program.residents)
        if (selector->scope == Scope::Resident && resident.parameter.name == selector->name)
          return Subject{resident.group};
    }
    if (const Label *label = nearestUnlabelled(action))
      return subjectFor(*label);
    if (program.groupNamed(unnamedGroup))
      return Subject{unnamedGroup.str()};
    return program.groups.size() == 1 ? Subject{program.groups.front().name} : Subject{};
  }

  /// Each region with no label is a codelet of its own. A directive that prepares a run means the
  /// next one in the text, and any other the previous one.
  const Label *nearestUnlabelled(const Action &action) const {
    Labels codelets = labelsWhere([](auto &l) { return l.name.empty() && !l.region; });
    const Label *codelet = codelets.empty() ? nullptr : codelets.front();
    const Label *previous = nullptr;
    const Label *next = nullptr;
    for (const PlacedDirective *run :
         binding.directivesOf({HostKind::Callsite, HostKind::Region})) {
      const HostDirective &directive = *run->parsed.host;
      if (!directive.label.text.empty() || !directive.group.text.empty())
        continue;
      Labels regions = labelsWhere([&](auto &l) { return l.regionDirective == run; });
      const Label *label = regions.empty() ? codelet : regions.front();
      if (!label || !label->name.empty())
        continue;
      if (run < action.placed)
        previous = label;
      else if (!next)
        next = label;
    }
    bool prepares = action.is(HostKind::Acquire) || action.is(HostKind::Allocate) ||
                    action.is(HostKind::AdvancedLoad);
    const Label *nearest = (prepares && next) || !previous ? next : previous;
    return nearest ? nearest : codelet;
  }

  /// What the group and the label leave open, the function that is called decides.
  std::optional<Subject> subjectOfCallsite(const Action &action) const {
    const HostDirective &directive = action.directive();
    const std::string &group = directive.group.text;
    Labels found = labelsNamed(group, directive.label.text);
    llvm::erase_if(found, [](const Label *label) { return label->region && label->name.empty(); });
    if (found.empty() && directive.label.text.empty())
      found =
          labelsWhere([&](auto &l) { return !l.region && (group.empty() || l.group == group); });
    else if (found.size() == 1 && !found.front()->region)
      return subjectFor(*found.front());
    else if (found.empty() && !subjectNamed(group, directive.label))
      return std::nullopt;

    llvm::erase_if(found, [&](const Label *label) {
      return label->region || llvm::none_of(callsAfter(action, *label), [&](const Call &call) {
               return call.isOf(label->signature);
             });
    });
    if (found.size() == 1)
      return subjectFor(*found.front());
    if (found.size() > 1)
      diagnostics.error(placeOfLabel(directive),
                        "this 'callsite' fits several codelets; give its group and its label");
    else if (directive.label.text.empty())
      diagnostics.error(directive.location,
                        "'callsite' must be followed by a call of a codelet" +
                            (group.empty() ? "" : " of the group " + inQuotes(group)));
    else
      diagnostics.error(placeOfLabel(directive),
                        "no 'codelet' directive in this file or its headers has " +
                            describeLabel(directive.label.text));
    return std::nullopt;
  }

  std::vector<Call> callsAfter(const Action &action, const Label &label) const {
    TokenIndex first = action.placed->nextToken;
    TokenIndex last = action.statement.lastToken;
    std::vector<Call> calls = binding.outline.callsBetween(first, last);
    if (action.statement.isBlockEnd ||
        llvm::any_of(calls, [&](const Call &call) { return call.isOf(label.signature); }))
      return calls;
    // The call may be in a later statement of the macro that follows.
    return binding.outline.callsBetween(first, std::max(last, binding.log.endOfExpansion(first)));
  }

  void bindCalls(Action &action) {
    const std::string &function = action.label->signature.name;
    std::vector<Call> calls = callsAfter(action, *action.label);
    llvm::copy_if(calls, std::back_inserter(action.calls),
                  [&](const Call &call) { return call.isOf(action.label->signature); });
    if (calls.empty())
      return binding.failOnCode(*action.placed, action.directive().location,
                                "'callsite' must be followed by a call of " + inQuotes(function));
    if (action.calls.empty())
      return binding.failOnCode(
          *action.placed, binding.log.token(calls.front().calleeToken).location,
          describeLabel(action.label->name) + " belongs to " + inQuotes(function) +
              ", but its callsite calls " +
              (calls.front().callee.empty() ? "through a pointer"
                                            : inQuotes(calls.front().callee)));
    for (const Call &call : action.calls)
      checkCall(action, call);
  }

  void checkCall(const Action &action, const Call &call) {
    const Signature &signature = action.label->signature;
    Location location = binding.log.token(call.calleeToken).location;
    if (!claimedCalls.insert(call.calleeToken).second)
      diagnostics.error(action.directive().location, "this call already has a 'callsite'");
    if (call.isValueUsed && (action.directive().isAsynchronous || action.label->isAsynchronous))
      diagnostics.error(location, "an asynchronous callsite returns at once, so its value cannot "
                                  "be used; pass the result through an argument");
    for (const Actual &actual : call.actuals)
      for (const directive::Token *name : freeNames(actual.text.expanded))
        if (actual.isDefault && binding.outline.lookUp(name->text, call.calleeToken).isLocal)
          diagnostics.error(location, inQuotes(name->text) +
                                          " is hidden here, and a default argument "
                                          "names it; pass that argument");
    if (signature.areFormalsKnown && !signature.isVariadic &&
        call.actuals.size() != signature.formals.size())
      diagnostics.error(location, inQuotes(signature.name) + " takes " +
                                      llvm::Twine(signature.formals.size()) +
                                      (signature.formals.size() == 1 ? " argument" : " arguments") +
                                      ", not " + llvm::Twine(call.actuals.size()));
  }

  Binding &binding;
  HostProgram &program;
  Diagnostics &diagnostics;
  std::set<TokenIndex> claimedCalls;
};

} // namespace

void bindActions(Binding &binding) {
  ActionBinder(binding).run();
}

} // namespace hmppc::frontend
