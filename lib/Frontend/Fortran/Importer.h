#pragma once

#include "Directives.h"
#include "Value.h"
#include "hmppc/Frontend/ImportAliases.h"
#include "hmppc/Frontend/ImportEffects.h"
#include "hmppc/Frontend/ImportJumps.h"
#include "hmppc/Frontend/Reports.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Clone.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::fortran {

using frontend::refuse;
using ir::Expr;

struct ComplexParts {
  Expr real;
  Expr imaginary;
};

Expr complexOf(const Expr &real, const Expr &imaginary);
Expr realConstant(double value, const ir::Type &type);
/// The function of C's library that suits the type of the first argument.
Expr math(llvm::StringRef name, const std::vector<Expr> &arguments);

/// Translates one codelet, with the procedures that it calls written out in place.
class Importer {
public:
  /// A scalar is passed by value unless it is in `addressed`, to which a run adds those that it
  /// finds to be assigned. Its result counts only if it has added none.
  Importer(const OffloadedCode &code, const Program &program, std::set<Path> &addressed,
           Diagnostics &diagnostics)
      : code(code), program(program), addressed(addressed), diagnostics(diagnostics) {}

  ImportedCodelet run();

private:
  using Arguments = std::vector<std::optional<Value>>;
  using ElementRule = std::function<Expr(const std::vector<Expr> &)>;
  using Marks = std::vector<const directive::LoopDirective *>;
  /// Emits a loop nest over the elements of a reduction that its mask selects.
  using Terms =
      llvm::function_ref<void(llvm::function_ref<void(const Expr &, const Subscripts &)>)>;

  /// A construct that EXIT or CYCLE may name.
  struct Construct {
    const Statement *statement;
    std::string exitLabel;
    std::string cycleLabel;
  };

  /// As in a DO statement.
  struct Range {
    Expr first;
    Expr last;
    Expr step;
  };

  /// Of a FORALL, once it has been read.
  struct Header {
    std::vector<Range> ranges;
    std::optional<Value> mask; ///< If it is stored.
  };

  /// The procedure whose statements are being imported.
  struct Frame {
    const Scope *scope; ///< The innermost.
    std::map<uint64_t, std::string> labelNames;
    std::vector<llvm::ArrayRef<Statement>> blocks; ///< Those around the statement in hand.
    std::vector<Construct> constructs;
    Marks waiting; ///< For the next loop.
  };

  // Import.cpp.
  ir::Function importBody();
  void addUnusedFormals();
  bool isFixed(const Expr &expr) const;
  /// The value that `expr` has now.
  Expr frozen(const std::string &name, const Expr &expr);
  Value frozen(const Value &value);
  /// The same place, whatever becomes of the variables in its subscripts.
  Expr frozenPlace(const Expr &place);
  /// For a value that is about to be used several times.
  Expr reused(const Expr &expr);
  Expr declareVariable(const std::string &name, const ir::Type &type, const Expr &value = nullptr);
  Value declareArray(const std::string &name, const ir::Type &type, std::vector<Expr> extents,
                     std::vector<Expr> origins = {});

  // ImportVariables.cpp.
  Value variable(const Entity &entity);
  void checkIsFit(const Entity &entity) const;
  bool isLocal(const Entity &entity) const;
  void bindOrPostponeRefusal(const Entity &entity);
  void enter(const Scope &scope);
  void leave(const Scope &scope);
  Value declareLocal(const Entity &entity);
  void initialise(const Value &target, const Type &type);
  Value constantOf(const Entity &entity);
  /// The extents and the origins that a declaration gives.
  Value shapeOf(const Entity &entity);
  void allocate(const Statement &statement);

