#include "Suggest.h"

#include "ClangArguments.h"
#include "Trials.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>

namespace hmppc::driver {
namespace {

using frontend::FunctionSite;
using frontend::LoopSite;
using Kind = Verdict::Kind;

constexpr const char *transferHint =
    "its arrays move at each call; HMPP_CHECK=1 says which of them could stay on the device";

/// The outermost pieces of code that are worth a device become codelets and regions.
class Adviser {
public:
  Adviser(const Source &source, std::string text, std::vector<FunctionSite> functions,
          Session &session)
      : source(source), text(std::move(text)), functions(std::move(functions)), session(session),
        diagnostics(session.diagnostics) {}

  /// Gives the text with the directives.
  std::string run() {
    tryFunctions();
    tryLoops();
    findHelpers();
    for (const FunctionSite &function : functions)
      advise(function);
    diagnostics.remark({}, summary());
    return withInsertions(text, accepted, /*keepsPositions=*/false);
  }

private:
  std::string summary() const {
    if (accepted.empty())
      return "no directive is suggested for '" + source.path + "'";
    const std::string count =
        llvm::formatv("{0} directive{1}", accepted.size(), accepted.size() == 1 ? "" : "s");
    return session.options.appliesSuggestions
               ? "adding " + count + " to '" + source.path + "'"
               : "--apply would add " + count + " to '" + source.path + "'";
  }

  /// Overloads share a name, and loops a line.
  std::string labelFor(const frontend::Spot &spot, std::string wanted) {
    if (labels.contains(spot.offset))
      return labels[spot.offset];
    std::ranges::replace_if(wanted, [](char c) { return !llvm::isAlnum(c); }, '_');
    while (llvm::is_contained(llvm::make_second_range(labels), wanted))
      wanted += "_";
    return labels[spot.offset] = wanted;
  }

  Proposal codeletFor(const FunctionSite &function) {
    const std::string label = labelFor(function.spot, function.name);
    Proposal proposal{label, {{function.spot, "#pragma hmpp " + label + " codelet, target=CUDA"}}};
    for (const frontend::Spot &call : function.calls)
      proposal.insertions.push_back({call, "#pragma hmpp " + label + " callsite"});
    return proposal;
  }

  Proposal regionFor(const LoopSite &loop, const FunctionSite &function) {
    const std::string label =
        labelFor(loop.spot, function.name + "_" + std::to_string(loop.spot.location.line));
    return {label, {{loop.spot, "#pragma hmpp " + label + " region, target=CUDA"}}};
  }

  const Verdict *verdictAt(const frontend::Spot &spot) const {
    auto found =
        labels.contains(spot.offset) ? verdicts.find(labels.at(spot.offset)) : verdicts.end();
    return found == verdicts.end() ? nullptr : &found->second;
  }

  bool isWorthwhile(const frontend::Spot &spot) const {
    return verdictAt(spot) && verdictAt(spot)->kind == Kind::Worthwhile;
  }

  /// Whether a part of it might do better than the whole.
  bool isBlocked(const frontend::Spot &spot) const {
    const Verdict *verdict = verdictAt(spot);
    return !verdict || verdict->kind == Kind::Refused || verdict->kind == Kind::Serial;
  }

  /// A callsite may not stand in a codelet, so callers and callees are tried apart.
  void tryFunctions() {
    std::map<size_t, std::vector<Proposal>> byReach;
    for (const FunctionSite &function : functions) {
      auto isCallee = [&](const FunctionSite &other) {
        return function.callees.contains(other.name);
      };
      if (!function.calls.empty())
        byReach[llvm::count_if(functions, isCallee)].push_back(codeletFor(function));
    }
    for (const std::vector<Proposal> &proposals : llvm::make_second_range(byReach))
      verdicts.merge(tryOut(proposals, source, text, session));
  }

  void tryLoops() {
    using Level = std::vector<std::pair<const LoopSite *, const FunctionSite *>>;
    Level level;
    for (const FunctionSite &function : functions)
      if (isBlocked(function.spot))
        for (const LoopSite &loop : function.loops)
          level.emplace_back(&loop, &function);
    while (!level.empty()) {
      std::vector<Proposal> proposals;
      for (const auto &[loop, function] : level)
        proposals.push_back(regionFor(*loop, *function));
      verdicts.merge(tryOut(proposals, source, text, session));
      for (const auto &[loop, function] : std::exchange(level, {}))
        if (isBlocked(loop->spot))
          for (const LoopSite &inner : loop->inner)
            level.emplace_back(&inner, function);
    }
  }

  void addHelpersOf(const std::vector<LoopSite> &loops) {
    for (const LoopSite &loop : loops) {
      if (isWorthwhile(loop.spot))
        helpers.insert(loop.callees.begin(), loop.callees.end());
      addHelpersOf(loop.inner);
    }
  }

  void findHelpers() {
    for (const FunctionSite &function : functions) {
      if (isWorthwhile(function.spot))
        helpers.insert(function.callees.begin(), function.callees.end());
      addHelpersOf(function.loops);
    }
  }

