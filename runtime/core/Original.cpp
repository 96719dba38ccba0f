#include "core/Original.h"

#include "core/KnownCopies.h"
#include "core/Rows.h"
#include "core/Views.h"

using namespace hmpprt;

namespace {

bool writesInto(const ArgumentPlan &writer, const ArgumentPlan &other) {
  auto isUsed = [&](Span addresses) {
    return other.rows ? other.rows->touched.overlaps(addresses)
                      : other.onHost(other.extent).overlaps(addresses);
  };
  if (!writer.rows)
    return isUsed(writer.onHost(writer.returned));
  bool isFound = false;
  writer.rows->written.forEachIn(other.onHost(other.extent),
                                 [&](Span part) { isFound = isFound || isUsed(part); });
  return isFound;
}

/// Whether a device, with a copy of each, would miss what `writer` does to `other`.
bool overlapOnHost(const ArgumentPlan &writer, const ArgumentPlan &other) {
  return &writer != &other && writer.isAutomatic && other.isAutomatic &&
         (!writer.buffer || writer.buffer != other.buffer || writer.host != other.host) &&
         writesInto(writer, other);
}

/// Kernels are compiled for arrays that do not alias.
bool overlapOnDevice(const ArgumentPlan &writer, const ArgumentPlan &other) {
  return &writer != &other && writer.buffer && writer.buffer == other.buffer &&
         (writer.written & writer.extent).overlaps(other.touched() & other.extent);
}

bool overlap(const ArgumentPlan &writer, const ArgumentPlan &other) {
  return overlapOnHost(writer, other) || overlapOnDevice(writer, other);
}

} // namespace

std::optional<std::string> hmpprt::reasonForOriginal(const Plan &plan) {
  for (const ArgumentPlan &argument : plan.arguments) {
    if (!argument.isSized)
      return text("the size of '", argument.name, "' is unknown");
    if (!argument.isReadable)
      return text("the footprint of '", argument.name, "' leaves the host's memory");
    if (argument.written.empty())
      continue;
    if (argument.rows && argument.rows->overlapsItself())
      return text("rows of '", argument.name, "' overlap");
    for (const ArgumentPlan &other : plan.arguments)
      if (overlap(argument, other))
        return text("'", std::min(&argument, &other)->name, "' and '",
                    std::max(&argument, &other)->name, "' overlap");
  }
  return std::nullopt;
}

void hmpprt_host_run::Copy::swapWithHost() {
  if (host && firstUser && firstUser->rows)
    return firstUser->rows->swap(origin(), span);
  if (const View *view = findView(host)) {
    std::vector<std::byte> hosts(bytes.size());
    view->gather(hosts.data(), span);
    if (hosts != bytes)
      view->scatter(bytes.data(), span);
    return bytes.swap(hosts);
  }
  // Memory that needs no change may be a constant's.
  if (host && !std::equal(bytes.begin(), bytes.end(), host + span.first))
    std::swap_ranges(bytes.begin(), bytes.end(), host + span.first);
}

hmpprt_host_run::hmpprt_host_run(Lock &lock, Plan call, Owner &owner, Turn labelsTurn,
                                 Sequel sequel)
    : plan(std::move(call)), owner(owner), turn(std::move(labelsTurn)),
      afterwards(std::move(sequel)), copyOf(plan.arguments.size()) {
  knownCopies().forgetAll();
  scheduler().waitFor(lock, owner);
  // Those that are found by name come first, so that a formal can share their copy.
  for (std::size_t i = plan.arguments.size(); i-- > 0;)
    assignCopy(i);
  stageIn(lock);
  lock.unlock();
  if (copies.empty() && !afterwards)
    turn.unlock();
  for (Copy &copy : copies)
    copy.swapWithHost();
  start = now();
}

bool hmpprt_host_run::isFoundByName(std::size_t index) const {
  return !plan.codelet->original || plan.arguments[index].isTable ||
         index >= static_cast<std::size_t>(plan.codelet->formal_count);
}

bool hmpprt_host_run::canUseHost(std::size_t index) const {
  const ArgumentPlan &argument = plan.arguments[index];
  if (!argument.isAutomatic)
    return false;
  bool isAliased = argument.rows && argument.rows->overlapsItself();
  for (std::size_t i = 0; i < plan.arguments.size(); ++i) {
    const ArgumentPlan &other = plan.arguments[i];
    if (other.buffer == argument.buffer && (!other.isAutomatic || other.host != argument.host))
      return false;
    if (copyOf[i] && copyOf[i]->host && !isFoundByName(index) &&
        other.onHost(other.extent).overlaps(argument.onHost(argument.extent)))
      return false;
    isAliased |= !other.isSized || !other.isReadable || overlapOnHost(argument, other);
  }
  // Writes that are not to come back stay out of the host's array, unless an alias may read them.
  return argument.written.empty() || !argument.downloads.empty() || isAliased ||
         (isFoundByName(index) && !argument.fringes.empty());
}

