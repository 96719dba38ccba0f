// What the runtime is told of a codelet, and how its procedure or region hands over its data.

#include "HostCode.h"
#include "Value.h"
#include "hmppc/Frontend/CText.h"
#include "hmppc/Frontend/RuntimeNames.h"
#include "hmppc/Frontend/SpanWriter.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Print.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace hmppc::fortran {
namespace {

using frontend::CodeletOutcome;
using frontend::enumeratorOf;
using frontend::SpanWriter;
using frontend::stringLiteral;
using llvm::formatv;
using Source = Parameter::Source;

/// A label's parameters, followed by one for each bound that its `size` clauses state.
struct Signature {
  Signature(const Label &label, const CodeletOutcome &outcome)
      : parameters(label.imported.parameters), uses(outcome.uses) {
    for (auto [index, properties] : llvm::enumerate(label.properties))
      if (!label.code.isRegion && !properties.size.empty() && parameters[index].isArray())
        takeSize(index, properties);
    for (const Parameter &parameter : llvm::drop_begin(parameters, uses.size())) {
      // Nothing is known of a body that stays on the host.
      const bool isInput =
          parameter.path.empty() || (parameter.path.front()->intent == Entity::Intent::In &&
                                     !parameter.path.back()->isPointer);
      uses.push_back({parameter.variable, true, parameter.isArray() && !isInput});
    }
  }

  SpanWriter writer() const {
    std::vector<frontend::PassedValue> values;
    for (const Parameter &parameter : parameters)
      values.push_back({parameter.isArray(), true, ir::toString(parameter.variable->type)});
    return {uses, values};
  }

  std::vector<Parameter> parameters;
  std::vector<ir::ParameterUse> uses;
  std::map<size_t, std::string> statedBounds; ///< By parameter, in Fortran.

private:
  ir::Expr addBound(const directive::HostExpression &bound) {
    statedBounds[parameters.size()] = spell(bound);
    parameters.push_back({.name = "bound", .variable = ir::makeVariable("bound", ir::longType())});
    return ir::reference(parameters.back().variable);
  }

  void takeSize(size_t index, const directive::ArgumentProperties &properties) {
    std::vector<ir::Expr> extents;
    std::vector<ir::Expr> origins = parameters[index].origins;
    origins.resize(properties.size.size(), ir::constant(1));
    for (auto [dimension, upper] : llvm::enumerate(properties.size)) {
      extents.push_back(addBound(upper));
      if (!properties.lowerBounds.contains(dimension))
        continue;
      origins[dimension] = addBound(properties.lowerBounds.at(dimension));
      extents.back() = countOf(origins[dimension], extents.back());
    }
    // The body keeps the length that it declares for its columns.
    const std::vector<ir::Expr> &declared = parameters[index].extents;
    if (declared.size() == extents.size())
      std::copy(declared.begin(), declared.end() - 1, extents.begin());
    parameters[index].extents = extents;
    parameters[index].origins = origins;
  }
};

std::string describeArray(size_t index, const Signature &signature, bool hasStatedSize,
                          SpanWriter &writer) {
  const Parameter &parameter = signature.parameters[index];
  const std::string extent = formatv("hmpp_extents[{0}]", index);
  SpanWriter::Needs needs;
  std::vector<std::string> extents;
  std::vector<std::string> origins;
  for (const ir::Expr &each : parameter.extents)
    extents.push_back(each ? "hmpp_extent(" + writer.spell(each, needs) + ")"
                           : frontend::unknownSize.str());
  for (const ir::Expr &each : parameter.origins)
    origins.push_back(writer.spell(each, needs));
  std::string size = extent + ".shape = (hmpprt_shape)" + shapeOf(extents, origins) + ";\n";
  if (parameter.extents.back())
    size += extent + ".elements = " + llvm::join(extents, " * ") + ";\n";
  // Old code declares less than it uses, and nothing checks that.
  const Entity &entity = *parameter.path.back();
  const bool mayBeUnderstated =
      entity.isDummy && !entity.bounds.empty() && entity.bounds.back().upper && !hasStatedSize;
  return frontend::under(writer.areKnown(needs.values), size) +
         writer.spansOf(index, signature.uses[index], extent, mayBeUnderstated);
}

std::string usesOf(const ir::ParameterUse &use, size_t index, const Signature &signature,
                   bool hasStatedSize) {
  std::vector<llvm::StringRef> flags;
  if (use.isRead)
    flags.emplace_back("HMPPRT_READ");
  if (use.isWritten)
    flags.emplace_back("HMPPRT_WRITTEN");
  if (use.isOverwritten && !hasStatedSize)
    flags.emplace_back("HMPPRT_OVERWRITTEN");
  if (signature.parameters[index].isArray() && frontend::givesBounds(index, signature.uses))
    flags.emplace_back("HMPPRT_GIVES_BOUNDS");
  return llvm::join(flags, " | ");
}

/// What is the same at every call.
Fields constantSizeOf(const Parameter &parameter) {
  auto spelled = [](const ir::Expr &bound) {
    const std::optional<int64_t> known = bound ? ir::constantValue(bound) : std::nullopt;
    return known ? std::to_string(*known) : "";
  };
  std::vector<std::string> extents;
  std::vector<std::string> origins;
  llvm::transform(parameter.extents, std::back_inserter(extents), spelled);
  llvm::transform(parameter.origins, std::back_inserter(origins), spelled);
  const bool isConstant = !extents.empty() && !llvm::is_contained(extents, "");
  return {
      {"constant_elements",
       isConstant ? spelled(sizeOf(parameter.extents)) + "L" : frontend::unknownSize.str()},
      {"constant_shape",
       origins.empty() ? "" : shapeOf(isConstant ? extents : std::vector<std::string>(), origins)}};
}

} // namespace

