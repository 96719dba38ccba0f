#include "Promotions.h"

#include "Import.h"
#include "hmppc/Frontend/ImportMath.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

#include <set>

namespace hmppc::frontend {
namespace {

using llvm::dyn_cast;

bool isDouble(clang::QualType type) {
  return type->isSpecificBuiltinType(clang::BuiltinType::Double);
}

bool isFloat(clang::QualType type) {
  return type->isSpecificBuiltinType(clang::BuiltinType::Float);
}

/// Compilers do these in `float` by themselves, since they never round.
bool isExact(llvm::StringRef function) {
  return llvm::is_contained(
      {"fabs", "fmin", "fmax", "floor", "ceil", "trunc", "round", "rint", "nearbyint", "copysign"},
      function);
}

/// A suffix would make any other literal infinite or zero.
bool isInRangeOfFloat(llvm::APFloat value) {
  bool losesInfo = false;
  auto status =
      value.convert(llvm::APFloat::IEEEsingle(), llvm::APFloat::rmNearestTiesToEven, &losesInfo);
  return (status & (llvm::APFloat::opOverflow | llvm::APFloat::opUnderflow)) == 0;
}

/// The operations in `double` that lead to one value, and what made them so.
class Computation {
public:
  explicit Computation(const clang::ASTContext &context)
      : context(context), sources(context.getSourceManager()) {}

  void addOperand(const clang::Expr &written) {
    const clang::Expr &operand = *written.IgnoreParens();
    const auto *conversion = dyn_cast<clang::ImplicitCastExpr>(&operand);
    const auto *unary = dyn_cast<clang::UnaryOperator>(&operand);
    const auto *binary = dyn_cast<clang::BinaryOperator>(&operand);
    if (!isDouble(operand.getType())) {
      hasFloat |= isFloat(operand.getType());
    } else if (conversion && conversion->getCastKind() != clang::CK_LValueToRValue) {
      addOperand(*conversion->getSubExpr());
    } else if (const auto *literal = dyn_cast<clang::FloatingLiteral>(&operand)) {
      isMeant |= !isInRangeOfFloat(literal->getValue());
      addLiteral(*literal);
    } else if (unary && unary->isArithmeticOp()) {
      addOperand(*unary->getSubExpr());
    } else if (binary && (binary->isAdditiveOp() || binary->isMultiplicativeOp())) {
      rounds |= !binary->isEvaluatable(context);
      addOperand(*binary->getLHS());
      addOperand(*binary->getRHS());
    } else if (const auto *choice = dyn_cast<clang::ConditionalOperator>(&operand)) {
      addOperand(*choice->getTrueExpr());
      addOperand(*choice->getFalseExpr());
    } else if (const auto *call = dyn_cast<clang::CallExpr>(&operand)) {
      addCall(*call);
    } else {
      isMeant = true;
    }
  }

  /// `x += operand`, for a `float`.
  void addUpdate(const clang::Expr &operand) {
    hasFloat = rounds = true;
    addOperand(operand);
  }

  std::optional<Promotion> accident() const {
    if (isMeant || !hasFloat || !rounds || !first.location.isKnown())
      return std::nullopt;
    return Promotion{first.location, first.cause, isFixable ? fixes : std::vector<FixIt>()};
  }

private:
  void addLiteral(const clang::FloatingLiteral &literal) {
    clang::SourceLocation start = literal.getBeginLoc();
    std::string text = clang::Lexer::getSourceText(
                           clang::CharSourceRange::getTokenRange(sources.getSpellingLoc(start)),
                           sources, context.getLangOpts())
                           .str();
    clang::SourceLocation use = writtenAt(start);
    clang::SourceLocation macro;
    if (use.isFileID()) {
      addSuffix(use);
    } else if (clang::Lexer::isAtStartOfMacroExpansion(use, sources, context.getLangOpts(),
                                                       &macro) &&
               clang::Lexer::isAtEndOfMacroExpansion(use, sources, context.getLangOpts())) {
      text = clang::Lexer::getImmediateMacroName(use, sources, context.getLangOpts());
      addFix({locate(macro, sources), "(float)"});
    } else {
      isFixable = false;
    }
    addCause(start, "'" + text + "' is a 'double'");
  }

