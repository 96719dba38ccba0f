#include "PropertyCode.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace hmppc::frontend {

using directive::Scope;
using llvm::formatv;

std::string flagsOf(const directive::ArgumentProperties &properties, const Parameter &parameter) {
  std::vector<llvm::StringRef> flags = flagNamesOf(properties);
  for (auto [isSet, name] : {std::pair<bool, llvm::StringRef>{parameter.isResult, "HMPPRT_RESULT"},
                             {parameter.isRowLength, "HMPPRT_ROW_LENGTH"},
                             {parameter.isExchanged, "HMPPRT_EXCHANGED"},
                             {parameter.isInPlace, "HMPPRT_IN_PLACE"}})
    if (isSet)
      flags.push_back(name);
  return flags.empty() ? "0" : llvm::join(flags, " | ");
}

std::string selectorInitialiser(const Argument &argument, const Label *own) {
  const Label *label = argument.member ? argument.member->label : argument.label;
  Scope scope = label && label == own ? Scope::Own : argument.scope;
  std::string name = argument.member ? argument.member->root + argument.member->key : argument.name;
  return formatv("{{{0}, {1}, {2}, {3}}", enumeratorOf(scope),
                 scope == Scope::Label ? stringLiteral(argument.labelName) : "0",
                 argument.formal ? "0" : stringLiteral(name), argument.formal.value_or(0));
}

ConstantSize constantSizeOf(const Parameter &parameter, const std::optional<SizeFormula> &size,
                            const std::optional<SizeFormula> &shape, const Outline &outline,
                            TokenIndex endOfFile) {
  auto isConstant = [&](const std::optional<SizeFormula> &formula) {
    return formula && llvm::all_of(formula->extents, [&](const directive::Tokens &extent) {
             return llvm::all_of(freeNames(extent), [&](const directive::Token *name) {
               return !formula->formals.contains(name->text) &&
                      outline.lookUp(name->text, endOfFile).kind == Symbol::Kind::Constant;
             });
           });
  };
  return {isConstant(size) ? constantProductOf(*size) : unknownSize.str(),
          isConstant(shape) ? constantExtentsOf(*shape) : extentsOf(parameter.rows)};
}

std::string parameterInitialiser(const Parameter &parameter,
                                 const directive::ArgumentProperties &properties,
                                 llvm::StringRef uses, const ConstantSize &size,
                                 llvm::StringRef member, llvm::StringRef table) {
  return formatv("{{{0}, {1}, {2}, {3}, {4}, {5}, {6}, {7}, {8}, {9}, {10}, {11}}",
                 stringLiteral(parameter.name), int(parameter.isArray), parameter.elementBytes,
                 enumeratorOf(properties.io), enumeratorOf(properties.transfer), uses,
                 size.elements, flagsOf(properties, parameter), shapeInitialiser(size.shape),
                 parameter.isFileScope ? "&" + parameter.fullName() : "0", member, table);
}

} // namespace hmppc::frontend
