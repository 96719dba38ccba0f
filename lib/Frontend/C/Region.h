#pragma once

#include "Signature.h"
#include "TokenLog.h"
#include "hmppc/Support/Diagnostics.h"

namespace clang {
class NamedDecl;
class Stmt;
} // namespace clang

/// A `region` is a codelet whose formals are the variables that its statement uses.
namespace hmppc::frontend {

/// How a variable that is declared outside a region gets into it.
struct Capture {
  enum class Kind {
    Private, ///< The region has its own, which starts with no value. It is no formal.
    Value,   ///< A copy goes in, and nothing comes back.
    Result,  ///< A scalar or a record that travels as an array of one.
    Array,
    Pointer, ///< The memory that it points to is the argument.
    Extent,  ///< The length that an array's type got at its declaration.
  };

  Kind kind = Kind::Value;
  const clang::VarDecl *variable = nullptr; ///< Canonical. Null for an extent.
  const clang::Expr *extent = nullptr;      ///< The size in the array's type.
  std::string value;                        ///< Of an extent, as C where the region stands.
  bool isCopied = false;                    ///< The host hands over a copy, not the variable.
};

struct Region {
  const clang::FunctionDecl *function = nullptr;
  const clang::Stmt *statement = nullptr;
  Location location;
  clang::SourceLocation previousToken; ///< Loop directives after it belong to the region.
  /// Its `definition` is null. Its `refusal` says why the region stays on the host.
  Signature signature;
  std::vector<Capture> captures; ///< One for each formal, then the private ones.
  std::vector<const clang::FunctionDecl *> callees;
  std::vector<const clang::NamedDecl *> inScope; ///< The function's own names, innermost last.
  bool isEnteredByJump = false;
  bool isLeftByJump = false;
};

/// The region that `placed` makes of the next statement, which must be one of `function` and no
/// declaration. A name in `privates` that is no variable there is reported as an error.
Region findRegion(const PlacedDirective &placed, llvm::ArrayRef<directive::Name> privates,
                  const clang::FunctionDecl &function, const TokenLog &log,
                  Diagnostics &diagnostics);

/// One line each. With the statement between them they make one block, which runs the region.
struct RegionText {
  std::string before;
  std::string after;
};

/// `directive` points to a `hmpprt_directive`, and may need `__extension__`. `number` is unique in
/// the file.
RegionText wrapRegion(const Region &region, const std::string &directive, unsigned number);

} // namespace hmppc::frontend
