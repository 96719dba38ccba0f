#include "porting/Search.h"

#include <map>

namespace hmpprt {
namespace {

constexpr Time Millisecond = 1'000'000;
constexpr Time ProgressPeriod = 1000 * Millisecond;
/// Of a nest's fastest, so many meet the planner's again.
constexpr std::size_t Finalists = 3;
constexpr int FinalRounds = 15;
constexpr int FewestFinalRounds = 3;
/// A smaller gain may be noise.
constexpr double WinningShare = 0.97;
/// Larger results are compared only for the finalists.
constexpr std::size_t MostBytesComparedAlways = 4 << 20;

std::string milliseconds(Time time) {
  return decimal(static_cast<double>(time) / Millisecond) + " ms";
}

struct Contestant {
  hmpprt_entry *entry;
  const char *choices;
  Time time = 0;
  std::vector<Time> finalTimes;
};

class Search {
public:
  Search(const ReadyCall &call, Rehearsal &rehearsal, Time allowance, const std::string &title)
      : call(call), rehearsal(rehearsal), title(title), deadline(now() + allowance),
        lastStart(deadline - allowance / 4),
        comparesAll(rehearsal.resultBytes() <= MostBytesComparedAlways) {
    while (call.version.alternatives[count].entry)
      ++count;
  }

  Winner run() {
    expected = rehearsal.resultsOf(call.version.entry);
    best = planned = leastTime(call.version.entry);
    showProgress();
    for (; tried < count && now() < lastStart; ++tried) {
      tryOut(call.version.alternatives[tried]);
      if (now() > lastProgress + ProgressPeriod)
        showProgress();
    }

    std::string choices;
    Time gain = 0;
    for (auto &[nest, contestants] : byNest) {
      const std::vector<Contestant> ranked = playOff(contestants);
      auto planner = std::ranges::find(ranked, call.version.entry, &Contestant::entry);
      planned = planner->time;
      if (static_cast<double>(ranked.front().time) > WinningShare * static_cast<double>(planned))
        continue;
      choices += text(choices.empty() ? "" : "; ", ranked.front().choices);
      gain += planned - ranked.front().time;
    }
    std::string summary = milliseconds(planned - gain);
    if (gain > 0)
      summary += " against the planner's " + milliseconds(planned);
    return {choices.empty() ? "planner" : choices,
            text(summary, "; ", tried, " of ", count, " variants timed, ", rejected, " rejected")};
  }

private:
  /// One that is far behind gets no more runs.
  Time leastTime(hmpprt_entry *entry) {
    constexpr int mostRuns = 5;
    Time least = rehearsal.run(entry);
    for (int runs = 1; runs < mostRuns && now() < lastStart; ++runs) {
      if (best > 0 && least > (runs == 1 ? 2 * best + Millisecond : best * 5 / 4))
        break;
      least = std::min(least, rehearsal.run(entry));
    }
    return least;
  }

  void reject(const char *choices, std::string_view reason) {
    ++rejected;
    warn(call.plan.position, text(title, ": '", choices, "' is rejected: ", reason));
  }

  bool agrees(const Contestant &contestant) {
    const hmpprt_codelet &codelet = *call.plan.codelet;
    const Rehearsal::Results found = rehearsal.resultsOf(contestant.entry);
    for (std::size_t i = 0; i < found.size(); ++i) {
      const auto difference =
          compareResults(codelet, i, expected[i], found[i],
                         [&](std::size_t other) { return rehearsal.inputOf(other); });
      if (!difference)
        continue;
      reject(contestant.choices,
             text(i + 1 < found.size() ? text("'", codelet.parameters[i].name, "'") : "the result",
                  " has ", difference->found, " where the planner's has ", difference->expected));
      return false;
    }
    return true;
  }

  void tryOut(const hmpprt_alternative &alternative) {
    Contestant contestant{alternative.entry, alternative.choices};
    try {
      if (comparesAll && !agrees(contestant))
        return;
      contestant.time = leastTime(alternative.entry);
    } catch (const DeviceError &error) {
      // If the device itself has failed, this throws too.
      call.lane.queue->wait();
      return reject(alternative.choices, error.what());
    }
    log(call.plan.position,
        text(title, ": '", alternative.choices, "' takes ", milliseconds(contestant.time)));
    best = std::min(best, contestant.time);
    if (contestant.time < planned)
      byNest[alternative.nest].push_back(contestant);
  }

  /// The finalists and the planner's take turns, so that all meet the same clocks. Gives them by
  /// their median times.
  std::vector<Contestant> playOff(std::vector<Contestant> &contestants) {
    std::ranges::sort(contestants, {}, &Contestant::time);
    std::vector<Contestant> finalists = {{call.version.entry, ""}};
    for (const Contestant &contestant : contestants)
      if (finalists.size() <= (now() < deadline ? Finalists : 1) &&
          (comparesAll || agrees(contestant)))
        finalists.push_back(contestant);
    for (int round = 0; round < (now() < deadline ? FinalRounds : FewestFinalRounds); ++round)
      for (Contestant &finalist : finalists)
        finalist.finalTimes.push_back(rehearsal.run(finalist.entry));
    for (Contestant &finalist : finalists) {
      std::ranges::sort(finalist.finalTimes);
      finalist.time = finalist.finalTimes[finalist.finalTimes.size() / 2];
    }
    std::ranges::sort(finalists, {}, &Contestant::time);
    return finalists;
  }

  void showProgress() {
    lastProgress = now();
    print(call.plan.position, text(title, ": ", tried, " of ", count, " variants; best ",
                                   milliseconds(best), ", the planner's ", milliseconds(planned)));
  }

  const ReadyCall &call;
  Rehearsal &rehearsal;
  const std::string &title;
  const Time deadline;
  const Time lastStart; ///< The rest of the time is for the finalists.
  const bool comparesAll;
  Rehearsal::Results expected;
  std::map<int, std::vector<Contestant>> byNest; ///< Those that beat the planner's.
  std::size_t count = 0;
  std::size_t tried = 0;
  std::size_t rejected = 0;
  Time planned = 0;
  Time best = 0;
  Time lastProgress = 0;
};

} // namespace

Winner searchAlternatives(const ReadyCall &call, Rehearsal &rehearsal, Time allowance,
                          const std::string &title) {
  Winner winner = Search(call, rehearsal, allowance, title).run();
  rehearsal.restore();
  return winner;
}

} // namespace hmpprt
