#include "Labels.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include <set>

namespace hmppc::frontend {
namespace {

using directive::ArgumentProperties;
using directive::HostDirective;
using directive::HostKind;
using directive::Selector;

std::string quoted(llvm::StringRef text) {
  return ("'" + text + "'").str();
}

std::string describeLabel(llvm::StringRef name) {
  return name.empty() ? "the empty label" : "the label " + quoted(name);
}

const Location &placeOfLabel(const HostDirective &directive) {
  return directive.label.text.empty() ? directive.location : directive.label.location;
}

class Binder {
public:
  Binder(const TokenLog &log, const Outline &outline, Diagnostics &diagnostics)
      : log(log), outline(outline), diagnostics(diagnostics) {}

  HostProgram run() {
    for (const PlacedDirective &placed : log.directives)
      if (placed.parsed.host && placed.parsed.host->kind == HostKind::Codelet)
        bindCodelet(placed);
    if (diagnostics.hasErrors())
      return {};
    for (const PlacedDirective &placed : log.directives)
      if (placed.parsed.host && placed.parsed.host->kind != HostKind::Codelet)
        bindAction(placed);
    if (!diagnostics.hasErrors())
      for (const Label &label : program.labels)
        warnIfNeverCalled(label);
    return std::move(program);
  }

private:
  Label *labelNamed(llvm::StringRef name) {
    auto found = llvm::find_if(program.labels, [&](const Label &l) { return l.name == name; });
    return found == program.labels.end() ? nullptr : &*found;
  }

  void bindCodelet(const PlacedDirective &placed) {
    const HostDirective &directive = *placed.parsed.host;
    const clang::FunctionDecl *declaration = outline.functionDeclaredAt(placed.nextToken);
    if (!declaration)
      return diagnostics.error(
          directive.location, "'codelet' must be followed by a function's definition or prototype");
    if (std::optional<Refusal> error = outline.errorInDeclaration(*declaration))
      return diagnostics.error(error->location, error->reason);

    Signature function = signatureOf(*declaration, log);
    Label *label = labelNamed(directive.label.text);
    if (!label)
      label = &addLabel(directive, function);
    if (label->signature.name != function.name) {
      diagnostics.error(placeOfLabel(directive), describeLabel(label->name) +
                                                     " already belongs to the function " +
                                                     quoted(label->signature.name));
      return diagnostics.note(label->location, "it is first used here");
    }
    if (!label->signature.isDeclaredAtFileScope)
      return diagnostics.error(directive.location, "a codelet must be declared at file scope");

    if (!directive.targets.empty())
      label->targets = directive.targets;
    label->isAsynchronous |= directive.isAsynchronous;
    if (!label->signature.areFormalsKnown)
      return;
    for (ArgumentProperties &properties : label->properties)
      if (!properties.transfer)
        properties.transfer = directive.defaultTransfer;
    for (const Argument &argument : argumentsOf(directive, label)) {
      label->properties[*argument.formal].add(argument.properties);
      for (const directive::HostExpression &extent : argument.properties.size)
        checkSizeOnCodelet(extent, *label);
    }
  }

  Label &addLabel(const HostDirective &directive, const Signature &function) {
    Label label{.name = directive.label.text,
                .location = placeOfLabel(directive),
                .symbol = directive.label.text + "_" + std::to_string(program.labels.size()),
                .signature = function};
    std::ranges::replace_if(label.symbol, [](char c) { return !llvm::isAlnum(c); }, '_');
    label.properties.resize(label.signature.formals.size());
    return program.labels.emplace_back(std::move(label));
  }

  /// A cast would turn the address into a number without a word.
  void refuseAddressAsSize(const directive::HostExpression &extent,
                           llvm::function_ref<bool(llvm::StringRef)> isPointer) {
    const directive::Token &name = extent.expanded.front();
    if (extent.expanded.size() == 1 && isPointer(name.text))
      diagnostics.error(name.location,
                        quoted(name.text) + " is an address, not a number of elements");
  }

