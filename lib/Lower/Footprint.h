#pragma once

#include "hmppc/Analysis/Effects.h"
#include "hmppc/IR/Polynomial.h"
#include "hmppc/IR/Walk.h"

/// Which part of an array a block of threads reads.
namespace hmppc::lower {

using Point = std::vector<ir::Polynomial>;

/// A box of elements, in an array whose element at `x` lies at the sum of `x[d] * strides[d]`.
struct Box {
  Point low;
  std::vector<int64_t> extents;
  Point strides;

  int64_t volume() const;
  /// The least box around both, if the distance between them is a constant.
  std::optional<Box> unite(const Box &other) const;
  bool contains(const Box &other) const;
};

struct ArrayRead {
  ir::Expr element;
  Point coordinates;
  std::optional<Box> box; ///< Absent unless its size is a constant.
};

/// A place in a kernel, as all the threads of a block see it together.
class BlockScope {
public:
  explicit BlockScope(analysis::VariableSet changing);

  /// The threads hold all values of `counter` from `first` in `count` steps.
  void spread(const ir::Variable &counter, const ir::Expr &first, int64_t count, int64_t step);
  void note(const ir::Stmt &stmt);
  /// Within one iteration of `loop`.
  BlockScope inside(const ir::For &loop) const;

  bool isUniform(const ir::Expr &expr) const;

  /// What the threads cover from `first` to `last` along each dimension of `array`.
  std::optional<Box> boxOf(const ir::Variable &array, const std::vector<ir::Range> &ranges) const;

  /// The reads of `array` in all of `region`, which starts here. With `findRows`, `a[i * n + j]`
  /// is read as having two dimensions.
  std::vector<ArrayRead> readsOf(const ir::Variable &array, const ir::Block &region,
                                 bool findRows) const;

private:
  struct Sweep {
    ir::Variable counter;
    ir::Polynomial least;
    ir::Polynomial greatest;
  };

  ir::Polynomial resolve(const ir::Expr &expr) const;
  void sweep(const ir::For &loop);
  std::optional<ir::Polynomial> bound(ir::Polynomial value, bool greatest) const;
  std::optional<Box> boxBetween(const Point &first, const Point &last, const Point &strides) const;
  ArrayRead describe(const ir::Variable &array, const ir::Expr &element, bool findRows) const;
  void collect(const ir::Variable &array, const ir::Block &region, bool findRows,
               std::vector<ArrayRead> &reads);

  analysis::VariableSet changing;
  analysis::VariableSet varying;
  ir::Substitution definitions;
  std::vector<Sweep> sweeps;
};

} // namespace hmppc::lower
