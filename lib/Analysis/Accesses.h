#pragma once

#include "hmppc/Analysis/Context.h"
#include "hmppc/IR/Polynomial.h"

namespace hmppc::analysis {

/// Where in its object an access falls.
struct Position {
  std::vector<ir::Polynomial> subscripts;
  /// In innermost elements from the start of the object.
  ir::Polynomial offset;
  /// Within an element that is a record: field numbers and the subscripts of member arrays.
  std::vector<ir::Polynomial> within;
  bool isKnown = true;
  /// Reached by a cast or a pointer into a row, so that only `offset` says where.
  bool isReshaped = false;
  /// False in a union or a bit-field, where `within` stops short.
  bool isComplete = true;
};

/// A read or a write. Its expressions are over counters, values that the code does not change,
/// and the unknowns of its `AccessList`.
struct Access {
  ir::Variable object;
  ir::Expr place;
  ir::Expr storedValue; ///< Null for a read.
  Position position;
  std::vector<const ir::For *> loops;
  /// Holds whenever the access happens; if `isCertain`, the converse is true too.
  std::vector<ir::Expr> domain;
  /// The same loops with no bodies, and with their bounds in the terms of `domain`.
  std::vector<ir::For> headers;
  bool isCertain = true;
  unsigned order = 0;   ///< In the text.
  unsigned run = 0;     ///< Shared by accesses that no loop header or loop end separates.
  size_t statement = 0; ///< Which statement of the outermost loop's body holds it.

  /// Of the atomic update that it is part of.
  std::optional<ir::Atomic> atomic;

  bool isWrite() const { return storedValue != nullptr; }
};

struct AccessList {
  std::vector<Access> accesses;
  std::vector<ir::Variable> counters;
  /// Each stands for one reading of a value that the code changes.
  VariableSet unknowns;
  /// The code that stands for calls of external functions, to whose loops accesses refer.
  ir::Block imitations;
};

/// The accesses of `block` to objects that it does not declare.
AccessList collectAccesses(const ir::Block &block, const Context &context);

} // namespace hmppc::analysis
