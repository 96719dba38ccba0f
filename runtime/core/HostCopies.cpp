#include "core/HostCopies.h"

#include "cpu/CpuDevice.h"

#include <utility>

namespace hmpprt {
namespace {

/// A pointer may stand just past its array.
bool reaches(Span span, long address) {
  return span.first <= address && address <= span.end && !span.empty();
}

void *deviceAddress(long number) {
  return reinterpret_cast<void *>(number); // NOLINT(performance-no-int-to-ptr)
}

} // namespace

std::byte *HostCopies::Copy::at(long address) const {
  return static_cast<std::byte *>(memory.get()) + (address - (span.first & -CpuBufferAlignment));
}

HostCopies::Copy HostCopies::describeArgument(std::size_t index) const {
  const ArgumentPlan &argument = plan.arguments[index];
  const long origin = numberOf(lane.addresses[index]) - argument.offset;
  Copy copy{argument.name};
  // Other operations may be at work on the rest of the buffer.
  for (const ArgumentPlan &sharer : plan.arguments) {
    if (!argument.buffer || sharer.buffer != argument.buffer)
      continue;
    copy.span = hull(copy.span, sharer.touched() + origin);
    if (!sharer.written.empty())
      copy.writable.push_back(sharer.written + origin);
  }
  return copy;
}

std::optional<HostCopies::Copy> HostCopies::describe(long address) const {
  for (const Allocation &scratch : lane.scratch)
    if (Span span = at(scratch.memory.get(), firstBytes(scratch.bytes)); reaches(span, address))
      return Copy{"scratch memory", span, {span}};
  for (std::size_t i = 0; i < plan.arguments.size(); ++i)
    if (Copy copy = describeArgument(i); reaches(copy.span, address))
      return copy;
  return std::nullopt;
}

std::vector<HostCopies::Copy>::iterator HostCopies::download(Copy copy) {
  const Span span = copy.span;
  const Time start = now();
  copy.memory =
      findDevice(HMPPRT_CPU, std::nullopt).allocate(span.size() + CpuBufferAlignment, copy.name);
  lane.queue->download(copy.at(span.first), deviceAddress(span.first), {span.size(), {}});
  trace(Activity::Download, copy, span, start);
  return copies.insert(copies.end(), std::move(copy));
}

void *HostCopies::find(const void *address, bool isWritten) {
  const long number = numberOf(address);
  auto copy =
      std::ranges::find_if(copies, [&](const Copy &each) { return reaches(each.span, number); });
  if (copy == copies.end()) {
    std::optional<Copy> fresh = describe(number);
    // Then the call touches nothing through it.
    if (!fresh)
      return const_cast<void *>(address);
    copy = download(std::move(*fresh));
  }
  copy->isWritten |= isWritten;
  return copy->at(number);
}

void *HostCopies::ofArgument(std::size_t index) {
  Copy fresh = describeArgument(index);
  if (fresh.span.empty())
    return lane.addresses[index];
  auto copy = std::ranges::find_if(
      copies, [&](const Copy &each) { return each.span.overlaps(fresh.span); });
  if (copy == copies.end())
    copy = download(std::move(fresh));
  copy->isWritten = true;
  return copy->at(numberOf(lane.addresses[index]));
}

void HostCopies::giveBack() {
  for (Copy &copy : std::exchange(copies, {})) {
    if (!copy.isWritten)
      continue;
    for (const Span span : copy.writable) {
      const Time start = now();
      lane.queue->upload(deviceAddress(span.first), copy.at(span.first), {span.size(), {}});
      trace(Activity::Upload, copy, span, start);
    }
  }
}

void HostCopies::trace(Activity activity, const Copy &copy, Span span, Time start) const {
  record({activity,
          copy.name,
          lane.device.target,
          plan.position,
          {start, now()},
          span.size(),
          lane.device.ordinal});
}

} // namespace hmpprt
