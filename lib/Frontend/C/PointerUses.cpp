#include "PointerUses.h"

#include "Cxx.h"
#include "Region.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>

namespace hmppc::frontend {

using clang::Expr;
using clang::QualType;
using clang::Stmt;
using clang::VarDecl;
using llvm::dyn_cast;
using llvm::isa;

namespace {

/// Parents first. What `sizeof` measures is not evaluated.
void walk(const Stmt &node, const Stmt *parent,
          llvm::function_ref<void(const Stmt &, const Stmt *)> visit) {
  if (isa<clang::UnaryExprOrTypeTraitExpr>(node))
    return;
  visit(node, parent);
  for (const Stmt *child : node.children())
    if (child)
      walk(*child, &node, visit);
}

const Expr *operandOf(const Stmt &node, clang::UnaryOperatorKind kind) {
  const auto *operation = dyn_cast<clang::UnaryOperator>(&node);
  return operation && operation->getOpcode() == kind ? operation->getSubExpr() : nullptr;
}

const Expr *decayedArray(const Stmt &node) {
  const auto *cast = dyn_cast<clang::CastExpr>(&node);
  return cast && cast->getCastKind() == clang::CK_ArrayToPointerDecay ? cast->getSubExpr()
                                                                      : nullptr;
}

const clang::BinaryOperator *asAssignment(const Stmt *node) {
  const auto *operation = llvm::dyn_cast_if_present<clang::BinaryOperator>(node);
  return operation && operation->getOpcode() == clang::BO_Assign ? operation : nullptr;
}

/// The operand of a node that changes nothing of its value, or null.
const Expr *wrappedBy(const Stmt &node) {
  if (const auto *parentheses = dyn_cast<clang::ParenExpr>(&node))
    return parentheses->getSubExpr();
  if (const auto *copy = dyn_cast<clang::CXXConstructExpr>(&node))
    return copy->getNumArgs() == 1 && copy->getConstructor()->isTrivial() ? copy->getArg(0)
                                                                          : nullptr;
  const auto *cast = dyn_cast<clang::CastExpr>(&node);
  if (!cast)
    return nullptr;
  QualType from = cast->getSubExpr()->getType();
  bool requalifies = cast->getCastKind() == clang::CK_BitCast && from->isPointerType() &&
                     cast->getType()->isPointerType() && from->getPointeeType()->isRecordType() &&
                     from->getPointeeType()->getAsRecordDecl() ==
                         cast->getType()->getPointeeType()->getAsRecordDecl();
  return requalifies || cast->getCastKind() == clang::CK_LValueToRValue ||
                 cast->getCastKind() == clang::CK_NoOp
             ? cast->getSubExpr()
             : nullptr;
}

QualType heldBy(QualType type) {
  return type->isPointerType() ? type->getPointeeType() : type;
}

QualType typeOf(const clang::RecordDecl &record) {
  return record.getASTContext().getCanonicalTagType(&record);
}

/// Rather than one that the importer has its own meaning for.
bool callsHelper(const clang::CallExpr &call) {
  const clang::FunctionDecl *callee = call.getDirectCallee();
  return callee && callee->getDefinition() && !callee->isInStdNamespace() &&
         !isa<clang::CXXOperatorCallExpr>(call);
}

/// Those of a record, and of the records within it.
void forEachField(QualType type, llvm::function_ref<void(const clang::FieldDecl &)> visit) {
  const clang::RecordDecl *record = type->getBaseElementTypeUnsafe()->getAsRecordDecl();
  if (!record || !record->getDefinition())
    return;
  for (const clang::FieldDecl *field : record->getDefinition()->fields()) {
    visit(*field);
    forEachField(field->getType(), visit);
  }
}

/// Finds the members from whose address the code may go on to their neighbours, as in `(&p->x)[i]`
/// and `memset(&p->x, 0, 3 * sizeof p->x)`.
class SteppedMembers {
public:
  using Values = std::map<const VarDecl *, std::vector<const Expr *>>;

  SteppedMembers(llvm::ArrayRef<const Stmt *> bodies, Values definitions)
      : values(std::move(definitions)) {
    for (const Stmt *body : bodies)
      walk(*body, nullptr, [&](const Stmt &node, const Stmt *) { noteArguments(node); });
    for (const Stmt *body : bodies)
      walk(*body, nullptr, [&](const Stmt &node, const Stmt *) { noteSteps(node); });
  }

