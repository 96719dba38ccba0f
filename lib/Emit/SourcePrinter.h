#pragma once

#include "Names.h"
#include "hmppc/IR/Printer.h"

namespace hmppc::emit {

/// The pieces of C in the function that stands for a call of an external one.
struct ExternalForm {
  std::string heading(const std::string &name) const;
  /// The statement that makes `call`, and passes its value on.
  std::string deliver(const std::string &call) const;

  std::vector<std::string> parameters;
  bool storesResult = false; ///< Through the last of them, `hmpp_result`.
  // These are of the function that it calls.
  std::string result;
  std::vector<std::string> types;
  std::vector<std::string> values;
};

/// The pointer through which generated code reaches the `f` of `native f=g`.
std::string originalName(const Unit &unit, const ir::Function &native);

/// What all dialects that a compiler will read have in common: legal names, and a definition for
/// each record and helper that the code uses.
class SourcePrinter : public ir::Printer {
protected:
  SourcePrinter(const Unit &unit, Style style, std::string helperPrefix);

  /// Keeps variables from hiding the maths functions that `function` reaches. Comes first.
  void reserveMathNames(const ir::Function &function);
  /// The helpers that `block` reaches and that have not been printed yet, callees first.
  void printHelpers(const ir::Block &block);
  /// A call that carries out `atomic`, with its result stored where the primitive says.
  void printAtomicCall(const ir::Primitive &atomic, const std::string &name,
                       const std::vector<std::string> &arguments);
  void printSourceLine(const Location &location);
  /// The records and the functions like `min` that the code printed so far needs.
  std::string supportCode();

  virtual void printRecord(const std::shared_ptr<const ir::Record> &record);
  virtual void printHelper(const ir::Function &helper, const std::string &name) {
    printFunction(helper, helperPrefix, name);
  }
  virtual std::string helperName(const ir::Function &helper) {
    return (helper.external ? "call_" : "") + helper.name;
  }
  /// Defines the function `name`, which makes the call.
  virtual void printExternal(const ir::Function &callee, const std::string &name) = 0;
  ExternalForm formOf(const ir::Function &callee);
  std::string originalDeclaration(const ir::Function &native, const ExternalForm &form);

  /// The name of the function for `Min`, `Max` or `Modulo` in `type`.
  virtual std::string operationName(const std::string &operation, const ir::Type &type);

  std::string legalName(const std::string &wanted) override { return emit::legalName(wanted); }
  std::string recordName(const std::shared_ptr<const ir::Record> &record) override;
  std::string functionName(const std::shared_ptr<const ir::Function> &function) override;
  ir::Phrase helperOperation(const ir::Binary &operation) override;
  void printExtension(const ir::Stmt &stmt) override;
  /// With the pragmas of a GPU's compiler.
  void printFor(const ir::For &loop, const Location &location) override;

  /// `float4`, for so many elements at `address`.
  std::string vectorName(const ir::Expr &address, int64_t count);

  const Unit &unit;

private:
  struct Operation {
    ir::BinaryOp op;
    ir::Type type;
    std::string name;
  };

  std::string helperPrefix;
  std::map<std::shared_ptr<const ir::Function>, std::string> helperNames;
  std::map<std::shared_ptr<const ir::Record>, std::string> recordNames;
  std::vector<std::shared_ptr<const ir::Record>> records; ///< Each after those of its fields.
  std::vector<Operation> operations;
};

} // namespace hmppc::emit
