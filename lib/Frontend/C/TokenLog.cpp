#include "TokenLog.h"

#include "Import.h"

#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/SaveAndRestore.h>

namespace hmppc::frontend {
namespace {

std::optional<directive::Sentinel> sentinelOf(const clang::Token &token) {
  if (token.isNot(clang::tok::identifier))
    return std::nullopt;
  return directive::sentinelNamed(token.getIdentifierInfo()->getName());
}

directive::Token::Kind kindOf(const clang::Token &token) {
  using Kind = directive::Token::Kind;
  if (token.is(clang::tok::numeric_constant))
    return Kind::Number;
  if (token.is(clang::tok::string_literal))
    return Kind::String;
  if (token.isLiteral())
    return Kind::Character;
  return token.getIdentifierInfo() ? Kind::Word : Kind::Punctuation;
}

/// Having no name, it is given every pragma that Clang does not know, in any letter case.
class DirectiveFinder : public clang::PragmaHandler {
public:
  void HandlePragma(clang::Preprocessor &, clang::PragmaIntroducer, clang::Token &name) override {
    hasFound = hasFound || sentinelOf(name).has_value();
  }

  bool hasFound = false;
};

} // namespace

bool findsDirective(clang::Preprocessor &preprocessor) {
  DirectiveFinder finder;
  preprocessor.AddPragmaHandler(&finder);
  preprocessor.SetSuppressIncludeNotFoundError(true);
  preprocessor.EnterMainSourceFile();
  clang::Token token;
  do
    preprocessor.Lex(token);
  while (token.isNot(clang::tok::eof) && !finder.hasFound);
  preprocessor.RemovePragmaHandler(&finder);
  return finder.hasFound;
}

class TokenLog::DirectiveReader : public clang::PragmaHandler {
public:
  explicit DirectiveReader(TokenLog &log) : log(log) {}

  void HandlePragma(clang::Preprocessor &, clang::PragmaIntroducer, clang::Token &name) override {
    if (std::optional<directive::Sentinel> sentinel = sentinelOf(name);
        sentinel && !log.isExpanding)
      log.readLine(*sentinel, name);
  }

private:
  TokenLog &log;
};

class TokenLog::Listener : public clang::PPCallbacks {
public:
  explicit Listener(TokenLog &log) : log(log) {}

  void PragmaDirective(clang::SourceLocation location, clang::PragmaIntroducerKind kind) override {
    auto *lexer = static_cast<clang::Lexer *>(log.preprocessor.getCurrentLexer());
    if (!lexer || log.isExpanding)
      return;
    const char *text = lexer->getBufferLocation();
    log.pragmas.push_back({.location = location,
                           .nextToken = log.tokens.size(),
                           .isOperator = kind != clang::PIK_HashPragma,
                           .text = std::string(text, std::strcspn(text, "\r\n"))});
  }

  void InclusionDirective(clang::SourceLocation hash, const clang::Token &, llvm::StringRef name,
                          bool isAngled, clang::CharSourceRange range,
                          clang::OptionalFileEntryRef file, llvm::StringRef, llvm::StringRef,
                          const clang::Module *, bool, clang::SrcMgr::CharacteristicKind) override {
    if (!file)
      return;
    const clang::SourceManager &sources = log.sources();
    Inclusion inclusion{sources.getFileID(hash), range, &file->getFileEntry()};
    if (auto includer = sources.getFileEntryRefForID(inclusion.includer); includer && !isAngled) {
      llvm::SmallString<128> path = includer->getDir().getName();
      llvm::sys::path::append(path, name);
      sources.getFileManager().makeAbsolutePath(path);
      if (llvm::sys::fs::equivalent(path, file->getName()))
        inclusion.pathIfNeighbour = path.str();
    }
    log.inclusions.push_back(std::move(inclusion));
  }

  void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason,
                        clang::SrcMgr::CharacteristicKind, clang::FileID previous,
                        clang::SourceLocation) override {
    if (reason == LexedFileChangeReason::EnterFile && !log.inclusions.empty() &&
        log.inclusions.back().includer == previous)
      log.inclusions.back().entered = file;
  }

private:
  TokenLog &log;
};

TokenLog::TokenLog(clang::Preprocessor &preprocessor) : preprocessor(preprocessor) {
  preprocessor.AddPragmaHandler(new DirectiveReader(*this)); // The preprocessor owns it.
  preprocessor.addPPCallbacks(std::make_unique<Listener>(*this));
  preprocessor.setTokenWatcher([this](const clang::Token &token) {
    if (!token.isAnnotation())
      tokens.push_back(token);
  });
}

void TokenLog::finish() {
  parseOpenDirective();
  indices.reserve(tokens.size());
  for (TokenIndex index = 0; index < tokens.size(); ++index)
    indices.try_emplace(tokens[index].getLocation(), index);
}

void TokenLog::readLine(directive::Sentinel sentinel, const clang::Token &name) {
  pragmas.back().isOurs = true;
  size_t pragma = pragmas.size() - 1;
  directive::Text line{sentinel, locate(name.getLocation(), sources())};
  clang::Token token;
  for (preprocessor.LexUnexpandedToken(token); !token.isOneOf(clang::tok::eod, clang::tok::eof);
       preprocessor.LexUnexpandedToken(token))
    line.tokens.push_back(convert(token));

  bool followsOpenLine = open && pragmas[openPragma].nextToken == tokens.size();
  if (!followsOpenLine || !directive::append(*open, line)) {
    parseOpenDirective();
    open = std::move(line);
    openPragma = pragma;
  }
  if (!open->isContinued())
    parseOpenDirective();
}

