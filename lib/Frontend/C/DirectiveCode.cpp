#include "DirectiveCode.h"

#include "CodeletCode.h"
#include "HostMemory.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

// The initialisers name no fields, because they stand where the user's macros are in force.
namespace hmppc::frontend {
namespace {

using directive::HostKind;
using directive::Section;
using directive::SectionRange;
using llvm::formatv;

std::string arrayLiteral(llvm::StringRef type, llvm::ArrayRef<std::string> elements) {
  return elements.empty()
             ? "0"
             : ("HMPPRT_ELEMENTS(" + type + "[]){" + llvm::join(elements, ", ") + "}").str();
}

/// The runtime counts from 0, wherever `of` starts.
std::vector<std::string> rangesOf(const Section &section) {
  std::vector<std::string> ranges;
  for (auto [dimension, range] : llvm::enumerate(section.ranges)) {
    bool hasOrigin = !section.whole.empty() && section.whole[dimension].last;
    std::string shift = hasOrigin ? " - " + widened(section.whole[dimension].first.written) : "";
    ranges.push_back(formatv("{{{0}{2}, {1}{2}, {3}}", widened(range.first.written),
                             widened(range.last.value_or(range.first).written), shift,
                             range.step ? widened(range.step->written) : "1"));
  }
  return ranges;
}

std::vector<std::string> extentsOfWhole(const Section &section) {
  std::vector<std::string> extents;
  for (const SectionRange &range : section.whole) {
    std::string first = widened(range.first.written);
    extents.push_back("hmpp_extent(" +
                      (range.last ? widened(range.last->written) + " - " + first + " + 1" : first) +
                      ")");
  }
  return extents;
}

std::string argumentInitialiser(const Action &action, const Argument &argument, HostMemory memory) {
  const directive::ArgumentProperties &properties = argument.properties;
  Section section = properties.section.value_or(Section());
  std::vector<std::string> ranges = rangesOf(section);
  if (!section.whole.empty())
    memory.shape = extentsOfWhole(section);
  else if (memory.shape.size() < 2)
    memory.shape.clear(); // A flat size says nothing against the rows that the runtime knows.
  return formatv(
      "{{{0}, {1}, {2}, {3}, {4}, {5}, {6}, {7}, {8}, {9}, {10}, {11}, {12}, {13}}",
      selectorInitialiser(argument, action.label), int(argument.isListed), flagsOf(properties),
      enumeratorOf(properties.io), enumeratorOf(properties.transfer),
      memory.address.empty() ? "0" : "(" + memory.address + ")", int(memory.isAddressInferred),
      memory.elements.empty() ? unknownSize.str() : memory.elements, int(memory.isSizeInferred),
      argument.data ? "HMPPRT_ELEMENT_BYTES((" + memory.address + "))" : "0",
      memory.shape.empty() ? "0" : "HMPPRT_ADDRESS(hmpprt_shape)" + shapeInitialiser(memory.shape),
      ranges.size(), arrayLiteral("hmpprt_range", ranges), arrayLiteral("void *", memory.values));
}

/// A callsite repeats these properties of its codelet, so that it can also turn them off.
void inheritFlags(const Label &label, std::vector<Argument> &arguments) {
  for (auto [index, inherited] : llvm::enumerate(label.properties)) {
    if (inherited.isPreloaded != true && inherited.isNoUpdate != true)
      continue;
    Formal formal{&label, unsigned(index)};
    auto own = llvm::find_if(arguments, [&](auto &a) { return a.is(label, formal.index); });
    Argument &argument =
        own == arguments.end() ? arguments.emplace_back(argumentFor(formal, {})) : *own;
    directive::ArgumentProperties properties{.isPreloaded = inherited.isPreloaded,
                                             .isNoUpdate = inherited.isNoUpdate};
    properties.add(argument.properties);
    argument.properties = std::move(properties);
  }
  for (const Argument &member : label.members) {
    if (member.properties.isPreloaded != true && member.properties.isNoUpdate != true)
      continue;
    auto own = llvm::find_if(arguments, [&](const Argument &other) {
      return other.member && other.member->root == member.member->root &&
             other.member->key == member.member->key;
    });
    directive::ArgumentProperties properties{.isPreloaded = member.properties.isPreloaded,
                                             .isNoUpdate = member.properties.isNoUpdate};
    if (own != arguments.end())
      properties.add(own->properties);
    (own == arguments.end() ? arguments.emplace_back(member) : *own).properties = properties;
  }
}

} // namespace

std::string directiveLiteral(const Action &action, bool isQuiet, const HostProgram &program,
                             const Outline &outline, Diagnostics &diagnostics) {
  const directive::HostDirective &directive = action.directive();
  const Label *label = action.label;
  bool isCallsite = action.is(HostKind::Callsite);
  std::vector<Argument> arguments = action.arguments;
  if (isCallsite)
    inheritFlags(*label, arguments);
  std::vector<std::string> initialisers;
  for (const Argument &argument : arguments)
    initialisers.push_back(argumentInitialiser(
        action, argument, findHostMemory(action, argument, program, outline, diagnostics)));

  return formatv("HMPPRT_ADDRESS(hmpprt_directive){{{0}, {1}, {2}, {3}, {4}, {5}, {6}, {7}, {8}, "
                 "{9}, {10}, {11}, 0}",
                 positionInitialiser(directive.location), stringLiteral(action.group),
                 stringLiteral(action.labelName),
                 label && label->isDefinedHere() ? descriptorAddress(*label) : "0",
                 int(directive.isAsynchronous || (isCallsite && label->isAsynchronous)),
                 initialisers.size(), arrayLiteral("hmpprt_argument", initialisers),
                 label ? stringLiteral(label->signature.name) : "0",
                 isCallsite && directive.condition
                     ? "!(" + directive::spell(directive.condition->written) + ")"
                     : "0",
                 int(directive.device.has_value()),
                 directive.device ? widened(directive.device->written) : "0", int(isQuiet));
}

} // namespace hmppc::frontend