  // ImportParameters.cpp.
  Value capture(const Path &path);
  bool canReach(const Path &path) const;
  std::optional<Value> sameStorage(const Entity &entity);
  Parameter describe(const Path &path) const;
  Expr addNumber(const Path &path, Parameter::Source source, unsigned dimension = 0);
  Value captureArray(Parameter parameter);
  Value captureScalar(Parameter parameter);
  void noteAddressed(const Expr &place);
  bool isOverParameters(const Expr &expr) const;

  // ImportExpr.cpp.
  Value value(const Expression &source);
  Expr scalar(const Expression &source);
  Expr integer(const Expression &source);
  Value component(const Value &base, const Entity &entity);
  Value subscripted(const ExpressionNode &source);
  Value section(const Value &array, llvm::ArrayRef<Expression> subscripts);
  Value structure(const ExpressionNode &source);
  Value list(const ExpressionNode &source);
  Value concatenated(llvm::ArrayRef<Expression> items, const ir::Type &type);
  Value impliedDo(const ExpressionNode &source);
  Value elementwise(std::vector<Value> operands, const ir::Type &type, const ElementRule &rule);

  // ImportOperations.cpp.
  Value intrinsic(const ExpressionNode &source);
  Arguments argumentsOf(const ExpressionNode &source);
  /// These give null for a name that is not theirs.
  Expr operation(const std::string &name, const std::vector<Expr> &operands, const ir::Type &type);
  Expr numericFunction(const std::string &name, const std::vector<Expr> &operands,
                       const ir::Type &type);
  Expr bitFunction(const std::string &name, const std::vector<Expr> &operands);
  Expr arithmetic(ir::BinaryOp op, const Expr &left, const Expr &right);
  Expr power(const Expr &base, const Expr &exponent);
  Expr converted(const Expr &expr, const ir::Type &type);

  // ImportComplex.cpp.
  ComplexParts partsOf(const Expr &number, bool areReused = false);
  Expr complexArithmetic(ir::BinaryOp op, const Expr &left, const Expr &right);
  Expr complexFunction(const std::string &name, const Expr &number);
  void storeComplex(const Expr &place, const Expr &number);

  // ImportArrays.cpp and ImportReductions.cpp. They give nothing for a name that is not theirs.
  std::optional<Value> inquiry(const ExpressionNode &source);
  std::optional<Value> rearrangement(const ExpressionNode &source, const Arguments &arguments);
  Value shifted(const ExpressionNode &source, const Arguments &arguments);
  Value packed(const Value &array, const Value &mask);
  Value listOf(const std::vector<Expr> &elements);
  size_t dimensionOf(const Value &given, size_t rank) const;
  std::optional<Value> reduction(const ExpressionNode &source, const Arguments &arguments);
  Value reduceAlong(const Value &array, const std::optional<Value> &dimension,
                    const std::optional<Value> &mask, const ir::Type &type,
                    const std::function<Expr(Terms)> &reduce);
  Expr fold(const std::string &name, const ir::Type &type, Terms terms);
  Expr norm(const ir::Type &type, Terms terms);
  Value location(const ExpressionNode &source, const Arguments &arguments);
  Value product(const Value &left, const Value &right, const Type &type, bool isDot);

  // ImportAssignments.cpp and ImportForall.cpp.
  void countTo(const std::string &name, const Expr &count,
               llvm::function_ref<void(const Expr &)> body);
  void forEachElement(llvm::ArrayRef<Expr> extents,
                      llvm::function_ref<void(const Subscripts &)> body);
  void emitIf(const Expr &condition, llvm::function_ref<void()> body);
  void store(const Expr &place, const Expr &value);
  Value stored(const std::string &name, const Value &value, const Value *mask = nullptr);
  Value storedMask(Value mask);
  /// The same elements, stored if they take any work.
  Value cheapened(const Value &value);
  void assign(const Value &target, const Value &source, const Value *mask = nullptr);
  void assignment(const Statement &statement, const Value *mask = nullptr);
  void requireShape(const Entity &entity, const Value &target, const Value &source);
  /// Whether an iteration of `nest` may use what another stores at `place`.
  bool readsOtherElements(const ir::Block &nest, const Expr &place) const;
  void where(const Statement &statement, const Value *outerMask);
  void forall(const Statement &statement, std::vector<const Statement *> around);
  void forallAssignment(const Statement &statement, llvm::ArrayRef<const Statement *> around);
  ir::Block readingCopyOf(const ir::Variable &array, const ir::Block &nest);

