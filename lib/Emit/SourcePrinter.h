#pragma once

#include "Names.h"
#include "hmppc/IR/Printer.h"

namespace hmppc::emit {

/// What all dialects that a compiler will read have in common: legal names, and a definition for
/// each record and helper that the code uses.
class SourcePrinter : public ir::Printer {
protected:
  SourcePrinter(const Unit &unit, const std::string &boolName, const std::string &restrictName,
                std::string helperPrefix);

  /// Keeps variables from hiding the maths functions that `function` reaches. Comes first.
  void reserveMathNames(const ir::Function &function);
  /// The helpers that `block` reaches and that have not been printed yet, callees first.
  void printHelpers(const ir::Block &block);
  void printSourceLine(const Location &location);
  /// The records and the functions like `min` that the code printed so far needs.
  std::string supportCode();

  /// The name of the function for `Min`, `Max` or `Modulo` in `type`.
  virtual std::string operationName(const std::string &operation, const ir::Type &type) = 0;

  std::string legalName(const std::string &wanted) override { return emit::legalName(wanted); }
  std::string recordName(const std::shared_ptr<const ir::Record> &record) override;
  std::string functionName(const std::shared_ptr<const ir::Function> &function) override;
  ir::Phrase helperOperation(const ir::Binary &operation) override;
  void printExtension(const ir::Stmt &stmt) override;

  const Unit &unit;

private:
  struct Operation {
    ir::BinaryOp op;
    ir::Type type;
    std::string name;
  };

  void printRecord(const std::shared_ptr<const ir::Record> &record);

  std::string helperPrefix;
  std::map<std::shared_ptr<const ir::Function>, std::string> helperNames;
  std::map<std::shared_ptr<const ir::Record>, std::string> recordNames;
  std::vector<std::shared_ptr<const ir::Record>> records; ///< Each after those of its fields.
  std::vector<Operation> operations;
};

} // namespace hmppc::emit
