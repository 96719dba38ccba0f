#pragma once

#include "hmppc/Frontend/FortranSource.h"
#include "hmppc/IR/Type.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <tuple>

/// A program with its names resolved and its expressions typed. It stands between flang, whose
/// headers are slow to compile and need C++17, and all that follows.
namespace hmppc::fortran {

/// In the `SourceText`s of a `Program`. Each part counts from 0.
struct Position {
  unsigned source = 0;
  unsigned line = 0;
  unsigned column = 0;

  bool operator<(const Position &other) const {
    return std::tie(source, line, column) < std::tie(other.source, other.line, other.column);
  }
  bool isIn(const Position &first, const Position &end) const {
    return !(*this < first) && *this < end;
  }
};

struct Derived;
struct Directive;
struct Entity;
struct Scope;

struct Type {
  enum class Kind { Integer, Real, Complex, Logical, Derived, Other };

  Kind kind = Kind::Other;
  unsigned bytes = 0; ///< Of a complex number, those of one part.
  const Derived *derived = nullptr;
  bool isPolymorphic = false;
};

struct ExpressionNode;
using Expression = std::shared_ptr<const ExpressionNode>;

struct ExpressionNode {
  enum class Kind {
    Integer,      ///< `integer`; also a logical.
    Real,         ///< `real`
    Variable,     ///< `entity`
    Component,    ///< `entity` of the operand.
    Subscripted,  ///< The first operand, by the others.
    Triplet,      ///< Its bounds may be null.
    Intrinsic,    ///< `name` is a function's, or an operator. Absent arguments are null.
    Call,         ///< Of `callee`, or else of the external procedure `name`.
    Structure,    ///< An operand for each component.
    List,         ///< An array constructor. A constant has a `shape`.
    ImpliedDo,    ///< Over `name`: its bounds, its step, and then its items.
    ImpliedIndex, ///< `name`
    Unfit,        ///< `name` says why no device can evaluate it.
  };

  Kind kind = Kind::Unfit;
  Type type;
  Location location;
  std::string name;
  std::vector<Expression> operands;
  const Entity *entity = nullptr;
  const Scope *callee = nullptr;
  int64_t integer = 0;
  double real = 0;
  std::vector<int64_t> shape;
};

/// Null where the declaration has `:` or `*`.
struct Bounds {
  Expression lower;
  Expression upper;
};

/// A variable, a named constant or a component.
struct Entity {
  enum class Intent { Unknown, In, Out, InOut };

  std::string name;
  Location location;
  Type type;
  std::vector<Bounds> bounds;
  const Scope *owner = nullptr; ///< Of a component, the scope of its type.
  Intent intent = Intent::Unknown;
  bool isDummy = false;
  bool isValue = false;
  bool isOptional = false;
  bool isAssumedSize = false;
  bool isAllocatable = false;
  bool isPointer = false;
  bool isSaved = false;
  bool isConstant = false;
  bool isPrivate = false;
  bool isImplicit = false; ///< Its first letter gives its type.
  Expression initial;
  std::optional<std::string> commonBlock; ///< Its name, which may be empty.
  std::string commonBinding;              ///< From BIND(C).
  uint64_t commonOffset = 0;
  std::string unfit; ///< Why no device can have it, if that is so.

  bool isDeferred() const { return isAllocatable || isPointer; }
};

struct Derived {
  std::string name;
  std::vector<const Entity *> components;
  /// Fortran lets nothing of this type be passed as `type(*)`.
  bool hasProcedures = false;
  mutable ir::Type record; ///< Made at its first use, since records are told apart by address.
};

/// An argument of a call, as host code can repeat it.
struct Actual {
  enum class Form {
    Variable, ///< It can be passed in place, and evaluating it does nothing.
    Value,    ///< Evaluating it does nothing.
    Other,
  };

