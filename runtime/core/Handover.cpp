#include "core/Handover.h"

#include "core/HostCopies.h"
#include "core/Run.h"
#include "core/Settings.h"

#include <span>

namespace hmpprt {
namespace {

// In nanoseconds.
constexpr double LeastLead = 1e7;
constexpr double TimeToCopyByte = 0.25;

const hmpprt_version &cpuVersionOf(const hmpprt_code &code) {
  const std::span versions(code.versions, code.version_count);
  return *std::ranges::find(versions, HMPPRT_CPU, &hmpprt_version::target);
}

} // namespace

bool isFasterOnHost(const Lane &lane, const Plan &plan) {
  hmpprt_entry *estimate = plan.codelet->code->host_lead;
  if (!estimate || lane.device.target == HMPPRT_CPU || settings().forbidsFallback)
    return false;
  double lead = 0;
  estimate(nullptr, lane.values.data(), &lead);
  for (const ArgumentPlan &argument : plan.arguments)
    if (argument.buffer)
      lead -=
          TimeToCopyByte * static_cast<double>(argument.touched().size() + argument.written.size());
  return lead >= LeastLead;
}

void handOverToHost(Lane &lane, const Plan &plan, bool &hasLaunched) {
  log(plan.position,
      text(describe(*plan.codelet), " is mostly serial at these sizes, so it leaves ",
           nameOf(lane.device.target), " for the CPU"));
  HostCopies copies(lane, plan);
  const BorrowedLane host = borrowLane(findDevice(HMPPRT_CPU, std::nullopt));
  host->addresses = lane.addresses;
  host->values = lane.values;
  Plan onCopies = plan;
  for (std::size_t i = 0; i < plan.arguments.size(); ++i) {
    ArgumentPlan &argument = onCopies.arguments[i];
    if (!argument.buffer || !plan.codelet->parameters[i].is_array)
      continue;
    argument.window = argument.touched();
    host->addresses[i] = copies.ofArgument(i);
    host->values[i] = static_cast<void *>(&host->addresses[i]);
  }
  const hmpprt_version &version = cpuVersionOf(*plan.codelet->code);
  hmpprt_run(*host, version, onCopies, hasLaunched).execute(version.entry, plan.result);
  hasLaunched = true;
  copies.giveBack();
}

} // namespace hmpprt
