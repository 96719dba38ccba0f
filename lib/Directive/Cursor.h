#pragma once

#include "hmppc/Directive/Parser.h"

#include <llvm/ADT/Twine.h>

namespace hmppc::directive {

/// What the cursors over one directive share.
struct Findings {
  Expander expand;
  std::optional<Refusal> error; ///< The first.
  std::optional<Name> fortranForm;
  std::vector<Name> retiredTargets;
};

/// Reads tokens. After an error every cursor is at its end, so that callers need not check.
class Cursor {
public:
  /// `place` is where errors point if there are no tokens.
  Cursor(llvm::ArrayRef<Token> tokens, const Location &place, Findings &findings);

  /// A cursor over other tokens of the same directive.
  Cursor over(llvm::ArrayRef<Token> other) const { return {other, peek().location, findings}; }

  bool atEnd() const { return hasFailed() || position == tokens.size(); }
  bool hasFailed() const { return findings.error.has_value(); }
  /// Past the end, a token with no text.
  const Token &peek(size_t ahead = 0) const;
  const Token &take();
  bool accept(llvm::StringRef spelling);
  void expect(llvm::StringRef spelling);
  void expectEnd();
  Name expectWord(llvm::StringRef what);

  /// Skips commas. False if no clause follows them.
  bool nextClause();
  /// Names with optional commas between them and optional parentheses around them.
  std::vector<Name> names(llvm::StringRef what);

  /// The tokens up to one of the one-character `stops` outside brackets, or up to a closing
  /// bracket.
  llvm::ArrayRef<Token> takeUntil(llvm::StringRef stops);
  /// The tokens of one expression where no delimiter need follow: `4` of `4 jam`.
  llvm::ArrayRef<Token> takeValue();
  /// All the tokens that are left.
  llvm::ArrayRef<Token> rest() const { return tokens.drop_front(position); }

  void fail(const Location &location, const llvm::Twine &message);
  void failExpecting(const llvm::Twine &what);

  Findings &findings;

private:
  void skipBrackets();

  llvm::ArrayRef<Token> tokens;
  size_t position = 0;
  Token end;
};

bool opensBracket(const Token &token);
bool closesBracket(const Token &token);

} // namespace hmppc::directive
