#pragma once

#include "hmppc/IR/Stmt.h"

#include <map>

namespace hmppc::report {

constexpr size_t sampleLanes = 32;
using Lanes = std::array<double, sampleLanes>;

Lanes inAllLanes(double value);

/// A number, or an address in bytes from the start of `array`, in each lane.
struct Sample {
  std::optional<Lanes> values; ///< Nothing if they depend on data.
  ir::Variable array;
};

/// Follows the arithmetic of sizes and addresses through code, for several lanes at once. It takes
/// each branch, and one iteration of each loop.
class Sampler {
public:
  virtual ~Sampler() = default;

  void run(const ir::Block &block);
  Sample evaluate(const ir::Expr &expr);

  std::map<ir::Variable, Sample> variables; ///< A local array is one cell.

protected:
  /// Gives the value of a load.
  virtual Sample access(const ir::Expr &place, const Sample &address, int64_t bytes,
                        bool isStore) = 0;
  virtual void visitLaunch(const ir::Launch &launch) = 0;
  virtual void visitLoop(const ir::For &loop) = 0;
  virtual void visitBranches(const ir::If &branch);
  virtual void visitOperation(const ir::Expr & /*operation*/) {}
  virtual void visitUncountedLoop() {}
  virtual Sample coordinate(const ir::Coordinate & /*coordinate*/) { return {}; }
  /// For what nothing has set.
  virtual Sample unset() { return {}; }

private:
  void visit(const ir::Stmt &stmt);
  void visit(const ir::Primitive &primitive);
  Sample addressOf(const ir::Expr &place);
  Sample bytesOf(const ir::Type &type);
  Sample load(const ir::Expr &place);
  Sample compute(const ir::Expr &expr);
};

} // namespace hmppc::report
