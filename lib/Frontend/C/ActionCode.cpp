#include "ActionCode.h"

#include "DirectiveCode.h"
#include "Quiet.h"

#include <clang/Basic/LangOptions.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace hmppc::frontend {
namespace {

using directive::HostKind;
using llvm::formatv;

enum class PragmaReach { None, Statement, Loop };

/// Whether another tool's pragma applies to what follows it.
PragmaReach reachOf(const Pragma &pragma) {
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
    return PragmaReach::None;
  if (has(0, loopWords) || has(1, loopWords) || has(2, loopWords) || has(3, loopWords))
    return PragmaReach::Loop;
  return has(1, blockWords) && !has(2, standaloneWords) ? PragmaReach::Statement
                                                        : PragmaReach::None;
}

class ActionWriter {
public:
  ActionWriter(const HostProgram &program, const TokenLog &log, const Outline &outline,
               SourceEditor &editor, Diagnostics &diagnostics)
      : program(program), log(log), outline(outline), editor(editor), diagnostics(diagnostics),
        quiet(findQuietStretches(program, log, outline)) {}

  std::string run() {
    for (TokenIndex start : quiet.starts)
      beginQuiet(start);
    for (const Action &action : program.actions) {
      ++number;
      if (action.is(HostKind::Region))
        writeRegion(action);
      else if (!action.is(HostKind::Callsite))
        writeStatement(action);
      else if (!action.label->signature.isVariadic) // It stays on the host in any case.
        writeCallsite(action);
    }
    for (const auto &[token, text] : llvm::reverse(closings))
      editor.insertAfter(token, text);
    return definitions;
  }

private:
  std::string literalOf(const Action &action) const {
    return directiveLiteral(action, quiet.calls.contains(&action), program, outline, diagnostics);
  }

  /// C89 has no statements before declarations.
  std::string asDeclaration(const std::string &call) const {
    if (log.language().CPlusPlus)
      return call + ";";
    return formatv("int hmpp_done_{0} __attribute__((__unused__)) = ({1}, 0);", number, call);
  }

  void beginQuiet(TokenIndex start) {
    ++number;
    std::string call = "hmpprt_begin_quiet()";
    std::string text = outline.statementAt(start)->isDeclaration ? asDeclaration(call) : call + ";";
    auto first = llvm::partition_point(log.pragmas, [&](auto &p) { return p.nextToken < start; });
    if (first != log.pragmas.end() && first->nextToken == start)
      editor.insertBeforePragma(first - log.pragmas.begin(), text);
    else
      editor.insertLineBefore(start, text);
  }

  /// Where a directive's code goes, so that the statement that follows keeps its place under its
  /// `if`, loop or pragma.
  struct Anchor {
    size_t pragma = 0;
    bool needsBraces = false;
  };

  Anchor anchorOf(const Action &action) const {
    const StatementPlace &statement = action.statement;
    Anchor anchor{action.placed->pragma, !statement.isInBlock};
    for (size_t other : llvm::reverse(llvm::seq(action.placed->pragma))) {
      if (log.pragmas[other].nextToken != action.placed->nextToken)
        break;
      PragmaReach reach = reachOf(log.pragmas[other]);
      if (reach == PragmaReach::Loop && statement.isLoop)
        anchor.pragma = other;
      else if (reach == PragmaReach::Statement)
        anchor.needsBraces = !statement.isBlockEnd && !statement.isDeclaration;
    }
    return anchor;
  }

  void writeStatement(const Action &action) {
    std::string call = formatv("__extension__ hmpprt_{0}({1})",
                               directive::keywordOf(action.directive().kind), literalOf(action));
    // The other clauses may make no sense when the condition is false.
    if (const std::optional<directive::HostExpression> &condition = action.directive().condition)
      call = formatv("(({0}) ? {1} : (void)0)", directive::spell(condition->written), call).str();
    const StatementPlace &statement = action.statement;
    Anchor anchor = anchorOf(action);
    std::string text = call + (statement.isCase ? "; __attribute__((__fallthrough__));" : ";");
    if (anchor.needsBraces) {
      text = "{ " + text;
      closings.emplace_back(statement.lastToken, " }");
    } else if (statement.isDeclaration) {
      text = asDeclaration(call);
    }
    editor.insertBeforePragma(anchor.pragma, text);
  }

  void writeRegion(const Action &action) {
    RegionText text = wrapRegion(*action.label->region, literalOf(action), number);
    editor.insertBeforePragma(anchorOf(action).pragma, text.before);
    closings.emplace_back(action.statement.lastToken, text.after);
  }

  void writeCallsite(const Action &action) {
    const Signature &signature = action.label->signature;
    if (signature.cxx)
      return writeCxxCallsite(action, *signature.cxx);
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

    std::string first = "__extension__ " + literalOf(action) + (formals.empty() ? "" : ", ");
    for (const Call &call : action.calls) {
      editor.replace(call.calleeToken, name);
      editor.insertAfter(call.openingParenthesis, first);
    }
  }

  void writeCxxCallsite(const Action &action, const CxxFunction &function) {
    std::string callee = function.callee(literalOf(action));
    for (const Call &call : action.calls) {
      for (TokenIndex token = call.qualifierToken; token <= call.calleeToken; ++token)
        editor.replace(token, token == call.calleeToken ? callee : "");
      for (auto [index, actual] : llvm::enumerate(call.actuals))
        if (actual.isDefault)
          editor.insertAfter(call.closingParenthesis - 1,
                             (index == 0 ? "" : ", ") + directive::spell(actual.text.written));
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
  QuietStretches quiet;
  std::string definitions;
  std::vector<std::pair<TokenIndex, std::string>> closings; ///< Outermost first.
  unsigned number = 0;
};

} // namespace

std::string writeActions(const HostProgram &program, const TokenLog &log, const Outline &outline,
                         SourceEditor &editor, Diagnostics &diagnostics) {
  return ActionWriter(program, log, outline, editor, diagnostics).run();
}

} // namespace hmppc::frontend
