#pragma once

#include "Import.h"
#include "ImportRefusals.h"
#include "PointerUses.h"
#include "Region.h"
#include "hmppc/Frontend/ImportAliases.h"
#include "hmppc/Frontend/ImportEffects.h"
#include "hmppc/Frontend/ImportJumps.h"

namespace clang {
class AbstractConditionalOperator;
class BinaryOperator;
class CallExpr;
class CastExpr;
class CompoundStmt;
class Decl;
class DoStmt;
class Expr;
class IfStmt;
class InitListExpr;
class LabelDecl;
class MemberExpr;
class NamedDecl;
class OpaqueValueExpr;
class QualType;
class RecordDecl;
class Stmt;
class SwitchCase;
class UnaryOperator;
} // namespace clang

namespace hmppc::frontend {

/// Refuses a body that is too deep for passes that recurse.
void checkNesting(const clang::Stmt &body, const clang::SourceManager &sources);

/// What a function's own text does to variables, known before it is imported. Declarations are
/// canonical.
struct Usage {
  std::set<const clang::VarDecl *> assigned;
  std::set<const clang::VarDecl *> addressTaken;
  std::set<const clang::FunctionDecl *> callees; ///< Definitions.
  std::vector<const clang::LabelDecl *> gotos;
  bool hasSwitch = false;

  bool mayChange(const clang::VarDecl *variable) const {
    return assigned.contains(variable) || addressTaken.contains(variable);
  }
};

Usage usageIn(const clang::Stmt &statement);

/// In C++: whether `source` is an lvalue that an operation yields, as `c ? a : b` and `++i` are.
bool isComputedPlace(const clang::Expr &source);

/// Whether `name` is a function of C's library, or a builtin, that the importer spells out.
bool isBuiltinFunction(llvm::StringRef name);

/// Whether `place` lies in a packed record, and may not be aligned for its type.
bool isMisaligned(const ir::Expr &place);

/// Whether it belongs to a library that has ready-made bindings.
bool isBound(const clang::FunctionDecl &function);
/// The bits of the numbers of one of FFTW's plans; 0 for any other type.
unsigned precisionOfPlan(clang::QualType type);
void checkTakesNoPlan(const ir::Function &codelet);

struct ComplexParts {
  ir::Expr real;
  ir::Expr imaginary;
};

ir::Expr complexOf(const ir::Expr &real, const ir::Expr &imaginary);

struct DeviceLibrary;

struct ImportedHelper {
  std::shared_ptr<const ir::Function> function;
  std::vector<const clang::VarDecl *> hidden;
  std::vector<Part> parts;
};

/// A larger record is not passed by value, since kernels take only so many bytes of parameters.
constexpr int64_t largestValue = 256;

/// What a pointer member is in a struct that travels whole.
ir::Type hostAddressType(clang::QualType pointerOrArray, const clang::ASTContext &context);

/// What a codelet and its helpers share. Of a region's function, only the region is looked at.
class CodeletImporter {
public:
  CodeletImporter(const clang::FunctionDecl &codelet, clang::ASTContext &context,
                  const std::vector<PlacedLoopDirective> &directives, Diagnostics &diagnostics,
                  const Region *region = nullptr)
      : codelet(codelet), region(region), context(context), directives(directives),
        diagnostics(diagnostics) {}

  const Usage &usageOf(const clang::FunctionDecl &function);
  /// Whether a function that `function` reaches, other than itself, assigns `variable`.
  bool calleesAssign(const clang::FunctionDecl &function, const clang::VarDecl &variable);
  bool isAddressTaken(const clang::VarDecl &variable);
  /// Whether `function` can take a copy of `variable`, which it does not declare.
  bool passesByValue(const clang::FunctionDecl &function, const clang::VarDecl &variable);
  const ImportedHelper &helper(const clang::FunctionDecl &definition, bool parametersAreDistinct,
                               const Location &call);
  const PointerUses &pointerUses();
  /// Whether it declares, or calls what declares, an array that a GPU's thread has no stack for.
  bool needsScratch(const ir::Function &helper);
  /// What a `native` directive has the GPU call in its place, or null.
  const directive::Name *nativeFor(const clang::FunctionDecl &callee);
  /// `device_NAME` of DeviceLibrary.c.
  std::shared_ptr<const ir::Function> libraryFunction(llvm::StringRef name, const Location &call);

