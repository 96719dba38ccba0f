// The directives that run where they stand.

#include "HostCode.h"
#include "hmppc/Frontend/CText.h"
#include "hmppc/Frontend/RuntimeNames.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace hmppc::fortran {
namespace {

using frontend::enumeratorOf;
using frontend::stringLiteral;
using llvm::formatv;

/// In Fortran's order, as C expressions.
struct Shape {
  std::vector<std::string> extents;
  std::vector<std::string> origins;

  /// With no lower bound, `upper` is an extent.
  void add(const directive::HostExpression *lower, const directive::HostExpression &upper,
           Stub &stub) {
    origins.push_back(lower ? stub.number(*lower) : "");
    extents.push_back("hmpp_extent(" + stub.number(upper) +
                      (lower ? " - " + origins.back() + " + 1" : "") + ")");
  }
};

Shape statedShape(const directive::ArgumentProperties &properties, Stub &stub) {
  Shape shape;
  for (auto [dimension, upper] : llvm::enumerate(properties.size)) {
    const auto lower = properties.lowerBounds.find(dimension);
    shape.add(lower == properties.lowerBounds.end() ? nullptr : &lower->second, upper, stub);
  }
  return shape;
}

Shape shapeOfWhole(const directive::Section &section, Stub &stub) {
  Shape shape;
  for (const directive::SectionRange &range : section.whole)
    shape.add(range.last ? &range.first : nullptr, range.last.value_or(range.first), stub);
  return shape;
}

/// The runtime has the slowest dimension first.
std::vector<std::string> rangesOf(const directive::Section &section, Stub &stub) {
  std::vector<std::string> ranges;
  for (const directive::SectionRange &range : llvm::reverse(section.ranges)) {
    const std::string first = stub.number(range.first);
    const std::string last = stub.number(range.last.value_or(range.first));
    ranges.push_back(
        formatv("{{{0}, {1}, {2}}", first, last, range.step ? stub.number(*range.step) : "1"));
  }
  return ranges;
}

std::string flagsOf(const directive::ArgumentProperties &properties) {
  std::vector<llvm::StringRef> flags = frontend::flagNamesOf(properties);
  if (properties.isNoUpdate == false)
    flags.emplace_back("HMPPRT_UPDATE");
  if (properties.isPreloaded == false)
    flags.emplace_back("HMPPRT_NOT_PRELOADED");
  return llvm::join(flags, " | ");
}

} // namespace

std::string HostCode::argumentInitialiser(const Action &action, const Argument &argument,
                                          Stub &stub) {
  const directive::ArgumentProperties &properties = argument.properties;
  const bool isStated = argument.data || properties.address;
  const std::optional<HostMemory> memory = findHostMemory(action, argument, stub);
  const std::string object = memory ? stub.pass(memory->text) : "";

  Shape shape = statedShape(properties, stub);
  std::string elements = llvm::join(shape.extents, " * ");
  const bool infersSize = elements.empty() && memory && memory->givesSize;
  if (infersSize)
    elements = "hmpp_elements(" + object + ")";
  if (properties.section && !properties.section->whole.empty())
    shape = shapeOfWhole(*properties.section, stub);
  for (int dimension = 0; memory && dimension < memory->rank; ++dimension) {
    if (shape.extents.size() == static_cast<size_t>(dimension) && properties.size.empty() &&
        (!properties.section || properties.section->whole.empty())) {
      shape.extents.push_back(formatv("hmpp_extent_of({0}, {1})", object, dimension));
      shape.origins.emplace_back();
    }
    if (memory->givesOrigins && shape.origins.size() > static_cast<size_t>(dimension) &&
        shape.origins[dimension].empty())
      shape.origins[dimension] = stub.lowerBound(memory->text, dimension);
  }
  const std::vector<std::string> ranges =
      rangesOf(properties.section.value_or(directive::Section()), stub);
  return initialiser(
      {{"selector", selectorOf(argument)},
       {"is_listed", argument.isListed ? "1" : ""},
       {"flags", flagsOf(properties)},
       {"io", enumeratorOf(properties.io).str()},
       {"transfer", enumeratorOf(properties.transfer).str()},
       {"address", memory ? "hmpp_address(" + object + ")" : ""},
       {"is_address_inferred", memory && !isStated ? "1" : ""},
       {"elements", elements.empty() ? frontend::unknownSize.str() : elements},
       {"is_size_inferred", infersSize ? "1" : ""},
       {"element_bytes", argument.data ? "hmpp_element_bytes(" + object + ")" : ""},
       {"shape",
        shape.extents.empty() ? "" : "&(hmpprt_shape)" + shapeOf(shape.extents, shape.origins)},
       {"section_rank", std::to_string(ranges.size())},
       {"section", arrayLiteral("hmpprt_range", ranges)},
       {"values", memory ? memory->values : ""}});
}

