#include "core/MirrorRules.h"

#include "core/CallRules.h"
#include "core/Section.h"

namespace hmpprt {
namespace {

/// `needed` counts from the mirror's start.
void requireWithin(const Mirror &mirror, Position position, const std::string &user, Span needed) {
  if (mirror.whole().contains(needed))
    return;
  long size = mirror.elementBytes;
  stop(position,
       text(mirror.subject, " was given a size of ", mirror.bytes / size, " elements, but ", user,
            " needs elements ", needed.first / size, " to ", (needed.end - 1) / size, " here"));
}

} // namespace

void attachMirror(ArgumentPlan &plan, Mirror &mirror) {
  plan.host = mirror.host;
  mirror.contents.attach(plan, mirror.subject, mirror.whole());
  if (mirror.isPinned)
    plan.pinned = mirror.whole();
}

Move mirrorMove(const Mirror &mirror, const std::byte *host, long elementBytes,
                const Clauses &clauses) {
  long offset = host - mirror.host;
  std::size_t rest = mirror.bytes - offset;
  if (clauses.statedBytes)
    requireWithin(mirror, clauses.position, "the transfer",
                  firstBytes(*clauses.statedBytes) + offset);
  if (clauses.section.empty()) {
    // From the start it means the whole mirror, whatever size a callsite suggests.
    Size inferred = offset > 0 ? clauses.inferredBytes : Size();
    Size bytes = firstOf(clauses.statedBytes, inferred);
    return Move(firstBytes(std::min(rest, bytes.value_or(rest))) + offset);
  }
  Move move = placeSection(clauses, {mirror.subject,
                                     elementBytes,
                                     clauses.statedBytes.value_or(rest),
                                     {clauses.shape, &mirror.shape}});
  move.span = move.span + offset;
  return move;
}

Mirror *findMirror(const ArgumentPlan &plan, const Argument &argument, const Clauses &clauses,
                   const Extent &extent, bool isRequired) {
  if (!plan.host || argument.parameter.uses == 0)
    return nullptr;
  // A pointer may stand just past its array, or before it.
  Mirror *mirror = extent.owned.empty() ? nullptr : mirrors().find(plan.host + extent.owned.first);
  if (!mirror)
    mirror = mirrors().find(plan.host);
  bool isEmpty = extent.touched().empty() || (extent.declared == 0U && extent.owned.empty());
  if (!mirror && isRequired && !isEmpty)
    mirrors().stopMissing(clauses.position, argument.subject, plan.host);
  return mirror;
}

void passMirror(ArgumentPlan &plan, Argument &argument, Mirror &mirror, const Clauses &clauses,
                const Extent &extent, Motion &motion) {
  Position position = clauses.position;
  Span whole = mirror.whole();
  long offset = plan.offset = plan.host - mirror.host;
  Size bytes = firstOf(clauses.statedBytes, extent.declared);
  requireWithin(mirror, position, argument.subject, extent.owned + offset);
  // A constant in a declarator may be only a bound.
  if (clauses.statedBytes || (bytes && !argument.constantBytes(position)))
    requireWithin(mirror, position, argument.subject,
                  (firstBytes(*bytes) & extent.touched()) + offset);

  plan.read = (extent.read + offset) & whole;
  plan.written = (extent.written + offset) & whole;
  plan.filled = (extent.filled + offset) & plan.written;
  if (!bytes)
    plan.extent = plan.touched();
  else if (extent.hasFootprint)
    plan.extent = hull((firstBytes(*bytes) + offset) & whole, plan.touched());
  else
    plan.extent = (hull(firstBytes(*bytes), extent.owned) + offset) & whole;
  if (!plan.written.empty())
    plan.returned = bytes ? plan.extent : plan.written;
  if (!clauses.section.empty())
    motion.section = mirrorMove(mirror, plan.host, plan.elementBytes, clauses);

  mirror.isPinned |= motion.isPinned;
  attachMirror(plan, mirror);
  // With no footprint the body may reach beyond its declarator, into the rest of the mirror.
  if (!plan.extent.contains(plan.touched()))
    mirror.contents.planDebts(plan, whole);
  mirror.contents.planCall(plan, motion);
}

void declineMirror(ArgumentPlan &plan, Argument &argument, Mirror &mirror, const Clauses &clauses,
                   const Extent &extent) {
  passOnHost(plan, extent);
  long offset = plan.host - mirror.host;
  bool isAutomatic = argument.motionAt(clauses, false).isAutomatic();
  if (!mirror.contents.noteHostRun(mirror.host, plan.read + offset, plan.written + offset,
                                   isAutomatic))
    warnOfStaleHost(argument, clauses.position);
}

} // namespace hmpprt
