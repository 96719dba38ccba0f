#include "Describe.h"

#include "hmppc/Frontend/SpanWriter.h"
#include "hmppc/IR/Build.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace hmppc::frontend {
namespace {

using llvm::formatv;

std::vector<Parameter> parametersOf(const DefinedCodelet &codelet) {
  std::vector<Parameter> all = codelet.label.signature.formals;
  llvm::append_range(all, codelet.hidden);
  return all;
}

bool hasStatedSize(const DefinedCodelet &codelet, size_t index) {
  const size_t formals = codelet.label.properties.size();
  return !(index < formals ? codelet.label.properties[index]
                           : codelet.hiddenProperties[index - formals])
              .size.empty();
}

std::vector<PassedValue> passedValuesOf(const DefinedCodelet &codelet) {
  std::vector<PassedValue> values;
  for (auto [index, parameter] : llvm::enumerate(parametersOf(codelet)))
    values.push_back({.isArray = parameter.isArray,
                      .mayBeUnknown = index < codelet.label.signature.formals.size() ||
                                      parameter.member || parameter.isRowLength,
                      .type = parameter.elementType});
  return values;
}

class DescribeWriter {
public:
  DescribeWriter(const DefinedCodelet &codelet, const CodeletOutcome &outcome)
      : codelet(codelet), label(codelet.label), uses(outcome.uses),
        parameters(parametersOf(codelet)), spans(uses, passedValuesOf(codelet)) {}

  std::string run() {
    std::string statements;
    for (auto [index, parameter] : llvm::enumerate(parameters))
      if (parameter.isArray)
        statements +=
            sizeOf(index) + (index < uses.size()
                                 ? spansOf(index, uses[index], formatv("hmpp_extents[{0}]", index))
                                 : "");
    std::string body =
        spans.declarations + "(void)hmpp_values;\n(void)hmpp_extents;\n" + statements;
    return "\n__extension__ static void hmpp_describe_" + label.symbol +
           "(void *const *hmpp_values, hmpprt_extent *hmpp_extents) {\n" + indented(body) + "}\n";
  }

  std::string runForRows(size_t index, const std::string &name) {
    const ir::ParameterUse &table = uses[index];
    for (auto [level, row] : llvm::enumerate(table.rowIndices))
      spans.locals[row] =
          ir::index(ir::reference(ir::makeVariable("hmpp_row", ir::pointerTo(ir::longType()))),
                    ir::constant(level));
    std::string all;
    for (auto [level, dimension] : llvm::enumerate(table.dimensions))
      all += spansOf(index, dimension, formatv("hmpp_parts[{0}]", level));
    const std::string one = spansOf(index, table.row.front(), "hmpp_parts[0]");
    return "\n__extension__ static void " + name +
           "(void *const *hmpp_values, const hmpprt_extent *hmpp_extents,\n"
           "    const long *hmpp_row, hmpprt_extent *hmpp_parts) {\n" +
           indented(
               spans.declarations +
               "(void)hmpp_values;\n(void)hmpp_extents;\n(void)hmpp_row;\n(void)hmpp_parts;\n" +
               under(std::string("!hmpp_row"), all) + under(std::string("hmpp_row"), one)) +
           "}\n";
  }

private:
  std::string load(size_t index) const {
    const Parameter &parameter = parameters[index];
    if (parameter.isArray)
      return formatv("{0}({1})*(void **)hmpp_values[{2}]", parameter.isReference ? "*" : "",
                     parameter.exactType, index);
    return formatv("*({0})hmpp_values[{1}]", declaration(parameter.passedType, "*"), index);
  }

  std::string sizeOf(size_t index) const {
    const Parameter &parameter = parameters[index];
    bool isFormal = index < label.signature.formals.size();
    std::set<size_t> needed;
    auto withLoads = [&](const SizeFormula &formula) {
      return *withValues(formula, [&](unsigned formal) {
        needed.insert(formal);
        return std::optional(load(formal));
      });
    };
    std::optional<SizeFormula> size = isFormal ? label.sizeOf(index) : parameter.declaredSize;
    std::vector<std::string> shape = extentsOf(parameter.rows);
    std::string text;
    if (size) {
      // The user's compiler may find fault with a size, and should then point at it.
      const Location &origin = size->extents.front().front().location;
      if (hasStatedSize(codelet, index) && origin.isKnown())
        text += lineMarker(origin.line, *origin.file);
      text += formatv("hmpp_extents[{0}].elements = {1};\n", index, productOf(withLoads(*size)));
      shape = extentsOf(withLoads(isFormal ? *label.shapeOf(index) : *size));
    }
    std::vector<std::string> tests = spans.areKnown(needed);
    // The size of a member may rest on a struct that is there only if the member is.
    if (parameter.member && !needed.empty())
      tests.push_back(formatv("hmpp_values[{0}] && *(void **)hmpp_values[{0}]", index));
    return under(tests, text + setShape(index, shape));
  }

