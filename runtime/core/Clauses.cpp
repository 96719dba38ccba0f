#include "core/Clauses.h"

#include <cstring>

namespace hmpprt {
namespace {

Span inBytes(hmpprt_span span, long elementBytes) {
  auto scale = [&](long elements) {
    long bytes = 0;
    if (__builtin_mul_overflow(elements, elementBytes, &bytes))
      bytes = elements < 0 ? LONG_MIN : LONG_MAX;
    return std::clamp(bytes, Everything.first, Everything.end);
  };
  return span.first < span.end ? Span{scale(span.first), scale(span.end)} : Span();
}

} // namespace

bool isWildcard(const hmpprt_selector &selector) {
  return selector.name && *selector.name == '*' && selector.scope != HMPPRT_SCOPE_DATA;
}

std::string spell(const hmpprt_selector &selector) {
  return selector.name ? text("'", selector.name, "'") : text(selector.index);
}

bool names(const hmpprt_selector &selector, const char *name, int index) {
  if (!selector.name)
    return selector.index == index;
  return isWildcard(selector) || (*selector.name == *name && std::strcmp(selector.name, name) == 0);
}

void Clauses::add(const hmpprt_argument &argument, const char *name, long elementBytes) {
  isListed |= argument.is_listed != 0;
  isListedByName |= argument.is_listed && !isWildcard(argument.selector);
  flags |= argument.flags;
  if (argument.io != HMPPRT_IO_UNSET)
    io = argument.io;
  if (argument.transfer != HMPPRT_TRANSFER_UNSET)
    transfer = argument.transfer;
  if (argument.is_address_inferred)
    inferredAddress = asBytes(argument.address);
  else if (argument.address)
    statedAddress = asBytes(argument.address);
  if (argument.elements != HMPPRT_UNKNOWN_SIZE) {
    Size &bytes = argument.is_size_inferred ? inferredBytes : statedBytes;
    bytes = bytesOf(position, name, elementBytes, argument.elements);
  }
  // An inferred shape does not displace that of a stated size, or of an `of`.
  bool isDisplacing = !shape || !argument.is_size_inferred || argument.section_rank > 0;
  if (argument.shape && argument.shape->rank > 0 && isDisplacing)
    shape = argument.shape;
  if (argument.section_rank > 0)
    section = std::span(argument.section, argument.section_rank);
}

void Clauses::inherit(const hmpprt_argument &holder, const hmpprt_parameter &member) {
  isListed |= holder.is_listed != 0;
  flags |= holder.flags & ~HMPPRT_MIRROR;
  if (holder.io != HMPPRT_IO_UNSET && member.member->kind == HMPPRT_MEMBER_INLINE && !member.table)
    io = holder.io;
  if (holder.transfer != HMPPRT_TRANSFER_UNSET)
    transfer = holder.transfer;
}

Extent::Extent(Position position, const hmpprt_parameter &parameter, const hmpprt_extent &extent)
    : shape(extent.shape), hasFootprint(extent.has_footprint) {
  long elementBytes = parameter.element_bytes;
  if (extent.elements != HMPPRT_UNKNOWN_SIZE)
    declared = bytesOf(position, parameter.name, elementBytes, extent.elements);
  if (parameter.uses & HMPPRT_READ)
    read = hasFootprint ? inBytes(extent.read, elementBytes) : Everything;
  if (parameter.uses & (HMPPRT_WRITTEN | HMPPRT_OVERWRITTEN))
    written = hasFootprint ? inBytes(extent.written, elementBytes) : Everything;
  owned = inBytes(extent.owned, elementBytes);
  filled = inBytes(extent.filled, elementBytes);
  if ((parameter.uses & HMPPRT_OVERWRITTEN) && declared > filled.size())
    filled = firstBytes(*declared);
}

std::size_t bytesOf(Position position, const char *name, long elementBytes, long elements) {
  long bytes = 0;
  if (__builtin_mul_overflow(std::max(elements, 0L), elementBytes, &bytes) ||
      bytes >= Everything.end)
    stop(position, text("'", name, "' cannot have ", elements, " elements"));
  return bytes;
}

} // namespace hmpprt
