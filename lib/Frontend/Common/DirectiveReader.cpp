#include "DirectiveReader.h"

#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/Support/MathExtras.h>

namespace hmppc::frontend {

using namespace ir;
using directive::Expression;
using directive::Name;

namespace {

size_t rankOf(Type type) {
  size_t rank = type->isPointer() ? 1 : 0;
  for (type = type->isPointer() ? type->element : type; type->isArray(); type = type->element)
    ++rank;
  return rank;
}

} // namespace

void DirectiveReader::error(const Location &location, const llvm::Twine &message) {
  diagnostics.error(location, message);
  hasFailed = true;
}

void DirectiveReader::ignore(const Location &location, const llvm::Twine &why) {
  diagnostics.warn(Warning::IgnoredDirective, location, "directive ignored: " + why);
  hasFailed = true;
}

Expr DirectiveReader::resolve(const std::string &name, const Location &location) {
  const Expr meaning = lookup(name);
  if (!meaning)
    error(location, "no variable named '" + name + "' is visible here");
  return meaning;
}

Expr DirectiveReader::integerNamed(const Expression &name) {
  const Expr meaning = resolve(name.text, name.location);
  if (meaning && meaning->type->isInteger())
    return meaning;
  if (meaning)
    error(name.location, "'" + name.text + "' is not an integer");
  return constant(1);
}

Expr DirectiveReader::operation(const Expression &expression) {
  using enum BinaryOp;
  static const std::map<std::string, BinaryOp> operators = {
      {"+", Add},         {"-", Subtract},      {"*", Multiply},
      {"/", Divide},      {"%", Remainder},     {"<<", ShiftLeft},
      {">>", ShiftRight}, {"&", BitAnd},        {"|", BitOr},
      {"^", BitXor},      {"<", Less},          {"<=", LessEqual},
      {">", Greater},     {">=", GreaterEqual}, {"==", Equal},
      {"!=", NotEqual},   {"&&", And},          {"||", Or}};
  std::vector<Expr> operands;
  for (const Expression &operand : expression.operands)
    operands.push_back(value(operand));
  const std::string &text = expression.text;
  if (operands.size() == 3)
    return select(operands[0], operands[1], operands[2]);
  if (operands.size() == 1) {
    if (text == "!")
      return equal(operands[0], constant(0));
    return text == "+" ? operands[0] : subtract(constant(text == "~" ? -1 : 0), operands[0]);
  }
  BinaryOp op = operators.at(text);
  if ((op == Divide || op == Remainder) && constantValue(operands[1]) == 0) {
    error(expression.location, "division by zero");
    return constant(1);
  }
  if (op == Remainder && !subscripts.empty()) {
    op = Modulo;
    if (constantValue(operands[1]).value_or(1) < 0)
      error(expression.location, "the divisor of '%' in a mapping must be positive");
  }
  return binary(op, operands[0], operands[1], expression.location);
}

Expr DirectiveReader::gridQuery(const Expression &call) {
  using enum GridQuery::Of;
  static const std::map<std::string, GridQuery::Of> queries = {{"rankinblock", RankInBlock},
                                                               {"rankingrid", RankInGrid},
                                                               {"blockid", BlockId},
                                                               {"blocksize", BlockSize},
                                                               {"bs", BlockSize}};
  const auto query = queries.find(llvm::StringRef(call.text).lower());
  if (query == queries.end() || call.operands.size() != 1 ||
      call.operands[0].kind != Expression::Kind::Name) {
    error(call.location, "the only functions here are 'RankInBlock', 'RankInGrid', 'BlockId' and "
                         "'BlockSize', of a loop's counter");
    return constant(1);
  }
  const GridQuery::Of of = query->second;
  const std::string &loop = call.operands[0].text;
  // Outside its loop the counter may not exist; that is reported with the loops in view.
  const Expr counter = lookup(loop);
  return makeExpr(of == RankInGrid || of == BlockId ? longType() : intType(),
                  GridQuery{of, loop, counter ? counter : constant(0)}, call.location);
}

Expr DirectiveReader::value(const Expression &expression) {
  switch (expression.kind) {
  case Expression::Kind::Number:
    return constant(expression.value, llvm::isInt<32>(expression.value) ? intType() : longType());
  case Expression::Kind::Name:
    return integerNamed(expression);
  case Expression::Kind::Operator: {
    const Expr result = operation(expression);
    const Expr folded = simplify(result);
    return constantValue(folded) ? folded : result;
  }
  case Expression::Kind::Subscript:
    if (subscripts.contains(expression.value))
      return reference(subscripts.at(expression.value), expression.location);
    error(expression.location, "'$" + llvm::Twine(expression.value) + "' names no subscript here");
    break;
  case Expression::Kind::Call:
    if (std::holds_alternative<directive::Set>(source.what))
      return gridQuery(expression);
    if (llvm::StringRef(expression.text).equals_insensitive("BS") &&
        expression.operands.size() == 1 && expression.operands[0].kind == Expression::Kind::Name)
      return makeExpr(intType(), BlockSpan{expression.operands[0].text}, expression.location);
    error(expression.location, "the only function here is 'BS', of a loop's counter");
    break;
  }
  return constant(1);
}

Expr DirectiveReader::array(const Name &name, std::optional<size_t> subscriptCount) {
  const Expr meaning = resolve(name.text, name.location);
  if (!meaning)
    return nullptr;
  const size_t rank = rankOf(meaning->type);
  if (rank == 0 || !meaning->is<Reference>())
    error(name.location, "'" + name.text + "' is not an array");
  else if (subscriptCount && rank != *subscriptCount)
    error(name.location, "'" + name.text + "' has rank " + llvm::Twine(rank) + ", not " +
                             llvm::Twine(*subscriptCount));
  return meaning;
}

} // namespace hmppc::frontend
