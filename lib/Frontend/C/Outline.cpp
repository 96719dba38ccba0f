#include "Outline.h"

#include "Cxx.h"
#include "Import.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/SourceManager.h>

namespace hmppc::frontend {

using clang::Decl;
using clang::FunctionDecl;
using clang::Stmt;
using llvm::dyn_cast;
using llvm::isa;

namespace {

bool isLoop(const Stmt &statement) {
  return isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt, clang::CXXForRangeStmt>(statement);
}

bool onlyMarksStatement(const Stmt &statement) {
  return isa<clang::LabelStmt, clang::SwitchCase, clang::AttributedStmt>(statement);
}

/// The statement with which the text of `statement` ends, if it ends with one.
const Stmt *trailingStatement(const Stmt &statement) {
  if (!onlyMarksStatement(statement) &&
      !isa<clang::IfStmt, clang::ForStmt, clang::WhileStmt, clang::SwitchStmt,
           clang::CXXForRangeStmt, clang::CXXTryStmt, clang::CXXCatchStmt>(statement))
    return nullptr;
  const Stmt *last = nullptr;
  for (const Stmt *child : statement.children())
    last = child;
  return last;
}

bool isSubstatement(const Stmt &parent, const Stmt *child) {
  if (const auto *choice = dyn_cast<clang::IfStmt>(&parent))
    return child == choice->getThen() || child == choice->getElse();
  if (const auto *loop = dyn_cast<clang::DoStmt>(&parent))
    return child == loop->getBody();
  return isa<clang::CompoundStmt>(parent) || child == trailingStatement(parent);
}

/// Whether `parent` uses the value of `child`, which is not a statement of its own.
bool usesValue(const Stmt &parent, bool isParentUsed, const Stmt *child) {
  if (const auto *cast = dyn_cast<clang::CastExpr>(&parent))
    return isParentUsed && cast->getCastKind() != clang::CK_ToVoid;
  if (const auto *comma = dyn_cast<clang::BinaryOperator>(&parent); comma && comma->isCommaOp())
    return isParentUsed && child == comma->getRHS();
  return isParentUsed || !isa<clang::ParenExpr, clang::FullExpr>(parent);
}

/// Null unless it is a variable or a member.
clang::QualType typeOfObject(const clang::NamedDecl &declaration) {
  if (!isa<clang::VarDecl, clang::FieldDecl, clang::BindingDecl>(declaration))
    return {};
  const clang::QualType type = llvm::cast<clang::ValueDecl>(declaration).getType();
  return type.isNull() ? type : type.getNonReferenceType();
}

Symbol::Kind kindOf(const clang::NamedDecl &declaration) {
  if (isa<FunctionDecl>(declaration))
    return Symbol::Kind::Function;
  const clang::QualType type = typeOfObject(declaration);
  if (type.isNull())
    return Symbol::Kind::Constant;
  if (type->isPointerType() || type->isArrayType())
    return Symbol::Kind::Pointer;
  return type->isRecordType() ? Symbol::Kind::Record : Symbol::Kind::Number;
}

int64_t elementBytesOf(const clang::NamedDecl &declaration) {
  const clang::QualType type = typeOfObject(declaration);
  if (type.isNull() || !type->isArrayType() || type->isIncompleteType() || type->isDependentType())
    return 0;
  const clang::ASTContext &context = declaration.getASTContext();
  return context.getTypeSizeInChars(context.getBaseElementType(type)).getQuantity();
}

/// The declaration that a template or a `friend` wraps, or else `declaration`.
const Decl &unwrapped(const Decl &declaration LLVM_LIFETIME_BOUND) {
  if (const auto *befriended = dyn_cast<clang::FriendDecl>(&declaration))
    return befriended->getFriendDecl() ? unwrapped(*befriended->getFriendDecl()) : declaration;
  const auto *generic = dyn_cast<clang::TemplateDecl>(&declaration);
  return generic && generic->getTemplatedDecl() ? *generic->getTemplatedDecl() : declaration;
}

/// The functions that a name means, canonical.
std::vector<const FunctionDecl *> functionsNamedBy(const Stmt &name) {
  std::vector<const clang::NamedDecl *> found;
  if (const auto *reference = dyn_cast<clang::DeclRefExpr>(&name))
    found.push_back(reference->getDecl());
  else if (const auto *open = dyn_cast<clang::UnresolvedLookupExpr>(&name))
    found.assign(open->decls_begin(), open->decls_end());
  std::vector<const FunctionDecl *> functions;
  for (const clang::NamedDecl *each : found)
    if (const FunctionDecl *function = each->getUnderlyingDecl()->getAsFunction())
      functions.push_back(function->getCanonicalDecl());
  return functions;
}

Symbol symbolOf(const clang::NamedDecl &declaration, bool isLocal) {
  Symbol symbol{kindOf(declaration), isLocal, elementBytesOf(declaration),
                declaration.isExternallyVisible()};
  if (const auto *enumerator = dyn_cast<clang::EnumConstantDecl>(&declaration))
    symbol.value = enumerator->getInitVal().tryExtValue();
  if (symbol.kind != Symbol::Kind::Pointer)
    return symbol;
  clang::QualType type = typeOfObject(declaration);
  symbol.rows = rowsOf(type, declaration.getASTContext());
  symbol.rank = 1;
  const clang::Type *row = type->isPointerType() ? type->getPointeeType().getTypePtr()
                                                 : type->getArrayElementTypeNoTypeQual();
  for (; row->isArrayType(); row = row->getArrayElementTypeNoTypeQual())
    ++symbol.rank;
  return symbol;
}

} // namespace

/// Records the statements, calls and local names of one function.
class Outline::BodyWalker {
public:
  BodyWalker(Outline &outline, Body &body) : outline(outline), body(body) {}

