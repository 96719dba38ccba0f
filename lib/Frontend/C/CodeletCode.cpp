#include "CodeletCode.h"

#include "hmppc/IR/Build.h"
#include "hmppc/IR/Print.h"
#include "hmppc/IR/Walk.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace hmppc::frontend {
namespace {

using llvm::formatv;

/// The value of a formal, from the runtime's array of pointers.
std::string load(const Parameter &formal, size_t index) {
  return formatv("*({0})hmpp_values[{1}]",
                 formal.isArray ? "void **" : declaration(formal.passedType, "*"), index);
}

class DescriptorWriter {
public:
  DescriptorWriter(const DefinedCodelet &codelet, const CodeletOutcome &outcome)
      : codelet(codelet), label(codelet.label), signature(label.signature), outcome(outcome) {}

  std::string run() const {
    bool hasCode = !outcome.codeSymbol.empty();
    std::string parameters = parameterTable();
    std::string text = describeFunction() + originalFunction() + parameters;
    if (hasCode)
      text += "extern const hmpprt_code " + outcome.codeSymbol + ";\n";
    text +=
        formatv("static const hmpprt_codelet {0} = {{\n"
                "    {1}, \"\", {2}, {3}, {4}, {5}, {6}, {7},\n"
                "    hmpp_describe_{8}, hmpp_original_{8}, {9}, {10}, {11}};\n",
                descriptorName(label), positionInitialiser(label.location),
                stringLiteral(label.name), stringLiteral(signature.name), signature.formals.size(),
                codelet.hidden.size(), parameters.empty() ? "0" : "hmpp_parameters_" + label.symbol,
                signature.resultBytes, label.symbol, hasCode ? "&" + outcome.codeSymbol : "0",
                int(signature.isStatic), hasCode ? stringLiteral(codelet.digest) : "0");
    // The first priority that is open to programs, whose own constructors may hold directives.
    return text + formatv("\n__attribute__((__constructor__(101))) static void "
                          "hmpp_register_{0}(void) {{\n  hmpprt_register(&{1});\n}\n",
                          label.symbol, descriptorName(label))
                      .str();
  }

private:
  std::string describeFunction() const {
    std::string text = "\n__extension__ static void hmpp_describe_" + label.symbol +
                       "(void **hmpp_values, long *hmpp_elements) {\n";
    std::string statements = "  (void)hmpp_values;\n  (void)hmpp_elements;\n";
    for (auto [number, hidden] : llvm::enumerate(codelet.hidden)) {
      size_t index = signature.formals.size() + number;
      std::string holder = hidden.name;
      if (hidden.isArray) {
        holder = formatv("hmpp_address_{0}", index);
        text += formatv("  static const volatile void *{0} = &{1};\n", holder, hidden.name);
        statements += setElements(index, productOf(*hidden.declaredSize));
      }
      statements += formatv("  hmpp_values[{0}] = (void *)&{1};\n", index, holder);
    }

    auto valueOf = [&](unsigned index) {
      const Parameter &formal = signature.formals[index];
      return (formal.isArray ? "(" + formal.exactType + ")" : "") + load(formal, index);
    };
    for (auto [index, formal] : llvm::enumerate(signature.formals)) {
      std::optional<SizeFormula> size = label.sizeOf(index);
      if (!size)
        continue;
      // The user's compiler may find fault with a size, and should then point at it.
      const Location &origin = size->extents.front().front().location;
      if (!label.properties[index].size.empty() && origin.isKnown())
        statements += lineMarker(origin.line, *origin.file);
      statements += setElements(index, *productOf(*size, valueOf));
      if (label.properties[index].size.empty() && index < outcome.uses.size())
        for (const ir::Reach &reach : outcome.uses[index].reaches)
          statements += extendTo(index, reach);
    }
    return text + statements + "}\n";
  }

  /// C lets a body go beyond the outermost extent that its declarator states.
  std::string extendTo(size_t index, const ir::Reach &reach) const {
    ir::Expr values = ir::reference(
        ir::makeVariable("hmpp_values", ir::pointerTo(ir::pointerTo(ir::voidType()))));
    ir::Substitution loads;
    for (auto [position, use] : llvm::enumerate(outcome.uses)) {
      const ir::Variable &variable = use.parameter;
      ir::Expr address =
          ir::convert(ir::index(values, ir::constant(position)), ir::pointerTo(variable->type));
      loads[variable] = ir::index(address, ir::constant(0));
    }
    return formatv(
        "  if (({1}) && hmpp_elements[{0}] <= ({2}))\n    hmpp_elements[{0}] = ({2}) + 1;\n", index,
        ir::toString(substitute(reach.condition, loads)),
        ir::toString(substitute(reach.last, loads)));
  }

