#include "HostMemory.h"

namespace hmppc::frontend {
namespace {

using directive::HostKind;
using directive::Token;

class Finder {
public:
  Finder(const Action &action, const HostProgram &program, const Outline &outline)
      : label(action.label), outline(outline), here(action.placed->nextToken) {
    for (const Action &other : program.actions) {
      if (other.label != label || other.calls.empty())
        continue;
      call = &other.calls.front();
      if (&other > &action)
        break;
    }
  }

  const Parameter *formalOf(const Argument &argument) const {
    bool isKnown = label && label->signature.areFormalsKnown;
    return isKnown ? &label->signature.formals[*argument.formal] : nullptr;
  }

  /// True of `addr="n"`, where `n` is no pointer.
  bool isPlainVariable(const directive::HostExpression &expression) const {
    if (expression.expanded.size() != 1)
      return false;
    Symbol symbol = outline.lookUp(expression.expanded.front().text, here);
    return symbol.isVariable() && symbol.kind != Symbol::Kind::Pointer;
  }

  std::optional<std::string> inferAddress(const Argument &argument) const {
    const Parameter *formal = formalOf(argument);
    if (formal && !formal->isArray) {
      std::optional<std::string> value = valueOf(*argument.formal, /*mayCall=*/true);
      // An array of one takes a struct as it takes a number.
      return value ? std::optional("(" + formal->passedType + "[]){" + *value + "}") : value;
    }
    if (std::optional<std::string> actual = actualHere(argument.formal, /*mayCall=*/true); actual)
      return actual;
    Symbol symbol = outline.lookUp(argument.name, here);
    if (!symbol.isVariable())
      return std::nullopt;
    return (symbol.kind == Symbol::Kind::Pointer ? "" : "&") + argument.name;
  }

  std::optional<std::string> inferSize(const Argument &argument) const {
    std::optional<SizeFormula> size =
        formalOf(argument) ? label->sizeOf(*argument.formal) : std::nullopt;
    if (!size || !meansTheSameHere(*size))
      return std::nullopt;
    return productOf(*size, [&](unsigned formal) { return valueOf(formal, /*mayCall=*/false); });
  }

  /// The size of the whole variable, if `address` is the name of an array.
  std::optional<std::string> sizeOfArray(const Argument &argument,
                                         const std::string &address) const {
    int64_t bytes = outline.lookUp(address, here).elementBytes;
    if (bytes == 0)
      return std::nullopt;
    if (const Parameter *formal = formalOf(argument))
      bytes = std::max<int64_t>(formal->elementBytes, 1);
    return "(long)(sizeof " + address + " / " + std::to_string(bytes) + ")";
  }

private:
  /// The text of the callsite's actual, if it can be evaluated here too.
  std::optional<std::string> actualHere(std::optional<unsigned> formal, bool mayCall) const {
    if (!call || !formal || *formal >= call->actuals.size())
      return std::nullopt;
    const Actual &actual = call->actuals[*formal];
    if (actual.text.written.empty() || (mayCall ? actual.assigns : actual.mayHaveEffects))
      return std::nullopt;
    for (const Token *name : freeNames(actual.text.expanded)) {
      Symbol::Kind kind = outline.lookUp(name->text, here).kind;
      if (kind == Symbol::Kind::Undeclared ||
          kind != outline.lookUp(name->text, call->calleeToken).kind)
        return std::nullopt;
    }
    return directive::spell(actual.text.written);
  }

  /// The value that a formal will have, converted to its type.
  std::optional<std::string> valueOf(unsigned index, bool mayCall) const {
    const Parameter &formal = label->signature.formals[index];
    std::optional<std::string> text = actualHere(index, mayCall);
    if (!text && outline.lookUp(formal.name, here).kind == kindOfFormal(formal))
      text = formal.name;
    if (!text || formal.isRecord)
      return text;
    return "(" + formal.exactType + ")(" + *text + ")";
  }

  static Symbol::Kind kindOfFormal(const Parameter &formal) {
    if (formal.isRecord)
      return Symbol::Kind::Record;
    return formal.isArray ? Symbol::Kind::Pointer : Symbol::Kind::Number;
  }

  /// False if a name in `size` that is no formal is out of sight here, hidden, or a macro.
  bool meansTheSameHere(const SizeFormula &size) const {
    for (const directive::Tokens &extent : size.extents)
      for (const Token *name : freeNames(extent)) {
        Symbol symbol = outline.lookUp(name->text, here);
        if (!size.formals.contains(name->text) &&
            (symbol.kind == Symbol::Kind::Undeclared || symbol.isLocal || name->isFinal))
          return false;
      }
    return true;
  }

  const Label *label;
  const Outline &outline;
  TokenIndex here;
  const Call *call = nullptr;
};

} // namespace

HostMemory findHostMemory(const Action &action, const Argument &argument,
                          const HostProgram &program, const Outline &outline,
                          Diagnostics &diagnostics) {
  Finder finder(action, program, outline);
  const directive::ArgumentProperties &stated = argument.properties;
  const Parameter *formal = finder.formalOf(argument);
  bool infers = action.is(HostKind::AdvancedLoad) && (argument.isListed || action.listsAll);
  HostMemory memory;

  if (stated.address) {
    memory.address = directive::spell(stated.address->written);
    if (finder.isPlainVariable(*stated.address)) {
      if (formal && formal->isArray)
        diagnostics.error(stated.address->written.front().location,
                          "'" + memory.address + "' is not an address; write '&" + memory.address +
                              "'");
      memory.address = "&" + memory.address;
    }
  } else if (infers) {
    memory.address = finder.inferAddress(argument).value_or("");
    memory.isAddressInferred = !memory.address.empty();
    if (memory.address.empty() && argument.isListed && formal && action.label->isConfinedToFile() &&
        !program.anyActionGives(*action.label, *argument.formal,
                                [](const auto &other) { return other.address.has_value(); }))
      diagnostics.error(argument.location,
                        "cannot tell which host memory '" + argument.name +
                            "' is: no callsite's actual can be evaluated here, and no variable has "
                            "this name; add args[" +
                            argument.name + "].addr=\"...\"");
  }

  if (!stated.size.empty()) {
    SizeFormula size{.rows = formal ? formal->rows : Rows()};
    for (const directive::HostExpression &extent : stated.size)
      size.extents.push_back(extent.written);
    memory.elements = productOf(size);
  } else if (infers) {
    memory.elements = finder.inferSize(argument).value_or("");
    if (memory.elements.empty())
      memory.elements = finder.sizeOfArray(argument, memory.address).value_or("");
    memory.isSizeInferred = !memory.elements.empty();
  }
  return memory;
}

} // namespace hmppc::frontend
