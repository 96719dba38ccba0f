#include "HostCode.h"

#include "hmppc/Frontend/CText.h"
#include "hmppc/Frontend/RuntimeNames.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace hmppc::fortran {

using directive::HostKind;
using frontend::enumeratorOf;
using frontend::positionInitialiser;
using frontend::stringLiteral;
using llvm::formatv;

std::string initialiser(const Fields &fields) {
  std::vector<std::string> given;
  for (const auto &[name, value] : fields)
    if (!value.empty() && value != "0" && !value.ends_with("_UNSET"))
      given.push_back("." + name + " = " + value);
  return "{" + (given.empty() ? "0" : llvm::join(given, ", ")) + "}";
}

std::string arrayLiteral(const std::string &type, llvm::ArrayRef<std::string> elements) {
  if (elements.empty())
    return "0";
  return "(" + type + "[]){\n    " + llvm::join(elements, ",\n    ") + "}";
}

std::string shapeOf(std::vector<std::string> extents, std::vector<std::string> origins) {
  std::ranges::replace(origins, std::string(), "HMPPRT_UNKNOWN_ORIGIN");
  auto listOf = [](std::vector<std::string> &bounds) {
    if (bounds.size() > frontend::maximumRank)
      bounds.clear();
    return formatv("{0}, {{{1}}", bounds.size(),
                   bounds.empty() ? "0" : llvm::join(llvm::reverse(bounds), ", "))
        .str();
  };
  return "{" + listOf(extents) + ", " + listOf(origins) + "}";
}

std::string selectorOf(const Argument &argument) {
  return formatv("{{{0}, {1}, {2}, {3}}", enumeratorOf(argument.scope),
                 argument.scope == directive::Scope::Label ? stringLiteral(argument.labelName)
                                                           : "0",
                 argument.name.empty() ? "0" : stringLiteral(argument.name), argument.index);
}

Stub HostCode::newStub(const Scope &scope) {
  return {symbol + "_" + std::to_string(++stubCount), scope};
}

std::string HostCode::descriptorOf(const Label &label) const {
  auto isIt = [&](const Label &other) { return &other == &label; };
  return "hmpp_codelet_" + std::to_string(llvm::find_if(host.labels, isIt) - host.labels.begin());
}

std::string HostCode::identityOf(const Entity &entity) {
  std::string &name = identities[&entity];
  if (entity.commonBlock)
    name = formatv("hmpp_common_{0}_at_{1}", *entity.commonBlock, entity.commonOffset);
  else if (entity.owner->kind == Scope::Kind::Module)
    name = "hmpp_module_" + entity.owner->name + "_HAS_" + entity.name;
  else if (name.empty())
    name = formatv("{0}_{1}_{2}", symbol, entity.name, identities.size());
  declarations.insert("__attribute__((__weak__, __visibility__(\"default\"))) hmpp_variable " +
                      name + ";\n");
  return name;
}

std::string HostCode::locate(const Resident &resident, Stub &stub) {
  const std::string text = stub.spell({resident.entity});
  if (text.empty())
    return "";
  const std::string array = stub.pass(text);
  std::vector<std::string> extents;
  std::vector<std::string> origins;
  for (size_t dimension = 0; dimension < resident.entity->bounds.size(); ++dimension) {
    extents.push_back(formatv("hmpp_extent_of({0}, {1})", array, dimension));
    origins.push_back(stub.lowerBound(text, dimension));
  }
  return formatv("hmpp_locate(&{0}, {1}, (hmpprt_shape){2});\n", identityOf(*resident.entity),
                 array, shapeOf(extents, origins));
}

std::string HostCode::locateResidents(const std::string &group, Stub &stub) {
  std::string statements;
  for (const Resident &resident : host.residents)
    if (resident.group == group)
      statements += locate(resident, stub);
  return statements;
}

