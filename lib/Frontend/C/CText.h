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

/// The number of elements of an array argument, over the function's formals.
struct SizeFormula {
  std::vector<directive::Tokens> extents;
  llvm::StringMap<unsigned> formals; ///< The number of the formal that each name means.
};

/// The product of `extents` as a `long`; a negative extent counts as zero.
std::string productOf(llvm::ArrayRef<directive::Tokens> extents);

/// The same, with `valueOf` in place of each formal. Nothing if one of these has no value.
std::optional<std::string>
productOf(const SizeFormula &size,
          llvm::function_ref<std::optional<std::string>(unsigned formal)> valueOf);

/// The same as a constant expression, for extents that are constant.
std::string constantProductOf(llvm::ArrayRef<directive::Tokens> extents);

/// What precedes the user's text: the runtime's header, and what `productOf` needs.
extern const llvm::StringLiteral hostPrologue;

} // namespace hmppc::frontend
