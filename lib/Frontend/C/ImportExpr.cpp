#include "ImportMath.h"
#include "Importer.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Walk.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>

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

/// A file-scope array has become a pointer already.
ir::Expr decayed(const ir::Expr &array) {
  if (array->type->isPointer())
    return array;
  return ir::addressOf(ir::index(array, ir::constant(0), array->location));
}

ir::Expr bytesOf(const ir::Type &type) {
  const ir::Type size = ir::integerType(64, false);
  if (const std::optional<uint64_t> bytes = ir::constantBytes(type))
    return ir::constant(*bytes, size);
  return ir::multiply(ir::convert(type->extent, size), bytesOf(type->element));
}

ir::Expr checkedArithmetic(ir::BinaryOp op, const ir::Expr &left, const ir::Expr &right,
                           const Location &location) {
  const bool moves = op == ir::BinaryOp::Add || op == ir::BinaryOp::Subtract;
  for (const ir::Expr &operand : {left, right}) {
    if (moves && operand->type->isPointer() && operand->type->element->isVoid())
      refuse(location, "arithmetic on a pointer to 'void' is not standard C");
  }
  if (!moves && left->type->isPointer() != right->type->isPointer())
    refuse(location, "a pointer is compared with a number");
  return arithmetic(op, left, right, location);
}

bool hasPointer(const std::vector<ir::Expr> &values) {
  return llvm::any_of(values, [](const ir::Expr &value) { return value->type->isPointer(); });
}

std::string whyNoBody(llvm::StringRef name) {
  const std::string call = "the call to '" + name.str() + "' ";
  if (name.ends_with("printf") || name.ends_with("scanf") ||
      llvm::is_contained({"puts", "fputs", "putchar", "fopen", "fread", "fwrite", "fflush"}, name))
    return call + "does input or output";
  if (name.ends_with("alloc") || name.ends_with("alloca") || name == "free")
    return call + "manages memory";
  if (name == "__assert_fail")
    return "'assert' cannot stop the program from a device";
  return call + "has no visible body";
}

} // namespace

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
  if (!source.getType()->isRealType() || !source.EvaluateAsRValue(result, context) ||
      result.HasSideEffects || result.HasUndefinedBehavior)
    return nullptr;
  const Location location = at(source.getExprLoc());
  const ir::Type resultType = type(source.getType(), location);
  if (result.Val.isFloat())
    return ir::makeExpr(resultType, ir::FloatingConstant{result.Val.getFloat().convertToDouble()},
                        location);
  if (!result.Val.isInt())
    return nullptr;
  const auto bits = static_cast<int64_t>(result.Val.getInt().extOrTrunc(64).getZExtValue());
  return ir::makeExpr(resultType, ir::IntegerConstant{bits}, location);
}

ir::Expr FunctionImporter::fullValue(const clang::Expr &source) {
  return out.sequenceValue([&] { return value(source); });
}

ir::Expr FunctionImporter::value(const clang::Expr &written) {
  const clang::Expr &source = *written.IgnoreParens();
  if (ir::Expr constant = folded(source))
    return constant;
  const Location location = at(source.getExprLoc());
  if (!source.getType()->isPointerType() && !source.getType()->isArrayType())
    type(source.getType(), location);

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
  if (const auto *wrapper = dyn_cast<clang::FullExpr>(&source))
    return value(*wrapper->getSubExpr());
  if (const auto *trait = dyn_cast<clang::UnaryExprOrTypeTraitExpr>(&source);
      trait && trait->getKind() == clang::UETT_SizeOf) {
    if (!trait->isArgumentType())
      discard(*trait->getArgumentExpr());
    return bytesOf(type(trait->getTypeOfArgument(), location));
  }
  if (source.isGLValue() || isa<clang::MemberExpr>(source))
    return place(source);
  refuse(location, "this kind of expression (" + llvm::Twine(source.getStmtClassName()) +
                       ") cannot run on a device");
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
    ir::Expr record = value(*member->getBase());
    if (member->isArrow())
      record = ir::index(record, ir::constant(0), location);
    else if (member->getBase()->isPRValue())
      record = out.hold("record", record);
    const auto *field = llvm::cast<clang::FieldDecl>(member->getMemberDecl());
    return memberOf(record, field->getFieldIndex(), location);
  } else if (const auto *operation = dyn_cast<clang::UnaryOperator>(&source)) {
    if (operation->getOpcode() == clang::UO_Deref)
      return ir::index(value(*operation->getSubExpr()), ir::constant(0), location);
  } else if (const auto *temporary = dyn_cast<clang::MaterializeTemporaryExpr>(&source)) {
    const ir::Expr object = out.hold("record", value(*temporary->getSubExpr()));
    aliases.addressTaken.insert(ir::referencedVariable(object));
    return object;
  } else if (isa<clang::CompoundLiteralExpr, clang::StringLiteral>(source)) {
    const auto *literal = dyn_cast<clang::CompoundLiteralExpr>(&source);
    const ir::Variable object =
        ir::makeVariable("literal", type(source.getType(), location), location);
    aliases.addressTaken.insert(object);
    if (literal) {
      initialise(object, *literal->getInitializer(), location);
    } else if (imported.function.result->isPointer()) {
      refuse(location, "the address of a string may outlive the call");
    } else {
      ir::append(prologue, out.collect([&] { initialise(object, source, location); }));
    }
    return ir::reference(object, location);
  }
  type(source.getType(), location);
  refuse(location, "this kind of expression (" + llvm::Twine(source.getStmtClassName()) +
                       ") cannot run on a device");
}

