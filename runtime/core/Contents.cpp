#include "core/Contents.h"

#include "core/Buffer.h"
#include "core/Fringe.h"

#include <utility>

namespace hmpprt {

void Contents::attach(ArgumentPlan &plan, const std::string &subject, Span needed) {
  if (!storage)
    storage = std::make_shared<Buffer>(plan.name, subject);
  bounds = hull(bounds, needed);
  plan.buffer = storage;
  plan.window = needed;
  plan.source = plan.host;
}

void Contents::upload(ArgumentPlan &plan, const Move &move, Span owned) {
  plan.upload(move);
  hasHadUpload = true;
  if (!move.layout.isContiguous())
    return;
  forgetResults(move.span);
  owed.erase(move.span);
  if (std::exchange(fringesAt, plan.source) != plan.source)
    fringes.clear();
  replaceFringes(fringes, move.span, owned);
}

void Contents::download(ArgumentPlan &plan, const Move &move) {
  plan.download(move);
  if (!move.layout.isContiguous())
    return;
  newer.erase(move.span);
  if (plan.host == resultsAt)
    unreturned.erase(move.span);
}

void Contents::noteResults(const ArgumentPlan &plan) {
  if (plan.written.empty())
    return;
  if (std::exchange(resultsAt, plan.host) != plan.host) {
    results.clear();
    unreturned.clear();
  }
  newer.insert(plan.written);
  results.insert(plan.written);
  unreturned.insert(plan.written);
}

void Contents::forgetResults(Span span) {
  newer.erase(span);
  results.erase(span);
  unreturned.erase(span);
}

SpanSet Contents::resultsFor(const std::byte *host) const {
  SpanSet missing = host == resultsAt ? unreturned : results;
  newer.forEachIn(Everything, [&](Span part) { missing.insert(part); });
  return missing;
}

void Contents::planLoad(ArgumentPlan &plan, const Move &move, bool isWhole) {
  if (isWhole) {
    owed.clear();
    results = unreturned;
  }
  upload(plan, move, Everything);
}

void Contents::planDebts(ArgumentPlan &plan, Span span, Span owned) {
  if (!owed.overlaps(span))
    return;
  if (!plan.source)
    plan.source = owedAt;
  SpanSet(owed).forEachIn(span, [&](Span part) { upload(plan, Move(part), owned); });
  plan.fringes = fringes;
}

void Contents::planStore(ArgumentPlan &plan, const Move &move) {
  bool isContiguous = move.layout.isContiguous();
  if (plan.host == owedAt && (isContiguous || owed.contains(move.span))) {
    owed.forEachGap(move.span, [&](Span part) { download(plan, Move(part)); });
  } else {
    if (owed.overlaps(move.span))
      plan.source = owedAt;
    planDebts(plan, move.span);
    download(plan, move);
  }
  plan.fringes = isContiguous && plan.host == fringesAt ? fringes : std::vector<Fringe>();
}

void Contents::planAutomaticUpload(ArgumentPlan &plan, const Motion &motion, bool needsOldValues) {
  if (owedAt != plan.host)
    owed.clear();
  // What has been returned may be of a larger array that had this address before.
  results = unreturned;
  std::erase_if(fringes, [&](const Fringe &fringe) {
    return !newer.overlaps(fringe.span) && !results.overlaps(fringe.span);
  });
  if (!needsOldValues)
    return;
  plan.areUploadsSpare = motion.upload == Motion::Upload::IfChanged && !isExposed &&
                         knownCopies().holds(plan, plan.extent, motion.stretch);
  upload(plan, Move(plan.extent), plan.areUploadsSpare ? Everything : motion.owned);
}

void Contents::planCall(ArgumentPlan &plan, const Motion &motion) {
  bool uploadsNow = motion.isAutomatic() && plan.host;
  if (motion.upload == Motion::Upload::Once && !hasHadUpload && plan.host) {
    uploadsNow = motion.section.has_value();
    if (!motion.section)
      owe(plan.host, Everything);
  }
  plan.isAutomatic = !motion.section && plan.host &&
                     (uploadsNow || (!plan.extent.empty() && owed.contains(plan.extent)));
  if (plan.isAutomatic && !isReadable(plan.host, plan.extent, motion.owned)) {
    plan.isReadable = false;
    plan.buffer.reset();
    owe(plan.host, Everything);
    return;
  }

  bool needsOldValues = plan.returned.empty() || !plan.filled.contains(plan.returned);
  owed.erase(plan.filled);
  if (motion.section) {
    planDebts(plan, plan.extent);
    if (uploadsNow)
      upload(plan, *motion.section, Everything);
    fringes.clear();
  } else if (uploadsNow) {
    planAutomaticUpload(plan, motion, needsOldValues);
  } else {
    planDebts(plan, plan.extent, motion.owned);
  }
  hasHadUpload |= motion.upload == Motion::Upload::Once;
  owed.erase(plan.written & plan.extent);
  noteResults(plan);
  if (motion.downloads && plan.host)
    planCallDownloads(plan, motion);
  if (!fringes.empty() && plan.source == fringesAt)
    plan.fringes = fringes;
}

void Contents::planCallDownloads(ArgumentPlan &plan, const Motion &motion) {
  if (!plan.returned.empty())
    download(plan, motion.section ? *motion.section : Move(plan.returned));
  if (!motion.returnsEarlierResults || motion.section || plan.host != resultsAt)
    return;
  plan.window = hull(plan.window, unreturned.bounds());
  SpanSet(unreturned).forEachIn(Everything, [&](Span part) { download(plan, Move(part)); });
}

void Contents::owe(std::byte *host, Span span) {
  if (std::exchange(owedAt, host) != host)
    owed.clear();
  owed.insert(span);
  forgetResults(span);
  knownCopies().forgetBuffer(buffer());
}

bool Contents::noteHostRun(std::byte *host, Span read, Span written, bool isAutomatic) {
  bool isCurrent = !newer.overlaps(read);
  // Results that only the device has are kept, if the original has not replaced them.
  if (!newer.empty() && !written.empty())
    owe(host, written);
  else if (newer.empty() && (isAutomatic || !written.empty()))
    owe(host, Everything);
  return isCurrent;
}

void Contents::noteReplaced() {
  owed.clear();
  forgetResults(Everything);
}

std::shared_ptr<Buffer> Contents::drop() {
  knownCopies().forgetBuffer(buffer());
  return std::exchange(*this, {}).storage;
}

} // namespace hmpprt
