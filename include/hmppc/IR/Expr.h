#pragma once

#include "hmppc/IR/Type.h"
#include "hmppc/Support/Location.h"

#include <variant>

namespace hmppc::ir {

struct Function;

/// A variable is its address: names are for people and need not be unique.
struct VariableNode {
  std::string name;
  Type type;
  Location location;
  /// A pointer to memory of which each block of threads has its own: what `grid shared` makes.
  bool isPerBlock = false;
};
using Variable = std::shared_ptr<const VariableNode>;

/// Of integer or bool type. An unsigned 64-bit value is kept as its bit pattern. Of pointer type,
/// it is the null pointer.
struct IntegerConstant {
  int64_t value;
};

struct FloatingConstant {
  double value;
};

struct Reference {
  Variable variable;
};

/// `base[index]`, of an array or a pointer; `*p` is `p[0]`. The index has any integer type.
struct Index {
  Expr base;
  Expr index;
};

/// `base.field`; `p->f` is `p[0].f`.
struct Member {
  Expr base;
  unsigned field;
};

/// `&place`. It is all of pointer arithmetic: `p + k` is `&p[k]`, and an array decays to `&a[0]`.
struct AddressOf {
  Expr place;
};

enum class UnaryOp { Negate, BitNot, Not };

struct Unary {
  UnaryOp op;
  Expr operand;
};

/// Comparisons and logical operators give `int`, as in C.
enum class BinaryOp {
  Add,
  Subtract, ///< Also of two pointers.
  Multiply,
  Divide,
  Remainder,
  ShiftLeft,
  ShiftRight,
  BitAnd,
  BitOr,
  BitXor,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  Equal,
  NotEqual,
  And,
  Or,
  Min,    ///< `a < b ? a : b`. Only the compiler writes this and the next two.
  Max,    ///< `a > b ? a : b`.
  Modulo, ///< The remainder that is never negative, by a positive divisor.
};

/// Both operands have one type, already promoted, except for shifts, `And` and `Or`.
struct Binary {
  BinaryOp op;
  Expr left;
  Expr right;
};

struct Select {
  Expr condition;
  Expr whenTrue;
  Expr whenFalse;
};

/// Every change of type is one of these. The printer leaves out those that the language implies.
struct Convert {
  Expr operand;
  bool keepsValue = false; ///< The value is known to fit the new integer type.
};

/// A function of C's maths library under its C name (`sqrtf`, `abs`, `isnan`). Takes no pointer.
struct MathCall {
  std::string name;
  std::vector<Expr> arguments;
};

/// A call to a helper. One that passes a pointer is always the whole value of a statement, so
/// that no other expression has an effect.
struct Call {
  std::shared_ptr<const Function> callee;
  std::vector<Expr> arguments;
};

/// The initial value of an array or a record; elements left out are zero.
struct Aggregate {
  std::vector<Expr> elements;
};

/// `BS(i)` in a `block` directive, an `int`. Lowering replaces it with a constant.
struct BlockSpan {
  std::string loop;
};

/// `RankInBlock(i)` and its like in a `set` directive. Lowering replaces it.
struct GridQuery {
  enum class Of {
    RankInBlock,
    RankInGrid,
    BlockId,
    BlockSize,
    SetsApply, ///< 1 where `set` directives take effect, else 0. Names no loop.
  };

  Of of;
  std::string loop;
  Expr counter; ///< Of that loop, so that passes see what the answer varies with.
};

/// In kernels: `threadIdx`, `blockIdx` or `gridDim` along axis 0 (X), 1 or 2, as an `int`.
struct Coordinate {
  enum class Of { Thread, Block, Grid };
  Of of;
  unsigned axis;
};

/// In kernels: `value` as it is in the lane whose number is ours XOR `mask`. The whole warp asks.
struct Shuffle {
  Expr value;
  Expr mask;
};

/// In an entry function: how many bytes, as a `long`, this parameter's buffer has from its
/// address on. With `isStart`, where the buffer starts instead, which may be on either side.
struct BufferBytes {
  unsigned parameter;
  bool isStart = false;
};

struct ExprNode {
  Type type;
  Location location;
  std::variant<IntegerConstant, FloatingConstant, Reference, Index, Member, AddressOf, Unary,
               Binary, Select, Convert, MathCall, Call, Aggregate, BlockSpan, GridQuery, Coordinate,
               Shuffle, BufferBytes>
      node;

  template <class Kind> const Kind *as() const { return std::get_if<Kind>(&node); }
  template <class Kind> bool is() const { return std::holds_alternative<Kind>(node); }
};

} // namespace hmppc::ir