  std::string keyword;
  std::string text;
  Form form = Form::Other;
  Type type;
  int rank = 0;
  const Entity *whole = nullptr; ///< If it is a name.
  std::map<std::string, const Entity *> names;
};

struct Call {
  std::string name; ///< Of the specific procedure, if that is known.
  const Scope *callee = nullptr;
  std::vector<Actual> actuals; ///< A passed object comes first.
};

struct Statement;

struct Body {
  std::vector<Statement> statements;
  Position begin; ///< Just past the statement that opens it.
  Position end;
};

struct Statement {
  enum class Kind {
    Nothing,
    Assign,     ///< A variable and a value.
    Call,       ///< One expression.
    If,         ///< A condition for each body, but for a last that is the ELSE.
    Select,     ///< The selector, and then for each body a `List` of `Triplet`s, or null.
    Do,         ///< A variable, its bounds and its step, which may be null.
    While,      ///< A condition, which may be null.
    Concurrent, ///< A `Triplet` for each of `entities`, and then a mask, which may be null.
    Forall,     ///< The same.
    Where,      ///< Like `If`.
    Associate,  ///< A selector for each of `entities`.
    Block,
    Goto,         ///< To `targets`; with an expression, to the one that it counts.
    ArithmeticIf, ///< An expression and three `targets`.
    Exit,         ///< From the construct `name`, or from the innermost loop.
    Cycle,
    Return,
    Allocate, ///< A `Subscripted` of `Triplet`s for each object.
    Deallocate,
    Directive,
    Unfit, ///< `name` says why no device can run it.
  };

  Kind kind = Kind::Nothing;
  Location location;
  Position first; ///< Its label included.
  Position end;
  std::optional<uint64_t> label;
  std::string name;
  std::vector<Expression> expressions;
  std::vector<const Entity *> entities;
  std::vector<Body> bodies;
  std::vector<uint64_t> targets; ///< Of any statement: the labels that it may jump to.
  const Scope *scope = nullptr;  ///< Of a construct that has one.
  bool isOneLine = false;        ///< An IF that has no THEN.
  std::vector<Call> calls;
  const Directive *directive = nullptr;

  bool isLoop() const {
    return kind == Kind::Do || kind == Kind::While || kind == Kind::Concurrent;
  }
};

struct Scope {
  enum class Kind { Module, Program, Procedure, Interface, Construct, Other };

  Kind kind = Kind::Other;
  std::string name;
  Location location;
  const Scope *parent = nullptr;
  Position first;
  Position end;
  /// Null for a name that is no entity's, but hides those outside.
  std::map<std::string, const Entity *> names;
  std::vector<const Entity *> locals; ///< In the order of the text.
  /// Where each statement of its specification part starts, and what that declares.
  std::map<Position, std::vector<const Entity *>> declarations;

  std::vector<const Entity *> dummies; ///< Null for a procedure or an alternate return.
  const Entity *result = nullptr;
  Expression formula; ///< Of a statement function.
  bool isPure = false;
  bool isElemental = false;
  Body body;
  Position firstExecutable; ///< Or whatever ends an execution part that is empty.

  const Entity *lookUp(const std::string &wanted) const;
  bool isWithin(const Scope &other) const;
  /// The name that means `entity` here; empty if there is none.
  std::string nameOf(const Entity &entity) const;
};

struct Program {
  /// The modules that the file uses, each after those that it uses, and then the file.
  std::deque<SourceText> sources;
  std::deque<Scope> scopes;
  std::deque<Entity> entities;
  std::deque<Derived> types;

  bool isInOwnFile(const Position &position) const { return position.source + 1 == sources.size(); }
  Location locate(const Position &position) const;
  /// The innermost.
  const Scope *scopeAt(const Position &position) const;
  const Scope *externalProcedure(const std::string &name) const;
};

/// Parents first.
void walk(const Body &body, llvm::function_ref<void(const Statement &)> visit);

/// Whether it is numeric or logical, or is made only of such data of fixed size.
bool isPlain(const Type &type);

} // namespace hmppc::fortran
