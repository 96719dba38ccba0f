/// libFuzzer's way into the directive parser. An input is lines as they stand after `#pragma`,
/// and lines of the form `define NAME value`.

#include "hmppc/Directive/Parser.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/ErrorHandling.h>

namespace {

using namespace hmppc;
using namespace hmppc::directive;

void require(bool holds, const char *promise) {
  if (!holds)
    llvm::report_fatal_error(promise);
}

void checkRefusal(const Refusal &refusal, const Parsed &parsed) {
  require(refusal.location.isKnown(), "an error has a position");
  require(!refusal.reason.empty(), "an error has a reason");
  require(!parsed.host && parsed.loops.empty(), "an error gives no directive");
}

void checkExpression(const HostExpression &expression) {
  require(!expression.written.empty() && !expression.expanded.empty(), "a value is never empty");
  (void)constantValue(expression.expanded, [](llvm::StringRef name) { return name.size(); });
}

void checkHostDirective(const HostDirective &directive) {
  require(directive.location.isKnown(), "a directive has a position");
  if (directive.condition)
    checkExpression(*directive.condition);
  if (directive.device)
    checkExpression(*directive.device);
  for (const ArgumentClause &clause : directive.arguments) {
    require(!clause.selectors.empty(), "a clause names an argument");
    llvm::for_each(clause.properties.size, checkExpression);
  }
}

/// Does a front end's part: joins continued lines, and expands macros.
class Reader {
public:
  void read(llvm::ArrayRef<Token> line) {
    if (line.size() >= 2 && line[0].is("define")) {
      macros[line[1].text] = line.drop_front(2).vec();
      return;
    }
    std::optional<Sentinel> sentinel = line.empty() ? std::nullopt : sentinelNamed(line[0].text);
    if (!sentinel)
      return;
    Text text{*sentinel, line[0].location, line.drop_front().vec()};
    if (!open || !append(*open, text)) {
      finishDirective();
      open = std::move(text);
    }
    if (!open->isContinued())
      finishDirective();
  }

  void finishDirective() {
    if (!open)
      return;
    Parsed parsed = parse(*open, [&](llvm::ArrayRef<Token> value) { return expand(value); });
    open.reset();
    if (parsed.syntaxError)
      checkRefusal(*parsed.syntaxError, parsed);
    if (parsed.host)
      checkHostDirective(*parsed.host);
  }

private:
  /// One level only, so that an input cannot grow exponentially.
  Tokens expand(llvm::ArrayRef<Token> value) const {
    Tokens result;
    for (const Token &token : value) {
      auto macro = macros.find(token.text);
      if (macro == macros.end() || token.isFinal)
        result.push_back(token);
      else
        llvm::append_range(result, macro->second);
    }
    return result;
  }

  llvm::StringMap<Tokens> macros;
  std::optional<Text> open;
};

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Reader reader;
  Location start{std::make_shared<const std::string>("input"), 0, 1};
  for (llvm::StringRef line : llvm::split(llvm::toStringRef(llvm::ArrayRef(data, size)), '\n')) {
    ++start.line;
    reader.read(tokenize(line, start));
  }
  reader.finishDirective();
  return 0;
}
