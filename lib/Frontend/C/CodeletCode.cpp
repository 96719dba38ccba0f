#include "CodeletCode.h"

#include "Describe.h"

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

std::string descriptorName(const Label &label) {
  return "hmpp_codelet_" + label.symbol;
}

std::string getterHead(const Label &label) {
  return "static __inline__ __attribute__((__unused__)) const hmpprt_codelet *hmpp_get_" +
         label.symbol + "(void)";
}

class DescriptorWriter {
public:
  DescriptorWriter(const DefinedCodelet &codelet, const CodeletOutcome &outcome)
      : codelet(codelet), label(codelet.label), signature(label.signature), outcome(outcome) {}

  std::string run() {
    bool hasCode = !outcome.codeSymbol.empty();
    text = writeBindAndDescribe(codelet, outcome);
    std::vector<std::string> fields = {positionInitialiser(label.location),
                                       stringLiteral(label.group),
                                       stringLiteral(label.name),
                                       stringLiteral(signature.name),
                                       std::to_string(signature.formals.size()),
                                       std::to_string(codelet.hidden.size()),
                                       defineParameters(),
                                       std::to_string(signature.resultBytes),
                                       nameOf("bind"),
                                       nameOf("describe"),
                                       defineOriginal(),
                                       hasCode ? "&" + outcome.codeSymbol : "0",
                                       signature.isStatic ? "1" : "0",
                                       hasCode ? stringLiteral(codelet.digest) : "0",
                                       defineClause(label.condition, "cond", "int", "!!"),
                                       defineClause(label.device, "device", "long", "(long)"),
                                       label.region ? "1" : "0"};
    text += formatv("static const hmpprt_codelet {0} = {{\n    {1}};\n", descriptorName(label),
                    llvm::join(fields, ", "));
    text += constructor(label.symbol, "hmpprt_register(&" + descriptorName(label) + ")");
    // The clauses may name what the function's namespaces hold.
    return (hasCode ? "\nextern const hmpprt_code " + outcome.codeSymbol + ";\n" : "") +
           signature.namespaces.around(text) +
           formatv("\n{0} {{\n  return &{1}{2};\n}\n", getterHead(label),
                   signature.namespaces.qualifier(), descriptorName(label))
               .str();
  }

private:
  std::string nameOf(llvm::StringRef part) const {
    return ("hmpp_" + part + "_" + label.symbol).str();
  }

  // Each of these gives the name of what it defines, or a null pointer.

  std::string defineOriginal() {
    if (label.region)
      return "0";
    std::vector<std::string> values;
    for (auto [index, formal] : llvm::enumerate(signature.formals))
      values.push_back(load(formal, index));
    std::string call = signature.cxx ? signature.cxx->callFromValues() + ";\n"
                                     : signature.name + "(" + llvm::join(values, ", ") + ");\n";
    text += "\n__extension__ static void " + nameOf("original") +
            "(void *const *hmpp_values, void *hmpp_result) {\n  ";
    if (signature.resultType == "void")
      text += call + "  (void)hmpp_result;\n";
    else
      text += declaration(signature.cxx ? "__typeof__(" + signature.cxx->callFromValues() + ")"
                                        : signature.resultType,
                          "hmpp_value") +
              " = " + call + "  __builtin_memcpy(hmpp_result, &hmpp_value, sizeof hmpp_value);\n";
    text += values.empty() ? "  (void)hmpp_values;\n}\n\n" : "}\n\n";
    return nameOf("original");
  }

  std::string defineClause(const std::optional<directive::HostExpression> &expression,
                           llvm::StringRef clause, llvm::StringRef type,
                           llvm::StringRef conversion) {
    if (!expression)
      return "0";
    std::optional<SizeFormula> value =
        withValues({{expression->expanded}, signature.formalsByName}, [&](unsigned index) {
          const Parameter &formal = signature.formals[index];
          return (formal.isReference ? "*" : "") +
                 (formal.isArray ? "(" + formal.exactType + ")" : "") + load(formal, index);
        });
    text += formatv("__extension__ static {0} {1}(void *const *hmpp_values) {{\n"
                    "  (void)hmpp_values;\n{2}  return {3}({4});\n}\n\n",
                    type, nameOf(clause), markerFor(expression->written), conversion,
                    directive::spell(value->extents.front()));
    return nameOf(clause);
  }

  std::string defineMember(const Parameter &parameter, size_t index) {
    static constexpr llvm::StringLiteral kinds[] = {"INLINE", "POINTER", "ADDRESS", "PRESENCE"};
    if (!parameter.member)
      return "0";
    const Member &member = *parameter.member;
    const std::string name = nameOf("member" + std::to_string(index));
    text += formatv("static const hmpprt_member {0} = {{HMPPRT_MEMBER_{1}, {2}, {3}, {4}, {5}, "
                    "{{{6:$[, ]}}};\n",
                    name, kinds[int(member.kind)], member.formal ? int(*member.formal) : -1,
                    member.formal ? "0" : "&" + member.qualifier + member.root,
                    stringLiteral(member.key), member.offsets.size(),
                    llvm::iterator_range(member.offsets));
    return "&" + name;
  }

  std::string defineTable(const Parameter &parameter, size_t index) {
    if (parameter.tableRank == 0)
      return "0";
    const bool isDescribed = index < outcome.uses.size() && !outcome.uses[index].row.empty();
    const std::string rows = nameOf("rows" + std::to_string(index));
    if (isDescribed)
      text += writeDescribeRows(codelet, outcome, index, rows);
    std::vector<int> lengths(parameter.tableRank - 1, -1);
    llvm::copy(parameter.lengths, lengths.begin());
    const std::string name = nameOf("table" + std::to_string(index));
    text += formatv("static const hmpprt_table {0} = {{{1}, {{{2:$[, ]}}, {3}};\n", name,
                    parameter.tableRank, llvm::iterator_range(lengths), isDescribed ? rows : "0");
    return "&" + name;
  }

  std::string defineParameters() {
    if (codelet.constantSizes.empty())
      return "0";
    std::string rows;
    size_t formals = signature.formals.size();
    for (auto [index, size] : llvm::enumerate(codelet.constantSizes)) {
      bool isFormal = index < formals;
      const Parameter &parameter =
          isFormal ? signature.formals[index] : codelet.hidden[index - formals];
      const std::string member = defineMember(parameter, index);
      rows += "    " +
              parameterInitialiser(
                  parameter,
                  isFormal ? label.properties[index] : codelet.hiddenProperties[index - formals],
                  usesOf(codelet, outcome, index), size, member, defineTable(parameter, index)) +
              ",\n";
    }
    text += "__extension__ static const hmpprt_parameter " + nameOf("parameters") + "[] = {\n" +
            rows + "};\n";
    return nameOf("parameters");
  }

  const DefinedCodelet &codelet;
  const Label &label;
  const Signature &signature;
  const CodeletOutcome &outcome;
  std::string text;
};

} // namespace

std::string descriptorAddress(const Label &label) {
  return "hmpp_get_" + label.symbol + "()";
}

std::string declareDescriptor(const Label &label) {
  return getterHead(label) + ";\n";
}

std::string writeDescriptor(const DefinedCodelet &codelet, const CodeletOutcome &outcome) {
  return DescriptorWriter(codelet, outcome).run();
}

} // namespace hmppc::frontend
