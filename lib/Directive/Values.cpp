#include "Values.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace hmppc::directive {
namespace {

// Together these bound the depth of the parser's recursion and of the tree that it makes.
constexpr unsigned maximumNesting = 64;
constexpr size_t maximumTokens = 1024;

/// Replaces each string by the tokens inside it.
Tokens unquote(llvm::ArrayRef<Token> tokens) {
  Tokens result;
  for (const Token &token : tokens) {
    if (token.kind != Token::Kind::String) {
      result.push_back(token);
      continue;
    }
    Location inside = token.location;
    ++inside.column;
    llvm::append_range(result, tokenize(llvm::StringRef(token.text).substr(1).drop_back(), inside));
  }
  return result;
}

Tokens unquoteWhole(llvm::ArrayRef<Token> tokens) {
  return tokens.size() == 1 ? unquote(tokens) : tokens.vec();
}

bool isThreadQuery(const Token &token) {
  return token.is("BS") || token.is("RankInBlock") || token.is("RankInGrid") ||
         token.is("BlockId") || token.is("BlockSize");
}

/// `BS(i)` keeps its meaning in the many programs that have a macro `BS`.
Tokens expandInLoopDirective(Cursor &cursor, llvm::ArrayRef<Token> written) {
  Tokens tokens = unquoteWhole(written);
  for (size_t i = 0; i + 1 < tokens.size(); ++i)
    if (isThreadQuery(tokens[i]) && tokens[i + 1].is("("))
      tokens[i].isFinal = true;
  return cursor.findings.expand(tokens);
}

class ExpressionParser {
public:
  explicit ExpressionParser(Cursor &cursor) : cursor(cursor) {}

  Expression conditional() {
    Expression condition = binary(1);
    if (!cursor.peek().is("?"))
      return condition;
    Expression result = operation(cursor.take());
    result.operands.push_back(std::move(condition));
    result.operands.push_back(nested(&ExpressionParser::conditional));
    cursor.expect(":");
    result.operands.push_back(nested(&ExpressionParser::conditional));
    return result;
  }

private:
  static Expression operation(const Token &token) {
    return {.kind = Expression::Kind::Operator, .location = token.location, .text = token.text};
  }

  Expression nested(Expression (ExpressionParser::*rule)()) {
    if (depth == maximumNesting) {
      cursor.fail(cursor.peek().location, "this expression is nested too deeply");
      return {};
    }
    ++depth;
    Expression result = (this->*rule)();
    --depth;
    return result;
  }

  Expression binary(int weakest) {
    Expression left = unary();
    while (precedenceOf(cursor.peek()) >= weakest) {
      const Token &token = cursor.take();
      Expression result = operation(token);
      result.operands.push_back(std::move(left));
      result.operands.push_back(binary(precedenceOf(token) + 1));
      left = std::move(result);
    }
    return left;
  }

  Expression unary() {
    const Token &token = cursor.peek();
    if (token.is("+") || token.is("-") || token.is("!") || token.is("~")) {
      Expression result = operation(cursor.take());
      result.operands.push_back(nested(&ExpressionParser::unary));
      return result;
    }
    if (cursor.accept("(")) {
      if (acceptWideningCast())
        return nested(&ExpressionParser::unary);
      Expression inner = nested(&ExpressionParser::conditional);
      cursor.expect(")");
      return inner;
    }
    if (token.kind == Token::Kind::Number)
      return number(cursor.take());
    if (token.isWord())
      return word(cursor.take());
    cursor.failExpecting("an integer expression");
    return {};
  }

  /// Macros for sizes often hold a cast that cannot change their value.
  bool acceptWideningCast() {
    bool isCast = false;
    while (cursor.accept("int") || cursor.accept("long") || cursor.accept("unsigned") ||
           cursor.accept("size_t"))
      isCast = true;
    if (isCast)
      cursor.expect(")");
    return isCast;
  }

