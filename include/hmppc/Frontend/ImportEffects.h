#pragma once

#include "hmppc/IR/Stmt.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace hmppc::frontend {

/// Turns the effects inside expressions into statements, in an order that C allows.
///
///     a[i++] = ++x;   =>   x++; a[i] = x; i++;
class Sequencer {
public:
  void emit(ir::Stmt stmt) { statements.push_back(std::move(stmt)); }
  void emit(const ir::Block &block);
  /// Emits `increment` at the next sequence point. Its variable must have no other name.
  void defer(ir::Stmt increment) { deferred.push_back(std::move(increment)); }
  ir::Stmt lastStatement() const { return statements.empty() ? nullptr : statements.back(); }

  /// What `action` emits, taken aside. What it defers comes last, or goes to `postponed`.
  ir::Block collect(llvm::function_ref<void()> action, ir::Block *postponed = nullptr);
  /// Runs `action`, with a sequence point after it.
  void sequence(llvm::function_ref<void()> action);
  ir::Expr sequenceValue(llvm::function_ref<ir::Expr()> evaluate);

  /// The value that `value` has now.
  ir::Expr hold(const std::string &name, const ir::Expr &value);
  /// Emits a call that has effects, and gives its value.
  ir::Expr perform(const std::string &name, const ir::Expr &call);
  /// The call that `value` is the result of, if that was the last thing emitted, so that the caller
  /// can make it the value of its own statement. Else `value`.
  ir::Expr reclaim(const ir::Expr &value);
  void store(const ir::Expr &place, const ir::Expr &value, const Location &location);

  /// `condition ? whenTrue() : whenFalse()`, where either side may emit statements.
  ir::Expr choose(const ir::Expr &condition, llvm::function_ref<ir::Expr()> whenTrue,
                  llvm::function_ref<ir::Expr()> whenFalse);
  /// `left && right()` or `left || right()`.
  ir::Expr shortCircuit(ir::BinaryOp op, const ir::Expr &left, llvm::function_ref<ir::Expr()> right,
                        const Location &location);

private:
  ir::Block statements;
  ir::Block deferred;
  ir::Stmt lastCall;
};

/// Like `ir::convert`, but a null pointer stays a constant.
ir::Expr coerce(const ir::Expr &value, const ir::Type &type);
/// A file-scope array has become a pointer already.
ir::Expr decayed(const ir::Expr &array);
ir::Expr zeroOf(const ir::Type &type);
/// 0 or 1.
ir::Expr truthOf(const ir::Expr &value);
ir::Expr negated(const ir::Expr &value);
/// `left op right` as C means it, also where an operand is a pointer.
ir::Expr arithmetic(ir::BinaryOp op, const ir::Expr &left, const ir::Expr &right,
                    const Location &location);
ir::Expr memberOf(const ir::Expr &record, unsigned field, const Location &location = {});
/// Appends what stores `value`, which may be an `Aggregate`, in `place`.
void assignPiecewise(const ir::Expr &place, const ir::Expr &value, const Location &location,
                     ir::Block &out);

} // namespace hmppc::frontend
