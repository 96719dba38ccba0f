#include "Outline.h"

#include "Import.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/SourceManager.h>

namespace hmppc::frontend {

using clang::Decl;
using clang::FunctionDecl;
using clang::Stmt;
using llvm::dyn_cast;
using llvm::isa;

namespace {

bool isLoop(const Stmt &statement) {
  return isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt>(statement);
}

bool onlyMarksStatement(const Stmt &statement) {
  return isa<clang::LabelStmt, clang::SwitchCase, clang::AttributedStmt>(statement);
}

/// The statement with which the text of `statement` ends, if it ends with one.
const Stmt *trailingStatement(const Stmt &statement) {
  if (!onlyMarksStatement(statement) &&
      !isa<clang::IfStmt, clang::ForStmt, clang::WhileStmt, clang::SwitchStmt>(statement))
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
  return isParentUsed || !isa<clang::ParenExpr>(parent);
}

Symbol::Kind kindOf(const clang::NamedDecl &declaration) {
  if (isa<FunctionDecl>(declaration))
    return Symbol::Kind::Function;
  const auto *variable = dyn_cast<clang::VarDecl>(&declaration);
  if (!variable)
    return Symbol::Kind::Constant;
  if (variable->getType()->isPointerType() || variable->getType()->isArrayType())
    return Symbol::Kind::Pointer;
  return variable->getType()->isRecordType() ? Symbol::Kind::Record : Symbol::Kind::Number;
}

int64_t elementBytesOf(const clang::NamedDecl &declaration) {
  const auto *variable = dyn_cast<clang::VarDecl>(&declaration);
  if (!variable || !variable->getType()->isArrayType() || variable->getType()->isIncompleteType())
    return 0;
  const clang::ASTContext &context = variable->getASTContext();
  return context.getTypeSizeInChars(context.getBaseElementType(variable->getType())).getQuantity();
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
  TokenIndex lastTokenOf(const Stmt *statement) const {
    while (const Stmt *inner = trailingStatement(*statement))
      statement = inner;
    bool isWhole = isa<clang::CompoundStmt, clang::DeclStmt, clang::NullStmt>(statement);
    return indexOf(statement->getEndLoc()) + (isWhole ? 0 : 1);
  }

  void record(const Visit &visit) {
    const Stmt &node = *visit.node;
    if (visit.isStatement)
      outline.statements.try_emplace(indexOf(node.getBeginLoc()),
                                     StatementPlace{lastTokenOf(&node), visit.isInBlock,
                                                    isa<clang::DeclStmt>(node), isLoop(node),
                                                    isa<clang::SwitchCase>(node)});
    if (const auto *block = dyn_cast<clang::CompoundStmt>(&node)) {
      TokenIndex brace = indexOf(block->getRBracLoc());
      outline.statements[brace] = {.lastToken = brace, .isInBlock = true, .isBlockEnd = true};
    } else if (const auto *declarations = dyn_cast<clang::DeclStmt>(&node)) {
      for (const Decl *declaration : declarations->decls())
        outline.declare(*declaration, visit.scopeEnd, /*isLocal=*/true);
    } else if (const auto *call = dyn_cast<clang::CallExpr>(&node)) {
      outline.calls[indexOf(call->getCallee()->getEndLoc()) + 1] = {call, visit.isValueUsed};
    } else if (const auto *reference = dyn_cast<clang::DeclRefExpr>(&node)) {
      if (const auto *function = dyn_cast<FunctionDecl>(reference->getDecl()))
        body.mentioned.push_back(function);
    }
  }

  void queueChildren(const Visit &parent) {
    const Stmt &node = *parent.node;
    const auto *block = dyn_cast<clang::CompoundStmt>(&node);
    size_t firstChild = pending.size();
    for (const Stmt *child : node.children()) {
      if (!child)
        continue;
      Visit visit{child, block || isa<clang::ForStmt>(node) ? lastTokenOf(&node) : parent.scopeEnd};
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
  for (const Decl *declaration : context.getTranslationUnitDecl()->decls()) {
    declare(*declaration, log.tokens.size(), /*isLocal=*/false);
    const auto *function = dyn_cast<FunctionDecl>(declaration);
    if (!function || !function->doesThisDeclarationHaveABody() || !function->getBody())
      continue;
    const Stmt &block = *function->getBody();
    Body body{{function, function->getNameAsString(), startOf(*function),
               log.indexOf(block.getBeginLoc()).value_or(0),
               log.indexOf(block.getEndLoc()).value_or(log.tokens.size() - 1)}};
    for (const Decl *parameter : function->parameters())
      declare(*parameter, body.function.last, /*isLocal=*/true);
    BodyWalker(*this, body).run(block);
    bodies.push_back(std::move(body));
  }
  if (!errors.empty())
    traceErrors(errors);
}

void Outline::declare(const Decl &declaration, TokenIndex scopeEnd, bool isLocal) {
  if (const auto *tag = dyn_cast<clang::TagDecl>(&declaration))
    for (const Decl *member : tag->decls())
      declare(*member, scopeEnd, isLocal);
  if (!isa<clang::VarDecl, FunctionDecl, clang::EnumConstantDecl, clang::TypedefDecl>(declaration))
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

const Outline::Function *Outline::functionAround(TokenIndex token) const {
  for (const Body &body : bodies)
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
    if (const FunctionDecl *callee = expression.getDirectCallee()) {
      call.callee = callee->getNameAsString();
      while (log.tokens[call.calleeToken].is(clang::tok::r_paren))
        --call.calleeToken;
      for (const clang::Expr *actual : expression.arguments())
        call.actuals.push_back({log.expression(actual->getSourceRange()),
                                actual->HasSideEffects(context, /*IncludePossibleEffects=*/false),
                                actual->HasSideEffects(context), parameterFor(*actual, *callee)});
    }
    result.push_back(std::move(call));
  }
  return result;
}

Symbol Outline::lookUp(llvm::StringRef name, TokenIndex token) const {
  if (auto found = names.find(name); found != names.end())
    for (const Declared &declared : llvm::reverse(found->second))
      if (declared.name < token && token <= declared.scopeEnd)
        return {kindOf(*declared.declaration), declared.isLocal,
                elementBytesOf(*declared.declaration)};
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
    const FunctionDecl *next = pending.back()->getDefinition();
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
    for (const Decl *declaration : context.getTranslationUnitDecl()->decls()) {
      const auto *named = dyn_cast<clang::NamedDecl>(declaration);
      bool isLibraryFunction = isa<FunctionDecl>(declaration) && !declaration->isInvalidDecl() &&
                               log.sources().isInSystemHeader(declaration->getLocation());
      if (!named || named->isImplicit() || isLibraryFunction)
        continue;
      const Refusal *cause = causeIn(*named);
      if (!cause)
        continue;
      if (named->getIdentifier())
        damagedNames.try_emplace(named->getName(), *cause);
      if (const auto *enumeration = dyn_cast<clang::EnumDecl>(named))
        for (const clang::EnumConstantDecl *constant : enumeration->enumerators())
          damagedNames.try_emplace(constant->getName(), *cause);
    }
  }
}

std::optional<Refusal> Outline::errorBehind(const FunctionDecl &function) const {
  auto found = damagedNames.find(function.getName());
  return found == damagedNames.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Refusal> Outline::errorInDeclaration(const FunctionDecl &function) const {
  if (!function.isInvalidDecl())
    return std::nullopt;
  return errorBehind(function).value_or(
      Refusal{locate(function.getLocation(), log.sources()), "this declaration cannot be parsed"});
}

} // namespace hmppc::frontend
