#pragma once

#include "hmppc/IR/CodeWriter.h"
#include "hmppc/IR/Walk.h"

#include <map>
#include <set>

namespace hmppc::ir {

enum class Precedence {
  Conditional,
  Or,
  And,
  BitOr,
  BitXor,
  BitAnd,
  Equality,
  Relation,
  Shift,
  Sum,
  Product,
  Prefix,
  Postfix,
};

/// A printed expression, and how tightly it binds.
struct Phrase {
  std::string text;
  Precedence precedence = Precedence::Postfix;
};

/// Prints the IR as C. Dialects override the parts that C has no words for.
class Printer {
public:
  struct Style {
    /// `a[i][j]` is `a[(long)i * n + j]` if its rows have a run-time length.
    bool flattensArrays = false;
    bool marksConstants = false;
    std::string boolName = "bool";
    std::string restrictName = "restrict";
    bool hasStaticLocals = true;
  };

  explicit Printer(Style style) : style(std::move(style)) {}
  virtual ~Printer() = default;

  /// Has exactly the type of `expr`.
  std::string exact(const Expr &expr);
  /// `type` around `name`, which is empty in a cast.
  std::string declarator(const Type &type, const std::string &name = "");

protected:
  /// A name like `wanted` that the dialect allows.
  virtual std::string legalName(const std::string &wanted) { return wanted; }
  virtual std::string recordName(const std::shared_ptr<const Record> &record) {
    return record->name;
  }
  virtual std::string functionName(const std::shared_ptr<const Function> &function) {
    return function->name;
  }

  /// `Min`, `Max` and `Modulo`.
  virtual Phrase helperOperation(const Binary &operation);
  virtual Phrase mathCall(const MathCall &call, const Type &result);
  virtual Phrase coordinate(const Coordinate &coordinate);
  virtual Phrase shuffle(const Shuffle &exchange);
  virtual Phrase bufferBytes(const BufferBytes &bytes);
  virtual Phrase floatingLiteral(double value, const Type &type);
  virtual Phrase recordLiteral(const Type &type, const Phrase &braces) {
    return cast(type, braces);
  }
  /// In a dialect with address spaces, the qualifier of what `pointer` leads to, and a space.
  virtual std::string spaceOf(const Expr & /*pointer*/) { return ""; }
  virtual Phrase nullPointer(const Expr &null) { return cast(null->type, {"0"}); }
  /// The declaration of a parameter that has been introduced.
  virtual std::string parameterText(const Parameter &parameter);
  /// What stands between a function's brace and its body.
  virtual void printPrologue(const Function & /*function*/) {}

  virtual void printDeclare(const Declare &declare);
  virtual void printFor(const For &loop, const Location &location);
  /// Mappings, barriers, launches and fetches.
  virtual void printExtension(const Stmt &stmt) = 0;

  /// For a place that converts as an assignment does.
  std::string assigned(const Expr &expr, bool toConstPointer = false);
  virtual std::vector<std::string> arguments(const Function &callee,
                                             const std::vector<Expr> &values);
  static Phrase call(const std::string &callee, const std::vector<std::string> &arguments);
  std::string fieldName(const Record &record, unsigned field);

  /// `prefix` stands before the result type.
  void printFunction(const Function &function, const std::string &prefix, const std::string &name,
                     std::vector<std::string> leadingParameters = {});
  /// Under an OpenMP pragma the bounds keep their conversions: compilers miscount mixed types.
  void printLoop(const For &loop, const std::string &pragma = "", const std::string &comment = "");

  /// Gives `variable` a name that hides no other, until the scope ends.
  std::string introduce(const Variable &variable);
  std::string nameOf(const Variable &variable) const;
  /// A name for something at file scope. No variable that is introduced later takes it.
  std::string claimGlobalName(const std::string &wanted);
  void reserveGlobalName(const std::string &name) { globalNames.insert(name); }
  /// Whether `pointer` is printed as a pointer to `const`, or as a `const` array.
  bool pointsToConst(const Expr &pointer) const;

  CodeWriter out;
  VariableChanges changes; ///< In the function being printed.

private:
  struct Binding {
    std::string name;
    Variable variable;
    bool isCounter = false;
  };

  Phrase phrase(const Expr &expr);
  Phrase unpromoted(const Expr &expr);
  Phrase bare(const Expr &expr);
  Phrase unary(const Unary &operation);
  Phrase binary(const Binary &operation);
  Phrase select(const Select &choice);
  Phrase element(const Expr &expr);
  Phrase member(const Member &access);
  Phrase address(const Expr &expr);
  Phrase conversion(const Expr &expr);
  Phrase cast(const Type &type, const Phrase &operand, const std::string &qualifiers = "");
  std::string qualifiersOf(const Expr &pointer);
  Phrase aggregate(const Aggregate &values, const Type &type);
  /// A record needs no type before its braces here.
  std::string initialValue(const Expr &expr, bool toConstPointer = false);
  std::string condition(const Expr &expr);
  std::string effect(const Stmt &stmt);
  std::optional<std::string> compoundAssignment(const Assign &assign);

  void printStatement(const Stmt &stmt, const Stmt &next);
  void printBlock(const Block &block);
  void printBody(const std::string &heading, const Block &body, const std::string &comment = "");
  void printIf(const If &branch);
  void printWhile(const While &loop);
  std::string introduceCounter(const For &loop);
  std::string labelName(const std::string &label);
  std::string unusedName(const std::string &wanted);
  const Binding *bindingNamed(const std::string &name) const;

  Style style;
  std::vector<Binding> visible;
  std::set<std::string> globalNames;
  std::set<Variable> constData; ///< Const variables, and pointers to const.
  std::map<std::string, std::string> labelNames;
  Expr switchValue;
};

} // namespace hmppc::ir