  void run(const Stmt &root) {
    pending.push_back({&root, body.function.last});
    while (!pending.empty()) {
      Visit next = pending.back();
      pending.pop_back();
      record(next);
      queueChildren(next);
    }
  }

private:
  struct Visit {
    const Stmt *node;
    TokenIndex scopeEnd;
    bool isStatement = false;
    bool isInBlock = false;
    bool isValueUsed = false;
    bool givesValue = false; ///< The block of a statement expression.
  };

  TokenIndex indexOf(clang::SourceLocation location) const {
    return outline.log.indexOf(location).value_or(0);
  }

  /// Clang's range of most statements leaves out their `;`.
  /// Each link of a chain of `else if` asks, and all have one answer.
  std::map<const Stmt *, TokenIndex> lastTokens;

  TokenIndex lastTokenOf(const Stmt *statement) {
    if (const Stmt *inner = trailingStatement(*statement)) {
      if (!lastTokens.contains(statement))
        lastTokens.emplace(statement, lastTokenOf(inner));
      return lastTokens.at(statement);
    }
    bool isWhole = isa<clang::CompoundStmt, clang::DeclStmt, clang::NullStmt>(statement);
    return indexOf(statement->getEndLoc()) + (isWhole ? 0 : 1);
  }

  void record(const Visit &visit) {
    const Stmt &node = *visit.node;
    if (visit.isStatement)
      outline.statements.try_emplace(indexOf(node.getBeginLoc()),
                                     StatementPlace{lastTokenOf(&node), visit.isInBlock,
                                                    isa<clang::DeclStmt>(node), isLoop(node),
                                                    isa<clang::SwitchCase>(node), false, &node});
    if (const auto *block = dyn_cast<clang::CompoundStmt>(&node)) {
      TokenIndex brace = indexOf(block->getRBracLoc());
      outline.statements[brace] = {.lastToken = brace, .isInBlock = true, .isBlockEnd = true};
    } else if (const auto *declarations = dyn_cast<clang::DeclStmt>(&node)) {
      for (const Decl *declaration : declarations->decls())
        outline.declare(*declaration, visit.scopeEnd, /*isLocal=*/true);
    } else if (const auto *call = dyn_cast<clang::CallExpr>(&node)) {
      // C++ also calls what the text does not show as a call.
      TokenIndex opening = indexOf(call->getCallee()->getEndLoc()) + 1;
      if (!isa<clang::CXXOperatorCallExpr>(call) &&
          outline.log.tokens[opening].is(clang::tok::l_paren))
        outline.calls[opening] = {call, visit.isValueUsed};
    } else {
      llvm::append_range(body.mentioned, functionsNamedBy(node));
    }
  }

