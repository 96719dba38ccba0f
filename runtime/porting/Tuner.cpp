#include "porting/Tuner.h"

#include "core/Lasting.h"
#include "core/Settings.h"
#include "porting/ScheduleFile.h"
#include "porting/Search.h"

#include <bit>
#include <mutex>
#include <set>

namespace hmpprt {
namespace {

constexpr Time Second = 1'000'000'000;

struct Tuning {
  std::mutex mutex; ///< Held throughout a search, since two would spoil each other's times.
  std::set<std::pair<const hmpprt_version *, std::string>> done;
  Time spent = 0;
};

/// The power of four that the bytes which the call touches have reached.
int sizeClassOf(const Plan &plan) {
  std::size_t bytes = 1;
  for (const ArgumentPlan &argument : plan.arguments)
    bytes += argument.buffer ? argument.touched().size() : 0;
  return static_cast<int>(std::bit_width(bytes) - 1) / 2;
}

void tune(const ReadyCall &call) {
  Tuning &tuning = lasting<Tuning>();
  const hmpprt_codelet &codelet = *call.plan.codelet;
  const std::string place =
      spellPlace(nameOf(call.version.target), call.lane.device.model, sizeClassOf(call.plan));
  const std::lock_guard lock(tuning.mutex);
  if (!tuning.done.emplace(&call.version, place).second)
    return;
  const std::string title = text("tuning ", describe(codelet), " for ", place);
  const Time left = settings().tuningSeconds * Second - tuning.spent;
  if (left <= 0)
    return warn(call.plan.position, title + ": no time is left; raise HMPP_TUNE_SECONDS");

  const Time start = now();
  std::optional<Rehearsal> rehearsal;
  try {
    rehearsal.emplace(call);
  } catch (const DeviceError &error) {
    return warn(call.plan.position,
                text(title, ": its arrays cannot be set aside: ", error.what()));
  }
  // Nothing tells how many searches are still to come.
  const Winner winner = searchAlternatives(call, *rehearsal, left / 2, title);
  tuning.spent += now() - start;
  print(call.plan.position, text(title, ": '", winner.choices, "' wins, with ", winner.summary));
  addToScheduleFile(
      {codelet.code->name, codelet.code->digest, place, winner.choices, winner.summary});
}

hmpprt_entry *findWinner(const ReadyCall &call) {
  const int sizeClass = sizeClassOf(call.plan);
  for (const hmpprt_alternative *each = call.version.alternatives; each->entry; ++each) {
    if (each->size_class != sizeClass || each->card != plainName(call.lane.device.model))
      continue;
    if (settings().isLogging)
      log(call.plan.position, text(describe(*call.plan.codelet), " takes '", each->choices, "'"));
    return each->entry;
  }
  return call.version.entry;
}

} // namespace

void startTuning() {
  if (!settings().schedulePath.empty())
    prepareScheduleFile();
}

void finishTuning() {
  if (!settings().schedulePath.empty() && lasting<Tuning>().done.empty())
    warn({}, "nothing was tuned: HMPP_TUNE needs a program built with --tune, whose parallel loops "
             "run on a GPU");
}

hmpprt_entry *chooseEntry(const ReadyCall &call) {
  if (call.version.alternatives->card)
    return findWinner(call);
  if (!settings().schedulePath.empty())
    tune(call);
  return call.version.entry;
}

} // namespace hmpprt
