#include "Import.h"
#include "Survey.h"
#include "Unit.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>

namespace hmppc::frontend {
namespace {

bool changesWhatIsRead(unsigned error) {
  using namespace clang::diag;
  return llvm::is_contained<unsigned>(
      {err_pp_hash_error, err_embedded_directive, err_pp_expr_bad_token_lparen,
       err_pp_expr_bad_token_binop, err_pp_expr_bad_token_start_expr, err_pp_expected_value_in_expr,
       err_pp_expected_eol, err_pp_unterminated_conditional},
      error);
}

/// Clang's errors in the user's code are not ours to report: if they are real, the user's compiler
/// will. Only those after which we might see another program than it does are fatal.
class ErrorCollector : public clang::DiagnosticConsumer {
public:
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic &diagnostic) override {
    if (std::exchange(previousKind, diagnostic.getID()) == clang::diag::err_conflicting_types &&
        diagnostic.getID() == clang::diag::note_previous_implicit_declaration)
      calledTooEarly.push_back(
          llvm::StringRef(tolerated.back().message.reason).split('\'').second.rtrim('\'').str());
    if (level < clang::DiagnosticsEngine::Error)
      return;
    llvm::SmallString<128> text;
    diagnostic.FormatDiagnostic(text);
    ParseError error{
        diagnostic.getLocation(), {{}, text.str().str()}, log ? log->tokens.size() : 0};
    bool isFatal = level == clang::DiagnosticsEngine::Fatal || error.location.isInvalid();
    if (error.location.isValid()) {
      const clang::SourceManager &sources = diagnostic.getSourceManager();
      error.message.location = locate(error.location, sources);
      isFatal |= changesWhatIsRead(diagnostic.getID()) && !sources.isInSystemHeader(error.location);
    }
    (isFatal ? fatal : tolerated).push_back(std::move(error));
  }

  const TokenLog *log = nullptr;
  std::vector<ParseError> fatal;
  std::vector<ParseError> tolerated;
  /// Functions whose declaration conflicts with the implicit one of an earlier call.
  std::vector<std::string> calledTooEarly;

private:
  unsigned previousKind = 0;
};

/// Under `-fsingle-precision-constant`, Clang forgets to round a constant that is widened again.
class ConstantRounder : public clang::DynamicRecursiveASTVisitor {
public:
  explicit ConstantRounder(clang::ASTContext &context) : context(context) {}

  bool VisitFloatingLiteral(clang::FloatingLiteral *literal) override {
    if (literal->getType()->isSpecificBuiltinType(clang::BuiltinType::Double)) {
      const auto rounded = static_cast<float>(literal->getValueAsApproximateDouble());
      literal->setValue(context, llvm::APFloat(static_cast<double>(rounded)));
    }
    return true;
  }

  bool VisitVarDecl(clang::VarDecl *variable) override {
    if (clang::EvaluatedStmt *cached = variable->getEvaluatedStmt())
      cached->WasEvaluated = false;
    return true;
  }

private:
  clang::ASTContext &context;
};

class FindAction : public clang::PreprocessorFrontendAction {
public:
  void ExecuteAction() override {
    hasDirectives = findsDirective(getCompilerInstance().getPreprocessor());
  }

  std::optional<bool> hasDirectives; ///< Not set if the file could not be opened.
};

/// Takes what it needs while Clang's data lasts.
using Reader = llvm::function_ref<void(clang::ASTContext &, const TokenLog &, const Outline &)>;

class ReadAction : public clang::ASTFrontendAction {
public:
  /// `prelude` is read before the file. With none, a function that is called too early ends the
  /// action.
  ReadAction(std::string prelude, Reader reader, ErrorCollector &errors)
      : prelude(std::move(prelude)), reader(reader), errors(errors) {}

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler,
                                                        llvm::StringRef) override {
    clang::Preprocessor &preprocessor = compiler.getPreprocessor();
    preprocessor.setPredefines(preprocessor.getPredefines() + prelude);
    errors.log = &log.emplace(preprocessor);
    return std::make_unique<clang::ASTConsumer>();
  }

  void ExecuteAction() override {
    ASTFrontendAction::ExecuteAction();
    if (!errors.fatal.empty() || (prelude.empty() && !errors.calledTooEarly.empty()))
      return;
    log->finish();
    clang::ASTContext &context = getCompilerInstance().getASTContext();
    if (context.getLangOpts().SinglePrecisionConstants)
      ConstantRounder(context).TraverseAST(context);
    reader(context, *log, Outline(context, *log, errors.tolerated));
  }

private:
  std::string prelude;
  Reader reader;
  ErrorCollector &errors;
  std::optional<TokenLog> log;
};