void hmpprt_host_run::assignCopy(std::size_t index) {
  const ArgumentPlan &argument = plan.arguments[index];
  std::byte *host = isFoundByName(index) ? argument.host : nullptr;
  if (!argument.buffer) {
    if (host && !argument.scalar.empty() && !argument.isAutomatic)
      copies.push_back({nullptr, host, firstBytes(argument.scalar.size()), argument.scalar});
    return;
  }
  if (canUseHost(index))
    return;
  auto shared = std::ranges::find_if(copies, [&](const Copy &copy) {
    return copy.buffer == argument.buffer.get() && (!host || copy.host == host);
  });
  bool isShared = shared != copies.end();
  Copy &copy =
      isShared ? *shared
               : copies.emplace_back(Copy{argument.buffer.get(), host, {}, {}, false, &argument});
  copy.span = hull(copy.span, argument.touched());
  copy.needsOldValues |= !argument.filled.contains(argument.touched()) || isShared;
  copyOf[index] = &copy;
}

void hmpprt_host_run::transfer(Lock &lock, ArgumentPlan argument) {
  scheduler().run(lock, {{plan.position, plan.placement, nullptr, {std::move(argument)}}, &owner});
}

void hmpprt_host_run::stageIn(Lock &lock) {
  for (std::size_t i = 0; i < plan.arguments.size(); ++i) {
    const ArgumentPlan &argument = plan.arguments[i];
    if (!copyOf[i]) {
      scheduler().waitForHost(lock, argument.onHost(argument.extent), !argument.written.empty());
      continue;
    }
    transfer(lock, argument.loading());
  }
  for (Copy &copy : copies) {
    copy.bytes.resize(copy.span.size());
    if (copy.needsOldValues)
      transfer(lock, copy.firstUser->fetching(copy.span, copy.bytes.data()));
    if (copy.host)
      scheduler().waitForHost(
          lock, copy.firstUser ? copy.firstUser->onHost(copy.span) : at(copy.host, copy.span),
          /*isWrite=*/true);
  }
}

void hmpprt_host_run::callFunction() {
  std::size_t count = plan.codelet->formal_count;
  std::vector<void *> addresses(count);
  std::vector<void *> values(count);
  for (std::size_t i = 0; i < count; ++i) {
    ArgumentPlan &argument = plan.arguments[i];
    Copy *copy = copyOf[i];
    std::byte *origin = argument.host;
    if (copy && !copy->span.empty())
      origin = copy->host ? copy->host : copy->origin();
    addresses[i] = origin + argument.offset;
    bool isArray = plan.codelet->parameters[i].is_array;
    values[i] = isArray ? static_cast<void *>(&addresses[i]) : argument.scalar.data();
    if ((plan.codelet->parameters[i].flags & HMPPRT_IN_PLACE) && argument.host)
      values[i] = argument.host;
  }
  plan.codelet->original(values.data(), plan.result);
}

void hmpprt_host_run::finish() {
  record({Activity::Host, plan.codelet->function, HMPPRT_CPU, plan.position, {start, now()}, 1});
  for (std::size_t i = copies.size(); i-- > 0;)
    copies[i].swapWithHost();

  Lock lock = scheduler().lock();
  knownCopies().forgetAll();
  for (std::size_t i = 0; i < plan.arguments.size(); ++i) {
    const ArgumentPlan &argument = plan.arguments[i];
    // A later directive may read the buffer, unless its rows were laid out for this call alone.
    if (!argument.buffer ||
        (!copyOf[i] && argument.rows && !argument.rows->isStated && !afterwards))
      continue;
    ArgumentPlan result = argument.bare();
    if (copyOf[i]) {
      result.source = copyOf[i]->origin();
      result.sourceRows.reset();
      result.upload(Move(argument.written));
    } else {
      result.upload(Move(argument.extent));
      result.fringes = argument.fringes;
      result.pinned = argument.pinned;
    }
    transfer(lock, std::move(result));
  }
  for (std::size_t i = 0; i < plan.arguments.size(); ++i) {
    const ArgumentPlan &argument = plan.arguments[i];
    ArgumentPlan store = argument.bare();
    store.downloads = argument.downloads;
    store.fringes = argument.fringes;
    // Code that ran on the host's array has left its own results there, but not earlier calls'.
    if (!copyOf[i])
      std::erase_if(store.downloads,
                    [&](const Move &move) { return move.span.overlaps(argument.extent); });
    if (!store.downloads.empty())
      transfer(lock, std::move(store));
  }
  if (afterwards)
    afterwards(lock);
}