void TokenLog::parseOpenDirective() {
  if (!open)
    return;
  directive::Parsed parsed = directive::parse(
      *open, [&](llvm::ArrayRef<directive::Token> value) { return expand(value); });
  directives.push_back(
      {open->sentinel, std::move(parsed), openPragma, pragmas[openPragma].nextToken});
  open.reset();
}

/// Feeds the value back to the preprocessor, which still stands at the directive.
directive::Tokens TokenLog::expand(llvm::ArrayRef<directive::Token> value) {
  if (value.empty())
    return {};
  llvm::SaveAndRestore guard(isExpanding, true);
  llvm::DenseMap<clang::SourceLocation, Location> origins;
  auto stream = std::make_unique<clang::Token[]>(value.size() + 1);
  for (auto [i, written] : llvm::enumerate(value)) {
    clang::Token &token = stream[i];
    token.startToken();
    preprocessor.CreateString(written.text, token);
    clang::Lexer::getRawToken(token.getLocation(), token, sources(), language());
    if (token.is(clang::tok::raw_identifier))
      preprocessor.LookUpIdentifierInfo(token);
    token.clearFlag(clang::Token::StartOfLine);
    token.setFlagValue(clang::Token::DisableExpand, written.isFinal);
    origins[token.getLocation()] = written.location;
  }
  clang::Token &end = stream[value.size()];
  end.startToken();
  end.setKind(clang::tok::eod);
  end.setLocation(pragmas.back().location);
  preprocessor.EnterTokenStream(std::move(stream), value.size() + 1,
                                /*DisableMacroExpansion=*/false, /*IsReinject=*/false);

  directive::Tokens result;
  clang::Token token;
  for (preprocessor.Lex(token); !token.isOneOf(clang::tok::eod, clang::tok::eof);
       preprocessor.Lex(token)) {
    result.push_back(convert(token));
    result.back().location =
        origins.lookup_or(sources().getFileLoc(token.getLocation()), value.front().location);
  }
  return result;
}

directive::Token TokenLog::convert(const clang::Token &token) const {
  return {kindOf(token), preprocessor.getSpelling(token), locate(token.getLocation(), sources()),
          token.isExpandDisabled()};
}

std::optional<TokenIndex> TokenLog::indexOf(clang::SourceLocation location) const {
  auto found = indices.find(location);
  return found == indices.end() ? std::nullopt : std::optional(found->second);
}

directive::Token TokenLog::token(TokenIndex index) const {
  return convert(tokens[index]);
}

directive::HostExpression TokenLog::expression(clang::SourceRange range) const {
  directive::HostExpression result;
  std::optional<TokenIndex> first = indexOf(range.getBegin());
  std::optional<TokenIndex> last = indexOf(range.getEnd());
  if (!first || !last)
    return result;
  for (TokenIndex index = *first; index <= *last; ++index)
    result.expanded.push_back(token(index));
  if (llvm::none_of(result.expanded, std::mem_fn(&directive::Token::isFinal))) {
    result.written = result.expanded;
    return result;
  }
  // After `#define n (grid.n)`, the expansion would be expanded again.
  llvm::StringRef text = clang::Lexer::getSourceText(clang::CharSourceRange::getTokenRange(range),
                                                     sources(), language());
  if (!text.contains("/*") && !text.contains("//") && text.find_first_of("#\\") == text.npos)
    result.written = directive::tokenize(text, result.expanded.front().location);
  return result;
}

TokenIndex TokenLog::endOfExpansion(TokenIndex index) const {
  auto callOf = [&](TokenIndex i) { return sources().getExpansionLoc(tokens[i].getLocation()); };
  while (index + 1 < tokens.size() && callOf(index + 1) == callOf(index))
    ++index;
  return index;
}

llvm::StringRef TokenLog::pathOf(clang::FileID file) const {
  llvm::StringRef path = sources().getFileEntryRefForID(file)->getName();
  auto inclusion = llvm::find_if(inclusions, [&](const Inclusion &i) { return i.entered == file; });
  // Clang gives the folder "." to a file that was named with none.
  if (inclusion != inclusions.end() && !inclusion->pathIfNeighbour.empty() &&
      !pathOf(inclusion->includer).starts_with("./"))
    path.consume_front("./");
  return path;
}

bool TokenLog::isPragmaOnce(const Inclusion &inclusion) const {
  clang::OptionalFileEntryRef file = sources().getFileEntryRefForID(inclusion.entered);
  return file && preprocessor.getHeaderSearchInfo().getFileInfo(*file).isPragmaOnce;
}

llvm::StringSet<> TokenLog::macroNames() const {
  llvm::StringSet<> names;
  for (const auto &[identifier, state] : preprocessor.macros())
    if (identifier->hasMacroDefinition())
      names.insert(identifier->getName());
  return names;
}

const clang::SourceManager &TokenLog::sources() const {
  return preprocessor.getSourceManager();
}

const clang::LangOptions &TokenLog::language() const {
  return preprocessor.getLangOpts();
}

} // namespace hmppc::frontend
