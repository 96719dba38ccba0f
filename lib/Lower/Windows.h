#pragma once

#include "hmppc/Analysis/Streams.h"
#include "hmppc/IR/Clone.h"

namespace hmppc::lower {

/// The multiple of `width`, plus `phase`, at or just below `counter`.
ir::Expr alignedBelow(const ir::Expr &counter, int64_t width, int64_t phase);

/// Runs neighbouring iterations in one thread, with their streams in arrays of registers that are
/// filled and emptied by vectors.
///
/// A vector is loaded only if an iteration that exists needs a part of it. Being aligned, it then
/// lies within the granules of the buffer.
class Windows {
public:
  /// `first` is the first lane's counter. If `range` is given, some lanes may lie outside it, but
  /// not all. A march takes `rows` steps at a time.
  Windows(const ir::Block &body, const analysis::Lanes &lanes, ir::Expr first, const ir::For *range,
          int64_t rows, ir::LoopIds &ids);

  /// Declares where each stream is at the start of the march. Its addresses then rest only on the
  /// number of steps `taken`, for which `at` must give a value from here on.
  void fixAddresses(ir::Substitution at, const ir::Variable &taken, ir::Block &out);

  /// Below, `at` gives the values of the other counters, and `row` counts within `rows`.
  /// Declares what lasts through the march, and loads what the first step has behind it.
  ir::Block open(const ir::Substitution &at) const;
  /// The loads that go to the card's memory, which are best asked for together.
  ir::Block loadAhead(const ir::Substitution &at, const ir::Expr &row) const;
  /// The other loads, the lanes and the stores. `at` may mention `lane`.
  ir::Block run(ir::Substitution at, const ir::Expr &row, const ir::Variable &lane) const;
  /// Moves the windows on by `rows`.
  ir::Block slide() const;

private:
  struct Interval {
    int64_t first;
    int64_t last;

    void include(int64_t value);
    bool operator==(const Interval &) const = default;
  };

  /// A part of one vector of a window, over some steps of the march.
  struct Piece {
    Interval cells;
    Interval steps;
    Interval users; ///< The lanes that need it.
    bool isAhead = true;
  };

  struct Window {
    analysis::Stream stream;
    ir::Variable registers;
    int64_t firstCell = 0; ///< Cells count from the vector that holds the stream's element.
    int64_t firstStep = 0;
    std::vector<Piece> pieces;
  };

  void plan(Window &window) const;
  ir::Expr cellOf(const Window &window, const ir::Expr &step, const ir::Expr &position) const;
  ir::Expr placeOf(const Window &window, int64_t step, int64_t position, ir::Substitution at) const;
  ir::Expr isAnyActive(const Interval &users) const;
  ir::Expr isActive(const ir::Expr &lane) const;
  ir::Block load(const Window &window, const Piece &piece, int64_t step, const ir::Expr &row,
                 const ir::Substitution &at) const;
  ir::Block store(const Window &window, const ir::Substitution &at) const;
  bool isSafeInIdleLanes() const;

  analysis::Lanes lanes;
  ir::Expr first;
  const ir::For *range;
  int64_t rows;
  ir::LoopIds &ids;
  ir::Block body;
  std::vector<Window> windows;
};

} // namespace hmppc::lower