std::shared_ptr<clang::CompilerInvocation> makeInvocation(const std::string &path,
                                                          const std::vector<std::string> &arguments,
                                                          ErrorCollector &errors) {
  std::vector<const char *> words = {"clang"};
  for (const std::string &argument : arguments)
    words.push_back(argument.c_str());
  // -Wno-everything also covers the old C that Clang refuses by default and GCC accepts.
  words.insert(words.end(),
               {"-fsyntax-only", "-Wno-everything", "-ferror-limit=0", "-fno-spell-checking",
                "-fno-caret-diagnostics", "-fbracket-depth=1024", "--", path.c_str()});

  clang::DiagnosticOptions options;
  auto engine = llvm::makeIntrusiveRefCnt<clang::DiagnosticsEngine>(
      clang::DiagnosticIDs::create(), options, &errors, /*ShouldOwnClient=*/false);
  std::shared_ptr invocation = clang::createInvocation(words, {.Diags = engine});
  if (!invocation)
    return nullptr;
  invocation->getFrontendOpts().DisableFree = false;
  // Clang's driver knows this option only for OpenCL.
  invocation->getLangOpts().SinglePrecisionConstants =
      llvm::is_contained(arguments, "-fsingle-precision-constant");
  return invocation;
}

void execute(const clang::CompilerInvocation &invocation, clang::FrontendAction &action,
             ErrorCollector &errors) {
  clang::CompilerInstance compiler(std::make_shared<clang::CompilerInvocation>(invocation));
  compiler.createVirtualFileSystem();
  compiler.createDiagnostics(&errors, /*ShouldOwnClient=*/false);
  compiler.ExecuteAction(action);
}

void reportFatal(const ErrorCollector &errors, Diagnostics &diagnostics) {
  for (const ParseError &error : errors.fatal)
    diagnostics.error(error.message.location, error.message.reason);
}

void read(const clang::CompilerInvocation &invocation, const std::string &prelude, Reader reader,
          Diagnostics &diagnostics) {
  ErrorCollector errors;
  ReadAction action(prelude, reader, errors);
  execute(invocation, action, errors);
  reportFatal(errors, diagnostics);
  if (!errors.fatal.empty() || !prelude.empty() || errors.calledTooEarly.empty())
    return;

  // GCC lets a `void` function be defined after a call has declared it.
  std::string declarations;
  for (const std::string &name : errors.calledTooEarly)
    declarations += "void " + name + "();\n";
  read(invocation, declarations, reader, diagnostics);
}

enum class Reading { Always, IfItHasDirectives };

void parse(const std::string &path, const std::vector<std::string> &compilerArguments,
           Reading reading, Reader reader, Diagnostics &diagnostics) {
  ErrorCollector errors;
  std::shared_ptr invocation = makeInvocation(path, compilerArguments, errors);
  reportFatal(errors, diagnostics);
  if (!invocation || !errors.fatal.empty())
    return;
  FindAction find;
  if (reading == Reading::IfItHasDirectives)
    execute(*invocation, find, errors);
  if (find.hasDirectives != false)
    read(*invocation, "", reader, diagnostics);
}

} // namespace

std::unique_ptr<TranslationUnit> parseC(const std::string &path,
                                        const std::vector<std::string> &compilerArguments,
                                        const Defaults &defaults, Diagnostics &diagnostics) {
  std::unique_ptr<TranslationUnit> unit;
  auto reader = [&](clang::ASTContext &context, const TokenLog &log, const Outline &outline) {
    unit = makeUnit(context, log, outline, defaults, diagnostics);
  };
  parse(path, compilerArguments, Reading::IfItHasDirectives, reader, diagnostics);
  return unit;
}

std::optional<std::vector<FunctionSite>> surveyC(const std::string &path,
                                                 const std::vector<std::string> &compilerArguments,
                                                 Diagnostics &diagnostics) {
  std::optional<std::vector<FunctionSite>> sites;
  auto reader = [&](clang::ASTContext &context, const TokenLog &log, const Outline &outline) {
    // The directives that it has already must be right, or no trial of others could succeed.
    if (log.directives.empty() || makeUnit(context, log, outline, {}, diagnostics))
      sites = survey(context, log, outline, bindDirectives(log, outline, {}, diagnostics));
  };
  parse(path, compilerArguments, Reading::Always, reader, diagnostics);
  return sites;
}

} // namespace hmppc::frontend
