#pragma once

#include "hmppc/Analysis/Bins.h"
#include "hmppc/Analysis/Folds.h"
#include "hmppc/IR/Stmt.h"
#include "hmppc/Schedule/Card.h"

namespace hmppc::schedule {

enum class Author { Directive, Planner };

/// A rewrite that has been checked and applied.
struct Rewrite {
  Author author;
  Location location;
  std::string name;
  std::vector<std::string> operands;
};

struct Unrolling {
  int64_t factor = 1;
  ir::UnrollOptions options;
};

/// A parallel loop, and how its iterations are dealt to a block of threads.
struct Axis {
  ir::LoopId loop;
  std::string name;
  int64_t threads = 0; ///< In a block; 0 on the CPU, which uses as many as it has.
  Unrolling unrolling;
};

/// A request for shared memory, at the loop that it stands before.
struct Staging {
  ir::LoopId loop;
  ir::Request request;
};

/// How one of a contraction's two parallel loops is cut.
struct TileSide {
  size_t axis;
  int64_t tile;      ///< Iterations for a block; on the CPU, for a thread at a time.
  int64_t registers; ///< Results that a thread holds at once.
};

/// For a contraction: tiles of results in registers, fed from copies of the operands.
struct Tiles {
  TileSide rows;
  TileSide columns;
  int64_t depth = 1;  ///< Steps of the serial loop that are copied at a time.
  int64_t stages = 1; ///< Copies in shared memory, all but one of them on their way.
  int64_t residentBlocks = 0;
  bool usesMatrixUnits = false;
  bool usesVectors = false; ///< For global memory.
  /// If set, the serial loop is a sum that is cut into so many parts, each for blocks of its own. A
  /// second kernel adds them in order.
  ir::Expr parts;
};

/// A thread takes neighbouring iterations of X in vectors, and marches along another axis with the
/// rows that it will need again in registers.
struct Sweep {
  int64_t width = 1;
  int64_t phase = 0; ///< A thread's first counter, modulo the width.
  std::optional<size_t> marchAxis;
  ir::Expr length; ///< Of the march, an `int`.
  int64_t unrolling = 1;
  std::vector<int64_t> threads; ///< For each axis.
  int64_t residentBlocks = 0;   ///< The registers must leave room for so many; 0 if free.
};

/// What is contiguous along `rowAxis` passes through square tiles of shared memory.
struct Transposition {
  size_t rowAxis;
  size_t columnAxis;
  int64_t tile;
};

/// An inner loop whose iterations are dealt to lanes.
struct SharedLoop {
  ir::LoopId loop;
  std::string name;
  std::vector<ir::Reduction> reductions;
};

/// Several threads run each iteration of the nest together, and share its inner loops.
struct Teams {
  enum class Layout {
    Warp,    ///< A team is a warp.
    Block,   ///< A team is a block.
    Columns, ///< Neighbouring threads belong to neighbouring teams, which share a block.
    Whole,   ///< One block is the only team, and shares the nest's own loop.
  };

  Layout layout;
  std::vector<SharedLoop> loops;
  int64_t columns = 1; ///< The teams in a block, for that layout.
};

/// On the CPU: the nest's loop is cut into strips, and each statement runs over a whole strip.
struct Strips {
  int64_t length;
};

/// Stands for the first of some bins, in a block's shared memory or on the stack of a CPU's thread.
struct PrivateBins {
  analysis::Bins bins;
  ir::Type slot;
  ir::Expr count;   ///< Of the bins that have slots, an `int`.
  ir::Expr copies;  ///< Slots for each of them, a power of two.
  int64_t room = 0; ///< The most slots in all.
};

/// For a nest that folds terms into scalars: runs of consecutive iterations, each for a warp or for
/// a thread of the CPU, are summarised apart and joined in order.
struct Segments {
  analysis::FoldRules rules;
  bool isScan = false;
  /// Its scan then gives a lane one iteration in a step, so that neighbours store side by side.
  bool hasCursors = false;
  std::vector<std::string> folds; ///< In words.
  int64_t width = 1;              ///< Neighbouring iterations that a lane takes in a step.
  int64_t phase = 0;              ///< A lane's first counter, modulo the width.
  int64_t steps = 1;              ///< Whose loads are asked for together.
  ir::Expr isAligned;             ///< For vectors of the width. Null if never.
  std::vector<PrivateBins> privateBins;
  ir::Expr mostChunks; ///< On the CPU. Null if free.
};

/// For a loop over sparse rows: warps take equal shares of all the rows' terms.
struct Rows {
  ir::LoopId loop; ///< Over a row's terms.
  std::string name;
  analysis::FoldRules rules;
  analysis::FoldRules rulesOfRows; ///< For what the rows fold in their turn.
  int64_t unit = 1;                ///< Terms that a lane takes in a step.
  std::vector<std::string> folds;  ///< In words.
};

/// A way to run a nest. The host tests its conditions at each launch.
struct Variant {
  std::variant<Tiles, Sweep, Transposition, Teams, Strips, Segments, Rows> shape;
  ir::Expr pays;    ///< For these sizes.
  ir::Expr applies; ///< Alignment, and the limits of a grid and of counters. Null if always.

