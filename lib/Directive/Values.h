#pragma once

#include "Cursor.h"

/// The parts of a directive in which macros expand. Each function is given the tokens that
/// `cursor` has just passed, or reads them itself.
namespace hmppc::directive {

/// How tightly a binary operator binds; zero for any other token.
int precedenceOf(const Token &token);

Expression integerExpression(Cursor &cursor, llvm::ArrayRef<Token> written);

/// Nothing unless `expanded` is an integer expression.
std::optional<Expression> asIntegerExpression(llvm::ArrayRef<Token> expanded);

HostExpression hostExpression(Cursor &cursor, llvm::ArrayRef<Token> written);

/// One expression, or several if a macro holds commas.
std::vector<HostExpression> hostExpressions(Cursor &cursor, llvm::ArrayRef<Token> written);

/// `32 X 8`, `32x8`, `"32x8"`, `(32, 8)`, or macros for any part of these.
BlockSize blockSize(Cursor &cursor);

} // namespace hmppc::directive