  std::vector<const clang::FieldDecl *> found;

private:
  void noteArguments(const Stmt &node) {
    const auto *call = dyn_cast<clang::CallExpr>(&node);
    if (!call || !callsHelper(*call))
      return;
    const clang::FunctionDecl &helper = *call->getDirectCallee()->getDefinition();
    for (auto [formal, actual] : llvm::zip(helper.parameters(), call->arguments()))
      values[formal].push_back(actual);
  }

  void noteSteps(const Stmt &node) {
    const auto *binary = dyn_cast<clang::BinaryOperator>(&node);
    const auto *unary = dyn_cast<clang::UnaryOperator>(&node);
    const auto *cast = dyn_cast<clang::CastExpr>(&node);
    if (const auto *element = dyn_cast<clang::ArraySubscriptExpr>(&node)) {
      const auto *index = dyn_cast<clang::IntegerLiteral>(element->getIdx());
      if (!index || index->getValue() != 0)
        trace(element->getBase());
    } else if (binary && (binary->isAdditiveOp() || binary->isCompoundAssignmentOp())) {
      trace(binary->getLHS());
      trace(binary->getRHS());
    } else if (unary && unary->isIncrementDecrementOp()) {
      trace(unary->getSubExpr());
    } else if (cast && cast->getCastKind() == clang::CK_BitCast && !wrappedBy(node)) {
      trace(cast->getSubExpr());
    } else if (const auto *exit = dyn_cast<clang::ReturnStmt>(&node)) {
      trace(exit->getRetValue());
    }
  }

  /// Back to where the pointer may come from.
  void trace(const Expr *written) {
    if (!written || !written->getType()->isPointerType())
      return;
    const Expr &pointer = plain(*written);
    if (const Expr *object = operandOf(pointer, clang::UO_AddrOf)) {
      const auto *member = dyn_cast<clang::MemberExpr>(&plain(*object));
      if (member && isa<clang::FieldDecl>(member->getMemberDecl()))
        found.push_back(llvm::cast<clang::FieldDecl>(member->getMemberDecl()));
    } else if (const VarDecl *variable = variableIn(pointer)) {
      for (const Expr *value : std::exchange(values[variable], {}))
        trace(value);
    } else if (const auto *choice = dyn_cast<clang::ConditionalOperator>(&pointer)) {
      trace(choice->getTrueExpr());
      trace(choice->getFalseExpr());
    } else if (const auto *binary = dyn_cast<clang::BinaryOperator>(&pointer)) {
      trace(binary->getRHS());
    }
  }

