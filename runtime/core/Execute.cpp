#include "core/Execute.h"

#include "core/Buffer.h"
#include "core/Fringe.h"
#include "core/Handover.h"
#include "core/Rows.h"
#include "core/Run.h"
#include "core/Views.h"
#include "porting/Tuner.h"

namespace hmpprt {
namespace {

/// The largest span whose old contents the plan is sure not to need.
Span replacedBy(const ArgumentPlan &argument) {
  Span largest = argument.filled;
  for (const Move &move : argument.uploads)
    if (!argument.areUploadsSpare && move.layout.isContiguous() &&
        move.span.size() > largest.size())
      largest = move.span;
  return largest;
}

/// One try of a plan on one device.
class Attempt {
public:
  Attempt(Plan &plan, Device &device) : plan(plan), lane(borrowLane(device)) {}

  /// `version` may be null if there is no call.
  void carryOut(const hmpprt_version *version) {
    try {
      enterBuffers();
      for (const ArgumentPlan &argument : plan.arguments)
        if (argument.buffer)
          upload(argument);
      if (plan.codelet)
        call(*version);
    } catch (const DeviceError &error) {
      if (!lane->isAbandoned)
        lane->abandon();
      if (hasLaunched)
        spoilUpdates(error);
      leaveBuffers(/*hasSucceeded=*/false);
      throw;
    }
    for (const ArgumentPlan &argument : plan.arguments)
      for (const Move &move : argument.downloads)
        download(argument, move);
    leaveBuffers(/*hasSucceeded=*/true);
  }

private:
  Lane::Claim *claimOf(const ArgumentPlan &argument) {
    auto found = std::ranges::find(lane->claims, argument.buffer.get(), &Lane::Claim::buffer);
    return found == lane->claims.end() ? nullptr : &*found;
  }

  void enterBuffers() {
    lane->claims.clear();
    for (const ArgumentPlan &argument : plan.arguments) {
      if (!argument.buffer)
        continue;
      if (Lane::Claim *shared = claimOf(argument))
        *shared = {shared->buffer, hull(shared->window, argument.window), {}};
      else
        lane->claims.push_back({argument.buffer.get(), argument.window, replacedBy(argument)});
    }
    std::ranges::sort(lane->claims, {}, &Lane::Claim::buffer);
    for (Lane::Claim &claim : lane->claims) {
      claim.origin = claim.buffer->enter(*lane, plan.position, claim.window, claim.replaced);
      claim.isEntered = true;
    }
  }

  void leaveBuffers(bool hasSucceeded) {
    for (const Lane::Claim &claim : lane->claims) {
      if (!claim.isEntered)
        continue;
      claim.buffer->leave([&](auto note) {
        for (const ArgumentPlan &argument : plan.arguments) {
          if (!hasSucceeded || argument.buffer.get() != claim.buffer)
            continue;
          note(argument.written);
          note(firstBytes(argument.scalar.size()));
          for (const Move &move : argument.uploads)
            note(move.span);
        }
      });
    }
  }

  void trace(Activity activity, const ArgumentPlan &argument, const Move &move, Time start) {
    if (isTracing())
      record({activity,
              argument.name,
              lane->device.target,
              plan.position,
              {start, now()},
              move.layout.movedBytes(),
              lane->device.ordinal});
  }

  std::vector<std::byte> packed(const View &view, const ArgumentPlan &argument,
                                const Move &move) const {
    if (!firstBytes(view.bytes()).contains(move.span))
      stop(plan.position, text("the section that was passed for '", argument.name, "' has only ",
                               view.bytes() / argument.elementBytes, " elements"));
    std::vector<std::byte> bytes(move.span.size());
    view.gather(bytes.data(), move.span);
    return bytes;
  }

  void downloadToView(const View &view, const std::byte *origin, const ArgumentPlan &argument,
                      const Move &move) {
    std::vector<std::byte> bytes = packed(view, argument, move);
    lane->queue->download(bytes.data(), origin + move.span.first, move.layout);
    view.scatter(bytes.data(), move.span);
  }

