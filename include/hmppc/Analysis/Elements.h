#pragma once

#include "hmppc/Analysis/Context.h"
#include "hmppc/IR/Polynomial.h"

/// Where accesses lie in memory, for the choices that rest on layout.
namespace hmppc::analysis {

constexpr int64_t widestVectorBytes = 16;

/// A number in an array that the access names.
struct Element {
  ir::Variable array;
  ir::Polynomial offset; ///< In such numbers, from the start of the array.

  /// `array[offset]`, whatever the array's rank.
  ir::Expr place() const;
  /// Nothing unless one step of `counter` always moves the same known distance.
  std::optional<int64_t> stride(const ir::Variable &counter) const;
  /// The element when `counter`, which has a stride, is `value`.
  Element at(const ir::Variable &counter, const ir::Polynomial &value) const;
};

std::optional<Element> elementAt(const ir::Expr &place);

/// `slack` such that `condition` is `slack >= 0`.
std::optional<ir::Polynomial> slackOf(const ir::Expr &condition);

bool isNumber(const ir::Type &type);
int64_t bytesOf(const ir::Type &number);

/// Calls `visit` for each access to memory that evaluating `expr` is sure to make.
void forEachCertainLoad(const ir::Expr &expr, llvm::function_ref<void(const ir::Expr &)> visit);

/// Whether `block` reaches memory only by the names of whole buffers and arrays.
bool namesItsArrays(const ir::Block &block, const PointsTo &pointsTo);

/// A test for the host that the element starts an aligned vector of `width`, whatever the values of
/// `varying` and of memory. Null if it never does.
ir::Expr isAligned(const Element &element, int64_t width, const VariableSet &varying);

/// Whether no other access of `block` can be to the location of `place`, which it does not move.
bool isOnlyNameFor(const ir::Expr &place, const ir::Block &block, const Context &context);

} // namespace hmppc::analysis
