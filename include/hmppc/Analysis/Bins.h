#pragma once

#include "hmppc/Analysis/PointsTo.h"

/// Histograms and their like: elements that a loop only updates, in ways whose order does not
/// matter.
namespace hmppc::analysis {

/// How a bin takes a term.
struct Combiner {
  enum class Form {
    Operator, ///< `bin = bin op term`
    Choice,   ///< `if (term > bin) bin = term`, in floating point.
    Library,  ///< `bin = fmax(bin, term)`
    Flag,     ///< `bin = 1`
  };

  Form form = Form::Operator;
  ir::ReduceOp op = ir::ReduceOp::Add;
  ir::BinaryOp comparison = ir::BinaryOp::Greater; ///< Of a choice, with the term on its left.
  bool takesUnordered = false; ///< The choice is written negated, so a NaN wins.
  int64_t flag = 0;

  bool operator==(const Combiner &) const = default;

  /// The term that changes no bin.
  ir::Expr identity(const ir::Type &type) const;
  /// Whether `total`, which began as the identity, can change a bin.
  ir::Expr hasEffect(const ir::Expr &total) const;
  /// In the type of `bin`. Integers wrap.
  ir::Expr combine(const ir::Expr &bin, const ir::Expr &term) const;
  /// An update of `bin` that commutes with its like.
  ir::Stmt atomically(const ir::Expr &bin, const ir::Expr &term, const Location &location) const;
};

/// `if (condition) place = combine(place, term);`
struct BinUpdate {
  ir::Expr place;
  ir::Expr condition;
  Combiner combiner;
  ir::Expr term;
};

std::optional<BinUpdate> binUpdateIn(const ir::Stmt &stmt);

/// The elements of an array, or one member of each. They are numbered as if in one row.
struct Bins {
  ir::Expr model; ///< One of them.
  Combiner combiner;
  ir::Block updates;

  ir::Variable array() const;
  /// "'cell.count'"
  std::string name() const;
  bool includes(const ir::Expr &place) const;
  /// Whether the two functions below may be used.
  bool areNumbered() const;
  /// A `long`.
  static ir::Expr numberOf(const ir::Expr &place);
  ir::Expr at(const ir::Expr &number) const;
  /// How many lie in a variable of `type`, which is the array's or that of one of its elements.
  ir::Expr countIn(const ir::Type &type) const;
};

/// Those that `body` touches only by updates of one kind.
std::vector<Bins> findBins(const ir::Block &body, const PointsTo &pointsTo);

/// A number that the updates' types and masks keep them below. It may be wrong, where values wrap.
std::optional<int64_t> likelyReach(const Bins &bins, const ir::Block &body);

} // namespace hmppc::analysis