std::string HostCode::writeGroup(const Group &group) {
  const std::string name = "group_" + std::to_string(++stubCount);
  std::string text;
  std::vector<std::string> maps;
  for (const Map &map : group.maps) {
    std::vector<std::string> selectors;
    for (const Argument &argument : map.arguments)
      selectors.push_back(selectorOf(argument));
    maps.push_back(formatv("{{{0}, {1}, {2}}", positionInitialiser(map.location), selectors.size(),
                           arrayLiteral("const hmpprt_selector", selectors)));
  }
  std::vector<std::string> residents;
  for (const Resident &resident : host.residents) {
    if (resident.group != group.name || !resident.isDeclaredHere)
      continue;
    const Entity &entity = *resident.entity;
    const std::string describe = formatv("hmpp_describe_{0}_{1}", name, residents.size());
    text += formatv("\nstatic const volatile void *{0}(hmpprt_extent *extent) {{\n"
                    "  return hmpp_describe_variable(&{1}, extent);\n}\n",
                    describe, identityOf(entity));
    const std::string parameter =
        initialiser({{"name", stringLiteral(entity.name)},
                     {"is_array", entity.bounds.empty() ? "0" : "1"},
                     {"element_bytes", std::to_string(*ir::constantBytes(irTypeOf(entity.type)))},
                     {"io", enumeratorOf(resident.properties.io).str()},
                     {"transfer", enumeratorOf(resident.properties.transfer).str()},
                     {"uses", "HMPPRT_READ | HMPPRT_WRITTEN"},
                     {"constant_elements", frontend::unknownSize.str()},
                     {"flags", llvm::join(frontend::flagNamesOf(resident.properties), " | ")},
                     {"variable", "&" + identityOf(entity)}});
    residents.push_back(
        formatv("{{{0}, {1}, {2}}", positionInitialiser(resident.location), parameter, describe));
  }
  const std::string fields = initialiser(
      {{"position", positionInitialiser(group.location)},
       {"name", stringLiteral(group.name)},
       {"transfer", group.directive ? enumeratorOf(group.directive->defaultTransfer).str() : ""},
       {"map_count", std::to_string(maps.size())},
       {"maps", arrayLiteral("const hmpprt_map", maps)},
       {"resident_count", std::to_string(residents.size())},
       {"residents", arrayLiteral("const hmpprt_resident", residents)}});
  return text + "\nstatic const hmpprt_group hmpp_" + name + " = " + fields + ";\n" +
         frontend::constructor(name, "hmpprt_register_group(&hmpp_" + name + ")");
}

/// gfortran 12 takes an undeclared variable that is first named in a BLOCK to belong to that block.
void HostCode::mentionImplicitVariables() {
  struct Start {
    Position position;
    Location location;
  };
  std::map<const Scope *, Start> procedures;
  auto add = [&](const Scope *scope, Position position, const Location &location) {
    while (scope->kind == Scope::Kind::Construct)
      scope = scope->parent;
    const Start first = {editor.abovePragmas(scope->firstExecutable), location};
    Start &start = procedures.try_emplace(scope, first).first->second;
    start.position = std::min(start.position, position);
  };
  for (const Label &label : host.labels)
    if (label.isDefinedHere && !label.code.isRegion)
      add(label.code.scope, label.code.scope->firstExecutable, label.location);
  for (const Action &action : host.actions)
    add(action.scope, action.position, action.directive().location);

  for (const auto &[procedure, start] : procedures) {
    std::vector<std::string> names;
    for (const Entity *entity : procedure->locals)
      if (entity->isImplicit && entity->bounds.empty() && !entity->isDummy && !entity->isConstant &&
          !entity->commonBlock)
        names.push_back(formatv("hmpp_{0} => {1}", names.size() + 1, entity->name));
    if (!names.empty())
      editor.insert(start.position,
                    {"associate (" + llvm::join(names, ", ") + ")", "end associate"},
                    start.location);
  }
}

frontend::HostSources HostCode::write(const std::vector<frontend::CodeletOutcome> &outcomes) {
  mentionImplicitVariables();
  std::string tables;
  std::map<const Label *, const frontend::CodeletOutcome *> outcomeOf;
  for (const Label &label : host.labels) {
    if (!label.isDefinedHere)
      continue;
    const frontend::CodeletOutcome &outcome = outcomes[outcomeOf.size()];
    outcomeOf[&label] = &outcome;
    tables += writeDescriptor(label, outcome);
    if (label.code.isRegion)
      continue;
    Stub stub = newStub(*label.code.scope);
    const std::string entry = entryOf(label, outcome, stub);
    functions += stub.function(entry);
    std::vector<std::string> prologue = stub.openCall();
    prologue.push_back(formatv("  if ({0}) return", Stub::done));
    prologue.emplace_back("end block");
    editor.insert(editor.abovePragmas(label.code.scope->firstExecutable), prologue, label.location);
  }
  for (const auto &[name, group] : host.groups)
    if (group.isMentionedHere)
      tables += writeGroup(group);
  for (const Action &action : host.actions) {
    if (action.is(HostKind::Region))
      writeRegion(action, *outcomeOf.at(action.label));
    else if (action.is(HostKind::Callsite))
      writeCallsite(action);
    else
      writeTransfer(action);
  }
  return {.main = editor.render(),
          .glue = "/* What the Fortran beside this file calls, generated by hmppc. */\n"
                  "#include <hmpp/descriptors.h>\n\n" +
                  llvm::join(declarations, "") + tables + functions};
}

} // namespace hmppc::fortran
