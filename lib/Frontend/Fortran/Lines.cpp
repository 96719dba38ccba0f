#include "Lines.h"

#include "Directives.h"
#include "hmppc/Frontend/Fortran.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace hmppc::fortran {
namespace {

using directive::Token;
using llvm::StringRef;

/// What follows the `!`, or the letter in the first column of fixed form. Nothing for code.
std::optional<StringRef> commentIn(StringRef line, const SourceText &source) {
  const size_t start = line.find_first_not_of(" \t");
  if (start == StringRef::npos)
    return std::nullopt;
  if (source.fixedColumns == 0)
    return line[start] == '!' ? std::optional(line.substr(start + 1)) : std::nullopt;
  const bool isComment = StringRef("cC*").contains(line[0]) || (line[start] == '!' && start != 5);
  return isComment ? std::optional(line.slice(start + 1, source.fixedColumns)) : std::nullopt;
}

std::string markerOf(const Location &location) {
  std::string name;
  for (char character : *location.file) {
    if (character == '"' || character == '\\')
      name += '\\';
    name += character == '\n' ? '?' : character;
  }
  return "# " + std::to_string(location.line) + " \"" + name + "\"\n";
}

directive::Tokens tokensOf(const DirectiveLine &line, const Location &start) {
  directive::Tokens tokens;
  for (Token &token : directive::tokenize(line.rest, start)) {
    if (token.text.starts_with("!") && !token.is("!="))
      break;
    token.text = StringRef(token.text).lower();
    // A condition is for the user's compiler to read: `.and.` and `/=` are none of our tokens.
    const bool isQuoted = token.kind == Token::Kind::String || token.kind == Token::Kind::Character;
    if (isQuoted && tokens.size() >= 2 && tokens[tokens.size() - 2].is("cond") &&
        token.text.size() > 2)
      token = {Token::Kind::Word, token.text.substr(1, token.text.size() - 2), token.location};
    tokens.push_back(std::move(token));
  }
  return tokens;
}

} // namespace

std::optional<DirectiveLine> directiveIn(StringRef line, const SourceText &source) {
  std::optional<StringRef> comment = commentIn(line, source);
  if (!comment || !comment->starts_with("$"))
    return std::nullopt;
  const StringRef word = comment->drop_front().take_while(llvm::isAlpha);
  const std::optional<directive::Sentinel> sentinel = directive::sentinelNamed(word);
  if (!sentinel)
    return std::nullopt;
  return DirectiveLine{*sentinel, size_t(comment->data() - line.data() - 1),
                       comment->drop_front(word.size() + 1)};
}

std::optional<StringRef> includedBy(StringRef line, const SourceText &source) {
  static const llvm::Regex pattern("^[ \t]*include[ \t]*['\"]([^'\"]+)['\"][ \t]*(!.*)?$",
                                   llvm::Regex::IgnoreCase);
  llvm::SmallVector<StringRef, 3> parts;
  if (source.fixedColumns > 0)
    line = line.take_front(source.fixedColumns);
  if (!line.ltrim().starts_with_insensitive("include") || !pattern.match(line, &parts))
    return std::nullopt;
  return parts[1];
}

bool hasDirectives(const SourceText &source) {
  return llvm::any_of(source.lines,
                      [&](const Line &line) { return directiveIn(line.text, source).has_value(); });
}

std::string codeOf(StringRef line, const SourceText &source, const Dialect &dialect) {
  const std::optional<StringRef> comment = commentIn(line, source);
  if (!comment) {
    // The compiler's own header is not on any path that we know.
    const bool isOpenMpHeader = includedBy(line, source) == "omp_lib.h";
    return line.starts_with("#") || isOpenMpHeader ? "" : line.str();
  }
  const bool isConditional = comment->starts_with("$") && comment->size() > 1 &&
                             !llvm::isAlpha((*comment)[1]) && (*comment)[1] != '$';
  if (!dialect.hasOpenMp || !isConditional)
    return "";
  return std::string(comment->data() - line.data() + 1, ' ') + comment->drop_front().str();
}

bool isAboutNextStatement(StringRef line, const SourceText &source) {
  static const llvm::Regex foreign("^(\\$omp|\\$acc|dir\\$|gcc\\$)", llvm::Regex::IgnoreCase);
  static const llvm::Regex aboutOthers("^[^ ]+ +(end|threadprivate|declare|routine|attributes)",
                                       llvm::Regex::IgnoreCase);
  const std::optional<StringRef> comment = commentIn(line, source);
  return comment && foreign.match(*comment) && !aboutOthers.match(*comment);
}

std::deque<Directive> readDirectives(const Program &program) {
  std::deque<Directive> directives;
  for (auto [number, source] : llvm::enumerate(program.sources)) {
    std::optional<directive::Text> open;
    Position position;
    auto finish = [&] {
      if (open)
        directives.push_back(
            {open->sentinel, position,
             directive::parse(*open, [](llvm::ArrayRef<Token> value) { return value.vec(); })});
      open.reset();
    };
    for (auto [index, line] : llvm::enumerate(source.lines)) {
      const std::optional<DirectiveLine> found = directiveIn(line.text, source);
      if (!found) {
        if (!commentIn(line.text, source) && !StringRef(line.text).trim().empty())
          finish();
        continue;
      }
      const Position start = {unsigned(number), unsigned(index), unsigned(found->start)};
      Location rest = line.location;
      rest.column = found->rest.data() - line.text.data() + 1;
      directive::Text text{found->sentinel, program.locate(start), tokensOf(*found, rest)};
      if (!open || !directive::append(*open, text)) {
        finish();
        open = std::move(text);
        position = start;
      }
      if (!open->isContinued())
        finish();
    }
    finish();
  }
  return directives;
}

bool areOnlyComments(const SourceText &source, unsigned first, unsigned end) {
  return llvm::all_of(
      llvm::ArrayRef(source.lines).slice(first, end - first),
      [&](const Line &line) { return StringRef(codeOf(line.text, source, {})).trim().empty(); });
}

void MarkedText::add(const std::string &line, const Location &location, bool mayRunOn) {
  const bool follows = next.isKnown() && *next.file == *location.file && next.line == location.line;
  if (!follows && !mayRunOn) {
    text += markerOf(location);
    next = location;
  }
  text += line + "\n";
  ++next.line;
}

} // namespace hmppc::fortran