  void upload(const ArgumentPlan &argument) {
    Buffer &buffer = *argument.buffer;
    std::byte *origin = claimOf(argument)->origin;
    if (!argument.pinned.empty() && !findView(argument.host))
      buffer.pin(lane->device, at(argument.host, argument.pinned));
    if (!argument.scalar.empty()) {
      Move move(firstBytes(argument.scalar.size()));
      lane->queue->upload(origin, argument.scalar.data(), move.layout);
      buffer.restore(move.span);
    }
    if (argument.areUploadsSpare && !buffer.hasLosses())
      return;
    for (const Move &move : argument.uploads) {
      Time start = isTracing() ? now() : 0;
      long first = move.span.first;
      if (argument.sourceRows)
        argument.sourceRows->upload(*lane->queue, origin, move);
      else if (const View *view = findView(argument.source))
        lane->queue->upload(origin + first, packed(*view, argument, move).data(), move.layout);
      else if (argument.fringes.empty())
        lane->queue->upload(origin + first, argument.source + first, move.layout);
      else
        uploadWithFringes(*lane->queue, origin, argument, move.span);
      trace(Activity::Upload, argument, move, start);
      if (move.layout.isContiguous())
        buffer.restore(move.span);
    }
  }

  void call(const hmpprt_version &version) {
    std::size_t count = plan.arguments.size();
    lane->addresses.resize(count);
    lane->values.resize(count);
    for (std::size_t i = 0; i < count; ++i) {
      ArgumentPlan &argument = plan.arguments[i];
      // Only a null test can be made of an array that has no buffer.
      lane->addresses[i] = argument.host;
      if (argument.buffer) {
        if (argument.filled.empty())
          argument.buffer->requireIntact(plan.position, argument.read);
        lane->addresses[i] = claimOf(argument)->origin + argument.offset;
      }
      bool isArray = plan.codelet->parameters[i].is_array;
      lane->values[i] = isArray ? static_cast<void *>(&lane->addresses[i]) : argument.scalar.data();
    }
    if (isFasterOnHost(*lane, plan))
      handOverToHost(*lane, plan, hasLaunched);
    else
      runOnDevice(version);
    for (const ArgumentPlan &argument : plan.arguments)
      if (argument.buffer)
        argument.buffer->restore(argument.filled);
  }

  void runOnDevice(const hmpprt_version &version) {
    hmpprt_entry *entry =
        version.alternatives ? chooseEntry({*lane, version, plan, hasLaunched}) : version.entry;
    hmpprt_run(*lane, version, plan, hasLaunched).execute(entry, plan.result);
  }

  /// An array that the call updates in place may be half way, so a repeat needs a new copy of it.
  void spoilUpdates(const DeviceError &error) {
    for (const ArgumentPlan &argument : plan.arguments)
      if (argument.buffer && !argument.read.empty() && argument.filled.empty())
        argument.buffer->lose(argument.written, text("was left half updated: ", error.what(),
                                                     " at ", spell(plan.position)));
  }

  void download(const ArgumentPlan &argument, const Move &move) {
    argument.buffer->requireIntact(plan.position, move.span);
    std::byte *origin = claimOf(argument)->origin;
    long first = move.span.first;
    Time start = isTracing() ? now() : 0;
    try {
      if (argument.rows)
        argument.rows->download(*lane->queue, origin, move);
      else if (const View *view = findView(argument.host))
        downloadToView(*view, origin, argument, move);
      else if (argument.fringes.empty())
        lane->queue->download(argument.host + first, origin + first, move.layout);
      else
        downloadWithFringes(*lane->queue, origin, argument, move.span);
    } catch (const DeviceError &error) {
      // Part of the host's copy may be overwritten, so nothing can be repeated.
      stop(plan.position, text("cannot download ", argument.buffer->subject, ": ", error.what()));
    }
    trace(Activity::Download, argument, move, start);
  }

  Plan &plan;
  BorrowedLane lane;
  bool hasLaunched = false;
};

/// A download alone is no reason to move a buffer.
bool downloadInPlace(Plan &plan) {
  if (plan.codelet)
    return false;
  const ArgumentPlan &argument = plan.arguments.front();
  Device *device = argument.buffer->device();
  if (!device || argument.downloads.empty() || !argument.uploads.empty())
    return false;
  try {
    Attempt(plan, *device).carryOut(nullptr);
    return true;
  } catch (const DeviceError &) {
    return false;
  }
}

} // namespace

void execute(Plan &plan) {
  if (downloadInPlace(plan))
    return;
  plan.placement.withFallback(plan.position, [&](Device &device, const hmpprt_version &version) {
    Attempt(plan, device).carryOut(&version);
  });
}

} // namespace hmpprt