  ir::Expr condition() const;
};

/// Of a nest whose threads work together by hand, through `set`, `grid shared` and `grid barrier`.
struct Cooperation {
  /// What a block does that the loops fill only in part, or whose threads part at a gate.
  enum class Edge {
    Alike,     ///< The same as any other.
    Apart,     ///< Each thread runs its iteration as if there were no such directives.
    OneThread, ///< One thread runs all of its iterations so, in order.
  };

  Edge edge = Edge::Alike;
  /// The conditions around barriers, which the threads compare before they start.
  std::vector<ir::Expr> gates;
};

/// What the directives leave for the tuner to choose in a nest.
struct Freedom {
  bool ofOrder = false;
  bool ofBlock = false;
  bool ofShape = false; ///< Staging and unrolling.
  bool ofRegisters = false;
  bool hasInnerLoops = false;
  std::vector<std::string> stagings; ///< The kinds of variant that it can have.
};

/// A rectangular band of parallel loops: one kernel on a GPU, one threaded loop on the CPU.
struct NestPlan {
  Location location;
  std::vector<Axis> axes; ///< From the outermost loop in; the last is X.
  std::vector<ir::Reduction> reductions;
  std::vector<Staging> stagings;
  /// The first whose condition holds takes the place of a thread for each iteration. If the loops
  /// are not parallel but folded, there is one, of `Segments` or `Rows`, which always serves.
  std::vector<Variant> variants;
  /// On the CPU: whether it is worth waking the threads. Null if always.
  ir::Expr isWorthThreads;
  std::optional<Cooperation> cooperation;
  int64_t mostRegisters = 0; ///< For a thread; 0 if free.
  Freedom freedom;
};

/// Names a loop around nests, which need not be counted.
struct FirstNest {
  ir::LoopId nest;
  unsigned loopsBefore = 0; ///< Tells apart the loops that have the same first nest.

  bool operator==(const FirstNest &) const = default;
};

/// A serial loop around nests that runs as one kernel, with barriers in place of launches, when
/// `condition` holds.
struct Persistence {
  Location location;
  FirstNest firstNest;
  ir::Expr condition;
  ir::Expr blocks;
};

/// A loop that runs within one thread.
struct InnerPlan {
  ir::LoopId loop;
  std::string name;
  Unrolling unrolling;
  bool isVector = false;
  std::vector<ir::Reduction> reductions; ///< Of a vector loop.
};

/// How one codelet runs on one kind of device. Lowering needs nothing else, and checks nothing.
struct Schedule {
  std::vector<Rewrite> rewrites;
  std::vector<NestPlan> nests;
  std::vector<InnerPlan> innerLoops;
  std::vector<Persistence> persistentLoops;
  bool mayReorderTerms = false; ///< Of floating-point sums and products.
  Card card;

  /// The plan whose outermost loop is `stmt`, or null.
  const NestPlan *nestAt(const ir::Stmt &stmt) const;
  /// Whether `stmt` is a planned nest or has one inside.
  bool holdsNest(const ir::Stmt &stmt) const;
  const InnerPlan *innerPlanOf(const ir::Stmt &stmt) const;
  std::optional<FirstNest> firstNestIn(const ir::Stmt &loop) const;
  const Persistence *persistenceOf(const ir::Stmt &stmt) const;
};

constexpr int64_t mostBlocksInYOrZ = 65535;
/// Of teams that use barriers and of persistent kernels, so that the one fits in the other.
constexpr int64_t fullBlockThreads = 1024;

/// "tiles-128x128": how a schedule file names the kind of a variant.
std::string stagingOf(const Variant &variant);
/// "tiles of 128x128 ..."
std::string describe(const Variant &variant, const NestPlan &nest);
std::string toString(const Schedule &schedule);

} // namespace hmppc::schedule