  const clang::FunctionDecl &codelet;
  const Region *region;
  clang::ASTContext &context;
  const std::vector<PlacedLoopDirective> &directives;
  Diagnostics &diagnostics;
  std::map<const clang::RecordDecl *, ir::Type> records;
  /// Set if this imports DeviceLibrary.c: the call that stands for every position in it.
  std::optional<Location> libraryCall;

private:
  std::set<const clang::FunctionDecl *> reachedFrom(const clang::FunctionDecl &function);

  std::map<const clang::FunctionDecl *, Usage> usages;
  std::map<std::pair<const clang::FunctionDecl *, bool>, ImportedHelper> helpers;
  std::set<const clang::FunctionDecl *> inProgress;
  std::optional<PointerUses> pointers;
  std::map<const ir::Function *, bool> scratchNeeds;
  std::shared_ptr<DeviceLibrary> library;
};

class FunctionImporter {
public:
  FunctionImporter(CodeletImporter &shared, const clang::FunctionDecl &definition,
                   bool parametersAreDistinct);

  ImportedCodelet run();

private:
  // ImportTypes.cpp.
  ir::Type type(clang::QualType source, const Location &location);
  ir::Type recordType(const clang::RecordDecl &source, const Location &location);
  ir::Expr extent(const clang::Expr &size);

  // Import.cpp: variables.
  Location at(clang::SourceLocation location) const;
  void importParameters();
  ir::Parameter parameter(const clang::VarDecl &source, clang::QualType written);
  void copyIfChanged(const clang::VarDecl &source);
  ir::Variable bind(const clang::VarDecl &source, const ir::Type &type);
  void declareVariable(const clang::VarDecl &source);
  ir::Expr variable(const clang::VarDecl &source, const Location &use);
  ir::Expr lookup(const std::string &name);

  // ImportOuter.cpp: variables that are declared outside.
  ir::Expr hiddenParameter(const clang::VarDecl &source, const Location &use);
  ir::Expr outerVariable(const clang::VarDecl &source, clang::QualType written, bool byValue,
                         const Location &use);
  void importCaptures(const Region &region);
  void importCapture(const Capture &capture, const Parameter &formal);

  // ImportMembers.cpp: structs that hold pointers.
  ir::Expr part(const Part &wanted, const Location &use);
  bool isInOwnCopy(const Path &path) const;
  ir::Expr addPart(const Part &wanted, const Location &use);
  /// Null if the member does not travel by itself.
  ir::Expr partFor(const clang::MemberExpr &member);
  /// Null unless `source` is one of the values that a device has in another form than the host.
  ir::Expr valueWithoutPointers(const clang::Expr &source);
  ir::Expr hostAddress(const clang::Expr &pointer);
  ir::Expr carriedAddress(const clang::VarDecl &carrier);
  void initialiseCarrier(const clang::VarDecl &variable);
  ir::Expr presenceOf(const clang::Expr &pointer);
  /// Assigns the host's address, if the target has one. True if that is all that it has.
  bool assignsHostAddress(const clang::BinaryOperator &source);
  ir::Expr partForHelper(const Part &wanted, const clang::CallExpr &call);
  /// Adds the arguments that follow the helper's file-scope variables. If they may overlap, it
  /// takes the version of the helper that allows for that.
  void passParts(ImportedHelper &helper, const clang::CallExpr &call,
                 std::vector<ir::Expr> &arguments);

  // ImportTables.cpp: tables of rows.
  /// Null if it is no table from the host.
  ir::Type tableType(const Path &table, clang::QualType written, const Location &location);
  bool isTable(const ir::Type &type) const;
  ir::Type localType(const clang::VarDecl &source, const Location &location);
  /// Null unless `source` reads a pointer, or adds a qualifier to a table.
  ir::Expr rowsValue(const clang::Expr &source);
  ir::Expr assignedPlace(const clang::Expr &source);
  void passRowLengths(const ir::Function &helper, std::vector<ir::Expr> &arguments,
                      const Location &location);
  /// Adds those of members and of row lengths, once the body is complete.
  void finishParameters();

