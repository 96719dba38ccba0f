#include "Grammar.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace hmppc::directive {
namespace {

/// The tokens that a continuation line may repeat: `<group> label`, or `(TARGET)`.
llvm::ArrayRef<Token> headOf(const Text &text) {
  llvm::ArrayRef<Token> tokens = llvm::ArrayRef(text.tokens).drop_back();
  Findings findings;
  Cursor cursor(tokens, text.location, findings);
  if (text.sentinel == Sentinel::Hmpp) {
    HostDirective unused;
    parseGroupAndLabel(cursor, unused);
  } else if (cursor.accept("(")) {
    (void)cursor.takeUntil("");
    cursor.expect(")");
  }
  return tokens.drop_back(cursor.rest().size());
}

bool startsWith(llvm::ArrayRef<Token> tokens, llvm::ArrayRef<Token> prefix) {
  return llvm::equal(tokens.take_front(prefix.size()), prefix,
                     [](const Token &left, const Token &right) { return left.is(right.text); });
}

/// Lexers disagree on whether `::` is one token.
Tokens splitDoubleColons(llvm::ArrayRef<Token> tokens) {
  Tokens result;
  for (const Token &token : tokens)
    if (token.is("::"))
      llvm::append_range(result, tokenize(token.text, token.location));
    else
      result.push_back(token);
  return result;
}

} // namespace

std::optional<Sentinel> sentinelNamed(llvm::StringRef word) {
  return llvm::StringSwitch<std::optional<Sentinel>>(word)
      .CaseLower("hmpp", Sentinel::Hmpp)
      .CaseLower("hmppcg", Sentinel::Hmppcg)
      .Default(std::nullopt);
}

bool append(Text &text, const Text &line) {
  if (line.sentinel != text.sentinel)
    return false;
  llvm::ArrayRef<Token> tokens = line.tokens;
  llvm::ArrayRef<Token> head = headOf(text);
  bool repeatsHead = startsWith(tokens, head);
  if (repeatsHead)
    tokens = tokens.drop_front(head.size());
  if (!tokens.empty() && tokens.front().is("&"))
    tokens = tokens.drop_front();
  else if (!repeatsHead)
    return false;
  text.tokens.pop_back();
  llvm::append_range(text.tokens, tokens);
  return true;
}

std::vector<Target> parseTargets(Cursor &cursor) {
  static constexpr llvm::StringLiteral retired[] = {"brook", "cal", "cal_il", "cell",
                                                    "mic",   "spu", "stream"};
  std::vector<Target> targets;
  do {
    Name name = cursor.expectWord("a target");
    std::string lower = llvm::StringRef(name.text).lower();
    auto target = llvm::StringSwitch<std::optional<Target>>(lower)
                      .Case("cuda", Target::Cuda)
                      .Case("opencl", Target::OpenCl)
                      .Case("hip", Target::Hip)
                      .Cases({"c", "cpu", "sse", "pthread", "openmp"}, Target::Cpu)
                      .Default(std::nullopt);
    if (llvm::is_contained(retired, lower))
      cursor.findings.retiredTargets.push_back(name);
    else if (!target)
      cursor.fail(name.location, "unknown target '" + name.text +
                                     "'; expected CUDA, OPENCL, HIP, C, SSE, PTHREAD or OPENMP");
    else if (!llvm::is_contained(targets, *target))
      targets.push_back(*target);
  } while (cursor.accept(":"));
  return targets;
}

Parsed parse(const Text &text, Expander expand) {
  Findings findings{.expand = expand};
  Tokens tokens = splitDoubleColons(text.tokens);
  Cursor cursor(tokens, text.location, findings);
  if (text.isContinued())
    cursor.fail(tokens.back().location,
                "this line ends in '&', but no continuation follows; the next directive line must "
                "start with '&' or repeat the group and label");
  else if (cursor.peek().is("&"))
    cursor.fail(tokens.front().location, "this line continues nothing; the line before it must be "
                                         "a directive that ends in '&'");

  Parsed parsed;
  if (text.sentinel == Sentinel::Hmpp)
    parsed.host = parseHostDirective(cursor);
  else
    parsed.loops = parseLoopDirective(cursor);

  if (findings.error)
    return {.syntaxError = findings.error};
  parsed.fortranForm = std::move(findings.fortranForm);
  parsed.retiredTargets = std::move(findings.retiredTargets);
  return parsed;
}

} // namespace hmppc::directive
