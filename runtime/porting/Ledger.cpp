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
  results.insert(results.begin(), below, {});
  states.resize(wider.size());
  host.resize(wider.size());
  results.resize(wider.size());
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

const std::byte *Ledger::Account::resultFor(const std::byte *address,
                                            std::span<const std::byte> onHost) const {
  const Span element = firstBytes(onHost.size()) + (address - writtenFor);
  if (!span.contains(element))
    return nullptr;
  const long kept = element.first - span.first;
  auto matches = [&](const Bytes &bytes) {
    return std::memcmp(&bytes[kept], onHost.data(), onHost.size()) == 0;
  };
  return states[kept] == State::Written && matches(host) && !matches(results) ? &results[kept]
                                                                              : nullptr;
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

std::vector<const Ledger::Account *> Ledger::newerAccounts(const ArgumentPlan &argument) {
  const Account &own = accountOf(argument.buffer);
  std::vector<const Account *> newer;
  for (const auto &[buffer, other] : accounts)
    if (other.writtenAt > own.changedAt && other.writtenFor && !other.isExposed &&
        at(other.writtenFor, other.span).overlaps(at(argument.host, argument.touched())))
      newer.push_back(&other);
  std::ranges::sort(newer, std::greater(), &Account::writtenAt);
  return newer;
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
  tally.buffer = argument.buffer.get();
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
    for (long at = run.first; at < run.end && !lost; ++at) {
      const State state = account.states[at - account.span.first];
      const bool holdsOldValue =
          state == State::Untouched || (state == State::Moved && account.movedFor == argument.host);
      if (holdsOldValue && onHost[at - run.first] != account.host[at - account.span.first] &&
          !argument.written.contains({at, at + 1}))
        lost = at;
    }
  });
  if (!lost || account.isExposed ||
      !warnings.insert(text(spell(plan.position), argument.name)).second)
    return;
  const bool hasMoved = account.states[*lost - account.span.first] == State::Moved;
  warn(plan.position,
       text("this download overwrites element ", *lost / argument.elementBytes, " of '",
            argument.name,
            hasMoved ? "', which the host has changed since it last moved; add an 'advancedload' "
                       "of it after that change"
                     : "', which was neither uploaded nor written on the device; add an "
                       "'advancedload' of it before its first call",
            ", or download only a 'section'"));
}

/// Only where the upload covers all of a call's results, and the host has changed none of them.
void Ledger::warnOfOldHostCopy(const Plan &plan, const ArgumentPlan &argument) {
  if (argument.uploads.size() != 1 || !argument.uploads.front().layout.isContiguous() ||
      (plan.codelet && (argument.read.empty() || !argument.filled.empty())))
    return;
  const Span uploaded = at(argument.source, argument.uploads.front().span);
  for (const auto &[buffer, account] : accounts) {
    if (!account.writtenFor || !uploaded.overlaps(at(account.writtenFor, account.span)))
      continue;
    const auto &states = account.states;
    const auto first = std::ranges::find(states, State::Written);
    const auto end = std::find(states.rbegin(), states.rend(), State::Written).base();
    const Span results = Span{first - states.begin(), end - states.begin()} + account.span.first;
    if (results.empty() || !uploaded.contains(at(account.writtenFor, results)) ||
        !std::ranges::equal(
            readHost(account.writtenFor, results),
            std::span(account.host).subspan(first - states.begin(), results.size())) ||
        !warnings.insert(text(spell(plan.position), " old ", argument.name)).second)
      continue;
    warn(plan.position,
         text("this uploads the host's old copy of '", argument.name,
              "', which lacks the results of the call at ", spell(account.latestWrite),
              "; if they are wanted, add a 'delegatedstore' after that call"));
  }
}

void Ledger::noteUse(const Account &account, const hmpprt_codelet *user) {
  for (const hmpprt_codelet *writer : account.writers)
    outcomes[writer].isUsed |= writer != user;
}

void Ledger::beginTransfers(const Plan &plan, const ArgumentPlan &argument) {
  if (!argument.written.empty()) {
    Outcome &outcome = outcomes[plan.codelet];
    outcome = {plan.position, argument.name, outcome.isUsed || plan.result || !isKept(argument)};
  }
  if (!isKept(argument))
    return;
  warnOfOldHostCopy(plan, argument);
  // Each run of the original makes `transfer=auto` forget which uploads it could skip.
  if (!plan.codelet ||
      plan.codelet->parameters[&argument - plan.arguments.data()].transfer != HMPPRT_TRANSFER_AUTO)
    count(plan, argument, /*isUpload=*/true);
  Account &account = accountOf(argument.buffer);
  if (!argument.scalar.empty())
    account.mark(firstBytes(argument.scalar.size()), State::Unknown, {});
  forEachRun(argument.uploads, [&](Span run) {
    account.mark(run, State::Moved, readHost(argument.source, run));
    account.movedFor = argument.source;
    account.changedAt = ++clock;
    account.latestTransfer = plan.position;
  });
  if (!plan.codelet)
    count(plan, argument, /*isUpload=*/false);
  warnOfLostValues(plan, argument);
}