  // ImportExpr.cpp.
  /// Emits the effects of `source`, and gives what remains: an expression that has none.
  ir::Expr value(const clang::Expr &source);
  ir::Expr place(const clang::Expr &source);
  ir::Expr fieldOf(const clang::MemberExpr &member);
  ir::Expr address(const clang::Expr &source);
  ir::Expr alignedAddress(const ir::Expr &place);
  void discard(const clang::Expr &source);
  /// A value, with a sequence point after it.
  ir::Expr fullValue(const clang::Expr &source);
  /// The same as these two, for a value that is only tested.
  ir::Expr condition(const clang::Expr &source);
  ir::Expr fullCondition(const clang::Expr &source);
  ir::Expr folded(const clang::Expr &source);
  ir::Expr cast(const clang::CastExpr &source);
  ir::Expr unary(const clang::UnaryOperator &source);
  ir::Expr binary(const clang::BinaryOperator &source);
  ir::Expr operate(ir::BinaryOp op, const ir::Expr &left, const ir::Expr &right,
                   const Location &location);
  ir::Expr conditional(const clang::AbstractConditionalOperator &source);
  /// These give null unless `isUsed`.
  ir::Expr increment(const clang::UnaryOperator &source, bool isUsed);
  ir::Expr assignment(const clang::BinaryOperator &source, bool isUsed);
  ir::Expr store(const ir::Expr &target, const ir::Expr &stored, bool isUsed,
                 const Location &location);
  bool isPrivateVariable(const ir::Expr &target) const;
  bool isFixed(const ir::Expr &expr) const;

  // ImportCalls.cpp. Those that take `arguments` give null if they do not suit the function.
  ir::Expr call(const clang::CallExpr &source, bool isUsed);
  ir::Expr helperCall(const clang::FunctionDecl &callee, std::vector<ir::Expr> arguments,
                      const clang::CallExpr &source);
  /// The value of `call`, which becomes a statement if it is to be inlined.
  ir::Expr performed(const ir::Expr &call, bool isUsed);
  bool areDistinct(const std::vector<ir::Expr> &arguments) const;

  // ImportBuiltins.cpp and ImportMemory.cpp.
  ir::Expr builtinCall(llvm::StringRef name, std::vector<ir::Expr> arguments,
                       const Location &location);
  ir::Expr pointerMathCall(llvm::StringRef stem, llvm::StringRef suffix,
                           const std::vector<ir::Expr> &arguments, const Location &location);
  ir::Expr memoryCall(llvm::StringRef name, const std::vector<ir::Expr> &arguments,
                      const Location &location);

  // ImportNatives.cpp and ImportBindings.cpp. A call with no result gives null.
  ir::Expr nativeCall(const clang::CallExpr &source, const std::string &replacement, bool isUsed);
  ir::Type nativeType(clang::QualType source, const Location &location);
  ir::Expr performExternal(const clang::CallExpr &source, ir::External external,
                           std::vector<ir::Expr> arguments, const std::vector<bool> &areReadOnly);
  ir::Expr boundCall(const clang::CallExpr &source);
  ir::Expr blasCall(const clang::CallExpr &source, llvm::StringRef name);
  ir::Expr fftwCall(const clang::CallExpr &source, llvm::StringRef name, unsigned bits);
  std::vector<ir::Expr> boundArguments(const clang::CallExpr &source, llvm::StringRef roles,
                                       unsigned bits);

  // ImportComplex.cpp.
  ComplexParts partsOf(const ir::Expr &number);
  /// Like `coerce`, but either type may be complex.
  ir::Expr converted(const ir::Expr &given, const ir::Type &wanted);
  ir::Expr complexArithmetic(ir::BinaryOp op, ir::Expr left, ir::Expr right,
                             const Location &location);
  /// False if the store is not of that form, and is still to be made.
  bool accumulateParts(const ir::Expr &target, const ir::Expr &stored, const Location &location);