  void accept(const Proposal &proposal, const std::string &message, bool isRepeated) {
    for (const Insertion &insertion : proposal.insertions) {
      const FixIt fix = fixFor(insertion, text).second;
      if (&insertion == &proposal.insertions.front())
        diagnostics.remark(fix.location, message, {fix});
      else
        diagnostics.note(fix.location, "this call runs it there", {fix});
      accepted.push_back(insertion);
    }
    const frontend::Spot &spot = proposal.insertions.front().spot;
    noteObstacles(*verdictAt(spot));
    if (isRepeated || verdictAt(spot)->isBoundByTransfers)
      diagnostics.note({spot.location.file, 0}, transferHint);
  }

  bool hasNewObstacle(const Verdict &verdict) const {
    return llvm::any_of(verdict.obstacles, [&](const Remark &each) {
      return !told.contains({each.location.line, each.location.column});
    });
  }

  void noteObstacles(const Verdict &verdict) {
    for (const Remark &obstacle : verdict.obstacles)
      if (told.insert({obstacle.location.line, obstacle.location.column}).second)
        diagnostics.note(obstacle.location, obstacle.text);
  }

  void decline(const frontend::Spot &spot, const std::string &subject) {
    const Verdict *verdict = verdictAt(spot);
    if (!verdict || (isBlocked(spot) && !verdict->obstacles.empty() && !hasNewObstacle(*verdict)))
      return;
    static const std::map<Kind, const char *> reasons = {
        {Kind::Refused, " cannot be offloaded"},
        {Kind::Serial, " is better on the host: much of its work would run in one thread"},
        {Kind::OnlyFills,
         " could be offloaded, but only fills arrays, which is faster than their download"},
        {Kind::TooShort, " could be offloaded, but is too short to pay for a launch"}};
    diagnostics.remark(spot.location, subject + reasons.at(verdict->kind));
    if (isBlocked(spot))
      noteObstacles(*verdict);
  }

  void advise(const std::vector<LoopSite> &loops, const FunctionSite &function, bool isInLoop) {
    for (const LoopSite &loop : loops) {
      if (isWorthwhile(loop.spot))
        accept(regionFor(loop, function), "this loop can run on a GPU", isInLoop);
      else
        decline(loop.spot, "this loop");
      advise(loop.inner, function, /*isInLoop=*/true);
    }
  }

  void advise(const FunctionSite &function) {
    const std::string subject = "'" + function.name + "'";
    if (helpers.contains(function.name))
      return diagnostics.remark(function.spot.location,
                                subject + " needs no directive: it goes along with its caller");
    if (isWorthwhile(function.spot))
      return accept(codeletFor(function), subject + " can run on a GPU", /*isRepeated=*/false);
    decline(function.spot, subject + (isBlocked(function.spot) ? " as a whole" : ""));
    advise(function.loops, function, /*isInLoop=*/false);
  }

  const Source &source;
  const std::string text;
  const std::vector<FunctionSite> functions;
  Session &session;
  Diagnostics &diagnostics;
  std::map<size_t, std::string> labels; ///< By offset.
  std::map<std::string, Verdict> verdicts;
  std::set<std::string> helpers;
  std::set<std::pair<unsigned, unsigned>> told; ///< The places of the obstacles noted so far.
  std::vector<Insertion> accepted;
};

/// Replaces what a link leads to, and keeps its permissions.
void rewrite(const std::string &path, const std::string &text, Session &session) {
  namespace fs = llvm::sys::fs;
  llvm::SmallString<128> real;
  const llvm::ErrorOr<fs::perms> permissions = fs::getPermissions(path);
  std::error_code error = permissions ? fs::real_path(path, real) : permissions.getError();
  if (!error && session.system.write(real.str().str(), text))
    error = fs::setPermissions(real, *permissions);
  if (error)
    session.diagnostics.error({}, "cannot rewrite '" + path + "': " + error.message());
}

void suggestFor(const Argument &input, Session &session) {
  const std::string &path = input.first();
  if ((input.language != Language::C && input.language != Language::Cxx) || path == "-")
    return session.diagnostics.error({}, "--suggest takes files of C and C++, and '" + path +
                                             "' is neither");
  const std::optional<std::string> text = session.system.read(path);
  const CompilerFacts *facts =
      session.compilerFacts(input.language == Language::Cxx ? "c++" : input.forcedLanguage);
  if (!text || !facts)
    return;
  const Source source{.path = path, .facts = facts, .language = facts->language()};
  if (!checkPlainCode(source, session))
    return;
  auto functions = frontend::surveyC(path, clangArguments(*facts, session), session.diagnostics);
  if (!functions)
    return;
  const std::string advised = Adviser(source, *text, std::move(*functions), session).run();
  if (session.options.appliesSuggestions && advised != *text && !session.diagnostics.hasErrors())
    rewrite(path, advised, session);
}

} // namespace

int suggest(Session &session) {
  if (session.line.wordsOf({Role::Input}).empty())
    session.diagnostics.error({}, "no input files; see 'hmppc --help'");
  for (const Argument &argument : session.line.arguments)
    if (argument.role == Role::Input && !session.diagnostics.hasErrors())
      suggestFor(argument, session);
  return session.diagnostics.hasErrors() ? 1 : 0;
}

} // namespace hmppc::driver