  Values values; ///< That each variable may be given, until they have been traced.
};

} // namespace

const Expr &plain(const Expr &expression LLVM_LIFETIME_BOUND) {
  const Expr *inner = wrappedBy(expression);
  return inner ? plain(*inner) : expression;
}

const VarDecl *variableIn(const Expr &expression) {
  const auto *name = dyn_cast<clang::DeclRefExpr>(&plain(expression));
  const auto *variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  return variable ? variable->getCanonicalDecl() : nullptr;
}

PointerUses::PointerUses(llvm::ArrayRef<const Stmt *> bodies, const Region *region,
                         clang::ASTContext &context)
    : context(context) {
  for (const Capture &capture :
       region ? llvm::ArrayRef(region->captures) : llvm::ArrayRef<Capture>())
    captures[capture.variable] = capture.kind != Capture::Kind::Private;
  for (const Stmt *const &body : bodies)
    walk(*body, nullptr, [&](const Stmt &node, const Stmt *) {
      noteChanges(node, &body != bodies.begin());
      noteTests(node);
    });
  for (const Stmt *body : bodies)
    walk(*body, nullptr, [&](const Stmt &node, const Stmt *) { noteExchange(node); });
  for (const Stmt *body : bodies)
    walk(*body, nullptr, [&](const Stmt &node, const Stmt *parent) {
      noteWholeUses(node, parent);
      noteFamilies(node);
    });
  for (const clang::FieldDecl *field : SteppedMembers(bodies, definitions).found)
    keepWhole(typeOf(*field->getParent()));
}

bool PointerUses::isRoot(const VarDecl &variable) const {
  if (captures.contains(&variable))
    return captures.at(&variable);
  return isa<clang::ParmVarDecl>(variable) ||
         (variable.hasGlobalStorage() && !variable.isStaticLocal() &&
          isNameableAnywhere(variable) && variable.getTLSKind() == VarDecl::TLS_None);
}

/// The only value that a local variable ever has, or null.
const Expr *PointerUses::definitionOf(const VarDecl &variable) const {
  auto found = definitions.find(&variable);
  return !isRoot(variable) && variable.hasLocalStorage() && found != definitions.end() &&
                 found->second.size() == 1
             ? found->second.front()
             : nullptr;
}

std::optional<Path> PointerUses::throughAlias(const VarDecl &variable) const {
  const Expr *value = definitionOf(variable);
  if (!value || !resolving.insert(&variable).second)
    return std::nullopt;
  std::optional<Path> path =
      variable.getType()->isPointerType() ? pointeeOf(*value) : placeOf(*value);
  resolving.erase(&variable);
  return path;
}

std::optional<Path> PointerUses::placeOf(const Expr &written) const {
  const Expr &object = plain(written);
  if (const VarDecl *variable = variableIn(object)) {
    bool isPointer = object.getType()->isPointerType();
    if (isRoot(*variable))
      return isPointer && definitions.contains(variable) ? std::nullopt
                                                         : std::optional(Path{variable});
    return holdsPointers(object.getType()) ? throughAlias(*variable) : std::nullopt;
  }
  if (const auto *member = dyn_cast<clang::MemberExpr>(&object)) {
    const auto *field = dyn_cast<clang::FieldDecl>(member->getMemberDecl());
    std::optional<Path> holder =
        member->isArrow() ? pointeeOf(*member->getBase()) : placeOf(*member->getBase());
    return holder && field ? std::optional(holder->then({field})) : std::nullopt;
  }
  if (const auto *element = dyn_cast<clang::ArraySubscriptExpr>(&object)) {
    std::optional<Path> first = pointeeOf(*element->getBase());
    std::optional<llvm::APSInt> index =
        first ? element->getIdx()->getIntegerConstantExpr(context) : std::nullopt;
    return index && !object.getType()->isVariablyModifiedType()
               ? first->shifted(index->getExtValue())
               : std::nullopt;
  }
  const Expr *pointer = operandOf(object, clang::UO_Deref);
  return pointer ? pointeeOf(*pointer) : std::nullopt;
}

std::optional<Path> PointerUses::pointeeOf(const Expr &written) const {
  const Expr &pointer = plain(written);
  if (const Expr *object = operandOf(pointer, clang::UO_AddrOf))
    return placeOf(*object);
  if (const VarDecl *variable = variableIn(pointer); variable && !isRoot(*variable))
    return throughAlias(*variable);
  const Expr *array = decayedArray(pointer);
  std::optional<Path> holder = placeOf(array ? *array : pointer);
  return holder ? std::optional(holder->then({})) : std::nullopt;
}

const clang::FieldDecl *PointerUses::changedPointerIn(const Path &path) const {
  for (const Path::Step &step : path.steps)
    if (step.field && isChanged(*step.field) &&
        step.field->getType()->getBaseElementTypeUnsafe()->isPointerType())
      return step.field;
  return nullptr;
}

bool PointerUses::isSplit(const clang::RecordDecl &record) const {
  return holdsPointers(typeOf(record)) && !whole.contains(record.getDefinition());
}

bool PointerUses::isSplit(QualType type) const {
  const clang::RecordDecl *record = heldBy(type)->getAsRecordDecl();
  return record && isSplit(*record);
}

bool PointerUses::isNull(const Expr &expression) const {
  return expression.IgnoreParenCasts()->isNullPointerConstant(
             context, Expr::NPC_ValueDependentIsNotNull) != Expr::NPCK_NotNull;
}

void PointerUses::noteAllChanged(QualType type) {
  forEachField(type, [&](const clang::FieldDecl &field) {
    changed.insert(&field);
    repointed.insert(&field);
    changedIndirectly.insert(&field);
  });
}

void PointerUses::noteHolders(const Expr &written, bool isIndirect) {
  const Expr &object = plain(written);
  if (const auto *element = dyn_cast<clang::ArraySubscriptExpr>(&object)) {
    if (const Expr *array = decayedArray(plain(*element->getBase())))
      noteHolders(*array, isIndirect);
  } else if (const auto *choice = dyn_cast<clang::ConditionalOperator>(&object)) {
    noteReference(*choice->getTrueExpr());
    noteReference(*choice->getFalseExpr());
  } else if (const auto *member = dyn_cast<clang::MemberExpr>(&object)) {
    const auto *field = dyn_cast<clang::FieldDecl>(member->getMemberDecl());
    changed.insert(field);
    if (isIndirect)
      changedIndirectly.insert(field);
    if (field && field->getParent()->isUnion())
      noteAllChanged(typeOf(*field->getParent()));
    if (!member->isArrow())
      noteHolders(*member->getBase(), isIndirect);
  }
}

void PointerUses::noteChange(const Expr &object, const Expr *value, bool isIndirect) {
  if (const VarDecl *variable = variableIn(object))
    definitions[variable].push_back(value);
  if (const auto *member = dyn_cast<clang::MemberExpr>(&plain(object)); member && !value)
    repointed.insert(dyn_cast<clang::FieldDecl>(member->getMemberDecl()));
  noteHolders(object, isIndirect);
}

/// Where C++ leaves a place unread, it binds a reference to it.
void PointerUses::noteReference(const Expr &bound) {
  if (bound.isGLValue() && !holdsPointers(bound.getType()))
    noteChange(bound, nullptr, true);
}

void PointerUses::noteChanges(const Stmt &node, bool isInHelper) {
  const auto *binary = dyn_cast<clang::BinaryOperator>(&node);
  const auto *unary = dyn_cast<clang::UnaryOperator>(&node);
  const auto *cast = dyn_cast<clang::CastExpr>(&node);
  if (const auto *declarations = dyn_cast<clang::DeclStmt>(&node)) {
    for (const clang::Decl *declaration : declarations->decls())
      if (const auto *variable = dyn_cast<VarDecl>(declaration); variable && variable->getInit()) {
        definitions[variable].push_back(variable->getInit());
        noteReference(*variable->getInit());
      }
  } else if (binary && binary->isAssignmentOp()) {
    const Expr &target = *binary->getLHS();
    noteChange(target, asAssignment(binary) ? binary->getRHS() : nullptr, isInHelper);
    const VarDecl *variable = variableIn(target);
    if (!variable || isRoot(*variable) || !variable->hasLocalStorage())
      noteAllChanged(target.getType());
  } else if (unary && unary->isIncrementDecrementOp()) {
    noteChange(*unary->getSubExpr(), nullptr, isInHelper);
  } else if (const Expr *object = operandOf(node, clang::UO_AddrOf)) {
    // What is done through a pointer to a struct is seen member by member.
    if (object->getType()->isRecordType())
      noteHolders(*object, true);
    else
      noteChange(*object, nullptr, true);
  } else if (const auto *element = dyn_cast<clang::ArraySubscriptExpr>(&node)) {
    subscripted.insert(&plain(*element->getBase()));
  } else if (const Expr *array = decayedArray(node)) {
    // A table refuses stores by itself.
    if (!subscripted.contains(cast) && tableRankOf(array->getType()) == 0)
      noteHolders(*array, true);
  } else if (cast && cast->getCastKind() == clang::CK_BitCast && !wrappedBy(node) &&
             cast->getSubExpr()->getType()->isPointerType()) {
    noteAllChanged(cast->getSubExpr()->getType()->getPointeeType());
  } else if (const auto *call = dyn_cast<clang::CallExpr>(&node)) {
    for (const Expr *argument : call->arguments()) {
      const bool isOnlyRead = argument->getType().isConstQualified() && !callsHelper(*call);
      if (!isOnlyRead)
        noteReference(*argument);
      if (!isOnlyRead && argument->isGLValue() && !callsHelper(*call))
        noteAllChanged(argument->getType());
    }
  } else if (const auto *exit = dyn_cast<clang::ReturnStmt>(&node); exit && exit->getRetValue()) {
    noteReference(*exit->getRetValue());
  }
}

/// Whether the host's address for the pointer can be known. Notes the variables that this takes.
bool PointerUses::isCarried(const Expr &pointer) {
  if (isa<clang::MemberExpr>(plain(pointer)))
    return placeOf(pointer).has_value();
  const VarDecl *variable = variableIn(pointer);
  if (!variable || isRoot(*variable) || !variable->hasLocalStorage() ||
      !definitions.contains(variable))
    return isNull(pointer);
  if (!resolving.insert(variable).second)
    return true;
  bool isKnown = llvm::all_of(definitions.at(variable),
                              [&](const Expr *value) { return value && isCarried(*value); });
  resolving.erase(variable);
  if (isKnown)
    carriers.insert(variable);
  return isKnown;
}

void PointerUses::noteExchange(const Stmt &node) {
  const clang::BinaryOperator *assignment = asAssignment(&node);
  const auto *member =
      assignment ? dyn_cast<clang::MemberExpr>(&plain(*assignment->getLHS())) : nullptr;
  if (member && member->getType()->isPointerType() &&
      (holdsPointers(member->getType()->getPointeeType()) || !placeOf(*member) ||
       !isCarried(*assignment->getRHS())))
    repointed.insert(dyn_cast<clang::FieldDecl>(member->getMemberDecl()));
}

bool PointerUses::isExchanged(const clang::FieldDecl &field) const {
  return field.getType()->isPointerType() && isChanged(field) && !repointed.contains(&field) &&
         isSplit(*field.getParent());
}

void PointerUses::noteTests(const Stmt &node) {
  auto test = [&](const Expr *condition) {
    if (condition && condition->getType()->isPointerType())
      tested.insert(condition->IgnoreParens());
  };
  const auto *binary = dyn_cast<clang::BinaryOperator>(&node);
  const auto *cast = dyn_cast<clang::CastExpr>(&node);
  test(operandOf(node, clang::UO_LNot));
  if (const auto *branch = dyn_cast<clang::IfStmt>(&node)) {
    test(branch->getCond());
  } else if (const auto *choice = dyn_cast<clang::ConditionalOperator>(&node)) {
    test(choice->getCond());
  } else if (cast && cast->getCastKind() == clang::CK_PointerToBoolean) {
    test(cast->getSubExpr());
  } else if (binary && binary->isLogicalOp()) {
    test(binary->getLHS());
    test(binary->getRHS());
  }
}

void PointerUses::keepWhole(QualType type) {
  if (const clang::RecordDecl *record = type->getAsRecordDecl())
    whole.insert(record->getDefinition());
  forEachField(type, [&](const clang::FieldDecl &field) { whole.insert(field.getParent()); });
}

/// The members of a copy can stand for those of the original only while neither changes.
void PointerUses::keepWholeIfChanged(QualType copied) {
  forEachField(copied, [&](const clang::FieldDecl &field) {
    if (isChanged(field))
      keepWhole(copied);
  });
}

/// Whether `parent` can do without the value of `use`, a struct with pointers or a pointer to one.
bool PointerUses::keepsApart(const Expr &use, const Stmt *parent) const {
  if (isTested(*use.IgnoreParens()) || !parent || wrappedBy(*parent) ||
      isa<clang::MemberExpr, clang::ArraySubscriptExpr, clang::DeclStmt>(parent) ||
      operandOf(*parent, clang::UO_Deref) || operandOf(*parent, clang::UO_AddrOf))
    return true;
  if (const auto *cast = dyn_cast<clang::CastExpr>(parent))
    return cast->getCastKind() == clang::CK_ToVoid ||
           (cast->getCastKind() == clang::CK_BitCast && isNull(use));
  if (const auto *call = dyn_cast<clang::CallExpr>(parent))
    return callsHelper(*call);
  const auto *binary = dyn_cast<clang::BinaryOperator>(parent);
  if (binary && binary->isEqualityOp())
    return isNull(*binary->getLHS()) || isNull(*binary->getRHS());
  const VarDecl *target = asAssignment(parent) ? variableIn(*binary->getLHS()) : nullptr;
  return target && definitionOf(*target);
}

void PointerUses::noteWholeUses(const Stmt &node, const Stmt *parent) {
  const auto *use = dyn_cast<Expr>(&node);
  if (!use)
    return;
  const auto *binary = dyn_cast<clang::BinaryOperator>(use);
  const auto *unary = dyn_cast<clang::UnaryOperator>(use);
  const Expr *target = binary && binary->isAssignmentOp()         ? binary->getLHS()
                       : unary && unary->isIncrementDecrementOp() ? unary->getSubExpr()
                                                                  : nullptr;
  if (std::optional<Path> path = target ? placeOf(*target) : std::nullopt)
    assignedPaths.insert(*path);
  if (const auto *member = dyn_cast<clang::MemberExpr>(use)) {
    const auto *field = dyn_cast<clang::FieldDecl>(member->getMemberDecl());
    if (field && (field->isBitField() || field->getType()->isReferenceType() ||
                  (field->getType()->isPointerType() ? repointed.contains(field)
                                                     : field->getParent()->isUnion())))
      keepWhole(typeOf(*field->getParent()));
  }

  QualType held = heldBy(use->getType());
  if (!holdsPointers(held) ||
      (asAssignment(use) && llvm::isa_and_present<clang::CompoundStmt>(parent)))
    return;
  bool isPointer = use->getType()->isPointerType();
  bool isFound = isPointer ? isNull(*use) || pointeeOf(*use) : placeOf(*use).has_value();
  if (!isFound || !keepsApart(*use, parent))
    keepWhole(held);
  else if (!isPointer && use->isPRValue())
    keepWholeIfChanged(held);
}

} // namespace hmppc::frontend