void FunctionImporter::discard(const clang::Expr &written) {
  const clang::Expr &source = *written.IgnoreParens();
  const auto *block = dyn_cast<clang::StmtExpr>(&source);
  const auto *prefixed = dyn_cast<clang::UnaryOperator>(&source);
  const auto *operation = dyn_cast<clang::BinaryOperator>(&source);
  auto branchOn = [&](const clang::Expr &test, const clang::Expr *whenTrue,
                      const clang::Expr *whenFalse) {
    const ir::Expr condition = fullValue(test);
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
  } else if (source.HasSideEffects(context)) {
    if (source.getType()->isVoidType())
      refuse(at(source.getExprLoc()), "this kind of expression cannot run on a device");
    value(source);
  }
}

ir::Expr FunctionImporter::cast(const clang::CastExpr &source) {
  const Location location = at(source.getBeginLoc());
  const clang::Expr &operand = *source.getSubExpr();
  switch (source.getCastKind()) {
  case clang::CK_LValueToRValue:
    return place(operand);
  case clang::CK_ArrayToPointerDecay:
    return decayed(place(operand));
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
  case clang::CK_PointerToBoolean: {
    const ir::Type target = type(source.getType(), location);
    return coerce(value(operand), target);
  }
  case clang::CK_PointerToIntegral:
  case clang::CK_IntegralToPointer:
    refuse(location, "a conversion between a pointer and an integer would expose device addresses");
  default:
    type(operand.getType(), location);
    refuse(location, "this kind of conversion (" + llvm::Twine(source.getCastKindName()) +
                         ") cannot run on a device");
  }
}

ir::Expr FunctionImporter::unary(const clang::UnaryOperator &source) {
  const Location location = at(source.getExprLoc());
  const clang::Expr &operand = *source.getSubExpr();
  auto apply = [&](ir::UnaryOp op) {
    return ir::makeExpr(type(source.getType(), location), ir::Unary{op, value(operand)}, location);
  };
  switch (source.getOpcode()) {
  case clang::UO_Plus:
    return value(operand);
  case clang::UO_Minus:
    return apply(ir::UnaryOp::Negate);
  case clang::UO_Not:
    return apply(ir::UnaryOp::BitNot);
  case clang::UO_LNot:
    return apply(ir::UnaryOp::Not);
  case clang::UO_AddrOf: {
    const ir::Expr target = place(operand);
    const bool isHiddenArray = operand.getType()->isArrayType() && target->type->isPointer();
    return isHiddenArray ? coerce(target, type(source.getType(), location)) : ir::addressOf(target);
  }
  default:
    return source.isIncrementDecrementOp() ? increment(source, true) : place(source);
  }
}

ir::Expr FunctionImporter::increment(const clang::UnaryOperator &source, bool isUsed) {
  const Location location = at(source.getBeginLoc());
  const ir::BinaryOp op = source.isIncrementOp() ? ir::BinaryOp::Add : ir::BinaryOp::Subtract;
  const ir::Expr target = place(*source.getSubExpr());
  auto stepped = [&](const ir::Expr &old) {
    return checkedArithmetic(op, old, ir::constant(1), location);
  };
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
  const ir::Expr target = place(*source.getLHS());
  ir::Expr stored = value(*source.getRHS());
  if (const auto *update = dyn_cast<clang::CompoundAssignOperator>(&source)) {
    const ir::BinaryOp op =
        operatorFor(clang::BinaryOperator::getOpForCompoundAssignment(source.getOpcode()));
    const ir::Expr old = target->type->isPointer()
                             ? target
                             : ir::convert(target, type(update->getComputationLHSType(), location));
    stored = checkedArithmetic(op, old, stored, at(source.getExprLoc()));
  }
  return store(target, stored, isUsed, location);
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
  const ir::BinaryOp op = operatorFor(source.getOpcode());
  if (source.isLogicalOp())
    return out.shortCircuit(
        op, fullValue(*source.getLHS()), [&] { return value(*source.getRHS()); }, location);
  const ir::Expr left = value(*source.getLHS());
  return checkedArithmetic(op, left, value(*source.getRHS()), location);
}

