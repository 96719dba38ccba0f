#include "Cursor.h"

#include "Values.h"

namespace hmppc::directive {
namespace {

constexpr llvm::StringLiteral openers = "([{";
constexpr llvm::StringLiteral closers = ")]}";

bool isOneOf(const Token &token, llvm::StringRef characters) {
  return token.text.size() == 1 && characters.contains(token.text.front());
}

} // namespace

bool opensBracket(const Token &token) {
  return isOneOf(token, openers);
}

bool closesBracket(const Token &token) {
  return isOneOf(token, closers);
}

Cursor::Cursor(llvm::ArrayRef<Token> tokens, const Location &place, Findings &findings)
    : findings(findings), tokens(tokens) {
  end.location = place;
  if (!tokens.empty()) {
    end.location = tokens.back().location;
    end.location.column += tokens.back().text.size();
  }
}

const Token &Cursor::peek(size_t ahead) const {
  return hasFailed() || position + ahead >= tokens.size() ? end : tokens[position + ahead];
}

const Token &Cursor::take() {
  return atEnd() ? end : tokens[position++];
}

bool Cursor::accept(llvm::StringRef spelling) {
  if (!peek().is(spelling))
    return false;
  take();
  return true;
}

void Cursor::expect(llvm::StringRef spelling) {
  if (!accept(spelling))
    failExpecting("'" + spelling + "'");
}

void Cursor::expectEnd() {
  if (!atEnd())
    fail(peek().location, "unexpected '" + peek().text + "'");
}

Name Cursor::expectWord(llvm::StringRef what) {
  if (!peek().isWord())
    failExpecting(what);
  const Token &word = take();
  return {word.text, word.location};
}

bool Cursor::nextClause() {
  while (accept(","))
    continue;
  return !atEnd();
}

std::vector<Name> Cursor::names(llvm::StringRef what) {
  bool isEnclosed = accept("(");
  std::vector<Name> list = {expectWord(what)};
  while (nextClause() && peek().isWord() && (isEnclosed || !peek().is("unchecked")))
    list.push_back(expectWord(what));
  if (isEnclosed)
    expect(")");
  return list;
}

void Cursor::skipBrackets() {
  std::string awaited;
  do {
    const Token &token = peek();
    if (opensBracket(token)) {
      awaited.push_back(closers[openers.find(token.text)]);
    } else if (atEnd() || closesBracket(token)) {
      expect(awaited.substr(awaited.size() - 1));
      awaited.pop_back();
      continue;
    }
    take();
  } while (!awaited.empty());
}

llvm::ArrayRef<Token> Cursor::takeUntil(llvm::StringRef stops) {
  size_t start = position;
  unsigned openConditions = 0;
  while (!atEnd() && !closesBracket(peek())) {
    bool isScopeOperator =
        peek().is(":") && peek(1).is(":") && peek(1).location.column == peek().location.column + 1;
    if (isScopeOperator)
      take();
    else if (peek().is("?"))
      ++openConditions;
    else if (peek().is(":") && openConditions > 0)
      --openConditions;
    else if (isOneOf(peek(), stops))
      break;
    if (opensBracket(peek()))
      skipBrackets();
    else
      take();
  }
  return tokens.slice(start, position - start);
}

llvm::ArrayRef<Token> Cursor::takeValue() {
  size_t start = position;
  unsigned openConditions = 0;
  while (!atEnd()) {
    while (isOneOf(peek(), "+-!~*&"))
      take();
    if (peek().kind != Token::Kind::Punctuation)
      take();
    while (isOneOf(peek(), "(["))
      skipBrackets();
    if (peek().is("?"))
      ++openConditions;
    else if (peek().is(":") && openConditions > 0)
      --openConditions;
    else if (precedenceOf(peek()) == 0 && !peek().is(".") && !peek().is("->"))
      break;
    take();
  }
  return tokens.slice(start, position - start);
}

void Cursor::fail(const Location &location, const llvm::Twine &message) {
  if (!hasFailed())
    findings.error = Refusal{location, message.str()};
}

void Cursor::failExpecting(const llvm::Twine &what) {
  if (atEnd())
    fail(end.location, "expected " + what);
  else
    fail(peek().location, "expected " + what + ", not '" + peek().text + "'");
}

} // namespace hmppc::directive
