#pragma once

#include "core/Group.h"

#include <map>
#include <unistd.h>

namespace hmpprt {

/// What a directive's group and label stand for.
struct Scope {
  bool isUndefined() const { return !group && labels.empty(); }

  Group *group = nullptr;
  Label *label = nullptr;      ///< If it names one.
  std::vector<Label *> labels; ///< That one, the group's members, or all that have no name.
};

/// The program's groups and codelets, and the way from a directive to them. It is used under the
/// scheduler's lock.
class Registry {
public:
  Registry();

  Binding &add(const hmpprt_codelet &codelet);
  void add(const hmpprt_group &group);

  /// Null if no file defines the directive's label.
  Binding *findCodelet(const hmpprt_directive &directive);
  Scope findScope(const hmpprt_directive &directive);
  /// For names that the program may have made up as it ran.
  Scope findScope(const char *group, const char *label);

  /// Where a mirror lives if its directive names no codelet: with the likeliest user.
  Placement placementForMirrors();

  enum class Use { Transfer, Mirror, Callsite };
  /// Notes a directive whose label no file defines.
  void noteUndefined(const hmpprt_directive &directive, Use use);

  /// The runtime's last act.
  void finish();

  /// Of work on mirrors that belongs to no codelet and no group.
  Owner unlabelled;

private:
  struct Undefined {
    Position firstUse;
    bool isCalled = false;
    bool servesMirrors = false;
  };

  Group &groupNamed(const std::string &name);
  Binding *lookUp(const hmpprt_directive &directive);
  Scope scopeOfMany(std::string_view group);

  const pid_t process = getpid();
  std::deque<Group> groups;
  std::map<std::string, Group *, std::less<>> namedGroups;
  std::multimap<std::string, Binding *, std::less<>> byLabel; ///< The first copy of each.
  std::map<const hmpprt_codelet *, Binding *> byCodelet;
  /// By the addresses of a directive's group, label and function, which are literals.
  std::map<std::array<const void *, 3>, Binding *> byLiterals;
  std::map<std::string, Undefined> undefined;
};

Registry &registry();

} // namespace hmpprt