void Ledger::noteResults(const Plan &plan, const ArgumentPlan &argument, const Bytes &before,
                         const Bytes &after) {
  if (!isKept(argument))
    return;
  Account &account = accountOf(argument.buffer);
  if (!argument.read.empty())
    noteUse(account, plan.codelet);
  const Span written = argument.written;
  if (written.empty())
    return;
  account.writers.insert(plan.codelet);
  account.latestWrite = plan.position;
  account.writtenAt = account.changedAt = ++clock;
  if (std::exchange(account.writtenFor, argument.host) != argument.host)
    std::ranges::replace(account.states, State::Written, State::Unknown);
  if (!argument.host)
    return account.mark(written, State::Unknown, {});

  account.cover(written);
  const Bytes onHost = readHost(argument.host, written);
  const long size = argument.elementBytes;
  for (long at = 0; at + size <= std::ssize(onHost); at += size) {
    std::byte *result = &account.results[at + written.first - account.span.first];
    if (std::memcmp(&before[at], &after[at], size) != 0)
      std::memcpy(result, &after[at], size);
    else if (!account.resultFor(argument.host + written.first + at,
                                std::span(onHost).subspan(at, size)))
      std::memcpy(result, &onHost[at], size);
  }
  account.mark(written, State::Written, onHost);
}

void Ledger::endTransfers(const Plan &plan, const ArgumentPlan &argument) {
  if (!isKept(argument))
    return;
  Account &account = accountOf(argument.buffer);
  if (!argument.downloads.empty() || account.isExposed)
    noteUse(account, nullptr);
  forEachRun(argument.downloads, [&](Span run) {
    account.mark(run, State::Moved, readHost(argument.host, run));
    account.movedFor = argument.host;
    account.latestTransfer = plan.position;
  });
}

void Ledger::forget(const Plan &plan) {
  for (const ArgumentPlan &argument : plan.arguments) {
    if (!isKept(argument))
      continue;
    Account &account = accountOf(argument.buffer);
    account.mark(argument.window, State::Unknown, {});
    account.changedAt = ++clock;
    noteUse(account, nullptr);
  }
}

void Ledger::noteExposed(const std::shared_ptr<Buffer> &buffer) {
  accountOf(buffer).isExposed = true;
  noteUse(accountOf(buffer), nullptr);
}

Bytes Ledger::withMissedValues(const ArgumentPlan &argument, Bytes onDevice) {
  if (!isKept(argument) || !argument.host || accountOf(argument.buffer).isExposed)
    return onDevice;
  const Span span = argument.touched();
  Account &account = accountOf(argument.buffer);
  account.cover(span);
  const Bytes onHost = readHost(argument.host, span);
  const std::vector<const Account *> newer = newerAccounts(argument);
  const long size = argument.elementBytes;
  for (long at = 0; at + size <= std::ssize(onHost); at += size) {
    const long kept = at + span.first - account.span.first;
    const State state = account.states[kept];
    const bool isMissed = state == State::Written
                              ? account.writtenFor != argument.host ||
                                    std::memcmp(&onHost[at], &account.host[kept], size) != 0
                              : state != State::Unknown;
    if (isMissed)
      std::memcpy(&onDevice[at], &onHost[at], size);
    for (const Account *other : newer) {
      if (const std::byte *result = other->resultFor(argument.host + span.first + at,
                                                     std::span(onHost).subspan(at, size))) {
        std::memcpy(&onDevice[at], result, size);
        break;
      }
    }
  }
  return onDevice;
}

Position Ledger::newerCall(const ArgumentPlan &argument, long byte) {
  const Bytes onHost = readHost(argument.host, firstBytes(argument.elementBytes) + byte);
  for (const Account *other : newerAccounts(argument))
    if (other->resultFor(argument.host + byte, onHost))
      return other->latestWrite;
  return {};
}

Position Ledger::latestTransfer(const ArgumentPlan &argument) {
  return accountOf(argument.buffer).latestTransfer;
}

std::string Ledger::remedyFor(const Tally &tally, const std::string &name) const {
  const bool areAllIdle = tally.idleTransfers == tally.transfers;
  if (!tally.codelet)
    return areAllIdle ? text("remove '", name, "' from this directive")
                      : "move this directive to where the array changes";
  // A clause of the codelet would govern its other callsites too.
  const bool isAlone = std::ranges::none_of(tallies, [&](const auto &entry) {
    const Tally &other = entry.second;
    return &other != &tally && other.codelet &&
           (other.buffer == tally.buffer ||
            (other.codelet == tally.codelet && std::get<2>(entry.first) == name));
  });
  const std::string clause = text("add 'args[", name, "]");
  const char *holder = !isAlone                   ? "this directive"
                       : tally.codelet->is_region ? "the region"
                                                  : "the codelet";
  if (!tally.isWritten && areAllIdle)
    return clause + ".advancedload=true' to this directive";
  if (!tally.isWritten && isAlone && tally.idleTransfers + 1 == tally.transfers)
    return text(clause, ".transfer=atfirstcall' to ", holder);
  return text(clause, ".transfer=manual' to ", holder,
              ", with an 'advancedload' before its first call and after the host changes it",
              tally.isWritten ? ", and a 'delegatedstore' before the host reads it" : "");
}

void Ledger::report() const {
  for (const auto &[key, tally] : tallies) {
    const auto &[file, line, name, isUpload] = key;
    if (2 * tally.idleTransfers >= tally.transfers && tally.idleBytes >= FewestIdleBytes)
      warn(tally.position,
           text(tally.idleTransfers, " of ", tally.transfers,
                isUpload ? " uploads of '" : " downloads of '", name, "' moved nothing new (",
                tally.idleBytes, " bytes); ", remedyFor(tally, name)));
  }
  for (const auto &[codelet, outcome] : outcomes)
    if (!outcome.isUsed)
      warn(outcome.latestCall, text("nothing that ", describe(*codelet),
                                    " wrote has reached the host or another "
                                    "codelet; add a 'delegatedstore' of '",
                                    outcome.array, "' after this call"));
}

void runCheckedTransfer(Lock &lock, const Submission &submission) {
  const Plan &plan = submission.plan;
  ledger().beginTransfers(plan, plan.arguments.front());
  scheduler().run(lock, submission);
  ledger().endTransfers(plan, plan.arguments.front());
}

} // namespace hmpprt
