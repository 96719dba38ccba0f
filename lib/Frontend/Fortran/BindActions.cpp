// What each directive that runs is addressed to.

#include "Labels.h"

namespace hmppc::fortran {
namespace {

using directive::HostDirective;
using directive::HostKind;

bool calls(const Call &call, const Label &label) {
  return !label.code.isRegion &&
         (call.callee ? call.callee == label.code.scope : call.name == label.code.name);
}

class ActionBinder {
public:
  ActionBinder(HostProgram &host, Diagnostics &diagnostics)
      : host(host), diagnostics(diagnostics) {}

  void run() {
    for (Action &action : host.actions) {
      if (action.is(HostKind::Region))
        address(action, *action.label);
      else if (action.is(HostKind::Callsite))
        bindCallsite(action);
    }
    for (Action &action : host.actions) {
      if (!action.is(HostKind::Region) && !action.is(HostKind::Callsite))
        findSubject(action);
      action.arguments = selectArguments(action.directive(), host, action.group, action.labelName,
                                         action.label, diagnostics);
    }
  }

private:
  static void address(Action &action, const Label &label) {
    action.label = &label;
    action.group = label.group;
    action.labelName = label.name;
  }

  /// With no group, a label may be in any.
  std::vector<const Label *> labelsNamed(const std::string &group, const std::string &name) const {
    std::vector<const Label *> found;
    for (const Label &label : host.labels)
      if ((name.empty() || label.name == name) && (group.empty() || label.group == group))
        found.push_back(&label);
    return found;
  }

  void bindCallsite(Action &action) {
    const HostDirective &directive = action.directive();
    action.group = directive.group.text;
    action.labelName = directive.label.text;
    const Statement *statement = action.callingStatement();
    if (!statement || statement->calls.empty())
      return diagnostics.error(
          directive.location,
          "'callsite' must be followed by a CALL, or by an assignment or output "
          "statement that calls a function");
    if (!statement->targets.empty())
      return diagnostics.error(statement->location,
                               "a callsite's statement must not jump to a label");
    const std::vector<const Label *> candidates = labelsNamed(action.group, action.labelName);
    for (const Call &call : statement->calls)
      for (const Label *label : candidates)
        if (calls(call, *label) && (!action.label || label->name.empty())) {
          address(action, *label);
          action.call = &call;
        }
    if (action.label)
      return;
    action.call = &statement->calls.front();
    if (!candidates.empty() && !action.labelName.empty() && candidates.front()->isDefinedHere)
      diagnostics.error(statement->location, "the label '" + action.labelName + "' belongs to '" +
                                                 candidates.front()->code.name +
                                                 "', but its callsite calls '" + action.call->name +
                                                 "'");
  }

  void findSubject(Action &action) {
    const HostDirective &directive = action.directive();
    action.group = directive.group.text;
    if (!directive.label.text.empty())
      return findNamed(action, directive.label);
    if (!action.group.empty())
      return;
    bool namesOnlyData = !directive.arguments.empty();
    for (const directive::ArgumentClause &clause : directive.arguments)
      for (const directive::Selector &selector : clause.selectors) {
        namesOnlyData &= selector.scope == directive::Scope::Data;
        if (selector.scope == directive::Scope::Label)
          return findNamed(action, selector.label);
        for (const Resident &resident : host.residents)
          if (selector.scope == directive::Scope::Resident &&
              resident.entity->name == selector.name)
            action.group = resident.group;
      }
    if (namesOnlyData || !action.group.empty())
      return;
    if (const Label *label = nearestUnlabelled(action))
      address(action, *label);
    else if (host.groups.size() == 1)
      action.group = host.groups.begin()->first;
  }

  void findNamed(Action &action, const directive::Name &name) {
    const std::vector<const Label *> found = labelsNamed(action.group, name.text);
    if (found.size() > 1 && found[0]->group != found[1]->group)
      diagnostics.error(name.location, "the label '" + name.text + "' is in the groups '" +
                                           found[0]->group + "' and '" + found[1]->group +
                                           "'; name one");
    if (!found.empty())
      address(action, *found.back());
    else if (action.group.empty() && host.groups.contains(name.text))
      action.group = name.text;
    else
      action.labelName = name.text;
  }

  /// A directive that prepares a run means the next one in the text, and any other the previous.
  const Label *nearestUnlabelled(const Action &action) const {
    const Label *previous = nullptr;
    const Label *next = nullptr;
    for (const Action &run : host.actions) {
      if (!run.runsCodelet() || !run.label || !run.label->name.empty())
        continue;
      if (&run < &action)
        previous = run.label;
      else if (!next)
        next = run.label;
    }
    const bool prepares = action.is(HostKind::Acquire) || action.is(HostKind::Allocate) ||
                          action.is(HostKind::AdvancedLoad);
    return (prepares && next) || !previous ? next : previous;
  }

  HostProgram &host;
  Diagnostics &diagnostics;
};

} // namespace

const Statement *Action::callingStatement() const {
  if (next && next->kind == Statement::Kind::If && next->isOneLine)
    return &next->bodies.front().statements.front();
  return next;
}

void bindActions(HostProgram &host, Diagnostics &diagnostics) {
  ActionBinder(host, diagnostics).run();
}

} // namespace hmppc::fortran
