#include "SourcePrinter.h"

#include "hmppc/IR/CallTree.h"
#include "hmppc/IR/External.h"
#include "hmppc/IR/Walk.h"
#include "hmppc/Support/Diagnostics.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::emit {

using namespace ir;

namespace {

Printer::Style forCompilers(Printer::Style style) {
  style.flattensArrays = true;
  style.marksConstants = true;
  return style;
}

} // namespace

SourcePrinter::SourcePrinter(const Unit &unit, Style style, std::string helperPrefix)
    : Printer(forCompilers(std::move(style))), unit(unit), helperPrefix(std::move(helperPrefix)) {
  reserveGlobalName(unit.symbol);
  reserveGlobalName(emulatorModuleName(unit));
  for (const CodeletCode &codelet : unit.codelets)
    reserveGlobalName(codelet.symbol);
}

void SourcePrinter::reserveMathNames(const Function &function) {
  auto reserve = [&](const Expr &expr) {
    if (const auto *math = expr->as<MathCall>())
      reserveGlobalName(math->name);
    if (const External *external = externalOf(expr); external && external->isNative())
      reserveGlobalName(external->replacement);
  };
  walkExprs(function.body, reserve);
  for (const Expr &call : firstCalls(function.body))
    walkExprs(call->as<Call>()->callee->body, reserve);
}

void SourcePrinter::printHelpers(const Block &block) {
  walkExprs(block, [&](const Expr &expr) {
    const auto *helper = expr->as<Call>();
    if (!helper || helperNames.contains(helper->callee))
      return;
    const Function &callee = *helper->callee;
    printHelpers(callee.body);
    const std::string name = claimGlobalName(helperName(callee));
    helperNames[helper->callee] = name;
    if (callee.external)
      printExternal(callee, name);
    else
      printHelper(callee, name);
    out.blankLine();
  });
}

void SourcePrinter::printAtomicCall(const Primitive &atomic, const std::string &name,
                                    const std::vector<std::string> &arguments) {
  const auto *result =
      atomic.operands.size() > 2 ? atomic.operands.back()->as<AddressOf>() : nullptr;
  out.line((result ? exact(result->place) + " = " : "") + call(name, arguments).text + ";");
}

std::string SourcePrinter::vectorName(const Expr &address, int64_t count) {
  Type element = address->type->element;
  // CUDA has no vectors of more than four, so narrow elements travel in words.
  if (count > 4) {
    count = count * element->bits / 32;
    element = integerType(32, false);
  }
  std::string name = declarator(element->isInteger() ? integerType(element->bits, true) : element);
  if (element->bits == 8)
    name = "char";
  return (element->isInteger() && !element->isSigned ? "u" : "") + name + std::to_string(count);
}

void SourcePrinter::printSourceLine(const Location &location) {
  if (location.isKnown())
    out.verbatim("// " + escaped(*location.file) + ":" + std::to_string(location.line));
}

std::string SourcePrinter::functionName(const std::shared_ptr<const Function> &function) {
  return helperNames.at(function);
}

std::string SourcePrinter::recordName(const std::shared_ptr<const Record> &record) {
  if (!recordNames.contains(record)) {
    for (const Field &field : record->fields)
      declarator(field.type);
    recordNames[record] = claimGlobalName(record->name);
    records.push_back(record);
  }
  return recordNames[record];
}

Phrase SourcePrinter::helperOperation(const Binary &operation) {
  const Type &type = operation.left->type;
  auto known = llvm::find_if(operations, [&](const Operation &other) {
    return other.op == operation.op && sameType(other.type, type);
  });
  if (known == operations.end()) {
    const BinaryOp op = operation.op;
    const char *name = op == BinaryOp::Min ? "min" : op == BinaryOp::Max ? "max" : "modulo";
    known = operations.insert(known, {op, type, operationName(name, type)});
  }
  const std::string name = known->name;
  return call(name, {exact(operation.left), exact(operation.right)});
}

void SourcePrinter::printExtension(const Stmt &) {
  internalError("a statement has reached a target that cannot express it");
}

void SourcePrinter::printRecord(const std::shared_ptr<const Record> &record) {
  out.line(declarator(recordType(record)) + " {");
  out.indent();
  // Initialisers pass over bit-fields that have no name.
  uint64_t end = 0;
  auto padTo = [&](uint64_t offset) {
    if (offset > end)
      out.line("char " + commaSeparated(std::vector<std::string>(offset - end, ": 8")) + ";");
  };
  const bool hasGaps = !record->offsets.empty() && !record->isUnion;
  for (const auto &[position, field] : llvm::enumerate(record->fields)) {
    if (hasGaps) {
      padTo(record->offsets[position]);
      end = record->offsets[position] + *constantBytes(field.type);
    }
    const std::string width = field.bitWidth ? " : " + std::to_string(*field.bitWidth) : "";
    out.line(declarator(field.type, fieldName(*record, position)) + width + ";");
  }
  if (hasGaps)
    padTo(record->bytes);
  out.outdent();
  out.line(record->isPacked ? "} __attribute__((packed));" : "};");
}

std::string SourcePrinter::supportCode() {
  for (const std::shared_ptr<const Record> &record : records) {
    printRecord(record);
    out.blankLine();
  }
  for (const Operation &operation : operations) {
    const Type &type = operation.type;
    const char *value = operation.op == BinaryOp::Min   ? "a < b ? a : b"
                        : operation.op == BinaryOp::Max ? "a > b ? a : b"
                        : type->isSigned                ? "a % b < 0 ? a % b + b : a % b"
                                                        : "a % b";
    const Phrase heading = call(operation.name, {declarator(type, "a"), declarator(type, "b")});
    out.line(helperPrefix + declarator(type, heading.text) + " { return " + value + "; }");
  }
  if (!operations.empty())
    out.blankLine();
  return out.take();
}

std::string SourcePrinter::operationName(const std::string &operation, const Type &type) {
  std::string name = operation + "_" + declarator(type);
  llvm::replace(name, ' ', '_');
  return claimGlobalName(name);
}

void SourcePrinter::printFor(const For &loop, const Location &) {
  if (loop.unrollHint > 0)
    printLoop(loop, "unroll " + std::to_string(loop.unrollHint));
  else
    printLoop(loop, loop.mode == LoopMode::Unrolled ? "unroll" : "");
}

} // namespace hmppc::emit
