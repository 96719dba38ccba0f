#include "core/Selection.h"

#include <cstring>

namespace hmpprt {
namespace {

class Selector {
public:
  Selector(const hmpprt_directive &directive, const Scope &scope, Coverage coverage)
      : directive(directive), scope(scope), coverage(coverage) {}

  std::vector<Selected> select() {
    for (const auto &item : std::span(directive.arguments, directive.argument_count)) {
      if (item.selector.scope == HMPPRT_SCOPE_DATA)
        addData(item);
      else if (!scope.isUndefined())
        addArguments(item);
    }
    if (coverage == Coverage::Everything && !namesOnlyData(directive))
      addTheRest();
    for (Selected &selected : result)
      if (selected.argument && selected.argument->resident)
        describeResident(selected);
      else if (selected.argument && selected.argument->parameter.member)
        locateMember(selected);
    std::erase_if(result, [](const Selected &selected) {
      return selected.label && selected.label->isInert && !selected.isMirror();
    });
    return std::move(result);
  }

private:
  Selected &entryFor(Argument &argument, Label *label) {
    for (Selected &selected : result)
      if (selected.argument == &argument)
        return selected;
    const hmpprt_parameter &parameter = argument.parameter;
    return result.emplace_back(
        Selected{&argument, label, parameter.name, parameter.element_bytes, {directive.position}});
  }

  /// Mapped arguments move once, as the first that is named.
  Selected &entryForBuffer(Argument &argument, Label *label) {
    for (Selected &selected : result)
      if (coverage == Coverage::Buffers && selected.argument &&
          selected.argument->slot == argument.slot)
        return selected;
    return entryFor(argument, label);
  }

  void addData(const hmpprt_argument &item) {
    const char *name = item.selector.name;
    auto same = std::ranges::find_if(result, [&](const Selected &selected) {
      return !selected.argument && std::strcmp(selected.name, name) == 0;
    });
    Selected &selected =
        same != result.end()
            ? *same
            : result.emplace_back(
                  Selected{nullptr, nullptr, name, item.element_bytes, {directive.position}});
    selected.clauses.add(item, name, selected.elementBytes);
  }

  void addArguments(const hmpprt_argument &item) {
    const hmpprt_selector &selector = item.selector;
    bool isMatched = isWildcard(selector) || namesMember(selector);
    auto add = [&](Argument &argument, Label *label) {
      isMatched = true;
      if (coverage == Coverage::Buffers && label && label->group.isOnlyHolder(argument))
        return;
      Selected &selected = entryForBuffer(argument, label);
      selected.clauses.add(item, argument.parameter.name, argument.parameter.element_bytes);
      // Of mapped arguments, the one that can tell a size, or that is a result, speaks for all.
      bool isBetter = item.values || (!selected.values && !selected.argument->resident &&
                                      (argument.parameter.uses & HMPPRT_WRITTEN));
      if (isBetter) {
        selected.argument = &argument;
        selected.label = label;
        selected.values = item.values;
      }
    };
    auto addIn = [&](Group &group, const Label *own) {
      group.forEachSelected(selector, own, add);
      group.forEachMember(selector, own,
                          [&](Argument &member, Label &label, Relation how, Label &named) {
                            isMatched = true;
                            addMember(item, member, label, how, &named == &label);
                          });
    };
    if (scope.group)
      addIn(*scope.group, scope.label);
    else
      for (Label *label : scope.labels)
        addIn(label->group, label);
    // Its member may be in a library that is not loaded, or may have no device version at all.
    if (!isMatched && !isOfAbsentMember(selector))
      stop(directive.position,
           text(describeScope(), " has no ",
                selector.scope == HMPPRT_SCOPE_RESIDENT ? "resident " : "argument ",
                spell(selector)));
  }

  void addMember(const hmpprt_argument &item, Argument &member, Label &label, Relation relation,
                 bool isOwn) {
    Selected &selected = entryForBuffer(member, &label);
    const hmpprt_parameter &parameter = member.parameter;
    std::optional<std::byte *> inferred = selected.clauses.inferredAddress;
    if (relation == Relation::Names)
      selected.clauses.add(item, parameter.name, parameter.element_bytes);
    else
      selected.clauses.inherit(item, parameter);
    // An inferred address is the holder's, and so is any other that is not of a member.
    selected.clauses.inferredAddress = inferred;
    if (item.is_address_inferred || (item.address && !namesMember(item.selector)))
      selected.holder = asBytes(item.address);
    if (!item.is_address_inferred && item.address && !namesMember(item.selector))
      selected.clauses.statedAddress = addressOf(member, selected.holder);
    // Of those that share a buffer, a load means the one that it names, and a store the result.
    bool isBetter = item.values ? isOwn : !selected.values && (parameter.uses & HMPPRT_WRITTEN);
    if (isBetter) {
      selected.argument = &member;
      selected.label = &label;
      selected.values = item.values;
    }
  }

  static std::optional<std::byte *> addressOf(const Argument &member,
                                              std::optional<std::byte *> holder) {
    if (!member.holder)
      return locate(member.parameter, nullptr);
    if (!holder || !(*holder || member.holder->parameter.is_array))
      return std::nullopt;
    return locate(member.parameter, member.holder->parameter.is_array
                                        ? static_cast<void *>(&*holder)
                                        : static_cast<void *>(*holder));
  }

  /// Only a load or a store needs it; elsewhere the holder may not be set yet.
  void locateMember(Selected &selected) const {
    if (coverage == Coverage::Buffers)
      selected.clauses.inferredAddress =
          firstOf(addressOf(*selected.argument, selected.holder), selected.clauses.inferredAddress);
  }

  bool isOfAbsentMember(const hmpprt_selector &selector) const {
    return selector.scope == HMPPRT_SCOPE_LABEL && scope.group &&
           !scope.group->hasMemberIn(selector);
  }

  std::string describeScope() const {
    if (scope.label || !scope.group)
      return describe(scope.labels.front()->codelet);
    return text("group '", scope.group->name, "'");
  }

  void addTheRest() {
    for (Label *label : scope.labels)
      for (std::deque<Argument> *arguments : {&label->formals, &label->members})
        for (Argument &argument : *arguments)
          entryFor(argument, label);
    if (scope.group && !scope.label)
      for (Resident &resident : scope.group->residents)
        entryFor(resident.argument, nullptr);
  }

  static void describeResident(Selected &selected) {
    selected.residentExtent = std::make_unique<hmpprt_extent>();
    hmpprt_extent &extent = *selected.residentExtent;
    Clauses &clauses = selected.clauses;
    clauses.inferredAddress = selected.argument->resident->describe(extent);
    if (extent.elements != HMPPRT_UNKNOWN_SIZE)
      clauses.inferredBytes =
          bytesOf(clauses.position, selected.name, selected.elementBytes, extent.elements);
    if (!clauses.shape && extent.shape.rank > 0)
      clauses.shape = &extent.shape;
  }

  const hmpprt_directive &directive;
  const Scope &scope;
  const Coverage coverage;
  std::vector<Selected> result;
};

} // namespace

std::vector<Selected> select(const hmpprt_directive &directive, const Scope &scope,
                             Coverage coverage) {
  return Selector(directive, scope, coverage).select();
}

bool namesOnlyData(const hmpprt_directive &directive) {
  auto isData = [](const hmpprt_argument &item) {
    return item.selector.scope == HMPPRT_SCOPE_DATA;
  };
  return directive.argument_count > 0 &&
         std::ranges::all_of(std::span(directive.arguments, directive.argument_count), isData);
}

} // namespace hmpprt
