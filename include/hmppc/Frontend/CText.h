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

/// The user's compiler may find fault with a clause's expression, and should then point at it.
std::string markerFor(llvm::ArrayRef<directive::Token> expression);

/// `int n` or `void *p`.
std::string declaration(llvm::StringRef type, llvm::StringRef name);

/// The words of an expression that are looked up in scope: all but members and tags.
std::vector<const directive::Token *> freeNames(llvm::ArrayRef<directive::Token> expression);

/// What an array's type says of its layout, if its rows have a constant length.
struct Rows {
  size_t rank = 0;              ///< 0 if they do not.
  int64_t elements = 0;         ///< In a row.
  int64_t allElements = 0;      ///< 0 unless the number of rows is constant too.
  std::vector<int64_t> extents; ///< Of a row.
};

/// The number of elements of an array argument, over the function's formals.
struct SizeFormula {
  std::vector<directive::Tokens> extents;
  llvm::StringMap<unsigned> formals; ///< The number of the formal that each name means.
  /// `size={n,n}` of `float a[][MAX]` covers `n` whole rows, since the body keeps their stride.
  Rows rows;
};

using FormalValues = llvm::function_ref<std::optional<std::string>(unsigned formal)>;

/// `size` with `valueOf` in place of each formal. Nothing if one of these has no value.
std::optional<SizeFormula> withValues(const SizeFormula &size, FormalValues valueOf);

/// `expression` as a `long`.
std::string widened(llvm::ArrayRef<directive::Token> expression);

/// The product of the extents as a `long`; a negative extent counts as zero.
std::string productOf(const SizeFormula &size);

/// The same as a constant expression, for extents that are constant.
std::string constantProductOf(const SizeFormula &size);

/// `HMPPRT_MAX_RANK`.
constexpr size_t maximumRank = 8;

constexpr llvm::StringLiteral unknownSize = "HMPPRT_UNKNOWN_SIZE";

/// The extents that place a section, outermost first. Rows keep the length that their type gives.
std::vector<std::string> extentsOf(const SizeFormula &size);

/// The same as constant expressions, for extents that are constant.
std::vector<std::string> constantExtentsOf(const SizeFormula &size);

/// The same from a type alone; none if it has no rows.
std::vector<std::string> extentsOf(const Rows &rows);

/// An initialiser for a `hmpprt_shape`.
std::string shapeInitialiser(llvm::ArrayRef<std::string> extents);

/// What precedes the user's text: the runtime's header, and what these pieces need.
extern const llvm::StringLiteral hostPrologue;
/// What follows that in C++, which may warn of C's ways.
extern const llvm::StringLiteral cxxPrologue;

} // namespace hmppc::frontend