  void checkSizeOnCodelet(const directive::HostExpression &expression, const Label &label) {
    refuseAddressAsSize(expression, [&](llvm::StringRef name) {
      auto formal = label.signature.formalsByName.find(name);
      return formal != label.signature.formalsByName.end() &&
             label.signature.formals[formal->second].isArray;
    });
    for (const directive::Token *name : freeNames(expression.expanded))
      if (!label.signature.formalsByName.contains(name->text) &&
          outline.lookUp(name->text, log.tokens.size()).kind == Symbol::Kind::Undeclared)
        diagnostics.error(name->location, quoted(name->text) + " is neither a parameter of " +
                                              quoted(label.signature.name) +
                                              " nor declared at file scope");
  }

  void checkNamesOnAction(const directive::HostExpression &expression, TokenIndex place) {
    for (const directive::Token *name : freeNames(expression.expanded))
      if (outline.lookUp(name->text, place).kind == Symbol::Kind::Undeclared)
        diagnostics.error(name->location, quoted(name->text) + " is not declared here");
  }

  /// What `selector` selects, with no properties yet.
  std::vector<Argument> select(const Selector &selector, const Label *label) {
    std::vector<Argument> selected;
    if (!label || !label->signature.areFormalsKnown) {
      if (selector.kind != Selector::Kind::Range)
        return {
            {selector.kind == Selector::Kind::All ? "*" : selector.name, {}, selector.location}};
      for (unsigned formal = selector.first; formal <= selector.last; ++formal)
        selected.push_back({"", formal, selector.location});
      return selected;
    }

    const Signature &signature = label->signature;
    unsigned begin = 0;
    unsigned end = signature.formals.size();
    if (selector.kind == Selector::Kind::Named) {
      auto found = signature.formalsByName.find(selector.name);
      if (found == signature.formalsByName.end()) {
        diagnostics.error(selector.location,
                          quoted(signature.name) + " has no parameter " + quoted(selector.name));
        return {};
      }
      begin = found->second;
      end = begin + 1;
    } else if (selector.kind == Selector::Kind::Range) {
      if (selector.last >= end) {
        diagnostics.error(selector.location, quoted(signature.name) + " has no parameter " +
                                                 llvm::Twine(selector.last) + "; it has " +
                                                 llvm::Twine(end) + ", counted from 0");
        return {};
      }
      begin = selector.first;
      end = selector.last + 1;
    }
    for (unsigned formal = begin; formal < end; ++formal)
      selected.push_back({signature.formals[formal].name, formal, selector.location});
    return selected;
  }

  /// A product or a number may well count all the elements; `size={n}` likely counts rows.
  void checkRank(llvm::ArrayRef<directive::HostExpression> size, const Parameter &formal) {
    if (size.size() != 1 || formal.rows.rank < 2)
      return;
    const directive::Tokens &extent = size.front().expanded;
    if (llvm::any_of(extent, std::mem_fn(&directive::Token::isWord)) &&
        llvm::none_of(extent, [](const directive::Token &token) { return token.is("*"); }))
      diagnostics.warn(Warning::SizeRank, size.front().written.front().location,
                       "this size counts the elements of " + quoted(formal.name) +
                           ", not its rows; give all " + llvm::Twine(formal.rows.rank) +
                           " extents");
  }

