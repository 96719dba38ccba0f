// Structs that hold pointers. Each member that travels by itself becomes a parameter:
//
//     void f(struct grid *g) { ... g->u[i] ... g->n ... }   =>   f(g, float *g_u, int g_n)

#include "Importer.h"
#include "hmppc/IR/Build.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <llvm/ADT/StringExtras.h>

namespace hmppc::frontend {

using llvm::dyn_cast;

namespace {

const clang::MemberExpr *asPointerMember(const clang::Expr &expression) {
  const auto *member = dyn_cast<clang::MemberExpr>(&plain(expression));
  return member && member->getType()->isPointerType() ? member : nullptr;
}

const clang::VarDecl *carrierIn(const clang::Expr &expression, const PointerUses &uses) {
  const clang::VarDecl *variable = variableIn(expression);
  return variable && uses.carriesAddress(*variable) ? variable : nullptr;
}

std::string identifierFor(const Part &part) {
  std::string name = part.kind == Part::Kind::Presence  ? "has_"
                     : part.kind == Part::Kind::Address ? "host_"
                                                        : "";
  for (char c : part.path.root->getNameAsString() + part.path.key())
    if (c != ']')
      name += c == '.' || c == '[' || c == '-' ? '_' : c;
  return name;
}

[[noreturn]] void refuseVarying(const Location &location, const clang::NamedDecl &member) {
  refuse(location,
         "the pointer member " + inQuotes(member) +
             " is used, of a struct that is made or chosen only as the code runs",
         "reach it from an argument by members and constant subscripts alone, or pass the "
         "pointers as a table of rows");
}

} // namespace

ir::Type hostAddressType(clang::QualType pointerOrArray, const clang::ASTContext &context) {
  const ir::Type number = ir::integerType(64, false);
  const auto *array = context.getAsConstantArrayType(pointerOrArray);
  return array ? ir::arrayOf(hostAddressType(array->getElementType(), context),
                             ir::constant(array->getSExtSize(), ir::longType()))
               : number;
}

const PointerUses &CodeletImporter::pointerUses() {
  if (!pointers) {
    std::vector<const clang::Stmt *> bodies = {region ? region->statement : codelet.getBody()};
    for (const clang::FunctionDecl *callee : reachedFrom(codelet))
      if (callee != &codelet)
        bodies.push_back(callee->getBody());
    pointers.emplace(bodies, region, context);
  }
  return *pointers;
}

/// The place that stands for it; for an array, a pointer to its first row.
ir::Expr FunctionImporter::part(const Part &wanted, const Location &use) {
  const Path &path = wanted.path;
  if (wanted.kind == Part::Kind::Presence && !path.followsPointer())
    return ir::constant(1);
  const PointerUses &uses = shared.pointerUses();
  const clang::FieldDecl *pointer = uses.changedPointerIn(path);
  if (pointer && !(pointer == path.steps.back().field && uses.isExchanged(*pointer)))
    refuse(use,
           "the pointer member " + inQuotes(*pointer) +
               " is followed and may also be changed, and a device's addresses mean nothing on "
               "the host",
           "only exchange it with other members, by plain assignments, or change a local copy");
  if (path.offsets().size() >= maximumRank)
    refuse(use, "'" + path.name() + "' lies behind too many pointers",
           "pass one of them as an argument");
  auto known = partPlaces.find(wanted);
  if (known == partPlaces.end())
    known = partPlaces.emplace(wanted, addPart(wanted, use)).first;
  ir::ExprNode located = *known->second;
  located.location = use;
  return std::make_shared<const ir::ExprNode>(std::move(located));
}

/// Whether it lies within a struct that the codelet takes by value.
bool FunctionImporter::isInOwnCopy(const Path &path) const {
  return &definition == &shared.codelet && !shared.region &&
         llvm::isa<clang::ParmVarDecl>(path.root) && path.root->getType()->isRecordType() &&
         path.offsets().size() == 1;
}

ir::Expr FunctionImporter::addPart(const Part &wanted, const Location &use) {
  const std::string name = identifierFor(wanted);
  auto pass = [&](const ir::Type &passed, const ir::Expr &rows = nullptr) {
    const ir::Variable variable = ir::makeVariable(name, passed, use);
    imported.parts.push_back(wanted);
    partParameters.push_back(
        {.variable = variable, .declaredRows = rows, .isTable = isTable(passed)});
    fixed.insert(variable);
    if (passed->isPointer())
      aliases.pointerParameters.insert(variable);
    return ir::reference(variable);
  };
  if (wanted.kind == Part::Kind::Presence)
    return pass(ir::intType());

  const clang::QualType written = wanted.path.type();
  const clang::FieldDecl &field = *wanted.path.steps.back().field;
  const PointerUses &uses = shared.pointerUses();
  checkIsNotVolatile(written, use);
  const bool isCodelet = &definition == &shared.codelet;
  auto copyOf = [&](const ir::Expr &initial) {
    const ir::Variable copy = ir::makeVariable(name, initial->type, use);
    if (uses.isChangedIndirectly(field))
      aliases.addressTaken.insert(copy);
    prologue.push_back(ir::declare(copy, initial, use));
    return ir::reference(copy);
  };
  const bool isAddress = wanted.kind == Part::Kind::Address;
  if (!isAddress && (written->isPointerType() || written->isArrayType())) {
    ir::Type passed = tableType(wanted.path, written, use);
    if (passed && uses.isExchanged(field) && uses.isChangedIndirectly(field))
      refuse(use, "the table '" + wanted.path.name() + "' is exchanged by a helper",
             "exchange it in the codelet itself");
    if (!passed)
      passed = type(written->isArrayType() ? context.getArrayDecayedType(written) : written, use);
    if (passed->element->isVoid() || ir::innermostElement(passed)->isPointer())
      refuse(use, "the type of the data behind '" + wanted.path.name() + "' is unknown",
             "declare it as a pointer to numbers or structs, or as a table of such pointers");
    if (uses.isExchanged(field) && isCodelet)
      return copyOf(pass(passed));
    if (uses.isExchanged(field) && uses.isChangedIndirectly(field))
      return ir::index(pass(ir::pointerTo(passed)), ir::constant(0), use);
    const auto *array = isFlexibleArray(field) ? nullptr : context.getAsConstantArrayType(written);
    return pass(passed, array ? ir::constant(array->getSExtSize(), ir::longType()) : nullptr);
  }

  const ir::Type own = isAddress ? hostAddressType(written, context) : type(written, use);
  const bool isLarge = *ir::constantBytes(own) > largestValue;
  if (!isLarge && uses.isChanged(field) && isInOwnCopy(wanted.path))
    return copyOf(pass(own));
  const bool needsAddress =
      isLarge || uses.isChangedIndirectly(field) || (own->isRecord() && uses.isChanged(field));
  if (!needsAddress && (!isCodelet || !uses.isAssigned(wanted.path)))
    return pass(own);
  const ir::Expr stored =
      ir::index(pass(ir::pointerTo(own), ir::constant(1, ir::longType())), ir::constant(0), use);
  if (needsAddress)
    return stored;
  // In a variable of its own, a counter can head a parallel loop and a sum can be reduced.
  const ir::Expr copy = copyOf(stored);
  epilogue.push_back(ir::assign(stored, copy, use));
  return copy;
}

ir::Expr FunctionImporter::partFor(const clang::MemberExpr &member) {
  const PointerUses &uses = shared.pointerUses();
  const auto *field = dyn_cast<clang::FieldDecl>(member.getMemberDecl());
  if (!field)
    return nullptr;
  const bool isAddress = field->getType()->getBaseElementTypeUnsafe()->isPointerType();
  if (!isAddress && !uses.isSplit(*field->getParent()))
    return nullptr;
  const Location location = at(member.getBeginLoc());
  // C++ binds references to such a struct, through which only members are taken.
  if (field->getType()->isRecordType() && uses.isSplit(field->getType()))
    return ir::index(zeroOf(ir::pointerTo(type(field->getType(), location))), ir::constant(0));
  const std::optional<Path> path = uses.placeOf(member);
  if (!path)
    refuseVarying(location, *field);
  return part({*path, field->getType()->isPointerType() ? Part::Kind::Pointer : Part::Kind::Inline},
              location);
}

ir::Expr FunctionImporter::carriedAddress(const clang::VarDecl &carrier) {
  ir::Variable &address = carriedAddresses[&carrier];
  if (!address) {
    address =
        ir::makeVariable("host_" + carrier.getNameAsString(),
                         hostAddressType(carrier.getType(), context), at(carrier.getLocation()));
    prologue.push_back(ir::declare(address, nullptr, address->location));
  }
  return ir::reference(address);
}

void FunctionImporter::initialiseCarrier(const clang::VarDecl &variable) {
  if (!variable.getInit() || !shared.pointerUses().carriesAddress(variable))
    return;
  const ir::Expr target = carriedAddress(variable);
  out.store(target, hostAddress(*variable.getInit()), at(variable.getLocation()));
}

/// The number that the host has for the pointer.
ir::Expr FunctionImporter::hostAddress(const clang::Expr &pointer) {
  const PointerUses &uses = shared.pointerUses();
  if (uses.isNull(pointer))
    return ir::constant(0, hostAddressType(context.VoidPtrTy, context));
  const Location location = at(pointer.getBeginLoc());
  const clang::MemberExpr *member = asPointerMember(*pointer.IgnoreParenCasts());
  const auto *field = member ? dyn_cast<clang::FieldDecl>(member->getMemberDecl()) : nullptr;
  if (field && uses.isSplit(*field->getParent()))
    return part({*uses.placeOf(*member), Part::Kind::Address}, location);
  if (const clang::VarDecl *carrier = carrierIn(pointer, uses))
    return carriedAddress(*carrier);
  if (!field)
    refuse(location,
           "this pointer is stored in a struct, where a device's address would mean "
           "nothing to the host",
           "keep it in a pointer variable, or store a subscript");
  return fieldOf(*member);
}

/// A number that is 0 if the pointer is null. Null if the pointer's own value will do.
ir::Expr FunctionImporter::presenceOf(const clang::Expr &pointer) {
  const PointerUses &uses = shared.pointerUses();
  if (!asPointerMember(pointer) && !uses.isSplit(pointer.getType()))
    return nullptr;
  const std::optional<Path> target = uses.pointeeOf(pointer);
  if (!target || uses.changedPointerIn(*target))
    return hostAddress(pointer);
  return part({*target, Part::Kind::Presence}, at(pointer.getBeginLoc()));
}

ir::Expr FunctionImporter::valueWithoutPointers(const clang::Expr &source) {
  const PointerUses &uses = shared.pointerUses();
  const Location location = at(source.getExprLoc());
  if (uses.isTested(source))
    return presenceOf(source);
  if (uses.isSplit(source.getType()))
    return zeroOf(type(source.getType(), location));

  const auto *test = dyn_cast<clang::BinaryOperator>(&source);
  if (!test || !test->isEqualityOp() || !test->getLHS()->getType()->isPointerType())
    return rowsValue(source);
  const clang::Expr *left = test->getLHS();
  const clang::Expr *right = test->getRHS();
  if (uses.isNull(*left))
    std::swap(left, right);
  const ir::BinaryOp op =
      test->getOpcode() == clang::BO_EQ ? ir::BinaryOp::Equal : ir::BinaryOp::NotEqual;
  if (uses.isNull(*right)) {
    const ir::Expr presence = presenceOf(*left->IgnoreParenImpCasts());
    return presence ? ir::binary(op, presence, ir::constant(0), location) : nullptr;
  }
  auto isNumber = [&](const clang::Expr *side) {
    return asPointerMember(*side) && !uses.placeOf(*side);
  };
  if (!isNumber(left) || !isNumber(right))
    return nullptr;
  const ir::Expr first = hostAddress(*left);
  return ir::binary(op, first, hostAddress(*right), location);
}

bool FunctionImporter::assignsHostAddress(const clang::BinaryOperator &source) {
  const PointerUses &uses = shared.pointerUses();
  const clang::MemberExpr *member = asPointerMember(*source.getLHS());
  if (source.getOpcode() != clang::BO_Assign || (!member && !carrierIn(*source.getLHS(), uses)))
    return false;
  const ir::Expr target = hostAddress(*source.getLHS());
  out.store(target, hostAddress(*source.getRHS()), at(source.getBeginLoc()));
  return member && !uses.isExchanged(*llvm::cast<clang::FieldDecl>(member->getMemberDecl()));
}

/// What the caller has for a part of its helper's. Null if the actual is a null pointer.
ir::Expr FunctionImporter::partForHelper(const Part &wanted, const clang::CallExpr &call) {
  const PointerUses &uses = shared.pointerUses();
  const Location location = at(call.getBeginLoc());
  const auto *formal = dyn_cast<clang::ParmVarDecl>(wanted.path.root);
  if (!formal)
    return part(wanted, location);
  const clang::Expr &actual = *call.getArg(formal->getFunctionScopeIndex());
  llvm::ArrayRef<Path::Step> steps = wanted.path.steps;
  std::optional<Path> path = uses.placeOf(actual);
  if (formal->getType()->isPointerType()) {
    if (uses.isNull(actual))
      return nullptr;
    path = uses.pointeeOf(actual);
    path = path ? path->shifted(steps.front().index) : path;
    steps = steps.drop_front();
  }
  if (!path) {
    auto isPointer = [](const Path::Step &step) {
      return step.field && step.field->getType()->getBaseElementTypeUnsafe()->isPointerType();
    };
    const auto *pointer = llvm::find_if(steps, isPointer);
    if (pointer == steps.end())
      refuse(location,
             "this call passes a struct with pointers that is chosen only as the code runs",
             "pass its members");
    refuseVarying(location, *pointer->field);
  }
  llvm::append_range(path->steps, steps);
  return part({*path, wanted.kind}, location);
}

void FunctionImporter::passParts(ImportedHelper &helper, const clang::CallExpr &call,
                                 std::vector<ir::Expr> &arguments) {
  std::vector<ir::Expr> passed(arguments.begin(), arguments.begin() + call.getNumArgs());
  for (const Part &wanted : helper.parts) {
    const ir::Type &formal = helper.function->parameters[arguments.size()].variable->type;
    const ir::Expr own = partForHelper(wanted, call);
    if (!own)
      arguments.push_back(formal->isRecord() ? out.hold("nothing", zeroOf(formal))
                                             : zeroOf(formal));
    else
      arguments.push_back(formal->isPointer() &&
                                  (!own->type->isPointer() || formal->element->isPointer())
                              ? ir::addressOf(own)
                              : own);
    passed.push_back(arguments.back());
  }
  if (!helper.parts.empty() && !areDistinct(passed))
    helper = shared.helper(*call.getDirectCallee()->getDefinition(), false, at(call.getBeginLoc()));
  passRowLengths(*helper.function, arguments, at(call.getBeginLoc()));
}

} // namespace hmppc::frontend