ir::Expr FunctionImporter::conditional(const clang::AbstractConditionalOperator &source) {
  if (const auto *elvis = dyn_cast<clang::BinaryConditionalOperator>(&source))
    opaqueValues[elvis->getOpaqueValue()] = out.hold("value", fullValue(*elvis->getCommon()));
  const ir::Expr condition = fullValue(*source.getCond());
  if (const std::optional<int64_t> truth = ir::constantValue(condition))
    return value(*(*truth ? source.getTrueExpr() : source.getFalseExpr()));
  return out.choose(
      condition, [&] { return value(*source.getTrueExpr()); },
      [&] { return value(*source.getFalseExpr()); });
}

ir::Expr FunctionImporter::call(const clang::CallExpr &source, bool isUsed) {
  const Location location = at(source.getBeginLoc());
  const clang::FunctionDecl *callee = source.getDirectCallee();
  if (!callee)
    refuse(location, "a function pointer cannot be used on a device");
  const std::string name = callee->getNameAsString();
  if (name == "__builtin_expect")
    return value(*source.getArg(0));
  if (name == "__builtin_prefetch" && !source.getArg(0)->HasSideEffects(context))
    return nullptr;

  const clang::FunctionDecl *body = callee->getDefinition();
  const bool isSystem =
      context.getSourceManager().isInSystemHeader((body ? body : callee)->getLocation());
  const bool isMath = isMathFunction(name) && (isSystem || (!body && callee->getBuiltinID() != 0));
  if (!isMath && (!body || (isSystem && !body->isStatic())))
    refuse(location, whyNoBody(name));
  if (!isMath && body->isWeak())
    refuse(location, "'" + name + "' is weak, so another file may replace it");

  // C leaves the order open; this is gcc's.
  std::vector<ir::Expr> arguments(source.getNumArgs());
  for (unsigned position = arguments.size(); position-- > 0;)
    arguments[position] = value(*source.getArg(position));
  const ir::Expr result =
      isMath ? mathCall(name, arguments, location) : helperCall(*body, arguments, location);
  if (!result)
    refuse(location, "the arguments do not suit '" + name + "'");
  if (isMath || !hasPointer(result->as<ir::Call>()->arguments))
    return result;
  if (isUsed)
    return out.perform(name + "_result", result);
  out.emit(ir::makeStmt(ir::Evaluate{result}, location));
  return nullptr;
}

/// Whether a helper's pointer parameters, hidden ones too, will reach different memory.
bool FunctionImporter::areDistinct(const std::vector<ir::Expr> &arguments) const {
  std::set<ir::Variable> objects = {nullptr};
  const std::vector<ir::Parameter> &parameters = imported.function.parameters;
  for (const ir::Parameter &hidden : llvm::drop_begin(parameters, definition.getNumParams()))
    objects.insert(hidden.variable);
  return aliases.parametersAreDistinct && llvm::all_of(arguments, [&](const ir::Expr &argument) {
           return !argument->type->isPointer() ||
                  objects.insert(aliases.objectOf(pointee(argument))).second;
         });
}

