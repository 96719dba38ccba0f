#include "Labels.h"

#include <llvm/Support/Path.h>

namespace hmppc::frontend {

using directive::ArgumentProperties;
using directive::HostKind;

std::optional<SizeFormula> sizeFrom(const Parameter &parameter,
                                    const ArgumentProperties &properties,
                                    const llvm::StringMap<unsigned> &formals) {
  if (!parameter.isArray)
    return std::nullopt;
  if (properties.size.empty() ||
      (parameter.tableRank > 0 && properties.size.size() != parameter.tableRank))
    return parameter.declaredSize;
  SizeFormula size{.formals = formals, .rows = parameter.rows};
  for (const directive::HostExpression &extent : properties.size)
    size.extents.push_back(extent.expanded);
  return size;
}

bool isInHeader(const Location &location) {
  return location.isKnown() && llvm::sys::path::extension(*location.file).starts_with(".h");
}

bool Label::isInHeader() const {
  return frontend::isInHeader(location);
}

std::optional<SizeFormula> Label::sizeOf(unsigned formal) const {
  return sizeFrom(signature.formals[formal], properties[formal], signature.formalsByName);
}

std::optional<SizeFormula> Label::shapeOf(unsigned formal) const {
  const std::optional<SizeFormula> &declared = signature.formals[formal].declaredSize;
  bool isFlat = properties[formal].size.size() == 1;
  return isFlat && declared && declared->extents.size() > 1 ? declared : sizeOf(formal);
}

std::optional<SizeFormula> Resident::size() const {
  return sizeFrom(parameter, properties, {});
}

const Parameter *Argument::parameter() const {
  if (resident)
    return &resident->parameter;
  return label ? &label->signature.formals[*formal] : nullptr;
}

Argument argumentFor(Formal formal, const Location &location) {
  return {.name = formal.label->signature.formals[formal.index].name,
          .formal = formal.index,
          .location = location,
          .scope = directive::Scope::Label,
          .labelName = formal.label->name,
          .label = formal.label};
}

bool Action::is(HostKind kind) const {
  return directive().kind == kind ||
         (kind == HostKind::Callsite && directive().kind == HostKind::Region);
}

const Group *HostProgram::groupNamed(llvm::StringRef name) const {
  auto found = llvm::find_if(groups, [&](const Group &group) { return group.name == name; });
  return found == groups.end() ? nullptr : &*found;
}

bool HostProgram::seesWholeGroup(llvm::StringRef name) const {
  const Group *group = groupNamed(name);
  auto members = llvm::make_filter_range(labels, [&](const Label &l) { return l.group == name; });
  return !callsOtherFiles && group && group->isDeclared && !isInHeader(group->location) &&
         !members.empty() && llvm::all_of(members, std::mem_fn(&Label::isDefinedHere));
}

const Resident *HostProgram::residentFor(llvm::StringRef group, llvm::StringRef name) const {
  auto found = llvm::find_if(residents, [&](const Resident &resident) {
    return resident.group == group && resident.parameter.name == name;
  });
  return found == residents.end() ? nullptr : &*found;
}

std::vector<Formal> HostProgram::sharersOf(Formal formal) const {
  std::vector<Formal> sharers = {formal};
  const Group *group = groupNamed(formal.label->group);
  for (size_t next = 0; group && next < sharers.size(); ++next) {
    Formal known = sharers[next];
    for (const Map &map : group->maps) {
      if (llvm::none_of(map.arguments, [&](auto &a) { return a.is(*known.label, known.index); }))
        continue;
      for (const Argument &other : map.arguments)
        if (other.label && !llvm::is_contained(sharers, Formal{other.label, *other.formal}))
          sharers.push_back({other.label, *other.formal});
    }
  }
  return sharers;
}

bool HostProgram::isMappedOutOfSight(llvm::ArrayRef<Formal> formals) const {
  const Group *group = groupNamed(formals.front().label->group);
  if (!group)
    return false;
  bool isWhole = seesWholeGroup(group->name);
  return llvm::any_of(group->maps, [&](const Map &map) {
    auto isOurs = [&](const Argument &argument) {
      return argument.label &&
             llvm::is_contained(formals, Formal{argument.label, *argument.formal});
    };
    auto isElsewhere = [&](const Argument &argument) {
      return !argument.label && (!isWhole || argument.scope == directive::Scope::Label ||
                                 argument.scope == directive::Scope::Resident);
    };
    return llvm::any_of(map.arguments, isOurs) && llvm::any_of(map.arguments, isElsewhere);
  });
}

directive::Transfer HostProgram::transferOf(Formal formal) const {
  const ArgumentProperties &own = formal.label->properties[formal.index];
  if (own.transfer)
    return *own.transfer;
  if (own.isMirror == true)
    return directive::Transfer::Manual;
  const Group *group = groupNamed(formal.label->group);
  return group && group->transfer ? *group->transfer : directive::Transfer::AtCall;
}

bool HostProgram::anyActionGives(const Label &label, unsigned formal,
                                 llvm::function_ref<bool(const ArgumentProperties &)> test) const {
  return llvm::any_of(actions, [&](const Action &action) {
    return llvm::any_of(action.arguments, [&](const Argument &argument) {
      return argument.is(label, formal) && test(argument.properties);
    });
  });
}

} // namespace hmppc::frontend
