#pragma once

#include "hmppc/Directive/Token.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringMap.h>

#include <optional>

/// Pieces of the C that host directives become.
namespace hmppc::frontend {

std::string stringLiteral(llvm::StringRef text);

/// An initialiser for a `hmpprt_position`.
std::string positionInitialiser(const Location &location);

/// A whole `#line` line.
std::string lineMarker(unsigned line, llvm::StringRef file);

/// `int n` or `void *p`.
std::string declaration(llvm::StringRef type, llvm::StringRef name);

/// The words of an expression that are looked up in scope: all but members and tags.
std::vector<const directive::Token *> freeNames(llvm::ArrayRef<directive::Token> expression);

/// What an array's type says of its layout, if its rows have a constant length.
struct Rows {
  size_t rank = 0;         ///< 0 if they do not.
  int64_t elements = 0;    ///< In a row.
  int64_t allElements = 0; ///< 0 unless the number of rows is constant too.
};

/// The number of elements of an array argument, over the function's formals.
struct SizeFormula {
  std::vector<directive::Tokens> extents;
  llvm::StringMap<unsigned> formals; ///< The number of the formal that each name means.
  /// `size={n,n}` of `float a[][MAX]` covers `n` whole rows, since the body keeps their stride.
  Rows rows;
};

/// The product of the extents as a `long`; a negative extent counts as zero.
std::string productOf(const SizeFormula &size);

/// The same, with `valueOf` in place of each formal. Nothing if one of these has no value.
std::optional<std::string>
productOf(const SizeFormula &size,
          llvm::function_ref<std::optional<std::string>(unsigned formal)> valueOf);

/// The same as a constant expression, for extents that are constant.
std::string constantProductOf(const SizeFormula &size);

/// What precedes the user's text: the runtime's header, and what `productOf` needs.
extern const llvm::StringLiteral hostPrologue;

} // namespace hmppc::frontend
