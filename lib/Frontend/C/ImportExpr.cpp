#include "Importer.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Walk.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>

namespace hmppc::frontend {

using llvm::dyn_cast;
using llvm::isa;

namespace {

ir::BinaryOp operatorFor(clang::BinaryOperatorKind kind) {
  using enum ir::BinaryOp;
  using namespace clang;
  static const std::map<BinaryOperatorKind, ir::BinaryOp> operators = {
      {BO_Add, Add},       {BO_Sub, Subtract},    {BO_Mul, Multiply},   {BO_Div, Divide},
      {BO_Rem, Remainder}, {BO_Shl, ShiftLeft},   {BO_Shr, ShiftRight}, {BO_And, BitAnd},
      {BO_Or, BitOr},      {BO_Xor, BitXor},      {BO_LT, Less},        {BO_LE, LessEqual},
      {BO_GT, Greater},    {BO_GE, GreaterEqual}, {BO_EQ, Equal},       {BO_NE, NotEqual},
      {BO_LAnd, And},      {BO_LOr, Or}};
  return operators.at(kind);
}

ir::Expr bytesOf(const ir::Type &type) {
  const ir::Type size = ir::integerType(64, false);
  if (const std::optional<uint64_t> bytes = ir::constantBytes(type))
    return ir::constant(*bytes, size);
  return ir::multiply(ir::convert(type->extent, size), bytesOf(type->element));
}

/// Whether a conversion of C++ only spells out that C takes any number for a truth.
bool isImpliedTest(const clang::CastExpr &cast) {
  return isa<clang::ImplicitCastExpr>(cast) && cast.getType()->isBooleanType() &&
         !cast.getSubExpr()->getType()->isBooleanType() &&
         !cast.getSubExpr()->getType()->isAnyComplexType();
}

} // namespace

ir::Expr FunctionImporter::operate(ir::BinaryOp op, const ir::Expr &left, const ir::Expr &right,
                                   const Location &location) {
  if (left->type->isComplex() || right->type->isComplex())
    return complexArithmetic(op, left, right, location);
  const bool moves = op == ir::BinaryOp::Add || op == ir::BinaryOp::Subtract;
  if (!moves && left->type->isPointer() != right->type->isPointer())
    refuse(location, "a pointer is compared with a number", "compare two pointers, or indices");
  // GNU C steps a pointer to `void` by bytes.
  auto stepping = [&](const ir::Expr &operand) {
    const bool isVoid = moves && operand->type->isPointer() && operand->type->element->isVoid();
    return isVoid ? coerce(operand, ir::pointerTo(ir::integerType(8, false))) : operand;
  };
  return arithmetic(op, stepping(left), stepping(right), location);
}

bool FunctionImporter::isPrivateVariable(const ir::Expr &target) const {
  const ir::Variable named = ir::referencedVariable(target);
  return named && !aliases.addressTaken.contains(named) && !fileScopeCopies.contains(named);
}

bool FunctionImporter::isFixed(const ir::Expr &expr) const {
  return isOverVariablesOnly(expr) &&
         llvm::all_of(ir::freeVariables(expr),
                      [&](const ir::Variable &used) { return fixed.contains(used); });
}

ir::Expr FunctionImporter::folded(const clang::Expr &source) {
  clang::Expr::EvalResult result;
  if (!source.getType()->isArithmeticType() && !source.getType()->isEnumeralType())
    return nullptr;
  if (!source.EvaluateAsRValue(result, context) || result.HasSideEffects ||
      result.HasUndefinedBehavior)
    return nullptr;
  const Location location = at(source.getExprLoc());
  const ir::Type resultType = type(source.getType(), location);
  auto floating = [&](const llvm::APFloat &number) {
    const ir::Type part = resultType->isComplex() ? resultType->record->fields[0].type : resultType;
    return ir::makeExpr(part, ir::FloatingConstant{number.convertToDouble()}, location);
  };
  if (result.Val.isFloat())
    return floating(result.Val.getFloat());
  if (result.Val.isComplexFloat())
    return complexOf(floating(result.Val.getComplexFloatReal()),
                     floating(result.Val.getComplexFloatImag()));
  if (!result.Val.isInt())
    return nullptr;
  const auto bits = static_cast<int64_t>(result.Val.getInt().extOrTrunc(64).getZExtValue());
  return ir::makeExpr(resultType, ir::IntegerConstant{bits}, location);
}

ir::Expr FunctionImporter::fullValue(const clang::Expr &source) {
  return out.sequenceValue([&] { return value(source); });
}

ir::Expr FunctionImporter::condition(const clang::Expr &source) {
  const auto *conversion = dyn_cast<clang::CastExpr>(source.IgnoreParens());
  const ir::Expr tested =
      value(conversion && isImpliedTest(*conversion) ? *conversion->getSubExpr() : source);
  return tested->type->isComplex() ? converted(tested, ir::boolType()) : tested;
}

ir::Expr FunctionImporter::fullCondition(const clang::Expr &source) {
  return out.sequenceValue([&] { return condition(source); });
}

ir::Expr FunctionImporter::alignedAddress(const ir::Expr &object) {
  if (isMisaligned(object))
    refuse(object->location, "a pointer into a packed struct may be misaligned",
           "copy the member to a variable, or subscript it in place");
  return ir::addressOf(object);
}

ir::Expr FunctionImporter::address(const clang::Expr &source) {
  const ir::Expr target = place(source);
  if (!source.getType()->isArrayType() || !target->type->isPointer())
    return alignedAddress(target);
  // An array from outside has become a pointer to its first row.
  return coerce(target, ir::pointerTo(type(source.getType(), target->location)));
}

ir::Expr FunctionImporter::value(const clang::Expr &written) {
  const clang::Expr &source = *written.IgnoreParens();
  if (ir::Expr constant = folded(source))
    return constant;
  const Location location = at(source.getExprLoc());
  if (!source.getType()->isPointerType() && !source.getType()->isArrayType())
    type(source.getType(), location);

  if (ir::Expr replaced = valueWithoutPointers(source))
    return replaced;
  if (const auto *conversion = dyn_cast<clang::CastExpr>(&source))
    return cast(*conversion);
  if (const auto *operation = dyn_cast<clang::UnaryOperator>(&source))
    return unary(*operation);
  if (const auto *operation = dyn_cast<clang::BinaryOperator>(&source))
    return binary(*operation);
  if (const auto *choice = dyn_cast<clang::AbstractConditionalOperator>(&source))
    return conditional(*choice);
  if (const auto *invocation = dyn_cast<clang::CallExpr>(&source))
    return call(*invocation, true);
  if (const auto *block = dyn_cast<clang::StmtExpr>(&source))
    return compound(*block->getSubStmt(), true);
  if (const auto *opaque = dyn_cast<clang::OpaqueValueExpr>(&source))
    return opaqueValues.at(opaque);
  if (ir::Expr result = cxxValue(source))
    return result;
  if (const auto *trait = dyn_cast<clang::UnaryExprOrTypeTraitExpr>(&source);
      trait && trait->getKind() == clang::UETT_SizeOf) {
    if (!trait->isArgumentType())
      discard(*trait->getArgumentExpr());
    return bytesOf(type(trait->getTypeOfArgument(), location));
  }
  if (source.isGLValue() || isa<clang::MemberExpr>(source))
    return place(source);
  refuseConstruct(source, location);
}

ir::Expr FunctionImporter::place(const clang::Expr &written) {
  const clang::Expr &source = *written.IgnoreParens();
  const Location location = at(source.getBeginLoc());
  if (const auto *name = dyn_cast<clang::DeclRefExpr>(&source)) {
    if (const auto *declared = dyn_cast<clang::VarDecl>(name->getDecl()))
      return variable(*declared, location);
  } else if (const auto *element = dyn_cast<clang::ArraySubscriptExpr>(&source)) {
    const auto *decay = dyn_cast<clang::CastExpr>(element->getBase()->IgnoreParens());
    const bool isArray = decay && decay->getCastKind() == clang::CK_ArrayToPointerDecay;
    const ir::Expr base = isArray ? place(*decay->getSubExpr()) : value(*element->getBase());
    if (!base->type->element->isVoid())
      return ir::index(base, value(*element->getIdx()), location);
  } else if (const auto *member = dyn_cast<clang::MemberExpr>(&source)) {
    if (const auto *ofClass = dyn_cast<clang::VarDecl>(member->getMemberDecl()))
      return variable(*ofClass, location);
    const ir::Expr own = partFor(*member);
    return own ? own : fieldOf(*member);
  } else if (const auto *operation = dyn_cast<clang::UnaryOperator>(&source)) {
    if (operation->getOpcode() == clang::UO_Deref)
      return ir::index(value(*operation->getSubExpr()), ir::constant(0), location);
    const bool isImaginary = operation->getOpcode() == clang::UO_Imag;
    if (operation->getOpcode() == clang::UO_Real || isImaginary) {
      const ir::Expr number = place(*operation->getSubExpr());
      return number->type->isComplex() ? memberOf(number, isImaginary, location) : number;
    }
  } else if (const auto *predefined = dyn_cast<clang::PredefinedExpr>(&source)) {
    return place(*predefined->getFunctionName());
  } else if (const auto *made = dyn_cast<clang::MaterializeTemporaryExpr>(&source)) {
    return temporary(value(*made->getSubExpr()), type(source.getType(), location));
  } else if (isa<clang::CompoundLiteralExpr, clang::StringLiteral>(source)) {
    const auto *literal = dyn_cast<clang::CompoundLiteralExpr>(&source);
    const ir::Variable object =
        ir::makeVariable("literal", type(source.getType(), location), location);
    aliases.addressTaken.insert(object);
    if (literal) {
      initialise(object, *literal->getInitializer(), location);
    } else if (imported.function.result->isPointer()) {
      refuse(location, "the address of a string may outlive the call",
             "keep the string in an array at file scope");
    } else {
      ir::append(prologue, out.collect([&] { initialise(object, source, location); }));
    }
    return ir::reference(object, location);
  }
  if (ir::Expr result = cxxPlace(source))
    return result;
  type(source.getType(), location);
  refuseConstruct(source, location);
}

ir::Expr FunctionImporter::fieldOf(const clang::MemberExpr &member) {
  const Location location = at(member.getBeginLoc());
  const clang::Expr &base = *member.getBase();
  ir::Expr record = context.getLangOpts().CPlusPlus && base.isGLValue() ? place(base) : value(base);
  if (member.isArrow())
    record = ir::index(record, ir::constant(0), location);
  else if (member.getBase()->isPRValue())
    record = out.hold("record", record);
  const auto *field = llvm::cast<clang::FieldDecl>(member.getMemberDecl());
  return memberOf(record, field->getFieldIndex(), location);
}

void FunctionImporter::discard(const clang::Expr &written) {
  const clang::Expr &source = *written.IgnoreParens();
  const auto *block = dyn_cast<clang::StmtExpr>(&source);
  const auto *prefixed = dyn_cast<clang::UnaryOperator>(&source);
  const auto *operation = dyn_cast<clang::BinaryOperator>(&source);
  auto branchOn = [&](const clang::Expr &test, const clang::Expr *whenTrue,
                      const clang::Expr *whenFalse) {
    const ir::Expr condition = fullCondition(test);
    auto effectsOf = [&](const clang::Expr *arm, bool truth) {
      const bool isDead =
          !arm || (ir::constantValue(condition) && (*ir::constantValue(condition) != 0) != truth);
      return isDead ? ir::Block() : out.collect([&] { discard(*arm); });
    };
    ir::Block first = effectsOf(whenTrue, true);
    out.emit(ir::guard(condition, std::move(first), effectsOf(whenFalse, false)));
  };

  if (block) {
    compound(*block->getSubStmt());
  } else if (prefixed && prefixed->isIncrementDecrementOp()) {
    increment(*prefixed, false);
  } else if (operation && operation->isAssignmentOp()) {
    assignment(*operation, false);
  } else if (operation && operation->isCommaOp()) {
    out.sequence([&] { discard(*operation->getLHS()); });
    discard(*operation->getRHS());
  } else if (operation && operation->isLogicalOp()) {
    const bool isAnd = operation->getOpcode() == clang::BO_LAnd;
    const clang::Expr *right = operation->getRHS();
    branchOn(*operation->getLHS(), isAnd ? right : nullptr, isAnd ? nullptr : right);
  } else if (const auto *choice = dyn_cast<clang::ConditionalOperator>(&source)) {
    branchOn(*choice->getCond(), choice->getTrueExpr(), choice->getFalseExpr());
  } else if (const auto *invocation = dyn_cast<clang::CallExpr>(&source)) {
    call(*invocation, false);
  } else if (const auto *conversion = dyn_cast<clang::CastExpr>(&source)) {
    discard(*conversion->getSubExpr());
  } else if (const auto *wrapper = dyn_cast<clang::FullExpr>(&source)) {
    discard(*wrapper->getSubExpr());
  } else if (source.HasSideEffects(context)) {
    if (source.getType()->isVoidType())
      refuseConstruct(source, at(source.getExprLoc()));
    value(source);
  }
}

ir::Expr FunctionImporter::cast(const clang::CastExpr &source) {
  const Location location = at(source.getBeginLoc());
  const clang::Expr &operand = *source.getSubExpr();
  switch (source.getCastKind()) {
  case clang::CK_LValueToRValue:
    return isComputedPlace(operand) ? value(operand) : place(operand);
  case clang::CK_ArrayToPointerDecay: {
    const ir::Expr array = place(operand);
    return array->type->isPointer()
               ? array
               : alignedAddress(ir::index(array, ir::constant(0), array->location));
  }
  case clang::CK_ConstructorConversion:
    return value(operand);
  case clang::CK_NullToPointer:
    return zeroOf(isa<clang::ExplicitCastExpr>(source) ? type(source.getType(), location)
                                                       : ir::pointerTo(ir::voidType()));
  case clang::CK_NoOp:
  case clang::CK_BitCast:
    // The user of a pointer converts it. Clang's type may have another function's extents.
    if (isa<clang::ImplicitCastExpr>(source))
      return value(operand);
    [[fallthrough]];
  case clang::CK_IntegralCast:
  case clang::CK_IntegralToBoolean:
  case clang::CK_IntegralToFloating:
  case clang::CK_FloatingCast:
  case clang::CK_FloatingToBoolean:
  case clang::CK_FloatingToIntegral:
  case clang::CK_FloatingRealToComplex:
  case clang::CK_FloatingComplexCast:
  case clang::CK_FloatingComplexToReal:
  case clang::CK_FloatingComplexToBoolean:
  case clang::CK_PointerToBoolean: {
    const ir::Type target = type(source.getType(), location);
    return converted(value(operand), target);
  }
  case clang::CK_IntegralComplexToFloatingComplex:
    if (const auto *widening = dyn_cast<clang::CastExpr>(&operand);
        widening && widening->getCastKind() == clang::CK_IntegralRealToComplex)
      return converted(value(*widening->getSubExpr()), type(source.getType(), location));
    refuseType(operand.getType(), context, location);
  case clang::CK_PointerToIntegral:
  case clang::CK_IntegralToPointer:
    refuse(location, "a conversion between a pointer and an integer would expose device addresses",
           "compute with indices, or subtract two pointers into one array");
  default:
    type(operand.getType(), location);
    refuse(location,
           "this kind of conversion (" + llvm::Twine(source.getCastKindName()) +
               ") cannot run on a device",
           "write it in standard C");
  }
}

ir::Expr FunctionImporter::unary(const clang::UnaryOperator &source) {
  const Location location = at(source.getExprLoc());
  const clang::Expr &operand = *source.getSubExpr();
  if (operand.getType()->isAnyComplexType() &&
      (source.getOpcode() == clang::UO_Minus || source.getOpcode() == clang::UO_Not)) {
    const auto [real, imaginary] = partsOf(value(operand));
    return complexOf(source.getOpcode() == clang::UO_Minus ? negated(real) : real,
                     negated(imaginary));
  }
  auto apply = [&](ir::UnaryOp op) {
    const ir::Type result = type(source.getType(), location);
    return ir::makeExpr(result, ir::Unary{op, coerce(value(operand), result)}, location);
  };
  switch (source.getOpcode()) {
  case clang::UO_Plus:
    return value(operand);
  case clang::UO_Minus:
    return apply(ir::UnaryOp::Negate);
  case clang::UO_Not:
    return apply(ir::UnaryOp::BitNot);
  case clang::UO_LNot:
    return ir::makeExpr(ir::intType(), ir::Unary{ir::UnaryOp::Not, condition(operand)}, location);
  case clang::UO_Real:
    return partsOf(value(operand)).real;
  case clang::UO_Imag:
    return partsOf(value(operand)).imaginary;
  case clang::UO_AddrOf:
    return address(operand);
  default:
    return source.isIncrementDecrementOp() ? increment(source, true) : place(source);
  }
}

ir::Expr FunctionImporter::increment(const clang::UnaryOperator &source, bool isUsed) {
  const Location location = at(source.getBeginLoc());
  const ir::BinaryOp op = source.isIncrementOp() ? ir::BinaryOp::Add : ir::BinaryOp::Subtract;
  const ir::Expr target = assignedPlace(*source.getSubExpr());
  auto stepped = [&](const ir::Expr &old) { return operate(op, old, ir::constant(1), location); };
  if (!isUsed || source.isPrefix())
    return store(target, stepped(target), isUsed, location);
  if (isPrivateVariable(target)) {
    out.defer(ir::assign(target, stepped(target), location));
    return target;
  }
  const ir::Expr old = out.hold("old", target);
  out.store(target, stepped(old), location);
  return old;
}

ir::Expr FunctionImporter::assignment(const clang::BinaryOperator &source, bool isUsed) {
  const Location location = at(source.getBeginLoc());
  if (assignsHostAddress(source) && !isUsed)
    return nullptr;
  // C++ finishes the right side first.
  ir::Expr stored;
  if (context.getLangOpts().CPlusPlus &&
      (source.getLHS()->HasSideEffects(context) || source.getRHS()->HasSideEffects(context))) {
    stored = fullValue(*source.getRHS());
    if (source.getLHS()->HasSideEffects(context))
      stored = out.hold("value", stored);
  }
  const ir::Expr target = assignedPlace(*source.getLHS());
  if (!stored)
    stored = value(*source.getRHS());
  if (const auto *update = dyn_cast<clang::CompoundAssignOperator>(&source)) {
    const ir::BinaryOp op =
        operatorFor(clang::BinaryOperator::getOpForCompoundAssignment(source.getOpcode()));
    // A real target stays real beside a complex operand.
    const ir::Expr old =
        target->type->isPointer() || update->getComputationResultType()->isAnyComplexType()
            ? target
            : ir::convert(target, type(update->getComputationLHSType(), location));
    stored = operate(op, old, stored, at(source.getExprLoc()));
  }
  if (!isUsed && accumulateParts(target, stored, location))
    return nullptr;
  return store(target, converted(stored, target->type), isUsed, location);
}

ir::Expr FunctionImporter::store(const ir::Expr &target, const ir::Expr &stored, bool isUsed,
                                 const Location &location) {
  if (!isUsed || isPrivateVariable(target)) {
    out.store(target, stored, location);
    return isUsed ? target : nullptr;
  }
  const auto *member = target->as<ir::Member>();
  if (member && member->base->type->record->fields[member->field].bitWidth) {
    out.store(target, stored, location);
    return out.hold("value", target);
  }
  const ir::Expr held = out.hold("value", coerce(stored, target->type));
  out.store(target, held, location);
  return held;
}

ir::Expr FunctionImporter::binary(const clang::BinaryOperator &source) {
  if (source.isAssignmentOp())
    return assignment(source, true);
  if (source.isCommaOp()) {
    out.sequence([&] { discard(*source.getLHS()); });
    return value(*source.getRHS());
  }
  const Location location = at(source.getExprLoc());
  if (source.isPtrMemOp() || source.getOpcode() == clang::BO_Cmp)
    refuseConstruct(source, location);
  const ir::BinaryOp op = operatorFor(source.getOpcode());
  if (source.isLogicalOp())
    return out.shortCircuit(
        op, fullCondition(*source.getLHS()), [&] { return condition(*source.getRHS()); }, location);
  const ir::Expr left = value(*source.getLHS());
  return operate(op, left, value(*source.getRHS()), location);
}

ir::Expr FunctionImporter::conditional(const clang::AbstractConditionalOperator &source) {
  if (const auto *elvis = dyn_cast<clang::BinaryConditionalOperator>(&source))
    opaqueValues[elvis->getOpaqueValue()] = out.hold("value", fullValue(*elvis->getCommon()));
  const ir::Expr condition = fullCondition(*source.getCond());
  if (const std::optional<int64_t> truth = ir::constantValue(condition))
    return value(*(*truth ? source.getTrueExpr() : source.getFalseExpr()));
  return out.choose(
      condition, [&] { return value(*source.getTrueExpr()); },
      [&] { return value(*source.getFalseExpr()); });
}

} // namespace hmppc::frontend
