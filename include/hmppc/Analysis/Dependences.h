#pragma once

#include "hmppc/Analysis/Context.h"

namespace hmppc::analysis {

/// Two accesses that may touch one location in an order that matters.
struct Conflict {
  ir::Expr earlier;
  bool earlierWrites = false;
  ir::Expr later;
  bool laterWrites = false;
};

/// The planner needs a proof of safety. A directive is trusted where only the data could tell.
enum class Asker { Planner, Directive };

struct Verdict {
  enum class Answer {
    Safe,
    Violated,
    Unknown,    ///< It depends on the data.
    TooComplex, ///< The analysis ran out of its quota.
  };

  Answer answer = Answer::Safe;
  Conflict conflict; ///< Unless safe.

  bool isSafe() const { return answer == Answer::Safe; }
  bool stops(Asker asker) const {
    return !isSafe() && (asker == Asker::Planner || answer != Answer::Unknown);
  }
};

/// Answers questions about the band of loops that starts at `loop`. Depth 0 is that loop.
class Dependences {
public:
  Dependences(const ir::Stmt &loop, const Context &context, const VariableSet &ignored = {});
  ~Dependences();

  /// Are iterations independent if they differ at `depth` and agree at each of `agreeing`?
  Verdict independence(size_t depth, const std::vector<size_t> &agreeing, Asker asker);

  /// May the first loops run in `order`, which lists their depths from the new outermost in?
  Verdict reordering(const std::vector<size_t> &order, Asker asker);

  /// May `factor` iterations of the outermost loop share their inner loops?
  Verdict jamming(int64_t factor, Asker asker);

  /// Does every dependence lead to a greater sum of the band's counters, each times its weight?
  Verdict wavefront(const std::vector<int64_t> &weights);

  /// May the outermost loop run its statements before `position` for all iterations first?
  Verdict cutting(size_t position, Asker asker);

  /// Is it proved that the statements before `position` meet the others only within an iteration?
  Verdict separation(size_t position);

private:
  class Solver;
  std::unique_ptr<Solver> solver;
};

/// "'a[i - 1]' is read after 'a[i]' is written"
std::string describe(const Conflict &conflict);

} // namespace hmppc::analysis
