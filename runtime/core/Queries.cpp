// The functions of hmpp.h.

#include "core/Buffer.h"
#include "core/MirrorRules.h"
#include "core/Registry.h"
#include "core/Scheduler.h"
#include "core/Settings.h"
#include "core/TableRules.h"
#include "core/TransferRules.h"
#include "hmpp/hmpp.h"
#include "porting/Ledger.h"

#include <strings.h>

using namespace hmpprt;

namespace {

/// Brings the plan's buffer up to date on its device, and hands it to the program.
hmpp_buffer expose(Lock &lock, Contents &contents, ArgumentPlan argument, Placement placement,
                   long offset, const Argument *table = nullptr) {
  std::shared_ptr<Buffer> buffer = argument.buffer;
  Span window = argument.window;
  contents.planDebts(argument, window);
  if (table)
    attachRows(argument, *table);
  contents.noteExposed();
  if (settings().isChecking)
    ledger().noteExposed(buffer);
  // The program may do anything with it, so this follows all earlier work on it.
  argument.written = window;
  scheduler().run(lock, {{{}, placement, nullptr, {std::move(argument)}}, &registry().unlabelled});
  lock.unlock();
  buffer->requireIntact({}, window);
  Buffer::Exposure exposure = buffer->expose({});
  return {exposure.origin + offset, static_cast<unsigned long>(window.end - offset),
          exposure.stream, nameOf(exposure.device->target), exposure.device->ordinal};
}

hmpp_buffer exposeMirror(Lock &lock, const std::byte *host) {
  Mirror *mirror = mirrors().find(host);
  if (!mirror)
    return {};
  ArgumentPlan plan;
  plan.name = mirror->name;
  attachMirror(plan, *mirror);
  return expose(lock, mirror->contents, std::move(plan), mirror->home, host - mirror->host);
}

hmpp_buffer exposeSelected(const char *group, const char *label, const hmpprt_selector &selector) {
  Lock lock = scheduler().lock();
  Scope scope = registry().findScope(group, label);
  Group *owner = scope.labels.empty() ? scope.group : &scope.labels.front()->group;
  if (!owner || !selector.name)
    return {};
  Argument *found = nullptr;
  auto consider = [&](Argument &argument, Label *) {
    if (!found || !found->slot->contents.buffer())
      found = &argument;
  };
  owner->forEachSelected(selector, scope.label, consider);
  owner->forEachMember(selector, scope.label,
                       [&](Argument &member, Label &, Relation how, Label &) {
                         if (how == Relation::Names)
                           consider(member, nullptr);
                       });
  if (!found)
    return {};
  Slot &slot = *found->slot;
  if (!slot.contents.buffer())
    return found->isMirror({}) ? exposeMirror(lock, slot.state.latestAddress.value_or(nullptr))
                               : hmpp_buffer();
  ArgumentPlan plan;
  found->introduce(plan, nullptr);
  slot.contents.attach(plan, found->subject, slot.contents.window());
  planScalarUpload(plan, slot.state);
  slot.state.scalar.clear();
  return expose(lock, slot.contents, std::move(plan), owner->placement(scope.label), 0,
                found->parameter.table ? found : nullptr);
}

} // namespace

hmpp_buffer hmpp_argument_buffer(const char *group, const char *label, const char *argument) {
  return exposeSelected(group, label, {HMPPRT_SCOPE_OWN, nullptr, argument, 0});
}

hmpp_buffer hmpp_resident_buffer(const char *group, const char *variable) {
  return exposeSelected(group, nullptr, {HMPPRT_SCOPE_RESIDENT, nullptr, variable, 0});
}

hmpp_buffer hmpp_mirror_buffer(const void *host) {
  Lock lock = scheduler().lock();
  return exposeMirror(lock, asBytes(host));
}

const char *hmpp_target(const char *group, const char *label) {
  Lock lock = scheduler().lock();
  Scope scope = registry().findScope(group, label);
  if (scope.labels.empty())
    return nullptr;
  Placement placement = scope.labels.front()->group.placement(scope.label);
  if (!placement.codelet || (scope.label && !scope.label->codelet.code))
    return "host";
  lock.unlock();
  return nameOf(placement.acquire(placement.codelet->position).target);
}

int hmpp_device_count(const char *target) {
  for (hmpprt_target known : Targets)
    if (target && strcasecmp(target, nameOf(known)) == 0)
      return deviceCount(known);
  return 0;
}
