#include "Survey.h"

#include "Definitions.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Lex/Lexer.h>

namespace hmppc::frontend {
namespace {

using clang::FunctionDecl;
using clang::Stmt;
using llvm::dyn_cast;
using llvm::isa;

bool isLoop(const Stmt &statement) {
  return isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt, clang::CXXForRangeStmt>(statement);
}

/// The call that is all of a statement, or all of the value that it stores or returns.
const clang::CallExpr *callIn(const Stmt &statement) {
  const auto *value = dyn_cast<clang::Expr>(&statement);
  if (const auto *exit = dyn_cast<clang::ReturnStmt>(&statement))
    value = exit->getRetValue();
  if (const auto *store = dyn_cast<clang::BinaryOperator>(&statement);
      store && store->isAssignmentOp())
    value = store->getRHS();
  if (const auto *group = dyn_cast<clang::DeclStmt>(&statement); group && group->isSingleDecl())
    if (const auto *variable = dyn_cast<clang::VarDecl>(group->getSingleDecl()))
      value = variable->getInit();
  return value ? dyn_cast<clang::CallExpr>(value->IgnoreParenCasts()) : nullptr;
}

bool mayBeCodelet(const FunctionDecl &function) {
  return function.getIdentifier() && !function.isMain() && !isa<clang::CXXMethodDecl>(function) &&
         !function.getDefinition()->getLexicalDeclContext()->isRecord();
}

class Surveyor : public clang::ConstDynamicRecursiveASTVisitor {
public:
  Surveyor(const TokenLog &log, const Outline &outline, const HostProgram &program)
      : log(log), sources(log.sources()), outline(outline) {
    for (const Label &label : program.labels)
      offloaded.add(label, outline);
  }

  bool VisitFunctionDecl(const FunctionDecl *function) override {
    if (!function->doesThisDeclarationHaveABody() || function->isTemplated() ||
        function->isConstexpr() ||
        !sources.isInMainFile(sources.getExpansionLoc(function->getLocation())))
      return true;
    FunctionSite site{function->getNameAsString()};
    visit(*function->getBody(), site.loops, site.callees);
    const std::optional<Spot> spot = spotAt(function->getBeginLoc());
    if (!spot || site.loops.empty())
      return true;
    site.spot = *spot;
    site.spot.location = locate(function->getLocation(), sources);
    sites.emplace_back(function->getCanonicalDecl(), std::move(site));
    return true;
  }

  bool VisitDeclRefExpr(const clang::DeclRefExpr *name) override {
    ++mentions[name->getDecl()->getCanonicalDecl()];
    return true;
  }

  std::vector<FunctionSite> finish() {
    std::vector<FunctionSite> all;
    for (auto &[function, site] : sites) {
      if (mayBeCodelet(*function) && !site.callees.contains(site.name) &&
          calls[function].size() == mentions[function])
        site.calls = calls[function];
      all.push_back(std::move(site));
    }
    return all;
  }

private:
  /// Nothing within a macro, or in another file.
  std::optional<Spot> spotAt(clang::SourceLocation start) const {
    clang::SourceLocation place = start;
    if (start.isMacroID() &&
        !clang::Lexer::isAtStartOfMacroExpansion(start, sources, log.language(), &place))
      return std::nullopt;
    // The pragmas before a statement are about it, so the directive goes above them.
    for (const Pragma &pragma : llvm::reverse(log.pragmas)) {
      if (pragma.nextToken != log.indexOf(start))
        continue;
      if (pragma.isOperator || !sources.isWrittenInMainFile(pragma.location) ||
          (pragma.isOurs && !llvm::StringRef(pragma.text).contains_insensitive("hmppcg")))
        break;
      place = pragma.location;
    }
    if (!sources.isWrittenInMainFile(place))
      return std::nullopt;
    return Spot{locate(start, sources), sources.getFileOffset(place), locate(place, sources)};
  }

  bool isOffloaded(TokenIndex token) const {
    return offloaded.contains({.sentinel = directive::Sentinel::Hmppcg, .nextToken = token});
  }

  void noteCallees(const Stmt &statement, std::set<std::string> &callees) const {
    const auto *call = dyn_cast<clang::CallExpr>(&statement);
    const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
    if (const FunctionDecl *definition = callee ? callee->getDefinition() : nullptr)
      for (const Outline::Function *reached : outline.withHelpers(*definition))
        callees.insert(reached->name);
  }

  void visit(const Stmt &statement, std::vector<LoopSite> &loops, std::set<std::string> &callees) {
    if (isa<clang::LambdaExpr>(statement))
      return;
    noteCallees(statement, callees);
    const std::optional<TokenIndex> token = log.indexOf(statement.getBeginLoc());
    const StatementPlace *place = token ? outline.statementAt(*token) : nullptr;
    std::optional<Spot> spot;
    if (place && place->statement == &statement && !isOffloaded(*token))
      spot = spotAt(statement.getBeginLoc());
    if (const clang::CallExpr *call = spot ? callIn(statement) : nullptr;
        call && call->getDirectCallee() && call->getCallee()->getBeginLoc().isFileID())
      calls[call->getDirectCallee()->getCanonicalDecl()].push_back(*spot);

    LoopSite *loop = spot && isLoop(statement) ? &loops.emplace_back(LoopSite{*spot}) : nullptr;
    for (const Stmt *child : statement.children())
      if (child)
        visit(*child, loop ? loop->inner : loops, loop ? loop->callees : callees);
    if (loop)
      callees.insert(loop->callees.begin(), loop->callees.end());
  }

  const TokenLog &log;
  const clang::SourceManager &sources;
  const Outline &outline;
  OffloadedCode offloaded;
  std::vector<std::pair<const FunctionDecl *, FunctionSite>> sites;
  std::map<const clang::Decl *, std::vector<Spot>> calls;
  std::map<const clang::Decl *, size_t> mentions;
};

} // namespace

std::vector<FunctionSite> survey(clang::ASTContext &context, const TokenLog &log,
                                 const Outline &outline, const HostProgram &program) {
  Surveyor surveyor(log, outline, program);
  surveyor.TraverseAST(context);
  return surveyor.finish();
}

} // namespace hmppc::frontend
