#include "core/Registry.h"

#include "core/Settings.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace hmpprt {
namespace {

bool areCopies(const hmpprt_codelet &a, const hmpprt_codelet &b) {
  return a.digest && b.digest && std::string_view(a.digest) == b.digest;
}

} // namespace

Registry &registry() {
  static auto *instance = new Registry;
  return *instance;
}

Registry::Registry() {
  startTrace();
  std::atexit([] { registry().finish(); });
}

Label &Registry::labelOf(const hmpprt_codelet &codelet) {
  std::shared_ptr<Label> &label = labels[&codelet];
  if (label)
    return *label;
  Name name(codelet.group, codelet.label);
  auto [begin, end] = codelets.equal_range(name);
  auto copy = std::find_if(begin, end,
                           [&](const auto &entry) { return areCopies(*entry.second, codelet); });
  if (copy != end) {
    label = labels.at(copy->second);
  } else {
    label = std::make_shared<Label>(codelet);
    codelets.emplace(name, &codelet);
  }
  return *label;
}

void Registry::add(const hmpprt_codelet &codelet) {
  std::lock_guard lock(mutex);
  labelOf(codelet);
}

const hmpprt_codelet *Registry::lookUp(const hmpprt_directive &directive) const {
  std::vector<const hmpprt_codelet *> found;
  auto [begin, end] = codelets.equal_range(Name(directive.group, directive.label));
  for (auto entry = begin; entry != end; ++entry) {
    const hmpprt_codelet *codelet = entry->second;
    if (!directive.function ||
        (!codelet->is_static && std::string_view(codelet->function) == directive.function))
      found.push_back(codelet);
  }
  if (!std::ranges::all_of(found, &hmpprt_codelet::is_static))
    std::erase_if(found, [](const hmpprt_codelet *codelet) { return codelet->is_static; });
  if (found.size() > 1)
    stop(directive.position, text("label '", directive.label, "' is ambiguous: it has codelets at ",
                                  spell(found[0]->position), " and ", spell(found[1]->position)));
  return found.empty() ? nullptr : found.front();
}

Label *Registry::find(const hmpprt_directive &directive) {
  std::lock_guard lock(mutex);
  const hmpprt_codelet *codelet = directive.codelet ? directive.codelet : lookUp(directive);
  return codelet ? &labelOf(*codelet) : nullptr;
}

void Registry::noteUndefined(const hmpprt_directive &directive, bool isCallsite) {
  std::lock_guard lock(mutex);
  Name name(directive.group, directive.label);
  Undefined &entry = undefined.try_emplace(name, Undefined{directive.position}).first->second;
  if (!isCallsite)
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

void Registry::finishPendingWorkAtExit(const hmpprt_codelet &codelet) {
  std::lock_guard lock(mutex);
  if (asynchronousCodelets.insert(&codelet).second)
    std::atexit([] { registry().finishPendingWork(); });
}

void Registry::finishPendingWork() {
  // A forked child has the queues but not their threads.
  if (getpid() != process)
    return;
  std::lock_guard lock(mutex);
  for (const hmpprt_codelet *codelet : asynchronousCodelets)
    labelOf(*codelet).finishPendingWork();
}

void Registry::finish() {
  if (getpid() != process)
    return;
  finishPendingWork();
  std::lock_guard lock(mutex);
  for (const auto &[name, entry] : undefined)
    if (!entry.isCalled)
      warn(entry.firstUse,
           text("no codelet has the label '", name.second, "', so its directives did nothing"));
  finishTrace();
}

} // namespace hmpprt