  /// Adds up the clauses. Those on `*` come first, so that those on names override them.
  std::vector<Argument> argumentsOf(const HostDirective &directive, const Label *label) {
    std::vector<Argument> arguments;
    std::map<std::pair<std::string, std::optional<unsigned>>, size_t> places;
    for (bool forAll : {true, false})
      for (const directive::ArgumentClause &clause : directive.arguments)
        for (const Selector &selector : clause.selectors) {
          if (forAll != (selector.kind == Selector::Kind::All))
            continue;
          for (Argument &selected : select(selector, label)) {
            if (label && label->signature.areFormalsKnown)
              checkRank(clause.properties.size, label->signature.formals[*selected.formal]);
            auto [place, isNew] =
                places.try_emplace({selected.name, selected.formal}, arguments.size());
            Argument &argument =
                isNew ? arguments.emplace_back(std::move(selected)) : arguments[place->second];
            argument.isListed |= clause.isBare && !forAll;
            argument.properties.add(clause.properties);
          }
        }
    return arguments;
  }

  /// What seems misplaced may be code that Clang could not parse.
  void failOnCode(const Action &action, const Location &location, const llvm::Twine &message) {
    diagnostics.error(location, message);
    const Outline::Function *function = outline.functionAround(action.placed->nextToken);
    if (std::optional<Refusal> error = outline.errorBehind(*function->declaration))
      diagnostics.note(error->location, "this may be the cause: " + error->reason);
  }

  bool place(Action &action) {
    const HostDirective &directive = action.directive();
    std::string keyword = quoted(directive::keywordOf(directive.kind));
    const Outline::Function *function = outline.functionAround(action.placed->nextToken);
    if (!function) {
      diagnostics.error(directive.location, keyword + " must stand inside a function");
      return false;
    }
    if (llvm::any_of(program.labels, [&](const Label &label) {
          return label.signature.definition == function->declaration;
        })) {
      diagnostics.error(directive.location,
                        keyword + " cannot stand inside the codelet " + quoted(function->name));
      return false;
    }
    const StatementPlace *statement = outline.statementAt(action.placed->nextToken);
    if (!statement) {
      failOnCode(action, directive.location, keyword + " must stand where a statement can begin");
      return false;
    }
    action.statement = *statement;
    return true;
  }

  void bindAction(const PlacedDirective &placed) {
    const HostDirective &directive = *placed.parsed.host;
    Action action{.placed = &placed, .label = labelNamed(directive.label.text)};
    if (!place(action))
      return;
    action.arguments = argumentsOf(directive, action.label);
    for (const Argument &argument : action.arguments) {
      for (const directive::HostExpression &extent : argument.properties.size) {
        checkNamesOnAction(extent, placed.nextToken);
        refuseAddressAsSize(extent, [&](llvm::StringRef name) {
          return outline.lookUp(name, placed.nextToken).kind == Symbol::Kind::Pointer;
        });
      }
      if (argument.properties.address)
        checkNamesOnAction(*argument.properties.address, placed.nextToken);
    }
    if (action.is(HostKind::Callsite))
      bindCallsite(action);
    else if (action.is(HostKind::AdvancedLoad) || action.is(HostKind::DelegatedStore))
      markMoved(action);
    program.actions.push_back(std::move(action));
  }

  /// A transfer with no bare `args[...]` can only mean those that it gives properties.
  static void markMoved(Action &action) {
    const std::vector<directive::ArgumentClause> &clauses = action.directive().arguments;
    bool hasBare = llvm::any_of(clauses, std::mem_fn(&directive::ArgumentClause::isBare));
    for (const directive::ArgumentClause &clause : clauses)
      for (const Selector &selector : clause.selectors)
        action.listsAll |= selector.kind == Selector::Kind::All && (clause.isBare || !hasBare);
    if (!hasBare && !action.listsAll)
      for (Argument &argument : action.arguments)
        argument.isListed = true;
  }