  void queueChildren(const Visit &parent) {
    const Stmt &node = *parent.node;
    const auto *block = dyn_cast<clang::CompoundStmt>(&node);
    size_t firstChild = pending.size();
    for (const Stmt *child : node.children()) {
      if (!child || isa<clang::LambdaExpr>(node))
        continue;
      Visit visit{child, block || isa<clang::ForStmt, clang::CXXForRangeStmt>(node)
                             ? lastTokenOf(&node)
                             : parent.scopeEnd};
      visit.isStatement = isSubstatement(node, child);
      visit.isInBlock = block || (onlyMarksStatement(node) && parent.isInBlock);
      visit.isValueUsed = visit.isStatement
                              ? parent.givesValue && block && child == block->body_back()
                              : usesValue(node, parent.isValueUsed, child);
      visit.givesValue = isa<clang::StmtExpr>(node) && parent.isValueUsed;
      pending.push_back(visit);
    }
    std::reverse(pending.begin() + firstChild, pending.end());
  }

  Outline &outline;
  Body &body;
  std::vector<Visit> pending;
};

Outline::Outline(const clang::ASTContext &context, const TokenLog &log,
                 const std::vector<ParseError> &errors)
    : context(context), log(log) {
  addScope(*context.getTranslationUnitDecl());
  llvm::sort(functions, [](const Declared &a, const Declared &b) { return a.name < b.name; });
  if (!errors.empty())
    traceErrors(errors);
}

/// The scope of a function holds its lambdas and its local classes.
void Outline::addScope(const clang::DeclContext &scope) {
  for (const Decl *written : scope.decls()) {
    const Decl &declaration = unwrapped(*written);
    const bool isOfCxx = &declaration != written || isa<clang::NamespaceDecl>(declaration);
    if (isOfCxx && log.sources().isInSystemHeader(declaration.getLocation()))
      continue;
    if (isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(declaration)) {
      addScope(*llvm::cast<clang::DeclContext>(&declaration));
      continue;
    }
    if (!scope.isFunctionOrMethod())
      outer.push_back(&declaration);
    if (scope.getRedeclContext()->isFileContext())
      declare(*written, log.tokens.size(), /*isLocal=*/false);
    const auto *function = dyn_cast<FunctionDecl>(&declaration);
    if (function && function->doesThisDeclarationHaveABody() && function->getBody() &&
        !function->isImplicit() && !function->isDefaulted())
      addBody(*function);
    else if (const auto *record = dyn_cast<clang::CXXRecordDecl>(&declaration))
      addScope(*record);
  }
}

void Outline::addBody(const FunctionDecl &function) {
  const Stmt &block = *function.getBody();
  Body body{{&function, function.getNameAsString(), startOf(function),
             log.indexOf(block.getBeginLoc()).value_or(0),
             log.indexOf(block.getEndLoc()).value_or(log.tokens.size() - 1)}};
  if (const auto *method = dyn_cast<clang::CXXMethodDecl>(&function))
    declareMembers(*method->getParent(), body.function);
  for (const Decl *parameter : function.parameters())
    declare(*parameter, body.function.last, /*isLocal=*/true);
  BodyWalker(*this, body).run(block);
  bodies.push_back(std::move(body));
  addScope(function);
}

/// A method sees the members of its class, wherever they are declared.
void Outline::declareMembers(const Decl &declaration, const Function &method) {
  const auto &record = llvm::cast<clang::CXXRecordDecl>(declaration);
  for (const clang::CXXBaseSpecifier &base : record.bases())
    if (const auto *parent = base.getType()->getAsCXXRecordDecl();
        parent && parent->hasDefinition())
      declareMembers(*parent->getDefinition(), method);
  for (const Decl *member : record.decls())
    if (const auto *named = dyn_cast<clang::ValueDecl>(member); named && named->getIdentifier())
      names[named->getName()].push_back({named, method.bodyStart, method.last, true});
}

void Outline::declare(const Decl &written, TokenIndex scopeEnd, bool isLocal) {
  if (const auto *generic = dyn_cast<clang::TemplateDecl>(&written))
    for (const Decl *parameter : *generic->getTemplateParameters())
      declare(*parameter, scopeEnd, isLocal);
  if (const auto *pattern = dyn_cast<clang::DecompositionDecl>(&written))
    for (const Decl *part : pattern->bindings())
      declare(*part, scopeEnd, isLocal);
  const Decl &declaration = unwrapped(written);
  if (const auto *tag = dyn_cast<clang::TagDecl>(&declaration))
    for (const Decl *member : tag->decls())
      declare(*member, scopeEnd, isLocal);
  // A tag is an ordinary name only in C++.
  if (!isa<clang::ValueDecl, clang::TypeDecl>(declaration) ||
      isa<clang::FieldDecl, clang::IndirectFieldDecl>(declaration) ||
      (isa<clang::TagDecl>(declaration) && !context.getLangOpts().CPlusPlus))
    return;
  const auto &named = llvm::cast<clang::NamedDecl>(declaration);
  std::optional<TokenIndex> token = log.indexOf(named.getLocation());
  if (!token || !named.getIdentifier())
    return;
  Declared declared{&named, *token, scopeEnd, isLocal};
  names[named.getName()].push_back(declared);
  if (isa<FunctionDecl>(named) && !named.isImplicit())
    functions.push_back(declared);
}

/// Clang's range leaves out some of what may lead a declaration, such as `__extension__`.
TokenIndex Outline::startOf(const Decl &declaration) const {
  TokenIndex token = log.indexOf(declaration.getBeginLoc()).value_or(0);
  while (token > 0 &&
         !log.tokens[token - 1].isOneOf(clang::tok::semi, clang::tok::l_brace, clang::tok::r_brace))
    --token;
  return token;
}

const FunctionDecl *Outline::functionDeclaredAt(TokenIndex token) const {
  auto next = llvm::find_if(functions, [&](const Declared &f) { return token <= f.name; });
  if (next == functions.end() || token < startOf(*next->declaration))
    return nullptr;
  return llvm::cast<FunctionDecl>(next->declaration);
}

std::vector<const clang::VarDecl *> Outline::variablesDeclaredAt(TokenIndex token) const {
  std::vector<const clang::VarDecl *> variables;
  for (const Decl *declaration : outer)
    if (const auto *variable = dyn_cast<clang::VarDecl>(declaration))
      if (startOf(*variable) == token)
        variables.push_back(variable);
  return variables;
}

const Outline::Function *Outline::functionAround(TokenIndex token) const {
  for (const Body &body : llvm::reverse(bodies))
    if (body.function.bodyStart < token && token <= body.function.last)
      return &body.function;
  return nullptr;
}

const StatementPlace *Outline::statementAt(TokenIndex token) const {
  auto found = statements.find(token);
  return found == statements.end() ? nullptr : &found->second;
}

std::vector<Call> Outline::callsBetween(TokenIndex first, TokenIndex last) const {
  std::vector<Call> result;
  for (auto entry = calls.lower_bound(first); entry != calls.end() && entry->first <= last;
       ++entry) {
    const auto &expression = *llvm::cast<clang::CallExpr>(entry->second.call);
    Call call{.calleeToken = entry->first - 1,
              .openingParenthesis = entry->first,
              .isValueUsed = entry->second.isValueUsed};
    const clang::Expr &name = *expression.getCallee()->IgnoreParenImpCasts();
    call.candidates = functionsNamedBy(name);
    call.qualifierToken = log.indexOf(name.getBeginLoc()).value_or(call.calleeToken);
    call.closingParenthesis = log.indexOf(expression.getRParenLoc()).value_or(0);
    if (const FunctionDecl *callee =
            call.candidates.empty() ? expression.getDirectCallee() : call.candidates.front()) {
      call.callee = callee->getNameAsString();
      while (log.tokens[call.calleeToken].is(clang::tok::r_paren))
        --call.calleeToken;
      for (const clang::Expr *written : expression.arguments()) {
        const auto *implied = dyn_cast<clang::CXXDefaultArgExpr>(written);
        const clang::Expr &actual = implied ? *implied->getExpr() : *written;
        call.actuals.push_back(
            {log.expression(actual.getSourceRange()),
             !actual.isTypeDependent() &&
                 actual.HasSideEffects(context, /*IncludePossibleEffects=*/false),
             mayHaveEffects(actual, context),
             context.getLangOpts().CPlusPlus ? Parameter() : parameterFor(actual, *callee),
             implied != nullptr});
      }
    }
    result.push_back(std::move(call));
  }
  return result;
}

Symbol Outline::lookUp(llvm::StringRef name, TokenIndex token) const {
  if (auto found = names.find(name); found != names.end())
    for (const Declared &declared : llvm::reverse(found->second))
      if (declared.name < token && token <= declared.scopeEnd)
        return symbolOf(*declared.declaration, declared.isLocal);
  if (name.starts_with("__builtin_"))
    return {Symbol::Kind::Function};
  if (context.Idents.get(name).isKeyword(context.getLangOpts()))
    return {Symbol::Kind::Constant};
  return {};
}

std::vector<const Outline::Function *> Outline::withHelpers(const FunctionDecl &definition) const {
  std::vector<const Function *> reached;
  std::vector<const FunctionDecl *> pending = {&definition};
  while (!pending.empty()) {
    const FunctionDecl *pattern = pending.back()->getTemplateInstantiationPattern();
    const FunctionDecl *next = (pattern ? pattern : pending.back())->getDefinition();
    pending.pop_back();
    auto body =
        llvm::find_if(bodies, [&](const Body &b) { return b.function.declaration == next; });
    if (body == bodies.end() || llvm::is_contained(reached, &body->function))
      continue;
    reached.push_back(&body->function);
    llvm::append_range(pending, body->mentioned);
  }
  return reached;
}

bool Outline::callsOtherFiles() const {
  auto isForeign = [&](const FunctionDecl *function) {
    return !function->hasBody() && !function->getBuiltinID() &&
           !log.sources().isInSystemHeader(function->getLocation());
  };
  return llvm::any_of(bodies,
                      [&](const Body &body) { return llvm::any_of(body.mentioned, isForeign); });
}

/// Clang recovers from an error by guessing, and is silent about what follows from the guess. So
/// a declaration is damaged if it holds an error, or names one that is damaged.
void Outline::traceErrors(const std::vector<ParseError> &errors) {
  std::map<TokenIndex, const Refusal *> errorsByToken;
  for (const ParseError &error : errors) {
    hasErrorInUserCode |= !log.sources().isInSystemHeader(error.location);
    // The parser reads one token ahead.
    TokenIndex current = std::max<size_t>(error.tokensRead, 2) - 2;
    errorsByToken.try_emplace(log.indexOf(error.location).value_or(current), &error.message);
  }

  auto causeIn = [&](const Decl &declaration) -> const Refusal * {
    TokenIndex first = startOf(declaration);
    TokenIndex last = log.indexOf(declaration.getEndLoc()).value_or(first);
    if (auto own = errorsByToken.lower_bound(first);
        own != errorsByToken.end() && own->first <= last)
      return own->second;
    for (TokenIndex token = first; token <= last; ++token)
      if (log.tokens[token].is(clang::tok::identifier))
        if (auto used = damagedNames.find(log.tokens[token].getIdentifierInfo()->getName());
            used != damagedNames.end())
          return &used->second;
    return nullptr;
  };

  for (size_t count = -1; count != damagedNames.size();) {
    count = damagedNames.size();
    for (const Decl *declaration : outer) {
      const auto *named = dyn_cast<clang::NamedDecl>(declaration);
      bool isLibraryFunction = isa<FunctionDecl>(declaration) && !declaration->isInvalidDecl() &&
                               log.sources().isInSystemHeader(declaration->getLocation());
      if (!named || named->isImplicit() || isLibraryFunction)
        continue;
      const Refusal *cause = causeIn(*named);
      if (!cause)
        continue;
      if (named->getDeclName())
        damagedNames.try_emplace(named->getNameAsString(), *cause);
      if (const auto *enumeration = dyn_cast<clang::EnumDecl>(named))
        for (const clang::EnumConstantDecl *constant : enumeration->enumerators())
          damagedNames.try_emplace(constant->getName(), *cause);
    }
  }
}

std::optional<Refusal> Outline::errorBehind(const FunctionDecl &function) const {
  auto found = damagedNames.find(function.getNameAsString());
  return found == damagedNames.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Refusal> Outline::errorInDeclaration(const FunctionDecl &function) const {
  if (!function.isInvalidDecl())
    return std::nullopt;
  return errorBehind(function).value_or(
      Refusal{locate(function.getLocation(), log.sources()), "this declaration cannot be parsed"});
}

} // namespace hmppc::frontend
