#include "core/Members.h"

#include "core/SafeReads.h"

#include <cstring>

namespace hmpprt {
namespace {

std::string_view rootOf(std::string_view name) {
  return name.substr(0, name.find_first_of(".-["));
}

bool startsPath(std::string_view start, std::string_view path) {
  return path.starts_with(start) &&
         (path.size() == start.size() || path[start.size()] == '.' || path[start.size()] == '[');
}

bool isOwnBytes(const hmpprt_member &member) {
  return member.kind == HMPPRT_MEMBER_INLINE || member.kind == HMPPRT_MEMBER_ADDRESS;
}

bool canRead(const std::byte *address) {
  char sample = 0;
  SafeReads reads;
  reads.add(&sample, address, 1);
  return reads.finish();
}

std::byte *pointerAt(const std::byte *address) {
  std::byte *pointer = nullptr;
  if (address)
    std::memcpy(static_cast<void *>(&pointer), address, sizeof pointer);
  return pointer;
}

} // namespace

bool hasOwnTransfers(const hmpprt_parameter &parameter) {
  const hmpprt_member *member = parameter.member;
  if (!member || member->kind == HMPPRT_MEMBER_ADDRESS || member->kind == HMPPRT_MEMBER_PRESENCE)
    return false;
  return member->kind == HMPPRT_MEMBER_POINTER || member->formal < 0 || member->offset_count > 1 ||
         parameter.table;
}

bool namesMember(const hmpprt_selector &selector) {
  return selector.name && selector.scope != HMPPRT_SCOPE_DATA &&
         rootOf(selector.name) != selector.name;
}

Relation relationOf(const hmpprt_selector &selector, const hmpprt_parameter &member,
                    const char *holderName, int holderIndex) {
  std::string_view root = holderName ? holderName : rootOf(member.name);
  if (!namesMember(selector)) {
    bool holds = holderName ? names(selector, holderName, holderIndex)
                            : selector.name && root == selector.name;
    return holds ? Relation::Holds : Relation::None;
  }
  if (rootOf(selector.name) != root)
    return Relation::None;
  std::string_view path = selector.name + root.size();
  if (path == member.member->path || path == member.name + rootOf(member.name).size())
    return Relation::Names;
  return startsPath(path, member.member->path) ? Relation::Holds : Relation::None;
}

std::byte *locate(const hmpprt_parameter &parameter, const void *holder) {
  const hmpprt_member &member = *parameter.member;
  std::byte *address = asBytes(member.formal < 0 ? member.variable : holder) + member.offsets[0];
  for (int step = 1; step < member.offset_count; ++step) {
    address = pointerAt(address);
    // The body may know better than to follow a member that was never set.
    bool isFormal = step == 1 && member.formal >= 0 && member.offsets[0] == 0;
    if (!address || (!isFormal && !canRead(address + member.offsets[step])))
      return nullptr;
    address += member.offsets[step];
  }
  return isOwnBytes(member) ? address : pointerAt(address);
}

void MemberValues::bind(const hmpprt_codelet &codelet, std::vector<void *> &values) {
  static const int truths[] = {0, 1};
  addresses.resize(values.size());
  spares.resize(values.size());
  for (std::size_t i = codelet.formal_count; i < values.size(); ++i) {
    const hmpprt_parameter &parameter = codelet.parameters[i];
    const hmpprt_member *member = parameter.member;
    if (!member || (member->formal >= 0 && !values[member->formal]))
      continue;
    std::byte *address = locate(parameter, member->formal < 0 ? nullptr : values[member->formal]);
    if (member->kind == HMPPRT_MEMBER_PRESENCE) {
      values[i] = asBytes(&truths[address != nullptr]);
      continue;
    }
    // A scalar is read before the body can test its holder.
    if (!address && isOwnBytes(*member) && !parameter.table &&
        (!parameter.is_array || parameter.constant_elements == 1)) {
      spares[i].resize(parameter.element_bytes);
      address = spares[i].data();
    }
    addresses[i] = address;
    values[i] = parameter.is_array ? static_cast<void *>(&addresses[i]) : address;
  }
}

bool areSameMember(const hmpprt_parameter &one, const hmpprt_parameter &other) {
  return std::string_view(one.member->path) == other.member->path;
}

bool liesWithin(const hmpprt_parameter &part, const hmpprt_parameter &whole) {
  const hmpprt_member *outer = whole.member;
  int pointersOnTheWay = outer ? outer->offset_count - (outer->kind == HMPPRT_MEMBER_INLINE) : 1;
  return whole.uses != 0 && part.member->kind == HMPPRT_MEMBER_INLINE &&
         part.member->offset_count - 1 == pointersOnTheWay &&
         (!outer || (startsPath(outer->path, part.member->path) && !areSameMember(part, whole)));
}

} // namespace hmpprt