std::string HostCode::writeDescriptor(const Label &label, const CodeletOutcome &outcome) {
  const Signature signature(label, outcome);
  SpanWriter writer = signature.writer();
  std::string describe;
  std::vector<std::string> rows;
  for (auto [index, parameter] : llvm::enumerate(signature.parameters)) {
    const directive::ArgumentProperties properties =
        index < label.properties.size() ? label.properties[index] : directive::ArgumentProperties();
    const bool hasStatedSize = !properties.size.empty();
    if (parameter.isArray())
      describe += describeArray(index, signature, hasStatedSize, writer);
    std::vector<llvm::StringRef> flags = frontend::flagNamesOf(properties);
    if (parameter.isResult && parameter.isArray())
      flags.emplace_back("HMPPRT_RESULT");
    const bool mayBeResident = parameter.role == Parameter::Role::Hidden &&
                               parameter.source == Source::Object && parameter.path.size() == 1;
    Fields fields = {{"name", stringLiteral(parameter.name)},
                     {"is_array", parameter.isArray() ? "1" : "0"},
                     {"element_bytes", std::to_string(*ir::constantBytes(
                                           ir::innermostElement(parameter.variable->type)))},
                     {"io", enumeratorOf(properties.io).str()},
                     {"transfer", enumeratorOf(properties.transfer).str()},
                     {"uses", usesOf(signature.uses[index], index, signature, hasStatedSize)},
                     {"flags", llvm::join(flags, " | ")},
                     {"variable", mayBeResident ? "&" + identityOf(*parameter.path.front()) : ""}};
    llvm::append_range(fields, constantSizeOf(parameter));
    rows.push_back(initialiser(fields));
  }

  const std::string name = descriptorOf(label);
  if (!outcome.codeSymbol.empty())
    declarations.insert("extern const hmpprt_code " + outcome.codeSymbol + ";\n");
  const size_t formals = label.namedParameters().size();
  const std::string fields =
      initialiser({{"position", frontend::positionInitialiser(label.location)},
                   {"group", stringLiteral(label.group)},
                   {"label", stringLiteral(label.name)},
                   {"function", stringLiteral(label.code.name)},
                   {"formal_count", std::to_string(formals)},
                   {"hidden_count", std::to_string(rows.size() - formals)},
                   {"is_region", label.code.isRegion ? "1" : ""},
                   {"describe", name + "_describe"},
                   {"code", outcome.codeSymbol.empty() ? "" : "&" + outcome.codeSymbol},
                   {"parameters", arrayLiteral("const hmpprt_parameter", rows)}});
  return "\nstatic void " + name +
         "_describe(void *const *hmpp_values, hmpprt_extent *hmpp_extents) {\n" +
         frontend::indented(writer.declarations + describe) + "}\n\nstatic const hmpprt_codelet " +
         name + " = " + fields + ";\n" +
         frontend::constructor(name, "hmpprt_register(&" + name + ")");
}