  Expression number(const Token &token) {
    Expression result{.kind = Expression::Kind::Number, .location = token.location};
    if (llvm::StringRef(token.text).rtrim("uUlL").getAsInteger(0, result.value))
      cursor.fail(token.location, "'" + token.text + "' is not an integer of at most 64 bits");
    return result;
  }

  Expression word(const Token &token) {
    Expression result{.kind = Expression::Kind::Name, .location = token.location};
    llvm::StringRef text = token.text;
    if (text.consume_front("$")) {
      result.kind = Expression::Kind::Subscript;
      if (text.getAsInteger(10, result.value) || result.value < 1)
        cursor.fail(token.location, "expected '$1', '$2' or the like, not '" + token.text + "'");
      return result;
    }
    result.text = token.is("BS") && cursor.peek().is("(") ? "BS" : token.text;
    if (!cursor.accept("("))
      return result;
    result.kind = Expression::Kind::Call;
    do
      result.operands.push_back(nested(&ExpressionParser::conditional));
    while (cursor.accept(","));
    cursor.expect(")");
    return result;
  }

  Cursor &cursor;
  unsigned depth = 0;
};

Expression parseExpanded(Cursor &outer, llvm::ArrayRef<Token> tokens) {
  if (tokens.size() > maximumTokens)
    outer.fail(tokens.front().location, "this expression is too long");
  Cursor cursor = outer.over(tokens);
  Expression result = ExpressionParser(cursor).conditional();
  cursor.expectEnd();
  return result;
}

/// Catches what is malformed in any language; the user's compiler checks the rest.
void checkShape(Cursor &outer, llvm::ArrayRef<Token> tokens) {
  static constexpr llvm::StringLiteral strays[] = {";", "\"", "'", "\\", "#", "@", "`", "="};
  if (tokens.empty())
    return outer.failExpecting("an expression");
  Cursor cursor = outer.over(tokens);
  for (const Token &token : tokens)
    if (llvm::is_contained(strays, token.text))
      cursor.fail(token.location, "unexpected '" + token.text + "'");
  (void)cursor.takeUntil("");
  cursor.expectEnd();
  if (tokens.back().kind == Token::Kind::Punctuation && !closesBracket(tokens.back()))
    cursor.failExpecting("an operand after '" + tokens.back().text + "'");
}

/// `x`, `x8` or `X8x2`.
bool startsWithCross(const Token &token) {
  llvm::StringRef text = token.text;
  return token.isWord() && text.consume_front_insensitive("x") &&
         (text.empty() || llvm::isDigit(text.front()));
}

bool isHexadecimal(const Token &token) {
  return llvm::StringRef(token.text).starts_with_insensitive("0x");
}

/// Makes a comma of each `x` between two extents, cutting tokens such as `32x8` apart.
Tokens crossesToCommas(llvm::ArrayRef<Token> tokens) {
  Tokens result;
  Tokens pending(tokens.rbegin(), tokens.rend());
  while (!pending.empty() && result.size() <= maximumTokens) {
    Token token = std::move(pending.back());
    pending.pop_back();
    bool followsOperand = !result.empty() && (result.back().kind != Token::Kind::Punctuation ||
                                              closesBracket(result.back()));
    size_t cross = std::string::npos;
    if (token.kind == Token::Kind::Number)
      cross = token.text.find_first_of("xX", isHexadecimal(token) ? 2 : 0);
    else if (followsOperand && startsWithCross(token))
      cross = 0;
    if (cross == std::string::npos) {
      result.push_back(std::move(token));
      continue;
    }
    token.text[cross] = ',';
    llvm::append_range(pending, llvm::reverse(tokenize(token.text, token.location)));
  }
  return result;
}

std::vector<Tokens> splitExtents(Cursor &outer, llvm::ArrayRef<Token> written) {
  Tokens tokens = crossesToCommas(unquote(written));
  llvm::ArrayRef<Token> list = tokens;
  if (Cursor probe = outer.over(tokens); probe.accept("(")) {
    llvm::ArrayRef<Token> inside = probe.takeUntil("");
    if (probe.accept(")") && probe.atEnd())
      list = inside;
  }
  std::vector<Tokens> extents;
  Cursor cursor = outer.over(list);
  do {
    extents.push_back(cursor.takeUntil(",").vec());
    if (extents.back().empty())
      cursor.failExpecting("a number of threads");
  } while (cursor.accept(","));
  cursor.expectEnd();
  return extents;
}

} // namespace

