#include "porting/Ledger.h"

#include "core/Lasting.h"
#include "core/SafeReads.h"
#include "core/Views.h"
#include "porting/Findings.h"

#include <cstring>
#include <utility>

namespace hmpprt {
namespace {

/// Below this in all, a directive is not worth its line.
constexpr std::size_t FewestIdleBytes = 1024;

/// Zeros for what cannot be read.
Bytes readHost(const std::byte *origin, Span span) {
  Bytes bytes(span.size());
  if (const View *view = findView(origin)) {
    const Span within = span & firstBytes(view->bytes());
    if (!within.empty())
      view->gather(&bytes[within.first - span.first], within);
  } else {
    SafeReads reads;
    reads.add(bytes.data(), origin + span.first, bytes.size());
    reads.finish();
  }
  return bytes;
}

template <class Visit> void forEachRun(const std::vector<Move> &moves, Visit visit) {
  for (const Move &move : moves) {
    if (move.layout.isContiguous()) {
      visit(move.span);
      continue;
    }
    const auto [rows, pitch] = move.layout.repeats.front();
    for (const std::size_t sheet : move.layout.sheetOffsets())
      for (std::size_t row = 0; row < rows; ++row)
        visit(firstBytes(move.layout.runBytes) + long(move.span.first + sheet + row * pitch));
  }
}

bool isKept(const ArgumentPlan &argument) {
  return argument.buffer && !argument.isTable;
}

} // namespace

void Ledger::Account::cover(Span needed) {
  const Span wider = hull(span, needed);
  const long below = span.empty() ? 0 : span.first - wider.first;
  states.insert(states.begin(), below, State::Untouched);
  host.insert(host.begin(), below, {});
  states.resize(wider.size());
  host.resize(wider.size());
  span = wider;
}

void Ledger::Account::mark(Span part, State state, const Bytes &onHost) {
  cover(part);
  std::fill_n(states.begin() + (part.first - span.first), part.size(), state);
  std::ranges::copy(onHost, host.begin() + (part.first - span.first));
}

bool Ledger::Account::isUnchanged(Span part, const Bytes &onHost) const {
  if (isExposed || !span.contains(part))
    return false;
  const auto first = states.begin() + (part.first - span.first);
  return std::count(first, first + long(part.size()), State::Moved) == long(part.size()) &&
         std::memcmp(onHost.data(), &host[part.first - span.first], part.size()) == 0;
}

Ledger &ledger() {
  return lasting<Ledger>();
}

Ledger::Account &Ledger::accountOf(const std::shared_ptr<Buffer> &buffer) {
  std::erase_if(accounts, [](const auto &entry) { return entry.second.buffer.expired(); });
  Account &account = accounts[buffer.get()];
  account.buffer = buffer;
  return account;
}

void Ledger::count(const Plan &plan, const ArgumentPlan &argument, bool isUpload) {
  const Account &account = accountOf(argument.buffer);
  std::size_t bytes = 0;
  bool isIdle = true;
  forEachRun(isUpload ? argument.uploads : argument.downloads, [&](Span run) {
    bytes += run.size();
    isIdle = isIdle &&
             account.isUnchanged(run, readHost(isUpload ? argument.source : argument.host, run));
  });
  if (bytes == 0)
    return;
  Tally &tally = tallies[{plan.position.file, plan.position.line, argument.name, isUpload}];
  tally.position = plan.position;
  tally.codelet = plan.codelet;
  tally.isWritten |= !argument.written.empty();
  ++tally.transfers;
  tally.idleTransfers += isIdle;
  tally.idleBytes += isIdle ? bytes : 0;
}

void Ledger::warnOfLostValues(const Plan &plan, const ArgumentPlan &argument) {
  Account &account = accountOf(argument.buffer);
  std::optional<long> lost;
  forEachRun(argument.downloads, [&](Span run) {
    account.cover(run);
    const Bytes onHost = readHost(argument.host, run);
    for (long at = run.first; at < run.end && !lost; ++at)
      if (account.states[at - account.span.first] == State::Untouched &&
          onHost[at - run.first] != std::byte() && !argument.written.contains({at, at + 1}))
        lost = at / argument.elementBytes;
  });
  if (lost && !account.isExposed &&
      warnings.insert(text(spell(plan.position), argument.name)).second)
    warn(plan.position,
         text("this download overwrites element ", *lost, " of '", argument.name,
              "', which was neither uploaded nor written on the device; add an 'advancedload' of "
              "it before its first call, or download only a 'section'"));
}

void Ledger::beginTransfers(const Plan &plan, const ArgumentPlan &argument) {
  if (!isKept(argument))
    return;
  // Each run of the original makes `transfer=auto` forget which uploads it could skip.
  if (!plan.codelet ||
      plan.codelet->parameters[&argument - plan.arguments.data()].transfer != HMPPRT_TRANSFER_AUTO)
    count(plan, argument, /*isUpload=*/true);
  Account &account = accountOf(argument.buffer);
  if (!argument.scalar.empty())
    account.mark(firstBytes(argument.scalar.size()), State::Unknown, {});
  forEachRun(argument.uploads, [&](Span run) {
    account.mark(run, State::Moved, readHost(argument.source, run));
    account.latestTransfer = plan.position;
  });
  if (!plan.codelet)
    count(plan, argument, /*isUpload=*/false);
  warnOfLostValues(plan, argument);
}

void Ledger::endTransfers(const Plan &plan, const ArgumentPlan &argument) {
  if (!isKept(argument))
    return;
  Account &account = accountOf(argument.buffer);
  if (!argument.written.empty()) {
    if (std::exchange(account.writtenFor, argument.host) != argument.host)
      std::ranges::replace(account.states, State::Written, State::Unknown);
    account.mark(argument.written, argument.host ? State::Written : State::Unknown,
                 argument.host ? readHost(argument.host, argument.written) : Bytes());
  }
  forEachRun(argument.downloads, [&](Span run) {
    account.mark(run, State::Moved, readHost(argument.host, run));
    account.latestTransfer = plan.position;
  });
}

void Ledger::forget(const Plan &plan) {
  for (const ArgumentPlan &argument : plan.arguments)
    if (isKept(argument))
      accountOf(argument.buffer).mark(argument.window, State::Unknown, {});
}

void Ledger::noteExposed(const std::shared_ptr<Buffer> &buffer) {
  accountOf(buffer).isExposed = true;
}

Bytes Ledger::withHostChanges(const ArgumentPlan &argument, Bytes onDevice) {
  if (!isKept(argument) || !argument.host || accountOf(argument.buffer).isExposed)
    return onDevice;
  const Span span = argument.touched();
  Account &account = accountOf(argument.buffer);
  account.cover(span);
  const Bytes onHost = readHost(argument.host, span);
  const long size = argument.elementBytes;
  for (long at = 0; at + size <= std::ssize(onHost); at += size) {
    const long kept = at + span.first - account.span.first;
    const State state = account.states[kept];
    const bool isMissed = state == State::Written
                              ? account.writtenFor == argument.host &&
                                    std::memcmp(&onHost[at], &account.host[kept], size) != 0
                              : state != State::Unknown;
    if (isMissed)
      std::memcpy(&onDevice[at], &onHost[at], size);
  }
  return onDevice;
}

Position Ledger::latestTransfer(const ArgumentPlan &argument) {
  return accountOf(argument.buffer).latestTransfer;
}

void Ledger::reportIdleTransfers() const {
  for (const auto &[key, tally] : tallies) {
    const auto &[file, line, name, isUpload] = key;
    if (2 * tally.idleTransfers < tally.transfers || tally.idleBytes < FewestIdleBytes)
      continue;
    const bool areAllIdle = tally.idleTransfers == tally.transfers;
    const std::string clause = text("'args[", name, "]");
    std::string remedy;
    if (!tally.codelet)
      remedy = areAllIdle ? text("remove '", name, "' from this directive")
                          : "move this directive to where the array changes";
    else if (!tally.isWritten && areAllIdle)
      remedy = text("add ", clause, ".advancedload=true' to this directive");
    else if (!tally.isWritten && tally.idleTransfers + 1 == tally.transfers)
      remedy = text("add ", clause, ".transfer=atfirstcall' to the ",
                    tally.codelet->is_region ? "region" : "codelet");
    else
      remedy = text("add ", clause, ".transfer=manual' to the ",
                    tally.codelet->is_region ? "region" : "codelet",
                    ", with an 'advancedload' wherever the host has changed it",
                    tally.isWritten ? " and a 'delegatedstore' before the host reads it" : "");
    warn(tally.position, text(tally.idleTransfers, " of ", tally.transfers,
                              isUpload ? " uploads of '" : " downloads of '", name,
                              "' moved nothing new (", tally.idleBytes, " bytes); ", remedy));
  }
}

void runCheckedTransfer(Lock &lock, const Submission &submission) {
  const Plan &plan = submission.plan;
  ledger().beginTransfers(plan, plan.arguments.front());
  scheduler().run(lock, submission);
  ledger().endTransfers(plan, plan.arguments.front());
}

} // namespace hmpprt
