#include "hmppc/Directive/Token.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace hmppc::directive {
namespace {

bool isWordCharacter(char c) {
  return llvm::isAlnum(c) || c == '_' || c == '$' || !llvm::isASCII(c);
}

size_t numberLength(llvm::StringRef text) {
  size_t length = 1;
  while (length < text.size()) {
    char c = text[length];
    bool isExponentSign = (c == '+' || c == '-') && llvm::toLower(text[length - 1]) == 'e';
    if (!isWordCharacter(c) && c != '.' && !isExponentSign)
      break;
    ++length;
  }
  return length;
}

/// Zero if the closing quote is missing.
size_t quotedLength(llvm::StringRef text) {
  for (size_t i = 1; i < text.size(); ++i) {
    if (text[i] == text.front())
      return i + 1;
    if (text[i] == '\\')
      ++i;
  }
  return 0;
}

std::pair<Token::Kind, size_t> firstToken(llvm::StringRef text) {
  static constexpr llvm::StringLiteral pairs[] = {
      "->", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++", "--"};
  char first = text.front();
  if (llvm::isDigit(first) || (first == '.' && text.size() > 1 && llvm::isDigit(text[1])))
    return {Token::Kind::Number, numberLength(text)};
  if (isWordCharacter(first))
    return {Token::Kind::Word, text.take_while(isWordCharacter).size()};
  if (first == '"' || first == '\'')
    if (size_t length = quotedLength(text))
      return {first == '"' ? Token::Kind::String : Token::Kind::Character, length};
  return {Token::Kind::Punctuation, llvm::is_contained(pairs, text.take_front(2)) ? 2 : 1};
}

} // namespace

Tokens tokenize(llvm::StringRef text, const Location &start) {
  Tokens tokens;
  for (llvm::StringRef rest = text.ltrim(); !rest.empty(); rest = rest.ltrim()) {
    auto [kind, length] = firstToken(rest);
    Location location = start;
    location.column += text.size() - rest.size();
    tokens.push_back({kind, rest.take_front(length).str(), location});
    rest = rest.drop_front(length);
  }
  return tokens;
}

std::string spell(llvm::ArrayRef<Token> tokens) {
  std::string text;
  for (auto [position, token] : llvm::enumerate(tokens)) {
    // C++'s `::` may come in halves, and is the last two of three colons.
    bool isBeforeColon = position + 1 < tokens.size() && tokens[position + 1].is(":");
    bool endsScope = token.is(":") && text.ends_with(":") && !isBeforeColon;
    text += (text.empty() || endsScope ? "" : " ") + token.text;
  }
  return text;
}

} // namespace hmppc::directive