  static std::string setElements(size_t index, const std::string &elements) {
    return formatv("  hmpp_elements[{0}] = {1};\n", index, elements);
  }

  std::string originalFunction() const {
    std::vector<std::string> values;
    for (auto [index, formal] : llvm::enumerate(signature.formals))
      values.push_back(load(formal, index));
    std::string call = signature.name + "(" + llvm::join(values, ", ") + ");\n";
    std::string text = "\n__extension__ static void hmpp_original_" + label.symbol +
                       "(void *const *hmpp_values, void *hmpp_result) {\n  ";
    if (signature.resultType == "void")
      text += call + "  (void)hmpp_result;\n";
    else
      text += declaration(signature.resultType, "hmpp_value") + " = " + call +
              "  __builtin_memcpy(hmpp_result, &hmpp_value, sizeof hmpp_value);\n";
    return text + (values.empty() ? "  (void)hmpp_values;\n" : "") + "}\n\n";
  }

  std::string usesOf(const Parameter &parameter, size_t index, bool keepsDeclaredSize) const {
    if (parameter.isConstant)
      return "HMPPRT_READ";
    if (index >= outcome.uses.size())
      return "HMPPRT_READ | HMPPRT_WRITTEN";
    const ir::ParameterUse &use = outcome.uses[index];
    std::vector<llvm::StringRef> flags;
    if (use.isRead)
      flags.emplace_back("HMPPRT_READ");
    if (use.isWritten)
      flags.emplace_back("HMPPRT_WRITTEN");
    if (use.isOverwritten && keepsDeclaredSize)
      flags.emplace_back("HMPPRT_OVERWRITTEN");
    return flags.empty() ? "0" : llvm::join(flags, " | ");
  }

  std::string row(const Parameter &parameter, size_t index,
                  const directive::ArgumentProperties &properties,
                  const std::string &constantElements) const {
    return formatv("    {{{0}, {1}, {2}, {3}, {4}, {5}, {6}},\n", stringLiteral(parameter.name),
                   int(parameter.isArray), parameter.elementBytes, enumeratorOf(properties.io),
                   enumeratorOf(properties.transfer),
                   usesOf(parameter, index, properties.size.empty()), constantElements);
  }

  std::string parameterTable() const {
    const std::string unknown = "HMPPRT_UNKNOWN_SIZE";
    std::string rows;
    for (auto [index, formal] : llvm::enumerate(signature.formals))
      rows +=
          row(formal, index, label.properties[index],
              codelet.hasConstantSize[index] ? constantProductOf(*label.sizeOf(index)) : unknown);
    for (auto [number, hidden] : llvm::enumerate(codelet.hidden))
      rows += row(hidden, signature.formals.size() + number, {},
                  hidden.isArray ? constantProductOf(*hidden.declaredSize) : unknown);
    if (rows.empty())
      return "";
    return "__extension__ static const hmpprt_parameter hmpp_parameters_" + label.symbol +
           "[] = {\n" + rows + "};\n";
  }

  const DefinedCodelet &codelet;
  const Label &label;
  const Signature &signature;
  const CodeletOutcome &outcome;
};

} // namespace

std::string descriptorName(const Label &label) {
  return "hmpp_codelet_" + label.symbol;
}

llvm::StringRef enumeratorOf(std::optional<directive::Io> io) {
  if (!io)
    return "HMPPRT_IO_UNSET";
  switch (*io) {
  case directive::Io::In:
    return "HMPPRT_IO_IN";
  case directive::Io::Out:
    return "HMPPRT_IO_OUT";
  case directive::Io::InOut:
    return "HMPPRT_IO_INOUT";
  case directive::Io::None:
    return "HMPPRT_IO_NONE";
  }
  internalError("unknown io");
}

llvm::StringRef enumeratorOf(std::optional<directive::Transfer> transfer) {
  if (!transfer)
    return "HMPPRT_TRANSFER_UNSET";
  if (transfer == directive::Transfer::AtCall)
    return "HMPPRT_TRANSFER_ATCALL";
  if (transfer == directive::Transfer::Manual)
    return "HMPPRT_TRANSFER_MANUAL";
  internalError("the runtime has no such transfer policy");
}

std::string writeDescriptor(const DefinedCodelet &codelet, const CodeletOutcome &outcome) {
  return DescriptorWriter(codelet, outcome).run();
}

} // namespace hmppc::frontend