  // ImportCxx.cpp. The first three give null if `source` is not theirs.
  ir::Expr cxxValue(const clang::Expr &source);
  ir::Expr cxxPlace(const clang::Expr &source);
  ir::Expr standardCall(const clang::CallExpr &source);
  ir::Expr temporary(const ir::Expr &given, const ir::Type &wanted);
  ir::Expr referenceArgument(const clang::CallExpr &source, unsigned position);
  ir::Parameter referenceParameter(const clang::VarDecl &source);
  void declareReference(const clang::VarDecl &source);

  // ImportInitialisers.cpp.
  void initialise(const ir::Variable &target, const clang::Expr &source, const Location &location);
  /// What an `Aggregate` cannot say, the other members of unions, goes to `fixUps`.
  ir::Expr initialValue(const ir::Expr &target, const clang::Expr &source, ir::Block &fixUps);
  ir::Expr initialList(const ir::Expr &target, const clang::InitListExpr &list, ir::Block &fixUps);

  // ImportStmt.cpp.
  void statement(const clang::Stmt &source);
  void atomicStatement(const clang::Stmt &source);
  void simpleStatement(const clang::Stmt &source);
  ir::Block nested(const clang::Stmt *source);
  /// Gives the value of the last statement if `yieldsValue`.
  ir::Expr compound(const clang::CompoundStmt &source, bool yieldsValue = false);
  void declaration(const clang::Decl &source);
  void declareForTest(const clang::Stmt *start, const clang::Stmt *tested);
  void branch(const clang::IfStmt &source);
  void switchCase(const clang::SwitchCase &source);
  void returnFrom(const clang::Expr *result, const Location &location);
  void doLoop(const clang::DoStmt &source);
  void loop(const clang::Stmt &source, const clang::Stmt *start, const clang::Expr *test,
            const clang::Expr *advance, const clang::Stmt &body);
  void importTest(const clang::Expr *test, SourceLoop &loop);
  void emitLoop(const SourceLoop &loop, const std::vector<const PlacedLoopDirective *> &marks);
  std::string labelName(const clang::LabelDecl &label);
  void skipDirectivesBefore(clang::SourceLocation position);
  void takeDirectivesBefore(clang::SourceLocation position);
  void emitDirectiveStatements(bool isLastChance);
  void rejectWaitingDirectives(bool sparesBlockSize);

  CodeletImporter &shared;
  clang::ASTContext &context;
  const clang::FunctionDecl &definition;
  const Usage &usage;

  ImportedCodelet imported;
  Sequencer out;
  ir::Block prologue;
  ir::Block epilogue; ///< Runs before each return.
  Aliases aliases;
  JumpLabels labels;
  ir::LoopId lastLoopId = 0;

  std::map<const clang::VarDecl *, ir::Expr> places;
  std::set<ir::Variable> fixed;           ///< Never changed once declared.
  std::set<ir::Variable> fileScopeCopies; ///< Helpers see these too.
  std::set<ir::Variable> fileScopeBuffers;
  std::map<Part, ir::Expr> partPlaces;
  std::map<const clang::VarDecl *, ir::Variable> carriedAddresses;
  std::vector<ir::Parameter> partParameters;
  std::map<Path, std::vector<ir::Variable>> lengthsOfFamily; ///< Innermost first.
  std::vector<ir::Variable> rowLengths;
  std::map<const clang::Expr *, ir::Expr> extents;
  std::map<const clang::OpaqueValueExpr *, ir::Expr> opaqueValues;
  std::map<const clang::LabelDecl *, std::string> labelNames;
  std::vector<const clang::NamedDecl *> inScope;

  size_t nextDirective = 0;
  std::vector<const PlacedLoopDirective *> waiting;  ///< For the next loop.
  std::vector<const PlacedLoopDirective *> unplaced; ///< Statements not yet emitted.
  const PlacedLoopDirective *atomic = nullptr;       ///< For the next statement.
};

} // namespace hmppc::frontend