std::string HostCode::directiveLiteral(const Action &action, Stub &stub) {
  const directive::HostDirective &directive = action.directive();
  std::vector<std::string> arguments;
  for (const Argument &argument : action.arguments)
    if (!isPassedAsTemporary(action, argument))
      arguments.push_back(argumentInitialiser(action, argument, stub));
  llvm::append_range(arguments, actualsByPosition(action, stub));
  const Label *label = action.label;
  const std::string function = label ? label->code.name : action.call ? action.call->name : "";
  return "&(hmpprt_directive)" +
         initialiser({{"position", frontend::positionInitialiser(directive.location)},
                      {"group", stringLiteral(action.group)},
                      {"label", stringLiteral(action.labelName)},
                      {"codelet", label && label->isDefinedHere ? "&" + descriptorOf(*label) : ""},
                      {"function", function.empty() ? "" : stringLiteral(function)},
                      {"is_asynchronous", directive.isAsynchronous ? "1" : ""},
                      {"is_declined", action.runsCodelet() && directive.condition
                                          ? "!" + stub.number(*directive.condition)
                                          : ""},
                      {"has_device", directive.device ? "1" : ""},
                      {"device", directive.device ? stub.number(*directive.device) : ""},
                      {"argument_count", std::to_string(arguments.size())},
                      {"arguments", arrayLiteral("hmpprt_argument", arguments)}});
}

void HostCode::writeTransfer(const Action &action) {
  const directive::HostDirective &directive = action.directive();
  Stub stub = newStub(*action.scope);
  const std::string call = formatv("hmpprt_{0}({1});\n", directive::keywordOf(directive.kind),
                                   directiveLiteral(action, stub));
  const std::string residents = locateResidents(action.group, stub);
  functions += stub.function(residents + call);
  const bool precedesLoop = action.next && action.next->isLoop();
  // The other clauses may make no sense when the condition is false.
  editor.insert(precedesLoop ? std::min(action.position, editor.abovePragmas(action.next->first))
                             : action.position,
                stub.call(directive.condition ? spell(*directive.condition) : ""),
                directive.location);
}

/// Passing each variable also tells the optimiser that a later directive may change it.
std::string HostCode::actualsOf(const Call &call, Stub &stub) {
  std::vector<std::string> actuals;
  for (auto [position, actual] : llvm::enumerate(call.actuals)) {
    const bool isVariable = actual.form == Actual::Form::Variable;
    const std::string object = isVariable && canBePassed(actual.type) ? stub.pass(actual.text) : "";
    const std::string selector =
        selectorOf({.name = actual.keyword, .index = static_cast<unsigned>(position)});
    if (actual.rank > 0 && !object.empty())
      actuals.push_back("{" + selector + ", 1, hmpp_object(" + object + ")}");
    else if (actual.rank > 0 && !isVariable)
      actuals.push_back("{" + selector + "}");
  }
  return std::to_string(actuals.size()) + ", " + arrayLiteral("hmpprt_actual", actuals);
}

void HostCode::writeCallsite(const Action &action) {
  Stub stub = newStub(*action.scope);
  const std::string literal = directiveLiteral(action, stub);
  const std::string actuals = actualsOf(*action.call, stub);
  functions += stub.function("hmpprt_arm(" + literal + ", " + actuals + ");\n");
  std::vector<std::string> before = stub.call();
  std::vector<std::string> after = Stub("hmpprt_disarm", *action.scope).call();

  const Statement &whole = *action.next;
  const Statement &calling = *action.callingStatement();
  const bool isConditional = &calling != &whole;
  if (isConditional) {
    editor.insertThen(calling.first);
    after.emplace_back("end if");
  }
  // A jump to the call must arm it, and a loop that ends with it must disarm it.
  if (whole.label && (action.nextEndsLoop || !isConditional)) {
    editor.removeLabel(whole.first);
    std::vector<std::string> &moved = action.nextEndsLoop ? after : before;
    moved.insert(action.nextEndsLoop ? moved.end() : moved.begin(),
                 std::to_string(*whole.label) + "continue");
  }
  editor.insert(calling.first, before, action.directive().location);
  editor.insert(calling.end, after, action.directive().location);
}

void HostCode::writeRegion(const Action &action, const frontend::CodeletOutcome &outcome) {
  if (action.label->isTangled)
    return;
  Stub stub = newStub(*action.scope);
  const std::string arming = "hmpprt_arm(" + directiveLiteral(action, stub) + ", 0, 0);\n";
  const std::string entry = entryOf(*action.label, outcome, stub);
  functions += stub.function(arming + entry);
  std::vector<std::string> before = stub.openCall();
  before.push_back(formatv("  if (.not. {0}) then", Stub::done));
  std::vector<std::string> after = {"  end if", "end block"};
  llvm::append_range(after, Stub("hmpprt_disarm", *action.scope).call());
  editor.insert(action.position, before, action.directive().location);
  editor.insert(action.regionEnd, after, action.directive().location);
}

} // namespace hmppc::fortran
