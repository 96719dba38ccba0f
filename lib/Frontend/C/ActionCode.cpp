#include "ActionCode.h"

#include "CodeletCode.h"
#include "HostMemory.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace hmppc::frontend {
namespace {

using directive::HostKind;
using llvm::formatv;

enum class Binding { None, ToStatement, ToLoop };

/// Whether another tool's pragma applies to what follows it.
Binding bindingOf(const Pragma &pragma) {
  static constexpr llvm::StringLiteral loopWords[] = {
      "for", "simd", "loop", "taskloop", "distribute", "unroll", "nounroll", "ivdep", "novector"};
  static constexpr llvm::StringLiteral blockWords[] = {
      "parallel", "single", "master",  "masked", "critical", "task",   "taskgroup", "section",
      "ordered",  "teams",  "kernels", "serial", "data",     "target", "host_data"};
  static constexpr llvm::StringLiteral standaloneWords[] = {"enter", "exit", "update"};
  directive::Tokens words = directive::tokenize(pragma.text, {});
  auto has = [&](size_t place, llvm::ArrayRef<llvm::StringLiteral> list) {
    return place < words.size() && llvm::is_contained(list, words[place].text);
  };
  if (pragma.isOurs)
    return Binding::None;
  if (has(0, loopWords) || has(1, loopWords) || has(2, loopWords) || has(3, loopWords))
    return Binding::ToLoop;
  return has(1, blockWords) && !has(2, standaloneWords) ? Binding::ToStatement : Binding::None;
}

class ActionWriter {
public:
  ActionWriter(const HostProgram &program, const TokenLog &log, const Outline &outline,
               SourceEditor &editor, Diagnostics &diagnostics)
      : program(program), log(log), outline(outline), editor(editor), diagnostics(diagnostics) {}

  std::string run() {
    for (const Action &action : program.actions) {
      ++number;
      if (!action.is(HostKind::Callsite))
        writeStatement(action);
      else if (!action.label->signature.isVariadic) // It stays on the host in any case.
        writeCallsite(action);
    }
    return definitions;
  }

private:
  static std::string initialiser(const Argument &argument, const HostMemory &memory) {
    const directive::ArgumentProperties &properties = argument.properties;
    return formatv(
        "{{{0}, {1}, {2}, {3}, {4}, {5}, {6}, {7}, {8}, {9}}",
        argument.formal ? "0" : stringLiteral(argument.name), argument.formal.value_or(0),
        int(argument.isListed), int(properties.isPreloaded.value_or(false)),
        enumeratorOf(properties.io), enumeratorOf(properties.transfer),
        memory.address.empty() ? "0" : "(" + memory.address + ")", int(memory.isAddressInferred),
        memory.elements.empty() ? "HMPPRT_UNKNOWN_SIZE" : memory.elements,
        int(memory.isSizeInferred));
  }

  std::vector<std::string> argumentInitialisers(const Action &action) const {
    std::vector<std::string> list;
    if (action.listsAll)
      list.push_back(initialiser({.name = "*", .isListed = true}, {}));
    std::vector<Argument> arguments = action.arguments;
    if (action.is(HostKind::Callsite))
      inheritPreloaded(*action.label, arguments);
    for (Argument &argument : arguments) {
      HostMemory memory = findHostMemory(action, argument, program, outline, diagnostics);
      argument.isListed &= action.is(HostKind::AdvancedLoad) || action.is(HostKind::DelegatedStore);
      list.push_back(initialiser(argument, memory));
    }
    return list;
  }

  static void inheritPreloaded(const Label &label, std::vector<Argument> &arguments) {
    for (unsigned formal = 0; formal < label.properties.size(); ++formal) {
      if (!label.properties[formal].isPreloaded.value_or(false))
        continue;
      auto own = llvm::find_if(arguments, [&](const Argument &a) { return a.formal == formal; });
      Argument &argument = own == arguments.end() ? arguments.emplace_back() : *own;
      argument.formal = formal;
      argument.properties.isPreloaded = argument.properties.isPreloaded.value_or(true);
    }
  }

  /// A pointer to a `hmpprt_directive`. It is valid C89 only under `__extension__`.
  std::string directiveLiteral(const Action &action) const {
    const directive::HostDirective &directive = action.directive();
    const Label *label = action.label;
    std::vector<std::string> arguments = argumentInitialisers(action);
    bool isAsynchronous =
        directive.isAsynchronous || (action.is(HostKind::Callsite) && label->isAsynchronous);
    return formatv("&(hmpprt_directive){{{0}, {1}, {2}, {3}, {4}, {5}, {6}, {7}}",
                   positionInitialiser(directive.location), stringLiteral(directive.group.text),
                   stringLiteral(directive.label.text),
                   label && label->signature.definition ? "&" + descriptorName(*label) : "0",
                   int(isAsynchronous), arguments.size(),
                   arguments.empty() ? "0"
                                     : "(hmpprt_argument[]){" + llvm::join(arguments, ", ") + "}",
                   label ? stringLiteral(label->signature.name) : "0");
  }

