#include "PrintConversions.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Printer.h"
#include "hmppc/IR/Walk.h"
#include "hmppc/Support/Diagnostics.h"

#include <llvm/ADT/STLExtras.h>

#include <charconv>
#include <cmath>

namespace hmppc::ir {
namespace {

struct Operator {
  const char *spelling;
  Precedence precedence;
};

Operator operatorFor(BinaryOp op) {
  using enum BinaryOp;
  static const std::map<BinaryOp, Operator> operators = {
      {Add, {"+", Precedence::Sum}},
      {Subtract, {"-", Precedence::Sum}},
      {Multiply, {"*", Precedence::Product}},
      {Divide, {"/", Precedence::Product}},
      {Remainder, {"%", Precedence::Product}},
      {ShiftLeft, {"<<", Precedence::Shift}},
      {ShiftRight, {">>", Precedence::Shift}},
      {BitAnd, {"&", Precedence::BitAnd}},
      {BitOr, {"|", Precedence::BitOr}},
      {BitXor, {"^", Precedence::BitXor}},
      {Less, {"<", Precedence::Relation}},
      {LessEqual, {"<=", Precedence::Relation}},
      {Greater, {">", Precedence::Relation}},
      {GreaterEqual, {">=", Precedence::Relation}},
      {Equal, {"==", Precedence::Equality}},
      {NotEqual, {"!=", Precedence::Equality}},
      {And, {"&&", Precedence::And}},
      {Or, {"||", Precedence::Or}},
      {Min, {"min", Precedence::Postfix}},
      {Max, {"max", Precedence::Postfix}},
      {Modulo, {"modulo", Precedence::Postfix}},
  };
  return operators.at(op);
}

bool isComparison(Precedence level) {
  return level == Precedence::Equality || level == Precedence::Relation;
}

bool isBitwise(Precedence level) {
  return level >= Precedence::BitOr && level <= Precedence::BitAnd;
}

std::string parenthesised(const std::string &text) {
  return "(" + aligned(text) + ")";
}

std::string atLeast(Precedence level, const Phrase &operand) {
  return operand.precedence < level ? parenthesised(operand.text) : operand.text;
}

/// The parentheses that precedence makes needless, but readers and `-Wall` want.
bool isConfusing(Precedence outer, const Phrase &operand) {
  const Precedence inner = operand.precedence;
  if ((isBitwise(outer) || isComparison(outer)) && operand.text.starts_with('!'))
    return true;
  if (isBitwise(outer) || outer == Precedence::Shift)
    return inner != outer && inner < Precedence::Prefix;
  if (isComparison(outer))
    return isComparison(inner);
  return outer == Precedence::Or && inner == Precedence::And;
}

Phrase infix(const Phrase &left, const Operator &op, const Phrase &right) {
  const Precedence level = op.precedence;
  std::string leftText = aligned(left.text);
  if (left.precedence < level || isConfusing(level, left))
    leftText = parenthesised(left.text);
  else if (left.precedence == level)
    leftText = left.text;
  const bool enclosesRight = right.precedence <= level || isConfusing(level, right);
  return {leftText + " " + op.spelling + softSpace +
              (enclosesRight ? parenthesised(right.text) : aligned(right.text)),
          level};
}

Phrase number(const std::string &text) {
  return {text, text.starts_with('-') ? Precedence::Prefix : Precedence::Postfix};
}

Phrase integerLiteral(int64_t value, const Type &type) {
  if (!type->isInteger() || type->bits < 32)
    return number(std::to_string(value));
  const bool isLong = type->bits == 64;
  if (!type->isSigned) {
    const uint64_t magnitude = isLong ? value : static_cast<uint32_t>(value);
    return {std::to_string(magnitude) + (isLong ? "ul" : "u")};
  }
  const std::string suffix = isLong ? "L" : "";
  // The magnitude of the least value has a wider type, or none.
  if (value == (isLong ? INT64_MIN : INT32_MIN))
    return {std::to_string(value + 1) + suffix + " - 1", Precedence::Sum};
  return number(std::to_string(value) + suffix);
}

bool hasRunTimeSize(const Type &type) {
  return type->isArray() && !constantBytes(type);
}

Expr widened(const Expr &count) {
  const std::optional<int64_t> value = constantValue(count);
  return value ? constant(*value, longType()) : convert(count, longType());
}

/// `count` objects of `type`, in units of its largest part that has a constant size.
Expr inFlatUnits(Expr count, Type type) {
  for (; hasRunTimeSize(type) && constantValue(count) != 0; type = type->element) {
    const Expr extent = widened(type->extent);
    count = constantValue(count) == 1 ? extent : multiply(widened(count), extent);
  }
  return count;
}

/// Joins the subscripts that select among rows of a run-time length.
Index joinSubscripts(const Index &access) {
  const auto *row = access.base->as<Index>();
  if (!row || !hasRunTimeSize(access.base->type))
    return access;
  const Index outer = joinSubscripts(*row);
  if (constantValue(outer.index) == 0)
    return {outer.base, access.index};
  const Expr extent = widened(access.base->type->extent);
  const Expr start =
      constantValue(outer.index) == 1 ? extent : multiply(widened(outer.index), extent);
  if (constantValue(access.index) == 0)
    return {outer.base, start};
  return {outer.base, add(start, widened(access.index))};
}

Index flattened(const Expr &element) {
  const Index joined = joinSubscripts(*element->as<Index>());
  return {joined.base, inFlatUnits(joined.index, element->type)};
}

Type flatElement(Type type) {
  while (hasRunTimeSize(type))
    type = type->element;
  return type;
}

std::string integerName(const Type &type) {
  if (type->bits == 8)
    return type->isSigned ? "signed char" : "unsigned char";
  if (type->bits == 32)
    return type->isSigned ? "int" : "unsigned";
  return std::string(type->isSigned ? "" : "unsigned ") + (type->bits == 16 ? "short" : "long");
}

} // namespace

Phrase Printer::floatingLiteral(double value, const Type &type) {
  const std::string suffix = type->bits == 32 ? "f" : "";
  const std::string sign = std::signbit(value) ? "-" : "";
  if (std::isnan(value))
    return number(sign + "__builtin_nan" + suffix + "(\"\")");
  if (std::isinf(value))
    return number(sign + "__builtin_huge_val" + suffix + "()");
  char digits[32];
  char *end = type->bits == 32
                  ? std::to_chars(digits, std::end(digits), static_cast<float>(value)).ptr
                  : std::to_chars(digits, std::end(digits), value).ptr;
  std::string text(digits, end);
  if (text.find_first_of(".e") == std::string::npos)
    text += ".0";
  return number(text + suffix);
}

std::string Printer::declarator(const Type &type, const std::string &name) {
  const std::string rest = name.empty() || name.starts_with('[') ? name : " " + name;
  switch (type->kind) {
  case TypeNode::Kind::Void:
    return "void" + rest;
  case TypeNode::Kind::Bool:
    return style.boolName + rest;
  case TypeNode::Kind::Integer:
    return integerName(type) + rest;
  case TypeNode::Kind::Floating:
    return (type->bits == 32 ? "float" : "double") + rest;
  case TypeNode::Kind::Record:
    return (type->record->isUnion ? "union " : "struct ") + recordName(type->record) + rest;
  case TypeNode::Kind::Pointer: {
    const Type target = style.flattensArrays ? flatElement(type->element) : type->element;
    return declarator(target, target->isArray() ? "(*" + name + ")" : "*" + name);
  }
  case TypeNode::Kind::Array: {
    const bool flattens = style.flattensArrays;
    const Expr extent = flattens ? inFlatUnits(type->extent, type->element) : type->extent;
    return declarator(flattens ? flatElement(type->element) : type->element,
                      name + "[" + exact(implied::byValue(extent)) + "]");
  }
  }
  internalError("a type of no known kind");
}

std::string Printer::exact(const Expr &expr) {
  return aligned(unpromoted(expr).text);
}

/// For where C++ sees the declared type of a bit-field: in `?:`, in braces, and among overloads.
Phrase Printer::unpromoted(const Expr &expr) {
  const Expr read = implied::withBitFieldPromoted(expr);
  const auto *field = read->as<Member>();
  if (field && !sameType(read->type, field->base->type->record->fields[field->field].type))
    return cast(read->type, bare(read));
  return bare(read);
}

std::string Printer::assigned(const Expr &expr, bool toConstPointer) {
  if (expr->type->isPointer() && !toConstPointer && pointsToConst(expr))
    return cast(expr->type, phrase(expr), spaceOf(expr)).text;
  const Expr value = implied::byAssignment(expr);
  if (const auto *axis = value->as<Coordinate>())
    return coordinate(*axis).text;
  return aligned(phrase(value).text);
}

std::string Printer::initialValue(const Expr &expr, bool toConstPointer) {
  const auto *values = expr->as<Aggregate>();
  return values ? aligned(aggregate(*values, expr->type).text) : assigned(expr, toConstPointer);
}

std::string Printer::condition(const Expr &expr) {
  return aligned(phrase(implied::byValue(expr)).text);
}

std::vector<std::string> Printer::arguments(const Function &callee,
                                            const std::vector<Expr> &values) {
  std::vector<std::string> texts;
  for (const auto &[parameter, value] : llvm::zip_equal(callee.parameters, values)) {
    // The callee flattens rows whose length only the caller knows to be constant.
    const Type &type = parameter.variable->type;
    const bool isFlattened =
        style.flattensArrays && type->isPointer() && declarator(type) != declarator(value->type);
    texts.push_back(isFlattened ? cast(type, phrase(value), spaceOf(value)).text
                                : assigned(value, parameter.isReadOnly));
  }
  return texts;
}

Phrase Printer::call(const std::string &callee, const std::vector<std::string> &arguments) {
  return {callee + "(" + commaSeparated(arguments) + ")"};
}

Phrase Printer::phrase(const Expr &expr) {
  return bare(implied::withBitFieldPromoted(expr));
}

Phrase Printer::bare(const Expr &expr) {
  if (const auto *integer = expr->as<IntegerConstant>())
    return expr->type->isPointer() ? nullPointer(expr) : integerLiteral(integer->value, expr->type);
  if (const auto *floating = expr->as<FloatingConstant>())
    return floatingLiteral(floating->value, expr->type);
  if (const auto *use = expr->as<Reference>())
    return {nameOf(use->variable)};
  if (expr->is<Index>())
    return element(expr);
  if (const auto *access = expr->as<Member>())
    return member(*access);
  if (expr->is<AddressOf>())
    return address(expr);
  if (const auto *operation = expr->as<Unary>())
    return unary(*operation);
  if (const auto *operation = expr->as<Binary>())
    return binary(*operation);
  if (const auto *choice = expr->as<Select>())
    return select(*choice);
  if (expr->is<Convert>())
    return conversion(expr);
  if (const auto *math = expr->as<MathCall>())
    return mathCall(*math, expr->type);
  if (const auto *helper = expr->as<Call>())
    return call(functionName(helper->callee), arguments(*helper->callee, helper->arguments));
  if (const auto *values = expr->as<Aggregate>())
    return expr->type->isRecord() ? recordLiteral(expr->type, aggregate(*values, expr->type))
                                  : aggregate(*values, expr->type);
  if (const auto *span = expr->as<BlockSpan>())
    return call("BS", {span->loop});
  if (const auto *query = expr->as<GridQuery>()) {
    static const char *const names[] = {"RankInBlock", "RankInGrid", "BlockId", "BlockSize",
                                        "SetsApply"};
    return call(names[static_cast<size_t>(query->of)], {query->loop});
  }
  if (const auto *axis = expr->as<Coordinate>())
    return style.flattensArrays ? cast(intType(), coordinate(*axis)) : coordinate(*axis);
  if (const auto *exchange = expr->as<Shuffle>())
    return shuffle(*exchange);
  return bufferBytes(*expr->as<BufferBytes>());
}

Phrase Printer::cast(const Type &type, const Phrase &operand, const std::string &qualifiers) {
  return {"(" + qualifiers + declarator(type) + ")" + atLeast(Precedence::Prefix, operand),
          Precedence::Prefix};
}

std::string Printer::qualifiersOf(const Expr &pointer) {
  return spaceOf(pointer) + (pointsToConst(pointer) ? "const " : "");
}

Phrase Printer::conversion(const Expr &expr) {
  const Expr &operand = expr->as<Convert>()->operand;
  if (const auto *axis = operand->as<Coordinate>())
    return cast(expr->type, coordinate(*axis));
  // Flattening makes some pointer types one.
  if (expr->type->isPointer() && declarator(expr->type) == declarator(operand->type))
    return phrase(operand);
  return cast(expr->type, phrase(operand), expr->type->isPointer() ? qualifiersOf(expr) : "");
}

Phrase Printer::unary(const Unary &operation) {
  const bool isNot = operation.op == UnaryOp::Not;
  const Phrase operand =
      phrase(isNot ? implied::byValue(operation.operand) : implied::byPromotion(operation.operand));
  const std::string text = operand.text.starts_with('-') ? parenthesised(operand.text)
                                                         : atLeast(Precedence::Prefix, operand);
  return {(isNot ? "!" : operation.op == UnaryOp::Negate ? "-" : "~") + text, Precedence::Prefix};
}

Phrase Printer::binary(const Binary &operation) {
  const Operator op = operatorFor(operation.op);
  if (op.precedence == Precedence::Postfix)
    return helperOperation(operation);
  std::pair<Expr, Expr> operands;
  if (op.precedence == Precedence::And || op.precedence == Precedence::Or)
    operands = {implied::byValue(operation.left), implied::byValue(operation.right)};
  else if (op.precedence == Precedence::Shift)
    operands = {implied::byPromotion(operation.left), implied::byValue(operation.right)};
  else
    operands = implied::byBalancing(operation.left, operation.right, isComparison(op.precedence));
  const Phrase left = phrase(operands.first);
  const Phrase result = infix(left, op, phrase(operands.second));

  const Type &type = operation.left->type;
  if (style.flattensArrays && operation.op == BinaryOp::Subtract && type->isPointer() &&
      hasRunTimeSize(type->element))
    return infix(result, operatorFor(BinaryOp::Divide),
                 phrase(inFlatUnits(constant(1), type->element)));
  return result;
}

Phrase Printer::select(const Select &choice) {
  const auto [whenTrue, whenFalse] = implied::byBalancing(choice.whenTrue, choice.whenFalse, true);
  std::string text = aligned(atLeast(Precedence::Or, phrase(implied::byValue(choice.condition))));
  text += softSpace + std::string("? ") + aligned(atLeast(Precedence::Or, unpromoted(whenTrue)));
  text += softSpace + std::string(": ") +
          (whenFalse->is<Select>() ? phrase(whenFalse).text : exact(whenFalse));
  return {text, Precedence::Conditional};
}

Phrase Printer::element(const Expr &expr) {
  const Index access = style.flattensArrays ? flattened(expr) : *expr->as<Index>();
  // `(&a[0][0])[k]` may leave its row, which a compiler takes `a[0][k]` never to do.
  const auto *address = access.base->as<AddressOf>();
  const std::string base =
      address ? parenthesised("&" + atLeast(Precedence::Prefix, bare(address->place)))
              : atLeast(Precedence::Postfix, bare(access.base));
  const auto *axis = access.index->as<Coordinate>();
  return {base + "[" + (axis ? coordinate(*axis).text : exact(implied::byValue(access.index))) +
          "]"};
}

Phrase Printer::member(const Member &access) {
  const std::string field = fieldName(*access.base->type->record, access.field);
  const auto *pointee = access.base->as<Index>();
  if (pointee && pointee->base->type->isPointer() && constantValue(pointee->index) == 0)
    return {atLeast(Precedence::Postfix, bare(pointee->base)) + "->" + field};
  return {atLeast(Precedence::Postfix, bare(access.base)) + "." + field};
}

Phrase Printer::address(const Expr &expr) {
  const Expr &place = expr->as<AddressOf>()->place;
  if (place->is<Index>()) {
    const Index access = style.flattensArrays ? flattened(place) : *place->as<Index>();
    if (constantValue(access.index) == 0)
      return bare(access.base);
  }
  // The array may have become a parameter, whose address is another thing.
  if (style.flattensArrays && place->is<Reference>() && place->type->isArray())
    return cast(expr->type, bare(place), qualifiersOf(expr));
  return {"&" + atLeast(Precedence::Prefix, bare(place)), Precedence::Prefix};
}

Phrase Printer::aggregate(const Aggregate &values, const Type &type) {
  std::vector<std::string> texts;
  for (size_t position = 0; position < values.elements.size(); ++position) {
    const Expr &value = values.elements[position];
    if (type->isRecord() && type->record->fields[position].name.empty())
      continue;
    // C++ implies no narrowing between braces.
    const bool mayBeImplied = value->type->isPointer() || value->is<IntegerConstant>();
    texts.push_back(mayBeImplied || value->is<Aggregate>() ? initialValue(value) : exact(value));
  }
  return {"{" + commaSeparated(texts) + "}"};
}

Phrase Printer::helperOperation(const Binary &operation) {
  return call(operatorFor(operation.op).spelling, {exact(operation.left), exact(operation.right)});
}

Phrase Printer::mathCall(const MathCall &math, const Type &) {
  std::vector<std::string> texts;
  for (const Expr &argument : math.arguments)
    texts.push_back(exact(argument));
  return call(math.name, texts);
}

Phrase Printer::coordinate(const Coordinate &coordinate) {
  static const std::string names[] = {"threadIdx.", "blockIdx.", "gridDim."};
  return {names[static_cast<size_t>(coordinate.of)] + "xyz"[coordinate.axis]};
}

Phrase Printer::shuffle(const Shuffle &exchange) {
  return call("__shfl_xor_sync", {"0xffffffff", exact(exchange.value), exact(exchange.mask)});
}

Phrase Printer::bufferBytes(const BufferBytes &bytes) {
  return call(bytes.isStart ? "buffer_start" : "buffer_bytes", {std::to_string(bytes.parameter)});
}

std::optional<std::string> Printer::compoundAssignment(const Assign &assign) {
  BinaryOp op = BinaryOp::Add;
  Expr amount;
  if (const auto *pointer = assign.value->as<AddressOf>()) {
    const auto *stepped = pointer->place->as<Index>();
    if (!stepped || !sameExpr(stepped->base, assign.place))
      return std::nullopt;
    amount =
        implied::byValue(style.flattensArrays ? flattened(pointer->place).index : stepped->index);
  } else {
    const auto *narrowing = assign.value->as<Convert>();
    const auto *operation = (narrowing ? narrowing->operand : assign.value)->as<Binary>();
    if (!operation)
      return std::nullopt;
    op = operation->op;
    const Precedence level = operatorFor(op).precedence;
    if (isBitwise(level) || (level >= Precedence::Shift && level <= Precedence::Product))
      amount = implied::byCompoundAssignment(assign.place, *operation);
  }
  if (!amount)
    return std::nullopt;

  const std::string place = bare(assign.place).text;
  const std::optional<int64_t> step = constantValue(amount);
  if ((op == BinaryOp::Add || op == BinaryOp::Subtract) && amount->type->isSigned &&
      (step == 1 || step == -1))
    return place + ((op == BinaryOp::Add) == (step == 1) ? "++" : "--");
  return place + " " + operatorFor(op).spelling + "=" + softSpace + exact(amount);
}

std::string Printer::effect(const Stmt &stmt) {
  if (const auto *evaluate = stmt->as<Evaluate>())
    return exact(evaluate->call);
  const Assign &assign = *stmt->as<Assign>();
  if (std::optional<std::string> compound = compoundAssignment(assign))
    return *compound;
  const std::string place = bare(assign.place).text;
  return place + " =" + softSpace + assigned(assign.value);
}

} // namespace hmppc::ir
