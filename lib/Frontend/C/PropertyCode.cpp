#include "PropertyCode.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace hmppc::frontend {
namespace {

using directive::Io;
using directive::Scope;
using directive::Transfer;
using llvm::formatv;

llvm::StringRef enumeratorOf(Scope scope) {
  switch (scope) {
  case Scope::Own:
    return "HMPPRT_SCOPE_OWN";
  case Scope::Label:
    return "HMPPRT_SCOPE_LABEL";
  case Scope::Any:
    return "HMPPRT_SCOPE_ANY";
  case Scope::Resident:
    return "HMPPRT_SCOPE_RESIDENT";
  case Scope::Data:
    return "HMPPRT_SCOPE_DATA";
  }
  internalError("unknown scope");
}

} // namespace

llvm::StringRef enumeratorOf(std::optional<Io> io) {
  if (!io)
    return "HMPPRT_IO_UNSET";
  switch (*io) {
  case Io::In:
    return "HMPPRT_IO_IN";
  case Io::Out:
    return "HMPPRT_IO_OUT";
  case Io::InOut:
    return "HMPPRT_IO_INOUT";
  case Io::None:
    return "HMPPRT_IO_NONE";
  }
  internalError("unknown io");
}

llvm::StringRef enumeratorOf(std::optional<Transfer> transfer) {
  if (!transfer)
    return "HMPPRT_TRANSFER_UNSET";
  switch (*transfer) {
  case Transfer::AtCall:
    return "HMPPRT_TRANSFER_ATCALL";
  case Transfer::Manual:
    return "HMPPRT_TRANSFER_MANUAL";
  case Transfer::Auto:
    return "HMPPRT_TRANSFER_AUTO";
  case Transfer::AtFirstCall:
    return "HMPPRT_TRANSFER_ATFIRSTCALL";
  }
  internalError("unknown transfer policy");
}

std::string flagsOf(const directive::ArgumentProperties &properties, const Parameter &parameter) {
  std::vector<llvm::StringRef> flags;
  for (auto [isSet, name] :
       {std::pair<bool, llvm::StringRef>{properties.isMirror == true, "HMPPRT_MIRROR"},
        {properties.isPinned == true, "HMPPRT_PINNED"},
        {properties.isNoUpdate == true, "HMPPRT_NOUPDATE"},
        {properties.isPreloaded == true, "HMPPRT_PRELOADED"},
        {parameter.isResult, "HMPPRT_RESULT"},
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

std::string constructor(llvm::StringRef symbol, llvm::StringRef call) {
  // The first priority that is open to programs, whose own constructors may hold directives.
  return formatv("\n__attribute__((__constructor__(101))) static void hmpp_register_{0}(void) {{\n"
                 "  {1};\n}\n",
                 symbol, call);
}

} // namespace hmppc::frontend
