#pragma once

#include "hmppc/IR/Expr.h"
#include "hmppc/IR/Request.h"

namespace hmppc::ir {

struct StmtNode;
using Stmt = std::shared_ptr<const StmtNode>;

/// A scope: a variable lives from its `Declare` to the end of the block.
using Block = std::vector<Stmt>;

enum class Storage {
  Automatic,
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

/// `a += x` is `a = a + x`, with C's conversions written out.
struct Assign {
  Expr place;
  Expr value;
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
  Expr value; ///< May be null.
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

/// In kernels: all threads of the block meet.
struct Barrier {};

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
               Continue, Return, BeginMapping, EndMapping, UpdateScratch, Barrier, Launch, Fetch>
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
};

/// A codelet, a helper or a kernel. It reaches nothing but its parameters and its own variables.
struct Function {
  std::string name;
  Location location;
  Type result;
  std::vector<Parameter> parameters;
  Block body;
  std::optional<std::array<int64_t, 3>> blockShape; ///< Threads in a block, for a kernel.
};

} // namespace hmppc::ir
