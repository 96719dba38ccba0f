#include "porting/Rehearsal.h"

#include "core/Run.h"

namespace hmpprt {

Rehearsal::Rehearsal(const ReadyCall &call)
    : call(call), saved(call.plan.arguments.size()), result(call.plan.codelet->result_bytes) {
  for (std::size_t i = 0; i < saved.size(); ++i) {
    const ArgumentPlan &argument = call.plan.arguments[i];
    if (!argument.buffer || argument.written.empty())
      continue;
    saved[i] = call.lane.allocate(argument.written.size(), argument.name);
    call.lane.queue->copy(saved[i].get(), writtenOf(i), argument.written.size());
  }
}

std::byte *Rehearsal::addressOf(std::size_t index, Span span) const {
  return static_cast<std::byte *>(call.lane.addresses[index]) +
         (span.first - call.plan.arguments[index].offset);
}

Bytes Rehearsal::download(std::size_t index, Span span) {
  Bytes bytes(call.plan.arguments[index].buffer ? span.size() : 0);
  if (!bytes.empty())
    call.lane.queue->download(bytes.data(), addressOf(index, span), {bytes.size(), {}});
  return bytes;
}

Bytes Rehearsal::inputOf(std::size_t index) {
  return download(index, call.plan.arguments[index].read);
}

void Rehearsal::restore() {
  for (std::size_t i = 0; i < saved.size(); ++i)
    if (saved[i])
      call.lane.queue->copy(writtenOf(i), saved[i].get(), call.plan.arguments[i].written.size());
}

Time Rehearsal::run(hmpprt_entry *entry) {
  restore();
  const Time start = now();
  hmpprt_run(call.lane, call.version, call.plan, call.hasLaunched).execute(entry, result.data());
  return now() - start;
}

Rehearsal::Results Rehearsal::resultsOf(hmpprt_entry *entry) {
  run(entry);
  Results results;
  for (std::size_t i = 0; i < saved.size(); ++i)
    results.push_back(download(i, call.plan.arguments[i].written));
  results.push_back(result);
  return results;
}

std::size_t Rehearsal::resultBytes() const {
  std::size_t bytes = 0;
  for (std::size_t i = 0; i < saved.size(); ++i)
    bytes += saved[i] ? call.plan.arguments[i].written.size() : 0;
  return bytes;
}

} // namespace hmpprt
