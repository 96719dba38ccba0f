#include "core/Original.h"

#include <algorithm>
#include <cstring>

namespace hmpprt {
namespace {

bool conflict(const ArgumentPlan &a, const ArgumentPlan &b) {
  if (&a == &b || !a.isAutomatic || !b.isAutomatic || !(a.isWritten || b.isWritten))
    return false;
  auto aBegin = reinterpret_cast<std::uintptr_t>(a.array.host);
  auto bBegin = reinterpret_cast<std::uintptr_t>(b.array.host);
  return std::max(aBegin, bBegin) < std::min(aBegin + a.array.bytes, bBegin + b.array.bytes);
}

bool needsStaging(const CallPlan &plan, std::size_t index) {
  const ArgumentPlan &argument = plan.arguments[index];
  bool isHidden = index >= static_cast<std::size_t>(plan.codelet->formal_count);
  if (!argument.hasBuffer || !argument.isSized || isHidden)
    return false;
  if (!argument.isAutomatic)
    return true;
  // Writes that are not to come back stay out of the host's array, unless an alias may read them.
  return argument.isWritten && !argument.array.downloads &&
         std::ranges::none_of(plan.arguments, [&](const ArgumentPlan &other) {
           return !other.isSized || conflict(argument, other);
         });
}

} // namespace

void callOriginal(Position position, const hmpprt_codelet &codelet, void *const *values,
                  void *result) {
  Time start = now();
  codelet.original(values, result);
  record({Activity::Host, codelet.function, HMPPRT_CPU, position, {start, now()}, 1});
}

std::optional<std::string> reasonForOriginal(const CallPlan &plan) {
  for (const ArgumentPlan &argument : plan.arguments) {
    if (!argument.isSized)
      return text("the size of '", argument.array.name, "' is unknown");
    for (const ArgumentPlan &other : plan.arguments)
      if (conflict(argument, other))
        return text("'", argument.array.name, "' and '", other.array.name, "' overlap");
  }
  return std::nullopt;
}

void callOriginalInstead(Position position, CallPlan &plan, Workspace &workspace) {
  std::size_t count = plan.arguments.size();
  std::vector<std::vector<std::byte>> staged(count);
  std::vector<void *> addresses(count);
  std::vector<ArrayPlan> before;
  std::vector<ArrayPlan> after;

  for (std::size_t i = 0; i < count; ++i) {
    ArgumentPlan &argument = plan.arguments[i];
    ArrayPlan array = argument.array;
    if (needsStaging(plan, i)) {
      staged[i].resize(std::max<std::size_t>(array.capacity, 1));
      array.host = staged[i].data();
      if (argument.isAutomatic) {
        std::memcpy(array.host, argument.array.host, array.bytes);
      } else {
        array.bytes = array.capacity;
        array.uploads = false;
        array.downloads = !argument.isOverwritten;
        before.push_back(array);
      }
    }
    // A later directive may read the buffer.
    if (argument.hasBuffer && argument.isSized && (argument.isAutomatic || argument.isWritten)) {
      array.uploads = true;
      array.downloads = false;
      after.push_back(array);
    }
    addresses[i] = array.host;
  }

  workspace.transfer(position, before);
  callOriginal(position, *plan.codelet, plan.values(addresses).data(), plan.result);
  workspace.transfer(position, after);
  for (std::size_t i = 0; i < count; ++i) {
    const ArrayPlan &array = plan.arguments[i].array;
    if (!staged[i].empty() && array.downloads && array.bytes > 0)
      std::memcpy(array.host, staged[i].data(), array.bytes);
  }
}

} // namespace hmpprt
