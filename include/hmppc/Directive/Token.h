#pragma once

#include "hmppc/Support/Location.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <vector>

namespace hmppc::directive {

/// A piece of a directive. No language is assumed.
struct Token {
  enum class Kind {
    Word,   ///< Letters, digits, `_` and `$`.
    Number, ///< Whatever starts with a digit, `32x8` included.
    String, ///< With its quotes.
    Character,
    Punctuation,
  };

  Kind kind = Kind::Punctuation;
  std::string text;
  Location location;
  bool isFinal = false; ///< Not to be expanded, even if a macro has this name.

  bool isWord() const { return kind == Kind::Word; }
  /// Ignores case.
  bool is(llvm::StringRef spelling) const { return spelling.equals_insensitive(text); }
};

using Tokens = std::vector<Token>;

/// Splits one line of text, which begins at `start`.
Tokens tokenize(llvm::StringRef text, const Location &start);

/// The tokens with a space between each two.
std::string spell(llvm::ArrayRef<Token> tokens);

} // namespace hmppc::directive
