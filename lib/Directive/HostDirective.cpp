#include "Values.h"

#include <llvm/Support/CheckedArithmetic.h>

namespace hmppc::directive {
namespace {

using NameValues = llvm::function_ref<std::optional<int64_t>(llvm::StringRef)>;

std::optional<int64_t> apply(llvm::StringRef op, int64_t left, int64_t right) {
  if (op == "+")
    return llvm::checkedAdd(left, right);
  if (op == "-")
    return llvm::checkedSub(left, right);
  if (op == "*")
    return llvm::checkedMul(left, right);
  if (left < 0 || right <= 0) // Here C's answer depends on the types.
    return std::nullopt;
  if (op == "/")
    return left / right;
  if (op == "<<" && right < 63)
    return llvm::checkedMul(left, int64_t{1} << right);
  return std::nullopt;
}

std::optional<int64_t> evaluate(const Expression &expression, NameValues valueOf) {
  if (expression.kind == Expression::Kind::Number)
    return expression.value;
  if (expression.kind == Expression::Kind::Name)
    return valueOf(expression.text);
  if (expression.kind != Expression::Kind::Operator)
    return std::nullopt;
  std::optional<int64_t> left =
      expression.operands.size() == 1 ? 0 : evaluate(expression.operands.front(), valueOf);
  std::optional<int64_t> right = evaluate(expression.operands.back(), valueOf);
  return left && right ? apply(expression.text, *left, *right) : std::nullopt;
}

template <typename T> void takeOver(std::optional<T> &value, const std::optional<T> &later) {
  if (later)
    value = later;
}

} // namespace

std::optional<int64_t> constantValue(llvm::ArrayRef<Token> expanded, NameValues valueOf) {
  std::optional<Expression> expression = asIntegerExpression(expanded);
  return expression ? evaluate(*expression, valueOf) : std::nullopt;
}

void ArgumentProperties::add(const ArgumentProperties &later) {
  if (later.isConstant == true)
    transfer = Transfer::AtFirstCall;
  else if (later.isConstant == false && isConstant == true)
    transfer = Transfer::AtCall;
  if (!later.size.empty()) {
    size = later.size;
    lowerBounds = later.lowerBounds;
  }
  takeOver(io, later.io);
  takeOver(transfer, later.transfer);
  takeOver(isConstant, later.isConstant);
  takeOver(address, later.address);
  takeOver(section, later.section);
  takeOver(isPreloaded, later.isPreloaded);
  takeOver(isNoUpdate, later.isNoUpdate);
  takeOver(isMirror, later.isMirror);
  takeOver(isPinned, later.isPinned);
}

} // namespace hmppc::directive