  void addCall(const clang::CallExpr &call) {
    const clang::FunctionDecl *callee = call.getDirectCallee();
    std::string name = callee && callee->getIdentifier() ? callee->getName().str() : "";
    if (name.empty() || callee->hasBody() || !isMathFunction(name + "f")) {
      isMeant = true;
      return;
    }
    rounds |= !isExact(name);
    clang::SourceLocation start = call.getCallee()->IgnoreParenImpCasts()->getExprLoc();
    addCause(start, "'" + name + "' takes and returns 'double'");
    if (clang::SourceLocation use = writtenAt(start); use.isFileID())
      addSuffix(use);
    else
      isFixable = false;
    for (const clang::Expr *argument : call.arguments())
      addOperand(*argument);
  }

  /// A macro's argument is the user's own text.
  clang::SourceLocation writtenAt(clang::SourceLocation token) const {
    return sources.getTopMacroCallerLoc(token);
  }

  void addSuffix(clang::SourceLocation token) {
    addFix({locate(clang::Lexer::getLocForEndOfToken(token, 0, sources, context.getLangOpts()),
                   sources),
            "f"});
  }

  /// A macro may use its argument twice.
  void addFix(const FixIt &fix) {
    if (llvm::none_of(
            fixes, [&](const FixIt &known) { return isSamePlace(known.location, fix.location); }))
      fixes.push_back(fix);
  }

  void addCause(clang::SourceLocation token, const std::string &cause) {
    if (!first.location.isKnown())
      first = {locate(token, sources), cause};
  }

  const clang::ASTContext &context;
  const clang::SourceManager &sources;
  Promotion first;
  std::vector<FixIt> fixes;
  bool isFixable = true;
  bool isMeant = false; ///< A `double` variable, a cast or a function of the user's takes part.
  bool hasFloat = false;
  bool rounds = false;
};

class PromotionFinder {
public:
  explicit PromotionFinder(const clang::ASTContext &context) : context(context) {}

  void visit(const clang::Stmt *stmt, bool isInLoop) {
    if (!stmt || llvm::isa<clang::UnaryExprOrTypeTraitExpr>(stmt))
      return;
    if (isInLoop)
      examine(*stmt);
    const auto *call = dyn_cast<clang::CallExpr>(stmt);
    if (const clang::FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
        callee && !context.getSourceManager().isInSystemHeader(callee->getLocation()) &&
        visited.emplace(callee->getBody(), isInLoop).second)
      visit(callee->getBody(), isInLoop);
    const auto *once = dyn_cast<clang::DoStmt>(stmt);
    bool repeats = once ? !once->getCond()->isEvaluatable(context)
                        : llvm::isa<clang::ForStmt, clang::WhileStmt, clang::CXXForRangeStmt>(stmt);
    for (const clang::Stmt *child : stmt->children())
      visit(child, isInLoop || repeats);
  }

  std::vector<Promotion> found;

private:
  /// The result is no `double`: it is narrowed without a cast, or compared.
  void examine(const clang::Stmt &stmt) {
    Computation computation(context);
    const auto *conversion = dyn_cast<clang::ImplicitCastExpr>(&stmt);
    const auto *binary = dyn_cast<clang::BinaryOperator>(&stmt);
    if (conversion && !conversion->isPartOfExplicitCast() && isFloat(conversion->getType()) &&
        isDouble(conversion->getSubExpr()->getType())) {
      computation.addOperand(*conversion->getSubExpr());
    } else if (binary && binary->isCompoundAssignmentOp() && isFloat(binary->getType())) {
      computation.addUpdate(*binary->getRHS());
    } else if (binary && binary->isComparisonOp()) {
      computation.addOperand(*binary->getLHS());
      computation.addOperand(*binary->getRHS());
    }
    if (std::optional<Promotion> accident = computation.accident())
      found.push_back(*accident);
  }

  const clang::ASTContext &context;
  std::set<std::pair<const clang::Stmt *, bool>> visited;
};

} // namespace

std::vector<Promotion> findPromotions(const clang::Stmt &code, const clang::ASTContext &context) {
  PromotionFinder finder(context);
  finder.visit(&code, false);
  return finder.found;
}

} // namespace hmppc::frontend