  // ImportCalls.cpp.
  Value call(const ExpressionNode &source);
  Value inlineCall(const Scope &callee, const Arguments &actuals);
  Value associate(const Entity &dummy, const std::optional<Value> &actual);
  Value sequenceFrom(const Expr &element, const std::vector<Expr> &extents);

  // ImportStatements.cpp.
  ir::Block block(llvm::ArrayRef<Statement> statements);
  ir::Block procedureBody(const Scope &scope, llvm::ArrayRef<Statement> statements);
  void statement(const Statement &source);
  void construct(const Statement &source);
  void scopedBlock(const Statement &source);
  Expr test(const Expression &source);
  void branch(const Statement &source, size_t arm);
  void select(const Statement &source);
  std::string nameOfLabel(uint64_t label);
  void jump(uint64_t label);
  void jumps(const Statement &source);
  void leaveConstruct(const Statement &source);
  void emitLabel(const std::string &name);

  // ImportLoops.cpp.
  void doLoop(const Statement &source);
  void whileLoop(const Statement &source);
  void concurrentLoop(const Statement &source);
  ir::Block loopBody(const Statement &source);
  /// Gives the value that the variable is to have afterwards.
  Expr countedLoop(const ir::Variable &variable, Range range, const Marks &marks,
                   llvm::function_ref<ir::Block()> importBody);
  std::vector<Range> rangesOf(const Statement &header);
  void readHeader(const Statement &statement, bool storesMask);
  Subscripts iterationOf(const Statement &header);
  void overIndices(const Statement &header, llvm::function_ref<void()> body, Marks marks = {});

  // ImportDirectives.cpp.
  Expr lookUp(const std::string &name);
  ir::Stmt withOwnSubscripts(const ir::Stmt &stmt) const;
  void loopDirective(const directive::LoopDirective &source);
  void applyMarks(const Marks &marks, ir::For &loop);
  void ignoreMarks(const Marks &marks, const std::string &why);
  void markLastLoop(ir::Block &statements);
  void rejectWaitingMarks(bool sparesBlockSize);

  const OffloadedCode &code;
  const Program &program;
  std::set<Path> &addressed;
  Diagnostics &diagnostics;

  frontend::Sequencer out;
  Location here;
  Frame frame;
  frontend::JumpLabels labels;
  frontend::Aliases aliases;
  ir::LoopIds loopIds{{}};
  ir::Block prologue;
  ir::Block epilogue; ///< Runs before each return.
  std::vector<Parameter> parameters;
  std::vector<Expr> conditions;

  std::set<const Scope *> activeScopes;
  std::map<const Entity *, std::variant<Value, Refusal>> bindings;
  std::map<const Entity *, std::optional<Value>> unboundDummies; ///< With their actuals.
  std::map<Path, Value> captures;
  std::vector<const Entity *> allocations; ///< Each lasts to the end of its block.
  std::map<std::string, Expr> impliedIndices;
  std::map<const ExpressionNode *, ir::Stmt> constantArrays;
  std::map<const Statement *, Header> headers;
  ir::Substitution indexValues; ///< Of each DO variable, over the counter of its latest loop.
  std::map<ir::Variable, Value> wholeArrays;
  std::map<ir::Variable, Path> passedByValue;
  std::set<ir::Variable> fixed; ///< Never changed once declared.
  Expr lastStored;
  bool isNextAtomic = false;
  int64_t statementCount = 0;
  unsigned loopDepth = 0;
};

} // namespace hmppc::fortran