int precedenceOf(const Token &token) {
  return llvm::StringSwitch<int>(token.text)
      .Case("||", 1)
      .Case("&&", 2)
      .Case("|", 3)
      .Case("^", 4)
      .Case("&", 5)
      .Cases({"==", "!="}, 6)
      .Cases({"<", "<=", ">", ">="}, 7)
      .Cases({"<<", ">>"}, 8)
      .Cases({"+", "-"}, 9)
      .Cases({"*", "/", "%"}, 10)
      .Default(0);
}

Expression integerExpression(Cursor &cursor, llvm::ArrayRef<Token> written) {
  if (written.empty())
    cursor.failExpecting("an integer expression");
  if (cursor.hasFailed())
    return {};
  return parseExpanded(cursor, expandInLoopDirective(cursor, written));
}

std::optional<Expression> asIntegerExpression(llvm::ArrayRef<Token> expanded) {
  Findings findings;
  Cursor cursor(expanded, {}, findings);
  Expression result = parseExpanded(cursor, expanded);
  return cursor.hasFailed() ? std::nullopt : std::optional(std::move(result));
}

HostExpression hostExpression(Cursor &cursor, llvm::ArrayRef<Token> written) {
  HostExpression result{.written = unquoteWhole(written)};
  if (result.written.empty() && !written.empty())
    cursor.fail(written.front().location, "expected an expression between the quotes");
  checkShape(cursor, result.written);
  if (cursor.hasFailed())
    return result;
  result.expanded = cursor.findings.expand(result.written);
  if (result.expanded.size() == 1 && result.expanded.front().kind == Token::Kind::String) {
    result.written = unquote(result.expanded);
    result.expanded = cursor.findings.expand(result.written);
  }
  checkShape(cursor, result.expanded);
  return result;
}

std::vector<HostExpression> hostExpressions(Cursor &outer, llvm::ArrayRef<Token> written) {
  HostExpression whole = hostExpression(outer, written);
  std::vector<HostExpression> parts;
  Cursor cursor = outer.over(whole.expanded);
  do {
    Tokens part = cursor.takeUntil(",").vec();
    checkShape(cursor, part);
    parts.push_back({part, part});
  } while (cursor.accept(","));
  return parts.size() == 1 ? std::vector{whole} : parts;
}

BlockSize blockSize(Cursor &cursor) {
  cursor.accept("=");
  Location location = cursor.peek().location;
  Tokens written = cursor.takeValue().vec();
  while (!written.empty() && !cursor.atEnd()) {
    const Token &last = written.back();
    bool endsInCross = (last.kind == Token::Kind::Number || startsWithCross(last)) &&
                       llvm::StringRef(last.text).ends_with_insensitive("x");
    llvm::ArrayRef<Token> more;
    if (endsInCross || startsWithCross(cursor.peek()))
      more = cursor.takeValue();
    if (more.empty())
      break;
    llvm::append_range(written, more);
  }

  // Split before expanding too, because `X` may be a macro.
  BlockSize result;
  for (const Tokens &part : splitExtents(cursor, written)) {
    if (cursor.hasFailed())
      break;
    for (const Tokens &extent : splitExtents(cursor, expandInLoopDirective(cursor, part)))
      result.threads.push_back(parseExpanded(cursor, extent));
  }
  if (result.threads.size() > 3)
    cursor.fail(location, "a block has at most three dimensions");
  return result;
}

} // namespace hmppc::directive
