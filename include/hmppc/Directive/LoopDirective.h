#pragma once

#include "hmppc/Support/Location.h"
#include "hmppc/Support/Target.h"

#include <cstdint>
#include <variant>
#include <vector>

/// The `hmppcg` directives as parsed, with macros expanded. No language is assumed.
namespace hmppc::directive {

struct Name {
  std::string text;
  Location location;
};

/// An integer expression.
struct Expression {
  enum class Kind {
    Number,    ///< `value`
    Name,      ///< `text`
    Subscript, ///< `$value`
    Operator,  ///< `text` as C spells it, with one or two operands; `?` has three.
    Call,      ///< `text(operands)`, such as `BS(i)`.
  };

  Kind kind = Kind::Number;
  Location location;
  int64_t value = 0;
  std::string text;
  std::vector<Expression> operands;
};

struct Reduction {
  Name op; ///< One of `+ * min max & | ^ && ||`, in lower case.
  Name variable;
};

/// A loop's name is empty if it is not given.
struct LoopFactor {
  Name loop;
  Expression factor;
};

struct Parallel {
  std::vector<Reduction> reductions;
  std::vector<Name> privates;
  std::vector<Name> globals;
  std::optional<Location> compensated;
};

struct NoParallel {};

/// One to three extents.
struct BlockSize {
  std::vector<Expression> threads;
};

struct Gridify {
  std::vector<std::vector<Name>> axes;
  Parallel clauses;
  std::optional<BlockSize> blockSize;
};

struct Permute {
  std::vector<Name> order;
};

struct Unroll {
  enum class Tail { Remainder, Guarded, NoRemainder };

  std::vector<LoopFactor> factors;
  bool split = false;
  Tail tail = Tail::Remainder;
  bool jam = false;
  std::optional<Expression> jamLevels;
};

/// `options` has no factors.
struct FullUnroll {
  std::vector<Name> loops;
  Unroll options;
};

struct Distribute {};

struct Cut {};

struct Fuse {};

struct Collapse {
  std::vector<Name> loops;
  std::optional<Expression> depth;
};

struct Tile {
  std::vector<LoopFactor> sizes;
};

struct Cache {
  std::vector<Name> arrays;
};

struct Pipeline {
  Expression stages;
};

struct Registers {
  Expression most;
};

struct GridShared {
  std::vector<Name> variables;
};

struct GridBarrier {};

struct ConstantMemory {
  std::vector<Name> variables;
};

struct Set {
  Name variable;
  Expression value;
};

struct Atomic {};

struct BlockScratch {
  Name name;
  std::vector<Expression> extents;
};

struct BlockMapping {
  Name array;
  std::vector<int64_t> subscripts; ///< The n of each `[$n]` after the array.
  Name scratch;
  std::vector<Expression> indices;
};

struct EndBlockMapping {
  Name array;
};

/// `[e]` is `[e:e]`.
struct Range {
  Expression first;
  Expression last;
};

struct BlockUpdate {
  Name scratch;
  Name array;
  std::vector<Range> ranges;
};

struct Native {
  /// Each function, and what the GPU calls in its place.
  std::vector<std::pair<Name, Name>> bindings;
};

struct LoopDirective {
  Location location;
  std::optional<Target> onlyFor;
  bool unchecked = false;
  std::variant<Parallel, NoParallel, BlockSize, Gridify, Permute, Unroll, FullUnroll, Distribute,
               Cut, Fuse, Collapse, Tile, Cache, Pipeline, Registers, GridShared, GridBarrier,
               ConstantMemory, Set, Atomic, BlockScratch, BlockMapping, EndBlockMapping,
               BlockUpdate, Native>
      what;
};

} // namespace hmppc::directive