  /// The statement that follows keeps its place under its `if`, loop or pragma.
  void writeStatement(const Action &action) {
    std::string call =
        formatv("__extension__ hmpprt_{0}({1})", directive::keywordOf(action.directive().kind),
                directiveLiteral(action));
    const StatementPlace &statement = action.statement;
    size_t anchor = action.placed->pragma;
    bool needsBraces = !statement.isInBlock;
    for (size_t other : llvm::reverse(llvm::seq(anchor))) {
      if (log.pragmas[other].nextToken != action.placed->nextToken)
        break;
      Binding binding = bindingOf(log.pragmas[other]);
      if (binding == Binding::ToLoop && statement.isLoop)
        anchor = other;
      else if (binding == Binding::ToStatement)
        needsBraces = !statement.isBlockEnd && !statement.isDeclaration;
    }

    std::string text = call + (statement.isCase ? "; __attribute__((__fallthrough__));" : ";");
    if (statement.isDeclaration && !needsBraces) // C89 has no statements before declarations.
      text = formatv("int hmpp_done_{0} __attribute__((__unused__)) = ({1}, 0);", number, call);
    editor.insertBeforePragma(anchor, needsBraces ? "{ " + text : text);
    if (needsBraces)
      editor.insertAfter(statement.lastToken, " }");
  }

  void writeCallsite(const Action &action) {
    const Signature &signature = action.label->signature;
    std::vector<Parameter> formals = signature.formals;
    if (!signature.areFormalsKnown)
      for (const Actual &actual : action.calls.front().actuals)
        formals.push_back(actual.promoted);

    std::string name = formatv("hmpp_call_{0}_{1}", signature.name, number);
    std::string head = "__extension__ static __inline__ " +
                       declaration(signature.resultType, name) +
                       "(const hmpprt_directive *hmpp_directive";
    for (auto [index, formal] : llvm::enumerate(formals))
      head += ", " + declaration(formal.passedType, "hmpp_" + std::to_string(index));
    head += ")";
    editor.insertLineBefore(outline.functionAround(action.placed->nextToken)->first, head + ";");
    definitions += "\n" + head + " {\n" + forwardingBody(signature, formals) + "}\n";

    std::string first = "__extension__ " + directiveLiteral(action) + (formals.empty() ? "" : ", ");
    for (const Call &call : action.calls) {
      editor.replace(call.calleeToken, name);
      editor.insertAfter(call.openingParenthesis, first);
    }
  }

  static std::string forwardingBody(const Signature &signature, llvm::ArrayRef<Parameter> formals) {
    std::vector<std::string> addresses;
    std::vector<std::string> values;
    for (auto [index, formal] : llvm::enumerate(formals)) {
      addresses.push_back(formatv("&hmpp_{0}", index));
      values.push_back(formatv("{0}hmpp_{1}", formal.isArray ? "(void *)" : "", index));
    }
    std::string call = signature.name + "(" + llvm::join(values, ", ") + ")";
    std::string body = "  void *hmpp_values[] = {" +
                       (formals.empty() ? "0" : llvm::join(addresses, ", ")) + "};\n";
    if (signature.resultType == "void")
      return body + "  if (!hmpprt_callsite(hmpp_directive, hmpp_values, 0))\n    " + call + ";\n";
    return body + "  " + declaration(signature.resultType, "hmpp_result") + ";\n" +
           "  __builtin_memset(&hmpp_result, 0, sizeof hmpp_result);\n" +
           "  if (!hmpprt_callsite(hmpp_directive, hmpp_values, &hmpp_result))\n" + "    return " +
           call + ";\n  return hmpp_result;\n";
  }

  const HostProgram &program;
  const TokenLog &log;
  const Outline &outline;
  SourceEditor &editor;
  Diagnostics &diagnostics;
  std::string definitions;
  unsigned number = 0;
};

} // namespace

std::string writeActions(const HostProgram &program, const TokenLog &log, const Outline &outline,
                         SourceEditor &editor, Diagnostics &diagnostics) {
  return ActionWriter(program, log, outline, editor, diagnostics).run();
}

} // namespace hmppc::frontend
