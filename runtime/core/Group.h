#pragma once

#include "core/Argument.h"
#include "core/Members.h"
#include "core/Operation.h"

#include <deque>
#include <mutex>

namespace hmpprt {

class Group;
struct Mirror;

/// The directives of one codelet or region.
struct Label {
  Label(const hmpprt_codelet &codelet, Group &group);

  /// Alone on the host, it has no buffers to keep in step: its transfers do nothing.
  const bool isInert;

  const hmpprt_codelet &codelet;
  Group &group;
  std::deque<Argument> formals;
  std::deque<Argument> members; ///< Those that directives can speak of.
  Owner owner;

  /// Held through a callsite, and taken before the scheduler's lock. It guards the rest, which is
  /// kept from call to call so that none allocates.
  std::recursive_mutex turn;
  Operation call;
  std::vector<Clauses> clauses;
  std::vector<void *> values;
  MemberValues memberValues;
  std::vector<long> lengths; ///< The values of row lengths.
  std::vector<hmpprt_extent> extents;
  std::vector<Mirror *> usedMirrors;
  bool hasWarnedOfSize = false;
};

/// One file's copy of a label's codelet, which has that file's static variables.
struct Binding {
  Binding(const hmpprt_codelet &codelet, Label &label);

  const hmpprt_codelet &codelet;
  Label &label;
  std::deque<Argument> hidden;
  std::vector<Argument *> arguments; ///< For each parameter.
  bool hasMembers = false;
  bool hasTables = false;
};

/// Labels that share a device, a life cycle and perhaps buffers. A label with no group has one with
/// no name. Files add to it in any order.
class Group {
public:
  explicit Group(std::string name) : name(std::move(name)) {}

  void add(const hmpprt_group &declaration);
  Label &addLabel(const hmpprt_codelet &codelet);
  Binding &addBinding(const hmpprt_codelet &codelet, Label &label);

  /// Brings the slots up to date with all that has been added.
  void resolve();

  /// At exit, when no library can bring the missing member any more.
  void warnOfUnmatchedMaps();

  /// For work of `label`, or with null, of the whole group.
  Placement placement(const Label *label);

  /// Calls `visit(argument, label)`; a resident's label is null. A selector with no scope of its
  /// own means `own`, or with null, every member.
  template <class Visit>
  void forEachSelected(const hmpprt_selector &selector, const Label *own, Visit visit) {
    for (Resident &resident : residents)
      if (selects(selector, resident))
        visit(resident.argument, static_cast<Label *>(nullptr));
    for (Label &label : labels)
      for (int i = 0; isInScope(selector, label, own) && i < label.codelet.formal_count; ++i)
        if (names(selector, label.codelet.parameters[i].name, i))
          visit(label.formals[i], &label);
  }

  /// Calls `visit(member, label, relation, named)` for the members that the selector names or
  /// holds in the label `named`, and for those of other labels' holders that are mapped to theirs.
  template <class Visit>
  void forEachMember(const hmpprt_selector &selector, const Label *own, Visit visit) {
    for (Label &label : labels)
      for (Argument &member : label.members)
        for (Label &named : labels)
          if (isInScope(selector, named, own))
            if (Relation found = relationIn(named, selector, member, label);
                found != Relation::None)
              visit(member, label, found, named);
  }

  /// Whether it is a struct that no label of its buffer uses but through members.
  bool isOnlyHolder(const Argument &argument) const;

  bool hasMemberIn(const hmpprt_selector &selector) const;
  static bool isInScope(const hmpprt_selector &selector, const Label &label, const Label *own);
  static bool selects(const hmpprt_selector &selector, const Resident &resident);

  const std::string name;
  std::deque<Label> labels;
  std::deque<Binding> bindings;
  std::deque<Resident> residents;
  hmpprt_transfer transfer = HMPPRT_TRANSFER_UNSET;
  int (*condition)() = nullptr;
  long (*device)() = nullptr;

  Owner owner; ///< Of the directives that name the group alone.
  Failures failures;
  std::optional<long> card; ///< The last that it was given.

private:
  void addResident(const hmpprt_resident &declaration);
  static Relation relationIn(const Label &named, const hmpprt_selector &selector,
                             const Argument &member, const Label &owner);
  void resolveMembers(Position position);
  void unite(Argument &one, Argument &other, Position position);

  std::vector<const hmpprt_map *> maps;
  bool isResolved = true;
};

} // namespace hmpprt
