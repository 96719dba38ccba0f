#include "Actuals.h"

#include "Cxx.h"

namespace hmppc::frontend {
namespace {

using directive::Token;

Symbol::Kind kindOf(const Parameter &formal) {
  if (formal.isRecord)
    return Symbol::Kind::Record;
  return formal.isArray ? Symbol::Kind::Pointer : Symbol::Kind::Number;
}

} // namespace

bool Actuals::canBeMoved(const directive::HostExpression &expression) const {
  return !expression.written.empty() &&
         llvm::all_of(freeNames(expression.expanded), [&](const Token *name) {
           Symbol::Kind kind = outline.lookUp(name->text, place).kind;
           return kind != Symbol::Kind::Undeclared &&
                  kind == outline.lookUp(name->text, callsite->calls.front().calleeToken).kind;
         });
}

std::optional<std::string> Actuals::textOf(unsigned formal, bool mayCall) const {
  if (!callsite || formal >= callsite->calls.front().actuals.size())
    return std::nullopt;
  const Actual &actual = callsite->calls.front().actuals[formal];
  if ((mayCall ? actual.assigns : actual.mayHaveEffects) || !canBeMoved(actual.text))
    return std::nullopt;
  std::string text = directive::spell(actual.text.written);
  return label.signature.formals[formal].isReference ? "&(" + text + ")" : text;
}

std::optional<std::string> Actuals::valueOf(unsigned index, bool mayCall) const {
  const Parameter &formal = label.signature.formals[index];
  std::optional<std::string> text = textOf(index, mayCall);
  if (!text && outline.lookUp(formal.name, place).kind == kindOf(formal))
    text = formal.name;
  if (text && formal.isReference)
    return "*" + *text;
  if (!text || formal.isRecord)
    return text;
  return "(" + formal.exactType + ")(" + *text + ")";
}

std::optional<std::string> Actuals::copyOf(unsigned formal, bool mayCall) const {
  std::optional<std::string> value = valueOf(formal, mayCall);
  if (!value)
    return std::nullopt;
  // An array of one takes a struct as it takes a number.
  return "HMPPRT_ELEMENTS(" + label.signature.formals[formal].passedType + "[]){" + *value + "}";
}

std::optional<SizeFormula> Actuals::evaluate(const std::optional<SizeFormula> &size) const {
  if (!size)
    return std::nullopt;
  // A name that is no formal may be out of sight here, hidden, or a macro.
  SizeFormula moved = *size;
  for (directive::Tokens &extent : moved.extents)
    for (const Token *name : freeNames(extent)) {
      if (size->formals.contains(name->text))
        continue;
      Symbol symbol = outline.lookUp(name->text, place);
      if (symbol.kind == Symbol::Kind::Undeclared || symbol.isLocal || name->isFinal)
        return std::nullopt;
      if (const clang::FunctionDecl *function = label.signature.declaration)
        if (auto meanings = lookUpAround(*function, name->text); !meanings.empty())
          extent[name - extent.data()].text.insert(0, qualifierOf(*meanings.front()));
    }
  return withValues(moved, [&](unsigned formal) { return valueOf(formal, /*mayCall=*/false); });
}

std::optional<SizeFormula> Actuals::statedSize(unsigned formal) const {
  return statedSize([&](const Argument &other) { return other.is(label, formal); },
                    label.signature.formals[formal].rows);
}

std::optional<SizeFormula> Actuals::statedSize(const NamedMember &member) const {
  auto isSame = [&](const Argument &other) {
    return other.member && other.member->root == member.root && other.member->key == member.key;
  };
  return statedSize(isSame, {});
}

std::optional<SizeFormula> Actuals::statedSize(llvm::function_ref<bool(const Argument &)> selects,
                                               const Rows &rows) const {
  if (!callsite)
    return std::nullopt;
  auto stated = llvm::find_if(callsite->arguments, selects);
  if (stated == callsite->arguments.end() || stated->properties.size.empty())
    return std::nullopt;
  SizeFormula size{.rows = rows};
  for (const directive::HostExpression &extent : stated->properties.size) {
    if (!canBeMoved(extent))
      return std::nullopt;
    size.extents.push_back(extent.written);
  }
  return size;
}

} // namespace hmppc::frontend
