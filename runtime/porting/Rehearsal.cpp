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

std::byte *Rehearsal::writtenOf(std::size_t index) const {
  const ArgumentPlan &argument = call.plan.arguments[index];
  return static_cast<std::byte *>(call.lane.addresses[index]) +
         (argument.written.first - argument.offset);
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
  Results results(saved.size());
  for (std::size_t i = 0; i < saved.size(); ++i) {
    if (!saved[i])
      continue;
    results[i].resize(call.plan.arguments[i].written.size());
    call.lane.queue->download(results[i].data(), writtenOf(i), {results[i].size(), {}});
  }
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