/// A block that only a called procedure declares is found by its link name.
std::string HostCode::commonObjectOf(const Entity &entity) {
  std::string link = entity.commonBinding;
  if (link.empty())
    link = entity.commonBlock->empty() ? "__BLNK__"
                                       : *entity.commonBlock + (dialect.addsUnderscore ? "_" : "");
  const std::string name = "hmpp_common_" + *entity.commonBlock;
  declarations.insert("extern char " + name + "[] __asm__(" + stringLiteral(link) + ");\n");
  const uint64_t bytes = *ir::constantBytes(irTypeOf(entity.type));
  int64_t elements = 1;
  for (const Bounds &bounds : entity.bounds)
    elements *= bounds.upper->integer - bounds.lower->integer + 1;
  return formatv("{{{0} + {1}, {2}, 1, {{{3}}, {{{2}}}", name, entity.commonOffset, bytes,
                 elements);
}

std::string HostCode::objectOf(const Parameter &parameter, bool isWritten, Stub &stub) {
  if (parameter.source == Source::Nothing)
    return "{0}";
  const std::string text = stub.spell(parameter.path);
  if (text.empty())
    return commonObjectOf(*parameter.path.front());
  switch (parameter.source) {
  case Source::Extent:
    return formatv("HMPP_NUMBER(hmpp_extent_of({0}, {1}))", stub.pass(text), parameter.dimension);
  case Source::Origin:
    return "HMPP_NUMBER(" + stub.lowerBound(text, parameter.dimension) + ")";
  case Source::Presence:
    return "HMPP_NUMBER(hmpp_is_present(" + stub.pass(text) + "))";
  default:
    return "hmpp_object(" + stub.pass(text, isWritten) + ")";
  }
}

std::string HostCode::entryOf(const Label &label, const CodeletOutcome &outcome, Stub &stub) {
  const std::string done = stub.pass(Stub::done, /*isWritten=*/true);
  const Signature signature(label, outcome);
  std::vector<std::string> objects;
  for (auto [index, parameter] : llvm::enumerate(signature.parameters)) {
    const bool isWritten = index < outcome.uses.size() && outcome.uses[index].isWritten &&
                           parameter.path.front()->intent != Entity::Intent::In;
    objects.push_back(signature.statedBounds.contains(index)
                          ? "HMPP_NUMBER(" + stub.number(signature.statedBounds.at(index)) + ")"
                          : objectOf(parameter, isWritten, stub));
  }

  // A region's own clauses belong to its action.
  std::vector<const directive::HostDirective *> directives;
  if (!label.code.isRegion)
    directives = label.directives;
  if (auto group = host.groups.find(label.group);
      group != host.groups.end() && group->second.directive)
    directives.insert(directives.begin(), group->second.directive);
  std::vector<std::string> conditions;
  std::string device;
  bool isAsynchronous = false;
  for (const directive::HostDirective *directive : directives) {
    if (directive->condition)
      conditions.push_back(stub.number(*directive->condition));
    if (directive->device)
      device = stub.number(*directive->device);
    isAsynchronous |= directive->isAsynchronous;
  }
  SpanWriter writer = signature.writer();
  SpanWriter::Needs needs;
  std::string reason;
  if (!outcome.codeSymbol.empty() && !label.imported.conditions.empty())
    reason = writer.spell(ir::allOf(label.imported.conditions), needs) +
             " ? 0 : \"an assignment gives an allocatable array another shape\"";
  std::vector<std::string> values;
  for (const size_t index : needs.values)
    values.push_back(formatv("[{0}] = objects[{0}].address", index));

  const std::string codelet = "&" + descriptorOf(label);
  const std::string own = initialiser(
      {{"position", frontend::positionInitialiser(label.location)},
       {"codelet", codelet},
       {"is_asynchronous", isAsynchronous ? "1" : ""},
       {"is_declined", conditions.empty() ? "" : "!(" + llvm::join(conditions, " && ") + ")"},
       {"reason", reason},
       {"has_device", device.empty() ? "" : "1"},
       {"device", device}});
  return "hmpp_set_flag(" + done + ", 0);\nif (!hmpprt_is_wanted(" + codelet + "))\n  return;\n" +
         locateResidents(label.group, stub) +
         "const hmpprt_object *objects = " + arrayLiteral("hmpprt_object", objects) + ";\n" +
         (values.empty() ? "" : "void *hmpp_values[] = {" + llvm::join(values, ", ") + "};\n") +
         writer.declarations + "const hmpprt_directive own = " + own + ";\nhmpp_set_flag(" + done +
         ", hmpprt_enter(&own, objects));\n";
}

} // namespace hmppc::fortran
