#pragma once

#include "hmppc/IR/Expr.h"
#include "hmppc/IR/Request.h"

namespace hmppc::ir {

struct External;
struct StmtNode;
using Stmt = std::shared_ptr<const StmtNode>;

/// A scope: a variable lives from its `Declare` to the end of the block.
using Block = std::vector<Stmt>;

enum class Storage {
  Automatic,
  Aligned, ///< In kernels: automatic, and fit for `Primitive::Op::CopyVector`.
  Shared,  ///< In kernels: one for each block of threads.
  Scratch, ///< In a lowered entry function: a pointer to `bytes` of the device's memory.
};

/// Each variable is declared once. An array's only initial value is an `Aggregate`.
struct Declare {
  Variable variable;
  Expr value; ///< May be null.
  Storage storage = Storage::Automatic;
  Expr bytes; ///< For `Storage::Scratch`.
};

/// Of an assignment that no other thread may interrupt. Its place is read only in its value, and
/// by the `Declare` just before it if that captures the old value.
struct Atomic {
  /// Updates with the same operator leave one result in any order.
  std::optional<BinaryOp> commutesAs;
  bool isCaptured = false;
};

/// `a += x` is `a = a + x`, with C's conversions written out.
struct Assign {
  Expr place;
  Expr value;
  std::optional<Atomic> atomic;
};

/// A call whose value is not used.
struct Evaluate {
  Expr call;
};

struct If {
  Expr condition;
  Block whenTrue;
  Block whenFalse;
};

/// Names a loop across rewrites. Unique in a function.
using LoopId = unsigned;

enum class LoopMode {
  Serial,
  Unrolled, ///< Has a constant trip count, and the target's compiler is to unroll it.
  Threaded, ///< Shared among the CPU's threads.
  Vector,   ///< Runs in the CPU's vector lanes.
};

/// A proved counted loop: from `begin` in steps of `step` while short of `end` (below it for a
/// positive step, above it for a negative one).
///
/// The loop declares its counter, an integer of 32 or 64 bits that the body never assigns and
/// whose address is never taken. The bounds have the counter's type, and nothing that the body
/// does changes them. The counter never wraps. Control enters the body only at its top, and
/// leaves only at its end or by a `Continue`.
struct For {
  LoopId id = 0;
  Variable counter;
  Expr begin;
  Expr end;
  int64_t step = 1;
  Block body;
  std::vector<Request> requests; ///< In the order written.
  LoopMode mode = LoopMode::Serial;
  int64_t unrollHint = 0; ///< For the target's compiler, of a serial loop; 0 leaves it free.
  bool isUneven = false;  ///< Of a threaded loop: its iterations are known to differ in length.
};

/// Any other loop. `advance` runs after the body and after a `Continue`; it holds only `Assign`
/// and `Evaluate`.
struct While {
  Expr condition;
  Block body;
  Block advance;
  bool testsFirst = true;
};

struct Switch {
  Expr value;
  Block body;
};

/// A place in the nearest `Switch`; without a value, its default.
struct Case {
  std::optional<int64_t> value;
};

/// Labels are unique in a function. No jump, to a label or a case, passes over a `Declare` that
/// has a value.
struct Label {
  std::string name;
};

struct Goto {
  std::string label;
};

struct Break {};

struct Continue {};

struct Return {
  Expr value;             ///< May be null.
  bool isStandIn = false; ///< The source returns nothing here, which old C allows.
};

/// `block mapping T[$1] S[...]`: holds until the matching `EndMapping`.
struct BeginMapping {
  Expr array;                       ///< A `Reference`.
  std::vector<Variable> subscripts; ///< `$1`, `$2`...: `int`s that the mapping declares.
  std::string scratch;
  std::vector<Expr> indices;
  std::optional<Target> onlyFor;
};

struct EndMapping {
  Expr array;
  std::optional<Target> onlyFor;
};

/// Inclusive at both ends.
struct Range {
  Expr first;
  Expr last;
};

/// `block update S[:] <- T[first:last]`.
struct UpdateScratch {
  std::string scratch;
  Expr array;
  std::vector<Range> ranges;
  std::optional<Target> onlyFor;
};

/// `cut`: where `distribute` parts the loop around it.
struct Cut {
  std::optional<Target> onlyFor;
};

/// `set place = value`. Gone before normalisation.
struct Set {
  Expr place;
  Expr value;
  std::optional<Target> onlyFor;
};

/// Any other directive that stands among statements. Only `Barrier` lasts beyond inlining.
struct Mark {
  enum class Kind { Shared, Constant, Barrier, BeginAtomic, EndAtomic };