  static std::string setShape(size_t index, llvm::ArrayRef<std::string> extents) {
    if (extents.empty() || extents.size() > maximumRank)
      return "";
    std::string text = formatv("hmpp_extents[{0}].shape.rank = {1};\n", index, extents.size());
    for (auto [dimension, extent] : llvm::enumerate(extents))
      text += formatv("hmpp_extents[{0}].shape.extents[{1}] = {2};\n", index, dimension, extent);
    return text;
  }

  /// C lets a body go beyond the outermost extent that the declarator of a parameter states.
  bool mayBeUnderstated(size_t index) const {
    return index < label.signature.formals.size() && parameters[index].declaredSize &&
           !hasStatedSize(codelet, index) &&
           (!label.region || label.region->captures[index].kind == Capture::Kind::Pointer);
  }

  std::string spansOf(size_t index, const ir::ParameterUse &use, const std::string &extent) {
    return spans.spansOf(index, use, extent, mayBeUnderstated(index));
  }

  const DefinedCodelet &codelet;
  const Label &label;
  const std::vector<ir::ParameterUse> &uses;
  const std::vector<Parameter> parameters;
  SpanWriter spans;
};

std::string writeBind(const DefinedCodelet &codelet) {
  std::string declarations;
  std::string statements = "  (void)hmpp_values;\n";
  for (auto [number, hidden] : llvm::enumerate(codelet.hidden)) {
    size_t index = codelet.label.signature.formals.size() + number;
    if (!hidden.isFileScope)
      continue;
    std::string holder = hidden.fullName();
    if (hidden.isArray && !hidden.isPointerVariable) {
      holder = formatv("hmpp_address_{0}", index);
      declarations +=
          formatv("  static const volatile void *{0} = &{1};\n", holder, hidden.fullName());
    }
    statements += formatv("  hmpp_values[{0}] = (void *)&{1};\n", index, holder);
  }
  return "\n__extension__ static void hmpp_bind_" + codelet.label.symbol +
         "(void **hmpp_values) {\n" + declarations + statements + "}\n";
}

} // namespace

constexpr llvm::StringLiteral describePrologue = "#include <hmpp/describe.h>\n";

std::string writeBindAndDescribe(const DefinedCodelet &codelet, const CodeletOutcome &outcome) {
  return writeBind(codelet) + DescribeWriter(codelet, outcome).run();
}

std::string writeDescribeRows(const DefinedCodelet &codelet, const CodeletOutcome &outcome,
                              size_t parameter, const std::string &name) {
  return DescribeWriter(codelet, outcome).runForRows(parameter, name);
}

std::string usesOf(const DefinedCodelet &codelet, const CodeletOutcome &outcome, size_t parameter) {
  const Parameter described = parametersOf(codelet)[parameter];
  if (parameter >= outcome.uses.size())
    return described.isArray && !described.isConstant &&
                   (described.tableRank > 0 || !described.passedType.starts_with("const "))
               ? "HMPPRT_READ | HMPPRT_WRITTEN"
               : "HMPPRT_READ";
  const ir::ParameterUse &use = outcome.uses[parameter];
  std::vector<llvm::StringRef> flags;
  if (use.isRead || described.isConstant)
    flags.emplace_back("HMPPRT_READ");
  if (use.isWritten && !described.isConstant)
    flags.emplace_back("HMPPRT_WRITTEN");
  if (use.isOverwritten && !described.isConstant && !hasStatedSize(codelet, parameter))
    flags.emplace_back("HMPPRT_OVERWRITTEN");
  if (described.isArray && givesBounds(parameter, outcome.uses))
    flags.emplace_back("HMPPRT_GIVES_BOUNDS");
  return flags.empty() ? "0" : llvm::join(flags, " | ");
}

} // namespace hmppc::frontend
