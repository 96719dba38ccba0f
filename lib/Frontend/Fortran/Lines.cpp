#include "Lines.h"

#include "Directives.h"
#include "hmppc/Frontend/Fortran.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

namespace hmppc::fortran {
namespace {

using directive::Token;
using llvm::StringRef;

/// Beyond it, the compiler reports a file that includes itself.
constexpr unsigned deepestIncludes = 64;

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

struct DirectiveLine {
  directive::Sentinel sentinel;
  size_t start;   ///< Of the sentinel.
  StringRef rest; ///< What follows it.
};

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

/// The name in an INCLUDE line.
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

/// Reverses what the preprocessor does to the name in a marker.
std::string unescaped(StringRef name) {
  std::string text;
  while (!name.empty()) {
    unsigned code = 0;
    if (name.consume_front("\\") && !name.take_front(3).getAsInteger(8, code)) {
      text += static_cast<char>(code);
      name = name.substr(3);
    } else {
      text += name.take_front();
      name = name.substr(1);
    }
  }
  return text;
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

class SourceReader {
public:
  SourceReader(unsigned fixedColumns, llvm::ArrayRef<std::string> folders)
      : source{fixedColumns}, folders(folders) {}

  void read(StringRef text, const std::string &path, unsigned depth) {
    Location location{std::make_shared<const std::string>(path), 1};
    text.consume_back("\n");
    for (StringRef line : llvm::split(text, '\n')) {
      line.consume_front("\xEF\xBB\xBF");
      line.consume_back("\r");
      StringRef marker = line;
      if (marker.consume_front("# ") && !marker.consumeInteger(10, location.line)) {
        if (marker.contains('"'))
          location.file = std::make_shared<const std::string>(
              unescaped(marker.split('"').second.rsplit('"').first));
        continue;
      }
      if (!define(line) && !include(line, depth))
        source.lines.push_back({withMacrosInQuotes(line), location});
      ++location.line;
    }
  }

  SourceText source;

private:
  bool define(StringRef line) {
    if (line.consume_front("#undef "))
      macros.erase(line.trim());
    else if (line.consume_front("#define "))
      macros[line.split(' ').first] = line.split(' ').second.str();
    else
      return false;
    return true;
  }

  bool include(StringRef line, unsigned depth) {
    const std::optional<StringRef> name = includedBy(line, source);
    if (!name || depth >= deepestIncludes)
      return false;
    for (const std::string &folder : folders) {
      const bool isWhole = folder.empty() || llvm::sys::path::is_absolute(*name);
      const std::string path = isWhole ? name->str() : folder + "/" + name->str();
      if (auto file = llvm::MemoryBuffer::getFile(path)) {
        // The preprocessor never sees this text.
        llvm::StringMap<std::string> outer = std::exchange(macros, {});
        read((*file)->getBuffer(), path, depth + 1);
        macros = std::move(outer);
        return true;
      }
    }
    return false;
  }

  /// The preprocessor has replaced the other macros of a directive, as it does in any comment.
  std::string withMacrosInQuotes(StringRef line) {
    const std::optional<DirectiveLine> found = directiveIn(line, source);
    if (!found || macros.empty())
      return line.str();
    return rewritten(line, [&](const Token &token) {
      return token.kind == Token::Kind::String || token.kind == Token::Kind::Character
                 ? token.text.front() + expanded(StringRef(token.text).drop_front().drop_back()) +
                       token.text.back()
                 : token.text;
    });
  }

  std::string expanded(StringRef text) {
    return rewritten(text, [&](const Token &token) {
      auto macro = macros.find(token.text);
      if (macro == macros.end())
        return token.text;
      const std::string definition = std::move(macro->second);
      macros.erase(macro);
      std::string value = expanded(definition);
      macros[token.text] = definition;
      return value;
    });
  }

  static std::string rewritten(StringRef text, llvm::function_ref<std::string(const Token &)> map) {
    std::string result;
    size_t done = 0;
    for (const Token &token : directive::tokenize(text, {})) {
      result += text.slice(done, token.location.column).str() + map(token);
      done = token.location.column + token.text.size();
    }
    return result + text.substr(done).str();
  }

  llvm::ArrayRef<std::string> folders;
  llvm::StringMap<std::string> macros;
};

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

SourceText readSource(StringRef text, const std::string &path, unsigned fixedColumns,
                      llvm::ArrayRef<std::string> includeFolders) {
  SourceReader reader(fixedColumns, includeFolders);
  reader.read(text, path, 0);
  return std::move(reader.source);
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