  Kind kind;
  Expr subject; ///< What `Shared` or `Constant` names.
  std::optional<Target> onlyFor;
};

/// In kernels: all threads of the scope meet, and see each other's stores.
struct Barrier {
  enum class Scope { Warp, Block, Grid };
  Scope scope = Scope::Block;
};

/// An instruction that C has no words for. Only the atomic ones may stand outside kernels.
struct Primitive {
  enum class Op {
    /// Copies `count` elements from the second address to the first; both are aligned to that size.
    CopyVector,
    /// The same from global to shared memory, in the background.
    StartCopy,
    /// Makes a batch of the copies that the thread has started since the last.
    CommitCopies,
    /// Waits until at most `count` of the thread's batches are unfinished.
    AwaitCopies,
    /// A warp adds a 16x4 times a 4x8 matrix of doubles to a 16x8. Lane `4g + q` gives the
    /// addresses
    /// of its sums [g][2q..] and [g + 8][2q..], the left [g][q] and [g + 8][q], and the right
    /// [q][g].
    MultiplyMatrices,
    /// Each combines the second operand into the first address in one step, and leaves the old
    /// value at the third, if there is one.
    AtomicAdd,
    AtomicAnd,
    AtomicOr,
    AtomicXor,
    AtomicMin,
    AtomicMax,
    /// If the first address holds the same bits as the second, stores the third operand there; else
    /// copies it to the second. The `bool` at the fourth address tells whether it stored.
    AtomicReplace,
  };

  bool isAtomic() const { return op >= Op::AtomicAdd; }

  Op op;
  std::vector<Expr> operands;
  int64_t count = 0;
};

/// In a GPU entry function: runs a kernel. Nothing runs if a grid extent is not positive.
struct Launch {
  std::shared_ptr<const Function> kernel;
  std::array<Expr, 3> blocks; ///< `long`s.
  std::vector<Expr> arguments;
};

/// In a GPU entry function: waits for the device and copies `*address` into a host variable.
struct Fetch {
  Variable variable;
  Expr address;
};

struct StmtNode {
  Location location;
  std::variant<Declare, Assign, Evaluate, If, For, While, Switch, Case, Label, Goto, Break,
               Continue, Return, BeginMapping, EndMapping, UpdateScratch, Cut, Set, Mark, Barrier,
               Primitive, Launch, Fetch>
      node;

  template <class Kind> const Kind *as() const { return std::get_if<Kind>(&node); }
  template <class Kind> bool is() const { return std::holds_alternative<Kind>(node); }
};

/// An array is passed as a pointer to its first row. A parameter is never assigned, and its
/// address is never taken: a body that does either works on a local copy.
struct Parameter {
  Variable variable;
  Expr declaredRows;       ///< `n` of `a[n][m]`, over other parameters. May be null.
  bool isReadOnly = false; ///< A pointer that is never written through. Set by lowering.
  bool isRestrict = false; ///< No other parameter reaches its memory. Set by lowering.
  /// If positive, kernels read the array from a copy of so many bytes in constant memory.
  int64_t constantBytes = 0;
  bool isWorkspace = false; ///< A buffer whose values only later calls of this function can read.
  /// The host has a table of pointers for it. The extents of its type are parameters that the
  /// runtime chooses, and its inner subscripts may be negative.
  bool isTable = false;
};

/// A codelet, a helper or a kernel. It reaches nothing but its parameters and its own variables.
struct Function {
  std::string name;
  Location location;
  Type result;
  std::vector<Parameter> parameters;
  Block body;
  std::optional<std::array<int64_t, 3>> blockShape; ///< Threads in a block, for a kernel.
  int64_t residentBlocks = 0; ///< A kernel's registers must leave room for so many; 0 if free.
  int64_t mostRegisters = 0;  ///< For each thread of a kernel; 0 if free.
  /// Set if its code is a library's or the user's own CUDA. It then has no body.
  std::shared_ptr<const External> external;
  Stmt origin; ///< Of a kernel: the scheduled loop that it runs, or helps to run. May be null.
};

} // namespace hmppc::ir
