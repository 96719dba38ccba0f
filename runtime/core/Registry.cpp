#include "core/Registry.h"

#include "core/Lasting.h"
#include "core/Scheduler.h"
#include "core/Settings.h"
#include "porting/Findings.h"
#include "porting/Ledger.h"
#include "porting/Tuner.h"

#include <cstdlib>
#include <utility>

namespace hmpprt {
namespace {

bool areCopies(const hmpprt_codelet &a, const hmpprt_codelet &b) {
  return std::string_view(a.group) == b.group && a.digest && b.digest &&
         std::string_view(a.digest) == b.digest;
}

/// Keeps those that are preferred, if there are any.
template <class IsPreferred> void prefer(std::vector<Binding *> &found, IsPreferred isPreferred) {
  auto isOther = [&](const Binding *binding) { return !isPreferred(binding->codelet); };
  if (!std::ranges::all_of(found, isOther))
    std::erase_if(found, isOther);
}

Scope scopeOf(Binding *binding) {
  if (!binding)
    return {};
  binding->label.group.resolve();
  return {&binding->label.group, &binding->label, {&binding->label}};
}

} // namespace

Registry &registry() {
  return lasting<Registry>();
}

Registry::Registry() {
  startTrace();
  startTuning();
  startFindings();
  std::atexit([] { registry().finish(); });
}

Group &Registry::groupNamed(const std::string &name) {
  if (name.empty())
    return groups.emplace_back(name);
  Group *&group = namedGroups[name];
  if (!group)
    group = &groups.emplace_back(name);
  return *group;
}

Binding &Registry::add(const hmpprt_codelet &codelet) {
  Binding *&binding = byCodelet[&codelet];
  if (binding)
    return *binding;
  byLiterals.clear();
  auto [begin, end] = byLabel.equal_range(std::string_view(codelet.label));
  for (auto entry = begin; entry != end; ++entry) {
    Label &label = entry->second->label;
    if (areCopies(label.codelet, codelet))
      return *(binding = &label.group.addBinding(codelet, label));
  }
  Group &group = groupNamed(codelet.group);
  binding = &group.addBinding(codelet, group.addLabel(codelet));
  byLabel.emplace(codelet.label, binding);
  return *binding;
}

void Registry::add(const hmpprt_group &group) {
  groupNamed(group.name).add(group);
}

Binding *Registry::lookUp(const hmpprt_directive &directive) {
  std::string_view group = directive.group;
  std::vector<Binding *> found;
  auto [begin, end] = byLabel.equal_range(std::string_view(directive.label));
  for (auto entry = begin; entry != end; ++entry) {
    const hmpprt_codelet &codelet = entry->second->codelet;
    bool isFunction =
        !directive.function ||
        (!codelet.is_static && std::string_view(codelet.function) == directive.function);
    if (isFunction && (group.empty() || group == codelet.group))
      found.push_back(entry->second);
  }
  prefer(found, [&](const hmpprt_codelet &codelet) { return group == codelet.group; });
  prefer(found, [](const hmpprt_codelet &codelet) { return !codelet.is_static; });
  if (found.size() > 1)
    stop(directive.position,
         text("label '", directive.label, "' is ambiguous: it has codelets at ",
              spell(found[0]->codelet.position), " and ", spell(found[1]->codelet.position)));
  return found.empty() ? nullptr : found.front();
}

Binding *Registry::findCodelet(const hmpprt_directive &directive) {
  if (directive.codelet)
    return &add(*directive.codelet);
  auto [entry, isNew] =
      byLiterals.try_emplace({directive.group, directive.label, directive.function}, nullptr);
  if (isNew)
    entry->second = lookUp(directive);
  return entry->second;
}

Scope Registry::scopeOfMany(std::string_view group) {
  Scope scope;
  if (auto found = namedGroups.find(group); found != namedGroups.end()) {
    scope.group = found->second;
    scope.group->resolve();
    for (Label &label : scope.group->labels)
      scope.labels.push_back(&label);
  } else if (group.empty()) {
    auto [begin, end] = byLabel.equal_range(group);
    for (auto entry = begin; entry != end; ++entry)
      if (entry->second->label.group.name.empty())
        scope.labels.push_back(&entry->second->label);
  }
  return scope;
}

Scope Registry::findScope(const hmpprt_directive &directive) {
  if (directive.codelet || *directive.label)
    return scopeOf(findCodelet(directive));
  return scopeOfMany(directive.group);
}

Scope Registry::findScope(const char *group, const char *label) {
  hmpprt_directive directive = {};
  directive.group = group ? group : "";
  directive.label = label ? label : "";
  return *directive.label ? scopeOf(lookUp(directive)) : scopeOfMany(directive.group);
}

Placement Registry::placementForMirrors() {
  Placement first;
  for (Group &group : groups) {
    for (Label &label : group.labels) {
      auto isMirror = [](const Argument &formal) { return formal.isMirror({}); };
      if (label.codelet.code && std::ranges::any_of(label.formals, isMirror))
        return group.placement(&label);
      if (label.codelet.code && !first.codelet)
        first = group.placement(&label);
    }
  }
  return first;
}

void Registry::noteUndefined(const hmpprt_directive &directive, Use use) {
  std::string name = *directive.label ? text("the label '", directive.label, "'")
                                      : text("the group '", directive.group, "'");
  Undefined &entry = undefined.try_emplace(name, Undefined{directive.position}).first->second;
  entry.servesMirrors |= use == Use::Mirror;
  if (use != Use::Callsite)
    return;
  if (!std::exchange(entry.isCalled, true)) {
    std::string cause = text("no file was compiled with both the body and the directive of "
                             "codelet '",
                             directive.label, "'");
    if (settings().forbidsFallback)
      stop(directive.position, text(settings().fallbackBan(), ", but ", cause));
    warn(directive.position, cause + ", so it runs on the host");
  }
  // The caller makes the call, so its length is not known.
  Time time = now();
  const char *function = directive.function ? directive.function : directive.label;
  record({Activity::Host, function, HMPPRT_CPU, directive.position, {time, time}, 1});
}

void Registry::finish() {
  if (getpid() != process)
    return;
  Lock lock = scheduler().lock();
  scheduler().waitForAll(lock);
  for (const auto &[name, entry] : undefined)
    if (!entry.isCalled && !entry.servesMirrors)
      warn(entry.firstUse, text("no codelet has ", name, ", so its directives did nothing"));
  for (Group &group : groups)
    group.warnOfUnmatchedMaps();
  if (settings().isChecking)
    ledger().report();
  finishTuning();
  finishTrace();
}

} // namespace hmpprt