  void bindCallsite(Action &action) {
    const HostDirective &directive = action.directive();
    if (!action.label)
      return diagnostics.error(placeOfLabel(directive),
                               "no 'codelet' directive in this file or its headers has " +
                                   describeLabel(directive.label.text));
    const Signature &signature = action.label->signature;
    auto callsCodelet = [&](const Call &call) { return call.callee == signature.name; };

    TokenIndex first = action.placed->nextToken;
    std::vector<Call> calls = outline.callsBetween(first, action.statement.lastToken);
    // The call may be in a later statement of the macro that follows.
    if (!action.statement.isBlockEnd && llvm::none_of(calls, callsCodelet))
      calls = outline.callsBetween(first,
                                   std::max(action.statement.lastToken, log.endOfExpansion(first)));
    llvm::copy_if(calls, std::back_inserter(action.calls), callsCodelet);

    if (calls.empty())
      return failOnCode(action, directive.location,
                        "'callsite' must be followed by a call of " + quoted(signature.name));
    if (action.calls.empty())
      return failOnCode(
          action, log.token(calls.front().calleeToken).location,
          describeLabel(action.label->name) + " belongs to " + quoted(signature.name) +
              ", but its callsite calls " +
              (calls.front().callee.empty() ? "through a pointer" : quoted(calls.front().callee)));
    for (const Call &call : action.calls)
      checkCall(action, call);
  }

  void checkCall(const Action &action, const Call &call) {
    const Signature &signature = action.label->signature;
    Location location = log.token(call.calleeToken).location;
    if (!claimedCalls.insert(call.calleeToken).second)
      diagnostics.error(action.directive().location, "this call already has a 'callsite'");
    if (call.isValueUsed && (action.directive().isAsynchronous || action.label->isAsynchronous))
      diagnostics.error(location, "an asynchronous callsite returns at once, so its value cannot "
                                  "be used; pass the result through an argument");
    if (signature.areFormalsKnown && !signature.isVariadic &&
        call.actuals.size() != signature.formals.size())
      diagnostics.error(location, quoted(signature.name) + " takes " +
                                      llvm::Twine(signature.formals.size()) +
                                      (signature.formals.size() == 1 ? " argument" : " arguments") +
                                      ", not " + llvm::Twine(call.actuals.size()));
  }

  void warnIfNeverCalled(const Label &label) {
    auto find = [&](HostKind kind) {
      auto found = llvm::find_if(program.actions, [&](const Action &action) {
        return action.label == &label && action.is(kind);
      });
      return found == program.actions.end() ? nullptr : &*found;
    };
    const Action *store = find(HostKind::DelegatedStore);
    if (label.isConfinedToFile() && store && find(HostKind::AdvancedLoad) &&
        !find(HostKind::Callsite))
      diagnostics.warn(Warning::NoCallsite, store->directive().location,
                       describeLabel(label.name) +
                           " has a load and a store but no 'callsite', so this brings back what "
                           "was loaded; put a 'callsite' before the call of " +
                           quoted(label.signature.name));
  }

  const TokenLog &log;
  const Outline &outline;
  Diagnostics &diagnostics;
  HostProgram program;
  std::set<TokenIndex> claimedCalls;
};

} // namespace

bool Label::isInHeader() const {
  return location.isKnown() && llvm::sys::path::extension(*location.file).starts_with(".h");
}

std::optional<SizeFormula> Label::sizeOf(unsigned formal) const {
  if (!signature.formals[formal].isArray)
    return std::nullopt;
  if (properties[formal].size.empty())
    return signature.formals[formal].declaredSize;
  SizeFormula size{.formals = signature.formalsByName, .rows = signature.formals[formal].rows};
  for (const directive::HostExpression &extent : properties[formal].size)
    size.extents.push_back(extent.expanded);
  return size;
}

bool HostProgram::anyActionGives(const Label &label, unsigned formal,
                                 llvm::function_ref<bool(const ArgumentProperties &)> test) const {
  return llvm::any_of(actions, [&](const Action &action) {
    return action.label == &label && llvm::any_of(action.arguments, [&](const Argument &argument) {
             return argument.formal == formal && test(argument.properties);
           });
  });
}

HostProgram bindDirectives(const TokenLog &log, const Outline &outline, Diagnostics &diagnostics) {
  return Binder(log, outline, diagnostics).run();
}

} // namespace hmppc::frontend
