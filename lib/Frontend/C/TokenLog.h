#pragma once

#include "hmppc/Directive/Parser.h"

#include <clang/Basic/SourceLocation.h>
#include <clang/Lex/Token.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringSet.h>

namespace clang {
class FileEntry;
class Preprocessor;
} // namespace clang

namespace hmppc::frontend {

/// A token's place in what the parser reads. It orders tokens across macros and included files.
using TokenIndex = size_t;

struct Pragma {
  clang::SourceLocation location; ///< Of its `#` or `_Pragma`.
  TokenIndex nextToken = 0;
  bool isOperator = false; ///< Written with `_Pragma`.
  bool isOurs = false;
  std::string text; ///< Its first line.
};

struct PlacedDirective {
  directive::Sentinel sentinel;
  directive::Parsed parsed;
  size_t pragma = 0; ///< Its first line's place in `TokenLog::pragmas`.
  TokenIndex nextToken = 0;
};

struct Inclusion {
  clang::FileID includer;
  clang::CharSourceRange name; ///< With its quotes or angle brackets.
  const clang::FileEntry *file = nullptr;
  clang::FileID entered;       ///< Invalid if the file was not read again.
  std::string pathIfNeighbour; ///< Absolute; set if it was found in the includer's own folder.
};

/// Runs the preprocessor over its main file, as far as the first directive.
bool findsDirective(clang::Preprocessor &preprocessor);

/// What a preprocessor delivered, and the pragmas between. Directives are parsed as they are met.
class TokenLog {
public:
  /// Starts to listen. `preprocessor` has read nothing yet.
  explicit TokenLog(clang::Preprocessor &preprocessor);
  TokenLog(const TokenLog &) = delete;

  /// To be called at the end of the file, before any question.
  void finish();

  std::vector<clang::Token> tokens; ///< The last is the end of the file.
  std::vector<Pragma> pragmas;
  std::vector<PlacedDirective> directives;
  std::vector<Inclusion> inclusions;

  std::optional<TokenIndex> indexOf(clang::SourceLocation location) const;
  /// `isFinal` marks a macro's name in its own expansion.
  directive::Token token(TokenIndex index) const;
  /// `written` is text that the preprocessor would turn into `expanded`; empty if there is none.
  directive::HostExpression expression(clang::SourceRange range) const;
  /// The last token that comes from the same macro call as `index`, or else `index`.
  TokenIndex endOfExpansion(TokenIndex index) const;

  /// What `__FILE__` is in `file` under GCC.
  llvm::StringRef pathOf(clang::FileID file) const;
  bool isPragmaOnce(const Inclusion &inclusion) const;
  llvm::StringSet<> macroNames() const;
  const clang::SourceManager &sources() const;
  const clang::LangOptions &language() const;

private:
  class DirectiveReader;
  class Listener;

  directive::Token convert(const clang::Token &token) const;
  void readLine(directive::Sentinel sentinel, const clang::Token &name);
  void parseOpenDirective();
  directive::Tokens expand(llvm::ArrayRef<directive::Token> value);

  clang::Preprocessor &preprocessor;
  llvm::DenseMap<clang::SourceLocation, TokenIndex> indices;
  std::optional<directive::Text> open; ///< The directive whose lines are being read.
  size_t openPragma = 0;
  bool isExpanding = false;
};

} // namespace hmppc::frontend