ir::Expr FunctionImporter::helperCall(const clang::FunctionDecl &callee,
                                      std::vector<ir::Expr> arguments, const Location &location) {
  const ImportedHelper &helper = shared.helper(callee, areDistinct(arguments), location);
  const std::vector<ir::Parameter> &parameters = helper.function->parameters;
  if (arguments.size() != callee.getNumParams())
    return nullptr;
  for (const clang::VarDecl *hidden : helper.hidden) {
    const ir::Expr own = variable(*hidden, location);
    const bool wantsAddress =
        parameters[arguments.size()].variable->type->isPointer() && !own->type->isPointer();
    arguments.push_back(wantsAddress ? ir::addressOf(own) : own);
  }

  // The helper's extents are over its own parameters; here they are over the arguments.
  std::set<ir::Variable> inExtents;
  for (const ir::Parameter &formal : parameters) {
    for (const ir::Variable &used : ir::freeVariables(zeroOf(formal.variable->type)))
      inExtents.insert(used);
  }
  ir::Substitution actuals;
  for (auto [formal, argument] : llvm::zip_equal(parameters, arguments)) {
    const ir::Type &wanted = formal.variable->type;
    if (wanted->isPointer() != argument->type->isPointer() ||
        ((wanted->isRecord() || argument->type->isRecord()) && !sameType(wanted, argument->type)))
      return nullptr;
    if (!wanted->isPointer())
      argument = ir::convert(argument, wanted);
    if (!inExtents.contains(formal.variable))
      continue;
    if (!isFixed(argument)) {
      argument = out.hold(formal.variable->name, argument);
      fixed.insert(ir::referencedVariable(argument));
    }
    actuals[formal.variable] = argument;
  }
  for (auto [formal, argument] : llvm::zip_equal(parameters, arguments))
    argument = coerce(argument, ir::substitute(formal.variable->type, actuals));
  return ir::makeExpr(helper.function->result, ir::Call{helper.function, std::move(arguments)},
                      location);
}

void FunctionImporter::initialise(const ir::Variable &target, const clang::Expr &source,
                                  const Location &location) {
  ir::Block fixUps;
  const ir::Expr initial = initialValue(ir::reference(target, location), source, fixUps);
  if (target->type->isPointer() && fixed.contains(target))
    aliases.origins[target] = aliases.objectOf(pointee(initial));
  out.emit(ir::declare(target, out.reclaim(initial), location));
  out.emit(fixUps);
}

ir::Expr FunctionImporter::initialValue(const ir::Expr &target, const clang::Expr &written,
                                        ir::Block &fixUps) {
  const clang::Expr &source = *written.IgnoreParens();
  const ir::Type &wanted = target->type;
  if (isa<clang::ImplicitValueInitExpr>(source))
    return zeroOf(wanted);
  if (const auto *list = dyn_cast<clang::InitListExpr>(&source))
    return initialList(target, *list, fixUps);
  if (!wanted->isArray())
    return coerce(value(source), wanted);
  const auto *text = dyn_cast<clang::StringLiteral>(source.IgnoreParenImpCasts());
  if (!text)
    refuse(target->location, "this kind of initialiser cannot run on a device");
  ir::Aggregate characters;
  const int64_t length = std::min<int64_t>(text->getLength(), *ir::constantValue(wanted->extent));
  for (int64_t position = 0; position < length; ++position)
    characters.elements.push_back(ir::constant(text->getCodeUnit(position), wanted->element));
  return ir::makeExpr(wanted, std::move(characters), target->location);
}

ir::Expr FunctionImporter::initialList(const ir::Expr &target, const clang::InitListExpr &list,
                                       ir::Block &fixUps) {
  const ir::Type &wanted = target->type;
  if (wanted->isArray() && !ir::constantBytes(wanted))
    refuse(target->location, "an array of run-time length has an initialiser");
  if (list.getNumInits() == 0)
    return zeroOf(wanted);
  if (list.isStringLiteralInit() || !(wanted->isArray() || wanted->isRecord()))
    return initialValue(target, *list.getInit(0), fixUps);

  const bool hasEffects = list.HasSideEffects(context);
  auto part = [&](const ir::Expr &partPlace, const clang::Expr &source) {
    return out.sequenceValue([&] {
      const ir::Expr initial = initialValue(partPlace, source, fixUps);
      return hasEffects && !initial->is<ir::Aggregate>() ? out.hold("element", initial) : initial;
    });
  };
  const clang::FieldDecl *chosen = list.getInitializedFieldInUnion();
  if (chosen && chosen->getFieldIndex() != 0) {
    const ir::Expr member = memberOf(target, chosen->getFieldIndex(), target->location);
    const size_t position = fixUps.size();
    ir::Block stores;
    assignPiecewise(member, part(member, *list.getInit(0)), target->location, stores);
    fixUps.insert(fixUps.begin() + position, stores.begin(), stores.end());
    return zeroOf(wanted);
  }

  std::vector<ir::Expr> elements;
  for (const clang::Expr *source : list.inits()) {
    while (wanted->isRecord() && wanted->record->fields[elements.size()].name.empty())
      elements.push_back(zeroOf(wanted->record->fields[elements.size()].type));
    elements.push_back(part(wanted->isArray() ? ir::index(target, ir::constant(elements.size()))
                                              : memberOf(target, elements.size()),
                            *source));
  }
  return ir::makeExpr(wanted, ir::Aggregate{std::move(elements)}, target->location);
}

} // namespace hmppc::frontend
