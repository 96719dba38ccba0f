#include "core/Argument.h"

#include "core/Section.h"

namespace hmpprt {

void Argument::rememberAddress(const Clauses &clauses) {
  if (!clauses.statedAddress)
    return;
  given.address = clauses.statedAddress;
  given.wasCalledSinceAddress = false;
  slot->state.latestAddress = clauses.statedAddress;
}

void Argument::rememberCall(const Clauses &clauses) {
  rememberAddress(clauses);
  given.wasCalledSinceAddress = !clauses.statedAddress;
}

void Argument::rememberProperties(const Clauses &clauses) {
  rememberAddress(clauses);
  if (clauses.io != HMPPRT_IO_UNSET)
    given.io = clauses.io;
  if (clauses.transfer != HMPPRT_TRANSFER_UNSET)
    given.transfer = clauses.transfer;
  given.flags |= clauses.flags;
}

std::optional<std::byte *> Argument::addressToLoad(const Clauses &clauses) const {
  // An `addr` speaks for the next call. Later calls may pass other memory, which their text tells.
  if (given.wasCalledSinceAddress && clauses.inferredAddress)
    return clauses.inferredAddress;
  return firstOf(given.address, clauses.inferredAddress, slot->state.latestAddress);
}

std::optional<std::byte *> Argument::addressToStore(const Clauses &clauses) const {
  if (resident || !parameter.is_array)
    return firstOf(given.address, clauses.inferredAddress);
  return firstOf(slot->state.latestAddress, clauses.inferredAddress);
}

const Argument &Argument::governor() const {
  return resident ? resident->argument : *this;
}

bool Argument::isPinned(const Clauses &clauses) const {
  return governor().has(HMPPRT_PINNED, clauses);
}

bool Argument::isSteered(const Clauses &clauses) const {
  return parameter.member &&
         (clauses.transfer || given.transfer || parameter.transfer || clauses.io || given.io ||
          parameter.io || (clauses.flags & (HMPPRT_NOUPDATE | HMPPRT_PRELOADED)) ||
          isMirror(clauses));
}

hmpprt_io Argument::ioAt(const Clauses &clauses) const {
  for (hmpprt_io io : {clauses.io, governor().given.io, governor().parameter.io})
    if (io != HMPPRT_IO_UNSET)
      return io;
  return HMPPRT_IO_INOUT;
}

hmpprt_transfer Argument::transferAt(const Clauses &clauses) const {
  hmpprt_transfer usual = resident || isMirror(clauses) ? HMPPRT_TRANSFER_MANUAL : groupTransfer;
  for (hmpprt_transfer transfer :
       {clauses.transfer, governor().given.transfer, governor().parameter.transfer, usual})
    if (transfer != HMPPRT_TRANSFER_UNSET)
      return transfer;
  return HMPPRT_TRANSFER_ATCALL;
}

Motion Argument::motionAt(const Clauses &clauses, bool isAsynchronous) const {
  Motion motion = statedMotionAt(clauses, isAsynchronous);
  if (slot->followsHost() && !isMirror(clauses)) {
    motion.upload = Motion::Upload::Always;
    motion.downloads = true;
  }
  // A struct's own bytes start from the host's, however the compiler has them travel.
  bool isOfStruct = holdsMembers || (parameter.member && !parameter.table &&
                                     parameter.member->kind == HMPPRT_MEMBER_INLINE);
  if (isOfStruct && parameter.is_array && motion.upload == Motion::Upload::Never &&
      !slot->state.isScalarInBuffer && slot->state.scalar.empty() && !isMirror(clauses))
    motion.upload = Motion::Upload::Once;
  return motion;
}

Motion Argument::statedMotionAt(const Clauses &clauses, bool isAsynchronous) const {
  using enum Motion::Upload;
  Motion motion;
  motion.isPinned = isPinned(clauses);
  if (!resident && ((isHidden && !isSteered(clauses)) || (parameter.flags & HMPPRT_RESULT))) {
    motion.upload = Always;
    motion.downloads = true;
    return motion;
  }
  hmpprt_io io = ioAt(clauses);
  hmpprt_transfer transfer = transferAt(clauses);
  if (io == HMPPRT_IO_NONE || transfer == HMPPRT_TRANSFER_MANUAL ||
      (clauses.flags & HMPPRT_NOUPDATE))
    return motion;
  motion.downloads = io != HMPPRT_IO_IN && !isAsynchronous;
  if (clauses.flags & HMPPRT_PRELOADED)
    return motion;
  if (transfer == HMPPRT_TRANSFER_ATFIRSTCALL)
    motion.upload = Once;
  else
    motion.upload = transfer == HMPPRT_TRANSFER_AUTO ? IfChanged : Always;
  return motion;
}

Size Argument::constantBytes(Position position) const {
  if (parameter.constant_elements == HMPPRT_UNKNOWN_SIZE)
    return std::nullopt;
  return bytesOf(position, parameter.name, parameter.element_bytes, parameter.constant_elements);
}

void Argument::introduce(ArgumentPlan &plan, std::byte *host) const {
  plan.reset(parameter.name);
  plan.elementBytes = parameter.element_bytes;
  plan.host = host;
  plan.isTable = parameter.table;
}

void Argument::reserve(ArgumentPlan &plan, Position position, Span needed) const {
  Slot::State &state = slot->state;
  if (state.allocatedBytes && !needed.empty() && needed.end > long(*state.allocatedBytes))
    stopTooSmall(position, *state.allocatedBytes, needed.end);
  state.exists = true;
  // The body may read ahead from the argument's address, and as far as a declarator promises.
  needed = hull(needed, firstBytes(constantBytes(position).value_or(0)));
  needed.first = std::min(needed.first, 0L);
  slot->contents.attach(plan, subject, needed);
}

std::optional<Move> Argument::sectionOf(const Clauses &clauses, Size bytes,
                                        const hmpprt_shape *callShape) const {
  if (clauses.section.empty())
    return std::nullopt;
  return placeSection(clauses,
                      {subject,
                       parameter.element_bytes,
                       bytes,
                       {clauses.shape, callShape, &slot->state.shape, &parameter.constant_shape}});
}

std::string Argument::elements(std::size_t bytes) const {
  return text(bytes / parameter.element_bytes, " elements");
}

std::string Argument::unknownSize() const {
  return text("the size of ", subject, " is not known yet; add args[", resident ? "::" : "",
              parameter.name, "].size={...} here or on an allocate");
}

void Argument::stopTooSmall(Position position, std::size_t given, std::size_t needed) const {
  stop(position, text(subject, " was given a size of ", elements(given), ", but ", elements(needed),
                      " are needed here"));
}

void Argument::stopDiscarded(Position position) const {
  stop(position, text(subject, " is read here, but the ", slot->ending->directive, " at ",
                      spell(slot->ending->position), " discarded its value"));
}

Resident::Resident(const hmpprt_resident &first, const std::string &subject,
                   const hmpprt_transfer &groupTransfer)
    : declarations{&first}, argument(first.parameter, subject, false, groupTransfer),
      asArray(first.parameter), borrowed(asArray, subject, true, groupTransfer) {
  if (!asArray.is_array)
    asArray.constant_elements = 1;
  asArray.is_array = 1;
  asArray.uses = HMPPRT_READ | HMPPRT_WRITTEN;
  argument.resident = borrowed.resident = this;
  borrowed.slot = argument.slot;
}

std::byte *Resident::describe(hmpprt_extent &extent) const {
  const volatile void *host = nullptr;
  for (const hmpprt_resident *declaration : declarations) {
    extent = UnknownExtent;
    host = declaration->describe(&extent);
    if (!declaration->parameter.is_array)
      extent.elements = 1;
    if (extent.elements != HMPPRT_UNKNOWN_SIZE)
      break;
  }
  return asBytes(host);
}

} // namespace hmpprt
