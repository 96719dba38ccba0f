// Which of the host's memory a directive means where it states no address.

#include "HostCode.h"
#include "hmppc/Frontend/CText.h"
#include "hmppc/IR/Walk.h"

#include <llvm/ADT/StringExtras.h>

namespace hmppc::fortran {
namespace {

using directive::HostKind;

const Actual *actualFor(const Call &call, const Parameter &parameter) {
  for (auto [position, actual] : llvm::enumerate(call.actuals))
    if (actual.keyword.empty()
            ? position == parameter.position
            : !parameter.path.empty() && actual.keyword == parameter.path[0]->name)
      return &actual;
  return nullptr;
}

/// Whether its text means the same where `action` stands.
bool canRepeat(const Actual *actual, const Action &action) {
  return actual && actual->form != Actual::Form::Other &&
         llvm::all_of(actual->names, [&](const auto &name) {
           return action.scope->lookUp(name.first) == name.second;
         });
}

/// The variable that an expression of a directive names, if it is no more than a name with
/// components.
const Entity *entityNamed(llvm::StringRef text, const Scope &scope) {
  const auto [root, components] = text.split('%');
  const Entity *entity = scope.lookUp(root.str());
  for (const llvm::StringRef name : llvm::split(components, '%')) {
    if (name.empty() || !entity || !entity->type.derived)
      break;
    const std::vector<const Entity *> &all = entity->type.derived->components;
    const auto found = std::ranges::find(all, name.str(), &Entity::name);
    entity = found == all.end() ? nullptr : *found;
  }
  return entity;
}

bool movesData(const Action &action, const Argument &argument) {
  return (argument.isListed || argument.isUnderStar) && !action.runsCodelet();
}

} // namespace

/// The label's next callsite or region in the text, or else its previous one.
const Action *HostCode::nearestRun(const Action &action, const Label *label) const {
  const Action *nearest = nullptr;
  for (const Action &run : host.actions) {
    const bool isOfLabel =
        label ? run.label == label
              : !run.label && !run.labelName.empty() && run.labelName == action.labelName;
    if (run.runsCodelet() && isOfLabel && (!nearest || nearest < &action))
      nearest = &run;
  }
  return nearest;
}

/// The callsite then moves it, whatever the directives say.
bool HostCode::isPassedAsTemporary(const Action &action, const Argument &argument) const {
  if (!movesData(action, argument) || !argument.parameter || argument.properties.address)
    return false;
  const Action *run = nearestRun(action, argument.label);
  const Actual *actual = run && run->call ? actualFor(*run->call, *argument.parameter) : nullptr;
  return actual && actual->rank > 0 && actual->form != Actual::Form::Variable;
}

/// The scalars of a call, if they tell the size of `array`.
std::string HostCode::valuesFor(const Action &action, const Call &call, const Label &label,
                                const Parameter &array, Stub &stub) {
  const size_t index = &array - label.imported.parameters.data();
  if (llvm::is_contained(array.extents, nullptr) || !label.properties[index].size.empty())
    return "";
  std::set<ir::Variable> needed;
  for (const std::vector<ir::Expr> *bounds : {&array.extents, &array.origins})
    for (const ir::Expr &bound : *bounds)
      for (const ir::Variable &variable : ir::freeVariables(bound))
        needed.insert(variable);
  std::vector<std::string> texts;
  for (const Parameter &parameter : label.namedParameters()) {
    const Actual *actual = actualFor(call, parameter);
    const bool isGiven = canRepeat(actual, action) && needed.erase(parameter.variable) > 0;
    texts.push_back(isGiven ? actual->text + componentsOf(parameter.path) : "");
  }
  if (!needed.empty())
    return "";
  for (std::string &text : texts)
    text = text.empty() ? "0" : "hmpp_address(" + stub.pass(text) + ")";
  return "(void *[]){" + llvm::join(texts, ", ") + "}";
}

std::optional<HostCode::HostMemory> HostCode::findHostMemory(const Action &action,
                                                             const Argument &argument, Stub &stub) {
  const Entity *formal = argument.entity();
  // A formal of explicit shape sees its actual as a sequence.
  const bool takesShape =
      argument.data || (argument.label && argument.label->code.isRegion) ||
      (formal && !formal->bounds.empty() && !formal->isAssumedSize && !formal->bounds.back().upper);
  const bool takesOrigins = takesShape && (!formal || formal->isDeferred() || !formal->isDummy);
  auto memoryOf = [&](const std::string &text, int rank) {
    return HostMemory{text, takesShape ? rank : 0, rank > 0, takesOrigins};
  };
  if (const auto &stated = argument.data ? argument.data : argument.properties.address) {
    const Entity *named = entityNamed(spell(*stated), *action.scope);
    const bool isSection = llvm::is_contained(spell(*stated), ':');
    HostMemory memory = memoryOf(spell(*stated), named ? named->bounds.size() : 0);
    memory.givesSize =
        (memory.givesSize || isSection) && (takesShape || !formal || formal->isAssumedSize);
    return memory;
  }
  if (!movesData(action, argument) || argument.scope == directive::Scope::Resident ||
      (argument.parameter && !formal))
    return std::nullopt;

  const Action *run =
      argument.parameter || !action.label ? nearestRun(action, argument.label) : nullptr;
  if (run && !argument.parameter)
    return std::nullopt;
  const Actual *actual = run && run->call ? actualFor(*run->call, *argument.parameter) : nullptr;
  if (canRepeat(actual, action)) {
    const Path &path = argument.parameter->path;
    // A store has the address of the latest call. Its subscripts may be out of bounds by now.
    if (action.is(HostKind::DelegatedStore) && !actual->whole) {
      keepVariablesOf(*actual, stub);
      return std::nullopt;
    }
    HostMemory memory = memoryOf(actual->text + componentsOf(path),
                                 path.size() > 1 ? formal->bounds.size() : actual->rank);
    if (argument.parameter->isArray())
      memory.values = valuesFor(action, *run->call, *argument.label, *argument.parameter, stub);
    memory.givesSize &= memory.values.empty();
    return memory;
  }
  const Entity *named = entityNamed(argument.name, *action.scope);
  if (!named || !canBePassed(named->type) || (named->isConstant && !named->bounds.empty()))
    return std::nullopt;
  return memoryOf(argument.name, named->bounds.size());
}

void HostCode::keepVariablesOf(const Actual &actual, Stub &stub) {
  for (const auto &[name, entity] : actual.names)
    if (!entity->isConstant && canBePassed(entity->type))
      stub.pass(name);
}

std::vector<std::string> HostCode::actualsByPosition(const Action &action, Stub &stub) {
  const bool isLoad = action.is(HostKind::AdvancedLoad);
  const Action *run = action.label ? nullptr : nearestRun(action, nullptr);
  std::vector<std::string> arguments;
  if (!run || (!isLoad && !action.is(HostKind::DelegatedStore)))
    return arguments;
  for (auto [position, actual] : llvm::enumerate(run->call->actuals)) {
    if (!canRepeat(&actual, action) || !canBePassed(actual.type) ||
        (actual.rank > 0 && actual.form != Actual::Form::Variable))
      continue;
    if (!isLoad && !actual.whole) {
      keepVariablesOf(actual, stub);
      continue;
    }
    const std::string object = stub.pass(actual.text);
    arguments.push_back(initialiser(
        {{"selector",
          selectorOf({.name = actual.keyword, .index = static_cast<unsigned>(position)})},
         {"address", "hmpp_address(" + object + ")"},
         {"is_address_inferred", "1"},
         {"elements",
          actual.rank > 0 ? "hmpp_elements(" + object + ")" : frontend::unknownSize.str()},
         {"is_size_inferred", "1"}}));
  }
  return arguments;
}

} // namespace hmppc::fortran
